//! Goes on with an A* that has grown large, on a thread for each core.

use std::sync::{Mutex, PoisonError, RwLock};

use crate::heuristics::Setback;
use crate::model::Model;
use crate::search::best_first::Unfinished;
use crate::search::engine::{Findings, Verdict};
use crate::search::limits::Watch;
use crate::search::space::MAX_COST;
use crate::search::team::{lock, on_threads};
use crate::search::{Limit, Limits, Stats, Status};
use crate::shard::crew::Crew;
use crate::shard::estate::Estate;
use crate::shard::leg;
use crate::shard::link::Link;
use crate::shard::standing::Pause;
use crate::shard::{Shard, Vetter};
use crate::solver::reuse::Kit;
use crate::solver::run::{Solver, cost_overflow};
use crate::solver::spaces::Rules;
use crate::source::Diagnostic;

/// A thread's stack, parcels and half-used pages are not counted, so its share must dwarf them.
const LEAST_BYTES_PER_THREAD: u64 = 64 << 20;

struct Shift<'a> {
    model: &'a Model,
    kit: &'a Kit,
    limits: &'a Limits,
    /// Until every thread has taken its part.
    estate: RwLock<Option<Estate>>,
    so_far: &'a Findings,
}

impl Solver<'_> {
    /// The threads that an A* within these limits may use.
    pub fn crew_size(&self, limits: &Limits) -> usize {
        let afforded = limits.memory.map_or(u64::MAX, |limit| limit / LEAST_BYTES_PER_THREAD);
        afforded.clamp(1, self.options.team_size() as u64) as usize
    }

    pub fn finish_on_threads(
        &mut self,
        kit: &Kit,
        limits: &Limits,
        unfinished: Unfinished,
        so_far: Verdict,
    ) -> Result<Verdict, Diagnostic> {
        let size = self.crew_size(limits);
        let stats = Stats { distinct: unfinished.nodes.len().into(), ..so_far.stats };
        let estate = RwLock::new(Some(Estate::new(unfinished, stats, size)));
        let shift = Shift { model: self.model, kit, limits, estate, so_far: &so_far.findings };
        let crew = Crew::new(size);
        let ended = self.with_watch(&kit.layout, limits, |watch| {
            let watch = Mutex::new(watch);
            on_threads(size, |rank| {
                let run = match kit.layout.width() {
                    1 => Shift::run::<1>,
                    2 => Shift::run::<2>,
                    _ => Shift::run::<0>,
                };
                // The first thread minds the limits for all.
                let link = &mut crew.member(rank);
                match rank {
                    0 => run(&shift, link, &mut lock(&watch)),
                    _ => run(&shift, link, &mut Watch::new(&Limits::default(), &mut |_| {})),
                }
            })
        });
        match ended.map_err(|it| Setback::Stopped(it.into())).and_then(|mut all| all.swap_remove(0))
        {
            Ok(verdict) => Ok(verdict),
            Err(Setback::Stopped(status)) => Ok(Verdict { status, stats, ..so_far }),
            Err(Setback::Refused(error)) => Err(error),
        }
    }
}

impl Shift<'_> {
    fn run<const W: usize>(
        &self,
        link: &mut dyn Link,
        watch: &mut Watch,
    ) -> Result<Verdict, Setback<Diagnostic>> {
        let (&Shift { model, kit, limits, so_far, .. }, seat) = (self, link.seat());
        let vetter = Vetter::trusting(&kit.layout);
        let memory = limits.memory.map(|limit| limit / seat.ranks as u64);
        let shard = Shard::<_, W>::new(Rules::new(model, kit), &vetter, seat, memory).and_then(
            |mut shard| {
                let estate = self.estate.read().unwrap_or_else(PoisonError::into_inner);
                estate.iter().try_for_each(|estate| shard.inherit(estate)).map(|()| shard)
            },
        );
        let mut shard = link.agree(shard.map_err(|it| Setback::Stopped(it.into())))?;
        self.estate.write().unwrap_or_else(PoisonError::into_inner).take();

        let node_limit = limits.nodes.unwrap_or(u64::MAX);
        let mut standings = leg::standings(&mut shard, link, so_far.bound, None)?;
        let stop = loop {
            let (pause, left) =
                (standings.pause(), node_limit.saturating_sub(standings.stats().expanded));
            let is_spent = pause == Some(Pause::Nodes) && left == 0;
            let stop =
                pause.and_then(Pause::status).or(is_spent.then_some(Status::Limit(Limit::Nodes)));
            if standings.is_finished() || stop.is_some() {
                break stop.filter(|_| !standings.is_finished());
            }
            standings = leg::run(&mut shard, link, &standings, left, None, watch)?;
        };
        if let Some((_, rank, state)) = standings.fault().filter(|_| stop.is_none()) {
            return Err(kit.meet_fault(model, link, rank, state).into());
        }
        let solution = shard.trace(link, &standings)?.map(|trail| trail.solution());
        let status = match (stop, &solution) {
            (Some(stop), _) => stop,
            (None, Some(_)) => Status::Solved,
            _ if so_far.overflowed || standings.any(|it| it.overflowed) => {
                return Err(cost_overflow(model).into());
            }
            _ => Status::Unsolvable,
        };
        let findings = Findings {
            solution,
            bound: standings.bound().min(MAX_COST),
            trusted_dead_ends: so_far.trusted_dead_ends || standings.any(|it| it.trusted_dead_ends),
            ..Findings::default()
        };
        Ok(Verdict { status, findings, stats: standings.stats() })
    }
}
