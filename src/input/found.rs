//! What every reader gives, and the little that they share.

use std::fmt::Display;

use crate::lang::syntax::Name;
use crate::model::build::Replacement;
use crate::source::{Code, Diagnostic, Span};
use crate::spec::Kind;

/// What one instance gives to params and starts.
pub type Found = Vec<(Name, Replacement)>;

pub fn bad(message: impl Display, span: &Span, label: impl Display) -> Diagnostic {
    Diagnostic::new(Code::Input, message).at(span, label)
}

pub fn number(word: &str) -> Option<Kind> {
    let fraction = || word.parse().ok().filter(|it: &f64| it.is_finite() && word.contains('.'));
    word.parse().ok().map(Kind::Integer).or_else(|| fraction().map(Kind::Float))
}

/// Takes the line that begins at `at`, without its line break.
pub fn take_line<'a>(text: &'a str, at: &mut usize) -> Option<&'a str> {
    let line = text.get(*at..)?.split_inclusive('\n').next()?;
    *at += line.len();
    Some(line.trim_end_matches('\n'))
}

/// Whether no two lines with something on them follow each other, as after a bad conversion of line ends.
pub fn is_double_spaced(text: &str) -> bool {
    let filled = || text.lines().map(|line| !line.trim().is_empty());
    !filled().zip(filled().skip(1)).any(|(above, below)| above && below)
}
