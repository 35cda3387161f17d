//! No estimate at all.

use std::sync::Arc;

use super::{Derived, Heuristic, Request};
use crate::task::term::{Term, Terms};

struct Zero;

pub fn derive(_: &Request) -> Derived {
    Ok(Arc::new(Zero))
}

impl Heuristic for Zero {
    fn description(&self) -> String {
        "zero".to_owned()
    }

    fn is_zero(&self) -> bool {
        true
    }

    fn term(&self, _: &mut Terms) -> Term {
        Term::ZERO
    }
}
