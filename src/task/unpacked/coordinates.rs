//! Joins rows and columns that are kept apart into one slot for each place.

use std::sync::Arc;

use foldhash::HashMap;

use super::source::Source;
use crate::task::abstraction::MOST_CODES;
use crate::task::effects::writes;
use crate::task::operations::Binary;
use crate::task::term::{Node, Term, Terms};
use crate::task::variable::Gaps;
use crate::task::{Memo, Operator, Rewriter, Store, Task, TooLarge};

const MOST_PLACES: u64 = 1024;
const MOST_PAIRS: usize = 64;
const MOST_HEADINGS: u64 = 8;

/// Two lists that are declared together, or the two columns of a grid, may be coordinates.
pub fn join_coordinates(task: &mut Task, sources: &mut Vec<Source>) -> Result<(), TooLarge> {
    let (variables, mut first) = (Arc::clone(&task.variables), 0);
    while let Some(variable) = variables.get(first) {
        let other = variables
            .get(first + 1)
            .filter(|it| it.len == variable.len && it.cols.or(variable.cols).is_none());
        let pairs = match other {
            Some(other) => Vec::from_iter(variable.slots().zip(other.slots()).map(<[_; 2]>::from)),
            None if variable.cols == Some(2) => {
                variable.slots().step_by(2).map(|it| [it, it + 1]).collect()
            }
            None => Vec::new(),
        };
        if are_coordinates(task, &pairs) {
            join(task, sources, &pairs)?;
            first += usize::from(other.is_some());
        }
        first += 1;
    }
    Ok(())
}

/// Joins a walker with its heading: a single small value on which its next place depends.
pub fn join_heading(task: &mut Task, sources: &mut Vec<Source>) -> Result<(), TooLarge> {
    let is_single = |&slot: &usize| {
        task.owner(slot).len == 1
            && !task.is_frozen[slot]
            && matches!(sources[slot], Source::Slot(_))
    };
    let pair = task.operators.iter().find_map(|operator| {
        let mut stores = operator.stores.iter();
        stores.find_map(|store| {
            let walker = store.slot(&task.terms).filter(is_single)?;
            let mut read = task.terms.slots_touched([store.code]);
            let heading = (read.remove(&walker) && read.len() == 1)
                .then(|| read.pop_first())?
                .filter(is_single)?;
            let asked = task.terms.slots_touched([operator.guard.value]);
            let headings = task.owner(heading).code_count;
            let is_small = headings <= MOST_HEADINGS
                && task.owner(walker).code_count.saturating_mul(2 * headings) <= MOST_CODES;
            (is_small && asked.contains(&walker) && asked.contains(&heading))
                .then_some([walker, heading])
        })
    });
    pair.map_or(Ok(()), |pair| join(task, sources, &[pair]))
}

/// Whether every move that changes either slot of a pair asks about both, or writes where both say.
fn are_coordinates(task: &Task, pairs: &[[usize; 2]]) -> bool {
    let Some([low, high]) = pairs.first().map(|pair| pair.map(|it| task.owner(it))) else {
        return false;
    };
    let is_plain =
        [low, high].iter().all(|it| it.code_count > 2 && it.blank.is_none() && it.gaps.is_none());
    let asks_about_both = |operator: &Operator| {
        let changes = |pair: &&[usize; 2]| {
            operator
                .stores
                .iter()
                .any(|it| pair.iter().any(|slot| it.reach(&task.terms).contains(slot)))
        };
        let positions = operator.stores.iter().map(|it| it.position);
        let read = task.terms.cone(positions.chain([operator.guard.value]), |_| false);
        let is_read = |slot: &usize| {
            task.is_frozen[*slot] || read.iter().any(|&it| task.terms.node(it) == Node::Slot(*slot))
        };
        pairs.iter().filter(changes).flatten().all(is_read)
    };
    is_plain
        && pairs.len() <= MOST_PAIRS
        && high.code_count.saturating_mul(1 << low.bits()) <= MOST_PLACES
        && [0, 1].iter().all(|&side| pairs.iter().any(|it| !task.is_frozen[it[side]]))
        && task.operators.iter().all(asks_about_both)
}

/// The old slots are frozen, and no longer read.
fn join(task: &mut Task, sources: &mut Vec<Source>, pairs: &[[usize; 2]]) -> Result<(), TooLarge> {
    let [low, high] = pairs[0].map(|it| task.owner(it).clone());
    let (bits, variable) = (low.bits(), task.variables.len());
    let first = task.add_variable(low.label.clone(), pairs.len(), high.code_count << bits);
    let lows = (0..high.code_count).flat_map(|_| 0..low.code_count);
    let members = low.gaps.is_some().then(|| lows.map(|it| low.holds(it)).collect());
    Arc::make_mut(&mut task.variables)[variable].gaps =
        Some(Gaps { col_bits: bits, cols: low.code_count, members });
    let mut joined = Joined { memo: Memo::default(), parts: HashMap::default() };
    for (slot, &pair) in (first..).zip(pairs) {
        sources.push(Source::Pair(pair, bits));
        task.start[slot] = Source::Pair(pair, bits).code(&task.start);
        task.is_frozen[slot] = pair.iter().all(|&it| task.is_frozen[it]);
        let place = task.terms.slot(slot);
        let parts = [
            task.terms.with(Binary::And, place, (1 << bits) - 1),
            task.terms.with(Binary::Shr, place, bits.into()),
        ];
        for (old, (part, count)) in
            pair.into_iter().zip(parts.into_iter().zip([low.code_count, high.code_count]))
        {
            let part =
                if task.is_frozen[old] { task.cell(old) } else { task.terms.clamp(part, count) };
            joined.parts.insert(old, part);
            task.is_frozen[old] = true;
        }
    }
    for Operator { stores, .. } in &mut task.operators {
        let terms = &mut task.terms;
        let is_joined =
            |it: &mut Store| joined.parts.contains_key(&terms.extents[it.variable].first_slot);
        let old = Vec::from_iter(stores.extract_if(.., is_joined));
        let written = writes(terms, &old).ok_or(TooLarge)?;
        for (position, pair) in
            (0..).zip(pairs).filter(|(_, pair)| pair.iter().any(|it| written.contains_key(it)))
        {
            let [low, high] =
                pair.map(|it| written.get(&it).copied().unwrap_or_else(|| terms.slot(it)));
            let high = terms.with(Binary::Shl, high, bits.into());
            stores.push(Store {
                variable,
                position: terms.int(position),
                when: Term::TRUE,
                code: terms.add(low, high),
            });
        }
    }
    task.rewrite(&mut joined);
    Ok(())
}

struct Joined {
    memo: Memo,
    /// What each old slot is now.
    parts: HashMap<usize, Term>,
}

impl Rewriter for Joined {
    fn memo(&mut self) -> &mut Memo {
        &mut self.memo
    }

    fn replace(&mut self, terms: &mut Terms, term: Term) -> Option<Term> {
        match terms.node(term) {
            Node::Slot(slot) => self.parts.get(&slot).copied(),
            Node::Find(variable, _) | Node::SlotAt(variable, _)
                if self.parts.contains_key(&terms.extents[variable].first_slot) =>
            {
                terms.spelled_out(term).map(|it| self.rewrite(terms, it))
            }
            _ => None,
        }
    }
}
