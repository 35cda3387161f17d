//! Operators that test single slots, and set fixed bits at a fixed cost. They need no code of their
//! own: both back ends call one routine that reads them from tables.

mod build;
mod tables;

pub use build::list;
pub use tables::{Listed, MOST_OPERATORS};
