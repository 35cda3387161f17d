//! Puzzles in which every move turns some dials by fixed amounts, as in Lights Out or a clock
//! puzzle. Order does not matter, so a solution solves linear equations modulo some number.

mod echelon;
mod fewest;

use foldhash::HashMap;

use crate::search::space::MAX_COST;
use crate::search::watch::Watch;
use crate::search::{Status, dijkstra};
use crate::task::term::Term;
use crate::task::unpacked::{Source, Unpacked};
use crate::task::{Goal, Task};
use echelon::{Echelon, add};

/// The sum of two entries fits in a byte.
const LARGEST_MODULUS: u64 = 128;
const MOST_MOVES: usize = 4096;
/// In all the multiples of all the moves.
const MOST_ENTRIES: usize = 1 << 26;

pub struct Equations {
    pub modulus: u8,
    /// Slots or their bits, each with its code.
    goal: Vec<(Source, u64)>,
    /// For each slot of the goal, what one step of it counts modulo the `modulus`.
    steps: Vec<u8>,
    unknowns: Vec<Unknown>,
    echelon: Echelon,
    /// What each unknown costs unless it is 0, if that is always the same.
    flat_cost: Option<u64>,
}

/// How many times one move is made. Moves that do a multiple of it share its unknown.
struct Unknown {
    /// What it adds in each equation.
    effect: Vec<u8>,
    /// The moves, each with its multiple, its cost and its operator's id.
    moves: Vec<(u8, u64, usize)>,
    /// The least cost of each multiple.
    costs: Vec<u64>,
}

/// A value for each unknown.
pub type Solution = Vec<u8>;

impl Equations {
    /// The task must have been unrolled.
    pub fn of(mut task: Task) -> Option<Equations> {
        let is_plain = task.avoid.value == Term::FALSE && !task.may_fault() && !task.normalises();
        let always_apply = task.operators.iter().all(|it| it.guard.value == Term::TRUE);
        if !is_plain || !always_apply || task.operators.len() > MOST_MOVES {
            return None;
        }
        Equations::of_dials(&mut task, Source::Slot).or_else(|| {
            let Unpacked { mut task, sources } = Unpacked::of(task).ok()?;
            Equations::of_dials(&mut task, |slot| sources[slot])
        })
    }

    /// With each slot as a dial.
    fn of_dials(task: &mut Task, source: impl Fn(usize) -> Source) -> Option<Equations> {
        let goal = Goal::of(task).pins()?;
        let counts = Vec::from_iter(goal.iter().map(|it| task.owner(it.0).code_count));
        let modulus = counts.iter().try_fold(1, |all, &it| {
            Some(num_integer::lcm(all, it.min(LARGEST_MODULUS + 1)))
                .filter(|&it| it <= LARGEST_MODULUS)
        })? as u8;
        if task.operators.len() * goal.len() * usize::from(modulus) > MOST_ENTRIES {
            return None;
        }
        let steps = Vec::from_iter(counts.iter().map(|&it| modulus / it as u8));
        let (mut unknowns, mut multiples) = (Vec::<Unknown>::new(), HashMap::default());
        for effect in task.effects().ok()? {
            let terms = &mut task.terms;
            let cost = terms.constant(effect.cost).filter(|_| effect.applies == Term::TRUE)? as u64;
            let turn = |((&(slot, _), &count), &step): ((&(usize, u64), &u64), &u8)| {
                let Some(&code) = effect.writes.get(&slot) else { return Some(0) };
                let after =
                    (terms.sole_slot(code) == Some(slot)).then(|| terms.by_code(code, slot))?;
                let is_turn =
                    (0..).zip(&after).all(|(code, &it)| it == (code + after[0]) % count as i64);
                is_turn.then_some(after[0] as u8 * step)
            };
            let turns =
                goal.iter().zip(&counts).zip(&steps).map(turn).collect::<Option<Vec<_>>>()?;
            if cost >= MAX_COST / (LARGEST_MODULUS * MOST_MOVES as u64) {
                return None;
            } else if !multiples.contains_key(&turns) {
                let mut multiple = turns.clone();
                for times in 1..=modulus {
                    multiples.entry(multiple.clone()).or_insert((unknowns.len(), times % modulus));
                    add(&mut multiple, &turns, modulus);
                }
                unknowns.push(Unknown {
                    effect: turns.clone(),
                    moves: Vec::new(),
                    costs: Vec::new(),
                });
            }
            let (unknown, times) = multiples[&turns];
            unknowns[unknown].moves.push((times, cost, effect.id));
        }
        unknowns.retain(|it| it.effect.iter().any(|&it| it != 0));
        for unknown in &mut unknowns {
            let after = |at: usize| {
                unknown
                    .moves
                    .iter()
                    .map(move |it| ((at + usize::from(it.0)) % usize::from(modulus), it.1))
            };
            unknown.costs = dijkstra::distances(modulus.into(), [0], after).ok()?;
        }
        let mut costs = unknowns.iter().flat_map(|it| &it.costs[1..]);
        let flat_cost = costs.next().copied().filter(|first| costs.all(|it| it == first));
        let echelon = Echelon::new(modulus, goal.len(), unknowns.iter().map(|it| &it.effect[..]));
        let goal = goal.into_iter().map(|(slot, code)| (source(slot), code)).collect();
        Some(Equations { modulus, goal, steps, unknowns, echelon, flat_cost })
    }

    /// The equations, and the unknowns that they leave free.
    pub fn size(&self) -> (usize, usize) {
        (self.goal.len(), self.echelon.kernel().count())
    }

    /// How many solutions there are, if there is one.
    pub fn solution_count(&self) -> f64 {
        self.echelon.kernel().map(|(order, _)| f64::from(order)).product()
    }

    /// What the moves must add up to.
    pub fn target(&self, start: &[u64]) -> Vec<u8> {
        let gap = |(&(source, code), &step): (&(Source, u64), &u8)| {
            (code as u8 * step + self.modulus - source.code(start) as u8 * step) % self.modulus
        };
        self.goal.iter().zip(&self.steps).map(gap).collect()
    }

    pub fn any_solution(&self, target: &[u8]) -> Option<Solution> {
        self.echelon.solve(target)
    }

    pub fn cost(&self, solution: &[u8]) -> u64 {
        match self.flat_cost {
            Some(each) => {
                each * u64::from(solution.iter().map(|&it| u16::from(it != 0)).sum::<u16>())
            }
            None => self
                .unknowns
                .iter()
                .zip(solution)
                .map(|(it, &times)| it.costs[usize::from(times)])
                .sum(),
        }
    }

    /// Goes through every solution, from any one.
    pub fn cheapest(&self, mut solution: Solution, watch: &mut Watch) -> Result<Solution, Status> {
        let kernel = Vec::from_iter(self.echelon.kernel());
        let (mut best, mut digits) =
            ((self.cost(&solution), solution.clone()), vec![0; kernel.len()]);
        // The later rows go through all their sums wherever they begin, so none need be taken off.
        while let Some(row) = (0..kernel.len()).rfind(|&row| digits[row] + 1 < kernel[row].0) {
            watch.poll()?;
            digits[row] += 1;
            digits[row + 1..].fill(0);
            add(&mut solution, kernel[row].1, self.modulus);
            if let cost = self.cost(&solution)
                && cost < best.0
            {
                best = (cost, solution.clone());
            }
        }
        Ok(best.1)
    }

    /// The ids of its operators.
    pub fn operators(&self, solution: &[u8]) -> Vec<usize> {
        let each = self.unknowns.iter().zip(solution);
        each.flat_map(|(unknown, &times)| unknown.operators(times)).collect()
    }
}

impl Unknown {
    /// Those of a cheapest way to make a multiple, with the fewest moves.
    fn operators(&self, times: u8) -> Vec<usize> {
        let modulus = self.costs.len();
        let (mut ways, mut waiting) =
            (vec![None; modulus], std::collections::VecDeque::from([(0, Vec::new())]));
        while let Some((at, way)) = waiting.pop_front() {
            if ways[at].is_none() {
                for &(more, cost, id) in &self.moves {
                    let to = (at + usize::from(more)) % modulus;
                    if self.costs[at] + cost == self.costs[to] {
                        waiting.push_back((to, [&way[..], &[id]].concat()));
                    }
                }
                ways[at] = Some(way);
            }
        }
        ways.swap_remove(times.into()).expect("the first move makes every multiple")
    }
}
