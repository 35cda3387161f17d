//! The parts of a state that a pattern can keep: pieces where values move about, and otherwise cells.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::zip;

use petgraph::unionfind::UnionFind;

use crate::task::Task;
use crate::task::abstraction::{MOST_CODES, View};
use crate::task::domains::{Domains, Propagator, only};
use crate::task::effects::Effect;
use crate::task::flow::shifts;
use crate::task::operations::Binary;
use crate::task::term::{Node, Term};

/// Beside its carriers, a pattern must have room for this many fillings of other parts.
const LEAST_ROOM: f64 = 8.0;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Part {
    Slot(usize),
    /// A variable, and the codes that one kind of piece has in it. A burnt pancake has two.
    Piece(usize, Vec<u64>),
}

pub struct Parts {
    pub task: Task,
    pub effects: Vec<Effect>,
    /// What every pattern keeps, since every move hinges on it: a blank, a boat, a player.
    pub context: Vec<Part>,
    /// What the goal speaks of, last first.
    pub wanted: Vec<Part>,
    pub others: Vec<Part>,
    /// Each after a wanted part that no pattern keeps without it, as a robot is kept with its heading.
    pub companions: Vec<(Part, Part)>,
}

impl Parts {
    /// The `task` has been unrolled. A variable with fewer kinds of piece is taken cell by cell.
    pub fn new(task: Task, effects: Vec<Effect>, fewest_kinds: usize) -> Parts {
        let (context, wanted, others, companions) = Default::default();
        let mut parts = Parts { task, effects, context, wanted, others, companions };
        let (is_read, goal) = (parts.read_by_goal(), parts.task.goal_codes());
        for (index, variable) in parts.task.variables.clone().iter().enumerate().rev() {
            let slots: Vec<_> =
                variable.slots().filter(|&slot| !parts.task.is_frozen[slot]).collect();
            let Some(kinds) =
                parts.kinds(index, &slots).filter(|kinds| kinds.len() >= fewest_kinds)
            else {
                for slot in slots.into_iter().rev() {
                    let is_small = variable.slots().len() == 1 && variable.code_count <= 256;
                    let list = if is_read[slot] {
                        &mut parts.wanted
                    } else if is_small {
                        &mut parts.context
                    } else {
                        &mut parts.others
                    };
                    list.push(Part::Slot(slot));
                }
                continue;
            };
            let is_fixed = slots.iter().any(|&slot| goal[slot].is_some());
            let home = |kind: &Vec<u64>| {
                slots.iter().rposition(|&slot| goal[slot].is_some_and(|it| kind.contains(&it)))
            };
            let mut kinds: Vec<_> = kinds.into_iter().map(|kind| (home(&kind), kind)).collect();
            kinds.sort();
            for (home, kind) in kinds.into_iter().rev() {
                let is_blank = kind.iter().any(|&code| {
                    Some(code) == variable.blank || parts.is_always_pinned(index, code)
                });
                let is_wanted =
                    home.is_some() || (!is_fixed && slots.iter().any(|&slot| is_read[slot]));
                let list = if is_blank {
                    &mut parts.context
                } else if is_wanted {
                    &mut parts.wanted
                } else {
                    &mut parts.others
                };
                list.push(Part::Piece(index, kind));
            }
        }
        parts
    }

    /// Adds to the context each *carrier*: a small variable, such as the places of two trucks, on
    /// which other parts of the goal depend, and which moves without regard to those.
    pub fn with_carriers_as_context(mut self, states: u64) -> Parts {
        let variables = self.task.variables.clone();
        for variable in variables.iter().rev() {
            let is_own =
                |part: &Part| matches!(part, Part::Slot(it) if variable.slots().contains(it));
            let own = Vec::from_iter(self.candidates().into_iter().filter(is_own));
            let rest = Vec::from_iter(self.wanted.iter().filter(|it| !is_own(it)));
            if own.is_empty()
                || rest.len() <= own.len()
                || LEAST_ROOM * self.size(&own) > states as f64
            {
                continue;
            }
            let (own, rest) = (self.slots_of(&own), self.slots_of(rest));
            if !self.read_to_write(&rest).is_disjoint(&own)
                && self.read_to_write(&own).is_disjoint(&rest)
            {
                for list in [&mut self.wanted, &mut self.others] {
                    self.context.extend(list.extract_if(.., |it| is_own(it)));
                }
            }
        }
        self
    }

    /// Of two lists of one length, the slots of one become the companions of the other's, if each decides how its own changes.
    pub fn with_companions(mut self, states: u64) -> Parts {
        let variables = self.task.variables.clone();
        let lists = variables.iter().filter(|it| it.len > 1);
        for (leaders, others) in lists.clone().flat_map(|a| lists.clone().map(move |b| (a, b))) {
            let pairs = Vec::from_iter(zip(leaders.slots(), others.slots()));
            let is_pair = |&(leader, other): &(usize, usize)| {
                let both = [Part::Slot(leader), Part::Slot(other)];
                self.wanted.contains(&both[0])
                    && self.others.contains(&both[1])
                    && self.size(&both) <= states as f64
            };
            if leaders.len == others.len
                && pairs.iter().all(is_pair)
                && pairs.iter().all(|&(leader, other)| self.decides(other, leader))
            {
                for (leader, other) in pairs {
                    self.others.retain(|it| *it != Part::Slot(other));
                    self.companions.push((Part::Slot(leader), Part::Slot(other)));
                }
            }
        }
        self
    }

    /// Whether what some move writes in one slot depends on another, or needs that to have one code.
    fn decides(&mut self, deciding: usize, written: usize) -> bool {
        let (mut propagator, terms) = (Propagator::new(&self.task), &mut self.task.terms);
        self.effects.iter().any(|effect| {
            let Some(&code) = effect.writes.get(&written) else { return false };
            let mut domains = Domains::default();
            propagator.assume(terms, &mut domains, vec![(effect.applies, true)]);
            domains.narrowed.get(&deciding).is_some_and(|it| only(it).is_some())
                || terms.slots_touched([code]).contains(&deciding)
        })
    }

    /// Whether a move that changes a part of the goal also changes a slot of the context. In a
    /// sum of tables, the other patterns' moves then change that for nothing, which may leave little.
    pub fn takes_context_along(&self) -> bool {
        let context = self.slots_of(self.context.iter().filter(|it| matches!(it, Part::Slot(_))));
        let both = [context, self.slots_of(&self.wanted)];
        let changes =
            |by: &Effect, slots: &BTreeSet<usize>| by.writes.keys().any(|it| slots.contains(it));
        self.effects.iter().any(|by| both.iter().all(|it| changes(by, it)))
    }

    fn slots_of<'p>(&self, parts: impl IntoIterator<Item = &'p Part>) -> BTreeSet<usize> {
        let slots = |part: &Part| match *part {
            Part::Slot(slot) => slot..slot + 1,
            Part::Piece(variable, _) => self.task.variables[variable].slots(),
        };
        parts.into_iter().flat_map(slots).collect()
    }

    /// The slots that decide whether and how moves write these.
    fn read_to_write(&self, slots: &BTreeSet<usize>) -> BTreeSet<usize> {
        let roots = self.effects.iter().flat_map(|effect| {
            let writes = effect.writes.iter().filter(|it| slots.contains(it.0));
            writes.flat_map(|(_, &code)| [effect.applies, code])
        });
        self.task.terms.slots_touched(roots)
    }

    fn read_by_goal(&self) -> Vec<bool> {
        let (terms, mut is_read) = (&self.task.terms, vec![false; self.task.start.len()]);
        for term in terms.cone([self.task.goal.value], |_| false) {
            match terms.node(term) {
                Node::Slot(slot) => is_read[slot] = true,
                Node::Find(variable, _) | Node::SlotAt(variable, _) => {
                    is_read[self.task.variables[variable].slots()].fill(true)
                }
                _ => {}
            }
        }
        is_read
    }

    /// The kinds of piece in a variable, if moves only carry its values about and turn them over.
    fn kinds(&mut self, variable: usize, slots: &[usize]) -> Option<Vec<Vec<u64>>> {
        let terms = &mut self.task.terms;
        let code_count =
            Some(terms.extents[variable].code_count).filter(|&count| count <= MOST_CODES)?;
        let (mut alike, mut is_carried) = (UnionFind::<usize>::new(code_count as usize), false);
        let writes = self
            .effects
            .iter()
            .flat_map(|it| &it.writes)
            .filter(|(slot, _)| slots.binary_search(slot).is_ok());
        let mut tried = BTreeSet::new();
        for (&slot, &code) in
            writes.filter(|(_, code)| terms.constant(**code).is_none()).collect::<Vec<_>>()
        {
            let source = terms.sole_slot(code).filter(|&source| terms.owner(source) == variable)?;
            is_carried |= source != slot;
            if tried.insert(code) {
                (0..)
                    .zip(terms.by_code(code, source))
                    .for_each(|(before, after)| _ = alike.union(before, after as usize));
            }
        }
        if slots.len() < 2 || !(is_carried || self.task.conserves(variable)) {
            return None;
        }
        let mut kinds = BTreeMap::<usize, Vec<u64>>::new();
        (0..code_count)
            .for_each(|code| kinds.entry(alike.find(code as usize)).or_default().push(code));
        let is_present =
            |kind: &Vec<u64>| slots.iter().any(|&slot| kind.contains(&self.task.start[slot]));
        Some(kinds.into_values().filter(is_present).collect())
    }

    fn is_always_pinned(&self, variable: usize, code: u64) -> bool {
        let terms = &self.task.terms;
        let is_its = |slot: usize| terms.owner(slot) == variable;
        let mut moving =
            self.effects.iter().filter(|it| it.writes.keys().any(|&slot| is_its(slot)));
        moving.all(|it| {
            terms.pins(it.applies).iter().any(|&(slot, pinned)| pinned == code && is_its(slot))
        })
    }

    fn kept<'p>(&'p self, pattern: &'p [Part]) -> impl Iterator<Item = &'p Part> + Clone {
        self.own(pattern).chain(self.context.iter().filter(|part| !pattern.contains(part)))
    }

    /// The parts of a pattern, and their companions.
    fn own<'p>(&'p self, pattern: &'p [Part]) -> impl Iterator<Item = &'p Part> + Clone {
        let led = self.companions.iter().filter(|it| pattern.contains(&it.0));
        pattern.iter().chain(led.map(|it| &it.1))
    }

    /// How each slot looks in a pattern. A piece that the pattern leaves out looks like all the others.
    pub fn views(&self, pattern: &[Part]) -> Vec<View> {
        let mut views = vec![View::Hidden; self.task.start.len()];
        for (index, variable) in self.task.variables.iter().enumerate() {
            let is_kept = |code: &u64| {
                self.kept(pattern).any(|part| matches!(part, Part::Piece(of, codes) if *of == index && codes.contains(code)))
            };
            let codes = 0..variable.code_count.min(MOST_CODES);
            if self.kept(pattern).any(|part| matches!(part, Part::Piece(of, _) if *of == index)) {
                let view = match codes.clone().filter(|code| !is_kept(code)).collect::<Vec<_>>()[..]
                {
                    [other, _, ..] => View::Merged(
                        codes.map(|code| if is_kept(&code) { code } else { other }).collect(),
                    ),
                    _ => View::Exact,
                };
                views[variable.slots()].fill(view);
            }
        }
        for (slot, view) in views.iter_mut().enumerate() {
            if self.task.is_frozen[slot] || self.kept(pattern).any(|part| *part == Part::Slot(slot))
            {
                *view = View::Exact;
            }
        }
        views
    }

    /// At most how many states a pattern has, if moves keep the number of each piece.
    pub fn size(&self, pattern: &[Part]) -> f64 {
        let mut placed = vec![0; self.task.variables.len()];
        let ways = |part: &Part| match part {
            Part::Slot(slot) => self.task.owner(*slot).code_count as f64,
            Part::Piece(variable, codes) => {
                let slots = self.task.variables[*variable]
                    .slots()
                    .filter(|&slot| !self.task.is_frozen[slot]);
                let count =
                    slots.clone().filter(|&slot| codes.contains(&self.task.start[slot])).count();
                let free = slots.count() - placed[*variable];
                placed[*variable] += count;
                (0..count)
                    .map(|nth| ((free - nth) * codes.len()) as f64 / (nth + 1) as f64)
                    .product()
            }
        };
        self.kept(pattern).map(ways).product()
    }

    /// For each pattern, the moves with the costs that it may count. `None` as for [`Self::charges`].
    pub fn charged_effects(&mut self, patterns: &[Vec<Part>]) -> Option<Vec<Vec<Effect>>> {
        let mut effects = vec![self.effects.clone(); patterns.len()];
        let charges = if patterns.len() > 1 { self.charges(patterns)? } else { Vec::new() };
        for (number, charged) in charges.iter().enumerate() {
            for (effects, &is_charged) in effects.iter_mut().zip(charged) {
                let cost = &mut effects[number].cost;
                *cost = self.task.terms.select(is_charged, *cost, Term::ZERO);
            }
        }
        Some(effects)
    }

    /// The parts that patterns are made of, the most wanted first.
    pub fn candidates(&self) -> Vec<Part> {
        [&self.wanted[..], &self.others].concat()
    }

    /// How many of those one pattern can keep in so many `states`.
    pub fn length_within(&self, states: u64) -> usize {
        let all = self.candidates();
        (1..=all.len()).take_while(|&length| self.size(&all[..length]) <= states as f64).count()
    }

    /// Patterns of `length` parts that cover the goal and share no part.
    pub fn apart(&self, length: usize) -> Vec<Vec<Part>> {
        const MOST: usize = 8;
        if length >= self.wanted.len() {
            return vec![self.candidates()[..length].to_vec()];
        }
        self.wanted.chunks(length).take(MOST).map(<[Part]>::to_vec).collect()
    }

    /// Where only the greatest distance counts, every pattern may as well have the full `length`.
    pub fn overlapping(&self, length: usize) -> Vec<Vec<Part>> {
        // Each further table helps less, and costs as much to read.
        const MOST: usize = 3;
        let wanted = &self.wanted;
        let firsts = (0..wanted.len()).step_by(length).map(|it| it.min(wanted.len() - length));
        firsts.take(MOST).map(|first| wanted[first..][..length].to_vec()).collect()
    }

    /// For each move and pattern, when the move changes that pattern's own parts. `None` if some
    /// move could change those of two, so that their distances cannot be added.
    pub fn charges(&mut self, patterns: &[Vec<Part>]) -> Option<Vec<Vec<Term>>> {
        let patterns =
            Vec::from_iter(patterns.iter().map(|it| Vec::from_iter(self.own(it).cloned())));
        let all: Vec<_> = patterns.iter().flatten().collect();
        if all.iter().collect::<foldhash::HashSet<_>>().len() < all.len() {
            return None;
        }
        let terms = &mut self.task.terms;
        let mut charges = Vec::new();
        for (by, effect) in self.task.operators.iter().zip(&self.effects) {
            // The ways in which this move can touch a pattern, each with the condition for every pattern.
            let mut touches = BTreeSet::<Vec<Term>>::new();
            let mut boards = BTreeSet::new();
            for &slot in effect.writes.keys() {
                let holds = |pattern: &Vec<Part>| {
                    if pattern.contains(&Part::Slot(slot)) { Term::TRUE } else { Term::FALSE }
                };
                touches.insert(patterns.iter().map(holds).collect());
                boards.extend(all.iter().filter_map(|part| match part {
                    Part::Piece(variable, _) if *variable == terms.owner(slot) => Some(*variable),
                    _ => None,
                }));
            }
            for variable in boards {
                for shift in shifts(terms, by, variable)? {
                    let held = match shift.code {
                        Some(code) => terms.int(code as i64),
                        None => terms.slot(shift.from),
                    };
                    let holds = |pattern: &Vec<Part>| {
                        let codes = pattern.iter().flat_map(|part| match part {
                            Part::Piece(of, codes) if *of == variable => &codes[..],
                            _ => &[],
                        });
                        codes.fold(Term::FALSE, |so_far, &code| {
                            let is_it = terms.with(Binary::Eq, held, code as i64);
                            terms.or(so_far, is_it)
                        })
                    };
                    touches.insert(patterns.iter().map(holds).collect());
                }
            }
            touches.retain(|touch| touch.iter().any(|&it| it != Term::FALSE));
            let only = touches.pop_first().unwrap_or_else(|| {
                (0..patterns.len()).map(|at| terms.int((at == 0).into())).collect()
            });
            charges.push(touches.is_empty().then_some(only)?);
        }
        Some(charges)
    }
}
