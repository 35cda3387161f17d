//! Takes a partition to the end of its search, together with those of the other ranks.

use std::fs::File;
use std::io;

use super::backtrace::Backtrace;
use super::checkpoint::{Conclusion, Header};
use super::epoch::{self, SaveTimes, Saving};
use super::partition::Partition;
use super::report::Reports;
use super::saver::Saver;
use super::transport::Transport;
use super::validator::Validator;
use crate::search::Status;
use crate::search::limits::Ending;
use crate::search::space::{Failure, MAX_COST, Space, Successors};
use crate::search::verdict::{Findings, Seen, Verdict};
use crate::search::watch::Watch;
use crate::source::Diagnostic;

/// Where a search is saved, and what its files say of it.
pub struct Checkpoints<'a> {
    pub saver: &'a mut Saver,
    /// The counts and the result are filled in at each save.
    pub header: Header,
    pub warn: &'a dyn Fn(Diagnostic),
}

impl Checkpoints<'_> {
    fn write(
        &mut self,
        transport: &mut dyn Transport,
        reports: &Reports,
        ending: Option<Conclusion>,
        nodes: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> Result<(), Diagnostic> {
        let own = &reports.0[transport.membership().rank];
        let (counts, overflowed) = (own.counts, own.finds.overflowed);
        let header = Header { counts, overflowed, ending, ..self.header.clone() };
        self.saver.save(transport, header, nodes)?.into_iter().for_each(self.warn);
        Ok(())
    }
}

impl<S: Space, const W: usize> Saving<Partition<'_, S, W>> for Checkpoints<'_> {
    fn times(&self) -> SaveTimes {
        self.saver.times
    }

    fn save(
        &mut self,
        partition: &Partition<S, W>,
        transport: &mut dyn Transport,
        reports: &Reports,
    ) -> Result<(), Diagnostic> {
        self.write(transport, reports, None, |file| partition.save(file))
    }
}

impl<S: Space<Fault = Diagnostic>, const W: usize> Partition<'_, S, W> {
    /// All ranks call this together, and get the same. See [`epoch::drive`].
    pub fn solve(
        &mut self,
        transport: &mut dyn Transport,
        floor: u64,
        mut checkpoints: Option<Checkpoints>,
        watch: &mut Watch,
    ) -> Result<(Verdict, Reports), Diagnostic> {
        let saving = checkpoints.as_mut().map(|it| it as &mut dyn Saving<Self>);
        let (reports, stop) = epoch::drive(self, transport, floor, saving, watch)?;
        if stop.is_none() {
            explain_fault(&mut self.space, self.validator, transport, &reports)?;
        }
        let trusted_dead_ends = reports.any(|it| it.trusted_dead_ends);
        let conclusion =
            Conclusion { backtrace: self.trace(transport, &reports)?, trusted_dead_ends };
        if let Some(checkpoints) = checkpoints.as_mut().filter(|_| stop.is_none()) {
            checkpoints.write(transport, &reports, Some(conclusion.clone()), |_| Ok(()))?;
        }
        Ok((conclusion.verdict(stop, &reports), reports))
    }
}

impl Conclusion {
    pub fn verdict(&self, stop: Option<Ending>, reports: &Reports) -> Verdict {
        let finish = if self.backtrace.is_some() { Status::Solved } else { Status::Unsolvable };
        let findings = Findings {
            solution: self.backtrace.as_ref().map(Backtrace::solution),
            bound: reports.bound().min(MAX_COST),
            seen: Seen {
                dead_end: self.trusted_dead_ends,
                overflow: reports.any(|it| it.overflowed),
                ..Seen::default()
            },
            ..Findings::default()
        };
        Verdict { ending: stop.unwrap_or(finish.into()), findings, stats: reports.stats() }
    }
}

/// Meets the fault that a rank has reported, if one has, so that every rank can explain it.
pub fn explain_fault(
    space: &mut impl Space<Fault = Diagnostic>,
    validator: &Validator,
    transport: &mut dyn Transport,
    reports: &Reports,
) -> Result<(), Diagnostic> {
    let Some((_, rank, state)) = reports.fault() else { return Ok(()) };
    let try_it = || {
        let estimate = space.estimate(state).map_err(Failure::Fault)?;
        space.is_goal(state).map_err(Failure::Fault)?;
        space.expand(state, estimate, &mut Successors::default())
    };
    match validator.passes(state).then(try_it) {
        Some(Err(Failure::Fault(fault))) => Err(fault),
        _ => Err(transport.reject(rank)),
    }
}
