//! Constructors that simplify as they build.

use foldhash::HashSet;
use smallvec::SmallVec;

use super::operations::{Binary, Bounds, Unary};
use super::term::{Node, TableId, Term, Terms};

/// A boolean term, and the value that it must have.
pub type Literal = (Term, bool);

/// Tables up to this long are searched to simplify a comparison.
const SEARCHED_TABLE: usize = 256;
/// Most conditions have so few parts that a list is quicker to search than a set.
const FEW: usize = 32;

impl Terms {
    fn of_kind(&mut self, bits: i64, is_float: bool) -> Term {
        if is_float { self.intern(Node::Float(bits)) } else { self.int(bits) }
    }

    pub fn slot(&mut self, slot: usize) -> Term {
        self.intern(Node::Slot(slot))
    }

    /// Whether a slot holds a code.
    pub fn holds(&mut self, slot: usize, code: u64) -> Term {
        let cell = self.slot(slot);
        self.with(Binary::Eq, cell, code as i64)
    }

    /// One bit of a word. Every test for a member of a set or a region is built so, and analyses rely on that.
    pub fn bit(&mut self, word: Term, place: Term) -> Term {
        let shifted = self.binary(Binary::Shr, word, place);
        self.with(Binary::And, shifted, 1)
    }

    /// A position out of bounds reads the last cell.
    pub fn slot_at(&mut self, variable: usize, position: Term) -> Term {
        let extent = self.extents[variable];
        let position = self.clamp(position, extent.len as u64);
        match self.constant(position) {
            _ if extent.len == 0 => Term::ZERO,
            Some(position) => self.slot(extent.first_slot + position as usize),
            None => self.intern(Node::SlotAt(variable, position)),
        }
    }

    /// An index out of bounds reads the last entry.
    pub fn lookup(&mut self, table: TableId, index: Term) -> Term {
        let index = self.clamp(index, self.table(table).len() as u64);
        match self.constant(index) {
            Some(index) => self.int(self.table(table).get(index)),
            None => self.intern(Node::Lookup(table, index)),
        }
    }

    /// Like a lookup in a new table, but arithmetic if the entries rise evenly.
    pub fn tabulated(&mut self, entries: &[i64], index: Term) -> Term {
        if let [first, second, ..] = *entries
            && let Some(step) = second.checked_sub(first)
            && entries.windows(2).all(|pair| pair[1].checked_sub(pair[0]) == Some(step))
        {
            let index = self.clamp(index, entries.len() as u64);
            let scaled = self.with(Binary::Mul, index, step);
            return self.with(Binary::Add, scaled, first);
        }
        let table = self.add_table(entries);
        self.lookup(table, index)
    }

    /// The term before a [`clamp`](Self::clamp) to this count.
    pub fn unclamped(&self, mut term: Term, count: u64) -> Term {
        while let Node::Binary(Binary::MinUnsigned, inner, most) = self.node(term)
            && self.constant(most) == Some(count as i64 - 1)
        {
            term = inner;
        }
        term
    }

    /// Brings `index` below `count`. It must change the index only where the rule faults or the result is
    /// not used, since analyses [take it off](Self::unclamped) again.
    pub fn clamp(&mut self, index: Term, count: u64) -> Term {
        match self.bounds(index).is_within(Bounds::below(count)) {
            _ if count <= 1 => Term::ZERO,
            true => index,
            false => self.with(Binary::MinUnsigned, index, (count - 1) as i64),
        }
    }

    pub fn unary(&mut self, op: Unary, a: Term) -> Term {
        match (op, self.node(a)) {
            (_, Node::Int(bits) | Node::Float(bits)) => {
                self.of_kind(op.apply(bits), op.gives_float())
            }
            (Unary::Not, Node::Unary(Unary::Not, inner)) => inner,
            _ => self.intern(Node::Unary(op, a)),
        }
    }

    /// A binary operation with a constant on the right.
    pub fn with(&mut self, op: Binary, a: Term, b: i64) -> Term {
        let b = self.int(b);
        self.binary(op, a, b)
    }

    pub fn binary(&mut self, op: Binary, a: Term, b: Term) -> Term {
        let (known_a, known_b) = (self.constant(a), self.constant(b));
        let simpler = match (known_a, known_b) {
            (Some(a), Some(b)) => Some(self.of_kind(op.apply(a, b), op.gives_float())),
            (Some(_), None) if op.commutes() => Some(self.binary(op, b, a)),
            (None, None) if op.commutes() && b < a => Some(self.binary(op, b, a)),
            (None, Some(b)) => self.simplify_with_constant(op, a, b),
            _ => None,
        };
        simpler
            .or_else(|| self.simplify(op, a, b))
            .unwrap_or_else(|| self.intern(Node::Binary(op, a, b)))
    }

    /// `term` as something plus a constant.
    pub fn offset(&self, term: Term) -> (Term, i64) {
        match self.node(term) {
            Node::Binary(Binary::Add, base, offset) => {
                self.constant(offset).map_or((term, 0), |it| (base, it))
            }
            _ => (term, 0),
        }
    }

    fn simplify_with_constant(&mut self, op: Binary, a: Term, b: i64) -> Option<Term> {
        use Binary::*;
        let (bounds, (base, offset)) = (self.bounds(a), self.offset(a));
        let is_power_of_two = b > 0 && b.count_ones() == 1;
        let is_mask = b >= 0 && b & b.wrapping_add(1) == 0;
        Some(match (op, b) {
            (Add | Sub | Or | Xor | Shl | Shr | ShrUnsigned, 0)
            | (Mul | Quotient, 1)
            | (And, -1) => a,
            (Sub, _) => self.with(Add, a, b.wrapping_neg()),
            (Add, _) if offset != 0 => self.with(Add, base, offset.wrapping_add(b)),
            (Mul, _) if is_power_of_two => self.with(Shl, a, b.ilog2().into()),
            (Quotient, _) if is_power_of_two && bounds.low >= 0 => {
                self.with(Shr, a, b.ilog2().into())
            }
            (Remainder, _) if is_power_of_two && bounds.low >= 0 => self.with(And, a, b - 1),
            (And, _) if is_mask && bounds.is_within(Bounds { low: 0, high: b }) => a,
            (Xor, 1) if self.is_boolean(a) => self.not(a),
            (Eq, 1) if self.is_boolean(a) => a,
            (Eq, 0) if self.is_boolean(a) => self.not(a),
            (Eq, _) if offset != 0 => self.with(Eq, base, b.wrapping_sub(offset)),
            (Eq, _) => {
                let Node::Lookup(table, index) = self.node(a) else { return None };
                let table =
                    Some(self.table(table)).filter(|table| table.len() <= SEARCHED_TABLE)?;
                let mut places = (0..table.len() as i64).filter(|&place| table.get(place) == b);
                match (places.next(), places.next()) {
                    (None, _) => Term::FALSE,
                    (Some(only), None) => self.with(Eq, index, only),
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    fn simplify(&mut self, op: Binary, a: Term, b: Term) -> Option<Term> {
        use Binary::*;
        let (left, right) = (self.bounds(a), self.bounds(b));
        let ((a_base, a_offset), (b_base, b_offset)) = (self.offset(a), self.offset(b));
        let has_offset = a_offset != 0 || b_offset != 0;
        Some(match op {
            Sub | Xor | Less | Distance if a == b => Term::ZERO,
            Eq if a == b => Term::TRUE,
            And | Or | Min | Max if a == b => a,
            Min if left.high <= right.low => a,
            Min if right.high <= left.low => b,
            Max if left.high <= right.low => b,
            Max if right.high <= left.low => a,
            And if self.is_boolean(a) && self.is_boolean(b) => self.and(a, b),
            Or if self.is_boolean(a) && self.is_boolean(b) => self.or(a, b),
            // Constants move outwards, where they meet and cancel.
            Add | Sub if has_offset && self.constant(b).is_none() => {
                let bases = self.binary(op, a_base, b_base);
                self.with(Add, bases, op.apply(a_offset, b_offset))
            }
            Eq | Distance if has_offset && a_offset == b_offset => self.binary(op, a_base, b_base),
            _ => return None,
        })
    }

    pub fn select(&mut self, condition: Term, yes: Term, no: Term) -> Term {
        let yes = if yes == condition { Term::TRUE } else { yes };
        let no = if no == condition { Term::FALSE } else { no };
        let is_negation = |term| self.node(term) == Node::Unary(Unary::Not, condition);
        match (self.node(condition), yes, no) {
            (Node::Int(0), ..) => no,
            (Node::Int(_), ..) => yes,
            _ if yes == no => yes,
            (Node::Unary(Unary::Not, opposite), ..) => self.select(opposite, no, yes),
            _ if is_negation(yes) => self.select(condition, Term::FALSE, no),
            _ if is_negation(no) => self.select(condition, yes, Term::TRUE),
            (_, Term::TRUE, Term::FALSE) => condition,
            (_, Term::FALSE, Term::TRUE) => self.not(condition),
            (Node::Binary(Binary::Less, a, b), ..) if (a, b) == (yes, no) => {
                self.binary(Binary::Min, a, b)
            }
            (Node::Binary(Binary::Less, a, b), ..) if (a, b) == (no, yes) => {
                self.binary(Binary::Max, a, b)
            }
            _ => self.intern(Node::Select(condition, yes, no)),
        }
    }

    pub fn not(&mut self, a: Term) -> Term {
        self.unary(Unary::Not, a)
    }

    pub fn and(&mut self, a: Term, b: Term) -> Term {
        self.select(a, b, Term::FALSE)
    }

    pub fn or(&mut self, a: Term, b: Term) -> Term {
        self.select(a, Term::TRUE, b)
    }

    pub fn equal(&mut self, a: Term, b: Term) -> Term {
        self.binary(if self.facts(a).is_float { Binary::FloatEq } else { Binary::Eq }, a, b)
    }

    pub fn less(&mut self, a: Term, b: Term) -> Term {
        self.binary(if self.facts(a).is_float { Binary::FloatLess } else { Binary::Less }, a, b)
    }

    pub fn add(&mut self, a: Term, b: Term) -> Term {
        self.binary(Binary::Add, a, b)
    }

    /// `0 <= index < count`, built as the language builds it, so that a guard's test matches.
    pub fn is_below(&mut self, index: Term, count: Term) -> Term {
        let (is_negative, is_less) = (self.less(index, Term::ZERO), self.less(index, count));
        self.select(is_negative, Term::FALSE, is_less)
    }

    /// The first `limit` of the conditions whose conjunction is `condition`, in order.
    pub fn literals(&self, condition: Term, limit: usize) -> Vec<Literal> {
        self.literals_of((condition, true), limit)
    }

    /// The same, for a condition that may be wanted false.
    pub fn literals_of(&self, whole: Literal, limit: usize) -> Vec<Literal> {
        if whole.1
            && limit > 2 * FEW
            && let Some(tests) = self.comparisons(whole.0)
        {
            return tests.iter().map(|&it| (it, true)).collect();
        }
        let (mut found, mut waiting) = (Vec::with_capacity(8), SmallVec::<[Literal; 8]>::new());
        let (mut first, mut later) = (SmallVec::<[Literal; FEW]>::new(), None::<HashSet<_>>);
        let mut left = limit;
        waiting.push(whole);
        while let Some(literal @ (term, wanted)) = waiting.pop().filter(|_| left > 0) {
            if first.contains(&literal) {
                continue;
            } else if first.len() < FEW {
                first.push(literal);
            } else if !later.get_or_insert_default().insert(literal) {
                continue;
            }
            left -= 1;
            let failure = if wanted { Term::FALSE } else { Term::TRUE };
            let mut both = |test: Literal, rest: Term| {
                waiting.push((rest, wanted));
                waiting.push(test);
            };
            match self.node(term) {
                Node::Int(_) if term != failure => {}
                Node::Unary(Unary::Not, inner) => waiting.push((inner, !wanted)),
                Node::Select(test, yes, no) if no == failure => both((test, true), yes),
                Node::Select(test, yes, no) if yes == failure => both((test, false), no),
                _ => found.push(literal),
            }
        }
        found
    }

    /// The parts of a condition that is only a few comparisons in a row, as most guards are.
    #[inline]
    fn comparisons(&self, mut rest: Term) -> Option<SmallVec<[Term; FEW]>> {
        let mut found = SmallVec::new();
        loop {
            let (test, after) = match self.node(rest) {
                Node::Select(test, yes, Term::FALSE) => (test, Some(yes)),
                _ => (rest, None),
            };
            let is_new = found.len() < FEW && !found.contains(&test);
            if !is_new || !matches!(self.node(test), Node::Binary(..)) {
                return None;
            }
            found.push(test);
            let Some(after) = after else { return Some(found) };
            rest = after;
        }
    }

    /// The slots that `condition` fixes, if it asks for nothing else.
    pub fn only_pins(&self, condition: Term) -> Option<Vec<(usize, u64)>> {
        let tests = self.comparisons(condition)?;
        let mut pins = Vec::with_capacity(tests.len());
        for &test in &tests {
            pins.push(self.pinned_by((test, true))?);
        }
        Some(pins)
    }

    /// The slot that a literal fixes, and the code that it fixes it to.
    pub fn pinned_by(&self, (term, wanted): Literal) -> Option<(usize, u64)> {
        match self.node(term) {
            Node::Slot(slot) => Some((slot, wanted.into())),
            Node::Binary(Binary::Eq, cell, code) if wanted => {
                match (self.node(cell), self.node(code)) {
                    (Node::Slot(slot), Node::Int(code)) => Some((slot, code as u64)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// The slot whose code follows from a term's value.
    pub fn pinned_by_case(&self, term: Term, value: i64) -> Option<(usize, u64)> {
        match self.node(term) {
            Node::Slot(slot) => Some((slot, value as u64)),
            Node::Find(variable, code) if (value as usize) < self.extents[variable].len => {
                Some((self.extents[variable].first_slot + value as usize, code))
            }
            _ => None,
        }
    }

    /// The slots that `condition` fixes.
    pub fn pins(&self, condition: Term) -> Vec<(usize, u64)> {
        let literals = self.literals(condition, usize::MAX);
        literals.into_iter().filter_map(|literal| self.pinned_by(literal)).collect()
    }

    /// `claim` without the tests that `condition` settles.
    pub fn given(&mut self, condition: Term, claim: Term) -> Term {
        const EFFORT: usize = 64;
        if claim == Term::FALSE {
            return claim;
        }
        let known = self.literals(condition, EFFORT);
        self.assuming(&known, claim, &mut { 2 * EFFORT })
    }

    pub fn and_given(&mut self, condition: Term, claim: Term) -> Term {
        let claim = self.given(condition, claim);
        self.and(condition, claim)
    }

    fn assuming(&mut self, known: &[Literal], claim: Term, effort: &mut usize) -> Term {
        if let Some(&(_, value)) = known.iter().find(|(term, _)| *term == claim) {
            return if value { Term::TRUE } else { Term::FALSE };
        }
        *effort = effort.saturating_sub(1);
        match self.node(claim) {
            _ if *effort == 0 => claim,
            Node::Unary(Unary::Not, inner) => {
                let inner = self.assuming(known, inner, effort);
                self.not(inner)
            }
            Node::Select(test, yes, no) => {
                let [test, yes, no] =
                    [test, yes, no].map(|part| self.assuming(known, part, effort));
                self.select(test, yes, no)
            }
            _ => claim,
        }
    }

    /// The terms whose sum is `sum`.
    pub fn addends(&self, sum: Term, limit: usize) -> Option<Vec<Term>> {
        let (mut found, mut waiting) = (Vec::new(), vec![sum]);
        while let Some(term) = waiting.pop() {
            match self.node(term) {
                _ if found.len() > limit => return None,
                Node::Binary(Binary::Add, a, b) => waiting.extend([a, b]),
                _ => found.push(term),
            }
        }
        Some(found)
    }
}
