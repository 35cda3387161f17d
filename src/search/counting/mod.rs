//! Counts and lists the cheapest solutions.
//!
//! A solution is a sequence of moves that ends at its first goal and visits no state twice. A* finds
//! the states that they pass through, and a walker goes along them to list them or to tell them
//! apart. Where A* has no room, the walker searches by itself, or tries the exact covers of a tiling.

mod graph;
mod memo;
mod rounds;
mod tally;
mod walker;

use foldhash::HashSet;
use graph::Graph;
use rounds::Rounds;
pub use rounds::{CoverVisit, RealSpace};

use super::best_first::{self, Aim, Explored};
use super::limits::{Ending, Limit, Stats, Status, Watch};
use super::order::Order;
use super::question::{Deepening, Distinct, Question};
use super::space::Space;
use super::verdict::{Findings, Halt, Solutions, Verdict};

/// Every successor in the `space` is in canonical form.
pub fn count<S: Space>(
    space: &mut S,
    real: &RealSpace<S>,
    question: Question,
    watch: Watch,
) -> Result<Verdict, S::Fault> {
    let run = match space.width() {
        1 => run::<S, 1>,
        2 => run::<S, 2>,
        _ => run::<S, 0>,
    };
    run(space, real, question, watch)
}

fn run<S: Space, const W: usize>(
    space: &mut S,
    real: &RealSpace<S>,
    question: Question,
    watch: Watch,
) -> Result<Verdict, S::Fault> {
    let mut search = match question.deepening {
        Deepening::AtOnce => {
            let (end, findings, stats) =
                (Ok(()), Findings::default(), Stats { distinct: 1, ..Stats::default() });
            Explored { end, findings, stats, watch }
        }
        _ => best_first::<S, W>(space, real, question, watch),
    };
    let is_cramped =
        matches!(search.end, Err(Halt::Stopped(Ending::Over(Status::Limit(Limit::Memory)))));
    if question.deepening == Deepening::AtOnce
        || (is_cramped && question.deepening != Deepening::Never)
    {
        let Explored { mut findings, stats, watch, .. } = search;
        let ceiling = findings.solution.as_ref().map_or(u64::MAX, |(_, cost)| *cost);
        let mut rounds = Rounds::new(real, question, (watch, stats), (findings.bound, 0));
        let by_covers = question.tries_covers.then(|| rounds.go_by_covers(ceiling)).flatten();
        findings.covers = by_covers.as_ref().filter(|it| it.0 > 0 || it.1.is_ok()).map(|it| it.0);
        let end = by_covers.map_or_else(|| rounds.deepen(ceiling), |it| it.1);
        let (watch, stats) = rounds.conclude(&end, &mut findings);
        findings.went_depth_first = true;
        search = Explored { end, findings, stats, watch };
    }
    Verdict::new(search.end, search.findings, search.stats)
}

fn best_first<'w, S: Space, const W: usize>(
    space: &mut S,
    real: &RealSpace<S>,
    mut question: Question,
    watch: Watch<'w>,
) -> Explored<'w, S::Fault> {
    let mut start = real.start.to_vec();
    real.symmetry.inspect(|it| _ = it.canonicalise(&mut start));
    let (search, stores) =
        best_first::explore::<S, W>(space, &start, Order::Cheapest, Aim::Count(question), watch);
    let (Ok(()), Some((_, best)), Some((frontier, mut budget))) =
        (&search.end, &search.findings.solution, stores)
    else {
        return search;
    };
    let (best, Explored { mut findings, stats, mut watch, .. }) = (*best, search);
    let keep_going = &mut || watch.check(best, || stats);
    let counted = Graph::of(space, &frontier, best, &mut budget, keep_going).and_then(|graph| {
        // A path may pass through two images of one state, which the graph takes for a loop.
        let is_faithful = real.symmetry.is_none() || !graph.has_loops();
        let counts =
            is_faithful && question.distinct == Distinct::Order && question.enough.is_none();
        let count = counts.then(|| graph.count(keep_going)).transpose()?;
        Ok((HashSet::from_iter(graph.nodes()), count))
    });
    let stats = Stats { peak_bytes: budget.peak(), elapsed: watch.elapsed(), ..stats };
    let (useful, count) = match counted {
        Ok(counted) => counted,
        Err(halt) => return Explored { end: Err(halt), findings, stats, watch },
    };

    let guide = |state: &[u64]| {
        let node = frontier.find(state).ok().filter(|node| useful.contains(node))?;
        best.checked_sub(frontier.nodes.cost(node))
    };
    question.enough = count.as_ref().map(|_| question.listed).or(question.enough);
    let mut rounds = Rounds::new(real, question, (watch, stats), (best, budget.used()));
    let end = if question.enough == Some(0) { Ok(()) } else { rounds.follow(&guide) };
    let (watch, stats) = rounds.conclude(&end, &mut findings);
    if let Some(count) = count {
        let listed = findings.all.map(|it| it.listed).unwrap_or_default();
        findings.all = Some(Solutions { count, listed, is_complete: true });
    }
    Explored { end, findings, stats, watch }
}
