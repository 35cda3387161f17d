//! What a search notes about itself, for those who want to watch it.

use std::collections::BTreeMap;

use super::nodes::NodeId;

/// Well below the size at which a search starts to expand states in batches.
const MOST_ARRIVALS: usize = 50_000;
const MOST_STATE_WORDS: usize = 1 << 17;
const MOST_FOOTPRINT_WORDS: usize = 1 << 22;
const MOST_LAYERS: usize = 120;

pub struct Journal {
    /// The search's first turns. The very first takes nothing, and arrives at the start.
    pub turns: Vec<Turn>,
    /// The state of each node that those meet, one after another.
    pub states: Vec<u64>,
    /// Whether the search went on past them.
    pub is_cut: bool,
    /// Expanded states, one after another, if they are wanted.
    pub footprints: Option<Vec<u64>>,
    /// By `f >> coarseness`.
    layers: BTreeMap<u64, Layer>,
    coarseness: u32,
    expansions_left: usize,
    arrivals: usize,
}

pub struct Turn {
    pub node: NodeId,
    pub fate: Fate,
    pub arrivals: Vec<Arrival>,
}

/// What became of the node that was taken from the open list.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fate {
    Expanded,
    Goal,
    /// It fell outside a beam, or could not beat a solution in hand.
    Dropped,
}

pub struct Arrival {
    pub node: NodeId,
    /// From the start.
    pub cost: u64,
    /// The estimate and the open list's key, unless a path that is as good was known.
    pub opening: Option<(u64, u64)>,
}

/// The expansions with cost plus estimate in a range.
#[derive(Debug, Clone, Copy)]
pub struct Layer {
    pub lowest: u64,
    pub highest: u64,
    pub expanded: u64,
}

impl Journal {
    pub fn new(expansions: usize, keeps_footprints: bool) -> Journal {
        Journal {
            turns: vec![Turn { node: 0, fate: Fate::Dropped, arrivals: Vec::new() }],
            states: Vec::new(),
            is_cut: false,
            footprints: keeps_footprints.then(Vec::new),
            layers: BTreeMap::new(),
            coarseness: 0,
            expansions_left: expansions,
            arrivals: 0,
        }
    }

    #[cold]
    pub fn take(&mut self, node: NodeId, state: &[u64], f: u64, fate: Fate) {
        if fate == Fate::Expanded {
            self.count(f, 1);
            self.is_cut |= self.expansions_left == 0;
            self.expansions_left = self.expansions_left.saturating_sub(1);
            if let Some(all) = self.footprints.as_mut().filter(|it| it.len() < MOST_FOOTPRINT_WORDS)
            {
                all.extend(state);
            }
        }
        if !self.is_cut {
            self.turns.push(Turn { node, fate, arrivals: Vec::new() });
        }
    }

    #[cold]
    pub fn arrive(&mut self, arrival: Arrival, state: &[u64]) {
        let Some(turn) = self.turns.last_mut().filter(|_| !self.is_cut) else { return };
        if arrival.node as usize * state.len() == self.states.len() {
            self.states.extend(state);
        }
        turn.arrivals.push(arrival);
        self.arrivals += 1;
        // Half a turn would show an open list that never was.
        if self.arrivals > MOST_ARRIVALS || self.states.len() > MOST_STATE_WORDS {
            self.is_cut = true;
            self.turns.pop();
        }
    }

    /// Where costs are spread thinly, neighbouring layers merge.
    pub fn count(&mut self, f: u64, expanded: u64) {
        self.add(Layer { lowest: f, highest: f, expanded });
        while self.layers.len() > MOST_LAYERS {
            self.coarseness += 1;
            std::mem::take(&mut self.layers).into_values().for_each(|layer| self.add(layer));
        }
    }

    fn add(&mut self, new: Layer) {
        let layer = self
            .layers
            .entry(new.lowest >> self.coarseness)
            .or_insert(Layer { expanded: 0, ..new });
        (layer.lowest, layer.highest) =
            (layer.lowest.min(new.lowest), layer.highest.max(new.highest));
        layer.expanded += new.expanded;
    }

    pub fn layers(&self) -> impl Iterator<Item = Layer> {
        self.layers.values().copied()
    }
}
