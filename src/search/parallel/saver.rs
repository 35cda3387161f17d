//! Keeps the checkpoints of all ranks in step, and chooses when the next is due.

use std::fs::File;
use std::io;
use std::time::Duration;

use web_time::Instant;

use super::checkpoint::{Checkpoint, Folder, Header, Saved, unusable};
use super::epoch::SaveTimes;
use super::signature::Signature;
use super::transport::Transport;
use crate::search::limits::Abort;
use crate::source::{Code, Diagnostic};

/// The least rest after a save, and the rest as a multiple of the time that the save took.
const BETWEEN_LAYERS: (Duration, u32) = (Duration::from_millis(100), 10);
const WITHIN_LAYER: (Duration, u32) = (Duration::from_secs(10), 20);

pub struct Saver {
    folder: Folder,
    /// Of the save that all ranks have, or 0.
    number: u64,
    pub times: SaveTimes,
}

fn times_after(save: Duration) -> SaveTimes {
    let due = |(least, multiple): (Duration, u32)| Instant::now() + least.max(save * multiple);
    SaveTimes { between_layers: due(BETWEEN_LAYERS), within_layer: due(WITHIN_LAYER) }
}

impl Saver {
    /// Also gives the latest save that all ranks have, if it is to be resumed.
    pub fn open(
        checkpoint: &Checkpoint,
        signature: &Signature,
        transport: &mut dyn Transport,
    ) -> Result<(Saver, Option<Saved>), Abort<Diagnostic>> {
        let found =
            Folder::open(&checkpoint.folder, transport.membership().rank).and_then(|folder| {
                let saves = folder.saves()?;
                saves.iter().try_for_each(|saved| vet(saved, checkpoint, signature))?;
                Ok((folder, saves))
            });
        let (folder, mut saves) = transport.agree(found.map_err(Abort::Refused))?;
        saves.retain(|_| checkpoint.resume);
        let saved = latest_in_common(saves, transport)?;
        let number = saved.as_ref().map_or(0, |it| it.number);
        let tidied = folder.keep_only(number).map_err(|error| unusable(folder.path(), &error));
        transport.agree(tidied.map_err(Abort::Refused))?;
        Ok((Saver { folder, number, times: times_after(Duration::ZERO) }, saved))
    }

    /// All ranks call this together. A save that fails leaves the last one, and gives a warning.
    pub fn save(
        &mut self,
        transport: &mut dyn Transport,
        header: Header,
        nodes: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> Result<Option<Diagnostic>, Diagnostic> {
        let (began, stamp) = (Instant::now(), transport.follow(&fastrand::u64(..))?);
        let written = self.folder.write(self.number + 1, &Header { stamp, ..header }, nodes);
        let failure = written.err().map(|error| unusable(self.folder.path(), &error).to_string());
        let mut failures = transport.gather(&failure)?.into_iter().enumerate();
        let failure =
            failures.find_map(|(rank, it)| Some(format!("{}: {}", transport.name(rank), it?)));
        self.number += u64::from(failure.is_none());
        let _removed_after_the_next = self.folder.keep_only(self.number);
        self.times = times_after(began.elapsed());
        let warning =
            |why| Diagnostic::warning(Code::Checkpoint, why).help("the last checkpoint stands");
        Ok(failure.map(warning))
    }
}

fn vet(saved: &Saved, checkpoint: &Checkpoint, signature: &Signature) -> Result<(), Diagnostic> {
    let folder = checkpoint.folder.display();
    let differences = signature.differences(&saved.header.signature);
    if checkpoint.resume && !differences.is_empty() {
        let message = format!("`{folder}` holds another search: {}", differences.join("; "));
        return Err(Diagnostic::new(Code::Checkpoint, message).help(
            "resume with the files and options that it began with, or choose another folder",
        ));
    }
    if !checkpoint.resume && saved.header.ending.is_none() {
        return Err(Diagnostic::new(
            Code::Checkpoint,
            format!("`{folder}` holds an unfinished search"),
        )
        .help("add `--resume` to go on with it, or choose another folder"));
    }
    Ok(())
}

fn latest_in_common(
    saves: Vec<Saved>,
    transport: &mut dyn Transport,
) -> Result<Option<Saved>, Diagnostic> {
    let mark = |it: &Saved| (it.number, it.header.stamp);
    // Only a first save, or a result that was being cleared away, can be on some ranks alone.
    let is_shared = saves.iter().any(|it| it.number > 1 && it.header.ending.is_none());
    let all = transport.gather(&(saves.iter().map(mark).collect::<Vec<_>>(), is_shared))?;
    let lacking = |wanted: &(u64, u64)| all.iter().position(|(marks, _)| !marks.contains(wanted));
    let common = saves.into_iter().filter(|it| lacking(&mark(it)).is_none()).max_by_key(mark);
    let wanted = all.iter().find(|(_, is_shared)| *is_shared).and_then(|it| it.0.iter().min());
    match wanted.and_then(lacking).filter(|_| common.is_none()) {
        Some(rank) => {
            let message = format!("{} lacks its part of the checkpoint", transport.name(rank));
            Err(Diagnostic::new(Code::Checkpoint, message)
                .help("each rank needs the folder that it saved into"))
        }
        None => Ok(common),
    }
}
