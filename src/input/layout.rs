//! `read = "n m map[n, m] sx sy"`, checked against the puzzle.

use std::collections::HashMap;

use crate::lang::parse_reads;
use crate::lang::syntax::{Form, Operator, Read, Syntax};
use crate::model::arithmetic;
use crate::model::build::{Drawing, Replacement, Replacements};
use crate::source::wording::suggest;
use crate::source::{Code, Diagnostic};
use crate::spec::board::Shape;
use crate::spec::{Document, Kind};

pub struct Layout {
    pub entries: Vec<Entry>,
    /// The integer params, which a size may use.
    pub params: HashMap<String, i64>,
}

pub struct Entry {
    pub read: Read,
    /// `None` for a local integer, or for `_`.
    pub target: Option<Drawing>,
}

impl Layout {
    /// `None` if the puzzle does not say how to read data.
    pub fn of(
        document: &Document,
        replacements: &Replacements,
    ) -> Option<Result<Layout, Diagnostic>> {
        let text = document.root.get("input").get("read").text(document.file.input.read.as_ref()?);
        Some(parse_reads(&text).and_then(|reads| Layout::new(document, replacements, reads)))
    }

    fn new(
        document: &Document,
        replacements: &Replacements,
        reads: Vec<Read>,
    ) -> Result<Layout, Diagnostic> {
        let Document { file, root, .. } = document;
        let written =
            file.params.keys().filter_map(|name| match root.get("params").get(name).kind {
                Kind::Integer(value) => Some((name.clone(), value)),
                _ => None,
            });
        let replaced = replacements.named.iter().filter_map(|(name, value)| match value {
            Replacement::Written(text) => {
                Some((name.text.clone(), text.value.trim().parse().ok()?))
            }
            Replacement::Cut(_) => None,
        });
        let params: HashMap<_, _> = written.chain(replaced).collect();
        let mut known: Vec<_> = params.keys().cloned().collect();
        known.sort();
        let mut entries = Vec::new();
        for read in reads {
            let (name, target) = (&read.name.text, Drawing::named(document, &read.name.text));
            read.sizes.iter().try_for_each(|size| check_size(size, &known))?;
            if read.sizes.len() > 2 {
                let error = Diagnostic::new(Code::Shape, "a board has one size or two");
                return Err(error.at(&read.span, format!("this has {}", read.sizes.len())));
            }
            if target.is_none() && !read.sizes.is_empty() && name != "_" {
                let names = file.params.keys().chain(file.state.keys()).map(String::as_str);
                return Err(Diagnostic::new(
                    Code::UnknownName,
                    format!("there is no param or variable `{name}`"),
                )
                .at(&read.name.span, "a board has to be read into one")
                .help(suggest(name, "params and variables", names)));
            }
            if read.sizes.is_empty() && target.is_none_or(|it| it.shape == Some(Shape::Scalar)) {
                known.push(name.clone());
            }
            entries.push(Entry { read, target });
        }
        Ok(Layout { entries, params })
    }
}

fn check_size(size: &Syntax, known: &[String]) -> Result<(), Diagnostic> {
    match &size.form {
        Form::Integer(_) => Ok(()),
        Form::Name(name) if known.contains(name) => Ok(()),
        Form::Name(name) => {
            Err(Diagnostic::new(Code::UnknownName, format!("the size `{name}` is not known yet"))
                .at(&size.span, "neither an integer param nor read before this")
                .help(suggest(name, "integers known here", known.iter().map(String::as_str))))
        }
        Form::Binary(operator, pair) if *operator != Operator::Divide => {
            pair.iter().try_for_each(|part| check_size(part, known))
        }
        _ => Err(Diagnostic::new(Code::Input, "this cannot be a size")
            .at(&size.span, "a size is integer arithmetic on numbers and names")),
    }
}

/// The value of a size that [`Layout::new`] has accepted.
pub fn evaluate(size: &Syntax, integer: &impl Fn(&str) -> Option<i64>) -> Option<i64> {
    match &size.form {
        Form::Integer(value) => Some(*value),
        Form::Name(name) => integer(name),
        Form::Binary(operator, pair) => arithmetic::integers(
            *operator,
            evaluate(&pair[0], integer)?,
            evaluate(&pair[1], integer)?,
        )
        .ok(),
        _ => None,
    }
}
