//! Simplifies a task by what holds in every state that can be reached from its start.

use super::live::ANY_CODE;
use super::operations::Binary;
use super::term::{Node, Term};
use super::{Operator, Rewriter, Substitution, Task};

impl Task {
    /// Finds the slots that no move can ever write: a move is held back for as long as its guard
    /// asks a slot that is still frozen for another code.
    pub fn freeze(&mut self) {
        let pins = |it: &Operator| match it.plain_pins(&self.terms) {
            Some(pins) => (pins, true),
            None => (it.pins(&self.terms), false),
        };
        let (pins, is_plain): (Vec<_>, Vec<_>) = self.operators.iter().map(pins).unzip();
        let mut written = vec![0; self.start.len()];
        let held_back = self.spread_codes(&pins, &mut written, |_| ANY_CODE);
        self.is_frozen = written.iter().map(|&it| it == 0).collect();
        for index in held_back {
            let held = &mut self.operators[index];
            (held.guard.value, held.stores) = (Term::FALSE, Vec::new());
        }
        let is_settled = |index: usize| {
            is_plain[index] && pins[index].iter().all(|&(slot, _)| !self.is_frozen[slot])
        };
        let each = self.operators.iter().enumerate().filter(|(_, it)| it.is_possible());
        let is_settled = Vec::from_iter(each.map(|(index, _)| is_settled(index)));
        self.operators.retain(Operator::is_possible);
        let reads_frozen =
            |term| matches!(self.terms.node(term), Node::Slot(slot) if self.is_frozen[slot]);
        let reads_anywhere =
            |term| matches!(self.terms.node(term), Node::SlotAt(..) | Node::Find(..));
        if self.is_frozen.contains(&true)
            && self.terms.all().any(|it| reads_frozen(it) || reads_anywhere(it))
        {
            let mut frozen = self.certainties();
            for (operator, _) in self.operators.iter_mut().zip(is_settled).filter(|it| !it.1) {
                *operator = operator.rewritten(&mut self.terms, &mut frozen);
            }
            self.operators.retain(Operator::is_possible);
        }
    }

    /// Takes every read and write of a frozen slot out of the rules.
    pub(super) fn drop_frozen_slots(&mut self) {
        let (mut known, terms) = (self.certainties(), &mut self.terms);
        for operator in &mut self.operators {
            operator.stores.retain(|it| it.slot(terms).is_none_or(|slot| !self.is_frozen[slot]));
            *operator = operator.rewritten(terms, &mut known);
        }
        self.operators.retain(Operator::is_possible);
        [self.goal, self.avoid] =
            [self.goal, self.avoid].map(|it| it.map(|term| known.rewrite(terms, term)));
    }

    /// Puts what each guard has established into the move's stores and cost.
    pub fn sharpen(&mut self, mut work_left: usize) {
        for candidate in self.operators.iter_mut().filter(|it| it.repeat.is_none()) {
            if work_left == 0 || candidate.has_constant_effects(&self.terms) {
                continue;
            }
            let pins = candidate.pins(&self.terms);
            if !pins.is_empty() {
                let mut known = Substitution::of_pins(&mut self.terms, &pins);
                *candidate = candidate.with_effects_rewritten(&mut self.terms, &mut known);
                work_left = work_left.saturating_sub(known.work());
            }
        }
    }

    /// What holds in every reachable state.
    fn certainties(&mut self) -> Substitution {
        let frozen = (0..self.start.len()).filter(|&slot| self.is_frozen[slot]);
        let pins: Vec<_> = frozen.map(|slot| (slot, self.start[slot])).collect();
        let mut known = Substitution::of_pins(&mut self.terms, &pins);
        for (search, len) in self.sure_searches() {
            known.insert(self.terms.with(Binary::Less, search, len), Term::TRUE);
        }
        known
    }

    /// Each search for a piece that is always there, with the result that would mean that it is not.
    fn sure_searches(&self) -> Vec<(Term, i64)> {
        let mut searches = self.terms.searches();
        if !searches.is_empty() {
            let counts = self.piece_counts();
            searches.retain(|(_, piece)| counts.contains_key(piece));
        }
        searches
            .into_iter()
            .map(|(search, (variable, _))| (search, self.terms.extents[variable].len as i64))
            .collect()
    }

    /// Such a search cannot fault, and a move that cannot fault can be searched by generated code alone.
    pub fn drop_failed_searches(&mut self) {
        let sure = self.sure_searches();
        if !sure.is_empty() {
            let mut known = self.certainties();
            self.operators.retain(|it| it.case.is_none_or(|case| !sure.contains(&case)));
            let moves = self.operators.iter().map(|it| it.rewritten(&mut self.terms, &mut known));
            self.operators = moves.filter(Operator::is_possible).collect();
        }
    }

    /// The term, simplified by those certainties.
    pub fn simplified(&mut self, term: Term) -> Term {
        let mut known = self.certainties();
        if known.work() == 0 { term } else { known.rewrite(&mut self.terms, term) }
    }
}
