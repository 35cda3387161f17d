//! What has no small encoding. Its result is left free, and each assignment that gets it wrong
//! earns a clause that rules the mistake out.

use std::sync::Arc;

use super::bits::Bits;
use super::circuit::{Circuit, Lit};
use super::number::{Number, Truth};
use crate::model::terrain::Terrain;

type Function = Box<dyn Fn(&[i64]) -> Vec<i64> + Send + Sync>;

pub enum Deferred {
    Function {
        arguments: Vec<Number>,
        results: Vec<Bits>,
        apply: Function,
    },
    /// Whether the cells that are members are connected. Every step can be taken both ways.
    Connected {
        terrain: Arc<Terrain>,
        members: Vec<Lit>,
        holds: Lit,
    },
}

impl Deferred {
    /// Says whether the assignment was right.
    pub fn check(&self, truth: Truth, circuit: &mut Circuit) -> bool {
        match self {
            Deferred::Function { arguments, results, apply } => {
                let mut reasons = Vec::new();
                let values: Vec<_> =
                    arguments.iter().map(|it| it.read(truth, &mut reasons)).collect();
                let wanted = results.iter().zip(apply(&values));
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
            Deferred::Connected { terrain, members, holds } => {
                let groups = components(terrain, |cell| truth(members[cell]));
                let is_right = truth(*holds) == (groups.len() <= 1);
                if is_right {
                } else if groups.len() <= 1 {
                    circuit.clause(members.iter().map(|it| it.is(!truth(*it))).chain([*holds]));
                } else {
                    add_cuts(terrain, members, *holds, &groups, circuit);
                }
                is_right
            }
        }
    }
}

/// The groups of members that are connected among themselves.
fn components(terrain: &Terrain, is_member: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
    let cells = 0..terrain.cells.len();
    let mut open = vec![0; cells.len().div_ceil(64)];
    cells.clone().filter(|&it| is_member(it)).for_each(|it| open[it / 64] |= 1 << (it % 64));
    let groups = cells.map(|first| {
        let mut group = Vec::new();
        terrain.graph.spread(first, &mut open, |cell, _, _| {
            group.push(cell);
            true
        });
        group
    });
    groups.filter(|it| !it.is_empty()).collect()
}

/// If there are members both within a group and beyond it, one of the cells around it is a member too.
fn add_cuts(
    terrain: &Terrain,
    members: &[Lit],
    holds: Lit,
    groups: &[Vec<usize>],
    circuit: &mut Circuit,
) {
    for group in groups {
        let mut is_beyond = vec![true; members.len()];
        group.iter().for_each(|&cell| is_beyond[cell] = false);
        let around = group.iter().flat_map(|&cell| terrain.graph.neighbours(cell));
        let border: Vec<_> = around.filter(|&it| std::mem::take(&mut is_beyond[it])).collect();
        let within = circuit.any(group.iter().map(|&cell| members[cell]));
        let beyond = circuit.any(members.iter().zip(is_beyond).filter(|it| it.1).map(|it| *it.0));
        circuit.clause(border.iter().map(|&it| members[it]).chain([!holds, !within, !beyond]));
    }
}
