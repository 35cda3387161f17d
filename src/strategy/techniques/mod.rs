//! The ways to search, and to search less. To add one, give it a file with a `DECLARATION`, and a
//! line in [`TECHNIQUES`].

mod alternation;
mod beam;
mod bookkeeping;
mod both_ends;
mod computed;
mod dead_ends;
mod depth_first;
mod dives;
mod dominance;
mod elimination;
mod exact_cover;
mod folding;
mod forced_moves;
mod guided;
mod integer_program;
mod last_move;
mod learning;
mod move_order;
mod move_pruning;
mod nearest_goal;
mod novelty;
mod optimal;
mod packing;
mod packing_search;
mod phase;
mod phases;
mod pivots;
mod potential;
mod reordering;
mod scramble;
mod sequencing;
mod shortening;
mod sifting;
mod stubborn_sets;
mod stuck;
mod subgoals;
mod symmetry;
mod tables;
mod weighted;

pub use alternation::follow_relaxed_plans;
pub use guided::relaxed_plan_of;

use super::technique::Declaration;

/// Of those that are due, the first goes next. So the optimal search comes after all that serve it.
pub const TECHNIQUES: &[Declaration] = &[
    pivots::DECLARATION,
    bookkeeping::DECLARATION,
    elimination::DECLARATION,
    move_pruning::DECLARATION,
    symmetry::DECLARATION,
    folding::DECLARATION,
    forced_moves::DECLARATION,
    stubborn_sets::DECLARATION,
    dominance::DECLARATION,
    dead_ends::DECLARATION,
    stuck::DECLARATION,
    exact_cover::DECLARATION,
    depth_first::DECLARATION,
    both_ends::DECLARATION,
    potential::DECLARATION,
    move_order::DECLARATION,
    tables::DECLARATION,
    computed::PIECES,
    integer_program::DECLARATION,
    computed::TOURS,
    computed::OPERATOR_COUNTING,
    computed::LANDMARKS,
    last_move::DECLARATION,
    nearest_goal::DECLARATION,
    dives::DECLARATION,
    packing::DIVES,
    optimal::DECLARATION,
    phases::DECLARATION,
    sifting::DECLARATION,
    subgoals::DECLARATION,
    packing::DECLARATION,
    learning::DECLARATION,
    beam::DECLARATION,
    beam::BY_GAP,
    alternation::DECLARATION,
    beam::BY_RELAXED_PLAN,
    weighted::DECLARATION,
    novelty::DECLARATION,
    reordering::DECLARATION,
    shortening::DECLARATION,
];
