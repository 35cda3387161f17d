//! The file as written: read from TOML or RON, and checked for form but not for meaning.

pub mod board;
mod brackets;
mod conform;
pub mod display;
mod document;
mod drawing;
mod file;
pub mod generate;
mod implied;
mod input;
pub mod lenient_reader;
mod level;
mod outline;
pub mod punctuation;
mod puzzlescript;
pub mod reactions;
mod ron_reader;
mod scalars;
pub mod schema;
pub mod spreadsheet;
mod toml_reader;
mod toml_writer;
mod tree;

use std::path::Path;
use std::sync::Arc;

pub use board::Split;
pub use document::Document;
pub use drawing::Drawing;
pub use file::*;
pub use implied::{HAS_STOPPED, MOVES_LEFT, WON};
pub use input::DataFormat;
pub use level::{LEVEL, Level, NO_PIECE};
pub use scalars::{Formula, Lines, Scalar};
pub use toml_reader::read_array;
pub use tree::{Field, Kind, Node};

use crate::source::{Code, Diagnostic, Reported, Reporter, Source};

const FORMAT_VERSION: i64 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Toml,
    Ron,
    PuzzleScript,
}

impl Syntax {
    pub fn of(path: &Path) -> Option<Syntax> {
        match path.extension()?.to_string_lossy().to_lowercase().as_str() {
            "toml" => Some(Syntax::Toml),
            "ron" => Some(Syntax::Ron),
            "txt" => Some(Syntax::PuzzleScript),
            _ => None,
        }
    }
}

fn read_tree(
    source: &Arc<Source>,
    syntax: Syntax,
    reporter: &mut Reporter,
) -> Result<Node, Reported> {
    match syntax {
        Syntax::Toml => toml_reader::read(source, reporter),
        Syntax::Ron => reporter.check(ron_reader::read(source)),
        Syntax::PuzzleScript => puzzlescript::read(source, reporter),
    }
}

/// A file of any syntax, written as TOML.
pub fn to_toml(
    source: &Arc<Source>,
    syntax: Syntax,
    reporter: &mut Reporter,
) -> Result<String, Reported> {
    Ok(toml_writer::write(&read_tree(source, syntax, reporter)?, syntax == Syntax::PuzzleScript))
}

/// Reads a file. It may succeed after reporting errors, if the rest is still worth checking.
pub fn read(
    source: &Arc<Source>,
    syntax: Syntax,
    reporter: &mut Reporter,
) -> Result<Document, Reported> {
    from_tree(read_tree(source, syntax, reporter)?, reporter)
}

pub fn from_tree(mut root: Node, reporter: &mut Reporter) -> Result<Document, Reported> {
    reporter.check(check_version(&root))?;
    implied::add_empty_sections(&mut root);
    let set_aside = conform::conform(&mut root, reporter)?;
    reporter.check(implied::add_variables(&mut root))?;
    let has_strays = reporter.error_count() > 0;
    Ok(Document { has_strays, set_aside, ..reporter.check(Document::new(root))? })
}

/// The document with one key of `[generate]` replaced, as the TOML in `source` says.
pub fn with_generate(
    document: &Document,
    source: &Arc<Source>,
    reporter: &mut Reporter,
) -> Result<Document, Reported> {
    let (mut root, setting) = (document.root.clone(), toml_reader::read(source, reporter)?);
    let mut table = root.find("generate").cloned().unwrap_or(Node::empty_table(&setting.span));
    setting.fields().for_each(|(key, it)| table.insert_at(key, &it.key, it.value.clone()));
    root.insert("generate", table);
    conform::conform(&mut root, reporter)?;
    reporter.check(Document::new(root))
}

/// Comes first, because a newer file may differ in any other way.
fn check_version(root: &Node) -> Result<(), Diagnostic> {
    let format = root.get("format");
    match format.kind {
        Kind::Integer(version) if version != FORMAT_VERSION => {
            let message = format!("this version of `solve` cannot read format {version}");
            Err(Diagnostic::new(Code::Version, message)
                .at(&format.span, format!("it reads format {FORMAT_VERSION}"))
                .help(if version > FORMAT_VERSION {
                    "upgrade `solve` to open this file"
                } else {
                    "the first format is 1"
                }))
        }
        _ => Ok(()),
    }
}
