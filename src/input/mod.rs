//! Instances from a data file, read as `[input]` says.

mod layout;
mod levels;
mod scenarios;
mod stream;
mod values;

use std::path::Path;
use std::sync::Arc;

pub use layout::{Entry, Layout, evaluate};

use crate::lang::syntax::Name;
use crate::model::build::Replacement;
use crate::source::{Code, Diagnostic, Source, Span, Text};
use crate::spec::DataFormat;

/// What one instance gives to params and starts.
pub type Found = Vec<(Name, Replacement)>;

#[derive(Clone)]
pub struct Reader {
    layout: Arc<Layout>,
    text: Arc<Text>,
    format: Format,
    has_begun: bool,
}

#[derive(Clone)]
enum Format {
    Stream(stream::Stream),
    Levels(levels::Levels),
    Scenarios(scenarios::Scenarios),
}

impl Reader {
    /// Files that the data names are looked for beside `path`.
    pub fn new(layout: Layout, source: &Arc<Source>, path: &Path) -> Reader {
        let text = Arc::new(Text::of(source));
        let format = match layout.format {
            DataFormat::Values => Format::Stream(stream::Stream::new(&layout, &text)),
            DataFormat::Xsb => Format::Levels(levels::Levels::new(&text)),
            DataFormat::Movingai => Format::Scenarios(scenarios::Scenarios::new(path)),
        };
        Reader { layout: Arc::new(layout), text, format, has_begun: false }
    }

    /// `None` at the end of the data. Data without any instance is an error.
    pub fn next_instance(&mut self) -> Option<Result<Found, Diagnostic>> {
        let (layout, text) = (&*self.layout, &self.text);
        let found = match &mut self.format {
            Format::Stream(stream) => stream.next(layout, text),
            Format::Levels(levels) => levels.next(layout, text),
            Format::Scenarios(scenarios) => scenarios.next(layout, text),
        };
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        found.or_else(|| {
            let message = format!("there is no instance in `{}`", text.whole.source.name);
            let error = Diagnostic::new(Code::Input, message);
            is_first.then(|| Err(error.at(&layout.ways[0][0].read.span, "looking for this")))
        })
    }

    /// A warning, once, if a line had to be taken for a title.
    pub fn take_warning(&mut self) -> Option<Diagnostic> {
        let Format::Stream(stream) = &mut self.format else { return None };
        let title: Span = stream.first_title.take()?;
        let warning =
            Diagnostic::warning(Code::SkippedLine, "lines of words in the data are skipped");
        Some(warning.at(&title, "taken for a title"))
    }
}

/// Takes the line that begins at `at`, without its line break.
fn take_line<'a>(text: &'a str, at: &mut usize) -> Option<&'a str> {
    let line = text.get(*at..)?.split_inclusive('\n').next()?;
    *at += line.len();
    Some(line.trim_end_matches('\n'))
}
