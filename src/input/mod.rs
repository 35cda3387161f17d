//! Instances from a data file, read as `[input] read` says.

mod layout;
mod reader;

pub use layout::Layout;
pub use reader::Reader;
