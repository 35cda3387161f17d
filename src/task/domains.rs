//! Some of the states of a task, given by the codes that each slot may hold, and what terms come to there.

use std::collections::BTreeMap;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;

use super::abstraction::MOST_CODES;
use super::live::{ANY_CODE, allows};
use super::operations::{Binary, Bounds};
use super::term::{Extent, Node, Term, Terms};
use super::{Literal, Memo, Rewriter, Task, Variable};

/// A set of one slot's codes.
pub type Codes = Arc<FixedBitSet>;

#[derive(Clone, Default)]
pub struct Domains {
    /// For the slots that may not hold just any code.
    pub narrowed: BTreeMap<usize, Codes>,
    /// Codes that occur once in a variable, each with that variable and its slot.
    taken: Vec<((usize, u64), usize)>,
    /// Searches whose results are known.
    found: Vec<(Term, i64)>,
}

impl Domains {
    /// A search's result says more than that its code is there: it is nowhere before.
    pub fn is_exact(&self) -> bool {
        !self.has_searches() && self.taken.is_empty()
    }

    pub fn has_searches(&self) -> bool {
        !self.found.is_empty()
    }
}

/// The slots that a term reads.
#[derive(Clone, Copy, PartialEq)]
pub enum Support {
    Nothing,
    One(usize),
    Two(usize, usize),
    Many,
}

/// Narrows domains, and simplifies terms by them.
pub struct Propagator {
    variables: Arc<[Variable]>,
    /// The code of each frozen slot.
    frozen: Vec<Option<u64>>,
    /// For each variable, the codes that it has, unless they are too many to go through.
    all_codes: Vec<Option<Codes>>,
    /// By slot, if the task knows of fewer.
    live_codes: Vec<Option<Codes>>,
    /// A variable, and those of its codes that are assumed to occur at most once in it.
    pub unique: Option<(usize, FixedBitSet)>,
    /// By term.
    supports: Vec<Option<Support>>,
    tests: HashMap<Term, Option<(usize, Codes)>>,
    /// The terms that it has gone through.
    pub work: u64,
}

pub fn only(codes: &FixedBitSet) -> Option<u64> {
    codes.minimum().filter(|&it| Some(it) == codes.maximum()).map(|it| it as u64)
}

/// If a literal says that a code is nowhere in a variable, that each slot lacks it.
fn absence(terms: &mut Terms, (test, wanted): Literal) -> Option<Vec<Literal>> {
    let (Node::Binary(Binary::Less, search, end), false) = (terms.node(test), wanted) else {
        return None;
    };
    let Node::Find(variable, code) = terms.node(search) else { return None };
    let Extent { first_slot, len, code_count } = terms.extents[variable];
    let is_plain =
        terms.constant(end) == Some(len as i64) && (2..=MOST_CODES).contains(&code_count);
    is_plain
        .then(|| (first_slot..first_slot + len).map(|it| (terms.holds(it, code), false)).collect())
}

/// If a literal says that a sum is as low or as high as it can be, that each addend is.
fn extremes(terms: &mut Terms, (test, wanted): Literal) -> Option<Vec<Literal>> {
    let Node::Binary(op @ (Binary::Eq | Binary::Less), a, b) = terms.node(test) else {
        return None;
    };
    let sum = if terms.constant(a).is_some() { b } else { a };
    let bounds @ Bounds { low, high } = terms.bounds(sum);
    if !matches!(terms.node(sum), Node::Binary(Binary::Add, ..))
        || terms.constant(a).or(terms.constant(b)).is_none()
        || bounds.spread() > MOST_CODES
    {
        return None;
    }
    let passes = |value: i64| {
        let [a, b] = [a, b].map(|it| terms.constant(it).unwrap_or(value));
        (op.apply(a, b) != 0) == wanted
    };
    let is_lowest = passes(low);
    if (low..=high).any(|it| passes(it) != (it == if is_lowest { low } else { high })) {
        return None;
    }
    let each = terms.addends(sum, MOST_CODES as usize)?.into_iter().map(|addend| {
        let Bounds { low, high } = terms.bounds(addend);
        (terms.with(Binary::Eq, addend, if is_lowest { low } else { high }), true)
    });
    Some(each.collect())
}

/// If a literal says that a greatest is small or a least is large, that both operands are.
fn both(terms: &mut Terms, (test, wanted): Literal) -> Option<Vec<Literal>> {
    let (a, b, wanted) = match terms.node(test) {
        Node::Binary(Binary::Less, a, b) => (a, b, wanted),
        // To be equal to its own bound, it must not be beyond that.
        Node::Binary(Binary::Eq, a, b) if wanted => match (terms.bounds(a), terms.constant(b)?) {
            (Bounds { low, .. }, it) if it == low => (b, a, false),
            (Bounds { high, .. }, it) if it == high => (a, b, false),
            _ => return None,
        },
        _ => return None,
    };
    let pairs = match (terms.node(a), terms.node(b), wanted) {
        (Node::Binary(Binary::Max, x, y), _, true)
        | (Node::Binary(Binary::Min, x, y), _, false) => [(x, b), (y, b)],
        (_, Node::Binary(Binary::Min, x, y), true)
        | (_, Node::Binary(Binary::Max, x, y), false) => [(a, x), (a, y)],
        _ => return None,
    };
    Some(pairs.map(|(a, b)| (terms.binary(Binary::Less, a, b), wanted)).into())
}

impl Propagator {
    pub fn new(task: &Task) -> Propagator {
        let codes = |it: &Variable, bits: u64| {
            let mut codes = FixedBitSet::with_capacity(it.code_count as usize);
            codes.extend(it.codes().filter(|&code| allows(bits, code)).map(|code| code as usize));
            Arc::new(codes)
        };
        let frozen = task.start.iter().zip(&task.is_frozen).map(|(&code, is)| is.then_some(code));
        let live = |(slot, &bits): (usize, &u64)| {
            (bits != ANY_CODE).then(|| codes(task.owner(slot), bits))
        };
        Propagator {
            variables: Arc::clone(&task.variables),
            frozen: frozen.collect(),
            live_codes: task.live_codes.iter().enumerate().map(live).collect(),
            all_codes: task
                .variables
                .iter()
                .map(|it| (it.code_count <= MOST_CODES).then(|| codes(it, ANY_CODE)))
                .collect(),
            unique: None,
            supports: Vec::new(),
            tests: HashMap::default(),
            work: 0,
        }
    }

    /// The codes that a slot may hold, unless it has too many.
    pub fn codes(&self, terms: &Terms, domains: &Domains, slot: usize) -> Option<Codes> {
        let variable = terms.owner(slot);
        let live = self.live_codes.get(slot).and_then(Option::as_ref);
        let mut codes =
            domains.narrowed.get(&slot).or(live).or(self.all_codes[variable].as_ref())?.clone();
        if let Some(code) = self.frozen[slot] {
            let all = Arc::make_mut(&mut codes);
            all.clear();
            all.insert(code as usize);
        }
        for &((of, code), holder) in &domains.taken {
            if of == variable && holder != slot && codes.contains(code as usize) {
                Arc::make_mut(&mut codes).remove(code as usize);
            }
        }
        Some(codes)
    }

    pub fn support(&mut self, terms: &Terms, term: Term) -> Support {
        use Support::*;
        if let Some(&Some(known)) = self.supports.get(term.index()) {
            return known;
        }
        let support =
            match terms.node(term) {
                Node::Slot(slot) => One(slot),
                node if node.is_plain() => terms.operands(term).fold(Nothing, |so_far, operand| {
                    match (so_far, self.support(terms, operand)) {
                        (Nothing, it) | (it, Nothing) => it,
                        (a, b) if a == b => a,
                        (One(a), One(b)) => Two(a.min(b), a.max(b)),
                        (One(a), Two(b, c)) | (Two(b, c), One(a)) if a == b || a == c => Two(b, c),
                        _ => Many,
                    }
                }),
                _ => Many,
            };
        self.supports.resize(self.supports.len().max(terms.len()), None);
        self.supports[term.index()] = Some(support);
        support
    }

    /// The one slot that a condition reads, and the codes for which it is true.
    pub fn test(&mut self, terms: &mut Terms, condition: Term) -> Option<(usize, Codes)> {
        let Support::One(slot) = self.support(terms, condition) else { return None };
        if !terms.is_boolean(condition) {
            return None;
        } else if let Some(known) = self.tests.get(&condition) {
            return known.clone();
        }
        let found = self.all_codes[terms.owner(slot)].as_ref().map(|all| {
            let mut codes = FixedBitSet::with_capacity(all.len());
            match terms.pinned_by((condition, true)) {
                Some((_, code)) => codes.extend(Some(code as usize).filter(|&it| it < all.len())),
                None => {
                    let truths = terms.by_code(condition, slot);
                    self.work += u64::from(terms.facts(condition).weight.min(256))
                        * (1 + all.len() as u64 / 64);
                    codes.extend((0..all.len()).filter(|&code| truths[code] != 0));
                }
            }
            (slot, Arc::new(codes))
        });
        self.tests.insert(condition, found.clone());
        found
    }

    /// Leaves a slot only those of its codes that are, or are not, among `these`. Says whether
    /// that is news, and gives `None` if it leaves none.
    fn narrow(
        &mut self,
        terms: &Terms,
        domains: &mut Domains,
        (slot, these): (usize, Codes),
        are_kept: bool,
    ) -> Option<bool> {
        let before = self.codes(terms, domains, slot)?;
        let mut left = (*before).clone();
        if are_kept {
            left.intersect_with(&these)
        } else {
            left.difference_with(&these)
        }
        if left.is_clear() {
            return None;
        }
        if let (Some(code), Some((variable, unique))) = (only(&left), &self.unique)
            && self.variables[*variable].slots().contains(&slot)
            && unique.contains(code as usize)
            && !domains.taken.contains(&((*variable, code), slot))
        {
            domains.taken.push(((*variable, code), slot));
        }
        let is_news = left != *before;
        if is_news {
            domains.narrowed.insert(slot, Arc::new(left));
        }
        Some(is_news)
    }

    /// Narrows the domains by those of the `conditions` that test one slot, and gives the others.
    /// `None` if they cannot all hold.
    pub fn assume(
        &mut self,
        terms: &mut Terms,
        domains: &mut Domains,
        mut conditions: Vec<Literal>,
    ) -> Option<Vec<Literal>> {
        let mut is_first = true;
        loop {
            let (mut rest, mut is_news) = (Vec::new(), std::mem::take(&mut is_first));
            let mut waiting = Vec::from_iter(conditions.into_iter().rev());
            while let Some(whole) = waiting.pop() {
                self.work += 1;
                let literal = match terms.literals_of(whole, usize::MAX) {
                    parts if parts == [whole] => whole,
                    parts => {
                        waiting.extend(parts.into_iter().rev());
                        continue;
                    }
                };
                if let Some(parts) =
                    [absence, extremes, both].iter().find_map(|it| it(terms, literal))
                {
                    waiting.extend(parts.into_iter().rev());
                    continue;
                }
                let mut test = literal.0;
                if let (Node::Binary(Binary::Eq, search, at), true) = (terms.node(test), literal.1)
                    && let (Node::Find(..), Some(at)) = (terms.node(search), terms.constant(at))
                    && let Some((slot, code)) = terms.pinned_by_case(search, at)
                {
                    domains.found.push((search, at));
                    (test, is_news) = (terms.holds(slot, code), true);
                }
                match (terms.constant(test), self.test(terms, test)) {
                    (Some(value), _) if (value != 0) != literal.1 => return None,
                    (Some(_), _) => {}
                    (_, Some(test)) => is_news |= self.narrow(terms, domains, test, literal.1)?,
                    _ => rest.push((test, literal.1)),
                }
            }
            if !is_news || rest.is_empty() {
                return Some(rest);
            }
            let mut known = self.within(terms, domains);
            conditions =
                rest.into_iter().map(|(it, wanted)| (known.rewrite(terms, it), wanted)).collect();
        }
    }

    /// What simplifies terms for the states in some domains.
    pub fn within<'a>(&'a mut self, terms: &mut Terms, domains: &'a Domains) -> Within<'a> {
        let mut memo = Memo::default();
        domains.found.iter().for_each(|&(search, at)| memo.insert(search, terms.int(at)));
        Within { propagator: self, domains, memo }
    }
}

pub struct Within<'a> {
    propagator: &'a mut Propagator,
    domains: &'a Domains,
    memo: Memo,
}

impl Within<'_> {
    pub fn support(&mut self, terms: &Terms, term: Term) -> Support {
        self.propagator.support(terms, term)
    }

    /// The value of a term whose operands have been simplified, if the domains settle it.
    fn value(&mut self, terms: &mut Terms, term: Term) -> Option<i64> {
        let Within { propagator, domains, .. } = self;
        match terms.node(term) {
            Node::Slot(slot) => {
                let pinned = || only(domains.narrowed.get(&slot)?);
                Some(propagator.frozen[slot].or_else(pinned)? as i64)
            }
            Node::Find(variable, code) => {
                let (_, slot) = domains.taken.iter().find(|it| it.0 == (variable, code))?;
                Some((slot - terms.extents[variable].first_slot) as i64)
            }
            _ => {
                let Support::One(slot) = propagator.support(terms, term) else { return None };
                if domains.taken.is_empty() && !domains.narrowed.contains_key(&slot) {
                    return None;
                }
                let ((_, passing), codes) =
                    (propagator.test(terms, term)?, propagator.codes(terms, domains, slot)?);
                let (always, never) = (codes.is_subset(&passing), codes.is_disjoint(&passing));
                (always || never).then_some(always.into())
            }
        }
    }
}

impl Rewriter for Within<'_> {
    fn memo(&mut self) -> &mut Memo {
        &mut self.memo
    }

    fn replace(&mut self, terms: &mut Terms, term: Term) -> Option<Term> {
        if terms.constant(term).is_some() {
            return Some(term);
        }
        self.propagator.work += 1;
        let new = self.rebuild(terms, term);
        Some(self.value(terms, new).map_or(new, |value| terms.int(value)))
    }
}
