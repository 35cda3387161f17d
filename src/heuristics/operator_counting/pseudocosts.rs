//! Chooses the column to branch on, by how much rounding each has raised the cost before.

use std::iter::zip;

/// An amount that is this near to a whole number is taken for it.
const NEARLY_WHOLE: f64 = 1e-6;
/// Keeps a product from being 0, so that its other factor still counts.
const A_LITTLE: f64 = 1e-3;

/// Each has two parts: for rounding down, and for rounding up.
pub struct Pseudocosts {
    by_column: Vec<[Mean; 2]>,
    of_all: [Mean; 2],
}

/// Of the rises in cost for each unit of rounding.
#[derive(Clone, Copy, Default)]
struct Mean {
    total: f64,
    count: f64,
}

impl Pseudocosts {
    pub fn new(columns: usize) -> Pseudocosts {
        let of_all = [Mean { total: A_LITTLE, count: A_LITTLE }; 2];
        Pseudocosts { by_column: vec![Default::default(); columns], of_all }
    }

    pub fn learn(&mut self, column: usize, rounding: f64, rise: f64) {
        if rounding.abs() > NEARLY_WHOLE {
            let side = usize::from(rounding > 0.0);
            for mean in [&mut self.by_column[column][side], &mut self.of_all[side]] {
                mean.total += rise.max(0.0) / rounding.abs();
                mean.count += 1.0;
            }
        }
    }

    /// Of the columns with fractions, the one that promises the most in both directions.
    pub fn branching_column(&self, amounts: &[f64]) -> Option<usize> {
        let usual = self.of_all.map(|it| it.total / it.count);
        let promise = |(column, fraction): (usize, f64)| {
            let rises = zip(self.by_column[column], usual).map(|(Mean { total, count }, usual)| {
                if count > 0.0 { total / count + usual * A_LITTLE } else { usual }
            });
            (column, rises.product::<f64>() * fraction * (1.0 - fraction))
        };
        let mut fractions = Vec::from_iter(amounts.iter().map(|it| it.fract()).enumerate());
        fractions.retain(|it| (NEARLY_WHOLE..1.0 - NEARLY_WHOLE).contains(&it.1));
        fractions.into_iter().map(promise).max_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
    }
}
