//! Starts written as data for `--input`.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::restart::{Setting, word};
use crate::input::{Entry, Layout, evaluate};
use crate::lang::types::Type;
use crate::model::Model;
use crate::solver::{Options, Puzzle, State, Value, on_large_stack};
use crate::source::{Code, Diagnostic, Error};
use crate::spec::{DataFormat, Param, Split};

/// A grid that takes more characters than this has a line for each row.
const LONGEST_LINE: usize = 100;

impl Puzzle {
    /// Data that [`instances`](Self::instances) reads back as these starts. It is an error if the
    /// file's `[input]` cannot say them.
    pub fn data(&self, starts: &[State]) -> Result<String, Error> {
        self.data_for(&Vec::from_iter(starts.iter().map(|it| self.settings(it))))
    }

    /// The same for instances that may differ in their params too.
    pub fn data_for(&self, instances: &[Vec<Setting>]) -> Result<String, Error> {
        let refusal = |why: &str| {
            Diagnostic::new(Code::Usage, "these starts cannot be written as data for `--input`")
                .help(why)
                .help("write them as options, with `--format set`")
        };
        on_large_stack(|| {
            let layout = Layout::of(&self.document, &self.replacements)
                .ok_or_else(|| refusal("the file has no `read` in `[input]`"))??;
            if !matches!(layout.format, DataFormat::Values) {
                return Err(refusal("only the format `values` can be written").into());
            }
            let (mut texts, mut wanted) = (Vec::new(), Vec::new());
            for settings in instances {
                let (model, _) = self.with_settings(settings).any_model(&Options::default())?;
                texts.push(self.written(&layout, &model, &State::of_start(&model)));
                wanted.push(self.instance_of(&model));
            }
            let texts: Option<Vec<_>> = texts.into_iter().collect();
            let data = texts.map(|texts| {
                let has_several_lines = texts.first().is_some_and(|it| it.lines().count() > 1);
                texts.join(if has_several_lines { "\n" } else { "" })
            });
            data.filter(|data| {
                wanted.is_empty()
                    || self.read_back(&layout, data).is_some_and(|read| read == wanted)
            })
            .ok_or_else(|| {
                refusal("`[input] read` does not give every variable that differs").into()
            })
        })
    }

    /// Examples of what may replace its `start`, its `params` and its `data`, each after that name.
    pub fn examples(&self) -> IndexMap<&'static str, String> {
        let Ok((model, _)) = on_large_stack(|| self.any_model(&Options::default())) else {
            return IndexMap::new();
        };
        let file = &self.document.file;
        let params =
            file.params.keys().zip(&model.params).filter_map(|(name, value)| match value {
                Some(crate::lang::value::Value::Int(value)) => Some(format!("{name}={value}\n")),
                _ => None,
            });
        let board = on_large_stack(|| self.variation()).ok().flatten();
        let board = board.filter(|it| file.input.main.as_ref().is_none_or(|main| *main == it.name));
        let examples = [
            ("start", board.map(|it| it.setting(&it.cells).1)),
            ("params", Some(params.collect())),
            ("data", self.data_for(&[Vec::new()]).ok()),
        ];
        examples.into_iter().filter_map(|(name, text)| Some((name, text?))).collect()
    }

    /// The start, and the params that are boards.
    fn instance_of(&self, model: &Model) -> (State, Vec<Value>) {
        let params = model.params.iter().take(self.document.file.params.len()).flatten();
        let boards = params.filter(|it| matches!(it, crate::lang::value::Value::Seq(_)));
        (
            State::of_start(model),
            boards.map(|it| Value::new(it, &Type::Int, &model.symbols)).collect(),
        )
    }

    fn read_back(&self, layout: &Layout, data: &str) -> Option<Vec<(State, Vec<Value>)>> {
        // The data takes the place of any option that gave a board.
        let is_read = |name: &str| {
            layout.ways[0].iter().any(|it| it.read.name.text == name && !it.read.sizes.is_empty())
        };
        let mut puzzle = self.without_starts();
        puzzle
            .replacements
            .start
            .take_if(|_| self.document.file.input.main.as_deref().is_some_and(is_read));
        puzzle.replacements.named.retain(|(name, _)| !is_read(&name.text));
        let instances = puzzle.instances("", data.as_bytes()).ok()?;
        instances
            .map(|it| Some(self.instance_of(&it.ok()?.any_model(&Options::default()).ok()?.0)))
            .collect()
    }

    fn written(&self, layout: &Layout, model: &Model, start: &State) -> Option<String> {
        let value_of = |entry: &Entry| {
            let name = &entry.read.name.text;
            start.get(name).cloned().or_else(|| {
                let value = model.params.get(self.document.file.params.get_index_of(name)?)?;
                Some(Value::new(value.as_ref()?, &Type::Int, &model.symbols))
            })
        };
        let values: Vec<_> = layout.ways[0].iter().map(value_of).collect();
        let integers = integers(layout, &values);
        let (mut lines, mut words) = (Vec::new(), Vec::new());
        for (entry, value) in layout.ways[0].iter().zip(&values) {
            let name = entry.read.name.text.as_str();
            match value {
                Some(board @ Value::List(_)) => match self.rows(name, board, entry) {
                    (rows, false) if rows.len() == 1 || rows.concat().len() <= LONGEST_LINE => {
                        words.extend(rows)
                    }
                    (rows, _) => {
                        lines.extend(
                            (!words.is_empty()).then(|| std::mem::take(&mut words).join(" ")),
                        );
                        lines.extend(rows);
                    }
                },
                Some(scalar) => words.push(word(scalar)),
                None => {
                    let known = |name: &str| integers.get(name).copied();
                    let cells: Option<i64> =
                        entry.read.sizes.iter().map(|it| evaluate(it, &known)).product();
                    words.extend((0..cells?).map(|_| known(name).unwrap_or(0).to_string()));
                }
            }
        }
        lines.extend((!words.is_empty()).then(|| words.join(" ")));
        Some(lines.join("\n") + "\n")
    }

    /// A board's rows, and whether every character of them is a cell.
    fn rows(&self, name: &str, board: &Value, entry: &Entry) -> (Vec<String>, bool) {
        let file = &self.document.file;
        let legend = match file.params.get(name) {
            Some(Param::Drawn(param)) => Some(&param.legend),
            _ => file.state.get(name).map(|variable| &variable.legend),
        };
        let is_chars = entry.target.is_some_and(|it| it.split == Some(Split::Chars));
        let cell = |cell: &Value| {
            let word = word(cell);
            let glyph = legend.into_iter().flatten().find(|(_, meaning)| meaning.written() == word);
            glyph.filter(|_| is_chars).map_or(word, |(glyph, _)| glyph.clone())
        };
        let row = |row: &[Value]| {
            row.iter().map(cell).collect::<Vec<_>>().join(if is_chars { "" } else { " " })
        };
        (board.rows().into_iter().map(row).collect(), is_chars)
    }
}

/// The params, and for each local integer a value that makes the sizes come out right.
fn integers<'a>(layout: &'a Layout, values: &[Option<Value>]) -> HashMap<&'a str, i64> {
    let mut known: HashMap<_, _> =
        layout.params.iter().map(|(name, &value)| (name.as_str(), value)).collect();
    let locals: Vec<_> = layout.ways[0]
        .iter()
        .filter(|it| it.target.is_none())
        .map(|it| it.read.name.text.as_str())
        .collect();
    for (entry, board) in layout.ways[0].iter().zip(values) {
        let Some(rows) = board.as_ref().map(Value::rows) else { continue };
        let (height, width) = (rows.len() as i64, rows[0].len() as i64);
        let actual =
            if entry.read.sizes.len() == 2 { vec![height, width] } else { vec![height * width] };
        for (size, actual) in entry.read.sizes.iter().zip(actual) {
            let mut guesses = locals
                .iter()
                .flat_map(|&local| (0..=2 * actual + 2).map(move |guess| (local, guess)));
            let with = |guess: Option<(&str, i64)>| {
                evaluate(size, &|name| {
                    known.get(name).copied().or(guess.filter(|it| it.0 == name).map(|it| it.1))
                })
            };
            let found = with(None)
                .is_none()
                .then(|| guesses.find(|&guess| with(Some(guess)) == Some(actual)));
            known.extend(found.flatten());
        }
    }
    known
}
