//! A* that is shared between processes, or that saves itself.

use std::sync::Mutex;

use super::Compiled;
use super::brief::{Brief, Context};
use super::escalation::{Approach, Escalation};
use super::rounds::{Rounds, Searched, search};
use super::run::{Extension, Run};
use crate::search::limits::{Quota, Setback};
use crate::search::parallel::Partition;
use crate::search::parallel::checkpoint::{Checkpoint, Header, Levels, Saved, damaged};
use crate::search::parallel::epoch;
use crate::search::parallel::message::Refusal;
use crate::search::parallel::report::{Counts, Report};
use crate::search::parallel::saver::Saver;
use crate::search::parallel::signature::{Signature, digest};
use crate::search::parallel::solving::Checkpoints;
use crate::search::parallel::transport::Transport;
use crate::search::space::Space;
use crate::search::threads::lock;
use crate::search::verdict::Verdict;
use crate::search::{Limit, Stats, Status};
use crate::source::{Code, Diagnostic};

const NO_ROOM: Status = Status::Limit(Limit::Memory);

/// What one process did in a search that several shared.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Share {
    /// Its work with the last heuristic, without the time.
    pub stats: Stats,
    /// All that it wrote to the network.
    pub sent_bytes: u64,
}

/// This rank's part in the search.
pub struct Ranks {
    transport: Box<dyn Transport>,
    signature: Signature,
    saver: Option<Saver>,
    /// What the first round goes on from.
    saved: Option<Saved>,
    /// What each rank did in the last round.
    pub shares: Vec<Share>,
}

impl Ranks {
    pub fn new(transport: Box<dyn Transport>, signature: Signature) -> Ranks {
        Ranks { transport, signature, saver: None, saved: None, shares: Vec::new() }
    }

    pub fn solve(
        &mut self,
        run: &mut Run,
        checkpoint: Option<&Checkpoint>,
        shared: &Mutex<Escalation>,
        brief: &dyn Brief,
    ) -> Result<Searched, Setback<Diagnostic>> {
        if let Some(checkpoint) = checkpoint {
            let (saver, saved) = Saver::open(checkpoint, &self.signature, &mut *self.transport)?;
            if checkpoint.resume && saved.is_none() {
                let message = format!("`{}` holds no checkpoint", checkpoint.folder.display());
                let warning = Diagnostic::warning(Code::Checkpoint, message);
                run.instance.warn(warning.help("the search starts afresh"));
            }
            (self.saver, self.saved) = (Some(saver), saved);
        }
        let (header, mut escalation) = (self.saved.as_ref().map(|it| &it.header), lock(shared));
        escalation.keep_for(run.instance.start());
        let own = header.map(|it| (it.levels, it.earlier.expanded));
        let own = own.unwrap_or((escalation.levels, escalation.effort));
        let (levels, effort) = self.transport.follow(&own)?;
        escalation.set_to(
            levels,
            effort,
            Context { instance: run.instance, brief, resources: &run.resources },
        );
        drop(escalation);

        // A limit on expansions is for this sitting alone.
        run.earlier = Counts::total(header.map(|it| it.earlier));
        let resumed = self.transport.sum(header.map_or(0, |it| it.counts.expanded))?;
        let limit = self.transport.least(run.limits.nodes.unwrap_or(u64::MAX))?;
        run.limits.nodes = Some(limit.saturating_add(resumed).saturating_add(run.earlier.expanded));
        search(run, shared, brief, self)
    }

    fn round<const W: usize>(
        &mut self,
        run: &mut Run,
        compiled: &Compiled,
        levels: Levels,
        pause: u64,
    ) -> Result<Verdict, Setback<Diagnostic>> {
        let (instance, limits, transport) =
            (run.instance, run.limits_left(compiled), &mut *self.transport);
        compare_with_others(compiled, transport)?;
        let (validator, saved) =
            (compiled.layout.validator(instance.variables()), self.saved.take());
        let conclusion = saved.as_ref().and_then(|it| it.header.ending.clone());
        let (space, membership) = (instance.space(compiled), transport.membership());
        let partition = Partition::<_, W>::new(space, &validator, membership, limits.memory);
        let partition =
            partition.map_err(Setback::from).and_then(|it| fill(it, run, compiled, saved));
        let mut partition = transport.agree(partition)?;

        let (mut verdict, reports) = match conclusion {
            Some(conclusion) => {
                let reports = epoch::reports(&mut partition, transport, 0, None)?;
                (conclusion.verdict(None, &reports), reports)
            }
            None => {
                let warn = |warning| instance.warn(warning);
                let header =
                    Header::new(&self.signature, compiled.layout.digest(), levels, run.earlier);
                let saving =
                    self.saver.as_mut().map(|saver| Checkpoints { saver, header, warn: &warn });
                let quota = Quota { limit: limits.nodes.unwrap_or(u64::MAX), pause };
                run.with_watch(compiled, &limits, |mut watch| {
                    partition.solve(transport, (quota, 0), saving, &mut watch)
                })?
            }
        };
        let share = |it: &Report| {
            let peak_bytes = it.counts.peak_bytes.saturating_add(compiled.table_bytes());
            let stats = Counts::total([Counts { peak_bytes, ..it.counts }]);
            Share { stats, sent_bytes: it.sent_bytes }
        };
        self.shares = reports.0.iter().map(share).collect();
        verdict.stats = Counts::total(self.shares.iter().map(|it| it.stats.into()));
        verdict.stats.distinct = verdict.stats.distinct.max(1);
        Ok(verdict)
    }
}

impl Rounds for Ranks {
    fn transport(&mut self) -> &mut dyn Transport {
        &mut *self.transport
    }

    fn search(
        &mut self,
        run: &mut Run,
        Approach { compiled, .. }: &Approach,
        levels: Levels,
        (pause, _): (u64, Extension),
    ) -> Result<Verdict, Setback<Diagnostic>> {
        match compiled.layout.width() {
            1 => self.round::<1>(run, compiled, levels, pause),
            2 => self.round::<2>(run, compiled, levels, pause),
            _ => self.round::<0>(run, compiled, levels, pause),
        }
    }
}

/// Gives an empty partition the start, or what was saved.
fn fill<'a, S: Space, const W: usize>(
    mut partition: Partition<'a, S, W>,
    run: &Run,
    compiled: &Compiled,
    saved: Option<Saved>,
) -> Result<Partition<'a, S, W>, Setback<Diagnostic>> {
    let Some(mut saved) = saved else {
        partition.begin(&compiled.pack(run.instance.start())).map_err(|_| NO_ROOM)?;
        return Ok(partition);
    };
    if saved.header.layout != compiled.layout.digest() {
        let message = format!("`{}` packs states in another way", saved.path.display());
        let help = "resume it with the build of `solve` and the `--table-memory` that saved it";
        return Err(Diagnostic::new(Code::Checkpoint, message).help(help).into());
    }
    let may_go_on = || run.resources.limits.check(run.resources.began.elapsed());
    match partition.load(&mut saved, || may_go_on().is_ok()) {
        Ok(()) => Ok(may_go_on().map(|()| partition)?),
        Err(Refusal::OutOfMemory) => Err(NO_ROOM.into()),
        Err(Refusal::Malformed) => Err(damaged(&saved.path).into()),
    }
}

/// Each rank compiles its own. A state must mean the same on all, and so must an estimate.
pub fn compare_with_others(
    compiled: &Compiled,
    transport: &mut dyn Transport,
) -> Result<(), Diagnostic> {
    let marks = transport.gather(&digest(&(compiled.layout.digest(), compiled.table_bytes())))?;
    let Some(rank) = marks.iter().position(|mark| *mark != marks[0]) else { return Ok(()) };
    let [first, other] = [0, rank].map(|rank| transport.name(rank));
    Err(Diagnostic::new(
        Code::Cluster,
        format!("{first} and {other} compile the puzzle differently"),
    )
    .help("use one build of `solve`, on processors of one kind"))
}
