//! Estimates that a routine in Rust works out for each state, which is slower than a look-up.

use std::sync::Arc;

use super::Heuristic;
use crate::task::kernel::{Estimate, Kernel, SharedEstimate};
use crate::task::term::{Call, Node, Term, Terms};
use crate::task::unpacked::Source;

pub trait Computed: Estimate {
    /// The slots whose codes it is given.
    fn sources(&self) -> Vec<Source>;

    /// What it is, in a few words for a student.
    fn summary(&self) -> String;

    /// About how many simple instructions an estimate takes.
    fn work(&self, codes: &[i64]) -> u64;

    fn bytes(&self) -> u64;

    /// Whether it can say anything of a search from this state.
    fn applies_to(&self, _codes: &[i64]) -> bool {
        true
    }

    /// What it is given in the state with these codes.
    fn arguments(&self, codes: &[u64]) -> Vec<i64> {
        self.sources().into_iter().map(|it| it.code(codes) as i64).collect()
    }
}

/// What came of a limited amount of work on an estimate.
#[derive(Default)]
pub struct Attempt {
    pub estimate: Option<Arc<dyn Computed>>,
    /// Whether more might give a better one.
    pub wants_more_work: bool,
}

impl Heuristic for Arc<dyn Computed> {
    fn term(&self, terms: &mut Terms) -> Term {
        let arguments = self.sources().into_iter().map(|it| it.term(terms)).collect();
        let kernel = Arc::new(Kernel::Estimate(SharedEstimate(Arc::clone(self) as _)));
        let call = terms.add_call(Call { kernel, arguments });
        terms.intern(Node::Outcome(call, 0))
    }

    fn description(&self) -> String {
        self.summary()
    }

    fn covers(&self, start: &[u64]) -> bool {
        self.applies_to(&self.arguments(start))
    }

    fn table_bytes(&self) -> u64 {
        self.bytes()
    }
}
