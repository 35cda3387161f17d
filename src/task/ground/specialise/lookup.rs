//! `in` and `find`. In a constant list they are a look-up, not a scan.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::Specialiser;
use super::folds::{COUNTER, Carrying};
use super::sym::{List, Sym};
use crate::lang::types::Type;
use crate::lang::value::{Items, Seq, Value};
use crate::model::domain::Domain;
use crate::model::memo::ByAddress;
use crate::task::operations::{Binary, Bounds};
use crate::task::perfect_hash::PerfectHash;
use crate::task::term::{Node, TableId, Term, Terms};

/// A search for a constant scans whole words, in variables up to this many bits.
const SCANNED_BITS: usize = 512;

/// A constant list of single values is scanned up to this length, since analyses understand that best.
const SCANNED_ITEMS: usize = 8;
/// Keys get a table with an entry for each, if they lie in a box no larger than this, or nearly fill it.
const DENSE_ENTRIES: u64 = 1 << 14;

/// For each list, and each number of parts in the keys that are looked for.
pub type Lookups = ByAddress<1, HashMap<usize, Lookup>>;

/// The items of a list that have a certain number of parts.
#[derive(Clone)]
pub struct Lookup {
    positions: Arc<HashMap<Vec<i64>, usize>>,
    tables: Option<Arc<Tables>>,
}

enum Tables {
    /// The keys are the numbers from this one on, in order.
    Consecutive(i64),
    /// The bounds of each part, and for each key within them its position plus one, or 0.
    Dense(Vec<Bounds>, TableId),
    /// The factor of each part in a key's sum, the hash of those sums, and for each of its indices
    /// the parts of the key and last its position. An unused index repeats some key.
    Hashed(Vec<i64>, PerfectHash, Vec<TableId>),
}

/// A key as numbers. A list begins with its size.
fn flatten(key: &Value, parts: &mut Vec<i64>) {
    match key {
        &Value::Cell(row, col) => parts.extend([row, col]),
        Value::Tuple(fields) => fields.iter().for_each(|field| flatten(field, parts)),
        Value::Seq(seq) => {
            parts.extend([seq.size().0, seq.size().1].map(|count| count as i64));
            seq.iter().take(LONGEST_KEY + 1).for_each(|item| flatten(&item, parts));
        }
        _ => parts.push(key.int()),
    }
}

/// Spreads sums that lie close together over all the bits.
const MIX: i64 = 0x2545_f491_4f6c_dd1d;

/// The most items in a list that is looked up.
const LONGEST_KEY: usize = 4096;

impl Lookup {
    fn new(list: &Seq, width: usize) -> Lookup {
        let mut positions = HashMap::default();
        for (at, item) in list.iter().enumerate() {
            let mut key = Vec::new();
            flatten(&item, &mut key);
            if key.len() == width {
                positions.entry(key).or_insert(at);
            }
        }
        Lookup { positions: Arc::new(positions), tables: None }
    }

    fn hashed(&self, width: usize, terms: &mut Terms) -> Tables {
        let (mut random, entries) = (fastrand::Rng::with_seed(0), Vec::from_iter(&*self.positions));
        loop {
            let factors = Vec::from_iter((0..width).map(|_| random.i64(..) | 1));
            let number = |key: &[i64]| {
                let products = key.iter().zip(&factors).map(|(a, b)| a.wrapping_mul(*b));
                let sum = products.fold(0, i64::wrapping_add) as u64;
                (sum ^ sum >> 32).wrapping_mul(MIX as u64)
            };
            let mut numbers = Vec::from_iter(entries.iter().map(|it| (number(it.0), it)));
            numbers.sort_unstable();
            let keys = Vec::from_iter(numbers.iter().map(|it| it.0));
            if keys.windows(2).any(|pair| pair[0] == pair[1]) {
                continue;
            }
            let hash =
                PerfectHash::new(&keys, &Default::default()).expect("it is smaller than the list");
            let mut held = vec![numbers[0].1; hash.len];
            numbers.iter().for_each(|&(number, entry)| held[hash.index(number)] = entry);
            let column = |part: usize| {
                let cells =
                    held.iter().map(|&&(key, &at)| key.get(part).copied().unwrap_or(at as i64));
                terms.add_table(&Vec::from_iter(cells))
            };
            return Tables::Hashed(factors, hash, (0..=width).map(column).collect());
        }
    }

    fn new_tables(&self, width: usize, terms: &mut Terms) -> Tables {
        let bounds = Vec::from_iter((0..width).map(|part| {
            let each = self.positions.keys().map(|key| Bounds { low: key[part], high: key[part] });
            each.reduce(Bounds::union).unwrap_or(Bounds::BOOLEAN)
        }));
        let size =
            bounds.iter().try_fold(1u64, |size, it| size.checked_mul(it.spread().checked_add(1)?));
        let Some(size) =
            size.filter(|&size| size <= DENSE_ENTRIES.max(16 * self.positions.len() as u64))
        else {
            return self.hashed(width, terms);
        };
        let mut entries = vec![0; size as usize];
        for (key, &at) in self.positions.iter() {
            let index = key
                .iter()
                .zip(&bounds)
                .fold(0, |index, (part, it)| index * (it.spread() + 1) + part.abs_diff(it.low));
            entries[index as usize] = at as i64 + 1;
        }
        match bounds[..] {
            [only] if entries.iter().copied().eq(1..=size as i64) => Tables::Consecutive(only.low),
            _ => Tables::Dense(bounds, terms.add_table(&entries)),
        }
    }
}

impl Specialiser<'_> {
    /// Whether a list of keys has the one with these parts, and if so its first position.
    pub(super) fn look_up(&mut self, list: &Arc<Seq>, parts: &[Term]) -> (Term, Term) {
        let by_width = self.cache.lookups.get_or_insert([list], HashMap::default);
        let lookup = by_width.entry(parts.len()).or_insert_with(|| Lookup::new(list, parts.len()));
        let known: Option<Vec<_>> = parts.iter().map(|&part| self.terms.constant(part)).collect();
        if known.is_some() || lookup.positions.is_empty() {
            let found = known.and_then(|key| lookup.positions.get(&key));
            return found
                .map_or((Term::FALSE, Term::ZERO), |&at| (Term::TRUE, self.terms.int(at as i64)));
        }
        let count = lookup.positions.len() as u64;
        let tables = lookup
            .tables
            .clone()
            .unwrap_or_else(|| Arc::new(lookup.new_tables(parts.len(), self.terms)));
        lookup.tables = Some(Arc::clone(&tables));
        match &*tables {
            &Tables::Consecutive(first) => {
                let (position, is_found) = self.encode_in_range(parts[0], first, 1, count);
                (is_found, self.terms.clamp(position, count))
            }
            Tables::Dense(bounds, entries) => self.look_up_directly(parts, bounds, *entries),
            Tables::Hashed(factors, hash, columns) => {
                self.look_up_by_hash(parts, factors, hash, columns)
            }
        }
    }

    fn look_up_directly(
        &mut self,
        parts: &[Term],
        bounds: &[Bounds],
        entries: TableId,
    ) -> (Term, Term) {
        let (mut index, mut is_inside) = (Term::ZERO, Term::TRUE);
        for (&part, bounds) in parts.iter().zip(bounds) {
            let (offset, fits) = self.encode_in_range(part, bounds.low, 1, bounds.spread() + 1);
            let before = self.terms.with(Binary::Mul, index, bounds.spread() as i64 + 1);
            (index, is_inside) = (self.terms.add(before, offset), self.terms.and(is_inside, fits));
        }
        let entry = self.terms.lookup(entries, index);
        let (is_listed, entry) =
            (self.terms.less(Term::ZERO, entry), self.terms.with(Binary::Max, entry, 1));
        (self.terms.and(is_inside, is_listed), self.terms.with(Binary::Sub, entry, 1))
    }

    fn look_up_by_hash(
        &mut self,
        parts: &[Term],
        factors: &[i64],
        hash: &PerfectHash,
        tables: &[TableId],
    ) -> (Term, Term) {
        let sum = parts.iter().zip(factors).fold(Term::ZERO, |sum, (&part, &factor)| {
            let product = self.terms.with(Binary::Mul, part, factor);
            self.terms.add(sum, product)
        });
        let high = self.terms.with(Binary::ShrUnsigned, sum, 32);
        let folded = self.terms.binary(Binary::Xor, sum, high);
        let number = self.terms.with(Binary::Mul, folded, MIX);
        let index = hash.term(self.terms, number);
        let is_it = parts.iter().zip(tables).rfold(Term::TRUE, |rest, (&part, &table)| {
            let held = self.terms.lookup(table, index);
            let matches = self.terms.equal(held, part);
            self.terms.and(matches, rest)
        });
        (is_it, self.terms.lookup(tables[parts.len()], index))
    }

    /// The twin of [`flatten`]. `None` for a list whose length depends on the state.
    pub(super) fn key_parts(&mut self, key: &Sym, ty: &Type) -> Option<Vec<Term>> {
        let Sym::List(list) = key else { return Some(key.parts()) };
        let (rows, cols) = self.size(list, ty);
        let count = self.terms.constant(rows)?.checked_mul(self.terms.constant(cols)?)?;
        let mut parts = Some(vec![rows, cols]).filter(|_| count <= LONGEST_KEY as i64)?;
        for position in 0..count {
            let position = self.terms.int(position);
            let item = self.item_at(list, position, ty.of_cell());
            parts.extend(self.key_parts(&item, ty.of_cell())?);
        }
        Some(parts)
    }

    /// Whether two values of a type are equal.
    pub(super) fn are_equal(&mut self, a: &Sym, b: &Sym, ty: &Type) -> Term {
        let (Sym::List(a), Sym::List(b)) = (a, b) else { return self.equal(a, b) };
        let (sizes, item) = ([a, b].map(|list| self.size(list, ty)), ty.of_cell());
        let is_alike =
            self.equal(&Sym::Cell(sizes[0].0, sizes[0].1), &Sym::Cell(sizes[1].0, sizes[1].1));
        let carrying = Carrying::of(&[Bounds::BOOLEAN, COUNTER]);
        self.each(
            a,
            item,
            carrying,
            vec![is_alike, Term::ZERO],
            Term::TRUE,
            &mut |this, so_far, is_there, own| {
                let other = this.item_at(b, so_far[1], item);
                let matches = this.are_equal(&own, &other, item);
                let matches = this.terms.select(is_there, matches, Term::TRUE);
                vec![this.terms.and(so_far[0], matches), this.terms.add(so_far[1], is_there)]
            },
        )[0]
    }

    /// Whether `wanted` is there, and if so its first position.
    pub(super) fn search(&mut self, list: &Rc<List>, ty: &Type, wanted: &Sym) -> (Term, Term) {
        if let Some(found) = self.search_directly(list, wanted) {
            return found;
        }
        if let List::Constant(seq) = &**list
            && ty.of_cell().is_key()
            && seq.len() > SCANNED_ITEMS
            && let Some(parts) = self.key_parts(wanted, ty.of_cell())
            && !self.is_table_constraint(&parts)
        {
            return self.look_up(seq, &parts);
        }
        let carrying = Carrying { bounds: &[Bounds::BOOLEAN, COUNTER, COUNTER], stops: true };
        let found = self.each(
            list,
            ty.of_cell(),
            carrying,
            vec![Term::FALSE, Term::ZERO, Term::ZERO],
            Term::TRUE,
            &mut |this, so_far, is_there, item| {
                let is_it = this.are_equal(&item, wanted, ty.of_cell());
                let is_it = this.terms.and(is_there, is_it);
                let is_found = this.terms.or(so_far[0], is_it);
                // As a choice among numbers, and no sum of tests, the position splits into plain cases.
                let seen = this.terms.add(so_far[2], is_there);
                vec![is_found, this.terms.select(is_found, so_far[1], seen), seen]
            },
        );
        (found[0], found[1])
    }

    fn search_directly(&mut self, list: &List, wanted: &Sym) -> Option<(Term, Term)> {
        let (first, step, len) = match *list {
            List::Variable(index) if !self.cache.is_for_constraints => {
                let (variable, len) = (&self.model.variables[index], self.terms.extents[index].len);
                let is_scanned = !matches!(variable.domain, Domain::Cells(_) | Domain::Tuples(_))
                    && (1..=SCANNED_BITS).contains(&(len * variable.domain.bits() as usize));
                let wanted = is_scanned.then(|| self.terms.constant(wanted.pair().0))??;
                let Some(code) = variable.domain.encode(&Value::Int(wanted)) else {
                    return Some((Term::FALSE, Term::ZERO));
                };
                let position = self.terms.intern(Node::Find(index, code));
                return Some((self.terms.with(Binary::Less, position, len as i64), position));
            }
            List::Cells(rows, cols) => {
                let (row, col) = wanted.pair();
                let (is_row, is_col) =
                    (self.terms.is_below(row, rows), self.terms.is_below(col, cols));
                let before = self.terms.binary(Binary::Mul, row, cols);
                return Some((self.terms.and(is_row, is_col), self.terms.add(before, col)));
            }
            List::Range { first, step, len } => (first, self.terms.constant(step)?, len),
            List::Constant(ref seq) if let Items::Range { first, step, len } = seq.items => {
                (self.terms.int(first), step, self.terms.int(len as i64))
            }
            List::Constant(ref seq) if let Items::Cells { rows, cols } = seq.items => {
                let [rows, cols] = [rows, cols].map(|count| self.terms.int(count as i64));
                return self.search_directly(&List::Cells(rows, cols), wanted);
            }
            _ => return None,
        };
        // An offset that wraps comes out negative, and is then rightly outside.
        let (low, high) = if step > 0 { (first, wanted.term()) } else { (wanted.term(), first) };
        let (is_behind, offset) =
            (self.terms.less(high, low), self.terms.binary(Binary::Sub, high, low));
        let [position, rest] = [Binary::Quotient, Binary::Remainder]
            .map(|op| self.terms.with(op, offset, step.saturating_abs().max(1)));
        let (is_on_step, is_inside) =
            (self.terms.with(Binary::Eq, rest, 0), self.terms.is_below(position, len));
        let is_found = self.terms.and(is_inside, is_on_step);
        Some((self.terms.select(is_behind, Term::FALSE, is_found), position))
    }
}
