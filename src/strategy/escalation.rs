//! How `auto` spends in step with the search: whenever the work so far would have paid for larger
//! tables, it builds them and starts again. Work is counted in states, so every run escalates
//! alike, and so do all the ranks of one run.

use std::sync::{Arc, Mutex};

use super::run::Run;
use super::{Compiled, Instance};
use crate::heuristics::auto::{LEVELS, Preview};
use crate::heuristics::{Heuristic, Resources};
use crate::search::engine::Procedure;
use crate::search::limits::{Ending, Setback};
use crate::search::parallel::checkpoint::Levels;
use crate::search::parallel::transport::{Alone, Transport};
use crate::search::space::{FORBIDDEN, MAX_COST, Space, Successors};
use crate::search::threads::lock;
use crate::search::verdict::Verdict;
use crate::search::{Limit, Status};
use crate::source::Diagnostic;

/// Levels in a row that may bring nothing before no more are tried.
const PATIENCE: usize = 2;
/// Up to this level the cache changes only the time, and never the counts.
const LAST_FIXED_LEVEL: usize = 3;
/// Bytes read from the cache in the time of one expansion.
const BYTES_PER_EXPANSION: u64 = 1024;
const OUT_OF_MEMORY: Status = Status::Limit(Limit::Memory);

pub type Searched = Result<(Arc<Compiled>, Verdict), Setback<Diagnostic>>;

/// Makes the task ready to run with the heuristic that was chosen.
pub trait Compiler {
    /// Whether the heuristic depends on the level.
    fn grows(&self) -> bool;

    fn compile(&self, level: usize, resources: &Resources)
    -> Result<Compiled, Setback<Diagnostic>>;

    fn preview(&self, level: usize, resources: &Resources) -> Option<Preview>;
}

/// Where the searches between two levels run.
pub trait Rounds {
    fn transport(&mut self) -> &mut dyn Transport;

    /// A search from the start, which pauses after so many expansions.
    fn search(
        &mut self,
        run: &mut Run,
        compiled: &Compiled,
        levels: Levels,
        pause: u64,
    ) -> Result<Verdict, Setback<Diagnostic>>;
}

/// In this process alone.
pub struct Local(Procedure, Alone);

impl Local {
    pub fn new(procedure: Procedure) -> Local {
        Local(procedure, Alone::default())
    }
}

impl Rounds for Local {
    fn transport(&mut self) -> &mut dyn Transport {
        &mut self.1
    }

    fn search(
        &mut self,
        run: &mut Run,
        compiled: &Compiled,
        _: Levels,
        pause: u64,
    ) -> Result<Verdict, Setback<Diagnostic>> {
        Ok(run.search(compiled, self.0, &run.limits_left(compiled), pause)?)
    }
}

/// How far one way of searching has come, over all the instances of a batch.
#[derive(Default)]
pub struct Escalation {
    pub(super) levels: Levels,
    /// States expanded.
    pub(super) effort: u64,
    compiled: Option<Arc<Compiled>>,
    misses: usize,
    /// For each level, the effort at which it is due, once the tables have been previewed.
    dues: Option<Vec<u64>>,
    /// Of the tables that were tried last.
    fingerprint: Option<u128>,
}

/// Searches with ever better heuristics, and gives the one that it ended with.
pub fn escalate(
    run: &mut Run,
    shared: &Mutex<Escalation>,
    compiler: &dyn Compiler,
    rounds: &mut dyn Rounds,
) -> Searched {
    let mut last = None::<(Arc<Compiled>, Verdict)>;
    loop {
        let mut escalation = lock(shared);
        let compiled = match (escalation.catch_up(run, compiler, rounds.transport()), &mut last) {
            (Err(Setback::Stopped(status)), Some((_, verdict))) => {
                verdict.ending = status.into();
                return last.ok_or(status.into());
            }
            (compiled, _) => compiled?,
        };
        let (levels, allowance) = (escalation.levels, escalation.allowance());
        drop(escalation);

        let mut verdict = rounds.search(run, &compiled, levels, allowance.unwrap_or(u64::MAX))?;
        let cramped = allowance.filter(|_| verdict.ending == OUT_OF_MEMORY.into());
        lock(shared).effort += cramped.unwrap_or(verdict.stats.expanded);
        run.conclude(&compiled, &mut verdict);
        let goes_on = verdict.ending == Ending::Paused || cramped.is_some();
        let so_far = last.take().into_iter().fold((compiled, verdict), merged);
        if !goes_on {
            return Ok(so_far);
        }
        last = Some(so_far);
    }
}

impl Escalation {
    /// Starts again, unless the tables hold for this start too.
    pub(super) fn keep_for(&mut self, start: &[u64]) {
        if self.compiled.as_ref().is_some_and(|it| !it.estimator.derived.covers(start)) {
            *self = Escalation::default();
        }
    }

    /// Goes to where a checkpoint or another rank is. What a machine has in its cache then counts
    /// for nothing, so that all change tables at the same moment.
    pub(super) fn set_to(
        &mut self,
        levels: Levels,
        effort: u64,
        compiler: &dyn Compiler,
        run: &Run,
    ) {
        let levels = Levels { level: levels.level.min(LEVELS.len() - 1), ..levels };
        let compiled = self.compiled.take().filter(|_| self.levels.level == levels.level);
        let resources = Resources { cache: None, ..run.resources.clone() };
        let dues = compiler.grows().then(|| dues(compiler, &resources, 0));
        *self = Escalation { levels, effort, compiled, dues, ..Escalation::default() };
    }

    /// The levels still to try, each with the effort at which it is due.
    fn ahead(&self) -> impl Iterator<Item = (usize, u64)> {
        let due = |level: usize| self.dues.as_ref().map_or(LEVELS[level].due, |dues| dues[level]);
        let levels = self.levels.tried.saturating_add(1)..LEVELS.len();
        levels.map(move |level| (level, due(level))).filter(|&(_, due)| due != u64::MAX)
    }

    fn allowance(&self) -> Option<u64> {
        self.ahead().map(|(_, due)| due.saturating_sub(self.effort)).min()
    }

    /// Moves to the highest level that is due, if that is a gain, and gives what to search with.
    fn catch_up(
        &mut self,
        run: &Run,
        compiler: &dyn Compiler,
        transport: &mut dyn Transport,
    ) -> Result<Arc<Compiled>, Setback<Diagnostic>> {
        self.keep_for(run.instance.start());
        let compile = |level| compiler.compile(level, &run.resources).map(Arc::new);
        let current = self.compiled.clone().map_or_else(|| compile(self.levels.level), Ok);
        let current = Arc::clone(self.compiled.insert(transport.agree(current)?));
        if !compiler.grows() {
            self.levels.tried = LEVELS.len();
        } else if self.dues.is_none() && self.effort >= LEVELS[LAST_FIXED_LEVEL].due {
            self.dues = Some(dues(compiler, &run.resources, LAST_FIXED_LEVEL));
        }
        let Some((level, _)) = self.ahead().filter(|&(_, due)| due <= self.effort).last() else {
            return Ok(current);
        };
        self.levels.tried = level;
        let tables = compiler.preview(level, &run.resources).map(|it| it.fingerprint);
        if tables.is_some() && std::mem::replace(&mut self.fingerprint, tables) == tables {
            return Ok(current);
        }
        match transport.agree(compile(level)) {
            Ok(larger) if transport.follow(&is_better(run.instance, &larger, &current))? => {
                (self.levels.level, self.misses) = (level, 0);
                return Ok(Arc::clone(self.compiled.insert(larger)));
            }
            Ok(_) | Err(Setback::Refused(_)) => self.misses += 1,
            Err(Setback::Stopped(OUT_OF_MEMORY)) => self.misses = PATIENCE,
            Err(stopped) => return Err(stopped),
        }
        if self.misses >= PATIENCE {
            self.levels.tried = LEVELS.len();
        }
        Ok(current)
    }
}

/// When each level is due. After the `last_fixed`, one that brings no new tables never is.
fn dues(compiler: &dyn Compiler, resources: &Resources, last_fixed: usize) -> Vec<u64> {
    let preview = |level| (level > 0).then(|| compiler.preview(level, resources)).flatten();
    let mut before = preview(last_fixed).map(|it| it.fingerprint);
    let later = (last_fixed + 1..LEVELS.len()).map(|level| {
        let is_new = |it: &Preview| before.replace(it.fingerprint) != Some(it.fingerprint);
        preview(level).filter(is_new).map_or(u64::MAX, |it| {
            it.due.min(it.cached_bytes.map_or(u64::MAX, |bytes| bytes / BYTES_PER_EXPANSION))
        })
    });
    LEVELS[..=last_fixed].iter().map(|it| it.due).chain(later).collect()
}

/// Whether one heuristic's estimates are higher than another's, along a random walk from the start.
fn is_better(instance: &dyn Instance, compiled: &Compiled, than: &Compiled) -> bool {
    const STEPS: usize = 40;
    let (mut spaces, mut totals) = ([compiled, than].map(|it| instance.space(it)), [0u128; 2]);
    let (start, mut random) = (than.pack(instance.start()), fastrand::Rng::with_seed(0));
    let (mut state, mut successors) = (start.clone(), Successors::default());
    for _ in 0..STEPS {
        let states = [compiled.pack(&than.layout.codes(&state)), state.clone()];
        for ((total, space), state) in totals.iter_mut().zip(&mut spaces).zip(&states) {
            *total += u128::from(space.estimate(state).unwrap_or(0).min(MAX_COST));
        }
        let _a_fault_is_for_the_search = spaces[1].expand(&state, 0, &mut successors);
        let next = successors.records(state.len()).take(100).map(|(_, _, next)| next);
        let next = next.filter(|it| spaces[1].estimate(it).is_ok_and(|it| it != FORBIDDEN));
        state = random.choice(next.collect::<Vec<_>>()).unwrap_or(&start).to_vec();
    }
    totals[0] > totals[1]
}

/// A round that was cut short may still have had the higher bound, or the better solution.
fn merged(
    mut later: (Arc<Compiled>, Verdict),
    earlier: (Arc<Compiled>, Verdict),
) -> (Arc<Compiled>, Verdict) {
    let cost =
        |verdict: &Verdict| verdict.findings.solution.as_ref().map_or(u64::MAX, |(_, cost)| *cost);
    later.1.findings.bound = later.1.findings.bound.max(earlier.1.findings.bound);
    if cost(&earlier.1) < cost(&later.1) && later.1.findings.all.is_none() {
        (later.0, later.1.findings.solution) = (earlier.0, earlier.1.findings.solution);
    }
    later
}
