//! Lists the files in `puzzles/`, so that the program can carry them, and hashes the source, so that
//! it can tell its own cached tables from another build's.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=puzzles");
    println!("cargo::rerun-if-changed=src");
    let mut hasher = DefaultHasher::new();
    env::var_os("TARGET").hash(&mut hasher);
    hash_sources(Path::new("src"), &mut hasher)?;
    println!("cargo::rustc-env=SOLVE_SOURCE_HASH={:016x}", hasher.finish());

    let mut entries = String::new();
    for path in sorted_paths(&env::current_dir()?.join("puzzles"))? {
        if path.extension().is_some_and(|it| it == "toml" || it == "ron") {
            let name = path.file_name().unwrap_or_default();
            entries += &format!("({name:?}, include_str!({path:?})),");
        }
    }
    let out = env::var_os("OUT_DIR").expect("Cargo sets it");
    fs::write(Path::new(&out).join("gallery.rs"), format!("[{entries}]"))
}

fn sorted_paths(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn hash_sources(folder: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    for path in sorted_paths(folder)? {
        if path.is_dir() {
            hash_sources(&path, hasher)?;
        } else if path.is_file() && path.extension().is_some_and(|it| it == "rs") {
            fs::read(path)?.hash(hasher);
        }
    }
    Ok(())
}
