//! One search on ranks with one heuristic: leg after leg, with saves between them.

use std::fs::File;
use std::io;

use super::{Party, Share};
use crate::heuristics::Setback;
use crate::model::Model;
use crate::search::engine::{Findings, Verdict};
use crate::search::space::{Failure, MAX_COST, Space, Successors};
use crate::search::{Limit, Stats, Status};
use crate::shard::checkpoint::{Ending, Header, Rung, Saved, damaged};
use crate::shard::leg::{self, Refusal};
use crate::shard::link::Link;
use crate::shard::standing::{Counts, Pause, Standing, Standings};
use crate::shard::terms::packing;
use crate::shard::{Shard, Vetter};
use crate::solver::reuse::Kit;
use crate::solver::run::{Solver, cost_overflow};
use crate::solver::spaces::Rules;
use crate::source::{Code, Diagnostic};

struct Course<'a, 's> {
    solver: &'a mut Solver<'s>,
    party: &'a mut Party,
    kit: &'a Kit,
    vetter: &'a Vetter<'a>,
    rung: Rung,
    /// The expansions in all at which larger tables are due.
    due: u64,
}

impl Solver<'_> {
    /// The verdict's counts include those of lower rungs.
    pub(super) fn run_course(
        &mut self,
        party: &mut Party,
        kit: &Kit,
        rung: Rung,
        due: u64,
        saved: Option<Saved>,
    ) -> Result<Verdict, Setback<Diagnostic>> {
        let vetter = &Vetter::new(self.model, &kit.layout);
        let mut course = Course { solver: self, party, kit, vetter, rung, due };
        match kit.layout.width() {
            1 => course.run::<1>(saved),
            2 => course.run::<2>(saved),
            _ => course.run::<0>(saved),
        }
    }

    /// Sums up where the ranks ended.
    fn tally(&mut self, standings: &Standings, kit: &Kit) -> Stats {
        let share = |it: &Standing| {
            let peak_bytes = it.counts.peak_bytes.saturating_add(kit.heuristic.table_bytes());
            let stats = Counts::total([Counts { peak_bytes, ..it.counts }]);
            Share { stats, sent_bytes: it.sent_bytes }
        };
        let shares: Vec<_> = standings.0.iter().map(share).collect();
        let stats = Counts::total(shares.iter().map(|it| it.stats.into()));
        if self.options.cluster_size().is_some() {
            self.shares = shares;
        }
        self.in_all(Stats { distinct: stats.distinct.max(1), ..stats })
    }
}

impl Kit {
    /// Meets the fault that a rank has reported, so that every rank can explain it.
    pub fn meet_fault(
        &self,
        model: &Model,
        link: &mut dyn Link,
        rank: usize,
        state: &[u64],
    ) -> Diagnostic {
        let mut rules = Rules::new(model, self);
        let mut try_it = || {
            let estimate = rules.estimate(state).map_err(Failure::Fault)?;
            rules.is_goal(state).map_err(Failure::Fault)?;
            rules.expand(state, estimate, &mut Successors::default())
        };
        match Vetter::new(model, &self.layout).passes(state).then(&mut try_it) {
            Some(Err(Failure::Fault(fault))) => fault,
            _ => link.reject(rank),
        }
    }
}

impl<'a> Course<'a, '_> {
    fn run<const W: usize>(
        &mut self,
        saved: Option<Saved>,
    ) -> Result<Verdict, Setback<Diagnostic>> {
        let (is_resumed, ending) =
            (saved.is_some(), saved.as_ref().and_then(|it| it.header.ending.clone()));
        let shard = self.fill::<W>(saved);
        let mut shard = self.party.link.agree(shard)?;
        let mut standings = leg::standings(&mut shard, &mut *self.party.link, 0, None)?;
        if let Some(ending) = ending {
            return Ok(self.verdict(ending, None, &standings));
        }
        if is_resumed {
            self.party.node_limit = self.party.node_limit.saturating_add(self.expanded(&standings));
        }
        let stop = loop {
            if standings.is_finished() {
                break None;
            }
            if let Some(stop) = self.rest(&shard, &standings)? {
                break Some(stop);
            }
            standings = self.run_leg(&mut shard, &standings)?;
        };
        let link = &mut *self.party.link;
        if let Some((_, rank, state)) = standings.fault().filter(|_| stop.is_none()) {
            return Err(self.kit.meet_fault(self.solver.model, link, rank, state).into());
        }
        let trusted_dead_ends = standings.any(|it| it.trusted_dead_ends);
        let ending = Ending { trail: shard.trace(link, &standings)?, trusted_dead_ends };
        if stop.is_none() {
            if ending.trail.is_none() && standings.any(|it| it.overflowed) {
                return Err(cost_overflow(self.solver.model).into());
            }
            self.save(&standings, Some(ending.clone()), |_| Ok(()))?;
        }
        Ok(self.verdict(ending, stop, &standings))
    }

    /// A shard that holds the start, or what was saved.
    fn fill<const W: usize>(
        &mut self,
        saved: Option<Saved>,
    ) -> Result<Shard<'a, Rules<'a>, W>, Setback<Diagnostic>> {
        let (solver, kit, no_room) = (&mut *self.solver, self.kit, Status::Limit(Limit::Memory));
        let limits = &solver.agreed.as_deref().unwrap_or(solver.options).limits;
        let memory = limits.memory.map(|limit| limit.saturating_sub(kit.heuristic.table_bytes()));
        let (rules, seat) = (Rules::new(solver.model, kit), self.party.link.seat());
        let mut shard = Shard::new(rules, self.vetter, seat, memory).map_err(|_| no_room)?;
        let Some(mut saved) = saved else {
            shard
                .begin(&kit.layout.pack_codes(solver.start.iter().copied()))
                .map_err(|_| no_room)?;
            return Ok(shard);
        };
        if saved.header.layout != packing(&kit.layout) {
            let message = format!("`{}` packs states in another way", saved.path.display());
            let help = "resume it with the build of `solve` and the `--table-memory` that saved it";
            return Err(Diagnostic::new(Code::Checkpoint, message).help(help).into());
        }
        let may_go_on = || limits.check(solver.began.elapsed());
        match shard.load(&mut saved, || may_go_on().is_ok()) {
            Ok(()) => may_go_on()?,
            Err(Refusal::OutOfMemory) => return Err(no_room.into()),
            Err(Refusal::Malformed) => return Err(damaged(&saved.path).into()),
        }
        solver.earlier = Counts::total([saved.header.earlier]);
        Ok(shard)
    }

    fn expanded(&self, standings: &Standings) -> u64 {
        self.solver.earlier.expanded.saturating_add(standings.stats().expanded)
    }

    /// Saves if that is called for, and says why the search stops, if it does.
    fn rest<const W: usize>(
        &mut self,
        shard: &Shard<Rules, W>,
        standings: &Standings,
    ) -> Result<Option<Status>, Diagnostic> {
        let (pause, expanded) = (standings.pause(), self.expanded(standings));
        let has_reached = |limit| pause == Some(Pause::Nodes) && expanded >= limit;
        if matches!(pause, Some(Pause::Save | Pause::Time | Pause::Interrupt))
            || has_reached(self.party.node_limit)
        {
            self.save(standings, None, |file| shard.save(file))?;
        }
        let is_spent = has_reached(self.party.node_limit.min(self.due));
        Ok(pause.and_then(Pause::status).or(is_spent.then_some(Status::Limit(Limit::Nodes))))
    }

    fn run_leg<const W: usize>(
        &mut self,
        shard: &mut Shard<Rules, W>,
        before: &Standings,
    ) -> Result<Standings, Diagnostic> {
        let left = self.party.node_limit.min(self.due).saturating_sub(self.expanded(before));
        let Party { link, saver, .. } = &mut *self.party;
        let times = saver.as_ref().map(|it| it.times).filter(|_| link.seat().rank == 0);
        let limits = &self.solver.options.limits;
        self.solver.with_watch(&self.kit.layout, limits, |mut watch| {
            leg::run(shard, &mut **link, before, left, times, &mut watch)
        })
    }

    fn save(
        &mut self,
        standings: &Standings,
        ending: Option<Ending>,
        nodes: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> Result<(), Diagnostic> {
        let Party { link, saver: Some(saver), terms, .. } = &mut *self.party else { return Ok(()) };
        let own = &standings.0[link.seat().rank];
        let header = Header {
            terms: terms.clone(),
            stamp: 0,
            layout: packing(&self.kit.layout),
            rung: self.rung,
            earlier: self.solver.earlier.into(),
            counts: own.counts,
            overflowed: own.finds.overflowed,
            ending,
        };
        saver.save(&mut **link, header, nodes)?.into_iter().for_each(|it| self.solver.warn(it));
        Ok(())
    }

    fn verdict(&mut self, ending: Ending, stop: Option<Status>, standings: &Standings) -> Verdict {
        let finish = if ending.trail.is_some() { Status::Solved } else { Status::Unsolvable };
        let findings = Findings {
            solution: ending.trail.map(|trail| trail.solution()),
            bound: standings.bound().min(MAX_COST),
            trusted_dead_ends: ending.trusted_dead_ends,
            ..Findings::default()
        };
        let stats = self.solver.tally(standings, self.kit);
        Verdict { status: stop.unwrap_or(finish), findings, stats }
    }
}
