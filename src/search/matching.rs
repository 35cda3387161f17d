//! The cheapest way to give each row a column of its own, by the Hungarian method.

use std::hint::select_unpredictable as select;

use smallvec::{SmallVec, smallvec};

/// No cost is further from zero than this, so that no sum overflows.
pub const LARGEST_COST: i64 = 1 << 40;
/// In place of a cost: the row may not have this column.
pub const BARRED: i64 = i64::MAX;

type Short<T> = SmallVec<[T; 32]>;

/// In place of a row or a column.
const NONE: usize = usize::MAX;

#[derive(Clone, Copy)]
struct Column {
    price: i64,
    owner: usize,
    /// In the search for a free column: how far this one is, and the one that it is reached from.
    distance: i64,
    from: usize,
}

/// The rows are equally long. `None` if they cannot all have a column.
pub fn least_total(rows: &[&[i64]]) -> Option<i64> {
    let count = rows.first().map_or(0, |row| row.len());
    let free = Column { price: 0, owner: NONE, distance: BARRED, from: NONE };
    let (mut columns, mut order): (Short<_>, Short<_>) =
        (smallvec![free; count], (0..count).collect());
    let mut row_prices: Short<i64> = smallvec![0; rows.len()];
    let (columns, order, row_prices) = (&mut columns[..], &mut order[..], &mut row_prices[..]);
    for newcomer in 0..rows.len() {
        // Dijkstra's algorithm over the columns, to the nearest one that has no owner. Those that
        // it has seen come first in the order.
        columns.iter_mut().for_each(|it| it.distance = BARRED);
        let (mut seen, mut row, mut reached, mut end) = (0, newcomer, 0, NONE);
        while row != NONE {
            let (costs, base, mut nearest) = (rows[row], reached - row_prices[row], (BARRED, seen));
            for (at, &col) in order.iter().enumerate().skip(seen) {
                let (column, cost) = (&mut columns[col], costs[col]);
                let through =
                    select(cost == BARRED, BARRED, cost.wrapping_add(base - column.price));
                (column.distance, column.from) = select(
                    through < column.distance,
                    (through, end),
                    (column.distance, column.from),
                );
                let rank = column.distance.saturating_add(column.distance)
                    | i64::from(column.owner != NONE);
                nearest = select(rank < nearest.0, (rank, at), nearest);
            }
            (nearest.0 != BARRED).then(|| order.swap(seen, nearest.1))?;
            (end, seen) = (order[seen], seen + 1);
            (row, reached) = (columns[end].owner, columns[end].distance);
        }
        row_prices[newcomer] += reached;
        for &col in &order[..seen - 1] {
            let saving = reached - columns[col].distance;
            columns[col].price -= saving;
            row_prices[columns[col].owner] += saving;
        }
        while let before = columns[end].from
            && before != NONE
        {
            (columns[end].owner, end) = (columns[before].owner, before);
        }
        columns[end].owner = newcomer;
    }
    Some(columns.iter().enumerate().filter_map(|(col, it)| Some(rows.get(it.owner)?[col])).sum())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by_trying_all(rows: &[&[i64]], taken: u32) -> Option<i64> {
        let Some((row, rest)) = rows.split_first() else { return Some(0) };
        let free = (0..row.len()).filter(|col| taken >> col & 1 == 0 && row[*col] != BARRED);
        free.filter_map(|col| Some(row[col] + by_trying_all(rest, taken | 1 << col)?)).min()
    }

    #[test]
    fn it_agrees_with_trying_every_assignment() {
        let mut random = fastrand::Rng::with_seed(0);
        for _ in 0..3000 {
            let (rows, cols) = (random.usize(..6), random.usize(1..7));
            let costs: Vec<_> = (0..rows * cols)
                .map(|_| if random.u8(..4) == 0 { BARRED } else { random.i64(-5..9) })
                .collect();
            let rows: Vec<_> = costs.chunks(cols).collect();
            assert_eq!(least_total(&rows), by_trying_all(&rows, 0), "{rows:?}");
        }
    }
}
