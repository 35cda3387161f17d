//! Until there is a solution, a greedy search prefers states that show something new.

use super::guided::{Guidance, guide, take_turn, turn_length};
use crate::search::engine::search_in_order;
use crate::search::novelty::Novelty;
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
        let guidance = [Guidance::Bound, Guidance::Gap][self.turns as usize % 2];
        let (guide, expansions) = (guide(run, guidance)?, turn_length(run, self.turns));
        self.turns += 1;
        let turn = take_turn(run, &guide, false, |run, watch| {
            let (space, start) =
                (&mut guide.reduced(run.instance), &guide.pack(run.instance.start()));
            let space = &mut Novelty::new(space, start, watch.memory())?;
            let verdict = search_in_order(
                space,
                start,
                Order::Nearest,
                &mut watch.pausing_after(expansions),
            )?;
            Ok(guide.with_real_solution(run.instance, verdict)?)
        });
        turn.map(drop)
    }
}
