//! One search of an instance, on whichever engine its procedure needs. It runs in turns.

use std::sync::Arc;

use super::Instance;
use super::backward::{Backward, Candidates};
use super::compiled::Compiled;
use super::ranks::Ranks;
use crate::backend::{Jit, Runner};

use crate::search::Stats;
use crate::search::bidirectional::Bidirectional;
use crate::search::counting::Count;
use crate::search::engine::{self, Procedure};
use crate::search::limits::Abort;
use crate::search::parallel::Shard;
use crate::search::parallel::handover::Threaded;
use crate::search::space::{MAX_COST, Space};
use crate::search::threads::{IS_WASM, Workers};
use crate::search::verdict::Verdict;
use crate::search::watch::Watch;
use crate::source::Diagnostic;

/// A thread's stack, messages and half-used pages are not counted, so its share must dwarf them.
const LEAST_BYTES_PER_THREAD: u64 = 64 << 20;

pub struct Search {
    pub compiled: Arc<Compiled>,
    /// Its counts after its last turn, with the tables among its bytes.
    pub stats: Stats,
    procedure: Procedure,
    engine: Option<Engine>,
}

enum Engine {
    Forward(engine::Search),
    Threaded(Box<Threaded>),
    BothEnds(Box<(Bidirectional, Candidates, Backward)>),
    Count(Count),
    Shared(Box<Shard>),
}

impl Search {
    pub fn new(compiled: Arc<Compiled>, procedure: Procedure) -> Search {
        Search { compiled, stats: Stats::default(), procedure, engine: None }
    }

    /// One turn, on up to so many threads or on the `ranks`. A solution is in real states.
    pub fn run(
        &mut self,
        instance: &dyn Instance,
        jit: Jit,
        threads: usize,
        ranks: Option<&mut Ranks>,
        watch: &mut Watch,
    ) -> Result<Verdict, Abort<Diagnostic>> {
        let verdict = match ranks.filter(|_| !IS_WASM) {
            Some(ranks) => {
                let mut shard = match self.engine.take() {
                    Some(Engine::Shared(shard)) => Some(*shard),
                    _ => None,
                };
                let verdict = ranks.take_turn(&mut shard, instance, &self.compiled, watch)?;
                self.engine = shard.map(|it| Engine::Shared(Box::new(it)));
                verdict
            }
            None => {
                let mut verdict = self.run_here(instance, jit, threads, watch)?;
                verdict.stats.peak_bytes += self.compiled.table_bytes();
                verdict
            }
        };
        self.stats = verdict.stats;
        Ok(self.compiled.with_real_solution(instance, verdict)?)
    }

    fn run_here(
        &mut self,
        instance: &dyn Instance,
        jit: Jit,
        threads: usize,
        watch: &mut Watch,
    ) -> Result<Verdict, Abort<Diagnostic>> {
        let (compiled, procedure) = (&*self.compiled, self.procedure);
        let afforded = watch.memory().filter(|_| matches!(procedure, Procedure::BestFirst(_)));
        let afforded = afforded.map_or(u64::MAX, |limit| limit / LEAST_BYTES_PER_THREAD);
        let (count, own_space) =
            (afforded.clamp(1, threads as u64) as usize, || compiled.reduced(instance));
        let (space, start) = (&mut own_space(), &compiled.reduced_start(instance));
        let mut engine = match (self.engine.take(), procedure) {
            (Some(engine), _) => engine,
            (None, Procedure::Bidirectional) => {
                let backward = Backward::new(instance, &compiled.layout, jit, watch.stop)?;
                let potential = match compiled.estimator.is_consistent() {
                    true => Some(space.estimate(start)?).filter(|&it| it <= MAX_COST),
                    false => None,
                };
                let search = Bidirectional::new(space, potential.unwrap_or(0), watch)?;
                Engine::BothEnds(Box::new((search, backward.goals(), backward)))
            }
            (None, Procedure::Count(question)) => Engine::Count(Count::new(question)),
            (None, _) => Engine::Forward(engine::Search::NotBegun(procedure)),
        };
        loop {
            let workers = Workers { count, space: &own_space };
            let verdict = match &mut engine {
                Engine::Forward(search) => search.run(space, workers, start, watch)?,
                Engine::Threaded(search) if !IS_WASM => search.run(workers, watch)?,
                Engine::BothEnds(both) => {
                    let (search, goals, backward) = &mut **both;
                    let spaces = [&mut own_space(), &mut Runner::derived(&backward.program)];
                    search.run(spaces, start, goals, watch)?
                }
                Engine::Count(search) => compiled
                    .with_real_space(instance, count, |real| search.run(space, real, watch))?,
                _ => unreachable!("a search stays where it began"),
            };
            engine = match engine {
                Engine::Forward(engine::Search::BestFirst(search))
                    if search.stores.calls_for_threads && !IS_WASM =>
                {
                    Engine::Threaded(Box::new(Threaded::new(*search, verdict, count)))
                }
                engine => {
                    self.engine = Some(engine);
                    return Ok(verdict);
                }
            };
        }
    }
}
