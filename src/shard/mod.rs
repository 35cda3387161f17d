//! One rank's share of a search that can pause, be saved, and span machines.
//!
//! Each state belongs to one rank. The search runs in *legs*: during one, ranks expand their own
//! states and post the successors to their owners; between two, nothing is in flight, so the ranks
//! can compare notes, save themselves or stop. A rank is a process, or one thread of a local search.

pub mod checkpoint;
pub mod crew;
pub mod estate;
pub mod frame;
pub mod leg;
pub mod link;
pub mod post;
pub mod retreat;
pub mod saver;
mod saving;
pub mod standing;
mod store;
pub mod survey;
pub mod terms;
mod trace;
mod vetter;

pub use store::Shard;
pub use vetter::Vetter;
