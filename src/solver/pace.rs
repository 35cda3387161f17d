//! Predicts how long a search will stay at its bound, from how its rounds have grown.
//!
//! A round is the work at one bound: an iteration of IDA*, or the states of one f in A*.

use std::time::Duration;

use crate::search::Stats;

/// A shorter round may have come and gone between two reports, so it says nothing of the growth.
const FEWEST_EXPANSIONS: u64 = 2000;

#[derive(Default)]
pub struct Pace {
    /// Tells one search from the next.
    search: usize,
    bound: u64,
    /// The counts when this round began, and whether that was seen.
    began: Stats,
    is_whole: bool,
    /// The expansions of the last round, if all of it was seen.
    last_round: Option<u64>,
    /// It outlasts a search, since better tables change it little.
    growth: Option<f64>,
}

impl Pace {
    /// The time left at this `bound`, unless a solution ends it sooner.
    pub fn time_left(&mut self, search: usize, bound: u64, stats: Stats) -> Option<Duration> {
        let done = stats.expanded.saturating_sub(self.began.expanded);
        if search != self.search || bound < self.bound {
            *self = Pace { search, bound, began: stats, growth: self.growth, ..Pace::default() };
            return None;
        }
        if bound > self.bound {
            let round = Some(done).filter(|&it| self.is_whole && it >= FEWEST_EXPANSIONS);
            let growth = round.zip(self.last_round).map(|(it, last)| it as f64 / last as f64);
            let growth = growth.or(self.growth);
            *self = Pace { search, bound, began: stats, is_whole: true, last_round: round, growth };
            return None;
        }
        let left = self.last_round? as f64 * self.growth? - done as f64;
        let spent = stats.elapsed.saturating_sub(self.began.elapsed).as_secs_f64();
        Duration::try_from_secs_f64(spent * left / done as f64).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_round_is_taken_to_grow_as_the_last_did() {
        let mut pace = Pace::default();
        let mut report = |search, bound, thousands: u64| {
            let (expanded, elapsed) = (1000 * thousands, Duration::from_secs(thousands));
            let left =
                pace.time_left(search, bound, Stats { expanded, elapsed, ..Stats::default() });
            left.map(|it| it.as_secs_f64().round() as u64)
        };
        let early =
            [(1, 0), (2, 1), (3, 11), (3, 50), (4, 111)].map(|(bound, at)| report(1, bound, at));
        assert_eq!(early, [None; 5]);
        assert_eq!(report(1, 4, 411), Some(700));
        assert_eq!(report(1, 4, 1200), None, "it is overdue");
        let anew = [(4, 1300), (4, 1301), (5, 1302), (6, 1307), (6, 1317)]
            .map(|(bound, at)| report(2, bound, at));
        assert_eq!(anew, [None, None, None, None, Some(40)]);
    }
}
