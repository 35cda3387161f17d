//! A rule as moves: each a guard, stores and a cost.

use std::rc::Rc;

use indexmap::IndexMap;

use super::Specialiser;
use super::folds::{Carrying, bounds_of};
use super::sym::{Frame, List, Sym};
use crate::lang::expr::{Kind, Resize, Statement, Write};
use crate::lang::value::{Seq, Value};
use crate::model::{Prefix, Rule};
use crate::task::ground::strips;
use crate::task::operations::{Binary, Bounds};
use crate::task::term::Term;
use crate::task::{Fallible, Operator, Repeat, Store};

/// Beyond this, Cranelift takes too long to allocate registers for a loop.
const MOST_CARRIED: usize = 1024;

/// Each position of a list that the state chooses is tested, if it is surely this short.
const LONGEST_TESTED: usize = 8;

/// What the statements so far have written to one variable.
#[derive(Default)]
struct Edits {
    /// The new values at known positions, until a write to an unknown one.
    fixed: IndexMap<usize, Sym>,
    later: Vec<Edit>,
    /// Whether they may have taken items off a list that grows.
    may_be_shorter: bool,
}

struct Edit {
    position: Term,
    when: Term,
    value: Sym,
}

/// Takes what is carried, the condition on which a write happens, and the write with its
/// position and its value.
type WriteStep<'s, S> = &'s mut dyn FnMut(&mut S, Vec<Term>, Term, &Write, Term, Sym) -> Vec<Term>;

impl Specialiser<'_> {
    /// One move for each combination that `is_live`.
    pub fn unrolled_moves(
        &mut self,
        number: usize,
        is_live: impl Fn(usize) -> bool,
    ) -> Vec<Operator> {
        let rule = &self.model.rules[number];
        if rule.prefix.as_ref().is_some_and(|it| rule.move_count > LONGEST_TESTED * it.stride) {
            self.spend(usize::MAX);
        }
        let (mut moves, mut tests) = (Vec::new(), strips::Tests::default());
        // A listed move reads its parameters only for its cost.
        let has_one_cost = matches!(rule.cost.kind, Kind::Constant(Value::Int(0..)));
        let mut priced = None::<Operator>;
        for index in (0..rule.move_count).filter(|&it| is_live(it)) {
            if self.gave_up() {
                break;
            }
            let found = match strips::listed(self.model, (self.terms, &mut tests), rule, index) {
                Some((guard, stores)) if let Some(like) = &priced => {
                    Some(Operator { guard, stores, ..*like })
                }
                Some((guard, stores)) => {
                    let frame = &mut self.frame_of(rule, index);
                    let found = self.priced(number, frame, guard, (stores, Term::FALSE));
                    priced = has_one_cost.then(|| found.clone());
                    Some(found)
                }
                None => {
                    let frame = &mut self.frame_of(rule, index);
                    self.one_move(number, rule, frame)
                }
            };
            moves.extend(found.map(|it| Operator { id: it.id + index, ..it }));
        }
        moves
    }

    fn frame_of(&mut self, rule: &Rule, index: usize) -> Vec<Sym> {
        let mut frame = vec![Sym::Scalar(Term::ZERO); rule.frame_size];
        for (parameter, value) in rule.parameters.iter().zip(rule.arguments_of(index)) {
            frame[parameter.slot] = self.constant(value, &parameter.ty);
        }
        frame
    }

    /// One move that stands for all the combinations. If the state chooses how many of them can
    /// apply, there is a case for each of a few lengths, so that a short list costs little.
    pub fn repeated_move(&mut self, number: usize) -> Vec<Operator> {
        const GROWTH: usize = 4;
        let rule = &self.model.rules[number];
        let Some(Prefix { length, stride }) = rule.prefix.as_ref().filter(|it| it.stride > 0)
        else {
            return Vec::from_iter(self.first_moves(number, rule.move_count));
        };
        // If the length faults, the first move of whichever case runs will say so.
        let mut frame = vec![Sym::Scalar(Term::ZERO); rule.frame_size];
        let length = self.apart(|this| this.eval(length, &mut frame)).0.term();
        let ends = std::iter::successors(Some(GROWTH), |end| end.checked_mul(GROWTH));
        let ends = Vec::from_iter(ends.take_while(|end| end * stride < rule.move_count));
        let case = ends.iter().fold(Term::ZERO, |case, &end| {
            let end = self.terms.int(end as i64);
            let is_longer = self.terms.less(end, length);
            self.terms.add(case, is_longer)
        });
        let (counts, bounds) =
            (ends.iter().map(|end| end * stride).chain([rule.move_count]), self.terms.bounds(case));
        let cases = (0..).zip(counts).filter(|(value, _)| bounds.contains(*value)).filter_map(
            |(value, count)| {
                let case = (bounds.spread() > 0).then_some((case, value));
                Some(Operator { case, ..self.first_moves(number, count)? })
            },
        );
        cases.collect()
    }

    /// One move that stands for the first combinations, which it reads from tables.
    fn first_moves(&mut self, number: usize, count: usize) -> Option<Operator> {
        let rule = &self.model.rules[number];
        let id = self.terms.new_loop_id(self.level);
        let counter = self.terms.inner(id, 0, Bounds::below(count as u64), false);
        self.level += 1;
        let mut frame = vec![Sym::Scalar(Term::ZERO); rule.frame_size];
        for (place, parameter) in rule.parameters.iter().enumerate() {
            let column =
                Seq::of((0..count).map(|index| rule.arguments_of(index)[place].clone()).collect());
            frame[parameter.slot] =
                self.item_at(&Rc::new(List::Constant(column)), counter, &parameter.ty);
        }
        let found = self.one_move(number, rule, &mut frame).filter(|_| count > 0);
        self.level -= 1;
        found.map(|found| Operator { repeat: Some(Repeat { counter, count }), ..found })
    }

    fn one_move(&mut self, number: usize, rule: &Rule, frame: &mut Frame) -> Option<Operator> {
        let (guard, fault) = self.apart(|this| {
            rule.guard.iter().fold(Term::TRUE, |so_far, condition| match so_far {
                Term::FALSE => so_far,
                _ => {
                    let holds = this.guarded(so_far, |this| this.eval(condition, frame)).term();
                    this.terms.and(so_far, holds)
                }
            })
        });
        if guard == Term::FALSE && fault == Term::FALSE {
            return None;
        }
        let effects = self.apart(|this| this.stores(rule, frame));
        Some(self.priced(number, frame, Fallible { value: guard, fault }, effects))
    }

    /// An operator with its rule's cost.
    fn priced(
        &mut self,
        number: usize,
        frame: &mut Frame,
        guard: Fallible,
        (stores, store_fault): (Vec<Store>, Term),
    ) -> Operator {
        let (cost, cost_fault) = self.apart(|this| {
            let cost = this.eval(&this.model.rules[number].cost, frame).term();
            this.cost_units(cost)
        });
        Operator {
            id: self.model.first_move(number),
            stage: self.model.stage(number),
            may_idle: self.model.rules[number].may_idle,
            repeat: None,
            case: None,
            guard,
            stores,
            store_fault: self.terms.given(guard.value, store_fault),
            cost: Fallible { value: cost, fault: self.terms.given(guard.value, cost_fault) },
        }
    }

    fn stores(&mut self, rule: &Rule, frame: &mut Frame) -> Vec<Store> {
        let (level, mut is_unrolled) = (self.level, true);
        let mut edits = IndexMap::<usize, Edits>::new();
        let ((), fault) = self.apart(|this| {
            this.statements(
                &rule.statements,
                frame,
                Carrying::NOTHING,
                Vec::new(),
                Term::TRUE,
                &mut |this, carried, when, write, position, value| {
                    is_unrolled &= this.level == level;
                    let edits = edits.entry(write.variable).or_default();
                    let position = this.end_of_list(edits, write, (position, when), &value);
                    this.record(edits, write, Edit { position, when, value });
                    carried
                },
            );
        });
        if is_unrolled {
            self.raise(fault);
        } else {
            edits = self.carry_every_cell(rule, frame, edits.keys().copied().collect());
        }
        edits.into_iter().flat_map(|(variable, edits)| self.commit(variable, edits)).collect()
    }

    fn statements(
        &mut self,
        statements: &[Statement],
        frame: &mut Frame,
        carrying: Carrying,
        mut carried: Vec<Term>,
        when: Term,
        step: WriteStep<Self>,
    ) -> Vec<Term> {
        for statement in statements {
            carried = match statement {
                Statement::Write(write) => {
                    let position = write.place.as_ref().map_or(Term::ZERO, |place| {
                        let (place, variable) =
                            (self.eval(place, frame), &self.model.variables[write.variable]);
                        self.position(
                            &Rc::new(List::Variable(write.variable)),
                            &variable.ty,
                            &place,
                        )
                    });
                    let len = self.terms.extents[write.variable].len;
                    let (position, value) =
                        (self.terms.clamp(position, len as u64), self.eval(&write.value, frame));
                    if len == 0 {
                        carried
                    } else {
                        step(self, carried, when, write, position, value)
                    }
                }
                Statement::Block(header, body) => {
                    self.is_in_statement = true;
                    self.clauses(
                        std::slice::from_ref(header),
                        frame,
                        carrying,
                        carried,
                        when,
                        &mut |this, carried, when, frame| {
                            this.statements(body, frame, carrying, carried, when, step)
                        },
                    )
                }
            };
        }
        carried
    }

    /// What earlier writes have left at a position.
    fn current(&mut self, edits: &Edits, write: &Write, position: Term) -> Sym {
        let mut value = self.read(write.variable, position);
        let overwrite = |this: &mut Self, value: &Sym, at: Term, when: Term, new: &Sym| {
            let is_here = this.terms.equal(at, position);
            let is_here = this.terms.and(when, is_here);
            this.spend(1);
            this.choose(is_here, new, value, &write.ty)
        };
        match self.terms.constant(position) {
            Some(known) => value = edits.fixed.get(&(known as usize)).cloned().unwrap_or(value),
            None => {
                for (&at, new) in &edits.fixed {
                    let at = self.terms.int(at as i64);
                    value = overwrite(self, &value, at, Term::TRUE, new);
                }
            }
        }
        edits.later.iter().fold(value, |value, edit| {
            overwrite(self, &value, edit.position, edit.when, &edit.value)
        })
    }

    /// Where a write goes: at its `position`, unless it makes the list that begins there longer or shorter.
    fn end_of_list(
        &mut self,
        edits: &Edits,
        write: &Write,
        (position, when): (Term, Term),
        value: &Sym,
    ) -> Term {
        let variable = &self.model.variables[write.variable];
        let (Some(resize), Some(padding)) = (write.resize, &variable.padding) else {
            return position;
        };
        let (padding, capacity) =
            (self.constant(padding, &write.ty), variable.shape.width() as i64);
        if resize == Resize::Keep {
            let held = self.current(edits, write, position);
            let new = write
                .update
                .map(|it| self.guarded(when, |this| this.arithmetic(it, &held, value, &write.ty)));
            for item in [new.as_ref().unwrap_or(value)]
                .into_iter()
                .chain(edits.may_be_shorter.then_some(&held))
            {
                let is_item = self.differ(item, &padding);
                self.guarded(when, |this| this.require(is_item));
            }
            return position;
        }
        let mut length = Term::ZERO;
        for at in 0..capacity {
            let cell = self.terms.with(Binary::Add, position, at);
            let cell = self.terms.clamp(cell, variable.shape.cell_count() as u64);
            let held = self.current(edits, write, cell);
            let is_item = self.differ(&held, &padding);
            length = self.terms.add(length, is_item);
        }
        let (is_allowed, offset) = match resize == Resize::Append {
            true => {
                let (has_room, is_item) =
                    (self.terms.with(Binary::Less, length, capacity), self.differ(value, &padding));
                (self.terms.and(has_room, is_item), length)
            }
            false => {
                (self.terms.less(Term::ZERO, length), self.terms.with(Binary::Add, length, -1))
            }
        };
        self.guarded(when, |this| this.require(is_allowed));
        let offset = self.terms.clamp(offset, capacity as u64);
        let end = self.terms.add(position, offset);
        self.terms.clamp(end, variable.shape.cell_count() as u64)
    }

    fn record(&mut self, edits: &mut Edits, write: &Write, mut edit: Edit) {
        edits.may_be_shorter |= matches!(write.resize, None | Some(Resize::Pop));
        if let Some(operator) = write.update {
            let current = self.current(edits, write, edit.position);
            edit.value = self.arithmetic(operator, &current, &edit.value, &write.ty);
        }
        match self.terms.constant(edit.position) {
            Some(known) if edits.later.is_empty() => {
                let current = self.current(edits, write, edit.position);
                let value = self.choose(edit.when, &edit.value, &current, &write.ty);
                edits.fixed.insert(known as usize, value);
            }
            _ => edits.later.push(edit),
        }
    }

    /// A loop that is not unrolled may write anywhere, so it carries every cell that it could.
    fn carry_every_cell(
        &mut self,
        rule: &Rule,
        frame: &mut Frame,
        variables: Vec<usize>,
    ) -> IndexMap<usize, Edits> {
        let (mut first, mut bounds, mut starts) = (Vec::new(), Vec::new(), IndexMap::new());
        for variable in variables {
            starts.insert(variable, first.len());
            for position in 0..self.terms.extents[variable].len {
                let position = self.terms.int(position as i64);
                first.extend(self.read(variable, position).parts());
                bounds.extend(bounds_of(self.model.variables[variable].ty.of_cell()));
            }
        }
        if first.len() > MOST_CARRIED {
            self.spend(usize::MAX);
        }
        let unpack = |this: &Self, carried: &[Term], variable: usize| {
            let ty = this.model.variables[variable].ty.of_cell();
            let cells = carried[starts[&variable]..]
                .chunks(bounds_of(ty).len())
                .take(this.terms.extents[variable].len);
            Edits {
                fixed: cells.map(|parts| Sym::from_parts(ty, parts)).enumerate().collect(),
                later: Vec::new(),
                may_be_shorter: true,
            }
        };
        let last = self.statements(
            &rule.statements,
            frame,
            Carrying::of(&bounds),
            first,
            Term::TRUE,
            &mut |this, mut carried, when, write, position, mut value| {
                this.spend(if write.resize.is_some_and(|it| it != Resize::Keep) {
                    usize::MAX
                } else {
                    0
                });
                if this.gave_up() {
                    return carried;
                }
                let cells = unpack(this, &carried, write.variable);
                let position = this.end_of_list(&cells, write, (position, when), &value);
                if let Some(operator) = write.update {
                    let current = this.current(&cells, write, position);
                    value = this.arithmetic(operator, &current, &value, &write.ty);
                }
                for (at, old) in cells.fixed {
                    let is_here = this.terms.with(Binary::Eq, position, at as i64);
                    let is_here = this.terms.and(when, is_here);
                    let new = this.choose(is_here, &value, &old, &write.ty).parts();
                    carried[starts[&write.variable] + at * new.len()..][..new.len()]
                        .copy_from_slice(&new);
                }
                carried
            },
        );
        starts.keys().map(|&variable| (variable, unpack(self, &last, variable))).collect()
    }

    /// Encodes the edits. Only a value that no later edit covers has to be one of the `values`.
    fn commit(&mut self, variable: usize, edits: Edits) -> Vec<Store> {
        let fixed_count = edits.fixed.len();
        let fixed = edits.fixed.into_iter().map(|(at, value)| Edit {
            position: self.terms.int(at as i64),
            when: Term::TRUE,
            value,
        });
        let all: Vec<_> = fixed.chain(edits.later).collect();
        let mut stores = Vec::new();
        for (index, &Edit { position, when, ref value }) in all.iter().enumerate() {
            let (code, is_value) = self.encode(variable, value);
            let mut is_bad = self.terms.not(is_value);
            for later in &all[fixed_count.max(index + 1)..] {
                if is_bad == Term::FALSE || self.gave_up() {
                    break;
                }
                let is_covered = self.terms.equal(later.position, position);
                let is_covered = self.terms.and(later.when, is_covered);
                is_bad = self.terms.select(is_covered, Term::FALSE, is_bad);
            }
            let is_bad = self.terms.and_given(when, is_bad);
            self.raise(is_bad);
            let code = self.terms.clamp(code, self.terms.extents[variable].code_count);
            stores.push(Store { variable, position, when, code });
        }
        stores
    }
}
