//! Structural symmetries: permutations of the slots and their codes under which the operators, the
//! goal and what is avoided stay the same. A state and its images are equally far from a goal, so one
//! stands for all.
//!
//! Likely permutations are proposed from the variables' shapes, and each is proved on the terms. Only
//! those are combined that leave every state one canonical form, which paths and counts rest on.

mod blocks;
mod boards;
mod canonical;
mod counterexamples;
mod normal_form;
mod permutation;
mod prover;
mod translation;

use blocks::{Block, Cut};
pub use canonical::Canonical;
pub use permutation::Permutation;
use prover::Prover;

use crate::search::schedule::Schedule;
use crate::source::wording::count;
use crate::task::effects::Effect;
use crate::task::term::Term;
use crate::task::{Task, Variable};

/// Terms that may be numbered in the proofs about blocks, about turns and about values.
const MOST_WORK: [usize; 3] = [1_500_000, 4_000_000, 500_000];
const MOST_SWAPPED_VALUES: usize = 64;

#[derive(Clone, Default)]
pub struct Symmetries {
    /// Each is a set of blocks, of which any two may be swapped. No slot is in two.
    classes: Vec<Vec<Block>>,
    /// Turns and reflections of the board, no two of which differ only by such swaps.
    turns: Vec<Permutation>,
    values: Vec<Values>,
    /// Whether the goal fixes most cells.
    has_fixed_goal: bool,
    /// What was found, as a clause.
    pub description: String,
}

/// Codes of which any two may be swapped, in all these slots at once.
#[derive(Clone)]
struct Values {
    slots: Vec<usize>,
    code_count: u64,
    codes: Vec<u64>,
}

impl Symmetries {
    pub fn of(task: Task) -> Option<Symmetries> {
        Symmetries::keeping(task, &[])
    }

    /// Those under which the `kept` terms have the same values too.
    pub fn keeping(task: Task, kept: &[Term]) -> Option<Symmetries> {
        if task.pointer.is_some() || task.depends_on_order {
            return None;
        }
        // Each stage of normalising is proved apart from the moves, so `avoid` keeps its meaning.
        let task = &mut Task { avoid: task.avoid, ..task.unrolled().ok()? };
        let effects = task.effects().ok()?;
        let (mut found, prover) = (Symmetries::default(), &mut Prover::new(task, &effects, kept));
        prover.allow(MOST_WORK[0]);
        found.add_blocks(task, prover);
        let mut unturned = found.clone();
        prover.allow(MOST_WORK[1]);
        found.add_turns(task, prover);
        prover.allow(MOST_WORK[2]);
        found.add_values(task, &effects, prover);
        // Four pegs can be read as a board of two by two, whose one turn is worth less than their swaps.
        if found.turns.iter().any(|turn| turn.codes.iter().any(Option::is_some)) {
            prover.allow(MOST_WORK[2]);
            unturned.add_values(task, &effects, prover);
            found = if unturned.order() > found.order() { unturned } else { found };
        }
        found.has_fixed_goal = 2 * task.goal_codes().iter().flatten().count() > task.start.len();
        (found.order() > 1.0).then_some(found)
    }

    pub fn is_worthwhile(&self, schedule: &Schedule) -> bool {
        !self.has_fixed_goal || self.order() >= schedule.fewest_images
    }

    /// The most states that one can stand for.
    pub fn order(&self) -> f64 {
        let sizes =
            self.classes.iter().map(Vec::len).chain(self.values.iter().map(|it| it.codes.len()));
        let factors = sizes.flat_map(|size| 1..=size).chain([1 + self.turns.len()]);
        factors.map(|it| it as f64).product()
    }

    /// A group of at most so many of them, without the identity, for a task of `len` slots.
    pub fn subgroup(&self, len: usize, most: usize) -> Vec<Permutation> {
        let values = self.values.iter().flat_map(|Values { slots, code_count, codes }| {
            codes.windows(2).map(|pair| Permutation::swapping_codes(len, slots, *code_count, pair))
        });
        let (mut generators, mut group) = (Vec::new(), vec![Permutation::identity(len)]);
        for generator in self.turns.iter().cloned().chain(values).chain(self.block_swaps(len)) {
            generators.push(generator);
            let Some(larger) = Permutation::generated(&generators, most) else { break };
            group = larger;
        }
        group.split_off(1)
    }

    /// The swaps of each block with the next in its class, which generate all swaps of blocks.
    fn block_swaps(&self, len: usize) -> impl Iterator<Item = Permutation> {
        let pairs = self.classes.iter().flat_map(|class| class.windows(2));
        pairs.map(move |pair| Permutation::swapping_slots(len, &pair[0], &pair[1]))
    }

    fn describe(&mut self, phrase: String) {
        let joint = if self.description.is_empty() { "" } else { ", and " };
        self.description += &format!("{joint}{phrase}");
    }

    fn is_in_block(&self, slot: &usize) -> bool {
        self.classes.iter().flatten().any(|block| block.contains(slot))
    }

    fn add_blocks(&mut self, task: &Task, prover: &mut Prover) {
        for Cut { noun, owner, mut blocks } in blocks::cuts(&task.variables) {
            blocks.retain(|block| {
                !block.iter().any(|it| self.is_in_block(it))
                    && !block.iter().all(|&it| task.is_frozen[it])
            });
            let may_swap = |a: &Block, b: &Block| {
                !prover.is_spent()
                    && prover.is_symmetry(&Permutation::swapping_slots(task.start.len(), a, b), &[])
            };
            let found = classes(blocks, may_swap);
            for alike in found.chunk_by(|a, b| a.len() == b.len()) {
                let phrase = format!("{}{owner} are interchangeable", count(alike[0].len(), noun));
                self.describe(match alike.len() {
                    1 => phrase,
                    groups => format!("{phrase} in each of {groups} groups"),
                });
            }
            self.classes.extend(found);
        }
    }

    /// Whether a permutation only swaps blocks, as far as the slots that can change go.
    fn swaps_blocks(&self, task: &Task, permutation: &Permutation) -> bool {
        let image = |block: &Block| Block::from_iter(block.iter().map(|&it| permutation.slots[it]));
        let keeps = |slot: usize| {
            permutation.codes[slot].is_none()
                && (permutation.slots[slot] == slot || self.is_in_block(&slot))
        };
        (0..task.start.len()).all(|slot| task.is_frozen[slot] || keeps(slot))
            && self.classes.iter().all(|class| class.iter().all(|it| class.contains(&image(it))))
    }

    /// Whether swapping blocks before a turn is the same as swapping some after it.
    fn commutes_with_blocks(&self, task: &Task, turn: &Permutation) -> bool {
        self.block_swaps(task.start.len())
            .all(|swap| self.swaps_blocks(task, &turn.inverse().then(&swap).then(turn)))
    }

    fn has_turn(&self, task: &Task, turn: &Permutation) -> bool {
        self.swaps_blocks(task, turn)
            || self.turns.iter().any(|known| self.swaps_blocks(task, &turn.then(&known.inverse())))
    }

    fn add_turns(&mut self, task: &Task, prover: &mut Prover) {
        for board in boards::readings(&task.variables) {
            for turn in board.turns {
                if self.has_turn(task, &turn)
                    || !prover.is_symmetry(&turn, &board.positions)
                    || !self.commutes_with_blocks(task, &turn)
                {
                    continue;
                }
                let mut waiting = vec![turn];
                while let Some(turn) = waiting.pop() {
                    if !self.has_turn(task, &turn) {
                        self.turns.push(turn.clone());
                        waiting.extend(
                            self.turns.iter().flat_map(|it| [it.then(&turn), turn.then(it)]),
                        );
                    }
                }
            }
            if !self.turns.is_empty() {
                let (name, ways) = (board.name, self.turns.len() + 1);
                return self.describe(format!(
                    "`{name}` plays alike in {ways} of its turns and reflections"
                ));
            }
            if prover.is_spent() {
                return;
            }
        }
    }

    /// Values are swapped in all the variables that have the same codes, or else in one alone.
    fn add_values(&mut self, task: &Task, effects: &[Effect], prover: &mut Prover) {
        let variables =
            task.variables.iter().filter(|it| it.code_count <= MOST_SWAPPED_VALUES as u64);
        let alike = |first: &Variable| {
            Vec::from_iter(variables.clone().filter(|it| it.has_codes_of(first)))
        };
        let together = variables.clone().map(|it| (it, alike(it)));
        let together = together.filter(|(it, all)| all.len() > 1 && std::ptr::eq(*it, all[0]));
        let goal = task.goal_codes();
        for (first, group) in together.chain(variables.clone().map(|it| (it, vec![it]))) {
            let mut slots = Vec::from_iter(group.iter().flat_map(|it| it.slots()));
            slots.retain(|&slot| !task.is_frozen[slot]);
            let is_free = |slot: &usize| {
                let stays = |turn: &Permutation| {
                    turn.codes[*slot].is_none() && slots.binary_search(&turn.slots[*slot]).is_ok()
                };
                !self.is_in_block(slot)
                    && self.turns.iter().all(stays)
                    && self.values.iter().all(|it| it.slots.binary_search(slot).is_err())
            };
            if prover.is_spent() || !slots.iter().all(is_free) {
                continue;
            }
            let writes = effects
                .iter()
                .flat_map(|it| &it.writes)
                .filter(|it| slots.binary_search(it.0).is_ok());
            let written =
                writes.filter_map(|(_, &code)| task.terms.constant(code)).map(|it| it as u64);
            let mut codes = Vec::from_iter(slots.iter().map(|&it| task.start[it]).chain(written));
            codes.sort_unstable();
            codes.dedup();
            codes.retain(|&code| {
                first.holds(code) && slots.iter().all(|&it| goal[it] != Some(code))
            });
            codes.retain(|&code| !keeps_to_a_lane(task, effects, first, code));
            let may_swap = |&a: &u64, &b: &u64| {
                let swap =
                    Permutation::swapping_codes(goal.len(), &slots, first.code_count, &[a, b]);
                prover.is_symmetry(&swap, &[])
            };
            for codes in classes(codes, may_swap) {
                self.describe(format!(
                    "{} of `{}` are interchangeable",
                    count(codes.len(), "value"),
                    first.label
                ));
                self.values.push(Values {
                    slots: slots.clone(),
                    code_count: first.code_count,
                    codes,
                });
            }
        }
    }
}

/// Whether moves put a value into only one row or one column of a grid. Such pieces can seldom pass
/// one another, so a search would never meet them swapped.
fn keeps_to_a_lane(task: &Task, effects: &[Effect], grid: &Variable, code: u64) -> bool {
    let Some(cols) = grid.cols else { return false };
    let writes = effects.iter().flat_map(|it| it.writes.range(grid.slots()));
    let own = writes.filter(|&(_, &term)| task.terms.constant(term) == Some(code as i64));
    let places = Vec::from_iter(own.map(|(slot, _)| slot - grid.first_slot));
    places.first().is_some_and(|first| {
        places.iter().all(|it| it / cols == first / cols)
            || places.iter().all(|it| it % cols == first % cols)
    })
}

/// The sets of two or more items of which any two may be swapped.
fn classes<T>(items: Vec<T>, mut may_swap: impl FnMut(&T, &T) -> bool) -> Vec<Vec<T>> {
    let mut classes = Vec::<Vec<T>>::new();
    for item in items {
        match classes.iter_mut().find(|class| may_swap(&class[0], &item)) {
            Some(class) => class.push(item),
            None => classes.push(vec![item]),
        }
    }
    classes.retain(|class| class.len() > 1);
    classes
}
