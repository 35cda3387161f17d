//! After how many expansions each step of an escalation is due.

use crate::heuristics::auto::{LEVELS, Preview};

/// Up to this level the cache changes only the time of `auto`, and never its counts.
pub const LAST_FIXED_LEVEL: usize = 3;
/// Bytes read from the cache in the time of one expansion.
const BYTES_PER_EXPANSION: u64 = 1024;
pub const NEVER: u64 = u64::MAX;

/// What becomes of the heuristic as a search grows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Growth {
    Fixed,
    /// `auto` was asked for.
    Auto,
    /// None was asked for. Each level has to show that it saves work.
    FromNothing,
    /// The same, beside the file's own, which is likely to be better.
    BesideOwn,
}

/// Unit tests take every step early, so that their small puzzles reach them all.
pub const fn after(expansions: u64) -> u64 {
    if cfg!(test) { expansions.div_ceil(10_000) } else { expansions }
}

impl Growth {
    pub fn is_unasked(self) -> bool {
        matches!(self, Growth::FromNothing | Growth::BesideOwn)
    }

    /// When the rules are searched for symmetries and the like. A search that `is_tree`, having met
    /// no state twice, seldom has any.
    pub fn analysis_due(self, is_tree: bool) -> u64 {
        match self {
            Growth::Auto => LEVELS[LAST_FIXED_LEVEL].due,
            _ => after(if is_tree { 50_000 } else { 10_000 }),
        }
    }

    /// When each level is due, before its tables have been previewed. One that nobody asked for
    /// waits until building it would add little to the time so far.
    pub fn first_dues(self) -> [u64; LEVELS.len()] {
        let [first, third, later] = match self {
            Growth::Fixed => [NEVER; 3],
            Growth::Auto => return LEVELS.map(|level| level.due),
            Growth::FromNothing => [60_000, 600_000, 5_000_000].map(after),
            Growth::BesideOwn => [8_000_000, 40_000_000, 200_000_000].map(after),
        };
        [0, first, first.saturating_add(first / 2), third, later, later, later]
    }

    /// The same, by what the tables after the `last_fixed` level would take to build or to read.
    /// A level that brings no new tables is never due.
    pub fn dues(
        self,
        last_fixed: usize,
        preview: impl Fn(usize) -> Option<Preview>,
    ) -> [u64; LEVELS.len()] {
        let mut dues = self.first_dues();
        let mut before =
            (last_fixed > 0).then(|| preview(last_fixed)).flatten().map(|it| it.fingerprint);
        for (level, due) in dues.iter_mut().enumerate().skip(last_fixed + 1) {
            let is_new = |it: &Preview| before.replace(it.fingerprint) != Some(it.fingerprint);
            *due = preview(level).filter(is_new).map_or(NEVER, |it| {
                let built = if self.is_unasked() { after(it.work).max(*due) } else { it.due };
                built.min(it.cached_bytes.map_or(NEVER, |bytes| bytes / BYTES_PER_EXPANSION))
            });
        }
        dues
    }
}
