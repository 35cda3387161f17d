//! A board that is no rectangle, drawn without the cells round it.

use std::sync::Arc;

use super::board::{Board, PADDING, check_size, is_separator, range_in};
use crate::source::{Diagnostic, Text};

/// Each sign stays in its column. Where the rows are staggered, as in a triangle, they begin at the
/// left. `None` unless the signs are evenly spaced, so that a gap inside a row is never filled.
pub fn read_outline(text: &Text) -> Option<Result<Board, Diagnostic>> {
    let lines = Vec::from_iter(text.value.lines().filter(|it| it.contains(|c| !is_separator(c))));
    let signs = |line| {
        let columns = str::matches(line, |_| true).enumerate();
        Vec::from_iter(columns.filter(|(_, sign)| !sign.starts_with(is_separator)))
    };
    let rows = Vec::from_iter(lines.iter().map(|line| signs(*line)));
    let mut steps = rows.iter().flat_map(|row| row.windows(2).map(|pair| pair[1].0 - pair[0].0));
    let pitch = steps.next()?;
    if rows.len() == 1 || steps.any(|step| step != pitch) {
        return None;
    }
    let margin = rows.iter().map(|row| row[0].0).min()?;
    let is_staggered = rows.iter().any(|row| (row[0].0 - margin) % pitch != 0);
    let indent = |column: usize| if is_staggered { 0 } else { (column - margin) / pitch };
    let widest = rows.iter().map(|row| indent(row[0].0) + row.len()).max()?;
    let placed = lines.iter().zip(&rows).map(|(line, row)| {
        let before = std::iter::repeat_n(PADDING, indent(row[0].0));
        (text.span_of(line), before.chain(row.iter().map(|it| range_in(text, it.1))).collect())
    });
    Some(
        check_size(widest.saturating_mul(rows.len()), &text.content())
            .and_then(|()| Board::stacked(&Arc::new(text.clone()), &Vec::from_iter(placed), true)),
    )
}
