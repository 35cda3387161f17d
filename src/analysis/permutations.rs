//! Tasks in which every move can always be made, and permutes the slots.
//!
//! A move may also *twist* a code as it carries it, by turning a corner or a pancake over. The slot
//! then gets a place for each way to twist it, as if the piece had that many stickers.

use indexmap::IndexSet;
use petgraph::unionfind::UnionFind;

use crate::task::Task;
use crate::task::effects::Effect;
use crate::task::term::{Node, Term};

const MOST_MOVES: usize = 128;
const MOST_PLACES: usize = 1024;
/// The ways to twist one slot's code, and the codes of such a slot.
const MOST_TWISTS: usize = 8;
const MOST_TWISTED_CODES: u64 = 256;

/// For each place, the place whose content it gets.
pub type Permutation = Vec<u16>;

/// What becomes of each code. An empty one changes none.
type Twist = Vec<u16>;

/// The slots that moves change are its first *places*, numbered from 0.
#[derive(Clone)]
pub struct Permutations {
    /// No place holds this code or a higher one.
    pub code_count: u64,
    /// The slot of each of the first places.
    pub slots: Vec<usize>,
    /// Every place shows the code of one of those, under a twist.
    places: IndexSet<(usize, Twist)>,
    /// One for each of the task's operators.
    pub moves: Vec<Permutation>,
    pub ids: Vec<usize>,
    /// What each move costs, if those are fixed numbers above zero.
    pub costs: Option<Vec<u64>>,
}

/// What the places hold after a move.
pub fn permuted<T: Copy>(contents: &[T], by: &[u16]) -> Vec<T> {
    by.iter().map(|&from| contents[usize::from(from)]).collect()
}

pub fn identity(len: usize) -> Permutation {
    (0..len as u16).collect()
}

fn is_permutation(sources: &[u16]) -> bool {
    let mut sorted = sources.to_vec();
    sorted.sort_unstable();
    sorted == identity(sources.len())
}

/// `inner` and then `outer`.
fn combined(outer: &Twist, inner: &Twist) -> Twist {
    if outer.is_empty() || inner.is_empty() {
        return [&outer[..], inner].concat();
    }
    let both = permuted(outer, inner);
    if both == identity(both.len()) { Twist::new() } else { both }
}

impl Permutations {
    pub fn place_count(&self) -> usize {
        self.places.len()
    }

    /// The one among the first places whose code a place shows.
    pub fn shown_by(&self, place: usize) -> usize {
        self.places[place].0
    }

    /// What each place holds, for each slot whose code is known.
    pub fn contents(&self, code_in: impl Fn(usize) -> Option<u64>) -> Vec<Option<u64>> {
        let shown = |(place, twist): &(usize, Twist)| {
            let code = code_in(self.slots[*place])?;
            Some(twist.get(code as usize).map_or(code, |&it| it.into()))
        };
        self.places.iter().map(shown).collect()
    }

    /// Makes a move in the codes of all the task's slots.
    pub fn play(&self, number: usize, codes: &mut [u64]) {
        let before = self.contents(|slot| Some(codes[slot]));
        let after = permuted(&before, &self.moves[number]).into_iter().flatten();
        self.slots.iter().zip(after).for_each(|(&slot, code)| codes[slot] = code);
    }

    /// The task, in whose goal each slot that is no place stands for its code at the start. A goal
    /// that compares stickers with their centres then fixes them.
    pub fn with_centres_fixed(&self, task: &Task) -> Task {
        let mut task = task.clone();
        (0..task.start.len()).for_each(|slot| task.is_frozen[slot] |= !self.slots.contains(&slot));
        task.goal = task.goal.map(|term| task.simplified(term));
        task
    }

    /// The task must have been unrolled.
    pub fn of(task: &mut Task) -> Option<Permutations> {
        let is_plain = task.avoid.value == Term::FALSE && !task.may_fault() && !task.normalises();
        if !is_plain || task.operators.len() > MOST_MOVES {
            return None;
        }
        let effects = task.effects().ok()?;
        let costs = effects.iter().map(|it| {
            task.terms.constant(it.cost).filter(|it| (1..1 << 40).contains(it)).map(|it| it as u64)
        });
        let costs = costs.collect();
        let mut slots: Vec<_> = effects.iter().flat_map(|it| it.writes.keys().copied()).collect();
        slots.sort_unstable();
        slots.dedup();
        let code_count = slots.iter().map(|&slot| task.owner(slot).code_count).max()?;
        if slots.len() > MOST_PLACES {
            return None;
        }

        let sources = effects.iter().map(|effect| sources(task, &slots, effect));
        let sources: Vec<_> = sources.collect::<Option<_>>()?;
        let places = places(slots.len(), &sources)?;
        let suits = |(place, twist): &(usize, Twist)| {
            twist.is_empty() || twist.len() as u64 == task.owner(slots[*place]).code_count
        };
        if !places.iter().all(suits) {
            return None;
        }
        let permutation = |sources: &Vec<(usize, Twist)>| {
            let source = |(place, twist): &(usize, Twist)| {
                let (from, by) = &sources[*place];
                Some(places.get_index_of(&(*from, combined(twist, by)))? as u16)
            };
            places.iter().map(source).collect::<Option<Vec<_>>>().filter(|it| is_permutation(it))
        };
        let moves = sources.iter().map(permutation).collect::<Option<_>>()?;
        let ids = effects.iter().map(|it| it.id).collect();
        Some(Permutations { code_count, slots, places, moves, ids, costs })
    }
}

/// For each of the `slots`: which of them it gets its code from, and how that is twisted.
fn sources(task: &mut Task, slots: &[usize], effect: &Effect) -> Option<Vec<(usize, Twist)>> {
    if effect.applies != Term::TRUE {
        return None;
    }
    let mut source = |slot: usize| {
        let Some(&code) = effect.writes.get(&slot) else { return Some((slot, Twist::new())) };
        if let Node::Slot(from) = task.terms.node(code) {
            return Some((from, Twist::new()));
        }
        let from = task.terms.sole_slot(code)?;
        let code_count = task.owner(from).code_count;
        if code_count > MOST_TWISTED_CODES || code_count != task.owner(slot).code_count {
            return None;
        }
        let twist = task.terms.by_code(code, from).into_iter().map(|it| u16::try_from(it).ok());
        let twist = twist.collect::<Option<Twist>>().filter(|it| is_permutation(it))?;
        Some((from, combined(&twist, &identity(twist.len()))))
    };
    let sources = slots.iter().map(|&slot| {
        let (from, twist) = source(slot)?;
        Some((slots.binary_search(&from).ok()?, twist))
    });
    sources.collect()
}

/// Each slot, and then each under every twist that moves can give the codes that pass through it.
/// `None` if moves only twist, as they do with dials: equations suit those better.
fn places(count: usize, moves: &[Vec<(usize, Twist)>]) -> Option<IndexSet<(usize, Twist)>> {
    let (mut joined, mut is_any_moved) = (UnionFind::new(count), false);
    for (place, (from, _)) in moves.iter().flat_map(|it| it.iter().enumerate()) {
        is_any_moved |= joined.union(place, *from);
    }
    let mut generators = vec![IndexSet::<&Twist>::new(); count];
    for (from, twist) in moves.iter().flatten().filter(|it| !it.1.is_empty()) {
        let known = &mut generators[joined.find(*from)];
        if known.first().is_some_and(|it| it.len() != twist.len()) {
            return None;
        }
        known.insert(twist);
    }
    if !is_any_moved && generators.iter().any(|it| !it.is_empty()) {
        return None;
    }
    let mut places: IndexSet<_> = (0..count).map(|place| (place, Twist::new())).collect();
    let mut done = 0;
    while let Some((place, twist)) = places.get_index(done).cloned() {
        let twists = generators[joined.find(place)].iter();
        places.extend(twists.map(|by| (place, combined(&twist, by))));
        if places.len() > MOST_PLACES.min(MOST_TWISTS * count) {
            return None;
        }
        done += 1;
    }
    Some(places)
}
