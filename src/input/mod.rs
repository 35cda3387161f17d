//! Instances from a data file, read as `[input]` says.

mod columns;
mod example;
mod fields;
mod found;
mod frames;
mod layout;
mod levels;
mod pattern;
mod records;
mod scenarios;
mod scrambles;
mod sheets;
mod stream;
mod titles;
mod tsplib;
mod values;

use std::path::Path;
use std::sync::Arc;

pub use example::with_example;
use found::Found;
pub use layout::{Entry, Layout, evaluate};
use records::Records;
pub use scrambles::Scrambles;

use crate::model::build::Replacements;
use crate::source::{Code, Diagnostic, Source, Span, Text, stray_byte};
use crate::spec::{DataFormat, Document};

/// How a puzzle reads data.
pub enum Plan {
    Layout(Layout),
    Records(Records),
}

impl Plan {
    /// `None` if the puzzle does not say how to read data.
    pub fn of(
        document: &Document,
        replacements: &Replacements,
    ) -> Option<Result<Plan, Diagnostic>> {
        match Records::of(document) {
            Some(records) => Some(records.and_then(Records::with_all_targets).map(Plan::Records)),
            None => Some(Layout::of(document, replacements)?.map(Plan::Layout)),
        }
    }

    /// For a puzzle that does not say: its main board, in any size.
    pub fn implied(document: &Document) -> Option<Result<Plan, Diagnostic>> {
        Some(Layout::implied(document)?.map(Plan::Layout))
    }
}

#[derive(Clone)]
pub struct Reader {
    text: Arc<Text>,
    format: Format,
    /// Where the puzzle says what is to be read.
    wanted: Span,
    has_stray_bytes: bool,
    has_begun: bool,
    /// The first line that was passed over, until it has been warned of.
    skipped: Option<Span>,
    has_warned: bool,
}

#[derive(Clone)]
enum Format {
    Stream(Arc<Layout>, stream::Stream),
    Sheets(Arc<Layout>, sheets::Sheets),
    Levels(Arc<Layout>, levels::Levels),
    Scenarios(Arc<Layout>, scenarios::Scenarios),
    Tsplib(Arc<Layout>, tsplib::Problems),
    /// All the data is one instance.
    Records(Arc<Records>),
}

impl Reader {
    /// Files that the data names are looked for beside `path`.
    pub fn new(plan: Plan, source: &Arc<Source>, has_stray_bytes: bool, path: &Path) -> Reader {
        let mut text = Arc::new(Text::of(source));
        let (wanted, format) = match plan {
            Plan::Records(records) => (records.span.clone(), Format::Records(Arc::new(records))),
            Plan::Layout(layout) => {
                let (wanted, layout) = (layout.ways[0][0].read.span.clone(), Arc::new(layout));
                let format = match layout.format {
                    DataFormat::Xsb => Format::Levels(layout, levels::Levels::new(&text)),
                    DataFormat::Movingai => {
                        Format::Scenarios(layout, scenarios::Scenarios::new(path))
                    }
                    DataFormat::Tsplib if tsplib::has_keywords(&text.value) => {
                        Format::Tsplib(layout, tsplib::Problems::default())
                    }
                    DataFormat::Values | DataFormat::Tsplib => {
                        if layout.is_framed {
                            text = Arc::new(frames::without_frames(&text, layout.first_board()));
                        }
                        if let Some(sheets) = sheets::Sheets::new(&layout, &text) {
                            Format::Sheets(layout, sheets)
                        } else {
                            let stream = stream::Stream::new(&layout, &text);
                            Format::Stream(layout, stream)
                        }
                    }
                };
                (wanted, format)
            }
        };
        Reader {
            text,
            format,
            wanted,
            has_stray_bytes,
            has_begun: false,
            skipped: None,
            has_warned: false,
        }
    }

    /// `None` at the end of the data. Data without any instance is an error.
    pub fn next_instance(&mut self) -> Option<Result<Found, Diagnostic>> {
        let (text, skipped) = (&self.text, &mut self.skipped);
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        let found = match &mut self.format {
            Format::Stream(layout, stream) => stream.next(layout, text, skipped),
            Format::Sheets(layout, sheets) => sheets.next(layout, text, skipped),
            Format::Levels(layout, levels) => levels.next(layout, text),
            Format::Scenarios(layout, scenarios) => scenarios.next(layout, text, skipped),
            Format::Tsplib(layout, problems) => problems.next(layout, text),
            Format::Records(records) => {
                (is_first && !text.value.trim().is_empty()).then(|| records.instance(text))
            }
        };
        match found {
            Some(found) if self.has_stray_bytes => Some(without_stray_bytes(found)),
            None if is_first => {
                let message = format!("there is no instance in `{}`", text.whole.source.name);
                let error =
                    Diagnostic::new(Code::Input, message).at(&self.wanted, "looking for this");
                Some(Err(error.at_if_known(self.skipped.as_ref(), "taken for a title")))
            }
            found => found,
        }
    }

    /// A warning, once, if a line had to be taken for a title.
    pub fn take_warning(&mut self) -> Option<Diagnostic> {
        let title = self.skipped.as_ref().filter(|_| !self.has_warned)?;
        self.has_warned = true;
        let warning =
            Diagnostic::warning(Code::SkippedLine, "lines of words in the data are skipped");
        Some(warning.at(title, "taken for a title"))
    }
}

/// A byte that could not be decoded matters only where it is read.
fn without_stray_bytes(found: Result<Found, Diagnostic>) -> Result<Found, Diagnostic> {
    let found = found.map_err(|error| error.place().and_then(stray_byte).unwrap_or(error))?;
    match found.iter().find_map(|(_, value)| stray_byte(&value.span())) {
        Some(error) => Err(error),
        None => Ok(found),
    }
}
