//! Phrases that several kinds of output share.

use std::time::Duration;

use crate::search::{Limit, Status};

/// Why a search was stopped, if it was.
pub fn stoppage(status: Status) -> Option<&'static str> {
    Some(match status {
        Status::Solved | Status::Unsolvable => return None,
        Status::Limit(Limit::Time) => "Stopped at the time limit",
        Status::Limit(Limit::Memory) => "Stopped at the memory limit",
        Status::Limit(Limit::Nodes) => "Stopped at the node limit",
        Status::Limit(Limit::Width) => "The beam found nothing, though a wider one may",
        Status::Limit(Limit::FreeLoops) => "Loops of free moves make too many solutions to count",
        Status::Interrupted => "Interrupted",
    })
}

pub fn time(duration: Duration) -> String {
    match duration.as_secs_f64() {
        seconds @ ..1.0 => format!("{:.1} ms", seconds * 1e3),
        seconds => format!("{seconds:.2} s"),
    }
}
