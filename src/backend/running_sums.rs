//! Keeps up the sums that the rules read, such as those of a sudoku's rows, in place of adding them
//! up in every state. States that follow one another in a search differ in few slots, so a runner
//! remembers the last one and corrects only the addends that have changed.
//!
//! The routines read the totals as further run-time params.

use foldhash::{HashMap, HashSet};

use crate::task::layout::{Field, Layout};
use crate::task::operations::Binary;
use crate::task::term::{Node, PARAM_BOUNDS, Term, Terms};
use crate::task::{Operator, Substitution};

/// A shorter sum is as quickly added up.
const FEWEST_ADDENDS: usize = 4;
const MOST_ADDENDS: usize = 4096;
/// With less to add up in all, looking for the changes takes longer.
const LEAST_WORK: usize = 64;
/// The addends must be so many times more than those that a move can change.
const LEAST_SAVING: usize = 6;
const WIDEST_FIELD: u32 = 8;

pub struct RunningSums {
    first_param: usize,
    /// In the state whose codes are all 0.
    at_zero: Vec<i64>,
    /// For each bit of a state, the place of its field among the `inputs`, if some sum reads it.
    input_at: Vec<u32>,
    /// For each word, the bits of those fields.
    read: Vec<u64>,
    inputs: Vec<Input>,
}

/// A field that some sums read.
struct Input {
    field: Field,
    /// The params that hold those sums.
    params: Vec<u32>,
    /// For each code and then each of the sums, what it adds.
    addends: Vec<i32>,
}

/// How a term depends on the state.
#[derive(Clone, Copy, PartialEq)]
enum Dependence {
    Nothing,
    Slot(usize),
    /// A sum of so many terms that each read one slot.
    Sum(usize),
    Other,
}

fn dependences(terms: &Terms, layout: &Layout, roots: &[Term]) -> HashMap<Term, Dependence> {
    let mut all = HashMap::<Term, Dependence>::default();
    for term in terms.cone(roots.iter().copied(), |_| false) {
        let node = terms.node(term);
        let is_sum = matches!(node, Node::Binary(Binary::Add, ..));
        let joined = |a, b| match (a, b) {
            (Dependence::Other, _) | (_, Dependence::Other) => Dependence::Other,
            (Dependence::Nothing, it @ (Dependence::Nothing | Dependence::Slot(_))) => it,
            (it @ Dependence::Slot(_), other) if [it, Dependence::Nothing].contains(&other) => it,
            _ if is_sum => Dependence::Sum(a.addends().saturating_add(b.addends())),
            _ => Dependence::Other,
        };
        let is_narrow =
            |slot: usize| layout.places[slot].field().is_some_and(|it| it.bits <= WIDEST_FIELD);
        let own = match node {
            Node::Slot(slot) if is_narrow(slot) => Dependence::Slot(slot),
            _ if !node.is_plain() => Dependence::Other,
            _ => terms.operands(term).map(|it| all[&it]).fold(Dependence::Nothing, joined),
        };
        all.insert(term, own);
    }
    all
}

impl Dependence {
    fn addends(self) -> usize {
        match self {
            Dependence::Sum(count) => count,
            Dependence::Slot(_) => 1,
            Dependence::Nothing | Dependence::Other => 0,
        }
    }
}

/// The outermost sums in the `roots` that can be kept up.
fn outermost(terms: &Terms, roots: &[Term], known: &HashMap<Term, Dependence>) -> Vec<Term> {
    let is_kept = |term: Term| {
        (FEWEST_ADDENDS..=MOST_ADDENDS).contains(&known[&term].addends())
            && terms.bounds(term).spread() <= PARAM_BOUNDS.spread()
    };
    let mut found = terms.cone(roots.iter().copied(), is_kept);
    found.retain(|&it| is_kept(it));
    found
}

/// The addends of a sum that read a slot, each after that slot.
fn by_slot(terms: &Terms, sum: Term, known: &HashMap<Term, Dependence>) -> Vec<(usize, Term)> {
    let (mut found, mut waiting) = (Vec::new(), vec![sum]);
    while let Some(term) = waiting.pop() {
        match known[&term] {
            Dependence::Slot(slot) => found.push((slot, term)),
            Dependence::Sum(_) => waiting.extend(terms.operands(term)),
            Dependence::Nothing | Dependence::Other => {}
        }
    }
    found
}

/// Whether adding up takes much more than correcting would after any one move.
fn pays(terms: &Terms, addends: &[Vec<(usize, Term)>], operators: &[Operator]) -> bool {
    let mut readers = HashMap::<usize, usize>::default();
    addends.iter().flatten().for_each(|&(slot, _)| *readers.entry(slot).or_default() += 1);
    let changed = |operator: &Operator| -> usize {
        let each = operator.stores.iter().map(|store| {
            store.reach(terms).filter_map(|slot| readers.get(&slot)).max().unwrap_or(&0)
        });
        each.sum()
    };
    // Sums that begin alike share that work already.
    let work = addends.iter().flatten().count();
    let distinct = HashSet::from_iter(addends.iter().flatten()).len();
    distinct >= LEAST_WORK && operators.iter().all(|it| LEAST_SAVING * changed(it) <= work)
}

impl RunningSums {
    /// Those of the sums in the `roots` that are worth it, and what is to stand for each.
    pub fn new(
        terms: &mut Terms,
        layout: &Layout,
        operators: &[Operator],
        roots: &[Term],
    ) -> Option<(RunningSums, Substitution)> {
        let is_sum = |&it: &Term| matches!(terms.node(it), Node::Binary(Binary::Add, ..));
        if layout.places.len() < LEAST_WORK / 4
            || terms.all().filter(is_sum).count() < LEAST_WORK / 2
        {
            return None;
        }
        let known = dependences(terms, layout, roots);
        let sums = outermost(terms, roots, &known);
        let addends = Vec::from_iter(sums.iter().map(|&it| by_slot(terms, it, &known)));
        if !pays(terms, &addends, operators) {
            return None;
        }
        let mut kept = RunningSums {
            first_param: terms.param_count(),
            at_zero: Vec::new(),
            input_at: vec![u32::MAX; 64 * layout.width()],
            read: vec![0; layout.width()],
            inputs: Vec::new(),
        };
        let (mut substitution, mut columns) = (Substitution::default(), HashMap::default());
        for (param, (&sum, addends)) in (kept.first_param..).zip(sums.iter().zip(addends)) {
            let (bounds, parts) = (terms.bounds(sum), terms.cone([sum], |_| false));
            kept.at_zero.push(terms.columns(&parts, 1, |_| vec![0])[0] - bounds.low);
            for (slot, addend) in addends {
                let column = (param as u32, terms.by_code(addend, slot));
                columns.entry(slot).or_insert_with(Vec::new).push(column);
            }
            let total = terms.intern(Node::Param(param));
            let total = terms.intern(Node::AtMost(total, bounds.spread() as i64));
            substitution.insert(sum, terms.with(Binary::Add, total, bounds.low));
        }
        for (slot, columns) in columns {
            kept.add_input(layout.places[slot].field()?, &columns)?;
        }
        Some((kept, substitution))
    }

    /// Each of the `columns` is a param, and what each code of the `field` adds to it.
    fn add_input(&mut self, field: Field, columns: &[(u32, Vec<i64>)]) -> Option<()> {
        let beyond_zero = |code: usize| {
            columns.iter().map(move |(_, it)| i32::try_from(it[code].wrapping_sub(it[0])).ok())
        };
        let addends = (0..columns[0].1.len()).flat_map(beyond_zero).collect::<Option<_>>()?;
        self.input_at[field.offset as usize..][..field.bits as usize]
            .fill(self.inputs.len() as u32);
        self.read[field.word()] |= field.mask() << field.shift();
        self.inputs.push(Input { field, params: columns.iter().map(|it| it.0).collect(), addends });
        Some(())
    }

    /// The model's params, and then the totals of the state whose words are all 0.
    pub fn first_params(&self, own: &[i64]) -> Vec<i64> {
        [&own[..self.first_param], &self.at_zero].concat()
    }

    /// Turns the `params` for the `last` state into those for `state`, which is then the last.
    #[inline(never)]
    pub fn update(&self, last: &mut [u64], state: &[u64], params: &mut [i64]) {
        for (word, ((last, &now), &read)) in last.iter_mut().zip(state).zip(&self.read).enumerate()
        {
            let before = std::mem::replace(last, now);
            let mut changed = (before ^ now) & read;
            while changed != 0 {
                let at = self.input_at[64 * word + changed.trailing_zeros() as usize];
                let Input { field, params: sums, addends } = &self.inputs[at as usize];
                let [old, new] = [before, now].map(|word| {
                    let code = (word >> field.shift() & field.mask()) as usize;
                    &addends[code * sums.len()..][..sums.len()]
                });
                for ((&sum, &old), &new) in sums.iter().zip(old).zip(new) {
                    params[sum as usize] += i64::from(new) - i64::from(old);
                }
                changed &= !(field.mask() << field.shift());
            }
        }
    }
}
