//! Weighted A*, with less weight after each solution.

use super::guided::{Guidance, guide, improve, turn_length};
use crate::search::order::Order;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Grounds, Technique, Turn};

pub const DECLARATION: Declaration = Declaration::always::<Weighted>(Grounds::Speed);

const WEIGHTS: [f64; 8] = [8.0, 3.0, 2.0, 1.5, 1.3, 1.2, 1.1, 1.05];

#[derive(Default)]
struct Weighted {
    failures: u32,
    successes: usize,
    weight: f64,
}

impl Technique for Weighted {
    fn due(&self, run: &Run) -> Option<u64> {
        // With no estimate to weigh, it would only repeat the optimal search.
        let guide = run.guides.made[Guidance::Bound as usize].as_ref();
        guide.is_none_or(|it| !it.estimator.is_blind()).then_some(0)
    }

    fn description(&self) -> Option<String> {
        Some(format!("A* with a weight of {}", self.weight))
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        self.weight = WEIGHTS[self.successes.min(WEIGHTS.len() - 1)];
        let guide = guide(run, Guidance::Bound)?;
        match improve(run, guide, Order::Weighted(self.weight), turn_length(run, self.failures))? {
            true => self.successes += 1,
            false => self.failures += 1,
        }
        Ok(())
    }
}
