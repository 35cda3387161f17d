//! Decides where each term is computed: once, as late as covers all its uses, and outside any
//! loop that does not change it.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::step::Step;
use crate::task::term::{LOOP_WEIGHT, Node, Term, Terms};

/// A term this light is computed again wherever it is needed, which spares a register.
const RECOMPUTED_WEIGHT: u32 = 3;
/// Both results of a condition are computed, without a branch, if they weigh no more than this.
const BRANCHLESS_WEIGHT: u32 = 8;

/// A stretch of code that runs as a whole or not at all.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Region(usize);

impl Region {
    /// The regions of a step's arms are numbered in a row.
    pub fn next(self, count: usize) -> Region {
        Region(self.0 + count)
    }
}

/// Just before a step of a region. The regions that terms open have one step.
pub type Point = (Region, usize);

struct Details {
    /// Where it lies in its parent. The root lies in itself.
    at: Point,
    depth: u32,
    /// The level of the loop whose body it is.
    loop_level: Option<u32>,
    /// The innermost loop body that it is, or is in.
    nearest_loop: Option<Region>,
    weight: u32,
}

pub struct Schedule {
    regions: Vec<Details>,
    /// The terms to compute at each point, oldest first.
    due: HashMap<Point, Vec<Term>>,
    of_steps: HashMap<Point, Region>,
    /// The first region that a term opens. A choice opens two.
    of_terms: HashMap<Term, Region>,
}

impl Schedule {
    pub const ROOT: Region = Region(0);

    /// Terms that are `available` already are left out. So are the arms of a switch, which
    /// should share nothing, since only one of them runs.
    pub fn new(terms: &Terms, steps: &[Step], available: impl Fn(Term) -> bool) -> Schedule {
        let root = Details {
            at: (Self::ROOT, 0),
            depth: 0,
            loop_level: None,
            nearest_loop: None,
            weight: 0,
        };
        let mut schedule = Schedule {
            regions: vec![root],
            due: HashMap::default(),
            of_steps: HashMap::default(),
            of_terms: HashMap::default(),
        };
        let mut wanted = BTreeMap::new();
        schedule.want_steps(terms, steps, Self::ROOT, &mut wanted);
        while let Some((term, point)) = wanted.pop_last() {
            if !available(term) {
                schedule.place(terms, term, point, &mut wanted);
            }
        }
        schedule.due.values_mut().for_each(|due| due.reverse());
        for index in (1..schedule.regions.len()).rev() {
            let Details { at: (parent, _), weight, .. } = schedule.regions[index];
            schedule.regions[parent.0].weight =
                schedule.regions[parent.0].weight.saturating_add(weight);
        }
        schedule
    }

    pub fn due(&self, point: Point) -> &[Term] {
        self.due.get(&point).map_or(&[], Vec::as_slice)
    }

    pub fn region_of_step(&self, point: Point) -> Region {
        self.of_steps[&point]
    }

    /// The body of a loop.
    pub fn region_of_term(&self, term: Term) -> Option<Region> {
        self.of_terms.get(&term).copied()
    }

    /// The regions of a choice's two results, and whether they are worth a branch.
    pub fn branches(&self, choice: Term) -> Option<([Region; 2], bool)> {
        let first = self.region_of_term(choice)?;
        let weight = self.regions[first.0].weight.saturating_add(self.regions[first.0 + 1].weight);
        Some(([first, Region(first.0 + 1)], weight > BRANCHLESS_WEIGHT))
    }

    fn open(&mut self, at: Point, loop_level: Option<u32>) -> Region {
        let (region, parent) = (Region(self.regions.len()), &self.regions[at.0.0]);
        let nearest_loop = loop_level.map(|_| region).or(parent.nearest_loop);
        self.regions.push(Details {
            at,
            depth: parent.depth + 1,
            loop_level,
            nearest_loop,
            weight: 0,
        });
        region
    }

    fn want_steps(
        &mut self,
        terms: &Terms,
        steps: &[Step],
        region: Region,
        wanted: &mut BTreeMap<Term, Point>,
    ) {
        for (index, step) in steps.iter().enumerate() {
            let point = (region, index);
            step.each_term(|term| self.want(terms, term, point, wanted));
            let (arms, loop_level) = match step {
                Step::Block(inner) => (std::slice::from_ref(inner), None),
                Step::EachBit(_, arms) => (&arms[..], None),
                Step::Repeat(_, inner) => (std::slice::from_ref(inner), Some(0)),
                _ => continue,
            };
            let first = Region(self.regions.len());
            self.of_steps.insert(point, first);
            arms.iter().for_each(|_| _ = self.open(point, loop_level));
            for (number, arm) in arms.iter().enumerate() {
                self.want_steps(terms, arm, first.next(number), wanted);
            }
        }
    }

    fn want(&self, terms: &Terms, term: Term, point: Point, wanted: &mut BTreeMap<Term, Point>) {
        if terms.facts(term).weight > RECOMPUTED_WEIGHT {
            wanted
                .entry(term)
                .and_modify(|known| *known = self.covering(*known, point))
                .or_insert(point);
        }
    }

    /// The latest point that comes before both.
    fn covering(&self, mut a: Point, mut b: Point) -> Point {
        while a.0 != b.0 {
            let deeper = if self.regions[a.0.0].depth >= self.regions[b.0.0].depth {
                &mut a
            } else {
                &mut b
            };
            *deeper = self.regions[deeper.0.0].at;
        }
        (a.0, a.1.min(b.1))
    }

    fn place(
        &mut self,
        terms: &Terms,
        term: Term,
        mut point: Point,
        wanted: &mut BTreeMap<Term, Point>,
    ) {
        let levels = terms.facts(term).loop_levels;
        while let Some(body) =
            self.regions[point.0.0].nearest_loop.map(|body| &self.regions[body.0])
            && body.loop_level.is_some_and(|level| levels >> level & 1 == 0)
        {
            point = body.at;
        }
        self.due.entry(point).or_default().push(term);
        let weight = match terms.node(term) {
            Node::Select(condition, yes, no) => {
                self.want(terms, condition, point, wanted);
                let regions = [self.open(point, None), self.open(point, None)];
                self.of_terms.insert(term, regions[0]);
                self.want(terms, yes, (regions[0], 0), wanted);
                self.want(terms, no, (regions[1], 0), wanted);
                1
            }
            Node::Loop(index) => {
                let details = terms.loop_at(index);
                let body = self.open(point, Some(details.id.level));
                self.of_terms.insert(term, body);
                self.want(terms, details.count, point, wanted);
                for carried in &details.carried {
                    self.want(terms, carried.first, point, wanted);
                    self.want(terms, carried.next, (body, 0), wanted);
                }
                LOOP_WEIGHT
            }
            node => {
                terms.operands(term).for_each(|operand| self.want(terms, operand, point, wanted));
                match node {
                    Node::Binary(op, ..) => op.weight(),
                    Node::Call(_) => LOOP_WEIGHT,
                    _ => 1,
                }
            }
        };
        self.regions[point.0.0].weight = self.regions[point.0.0].weight.saturating_add(weight);
    }
}
