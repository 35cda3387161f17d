//! `column`: a line is a record, and the instance is one of its fields.

use crate::source::offset_in;
use crate::spec::spreadsheet::{DELIMITERS, fields};

/// A column that a header names.
#[derive(Clone, Copy)]
pub struct Column {
    delimiter: char,
    index: usize,
}

impl Column {
    /// `None` unless `line` is a header with one of these names.
    pub fn named(line: &str, names: &[String]) -> Option<Column> {
        DELIMITERS.into_iter().filter(|&it| line.contains(it)).find_map(|delimiter| {
            let index = names.iter().find_map(|name| {
                fields(line, delimiter).position(|field| field.eq_ignore_ascii_case(name))
            })?;
            Some(Column { delimiter, index })
        })
    }

    pub fn field(self, line: &str) -> Option<&str> {
        fields(line, self.delimiter).nth(self.index).filter(|field| !field.is_empty())
    }
}

/// How many delimiters stand before `part`, which was sliced from `line`.
pub fn delimiters_before(line: &str, part: &str) -> usize {
    delimiters(&line[..offset_in(line, part)])
}

pub fn delimiters(line: &str) -> usize {
    line.matches(DELIMITERS).count()
}
