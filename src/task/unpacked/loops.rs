//! Writes out the loops that grounding has kept, for analyses that look inside terms.

use foldhash::HashMap;

use crate::task::term::{Node, Term, Terms};
use crate::task::{Memo, Rewriter};

const MOST_TURNS: i64 = 4096;

/// A loop stays as it is once there are `most_terms`.
pub struct Unroller {
    memo: Memo,
    outcomes: HashMap<Term, Option<Vec<Term>>>,
    most_terms: usize,
}

impl Unroller {
    pub fn new(most_terms: usize) -> Unroller {
        Unroller { memo: Memo::default(), outcomes: HashMap::default(), most_terms }
    }

    fn unroll(&mut self, terms: &mut Terms, index: usize) -> Option<Vec<Term>> {
        let whole = terms.loop_at(index).clone();
        let count = self.rewrite(terms, whole.count);
        let turns = Some(terms.bounds(count).high).filter(|&it| it <= MOST_TURNS)?;
        let mut values =
            Vec::from_iter(whole.carried.iter().map(|it| self.rewrite(terms, it.first)));
        for number in 0..turns {
            let counter = terms.int(number);
            let is_done = if whole.stops { values[0] } else { Term::FALSE };
            let is_due = terms.less(counter, count);
            let runs = terms.select(is_done, Term::FALSE, is_due);
            if runs == Term::FALSE {
                break;
            } else if terms.len() > self.most_terms {
                return None;
            }
            let mut turn = Turn { memo: Memo::default(), level: whole.id.level };
            turn.memo.insert(whole.counter, counter);
            whole
                .carried
                .iter()
                .zip(&values)
                .for_each(|(it, &now)| turn.memo.insert(it.inner, now));
            for (value, carried) in values.iter_mut().zip(&whole.carried) {
                let next = turn.rewrite(terms, carried.next);
                let next = self.rewrite(terms, next);
                *value = terms.select(runs, next, *value);
            }
        }
        Some(values)
    }
}

impl Rewriter for Unroller {
    fn memo(&mut self) -> &mut Memo {
        &mut self.memo
    }

    fn replace(&mut self, terms: &mut Terms, term: Term) -> Option<Term> {
        let Node::Outcome(of, which) = terms.node(term) else { return None };
        let Node::Loop(index) = terms.node(of) else { return None };
        if !self.outcomes.contains_key(&of) {
            let values = self.unroll(terms, index);
            self.outcomes.insert(of, values);
        }
        Some(self.outcomes[&of].as_ref().map_or(term, |values| values[which]))
    }
}

/// One turn of the loop at a level.
struct Turn {
    memo: Memo,
    level: u32,
}

impl Rewriter for Turn {
    fn memo(&mut self) -> &mut Memo {
        &mut self.memo
    }

    fn replace(&mut self, terms: &mut Terms, term: Term) -> Option<Term> {
        (terms.facts(term).loop_levels >> self.level & 1 == 0).then_some(term)
    }
}
