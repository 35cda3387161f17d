//! What carries messages between the ranks of a search.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::message::Message;
use super::report::Pause;
use crate::search::limits::Abort;
use crate::source::{Code, Diagnostic};

/// The layer of a rank that has nothing to do.
pub const IDLE: u64 = u64::MAX;

/// All ranks call [`swap`](Transport::swap), [`open_epoch`](Transport::open_epoch) and
/// [`close_epoch`](Transport::close_epoch) in the same order. An error means that a rank is lost.
pub trait Transport {
    fn membership(&self) -> Membership;

    /// What messages call a rank.
    fn name(&self, rank: usize) -> String;

    /// What each rank passed, in their order.
    fn swap(&mut self, mine: Vec<u8>) -> Result<Vec<Vec<u8>>, Diagnostic>;

    /// Every rank begins an epoch holding layer 0.
    fn open_epoch(&mut self);

    /// The message carries the layer that this rank holds.
    fn send(&mut self, message: Message);

    /// Promises that nothing is left here before this layer. A layer never goes back by this.
    fn hold(&mut self, layer: u64);

    /// Moves messages, and gives the earliest layer that is held or in flight anywhere.
    fn exchange(&mut self, may_sleep: bool) -> Result<u64, Diagnostic>;

    /// From now on this rank holds the message's layer, if that is earlier than its own.
    fn receive(&mut self) -> Option<Message>;

    /// Whether so much of what was sent is unread that no more should be made.
    fn is_ahead(&self) -> bool {
        false
    }

    fn close_epoch(&mut self) -> Result<(), Diagnostic>;

    /// Ends the search on all ranks, because this one sent what no search would.
    fn reject(&mut self, rank: usize) -> Diagnostic;

    /// A flag that is set once any rank is lost or interrupted, for long work away from the transport.
    fn alarm(&self) -> Option<Arc<AtomicBool>> {
        None
    }

    fn sent_bytes(&self) -> u64 {
        0
    }
}

/// A rank's place among the others.
#[derive(Clone, Copy)]
pub struct Membership {
    pub rank: usize,
    pub ranks: usize,
    /// The ranks on its machine, itself included.
    pub neighbours: usize,
}

impl dyn Transport + '_ {
    /// What each rank passed, in their order.
    pub fn gather<T: Serialize + DeserializeOwned>(
        &mut self,
        mine: &T,
    ) -> Result<Vec<T>, Diagnostic> {
        let all = self.swap(serde_json::to_vec(mine).expect("plain data is JSON"))?;
        let parsed = all
            .iter()
            .enumerate()
            .map(|(rank, bytes)| serde_json::from_slice(bytes).map_err(|_| self.reject(rank)));
        parsed.collect()
    }

    /// What rank 0 passed.
    pub fn follow<T: Serialize + DeserializeOwned>(&mut self, mine: &T) -> Result<T, Diagnostic> {
        Ok(self.gather(mine)?.swap_remove(0))
    }

    pub fn least(&mut self, mine: u64) -> Result<u64, Diagnostic> {
        Ok(self.gather(&mine)?.into_iter().fold(mine, u64::min))
    }

    pub fn sum(&mut self, mine: u64) -> Result<u64, Diagnostic> {
        Ok(self.gather(&mine)?.into_iter().fold(0, u64::saturating_add))
    }

    /// Makes a setback on any rank a setback on all.
    pub fn agree<T>(
        &mut self,
        result: Result<T, Abort<Diagnostic>>,
    ) -> Result<T, Abort<Diagnostic>> {
        let (refusal, pause) = match &result {
            Ok(_) => (None, None),
            Err(Abort::Refused(error)) => (Some(error.to_string()), None),
            Err(Abort::Stopped(status)) => (None, Some(Pause::from(*status))),
        };
        let all = self.gather(&(refusal, pause))?;
        if matches!(result, Err(Abort::Refused(_))) {
            return result;
        }
        if let Some((rank, why)) =
            all.iter().enumerate().find_map(|(rank, it)| Some((rank, it.0.as_ref()?)))
        {
            return Err(Diagnostic::new(
                Code::Cluster,
                format!("{} gave up: {why}", self.name(rank)),
            )
            .into());
        }
        let status = all.iter().filter_map(|(_, pause)| *pause).max().and_then(Pause::status);
        status.map_or(result, |status| Err(status.into()))
    }
}

/// The transport of a search with one rank and no network.
#[derive(Default)]
pub struct Alone {
    layer: u64,
}

impl Transport for Alone {
    fn membership(&self) -> Membership {
        Membership { rank: 0, ranks: 1, neighbours: 1 }
    }

    fn name(&self, _: usize) -> String {
        "this process".to_owned()
    }

    fn swap(&mut self, mine: Vec<u8>) -> Result<Vec<Vec<u8>>, Diagnostic> {
        Ok(vec![mine])
    }

    fn open_epoch(&mut self) {
        self.layer = 0;
    }

    fn send(&mut self, _: Message) {
        unreachable!("a rank sends nothing to itself")
    }

    fn hold(&mut self, layer: u64) {
        self.layer = self.layer.max(layer);
    }

    fn exchange(&mut self, _: bool) -> Result<u64, Diagnostic> {
        Ok(self.layer)
    }

    fn receive(&mut self) -> Option<Message> {
        None
    }

    fn close_epoch(&mut self) -> Result<(), Diagnostic> {
        Ok(())
    }

    /// All that a lone rank has not made itself comes from its checkpoint.
    fn reject(&mut self, _: usize) -> Diagnostic {
        Diagnostic::new(Code::Checkpoint, "the checkpoint is damaged")
    }
}
