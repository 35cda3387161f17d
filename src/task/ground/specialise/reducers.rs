//! `sum`, `prod`, `any`, `all`, `min`, `max`, `argmin`, `argmax` and `next`, as folds.

use super::Specialiser;
use super::folds::{COUNTER, Carrying, Step, bounds_of};
use super::sym::{Frame, Sym};
use crate::lang::expr::{Clause, Comprehension, Expr, Kind, Reducer};
use crate::lang::syntax::Operator;
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::task::operations::{Binary, Bounds};
use crate::task::term::Term;

/// An item of an unrolled `argmin`: whether it is there, its score and its position.
type Candidate = (Term, Term, Term);

impl Specialiser<'_> {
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
            Reducer::Sum => self.total(Operator::Add, 0, list, ty, frame),
            Reducer::Product => self.total(Operator::Multiply, 1, list, ty, frame),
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
            Reducer::First if ty.is_collection() => self.give_up(ty),
            Reducer::First => self.first_item(list, default, ty, frame),
            Reducer::Min | Reducer::Max => self.extreme(reducer, list, default, ty, frame),
            Reducer::ArgMin | Reducer::ArgMax => self.best_argument(reducer, list, ty, frame),
        }
    }

    fn first_item(
        &mut self,
        list: &Expr,
        default: Option<Sym>,
        ty: &Type,
        frame: &mut Frame,
    ) -> Sym {
        let item_ty = if *list.ty.of_cell() == Type::Nothing { ty } else { list.ty.of_cell() };
        let (bounds, first) = self.best_so_far(item_ty);
        let carrying = Carrying { bounds: &bounds, stops: true };
        let result =
            self.stream(list, frame, carrying, first, &mut |this, so_far, is_there, item| {
                let found = this.choose_terms(so_far[0], &so_far[1..], &item.parts());
                [this.terms.or(so_far[0], is_there)].into_iter().chain(found).collect()
            });
        let found = Sym::from_parts(item_ty, &result[1..]);
        let found = if ty.is_number() { self.convert(&found, item_ty, ty) } else { found };
        self.or_default(result[0], found, default, ty)
    }

    fn or_default(&mut self, is_found: Term, found: Sym, default: Option<Sym>, ty: &Type) -> Sym {
        match default {
            Some(default) => self.choose(is_found, &found, &default, ty),
            None => {
                self.require(is_found);
                found
            }
        }
    }

    /// A sum or a product, to which an item that is not there gives `neutral`.
    fn total(
        &mut self,
        operator: Operator,
        neutral: i64,
        list: &Expr,
        ty: &Type,
        frame: &mut Frame,
    ) -> Sym {
        let neutral = match ty {
            Type::Float => Value::Float(neutral as f64),
            _ => Value::Int(neutral),
        };
        let neutral = self.constant(&neutral, ty);
        let total = self.stream(
            list,
            frame,
            Carrying::of(&bounds_of(ty)),
            neutral.parts(),
            &mut |this, so_far, is_there, item| {
                let operand = this.choose(is_there, &item, &neutral, ty);
                this.arithmetic(operator, &Sym::from_parts(ty, &so_far), &operand, ty).parts()
            },
        );
        Sym::from_parts(ty, &total)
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
        let best = self.convert(&Sym::from_parts(item_ty, &result[1..]), item_ty, ty);
        self.or_default(result[0], best, default, ty)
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
        let (level, mut candidates) = (self.level, Some(Vec::new()));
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
                        match (&mut candidates, &item) {
                            (Some(all), &Sym::Scalar(score)) if this.level == level => {
                                all.push((is_there, score, so_far[count]))
                            }
                            _ => candidates = None,
                        }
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
        let packed = candidates.and_then(|all| self.least_key(reducer, &all));
        let (is_any, position) = packed.unwrap_or((result[0], result[position]));
        self.require(is_any);
        self.item_at(source.list(), position, ty)
    }

    /// Small scores go above their positions in one number each, so that `min` finds the best.
    fn least_key(&mut self, reducer: Reducer, candidates: &[Candidate]) -> Option<(Term, Term)> {
        const SMALL: Bounds = Bounds { low: -(1 << 14), high: 1 << 14 };
        const NONE: i64 = i32::MAX as i64;
        let last = self.terms.bounds(candidates.last()?.2).high;
        if last > SMALL.high
            || candidates.iter().any(|it| !self.terms.bounds(it.1).is_within(SMALL))
        {
            return None;
        }
        let places = (last as u64 + 1).next_power_of_two() as i64;
        let none = self.terms.int(NONE);
        let least = candidates.iter().fold(none, |least, &(is_there, score, position)| {
            let rank = self.terms.with(
                Binary::Mul,
                score,
                if reducer == Reducer::ArgMin { places } else { -places },
            );
            let key = self.terms.add(rank, position);
            let lesser = self.terms.binary(Binary::Min, least, key);
            self.terms.select(is_there, lesser, least)
        });
        let position = self.terms.with(Binary::And, least, places - 1);
        Some((self.terms.less(least, none), self.terms.clamp(position, last as u64 + 1)))
    }
}
