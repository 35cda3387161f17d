//! The cheapest way to give each row a column of its own, by the Hungarian method.

use smallvec::{SmallVec, smallvec};

/// No cost is further from zero than this, so that no sum overflows.
pub const LARGEST_COST: i64 = 1 << 40;
/// In place of a cost: the row may not have this column.
pub const BARRED: i64 = i64::MAX;

type Column<T> = SmallVec<[T; 32]>;

/// The rows are equally long. `None` if they cannot all have a column.
pub fn least_total(rows: &[&[i64]]) -> Option<i64> {
    let cols = rows.first().map_or(0, |row| row.len());
    let (mut row_prices, mut prices): (Column<i64>, Column<i64>) =
        (smallvec![0; rows.len()], smallvec![0; cols]);
    let mut owners: Column<Option<usize>> = smallvec![None; cols];
    for newcomer in 0..rows.len() {
        // Most rows find their cheapest column free.
        let offers =
            rows[newcomer].iter().zip(&prices).map(|(cost, price)| cost.saturating_sub(*price));
        let (best, least) =
            offers.enumerate().min_by_key(|offer| offer.1).filter(|it| it.1 != BARRED)?;
        if owners[best].is_none() {
            (owners[best], row_prices[newcomer]) = (Some(newcomer), least);
            continue;
        }
        // Dijkstra's algorithm over the columns, to the nearest one that has no owner.
        let mut slack: Column<(i64, Option<usize>)> = smallvec![(BARRED, None); cols];
        let mut unseen: Column<usize> = (0..cols).collect();
        let (mut seen, mut row, mut reached) = (Column::<usize>::new(), newcomer, 0);
        let mut end = loop {
            for &col in unseen.iter().filter(|&&col| rows[row][col] != BARRED) {
                let through = reached + rows[row][col] - row_prices[row] - prices[col];
                if through < slack[col].0 {
                    slack[col] = (through, seen.last().copied());
                }
            }
            let nearest = (0..unseen.len())
                .min_by_key(|&at| (slack[unseen[at]].0, owners[unseen[at]].is_some()))?;
            let col = unseen.swap_remove(nearest);
            reached = Some(slack[col].0).filter(|&it| it != BARRED)?;
            let Some(owner) = owners[col] else { break col };
            seen.push(col);
            row = owner;
        };
        row_prices[newcomer] += reached;
        for col in seen {
            prices[col] -= reached - slack[col].0;
            row_prices[owners[col]?] += reached - slack[col].0;
        }
        while let Some(before) = slack[end].1 {
            (owners[end], end) = (owners[before], before);
        }
        owners[end] = Some(newcomer);
    }
    Some(owners.iter().enumerate().filter_map(|(col, owner)| Some(rows[(*owner)?][col])).sum())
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
