//! What the holes of one name have read, and the value that this makes for a param or a start.

use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::found::{bad, number};
use super::lists::array;
use crate::lang::syntax::Name;
use crate::source::wording::suggest;
use crate::source::{Code, Diagnostic, Text};
use crate::spec::board::{self, Board, Cells, Shape, range_in};
use crate::spec::{Document, Drawing, Kind, Node};

pub struct Column {
    pub name: Name,
    pub form: Form,
    pub refers_to: Option<Name>,
    /// `None` if the file has no such param or variable.
    pub target: Option<Target>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Single,
    List,
    Lists,
    Board,
}

#[derive(Clone, Copy)]
pub enum Target {
    Board(Drawing),
    /// Whether the file's own lists hold symbols.
    Lists(bool),
}

/// The words that a column has gathered, list by list.
pub type Words<'a> = Vec<Vec<&'a str>>;

impl Form {
    fn describe(self) -> &'static str {
        match self {
            Form::Single => "a single value",
            Form::List => "a list",
            Form::Lists => "a list of lists",
            Form::Board => "a board",
        }
    }
}

impl Target {
    pub fn of(document: &Document, name: &str) -> Option<Target> {
        let drawing = Drawing::named(document, name)?;
        Some(if drawing.is_ragged {
            Target::Lists(drawing.has_letters)
        } else {
            Target::Board(drawing)
        })
    }
}

/// The index of each name.
fn indices<'a>(text: &Text, names: Vec<&'a str>) -> Result<HashMap<&'a str, usize>, Diagnostic> {
    let mut indices = HashMap::default();
    for (index, &name) in names.iter().enumerate() {
        if let Some(first) = indices.insert(name, index) {
            return Err(Diagnostic::new(
                Code::Duplicate,
                format!("two records are named `{name}`"),
            )
            .at(&text.span_of(name), "this one")
            .at(&text.span_of(names[first]), "and this"));
        }
    }
    Ok(indices)
}

impl Column {
    /// The column as a literal of a puzzle file. Its words are numbers if they all can be, unless they `are_symbols`.
    pub fn tree(
        &self,
        text: &Text,
        (columns, all): (&IndexMap<String, Column>, &[Words]),
        are_symbols: bool,
    ) -> Result<Node, Diagnostic> {
        let words_of =
            |name: &Name| &all[columns.get_index_of(&name.text).expect("a column's name")];
        let words = words_of(&self.name);
        let indices =
            self.refers_to.as_ref().map(|key| indices(text, words_of(key).concat())).transpose()?;
        let are_numbers = !are_symbols && words.iter().flatten().all(|word| number(word).is_some());
        let leaf = |word: &&str| {
            let span = text.span_of(word);
            let kind = match (&indices, &self.refers_to) {
                (Some(indices), Some(key)) => Kind::Integer(*indices.get(word).ok_or_else(|| {
                    bad(
                        format!("no record has the `{}` `{word}`", key.text),
                        &span,
                        "referred to here",
                    )
                    .help(suggest(
                        word,
                        "names",
                        words_of(key).iter().flatten().copied(),
                    ))
                })? as i64),
                _ => number(word)
                    .filter(|_| are_numbers)
                    .unwrap_or_else(|| Kind::Text((*word).to_owned())),
            };
            Ok(Node { kind, span })
        };
        let array = |items| array(items, &text.span(0..0));
        let list = |words: &Vec<&str>| {
            words.iter().map(leaf).collect::<Result<_, Diagnostic>>().map(array)
        };
        match self.form {
            Form::Single | Form::Board => leaf(&words[0][0]),
            Form::List => list(&words.concat()),
            Form::Lists => words.iter().map(list).collect::<Result<_, _>>().map(array),
        }
    }

    /// Holes of one name add to one list.
    pub fn check_is_like(&self, other: &Column) -> Result<(), Diagnostic> {
        let [key, other_key] = [self, other].map(|it| it.refers_to.as_ref().map(|key| &key.text));
        if self.form == other.form
            && key == other_key
            && matches!(self.form, Form::List | Form::Lists)
        {
            return Ok(());
        }
        Err(Diagnostic::new(Code::Duplicate, format!("two holes are named `{}`", self.name.text))
            .at(&other.name.span, format!("this gives {}", other.form.describe()))
            .at(&self.name.span, format!("this gives {}", self.form.describe()))
            .help("holes may share a name only if they add to a list in the same way"))
    }

    pub fn check_target(&self) -> Result<(), Diagnostic> {
        let Name { text: name, span } = &self.name;
        let sample = match self.form {
            Form::Single => "0",
            Form::List => "[1, 2]",
            Form::Lists => "{ lists = [[1, 2], []] }",
            Form::Board => "\"..#/#..\"",
        };
        let shape = match self.target {
            None => {
                return Err(Diagnostic::new(
                    Code::UnknownName,
                    format!("there is no param or variable `{name}`"),
                )
                .at(span, "this is read into one")
                .help("give some data as `example` in `[input]`, which makes a param of each hole")
                .help(format!("or declare it in `[params]`, as in `{name} = {sample}`")));
            }
            Some(Target::Lists(_)) if self.form == Form::Lists => return Ok(()),
            Some(Target::Lists(_)) => Form::Lists.describe().to_owned(),
            Some(Target::Board(drawing)) => match (self.form, drawing.shape) {
                (Form::Single | Form::Board, _) | (_, None | Some(Shape::Grid(..))) => {
                    return Ok(());
                }
                (Form::List, Some(Shape::List(_))) => return Ok(()),
                (_, Some(shape)) => shape.describe(),
            },
        };
        Err(Diagnostic::new(Code::Shape, format!("`{name}` is {shape}"))
            .at(span, format!("this gives {}", self.form.describe()))
            .help(format!("declare it as in `{name} = {sample}`")))
    }

    /// The column as a board in place of one that the file draws so. A word may be a row of characters.
    pub fn board(
        &self,
        text: &Arc<Text>,
        words: &Words,
        drawing: Drawing,
    ) -> Result<Board, Diagnostic> {
        let span_of = |words: &[&str]| match (words.first(), words.last()) {
            (Some(first), Some(last)) => text.span_of(first).to(&text.span_of(last)),
            _ => text.span(0..0),
        };
        let ranges =
            |cells: &[&str]| cells.iter().map(|cell| range_in(text, cell)).collect::<Vec<_>>();
        let all = words.concat();
        let shape = match (self.form, drawing.shape) {
            (Form::Single, None | Some(Shape::Scalar)) => Shape::Scalar,
            (Form::Single | Form::Board, _) => return drawing.cut(&text.part(all[0])),
            (Form::List, None | Some(Shape::List(_))) => Shape::List(all.len()),
            (Form::List, _) if words.len() == 1 && all.len() > 1 => Shape::List(all.len()),
            (Form::List, _) => {
                let row = |word: &&str| {
                    (text.span_of(word), ranges(&word.matches(|_| true).collect::<Vec<_>>()))
                };
                return Board::stacked(
                    text,
                    &all.iter().map(row).collect::<Vec<_>>(),
                    drawing.pads,
                );
            }
            (Form::Lists, _) => {
                let rows: Vec<_> = words.iter().map(|row| (span_of(row), ranges(row))).collect();
                return Board::stacked(text, &rows, drawing.pads);
            }
        };
        board::check_size(all.len(), &span_of(&all))?;
        Ok(Board {
            shape,
            span: span_of(&all),
            cells: Cells::Drawn(Arc::clone(text), ranges(&all)),
        })
    }
}
