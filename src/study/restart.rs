//! A state written as the replacements that make it a puzzle's start.

use crate::search::stop::Stop;
use crate::solver::{Options, Puzzle, State, Value, on_large_stack};
use crate::source::wording::printable;
use crate::spec::board::is_separator;
use crate::spec::{Split, Variable};

/// The name of a param or a variable, and a value as [`Puzzle::set`] takes it.
pub type Setting = (String, String);

impl Puzzle {
    /// For each variable, the name and the value that [`set`](Self::set) takes to start from `state`.
    pub fn settings(&self, state: &State) -> Vec<(String, String)> {
        let variables = self.document.file.state.values();
        let written = state.iter().zip(variables).map(|((name, value), variable)| {
            (name.to_owned(), drawing(value, variable).unwrap_or_else(|| array(value)))
        });
        written.collect()
    }

    /// The same as `--set` options, quoted for a shell.
    pub fn arguments(&self, state: &State) -> String {
        Puzzle::arguments_for(&self.settings(state))
    }

    /// Any names and values as `--set` options, quoted for a shell.
    pub fn arguments_for(settings: &[Setting]) -> String {
        let options = settings.iter().map(|(name, value)| {
            let setting = printable(&format!("{name}={value}")).into_owned();
            format!("--set '{}'", setting.replace('\'', r"'\''"))
        });
        options.collect::<Vec<_>>().join(" ")
    }

    /// The puzzle with another start, given as a user would give it.
    pub fn starting_from(&self, state: &State) -> Puzzle {
        self.with_settings(&self.settings(state))
    }

    /// The puzzle with some params or starts replaced, whatever has replaced them before.
    pub fn with_settings(&self, settings: &[Setting]) -> Puzzle {
        let (file, mut puzzle) = (&self.document.file, self.with_start_resolved());
        let is_main = |(name, _): &Setting| {
            file.input.main.as_ref().map_or(file.state.contains_key(name), |main| main == name)
        };
        puzzle.replacements.scramble = None;
        puzzle.replacements.start.take_if(|_| settings.iter().any(is_main));
        for (name, value) in settings {
            puzzle.replacements.named.retain(|it| it.0.text != *name);
            puzzle.set(name, value);
        }
        puzzle
    }

    /// A start that is read as data may give params too, which this names.
    pub(super) fn with_start_resolved(&self) -> Puzzle {
        let read = |_| self.with_start_read(&Options::default(), &Stop::default()).0;
        let as_data = on_large_stack(|| self.replacements.start.as_ref().and_then(read));
        as_data.unwrap_or_else(|| self.clone())
    }

    /// The puzzle without what has replaced its variables' starts.
    pub(super) fn without_starts(&self) -> Puzzle {
        let (file, mut puzzle) = (&self.document.file, self.with_start_resolved());
        let is_main_a_param =
            file.input.main.as_ref().is_some_and(|it| file.params.contains_key(it));
        puzzle.replacements.scramble = None;
        puzzle.replacements.start.take_if(|_| !is_main_a_param);
        puzzle.replacements.named.retain(|(name, _)| !file.state.contains_key(&name.text));
        puzzle
    }
}

/// `1 2 3/4 5 6`, unless that would be read as something else.
fn drawing(value: &Value, variable: &Variable) -> Option<String> {
    if value.rows().concat().iter().any(|it| matches!(it, Value::Set(_) | Value::Tuple(_))) {
        return Some(expression(value));
    }
    let Value::List(_) = value else { return Some(word(value)) };
    let is_plain = |cell: &Value| {
        let word = word(cell);
        let has_syntax = word.is_empty()
            || word.starts_with(['@', '['])
            || word.contains(|c: char| is_separator(c) || c == '/' || c.is_control());
        matches!(cell, Value::Cell(..) | Value::Direction(..))
            || !(has_syntax || variable.legend.contains_key(&word))
    };
    let rows = value.rows();
    let row = |row: &&[Value]| row.iter().map(word).collect::<Vec<_>>().join(" ");
    // Without a space in it, a word might be cut into characters.
    (variable.split != Some(Split::Chars)
        && rows.iter().all(|row| row.len() > 1 && row.iter().all(is_plain)))
    .then(|| rows.iter().map(row).collect::<Vec<_>>().join("/"))
}

/// No board can draw a set or a tuple.
pub(super) fn expression(value: &Value) -> String {
    let all = |items: &[Value]| items.iter().map(|it| expression(it) + ",").collect::<String>();
    match value {
        Value::List(items) => format!("[{}]", all(items)),
        Value::Tuple(fields) => format!("({})", all(fields)),
        Value::Set(members) => format!("set([{}])", all(members)),
        Value::Symbol(_) => array(value),
        Value::Direction(row, col) => format!("({row},{col})"),
        _ => value.to_string(),
    }
}

pub(super) fn array(value: &Value) -> String {
    match value {
        Value::List(items) if matches!(items[..], [Value::Cell(..) | Value::Direction(..), ..]) => {
            items.iter().map(word).collect::<Vec<_>>().join(" ")
        }
        Value::List(items) => {
            format!("[{}]", items.iter().map(array).collect::<Vec<_>>().join(", "))
        }
        Value::Symbol(name) => serde_json::Value::from(name.as_str()).to_string(),
        _ => word(value),
    }
}

/// One cell. A position is two numbers.
pub(super) fn word(cell: &Value) -> String {
    match cell {
        Value::Cell(row, col) | Value::Direction(row, col) => format!("{row},{col}"),
        _ => cell.to_string(),
    }
}
