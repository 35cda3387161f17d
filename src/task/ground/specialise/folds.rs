//! Going through a list, unrolled or as a loop, while carrying some terms along.

use std::rc::Rc;

use super::Specialiser;
use super::sym::{Frame, List, Sym};
use crate::lang::expr::{Clause, Comprehension};
use crate::lang::types::Type;
use crate::source::limits;
use crate::task::operations::{Binary, Bounds};
use crate::task::term::{Carried, Loop, Node, Term};

/// A count of items. Generated code leaves a loop long before it could get this far.
pub const COUNTER: Bounds = Bounds { low: 0, high: 1 << 56 };
/// A list of unknown length is unrolled only if it is surely this short.
const LONGEST_UNKNOWN: i64 = 32;
const LONGEST_UNKNOWN_CONSTRAINT: i64 = 4096;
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
        Type::Tuple(types) => types.iter().flat_map(bounds_of).collect(),
        _ => vec![Bounds::ANY],
    }
}

/// Takes what is carried, the condition on which the item is there, and the item. Where the
/// item is not there, it must give back what was carried.
pub type Step<'s, S> = &'s mut dyn FnMut(&mut S, Vec<Term>, Term, Sym) -> Vec<Term>;
/// The same, for an item that it already has.
type Turn<'s, S> = &'s mut dyn FnMut(&mut S, Vec<Term>, Term) -> Vec<Term>;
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
            List::Region(region) => {
                let items = Rc::new(self.region_items(region));
                self.each(&items, item, carrying, carried, is_reached, step)
            }
            List::Component(component) => {
                let items = self.component_items(component, item);
                self.each(&items, item, carrying, carried, is_reached, step)
            }
            List::Set(_) => {
                let items = self.set_items(list, item);
                self.each(&items, item, carrying, carried, is_reached, step)
            }
            List::Reshaped(items, _) => self.each(items, item, carrying, carried, is_reached, step),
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
        turn: Turn<Self>,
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
            None if self.cache.is_for_constraints => LONGEST_UNKNOWN_CONSTRAINT,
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
        if self.level >= DEEPEST_LOOP || self.cache.is_for_constraints {
            self.spend(usize::MAX);
            return first.to_vec();
        }
        let is_allowed = self.terms.with(Binary::Less, count, limits::LOOP_STEPS as i64 + 1);
        let is_allowed =
            if carrying.stops { self.terms.or(first[0], is_allowed) } else { is_allowed };
        self.require(is_allowed);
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

    pub(super) fn generate(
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
}
