//! What the playground's worker calls. Results are JSON, which `site/messages.d.ts` describes, and
//! an error is the JSON of its problems.

mod assistance;
mod source;

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use puzzle_solve::study::{Choice, Game, Worksheet};
use puzzle_solve::{Error, Event, Options, Outcome, Page, Puzzle};
use serde_json::json;
use serde_json::value::RawValue;
use wasm_bindgen::prelude::wasm_bindgen;

use source::Source;

/// What a search may hold. A phone has little more to give a page.
const MEMORY: u64 = 768 << 20;
const EXPANSIONS_SHOWN: usize = 200;

#[wasm_bindgen]
extern "C" {
    /// The worker defines these. A search cannot be asked for anything once it is stopped, so it
    /// sends each solution as it finds it.
    #[wasm_bindgen(js_name = reportProgress)]
    fn report_progress(json: &str);
    #[wasm_bindgen(js_name = reportSolution)]
    fn report_solution(json: &str);
}

enum Play {
    Moves(Box<Game>),
    FillIn(Box<Worksheet>),
}

/// A puzzle, and a game of it.
#[wasm_bindgen]
pub struct Session {
    source: Source,
    puzzle: Puzzle,
    play: Play,
}

#[wasm_bindgen]
impl Session {
    /// It takes the JSON of a source.
    #[wasm_bindgen(constructor)]
    pub fn new(source: &str) -> Result<Session, String> {
        let source: Source = serde_json::from_str(source).unwrap_or_default();
        let open = || {
            let puzzle = source.puzzle()?;
            let play = match puzzle.is_fill_in() {
                true => Play::FillIn(puzzle.worksheet()?.into()),
                false => Play::Moves(puzzle.play(&Options::default())?.into()),
            };
            Ok((play, puzzle))
        };
        let (play, puzzle) = open().map_err(|error: Error| source.problems(error.diagnostics()))?;
        Ok(Session { source, puzzle, play })
    }

    fn told<T>(&self, result: Result<T, Error>) -> Result<T, String> {
        result.map_err(|error| self.source.problems(error.diagnostics()))
    }

    fn moves(&self) -> Result<Vec<Choice>, String> {
        let Play::Moves(game) = &self.play else { return Ok(Vec::new()) };
        self.told(game.moves())
    }

    /// The warnings of `solve check`.
    pub fn check(&self) -> Result<String, String> {
        Ok(self.source.problems(&self.told(self.puzzle.check())?))
    }

    /// The title of each level, and what each box might hold.
    pub fn outline(&self) -> Result<String, String> {
        let (titles, examples) = (self.told(self.source.titles())?, self.puzzle.examples());
        Ok(json!({"titles": titles, "examples": examples}).to_string())
    }

    /// The state of the game, and its moves.
    pub fn view(&self) -> Result<String, String> {
        self.told(match &self.play {
            Play::Moves(game) => game.to_page_data(),
            Play::FillIn(sheet) => sheet.to_page_data(),
        })
    }

    /// The cells to fill in.
    pub fn cells(&self) -> Result<String, String> {
        let Play::FillIn(sheet) = &self.play else { return Ok("null".to_owned()) };
        self.told(sheet.cells_to_page_data())
    }

    /// Makes the move with this place in the view's list, and says whether there is one.
    pub fn make(&mut self, index: usize) -> Result<bool, String> {
        let (Some(choice), Play::Moves(game)) =
            (self.moves()?.into_iter().nth(index), &mut self.play)
        else {
            return Ok(false);
        };
        game.make(choice);
        Ok(true)
    }

    pub fn undo(&mut self) {
        if let Play::Moves(game) = &mut self.play {
            game.undo();
        }
    }

    /// It takes the JSON of a value for each cell's name.
    pub fn fill(&mut self, entries: &str) {
        let entries: HashMap<String, String> = serde_json::from_str(entries).unwrap_or_default();
        if let Play::FillIn(sheet) = &mut self.play {
            sheet.fill(|name| entries.get(name).map(String::as_str));
        }
    }

    /// Solves from the start. With `is_shown`, the result has the data of `--html`'s page.
    pub fn solve(
        &self,
        seconds: Option<f64>,
        mode: &str,
        is_shown: bool,
    ) -> Result<String, String> {
        let mut options = options(seconds);
        (options.quick, options.count, options.steps) =
            (mode == "quick", mode == "count", mode == "steps");
        options.record = (is_shown && mode.is_empty()).then_some(EXPANSIONS_SHOWN);
        let outcome = self.puzzle.solve_with(&options, |event| match (event, &self.play) {
            (Event::Solution(cost, steps), Play::Moves(game)) if is_shown => {
                report_solution(&page_of(&game.unfinished(cost, steps)));
            }
            (event, _) => observe(event),
        });
        let outcome = self.told(outcome)?;
        let page = if is_shown { page_of(&outcome) } else { "null".to_owned() };
        let parts = [("verdict", verdict(&outcome).to_string()), ("page", page)];
        let parts = parts.map(|(name, json)| (name, RawValue::from_string(json).ok()));
        serde_json::to_string(&BTreeMap::from(parts)).map_err(|error| error.to_string())
    }

    /// Solves from the state of the game. It gives the place of the first move in the view's list,
    /// or the next step of reasoning.
    pub fn hint(&mut self, seconds: Option<f64>) -> Result<String, String> {
        let mut options = options(seconds);
        options.steps = self.puzzle.is_fill_in();
        let outcome = match &mut self.play {
            Play::Moves(game) => game.solve(&options, observe),
            Play::FillIn(sheet) => sheet.solve(&options, observe),
        };
        let (outcome, moves) = (self.told(outcome)?, self.moves()?);
        if options.steps {
            return Ok(outcome.hint_to_page_data());
        }
        let index = outcome.steps.first().and_then(|first| {
            moves.iter().position(|it| it.step.name == first.name && it.step.state == first.state)
        });
        Ok(json!({"verdict": verdict(&outcome), "index": index}).to_string())
    }
}

fn page_of(outcome: &Outcome) -> String {
    let mut page = Page::default();
    page.add(outcome);
    page.to_data()
}

fn options(seconds: Option<f64>) -> Options {
    let mut options = Options::default();
    options.limits.time = seconds.and_then(|it| Duration::try_from_secs_f64(it).ok());
    options.limits.memory = Some(MEMORY);
    options
}

fn observe(event: Event) {
    let progress = match event {
        Event::Progress(it) => json!({
            "states": it.stats.expanded,
            "cost": it.lower_bound.to_string(),
            "score": it.lower_bound.score().to_string(),
        }),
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
        "explanation": outcome.to_explanation(),
        "generated": outcome.stats.generated,
        "seconds": outcome.stats.elapsed.as_secs_f64(),
    })
}
