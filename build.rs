//! Lists the files in `puzzles/`, so that the program can carry them.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=puzzles");
    let mut entries = Vec::new();
    for entry in fs::read_dir(env::current_dir()?.join("puzzles"))? {
        let path = entry?.path();
        if path.extension().is_some_and(|it| it == "toml" || it == "ron") {
            entries.push(format!(
                "({:?}, include_str!({path:?})),",
                path.file_name().unwrap_or_default()
            ));
        }
    }
    entries.sort();
    let out = env::var_os("OUT_DIR").expect("Cargo sets it");
    fs::write(Path::new(&out).join("gallery.rs"), format!("[{}]", entries.concat()))
}
