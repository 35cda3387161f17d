//! Where the pieces are in a state, and how each can go from place to place at its share of the cost.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use fixedbitset::FixedBitSet;
use smallvec::{SmallVec, smallvec};

use crate::analysis::objects::{Kind, Objects, ShownBy};
use crate::analysis::reach::Reach;
use crate::heuristics::charges::{common_multiple, share};
use crate::search::matching::LARGEST_COST;
use crate::task::cases::Splitter;
use crate::task::stacks::Stacks;
use crate::task::unpacked::Source;

/// A kind of piece that is charged.
#[derive(Clone, Copy)]
pub struct Chosen<'a> {
    pub view: &'a Objects,
    pub kind: &'a Kind,
}

#[derive(Clone, Copy, Default)]
pub struct Piece {
    pub place: usize,
    /// The one that shows it.
    pub argument: usize,
}

#[derive(Clone, Copy)]
pub struct Step {
    pub to: usize,
    pub cost: u64,
    pub case: usize,
}

pub struct Movement {
    /// The estimate's arguments.
    pub sources: Vec<Source>,
    /// The same, as slots of the unpacked task.
    pub slots: Vec<usize>,
    /// Pieces are numbered kind by kind. These are the kind of each, and the numbers of each kind's.
    pub kind_of: Vec<usize>,
    pub numbers: Vec<Range<usize>>,
    /// By kind and place.
    pub steps: Vec<Vec<Vec<Step>>>,
    /// The same by the place that they lead to, each after the one that it leaves.
    pub arriving: Vec<Vec<Vec<(usize, Step)>>>,
    /// By case: the arguments and codes that show a piece which is in its way.
    pub blockers: Vec<Vec<(usize, FixedBitSet)>>,
    /// Costs are in units this many times smaller than the model's, so that shares are whole.
    pub divisor: u64,
    /// Whether no move takes two pieces along.
    pub is_one_at_a_time: bool,
    variables: Vec<Reading>,
}

/// How a variable shows its pieces.
struct Reading {
    arguments: Range<usize>,
    /// The position of each argument in it.
    positions: Vec<usize>,
    /// If it has cells, the kind that each code shows. Otherwise that of each position.
    kinds: Vec<Option<usize>>,
    /// By argument, a code that shows no piece and is always allowed, or -1.
    ground: Vec<i64>,
    has_cells: bool,
    unique: FixedBitSet,
    stacks: Option<Stacks>,
    /// Its context is the argument after the others.
    reach: Reach,
}

impl Movement {
    /// The kinds of one variable must come together.
    pub fn new(splitter: &Splitter, sources: &[Source], chosen: &[Chosen]) -> Movement {
        let kind_of =
            Vec::from_iter((0..chosen.len()).flat_map(|it| vec![it; chosen[it].kind.count]));
        let numbers = (0..chosen.len()).map(|kind| {
            kind_of.partition_point(|&it| it < kind)..kind_of.partition_point(|&it| it <= kind)
        });
        let views = Vec::from_iter(chosen.chunk_by(|a, b| a.view.variable == b.view.variable));
        let moved = pieces_moved(&views, splitter.task.operators.len());
        let dearest =
            views.iter().flat_map(|it| &it[0].view.cases).map(|it| it.cost).max().unwrap_or(0);
        let counts = BTreeSet::from_iter(moved.iter().flatten().copied().filter(|&it| it > 0));
        let mut new = Movement {
            divisor: if dearest < 1 << 10 { common_multiple(counts.iter().copied()) } else { 1 },
            is_one_at_a_time: counts.iter().all(|&it| it == 1),
            numbers: numbers.collect(),
            sources: Vec::new(),
            slots: Vec::new(),
            steps: Vec::new(),
            arriving: Vec::new(),
            blockers: Vec::new(),
            variables: Vec::new(),
            kind_of,
        };
        views
            .iter()
            .zip(moved)
            .for_each(|(kinds, moved)| new.add_variable(splitter, sources, kinds, &moved));
        new
    }

    fn add_variable(
        &mut self,
        splitter: &Splitter,
        sources: &[Source],
        chosen: &[Chosen],
        moved: &[usize],
    ) {
        let (view, task) = (chosen[0].view, &splitter.task);
        let (variable, has_cells) =
            (&task.variables[view.variable], matches!(chosen[0].kind.shown_by, ShownBy::Codes(_)));
        let is_read = |&slot: &usize| !has_cells || !task.is_frozen[slot];
        let arguments =
            BTreeMap::from_iter(variable.slots().filter(is_read).zip(self.sources.len()..));
        let (codes, cells) = (variable.code_count as usize, variable.len);
        let (places, mut kinds) =
            if has_cells { (cells, vec![None; codes]) } else { (codes, vec![None; cells]) };
        for Chosen { kind, .. } in chosen {
            match &kind.shown_by {
                ShownBy::Codes(codes) => {
                    codes.ones().for_each(|code| kinds[code] = Some(self.steps.len()))
                }
                ShownBy::Slot(slot) => kinds[slot - variable.first_slot] = Some(self.steps.len()),
            }
            let mut steps = vec![Vec::new(); places];
            for hop in &kind.hops {
                let cost = share(view.cases[hop.case].cost, moved[hop.case], self.divisor)
                    .min(LARGEST_COST as u64);
                steps[hop.from].push(Step {
                    to: hop.to,
                    cost,
                    case: self.blockers.len() + hop.case,
                });
            }
            let mut arriving = vec![Vec::new(); places];
            for (from, steps) in steps.iter().enumerate() {
                steps.iter().for_each(|it| arriving[it.to].push((from, *it)));
            }
            self.steps.push(steps);
            self.arriving.push(arriving);
        }
        let possible = Vec::from_iter(variable.slots().map(|it| view.reach.possible(it)));
        for case in &view.cases {
            let tested = case
                .condition
                .domains
                .narrowed
                .keys()
                .filter_map(|slot| Some((*slot, *arguments.get(slot)?)));
            let blockers = tested.map(|(slot, argument)| {
                let (allowed, mut blocking) =
                    (splitter.before(case, slot), FixedBitSet::with_capacity(codes));
                for Chosen { kind, .. } in chosen {
                    match &kind.shown_by {
                        ShownBy::Codes(codes) if codes.is_disjoint(&allowed) => {
                            blocking.union_with(codes)
                        }
                        ShownBy::Slot(own) if *own == slot && !case.writes.contains_key(own) => {
                            blocking.extend(allowed.zeroes())
                        }
                        _ => {}
                    }
                }
                blocking.intersect_with(&possible[slot - variable.first_slot]);
                (argument, blocking)
            });
            self.blockers.push(blockers.filter(|it| !it.1.is_clear()).collect());
        }
        let ground = |&slot: &usize| {
            let is_plain =
                |code: &usize| has_cells && kinds[*code].is_none() && !view.unique.contains(*code);
            let mut plain = possible[slot - variable.first_slot].ones().filter(is_plain);
            plain.find(|&code| view.reach.always_allows(slot, code)).map_or(-1, |it| it as i64)
        };
        self.variables.push(Reading {
            ground: arguments.keys().map(ground).collect(),
            arguments: self.sources.len()..self.sources.len() + arguments.len(),
            positions: arguments.keys().map(|slot| slot - variable.first_slot).collect(),
            unique: view.unique.clone(),
            stacks: view.stacks.clone(),
            reach: view.reach.clone(),
            kinds,
            has_cells,
        });
        self.slots.extend(arguments.keys().chain(&view.reach.context));
        self.sources = self.slots.iter().map(|&slot| sources[slot]).collect();
    }

    /// Says whether what was proved holds for the state.
    #[inline]
    pub fn locate(&self, codes: &[i64], pieces: &mut [Piece]) -> bool {
        let mut left: SmallVec<[Range<usize>; 16]> = self.numbers.iter().cloned().collect();
        for Reading { arguments, positions, kinds, ground, has_cells, unique, stacks, reach } in
            &self.variables
        {
            // No slot of a stack is frozen, so each is an argument.
            let code_in = |slot| codes[arguments.start + slot - self.slots[arguments.start]] as u64;
            if stacks.as_ref().is_some_and(|it| !it.hold(code_in)) {
                return false;
            }
            let context = reach.context.map_or(0, |_| codes[arguments.end] as usize);
            let mut seen: SmallVec<[u64; 8]> = smallvec![0; unique.len().div_ceil(64)];
            let cells = codes[arguments.clone()].iter().zip(ground).enumerate();
            for (nth, (&code, _)) in cells.filter(|(_, (code, ground))| code != ground) {
                let (argument, position, code) =
                    (arguments.start + nth, positions[nth], code as usize);
                if !reach.allows(context, position, code) {
                    return false;
                } else if unique.contains(code) {
                    if seen[code / 64] >> (code % 64) & 1 == 1 {
                        return false;
                    }
                    seen[code / 64] |= 1 << (code % 64);
                }
                let (kind, place) =
                    if *has_cells { (kinds[code], position) } else { (kinds[position], code) };
                if let Some(kind) = kind {
                    let Some(number) = left[kind].next() else { return false };
                    pieces[number] = Piece { place, argument };
                }
            }
        }
        left.iter().all(Range::is_empty)
    }

    /// An argument and a code that show a piece of a kind at a place.
    pub fn showing(&self, kind: usize, place: usize) -> Option<(usize, usize)> {
        self.variables.iter().find_map(|it| {
            let own = it.kinds.iter().position(|&it| it == Some(kind))?;
            let (position, code) = if it.has_cells { (place, own) } else { (own, place) };
            Some((it.arguments.start + it.positions.binary_search(&position).ok()?, code))
        })
    }

    pub fn bytes(&self) -> u64 {
        let count: usize = self.steps.iter().flatten().map(Vec::len).sum();
        (count * (size_of::<Step>() + size_of::<(usize, Step)>())) as u64
    }
}

/// For each variable and each of its cases, the most pieces that the move may take along.
fn pieces_moved(views: &[&[Chosen]], operators: usize) -> Vec<Vec<usize>> {
    let in_view = |chosen: &&[Chosen]| {
        let mut moving = BTreeSet::new();
        for Chosen { kind, .. } in *chosen {
            moving.extend(kind.hops.iter().map(|hop| match kind.shown_by {
                ShownBy::Codes(_) => (hop.case, hop.from),
                ShownBy::Slot(slot) => (hop.case, slot),
            }));
        }
        let (cases, mut most) = (&chosen[0].view.cases, vec![0; operators]);
        let mut counts = vec![0; cases.len()];
        moving.into_iter().for_each(|(case, _)| counts[case] += 1);
        cases
            .iter()
            .zip(&counts)
            .for_each(|(case, &count)| most[case.operator] = most[case.operator].max(count));
        (counts, most)
    };
    let (mut counts, mosts): (Vec<_>, Vec<_>) = views.iter().map(in_view).unzip();
    let totals =
        Vec::from_iter((0..operators).map(|it| mosts.iter().map(|most| most[it]).sum::<usize>()));
    for ((counts, own), chosen) in counts.iter_mut().zip(&mosts).zip(views) {
        for (count, case) in counts.iter_mut().zip(&chosen[0].view.cases) {
            *count += totals[case.operator] - own[case.operator];
        }
    }
    counts
}
