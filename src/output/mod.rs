//! Outcomes as text, JSON, graphs and pages. Nothing here prints.

mod answers;
mod board;
mod color;
mod dot;
mod exploration;
mod html;
mod json;
mod map;
mod picture;
mod reasoning;
mod shares;
mod sheet;
mod study;
mod tally;
mod text;
mod trace;
mod wording;

pub use html::Page;
pub use sheet::Sheet;
pub use trace::Trace;
