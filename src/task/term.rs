//! Terms: a graph of machine-sized values, in which equal terms are one node.
//!
//! Every term can be computed in every state without harm, so terms may be shared, moved and
//! dropped freely. A term's operands are always older than it is.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::kernel::Kernel;
use super::operations::{Binary, Bounds, Unary, to_bits};
use super::table::Table;
use super::variable::Variable;
use crate::model::RUNTIME_PARAM_LIMIT;

/// What a [`Node::Param`] can be.
pub const PARAM_BOUNDS: Bounds = Bounds { low: 0, high: RUNTIME_PARAM_LIMIT as i64 - 1 };

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);

impl Term {
    pub const FALSE: Term = Term(0);
    pub const TRUE: Term = Term(1);
    pub const ZERO: Term = Term::FALSE;
    pub const ONE: Term = Term::TRUE;

    /// Terms are numbered from 0, oldest first.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct TableId(usize);

/// A loop's identity, and how many loops were around it when it was made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct LoopId {
    serial: u32,
    pub level: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node {
    Int(i64),
    Float(i64),
    /// The code in a slot.
    Slot(usize),
    /// The code at a position in a variable.
    SlotAt(usize, Term),
    /// The first position in a variable that holds a code, or else the variable's length.
    Find(usize, u64),
    /// A word of the packed state.
    Word(Term),
    /// A field of a word, which holds no code above this one.
    AtMost(Term, i64),
    /// The estimate of the state being expanded.
    Estimate,
    /// A number that differs from instance to instance, below [`RUNTIME_PARAM_LIMIT`].
    Param(usize),
    Lookup(TableId, Term),
    Unary(Unary, Term),
    Binary(Binary, Term, Term),
    /// The condition, then the two results. `and` and `or` are this too.
    Select(Term, Term, Term),
    /// Inside a loop, its counter (0) or a value that it carries (from 1).
    Inner(LoopId, usize),
    /// The index of a [`Loop`].
    Loop(usize),
    /// The index of a [`Call`].
    Call(usize),
    /// A carried value once its loop has ended, or one of a call's results.
    Outcome(Term, usize),
}

impl Node {
    /// Whether its value follows from those of its operands alone.
    pub fn is_plain(self) -> bool {
        use Node::*;
        matches!(self, Int(_) | Float(_) | Lookup(..) | Unary(..) | Binary(..) | Select(..))
    }
}

#[derive(Debug, Clone, Hash)]
pub struct Loop {
    pub id: LoopId,
    pub count: Term,
    pub counter: Term,
    pub carried: Vec<Carried>,
    /// Whether it ends as soon as the first carried value is true.
    pub stops: bool,
}

#[derive(Debug, Clone, Copy, Hash)]
pub struct Carried {
    pub inner: Term,
    pub first: Term,
    pub next: Term,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Call {
    pub kernel: Arc<Kernel>,
    pub arguments: Vec<Term>,
}

#[derive(Debug, Clone, Copy)]
pub struct Facts {
    pub bounds: Bounds,
    pub is_float: bool,
    /// A bit for the level of each loop that the term changes in.
    pub loop_levels: u64,
    /// The work to compute it from nothing, shared parts counted each time.
    pub weight: u32,
}

/// The cells of one variable.
#[derive(Debug, Clone, Copy, Hash)]
pub struct Extent {
    pub first_slot: usize,
    pub len: usize,
    pub code_count: u64,
}

#[derive(Clone)]
pub struct Terms {
    /// A term is an index into these.
    nodes: IndexMap<Node, Facts, FxBuildHasher>,
    /// These are asked for more than all other terms together.
    small_integers: Vec<Option<Term>>,
    tables: IndexMap<Table, Bounds, foldhash::fast::RandomState>,
    loops: Vec<Loop>,
    calls: IndexSet<Call, foldhash::fast::RandomState>,
    loop_serial: u32,
    pub extents: Vec<Extent>,
}

impl Hash for Terms {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.nodes.len(), self.tables.len(), &self.loops, &self.extents).hash(hasher);
        self.nodes.iter().for_each(|(node, _)| node.hash(hasher));
        self.tables().for_each(|table| table.hash(hasher));
        self.calls.iter().for_each(|call| call.hash(hasher));
    }
}

impl Terms {
    /// About what each takes, with its place in the index.
    pub const BYTES_EACH: u64 = size_of::<(u64, Node, Facts)>() as u64 + 16;

    pub fn bytes(&self) -> u64 {
        Terms::BYTES_EACH * self.len() as u64
    }

    pub fn new(variables: &[Variable]) -> Terms {
        let extents = variables.iter().map(|&Variable { first_slot, len, code_count, .. }| {
            Extent { first_slot, len, code_count }
        });
        let mut terms = Terms {
            nodes: IndexMap::with_capacity_and_hasher(FIRST_NODES, FxBuildHasher),
            small_integers: vec![None; SMALL_INTEGERS as usize],
            tables: IndexMap::default(),
            loops: Vec::new(),
            calls: IndexSet::default(),
            loop_serial: 0,
            extents: extents.collect(),
        };
        assert_eq!([terms.int(0), terms.int(1)], [Term::ZERO, Term::ONE]);
        terms
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Every term, oldest first.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = Term> + use<> {
        (0..self.nodes.len() as u32).map(Term)
    }

    pub fn node(&self, term: Term) -> Node {
        *self.nodes.get_index(term.index()).expect("a term's index").0
    }

    pub fn facts(&self, term: Term) -> Facts {
        self.nodes[term.index()]
    }

    pub fn bounds(&self, term: Term) -> Bounds {
        self.facts(term).bounds
    }

    pub fn is_boolean(&self, term: Term) -> bool {
        self.bounds(term).is_within(Bounds::BOOLEAN)
    }

    /// An integer's value, or a float's bits.
    pub fn constant(&self, term: Term) -> Option<i64> {
        match self.node(term) {
            Node::Int(value) | Node::Float(value) => Some(value),
            _ => None,
        }
    }

    pub fn table(&self, id: TableId) -> &Table {
        self.tables.get_index(id.0).expect("a table's index").0
    }

    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.tables.keys()
    }

    pub fn add_table(&mut self, entries: &[i64]) -> TableId {
        let (table, bounds) = Table::new(if entries.is_empty() { &[0] } else { entries });
        TableId(self.tables.insert_full(table, bounds).0)
    }

    /// An entry of a table whose entries are unsigned.
    pub fn look_up_in(&mut self, table: &Table, index: Term) -> Term {
        let bounds = Some(Bounds { low: 0, high: table.all_ones() }).filter(|it| it.high > 0);
        let id = TableId(self.tables.insert_full(table.clone(), bounds.unwrap_or(Bounds::ANY)).0);
        self.lookup(id, index)
    }

    /// A copy of a term of `other`, which may have only slots, params and plain nodes in it.
    pub fn import(&mut self, other: &Terms, term: Term) -> Term {
        self.import_with(other, term, |terms, slot| terms.intern(Node::Slot(slot)))
    }

    /// The same, with another term for each slot.
    pub fn import_with(
        &mut self,
        other: &Terms,
        term: Term,
        slot: impl Fn(&mut Terms, usize) -> Term,
    ) -> Term {
        let mut copies = foldhash::HashMap::default();
        for part in other.cone([term], |_| false) {
            let copy = match other.node(part) {
                Node::Lookup(TableId(id), index) => {
                    let (table, &bounds) = other.tables.get_index(id).expect("a table's index");
                    let id = TableId(self.tables.insert_full(table.clone(), bounds).0);
                    self.lookup(id, copies[&index])
                }
                Node::Unary(op, a) => self.unary(op, copies[&a]),
                Node::Binary(op, a, b) => self.binary(op, copies[&a], copies[&b]),
                Node::Select(test, yes, no) => {
                    self.select(copies[&test], copies[&yes], copies[&no])
                }
                Node::Slot(number) => slot(self, number),
                leaf => self.intern(leaf),
            };
            copies.insert(part, copy);
        }
        copies[&term]
    }

    /// Every `Find` so far, with its variable and its code.
    pub fn searches(&self) -> Vec<(Term, (usize, u64))> {
        let numbered = (0..).map(Term).zip(&self.nodes);
        numbered
            .filter_map(|(term, (node, _))| {
                if let &Node::Find(variable, code) = node {
                    Some((term, (variable, code)))
                } else {
                    None
                }
            })
            .collect()
    }

    pub fn param_count(&self) -> usize {
        let counts = self
            .nodes
            .iter()
            .map(|(node, _)| if let Node::Param(index) = node { index + 1 } else { 0 });
        counts.max().unwrap_or(0)
    }

    pub fn loop_at(&self, index: usize) -> &Loop {
        &self.loops[index]
    }

    pub fn calls(&self) -> &indexmap::set::Slice<Call> {
        self.calls.as_slice()
    }

    pub fn add_call(&mut self, call: Call) -> Term {
        let loop_levels =
            call.arguments.iter().fold(0, |all, &it| all | self.facts(it).loop_levels);
        let node = Node::Call(self.calls.insert_full(call).0);
        let facts =
            Facts { bounds: Bounds::ANY, is_float: false, loop_levels, weight: LOOP_WEIGHT };
        self.find(node).unwrap_or_else(|| self.push(node, facts))
    }

    pub fn owner(&self, slot: usize) -> usize {
        self.extents.partition_point(|extent| extent.first_slot + extent.len <= slot)
    }

    pub fn operands(&self, term: Term) -> impl Iterator<Item = Term> + '_ {
        let (direct, of_loop) = match self.node(term) {
            Node::Loop(index) => {
                ([Some(self.loops[index].count), None, None], &self.loops[index].carried[..])
            }
            node => (direct_operands(node), &[][..]),
        };
        let of_call = if let Node::Call(index) = self.node(term) {
            &self.calls[index].arguments[..]
        } else {
            &[]
        };
        direct
            .into_iter()
            .flatten()
            .chain(of_call.iter().copied())
            .chain(of_loop.iter().flat_map(|it| [it.first, it.next]))
    }

    pub fn int(&mut self, value: i64) -> Term {
        let known = usize::try_from(value).ok().and_then(|at| *self.small_integers.get(at)?);
        known.unwrap_or_else(|| self.intern(Node::Int(value)))
    }

    pub fn float(&mut self, value: f64) -> Term {
        self.intern(Node::Float(to_bits(value)))
    }

    /// Adds a node as it is, unless its bounds leave it only one value.
    pub fn intern(&mut self, node: Node) -> Term {
        if let Some(term) = self.find(node) {
            return term;
        }
        let (bounds, is_float, own_weight) = self.assess(node);
        if bounds.spread() == 0 && !matches!(node, Node::Int(_)) {
            return self.int(bounds.low);
        }
        let operands = direct_operands(node).into_iter().flatten().map(|term| self.facts(term));
        let loop_levels = operands.clone().fold(0, |levels, facts| levels | facts.loop_levels);
        let weight = operands.fold(own_weight, |sum, facts| sum.saturating_add(facts.weight));
        self.push(node, Facts { bounds, is_float, loop_levels, weight })
    }

    #[inline]
    fn find(&self, node: Node) -> Option<Term> {
        self.nodes.get_index_of(&node).map(|index| Term(index as u32))
    }

    fn push(&mut self, node: Node, facts: Facts) -> Term {
        let term = Term(self.nodes.insert_full(node, facts).0 as u32);
        if let Node::Int(value @ 0..SMALL_INTEGERS) = node {
            self.small_integers[value as usize] = Some(term);
        }
        term
    }

    fn assess(&self, node: Node) -> (Bounds, bool, u32) {
        let codes = |variable: usize| Bounds::below(self.extents[variable].code_count);
        match node {
            Node::Int(value) => (Bounds { low: value, high: value }, false, 0),
            Node::Float(_) => (Bounds::ANY, true, 0),
            Node::Slot(slot) => (codes(self.owner(slot)), false, 2),
            Node::SlotAt(variable, _) => (codes(variable), false, 4),
            Node::Find(variable, _) => {
                (Bounds::below(self.extents[variable].len as u64 + 1), false, 8)
            }
            Node::Word(_) | Node::Estimate => (Bounds::ANY, false, 0),
            Node::Param(_) => (PARAM_BOUNDS, false, 1),
            Node::AtMost(_, high) => (Bounds { low: 0, high }, false, 0),
            Node::Lookup(table, _) => (self.tables[table.0], false, 1),
            Node::Unary(op, a) => (op.bounds(self.bounds(a)), op.gives_float(), 1),
            Node::Binary(op, a, b) => {
                (op.bounds(self.bounds(a), self.bounds(b)), op.gives_float(), op.weight())
            }
            Node::Select(_, a, b) => {
                (self.bounds(a).union(self.bounds(b)), self.facts(a).is_float, 1)
            }
            Node::Outcome(of, index) if let Node::Call(call) = self.node(of) => {
                (self.calls[call].kernel.bounds(index), false, 0)
            }
            Node::Outcome(of, index) => {
                let Node::Loop(of) = self.node(of) else { unreachable!("an outcome is a loop's") };
                let Carried { first, next, .. } = self.loops[of].carried[index];
                (self.bounds(first).union(self.bounds(next)), self.facts(first).is_float, 0)
            }
            Node::Inner(..) | Node::Loop(_) | Node::Call(_) => {
                unreachable!("loops and calls have their own constructors")
            }
        }
    }

    pub fn new_loop_id(&mut self, level: u32) -> LoopId {
        self.loop_serial += 1;
        LoopId { serial: self.loop_serial, level }
    }

    /// The caller promises that the value stays within `bounds`.
    pub fn inner(&mut self, id: LoopId, index: usize, bounds: Bounds, is_float: bool) -> Term {
        let node = Node::Inner(id, index);
        let facts = Facts { bounds, is_float, loop_levels: 1 << id.level, weight: 0 };
        self.find(node).unwrap_or_else(|| self.push(node, facts))
    }

    pub fn add_loop(&mut self, new: Loop) -> Term {
        let levels = |term: Term| self.facts(term).loop_levels;
        let own = 1 << new.id.level;
        let loop_levels = (new.carried.iter())
            .fold(levels(new.count), |all, it| all | levels(it.first) | levels(it.next) & !own);
        self.loops.push(new);
        let facts =
            Facts { bounds: Bounds::ANY, is_float: false, loop_levels, weight: LOOP_WEIGHT };
        self.push(Node::Loop(self.loops.len() - 1), facts)
    }

    /// Every term that the `roots` need, oldest first. Those that `is_leaf` are not entered.
    pub fn cone(
        &self,
        roots: impl IntoIterator<Item = Term>,
        is_leaf: impl Fn(Term) -> bool,
    ) -> Vec<Term> {
        let (mut seen, mut found) = (foldhash::HashSet::default(), Vec::new());
        let mut waiting: Vec<_> = roots.into_iter().collect();
        while let Some(term) = waiting.pop() {
            if seen.insert(term) {
                found.push(term);
                if !is_leaf(term) {
                    waiting.extend(self.operands(term));
                }
            }
        }
        found.sort_unstable();
        found
    }

    /// The slots that a term reads, or `None` if which ones depends on the state or a loop.
    pub fn slots_read(&self, term: Term) -> Option<Vec<usize>> {
        let mut slots = Vec::new();
        for part in self.cone([term], |_| false) {
            match self.node(part) {
                Node::Slot(slot) => slots.push(slot),
                Node::SlotAt(..)
                | Node::Find(..)
                | Node::Inner(..)
                | Node::Loop(_)
                | Node::Call(_) => return None,
                _ => {}
            }
        }
        Some(slots)
    }
}

const SMALL_INTEGERS: i64 = 256;
/// As many as a hash table of 1,024 slots holds, which spares a small task regrowing it.
const FIRST_NODES: usize = 896;
pub const LOOP_WEIGHT: u32 = 1000;

fn direct_operands(node: Node) -> [Option<Term>; 3] {
    match node {
        Node::SlotAt(_, a)
        | Node::Word(a)
        | Node::AtMost(a, _)
        | Node::Lookup(_, a)
        | Node::Unary(_, a)
        | Node::Outcome(a, _) => [Some(a), None, None],
        Node::Binary(_, a, b) => [Some(a), Some(b), None],
        Node::Select(condition, a, b) => [Some(condition), Some(a), Some(b)],
        _ => [None; 3],
    }
}
