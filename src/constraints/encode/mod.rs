//! From terms to clauses.

mod bits;
mod cases;
mod circuit;
mod components;
mod diagram;
mod kernels;
mod lemmas;
mod number;
mod require;
mod sums;
mod tables;
mod terms;

pub use cases::Cases;
pub use circuit::{Circuit, Clauses, Lit};
pub use components::Graph;
pub use sums::{Sum, Sums};
pub use terms::{Encoder, Encoding};
