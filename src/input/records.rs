//! Data whose lines are read by patterns, into a column for each hole.

use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::found::{Found, bad};
use super::pattern::{Extent, Hole, Pattern, Taken, is_gap};
use crate::lang::syntax::Name;
use crate::model::build::Replacement;
use crate::source::wording::{count, suggest};
use crate::source::{Code, Diagnostic, Span, Text, offset_in};
use crate::spec::board::{self, Board, Cells, Shape, range_in};
use crate::spec::{Document, Drawing, Kind, Lines, Node, Param};

pub struct Records {
    pub span: Span,
    sections: Vec<Section>,
    pub columns: IndexMap<String, Column>,
}

#[derive(Default)]
struct Section {
    line: Vec<Pattern>,
    lines: Vec<Pattern>,
    matches: Vec<Pattern>,
    board: Option<Name>,
}

pub struct Column {
    pub name: Name,
    pub form: Form,
    refers_to: Option<Name>,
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
    fn of(document: &Document, name: &str) -> Option<Target> {
        let Some(Param::Ragged(_)) = document.file.params.get(name) else {
            return Drawing::named(document, name).map(Target::Board);
        };
        let lists = document.root.get("params").get(name).get("lists").items();
        Some(Target::Lists(
            lists.iter().flat_map(Node::items).any(|it| matches!(it.kind, Kind::Text(_))),
        ))
    }
}

impl Section {
    fn new(
        patterns: [&Option<Lines>; 3],
        board: Option<&String>,
        node: &Node,
    ) -> Result<Section, Diagnostic> {
        let parse = |patterns: &Option<Lines>, key: &str| -> Result<Vec<_>, _> {
            patterns
                .iter()
                .flat_map(|it| it.texts(node.get(key)))
                .map(|it| Pattern::parse(&it))
                .collect()
        };
        let board =
            board.map(|name| Name { text: name.clone(), span: node.get("board").span.clone() });
        if board.is_some() == patterns.iter().any(|it| it.is_some()) {
            return Err(bad("a section has either patterns or a `board`", &node.span, "this one")
                .help("the keys for patterns are `line`, `lines` and `matches`"));
        }
        let [line, lines, matches] = patterns;
        Ok(Section {
            line: parse(line, "line")?,
            lines: parse(lines, "lines")?,
            matches: parse(matches, "matches")?,
            board,
        })
    }

    /// Each hole, and what it gives.
    fn holes(&self) -> impl Iterator<Item = (&Hole, Form)> {
        let kinds = [
            (&self.line, Form::Single, Form::List),
            (&self.lines, Form::List, Form::Lists),
            (&self.matches, Form::Lists, Form::Lists),
        ];
        kinds.into_iter().flat_map(|(patterns, one, many)| {
            let holes = patterns.iter().flat_map(Pattern::holes);
            holes.map(move |hole| (hole, if hole.extent == Extent::List { many } else { one }))
        })
    }
}

impl Records {
    /// `None` if the puzzle has no patterns.
    pub fn of(document: &Document) -> Option<Result<Records, Diagnostic>> {
        let node = document.root.find("input")?;
        let mut keys = ["line", "lines", "matches", "sections"].into_iter();
        let key = keys.find(|key| node.find(key).is_some())?;
        if let Some(rival) =
            ["read", "sections"].into_iter().find(|&it| it != key && node.find(it).is_some())
        {
            let error =
                Diagnostic::new(Code::Duplicate, "`[input]` says twice how to read the data");
            return Some(Err(error.at(node.key(rival), "with this").at(node.key(key), "and this")));
        }
        Some(Records::new(document, node, node.get(key).span.clone()))
    }

    fn new(document: &Document, node: &Node, span: Span) -> Result<Records, Diagnostic> {
        let input = &document.file.input;
        let sections = match &input.sections[..] {
            [] => vec![Section::new([&input.line, &input.lines, &input.matches], None, node)?],
            sections => {
                let each = sections.iter().zip(node.get("sections").items());
                each.map(|(it, node)| {
                    Section::new([&it.line, &it.lines, &it.matches], it.board.as_ref(), node)
                })
                .collect::<Result<_, _>>()?
            }
        };
        let mut columns = IndexMap::<String, Column>::new();
        for section in &sections {
            let holes =
                section.holes().map(|(hole, form)| (&hole.name, form, hole.refers_to.clone()));
            for (name, form, refers_to) in
                holes.chain(section.board.iter().map(|it| (it, Form::Board, None)))
            {
                let target = Target::of(document, &name.text);
                let column = Column { name: name.clone(), form, refers_to, target };
                match columns.get(&name.text) {
                    Some(first) => first.check_is_like(&column)?,
                    None => _ = columns.insert(name.text.clone(), column),
                }
            }
        }
        for key in columns.values().filter_map(|column| column.refers_to.as_ref()) {
            let keys =
                columns.values().filter(|it| it.form == Form::List && it.refers_to.is_none());
            let names = keys.map(|it| it.name.text.as_str());
            if !names.clone().any(|name| name == key.text) {
                return Err(Diagnostic::new(
                    Code::UnknownName,
                    format!("there is no column `{}`", key.text),
                )
                .at(&key.span, "expected `int`, or a hole that gives a list of names")
                .help(suggest(&key.text, "columns", names)));
            }
        }
        Ok(Records { span, sections, columns })
    }

    /// Checks that every hole has a param or a variable that suits it. One that is only referred to needs none.
    pub fn with_all_targets(self) -> Result<Records, Diagnostic> {
        let is_key = |name: &str| {
            self.columns.values().any(|it| it.refers_to.as_ref().is_some_and(|it| it.text == name))
        };
        for column in
            self.columns.values().filter(|it| it.target.is_some() || !is_key(&it.name.text))
        {
            column.check_target()?;
        }
        Ok(self)
    }

    pub fn instance(&self, text: &Arc<Text>) -> Result<Found, Diagnostic> {
        let words = self.gather(text)?;
        let values = self.columns.values().zip(&words).filter_map(|(column, found)| {
            let value = match column.target? {
                Target::Board(drawing) if column.refers_to.is_none() => column
                    .board(text, found, drawing)
                    .map(|board| Replacement::Cut(Arc::new(board))),
                target => {
                    let are_symbols = matches!(target, Target::Lists(true));
                    self.tree(column, text, &words, are_symbols)
                        .map(|it| Replacement::Tree(Arc::new(it)))
                }
            };
            Some(value.map(|value| (column.name.clone(), value)))
        });
        values.collect()
    }

    /// A column as a literal of a puzzle file. Its words are numbers if they all can be, unless they `are_symbols`.
    pub fn tree(
        &self,
        column: &Column,
        text: &Text,
        all: &[Words],
        are_symbols: bool,
    ) -> Result<Node, Diagnostic> {
        let words_of =
            |name: &Name| &all[self.columns.get_index_of(&name.text).expect("a column's name")];
        let words = words_of(&column.name);
        let indices = column
            .refers_to
            .as_ref()
            .map(|key| indices(text, words_of(key).concat()))
            .transpose()?;
        let are_numbers = !are_symbols && words.iter().flatten().all(|word| number(word).is_some());
        let leaf = |word: &&str| {
            let span = text.span_of(word);
            let kind = match (&indices, &column.refers_to) {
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
        let array = |items: Vec<Node>| {
            let ends = items.first().zip(items.last());
            let span = ends.map_or(text.span(0..0), |(first, last)| first.span.to(&last.span));
            Node { kind: Kind::Array(items), span }
        };
        let list = |words: &Vec<&str>| {
            words.iter().map(leaf).collect::<Result<_, Diagnostic>>().map(array)
        };
        match column.form {
            Form::Single | Form::Board => leaf(&words[0][0]),
            Form::List => list(&words.concat()),
            Form::Lists => words.iter().map(list).collect::<Result<_, _>>().map(array),
        }
    }

    /// The words of each column.
    pub fn gather<'a>(&self, text: &'a Text) -> Result<Vec<Words<'a>>, Diagnostic> {
        let all: Vec<_> = text.value.lines().filter(|line| !line.starts_with("```")).collect();
        let is_blank = |line: &&str| line.trim().is_empty();
        let parts: Vec<Vec<&str>> = match self.sections.len() {
            1 => vec![all.into_iter().filter(|line| !is_blank(line)).collect()],
            _ => all.split(is_blank).filter(|it| !it.is_empty()).map(<[_]>::to_vec).collect(),
        };
        if parts.len() != self.sections.len() || parts[0].is_empty() {
            let (place, label) = match parts.get(self.sections.len()) {
                Some(extra) => (extra[0], "this begins one too many"),
                None => (
                    parts.iter().flatten().last().copied().unwrap_or(&text.value),
                    "it ends after this",
                ),
            };
            let message = format!(
                "the data must have {}, divided by blank lines",
                count(self.sections.len(), "section")
            );
            return Err(bad(message, &text.span_of(place), label).at(&self.span, "as these say"));
        }
        let mut words = vec![Words::new(); self.columns.len()];
        for (section, lines) in self.sections.iter().zip(parts) {
            self.read_section(section, text, &lines, &mut words)?;
        }
        Ok(words)
    }

    fn read_section<'a>(
        &self,
        section: &Section,
        text: &'a Text,
        lines: &[&'a str],
        words: &mut [Words<'a>],
    ) -> Result<(), Diagnostic> {
        let index = |name: &Name| self.columns.get_index_of(&name.text).expect("a column's name");
        let last = lines[lines.len() - 1];
        if let Some(name) = &section.board {
            let range = offset_in(&text.value, lines[0])..offset_in(&text.value, last) + last.len();
            words[index(name)].push(vec![&text.value[range]]);
            return Ok(());
        }
        let mut searched: Vec<_> =
            section.matches.iter().flat_map(Pattern::holes).map(|it| index(&it.name)).collect();
        searched.sort_unstable();
        searched.dedup();
        let mut unused: Vec<_> = section.line.iter().collect();
        for line in lines.iter().map(|line| line.trim()) {
            let mut fits =
                unused.iter().enumerate().filter_map(|(at, it)| Some((at, it.fit(line).ok()?)));
            let taken = match fits.next() {
                Some((at, taken)) => (unused.remove(at), taken).1,
                None => {
                    searched.iter().for_each(|&column| words[column].push(Vec::new()));
                    for (hole, found) in section.matches.iter().flat_map(|it| it.find_all(line)) {
                        let list = words[index(&hole.name)].last_mut().expect("pushed above");
                        list.extend(split(text, hole, found)?);
                    }
                    // Several patterns may fill one list, which keeps the order of the line.
                    for &column in &searched {
                        words[column]
                            .last_mut()
                            .expect("pushed above")
                            .sort_by_key(|it| it.as_ptr());
                    }
                    read_line(section, &unused, text, line)?
                }
            };
            for (hole, found) in taken {
                words[index(&hole.name)].push(split(text, hole, found)?);
            }
        }
        match unused.first() {
            Some(pattern) => {
                Err(bad("a line is missing", &text.span_of(last), "none up to here fits")
                    .at(&pattern.span, "this pattern"))
            }
            None => Ok(()),
        }
    }
}

/// Reads a line by the first of `lines` that fits. The pattern that gets furthest is the one that was meant.
fn read_line<'p, 'a>(
    section: &'p Section,
    unused: &[&'p Pattern],
    text: &Text,
    line: &'a str,
) -> Result<Taken<'p, 'a>, Diagnostic> {
    if section.lines.is_empty() && !section.matches.is_empty() {
        return Ok(Taken::new());
    }
    if let Some(taken) = section.lines.iter().find_map(|pattern| pattern.fit(line).ok()) {
        return Ok(taken);
    }
    let misfits = unused.iter().copied().chain(&section.lines).filter_map(|it| it.fit(line).err());
    let Some(misfit) = misfits.rev().max_by_key(|misfit| misfit.at) else {
        return Err(bad(
            "a line is left over",
            &text.span_of(line),
            "every pattern of `line` has had its line",
        ));
    };
    let rest = &line[misfit.at..];
    let word = rest.trim_start().split_inclusive(is_gap).next().map_or(line, str::trim_end);
    let label = if rest.is_empty() { "this ends before" } else { "expected" };
    Err(bad("a line fits no pattern", &text.span_of(word), format!("{label} {}", misfit.expected))
        .at(misfit.part, "it fits up to this"))
}

fn split<'a>(text: &Text, hole: &Hole, found: &'a str) -> Result<Vec<&'a str>, Diagnostic> {
    let words = match hole.extent {
        Extent::List => found.split(is_gap).filter(|it| !it.is_empty()).collect(),
        _ => vec![found],
    };
    match words.iter().find(|word| hole.is_integer && word.parse::<i64>().is_err()) {
        Some(word) => {
            Err(bad(format!("`{word}` is not an integer of 64 bits"), &text.span_of(word), "here")
                .at(&hole.name.span, "read for this"))
        }
        None => Ok(words),
    }
}

fn number(word: &str) -> Option<Kind> {
    let fraction = || word.parse().ok().filter(|it: &f64| it.is_finite() && word.contains('.'));
    word.parse().ok().map(Kind::Integer).or_else(|| fraction().map(Kind::Float))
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
    /// Holes of one name add to one list.
    fn check_is_like(&self, other: &Column) -> Result<(), Diagnostic> {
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

    fn check_target(&self) -> Result<(), Diagnostic> {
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
    fn board(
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
