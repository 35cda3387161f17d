//! New fill-in puzzles, each with one answer and no given to spare.

use fastrand::Rng;
use web_time::Instant;

use crate::constraints::Budget;
use crate::fill_in::{Deduction, Finder, Problem, deduce, thin_out};
use crate::model::Model;
use crate::search::Status;
use crate::search::limits::Abort;
use crate::search::stop::Stop;
use crate::solver::{Event, Options, Puzzle, State, on_large_stack};
use crate::source::wording::{count, grouped};
use crate::source::{Code, Diagnostic, Error};

const MOST_WANTED: usize = 100_000;
/// It gives up after this many in a row that it has made before.
const MOST_REPEATS: usize = 200;

/// What [`Puzzle::generate_givens`] made.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Designs {
    /// Puzzles that differ in their starts.
    pub designs: Vec<Design>,
    /// Why there are fewer than were wanted, if there are.
    pub shortfall: Option<Diagnostic>,
    /// What stopped it, if there may be more.
    pub cut_short: Option<Status>,
}

/// A fill-in puzzle with exactly one answer, which it would lose with any given fewer.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Design {
    /// The givens, for [`Puzzle::settings`] or [`Puzzle::data`] to write out.
    pub start: State,
    /// The one answer.
    pub answer: State,
    /// How many cells are given.
    pub givens: usize,
    /// What reasoning it takes.
    pub difficulty: Difficulty,
    /// The cells that direct deduction leaves open.
    pub open_cells: usize,
    /// How many suppositions about one cell were then refuted by direct deduction.
    pub trials: u64,
}

/// What reasoning a fill-in puzzle takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Difficulty {
    /// Direct deduction fills in every cell.
    Easy,
    /// It also takes supposing a value for one cell, and deducing a contradiction.
    Medium,
    /// It takes suppositions within suppositions.
    Hard,
}

impl Difficulty {
    /// `easy`, `medium` or `hard`.
    pub fn name(self) -> &'static str {
        match self {
            Difficulty::Easy => "easy",
            Difficulty::Medium => "medium",
            Difficulty::Hard => "hard",
        }
    }
}

pub(super) fn check_count(wanted: usize) -> Result<(), Diagnostic> {
    let message = || format!("the count must be from 1 to {}", grouped(MOST_WANTED));
    if (1..=MOST_WANTED).contains(&wanted) {
        Ok(())
    } else {
        Err(Diagnostic::new(Code::Limit, message()))
    }
}

impl Puzzle {
    /// Makes `wanted` instances of a fill-in puzzle: it draws an answer, and takes givens away while
    /// that stays the only one. The answer keeps the givens of a start that has been replaced or is
    /// full; any others are only an example. The same `seed` gives the same instances.
    pub fn generate_givens(
        &self,
        wanted: usize,
        seed: u64,
        options: &Options,
        mut observer: impl FnMut(Event) + Send,
    ) -> Result<Designs, Error> {
        check_count(wanted)?;
        if !self.is_fill_in() {
            let error =
                Diagnostic::new(Code::Usage, "a puzzle with moves has no givens to take away");
            return Err(error.help("say what its instances should cost, as in `--cost 20`").into());
        }
        on_large_stack(|| {
            let (limits, (model, warnings)) = (&options.limits, self.any_model(options)?);
            warnings.iter().for_each(|it| observer(Event::Warning(it)));

            let model = Model { stop: Stop::new(limits.clone(), Instant::now()), ..model };
            let (budget, mut made) =
                (Budget::new(&model.stop, options.schedule, &|_| ()), Designs::default());
            made.cut_short =
                match self.design(&model, &budget, wanted, Rng::with_seed(seed), &mut made.designs)
                {
                    Ok(()) => None,
                    Err(Abort::Stopped(status)) => Some(status),
                    Err(Abort::Refused(error)) => Some(model.stop.cause().ok_or(error)?),
                };
            let found = count(made.designs.len(), "instance");
            let why = match made.cut_short {
                Some(_) => format!("made {found} before it was stopped"),
                None if made.designs.is_empty() => {
                    "the puzzle has no answer to take givens from".to_owned()
                }
                None => format!("made only {found}, and then only the same ones again"),
            };
            made.shortfall =
                (made.designs.len() < wanted).then(|| Diagnostic::new(Code::TooFew, why));
            Ok(made)
        })
    }

    fn design<'a>(
        &self,
        model: &'a Model,
        budget: &'a Budget<'a>,
        wanted: usize,
        mut random: Rng,
        made: &mut Vec<Design>,
    ) -> Result<(), Abort<Diagnostic>> {
        let problem = Problem::new(model, budget)?;
        let mut finder = Finder::new(model, &problem, budget);
        finder.look_for_faults(&Vec::new())?;
        let fillable = model.variables.iter().filter(|it| it.unknown.is_some());
        let slots: Vec<_> = fillable.flat_map(|it| it.slots()).collect();
        let (own, given) = (&self.without_starts().replacements, &self.replacements);
        let is_replaced =
            own.named.len() < given.named.len() || own.start.is_some() != given.start.is_some();
        let is_kept = is_replaced || model.givens().count() == slots.len();
        let kept = model.givens().filter(|_| is_kept).collect();
        let (mut seen, mut repeats) = (foldhash::HashSet::default(), 0);
        while made.len() < wanted && repeats < MOST_REPEATS {
            budget.look()?;
            let Some((drawn, givens)) = thin_out(&mut finder, &kept, &slots, &mut random)? else {
                break;
            };
            repeats = if seen.insert(givens.clone()) { 0 } else { repeats + 1 };
            if repeats > 0 {
                continue;
            }
            let Deduction { open_slots, trials, is_complete } = deduce(&finder, &givens, &drawn)?;
            let difficulty = match is_complete {
                true if open_slots == 0 => Difficulty::Easy,
                true => Difficulty::Medium,
                false => Difficulty::Hard,
            };
            let answer = State::of(model, &model.decode(|slot| drawn.codes[slot]));
            let is_given = |slot| givens.binary_search_by_key(&slot, |it| it.0).is_ok();
            let start = answer.emptied(model, |variable, at| !is_given(variable.first_slot + at));
            made.push(Design {
                start,
                answer,
                givens: givens.len(),
                difficulty,
                open_cells: open_slots,
                trials,
            });
        }
        Ok(())
    }
}
