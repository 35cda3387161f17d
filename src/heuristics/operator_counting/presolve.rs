//! Makes a program of whole numbers smaller and tighter, before it is solved.

use super::simplex::{Simplex, UNBOUNDED};

/// Columns, each with what one unit of it supplies, and the demand.
pub type Row = (Vec<(usize, i64)>, i64);

/// A bound may give a better one for other columns.
const PASSES: usize = 3;

/// `None` if more than so many rows are left.
pub fn presolved(costs: &[u64], mut rows: Vec<Row>, most_rows: usize) -> Option<Simplex> {
    let mut mosts = vec![None::<i128>; costs.len()];
    for (supplies, demand) in std::iter::repeat_n(&rows, PASSES).flatten() {
        let given = supplies
            .iter()
            .filter(|it| it.1 > 0)
            .map(|&(column, it)| Some(mosts[column]? * i128::from(it)));
        let Some(spare) = given.sum::<Option<i128>>().map(|it| it - i128::from(*demand)) else {
            continue;
        };
        for &(column, supply) in supplies.iter().filter(|it| it.1 < 0) {
            let most =
                Some(spare.max(0) / -i128::from(supply)).filter(|&it| it < UNBOUNDED as i128);
            mosts[column] = most.into_iter().chain(mosts[column]).min();
        }
    }
    rows.retain(|(supplies, demand)| {
        let taken = supplies
            .iter()
            .filter(|it| it.1 < 0)
            .map(|&(column, it)| Some(mosts[column]? * i128::from(it)));
        taken.sum::<Option<i128>>().is_none_or(|it| it < i128::from(*demand))
    });
    if rows.len() > most_rows {
        return None;
    }
    let columns = std::iter::zip(costs, &mosts)
        .map(|(&cost, most)| (cost as f64, most.map_or(UNBOUNDED, |it| it as f64)));
    let mut simplex = Simplex::new(columns);
    for (supplies, demand) in rows {
        let used = supplies.into_iter().filter(|it| it.1 != 0);
        simplex.add_row(used.map(|(column, it)| (column, it as f64)).collect(), demand as f64);
    }
    Some(simplex)
}
