//! A* that is shared between processes, or that saves itself.

use super::Instance;
use super::compiled::Compiled;
use crate::search::limits::{Abort, Ending};
use crate::search::parallel::backtrace::Backtrace;
use crate::search::parallel::checkpoint::{
    Checkpoint, Conclusion, Header, Position, Saved, damaged,
};
use crate::search::parallel::message::Refusal;
use crate::search::parallel::report::{Counts, Report};
use crate::search::parallel::saver::Saver;
use crate::search::parallel::signature::{Signature, digest};
use crate::search::parallel::solving::Checkpoints;
use crate::search::parallel::transport::Transport;
use crate::search::parallel::{Partition, Shard, epoch};
use crate::search::space::{Path, Space};
use crate::search::stop::Stop;
use crate::search::verdict::Verdict;
use crate::search::watch::Watch;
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

/// This rank's part in the searches of one instance.
pub struct Ranks {
    pub(super) transport: Box<dyn Transport>,
    signature: Signature,
    saver: Option<Saver>,
    /// What the first search goes on from.
    saved: Option<Saved>,
    /// The expansions of all ranks in that search.
    pub(super) resumed: u64,
    /// What a checkpoint is to say of the run. `None` in a trial, which is not saved.
    pub(super) standing: Option<(Position, Stats)>,
    /// Whether the last turn ended in a save, as one does that is not paused.
    is_saved: bool,
    /// What each rank has done in the last search.
    pub shares: Vec<Share>,
}

impl Ranks {
    pub fn new(transport: Box<dyn Transport>, signature: Signature) -> Ranks {
        let (saver, saved, resumed, standing, is_saved, shares) = Default::default();
        Ranks { transport, signature, saver, saved, resumed, standing, is_saved, shares }
    }

    /// Opens the checkpoint, and settles the limit on expansions, which is for this sitting alone.
    pub fn prepare(
        &mut self,
        checkpoint: Option<&Checkpoint>,
        instance: &dyn Instance,
        stop: &mut Stop,
    ) -> Result<(), Abort<Diagnostic>> {
        if let Some(checkpoint) = checkpoint {
            let (saver, saved) = Saver::open(checkpoint, &self.signature, &mut *self.transport)?;
            if checkpoint.resume && saved.is_none() {
                let message = format!("`{}` holds no checkpoint", checkpoint.folder.display());
                let warning = Diagnostic::warning(Code::Checkpoint, message);
                instance.warn(warning.help("the search starts afresh"));
            }
            (self.saver, self.saved) = (Some(saver), saved);
        }
        let own = self.saved.as_ref().map_or(0, |it| it.header.counts.expanded);
        self.resumed = self.transport.sum(own)?;
        let limit = self.transport.least(stop.limits.nodes.unwrap_or(u64::MAX))?;
        let before = self.resumed.saturating_add(self.earlier().expanded);
        stop.limits.nodes = Some(limit.saturating_add(before));
        Ok(())
    }

    /// Where the checkpoint was saved, until its search has been taken up.
    pub(super) fn position(&self) -> Option<Position> {
        self.saved.as_ref().map(|it| it.header.position.clone())
    }

    /// The work of the searches before the saved one.
    pub(super) fn earlier(&self) -> Stats {
        Counts::total(self.saved.as_ref().map(|it| it.header.earlier))
    }

    /// One turn of the search whose stores on this rank are the `shard`.
    pub(super) fn take_turn(
        &mut self,
        shard: &mut Option<Shard>,
        instance: &dyn Instance,
        compiled: &Compiled,
        watch: &mut Watch,
    ) -> Result<Verdict, Abort<Diagnostic>> {
        match compiled.layout.width() {
            1 => self.take_turn_at_width::<1>(shard, instance, compiled, watch),
            2 => self.take_turn_at_width::<2>(shard, instance, compiled, watch),
            _ => self.take_turn_at_width::<0>(shard, instance, compiled, watch),
        }
    }

    fn take_turn_at_width<const W: usize>(
        &mut self,
        shard: &mut Option<Shard>,
        instance: &dyn Instance,
        compiled: &Compiled,
        watch: &mut Watch,
    ) -> Result<Verdict, Abort<Diagnostic>> {
        let (transport, is_new) = (&mut *self.transport, shard.is_none());
        if is_new {
            compare_with_others(compiled, transport)?;
        }
        let (validator, saved) =
            (compiled.layout.validator(instance.variables()), self.saved.take());
        let conclusion = saved.as_ref().and_then(|it| it.header.ending.clone());
        let (space, membership) = (compiled.reduced(instance), transport.membership());
        let own = shard.take().map_or_else(|| Shard::new(&space, membership, watch.memory()), Ok);
        let partition = own.map_err(Abort::from).and_then(|own| {
            let mut partition = Partition::<_, W>::new(own, space, &validator, membership);
            match saved {
                Some(saved) => load(&mut partition, saved, compiled, watch.stop)?,
                None if is_new => {
                    partition.begin(&compiled.reduced_start(instance)).map_err(|_| NO_ROOM)?
                }
                None => {}
            }
            Ok(partition)
        });
        let mut partition = transport.agree(partition)?;

        let (mut verdict, reports) = match conclusion {
            Some(conclusion) => {
                let reports = epoch::reports(&mut partition, transport, 0, None)?;
                (conclusion.verdict(None, &reports), reports)
            }
            None => {
                let warn = &|warning| instance.warn(warning);
                let header = self.standing.clone().map(|(position, earlier)| {
                    Header::new(&self.signature, compiled.digest(), position, earlier)
                });
                let saving = self.saver.as_mut().zip(header);
                let saving = saving.map(|(saver, header)| Checkpoints { saver, header, warn });
                partition.solve(transport, 0, saving, watch)?
            }
        };
        *shard = Some(partition.into_shard());
        let share = |it: &Report| {
            let peak_bytes = it.counts.peak_bytes.saturating_add(compiled.table_bytes());
            let stats = Counts::total([Counts { peak_bytes, ..it.counts }]);
            Share { stats, sent_bytes: it.sent_bytes }
        };
        let shares = Vec::from_iter(reports.0.iter().map(share));
        verdict.stats = Counts::total(shares.iter().map(|it| it.stats.into()));
        verdict.stats.distinct = verdict.stats.distinct.max(1);
        if self.standing.is_some() {
            self.shares = shares;
            self.is_saved = verdict.ending != Ending::Paused;
        }
        Ok(verdict)
    }

    pub(super) fn has_unsaved_work(&self) -> bool {
        self.saver.is_some() && !self.is_saved
    }

    /// Saves a result that no search on the ranks has come to.
    pub(super) fn save_result(
        &mut self,
        instance: &dyn Instance,
        compiled: &Compiled,
        solution: Option<&Path>,
    ) -> Result<(), Diagnostic> {
        let saving = self.saver.as_mut().zip(self.standing.take());
        let Some((saver, (position, earlier))) = saving else { return Ok(()) };
        let mut header = Header::new(&self.signature, compiled.digest(), position, earlier);
        header.ending =
            Some(Conclusion { backtrace: solution.map(Backtrace::of), trusted_dead_ends: false });
        let warning = saver.save(&mut *self.transport, header, |_| Ok(()))?;
        warning.into_iter().for_each(|it| instance.warn(it));
        Ok(())
    }
}

/// Gives an empty partition what was saved.
fn load<S: Space, const W: usize>(
    partition: &mut Partition<S, W>,
    mut saved: Saved,
    compiled: &Compiled,
    stop: &Stop,
) -> Result<(), Abort<Diagnostic>> {
    if saved.header.layout != compiled.digest() {
        let message = format!("`{}` packs states in another way", saved.path.display());
        let help = "resume it with the build of `solve` and the `--table-memory` that saved it";
        return Err(Diagnostic::new(Code::Checkpoint, message).help(help).into());
    }
    match partition.load(&mut saved, stop) {
        Ok(()) => Ok(stop.check()?),
        Err(Refusal::OutOfMemory) => Err(NO_ROOM.into()),
        Err(Refusal::Malformed) => Err(damaged(&saved.path).into()),
    }
}

/// Each rank compiles its own. A state must mean the same on all, and so must an estimate.
pub fn compare_with_others(
    compiled: &Compiled,
    transport: &mut dyn Transport,
) -> Result<(), Diagnostic> {
    let marks = transport.gather(&digest(&(compiled.digest(), compiled.table_bytes())))?;
    let Some(rank) = marks.iter().position(|mark| *mark != marks[0]) else { return Ok(()) };
    let [first, other] = [0, rank].map(|rank| transport.name(rank));
    Err(Diagnostic::new(
        Code::Cluster,
        format!("{first} and {other} compile the puzzle differently"),
    )
    .help("use one build of `solve`, on processors of one kind"))
}
