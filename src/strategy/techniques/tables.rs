//! Estimates from the rules, with ever larger tables. Each level is built once the search so far
//! would have paid for it.

use crate::heuristics::auto::{LAST_FIXED_LEVEL, LEVELS, Preview};
use crate::heuristics::{Heuristic, Resources};
use crate::search::engine::Procedure;
use crate::search::limits::Abort;
use crate::search::parallel::checkpoint::Position;
use crate::search::{Limit, Status};
use crate::source::wording::count;
use crate::source::{Code, Diagnostic};
use crate::strategy::approach::{Approach, Plan};
use crate::strategy::configuration::Growth;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::{Latest, Run};
use crate::strategy::technique::{Declaration, Technique, Turn};
use crate::strategy::trial::{SHORT_WALK, Trial, is_better};

pub const DECLARATION: Declaration = Declaration {
    // `auto` asks for them even where nothing may be chosen.
    reduction: None,
    ..Declaration::reduction::<Tables>(Reduction::Heuristics, |it| it.growth != Growth::Fixed)
};

/// Bytes read from the cache in the time of one expansion.
const BYTES_PER_EXPANSION: u64 = 1024;
/// Levels in a row that may bring nothing before no more are tried.
const PATIENCE: usize = 3;
/// Tables wait no more than this many times as long as building them takes.
const LONGEST_WAIT: u64 = 6;
const NEVER: u64 = u64::MAX;

type Dues = [u64; LEVELS.len()];

#[derive(Clone, Default)]
struct Tables {
    /// The highest level that has been tried.
    tried: usize,
    misses: usize,
    /// Larger tables wait two to this power times as long, since smaller ones were of no use.
    backoff: u32,
    /// For each level, the effort at which it is due, once the tables have been previewed.
    dues: Option<Dues>,
    /// Of the tables that were tried last.
    fingerprint: Option<u128>,
}

/// When each level is due, before its tables have been previewed. One that nobody asked for waits
/// until building it would add little to the time so far.
fn first_dues(run: &Run) -> Dues {
    let [first, third, later] = match run.configuration.growth {
        Growth::Fixed | Growth::Auto => return LEVELS.map(|level| level.due),
        Growth::FromNothing => [60_000, 600_000, 5_000_000].map(|it| run.after(it)),
        Growth::BesideOwn => [8_000_000, 40_000_000, 200_000_000].map(|it| run.after(it)),
    };
    [0, first, first.saturating_add(first / 2), third, later, later, later]
}

/// The instances that will have the use of tables that were asked for, and so can pay for reading them.
fn sharers(run: &Run) -> u64 {
    if run.configuration.growth.is_unasked() { 1 } else { 1 + run.job.instances_left() }
}

fn last_fixed_level(run: &Run) -> usize {
    if run.configuration.growth.is_unasked() { 1 } else { LAST_FIXED_LEVEL }
}

/// What one machine has in its cache counts for nothing on ranks, which must all choose alike.
fn preview(run: &Run, level: usize) -> Option<Preview> {
    let cache = run.resources.cache.clone().filter(|_| run.ranks.is_none());
    run.job.preview(level, &Resources { cache, ..run.resources.clone() })
}

/// The same, by what the later tables would take to build or to read. A level that brings no new
/// tables is never due.
fn previewed_dues(run: &Run) -> Dues {
    let (mut dues, last_fixed) = (first_dues(run), last_fixed_level(run));
    let mut before = preview(run, last_fixed).map(|it| it.fingerprint);
    for (level, due) in dues.iter_mut().enumerate().skip(last_fixed + 1) {
        let is_new = |it: &Preview| before.replace(it.fingerprint) != Some(it.fingerprint);
        *due = preview(run, level).filter(is_new).map_or(NEVER, |it| {
            let is_unasked = run.configuration.growth.is_unasked();
            let [soonest, latest] =
                [1, LONGEST_WAIT].map(|times| run.after(it.work.saturating_mul(times)));
            let built = if is_unasked { (*due).clamp(soonest, latest) } else { it.due };
            let read = it.cached_bytes.map(|bytes| bytes / BYTES_PER_EXPANSION / sharers(run));
            built.min(read.unwrap_or(NEVER))
        });
    }
    dues
}

/// Whether A* will have seen every state before these tables could pay for themselves.
fn is_nearly_over(run: &Run, latest: Latest, tables: &Preview) -> bool {
    let states = 1u64.checked_shl(run.course.approach.compiled.layout.bits).unwrap_or(u64::MAX);
    // A table saves on storing states, not on generating them, so many moves make it dearer.
    let branching = latest.stats.generated / latest.stats.expanded.max(1);
    let price = run.after(tables.work).saturating_mul((branching / 3).clamp(2, 10));
    matches!(run.plan().procedure, Procedure::BestFirst(_))
        && tables.cached_bytes.is_none()
        && states <= latest.stats.expanded.saturating_add(price)
}

fn with_level(run: &mut Run, level: usize) -> Result<Approach, Abort<Diagnostic>> {
    let estimator = run.estimator(level, run.plan().has_images())?;
    let estimator_by = run.configuration.growth.is_unasked().then_some(Reduction::Heuristics);
    let plan = match run.plan().procedure {
        Procedure::Bidirectional => run.plan().with_procedure(run.configuration.procedure(), None),
        _ => run.plan().clone(),
    };
    Ok(run.compile(Plan { estimator, level, estimator_by, ..plan }))
}

impl Tables {
    /// The levels still to try, each with the effort at which it is due.
    fn ahead(&self, run: &Run) -> impl Iterator<Item = (usize, u64)> + use<> {
        let (dues, factor) = (self.dues.unwrap_or_else(|| first_dues(run)), 1 << self.backoff);
        let levels = dues.into_iter().enumerate().skip(self.tried + 1);
        levels
            .filter(|it| it.1 != NEVER)
            .map(move |(level, due)| (level, due.saturating_mul(factor)))
    }

    /// Previews take time too, so those that nobody asked for wait for the trials of algorithms.
    fn preview_due(&self, run: &Run) -> Option<u64> {
        match run.configuration.growth {
            _ if self.dues.is_some() || self.tried >= LEVELS.len() => None,
            Growth::Auto => Some(LEVELS[LAST_FIXED_LEVEL].due / sharers(run)),
            _ => (self.tried >= last_fixed_level(run)).then(|| run.trial_due().unwrap_or(0)),
        }
    }

    /// Says whether the level is a gain.
    fn try_level(&mut self, run: &mut Run, level: usize) -> Result<bool, Abort<Diagnostic>> {
        let effort = count(run.effort, "expansion");
        let larger = match with_level(run, level) {
            Err(Abort::Refused(error)) if error.kind() != Code::Cluster => None,
            larger => Some(larger?),
        };
        let present = &run.course.approach.compiled;
        // Near the start, smaller tables may be lucky. Without a trial to pay for, it looks further too.
        let walks = if run.configuration.growth.is_unasked() {
            &[SHORT_WALK][..]
        } else {
            &[SHORT_WALK, 1000]
        };
        let larger = larger.filter(|it| {
            walks.iter().any(|&steps| is_better(run.instance, &it.compiled, present, steps))
        });
        let Some(larger) = larger else {
            run.note(format!("After {effort}, the rules gave no better estimate."));
            return Ok(false);
        };
        let what =
            format!("An estimate from the rules ({})", larger.plan.estimator.derived.description());
        match run.latest.filter(|it| run.configuration.growth.is_unasked() && !it.is_out_of_memory)
        {
            Some(Latest { bound, stats, .. }) => {
                // A first estimate slows every state, and its gain tends to shrink as the search goes on.
                let (before, saving) = (stats.expanded, if run.plan().level == 0 { 8 } else { 3 });
                run.adopt_if_better(
                    &what,
                    larger,
                    Trial { bound, allowed: before / saving, before },
                )
            }
            None => {
                run.note(format!("{what} was taken up after {effort}."));
                run.adopt(larger);
                Ok(true)
            }
        }
    }
}

impl Technique for Tables {
    fn due(&self, run: &Run) -> Option<u64> {
        let due = self.ahead(run).map(|(_, due)| due).chain(self.preview_due(run)).min();
        // Larger tables may yet make room, so a search that has run out of it gets them at once.
        due.map(|due| if run.is_out_of_memory() { 0 } else { due })
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        let dues = self.ahead(run).map(|(_, due)| due).chain(self.preview_due(run));
        let effort = dues.min().unwrap_or(0).max(run.effort);
        if self.preview_due(run).is_some_and(|due| due <= effort) {
            self.dues = Some(run.follow(previewed_dues(run))?);
        }
        let Some((level, _)) = self.ahead(run).filter(|&(_, due)| due <= effort).last() else {
            return Ok(());
        };
        (self.tried, run.course.estimate_tried_at) = (level, Some(run.effort));
        if let Some(tables) = preview(run, level) {
            let latest = run.latest.filter(|it| !it.is_out_of_memory);
            if self.fingerprint.replace(tables.fingerprint) == Some(tables.fingerprint) {
                return Ok(());
            } else if run.configuration.growth.is_unasked()
                && latest.is_some_and(|it| is_nearly_over(run, it, &tables))
            {
                run.note(
                    "Larger tables would have taken about as long as the states that were left."
                        .to_owned(),
                );
                self.tried = LEVELS.len();
                return Ok(());
            }
        }
        // Tables that add nothing to a blind search, or to an estimate of another kind, seldom do when larger.
        let has_other = run.plan().in_use().iter().any(|it| it.estimate().is_some());
        let is_doubtful =
            run.configuration.growth.is_unasked() && (run.plan().level == 0 || has_other);
        (self.misses, self.backoff) = match self.try_level(run, level) {
            Ok(true) => (0, 0),
            Ok(false) => (self.misses + 1, self.backoff + if is_doubtful { 2 } else { 0 }),
            Err(Abort::Stopped(Status::Limit(Limit::Memory))) => (PATIENCE, 0),
            Err(other) => return Err(other),
        };
        if self.misses >= PATIENCE {
            self.tried = LEVELS.len();
        }
        Ok(())
    }

    fn copy(&self) -> Option<Box<dyn Technique>> {
        Some(Box::new(self.clone()))
    }

    /// A level that was due before the save has had its chance.
    fn resume(&mut self, run: &mut Run, position: &Position) -> Turn {
        let level = position.level.min(LEVELS.len() - 1);
        if level > 0 {
            let approach = with_level(run, level)?;
            run.adopt(approach);
        }
        if run.effort > first_dues(run)[last_fixed_level(run)] {
            self.dues = Some(run.follow(previewed_dues(run))?);
        }
        let past = self.ahead(run).filter(|&(_, due)| due < run.effort).last();
        self.tried = past.map_or(level, |(past, _)| past.max(level));
        Ok(())
    }
}
