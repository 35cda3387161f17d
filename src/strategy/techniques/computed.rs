//! Estimates that need no tables, and are worked out for each state: by pieces, by tours, by counting
//! operators, and by landmarks.
//! They slow every state, so each must get further than the search has, in a part of its time.

use std::sync::Arc;

use super::folding::paid_walks;
use crate::analysis::Analyses;
use crate::analysis::reach::Seeds;
use crate::analysis::relaxation::Relaxation;
use crate::analysis::spreading::Spreading;
use crate::analysis::walks::Walked;
use crate::backend::{Jit, Program, Runner};
use crate::heuristics::{
    Attempt, Computed, Heuristic, Landmarks, OperatorCounting, Pieces, Spreads, Tours, pushed,
};
use crate::search::engine::Procedure;
use crate::search::parallel::checkpoint::Position;
use crate::search::random_walk::random_walk;
use crate::search::space::{MAX_COST, Space};
use crate::strategy::approach::{Approach, Plan};
use crate::strategy::compiled::Transformation;
use crate::strategy::configuration::Growth;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Technique, Turn};
use crate::task::cases::affordable;
use crate::task::unpacked::Unpacked;

pub const PIECES: Declaration = Contender::<0>::DECLARATION;
pub const TOURS: Declaration = Contender::<1>::DECLARATION;
pub const OPERATOR_COUNTING: Declaration = Contender::<2>::DECLARATION;
pub const LANDMARKS: Declaration = Contender::<3>::DECLARATION;

struct Kind {
    reduction: Reduction,
    first_wait: u64,
    /// Its trial gets one part in so many of the time so far.
    share: u64,
    derive: fn(&Run, &Analyses, Unpacked, &[Vec<u64>], u64) -> Attempt,
}

/// The cheapest first. Where the dear ones win at all they win by far, so a brief trial will do.
const KINDS: [Kind; 4] = [
    Kind { reduction: Reduction::Pieces, first_wait: 60_000, share: 4, derive: by_pieces },
    Kind { reduction: Reduction::Tours, first_wait: 80_000, share: 4, derive: by_tours },
    Kind {
        reduction: Reduction::OperatorCounting,
        first_wait: 100_000,
        share: 8,
        derive: by_counting,
    },
    Kind { reduction: Reduction::Landmarks, first_wait: 100_000, share: 12, derive: by_landmarks },
];

/// One that only just beats the present tables would put off the larger ones, which beat it.
const SHARE_BESIDE_TABLES: u64 = 8;

const SAMPLES: usize = 48;
const MOST_IMAGES: usize = 48;
/// About how many simple instructions it takes to store a successor, and to simplify a term.
const WORK_TO_STORE: u64 = 150;
const WORK_TO_SIMPLIFY: u64 = 200;
const MOST_ANALYSIS: u64 = 60_000_000;
/// It must add one part in this many to the estimates in the samples.
const LEAST_GAIN: u128 = 100;
/// One that slows the search this many times has to go on proving itself.
const DEAR: u64 = 8;

#[derive(Clone, Default)]
struct Contender<const KIND: usize> {
    estimate: Option<Arc<dyn Computed>>,
    /// The effort at its last turn, and its rivals then.
    last: Option<(u64, (usize, usize))>,
    /// 0 until it has been measured.
    rules_work: u64,
    wants_more_work: bool,
    has_given_up: bool,
    has_lost_twice: bool,
}

struct Added {
    reduction: Reduction,
    estimate: Arc<dyn Heuristic>,
    price: u64,
}

impl Transformation for Added {
    fn reduction(&self) -> Reduction {
        self.reduction
    }

    fn suits(&self, procedure: Procedure) -> bool {
        procedure != Procedure::Bidirectional
    }

    fn price(&self) -> u64 {
        self.price
    }

    fn helps_guides(&self) -> bool {
        matches!(self.reduction, Reduction::Pieces | Reduction::Tours)
    }

    fn estimate(&self) -> Option<Arc<dyn Heuristic>> {
        Some(Arc::clone(&self.estimate))
    }
}

/// The codes of some states along random walks.
fn samples(run: &Run) -> Vec<Vec<u64>> {
    let plain = &run.course.plain;
    let walk = random_walk(
        &mut run.instance.space(plain),
        &plain.pack(run.instance.start()),
        4 * SAMPLES,
        2 * SAMPLES,
    );
    walk.iter().step_by(4).map(|it| plain.layout.codes(it)).collect()
}

/// Whether it raises the estimates of an approach, or finds dead ends that those miss.
fn adds_to(run: &Run, approach: &Approach, estimate: &dyn Computed, samples: &[Vec<u64>]) -> bool {
    let (mut space, mut before, mut after) = (run.instance.space(&approach.compiled), 0, 0);
    for codes in samples {
        let known = space.estimate(&approach.compiled.pack(codes)).unwrap_or(0);
        if known <= MAX_COST {
            before += u128::from(known);
            after += u128::from(estimate.of(&estimate.arguments(codes)).max(known));
        }
    }
    after > before + before / LEAST_GAIN
        || estimate.of(&estimate.arguments(run.instance.start())) > run.bound()
}

/// About how many simple instructions it takes to make a state's successors, whatever runs the rules.
fn rules_work(run: &Run) -> u64 {
    let counted = run.instance.task_with_formulas(&[]).and_then(|(task, nothing)| {
        let layout = task.layout(nothing);
        let (start, program) = (
            layout.pack_codes(run.instance.start().iter().copied()),
            Program::blind(task, layout, Jit::Never),
        );
        Runner::derived(&program).instructions_to_expand(&start)
    });
    counted.unwrap_or(0).max(WORK_TO_STORE / 4)
}

/// With a good estimate, a search meets few states twice.
fn successors(run: &Run) -> u64 {
    let stats = run.latest.map_or(run.stats(), |it| it.stats);
    (stats.generated / stats.expanded.max(1)).max(1)
}

/// About how many simple instructions a plain expansion takes.
fn expansion_work(run: &Run, rules_work: u64) -> u64 {
    let stored = if run.plan().procedure.is_depth_first() { 0 } else { successors(run) };
    rules_work + WORK_TO_STORE * stored
}

/// The plain expansions that take as long as the estimates for the successors of one.
fn price(run: &Run, rules_work: u64, estimate: &dyn Computed, samples: &[Vec<u64>]) -> u64 {
    let works = samples.iter().step_by(8).map(|it| estimate.work(&estimate.arguments(it)));
    let mean = works.clone().sum::<u64>() / works.count() as u64;
    successors(run) * mean / (expansion_work(run, rules_work) + WORK_TO_STORE)
}

/// The start, after its images if states stand for those.
fn seeds(run: &Run, analyses: &Analyses) -> Seeds {
    let start = run.instance.start();
    let symmetries = run.plan().has_images().then(|| analyses.symmetries()).flatten();
    let images = symmetries
        .iter()
        .flat_map(|it| it.subgroup(start.len(), MOST_IMAGES))
        .map(|it| it.apply(start));
    Seeds { states: images.chain([start.to_vec()]).collect(), are_images: symmetries.is_some() }
}

fn by_pieces(
    run: &Run,
    analyses: &Analyses,
    task: Unpacked,
    samples: &[Vec<u64>],
    most_work: u64,
) -> Attempt {
    let (start, stop) = (run.instance.start(), &run.resources.stop);
    let any = Pieces::best(task, &seeds(run, analyses), samples, most_work, stop);
    let walks = analyses.walks_from(start, Walked::Freely, stop);
    let walks = walks.or_else(|| any.estimate.as_ref().and_then(|_| paid_walks(run, analyses)));
    let at_start = |it: &Arc<dyn Computed>| it.of(&it.arguments(start));
    match walks.and_then(|it| pushed::of(&it, start)) {
        Some(pushed) if Some(at_start(&pushed)) >= any.estimate.as_ref().map(at_start) => {
            Attempt { estimate: Some(pushed), wants_more_work: false }
        }
        _ => any,
    }
}

fn by_tours(
    run: &Run,
    analyses: &Analyses,
    task: Unpacked,
    _: &[Vec<u64>],
    most_work: u64,
) -> Attempt {
    Tours::attempt(task, &seeds(run, analyses), most_work, &run.resources.stop)
}

fn by_counting(run: &Run, _: &Analyses, task: Unpacked, _: &[Vec<u64>], most_work: u64) -> Attempt {
    // Its last digits depend on the states before, and ranks must all choose alike.
    if !run.is_alone() {
        return Attempt::default();
    }
    OperatorCounting::attempt(task, most_work, &run.resources.stop)
}

fn by_landmarks(
    run: &Run,
    _: &Analyses,
    task: Unpacked,
    _: &[Vec<u64>],
    most_work: u64,
) -> Attempt {
    // The relaxation of single slots cannot see into a region.
    if let Some(rules) = Spreading::of(&task) {
        return Attempt { estimate: Some(Arc::new(Spreads::new(rules))), wants_more_work: false };
    }
    Relaxation::of(task, most_work, &run.resources.stop).map_or(Attempt::default(), |graph| {
        Attempt {
            wants_more_work: graph.wants_more_work,
            estimate: Some(Arc::new(Landmarks::new(Arc::new(graph)))),
        }
    })
}

impl<const KIND: usize> Contender<KIND> {
    const REDUCTION: Reduction = KINDS[KIND].reduction;
    const DECLARATION: Declaration =
        Declaration::reduction::<Self>(Self::REDUCTION, |it| it.growth != Growth::Fixed);

    fn derive(run: &Run, samples: &[Vec<u64>], most_work: u64) -> Option<Attempt> {
        let is_suited =
            |it: &&Analyses| Self::REDUCTION == Reduction::Pieces || !it.is_all_in_the_order();
        let analyses = run.instance.analyses().ok().filter(is_suited)?;
        let task = analyses.unpacked_from(run.instance.start()).ok()?;
        Some((KINDS[KIND].derive)(run, analyses, task, samples, most_work))
    }

    /// The tables' level, and how many cheaper kinds are in use. When those change, this one may have become needless.
    fn rivals(run: &Run) -> (usize, usize) {
        (run.plan().level, KINDS[..KIND].iter().filter(|it| run.plan().has(it.reduction)).count())
    }

    /// The present plan without it.
    fn without(run: &Run) -> Plan {
        let mut plan = run.plan().clone();
        plan.transformations.retain(|it| it.reduction() != Self::REDUCTION);
        plan
    }

    fn with(&self, run: &Run, estimate: &Arc<dyn Computed>, samples: &[Vec<u64>]) -> Approach {
        let price = price(run, self.rules_work, &**estimate, samples);
        let estimate = Arc::new(Arc::clone(estimate));
        run.compile(Self::without(run).with(Added { reduction: Self::REDUCTION, estimate, price }))
    }

    /// With as much work as the search so far has earned.
    fn derive_again(&mut self, run: &mut Run, samples: &[Vec<u64>]) -> Turn {
        if self.rules_work == 0 {
            self.rules_work = rules_work(run);
        }
        let expansions = run.effort / run.course.breadth.unwrap_or(1);
        let done = expansions.saturating_mul(expansion_work(run, self.rules_work));
        let earned = done.saturating_mul(run.resources.schedule.haste) / WORK_TO_SIMPLIFY;
        // A checkpoint must find the same estimate again.
        let most_work =
            if run.ranks.is_some() { MOST_ANALYSIS / 8 } else { earned.min(MOST_ANALYSIS) };
        let most_work = run.follow(affordable(most_work, &run.resources.stop))?;
        let derived = Self::derive(run, samples, most_work).unwrap_or_default();
        run.poll_together()?;
        self.wants_more_work =
            derived.wants_more_work && earned < MOST_ANALYSIS && run.ranks.is_none();
        self.estimate = derived.estimate;
        Ok(())
    }
}

impl<const KIND: usize> Technique for Contender<KIND> {
    fn due(&self, run: &Run) -> Option<u64> {
        let first = match run.configuration.growth {
            Growth::BesideOwn => 8_000_000,
            _ => KINDS[KIND].first_wait,
        };
        match self.last {
            _ if self.has_given_up || run.plan().procedure == Procedure::Bidirectional => None,
            Some((_, then)) if run.plan().has(Self::REDUCTION) && then != Self::rivals(run) => {
                Some(0)
            }
            Some((effort, _)) => {
                Some(effort.saturating_mul(if self.has_lost_twice { 8 } else { 4 }).max(effort + 1))
            }
            None if run.is_out_of_memory() => Some(0),
            None => Some(run.after(first)),
        }
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        let (samples, is_in_use) = (samples(run), run.plan().has(Self::REDUCTION));
        let is_review = is_in_use && self.last.is_some_and(|(_, then)| then != Self::rivals(run));
        let is_stale = self.estimate.as_ref().is_none_or(|it| !it.covers(run.instance.start()));
        let is_new = !is_review && (is_stale || self.wants_more_work);
        if is_new {
            self.derive_again(run, &samples)?;
        }
        let without =
            if is_in_use { run.compile(Self::without(run)) } else { run.course.approach.clone() };
        match self.estimate.as_ref().filter(|it| adds_to(run, &without, &***it, &samples)) {
            None if is_in_use => {
                run.note(format!("The estimate by {} no longer added anything.", Self::REDUCTION));
                run.adopt(without);
            }
            None => self.has_given_up = !self.wants_more_work,
            Some(estimate) if is_new || !is_in_use => {
                let what = format!("An estimate from the rules ({})", estimate.summary());
                let least = if run.plan().level > 0 { SHARE_BESIDE_TABLES } else { 1 };
                let share = KINDS[KIND].share.max(least);
                let has_won = run.race(&what, self.with(run, estimate, &samples), share)?;
                self.has_lost_twice = !has_won && !is_new;
            }
            // What seemed to pay in a brief search may not in a long one.
            Some(_) if !is_review && run.plan().price() >= DEAR * without.plan.price() => {
                run.race(
                    &format!("Doing without the estimate by {}", Self::REDUCTION),
                    without,
                    4,
                )?;
            }
            Some(_) => {}
        }
        self.last = Some((
            self.last.filter(|_| is_review).map_or(run.effort, |it| it.0),
            Self::rivals(run),
        ));
        Ok(())
    }

    fn copy(&self) -> Option<Box<dyn Technique>> {
        Some(Box::new(self.clone()))
    }

    fn resume(&mut self, run: &mut Run, position: &Position) -> Turn {
        if position.uses(Self::REDUCTION.name()) {
            let samples = samples(run);
            self.derive_again(run, &samples)?;
            self.estimate.iter().for_each(|it| run.adopt(self.with(run, it, &samples)));
            self.last = Some((run.effort, Self::rivals(run)));
        }
        Ok(())
    }
}
