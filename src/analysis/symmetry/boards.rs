//! Guesses how the variables lie on a board, and so what its turns and reflections do to a state.

use super::normal_form::MOST_VALUES;
use super::permutation::Permutation;
use crate::task::Variable;

/// Rows and columns.
type Size = (usize, usize);

/// A bit each for reflecting the columns, reflecting the rows, and first swapping the two.
#[derive(Clone, Copy)]
struct Way(usize);

/// One reading of the variables.
pub struct Board {
    /// A variable that lies on it.
    pub name: String,
    /// The slots that hold where each piece is.
    pub positions: Vec<Vec<usize>>,
    pub turns: Vec<Permutation>,
}

/// What is taken to be a position, beside variables that hold cells.
#[derive(Clone)]
enum Numbers {
    Nothing,
    /// Those with a code for each cell of the board, row by row.
    Indices,
    /// These pairs of slots are a row and a column.
    Coordinates(Vec<[usize; 2]>),
}

impl Way {
    fn cell(self, (rows, cols): Size, (row, col): Size) -> Size {
        let (row, col) = if self.0 & 4 == 0 { (row, col) } else { (col, row) };
        let reflected = |bit, at, count: usize| if self.0 & bit == 0 { at } else { count - 1 - at };
        (reflected(2, row, rows), reflected(1, col, cols))
    }

    fn index(self, size: Size, at: usize) -> usize {
        let (row, col) = self.cell(size, (at / size.1, at % size.1));
        row * size.1 + col
    }

    fn suits(self, (rows, cols): Size) -> bool {
        self.0 & 4 == 0 || rows == cols
    }
}

fn grid(variable: &Variable) -> Option<Size> {
    variable.cols.and_then(|cols| Some((variable.len.checked_div(cols)?, cols)))
}

/// The box around the cells that a variable may hold, if it holds cells.
fn cell_box(variable: &Variable) -> Option<Size> {
    let gaps = variable.gaps.as_ref().filter(|_| variable.code_count <= MOST_VALUES)?;
    Some((((variable.code_count - 1) >> gaps.col_bits) as usize + 1, gaps.cols as usize))
}

fn is_number(variable: &Variable) -> bool {
    variable.gaps.is_none() && (3..=MOST_VALUES).contains(&variable.code_count)
}

/// The rectangles of an area, the squarest first.
fn rectangles(area: usize) -> Vec<Size> {
    let rows = (1..area).filter(|rows| area.is_multiple_of(*rows));
    let mut all = Vec::from_iter(rows.map(|rows| (rows, area / rows)));
    all.sort_by_key(|&(rows, cols)| rows.abs_diff(cols));
    all
}

/// The likeliest first.
pub fn readings(variables: &[Variable]) -> impl Iterator<Item = Board> {
    let mut all = Vec::new();
    let mut add = |variable: &Variable, size: Size, numbers: Numbers| {
        let is_same = |(_, known, kind): &(_, Size, Numbers)| {
            *known == size
                && matches!(
                    (kind, &numbers),
                    (Numbers::Nothing, Numbers::Nothing) | (Numbers::Indices, Numbers::Indices)
                )
        };
        if !all.iter().any(is_same) {
            all.push((variable.label.to_string(), size, numbers));
        }
    };
    for variable in variables {
        grid(variable)
            .or(cell_box(variable))
            .into_iter()
            .for_each(|size| add(variable, size, Numbers::Nothing));
    }
    let numbers = Vec::from_iter(variables.iter().filter(|it| is_number(it)));
    let slots =
        Vec::from_iter(numbers.iter().flat_map(|it| it.slots().map(move |slot| (slot, *it))));
    let (rows, cols) = slots.split_at(slots.len() / 2);
    let in_turn = slots.chunks_exact(2).map(|pair| [pair[0], pair[1]]).collect();
    let mut pairings = [in_turn, Vec::from_iter(rows.iter().zip(cols).map(|(a, b)| [*a, *b]))];
    if numbers.len() == 2 {
        pairings.reverse();
    }
    for pairs in pairings {
        let size = |pair: &[(usize, &Variable); 2]| {
            (pair[0].1.code_count as usize, pair[1].1.code_count as usize)
        };
        if let Some(first) = pairs.first() {
            let alike = pairs.iter().filter(|it| size(it) == size(first));
            add(
                first[0].1,
                size(first),
                Numbers::Coordinates(alike.map(|it| it.map(|it| it.0)).collect()),
            );
        }
    }
    for variable in variables.iter().filter(|it| it.cols.is_none()) {
        rectangles(variable.len).into_iter().for_each(|size| add(variable, size, Numbers::Nothing));
    }
    for variable in numbers {
        let sizes = rectangles(variable.code_count as usize);
        sizes.into_iter().for_each(|size| add(variable, size, Numbers::Indices));
    }
    all.into_iter().map(|(name, size, numbers)| board(variables, name, size, &numbers))
}

fn board(variables: &[Variable], name: String, size: Size, numbers: &Numbers) -> Board {
    let area = size.0 * size.1;
    let pairs = if let Numbers::Coordinates(pairs) = numbers { &pairs[..] } else { &[] };
    let is_board = |it: &&Variable| {
        let holds_coordinates = pairs.iter().any(|pair| it.slots().contains(&pair[0]));
        grid(it).map_or(it.len == area, |own| own == size) && !holds_coordinates
    };
    let holds_indices = |it: &&Variable| {
        matches!(numbers, Numbers::Indices)
            && is_number(it)
            && it.code_count == area as u64
            && !is_board(it)
    };
    let turn = |way: Way| {
        let mut turn = Permutation::identity(variables.iter().map(|it| it.len).sum());
        for it in variables.iter().filter(is_board) {
            (0..area).for_each(|at| {
                turn.slots[it.first_slot + at] = it.first_slot + way.index(size, at)
            });
        }
        for it in variables.iter().filter(holds_indices) {
            turn.recode(it.slots(), (0..area).map(|at| way.index(size, at) as u64).collect());
        }
        for (it, own) in variables.iter().filter_map(|it| Some((it, cell_box(it)?))) {
            let bits = it.gaps.as_ref().filter(|_| way.suits(own))?.col_bits;
            let code = |code: usize| match (code >> bits, code & ((1 << bits) - 1)) {
                (_, col) if col >= own.1 => code,
                cell => way.cell(own, cell).0 << bits | way.cell(own, cell).1,
            };
            turn.recode(
                it.slots(),
                (0..it.code_count as usize).map(|it| code(it) as u64).collect(),
            );
        }
        for &[row, col] in pairs {
            let [new_row, new_col] = if way.0 & 4 == 0 { [row, col] } else { [col, row] };
            (turn.slots[new_row], turn.slots[new_col]) = (row, col);
            let reflected = Way(way.0 & 3);
            turn.recode(
                [new_row],
                (0..size.0).map(|it| reflected.cell(size, (it, 0)).0 as u64).collect(),
            );
            turn.recode(
                [new_col],
                (0..size.1).map(|it| reflected.cell(size, (0, it)).1 as u64).collect(),
            );
        }
        Some(turn)
    };
    let pieces = variables
        .iter()
        .filter(|it| !is_board(it) && (cell_box(it).is_some() || holds_indices(it)));
    let pieces = pieces.flat_map(Variable::slots).map(|slot| vec![slot]);
    Board {
        name,
        positions: pieces.chain(pairs.iter().map(|it| it.to_vec())).collect(),
        // The first two make all the others, which spares their proofs.
        turns: [1, 4, 2, 3, 5, 6, 7]
            .into_iter()
            .map(Way)
            .filter(|way| way.suits(size))
            .filter_map(turn)
            .collect(),
    }
}
