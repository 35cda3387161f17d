//! Signs that a replacement keeps apart, and that the puzzle would read as one value.

use super::Builder;
use super::cells::{Alphabet, is_blank_sign};
use crate::lang::check::Checked;
use crate::lang::value::Value;
use crate::model::Unknown;
use crate::source::{Code, Diagnostic};
use crate::spec::DataFormat;
use crate::spec::board::Board;

/// A word says what it means, and so does a space.
fn is_sign(cell: &str) -> bool {
    cell.chars().count() == 1 && cell != " "
}

/// If the sign of an unknown cell is a number, and `board` has another sign for those beside it, the
/// number is a value. Unknown cells then hold the number below it.
pub fn tell_number_from_unknown(alphabet: &mut Alphabet, board: &Board) {
    let Some(sign) = alphabet.unknown.clone() else { return };
    let Some(below) = sign.parse().ok().and_then(|it: i64| it.checked_sub(1)) else { return };
    let is_other =
        |cell| cell != sign && (is_blank_sign(cell) || alphabet.renamed(cell, board) == sign);
    if board.cells().any(|cell| cell == sign) && board.cells().any(is_other) {
        for meaning in alphabet.legend.values_mut().filter(|it| **it == sign) {
            *meaning = below.to_string();
        }
        alphabet.unknown = Some(below.to_string());
    }
}

impl Builder<'_> {
    /// Refuses a `board` in which two signs have come to one of the `cells`' values. They may only if
    /// the file's own board has both, or a published format gives their meaning.
    pub(super) fn check_spellings(
        &mut self,
        board: &Board,
        cells: &Value,
        alphabet: &Alphabet,
        own: Option<&Board>,
    ) -> Checked<()> {
        if alphabet.ty.is_cell() || !matches!(self.document.file.input.format, DataFormat::Values) {
            return Ok(());
        }
        let is_own = |sign: &str| own.is_some_and(|own| own.cells().any(|it| it == sign));
        let mut seen = foldhash::HashSet::default();
        let mut firsts = Vec::<(usize, Value)>::new();
        for (index, (sign, value)) in board.cells().zip(cells.cells()).enumerate() {
            if !is_sign(sign) || !seen.insert(sign) {
                continue;
            }
            let Some(&(first, _)) = firsts.iter().find(|it| it.1 == value) else {
                firsts.push((index, value));
                continue;
            };
            let other = board.cell(first);
            if is_own(sign) && is_own(other) {
                continue;
            }
            let shown = (value != Unknown::MARK)
                .then(|| self.checker.symbols.show(&value, &alphabet.ty))
                .filter(|shown| Some(shown) != alphabet.blank.as_ref());
            let meaning =
                shown.map_or("an empty cell".to_owned(), |it| format!("the value `{it}`"));
            let mut signs = [sign, other];
            signs.sort_by_key(|it| !it.contains(char::is_alphanumeric));
            let [one, another] = signs;
            let message =
                format!("both `{one}` and `{another}` mean {meaning} of `{}`", alphabet.owner);
            return self.fail(
                Diagnostic::new(Code::Ambiguous, message)
                    .at(&board.cell_span(index), "this sign")
                    .at(&board.cell_span(first), "would be read like this one")
                    .help(
                        "if they differ, give one of them another sign; if not, write them alike",
                    ),
            );
        }
        Ok(())
    }
}
