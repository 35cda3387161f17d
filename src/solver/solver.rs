//! One instance of a puzzle, with its task, and with whoever is listening.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use web_time::Instant;

use super::cache::{Grounded, TaskCache};
use super::estimator::Deriver;
use super::interpreted::{Interpreted, formula};
use super::pace::Pace;
use super::question::Question;
use super::replay::Replayer;
use super::stack::on_large_stack;
use super::{Amount, Backend, Event, Options, Progress, Puzzle};
use crate::analysis::Analyses;
use crate::backend::Runner;
use crate::heuristics::{self, Builder, Heuristic, Report, Request, Resources};
use crate::model::play::Interpreter;
use crate::model::{Model, Role};
use crate::reactions::relevance::Projection;
use crate::search::Stats;
use crate::search::stop::Stop;
use crate::search::threads::lock;
use crate::search::watch::{News, Watch};
use crate::source::{Code, Diagnostic, Error, Span};
use crate::strategy::{Compiled, Estimator, Form, Instance};
use crate::task::ground::{Grounding, variables};
use crate::task::term::Term;
use crate::task::{Fallible, Task, TooLarge, Variable};

type Observer<'a> = &'a mut (dyn FnMut(Event) + Send);

pub struct Solver<'a> {
    pub model: &'a Model,
    pub options: &'a Options,
    pub(super) tasks: &'a TaskCache,
    /// The task that the batch has for it, and the one with its own params, if that has been needed.
    shared: Arc<Grounded>,
    own: OnceLock<Arc<Grounded>>,
    variables: Arc<[Variable]>,
    start: Vec<u64>,
    pub stop: Stop,
    observer: Mutex<Observer<'a>>,
    warnings: Mutex<Vec<Diagnostic>>,
    /// The cost of the best solution announced.
    announced: AtomicU64,
    /// The counts that the search last told of.
    pub(super) progress: Mutex<Stats>,
    pace: Mutex<Pace>,
}

impl Puzzle {
    pub(crate) fn with_solver<T: Send>(
        &self,
        options: &Options,
        observer: impl FnMut(Event) + Send,
        work: impl FnOnce(&Solver) -> Result<T, Diagnostic> + Send,
    ) -> Result<T, Error> {
        self.with_solver_until(&self.stop.afresh(), options, false, observer, work)
    }

    /// Loading fails once `stop` is due, and so does any slow evaluation. If it `only_solves`, what
    /// cannot affect winning is left out of the search.
    pub(super) fn with_solver_until<T: Send>(
        &self,
        stop: &Stop,
        options: &Options,
        only_solves: bool,
        mut observer: impl FnMut(Event) + Send,
        work: impl FnOnce(&Solver) -> Result<T, Diagnostic> + Send,
    ) -> Result<T, Error> {
        self.require_moves()?;
        on_large_stack(|| {
            let (began, (mut model, warnings)) =
                (Instant::now(), self.model_within(options, stop)?);
            if let Some(reactions) =
                model.reactions.as_ref().filter(|_| only_solves && self.supplied.is_empty())
            {
                model.projection =
                    Projection::of(reactions, &Vec::from_iter(model.encode(&model.start)));
                model.start = Interpreter::new(&model)
                    .normalised(Role::Unshown, model.shown_start.clone())?;
            }
            model.stops_at_goal = only_solves;
            let tasks = self.tasks.clone().unwrap_or_default();
            let solver = Solver::new(&model, options, &tasks, &mut observer, began);
            warnings.into_iter().for_each(|warning| solver.warn(warning));
            Ok(work(&solver)?)
        })
    }
}

impl<'a> Solver<'a> {
    pub fn new(
        model: &'a Model,
        options: &'a Options,
        tasks: &'a TaskCache,
        observer: Observer<'a>,
        began: Instant,
    ) -> Self {
        let start: Vec<_> = model.encode(&model.start).collect();
        let is_open = Question::new(model, options).is_ok_and(|it| it.allows_runtime_params(model));
        let (shared, stop) =
            (tasks.prepare(model, &start, is_open), Stop::new(options.limits.clone(), began));
        Solver::of_task(shared, (model, options, tasks), start, stop, observer)
    }

    /// The same instance, with another task in place of its own.
    pub(super) fn with_task<'b>(
        &'b self,
        task: Arc<Grounded>,
        observer: Observer<'b>,
    ) -> Solver<'b> {
        let given = (self.model, self.options, self.tasks);
        Solver::of_task(task, given, self.start.clone(), self.stop.clone(), observer)
    }

    fn of_task(
        shared: Arc<Grounded>,
        (model, options, tasks): (&'a Model, &'a Options, &'a TaskCache),
        start: Vec<u64>,
        stop: Stop,
        observer: Observer<'a>,
    ) -> Self {
        Solver {
            shared,
            own: OnceLock::new(),
            variables: variables(model),
            observer: Mutex::new(observer),
            warnings: Mutex::default(),
            announced: AtomicU64::new(u64::MAX),
            progress: Mutex::default(),
            pace: Mutex::default(),
            model,
            options,
            tasks,
            start,
            stop,
        }
    }

    pub fn resources(&self) -> Resources {
        self.options.resources(self.stop.clone())
    }

    pub(super) fn grounded(&self) -> &Grounded {
        self.own.get().filter(|it| it.task().is_ok()).unwrap_or(&self.shared)
    }

    pub fn task(&self) -> Result<&Task, TooLarge> {
        self.grounded().task()
    }

    /// Runs work that is no part of the strategy, and tells the user of its progress.
    pub fn watched<T>(&self, compiled: &Compiled, stop: &Stop, work: impl FnOnce(Watch) -> T) -> T {
        let relay = |news: News| self.tell(news, compiled);
        work(Watch::new(stop).heard_by(&relay).on(self.options.schedule))
    }

    pub(super) fn observe(&self, event: Event) {
        lock(&self.observer)(event);
    }

    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut lock(&self.warnings))
    }

    /// Runs `work` with the means to derive heuristics, `auto` standing for this `level`. With no
    /// `resources`, no table is built.
    pub fn deriving<T>(
        &self,
        level: usize,
        resources: Option<&Resources>,
        work: impl FnOnce(&Deriver) -> T,
    ) -> T {
        let own = self.resources();
        let tell = |report| match report {
            Report::Progress { done, total } => self.observe(Event::Tables { done, total }),
            Report::NotCached(error) => {
                let folder = own.cache.clone().unwrap_or_default();
                let message = format!("tables cannot be kept in `{}`: {error}", folder.display());
                let warning = Diagnostic::warning(Code::Io, message);
                self.warn(warning.help("choose a folder with `--cache-dir`, or pass `--no-cache`"));
            }
        };
        let mut builder = Builder::new(resources.unwrap_or(&own), &tell);
        builder.is_dry_run = resources.is_none();
        let (analyses, start, builder) = (&|| self.analyses(), &self.start[..], &builder);
        let request =
            Request { analyses, start, builder, level, is_thorough: false, are_images: false };
        work(&Deriver { model: self.model, request })
    }

    /// If it `is_whole`, every slot is stored.
    pub fn compile(&self, estimator: Estimator, is_whole: bool) -> Compiled {
        let form = Form { is_whole, ..Form::default() };
        Compiled::new(self, Arc::new(estimator), form, self.resources().jit)
    }

    /// What runs the rules now.
    pub fn backend_of(&self, compiled: &Compiled) -> Backend {
        match &compiled.program {
            Some(program) if program.is_native() => Backend::Native,
            Some(_) => Backend::Portable,
            None => Backend::Interpreter,
        }
    }

    pub(super) fn replayer<'r>(&'r self, compiled: &'r Compiled) -> Replayer<'r> {
        Replayer::new(self.model, &compiled.layout, self.space(compiled), &self.stop)
    }
}

/// Whether part of the estimator is no term, so that only the evaluator can work it out.
fn is_supplied(model: &Model, estimator: &Estimator) -> bool {
    estimator.formulas.iter().any(|&index| formula(model, index).is_none())
}

/// The task, and the estimator as one of its terms.
pub(super) fn with_estimate(
    mut grounding: Grounding,
    model: &Model,
    estimator: &Estimator,
) -> Result<(Task, Fallible), TooLarge> {
    let (mut estimates, mut fault) = (Vec::new(), Term::FALSE);
    if is_supplied(model, estimator) {
        return Ok((grounding.task, Fallible { value: Term::ZERO, fault }));
    }
    for formula in estimator.formulas.iter().filter_map(|&index| formula(model, index)) {
        let own = grounding.estimate(model, formula)?;
        fault = grounding.task.terms.or(fault, own.fault);
        estimates.push(own.value);
    }
    let mut task = grounding.task;
    let derived = estimator.derived.term(&mut task.terms);
    estimates.push(task.simplified(derived));
    let estimate = Fallible { value: heuristics::greatest(&mut task.terms, estimates), fault };
    Ok((task, estimate))
}

impl Instance for Solver<'_> {
    fn analyses(&self) -> Result<&Analyses, TooLarge> {
        if self.shared.is_open() {
            self.own.get_or_init(|| self.tasks.prepare(self.model, &self.start, false));
        }
        self.grounded().analyses()
    }

    fn task_with(&self, estimator: &Estimator) -> Option<(Task, Fallible)> {
        if self.options.backend == Backend::Interpreter {
            return None;
        }
        let grounding = self.grounded().grounding.clone();
        let made = grounding.and_then(|mut it| {
            if self.options.checkpoint.is_some() {
                it.saved_slots.iter().for_each(|&slot| it.task.is_frozen[slot] = false);
            }
            with_estimate(it, self.model, estimator)
        });
        let made = made.ok();
        if made.is_none()
            && self.model.stop.cause().is_none()
            && lock(&self.warnings).iter().all(|it| it.kind() != Code::Interpreted)
        {
            let warning =
                Diagnostic::warning(Code::Interpreted, "the rules are too large to compile");
            self.warn(warning.help("the slower interpreter runs them instead"));
        }
        made
    }

    fn task_with_formulas(&self, formulas: &[usize]) -> Option<(Task, Fallible)> {
        let estimator = Estimator { formulas: formulas.to_vec(), ..Estimator::default() };
        if is_supplied(self.model, &estimator) {
            return None;
        }
        with_estimate(self.grounded().grounding.clone().ok()?, self.model, &estimator).ok()
    }

    fn normalises(&self) -> bool {
        self.task().is_ok_and(Task::normalises)
    }

    fn variables(&self) -> &[Variable] {
        &self.variables
    }

    fn start(&self) -> &[u64] {
        &self.start
    }

    fn goal_span(&self) -> &Span {
        &self.model.goal.span
    }

    fn space<'a>(
        &'a self,
        Compiled { estimator, layout, program, .. }: &'a Compiled,
    ) -> Runner<'a> {
        let evaluator = Interpreted::new(self.model, layout, estimator);
        let mut runner =
            Runner::new(program.as_deref(), &self.model.runtime_params, Box::new(evaluator));
        runner.leaves_estimates = is_supplied(self.model, estimator);
        runner
    }

    fn move_name(
        &self,
        compiled: &Compiled,
        state: &[u64],
        operator: usize,
    ) -> Result<String, Diagnostic> {
        let (model, state) = (self.model, compiled.layout.unpack(self.model, state));
        Interpreter::new(model).name(model.move_numbered(operator), &state)
    }

    /// A solution is replayed first, as every one is.
    fn tell(&self, news: News, compiled: &Compiled) {
        match news {
            News::Progress(bound, stats) => {
                *lock(&self.progress) = stats;
                let lower_bound = Amount::bound(bound, self.model);
                let search = std::ptr::from_ref(compiled).addr();
                let round_left = lock(&self.pace).time_left(search, bound, stats);
                self.observe(Event::Progress(Progress { lower_bound, stats, round_left }));
            }

            News::Solution(path) => {
                if let Ok(replayed) = self.replayer(compiled).replay(path)
                    && replayed.cost < self.announced.fetch_min(replayed.cost, Ordering::Relaxed)
                {
                    let cost = Amount::new(replayed.cost, self.model);
                    self.observe(Event::Solution(cost, &replayed.steps));
                }
            }
        }
    }

    fn warn(&self, warning: Diagnostic) {
        self.observe(Event::Warning(&warning));
        lock(&self.warnings).push(warning);
    }
}
