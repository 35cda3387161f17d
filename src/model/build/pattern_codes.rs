//! A pattern as tests and writes of codes, which need no expression.

use fixedbitset::FixedBitSet;

use super::pattern::{Given, Mark, Pattern, Wanted, turned};
use super::pattern_board::PatternBoard;
use crate::lang::pattern::{Cell, Length};
use crate::lang::value::Value;
use crate::reactions::pattern::{
    Code, Equality, MARKS, New, Offset, Rewrite, STILL, Spot, Test, Write,
};

/// A step that is longer is off any board, and could make an offset overflow.
const LONGEST_STEP: i64 = 1 << 20;

/// Each cell's spot, and whether each segment follows a gap. `None` if a run or a gap shifts cells.
fn spots(pattern: &Pattern, direction: Offset) -> Option<(Vec<Option<Spot>>, Vec<bool>)> {
    let (cells, across) = (&pattern.before, turned(direction));
    let (mut spots, mut follows_gap, mut col) = (Vec::new(), Vec::new(), 0);
    for (at, cell) in cells.iter().enumerate() {
        let is_beside = |it: &&Cell| it.part == cell.part;
        let previous = cells[..at].last().filter(is_beside);
        let is_inner = [previous, cells.get(at + 1).filter(is_beside)]
            .iter()
            .all(|it| it.is_some_and(|it| !it.is_gap()));
        match cell.length {
            Some(Length::Gap) if is_inner && pattern.after.get(at).is_none_or(Cell::is_gap) => {
                spots.push(None)
            }
            Some(_) => return None,
            None => {
                follows_gap.extend(previous.is_none_or(Cell::is_gap).then_some(previous.is_some()));
                col = if previous.is_some_and(|it| it.row == cell.row) { col + 1 } else { 0 };
                let row = cell.row as i64;
                let offset =
                    (direction.0 * col + across.0 * row, direction.1 * col + across.1 * row);
                spots.push(Some(Spot { segment: follows_gap.len() - 1, offset }));
            }
        }
    }
    Some((spots, follows_gap))
}

/// `None` if it needs an expression, or its marks do not suit the direction.
pub fn in_codes(pattern: &Pattern, board: &PatternBoard, direction: Offset) -> Option<Rewrite> {
    let direction = (
        direction.0.clamp(-LONGEST_STEP, LONGEST_STEP),
        direction.1.clamp(-LONGEST_STEP, LONGEST_STEP),
    );
    let (spots, follows_gap) = spots(pattern, direction)?;
    let spot = |cell: usize| spots[..cell].iter().flatten().count();
    let marks_of = |layer: usize| board.layers.len() + layer;
    let code = |layer: usize, value: &Value| {
        Some(board.layers[layer].variable.domain.encode(value)? as Code)
    };
    let set = |layer: usize, values: &[Value]| {
        let mut set =
            FixedBitSet::with_capacity(board.layers[layer].variable.domain.code_count() as usize);
        set.extend(values.iter().filter_map(|it| code(layer, it)).map(usize::from));
        set
    };
    let mark_set = |mark: Mark| {
        let mut set = FixedBitSet::with_capacity(MARKS.len());
        mark.code(direction).map(|it| set.insert(it.into())).map(|()| set)
    };
    if direction == (0, 0) && follows_gap.contains(&true) {
        return None;
    }

    let (mut tests, mut equalities) = (Vec::new(), Vec::new());
    for demand in &pattern.demands {
        let mut options = match &demand.wanted {
            Wanted::Among(choice) => {
                Vec::from_iter(choice.iter().map(|(&layer, values)| (layer, set(layer, values))))
            }
            &Wanted::Marked(layer, mark) => vec![(marks_of(layer), mark_set(mark)?)],
            &Wanted::Named(layer, _, earlier) => {
                let earlier = earlier
                    .filter(|&it| pattern.before[it].part == pattern.before[demand.cell].part)?;
                pattern.bindings.iter().find(|it| it.1 == earlier && it.2 == layer)?;
                equalities.push(Equality {
                    spots: [earlier, demand.cell].map(spot),
                    layer,
                    is_wanted: !demand.is_negated,
                });
                continue;
            }
        };
        options.iter_mut().filter(|_| demand.is_negated).for_each(|it| it.1.toggle_range(..));
        tests.push(Test { spot: spot(demand.cell), options });
    }
    // A cell that is like another passes the same tests, which spares most comparisons.
    for equality in equalities.iter().filter(|it| it.is_wanted) {
        let is_of_first = |it: &&Test| {
            it.spot == equality.spots[0]
                && matches!(it.options[..], [(layer, _)] if layer == equality.layer)
        };
        let alike = tests
            .iter()
            .filter(is_of_first)
            .map(|it| Test { spot: equality.spots[1], ..it.clone() });
        tests.extend(Vec::from_iter(alike));
    }
    let writes = pattern.changes.iter().map(|change| {
        let (layer, marks) = (change.layer, marks_of(change.layer));
        let (layer, over, new) = match &change.given {
            Given::Value(value) => (layer, None, New::Code(code(layer, value)?)),
            &Given::Copy(cell) => (layer, None, New::Copy(spot(cell))),
            Given::Outer(_) => return None,
            Given::Removal(values) => {
                let blank = board.layers[layer].variable.blank.as_ref()?;
                (layer, Some(set(layer, values)), New::Code(code(layer, blank)?))
            }
            Given::Mark(mark) => (marks, None, New::Code(mark.code(direction)?)),
            &Given::Stop(mark) => (marks, Some(mark_set(mark)?), New::Code(STILL)),
        };
        Some(Write { spot: spot(change.cell), layer, over, new })
    });
    let writes = writes.collect::<Option<_>>()?;
    Some(Rewrite {
        direction,
        spots: spots.into_iter().flatten().collect(),
        follows_gap,
        tests,
        equalities,
        writes,
    })
}
