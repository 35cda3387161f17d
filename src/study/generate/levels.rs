//! New levels: pieces are scattered or a map is changed, and a local search brings the cost where it is wanted.

use std::ops::RangeInclusive;

use fastrand::Rng;

use super::clues::check_count;
use crate::model::variation::Variation;
use crate::search::Status;
use crate::solver::{Amount, Event, Optimal, Options, Outcome, Puzzle, on_large_stack};
use crate::source::wording::count;
use crate::source::{Code, Diagnostic, Error};
use crate::spec::Node;
use crate::study::Setting;
use crate::study::idle::{Tester, blank, difficulty, pieces, places, without_piece, without_rule};
use crate::study::variation::WrittenRule;

/// The expansions for one board, unless there is a limit.
const EFFORT: u64 = 50_000;
/// Changes in a row that may bring a board no nearer to its cost, before the pieces are scattered anew.
const STALL: usize = 150;
/// Scatterings in a row that may bring no level, before it aims at any cost, and before it gives up.
const PATIENCE: (usize, usize) = (12, 300);
/// The changes that are tried on a level, to make it harder at the same cost.
const POLISHING: usize = 30;

/// What [`Puzzle::generate_levels`] made.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Levels {
    /// The easiest first.
    pub levels: Vec<Level>,
    /// Why there are fewer than were wanted, if there are.
    pub shortfall: Option<Diagnostic>,
    /// What stopped it, if anything did.
    pub cut_short: Option<Status>,
}

/// A level that has all that `[generate]` asks for.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Level {
    /// What makes the puzzle this level, for [`Puzzle::with_settings`].
    pub settings: Vec<Setting>,
    /// What its cheapest solution costs.
    pub cost: Amount,
    /// How sure that is.
    pub optimal: Optimal,
    /// In bits, as for [`Idle`](crate::study::Idle).
    pub difficulty: f64,
    /// The names of the moves of that solution.
    pub solution: Vec<String>,
    cells: Vec<usize>,
}

struct Designer {
    tester: Tester,
    board: Variation,
    places: Vec<usize>,
    blank: usize,
    costs: RangeInclusive<f64>,
    needed: Option<WrittenRule>,
    random: Rng,
    made: Vec<Level>,
    /// Why the last board that was refused was, and whether any was not.
    refusal: Option<Error>,
    has_loaded: bool,
    dearest: Option<Amount>,
}

impl Puzzle {
    /// Whether `[generate]` asks for more of a level than one cost, which [`generate`](Self::generate) can give.
    pub fn asks_for_levels(&self) -> bool {
        let keys = self.document.root.find("generate").into_iter().flat_map(Node::fields);
        let is_range =
            self.wanted_costs().is_ok_and(|it| it.is_some_and(|it| it.start() != it.end()));
        !self.is_fill_in() && (is_range || keys.into_iter().any(|it| it.0 != "cost"))
    }

    /// Makes `wanted` levels, as the file's `[generate]` says. The same `seed` gives the same levels.
    pub fn generate_levels(
        &self,
        wanted: usize,
        seed: u64,
        options: &Options,
        mut observer: impl FnMut(Event) + Send,
    ) -> Result<Levels, Error> {
        check_count(wanted)?;
        on_large_stack(|| {
            self.model(options)?.1.iter().for_each(|it| observer(Event::Warning(it)));
            self.check_generate()?;
            let demanding = self.edited(|root| {
                if let Some(when) = root.find("generate").and_then(|it| it.find("when")).cloned() {
                    let earlier = root.find("require").into_iter().flat_map(Node::items).cloned();
                    let span = when.span.clone();
                    root.insert(
                        "require",
                        Node::array(earlier.chain([Node::table([("that", when)], &span)]), &span),
                    );
                }
            })?;
            // What is in a cache, or another thread, could change which solution is found.
            let options = Options {
                cache: None,
                threads: Some(std::num::NonZero::<usize>::MIN),
                ..options.clone()
            };
            let board = self.require_variation()?;
            let mut designer = Designer {
                tester: Tester::new(&demanding, &options),
                places: places(&board),
                blank: blank(&board),
                costs: self.wanted_costs()?.unwrap_or(1.0..=f64::INFINITY),
                needed: self.needed_rule()?,
                random: Rng::with_seed(seed),
                made: Vec::new(),
                refusal: None,
                has_loaded: false,
                dearest: None,
                board,
            };
            let cut_short = designer.run(wanted)?;
            let shortfall = (designer.made.len() < wanted).then(|| designer.shortfall(cut_short));
            designer.made.sort_by(|a, b| a.difficulty.total_cmp(&b.difficulty));
            Ok(Levels { levels: designer.made, shortfall, cut_short })
        })
    }
}

impl Designer {
    fn run(&mut self, wanted: usize) -> Result<Option<Status>, Error> {
        let mut in_vain = 0;
        while self.made.len() < wanted && in_vain < PATIENCE.1 {
            if let Err(status) = self.tester.stop.check() {
                return Ok(Some(status));
            }
            let level = self.climb(self.aim(wanted, in_vain))?;
            if let Some(refusal) =
                self.refusal.take().filter(|_| !self.has_loaded && in_vain >= PATIENCE.0)
            {
                return Err(refusal);
            }
            in_vain = if level.is_some() { 0 } else { in_vain + 1 };
            self.made.extend(level);
        }
        Ok(None)
    }

    /// The levels share out the range of costs. Where one part resists, it takes in the next ones.
    fn aim(&self, wanted: usize, in_vain: usize) -> RangeInclusive<f64> {
        let (low, high) = (*self.costs.start(), *self.costs.end());
        let share = self.made.len() as f64 / (wanted - 1).max(1) as f64;
        if wanted == 1 || high.is_infinite() {
            return self.costs.clone();
        }
        let (middle, slack) = ((low + share * (high - low)).round(), (in_vain / PATIENCE.0) as f64);
        let slack = 0.5 + slack * ((high - low) / 10.0).max(1.0);
        (middle - slack).max(low)..=(middle + slack).min(high)
    }

    fn solved(&mut self, cells: &[usize]) -> Option<Outcome> {
        let outcome =
            self.tester.with_cells(&self.board, cells).solve(&self.tester.options(EFFORT));
        let outcome = outcome.map_err(|error| self.refusal = Some(error)).ok()?;
        self.has_loaded = true;
        let outcome = Some(outcome).filter(|it| it.status == Status::Solved)?;
        self.dearest = self.dearest.max(outcome.cost);
        Some(outcome)
    }

    /// From a new scattering, keeps each change that is no further from the `aim`.
    fn climb(&mut self, aim: RangeInclusive<f64>) -> Result<Option<Level>, Error> {
        let mut cells = self.board.cells.clone();
        (0..2 * self.places.len()).for_each(|_| self.rearrange(&mut cells));
        let (mut gap, mut stalled, mut best, mut polished) = (f64::INFINITY, 0, None::<Level>, 0);
        let is_open = self.costs.end().is_infinite();
        while stalled < STALL
            && polished < POLISHING + usize::from(is_open) * STALL
            && self.tester.stop.check().is_ok()
        {
            (stalled, polished) =
                (stalled + usize::from(best.is_none()), polished + usize::from(best.is_some()));
            let mut next = cells.clone();
            (0..self.random.usize(1..=2)).for_each(|_| self.change(&mut next));
            let Some(cost) = self.solved(&next).and_then(|it| it.cost).map(Amount::as_f64) else {
                cells = if gap.is_infinite() { next } else { cells };
                continue;
            };
            let own = (aim.start() - cost).max(cost - aim.end()).max(0.0);
            let is_cheaper = best.as_ref().is_some_and(|it| cost < it.cost.as_f64());
            if own > gap || (is_open && is_cheaper) {
                continue;
            }
            (stalled, gap) = (if own < gap { 0 } else { stalled }, own);
            let level = if gap == 0.0 { self.level(&next, &aim)? } else { None };
            match level
                .filter(|it| best.as_ref().is_none_or(|best| it.difficulty > best.difficulty))
            {
                Some(level) => (cells, best) = (next, Some(level)),
                None if best.is_none() => cells = next,
                None => {}
            }
        }
        Ok(best)
    }

    fn change(&mut self, cells: &mut [usize]) {
        match (self.board.choices, self.random.choice(&self.places)) {
            (Some(count), Some(&place)) if self.random.bool() => {
                // Only what may be put down may be taken up, so that a player, say, stays.
                if cells[place] < count || cells[place] == self.blank {
                    cells[place] = Some(self.random.usize(..=count))
                        .filter(|&it| it < count)
                        .unwrap_or(self.blank);
                }
            }
            _ => self.rearrange(cells),
        }
    }

    /// Moves one piece somewhere else, or has two cells change places.
    fn rearrange(&mut self, cells: &mut [usize]) {
        let filled =
            Vec::from_iter(self.places.iter().copied().filter(|&it| cells[it] != self.blank));
        let Some((from, &to)) = self.random.choice(filled).zip(self.random.choice(&self.places))
        else {
            return;
        };
        let value = cells[from];
        if !self.board.has_blocks {
            return cells.swap(from, to);
        }
        let cols = self.board.shape.width();
        let own = Vec::from_iter(
            (0..cells.len())
                .filter(|&it| it == from || (cells[it] == value && !self.board.walls[value])),
        );
        let moved = own.iter().map(|&it| {
            let col = (it % cols + to % cols).checked_sub(from % cols).filter(|&it| it < cols)?;
            let place = (it / cols + to / cols).checked_sub(from / cols)? * cols + col;
            (self.places.contains(&place) && (cells[place] == self.blank || own.contains(&place)))
                .then_some(place)
        });
        if let Some(moved) = moved.collect::<Option<Vec<_>>>() {
            own.into_iter().for_each(|it| cells[it] = self.blank);
            moved.into_iter().for_each(|it| cells[it] = value);
        }
    }

    /// The board as a level, if it has all that is asked. With `no_idle`, it first loses its idle pieces.
    fn level(
        &mut self,
        cells: &[usize],
        aim: &RangeInclusive<f64>,
    ) -> Result<Option<Level>, Error> {
        let (tester, board) = (&self.tester, &self.board);
        let (asked, mut cells) = (&tester.puzzle.document.file.generate, cells.to_vec());
        let options = Options { unique: asked.unique, ..tester.options(EFFORT) };
        let solve = |cells: &[usize]| {
            let outcome =
                tester.with_cells(board, cells).solve_surely(&options, &mut |_| ()).ok()?;
            let is_aimed_at =
                outcome.status == Status::Solved && aim.contains(&outcome.cost?.as_f64());
            (is_aimed_at && outcome.is_unique != Some(false)).then_some(outcome)
        };
        let Some(mut outcome) = solve(&cells) else { return Ok(None) };
        let mut waiting = if asked.no_idle { pieces(board, &cells) } else { Vec::new() };
        while let Some(piece) = waiting.pop() {
            let fewer = without_piece(board, &cells, &piece);
            match tester.costs_the_same(&tester.with_cells(board, &fewer), &outcome) {
                Some(false) => {}
                Some(true) if let Some(again) = solve(&fewer) => {
                    (waiting, cells, outcome) = (pieces(board, &fewer), fewer, again)
                }
                _ => return Ok(None),
            }
        }
        let level = tester.with_cells(board, &cells);
        if let Some(rule) = &self.needed
            && tester.costs_the_same(&without_rule(&level, rule)?, &outcome) != Some(false)
        {
            return Ok(None);
        }
        let solution = Vec::from_iter(outcome.steps.iter().map(|it| it.name.clone()));
        if self.made.iter().any(|it| it.solution == solution || self.are_alike(&it.cells, &cells)) {
            return Ok(None);
        }
        Ok(Some(Level {
            settings: vec![board.setting(&cells)],
            cost: outcome.cost.unwrap_or(Amount::ZERO),
            optimal: outcome.optimal,
            difficulty: difficulty(tester, &level, &outcome)?,
            solution,
            cells,
        }))
    }

    /// Whether two boards agree in more than two thirds of the places that either has filled.
    fn are_alike(&self, a: &[usize], b: &[usize]) -> bool {
        let filled = self.places.iter().filter(|&&it| a[it] != self.blank || b[it] != self.blank);
        3 * filled.clone().filter(|&&it| a[it] == b[it]).count() > 2 * filled.count()
    }

    fn shortfall(&self, cut_short: Option<Status>) -> Diagnostic {
        let found = count(self.made.len(), "level");
        let error = Diagnostic::new(
            Code::TooFew,
            match cut_short {
                Some(_) => format!("made {found} before it was stopped"),
                None => format!(
                    "made only {found}, and then found no other in {} scatterings",
                    PATIENCE.1
                ),
            },
        );
        match self.dearest {
            Some(dearest) => error.help(format!("the dearest board seen costs {dearest}")),
            None => error.help("no board was seen that can be solved; `where` in `[generate]` can keep some cells as they are"),
        }
    }
}
