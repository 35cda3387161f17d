//! `auto`: a quick estimate at first, and then ever larger tables.

use std::sync::Arc;

use super::combine::Max;
use super::patterns::{Patterns, Plan};
use super::{Derived, Request, manhattan, misplaced, zero};

/// One of the ever larger sets of tables that `auto` moves on to.
pub struct Level {
    /// The states in each table.
    states: u64,
    /// The expansions after which it is worth building.
    pub due: u64,
    /// The same for tables from an explicit state graph, which are slow to build once they outgrow the processor's cache.
    explicit_due: u64,
}

pub const LEVELS: [Level; 7] = [
    Level { states: 0, due: 0, explicit_due: 0 },
    Level { states: 20_000, due: 500, explicit_due: 500 },
    Level { states: 160_000, due: 8_000, explicit_due: 8_000 },
    Level { states: 1_200_000, due: 80_000, explicit_due: 80_000 },
    Level { states: 9_000_000, due: 2_000_000, explicit_due: 16_000_000 },
    Level { states: 72_000_000, due: 100_000_000, explicit_due: 100_000_000 },
    Level { states: 600_000_000, due: 1_000_000_000, explicit_due: 1_000_000_000 },
];

/// What is known of a level's tables before they are built.
pub struct Preview {
    /// Tells them from all others.
    pub fingerprint: u128,
    /// The expansions after which they are worth building.
    pub due: u64,
    pub cached_bytes: Option<u64>,
}

pub fn derive(request: &Request) -> Derived {
    let quick = || [manhattan::derive, misplaced::derive].iter().find_map(|it| it(request).ok());
    if request.level == 0 {
        return quick().map_or_else(|| zero::derive(request), Ok);
    }
    let plan = Plan::new(request, Patterns::Chosen(LEVELS[request.level].states))?;
    let beside = (!plan.covers_manhattan()).then(quick).flatten();
    let tables = plan.carry_out(request)?;
    Ok(Arc::new(Max { parts: [tables].into_iter().chain(beside).collect() }))
}

pub fn preview(request: &Request) -> Option<Preview> {
    let Level { states, due, explicit_due } = LEVELS[request.level];
    let plan = Plan::new(request, Patterns::Chosen(states)).ok()?;
    Some(Preview {
        fingerprint: plan.fingerprint(),
        due: if plan.is_explicit() { explicit_due } else { due },
        cached_bytes: plan.cached_bytes(request.builder.resources),
    })
}
