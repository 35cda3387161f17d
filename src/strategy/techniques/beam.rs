//! Keeps the most promising states at each depth, and twice as many in each turn.

use super::guided::{Guidance, explore, guide, improve, relaxed_plan, turn_length};
use crate::search::novelty::Preference;
use crate::search::order::Order;
use crate::source::wording::grouped;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Grounds, Technique, Turn};

pub const DECLARATION: Declaration = Declaration::always::<Beam<0>>(Grounds::Speed);
pub const BY_GAP: Declaration = Declaration::always::<Beam<1>>(Grounds::Speed);
pub const BY_RELAXED_PLAN: Declaration = Declaration::always::<Beam<2>>(Grounds::Speed);

const GUIDANCES: [Guidance; 3] = [Guidance::Bound, Guidance::Gap, Guidance::RelaxedPlan];

#[derive(Default)]
struct Beam<const GUIDANCE: usize> {
    /// How often the width has been doubled, and the moves that it has time for.
    widenings: u32,
    deepenings: u32,
    /// That of its last turn.
    width: u64,
}

impl<const GUIDANCE: usize> Technique for Beam<GUIDANCE> {
    fn due(&self, run: &Run) -> Option<u64> {
        (GUIDANCES[GUIDANCE] != Guidance::RelaxedPlan || run.guides.may_have_relaxed_plan())
            .then_some(0)
    }

    fn description(&self) -> Option<String> {
        Some(format!("A beam search of width {}", grouped(self.width)))
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        if GUIDANCES[GUIDANCE] == Guidance::RelaxedPlan && relaxed_plan(run)?.is_none() {
            return Ok(());
        }
        self.width = 1 << self.widenings.min(40);
        let moves = turn_length(run, self.deepenings);
        let depth = run.best.as_ref().map_or(moves, |it| 2 * it.path.iter().len() as u64);
        let (own, order) = (guide(run, GUIDANCES[GUIDANCE])?, Order::Beam(self.width));
        let expansions = self.width.saturating_mul(depth);
        // With no bound to follow, it is of more use in keeping unlike states.
        let has_ended = if !own.is_rough && own.estimator.is_blind() {
            let guide = guide(run, Guidance::Gap)?;
            explore(run, guide, (order, Preference::Rarity(2)), expansions)?
        } else {
            improve(run, own, order, expansions)?
        };
        match !has_ended && run.best.is_none() && moves < 16 * self.width {
            true => self.deepenings += 1,
            false => self.widenings += 1,
        }
        Ok(())
    }
}
