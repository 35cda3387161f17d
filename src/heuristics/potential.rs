//! A potential: a weight for each code in each slot, and one for each violation of the goal, such
//! that no move lowers their sum by more than it costs (Pommerening and others, 2015). A linear
//! program finds the weights that make the start's sum highest.
//!
//! The solver's weights are only advice. They are rounded, and every move is then priced exactly.

use std::collections::{BTreeMap, BTreeSet};

use microlp::{ComparisonOp, OptimizationDirection, Problem};

use super::Heuristic;
use super::lookups::common_divisor;
use crate::analysis::Analyses;
use crate::search::stop::Stop;
use crate::task::effects::Effect;
use crate::task::operations::Binary;
use crate::task::term::{Term, Terms};
use crate::task::{Board, Goal, Pins, Rewriter, Substitution, Task, Violation};

const MOST_CODES: u64 = u64::BITS as u64;
/// The dearest move, and the heaviest weight, in units of the costs' common divisor.
const MOST_UNITS: u64 = 1 << 10;
const HEAVIEST: f64 = (1 << 16) as f64;
/// Weights are rounded to one part in this many, which the usual denominators divide.
const PARTS: f64 = 27_720.0;
/// What a weight takes off the objective, so that those that gain nothing stay 0.
const PENALTY: f64 = 1e-5;
/// The entries of a program that take as long as listing one case of a move.
const ENTRIES_PER_CASE: u64 = 50;

pub struct Potential {
    /// For each slot that moves change, and each code.
    weights: BTreeMap<usize, Vec<i64>>,
    violations: Vec<Violation>,
    violation_weight: i64,
    /// No goal's sum is higher.
    most_in_goal: i64,
    /// No move takes more than `fall` off the sum for each `unit` that it costs.
    fall: i64,
    unit: u64,
}

/// What a move does in one case.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Transition {
    /// Slots, each with its code before and after.
    changes: Vec<(usize, u64, u64)>,
    /// The most violations that it can mend, less those that it makes.
    mended: i64,
    cost: u64,
}

impl Potential {
    /// The program may have so many `entries`.
    pub fn of(analyses: &Analyses, start: &[u64], entries: u64, stop: &Stop) -> Option<Potential> {
        let task = &mut analyses.unrolled_from(start).ok()?;
        let effects = task.effects().ok().filter(|_| !task.normalises())?;
        let slots = BTreeSet::from_iter(effects.iter().flat_map(|it| it.writes.keys().copied()));
        let code_counts = slots.iter().map(|&slot| task.owner(slot).code_count);
        if code_counts.clone().any(|count| count > MOST_CODES) {
            return None;
        }
        let most_cases = entries / code_counts.sum::<u64>().max(ENTRIES_PER_CASE);
        let mut cases = Vec::new();
        for effect in &effects {
            add_cases(task, effect, most_cases, &mut cases)?;
        }
        let (boards, violations) =
            (analyses.goal_boards()?, Goal::of(task).violations(&mut task.terms));
        let transition = |(before, after, cost): (Pins, Pins, u64)| {
            let changes = before.iter().zip(&after).filter(|(before, after)| before != after);
            let changes = changes.map(|(&(slot, before), &(_, after))| (slot, before, after));
            let mended = most_mended(&violations, &before, &after);
            stop.check().ok().map(|()| Transition { changes: changes.collect(), mended, cost })
        };
        let transitions = cases.into_iter().map(transition).collect::<Option<BTreeSet<_>>>()?;
        let unit = common_divisor(transitions.iter().map(|it| it.cost));
        let weights =
            slots.iter().map(|&slot| (slot, vec![0; task.owner(slot).code_count as usize]));
        let weights = weights.collect();
        let mut potential =
            Potential { weights, violations, violation_weight: 0, most_in_goal: 0, fall: 1, unit };
        potential.weigh(&transitions, boards, start, stop)?;
        potential.price(&transitions, boards)?;
        Some(potential)
    }

    fn units(&self, transition: &Transition) -> u64 {
        (transition.cost / self.unit).min(MOST_UNITS)
    }

    fn weigh(
        &mut self,
        transitions: &BTreeSet<Transition>,
        boards: &[Board],
        start: &[u64],
        stop: &Stop,
    ) -> Option<()> {
        let mut problem = Problem::new(OptimizationDirection::Maximize);
        stop.time_left().into_iter().for_each(|left| problem.set_time_limit(left));
        let is_in_start =
            |it: &&Violation| it.iter().all(|(&slot, codes)| codes >> start[slot] & 1 == 1);
        let violated = self.violations.iter().filter(is_in_start).count();
        let of_violation = problem.add_var(violated as f64 - PENALTY, (0.0, HEAVIEST));
        let of_goal = problem.add_var(-1.0, (0.0, f64::INFINITY));
        let (mut of_code, mut of_heaviest) = (BTreeMap::new(), BTreeMap::new());
        for (&slot, weights) in &self.weights {
            let heaviest = problem.add_var(0.0, (0.0, HEAVIEST));
            for code in 0..weights.len() as u64 {
                let gain = f64::from(u8::from(start[slot] == code)) - PENALTY;
                let weight = problem.add_var(gain, (0.0, HEAVIEST));
                if boards.iter().any(|board| board[slot].is_none()) {
                    problem.add_constraint(
                        [(weight, 1.0), (heaviest, -1.0)],
                        ComparisonOp::Le,
                        0.0,
                    );
                }
                of_code.insert((slot, code), weight);
            }
            of_heaviest.insert(slot, heaviest);
        }
        for board in boards {
            let weights = of_heaviest.iter().map(|(&slot, &heaviest)| {
                (board[slot].map_or(heaviest, |code| of_code[&(slot, code)]), 1.0)
            });
            problem.add_constraint(weights.chain([(of_goal, -1.0)]), ComparisonOp::Le, 0.0);
        }
        for transition in transitions {
            let changes = transition.changes.iter().flat_map(|&(slot, before, after)| {
                [(of_code[&(slot, before)], 1.0), (of_code[&(slot, after)], -1.0)]
            });
            let fall = changes.chain([(of_violation, transition.mended as f64)]);
            problem.add_constraint(fall, ComparisonOp::Le, self.units(transition) as f64);
        }
        let solution = problem.solve().ok()?.into_solution().ok()?;
        let rounded =
            |variable| (solution.var_value(variable).clamp(0.0, HEAVIEST) * PARTS).round() as i64;
        self.violation_weight = rounded(of_violation);
        for ((slot, code), weight) in of_code {
            self.weights.get_mut(&slot)?[code as usize] = rounded(weight);
        }
        Some(())
    }

    /// Makes it consistent, whatever the weights are. `None` if a free move lowers the sum.
    fn price(&mut self, transitions: &BTreeSet<Transition>, boards: &[Board]) -> Option<()> {
        for transition in transitions {
            let changes = transition.changes.iter().map(|(slot, before, after)| {
                self.weights[slot][*before as usize] - self.weights[slot][*after as usize]
            });
            let fall = changes.sum::<i64>() + self.violation_weight * transition.mended;
            if fall > 0 {
                let units = Some(self.units(transition)).filter(|&it| it > 0)?;
                self.fall = self.fall.max((fall as u64).div_ceil(units) as i64);
            }
        }
        let most_in = |board: &Board| -> i64 {
            let each = self.weights.iter().map(|(&slot, weights)| match board[slot] {
                Some(code) => weights[code as usize],
                None => weights.iter().copied().max().unwrap_or(0),
            });
            each.sum()
        };
        self.most_in_goal = boards.iter().map(most_in).max()?;
        // Where no move lowers the sum, any scale would do, and a large estimate might overflow.
        self.fall = self.fall.max(PARTS as i64);
        (self.unit < 1 << 32).then_some(())
    }
}

/// Adds what a move does for each filling of the slots that it writes or copies: their codes before
/// and after, and its least cost. `None` if there would then be more than `most` cases.
fn add_cases(
    task: &mut Task,
    effect: &Effect,
    most: u64,
    cases: &mut Vec<(Pins, Pins, u64)>,
) -> Option<()> {
    let mut slots = BTreeSet::from_iter(effect.writes.keys().copied());
    for &code in effect.writes.values() {
        slots.extend(task.terms.slots_read(code)?);
    }
    let (pinned, mut fillings) = (task.terms.pins(effect.applies), vec![Pins::new()]);
    for slot in slots {
        let codes = match pinned.iter().find(|pin| pin.0 == slot) {
            Some(pin) => vec![pin.1],
            None => task.owner(slot).codes().take(1 + MOST_CODES as usize).collect(),
        };
        if codes.len() as u64 > MOST_CODES
            || (cases.len() + fillings.len() * codes.len()) as u64 > most
        {
            return None;
        }
        let longer = |so_far: &Pins| {
            Vec::from_iter(codes.iter().map(|&code| [so_far, &[(slot, code)][..]].concat()))
        };
        fillings = fillings.iter().flat_map(longer).collect();
    }
    let terms = &mut task.terms;
    for before in fillings {
        let mut known = Substitution::of_pins(terms, &before);
        if known.rewrite(terms, effect.applies) == Term::FALSE {
            continue;
        }
        let after = before.iter().map(|&(slot, code)| match effect.writes.get(&slot) {
            Some(&written) => {
                let (written, extent) =
                    (known.rewrite(terms, written), terms.extents[terms.owner(slot)]);
                let code = terms.constant(written)? as u64;
                (code < extent.code_count).then_some((slot, code))
            }
            None => Some((slot, code)),
        });
        let (after, cost) = (after.collect::<Option<_>>()?, known.rewrite(terms, effect.cost));
        cases.push((before, after, terms.bounds(cost).low.max(0) as u64));
    }
    Some(())
}

/// The most by which a case can lower the number of violations, whatever the other slots hold.
fn most_mended(violations: &[Violation], before: &Pins, after: &Pins) -> i64 {
    // What is left of each violation is a test of the other slots. Equal ones cancel.
    let mut changes = BTreeMap::<Vec<(usize, u64)>, i64>::new();
    for violation in violations {
        let [was, is] = [before, after].map(|pins| {
            pins.iter()
                .all(|(slot, code)| violation.get(slot).is_none_or(|codes| codes >> code & 1 == 1))
        });
        if was != is {
            let rest = violation.iter().filter(|it| before.iter().all(|pin| pin.0 != *it.0));
            *changes.entry(rest.map(|(&slot, &codes)| (slot, codes)).collect()).or_default() +=
                if was { 1 } else { -1 };
        }
    }
    let (mut most, mut by_slot) = (0, BTreeMap::new());
    for (rest, change) in changes {
        match rest[..] {
            [] => most += change,
            [(slot, codes)] => {
                let by_code = by_slot.entry(slot).or_insert([0; MOST_CODES as usize]);
                (0..by_code.len())
                    .filter(|code| codes >> code & 1 == 1)
                    .for_each(|code| by_code[code] += change);
            }
            _ => most += change.max(0),
        }
    }
    most + by_slot.values().filter_map(|by_code| by_code.iter().max()).sum::<i64>()
}

impl Heuristic for Potential {
    fn description(&self) -> String {
        "a potential, which weighs what is in each cell and what the goal rules out".to_owned()
    }

    fn is_consistent(&self) -> bool {
        true
    }

    fn term(&self, terms: &mut Terms) -> Term {
        let mut count = Term::ZERO;
        for violation in self.violations.iter().filter(|_| self.violation_weight > 0) {
            let is_there = violation.iter().fold(Term::ONE, |so_far, (&slot, &codes)| {
                let all = 0..terms.extents[terms.owner(slot)].code_count;
                let (is_among, code) =
                    (Vec::from_iter(all.map(|code| (codes >> code & 1) as i64)), terms.slot(slot));
                let is_among = terms.tabulated(&is_among, code);
                terms.binary(Binary::And, so_far, is_among)
            });
            count = terms.add(count, is_there);
        }
        let mut sum = terms.with(Binary::Mul, count, self.violation_weight);
        for (&slot, weights) in &self.weights {
            let code = terms.slot(slot);
            let weight = terms.tabulated(weights, code);
            sum = terms.add(sum, weight);
        }
        // Every cost is a whole number of units, so the estimate may be rounded up.
        let raised = terms.with(Binary::Add, sum, self.fall - 1 - self.most_in_goal);
        let raised = terms.with(Binary::Max, raised, 0);
        let units = terms.with(Binary::Quotient, raised, self.fall);
        let units = terms.with(Binary::Min, units, 1 << 29);
        terms.with(Binary::Mul, units, self.unit as i64)
    }
}
