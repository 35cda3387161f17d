//! Instances from a data file, read as `[input]` says.

mod columns;
mod example;
mod expected;
mod fields;
mod found;
mod frames;
mod json;
mod keywords;
mod layout;
mod levels;
mod lists;
mod names;
mod numbering;
mod pattern;
mod plan;
mod records;
mod scenarios;
mod scrambles;
mod sheets;
mod stream;
mod titles;
mod tsplib;
mod values;
mod xml;

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

pub use example::with_example;
pub use json::has_objects;
use keywords::Naming;
pub use layout::{Entry, Layout, evaluate};
use names::Instance;
use plan::Own;
pub use plan::Plan;
use records::Records;
pub use scrambles::Scrambles;

use crate::model::build::Replacements;
use crate::source::{Code, Diagnostic, Span, Text, stray_byte};
use crate::spec::{DataFormat, Document};

/// Some data, and where it came from.
pub struct Data<'a> {
    pub text: Arc<Text>,
    pub has_stray_bytes: bool,
    /// Files that the data names are looked for beside this.
    pub path: &'a Path,
}

#[derive(Clone)]
pub struct Reader {
    text: Arc<Text>,
    format: Format,
    has_stray_bytes: bool,
    has_begun: bool,
    /// Where in the text the last instance ended.
    reached: usize,
    /// The first line or name that was passed over, until it has been warned of.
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
    Named(VecDeque<Instance>),
    Scrambles(Scrambles),
}

/// A way to read some data, which has not been started on.
pub enum Reading {
    Json,
    Xml,
    Keywords,
    Layout(Arc<Layout>),
    Records(Arc<Records>),
}

impl Plan {
    /// The ways in which `data` may be meant, the likeliest first.
    pub fn readings(
        &mut self,
        document: &Document,
        replacements: &Replacements,
        data: &Data,
    ) -> Result<Vec<Reading>, Diagnostic> {
        if has_objects(&data.text.value) {
            return Ok(vec![Reading::Json]);
        }
        if self.paths.is_some() && data.text.value.trim_start().starts_with('<') {
            return Ok(vec![Reading::Xml]);
        }
        let mut readings = match self.own.take() {
            Some(Own::Records(records)) => vec![Reading::Records(Arc::new(records))],
            Some(Own::Layout(layout)) => {
                let layouts = layout.rivals(document, replacements)?;
                layouts.into_iter().map(|it| Reading::Layout(Arc::new(it))).collect()
            }
            None => Vec::new(),
        };
        // Patterns and published formats have words of their own, which may happen to be names.
        let has_own_words = readings.iter().any(|reading| match reading {
            Reading::Layout(layout) => !matches!(layout.format, DataFormat::Values),
            _ => true,
        });
        match keywords::naming(&self.names, &data.text) {
            Naming::None => {}
            Naming::Likely if !has_own_words => readings.insert(0, Reading::Keywords),
            Naming::Certain if !has_own_words => readings = vec![Reading::Keywords],
            _ => readings.push(Reading::Keywords),
        }
        Ok(readings)
    }

    pub fn reader(&self, reading: Reading, data: &Data) -> Reader {
        let (mut text, mut skipped) = (Arc::clone(&data.text), None);
        let format = match reading {
            Reading::Json => {
                Format::Named(json::instances(&self.names, &text, &mut skipped).into())
            }
            Reading::Keywords => {
                Format::Named(keywords::instances(&self.names, &text, &mut skipped).into())
            }
            Reading::Xml => Format::Named(
                self.paths.iter().flat_map(|it| it.instances(&self.names, &text)).collect(),
            ),
            Reading::Records(records) => Format::Records(records),
            Reading::Layout(layout) => match layout.format {
                DataFormat::Xsb => Format::Levels(layout, levels::Levels::new(&text)),
                DataFormat::Movingai => {
                    Format::Scenarios(layout, scenarios::Scenarios::new(data.path))
                }
                DataFormat::Tsplib if tsplib::has_keywords(&text.value) => {
                    Format::Tsplib(layout, tsplib::Problems::default())
                }
                DataFormat::Values | DataFormat::Tsplib => {
                    if layout.is_framed {
                        text = Arc::new(frames::without_frames(&text, layout.first_board()));
                    }
                    if layout.has_whole_rows
                        && let Some((bare, header)) = numbering::without_numbering(&text, &layout)
                    {
                        (text, skipped) = (Arc::new(bare), Some(header));
                    }
                    if let Some(sheets) = sheets::Sheets::new(&layout, &text) {
                        Format::Sheets(layout, sheets)
                    } else {
                        let stream = stream::Stream::new(&layout, &text);
                        Format::Stream(layout, stream)
                    }
                }
            },
        };
        Reader { text, skipped, ..Reader::new(format, data) }
    }
}

impl Reader {
    fn new(format: Format, data: &Data) -> Reader {
        let (text, has_stray_bytes) = (Arc::clone(&data.text), data.has_stray_bytes);
        let (has_begun, reached, skipped, has_warned) = Default::default();
        Reader { text, format, has_stray_bytes, has_begun, reached, skipped, has_warned }
    }

    /// `None` unless a header says that `data` is scrambles, or a line `is_legal` and could be no board.
    pub fn of_scrambles(
        document: &Document,
        data: &Data,
        is_legal: impl Fn(&Text) -> bool,
    ) -> Option<Reader> {
        let (scrambles, skipped) = Scrambles::of(document, &data.text, is_legal)?;
        Some(Reader { skipped, ..Reader::new(Format::Scrambles(scrambles), data) })
    }

    /// Whether the data says by itself what its values are.
    pub fn is_named(&self) -> bool {
        matches!(self.format, Format::Named(_))
    }

    /// `None` at the end of the data. Data without any instance is an error.
    pub fn next_instance(&mut self) -> Option<Instance> {
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        let found = self.read(is_first);
        for place in found.iter().flatten().flat_map(Replacements::places) {
            if Arc::ptr_eq(&place.source, &self.text.whole.source) {
                self.reached = self.reached.max(place.range().end);
            }
        }
        match found {
            Some(found) if self.has_stray_bytes => Some(without_stray_bytes(found)),
            None if is_first => {
                let message = format!("there is no instance in `{}`", self.text.whole.source.name);
                let first = self.text.value.lines().find(|it| !it.trim().is_empty());
                let error = Diagnostic::new(Code::Input, message)
                    .at_if_known(self.skipped.as_ref(), "taken for a title");
                let first =
                    first.filter(|_| self.skipped.is_none()).map(|it| self.text.span_of(it));
                Some(Err(error.at_if_known(first.as_ref(), "none begins here or below")))
            }
            found => found,
        }
    }

    fn read(&mut self, is_first: bool) -> Option<Instance> {
        let (text, skipped, none) = (&self.text, &mut self.skipped, Replacements::default());
        let found = match &mut self.format {
            Format::Named(instances) => return instances.pop_front(),
            Format::Scrambles(scrambles) => {
                let moves = scrambles.next(text)?;
                return Some(moves.map(|it| Replacements { scramble: Some(it), ..none }));
            }
            Format::Stream(layout, stream) => stream.next(layout, text, skipped),
            Format::Sheets(layout, sheets) => sheets.next(layout, text, skipped),
            Format::Levels(layout, levels) => levels.next(layout, text),
            Format::Scenarios(layout, scenarios) => scenarios.next(layout, text, skipped),
            Format::Tsplib(layout, problems) => problems.next(layout, text),
            Format::Records(records) => {
                (is_first && !text.value.trim().is_empty()).then(|| records.instance(text))
            }
        };
        Some(found?.map(|named| Replacements { named, is_by_layout: true, ..none }))
    }

    /// How much of the data the instances so far have taken up, from 0 to 1.
    pub fn share_read(&self) -> Option<f64> {
        (self.reached > 0).then(|| self.reached as f64 / self.text.whole.range().end as f64)
    }

    /// A warning, once, if something had to be passed over.
    pub fn take_warning(&mut self) -> Option<Diagnostic> {
        let skipped = self.skipped.as_ref().filter(|_| !self.has_warned)?;
        self.has_warned = true;
        let (message, label) = match self.is_named() {
            true => ("parts of the data are skipped", "this names nothing that the puzzle reads"),
            false => ("lines of words in the data are skipped", "taken for a title"),
        };
        Some(Diagnostic::warning(Code::SkippedLine, message).at(skipped, label))
    }
}

/// A byte that could not be decoded matters only where it is read.
fn without_stray_bytes(found: Instance) -> Instance {
    let found = found.map_err(|error| error.place().and_then(stray_byte).unwrap_or(error))?;
    let stray = found.places().find_map(|place| stray_byte(&place));
    stray.map_or(Ok(found), Err)
}
