//! Keeps the most promising states at each depth, and twice as many in each turn.

use super::guided::{guide, improve, turn_length};
use crate::search::order::Order;
use crate::source::wording::grouped;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Grounds, Technique, Turn};

pub const DECLARATION: Declaration = Declaration::always::<Beam<false>>(Grounds::Speed);
/// The gap to the goal helps to guide this one. It only looks for a first solution.
pub const ROUGH: Declaration = Declaration::always::<Beam<true>>(Grounds::Speed);

#[derive(Default)]
struct Beam<const IS_ROUGH: bool> {
    /// How often the width has been doubled, and the moves that it has time for.
    widenings: u32,
    deepenings: u32,
    /// That of its last turn.
    width: u64,
}

impl<const IS_ROUGH: bool> Technique for Beam<IS_ROUGH> {
    fn due(&self, run: &Run) -> Option<u64> {
        (!IS_ROUGH || run.best.is_none()).then_some(0)
    }

    fn description(&self) -> Option<String> {
        Some(format!("A beam search of width {}", grouped(self.width)))
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        self.width = 1 << self.widenings.min(40);
        let moves = turn_length(run, self.deepenings);
        let depth = run.best.as_ref().map_or(moves, |it| 2 * it.path.iter().len() as u64);
        let guide = guide(run, IS_ROUGH)?;
        let has_ended =
            improve(run, guide, Order::Beam(self.width), self.width.saturating_mul(depth))?;
        match !has_ended && run.best.is_none() && moves < 16 * self.width {
            true => self.deepenings += 1,
            false => self.widenings += 1,
        }
        Ok(())
    }
}
