//! A smaller puzzle that sees only part of each state, and is never harder than the real one.
//!
//! A term that reads what is not seen becomes two: the least and the greatest value that it may
//! have. A move applies wherever it may apply, costs the least that it may, and has one version
//! for each way in which it may turn out.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use super::effects::Effect;
use super::operations::{Binary, Bounds, Unary};
use super::term::{Node, Term, Terms};
use super::{Fallible, Rewriter, Substitution, Task, TooLarge, UNROLLED_OPERATORS};

/// Ways in which one move may turn out.
const MOST_OUTCOMES: usize = 64;
/// A slot with more codes than this is not gone through code by code.
pub const MOST_CODES: u64 = 4096;

/// How a slot is seen.
#[derive(Clone, PartialEq)]
pub enum View {
    Exact,
    Hidden,
    /// For each code, the one that stands for all that look like it.
    Merged(Arc<[u64]>),
}

impl View {
    pub fn of(&self, code: u64) -> u64 {
        match self {
            View::Exact => code,
            View::Hidden => 0,
            View::Merged(stand_ins) => stand_ins[code as usize],
        }
    }
}

/// The puzzle with these `effects`, as it looks through the `views`.
pub fn abstracted(mut task: Task, effects: &[Effect], views: &[View]) -> Result<Task, TooLarge> {
    let mut blur = Blur {
        terms: &mut task.terms,
        views,
        supports: HashMap::default(),
        ranges: HashMap::default(),
    };
    let (mut moves, mut seen) = (Vec::new(), foldhash::HashSet::default());
    for effect in effects {
        for it in blur.outcomes(effect)? {
            if seen.insert((it.applies, it.writes.clone(), it.cost)) {
                moves.push(it.into_operator(blur.terms));
            }
        }
        if moves.len() > UNROLLED_OPERATORS {
            return Err(TooLarge);
        }
    }
    task.goal = Fallible::safe(blur.range(task.goal.value).1);
    task.avoid = Fallible::safe(blur.range(task.avoid.value).0);
    task.operators = moves;
    task.live_codes.clear();
    for (slot, view) in views.iter().enumerate() {
        task.start[slot] = view.of(task.start[slot]);
        task.is_frozen[slot] |= *view == View::Hidden;
    }
    Ok(task)
}

/// What a term depends on.
#[derive(Clone, Copy, PartialEq)]
enum Support {
    Nothing,
    One(usize),
    /// Only what is seen exactly.
    Seen,
    Mixed,
}

struct Blur<'a> {
    terms: &'a mut Terms,
    views: &'a [View],
    supports: HashMap<Term, Support>,
    ranges: HashMap<Term, (Term, Term)>,
}

impl Blur<'_> {
    fn outcomes(&mut self, effect: &Effect) -> Result<Vec<Effect>, TooLarge> {
        let applies = self.range(effect.applies).1;
        let mut outcomes = vec![Effect { applies, writes: BTreeMap::new(), ..*effect }];
        for (&slot, &code) in &effect.writes {
            if self.views[slot] == View::Hidden || applies == Term::FALSE {
                continue;
            }
            let choices = match self.determined(code, slot) {
                Some(code) => vec![(Term::TRUE, code)],
                None => self.possibilities(code, slot)?,
            };
            if outcomes.len() * choices.len() > MOST_OUTCOMES {
                return Err(TooLarge);
            }
            for earlier in std::mem::take(&mut outcomes) {
                for &(is_possible, written) in &choices {
                    let mut outcome = Effect {
                        applies: self.terms.and(earlier.applies, is_possible),
                        ..earlier.clone()
                    };
                    // The cost may depend on what is written, which this outcome settles.
                    if choices.len() > 1 && self.views[slot] == View::Exact {
                        let mut known = Substitution::default();
                        known.insert(code, written);
                        outcome.cost = known.rewrite(self.terms, outcome.cost);
                    }
                    outcome.writes.insert(slot, written);
                    outcomes.push(outcome);
                }
            }
        }
        outcomes.retain(|it| it.applies != Term::FALSE && !it.writes.is_empty());
        for Effect { cost, .. } in &mut outcomes {
            let least = self.range(*cost).0;
            *cost = self.terms.with(Binary::Max, least, 0);
        }
        Ok(outcomes)
    }

    /// How `code` looks in the `target` slot, if what is seen settles that.
    fn determined(&mut self, code: Term, target: usize) -> Option<Term> {
        let view = &self.views[target];
        if let Node::Slot(source) = self.terms.node(code)
            && self.views[source] == *view
        {
            return Some(code);
        }
        match (self.support(code), view) {
            (support, View::Merged(stand_ins)) if self.is_seen(support) => {
                let stand_ins: Vec<_> = stand_ins.iter().map(|&it| it as i64).collect();
                Some(self.terms.tabulated(&stand_ins, code))
            }
            (support, _) if self.is_seen(support) => Some(code),
            (Support::One(source), _) => {
                let (least, greatest) =
                    self.by_look(code, source, |code| view.of(code as u64) as i64)?;
                (least == greatest).then_some(least)
            }
            _ => {
                let Node::Select(test, yes, no) = self.terms.node(code) else {
                    let spelled_out = self.terms.spelled_out(code)?;
                    return self.determined(spelled_out, target);
                };
                let (surely, maybe) = self.range(test);
                let yes = (surely == maybe).then(|| self.determined(yes, target))??;
                let no = self.determined(no, target)?;
                Some(self.terms.select(surely, yes, no))
            }
        }
    }

    /// Each look that `code` may have in the `target` slot, after the condition on which it may.
    fn possibilities(&mut self, code: Term, target: usize) -> Result<Vec<(Term, Term)>, TooLarge> {
        let bounds = self.terms.bounds(code);
        if bounds.spread() > MOST_CODES {
            return Err(TooLarge);
        }
        let mut looks = BTreeMap::new();
        for value in bounds.low..=bounds.high {
            let is_it = self.terms.with(Binary::Eq, code, value);
            let may_be = self.range(is_it).1;
            let so_far = looks.entry(self.views[target].of(value as u64)).or_insert(Term::FALSE);
            *so_far = self.terms.or(*so_far, may_be);
        }
        looks.retain(|_, is_possible| *is_possible != Term::FALSE);
        Ok(looks
            .into_iter()
            .map(|(look, is_possible)| (is_possible, self.terms.int(look as i64)))
            .collect())
    }

    fn is_seen(&self, support: Support) -> bool {
        match support {
            Support::One(slot) => self.views[slot] == View::Exact,
            _ => support != Support::Mixed,
        }
    }

    fn support(&mut self, term: Term) -> Support {
        if let Some(&known) = self.supports.get(&term) {
            return known;
        }
        let mut support = match self.terms.node(term) {
            Node::Slot(slot) => Support::One(slot),
            Node::Find(variable, _) | Node::SlotAt(variable, _) => {
                let extent = self.terms.extents[variable];
                let mut views = self.views[extent.first_slot..][..extent.len].iter();
                if views.all(|view| *view == View::Exact) { Support::Seen } else { Support::Mixed }
            }
            Node::Inner(..) | Node::Loop(_) | Node::Call(_) => Support::Seen,
            _ => Support::Nothing,
        };
        for operand in self.terms.operands(term).collect::<Vec<_>>() {
            support = match (support, self.support(operand)) {
                (Support::Nothing, only) | (only, Support::Nothing) => only,
                (a, b) if a == b => a,
                (a, b) if self.is_seen(a) && self.is_seen(b) => Support::Seen,
                _ => Support::Mixed,
            };
        }
        self.supports.insert(term, support);
        support
    }

    /// The least and the greatest value that an integer term may have.
    fn range(&mut self, term: Term) -> (Term, Term) {
        if let Some(&known) = self.ranges.get(&term) {
            return known;
        }
        let range = match self.support(term) {
            support if self.is_seen(support) => Some((term, term)),
            Support::One(slot) => self.by_look(term, slot, |value| value),
            _ => self.of_operands(term),
        };
        let Bounds { low, high } = self.terms.bounds(term);
        let range = range.unwrap_or_else(|| (self.terms.int(low), self.terms.int(high)));
        self.ranges.insert(term, range);
        range
    }

    /// The range of a term that reads one slot, from its value for each code that looks the same.
    fn by_look(
        &mut self,
        term: Term,
        slot: usize,
        then: impl Fn(i64) -> i64,
    ) -> Option<(Term, Term)> {
        let (cell, view) = (self.terms.slot(slot), &self.views[slot]);
        if self.terms.bounds(cell).spread() >= MOST_CODES {
            return None;
        }
        let values: Vec<_> = self.terms.by_code(term, slot).into_iter().map(then).collect();
        let mut extreme = |better: fn(i64, i64) -> i64| {
            let look = |code: usize| view.of(code as u64) as usize;
            let mut best = values.clone();
            (0..values.len())
                .for_each(|code| best[look(code)] = better(best[look(code)], values[code]));
            let entries: Vec<_> = (0..values.len()).map(|code| best[look(code)]).collect();
            // As a comparison it is a pin, which native code can jump on.
            let mut ones = (0..entries.len()).filter(|&code| entries[code] != 0);
            match (ones.next(), ones.next()) {
                (Some(only), None) if entries[only] == 1 => {
                    self.terms.with(Binary::Eq, cell, only as i64)
                }
                _ => self.terms.tabulated(&entries, cell),
            }
        };
        Some((extreme(i64::min), extreme(i64::max)))
    }

    fn of_operands(&mut self, term: Term) -> Option<(Term, Term)> {
        match self.terms.node(term) {
            Node::Unary(Unary::Not, inner) => {
                let (least, greatest) = self.range(inner);
                Some((self.terms.not(greatest), self.terms.not(least)))
            }
            Node::Select(test, yes, no) => {
                let [(surely, maybe), yes, no] = [test, yes, no].map(|part| self.range(part));
                let mut extreme = |op, yes, no| {
                    let either = self.terms.binary(op, yes, no);
                    let if_possible = self.terms.select(surely, yes, either);
                    self.terms.select(
                        maybe,
                        if surely == maybe || either == yes { yes } else { if_possible },
                        no,
                    )
                };
                Some((extreme(Binary::Min, yes.0, no.0), extreme(Binary::Max, yes.1, no.1)))
            }
            Node::Binary(op, a, b)
                if !self.terms.facts(a).is_float && self.terms.bounds(term) != Bounds::ANY =>
            {
                self.of_binary(op, a, b)
            }
            _ => self.terms.spelled_out(term).map(|it| self.range(it)),
        }
    }

    /// The operation's bounds show that it cannot wrap.
    fn of_binary(&mut self, op: Binary, a: Term, b: Term) -> Option<(Term, Term)> {
        use Binary::*;
        let are_natural = self.terms.bounds(a).low >= 0 && self.terms.bounds(b).low >= 0;
        let ((a_low, a_high), (b_low, b_high)) = (self.range(a), self.range(b));
        let terms = &mut *self.terms;
        let (for_least, for_greatest) = match op {
            Add | Min | Max => ((a_low, b_low), (a_high, b_high)),
            Mul | Shl | MinUnsigned if are_natural => ((a_low, b_low), (a_high, b_high)),
            Sub => ((a_low, b_high), (a_high, b_low)),
            Less => ((a_high, b_low), (a_low, b_high)),
            Eq => {
                let (is_under, is_over) = (terms.less(a_high, b_low), terms.less(b_high, a_low));
                let are_apart = terms.or(is_under, is_over);
                let ends_meet = [terms.equal(a_low, b_high), terms.equal(a_high, b_low)];
                return Some((terms.and(ends_meet[0], ends_meet[1]), terms.not(are_apart)));
            }
            _ => return None,
        };
        Some((
            terms.binary(op, for_least.0, for_least.1),
            terms.binary(op, for_greatest.0, for_greatest.1),
        ))
    }
}
