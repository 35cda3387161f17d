//! A search's journal, read back in the puzzle's own terms.

use std::collections::BTreeMap;

use super::{Amount, Scenery, State};
use crate::model::play::Interpreter;
use crate::model::{Model, Role};
use crate::search::engine::Procedure;
use crate::search::journal::{Arrival, Fate, Journal, Turn};
use crate::search::order::Order;
use crate::search::space::{DEAD_END, Path, Space};
use crate::source::Diagnostic;
use crate::source::wording::shortened;
use crate::strategy::Recording;
use crate::task::layout::Layout;

/// Entries of the open list that are kept for each turn, and the most for all turns together.
const MOST_OPEN: (usize, usize) = (500, 400_000);
/// A larger state is kept only as its label.
const MOST_CELLS: usize = 256;
const LONGEST_LABEL: usize = 200;

/// How a search went.
#[derive(Debug, Clone, Default)]
pub struct Record {
    /// The heuristic's value in each state of the solution. `None` is `inf`.
    pub estimates: Vec<Option<Amount>>,
    /// The lowest and highest f of each layer, and the states expanded in it.
    pub layers: Vec<(Amount, Amount, u64)>,
    /// Whether each is a round of IDA*.
    pub are_rounds: bool,
    /// How many times the estimate counts in their f, if the search weighted it.
    pub weight: Option<f64>,
    /// What the open list is sorted by.
    pub priority: Priority,
    /// On a map, the cell of each expanded state.
    pub footprints: Vec<(i64, i64)>,
    pub nodes: Vec<Node>,
    /// The start, if the search got as far as opening it.
    pub start: Option<Entry>,
    pub expansions: Vec<Expansion>,
    /// Whether the search went on past those.
    pub is_cut: bool,
    /// All the expansions of the search that they are from.
    pub first_expanded: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Priority {
    #[default]
    Total,
    Estimate,
    Depth,
}

#[derive(Debug, Clone)]
pub struct Node {
    pub label: String,
    pub state: Option<State>,
}

/// A node as the open list holds it. A dead end has no `h` and no `f`, and stays out of the list.
#[derive(Debug, Clone, Copy)]
pub struct Entry {
    pub node: usize,
    /// The moves from the start.
    pub depth: usize,
    pub g: Amount,
    pub h: Option<Amount>,
    pub f: Option<Amount>,
}

/// One node taken from the open list.
#[derive(Debug, Clone)]
pub struct Expansion {
    pub taken: Entry,
    /// A goal is taken, but not expanded.
    pub is_goal: bool,
    pub edges: Vec<Edge>,
    /// The head of the open list afterwards, and its length.
    pub open: Vec<Entry>,
    pub open_count: usize,
}

#[derive(Debug, Clone)]
pub struct Edge {
    pub to: usize,
    pub name: String,
    pub cost: Amount,
    /// `None` if a path that is as good was known.
    pub opened: Option<Entry>,
}

/// The key, the estimate, and the age: the order of the engine's own list.
type Rank = (u64, u64, i64);

/// Plays the journal's turns again, to tell what the open list held after each.
struct Reader<'a> {
    interpreter: Interpreter<'a>,
    layout: &'a Layout,
    states: Vec<&'a [u64]>,
    /// Whether f is the key that the search went by, and not the plain sum.
    is_weighted: bool,
    is_queue: bool,
    most_open: usize,
    open: BTreeMap<Rank, usize>,
    /// For each node so far: its place in the list, its entry, and its cost in units.
    known: Vec<(Rank, Entry, u64)>,
    openings: i64,
}

impl Record {
    /// The steps are those of the first search. The layers and the footprints are those of the
    /// last that has any. `None` if nothing was recorded.
    pub fn new(model: &Model, recordings: &[Recording]) -> Result<Option<Record>, Diagnostic> {
        let Some(first @ &Recording { ref journal, ref layout, procedure, .. }) =
            recordings.first()
        else {
            return Ok(None);
        };
        let last_with = |has: fn(&Journal) -> bool| {
            recordings.iter().rfind(|it| has(&it.journal)).unwrap_or(first)
        };
        let layered = last_with(|it| it.layers().next().is_some());
        let shaded = last_with(|it| it.footprints.as_ref().is_some_and(|all| !all.is_empty()));
        let first_expanded = first.expanded;
        let is_weighted =
            matches!(procedure, Procedure::BestFirst(Order::Weighted(_) | Order::Anytime(_)));
        let (states, (open, known, openings)) =
            (journal.states.chunks(layout.width()).collect(), Default::default());
        let mut reader = Reader {
            interpreter: Interpreter::new(model),
            layout,
            states,
            is_weighted,
            is_queue: procedure == Procedure::BestFirst(Order::Shallowest),
            most_open: MOST_OPEN.0.min(MOST_OPEN.1 / journal.turns.len().max(1)),
            open,
            known,
            openings,
        };
        let start = journal.turns.first().and_then(|turn| reader.arrive(turn.arrivals.first()?, 0));
        let mut expansions = Vec::<Expansion>::new();
        for turn in journal.turns.iter().skip(1) {
            expansions.extend(reader.turn(turn)?);
        }
        put_next_first(&mut expansions);

        let (scenery, first) = (Scenery::of(model), State::of_start(model));
        let node = |packed: &&[u64]| {
            let state = first.with(model, &layout.unpack(model, packed));
            let label = shortened(&scenery.label(&state), LONGEST_LABEL).into_owned();
            Node { label, state: (model.slot_count() <= MOST_CELLS).then_some(state) }
        };
        let walker = model.map.as_ref().map(|map| &model.variables[map.walker]);
        let footprints =
            shaded.journal.footprints.iter().flat_map(|all| all.chunks(shaded.layout.width()));
        let amount = |units| Amount::new(units, model);
        // Without a bound on the score still to come, f says nothing of it.
        let has_layers =
            layered.journal.layers().all(|it| Amount::bound(it.lowest, model) == amount(it.lowest));
        Ok(Some(Record {
            estimates: Vec::new(),
            are_rounds: layered.procedure.is_depth_first(),
            weight: match layered.procedure {
                Procedure::BestFirst(Order::Weighted(it) | Order::Anytime(it)) => Some(it),
                _ => None,
            },
            priority: match procedure {
                Procedure::BestFirst(Order::Nearest) => Priority::Estimate,
                Procedure::BestFirst(Order::Shallowest | Order::Deepest) => Priority::Depth,
                _ => Priority::Total,
            },
            first_expanded,
            layers: layered
                .journal
                .layers()
                .filter(|_| has_layers)
                .map(|it| (amount(it.lowest), amount(it.highest), it.expanded))
                .collect(),
            footprints: footprints
                .filter_map(|state| {
                    walker.map(|it| it.decode(shaded.layout.code(state, it.first_slot)).cell())
                })
                .collect(),
            nodes: reader.states[..reader.known.len()].iter().map(node).collect(),
            start,
            expansions,
            is_cut: journal.is_cut,
        }))
    }

    pub fn add_estimates(
        &mut self,
        model: &Model,
        path: &Path,
        space: &mut impl Space<Fault = Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let estimates = path.iter().map(|(state, _)| Ok(finite(space.estimate(state)?, model)));
        self.estimates = estimates.collect::<Result<_, Diagnostic>>()?;
        Ok(())
    }
}

fn finite(units: u64, model: &Model) -> Option<Amount> {
    (units != DEAD_END).then(|| Amount::new(units, model))
}

/// The engine has the last word on ties.
fn put_next_first(expansions: &mut [Expansion]) {
    for index in 1..expansions.len() {
        let (next, open) = (expansions[index].taken, &mut expansions[index - 1].open);
        if let Some(at) = open.iter().position(|entry| entry.node == next.node) {
            open[..=at].rotate_right(1);
        }
    }
}

impl Reader<'_> {
    fn turn(&mut self, turn: &Turn) -> Result<Option<Expansion>, Diagnostic> {
        let (rank, taken, paid) = self.known[turn.node as usize];
        self.open.remove(&rank);
        let (model, interpreter, mut moves) =
            (self.interpreter.model, &mut self.interpreter, Vec::new());
        let state = self.layout.unpack(model, self.states[taken.node]);
        let mut successors = Vec::new();
        if turn.fate == Fate::Expanded {
            interpreter.each_move(&state, &mut |next| {
                if next.restarts {
                    return true;
                }
                successors.push(next);
                true
            })?;
        }
        for next in successors {
            let searched = interpreter.normalised(Role::Unshown, next.state)?;
            moves.push((self.layout.pack(model, &searched), next.cost, next.id));
        }
        let mut edges = Vec::new();
        for arrival in &turn.arrivals {
            let (to, cost) = (arrival.node as usize, arrival.cost - paid);
            let made = moves.iter().position(|it| it.0 == self.states[to] && it.1 == cost);
            let name =
                made.map(|at| self.interpreter.name(moves.remove(at).2, &state)).transpose()?;
            let (name, cost) = (name.unwrap_or_default(), Amount::new(cost, model));
            edges.push(Edge { to, name, cost, opened: self.arrive(arrival, taken.depth + 1) });
        }
        let open =
            self.open.values().take(self.most_open).map(|&node| self.known[node].1).collect();
        let (is_goal, open_count) = (turn.fate == Fate::Goal, self.open.len());
        Ok((turn.fate != Fate::Dropped).then_some(Expansion {
            taken,
            is_goal,
            edges,
            open,
            open_count,
        }))
    }

    fn arrive(&mut self, arrival: &Arrival, depth: usize) -> Option<Entry> {
        let ((estimate, key), node, model) =
            (arrival.opening?, arrival.node as usize, self.interpreter.model);
        let (g, h) = (Amount::new(arrival.cost, model), finite(estimate, model));
        let f =
            h.map(|h| if self.is_weighted { Amount::new(key, model) } else { g.saturating_add(h) });
        self.openings += 1;
        let age = if self.is_queue { self.openings } else { -self.openings };
        let (rank, entry) = ((key, estimate, age), Entry { node, depth, g, h, f });
        if let Some((old_rank, ..)) = self.known.get(node) {
            self.open.remove(old_rank);
            self.known[node] = (rank, entry, arrival.cost);
        } else {
            self.known.push((rank, entry, arrival.cost));
        }
        self.open.extend(h.map(|_| (rank, node)));
        Some(entry)
    }
}
