//! All that is known of one task. Each part is worked out when it is first asked for, and then
//! never changes, so the threads of a batch can share it.

use std::collections::BTreeSet;
use std::sync::Arc;

use once_cell::sync::OnceCell;

use super::equations::Equations;
use super::generators::Generators;
use super::independence;
use super::interference::Groups;
use super::monotony::Resources;
use super::move_pruning::Automaton;
use super::permutations::{Permutation, Permutations};
use super::symmetry::Symmetries;
use super::tiling::Tiling;
use super::walks::{Walked, Walks};
use crate::search::Status;
use crate::search::stop::Stop;
use crate::search::watch::Watch;
use crate::task::reverse::{QUICK_ENTRIES, reversed};
use crate::task::term::Term;
use crate::task::unpacked::Unpacked;
use crate::task::{Board, Task, TooLarge};

const ITEMS_OF_A_KIND: usize = 3;

/// An analysis adds terms as it goes, so each gets a copy of the task to work on.
pub struct Analyses {
    task: Task,
    unrolled: OnceCell<Result<Task, TooLarge>>,
    unpacked: OnceCell<Result<Unpacked, TooLarge>>,
    reversed: OnceCell<Option<Task>>,
    goal_boards: OnceCell<Option<Vec<Board>>>,
    permutations: OnceCell<Option<Permutations>>,
    generators: OnceCell<Option<Arc<Generators>>>,
    equations: OnceCell<Option<Equations>>,
    symmetries: OnceCell<Option<Arc<Symmetries>>>,
    needless_sequences: OnceCell<Option<Arc<Automaton>>>,
    independent_moves: OnceCell<Option<Arc<Automaton>>>,
    groups_of_moves: OnceCell<Option<Arc<Groups>>>,
    resources: OnceCell<Option<Arc<Resources>>>,
    tiling: OnceCell<Option<Tiling>>,
}

impl Analyses {
    /// The task must read no run-time params.
    pub fn new(task: Task) -> Analyses {
        assert_eq!(task.terms.param_count(), 0);
        Analyses {
            task,
            unrolled: OnceCell::new(),
            unpacked: OnceCell::new(),
            reversed: OnceCell::new(),
            goal_boards: OnceCell::new(),
            permutations: OnceCell::new(),
            generators: OnceCell::new(),
            equations: OnceCell::new(),
            symmetries: OnceCell::new(),
            needless_sequences: OnceCell::new(),
            independent_moves: OnceCell::new(),
            groups_of_moves: OnceCell::new(),
            resources: OnceCell::new(),
            tiling: OnceCell::new(),
        }
    }

    pub fn task(&self) -> &Task {
        &self.task
    }

    /// A copy of the task in which each operator is written out.
    pub fn unrolled(&self) -> Result<Task, TooLarge> {
        self.unrolled.get_or_init(|| self.task().clone().unrolled()).clone()
    }

    /// The same, from another start that suits it.
    pub fn unrolled_from(&self, start: &[u64]) -> Result<Task, TooLarge> {
        Ok(Task { start: start.to_vec(), ..self.unrolled()? })
    }

    /// The same, with a slot for each bit of a set.
    pub fn unpacked_from(&self, start: &[u64]) -> Result<Unpacked, TooLarge> {
        let mut unpacked = self.unpacked.get_or_init(|| Unpacked::of(self.unrolled()?)).clone()?;
        unpacked.task.start = unpacked.sources.iter().map(|it| it.code(start)).collect();
        Ok(unpacked)
    }

    /// Not kept, since they depend on the start.
    pub fn walks_from(&self, start: &[u64], walked: Walked, stop: &Stop) -> Option<Walks> {
        let Task { operators, terms, .. } = &self.task;
        let has_free = operators.iter().any(|it| terms.bounds(it.cost.value).low <= 0);
        let may_be_free = has_free && !self.task.avoids();
        let is_suited = !self.task.normalises() && (may_be_free || walked == Walked::AtAnyCost);
        Walks::of(is_suited.then(|| self.unpacked_from(start).ok())??, walked, stop)
    }

    /// With the moves that undo its own, if those are found in a moment.
    pub fn quickly_reversed(&self) -> Option<&Task> {
        let find = || reversed(self.task.clone(), QUICK_ENTRIES, &Stop::default()).ok();
        self.reversed.get_or_init(find).as_ref()
    }

    pub fn goal_boards(&self) -> Option<&[Board]> {
        self.goal_boards.get_or_init(|| self.unrolled().ok()?.goal_boards()).as_deref()
    }

    pub fn permutations(&self) -> Option<&Permutations> {
        self.permutations.get_or_init(|| Permutations::of(&mut self.unrolled().ok()?)).as_ref()
    }

    /// Whether moves only permute, so that all depends on their order and nothing on how often each is made.
    /// Swaps among a few kinds of item are not so: they ship those as goods are shipped.
    pub fn is_all_in_the_order(&self) -> bool {
        self.permutations().is_some_and(|it| {
            let kinds = BTreeSet::from_iter(it.slots.iter().map(|&slot| self.task.start[slot]));
            let moved =
                |by: &Permutation| (0..).zip(by).filter(|(place, from)| place != *from).count();
            ITEMS_OF_A_KIND * kinds.len() > it.slots.len()
                || it.moves.iter().any(|by| moved(by) > 2)
        })
    }

    pub fn generators(&self, watch: &mut Watch) -> Result<Option<&Arc<Generators>>, Status> {
        let Some(puzzle) = self.permutations() else { return Ok(None) };
        let find = || Generators::of(puzzle, watch).map(|found| found.map(Arc::new));
        Ok(self.generators.get_or_try_init(find)?.as_ref())
    }

    pub fn equations(&self) -> Option<&Equations> {
        self.equations.get_or_init(|| Equations::of(self.unrolled().ok()?)).as_ref()
    }

    pub fn symmetries(&self) -> Option<&Arc<Symmetries>> {
        let find = || {
            let task = Task { avoid: self.task.avoid, ..self.unrolled().ok()? };
            Symmetries::of(task).map(Arc::new)
        };
        self.symmetries.get_or_init(find).as_ref()
    }

    /// Of a permutation puzzle whose moves have fixed costs.
    pub fn needless_sequences(&self) -> Option<&Arc<Automaton>> {
        let find = || Automaton::of(self.permutations()?).map(Arc::new);
        self.needless_sequences.get_or_init(find).as_ref()
    }

    pub fn independent_moves(&self) -> Option<&Arc<Automaton>> {
        let find = || independence::automaton(&mut self.unrolled().ok()?).map(Arc::new);
        self.independent_moves.get_or_init(find).as_ref()
    }

    pub fn groups_of_moves(&self) -> Option<&Arc<Groups>> {
        // In the other order, two moves pass through another state, which must be like any other.
        let Task { avoid, goal, start, .. } = &self.task;
        let is_plain =
            [avoid.value, avoid.fault, goal.fault] == [Term::FALSE; 3] && !self.task.normalises();
        let find = || Groups::of(is_plain.then(|| self.unpacked_from(start).ok())??).map(Arc::new);
        self.groups_of_moves.get_or_init(find).as_ref()
    }

    pub fn resources(&self) -> Option<&Arc<Resources>> {
        self.resources.get_or_init(|| Resources::of(self.unrolled().ok()?).map(Arc::new)).as_ref()
    }

    pub fn tiling(&self, stop: &Stop) -> Result<Option<&Tiling>, Status> {
        let find = || {
            let tiling = Tiling::of(&self.task, stop);
            stop.check().map(|()| tiling)
        };
        Ok(self.tiling.get_or_try_init(find)?.as_ref())
    }
}
