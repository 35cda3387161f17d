//! The dual simplex method, for many linear programs that differ a little. Each starts from the last
//! one's solution.
//!
//! Its arithmetic is only advice. The prices that it ends with are checked against every column, and
//! only they give a bound. A general solver's result could not be checked so.

use std::iter::zip;

/// A smaller number is taken for a rounding error.
const TINY: f64 = 1e-7;
/// In a factor.
const NOISE: f64 = 1e-11;
/// Stands for a column's lack of an upper bound. The tableau takes it as it is, and the check does not.
pub const UNBOUNDED: f64 = (1 << 20) as f64;
/// No solution can have more moves than a search has nodes.
const MOST_MOVES: f64 = u32::MAX as f64;
/// Errors add up, so the tableau is made afresh after so many pivots, or once they cost this much.
const FRESH_PIVOTS: usize = 20_000;
const MOST_DOUBT: f64 = 0.05;

/// Columns, each with what one unit of it supplies.
pub type Row = Vec<(usize, f64)>;

/// Columns may be bought in any amounts within their bounds. Together they must supply each row's demand.
///
/// A variable is the amount of a column, or else the supply of a row, numbered after the columns.
/// Each basic one is a sum over the others, which are at one of their bounds.
#[derive(Clone, Default)]
pub struct Simplex {
    costs: Vec<f64>,
    /// The tableau has these, which all differ a little, so that it does not go round in circles.
    perturbed_costs: Vec<f64>,
    rows: Vec<Row>,
    /// By variable: its least and its greatest value.
    bounds: Vec<[f64; 2]>,
    values: Vec<f64>,
    /// Where each is among the `basic` ones, or else among the `others`.
    places: Vec<Result<usize, usize>>,
    basic: Vec<usize>,
    others: Vec<usize>,
    /// By basic variable, and then by other.
    factors: Vec<f64>,
    /// By basic variable: the sum of the squares of its factors, or 0 if that is not known.
    norms: Vec<f64>,
    /// What more of each of the others would cost. It is negative only at an upper bound.
    reduced_costs: Vec<f64>,
    /// For each of the others: 1 if it may rise, -1 if it may fall, and 0 if its bounds are equal.
    freedoms: Vec<f64>,
    /// Until the next pivot, or the next change to a column's bounds.
    prices: Option<Prices>,
    pivots: usize,
    /// About how many numbers it has gone through.
    pub work: u64,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Solved {
    Optimal,
    Infeasible,
    /// It has run out of pivots, or into errors.
    Unfinished,
}

/// A price for each row. A solution costs at least what the demands are worth, plus what the columns
/// cost beyond the worth of their supplies, less the `doubt`.
#[derive(Clone)]
struct Prices {
    by_row: Vec<f64>,
    of_columns: f64,
    doubt: f64,
}

impl Simplex {
    /// With no rows yet. Each column has a cost, and the most of it that may ever be bought.
    pub fn new(columns: impl Iterator<Item = (f64, f64)>) -> Simplex {
        let mut random = fastrand::Rng::with_seed(0);
        let mut simplex = Simplex::default();
        for (cost, most) in columns {
            // A dearer column would cast doubt, unless it is bounded.
            let change =
                if cost == 0.0 && most < UNBOUNDED { 1e-8 } else { -(cost * 1e-8).min(1e-4) };
            simplex.perturbed_costs.push(cost + random.f64() * change);
            simplex.costs.push(cost);
            simplex.bounds.push([0.0, most]);
        }
        simplex.refresh();
        simplex
    }

    pub fn width(&self) -> usize {
        self.costs.len()
    }

    pub fn height(&self) -> usize {
        self.rows.len()
    }

    /// Of each column, after a [solve](Self::solve).
    pub fn amounts(&self) -> &[f64] {
        &self.values[..self.width()]
    }

    pub fn bounds(&self, column: usize) -> [f64; 2] {
        self.bounds[column]
    }

    pub fn set_bounds(&mut self, column: usize, bounds: [f64; 2]) {
        if self.bounds[column] != bounds {
            self.prices = None;
            self.bound(column, bounds);
        }
    }

    pub fn set_demand(&mut self, row: usize, demand: f64) {
        self.bound(self.width() + row, [demand, f64::INFINITY]);
    }

    pub fn add_row(&mut self, row: Row, demand: f64) {
        self.enter_row(&row);
        self.bounds.push([demand, f64::INFINITY]);
        self.rows.push(row);
    }

    /// Of the rows from the `first` on, it drops those that have more supply than demand.
    pub fn drop_slack_rows(&mut self, first: usize) {
        let width = self.width();
        for variable in (width + first..self.values.len()).rev() {
            let is_slack = self.values[variable] > self.bounds[variable][0] + TINY;
            let (Ok(at), true) = (self.places[variable], is_slack) else { continue };
            let last = self.basic.len() - 1;
            self.factors.copy_within(last * width.., at * width);
            self.factors.truncate(last * width);
            self.places[self.basic[last]] = Ok(at);
            self.basic.swap_remove(at);
            self.norms.swap_remove(at);
            self.rows.swap_remove(variable - width);
            self.bounds.swap_remove(variable);
            self.values.swap_remove(variable);
            _ = self.places.swap_remove(variable);
            match self.places.get(variable) {
                Some(&Ok(at)) => self.basic[at] = variable,
                Some(&Err(at)) => self.others[at] = variable,
                None => {}
            }
            self.prices = None;
        }
    }

    /// Begins again, with every column at its least.
    pub fn refresh(&mut self) {
        self.reduced_costs = self.perturbed_costs.clone();
        self.others = (0..self.width()).collect();
        self.places = (0..self.width()).map(Err).collect();
        self.values = self.bounds[..self.width()].iter().map(|it| it[0]).collect();
        self.freedoms = (0..self.width()).map(|it| self.freedom(it)).collect();
        (self.prices, self.pivots) = (None, 0);
        self.basic.clear();
        self.factors.clear();
        self.norms.clear();
        let rows = std::mem::take(&mut self.rows);
        rows.iter().for_each(|row| self.enter_row(row));
        self.rows = rows;
    }

    /// Its prices hold after every pivot, so it may stop at any.
    pub fn solve(&mut self, most_pivots: usize) -> Solved {
        if self.pivots > FRESH_PIVOTS {
            self.refresh();
        }
        let mut may_refresh = self.pivots > 2 * self.height();
        for _ in 0..most_pivots {
            let Some((leaving, rise)) = self.leaving() else {
                if !std::mem::take(&mut may_refresh) || self.doubt() <= MOST_DOUBT {
                    return Solved::Optimal;
                }
                self.refresh();
                continue;
            };
            match self.entering(leaving, rise.signum()) {
                Some(entering) => self.pivot(leaving, entering, rise),
                None if self.shortage(leaving, rise.signum()) > TINY => return Solved::Infeasible,
                None if std::mem::take(&mut may_refresh) => self.refresh(),
                None => break,
            }
        }
        Solved::Unfinished
    }

    /// No solution costs less.
    pub fn least_cost(&mut self) -> f64 {
        let prices = self.take_prices();
        let worth = self.worth(&prices);
        self.prices = Some(prices);
        worth
    }

    fn doubt(&mut self) -> f64 {
        let prices = self.take_prices();
        self.prices.insert(prices).doubt
    }

    fn take_prices(&mut self) -> Prices {
        self.prices.take().unwrap_or_else(|| {
            let price =
                |place: &Result<_, usize>| place.err().map_or(0.0, |it| self.reduced_costs[it]);
            self.checked(self.places[self.width()..].iter().map(price).collect(), 1.0)
        })
    }

    fn bound(&mut self, variable: usize, bounds: [f64; 2]) {
        self.bounds[variable] = bounds;
        if let Err(at) = self.places[variable] {
            let value = bounds[usize::from(self.reduced_costs[at] < 0.0)];
            self.shift(at, value - self.values[variable]);
            self.values[variable] = value;
            self.freedoms[at] = self.freedom(variable);
        }
    }

    fn freedom(&self, variable: usize) -> f64 {
        let ([least, most], value) = (self.bounds[variable], self.values[variable]);
        f64::from(i8::from(value < most) - i8::from(value > least))
    }

    /// Lets the basic variables follow a rise in one of the others.
    fn shift(&mut self, other: usize, rise: f64) {
        if rise != 0.0 {
            let factors = self.factors.iter().skip(other).step_by(self.others.len());
            zip(&self.basic, factors).for_each(|(&it, factor)| self.values[it] += factor * rise);
            self.work += 4 * self.basic.len() as u64;
        }
    }

    /// Makes a row's supply a basic variable.
    fn enter_row(&mut self, row: &Row) {
        let mut factors = vec![0.0; self.width()];
        for &(column, supply) in row {
            match self.places[column] {
                Ok(at) => {
                    zip(&mut factors, self.row(at)).for_each(|(own, it)| *own += supply * it);
                    self.work += self.width() as u64;
                }
                Err(at) => factors[at] += supply,
            }
        }
        self.factors.extend(factors);
        self.norms.push(0.0);
        self.places.push(Ok(self.basic.len()));
        self.basic.push(self.values.len());
        self.values.push(row.iter().map(|&(column, supply)| supply * self.values[column]).sum());
        self.prices = None;
    }

    fn row(&self, at: usize) -> &[f64] {
        &self.factors[at * self.width()..][..self.width()]
    }

    /// The basic variable that is furthest out of its bounds for the size of its factors, which is the
    /// *steepest edge*, and the rise that would mend that.
    fn leaving(&mut self) -> Option<(usize, f64)> {
        let (mut best, mut steepest) = (None, 0.0);
        for at in 0..self.basic.len() {
            let ([least, most], value) = (self.bounds[self.basic[at]], self.values[self.basic[at]]);
            let rise = value.max(least).min(most) - value;
            if rise.abs() > TINY && rise * rise > steepest {
                if self.norms[at] == 0.0 {
                    self.norms[at] = 1.0 + sum_of_squares(self.row(at));
                    self.work += self.width() as u64 / 2;
                }
                if rise * rise > steepest * self.norms[at] {
                    (best, steepest) = (Some((at, rise)), rise * rise / self.norms[at]);
                }
            }
        }
        best
    }

    /// The variable that moves a basic one most cheaply in the `direction`.
    fn entering(&self, leaving: usize, direction: f64) -> Option<usize> {
        let (mut best, mut least) = (None, (f64::INFINITY, 1.0));
        let each = zip(self.row(leaving), zip(&self.reduced_costs, &self.freedoms));
        for (at, (factor, (cost, freedom))) in each.enumerate() {
            let (cost, factor) = (cost.abs(), factor * freedom * direction);
            let (own, theirs) = (cost * least.1, least.0 * factor);
            // One test, which seldom passes, is quicker than two that often do.
            if (own <= theirs) & (factor > TINY) && (own < theirs || factor > least.1) {
                (best, least) = (Some(at), (cost, factor));
            }
        }
        best
    }

    fn pivot(&mut self, leaving: usize, entering: usize, rise: f64) {
        let (width, factor) = (self.width(), self.row(leaving)[entering]);
        let (old, new) = (self.basic[leaving], self.others[entering]);
        let inverse = 1.0 / factor;
        // Zeros are kept clean, since most of the work is saved by them.
        let solve = |it: &f64| if it.abs() < NOISE { 0.0 } else { -it * inverse };
        let mut solved = Vec::from_iter(self.row(leaving).iter().map(solve));
        solved[entering] = inverse;
        let used = solved.iter().filter(|&&it| it != 0.0).count();
        let sparse = (used < width / 4)
            .then(|| Vec::from_iter(solved.iter().copied().enumerate().filter(|it| it.1 != 0.0)));
        let substitute = |row: &mut [f64]| {
            let times = Some(std::mem::take(&mut row[entering])).filter(|it| it.abs() >= NOISE)?;
            match &sparse {
                Some(sparse) => sparse.iter().for_each(|&(at, it)| row[at] += times * it),
                None => zip(row, &solved).for_each(|(own, it)| *own += times * it),
            }
            Some(times)
        };
        for (at, row) in self.factors.chunks_exact_mut(width).enumerate() {
            if let Some(times) = substitute(row) {
                self.values[self.basic[at]] += times * rise / factor;
                self.norms[at] = 0.0;
                self.work += width.min(4 * used) as u64;
            }
        }
        substitute(&mut self.reduced_costs);
        self.factors[leaving * width..][..width].copy_from_slice(&solved);
        self.values[new] += rise / factor;
        self.values[old] = self.bounds[old][usize::from(rise < 0.0)];
        (self.basic[leaving], self.others[entering]) = (new, old);
        (self.places[new], self.places[old]) = (Ok(leaving), Err(entering));
        self.freedoms[entering] = self.freedom(old);
        // Rounding must not give a reduced cost the wrong sign.
        for (cost, freedom) in zip(&mut self.reduced_costs, &self.freedoms) {
            *cost = if *cost * freedom < 0.0 { 0.0 } else { *cost };
        }
        (self.prices, self.pivots) = (None, self.pivots + 1);
        self.work += 12 * (width + self.height()) as u64;
    }

    /// If nothing can move a basic variable, its row gives prices at which no supply is worth the
    /// demands. This is by how much.
    fn shortage(&mut self, at: usize, direction: f64) -> f64 {
        let price = |place: &Result<usize, usize>| match *place {
            Ok(own) => f64::from(u8::from(own == at)),
            Err(other) => {
                Some(-direction * self.row(at)[other]).filter(|&it| it > TINY).unwrap_or(0.0)
            }
        };
        let prices = self.checked(self.places[self.width()..].iter().map(price).collect(), 0.0);
        self.worth(&prices)
    }

    /// Scales prices down until no unbounded column supplies more than it costs, if each costs so many
    /// `times` what it does (after Neumaier and Shcherbina, 2004).
    fn checked(&mut self, mut by_row: Vec<f64>, times: f64) -> Prices {
        // By column: the worth of its supplies, and all that was rounded on the way.
        let mut sums = vec![[0.0f64; 2]; self.width()];
        for (row, price) in zip(&self.rows, &by_row).filter(|it| *it.1 > 0.0) {
            for &(column, supply) in row {
                let [worth, rounded] = &mut sums[column];
                *worth += price * supply;
                *rounded += (price * supply).abs() + worth.abs();
            }
            self.work += 4 * row.len() as u64;
        }
        self.work += 8 * self.width() as u64;
        let worths = sums.iter().map(|[worth, rounded]| worth + f64::EPSILON * rounded);
        let columns = zip(worths, zip(self.costs.iter().map(|it| it * times), &self.bounds));
        let (mut scale, mut excess) = (1.0f64, 0.0f64);
        for (worth, (cost, _)) in columns.clone().filter(|it| it.1.1[1] == UNBOUNDED) {
            match cost {
                0.0 => excess = excess.max(worth),
                cost => scale = scale.max(worth / cost),
            }
        }
        let margins = columns.map(|(worth, (cost, &[least, most]))| match cost - worth / scale {
            margin if margin >= 0.0 => margin * least,
            margin if most < UNBOUNDED => margin * most,
            _ => 0.0,
        });
        let of_columns = margins.map(rounded_down).sum();
        by_row.iter_mut().for_each(|price| *price = price.max(0.0) / scale);
        Prices { by_row, of_columns, doubt: excess * MOST_MOVES }
    }

    fn worth(&self, Prices { by_row, of_columns, doubt }: &Prices) -> f64 {
        let parts = zip(by_row, &self.bounds[self.width()..]).map(|(price, it)| price * it[0]);
        parts.map(rounded_down).sum::<f64>() + of_columns - doubt
    }
}

/// Less than a part of a sum by more than the sum's rounding can add.
fn rounded_down(part: f64) -> f64 {
    part - part.abs() * 1e-12
}

/// In several parts, which the processor adds side by side.
fn sum_of_squares(numbers: &[f64]) -> f64 {
    let (chunks, rest) = numbers.as_chunks::<8>();
    let parts = chunks
        .iter()
        .fold([0.0; 8], |sums, it| std::array::from_fn(|at| sums[at] + it[at] * it[at]));
    parts.iter().sum::<f64>() + rest.iter().map(|it| it * it).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use microlp::{ComparisonOp, OptimizationDirection, Problem};

    use super::*;

    fn random_program(random: &mut fastrand::Rng) -> Simplex {
        let mut simplex = Simplex::new((0..8).map(|_| (random.u8(..5).into(), UNBOUNDED)));
        for _ in 0..random.usize(1..7) {
            simplex.add_row((0..8).map(|it| (it, random.i8(-4..4).into())).collect(), 0.0);
        }
        simplex
    }

    fn by_general_solver(simplex: &Simplex) -> Option<f64> {
        let mut problem = Problem::new(OptimizationDirection::Minimize);
        let columns = zip(&simplex.costs, &simplex.bounds);
        let variables =
            Vec::from_iter(columns.map(|(&cost, it)| problem.add_var(cost, (it[0], it[1]))));
        for (row, [demand, _]) in zip(&simplex.rows, &simplex.bounds[simplex.width()..]) {
            let sum = Vec::from_iter(row.iter().map(|&(column, it)| (variables[column], it)));
            _ = problem.add_constraint(sum, ComparisonOp::Ge, *demand);
        }
        Some(problem.solve().ok()?.into_solution().ok()?.objective())
    }

    #[test]
    fn it_agrees_with_a_general_solver_from_one_change_to_the_next() {
        let (random, mut solved) = (&mut fastrand::Rng::with_seed(0), [0, 0]);
        for _ in 0..60 {
            let mut simplex = random_program(random);
            for _ in 0..20 {
                (0..simplex.height())
                    .for_each(|row| simplex.set_demand(row, random.i8(-9..9).into()));
                let least = f64::from(random.u8(..2));
                simplex.set_bounds(
                    random.usize(..8),
                    [least, [1.0, 3.0, UNBOUNDED][random.usize(..3)]],
                );
                if random.u8(..4) == 0 {
                    simplex.drop_slack_rows(1);
                    simplex.add_row((0..8).map(|it| (it, random.i8(-2..3).into())).collect(), 1.0);
                }
                let own = (simplex.solve(100) != Solved::Infeasible).then(|| simplex.least_cost());
                let other = by_general_solver(&simplex);
                assert_eq!(own.is_some(), other.is_some());
                let gap = other.unwrap_or(0.0) - own.unwrap_or(0.0);
                assert!((-1e-9..0.1).contains(&gap), "{own:?} for {other:?}");
                solved[usize::from(own.is_some())] += 1;
            }
        }
        assert!(solved.iter().all(|&it| it > 100), "{solved:?}");
    }
}
