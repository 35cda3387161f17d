//! How far apart the costs of two paths must be, when one move's cost has been rounded.
//!
//! An estimate is lowered to cover that rounding, so f creeps up along paths that really tie, and
//! A* would expand them all. Knowing the resolution, it can prefer the deepest and still prove its answer.

/// Every move costs `rounded`, or a multiple of `exact`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Resolution {
    exact: u64,
    rounded: u64,
    bias_shift: u32,
}

impl Resolution {
    /// `exact` is 0 if no other move costs anything.
    pub fn new(exact: u64, rounded: u64) -> Option<Resolution> {
        let exact = if exact == 0 { rounded } else { exact };
        (rounded >= 1 << 20).then(|| Resolution { exact, rounded, bias_shift: rounded.ilog2() - 3 })
    }

    /// A share of `amount` that is several times what rounding can take from it.
    #[inline(always)]
    pub fn bias(self, amount: u64) -> u64 {
        amount >> self.bias_shift
    }

    /// A path that is cheaper than one of this `cost` is so by at least this much.
    pub fn least_saving(self, cost: u64) -> u64 {
        // Euclid's remainders are the nearest that so many rounded moves come to the exact ones.
        let (mut least, mut fewer_moves) = (self.exact, 0);
        let (mut remainder, mut moves) = (self.rounded % self.exact, 1u64);
        while remainder > 0 && moves <= cost / self.rounded {
            (fewer_moves, moves) = (moves, fewer_moves + least / remainder * moves);
            (least, remainder) = (remainder, least % remainder);
        }
        least
    }
}

#[cfg(test)]
mod tests {
    use super::Resolution;

    #[test]
    fn no_two_totals_are_closer_than_the_least_saving() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let resolution =
                Resolution { exact: random.u64(1..60), rounded: random.u64(1..60), bias_shift: 0 };
            let cost = random.u64(..400);
            let by_rounded = (0..=cost).step_by(resolution.rounded as usize);
            let mut totals: Vec<_> =
                by_rounded.flat_map(|it| (it..=cost).step_by(resolution.exact as usize)).collect();
            totals.sort();
            totals.dedup();
            let least = resolution.least_saving(cost);
            assert!(totals.windows(2).all(|it| it[1] - it[0] >= least), "{resolution:?} to {cost}");
        }
    }

    #[test]
    fn diagonal_steps_leave_a_wide_gap() {
        let resolution = Resolution::new(1_000_000_000, 1_414_213_562).unwrap();
        // 70 diagonal steps are 98.9949...
        assert_eq!(resolution.least_saving(100_000_000_000), 5_050_660);
    }
}
