//! The dual simplex method, for many linear programs that differ only in their demands. Each starts
//! from the last one's solution, which takes a few microseconds where a general solver takes hundreds.
//!
//! Its arithmetic is only advice. The prices that it ends with are checked against every column.

use std::iter::zip;

/// A smaller number is taken for a rounding error.
const TINY: f64 = 1e-7;
/// No solution can have more moves than a search has nodes.
const MOST_MOVES: f64 = u32::MAX as f64;
/// Errors add up, so the tableau is made afresh after so many pivots, or once they cost this much.
const FRESH_PIVOTS: usize = 20_000;
const MOST_DOUBT: f64 = 0.05;

/// Columns may be bought in any amounts. Together they must supply each row's demand.
pub struct Program {
    pub rows: usize,
    pub columns: Vec<Column>,
}

pub struct Column {
    pub cost: f64,
    /// Rows, each with an amount.
    pub supplies: Vec<(usize, f64)>,
}

/// A variable is the surplus of a row, or else the amount of a column, numbered after the rows.
/// Each basic one is its `value` plus a sum over the others, which are 0.
pub struct Tableau {
    basic: Vec<usize>,
    others: Vec<usize>,
    /// Where each surplus is among the `basic` ones, or else among the `others`.
    places: Vec<Result<usize, usize>>,
    /// By basic variable, and then by other.
    factors: Vec<f64>,
    values: Vec<f64>,
    /// What more of each of the others would cost. None is negative.
    costs: Vec<f64>,
    demands: Vec<f64>,
    /// Until the next pivot.
    prices: Option<Prices>,
    pivots: usize,
}

/// A price for each row, at which no column supplies more than it costs. So the demands cost at least
/// what they are worth, less the `doubt`.
struct Prices {
    by_row: Vec<f64>,
    doubt: f64,
}

impl Prices {
    /// Scales them down until they hold, if each column costs so many `times` what it does.
    fn checked(program: &Program, mut by_row: Vec<f64>, times: f64) -> Prices {
        let (mut scale, mut excess) = (1.0f64, 0.0f64);
        for Column { cost, supplies } in &program.columns {
            let parts = supplies.iter().map(|&(row, amount)| by_row[row] * amount);
            let worth: f64 = parts.map(|it| it + it.abs() * 8.0 * f64::EPSILON).sum();
            match cost * times {
                0.0 => excess = excess.max(worth),
                cost => scale = scale.max(worth / cost),
            }
        }
        by_row.iter_mut().for_each(|price| *price /= scale);
        Prices { by_row, doubt: excess * MOST_MOVES }
    }

    fn worth(&self, demands: &[f64]) -> f64 {
        let parts = zip(&self.by_row, demands).map(|(price, demand)| price * demand);
        parts.map(|it| it - it.abs() * 1e-12).sum::<f64>() - self.doubt
    }
}

impl Tableau {
    pub fn new(program: &Program) -> Tableau {
        let (rows, width) = (program.rows, program.columns.len());
        let mut factors = vec![0.0; rows * width];
        for (at, column) in program.columns.iter().enumerate() {
            column.supplies.iter().for_each(|&(row, amount)| factors[row * width + at] = amount);
        }
        // Costs that all differ a little keep it from going round in circles.
        let mut random = fastrand::Rng::with_seed(0);
        let costs = program.columns.iter().map(|it| it.cost * (1.0 - random.f64() * 1e-8));
        Tableau {
            basic: (0..rows).collect(),
            others: (rows..rows + width).collect(),
            places: (0..rows).map(Ok).collect(),
            values: vec![0.0; rows],
            costs: costs.collect(),
            demands: vec![0.0; rows],
            prices: None,
            pivots: 0,
            factors,
        }
    }

    /// No way to supply the `demands` costs less. `None` if there is none.
    pub fn least_cost(
        &mut self,
        program: &Program,
        demands: impl Iterator<Item = f64>,
    ) -> Option<f64> {
        let is_doubtful = self.prices.as_ref().is_some_and(|it| it.doubt > MOST_DOUBT);
        if self.pivots > FRESH_PIVOTS || (is_doubtful && self.pivots > 4 * program.rows) {
            *self = Tableau::new(program);
        }
        demands.enumerate().for_each(|(row, demand)| self.set_demand(row, demand));
        // Prices hold after every pivot, so it may stop at any.
        for _ in 0..8 * program.rows {
            let lowest =
                (0..program.rows).min_by(|&a, &b| self.values[a].total_cmp(&self.values[b]));
            let Some(leaving) = lowest.filter(|&it| self.values[it] < -TINY) else { break };
            match self.entering(leaving) {
                Some(entering) => self.pivot(leaving, entering),
                None if self.shortage(program, leaving) > TINY => return None,
                None => break,
            }
        }
        let by_row = || self.places.iter().map(|it| it.err().map_or(0.0, |it| self.costs[it]));
        let prices =
            self.prices.get_or_insert_with(|| Prices::checked(program, by_row().collect(), 1.0));
        Some(prices.worth(&self.demands))
    }

    fn row(&self, at: usize) -> &[f64] {
        &self.factors[at * self.others.len()..][..self.others.len()]
    }

    fn set_demand(&mut self, row: usize, demand: f64) {
        let rise = demand - std::mem::replace(&mut self.demands[row], demand);
        match self.places[row] {
            _ if rise == 0.0 => {}
            Ok(at) => self.values[at] -= rise,
            Err(at) => {
                let factors = self.factors[at..].iter().step_by(self.others.len());
                zip(&mut self.values, factors).for_each(|(value, factor)| *value += factor * rise);
            }
        }
    }

    /// The variable that raises a basic one most cheaply.
    fn entering(&self, leaving: usize) -> Option<usize> {
        let (mut best, mut least) = (None, (f64::INFINITY, 1.0));
        for (at, (&factor, &cost)) in zip(self.row(leaving), &self.costs).enumerate() {
            let (own, theirs) = (cost * least.1, least.0 * factor);
            if factor > TINY && (own < theirs || (own == theirs && factor > least.1)) {
                (best, least) = (Some(at), (cost, factor));
            }
        }
        best
    }

    /// If nothing can raise a basic variable, its row gives prices at which nothing supplies
    /// anything. This is what the demands are worth at those.
    fn shortage(&self, program: &Program, at: usize) -> f64 {
        let price = |place: &Result<usize, usize>| match *place {
            Ok(own) => f64::from(u8::from(own == at)),
            Err(other) => (-self.row(at)[other]).max(0.0),
        };
        Prices::checked(program, self.places.iter().map(price).collect(), 0.0).worth(&self.demands)
    }

    fn pivot(&mut self, leaving: usize, entering: usize) {
        let (width, factor) = (self.others.len(), self.row(leaving)[entering]);
        let mut solved = Vec::from_iter(self.row(leaving).iter().map(|it| -it / factor));
        solved[entering] = 1.0 / factor;
        let value = -self.values[leaving] / factor;
        let substitute = |row: &mut [f64]| {
            let times = std::mem::take(&mut row[entering]);
            if times.abs() > TINY * TINY {
                zip(row, &solved).for_each(|(own, it)| *own += times * it);
            }
            times
        };
        for (row, own) in zip(self.factors.chunks_exact_mut(width), &mut self.values) {
            *own += substitute(row) * value;
        }
        substitute(&mut self.costs);
        self.costs.iter_mut().for_each(|it| *it = it.max(0.0));
        self.factors[leaving * width..][..width].copy_from_slice(&solved);
        self.values[leaving] = value;
        std::mem::swap(&mut self.basic[leaving], &mut self.others[entering]);
        for (variable, place) in
            [(self.basic[leaving], Ok(leaving)), (self.others[entering], Err(entering))]
        {
            self.places.get_mut(variable).into_iter().for_each(|it| *it = place);
        }
        (self.prices, self.pivots) = (None, self.pivots + 1);
    }
}

#[cfg(test)]
mod tests {
    use microlp::{ComparisonOp, OptimizationDirection, Problem};

    use super::*;

    fn by_general_solver(program: &Program, demands: &[f64]) -> Option<f64> {
        let mut problem = Problem::new(OptimizationDirection::Minimize);
        let mut rows = vec![Vec::new(); program.rows];
        for Column { cost, supplies } in &program.columns {
            let variable = problem.add_var(*cost, (0.0, f64::INFINITY));
            supplies.iter().for_each(|&(row, amount)| rows[row].push((variable, amount)));
        }
        zip(rows, demands)
            .for_each(|(row, &it)| _ = problem.add_constraint(row, ComparisonOp::Ge, it));
        Some(problem.solve().ok()?.into_solution().ok()?.objective())
    }

    #[test]
    fn it_agrees_with_a_general_solver_from_one_demand_to_the_next() {
        let (random, mut solved) = (&mut fastrand::Rng::with_seed(0), [0, 0]);
        for _ in 0..60 {
            let rows = random.usize(1..7);
            let column = |_| Column {
                cost: random.u8(..5).into(),
                supplies: (0..rows).map(|row| (row, random.i8(-4..4).into())).collect(),
            };
            let program = Program { rows, columns: (0..8).map(column).collect() };
            let mut tableau = Tableau::new(&program);
            for _ in 0..20 {
                let demands = Vec::from_iter((0..rows).map(|_| f64::from(random.i8(-9..9))));
                let own = tableau.least_cost(&program, demands.iter().copied());
                let other = by_general_solver(&program, &demands);
                assert_eq!(own.is_some(), other.is_some());
                let gap = other.unwrap_or(0.0) - own.unwrap_or(0.0);
                assert!((-1e-9..0.1).contains(&gap), "{own:?} for {other:?}");
                solved[usize::from(own.is_some())] += 1;
            }
        }
        assert!(solved.iter().all(|&it| it > 100), "{solved:?}");
    }
}
