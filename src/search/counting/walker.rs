//! Goes depth first along the paths of real states within a bound, and tallies those that solve.

use std::sync::Mutex;

use num_bigint::BigUint;

use super::found::Found;
use super::graph::MOST_LOOP_STEPS;
use super::memo::{Memo, Recalled};
use crate::search::limits::{Ending, Limit, Stats, Status};
use crate::search::memory::Budget;
use crate::search::question::Distinct;
use crate::search::space::{
    Canonicalise, DEAD_END, FORBIDDEN, MAX_COST, NOT_ESTIMATED, Path, Space, Successors,
};
use crate::search::threads::lock;
use crate::search::verdict::Halt;

/// Told the counts since it was last told, it says how many more states may be expanded.
pub type Look<'a> = &'a (dyn Fn(Stats) -> Result<u64, Ending> + Sync);
/// The name of an operator's move from a state.
pub type Namer<'a, F> = &'a (dyn Fn(&[u64], usize) -> Result<String, F> + Sync);
/// What is left to pay from a state in canonical form, if it lies on a cheapest solution.
pub type Guide<'a> = &'a (dyn Fn(&[u64]) -> Option<u64> + Sync);
/// Whether an operator may be used in a state.
pub type Allowed<'a> = &'a (dyn Fn(usize, &[u64]) -> bool + Sync);

/// What the walkers of one round share.
pub struct Round<'a, F> {
    pub start: &'a [u64],
    pub distinct: Distinct,
    pub symmetry: Option<&'a dyn Canonicalise>,
    pub namer: Namer<'a, F>,
    /// Takes the place of the heuristic.
    pub guide: Option<Guide<'a>>,
    pub allowed: Option<Allowed<'a>>,
    /// No solution costs less than the first, and paths that cost more than the second are cut off.
    pub costs: (u64, u64),
    pub found: &'a Mutex<Found>,
    pub look: Look<'a>,
}

/// What a walker has passed over.
#[derive(Clone, Copy)]
pub struct Cuts {
    /// The least total that was over the bound, or [`DEAD_END`].
    pub least: u64,
    pub met_dead_end: bool,
    pub overflowed: bool,
}

impl Cuts {
    pub const NONE: Cuts = Cuts { least: DEAD_END, met_dead_end: false, overflowed: false };

    pub fn and(self, other: Cuts) -> Cuts {
        Cuts {
            least: self.least.min(other.least),
            met_dead_end: self.met_dead_end || other.met_dead_end,
            overflowed: self.overflowed || other.overflowed,
        }
    }
}

/// A state on the current path.
#[derive(Default)]
struct Frame {
    state: Vec<u64>,
    cost: u64,
    successors: Successors,
    tried: usize,
    /// The number of the name of the move that is being tried, once it has been needed.
    name: Option<u32>,
    /// Unless order counts, this only says whether there are any.
    solutions: BigUint,
    is_on_loop: bool,
    is_in_memo: bool,
}

pub struct Walker<'a, S: Space> {
    space: S,
    round: &'a Round<'a, S::Fault>,
    memo: Memo,
    budget: Budget,
    frames: Vec<Frame>,
    depth: usize,
    /// The state that is being arrived at, and its canonical form.
    state: Vec<u64>,
    image: Vec<u64>,
    bound: u64,
    allowance: u64,
    loop_steps: u64,
    /// The counts that the round has not been told of.
    pub untold: Stats,
    pub cuts: Cuts,
}

type Walked<T, S> = Result<T, Halt<<S as Space>::Fault>>;

impl<'a, S: Space> Walker<'a, S> {
    /// Each of the `threads` takes its share of half the `memory`, most of it for its memo.
    pub fn new(
        space: S,
        round: &'a Round<'a, S::Fault>,
        threads: usize,
        memory: Option<u64>,
    ) -> Self {
        let part = |parts: usize| (parts * threads, memory.map(|it| it / (parts * threads) as u64));
        let budget = Budget::among(part(6).0, part(6).1);
        Walker {
            memo: Memo::new((space.width(), space.state_bits()), part(3)),
            frames: Vec::new(),
            depth: 0,
            state: round.start.to_vec(),
            image: round.start.to_vec(),
            bound: round.costs.1,
            allowance: 0,
            loop_steps: 0,
            untold: Stats::default(),
            cuts: Cuts::NONE,
            space,
            round,
            budget,
        }
    }

    pub fn peak_bytes(&self) -> u64 {
        self.budget.peak() + self.memo.peak_bytes()
    }

    /// The moves that there are after these `choices`, each the place of a move among a state's.
    pub fn branches(&mut self, choices: &[u32]) -> Walked<usize, S> {
        let Some(estimate) = self.follow(choices)? else { return Ok(0) };
        if self.space.is_goal(&self.state).map_err(Halt::Fault)? {
            return Ok(0);
        }
        self.enter(estimate, false)?;
        Ok(self.frames[self.depth - 1].successors.count(self.state.len()))
    }

    /// Tallies the solutions that begin with these `choices`.
    pub fn walk(&mut self, choices: &[u32]) -> Walked<(), S> {
        let Some(estimate) = self.follow(choices)? else { return Ok(()) };
        self.arrive(estimate)?;
        while self.depth > choices.len() {
            let frame = &self.frames[self.depth - 1];
            if frame.tried == frame.successors.count(self.state.len()) {
                self.leave()?;
            } else if let Some(estimate) = self.try_move(frame.tried)? {
                self.arrive(estimate)?;
            }
        }
        Ok(())
    }

    /// Gives the estimate of the state after the `choices`, unless that is cut off.
    fn follow(&mut self, choices: &[u32]) -> Walked<Option<u64>, S> {
        self.depth = 0;
        self.state.copy_from_slice(self.round.start);
        let mut estimate = self.within_bound(0, NOT_ESTIMATED)?;
        for &choice in choices {
            let Some(known) = estimate else { break };
            self.enter(known, false)?;
            estimate = self.try_move(choice as usize)?;
        }
        Ok(estimate)
    }

    /// The cost of the state that is being arrived at, and whether the move there cost anything.
    #[inline]
    fn arrival(&self) -> (u64, bool) {
        self.frames[..self.depth].last().map_or((0, true), |frame| {
            let (step, ..) = frame.successors.record(frame.tried - 1, self.state.len());
            (frame.cost.saturating_add(step), step > 0)
        })
    }

    /// Gives the estimate of the state that the move leads to, unless that is cut off.
    #[inline]
    fn try_move(&mut self, choice: usize) -> Walked<Option<u64>, S> {
        let (frame, earlier) = self.frames[..self.depth].split_last_mut().expect("a state");
        (frame.tried, frame.name) = (choice + 1, None);
        let operator = || frame.successors.operators(self.state.len()).nth(choice).expect("a move");
        if self.round.allowed.is_some_and(|allows| !allows(operator(), &frame.state)) {
            return Ok(None);
        }
        let (step, estimate, state) = frame.successors.record(choice, self.state.len());
        let cost = frame.cost.saturating_add(step);
        let is_it = |it: &Frame| it.state.iter().zip(state).all(|(a, b)| a == b);
        if step == 0 && earlier.iter().rev().take_while(|it| it.cost == cost).any(is_it) {
            frame.is_on_loop = true;
            return Ok(None);
        }
        if earlier.last().is_some_and(is_it) {
            return Ok(None);
        }
        self.state.copy_from_slice(state);
        self.untold.generated += 1;
        self.within_bound(cost, estimate)
    }

    #[inline]
    fn within_bound(&mut self, cost: u64, known: u64) -> Walked<Option<u64>, S> {
        if let Some(guide) = self.round.guide {
            self.take_image();
            return Ok(guide(&self.image).filter(|left| cost.saturating_add(*left) <= self.bound));
        }
        let estimate = match known {
            NOT_ESTIMATED => self.space.estimate(&self.state).map_err(Halt::Fault)?,
            _ => known,
        };
        match estimate {
            FORBIDDEN => {}
            DEAD_END => self.cuts.met_dead_end = true,
            _ if cost > MAX_COST => self.cuts.overflowed = true,
            _ if cost + estimate > self.bound => {
                self.cuts.least = self.cuts.least.min(cost + estimate)
            }
            _ => return Ok(Some(estimate)),
        }
        Ok(None)
    }

    #[inline]
    fn take_image(&mut self) {
        self.image.copy_from_slice(&self.state);
        self.round.symmetry.inspect(|it| _ = it.canonicalise(&mut self.image));
    }

    /// Tallies the solutions from the state if they are known, and otherwise enters it.
    #[inline]
    fn arrive(&mut self, estimate: u64) -> Walked<(), S> {
        let ((cost, was_paid), distinct) = (self.arrival(), self.round.distinct);
        if self.space.is_goal(&self.state).map_err(Halt::Fault)? {
            return self.solve(cost);
        }
        if !self.memo.pays() && self.round.guide.is_none() {
            return self.enter(estimate, false);
        }
        self.take_image();
        let may_be_repeated = match self.memo.recall(&self.image, cost, was_paid) {
            Recalled::CheaperWay => return Ok(()),
            Recalled::Solutions(known) if *known == BigUint::ZERO => return Ok(()),
            Recalled::Solutions(known) if distinct == Distinct::Order => {
                let mut found = lock(self.round.found);
                if !found.wants_paths() {
                    if found.cost == self.bound {
                        found.count += known;
                    }
                    self.frames[..self.depth]
                        .last_mut()
                        .into_iter()
                        .for_each(|it| it.solutions += known);
                    return Ok(());
                }
                false
            }
            Recalled::Solutions(_) => true,
            Recalled::Visited => distinct == Distinct::Ends,
            Recalled::Nothing => false,
        };
        if may_be_repeated {
            let (names, mut found) = (self.names()?, lock(self.round.found));
            if found.cost == self.bound && !found.is_new(&self.state, false, names)? {
                self.credit_one();
                return Ok(());
            }
        }
        self.enter(estimate, true)
    }

    #[cold]
    fn solve(&mut self, cost: u64) -> Walked<(), S> {
        self.tighten(cost);
        self.credit_one();
        let (names, mut found) = (self.names()?, lock(self.round.found));
        if found.admit(cost)
            && (self.round.distinct == Distinct::Order || found.is_new(&self.state, true, names)?)
        {
            found.add(|| self.path(cost));
        }
        if found.cost <= self.round.costs.0 && found.has_enough() {
            return Err(Status::Solved.into());
        }
        Ok(())
    }

    fn credit_one(&mut self) {
        self.frames[..self.depth].last_mut().into_iter().for_each(|it| it.solutions += 1u8);
    }

    /// A solution of this cost is known, so that dearer ones no longer count.
    fn tighten(&mut self, cost: u64) {
        if cost < self.bound {
            self.bound = cost;
            self.memo.discard_counts();
            self.frames.iter_mut().for_each(|it| it.solutions = BigUint::ZERO);
        }
    }

    #[inline]
    fn enter(&mut self, estimate: u64, is_in_memo: bool) -> Walked<(), S> {
        if self.allowance == 0 {
            self.look()?;
        }
        if self.depth == self.frames.len() {
            let buffer = self.frames.last().map_or(0, |it| it.successors.bytes() as usize);
            self.budget.reserve(&mut self.frames)?;
            self.budget.claim(size_of_val(&self.state[..]) + buffer)?;
            self.frames.push(Frame { state: self.state.clone(), ..Frame::default() });
        }
        let (cost, _) = self.arrival();
        let frame = &mut self.frames[self.depth];
        frame.state.copy_from_slice(&self.state);
        (frame.cost, frame.tried, frame.solutions) = (cost, 0, BigUint::ZERO);
        (frame.is_on_loop, frame.is_in_memo) = (false, is_in_memo);
        self.space.expand(&self.state, estimate, &mut frame.successors)?;
        (self.depth, self.allowance) = (self.depth + 1, self.allowance - 1);
        self.untold.expanded += 1;
        Ok(())
    }

    #[cold]
    fn look(&mut self) -> Walked<(), S> {
        self.untold.peak_bytes = self.peak_bytes();
        self.allowance = (self.round.look)(std::mem::take(&mut self.untold))?;
        let found = lock(self.round.found);
        let (cost, has_enough) = (found.cost, found.has_enough());
        drop(found);
        self.tighten(cost);
        if cost <= self.round.costs.0 && has_enough { Err(Status::Solved.into()) } else { Ok(()) }
    }

    #[inline]
    fn leave(&mut self) -> Walked<(), S> {
        self.depth -= 1;
        let (_, was_paid) = self.arrival();
        let (earlier, [frame, ..]) = self.frames.split_at_mut(self.depth) else { unreachable!() };
        if frame.is_in_memo && (was_paid || !frame.is_on_loop) {
            self.image.copy_from_slice(&frame.state);
            self.round.symmetry.inspect(|it| _ = it.canonicalise(&mut self.image));
            self.memo.note(&self.image, frame.cost, &frame.solutions, frame.is_on_loop);
        }
        if let Some(parent) = earlier.last_mut() {
            parent.is_on_loop |= frame.is_on_loop && !was_paid;
            if frame.solutions != BigUint::ZERO {
                parent.solutions += &frame.solutions;
            }
        }
        self.loop_steps += u64::from(frame.is_on_loop);
        if self.loop_steps > MOST_LOOP_STEPS { Err(Limit::FreeLoops.into()) } else { Ok(()) }
    }

    /// The numbers of the names of the moves so far, if those tell solutions apart.
    fn names(&mut self) -> Walked<Vec<u32>, S> {
        let (round, width) = (self.round, self.state.len());
        let named = if round.distinct == Distinct::Moves { self.depth } else { 0 };
        let name = |frame: &mut Frame| {
            if let Some(known) = frame.name {
                return Ok(known);
            }
            let operator = frame.successors.operators(width).nth(frame.tried - 1).expect("a move");
            let name = (round.namer)(&frame.state, operator).map_err(Halt::Fault)?;
            Ok(*frame.name.insert(lock(round.found).number_of(name)?))
        };
        self.frames[..named].iter_mut().map(name).collect()
    }

    /// The path to the state that is being arrived at.
    fn path(&self, cost: u64) -> Path {
        let (mut path, mut repeat) = (Path::default(), 0);
        path.is_one_of_many = true;
        for frame in &self.frames[..self.depth] {
            path.push_repeat(&frame.state, frame.cost, repeat);
            let (step, _, next) = frame.successors.record(frame.tried - 1, self.state.len());
            let earlier = frame.successors.records(next.len()).take(frame.tried - 1);
            repeat = earlier.filter(|it| it.0 == step && it.2 == next).count() as u32;
        }
        path.push_repeat(&self.state, cost, repeat);
        path
    }
}
