//! From a checked model to an outcome.

use std::time::Instant;

use super::replay::{bug, replay};
use super::spaces::{Interpreted, Rules};
use super::{
    Algorithm, Amount, Backend, Event, Optimal, Options, Outcome, Progress, Scenery, State,
};
use crate::analysis::ground::{Ground, TooLarge};
use crate::analysis::layout::Layout;
use crate::heuristics::{self, Heuristic};
use crate::model::Model;
use crate::model::play::Referee;
use crate::native::{Compiled, Unavailable};
use crate::search::engine::{self, Verdict};
use crate::search::limits::Watch;
use crate::search::space::{MAX_COST, Space};
use crate::search::{Stats, Status};
use crate::source::wording::suggest;
use crate::source::{Code, Diagnostic, Reporter};
use crate::spec::Document;

pub struct Solver<'a> {
    model: &'a Model,
    options: &'a Options,
    observer: &'a mut (dyn FnMut(Event) + Send),
    began: Instant,
    warnings: Vec<Diagnostic>,
    ground: Analysis,
}

/// The analysed rules, made when first needed.
#[derive(Default)]
struct Analysis(Option<Result<Ground, TooLarge>>);

impl Analysis {
    fn get(&mut self, model: &Model) -> Result<&mut Ground, TooLarge> {
        self.0.get_or_insert_with(|| Ground::new(model)).as_mut().map_err(|_| TooLarge)
    }
}

/// Checks the names in `[search]`, which need no model and so can be reported beside its errors.
pub fn check_names(document: &Document, options: &Options, reporter: &mut Reporter) {
    let (search, node) = (&document.file.search, document.root.get("search"));
    if let Some(name) = search.algorithm.as_ref().filter(|name| Algorithm::named(name).is_none()) {
        reporter.report(
            Diagnostic::new(Code::UnknownName, format!("there is no algorithm `{name}`"))
                .at(&node.get("algorithm").span, "unknown algorithm")
                .help(suggest(name, "algorithms", Algorithm::ALL.iter().map(|it| it.name()))),
        );
    }
    let declared = || document.file.heuristics.keys().map(String::as_str);
    let written = search.heuristic.as_ref().map(|name| (name, Some(&node.get("heuristic").span)));
    for (name, span) in
        written.into_iter().chain(options.heuristic.as_ref().map(|name| (name, None)))
    {
        let _reported = reporter.check(heuristics::check_name(name, span, declared()));
    }
}

/// Runs every rule once, on the start.
pub fn try_start(model: &Model) -> Result<(), Diagnostic> {
    let (name, span) = heuristics::default_name(model)?;
    let mut analysis = Analysis::default();
    let heuristic = Heuristic::named(name, span, model, || analysis.get(model))?;
    let mut referee = Referee::new(model);
    if !referee.is_avoided(&model.start)? {
        heuristic.estimate(&mut referee, &model.start)?;
        if !referee.is_goal(&model.start)? {
            referee.each_move(&model.start, &mut |_| true)?;
        }
    }
    Ok(())
}

impl<'a> Solver<'a> {
    pub fn new(
        model: &'a Model,
        options: &'a Options,
        observer: &'a mut (dyn FnMut(Event) + Send),
        began: Instant,
    ) -> Self {
        Solver {
            model,
            options,
            observer,
            began,
            warnings: Vec::new(),
            ground: Analysis::default(),
        }
    }

    pub fn warn(&mut self, warning: Diagnostic) {
        (self.observer)(Event::Warning(&warning));
        self.warnings.push(warning);
    }

    pub fn solve(mut self) -> Result<Outcome, Diagnostic> {
        let (model, options) = (self.model, self.options);
        let algorithm = options
            .algorithm
            .or(model.default_algorithm.as_ref().and_then(|it| Algorithm::named(&it.text)));
        let algorithm = algorithm.unwrap_or_default();
        let (name, span) = match &options.heuristic {
            _ if algorithm == Algorithm::Dijkstra => ("zero", None),
            Some(name) => (name.as_str(), None),
            None => heuristics::default_name(model)?,
        };
        let heuristic = match algorithm {
            Algorithm::Dijkstra => Heuristic::Zero,
            _ => Heuristic::named(name, span, model, || self.ground.get(model))?,
        };
        let code = self.compile(&heuristic);
        self.ground = Analysis::default();
        let layout =
            code.as_ref().map_or_else(|| Layout::new(model, |_| true), |code| code.layout.clone());
        let (start, load_time) = (layout.pack(model, &model.start), self.began.elapsed());
        let mut rules =
            Rules { code: code.as_ref(), plain: Interpreted::new(model, &layout, &heuristic) };
        let verdict = self.search(&mut rules, &start)?;

        let rests_on_heuristic = verdict.status != Status::Unsolvable || verdict.trusted_dead_ends;
        let is_stopped = matches!(verdict.status, Status::Limit(_) | Status::Interrupted);
        let mut outcome = Outcome {
            puzzle: model.name.clone(),
            status: verdict.status,
            cost: None,
            lower_bound: is_stopped.then(|| Amount::new(verdict.cost, model)),
            optimal: if rests_on_heuristic && !heuristic.is_admissible() {
                Optimal::Assumed
            } else {
                Optimal::Proved
            },
            algorithm,
            heuristic: name.to_owned(),
            backend: if code.is_some() { Backend::Native } else { Backend::Interpreter },
            start: State::of_start(model),
            steps: Vec::new(),
            report: Vec::new(),
            stats: verdict.stats,
            load_time,
            warnings: Vec::new(),
            scenery: Scenery::of(model),
        };
        if verdict.status == Status::Solved {
            let replayed = replay(model, &layout, &verdict.path, &outcome.start)?;
            // A path can turn out cheaper than the search thought only if the search was misled.
            if replayed.cost > verdict.cost
                || (replayed.cost < verdict.cost && heuristic.is_admissible())
            {
                return Err(bug("the path found does not cost what the search said"));
            }
            let overestimate = match &heuristic {
                Heuristic::Declared(it) => replayed.overestimate(
                    model,
                    &layout,
                    &verdict.path,
                    &mut rules,
                    &it.body.span,
                )?,
                _ => None,
            };
            if overestimate.is_some() || replayed.cost < verdict.cost {
                outcome.optimal = Optimal::No;
            }
            overestimate.into_iter().for_each(|warning| self.warn(warning));
            outcome.cost = Some(Amount::new(replayed.cost, model));
            (outcome.steps, outcome.report) = (replayed.steps, replayed.report);
        }
        Ok(Outcome { warnings: self.warnings, ..outcome })
    }

    fn compile(&mut self, heuristic: &Heuristic) -> Option<Compiled> {
        if self.options.backend == Backend::Interpreter {
            return None;
        }
        let compiled = self.ground.get(self.model).map_err(Unavailable::from).and_then(|ground| {
            let estimate = heuristic.term(self.model, ground)?;
            Compiled::new(self.model, ground, estimate)
        });
        match compiled {
            Ok(code) => return Some(code),
            Err(Unavailable::Processor) => {}
            Err(why) => self.warn(
                Diagnostic::warning(Code::Interpreted, why)
                    .help("the slower interpreter runs them instead"),
            ),
        }
        None
    }

    fn search(
        &mut self,
        space: &mut impl Space<Fault = Diagnostic>,
        start: &[u64],
    ) -> Result<Verdict, Diagnostic> {
        let model = self.model;
        let mut observe = |bound, stats: &Stats| {
            (self.observer)(Event::Progress(Progress {
                lower_bound: Amount::new(bound, model),
                stats: *stats,
            }));
        };
        engine::astar(space, start, Watch::new(&self.options.limits, &mut observe)).map_err(
            |error| match error {
                engine::Error::Fault(fault) => fault,
                engine::Error::CostOverflow => cost_overflow(model),
            },
        )
    }
}

fn cost_overflow(model: &Model) -> Diagnostic {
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
