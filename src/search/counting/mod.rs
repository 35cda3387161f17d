//! Counts and lists the cheapest solutions.
//!
//! A solution is a sequence of moves that ends at its first goal and visits no state twice. A* finds
//! the states that they pass through, and a walker goes along them to list them or to tell them
//! apart. Where A* has no room, the walker searches by itself, or tries the exact covers of a tiling.

mod found;
mod graph;
mod memo;
mod rounds;
mod walker;

use foldhash::HashSet;
use graph::Graph;
pub use rounds::{CoverVisit, Covers, RealSpace};
use rounds::{Rise, Rounds};

use super::best_first::{Aim, BestFirst};
use super::limits::{Ending, Stats, Status};
use super::order::Order;
use super::question::{Deepening, Distinct, Question};
use super::space::Space;
use super::verdict::{Halt, Solutions, Verdict};
use super::watch::Watch;

/// A count between two of its turns.
pub struct Count {
    question: Question,
    stage: Stage,
}

enum Stage {
    NotBegun,
    BestFirst(Box<BestFirst>),
    /// With all that is known so far.
    DepthFirst(Box<Verdict>, Rise),
}

impl Count {
    pub fn new(question: Question) -> Count {
        Count { question, stage: Stage::NotBegun }
    }

    /// Every successor in the `space` is in canonical form.
    pub fn run<S: Space>(
        &mut self,
        space: &mut S,
        real: &RealSpace<S>,
        watch: &mut Watch,
    ) -> Result<Verdict, S::Fault> {
        let question = self.question;
        match std::mem::replace(&mut self.stage, Stage::NotBegun) {
            Stage::DepthFirst(so_far, rise) => self.depth_first(real, *so_far, rise, watch),
            Stage::BestFirst(search) => self.best_first(*search, space, real, watch),
            Stage::NotBegun if question.deepening == Deepening::AtOnce => {
                let mut so_far = Verdict::of(Status::Interrupted);
                so_far.findings.bound = question.floor;
                self.depth_first(real, so_far, Rise::default(), watch)
            }
            Stage::NotBegun => {
                match BestFirst::new(space, Order::Cheapest, Aim::Count(question), watch) {
                    Ok(search) => self.best_first(search, space, real, watch),
                    Err(full) => Ok(Verdict::of(full.into())),
                }
            }
        }
    }

    fn best_first<S: Space>(
        &mut self,
        search: BestFirst,
        space: &mut S,
        real: &RealSpace<S>,
        watch: &mut Watch,
    ) -> Result<Verdict, S::Fault> {
        let mut start = real.start.to_vec();
        real.symmetry.inspect(|it| _ = it.canonicalise(&mut start));
        let (search, verdict) = search.run_fastest(space, &start, watch);
        let verdict = verdict?;
        if verdict.ending == Ending::Paused {
            self.stage = Stage::BestFirst(Box::new(search));
            return Ok(verdict);
        }
        match (verdict.ending, &verdict.findings.solution) {
            (Ending::Over(Status::Solved), &Some((_, best))) => {
                count_among(search, best, space, real, self.question, verdict, watch)
            }
            _ => Ok(verdict),
        }
    }

    fn depth_first<S: Space>(
        &mut self,
        real: &RealSpace<S>,
        so_far: Verdict,
        mut rise: Rise,
        watch: &mut Watch,
    ) -> Result<Verdict, S::Fault> {
        let Verdict { mut findings, stats, .. } = so_far;

        let pause = std::mem::replace(&mut watch.quota.pause, u64::MAX);
        let mut rounds = Rounds::new(real, self.question, watch, stats, findings.bound, 0);
        let end = rounds.deepen(&mut rise, pause);
        if let Err(Halt::Stopped(ending @ Ending::Paused)) = end {
            let so_far = Verdict { ending, stats: rounds.pause(&mut findings), findings };
            self.stage = Stage::DepthFirst(Box::new(so_far.clone()), rise);
            return Ok(so_far);
        }
        let stats = rounds.conclude(&end, &mut findings);
        Verdict::new(end, findings, stats)
    }
}

/// Counts the solutions of a tiling, of which none that matters costs more than the `ceiling`. It
/// also gives the covers that it tried, unless it has given them up as too many.
pub fn count_by_covers<S: Space>(
    real: &RealSpace<S>,
    question: Question,
    ceiling: Option<u64>,
    covers: Covers,
    watch: &mut Watch,
) -> Result<(Verdict, Option<u64>), S::Fault> {
    let Verdict { mut findings, stats, .. } = Verdict::of(Status::Interrupted);
    let mut rounds = Rounds::new(real, question, watch, stats, question.floor, 0);
    let (tried, end) = rounds.go_by_covers(covers, ceiling.unwrap_or(u64::MAX));
    let stats = rounds.conclude(&end, &mut findings);
    Ok((Verdict::new(end, findings, stats)?, tried))
}

/// Counts the paths among the states of a `search` that has seen every solution of the `best` cost.
fn count_among<S: Space>(
    search: BestFirst,
    best: u64,
    space: &mut S,
    real: &RealSpace<S>,
    mut question: Question,
    Verdict { mut findings, stats, .. }: Verdict,
    watch: &mut Watch,
) -> Result<Verdict, S::Fault> {
    let (frontier, mut budget) = (search.frontier, search.stores.budget);
    let looked = watch.look(best, stats).map_err(Halt::from);
    let graph = looked.and_then(|()| Graph::of(space, &frontier, best, &mut budget, watch));
    let counted = graph.and_then(|graph| {
        // A path may pass through two images of one state, which the graph takes for a loop.
        let is_faithful = real.symmetry.is_none() || !graph.has_loops();
        let counts =
            is_faithful && question.distinct == Distinct::Order && question.enough.is_none();
        let count = counts.then(|| graph.count(watch)).transpose()?;
        Ok((HashSet::from_iter(graph.nodes()), count))
    });
    let stats = Stats { peak_bytes: budget.peak(), ..stats };
    let (useful, count) = match counted {
        Ok(counted) => counted,
        Err(halt) => return Verdict::new(Err(halt), findings, stats),
    };

    let guide = |state: &[u64]| {
        let node = frontier.find(state).ok().filter(|node| useful.contains(node))?;
        best.checked_sub(frontier.nodes.cost(node))
    };
    question.enough = count.as_ref().map(|_| question.listed).or(question.enough);
    let mut rounds = Rounds::new(real, question, watch, stats, best, budget.used());
    let end = if question.enough == Some(0) { Ok(()) } else { rounds.follow(&guide) };
    let stats = rounds.conclude(&end, &mut findings);
    if let Some(count) = count {
        let listed = findings.all.map(|it| it.listed).unwrap_or_default();
        findings.all = Some(Solutions { count, listed, is_complete: true });
    }
    Verdict::new(end, findings, stats)
}
