//! From a checked model to an outcome.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::both_ways::backward;
use super::choices::Choices;
use super::replay::{bug, replay};
use super::reuse::{Kit, Prepared, Shelf};
use super::spaces::Rules;
use super::{
    Algorithm, Amount, Backend, Event, Optimal, Options, Outcome, Progress, Scenery, State,
};
use crate::analysis::invariants;
use crate::heuristics::Setback;
use crate::model::play::Interpreter;
use crate::model::{Declared, Model};
use crate::native::Unchecked;
use crate::search::engine::{self, Findings, Strategy, Verdict};
use crate::search::journal::Journal;
use crate::search::limits::{News, Watch};
use crate::search::space::MAX_COST;
use crate::search::team::Team;
use crate::search::{Limits, Stats, Status};
use crate::source::{Code, Diagnostic};
use crate::task::ground::Ground;
use crate::task::layout::Layout;
use crate::tools::record::Record;

pub struct Solver<'a> {
    pub model: &'a Model,
    pub options: &'a Options,
    pub observer: &'a mut (dyn FnMut(Event) + Send),
    pub warnings: Vec<Diagnostic>,
    pub prepared: Arc<Prepared>,
    /// The code in each slot at the start.
    pub start: Vec<u64>,
    /// The time limit counts from here.
    pub began: Instant,
    /// When the first search did.
    began_searching: Option<Instant>,
    /// The work of the searches that were given up for a better heuristic.
    pub earlier: Stats,
    /// The cost of the best solution announced.
    announced: u64,
    /// Of the last search.
    journal: Option<(Journal, Layout)>,
    /// The options by which all ranks build their tables, if the search has ranks.
    pub agreed: Option<Arc<Options>>,
    pub shares: Vec<super::Share>,
}

impl<'a> Solver<'a> {
    pub fn new(
        model: &'a Model,
        options: &'a Options,
        shelf: &Shelf,
        observer: &'a mut (dyn FnMut(Event) + Send),
    ) -> Self {
        let start: Vec<_> = model.encode(&model.start).collect();
        let allows_runtime_params =
            Choices::new(model, options).is_ok_and(|it| it.allows_runtime_params(model));
        Solver {
            prepared: shelf.prepare(model, &start, allows_runtime_params),
            model,
            options,
            observer,
            warnings: Vec::new(),
            start,
            began: Instant::now(),
            began_searching: None,
            earlier: Stats::default(),
            announced: u64::MAX,
            journal: None,
            agreed: None,
            shares: Vec::new(),
        }
    }

    pub fn warn(&mut self, warning: Diagnostic) {
        (self.observer)(Event::Warning(&warning));
        self.warnings.push(warning);
    }

    /// `began` is when loading did.
    pub fn solve(mut self, began: Instant) -> Result<Outcome, Diagnostic> {
        let (model, mut choices) = (self.model, Choices::new(self.model, self.options)?);
        let ground = self.prepared.ground.as_ref().ok();
        let mut reason =
            ground.and_then(|ground| invariants::obstruction(model, ground, &self.start));
        let is_breadth_enough = choices.algorithm == Algorithm::BreadthFirst
            && ground.is_some_and(Ground::has_equal_costs);
        if reason.is_none() && Interpreter::new(model).is_avoided(&model.start)? {
            reason = Some("The start is one of the states that `[avoid]` rules out.".to_owned());
        }
        let searched = if self.options.has_ranks() {
            self.search_on_ranks(&choices, reason.is_some())
        } else if reason.is_some() {
            Err(Setback::Stopped(Status::Unsolvable))
        } else {
            self.climb(&choices).and_then(|found| self.fall_back(&mut choices, found))
        };
        let (kit, Verdict { status, findings, stats }) = match searched {
            Ok((kit, verdict)) => (Some(kit), verdict),
            Err(Setback::Stopped(status)) => (
                None,
                Verdict {
                    status,
                    findings: Findings::default(),
                    stats: Stats { distinct: 1, ..Stats::default() },
                },
            ),
            Err(Setback::Refused(error)) => return Err(error),
        };

        let is_admissible = kit.as_ref().is_none_or(|kit| kit.heuristic.is_admissible());
        let promises =
            choices.algorithm.is_optimal() || is_breadth_enough || choices.weight() == Some(1.0);
        let is_stopped = matches!(status, Status::Limit(_) | Status::Interrupted);
        let has_none =
            matches!(choices.strategy, Strategy::Count { .. }) && status == Status::Unsolvable;
        let mut outcome = Outcome {
            puzzle: model.name.clone(),
            status,
            reason,
            cost: None,
            lower_bound: is_stopped.then(|| Amount::bound(findings.bound, model)),
            optimal: match status {
                Status::Solved if !promises => Optimal::No,
                Status::Unsolvable if !findings.trusted_dead_ends => Optimal::Proved,
                _ if is_admissible => Optimal::Proved,
                _ => Optimal::Assumed,
            },
            algorithm: choices.algorithm,
            weight: choices.weight(),
            heuristic: choices.method(self.options).heuristic,
            backend: if kit.as_ref().is_some_and(|kit| kit.code.is_none()) {
                Backend::Interpreter
            } else {
                self.options.backend
            },
            start: State::of_start(model),
            steps: Vec::new(),
            solution_count: has_none.then(|| "0".into()),
            solutions: Vec::new(),
            report: Vec::new(),
            stats: Stats { elapsed: self.search_time(), ..stats },
            shares: std::mem::take(&mut self.shares),
            load_time: self.began_searching.unwrap_or_else(Instant::now) - began,
            warnings: Vec::new(),
            is_heuristic_suspect: !is_admissible,
            was_overestimate_seen: false,
            is_scored: model.horizon.is_some(),
            scenery: Scenery::of(model),
            record: None,
        };
        if let Some((journal, layout)) = self.journal.take() {
            outcome.record = Some(Record::new(model, &layout, &journal, choices.strategy)?);
        }
        if let Some(kit) = kit {
            self.add_solutions(&mut outcome, &kit, &findings, promises)?;
        }
        Ok(Outcome { warnings: self.warnings, ..outcome })
    }

    /// Replays what was found. `promises` says whether the algorithm looks for the cheapest.
    fn add_solutions(
        &mut self,
        outcome: &mut Outcome,
        kit: &Kit,
        findings: &Findings,
        promises: bool,
    ) -> Result<(), Diagnostic> {
        let (model, layout) = (self.model, &kit.layout);
        let Some((path, claimed)) = &findings.solution else { return Ok(()) };
        let replayed = replay(model, layout, path, &outcome.start)?;
        // A path is cheaper than the search thought if its beginning was improved later.
        let is_undercut = replayed.cost < *claimed && promises && outcome.status == Status::Solved;
        if replayed.cost > *claimed || (is_undercut && kit.heuristic.is_admissible()) {
            return Err(bug("the path found does not cost what the search said"));
        }
        let suspect =
            model.heuristics.get(&outcome.heuristic).filter(|_| !kit.heuristic.is_admissible());
        let overestimate = match suspect.map(Declared::span) {
            Some(span) => {
                replayed.overestimate(model, layout, path, &mut Rules::new(model, kit), span)?
            }
            None => None,
        };
        if overestimate.is_some() || is_undercut {
            (outcome.optimal, outcome.was_overestimate_seen) = (Optimal::No, true);
        }
        overestimate.into_iter().for_each(|warning| self.warn(warning));
        if let Some(record) = &mut outcome.record {
            record.add_estimates(model, path, &mut Rules::new(model, kit))?;
        }
        outcome.cost = Some(Amount::new(replayed.cost, model));
        outcome.lower_bound = outcome.lower_bound.min(outcome.cost);
        (outcome.steps, outcome.report) = (replayed.steps, replayed.report);

        if let Some(all) = &findings.all {
            outcome.solution_count = Some(all.count.to_string());
            let replayed = all
                .listed
                .iter()
                .map(|path| Ok(replay(model, layout, path, &outcome.start)?.steps));
            outcome.solutions = replayed.collect::<Result<_, Diagnostic>>()?;
        }
        Ok(())
    }

    fn search_time(&self) -> Duration {
        self.began_searching.map_or(Duration::ZERO, |began| began.elapsed())
    }

    /// One search's counts, together with those of the searches before it.
    pub fn in_all(&self, stats: Stats) -> Stats {
        Stats {
            expanded: self.earlier.expanded + stats.expanded,
            generated: self.earlier.generated + stats.generated,
            distinct: self.earlier.distinct.max(stats.distinct),
            reopened: self.earlier.reopened + stats.reopened,
            peak_bytes: self.earlier.peak_bytes.max(stats.peak_bytes),
            elapsed: self.search_time(),
        }
    }

    /// Passes on what a search tells of itself. A solution is replayed first, as every one is.
    pub fn relay(&mut self, news: News, layout: &Layout) {
        let model = self.model;
        match news {
            News::Progress(bound, stats) => {
                let progress = Progress {
                    lower_bound: Amount::bound(bound, model),
                    stats: self.in_all(stats),
                };
                (self.observer)(Event::Progress(progress));
            }
            News::Solution(path) => {
                if let Ok(replayed) = replay(model, layout, path, &State::of_start(model))
                    && replayed.cost < self.announced
                {
                    self.announced = replayed.cost;
                    (self.observer)(Event::Solution(
                        Amount::new(replayed.cost, model),
                        &replayed.steps,
                    ));
                }
            }
        }
    }

    /// A watch for work that the time limit covers, and that counts as searching.
    pub fn with_watch<T>(
        &mut self,
        layout: &Layout,
        limits: &Limits,
        work: impl FnOnce(Watch) -> T,
    ) -> T {
        let began = self.began;
        self.began_searching.get_or_insert_with(Instant::now);
        work(Watch::since(began, limits, &mut |news| self.relay(news, layout)))
    }

    pub fn search(
        &mut self,
        kit: &Kit,
        strategy: Strategy,
        limits: &Limits,
    ) -> Result<Verdict, Diagnostic> {
        let (model, layout) = (self.model, &kit.layout);
        let (start, mut rules) =
            (layout.pack_codes(self.start.iter().copied()), Rules::new(model, kit));
        let mut journal = self.options.record.map(|most| Journal::new(most, model.map.is_some()));
        let verdict = if strategy == Strategy::Bidirectional {
            let backward = backward(model, self.prepared.ground.as_ref().ok(), layout)?;
            let mut undoing = Unchecked::new(&backward.code);
            self.with_watch(layout, limits, |watch| {
                engine::search_both_ways(
                    [&mut rules, &mut undoing],
                    [&start, &backward.goals],
                    watch,
                )
            })
        } else {
            let size = match strategy {
                Strategy::BestFirst(_) => self.crew_size(limits),
                _ => self.options.team_size(),
            };
            let team = Team { size, recruit: &|| Rules::new(model, kit) };
            self.with_watch(layout, limits, |watch| {
                engine::search(&mut rules, team, &start, strategy, watch.keeping(journal.as_mut()))
            })
        };
        self.journal = journal.map(|journal| (journal, layout.clone()));
        let mut verdict = verdict.map_err(|error| match error {
            engine::Error::Fault(fault) => fault,
            engine::Error::CostOverflow => cost_overflow(model),
        })?;
        match verdict.findings.unfinished.take() {
            Some(unfinished) => self.finish_on_threads(kit, limits, unfinished, verdict),
            None => Ok(verdict),
        }
    }
}

pub fn cost_overflow(model: &Model) -> Diagnostic {
    let most = Amount::new(MAX_COST, model);
    let error = Diagnostic::new(
        Code::Overflow,
        format!("overflow: no solution costs {most} or less, and no total can be higher"),
    );
    let costs = model.rules.iter().map(|rule| &rule.cost.span).take(3);
    costs
        .fold(error, |error, span| error.at(span, "costs from here add up past it"))
        .help("use smaller costs")
}
