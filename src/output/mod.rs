//! Outcomes as text, JSON, graphs and pages. Nothing here prints.

mod board;
mod color;
mod dot;
mod exploration;
mod html;
mod json;
mod map;
mod picture;
mod shares;
mod study;
mod tally;
mod text;
mod trace;

pub use html::Page;
pub use trace::Trace;
