//! Two uses of the [search that packs boxes](super::packing_search): to find and better a solution of
//! a quick run, and to dive for one that meets the bound.

use std::sync::Arc;

use super::guided::turn_length;
use super::packing_search::{Router, router};
use crate::analysis::walks::{Walked, Walks};
use crate::search::limits::{Abort, Ending};
use crate::search::space::Path;
use crate::search::watch::Watch;
use crate::search::{Stats, Status};
use crate::source::Diagnostic;
use crate::strategy::compiled::Walk;
use crate::strategy::configuration::Configuration;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Grounds, Technique, Turn};

pub const DECLARATION: Declaration = Declaration::always::<Packing>(Grounds::Speed);
pub const DIVES: Declaration =
    Declaration::reduction::<Dives>(Reduction::Dives, Configuration::is_free_to_search);

/// A dive gets an expansion for so much effort, since each is far slower than one of A*.
const EFFORT_FOR_AN_EXPANSION: u64 = 3000;

struct Packer {
    walks: Walks,
    walked: Walked,
    router: Box<dyn Router>,
}

impl Packer {
    fn of(run: &Run, ways: &[Walked]) -> Result<Option<Packer>, Status> {
        let (start, stop) = (run.instance.start(), &run.resources.stop);
        let analyses = run.instance.analyses().ok().filter(|it| it.permutations().is_none());
        let found = ways.iter().find_map(|&walked| {
            analyses?
                .walks_from(start, walked, stop)
                .filter(Walks::has_only_pushes)
                .zip(Some(walked))
        });
        let Some((walks, walked)) = found else { return stop.check().map(|()| None) };
        Ok(router(&walks, start, &mut Watch::new(stop))?.map(|router| Packer {
            walks,
            walked,
            router,
        }))
    }

    /// A path of the plain rules, which may ask more of a move or of the goal than it knows. It has only
    /// the start if the search has run out of positions, and is `None` if it has run out of `expansions`.
    fn search(
        &self,
        run: &mut Run,
        most: Option<u64>,
        seed: u64,
        expansions: u64,
    ) -> Result<Option<Path>, Abort<Diagnostic>> {
        let (plain, mut stats) = (Arc::clone(&run.course.plain), Stats::default());
        let route = run.watched(&plain, false, |_, watch| {
            self.router.route(most, seed, &mut watch.pausing_after(expansions), &mut stats)
        });
        run.count(stats);
        let route = match route {
            Ok(route) => route.unwrap_or_default(),
            Err(Ending::Paused) => return Ok(None),
            Err(Ending::Over(status)) => return Err(status.into()),
        };
        let mut walk = Walk::new(run.instance, &plain);
        for event in route {
            let shows = |_, next: &[u64]| self.walks.shows(event, &plain.layout.codes(next));
            if walk.step_if_any(shows)?.is_none() {
                break;
            }
        }
        Ok(Some(walk.path))
    }
}

#[derive(Default)]
struct Packing {
    /// Once it has been looked for.
    packer: Option<Option<Packer>>,
    turns: u64,
    /// Those that ran out of expansions.
    failures: u32,
}

impl Technique for Packing {
    /// It counts only pushes, and so cannot better a solution if walks cost something.
    fn due(&self, run: &Run) -> Option<u64> {
        let is_of_use = |it: &Packer| run.best.is_none() || it.walked == Walked::Freely;
        self.packer
            .as_ref()
            .map_or(run.best.is_none(), |it| it.as_ref().is_some_and(is_of_use))
            .then_some(0)
    }

    fn description(&self) -> Option<String> {
        Some("A search that fills the targets in a planned order".to_owned())
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        if self.packer.is_none() {
            self.packer = Some(Packer::of(run, &[Walked::Freely, Walked::AtAnyCost])?);
        }
        let Some(Some(packer)) = &self.packer else { return Ok(()) };
        let (before, expansions) = (run.cheapest(), turn_length(run, self.failures));
        self.turns += 1;
        match packer.search(run, before.map(|it| it.saturating_sub(1)), self.turns, expansions)? {
            None => self.failures += 1,
            Some(path) => {
                run.offer_if_sound(path)?;
                if run.cheapest() == before {
                    self.packer = Some(None);
                }
            }
        }
        Ok(())
    }
}

#[derive(Default)]
struct Dives {
    packer: Option<Option<Packer>>,
    /// The effort at its last turn.
    last: Option<u64>,
}

impl Technique for Dives {
    fn due(&self, run: &Run) -> Option<u64> {
        let due = self.last.map_or(run.after(200_000), |it| it.saturating_mul(2).max(it + 1));
        let may_push = run.plan().has(Reduction::Folding) && run.plan().has(Reduction::Pieces);
        (may_push && !matches!(self.packer, Some(None))).then_some(due)
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        self.last = Some(run.effort);
        if self.packer.is_none() {
            self.packer = Some(Packer::of(run, &[Walked::Freely])?);
        }
        let Some(Some(packer)) = &self.packer else { return Ok(()) };
        let (bound, effort) =
            (run.findings.bound, run.effort.saturating_mul(run.resources.schedule.haste));
        let path = packer.search(
            run,
            Some(bound),
            effort.max(1).ilog2().into(),
            effort / EFFORT_FOR_AN_EXPANSION,
        )?;
        if let Some(path) = path.filter(|it| it.cost() <= bound) {
            run.offer_if_sound(path)?;
        }
        if run.cheapest().is_some_and(|it| it <= bound) {
            super::dives::conclude(run, "A dive that fills the targets in a planned order");
        }
        Ok(())
    }
}
