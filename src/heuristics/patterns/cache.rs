//! Tables kept on disk between runs.
//!
//! A file is a [frame] with a JSON header, and then the tables' bytes. It is
//! written under another name and then renamed, so a reader sees a whole file or none.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::heuristics::lookups::Lookups;
use crate::search::parallel::frame;
use crate::search::threads::{IS_WASM, map_on_threads};
use crate::task::table::{Large, Table};

/// A hash of the source. Another build may lay out the same puzzle's tables in another way.
const BUILD: &str = env!("SOLVE_SOURCE_HASH");
const EXTENSION: &str = "solve-tables";
/// Past either of these, the files that were used longest ago are removed.
const MOST_BYTES: u64 = 4 << 30;
const MOST_FILES: usize = 500;

#[derive(Serialize, Deserialize)]
struct Header<L> {
    /// Everything that the tables depend on, hashed.
    fingerprint: String,
    lookups: L,
    tables: Vec<Section>,
}

#[derive(Serialize, Deserialize)]
struct Section {
    len: usize,
    entry_bytes: usize,
    checksum: String,
}

pub struct Entry {
    path: PathBuf,
    fingerprint: String,
}

fn checksum(table: &Table) -> String {
    format!("{:x}", xxh3_128(table.bytes().0))
}

impl Entry {
    pub fn new(folder: &Path, fingerprint: u128) -> Entry {
        let fingerprint = format!("{BUILD}-{fingerprint:032x}");
        Entry { path: folder.join(&fingerprint).with_extension(EXTENSION), fingerprint }
    }

    /// The size of the file, if there is one.
    pub fn bytes(&self) -> Option<u64> {
        Some(fs::metadata(&self.path).ok()?.len())
    }

    /// `None` unless the file is there, whole and undamaged.
    pub fn load(&self, threads: usize) -> Option<Lookups> {
        if IS_WASM {
            return None;
        }
        let mut file = File::open(&self.path).ok()?;
        let header = frame::receive_json::<Header<Lookups>>(&mut file, u64::MAX).ok();
        let header = header.filter(|it| it.fingerprint == self.fingerprint)?;

        let mut end = file.stream_position().ok()?;
        let starts: Vec<_> = header
            .tables
            .iter()
            .map(|it| {
                let start = end;
                end += (it.len * it.entry_bytes) as u64;
                start
            })
            .collect();
        if file.metadata().ok()?.len() != end {
            return None;
        }
        let read = |&(section, start): &(&Section, u64)| {
            let mut table = Large::zeroed(section.len, section.entry_bytes).ok()?;
            let mut file = File::open(&self.path).ok()?;
            file.seek(SeekFrom::Start(start))
                .and_then(|_| file.read_exact(&mut table.bytes))
                .ok()?;
            Some(table.into()).filter(|table| checksum(table) == section.checksum)
        };
        let sections: Vec<_> = header.tables.iter().zip(starts).collect();
        let tables =
            map_on_threads(threads, &sections, read).ok()?.into_iter().collect::<Option<_>>()?;
        // Windows sets a file's times only through a handle that may write.
        let writable = File::options().write(true).open(&self.path);
        let _only_delays_its_removal = writable.and_then(|it| it.set_modified(SystemTime::now()));
        Some(Lookups { tables, ..header.lookups })
    }

    pub fn store(&self, lookups: &Lookups) -> io::Result<()> {
        if IS_WASM {
            return Err(io::ErrorKind::Unsupported.into());
        }
        let folder = self.path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let section = |table: &Table| Section {
            len: table.len(),
            entry_bytes: table.bytes().1,
            checksum: checksum(table),
        };
        let tables = lookups.tables.iter().map(section).collect();
        let header = Header { fingerprint: self.fingerprint.clone(), lookups, tables };

        let mut file = tempfile::Builder::new()
            .prefix("partial-")
            .suffix(&format!(".{EXTENSION}"))
            .tempfile_in(folder)?;
        let mut writer = BufWriter::new(&mut file);
        frame::send_json(&header, &mut writer)?;
        lookups.tables.iter().try_for_each(|table| writer.write_all(table.bytes().0))?;
        writer.flush()?;
        drop(writer);
        file.persist(&self.path)?;
        self.make_room(folder)
    }

    fn make_room(&self, folder: &Path) -> io::Result<()> {
        let paths = fs::read_dir(folder)?.filter_map(|entry| Some(entry.ok()?.path()));
        let ours = paths.filter(|path| {
            path.extension().is_some_and(|it| it == EXTENSION) && *path != self.path
        });
        let details = |path: PathBuf| {
            let metadata = fs::metadata(&path).ok()?;
            Some((metadata.modified().ok()?, metadata.len(), path))
        };
        let mut files: Vec<_> = ours.filter_map(details).collect();
        files.sort();
        let mut total = 0;
        for (count, (_, bytes, path)) in files.iter().rev().enumerate() {
            total += bytes;
            if total > MOST_BYTES || count >= MOST_FILES {
                let _another_run_may_have = fs::remove_file(path);
            }
        }
        Ok(())
    }
}
