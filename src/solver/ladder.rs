//! How `auto` spends in step with the search: whenever the work so far would have paid for larger
//! tables, it builds them and starts again. Work is counted in states, so every run climbs alike.

use std::sync::Arc;

use super::Algorithm;
use super::choices::Choices;
use super::reuse::Kit;
use super::run::Solver;
use crate::heuristics::{LEVELS, Recipe, Setback};
use crate::model::State;
use crate::model::play::Interpreter;
use crate::search::engine::{Strategy, Verdict};
use crate::search::space::MAX_COST;
use crate::search::team::lock;
use crate::search::{Limit, Limits, Stats, Status};
use crate::source::Diagnostic;

/// Levels in a row that may bring nothing before no more are tried.
pub const PATIENCE: usize = 2;
/// Below this level the cache changes only the time, and never the counts.
const FIRST_SHORTCUT: usize = 3;
/// Bytes read from the cache in the time of one expansion.
const BYTES_PER_EXPANSION: u64 = 1024;

#[derive(Default)]
pub struct Climb {
    /// The level in use, and the highest that has been tried.
    level: usize,
    tried: usize,
    misses: usize,
    /// States expanded, over all the instances so far.
    effort: u64,
    /// For each level, the effort at which it is due, once the cache has been consulted.
    dues: Option<Vec<u64>>,
    fingerprint: Option<u128>,
}

impl Climb {
    /// The levels still to try, each with the effort at which it is due.
    fn ahead(&self) -> impl Iterator<Item = (usize, u64)> {
        let levels = (self.tried + 1..LEVELS.len()).filter(|_| self.misses < PATIENCE);
        levels
            .map(|level| (level, self.dues.as_ref().map_or(LEVELS[level].due, |dues| dues[level])))
    }

    fn allowance(&self) -> Option<u64> {
        self.ahead().map(|(_, due)| due.saturating_sub(self.effort)).min()
    }
}

impl Solver<'_> {
    /// Searches with the heuristic that was chosen, and gives the kit that it ended with.
    pub fn climb(&mut self, choices: &Choices) -> Result<(Arc<Kit>, Verdict), Setback<Diagnostic>> {
        let (prepared, method) = (Arc::clone(&self.prepared), choices.method(self.options));
        let grows = Recipe::grows(self.model, &method.heuristic);
        let mut last = None::<(Arc<Kit>, Verdict)>;
        loop {
            let (kit, allowance) = match grows {
                false => (self.kit(choices, 0)?, None),
                true => {
                    let mut climbs = lock(&prepared.climbs);
                    let climb = climbs.entry(method.clone()).or_default();
                    match (self.catch_up(choices, climb), last.take()) {
                        (Err(Setback::Stopped(status)), Some((kit, verdict))) => {
                            return Ok((kit, Verdict { status, ..verdict }));
                        }
                        (kit, so_far) => {
                            last = so_far;
                            (kit?, climb.allowance())
                        }
                    }
                }
            };
            let mut limits = self.limits_left(&kit);
            let left = limits.nodes;
            limits.nodes = left.into_iter().chain(allowance).min();
            let mut verdict =
                self.search(&kit, choices.strategy, &limits).map_err(Setback::Refused)?;

            let is_paused = verdict.status == Status::Limit(Limit::Nodes) && limits.nodes != left;
            let is_cramped = verdict.status == Status::Limit(Limit::Memory) && allowance.is_some();
            if let Some(climb) = lock(&prepared.climbs).get_mut(&method) {
                climb.effort +=
                    if is_cramped { allowance.unwrap_or(0) } else { verdict.stats.expanded };
            }
            verdict.stats = self.in_all(Stats {
                peak_bytes: verdict.stats.peak_bytes + kit.heuristic.table_bytes(),
                ..verdict.stats
            });
            self.earlier = verdict.stats;
            let (kit, verdict) = match last.take() {
                Some(earlier) => merged(earlier, (kit, verdict)),
                None => (kit, verdict),
            };
            if !is_paused && !is_cramped {
                return Ok((kit, verdict));
            }
            last = Some((kit, verdict));
        }
    }

    fn limits_left(&self, kit: &Kit) -> Limits {
        let given = &self.options.limits;
        let nodes = given.nodes.map(|limit| limit.saturating_sub(self.earlier.expanded));
        let memory = given.memory.map(|limit| limit.saturating_sub(kit.heuristic.table_bytes()));
        Limits { nodes, memory, ..given.clone() }
    }

    /// Goes on as IDA* from the bound that A* reached, if that ran out of memory and may.
    pub fn fall_back(
        &mut self,
        choices: &mut Choices,
        (kit, so_far): (Arc<Kit>, Verdict),
    ) -> Result<(Arc<Kit>, Verdict), Setback<Diagnostic>> {
        if !self.options.fallback
            || so_far.status != Status::Limit(Limit::Memory)
            || choices.algorithm == Algorithm::IdaStar
        {
            return Ok((kit, so_far));
        }
        (choices.algorithm, choices.strategy) =
            (Algorithm::IdaStar, Strategy::IterativeDeepening { floor: so_far.findings.bound });
        let mut verdict = self
            .search(&kit, choices.strategy, &self.limits_left(&kit))
            .map_err(Setback::Refused)?;
        verdict.findings.trusted_dead_ends |= so_far.findings.trusted_dead_ends;
        verdict.stats = self.in_all(verdict.stats);
        Ok((kit, verdict))
    }

    /// Moves to the highest level that is due, if that is a gain, and gives the kit to use.
    fn catch_up(
        &mut self,
        choices: &Choices,
        climb: &mut Climb,
    ) -> Result<Arc<Kit>, Setback<Diagnostic>> {
        if self.kept_kit(choices, climb.level).is_none() {
            *climb = Climb::default();
        }
        let mut kit = self.kit(choices, climb.level)?;
        if climb.dues.is_none() && climb.effort >= LEVELS[FIRST_SHORTCUT].due {
            let due = |level: usize| {
                let preview = (level > FIRST_SHORTCUT)
                    .then(|| self.with_recipe(level, |it| it.preview()))
                    .flatten();
                preview.map_or(LEVELS[level].due, |it| {
                    it.due
                        .min(it.cached_bytes.map_or(u64::MAX, |bytes| bytes / BYTES_PER_EXPANSION))
                })
            };
            climb.dues = Some((0..LEVELS.len()).map(due).collect());
        }
        let Some((level, _)) = climb.ahead().filter(|&(_, due)| due <= climb.effort).last() else {
            return Ok(kit);
        };
        climb.tried = level;
        let fingerprint = self.with_recipe(level, |it| it.preview()).map(|it| it.fingerprint);
        if fingerprint.is_some()
            && std::mem::replace(&mut climb.fingerprint, fingerprint) == fingerprint
        {
            return Ok(kit);
        }
        match self.kit(choices, level) {
            Ok(larger) if self.is_better(&larger, &kit) => {
                (climb.level, climb.misses, kit) = (level, 0, larger)
            }
            Ok(_) | Err(Setback::Refused(_)) => climb.misses += 1,
            Err(Setback::Stopped(Status::Limit(Limit::Memory))) => climb.misses = PATIENCE,
            Err(stopped) => return Err(stopped),
        }
        let method = choices.method(self.options);
        lock(&self.prepared.kits).retain(|(of, level), _| *of != method || *level == climb.level);
        Ok(kit)
    }

    /// Whether one kit's estimates are higher than another's, along a random walk from the start.
    pub fn is_better(&self, kit: &Kit, than: &Kit) -> bool {
        const STEPS: usize = 40;
        let (mut interpreter, mut random) =
            (Interpreter::new(self.model), fastrand::Rng::with_seed(0));
        let (mut state, mut totals) = (self.model.start.clone(), [0u128; 2]);
        for _ in 0..STEPS {
            for (total, kit) in totals.iter_mut().zip([kit, than]) {
                *total += u128::from(
                    kit.heuristic.estimate(&mut interpreter, &state).unwrap_or(0).min(MAX_COST),
                );
            }
            let mut next = Vec::<State>::new();
            let _a_fault_is_for_the_search = interpreter.each_move(&state, &mut |it| {
                next.push(it.state);
                next.len() < 100
            });
            next.retain(|it| interpreter.is_avoided(it).is_ok_and(|is_avoided| !is_avoided));
            state = random.choice(next).unwrap_or_else(|| self.model.start.clone());
        }
        totals[0] > totals[1]
    }
}

/// A round that was cut short may still have had the higher bound, or the better solution.
fn merged(earlier: (Arc<Kit>, Verdict), mut later: (Arc<Kit>, Verdict)) -> (Arc<Kit>, Verdict) {
    let cost =
        |verdict: &Verdict| verdict.findings.solution.as_ref().map_or(u64::MAX, |(_, cost)| *cost);
    later.1.findings.bound = later.1.findings.bound.max(earlier.1.findings.bound);
    if cost(&earlier.1) < cost(&later.1) && later.1.findings.all.is_none() {
        (later.0, later.1.findings.solution) = (earlier.0, earlier.1.findings.solution);
    }
    later
}
