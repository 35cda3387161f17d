//! Where any turn costs the same, a cheapest solution has the fewest unknowns that are not 0. The
//! sets of so many unknowns are then far fewer than the solutions.
//!
//! A set is first tried modulo each prime factor, where one more unknown takes one step of elimination.

use super::echelon::Echelon;
use super::{Equations, Solution};
use crate::search::Status;
use crate::search::watch::Watch;

/// The equations times the prime factors.
const LANES: usize = 48;
const SHUFFLES: usize = 300;

/// A vector modulo each prime, one after another.
type Residues = [u8; LANES];

struct Search<'a, 'w> {
    equations: &'a Equations,
    target: &'a [u8],
    primes: Vec<u8>,
    /// The prime of each lane.
    moduli: Residues,
    chosen: Vec<usize>,
    watch: &'a mut Watch<'w>,
}

impl Equations {
    fn primes(&self) -> Vec<u8> {
        let is_prime = |it: u8| (2..it).all(|factor| !it.is_multiple_of(factor));
        (2..=self.modulus).filter(|&it| self.modulus.is_multiple_of(it) && is_prime(it)).collect()
    }

    /// What each unknown costs, if sets of them can be searched.
    pub fn cost_of_each(&self) -> Option<u64> {
        self.flat_cost.filter(|&it| it > 0 && self.goal.len() * self.primes().len() <= LANES)
    }

    pub fn sets_of(&self, size: usize) -> f64 {
        (0..size)
            .map(|nth| self.unknowns.len().saturating_sub(nth) as f64 / (nth + 1) as f64)
            .product()
    }

    fn solve_with(&self, chosen: &[usize], target: &[u8]) -> Option<Solution> {
        let effects = chosen.iter().map(|&it| &self.unknowns[it].effect[..]);
        let (values, mut all) = (
            Echelon::new(self.modulus, target.len(), effects).solve(target)?,
            vec![0; self.unknowns.len()],
        );
        chosen.iter().zip(values).for_each(|(&unknown, value)| all[unknown] = value);
        Some(all)
    }

    /// A cheap solution, found from the `best` so far by taking up unknowns in random orders.
    pub fn good_solution(
        &self,
        target: &[u8],
        mut best: Solution,
        watch: &mut Watch,
    ) -> Result<Solution, Status> {
        let (mut random, mut order) =
            (fastrand::Rng::with_seed(0), Vec::from_iter(0..self.unknowns.len()));
        for _ in 0..SHUFFLES.min((1 << 26) / order.len().pow(3).max(1)) {
            random.shuffle(&mut order);
            let mut kept = order.clone();
            for unknown in &order {
                watch.poll()?;
                let others = Vec::from_iter(kept.iter().copied().filter(|it| it != unknown));
                if let Some(found) = self.solve_with(&others, target) {
                    kept = others;
                    best = std::cmp::min_by_key(best, found, |it| self.cost(it));
                }
            }
        }
        Ok(best)
    }

    /// A solution in which no more than so many unknowns are other than 0.
    pub fn with_at_most(
        &self,
        size: usize,
        target: &[u8],
        watch: &mut Watch,
    ) -> Result<Option<Solution>, Status> {
        let primes = self.primes();
        let lanes = |entry: &dyn Fn(usize, u8) -> u8| -> Residues {
            std::array::from_fn(|lane| {
                primes
                    .get(lane / target.len())
                    .map_or(0, |&prime| entry(lane % target.len(), prime))
            })
        };
        let vectors = self.unknowns.iter().map(|it| &it.effect[..]).chain([target]);
        let first = Vec::from_iter(vectors.map(|it| lanes(&|at, prime| it[at] % prime)));
        let (moduli, mut levels) =
            (lanes(&|_, prime| prime), vec![first; size.min(self.unknowns.len()) + 1]);
        Search { equations: self, target, primes, moduli, chosen: Vec::new(), watch }
            .extend(&mut levels, 0)
    }
}

#[inline(always)]
fn plus(a: &Residues, b: &Residues, moduli: &Residues) -> Residues {
    let mut sum = *a;
    for lane in 0..LANES {
        let whole = a[lane].wrapping_add(b[lane]);
        sum[lane] = whole.min(whole.wrapping_sub(moduli[lane]));
    }
    sum
}

impl Search<'_, '_> {
    /// Chooses one more unknown, from the `first` on, for each of the later `levels`. A level has
    /// what is left of each vector, and last of the target, beside those chosen.
    fn extend(
        &mut self,
        levels: &mut [Vec<Residues>],
        first: usize,
    ) -> Result<Option<Solution>, Status> {
        let (now, later) = levels.split_first_mut().expect("there is a level for none");
        let (count, wanted) = (now.len() - 1, later.len());
        if wanted == 0 {
            return Ok((now[count] == [0; LANES])
                .then(|| self.equations.solve_with(&self.chosen, self.target))
                .flatten());
        }
        self.watch.poll()?;
        for unknown in first..=count - wanted {
            // After the last choice, only the target matters.
            let from = if wanted == 1 { count } else { unknown + 1 };
            later[0][from..].copy_from_slice(&now[from..]);
            self.eliminate(&now[unknown], &mut later[0][from..]);
            self.chosen.push(unknown);
            let found = self.extend(later, unknown + 1)?;
            self.chosen.pop();
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// Clears the first entry of the `pivot` from the others, modulo each prime.
    #[inline]
    fn eliminate(&self, pivot: &Residues, others: &mut [Residues]) {
        let len = self.target.len();
        for (nth, &prime) in self.primes.iter().enumerate() {
            let Some(lane) = (nth * len..(nth + 1) * len).find(|&lane| pivot[lane] != 0) else {
                continue;
            };
            let own: Residues =
                std::array::from_fn(|at| if self.moduli[at] == prime { pivot[at] } else { 0 });
            for other in &mut *others {
                while other[lane] != 0 {
                    *other = plus(other, &own, &self.moduli);
                }
            }
        }
    }
}
