//! Replaces a computation that depends on one small number by a look-up in a table.

use foldhash::HashMap;

use crate::task::operations::{Binary, Unary};
use crate::task::term::{Node, Term, Terms};
use crate::task::{Memo, Rewriter};

const LONGEST_TABLE: u64 = 1024;
const LONG_TABLE: u64 = 128;
/// A look-up is worth it in place of this many instructions.
const LEAST_SAVED: u32 = 3;
/// Operations spent on filling tables, for one puzzle.
const MOST_WORK: usize = 8_000_000;

#[derive(Default)]
pub struct Tabulator {
    memo: Memo,
    sources: HashMap<Term, Source>,
    work: usize,
}

#[derive(Clone, Copy, Default)]
struct Source {
    /// The nearest term through which all that varies in this one flows.
    nearest: Option<Term>,
    /// The farthest such term that has few values.
    small: Option<Term>,
}

impl Tabulator {
    /// The small number, if any, on which alone `term` depends.
    pub fn small_source(&mut self, terms: &Terms, term: Term) -> Option<Term> {
        self.source(terms, term).small
    }

    fn source(&mut self, terms: &Terms, term: Term) -> Source {
        if let Some(&known) = self.sources.get(&term) {
            return known;
        }
        let mut source = Source::default();
        if matches!(
            terms.node(term),
            Node::Lookup(..) | Node::Unary(..) | Node::Binary(..) | Node::Select(..)
        ) {
            let mut varying =
                terms.operands(term).filter(|&operand| terms.constant(operand).is_none());
            let first = varying.next();
            source.nearest =
                first.and_then(|first| varying.try_fold(first, |a, b| self.meet(terms, a, b)));
            source.small = source.nearest.and_then(|nearest| {
                let is_small = terms.bounds(nearest).spread() < LONGEST_TABLE;
                self.source(terms, nearest).small.or(is_small.then_some(nearest))
            });
        }
        self.sources.insert(term, source);
        source
    }

    /// The nearest term that is, or is a source of, both.
    fn meet(&mut self, terms: &Terms, mut a: Term, mut b: Term) -> Option<Term> {
        while a != b {
            (a, b) = (a.min(b), self.source(terms, a.max(b)).nearest?);
        }
        Some(a)
    }
}

impl Rewriter for Tabulator {
    fn memo(&mut self) -> &mut Memo {
        &mut self.memo
    }

    fn replace(&mut self, terms: &mut Terms, term: Term) -> Option<Term> {
        let source = self.source(terms, term).small.filter(|_| self.work < MOST_WORK)?;
        // Many terms may differ only in what is added, and then share one table that stays in the cache.
        if terms.offset(term).1 != 0 && terms.bounds(source).spread() >= LONG_TABLE {
            return None;
        }
        let parts = terms.cone([term], |part| part == source);
        let weight = |&part: &Term| match terms.node(part) {
            _ if part == source => 0,
            Node::Int(_) | Node::Float(_) => 0,
            Node::Binary(op, ..) => op.weight(),
            _ => 1,
        };
        if parts.iter().map(weight).sum::<u32>() < LEAST_SAVED {
            return None;
        }
        let bounds = terms.bounds(source);
        let entries = terms.column(term, source, &Vec::from_iter(bounds.low..=bounds.high));
        self.work += entries.len() * parts.len();

        let source = self.rewrite(terms, source);
        let index = terms.with(Binary::Sub, source, bounds.low);
        let entry = terms.tabulated(&entries, index);
        Some(if terms.facts(term).is_float { terms.unary(Unary::FromBits, entry) } else { entry })
    }
}
