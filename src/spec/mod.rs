//! The file as written: read from TOML or RON, and checked for form but not for meaning.

pub mod board;
mod brackets;
mod conform;
pub mod display;
mod document;
mod drawing;
mod file;
mod input;
mod outline;
mod ron_reader;
mod scalars;
pub mod spreadsheet;
mod toml_reader;
mod tree;

use std::sync::Arc;

pub use document::Document;
pub use drawing::Drawing;
pub use file::*;
pub use input::DataFormat;
pub use scalars::{Formula, Lines, Scalar};
pub use toml_reader::read_array;
pub use tree::{Kind, MOVES_LEFT, Node};

use crate::source::{Code, Diagnostic, Reported, Reporter, Source};

const FORMAT_VERSION: i64 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Toml,
    Ron,
}

/// Reads a file. It may succeed after reporting errors, if the rest is still worth checking.
pub fn read(
    source: &Arc<Source>,
    syntax: Syntax,
    reporter: &mut Reporter,
) -> Result<Document, Reported> {
    let mut root = match syntax {
        Syntax::Toml => toml_reader::read(source, reporter)?,
        Syntax::Ron => reporter.check(ron_reader::read(source))?,
    };
    reporter.check(check_version(&root))?;
    let set_aside = conform::conform(&mut root, &schema(), reporter)?;
    root.add_move_counter();
    let has_strays = reporter.error_count() > 0;
    Ok(Document { has_strays, set_aside, ..reporter.check(Document::new(root))? })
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

pub fn schema() -> serde_json::Value {
    let settings = schemars::generate::SchemaSettings::draft07();
    settings.into_generator().into_root_schema_for::<PuzzleFile>().to_value()
}
