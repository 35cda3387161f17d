//! One thing that is wrong, and a collection of them.

use std::fmt::{self, Display};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use miette::{LabeledSpan, Severity, SourceCode};

use super::excerpt::Excerpts;
use super::wording::{printable, shortened, suggested};
use super::{Code, Span, limits, offset_in};

/// An error or a warning, with its place in the source. Show it with [`miette`].
#[derive(Debug, Clone)]
pub struct Diagnostic(Box<Details>);

#[derive(Debug, Clone)]
struct Details {
    code: Code,
    is_warning: bool,
    message: String,
    /// The first is the place at fault.
    labels: Vec<(Span, String)>,
    help: Vec<String>,
    excerpts: OnceLock<Excerpts>,
}

/// A stretch of text that a [`Diagnostic`] points at.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct LabelledSpan {
    /// The name of the file, or of the option, such as `--set`.
    pub file: String,
    /// The bytes in the text as it was given. For UTF-16, those that it would have as UTF-8.
    pub range: Range<usize>,
    /// The line on which it begins, counted from 1.
    pub line: usize,
    /// The character of that line at which it begins, counted from 1.
    pub column: usize,
    /// What the diagnostic says of it.
    pub label: String,
}

fn tidy(text: impl Display) -> String {
    printable(&shortened(&text.to_string(), 600)).into_owned()
}

impl Diagnostic {
    /// The places that it points at. The first is the one at fault.
    pub fn spans(&self) -> Vec<LabelledSpan> {
        let spans = self.0.labels.iter().map(|(span, label)| {
            let source = &span.source;
            let before = &source.text[..span.range().start];
            LabelledSpan {
                file: source.name.clone(),
                range: span.original_range(),
                line: 1 + before.matches('\n').count(),
                column: 1 + before.chars().rev().take_while(|&it| it != '\n').count(),
                label: label.clone(),
            }
        });
        spans.collect()
    }

    /// If it suggests a spelling: the bytes of the misspelt word, as in [`LabelledSpan::range`], and
    /// the word that was meant.
    pub fn correction(&self) -> Option<(Range<usize>, &str)> {
        let (place, meant) = (self.place()?, self.0.help.iter().find_map(|it| suggested(it))?);
        let is_gap = |it: char| it.is_whitespace() || "\"',(){}[]".contains(it);
        let words = place.text().split(is_gap).filter(|it| !it.is_empty() && *it != meant);
        let word = words.min_by_key(|it| strsim::osa_distance(&shortened(it, 256), meant))?;
        let start = offset_in(place.text(), word);
        // Those would need an escape, which depends on the string that they go in.
        let is_plain = !meant.contains(['"', '\'', '\\']);
        is_plain.then(|| (place.part(start..start + word.len()).original_range(), meant))
    }

    pub(crate) fn new(code: Code, message: impl Display) -> Self {
        Diagnostic(Box::new(Details {
            code,
            is_warning: false,
            message: tidy(message),
            labels: Vec::new(),
            help: Vec::new(),
            excerpts: OnceLock::new(),
        }))
    }

    pub(crate) fn warning(code: Code, message: impl Display) -> Self {
        let mut warning = Diagnostic::new(code, message);
        warning.0.is_warning = true;
        warning
    }

    pub(crate) fn at(mut self, span: &Span, label: impl Display) -> Self {
        if self.0.labels.iter().all(|(labelled, _)| labelled != span) {
            self.0.labels.push((span.clone(), tidy(label)));
        }
        self
    }

    pub(crate) fn at_if_known(self, span: Option<&Span>, label: impl Display) -> Self {
        match span {
            Some(span) => self.at(span, label),
            None => self,
        }
    }

    pub(crate) fn help(mut self, line: impl Display) -> Self {
        self.0.help.push(tidy(line));
        self
    }

    /// Moves the first place that is outside the source of `span` to the front. False if there is none.
    fn lead_from_outside(&mut self, span: &Span) -> bool {
        let is_outside = |label: &(Span, String)| !Arc::ptr_eq(&label.0.source, &span.source);
        let Some(index) = self.0.labels.iter().position(is_outside) else { return false };
        self.0.labels[..=index].rotate_right(1);
        self.0.excerpts = OnceLock::new();
        true
    }

    pub(crate) fn kind(&self) -> Code {
        self.0.code
    }

    pub(crate) fn label_count(&self) -> usize {
        self.0.labels.len()
    }

    pub(crate) fn place(&self) -> Option<&Span> {
        self.0.labels.first().map(|(span, _)| span)
    }

    fn excerpts(&self) -> &Excerpts {
        self.0.excerpts.get_or_init(|| Excerpts::new(&self.0.labels))
    }
}

impl Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Diagnostic {}

impl miette::Diagnostic for Diagnostic {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(self.0.code.name()))
    }

    fn severity(&self) -> Option<Severity> {
        Some(if self.0.is_warning { Severity::Warning } else { Severity::Error })
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        (!self.0.help.is_empty()).then(|| Box::new(self.0.help.join("\n")) as Box<dyn Display>)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self.excerpts())
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.excerpts().labels.iter().cloned()))
    }
}

/// Why a puzzle could not be loaded or solved: at least one error, and any warnings beside it.
///
/// It displays as its first error. [`miette`] shows the others as related.
#[derive(Debug, Clone)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// Every diagnostic: the errors in the order of the file, and then the warnings.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The errors as faults of `data`, for a `puzzle` file that is sound without it. Those that point
    /// into the data lead with that place, and the rest only follow from them. The first gets `help`.
    pub(crate) fn blaming_data(self, puzzle: &Span, data: &Span, help: &[String]) -> Error {
        let (warnings, mut errors): (Vec<_>, Vec<_>) =
            self.diagnostics.into_iter().partition(|it| it.0.is_warning);
        let mut first = errors[0].clone();
        errors.retain_mut(|error| error.lead_from_outside(puzzle));
        if errors.is_empty() {
            first.0.message = format!("the puzzle cannot use this data: {}", first.0.message);
            first = first.at(data, "this instance");
            first.lead_from_outside(puzzle);
            errors.push(first);
        }
        errors[0].0.help.extend(help.iter().map(tidy));
        Error { diagnostics: [errors, warnings].concat() }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Error { diagnostics: vec![diagnostic] }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.diagnostics[0].fmt(f)
    }
}

impl std::error::Error for Error {}

impl miette::Diagnostic for Error {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        self.diagnostics[0].code()
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        miette::Diagnostic::help(&self.diagnostics[0])
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.diagnostics[0].source_code()
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        self.diagnostics[0].labels()
    }

    fn related(&self) -> Option<Box<dyn Iterator<Item = &dyn miette::Diagnostic> + '_>> {
        Some(Box::new(self.diagnostics[1..].iter().map(|other| other as &dyn miette::Diagnostic)))
    }
}

/// Says that an error has been reported, so that what depends on it stays quiet.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Reported;

/// Gathers diagnostics, so that independent errors are shown together.
#[derive(Default, Clone)]
pub struct Reporter {
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
}

impl Reporter {
    pub fn report(&mut self, diagnostic: Diagnostic) -> Reported {
        let kept = if diagnostic.0.is_warning { &mut self.warnings } else { &mut self.errors };
        let repeats = |earlier: &Diagnostic| {
            earlier.place() == diagnostic.place()
                && earlier.kind() == diagnostic.kind()
                && (earlier.place().is_some() || earlier.0.message == diagnostic.0.message)
        };
        if kept.len() < limits::DIAGNOSTICS && !kept.iter().any(repeats) {
            kept.push(diagnostic);
        }
        Reported
    }

    pub fn check<T>(&mut self, result: Result<T, Diagnostic>) -> Result<T, Reported> {
        result.map_err(|diagnostic| self.report(diagnostic))
    }

    pub fn error_count(&self) -> usize {
        self.errors.len()
    }

    /// Amends the errors reported since there were `count`.
    pub fn amend_since(&mut self, count: usize, amend: impl Fn(Diagnostic) -> Diagnostic) {
        let recent = self.errors.split_off(count);
        self.errors.extend(recent.into_iter().map(amend));
    }

    /// The value and the warnings, if there was no error.
    pub fn finish<T>(mut self, value: Result<T, Reported>) -> Result<(T, Vec<Diagnostic>), Error> {
        if self.errors.is_empty() {
            match value {
                Ok(value) => return Ok((value, self.warnings)),
                Err(Reported) => self.report(Diagnostic::new(Code::Internal, "an error was lost")),
            };
        }
        self.errors.sort_by_key(|error| {
            error.place().map(|span| (span.source.name.clone(), span.range().start))
        });
        self.errors.append(&mut self.warnings);
        Err(Error { diagnostics: self.errors })
    }
}
