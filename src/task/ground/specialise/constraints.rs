//! For a solver of constraints, `distinct`, `connected` and a test of `runs` each stay one term,
//! since it has better ways with them than with their definitions.

use std::rc::Rc;

use super::Specialiser;
use super::folds::Carrying;
use super::sym::{Frame, List, Sym};
use crate::lang::expr::{Builtin, Clause, Expr, Function, Kind, Reducer};
use crate::lang::types::Type;
use crate::task::kernel::Kernel;
use crate::task::operations::Binary;
use crate::task::term::Term;

/// A list that `runs` gave, and whether each item that it looked at has the value.
pub type Runs = (Rc<List>, Vec<Term>);

impl Specialiser<'_> {
    /// `None` if the call is better written out.
    pub(super) fn constraint(
        &mut self,
        function: &Function,
        values: &Frame,
        operands: &[Expr],
    ) -> Option<Sym> {
        match (function.builtin.filter(|_| self.cache.is_for_constraints)?, &values[..]) {
            (Builtin::Runs, [list, value]) if *operands[0].ty.of_cell() == operands[1].ty => {
                self.runs(list.list(), value, &operands[1].ty)
            }
            (Builtin::ListsEqual, [a, b])
                if operands.iter().all(|it| *it.ty.of_cell() == Type::Int) =>
            {
                self.has_runs(a.list(), b.list()).or_else(|| self.has_runs(b.list(), a.list()))
            }
            (Builtin::Connected, [cells, steps]) => {
                self.connected_cells(cells.list(), steps.list())
            }
            _ => None,
        }
    }

    /// Whether a key with these parts is better compared with each item than looked up.
    pub(super) fn is_table_constraint(&self, parts: &[Term]) -> bool {
        let unknown = parts.iter().filter(|&&it| self.terms.constant(it).is_none());
        self.cache.is_for_constraints && unknown.count() > 1
    }

    fn holds(&mut self, kernel: Kernel, arguments: Vec<Term>) -> Sym {
        Sym::Scalar(self.call_kernel(kernel, arguments)[0])
    }

    fn runs(&mut self, list: &Rc<List>, value: &Sym, item: &Type) -> Option<Sym> {
        let items = self.items(list, item).filter(|all| all.iter().all(|it| it.0 == Term::TRUE))?;
        let members: Vec<_> = items.iter().map(|it| self.are_equal(&it.1, value, item)).collect();
        members.iter().find(|&&it| self.terms.constant(it).is_none())?;
        let (mut length, mut runs) = (Term::ZERO, Vec::new());
        for (at, &is_member) in members.iter().enumerate().rev() {
            let longer = self.terms.with(Binary::Add, length, 1);
            length = self.terms.select(is_member, longer, Term::ZERO);
            let goes_on = at.checked_sub(1).map_or(Term::FALSE, |before| members[before]);
            runs.push((self.terms.select(goes_on, Term::FALSE, is_member), Sym::Scalar(length)));
        }
        runs.reverse();
        let runs = Rc::new(List::Items(runs));
        self.runs.insert(Rc::as_ptr(&runs).addr(), (Rc::clone(&runs), members));
        Some(Sym::List(runs))
    }

    fn has_runs(&mut self, runs: &Rc<List>, clue: &List) -> Option<Sym> {
        let List::Constant(clue) = clue else { return None };
        let members = self.runs.get(&Rc::as_ptr(runs).addr())?.1.clone();
        let lengths = clue
            .iter()
            .map(|it| usize::try_from(it.int()).ok().filter(|it| (1..=members.len()).contains(it)));
        Some(
            match lengths
                .collect::<Option<Vec<_>>>()
                .filter(|it| it.iter().sum::<usize>() <= members.len())
            {
                Some(lengths) => self.holds(Kernel::Runs(lengths), members),
                None => Sym::Scalar(Term::FALSE),
            },
        )
    }

    /// `None` unless each item can be told by one number.
    pub(super) fn all_different(&mut self, items: &[(Term, Sym)], ty: &Type) -> Option<Sym> {
        if !self.cache.is_for_constraints || !ty.is_key() || ty.is_collection() {
            return None;
        }
        let parts: Vec<_> = items.iter().map(|it| it.1.parts()).collect();
        let (mut keys, mut room) = (Vec::from_iter(parts.iter().map(|it| it[0])), 1u64 << 40);
        let widths = (0..parts.first()?.len()).map(|at| {
            let bounds = parts.iter().map(|it| self.terms.bounds(it[at])).reduce(|a, b| a.union(b));
            bounds.map_or(1, |it| it.spread().saturating_add(1))
        });
        let widths: Vec<_> = widths.collect();
        for (at, &width) in widths.iter().enumerate().skip(1) {
            room = Some(room / width).filter(|&it| it >= widths[0])?;
            for (key, own) in keys.iter_mut().zip(&parts) {
                let shifted = self.terms.with(Binary::Mul, *key, width as i64);
                *key = self.terms.add(shifted, own[at]);
            }
        }
        Some(self.holds(
            Kernel::Distinct,
            items.iter().zip(keys).flat_map(|(it, key)| [it.0, key]).collect(),
        ))
    }

    /// A condition as terms that must all be true, none where it faults. There is one for each turn
    /// of an `all` over a loop, and one for each node of a `loop` or a `path`.
    pub fn turns(&mut self, function: &Function) -> Vec<(Turn, Term)> {
        let (mut turns, mut frame) = (Vec::new(), vec![Sym::Scalar(Term::ZERO); function.slots]);
        let mut add = |this: &mut Self, turn: Turn, is_there, test: &Expr, frame: &mut Frame| {
            let (value, fault) = this.apart(|this| this.eval(test, frame).term());
            for (node, piece) in this.pieces.get(&value).cloned().unwrap_or(vec![(None, value)]) {
                let (mut turn, holds) =
                    (turn.clone(), this.terms.select(fault, Term::FALSE, piece));
                turn.bindings.extend(node.map(|it| format!("node = {it}")));
                turns.push((turn, this.terms.select(is_there, holds, Term::TRUE)));
            }
        };
        let all = match &function.body.kind {
            Kind::Reduce { reducer: Reducer::All, list, .. }
                if let Kind::Comprehension(all) = &list.kind =>
            {
                all
            }
            _ => {
                add(self, Turn::default(), Term::TRUE, &function.body, &mut frame);
                return turns;
            }
        };
        let named = Vec::from_iter(all.clauses.iter().flat_map(|clause| match clause {
            Clause::For { slot, .. } => uses_of(*slot, &all.item),
            Clause::If(_) => Vec::new(),
        }));
        let (carrying, reached) = (Carrying::NOTHING, Term::TRUE);
        self.clauses(
            &all.clauses,
            &mut frame,
            carrying,
            Vec::new(),
            reached,
            &mut |this, carried, is_there, frame| {
                let turn = this.turn(&named, frame);
                add(this, turn, is_there, &all.item, frame);
                carried
            },
        );
        turns
    }

    fn turn(&mut self, named: &[&Expr], frame: &mut Frame) -> Turn {
        let mut turn = Turn::default();
        for name in named {
            let value = self.apart(|this| this.eval(name, frame)).0;
            let Some(value) = self.known_value(&value, &name.ty) else { continue };
            turn.cells.extend((name.ty == Type::Cell).then(|| value.cell()));
            turn.bindings.push(format!(
                "{} = {}",
                name.span.text(),
                self.model.symbols.show(&value, &name.ty)
            ));
        }
        turn
    }
}

/// Which turn of a loop a term is for.
#[derive(Clone, Default)]
pub struct Turn {
    /// The loop's variables: `r = 3`.
    pub bindings: Vec<String>,
    /// The values of those that are cells.
    pub cells: Vec<(i64, i64)>,
}

/// One use, within an expression, of each name that a loop gives to a slot or to a part of it.
fn uses_of(slot: usize, within: &Expr) -> Vec<&Expr> {
    fn is_part(slot: usize, it: &Expr) -> bool {
        match &it.kind {
            Kind::Local(own) => *own == slot,
            Kind::Apply(_, of) => {
                of.iter().any(|it| is_part(slot, it))
                    && of.iter().all(|it| it.is_fixed() || is_part(slot, it))
            }
            _ => false,
        }
    }
    let (mut found, mut waiting) = (Vec::<&Expr>::new(), vec![within]);
    while let Some(next) = waiting.pop() {
        let text = next.span.text();
        if !(text.chars().all(|it| it.is_alphanumeric() || it == '_') && is_part(slot, next)) {
            let inner = if let Kind::Call(_, arguments) = &next.kind {
                arguments.iter().collect()
            } else {
                next.kind.children()
            };
            waiting.extend(inner.into_iter().rev());
        } else if found.iter().all(|it| it.span.text() != text) {
            found.push(next);
        }
    }
    found
}
