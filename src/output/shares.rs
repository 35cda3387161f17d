//! What each rank did in a search that several processes shared.

use serde::Serialize;

use crate::solver::Share;

#[derive(Serialize)]
pub struct Line {
    expanded: u64,
    distinct: u64,
    peak_bytes: u64,
    sent_bytes: u64,
}

pub fn lines(shares: &[Share]) -> Vec<Line> {
    let line = |&Share { stats, sent_bytes }: &Share| Line {
        expanded: stats.expanded,
        distinct: stats.distinct,
        peak_bytes: stats.peak_bytes,
        sent_bytes,
    };
    shares.iter().map(line).collect()
}
