//! One rank's files in a checkpoint folder.
//!
//! A save is a new file with the next number. The one before it is removed only when every rank has
//! the new one, so whenever the ranks are killed, there is a number that all of them have.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::backtrace::Backtrace;
use super::frame;
use super::report::Counts;
use super::signature::Signature;
use crate::search::Stats;
use crate::source::{Code, Diagnostic};

const TITLE: &str = "solve checkpoint, format ";
const FORMAT: &str = "1";

/// Where a search saves itself, so that it can go on after it was stopped or killed.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The folder, which is made if need be. Ranks may share it, or have one each.
    pub folder: PathBuf,
    /// Whether to go on from what the folder holds. Without this, an unfinished search there is an error.
    pub resume: bool,
}

impl Checkpoint {
    /// Saves a new search into this folder.
    pub fn new(folder: impl Into<PathBuf>) -> Checkpoint {
        Checkpoint { folder: folder.into(), resume: false }
    }
}

/// What a file holds before its nodes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Header {
    #[serde(rename = "terms")]
    pub signature: Signature,
    /// A random number that the files of one save have in common.
    pub stamp: u64,
    /// A fingerprint of how states are packed.
    pub layout: String,
    #[serde(rename = "rung")]
    pub position: Position,
    /// The work of all ranks in the searches before this one.
    pub earlier: Counts,
    pub counts: Counts,
    pub overflowed: bool,
    /// A finished search keeps its result in place of its nodes.
    pub ending: Option<Conclusion>,
}

impl Header {
    pub fn new(
        signature: &Signature,
        layout: String,
        position: Position,
        earlier: Stats,
    ) -> Header {
        let (signature, earlier) = (signature.clone(), earlier.into());
        let (stamp, counts, overflowed, ending) = Default::default();
        Header { signature, stamp, layout, position, earlier, counts, overflowed, ending }
    }
}

/// How far the strategy has come.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Position {
    /// The level of `auto` that is in use.
    pub level: usize,
    /// The names of the reductions that are.
    #[serde(default)]
    pub used: Vec<String>,
}

impl Position {
    pub fn uses(&self, name: &str) -> bool {
        self.used.iter().any(|it| it == name)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Conclusion {
    #[serde(rename = "trail")]
    pub backtrace: Option<Backtrace>,
    pub trusted_dead_ends: bool,
}

pub struct Saved {
    pub number: u64,
    pub path: PathBuf,
    pub header: Header,
    pub nodes: BufReader<File>,
}

pub struct Folder {
    path: PathBuf,
    rank: usize,
    /// Keeps a second run out, until this one ends in any way.
    _lock: File,
}

impl Folder {
    pub fn open(path: &Path, rank: usize) -> Result<Folder, Diagnostic> {
        if path.is_file() {
            return Err(unusable(path, &io::Error::other("it is a file, not a folder")));
        }
        let lock = fs::create_dir_all(path)
            .and_then(|()| File::create(path.join(format!("rank-{rank}.lock"))))
            .map_err(|error| unusable(path, &error))?;
        // Some network file systems have no locks, which is no reason to refuse them.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            let message = format!("another search is saving into `{}`", path.display());
            return Err(Diagnostic::new(Code::Checkpoint, message).help("give each its own folder"));
        }
        Ok(Folder { path: path.to_owned(), rank, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn file(&self, number: u64) -> PathBuf {
        self.path.join(format!("rank-{}.{number}.checkpoint", self.rank))
    }

    fn numbers(&self) -> io::Result<Vec<u64>> {
        let names = fs::read_dir(&self.path)?.map(|entry| Ok(entry?.file_name()));
        let names = names.collect::<io::Result<Vec<_>>>()?;
        let number = |name: &std::ffi::OsString| {
            let number = name.to_str()?.split('.').nth(1)?.parse().ok()?;
            (self.file(number).file_name()? == name).then_some(number)
        };
        Ok(names.iter().filter_map(number).collect())
    }

    /// This rank's saves.
    pub fn saves(&self) -> Result<Vec<Saved>, Diagnostic> {
        let numbers = self.numbers().map_err(|error| unusable(&self.path, &error))?;
        numbers.into_iter().map(|number| self.read(number)).collect()
    }

    fn read(&self, number: u64) -> Result<Saved, Diagnostic> {
        let (path, mut title) = (self.file(number), String::new());
        let mut nodes = BufReader::new(File::open(&path).map_err(|error| unusable(&path, &error))?);
        (&mut nodes).take(64).read_line(&mut title).map_err(|_| damaged(&path))?;
        let format = title.strip_suffix('\n').and_then(|line| line.strip_prefix(TITLE));
        let format = format.ok_or_else(|| damaged(&path))?;
        if format != FORMAT {
            let message = format!(
                "`{}` has format {format}, and this `solve` reads {FORMAT}",
                path.display()
            );
            return Err(Diagnostic::new(Code::Checkpoint, message)
                .help("resume it with the version that saved it, or choose another folder"));
        }
        let header = frame::receive_json(&mut nodes, u64::MAX).map_err(|_| damaged(&path))?;
        Ok(Saved { number, path, header, nodes })
    }

    /// The file appears whole or not at all. Its draft has a fixed name, so that one which a killed
    /// run left behind is written over.
    pub fn write(
        &self,
        number: u64,
        header: &Header,
        nodes: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> io::Result<()> {
        let draft = self.path.join(format!("rank-{}.draft", self.rank));
        let mut file = tempfile::NamedTempFile::from_parts(
            File::create(&draft)?,
            tempfile::TempPath::try_from_path(draft)?,
        );
        writeln!(file, "{TITLE}{FORMAT}")?;
        frame::send_json(header, &mut file)?;
        nodes(file.as_file_mut())?;
        file.as_file().sync_all()?;
        file.persist(self.file(number))?;
        let _not_on_every_system = File::open(&self.path).and_then(|folder| folder.sync_all());
        Ok(())
    }

    /// Removes every other save of this rank's.
    pub fn keep_only(&self, kept: u64) -> io::Result<()> {
        let mut others = self.numbers()?.into_iter().filter(|&number| number != kept);
        others.try_for_each(|number| fs::remove_file(self.file(number)))
    }
}

pub fn unusable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(
        Code::Checkpoint,
        format!("cannot keep checkpoints in `{}`: {error}", path.display()),
    )
}

pub fn damaged(path: &Path) -> Diagnostic {
    Diagnostic::new(Code::Checkpoint, format!("`{}` is damaged", path.display()))
        .help("restore it from a copy, or start again in another folder")
}
