//! Data whose lines are read by patterns, into a column for each hole.

use std::sync::Arc;

use indexmap::IndexMap;

use super::columns::{Column, Form, Target, Words};
use super::found::{Found, bad};
use super::pattern::{Extent, Hole, Pattern, Taken, is_gap};
use crate::lang::syntax::Name;
use crate::model::build::Replacement;
use crate::source::wording::{count, suggest};
use crate::source::{Code, Diagnostic, Span, Text, offset_in};
use crate::spec::{Document, Lines, Node};

pub struct Records {
    span: Span,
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
                    column
                        .tree(text, (&self.columns, &words), are_symbols)
                        .map(|it| Replacement::Tree(Arc::new(it)))
                }
            };
            Some(value.map(|value| (column.name.clone(), value)))
        });
        values.collect()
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
