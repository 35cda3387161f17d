//! The pieces in a variable and the places that they go to, whether the variable says what is in
//! each cell or where each thing is. What a view assumes of the states, it proves by induction.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;

use super::reach::{Reach, Seeds};
use crate::task::cases::{Case, Focus, Splitter, Written};
use crate::task::domains::only;
use crate::task::stacks::Stacks;
use crate::task::{Operator, Variable};

/// Of one operator, and of all.
const MOST_CASES: (usize, usize) = (5_000, 100_000);
/// With no more codes than this, every set of them is tried as a kind of piece.
const FEW_CODES: usize = 8;
const MOST_HOPS: usize = 1 << 21;
const MOST_CONTEXTS: u64 = 1024;

/// One way to see a variable.
pub struct Objects {
    pub variable: usize,
    /// The codes that it never has twice.
    pub unique: FixedBitSet,
    pub stacks: Option<Stacks>,
    pub reach: Reach,
    /// Those that change it.
    pub cases: Vec<Case>,
    pub kinds: Vec<Kind>,
}

/// Pieces that cannot be told apart, and whose number never changes.
pub struct Kind {
    pub shown_by: ShownBy,
    pub count: usize,
    pub hops: Vec<Hop>,
}

pub enum ShownBy {
    /// A piece is in each cell that holds one of these, as a box may be `$` or `*`. A place is a
    /// position in the variable.
    Codes(FixedBitSet),
    /// The one piece is at the place that this slot's code names.
    Slot(usize),
}

/// If a piece is at one place, a case takes it to another.
#[derive(Clone, Copy)]
pub struct Hop {
    pub from: usize,
    pub to: usize,
    pub case: usize,
}

/// Whether a cell holds a piece of some kind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holds {
    No,
    Yes,
    /// If this slot did.
    AsBefore(usize),
}

/// The cases of all operators that can apply, if the `unique` codes occur at most once.
fn cases(
    splitter: &mut Splitter,
    variable: usize,
    unique: &FixedBitSet,
    seeds: &Seeds,
    is_by_place: bool,
) -> Option<(Vec<Case>, Reach)> {
    let beside = |splitter: &mut Splitter, context: Option<usize>| {
        let variables =
            Some([variable, context.map_or(variable, |it| splitter.task.terms.owner(it))]);
        let (focus, mut all) =
            (Focus { variables, keeps_copies: !is_by_place, most_cases: MOST_CASES.0 }, Vec::new());
        let (began, operators) = (splitter.propagator.work, splitter.task.operators.len());
        for operator in 0..operators {
            let cases =
                splitter.cases(operator, focus).ok().filter(|_| all.len() <= MOST_CASES.1)?;
            splitter.forecast(began, operator + 1, operators);
            if !cases.iter().all(|it| keeps_stacks(splitter, it)) {
                return None;
            }
            all.extend(cases);
        }
        Reach::of(splitter, (variable, context), &mut all, seeds, is_by_place)
            .map(|reach| (all, reach))
    };
    splitter.propagator.unique = Some((variable, unique.clone()));
    let found = context(splitter, variable, is_by_place).and_then(|context| {
        context.and_then(|it| beside(splitter, Some(it))).or_else(|| beside(splitter, None))
    });
    splitter.propagator.unique = None;
    found
}

/// A variable of one slot, such as a player's, that the cases of the first operator fix.
fn context(splitter: &mut Splitter, variable: usize, is_by_place: bool) -> Option<Option<usize>> {
    let is_single = |it: &&Variable| it.len == 1 && (3..=MOST_CONTEXTS).contains(&it.code_count);
    let (task, own) = (&splitter.task, splitter.task.variables[variable].slots());
    let mut slots = Vec::from_iter(task.variables.iter().filter(is_single).map(|it| it.first_slot));
    slots.retain(|it| !task.is_frozen[*it] && !own.contains(it));
    let first =
        task.operators.iter().position(|it| it.stores.iter().any(|it| it.variable == variable));
    let Some(first) = first.filter(|_| !slots.is_empty()) else { return Some(None) };
    let focus = Focus {
        variables: Some([variable; 2]),
        keeps_copies: !is_by_place,
        most_cases: MOST_CASES.0,
    };
    let cases = splitter.cases(first, focus).ok()?;
    slots.retain(|&slot| cases.iter().all(|case| only(&splitter.before(case, slot)).is_some()));
    Some(slots.into_iter().max_by_key(|&it| splitter.task.owner(it).code_count))
}

/// How often the start has each code in a variable, unless it has too many.
fn counts(splitter: &Splitter, variable: usize) -> Option<Vec<usize>> {
    let (task, slots) = (&splitter.task, splitter.task.variables[variable].slots());
    let all = splitter.propagator.codes(&task.terms, &Default::default(), slots.clone().next()?)?;
    let mut counts = vec![0; all.len()];
    task.start[slots].iter().for_each(|&code| counts[code as usize] += 1);
    Some(counts)
}

fn set_of(len: usize, members: impl IntoIterator<Item = usize>) -> FixedBitSet {
    let mut set = FixedBitSet::with_capacity(len);
    set.extend(members);
    set
}

impl Objects {
    /// Takes each slot for a cell, and its code for what is there.
    pub fn in_cells(splitter: &mut Splitter, variable: usize, seeds: &Seeds) -> Option<Objects> {
        // A piece that moves changes two cells.
        let changes_two =
            |it: &Operator| it.stores.iter().filter(|it| it.variable == variable).count() > 1;
        counts(splitter, variable).filter(|_| splitter.task.operators.iter().any(changes_two))?;
        let guesses = Stacks::guesses(splitter.task, variable, &seeds.states);
        guesses.into_iter().map(Some).chain([None]).find_map(|stacks| {
            splitter.stacks = stacks;
            let found = Objects::in_cells_as_assumed(splitter, variable, seeds);
            let stacks = splitter.stacks.take();
            found.map(|it| Objects { stacks, ..it })
        })
    }

    fn in_cells_as_assumed(
        splitter: &mut Splitter,
        variable: usize,
        seeds: &Seeds,
    ) -> Option<Objects> {
        let counts =
            counts(splitter, variable).filter(|_| splitter.task.variables[variable].len > 1)?;
        let moving =
            splitter.task.variables[variable].slots().filter(|&it| !splitter.task.is_frozen[it]);
        let held = moving.map(|slot| splitter.task.start[slot] as usize);
        let mut unique = set_of(counts.len(), held.filter(|&code| counts[code] == 1));
        let (cases, reach) = loop {
            let (cases, reach) = cases(splitter, variable, &unique, seeds, false)?;
            if cases.iter().map(|it| it.writes.len()).sum::<usize>() * counts.len() > 4 * MOST_HOPS
            {
                return None;
            }
            let is_kept = |&code: &usize| {
                hops_in_cells(splitter, &cases, &set_of(counts.len(), [code])).is_some()
            };
            let kept = set_of(counts.len(), unique.ones().filter(is_kept));
            if std::mem::replace(&mut unique, kept) == unique {
                break (cases, reach);
            }
        };

        let (task, mut kinds, mut used) =
            (&splitter.task, Vec::new(), FixedBitSet::with_capacity(counts.len()));
        let slots = task.variables[variable].slots().filter(|&slot| !task.is_frozen[slot]);
        let changing = slots.clone().filter(|&slot| only(&reach.possible(slot)).is_none()).count();
        let mut sets = Vec::from_iter((0..counts.len()).map(|code| set_of(counts.len(), [code])));
        if counts.len() <= FEW_CODES {
            let members = |mask: usize| (0..counts.len()).filter(move |code| mask >> code & 1 == 1);
            sets = (1..1 << counts.len()).map(|mask| set_of(counts.len(), members(mask))).collect();
            sets.sort_by_key(|it| it.count_ones(..));
        }
        used.extend(splitter.stacks.as_ref().map(|it| it.blank as usize));
        for codes in sets {
            let count =
                slots.clone().filter(|&slot| codes.contains(task.start[slot] as usize)).count();
            if count > 0
                && codes.is_disjoint(&used)
                && let Some(hops) =
                    hops_in_cells(splitter, &cases, &codes).filter(|it| !it.is_empty())
            {
                used.union_with(&codes);
                kinds.push(Kind { shown_by: ShownBy::Codes(codes), count, hops });
            }
        }
        // What fills most of the cells is the ground, and no piece.
        kinds.retain(|it| 2 * it.count <= changing || splitter.stacks.is_some());
        (!kinds.is_empty()).then_some(Objects {
            variable,
            unique,
            stacks: None,
            reach,
            cases,
            kinds,
        })
    }

    /// Takes each slot for a piece, and its code for where that is.
    pub fn by_place(splitter: &mut Splitter, variable: usize, seeds: &Seeds) -> Option<Objects> {
        let (counts, slots) =
            (counts(splitter, variable)?, splitter.task.variables[variable].slots());
        let mut unique = set_of(counts.len(), 0..counts.len());
        let mut found = None;
        if slots.len() > 1 && counts.iter().all(|&count| count <= 1) {
            let (cases, reach) = cases(splitter, variable, &unique, seeds, true)?;
            found = cases
                .iter()
                .all(|it| keeps_apart(splitter, it, variable))
                .then_some((cases, reach));
        }
        let (cases, reach) = found.or_else(|| {
            unique.clear();
            cases(splitter, variable, &unique, seeds, true)
        })?;
        let new = |slot| Kind { shown_by: ShownBy::Slot(slot), count: 1, hops: Vec::new() };
        let (mut kinds, mut total) = (Vec::from_iter(slots.clone().map(new)), 0);
        for (number, case) in cases.iter().enumerate() {
            for (&slot, &written) in &case.writes {
                let (Written::Code(to), origins) = (written, splitter.before(case, slot)) else {
                    return None;
                };
                let hops = origins.ones().map(|from| Hop { from, to: to as usize, case: number });
                kinds[slot - slots.start].hops.extend(hops.filter(|it| it.from != it.to));
                total = Some(total + origins.count_ones(..)).filter(|&it| it <= MOST_HOPS)?;
            }
        }
        Some(Objects { variable, unique, stacks: None, reach, cases, kinds })
    }

    /// Whether no two of its pieces are ever at one place.
    pub fn are_apart(&self) -> bool {
        matches!(self.kinds[0].shown_by, ShownBy::Codes(_)) || self.unique.is_full()
    }
}

/// Whether the stacks that are assumed before a case are there after it.
fn keeps_stacks(splitter: &Splitter, case: &Case) -> bool {
    let Some(stacks) = &splitter.stacks else { return true };
    let is_blank_after = |&slot: &usize| match case.writes.get(&slot) {
        Some(&Written::Code(code)) => Some(code == stacks.blank),
        Some(&Written::Copy(source)) => {
            stacks.around(source).and(splitter.is_blank(&case.condition, source))
        }
        None => splitter.is_blank(&case.condition, slot),
    };
    case.writes.keys().filter_map(|&it| stacks.around(it)).all(|stack| {
        stack
            .iter()
            .map(is_blank_after)
            .collect::<Option<Vec<_>>>()
            .is_some_and(|it| it.is_sorted())
    })
}

/// Whether pieces that were all at different places still are after a case.
fn keeps_apart(splitter: &Splitter, case: &Case, variable: usize) -> bool {
    let mut entered = BTreeSet::new();
    let staying =
        splitter.task.variables[variable].slots().filter(|it| !case.writes.contains_key(it));
    case.writes.values().all(|&written| {
        let Written::Code(place) = written else { return false };
        let is_vacated = |&slot: &usize| only(&splitter.before(case, slot)) == Some(place);
        entered.insert(place)
            && (case.writes.keys().any(is_vacated)
                || staying
                    .clone()
                    .all(|slot| !splitter.before(case, slot).contains(place as usize)))
    })
}

/// `None` if some case may change the number of cells that hold one of the `codes`.
fn hops_in_cells(splitter: &Splitter, cases: &[Case], codes: &FixedBitSet) -> Option<Vec<Hop>> {
    let (terms, mut hops) = (&splitter.task.terms, Vec::new());
    for (number, case) in cases.iter().enumerate() {
        let held = |slot: usize| match splitter.before(case, slot) {
            possible if possible.is_subset(codes) => Holds::Yes,
            possible if possible.is_disjoint(codes) => Holds::No,
            _ => Holds::AsBefore(slot),
        };
        let (mut leaving, mut arriving) = (Vec::new(), Vec::new());
        for (&slot, &written) in &case.writes {
            let after = match written {
                Written::Code(code) if codes.contains(code as usize) => Holds::Yes,
                Written::Code(_) => Holds::No,
                Written::Copy(source) if terms.owner(source) == terms.owner(slot) => held(source),
                Written::Copy(_) => return None,
            };
            if after != held(slot) {
                let place = slot - terms.extents[terms.owner(slot)].first_slot;
                leaving.push((held(slot), place));
                arriving.push((after, place));
            }
        }
        leaving.sort_unstable();
        arriving.sort_unstable();
        for ((left, from), (arrived, to)) in leaving.into_iter().zip(arriving) {
            if left != arrived {
                return None;
            }
            hops.extend((left != Holds::No).then_some(Hop { from, to, case: number }));
        }
    }
    Some(hops)
}
