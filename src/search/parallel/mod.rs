//! Hash-distributed A* (HDA*), which can pause, be saved, and span machines.
//!
//! A *rank* is a process, or one thread of a local search. Each state belongs to the *partition* of
//! one rank. The search runs in *epochs*: during one, ranks expand their own states and send the
//! successors to their owners; between two, nothing is in flight, so the ranks can compare their
//! reports, save themselves or stop.

pub mod backtrace;
pub mod checkpoint;
pub mod enumeration;
pub mod epoch;
pub mod frame;
pub mod handover;
mod in_process;
pub mod message;
mod partition;
pub mod report;
pub mod retrograde;
pub mod saver;
mod saving;
pub mod signature;
pub mod solving;
pub mod transport;
mod validator;

pub use partition::{Partition, Shard};
pub use validator::Validator;
