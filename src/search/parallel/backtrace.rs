//! Follows parents from a goal back to the start, from rank to rank.

use serde::{Deserialize, Serialize};

use super::partition::Partition;
use super::report::Reports;
use super::transport::Transport;
use super::validator::Validator;
use crate::search::nodes::NodeId;
use crate::search::space::{Path, Space};
use crate::source::Diagnostic;

/// States with their costs, the last of a path first.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Backtrace(Vec<(Vec<u64>, u64)>);

impl Backtrace {
    pub fn of(path: &Path) -> Backtrace {
        Backtrace(path.iter().rev().map(|(state, cost)| (state.to_vec(), cost)).collect())
    }

    pub fn passes(&self, validator: &Validator) -> bool {
        !self.0.is_empty() && self.0.iter().all(|(state, _)| validator.passes(state))
    }

    /// The path, and its cost.
    pub fn solution(&self) -> (Path, u64) {
        let mut path = Path::default();
        self.0.iter().rev().for_each(|(state, cost)| path.push(state, *cost));
        (path, self.0.first().map_or(0, |(_, cost)| *cost))
    }
}

impl<S: Space, const W: usize> Partition<'_, S, W> {
    /// The way to the cheapest goal, if one is known. Every rank takes part, and gets all of it.
    pub fn trace(
        &self,
        transport: &mut dyn Transport,
        reports: &Reports,
    ) -> Result<Option<Backtrace>, Diagnostic> {
        let Some((_, rank, node)) = reports.goal() else { return Ok(None) };
        let (mut backtrace, mut next) = (Backtrace::default(), Some((rank, node)));
        let longest = reports.stats().distinct;
        while let Some((rank, node)) = next {
            let mine =
                if rank == self.membership.rank { self.stretch(node) } else { Default::default() };
            let (stretch, before) = transport.gather(&mine)?.swap_remove(rank);
            if !stretch.passes(self.validator)
                || before.is_some_and(|(rank, _)| rank >= self.membership.ranks)
                || backtrace.0.len() as u64 > longest
            {
                return Err(transport.reject(rank));
            }
            backtrace.0.extend(stretch.0);
            next = before;
        }
        Ok(Some(backtrace))
    }

    /// As much of the way back as lies on this rank, and where it goes on.
    fn stretch(&self, mut node: NodeId) -> (Backtrace, Option<(usize, NodeId)>) {
        let mut backtrace = Backtrace::default();
        while node < self.frontier.nodes.len()
            && backtrace.0.len() < self.frontier.nodes.len() as usize
        {
            backtrace
                .0
                .push((self.frontier.nodes.state(node).to_vec(), self.frontier.nodes.cost(node)));
            match self.parent(node) {
                elsewhere @ (rank, _) if rank != self.membership.rank => {
                    return (backtrace, Some(elsewhere));
                }
                (_, parent) if parent == node => return (backtrace, None),
                (_, parent) => node = parent,
            }
        }
        Default::default()
    }
}
