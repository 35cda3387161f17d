//! Tells titles and remarks from data.

use super::layout::Layout;
use super::values::Values;
use crate::spec::Drawing;
use crate::spec::board::Shape;

const LONGEST_WORD: usize = 24;

/// Whether a line looks like a title. It is one only if it is no instance, too.
pub fn reads_as_title(line: &str, layout: &Layout) -> bool {
    let (board, line) = (layout.first_board(), line.trim());
    let values = Values::new(line, layout);
    let is_numbering = line.strip_prefix('#').is_some_and(|it| it.trim().parse::<u32>().is_ok());
    let is_name = line.len() > 2 && line == layout.ways[0][0].read.name.text;
    if line.starts_with("```")
        || (is_name && board.has_one_character_cells && !line.chars().all(|it| board.has_sign(it)))
        || (line.starts_with('#') && board.is_numeric && !board.has_sign('#'))
        || (is_numbering && board.has_letters && !board.keeps_spaces() && !layout.has_open_size)
    {
        return true;
    }
    if line.matches(char::is_alphabetic).nth(2).is_none()
        || board.keeps_spaces() && board.has_letters
    {
        return false;
    }
    let first = values.clone().next().unwrap_or_default();
    let is_remark = ["#", "//"].contains(&first) || line.starts_with("; ");
    match board.shape {
        _ if layout.has_open_size && !board.is_numeric => false,
        _ if !board.has_letters => is_remark || is_prose(values, board),
        // Among rows of letters, a title is made of words that could not be rows.
        Some(Shape::Grid(rows, cols)) if board.has_one_character_cells && layout.has_fixed_size => {
            let lengths = || values.clone().map(|value| value.chars().count());
            let is_near = |length: usize| length.abs_diff(cols) <= 1;
            lengths().any(|length| length > 1)
                && (is_remark
                    || (lengths().all(|length| 2 * length < rows * cols)
                        && (lengths().count() > 1 || !lengths().all(is_near))))
        }
        _ => false,
    }
}

/// Whether at least half the values are words, and none is most of a board.
fn is_prose(values: Values, board: Drawing) -> bool {
    let is_cell = |it: char| it.is_ascii_digit() || it == '.' || board.has_sign(it);
    let is_word = |value: &&str| {
        value.contains(char::is_alphabetic)
            && value.len() <= LONGEST_WORD
            && !value.chars().all(is_cell)
    };
    let cells = board.shape.map_or(0, Shape::cell_count).max(9);
    let is_board =
        |value: &str| board.has_one_character_cells && 2 * value.matches(is_cell).count() > cells;
    let begins_with_number = values.rest.starts_with(|it: char| it.is_ascii_digit() || it == '-');
    2 * values.clone().filter(is_word).count()
        >= values.clone().count() + usize::from(begins_with_number)
        && !values.clone().any(is_board)
}

/// Whether a line above rows of symbols is a title: it has a word, and is not spaced as they are.
pub fn stands_over_rows(line: &str, next: Option<&str>, board: Drawing) -> bool {
    let words = |line: &str| line.split_whitespace().count();
    let is_word = |word: &str| {
        let letters = word.trim_end_matches([':', ',', '.']);
        letters.len() > 2
            && letters.chars().all(char::is_alphabetic)
            && letters.contains(char::is_lowercase)
    };
    let is_like_next = next.is_some_and(|next| match words(next) {
        1 => words(line) == 1,
        _ if board.has_sign(' ') || board.keeps_spaces() => next.trim().len() == line.trim().len(),
        count => count == words(line) || board.pads && next.split_whitespace().any(is_word),
    });
    words(line) > 1
        && line.split_whitespace().any(is_word)
        && board.has_one_character_cells
        && !is_like_next
}
