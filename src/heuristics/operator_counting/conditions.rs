//! What the cases of moves need, what they make true, and what they end for good.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;

use crate::task::TooLarge;
use crate::task::cases::{Condition, Splitter};
use crate::task::changes::Change;
use crate::task::domains::Codes;
use crate::task::unpacked::Source;

/// That some slot holds one of its codes.
type Clause = Vec<(usize, Codes)>;

const LONGEST_CLAUSE: usize = 64;

/// A condition is a clause of a guard or of the goal. They are numbered, and so are the changes, as columns.
pub struct Conditions {
    clauses: Vec<Vec<(Source, Codes)>>,
    pub at_start: Vec<bool>,
    pub goal: Vec<usize>,
    /// By column: the conditions that it needs, and those that it can make true.
    pub needs: Vec<Vec<usize>>,
    pub makes: Vec<Vec<usize>>,
    pub singles: Vec<Single>,
    /// Columns that all need and end one condition, which the goal does not ask to be ended. At most one
    /// of them is made.
    pub alternatives: Vec<Vec<usize>>,
}

/// A column that ends a condition of its own for good, and so is made at most once.
pub struct Single {
    pub column: usize,
    /// Conditions that nothing makes true again: those that it needs, and those that it ends.
    pub needs: FixedBitSet,
    pub ends: FixedBitSet,
}

impl Conditions {
    pub fn of(
        splitter: &mut Splitter,
        sources: &[Source],
        changes: &[Change],
        goal: &Condition,
    ) -> Result<Conditions, TooLarge> {
        let mut all = IndexSet::new();
        let mut numbered =
            |it: &Condition| Vec::from_iter(clauses(splitter, it).map(|it| all.insert_full(it).0));
        let (wanted, needs) =
            (numbered(goal), Vec::from_iter(changes.iter().map(|it| numbered(&it.condition))));
        let mut on_slot = vec![Vec::new(); sources.len()];
        for (number, clause) in all.iter().enumerate() {
            clause.iter().for_each(|(slot, codes)| on_slot[*slot].push((number, codes)));
        }
        let (mut makes, mut ends) =
            (vec![Vec::new(); changes.len()], vec![Vec::new(); changes.len()]);
        for (column, change) in changes.iter().enumerate() {
            for (&slot, results) in &change.writes {
                for &(number, codes) in &on_slot[slot] {
                    let mut meeting = results
                        .iter()
                        .filter(|it| codes.contains_any_in_range(it.1.codes(codes.len())))
                        .peekable();
                    ends[column].extend(
                        (meeting.peek().is_none() && all[number].len() == 1).then_some(number),
                    );
                    makes[column].extend(meeting.any(|it| !codes.contains(it.0)).then_some(number));
                }
                splitter.propagator.work += (on_slot[slot].len() * results.len() / 32) as u64;
            }
            if splitter.is_exhausted() {
                return Err(TooLarge);
            }
        }
        let singles = singles(all.len(), &needs, &makes, &ends);
        let start = &splitter.task.start;
        let at_start = Vec::from_iter(
            all.iter()
                .map(|it| it.iter().any(|(slot, codes)| codes.contains(start[*slot] as usize))),
        );
        let mut alternatives = BTreeMap::<usize, Vec<usize>>::new();
        for Single { column, needs, ends } in &singles {
            needs
                .intersection(ends)
                .for_each(|it| alternatives.entry(it).or_default().push(*column));
        }
        alternatives.retain(|&ended, columns| {
            let has_need = columns.iter().flat_map(|&it| &needs[it]).any(|&it| !at_start[it]);
            let (slot, codes) = &all[ended][0];
            has_need && goal.domains.narrowed.get(slot).is_none_or(|it| !it.is_disjoint(codes))
        });
        let clauses = all
            .into_iter()
            .map(|it| it.into_iter().map(|(slot, codes)| (sources[slot], codes)).collect());
        let alternatives = alternatives.into_values().collect();
        Ok(Conditions {
            clauses: clauses.collect(),
            at_start,
            goal: wanted,
            needs,
            makes,
            singles,
            alternatives,
        })
    }

    /// About what share of all states meet the needs of a column.
    pub fn chance(&self, column: usize) -> f64 {
        let share = |(_, codes): &(Source, Codes)| codes.count_ones(..) as f64 / codes.len() as f64;
        self.needs[column]
            .iter()
            .map(|&it| self.clauses[it].iter().map(share).sum::<f64>().min(1.0))
            .product()
    }

    /// By condition: whether it holds in the real state with these codes.
    pub fn met_in(&self, codes: &[u64]) -> Vec<bool> {
        let holds =
            |(source, wanted): &(Source, Codes)| wanted.contains(source.code(codes) as usize);
        self.clauses.iter().map(|it| it.iter().any(holds)).collect()
    }
}

/// Those parts of a condition that are clauses.
fn clauses<'a>(
    splitter: &'a mut Splitter,
    condition: &'a Condition,
) -> impl Iterator<Item = Clause> {
    let (terms, propagator) = (&mut splitter.task.terms, &mut splitter.propagator);
    let longer = condition.rest.iter().filter_map(|&(whole, wanted)| {
        let failures = terms.literals_of((whole, !wanted), usize::MAX);
        propagator.work += failures.len() as u64;
        let each = failures.iter().map(|&(test, fails_if)| {
            let (slot, mut codes) =
                propagator.test(terms, test).filter(|_| failures.len() <= LONGEST_CLAUSE)?;
            if fails_if {
                Codes::make_mut(&mut codes).toggle_range(..);
            }
            Some((slot, codes))
        });
        each.collect()
    });
    condition
        .domains
        .narrowed
        .iter()
        .map(|(&slot, codes)| vec![(slot, codes.clone())])
        .chain(longer)
}

fn singles(
    count: usize,
    needs: &[Vec<usize>],
    makes: &[Vec<usize>],
    ends: &[Vec<usize>],
) -> Vec<Single> {
    let mut made = FixedBitSet::with_capacity(count);
    made.extend(makes.iter().flatten().copied());
    let never_made = |numbers: &[usize]| {
        let mut set = FixedBitSet::with_capacity(count);
        set.extend(numbers.iter().copied().filter(|&it| !made.contains(it)));
        set
    };
    let each = (0..needs.len()).map(|column| Single {
        column,
        needs: never_made(&needs[column]),
        ends: never_made(&ends[column]),
    });
    each.filter(|it| !it.needs.is_disjoint(&it.ends)).collect()
}
