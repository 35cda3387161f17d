//! The serde types of `[input]`. Their comments become the schema's descriptions.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::scalars::{Formula, Lines};

/// How instances are given from outside the file.
#[derive(Deserialize, JsonSchema, Default)]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// The layout of the data for `--input`, such as `n m map[n, m]` or `map[*, *]`, or several that it may have.
    pub read: Option<Lines>,
    /// The kind of file that `--input` reads.
    #[serde(default)]
    pub format: DataFormat,
    /// Characters in the data that count as white space.
    pub ignore: Option<String>,
    /// Whether a board may have lines drawn round it and across it, or brackets and quotes.
    #[serde(default)]
    pub framed: bool,
    /// Whether a list, and each row of a grid, must not run over the end of a line or share it.
    #[serde(default)]
    pub whole_rows: bool,
    /// Lets a line have other fields beside the instance. These are the names that its column may have in a header.
    pub column: Option<Lines>,
    /// What the data may call each param or variable, beside its own name. Those under `_` are passed over.
    #[serde(default)]
    pub names: IndexMap<String, Lines>,
    /// Where XML has each param or variable, such as `level/row/cell`. The first step is an instance.
    #[serde(default)]
    pub xml: IndexMap<String, String>,
    /// A condition that holds if the right layout of `read` was taken. It is not asked of data that names its values.
    pub fits: Option<Formula>,
    /// The example that a refusal of data shows. By default, the file's own values.
    pub expected: Option<String>,
    /// Patterns that each fit one line, such as `from {first} to {last}`. Each hole gives a single value.
    pub line: Option<Lines>,
    /// Patterns for any number of lines, such as `Room {name} holds {gold}`. Each hole gives a list.
    pub lines: Option<Lines>,
    /// Patterns to look for within each line. Each hole gives a list for every line.
    pub matches: Option<Lines>,
    /// For data whose parts are divided by blank lines, how each is read.
    #[serde(default)]
    pub sections: Vec<Section>,
    /// Data to use when there is no `--input`. It makes a param of each hole that is not one.
    pub example: Option<String>,
    /// The param or variable that `--start` replaces.
    pub main: Option<String>,
}

/// A part of the data, up to a blank line.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Section {
    /// Patterns that each fit one line. Each hole gives a single value.
    pub line: Option<Lines>,
    /// Patterns for any number of lines. Each hole gives a list.
    pub lines: Option<Lines>,
    /// Patterns to look for within each line. Each hole gives a list for every line.
    pub matches: Option<Lines>,
    /// In place of patterns, the param or variable that takes the whole section as a board.
    pub board: Option<String>,
}

/// `values` is numbers and boards in a row; `xsb` is a collection of levels; `movingai` is a `.scen` file with its maps; `tsplib` is a table of distances.
#[derive(Deserialize, JsonSchema, Default, Clone, Copy)]
#[serde(rename_all = "lowercase")]
pub enum DataFormat {
    #[default]
    Values,
    Xsb,
    Movingai,
    Tsplib,
}
