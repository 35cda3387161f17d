//! What programs and people put round and between the cells of a board, and is no cell itself.

use super::board::{Shape, is_separator};
use super::drawing::Drawing;
use crate::source::{Code, Diagnostic, Text};

/// Joining two files leaves the mark of the second in the middle.
const BYTE_ORDER_MARK: char = '\u{feff}';

/// Whether a field could be one number, as `1,900` could.
pub fn has_thousands(field: &str) -> bool {
    let groups = Vec::from_iter(field.trim_start_matches('-').split(','));
    groups.len() > 1
        && groups.iter().all(|it| it.parse::<u64>().is_ok())
        && groups[0].len() <= 3
        && groups[1..].iter().all(|it| it.len() == 3)
}

pub fn number_with_comma(text: &Text, field: &str) -> Diagnostic {
    Diagnostic::new(Code::Input, "a number has a comma")
        .at(&text.span_of(field), "this may be one value or several")
        .help("write a number as `1900` or `1.9`, and a list as `1 9`")
}

impl Drawing {
    /// `text` with spaces over its punctuation, or with `/` where that ends a row.
    pub(super) fn without_punctuation(self, text: &Text) -> Result<Text, Diagnostic> {
        let rows = || text.value.lines().map(str::trim).filter(|it| !it.is_empty());
        let is_list_of_numbers = self.is_numeric && matches!(self.shape, Some(Shape::List(_)));
        let spaced = rows().filter(|it| is_list_of_numbers && it.contains(char::is_whitespace));
        if let Some(field) = spaced.flat_map(str::split_whitespace).find(|it| has_thousands(it)) {
            return Err(number_with_comma(text, field));
        }
        if self.has_rows_between_semicolons(&text.value) {
            let mut rows = text.part(text.value.trim_end().trim_end_matches(';'));
            rows.value = rows.value.replace(';', "/").into();
            return Ok(rows);
        }
        let are_letters =
            self.has_one_character_cells && self.split.is_none() && !self.has_sign(' ');
        // Among symbols a sign may be a cell, unless every row has it just where punctuation would be.
        let is_punctuation = |sign: char, row: &str| {
            let is_bare = |it: &str| !it.contains(sign) && !it.contains(is_separator);
            match sign {
                '"' | '\'' => {
                    row.strip_prefix(sign).and_then(|it| it.strip_suffix(sign)).is_some_and(is_bare)
                }
                _ => {
                    row.strip_suffix(sign).is_some_and(is_bare)
                        || sign == ';' && row.split(sign).all(|it| it.trim().chars().count() <= 1)
                }
            }
        };
        let mut hidden = vec![';', '"', '\'', ','];
        hidden.retain(|&sign| match self.is_numeric {
            true => ";\"".contains(sign),
            false => are_letters && rows().all(|row| is_punctuation(sign, row)),
        });
        hidden.retain(|&sign| !self.has_sign(sign));
        Ok(text
            .masked(|_, it| hidden.contains(&it) || it == BYTE_ORDER_MARK && !self.keeps_spaces()))
    }

    /// As in `1 2; 3 4`.
    pub(super) fn has_rows_between_semicolons(self, text: &str) -> bool {
        let is_joined = self.has_one_character_cells && !self.is_numeric;
        let length = |row: &str| match row.split(is_separator).filter(|it| !it.is_empty()).count() {
            1 if is_joined => row.trim().chars().count(),
            words => words,
        };
        let line = text.trim().trim_end_matches(';');
        matches!(self.shape, Some(Shape::Grid(..)))
            && !self.has_sign(';')
            && !self.keeps_spaces()
            && line.contains(';')
            && !line.contains(['\n', '/'])
            && line.split(';').all(|row| length(row) > 1)
    }
}
