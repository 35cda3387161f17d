//! Estimates from the [delete relaxation](crate::analysis::relaxation), which need no structure in the rules.

mod exploration;
mod landmarks;
mod relaxed_plan;
mod spreads;

pub use landmarks::Landmarks;
pub use relaxed_plan::RelaxedPlan;
pub use spreads::Spreads;
