//! Numbers with few values, in the direct encoding: a literal for each case.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::circuit::{Circuit, Lit};

/// Exactly one of the literals is true. Every function of one number shares them, so it needs no clause.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Cases {
    pub lits: Arc<[Lit]>,
    /// The value in each case. Several may be equal.
    pub values: Arc<[i64]>,
}

impl Cases {
    pub fn new(cases: impl IntoIterator<Item = (i64, Lit)>) -> Cases {
        let mut cases: Vec<_> = cases.into_iter().filter(|it| it.1 != Lit::FALSE).collect();
        match cases[..] {
            // Only a circuit that has run out of budget has no case.
            [] => cases.push((0, Lit::TRUE)),
            [(only, _)] => cases = vec![(only, Lit::TRUE)],
            [(a, lit), (b, _)] if lit.is_positive() => cases = vec![(b, !lit), (a, lit)],
            _ => {}
        }
        let values = cases.iter().map(|it| it.0).collect();
        Cases { lits: cases.iter().map(|it| it.1).collect(), values }
    }

    pub fn constant(value: i64) -> Cases {
        Cases::new([(value, Lit::TRUE)])
    }

    pub fn boolean(lit: Lit) -> Cases {
        Cases::new([(0, !lit), (1, lit)])
    }

    /// The position of the first literal that is true, or else `otherwise`.
    pub fn first_of(circuit: &mut Circuit, lits: &[Lit], otherwise: i64) -> Cases {
        let (mut cases, mut is_missing) = (Vec::new(), Lit::TRUE);
        for (position, &lit) in (0..).zip(lits) {
            cases.push((position, circuit.all([is_missing, lit])));
            is_missing = circuit.all([is_missing, !lit]);
        }
        Cases::new(cases.into_iter().chain([(otherwise, is_missing)]))
    }

    pub fn iter(&self) -> impl Iterator<Item = (i64, Lit)> + Clone {
        self.values.iter().copied().zip(self.lits.iter().copied())
    }

    pub fn least(&self) -> i64 {
        self.values.iter().copied().min().expect("there is a case")
    }

    pub fn greatest(&self) -> i64 {
        self.values.iter().copied().max().expect("there is a case")
    }

    pub fn map(&self, change: impl Fn(i64) -> i64) -> Cases {
        Cases::new_like(&self.lits, self.values.iter().map(|&it| change(it)).collect())
    }

    fn new_like(lits: &Arc<[Lit]>, values: Arc<[i64]>) -> Cases {
        match values.iter().all(|&it| it == values[0]) {
            true => Cases::constant(values[0]),
            false => Cases { lits: Arc::clone(lits), values },
        }
    }

    /// A function of several, if they are all constants or functions of one number.
    pub fn pointwise<const N: usize>(
        all: [&Cases; N],
        apply: impl Fn([i64; N]) -> i64,
    ) -> Option<Cases> {
        let lits = all.iter().map(|it| &it.lits).max_by_key(|it| it.len())?;
        if !all.iter().all(|it| it.lits.len() == 1 || it.lits == *lits) {
            return None;
        }
        let value = |at: usize| apply(all.map(|it| it.values[at.min(it.values.len() - 1)]));
        Some(Cases::new_like(lits, (0..lits.len()).map(value).collect()))
    }

    /// The literal that says that the value passes a test.
    pub fn passes(&self, circuit: &mut Circuit, test: impl Fn(i64) -> bool) -> Lit {
        let (yes, no): (Vec<_>, Vec<_>) = self.iter().partition(|it| test(it.0));
        let is_fewer = yes.len() <= no.len();
        let (few, others) = if is_fewer { (yes, no) } else { (no, yes) };
        let before = circuit.variable_count();
        let gate = circuit.any(few.iter().map(|it| it.1));
        if circuit.variable_count() > before {
            others.iter().for_each(|it| circuit.clause([!gate, !it.1]));
        }
        gate.is(is_fewer)
    }

    /// Each value once, the least first.
    pub fn by_value(&self, circuit: &mut Circuit) -> Vec<(i64, Lit)> {
        let mut cases: Vec<_> = self.iter().collect();
        cases.sort_unstable();
        let groups: Vec<_> = cases.chunk_by(|a, b| a.0 == b.0).collect();
        if let [low, high] = groups[..] {
            let is_high = self.passes(circuit, |value| value == high[0].0);
            return vec![(low[0].0, !is_high), (high[0].0, is_high)];
        }
        groups.iter().map(|all| (all[0].0, circuit.any(all.iter().map(|it| it.1)))).collect()
    }

    pub fn value_count(&self) -> usize {
        let mut values = self.values.to_vec();
        values.sort_unstable();
        values.chunk_by(i64::eq).count()
    }

    /// Any function of two, with a clause for each pair of values.
    pub fn product(
        circuit: &mut Circuit,
        [a, b]: [&Cases; 2],
        apply: impl Fn(i64, i64) -> i64,
    ) -> Cases {
        let [a, b] = [a, b].map(|it| it.by_value(circuit));
        let with = |first: i64| Cases::new(b.iter().map(|it| (apply(first, it.0), it.1)));
        Cases::choose(circuit, &Vec::from_iter(a.iter().map(|it| (it.1, with(it.0)))))
    }

    pub fn select(circuit: &mut Circuit, test: Lit, options: [&Cases; 2]) -> Cases {
        let mut pairs = BTreeMap::<i64, [Lit; 2]>::new();
        for (side, option) in options.into_iter().enumerate() {
            for (value, lit) in option.by_value(circuit) {
                pairs.entry(value).or_insert([Lit::FALSE; 2])[side] = lit;
            }
        }
        Cases::new(pairs.into_iter().map(|(it, [yes, no])| (it, circuit.select(test, yes, no))))
    }

    /// The option whose literal is true, as exactly one is.
    pub fn choose(circuit: &mut Circuit, options: &[(Lit, Cases)]) -> Cases {
        let mut values: Vec<_> = options.iter().flat_map(|it| it.1.values.to_vec()).collect();
        values.sort_unstable();
        values.dedup();
        let results = circuit.one_hot(values.len());
        let mut supports = vec![Vec::new(); values.len()];
        for (is_chosen, option) in options {
            let mut cases: Vec<_> = option.iter().collect();
            cases.sort_unstable();
            for equal in cases.chunk_by(|a, b| a.0 == b.0) {
                let at = values.partition_point(|&it| it < equal[0].0);
                equal.iter().for_each(|it| circuit.clause([!*is_chosen, !it.1, results[at]]));
                circuit.clause(equal.iter().map(|it| it.1).chain([!*is_chosen, !results[at]]));
                supports[at].push(*is_chosen);
            }
        }
        for (support, &result) in supports.into_iter().zip(&results) {
            if support.len() < options.len() {
                circuit.clause(support.into_iter().chain([!result]));
            }
        }
        Cases::new(values.into_iter().zip(results))
    }

    /// Whether two are equal, with a few clauses for each value.
    pub fn equal(circuit: &mut Circuit, both: [&Cases; 2]) -> Lit {
        let [a, b] = both.map(|it| BTreeMap::from_iter(it.by_value(circuit)));
        let shared: Vec<_> = a.iter().filter_map(|(at, &a)| Some([a, *b.get(at)?])).collect();
        match shared[..] {
            [] => return Lit::FALSE,
            [only] => return circuit.all(only),
            [[first, second], _] if a.len() == 2 && b.len() == 2 => {
                return !circuit.xor(first, second);
            }
            _ => {}
        }
        let gate = circuit.fresh();
        shared.iter().for_each(|&[a, b]| circuit.clause([!a, !b, gate]));
        for (own, other) in [(&a, &b), (&b, &a)] {
            for (value, &lit) in own {
                circuit.clause([!gate, !lit, other.get(value).copied().unwrap_or(Lit::FALSE)]);
            }
        }
        gate
    }
}
