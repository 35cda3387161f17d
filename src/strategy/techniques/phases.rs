//! Solves a permutation puzzle in phases, each of which leaves a position that fewer kinds of move
//! can solve. The many ways out of one phase give the next a choice.

use super::guided::in_fair_time;
use super::phase::{Partial, Phase};
use super::scramble::{Scramble, counted};
use crate::analysis::subgroups::{Subgroup, subgroups};
use crate::search::limits::Abort;
use crate::search::memory::Budget;
use crate::search::watch::Watch;
use crate::search::{Limit, Stats, Status};
use crate::source::wording::count;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Grounds, Technique, Turn};

pub const DECLARATION: Declaration = Declaration::always::<InPhases>(Grounds::Speed);

/// With a larger step from one subgroup to the next, the technique is of no use.
const LARGEST_STEP_BITS: f64 = 40.0;
/// Each turn with the last phases looks at four times as many ways out of each.
const MOST_TURNS: usize = 12;

#[derive(Default)]
struct InPhases {
    turns: usize,
    search: Option<Phases>,
}

struct Phases {
    scramble: Scramble,
    subgroups: Vec<Subgroup>,
    /// In the order in which they are played.
    phases: Vec<Phase>,
    /// The bits that those were made for.
    bits: f64,
    budget: Budget,
    /// The generators in its shortest solution.
    shortest: usize,
}

impl Phases {
    fn new(run: &mut Run) -> Result<Option<Phases>, Status> {
        let Some(scramble) = Scramble::find(run)? else { return Ok(None) };
        let elements = Vec::from_iter(scramble.generators.all.iter().map(|it| it.element.clone()));
        let found = counted(run, |watch| subgroups(&elements, LARGEST_STEP_BITS, watch))?;
        let (phases, budget, shortest) = (Vec::new(), Budget::new(None), usize::MAX);
        Ok(found.map(|subgroups| Phases {
            scramble,
            subgroups,
            phases,
            bits: 0.0,
            budget,
            shortest,
        }))
    }

    /// As few as there can be, if each is to have at most two to the power of `bits` cosets.
    fn phases(&self, bits: f64) -> Vec<Phase> {
        let (mut phases, mut rest) = (Vec::new(), &self.subgroups[..]);
        while let [goal, next, ..] = rest {
            let fits =
                |it: &Subgroup| it.group.bits() <= next.group.bits().max(goal.group.bits() + bits);
            rest = &rest[rest.partition_point(fits) - 1..];
            phases.insert(
                0,
                Phase::new(&self.scramble.generators.all, &rest[0].moves, goal.group.clone()),
            );
        }
        phases
    }

    fn search(&mut self, turn: usize, watch: &mut Watch) -> Result<Option<Partial>, Status> {
        let sizes = watch.schedule.phase_bits;
        if let Some(&bits) = sizes.get(turn).filter(|&&it| it != self.bits) {
            (self.phases, self.bits) = (self.phases(bits), bits);
            self.budget = Budget::new(watch.memory().map(|bytes| bytes / 2));
        }
        let width = 4 << (2 * (turn + 1).saturating_sub(sizes.len()));
        let most = self.shortest.saturating_sub(1);
        let mut partials = vec![Partial { moves: Vec::new(), places: self.scramble.start.clone() }];
        for (left, phase) in (0..self.phases.len()).rev().zip(&mut self.phases) {
            partials = phase.exits(
                &partials,
                (if left == 0 { 1 } else { width }, most),
                &mut self.budget,
                watch,
            )?;
        }
        Ok(partials.pop().inspect(|it| self.shortest = it.moves.len()))
    }
}

impl Technique for InPhases {
    fn due(&self, _: &Run) -> Option<u64> {
        (self.turns < MOST_TURNS).then_some(0)
    }

    fn description(&self) -> Option<String> {
        let phases = count(self.search.as_ref()?.phases.len(), "phase");
        Some(format!("A search in {phases}, each with fewer kinds of move,"))
    }

    /// A turn that is cut short is taken again, with the tables that it has made.
    fn take_turn(&mut self, run: &mut Run) -> Turn {
        match in_fair_time(run, |run| self.search_once(run)) {
            Err(Abort::Stopped(Status::Limit(Limit::Time))) => Ok(()),
            turn => turn,
        }
    }
}

impl InPhases {
    fn search_once(&mut self, run: &mut Run) -> Turn {
        if self.search.is_none() {
            self.search = Phases::new(run)?;
        }
        let Some(search) = &mut self.search else {
            self.turns = MOST_TURNS;
            return Ok(());
        };
        run.kept_bytes -= search.budget.used();
        let found = counted(run, |watch| search.search(self.turns, watch));
        run.count(Stats { peak_bytes: search.budget.peak(), ..Stats::default() });
        // At the memory limit it is dropped.
        if !matches!(found, Err(Status::Limit(Limit::Memory))) {
            run.kept_bytes += search.budget.used();
        }
        let found = found?;
        self.turns += 1;
        found.map_or(Ok(()), |it| search.scramble.offer(&it.moves, run))
    }
}
