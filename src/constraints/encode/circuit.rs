//! Clauses, and gates that are defined by clauses. Equal gates are one, and constants fold away.

use std::ops::Not;

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::constraints::budget::Budget;

/// Up to this many literals exclude one another pair by pair.
const MOST_PAIRED: usize = 16;
const CLAUSES_PER_LOOK: usize = 1 << 12;

/// A boolean variable or its negation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Lit(u32);

impl Lit {
    pub const TRUE: Lit = Lit(0);
    pub const FALSE: Lit = Lit(1);

    pub fn variable(self) -> u32 {
        self.0 >> 1
    }

    pub fn is_positive(self) -> bool {
        self.0 & 1 == 0
    }

    /// The literal that says that this one has this value.
    pub fn is(self, value: bool) -> Lit {
        if value { self } else { !self }
    }
}

impl Not for Lit {
    type Output = Lit;

    fn not(self) -> Lit {
        Lit(self.0 ^ 1)
    }
}

/// A formula in conjunctive normal form. Variable 0 is true.
#[derive(Default)]
pub struct Clauses {
    pub last_variable: u32,

    lits: Vec<Lit>,
    ends: Vec<usize>,
}

impl Clauses {
    fn sequel(&self) -> Clauses {
        Clauses { last_variable: self.last_variable, ..Clauses::default() }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Lit]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends).map(|(&start, &end)| &self.lits[start..end])
    }

    pub fn bytes(&self) -> u64 {
        (size_of_val(&self.lits[..]) + size_of_val(&self.ends[..])) as u64
    }
}

pub struct Circuit<'a> {
    clauses: Clauses,
    pub budget: &'a Budget<'a>,
    conjunctions: HashMap<SmallVec<[Lit; 4]>, Lit>,
    choices: HashMap<[Lit; 3], Lit>,
}

impl<'a> Circuit<'a> {
    /// Its variables come after the last one of `earlier`.
    pub fn after(earlier: &Clauses, budget: &'a Budget<'a>) -> Self {
        let clauses = earlier.sequel();
        Circuit { clauses, budget, conjunctions: HashMap::default(), choices: HashMap::default() }
    }

    /// The clauses since it was last asked. They are incomplete if the budget has run out.
    pub fn take_clauses(&mut self) -> Clauses {
        let none = self.clauses.sequel();
        std::mem::replace(&mut self.clauses, none)
    }

    fn bytes(&self) -> u64 {
        let gates = 33 * self.conjunctions.capacity() + 17 * self.choices.capacity();
        self.clauses.bytes() + gates as u64 * 8 / 7
    }

    pub fn variable_count(&self) -> u32 {
        self.clauses.last_variable
    }

    pub fn fresh(&mut self) -> Lit {
        self.clauses.last_variable += 1;
        Lit(self.clauses.last_variable << 1)
    }

    /// Requires at least one of them.
    pub fn clause(&mut self, lits: impl IntoIterator<Item = Lit>) {
        let Clauses { lits: all, ends, .. } = &mut self.clauses;
        let start = all.len();
        all.extend(lits.into_iter().filter(|&it| it != Lit::FALSE));
        if all[start..].contains(&Lit::TRUE) || self.budget.check().is_err() {
            return all.truncate(start);
        }
        ends.push(all.len());
        if ends.len().is_multiple_of(CLAUSES_PER_LOOK) {
            self.budget.hold(self.bytes());
            let _seen_by_later_checks = self.budget.look();
        }
    }

    pub fn all(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        let mut lits: SmallVec<[_; 4]> = lits.into_iter().filter(|&it| it != Lit::TRUE).collect();
        lits.sort_unstable();
        lits.dedup();
        match lits[..] {
            [] => Lit::TRUE,
            [only] | [only @ Lit::FALSE, ..] => only,
            _ if lits.windows(2).any(|pair| pair[0] == !pair[1]) => Lit::FALSE,
            _ if self.budget.check().is_err() => Lit::FALSE,
            _ if let Some(&known) = self.conjunctions.get(&lits) => known,
            _ => {
                let gate = self.fresh();
                lits.iter().for_each(|&lit| self.clause([!gate, lit]));
                self.clause(lits.iter().map(|&lit| !lit).chain([gate]));
                self.conjunctions.insert(lits, gate);
                gate
            }
        }
    }

    pub fn any(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        !self.all(lits.into_iter().map(Lit::not))
    }

    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let (first, second) = (a.min(b), a.max(b));
        self.select(first, !second, second)
    }

    pub fn select(&mut self, test: Lit, yes: Lit, no: Lit) -> Lit {
        match (test, yes, no) {
            _ if !test.is_positive() => self.select(!test, no, yes),
            _ if test == Lit::TRUE || yes == no => yes,
            _ if !yes.is_positive() => !self.select(test, !yes, !no),
            _ if yes == Lit::TRUE || yes == test => self.any([test, no]),
            _ if no == Lit::FALSE || no == test => self.all([test, yes]),
            _ if no == Lit::TRUE || no == !test => self.any([!test, yes]),
            _ if let Some(&known) = self.choices.get(&[test, yes, no]) => known,
            _ => {
                let gate = self.fresh();
                for value in [true, false] {
                    let [yes, no, gate] = [yes, no, gate].map(|it| it.is(value));
                    self.clause([!test, !yes, gate]);
                    self.clause([test, !no, gate]);
                    if yes != !no {
                        self.clause([!yes, !no, gate]);
                    }
                }
                self.choices.insert([test, yes, no], gate);
                gate
            }
        }
    }

    /// Requires it wherever `guard` holds. Many literals are laid out in a square, in which at most
    /// one row and one column are used (Chen's product encoding).
    pub fn at_most_one(&mut self, guard: Lit, lits: &[Lit]) {
        if lits.len() <= MOST_PAIRED {
            for (count, &later) in lits.iter().enumerate() {
                lits[..count].iter().for_each(|&earlier| self.clause([!guard, !earlier, !later]));
            }
            return;
        }
        let width = lits.len().isqrt();
        let [rows, cols] = [lits.len().div_ceil(width), width]
            .map(|count| Vec::from_iter((0..count).map(|_| self.fresh())));
        for (at, &lit) in lits.iter().enumerate() {
            self.clause([!lit, rows[at / width]]);
            self.clause([!lit, cols[at % width]]);
        }
        self.at_most_one(guard, &rows);
        self.at_most_one(guard, &cols);
    }

    pub fn exactly_one(&mut self, guard: Lit, lits: &[Lit]) {
        self.at_most_one(guard, lits);
        self.clause(lits.iter().copied().chain([!guard]));
    }

    /// New literals, of which exactly one is true.
    pub fn one_hot(&mut self, count: usize) -> Vec<Lit> {
        match count {
            1 => vec![Lit::TRUE],
            2 => {
                let second = self.fresh();
                vec![!second, second]
            }
            _ => {
                let lits: Vec<_> = (0..count).map(|_| self.fresh()).collect();
                self.exactly_one(Lit::TRUE, &lits);
                lits
            }
        }
    }
}
