//! Until there is a solution, a greedy search prefers states that show something new.

use super::guided::{Guidance, explore, guide, turn_length};
use crate::search::novelty::Preference;
use crate::search::order::Order;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Grounds, Technique, Turn};

pub const DECLARATION: Declaration = Declaration::always::<Novel>(Grounds::Speed);

#[derive(Default)]
struct Novel {
    turns: u32,
}

impl Technique for Novel {
    fn due(&self, run: &Run) -> Option<u64> {
        run.best.is_none().then_some(0)
    }

    fn description(&self) -> Option<String> {
        Some("A greedy search that prefers states with something new".to_owned())
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        let is_blind = guide(run, Guidance::Bound)?.estimator.is_blind();
        let (guidance, preference) = match self.turns % 2 {
            0 if is_blind => (Guidance::Gap, Preference::Rarity(8)),
            0 => (Guidance::Bound, Preference::FirstSight),
            _ => (Guidance::Gap, Preference::FirstSight),
        };
        let (guide, expansions) = (guide(run, guidance)?, turn_length(run, self.turns));
        self.turns += 1;
        explore(run, guide, (Order::Nearest, preference), expansions).map(drop)
    }
}
