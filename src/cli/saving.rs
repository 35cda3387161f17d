//! Writes a file whole or not at all, and never over one that the run reads.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::NamedTempFile;

use super::Exit;
use super::console::Console;

/// A slip of the hand may name a second puzzle, a map that another run needs, or a saved search.
const INPUT_KINDS: [&str; 4] = ["toml", "ron", "map", "checkpoint"];

/// A place that has been found fit to write to.
pub struct Target {
    /// As the user gave it.
    name: PathBuf,
    /// With links followed, so that a link stays one.
    path: PathBuf,
}

impl Target {
    /// Checks the place now, so that a long search is not lost to it. In `read`, as in `name`,
    /// `-` is a standard stream.
    pub fn new(name: &Path, read: &[PathBuf], console: &mut Console) -> Result<Target, Exit> {
        let target = Target { name: name.to_owned(), path: resolved(name) };
        let extension = target.path.extension().unwrap_or_default().to_ascii_lowercase();
        let is_input_kind = INPUT_KINDS.iter().any(|kind| extension == *kind);
        if target.is_standard_output() || target.is_device() {
            return Ok(target);
        }
        if is_input_kind || read.iter().any(|input| target.is_file(input)) {
            let what = if is_input_kind {
                "named like a puzzle, a map or a checkpoint"
            } else {
                "a file that this run reads"
            };
            let message = format!("will not write to `{}`, which is {what}", name.display());
            return Err(console.complain(
                "solve::usage",
                &message,
                Some("choose another name for the output".into()),
            ));
        }
        target.draft().map_err(|error| console.cannot("write", name, &error))?;
        Ok(target)
    }

    pub fn is_standard_output(&self) -> bool {
        self.name == Path::new("-")
    }

    pub fn is_same(&self, other: &Target) -> bool {
        self.path == other.path && !self.is_device()
    }

    /// Such as `/dev/null` or a pipe, which must be written and not replaced.
    fn is_device(&self) -> bool {
        fs::metadata(&self.name).is_ok_and(|it| !it.is_file() && !it.is_dir())
    }

    fn is_file(&self, other: &Path) -> bool {
        let other = match other.to_str() {
            Some("-") => Handle::stdin().ok(),
            _ => other.is_file().then(|| Handle::from_path(other).ok()).flatten(),
        };
        other.is_some_and(|other| Handle::from_path(&self.path).is_ok_and(|this| this == other))
    }

    /// An empty file beside the target, which is removed unless it takes the target's place.
    fn draft(&self) -> io::Result<NamedTempFile> {
        let existing = fs::metadata(&self.path).ok();
        if existing.as_ref().is_some_and(|it| it.is_dir())
            || self.name.to_string_lossy().ends_with('/')
        {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        if existing.as_ref().is_some_and(|it| it.permissions().readonly()) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        let folder = self.path.parent().ok_or(io::ErrorKind::NotFound)?;
        let draft = tempfile::Builder::new()
            .prefix(".solve-")
            .make_in(folder, |it| fs::File::create_new(it))?;
        existing.map(|it| draft.as_file().set_permissions(it.permissions())).transpose()?;
        Ok(draft)
    }

    pub fn write(&self, text: &str, console: &mut Console) -> Result<(), Exit> {
        let replace = || {
            let mut draft = self.draft()?;
            draft.as_file_mut().write_all(text.as_bytes())?;
            draft.as_file().sync_all()?;
            Ok(draft.persist(&self.path).map(drop)?)
        };
        if self.is_standard_output() {
            console.print(text);
            return Ok(());
        }
        let written = if self.is_device() { fs::write(&self.name, text) } else { replace() };
        written.map_err(|error| console.cannot("write", &self.name, &error))
    }
}

fn resolved(path: &Path) -> PathBuf {
    let in_folder = || {
        let absolute = std::path::absolute(path).ok()?;
        Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?))
    };
    path.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| path.to_owned())
}
