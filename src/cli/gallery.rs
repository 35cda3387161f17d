//! `solve list` and `solve new`: the puzzles that are built into the program.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use puzzle_solve::Puzzle;

use super::Exit;
use super::console::Console;
use super::table::aligned;

/// The name and the text of each file in `puzzles/`.
const FILES: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/gallery.rs"));

#[derive(clap::Args)]
pub struct NewArgs {
    /// The file to make, ending in .toml or .ron
    file: PathBuf,
    /// The puzzle to copy; `solve list` shows them
    #[arg(long, value_name = "NAME", default_value = "bbwwe")]
    from: String,
}

fn stem(file: &str) -> &str {
    file.trim_end_matches(".toml").trim_end_matches(".ron")
}

fn text_of(name: &str, extension: &str) -> Option<&'static str> {
    FILES.iter().find(|(file, _)| *file == format!("{name}.{extension}")).map(|(_, text)| *text)
}

/// The names that `solve list` shows.
pub fn built_in_names() -> impl Iterator<Item = &'static str> {
    FILES.iter().filter_map(|(file, _)| file.strip_suffix(".toml"))
}

/// The name and the TOML of the puzzle that `typed` stands for, or else the nearest name.
pub fn built_in(typed: &str) -> Result<(&'static str, &'static str), &'static str> {
    let typed = typed.to_lowercase().replace('_', "-");
    let nearest = built_in_names().min_by_key(|known| strsim::osa_distance(stem(&typed), known));
    let name = nearest.unwrap_or_default();
    text_of(name, "toml").filter(|_| name == stem(&typed)).map(|text| (name, text)).ok_or(name)
}

pub fn list(console: &mut Console) -> Exit {
    let rows = FILES.iter().filter(|(file, _)| file.ends_with(".toml")).map(|(file, text)| {
        let title = Puzzle::from_toml(file, text).map(|it| it.name().to_owned());
        let formats = if text_of(stem(file), "ron").is_some() { "toml, ron" } else { "toml" };
        vec![stem(file).to_owned(), title.unwrap_or_default(), formats.to_owned()]
    });
    console.print(&aligned(&["name", "puzzle", "formats"], 0..0, rows));
    console.print("\nCopy one with `solve new my.toml --from NAME`.\n");
    Exit::Success
}

pub fn copy(args: &NewArgs, console: &mut Console) -> Exit {
    let (from, path) = (&args.from, args.file.display());
    let name = match built_in(from) {
        Ok((name, _)) => name,
        Err(nearest) => {
            let message = format!("there is no puzzle `{}`", stem(from));
            let help = format!("the nearest is `{nearest}`; `solve list` shows them all");
            return console.complain("solve::usage", &message, Some(help));
        }
    };
    let extension = args.file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let Some(text) = text_of(name, &extension) else {
        let message = format!("`{name}` cannot be copied to `{path}`");
        let help = "end the name in one of the formats that `solve list` shows for it";
        return console.complain("solve::usage", &message, Some(help.to_owned()));
    };
    // The schema's path holds only inside the project's folder.
    let text = text
        .split_once('\n')
        .filter(|(first, _)| first.starts_with("#:schema"))
        .map_or(text, |(_, rest)| rest);
    match write_new(&args.file, text) {
        Ok(()) => {
            console.print(&super::console::plain(&format!(
                "Made `{path}`. Run it with `solve {path}`."
            )));
            console.print("\n");
            Exit::Success
        }
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => console.complain(
            "solve::io",
            &format!("`{path}` already exists"),
            Some("choose another name".to_owned()),
        ),
        Err(error) => {
            console.complain("solve::io", &format!("cannot write `{path}`: {error}"), None)
        }
    }
}

/// Writes a whole file or none, and never over another.
fn write_new(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut file =
        tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    file.write_all(text.as_bytes())?;
    file.persist_noclobber(path).map(drop).map_err(|error| error.error)
}
