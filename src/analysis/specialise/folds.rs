//! Going through a list, unrolled or as a loop, while carrying some terms along.

use std::rc::Rc;

use super::lists::List;
use super::{Frame, Specialiser, Sym};
use crate::analysis::operations::{Binary, Bounds};
use crate::analysis::term::{Carried, Loop, Node, Term};
use crate::lang::expr::{Clause, Comprehension, Expr, Kind, Reducer};
use crate::lang::syntax::Operator;
use crate::lang::types::Type;

/// A count of items. Generated code leaves a loop long before it could get this far.
pub const COUNTER: Bounds = Bounds { low: 0, high: 1 << 56 };
/// A list of unknown length is unrolled only if it is surely this short.
const LONGEST_UNKNOWN: i64 = 32;
const DEEPEST_LOOP: u32 = 60;

/// What a fold carries from item to item.
#[derive(Clone, Copy)]
pub struct Carrying<'a> {
    pub bounds: &'a [Bounds],
    /// Whether the first term means "done".
    pub stops: bool,
}

impl Carrying<'_> {
    pub const NOTHING: Carrying<'static> = Carrying { bounds: &[], stops: false };

    pub fn of(bounds: &[Bounds]) -> Carrying<'_> {
        Carrying { bounds, stops: false }
    }
}

/// The bounds of the parts of a value that is not a list.
pub fn bounds_of(ty: &Type) -> Vec<Bounds> {
    match ty {
        Type::Bool => vec![Bounds::BOOLEAN],
        Type::IntOrInf => vec![Bounds::ANY, Bounds::BOOLEAN],
        Type::Cell | Type::Direction => vec![Bounds::ANY; 2],
        _ => vec![Bounds::ANY],
    }
}

/// Takes what is carried, the condition on which the item is there, and the item. Where the
/// item is not there, it must give back what was carried.
type Step<'s, S> = &'s mut dyn FnMut(&mut S, Vec<Term>, Term, Sym) -> Vec<Term>;
/// The same, for a combination of loop variables, which are in the frame.
type FrameStep<'s, S> = &'s mut dyn FnMut(&mut S, Vec<Term>, Term, &mut Frame) -> Vec<Term>;

impl Specialiser<'_> {
    /// Goes through `list`, if `is_reached`.
    pub(super) fn each(
        &mut self,
        list: &Rc<List>,
        item: &Type,
        carrying: Carrying,
        mut carried: Vec<Term>,
        is_reached: Term,
        step: Step<Self>,
    ) -> Vec<Term> {
        match &**list {
            List::Items(items) => {
                for (is_there, item) in items {
                    carried = self.visit(
                        carrying,
                        carried,
                        is_reached,
                        *is_there,
                        &mut |this, carried, is_there| step(this, carried, is_there, item.clone()),
                    );
                }
                carried
            }
            // Grids have no table form, so a loop could not read them.
            List::Constant(grids) if matches!(item, Type::Grid(_)) => {
                let items = grids.iter().map(|grid| (Term::TRUE, self.constant(&grid, item)));
                let items = Rc::new(List::Items(items.collect()));
                self.each(&items, item, carrying, carried, is_reached, step)
            }
            List::Joined(first, second) => {
                let carried = self.each(first, item, carrying, carried, is_reached, step);
                self.each(second, item, carrying, carried, is_reached, step)
            }
            List::Lazy(comprehension, frame) => self.generate(
                comprehension,
                &mut frame.clone(),
                carrying,
                carried,
                is_reached,
                step,
            ),
            _ => {
                let (rows, cols) = self.size(list, &Type::list(item.clone()));
                let count = self.terms.binary(Binary::Mul, rows, cols);
                self.count_up(
                    count,
                    carrying,
                    carried,
                    is_reached,
                    &mut |this, carried, is_there, position| {
                        let item = this.item_at(list, position.term(), item);
                        step(this, carried, is_there, item)
                    },
                )
            }
        }
    }

    /// One unrolled turn. Its faults count only if it is there and the fold is not done.
    fn visit(
        &mut self,
        carrying: Carrying,
        carried: Vec<Term>,
        is_reached: Term,
        is_there: Term,
        turn: &mut dyn FnMut(&mut Self, Vec<Term>, Term) -> Vec<Term>,
    ) -> Vec<Term> {
        self.spend(1);
        let is_done = if carrying.stops { carried[0] } else { Term::FALSE };
        let is_present = self.terms.and(is_reached, is_there);
        if is_done == Term::TRUE || is_present == Term::FALSE || self.gave_up() {
            return carried;
        }
        let (carried, fault) = self.apart(|this| turn(this, carried, is_present));
        let fault = self.terms.and_given(is_there, fault);
        let fault = self.terms.select(is_done, Term::FALSE, fault);
        self.raise(fault);
        carried
    }

    fn count_up(
        &mut self,
        count: Term,
        carrying: Carrying,
        mut carried: Vec<Term>,
        is_reached: Term,
        step: Step<Self>,
    ) -> Vec<Term> {
        let most = self.terms.bounds(count).high;
        let longest = match self.terms.constant(count) {
            None if !self.is_in_statement => self.effort.longest_unrolled.min(LONGEST_UNKNOWN),
            _ if self.is_in_statement => self.effort.longest_unrolled_statement,
            _ => self.effort.longest_unrolled,
        };
        let is_in_statement = std::mem::take(&mut self.is_in_statement);
        if most > longest.max(1) {
            let count = self.terms.select(is_reached, count, Term::ZERO);
            return self.keep_loop(count, carrying, &carried, step);
        }
        for position in 0..most {
            let position = self.terms.int(position);
            let is_there = self.terms.less(position, count);
            carried = self.visit(
                carrying,
                carried,
                is_reached,
                is_there,
                &mut |this, carried, is_there| step(this, carried, is_there, Sym::Scalar(position)),
            );
        }
        self.is_in_statement = is_in_statement;
        carried
    }

    fn keep_loop(
        &mut self,
        count: Term,
        carrying: Carrying,
        first: &[Term],
        step: Step<Self>,
    ) -> Vec<Term> {
        if self.level >= DEEPEST_LOOP {
            self.spend(usize::MAX);
            return first.to_vec();
        }
        let id = self.terms.new_loop_id(self.level);
        let counter =
            self.terms.inner(id, 0, Bounds::below(self.terms.bounds(count).high as u64), false);
        // The fault is carried too, as the last term.
        let first: Vec<_> = first.iter().copied().chain([Term::FALSE]).collect();
        let bounds = carrying.bounds.iter().chain([&Bounds::BOOLEAN]);
        let inner: Vec<_> = (first.iter().zip(bounds).enumerate())
            .map(|(index, (&first, &bounds))| {
                self.terms.inner(id, index + 1, bounds, self.terms.facts(first).is_float)
            })
            .collect();
        let (&had_fault, given) = inner.split_last().expect("the fault is carried");
        self.level += 1;
        let (mut next, fault) =
            self.apart(|this| step(this, given.to_vec(), Term::TRUE, Sym::Scalar(counter)));
        self.level -= 1;
        next.push(if fault == Term::FALSE { fault } else { self.terms.or(had_fault, fault) });

        let carried = (inner.iter().zip(&first).zip(&next))
            .map(|((&inner, &first), &next)| Carried { inner, first, next })
            .collect();
        let whole =
            self.terms.add_loop(Loop { id, count, counter, carried, stops: carrying.stops });
        let mut outcomes: Vec<_> =
            (0..next.len()).map(|index| self.terms.intern(Node::Outcome(whole, index))).collect();
        let fault = outcomes.pop().expect("the fault is carried");
        self.raise(fault);
        outcomes
    }

    /// Goes through the combinations that the clauses let through.
    pub(super) fn clauses(
        &mut self,
        clauses: &[Clause],
        frame: &mut Frame,
        carrying: Carrying,
        carried: Vec<Term>,
        is_reached: Term,
        step: FrameStep<Self>,
    ) -> Vec<Term> {
        let is_in_statement = std::mem::take(&mut self.is_in_statement);
        match clauses.split_first() {
            None => step(self, carried, is_reached, frame),
            Some((Clause::If(condition), rest)) => {
                let condition = self.eval(condition, frame).term();
                self.visit(
                    carrying,
                    carried,
                    is_reached,
                    condition,
                    &mut |this, carried, is_there| {
                        this.clauses(rest, frame, carrying, carried, is_there, step)
                    },
                )
            }
            Some((Clause::For { slot, source }, rest)) => {
                let list = self.eval(source, frame);
                self.is_in_statement = is_in_statement;
                let carried = self.each(
                    list.list(),
                    source.ty.of_cell(),
                    carrying,
                    carried,
                    is_reached,
                    &mut |this, carried, is_there, item| {
                        frame[*slot] = item;
                        this.clauses(rest, frame, carrying, carried, is_there, step)
                    },
                );
                self.is_in_statement = false;
                carried
            }
        }
    }

    fn generate(
        &mut self,
        comprehension: &Comprehension,
        frame: &mut Frame,
        carrying: Carrying,
        carried: Vec<Term>,
        is_reached: Term,
        step: Step<Self>,
    ) -> Vec<Term> {
        let Comprehension { clauses, item, .. } = comprehension;
        self.clauses(
            clauses,
            frame,
            carrying,
            carried,
            is_reached,
            &mut |this, carried, is_there, frame| {
                let item = this.eval(item, frame);
                step(this, carried, is_there, item)
            },
        )
    }

    pub(super) fn comprehension(
        &mut self,
        comprehension: &Comprehension,
        frame: &mut Frame,
    ) -> Sym {
        let (level, mut items, mut is_unrolled) = (self.level, Vec::new(), true);
        self.generate(
            comprehension,
            frame,
            Carrying::NOTHING,
            Vec::new(),
            Term::TRUE,
            &mut |this, carried, is_there, item| {
                is_unrolled &= this.level == level;
                items.push((is_there, item));
                carried
            },
        );
        match is_unrolled {
            true => self.list_of(items, &Type::list(comprehension.item.ty.clone())),
            false => List::Lazy(comprehension.clone(), frame.clone()).into(),
        }
    }

    /// Goes through a reducer's operand. A comprehension is run without making its list.
    fn stream(
        &mut self,
        list: &Expr,
        frame: &mut Frame,
        carrying: Carrying,
        first: Vec<Term>,
        step: Step<Self>,
    ) -> Vec<Term> {
        match &list.kind {
            Kind::Comprehension(comprehension) if comprehension.is_generator || !carrying.stops => {
                self.generate(comprehension, frame, carrying, first, Term::TRUE, step)
            }
            _ => {
                let items = self.eval(list, frame);
                self.each(items.list(), list.ty.of_cell(), carrying, first, Term::TRUE, step)
            }
        }
    }

    pub(super) fn reduce(
        &mut self,
        reducer: Reducer,
        list: &Expr,
        default: Option<Sym>,
        ty: &Type,
        frame: &mut Frame,
    ) -> Sym {
        match reducer {
            Reducer::Sum => self.sum(list, ty, frame),
            Reducer::Any | Reducer::All => {
                let negate = |this: &mut Self, term| {
                    if reducer == Reducer::All { this.terms.not(term) } else { term }
                };
                let carrying = Carrying { bounds: &[Bounds::BOOLEAN], stops: true };
                let is_decided = self.stream(
                    list,
                    frame,
                    carrying,
                    vec![Term::FALSE],
                    &mut |this, so_far, is_there, item| {
                        let decides = negate(this, item.term());
                        let decides = this.terms.and(is_there, decides);
                        vec![this.terms.or(so_far[0], decides)]
                    },
                );
                Sym::Scalar(negate(self, is_decided[0]))
            }
            Reducer::Min | Reducer::Max => self.extreme(reducer, list, default, ty, frame),
            Reducer::ArgMin | Reducer::ArgMax => self.best_argument(reducer, list, ty, frame),
        }
    }

    fn sum(&mut self, list: &Expr, ty: &Type, frame: &mut Frame) -> Sym {
        let zero = self.anything(ty);
        let sum = self.stream(
            list,
            frame,
            Carrying::of(&bounds_of(ty)),
            zero.parts(),
            &mut |this, sum, is_there, item| {
                let addend = this.choose(is_there, &item, &zero, ty);
                this.arithmetic(Operator::Add, &Sym::from_parts(ty, &sum), &addend, ty).parts()
            },
        );
        Sym::from_parts(ty, &sum)
    }

    /// Carries whether any item was seen, and then the best so far.
    fn best_so_far(&mut self, score: &Type) -> (Vec<Bounds>, Vec<Term>) {
        let bounds = [Bounds::BOOLEAN].into_iter().chain(bounds_of(score));
        (bounds.collect(), [Term::FALSE].into_iter().chain(self.anything(score).parts()).collect())
    }

    /// Whether `item` is the new best, and what to carry on.
    fn challenge(
        &mut self,
        reducer: Reducer,
        so_far: &[Term],
        is_there: Term,
        item: &Sym,
        ty: &Type,
    ) -> (Term, Vec<Term>) {
        let (was_seen, best) = (so_far[0], Sym::from_parts(ty, &so_far[1..]));
        let beats = match reducer {
            Reducer::Min | Reducer::ArgMin => self.less(item, &best),
            _ => self.less(&best, item),
        };
        let wins = self.terms.select(was_seen, beats, Term::TRUE);
        let wins = self.terms.and(is_there, wins);
        let best = match was_seen {
            Term::FALSE => item.clone(),
            _ => self.choose(wins, item, &best, ty),
        };
        (wins, [self.terms.or(was_seen, is_there)].into_iter().chain(best.parts()).collect())
    }

    fn extreme(
        &mut self,
        reducer: Reducer,
        list: &Expr,
        default: Option<Sym>,
        ty: &Type,
        frame: &mut Frame,
    ) -> Sym {
        let item_ty = list.ty.of_cell();
        let (bounds, first) = self.best_so_far(item_ty);
        let result = self.stream(
            list,
            frame,
            Carrying::of(&bounds),
            first,
            &mut |this, so_far, is_there, item| {
                this.challenge(reducer, &so_far, is_there, &item, item_ty).1
            },
        );
        let best = self.convert(&Sym::from_parts(item_ty, &result[1..]), ty);
        match default {
            Some(default) => self.choose(result[0], &best, &default, ty),
            None => {
                self.require(result[0]);
                best
            }
        }
    }

    /// Finds the best item's position in the source, and then reads the source there.
    fn best_argument(
        &mut self,
        reducer: Reducer,
        list: &Expr,
        ty: &Type,
        frame: &mut Frame,
    ) -> Sym {
        let Kind::Comprehension(Comprehension { clauses, item: score, .. }) = &list.kind else {
            unreachable!("type-checked as a comprehension")
        };
        let [Clause::For { slot, source }, filters @ ..] = &clauses[..] else {
            unreachable!("a comprehension starts with `for`")
        };
        let source = self.eval(source, frame);
        let (mut bounds, mut first) = self.best_so_far(&score.ty);
        let (position, count) = (first.len(), first.len() + 1);
        bounds.extend([COUNTER; 2]);
        first.extend([Term::ZERO; 2]);
        let carrying = Carrying::of(&bounds);
        let result = self.each(
            source.list(),
            ty,
            carrying,
            first,
            Term::TRUE,
            &mut |this, carried, is_there, item| {
                frame[*slot] = item;
                let mut carried = this.clauses(
                    filters,
                    frame,
                    carrying,
                    carried,
                    is_there,
                    &mut |this, so_far, is_there, frame| {
                        let item = this.eval(score, frame);
                        let (wins, mut next) = this.challenge(
                            reducer,
                            &so_far[..position],
                            is_there,
                            &item,
                            &score.ty,
                        );
                        next.extend([
                            this.terms.select(wins, so_far[count], so_far[position]),
                            so_far[count],
                        ]);
                        next
                    },
                );
                carried[count] = this.terms.add(carried[count], is_there);
                carried
            },
        );
        self.require(result[0]);
        self.item_at(source.list(), result[position], ty)
    }
}
