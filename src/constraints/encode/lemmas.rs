//! What has no small encoding. Its result is left free, and each assignment that gets it wrong
//! earns a clause that rules the mistake out.

use super::bits::Bits;
use super::circuit::Circuit;
use super::number::{Number, Truth};

type Function = Box<dyn Fn(&[i64]) -> Vec<i64> + Send + Sync>;

pub struct Deferred {
    pub arguments: Vec<Number>,
    pub results: Vec<Bits>,
    pub apply: Function,
}

impl Deferred {
    /// Says whether the assignment was right.
    pub fn check(&self, truth: Truth, circuit: &mut Circuit) -> bool {
        let mut reasons = Vec::new();
        let values: Vec<_> = self.arguments.iter().map(|it| it.read(truth, &mut reasons)).collect();
        let wanted = self.results.iter().zip((self.apply)(&values));
        let lits = wanted.flat_map(|(bits, it)| bits.spelling(it).unwrap_or_default());
        let lits: Vec<_> = lits.collect();
        let is_right = lits.iter().all(|&it| truth(it));
        if !is_right {
            let is_this_case = circuit.fresh();
            circuit.clause(reasons.iter().map(|&it| !it).chain([is_this_case]));
            lits.into_iter().for_each(|lit| circuit.clause([!is_this_case, lit]));
        }
        is_right
    }
}
