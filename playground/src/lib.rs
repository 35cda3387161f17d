//! What the playground's worker calls. Results are JSON, which `site/messages.d.ts` describes, and
//! an error is the JSON of its problems.

mod problems;

use std::collections::BTreeMap;
use std::time::Duration;

use puzzle_solve::study::{Choice, Game};
use puzzle_solve::{Error, Event, Options, Outcome, Page, Puzzle};
use serde_json::json;
use serde_json::value::RawValue;
use wasm_bindgen::prelude::wasm_bindgen;

use problems::File;

/// What a search may hold. A phone has little more to give a page.
const MEMORY: u64 = 768 << 20;
const EXPANSIONS_SHOWN: usize = 200;

#[wasm_bindgen]
extern "C" {
    /// The worker defines it.
    #[wasm_bindgen(js_name = reportProgress)]
    fn report_progress(json: &str);
}

/// A puzzle, and a game of it.
#[wasm_bindgen]
pub struct Session {
    file: File,
    puzzle: Puzzle,
    /// `None` for a fill-in puzzle.
    game: Option<Game>,
}

#[wasm_bindgen]
impl Session {
    /// The `name` ends in `.toml`, `.ron` or `.txt`. A `start` that is not blank replaces the main
    /// board, unless it is the number of one of the file's levels.
    #[wasm_bindgen(constructor)]
    pub fn new(name: String, text: String, start: &str) -> Result<Session, String> {
        let file = File { name, text };
        let open = || {
            let read = match file.name.rsplit('.').next() {
                Some("ron") => Puzzle::from_ron,
                Some("txt") => Puzzle::from_puzzlescript,
                _ => Puzzle::from_toml,
            };
            let mut puzzle = read(&file.name, &file.text)?;
            if let (Ok(number @ 1..), 1..) = (start.trim().parse(), puzzle.level_count()) {
                puzzle.select(number..=number);
            } else if !start.trim().is_empty() {
                puzzle.set_start(start);
            }
            let game = (!puzzle.is_fill_in()).then(|| puzzle.play(&Options::default()));
            Ok((game.transpose()?, puzzle))
        };
        let (game, puzzle) = open().map_err(|error: Error| file.problems(error.diagnostics()))?;
        Ok(Session { file, puzzle, game })
    }

    fn told<T>(&self, result: Result<T, Error>) -> Result<T, String> {
        result.map_err(|error| self.file.problems(error.diagnostics()))
    }

    fn moves(&self) -> Result<Vec<Choice>, String> {
        self.told(self.game.as_ref().map_or(Ok(Vec::new()), Game::moves))
    }

    /// The warnings of `solve check`.
    pub fn check(&self) -> Result<String, String> {
        Ok(self.file.problems(&self.told(self.puzzle.check())?))
    }

    /// The state of the game, and its moves.
    pub fn view(&self) -> Result<String, String> {
        self.told(self.game.as_ref().map_or_else(|| self.puzzle.to_page_data(), Game::to_page_data))
    }

    /// Makes the move with this place in the view's list.
    pub fn make(&mut self, index: usize) -> Result<(), String> {
        if let Some((choice, game)) = self.moves()?.into_iter().nth(index).zip(self.game.as_mut()) {
            game.make(choice);
        }
        Ok(())
    }

    pub fn undo(&mut self) {
        self.game.as_mut().map(Game::undo);
    }

    /// Solves from the start. With `is_shown`, the result has the data of `--html`'s page.
    pub fn solve(&self, seconds: Option<f64>, is_shown: bool) -> Result<String, String> {
        let mut options = options(seconds);
        options.record = is_shown.then_some(EXPANSIONS_SHOWN);
        let outcome = self.told(self.puzzle.solve_with(&options, observe))?;
        let mut page = Page::default();
        if is_shown {
            page.add(&outcome);
        }
        let parts = [("verdict", verdict(&outcome).to_string()), ("page", page.to_data())];
        let parts = parts.map(|(name, json)| (name, RawValue::from_string(json).ok()));
        serde_json::to_string(&BTreeMap::from(parts)).map_err(|error| error.to_string())
    }

    /// Solves from the state of the game, and gives the place of the first move in the view's list.
    pub fn hint(&mut self, seconds: Option<f64>) -> Result<String, String> {
        let outcome = match &mut self.game {
            Some(game) => game.solve(&options(seconds), observe),
            None => self.puzzle.solve_with(&options(seconds), observe),
        };
        let (outcome, moves) = (self.told(outcome)?, self.moves()?);
        let index = outcome.steps.first().and_then(|first| {
            moves.iter().position(|it| it.step.name == first.name && it.step.state == first.state)
        });
        Ok(json!({"verdict": verdict(&outcome), "index": index}).to_string())
    }
}

fn options(seconds: Option<f64>) -> Options {
    let mut options = Options::default();
    options.limits.time = seconds.and_then(|it| Duration::try_from_secs_f64(it).ok());
    options.limits.memory = Some(MEMORY);
    options
}

fn observe(event: Event) {
    let progress = match event {
        Event::Progress(it) => {
            json!({"states": it.stats.expanded, "bound": it.lower_bound.to_string()})
        }
        Event::Tables { done, total, .. } => json!({"tables": done as f64 / total.max(1) as f64}),
        _ => return,
    };
    report_progress(&progress.to_string());
}

fn verdict(outcome: &Outcome) -> serde_json::Value {
    let score = outcome.score().map(|score| score.to_string());
    json!({
        "total": score.or(outcome.cost.map(|cost| cost.to_string())),
        "isBest": outcome.lower_bound.is_none() && outcome.optimal != puzzle_solve::Optimal::No,
        "isStopped": outcome.lower_bound.is_some(),
        "headline": outcome.headline(),
        "generated": outcome.stats.generated,
        "seconds": outcome.stats.elapsed.as_secs_f64(),
    })
}
