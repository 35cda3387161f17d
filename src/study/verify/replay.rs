//! Replays a saved solution on the plain evaluator.

use indexmap::IndexMap;
use serde_json::Value as Json;

use super::lurd::Steps;
use super::move_list::MoveList;
use super::saved::{Claim, Moves, Saved};
use crate::model::Model;
use crate::model::eval::Evaluated;
use crate::model::play::{Interpreter, describe};
use crate::solver::{Amount, Options, Puzzle, State, on_large_stack};
use crate::source::wording::{count, grouped};
use crate::source::{Code, Diagnostic, Error, Span};
use crate::study::play::position::{Legal, Position, spelled};
use crate::study::play::refusal::{explain_goal, explain_refusal};

/// Where moves share a name, every reading of the list is followed, up to this many at once.
const MOST_READINGS: usize = 100_000;

/// What [`Puzzle::verify`] found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Verification {
    /// The first thing that is wrong, or `None` for a legal path to a goal.
    pub flaw: Option<Diagnostic>,
    /// How many moves were legal.
    pub length: usize,
    /// What those cost. Where moves share a name, it is the cheapest reading.
    pub cost: Amount,
    /// What looked wrong in the puzzle file.
    pub warnings: Vec<Diagnostic>,
}

struct Replay<'m> {
    model: &'m Model,
    interpreter: Interpreter<'m>,
    /// Where the moves so far may have led, the cheapest first.
    readings: Vec<Position>,
    length: usize,
    last: Span,
}

/// `Ok(Some(flaw))` is the solution's fault, and an error the puzzle's.
type Judged = Evaluated<Option<Diagnostic>>;

impl Puzzle {
    /// Checks that the moves are legal and reach a goal, and that any start, states and costs
    /// saved with them are the true ones.
    pub fn verify(&self, saved: &Saved) -> Result<Verification, Error> {
        on_large_stack(|| {
            let (model, warnings) = self.model(&Options::default())?;
            let readings = vec![Position::start(&model)];
            let mut replay = Replay {
                model: &model,
                interpreter: Interpreter::new(&model),
                readings,
                length: 0,
                last: saved.span.clone(),
            };
            let flaw = match self.wrong_start(saved, &replay) {
                None => replay.judge(saved)?,
                flaw => flaw,
            };
            let cost = Amount::new(replay.readings[0].paid, &model);
            Ok(Verification { flaw, length: replay.length, cost, warnings })
        })
    }

    fn wrong_start(&self, saved: &Saved, replay: &Replay) -> Option<Diagnostic> {
        if let Some(status) = &saved.failure {
            return Some(
                mistake("this result holds no solution").at(status, "the search ended so"),
            );
        }
        let claimed =
            saved.start.as_ref().filter(|it| !replay.is_state(it, &replay.readings[0]))?;
        let start = describe(replay.model, &replay.model.shown_start);
        Some(
            mistake("this solution is for another start")
                .at(claimed, "it starts here")
                .help(format!("the puzzle starts from {start}"))
                .help("pass the `--start`, `--goal`, `--set` or `--input` that it was solved with"),
        )
    }
}

/// Other programs may have turned `3` into `3.0` or `"3"`.
fn is_alike(claimed: &Json, actual: &Json) -> bool {
    match (claimed, actual) {
        (Json::Object(claimed), Json::Object(actual)) => {
            claimed.len() == actual.len()
                && actual
                    .iter()
                    .all(|(key, it)| claimed.get(key).is_some_and(|claimed| is_alike(claimed, it)))
        }
        (Json::Array(claimed), Json::Array(actual)) => {
            claimed.len() == actual.len() && claimed.iter().zip(actual).all(|(a, b)| is_alike(a, b))
        }
        (_, Json::Number(number)) => {
            claimed.to_string().trim_matches('"').trim_end_matches(".0") == number.to_string()
        }
        _ => claimed == actual,
    }
}

fn mistake(message: &str) -> Diagnostic {
    Diagnostic::new(Code::NotASolution, message)
}

impl Replay<'_> {
    fn judge(&mut self, saved: &Saved) -> Judged {
        let flaw = self.judge_names(saved)?;
        let has_paths = self.model.rules.iter().any(|rule| rule.path.is_some());
        let may_be_steps = flaw.is_some() && has_paths && matches!(saved.moves, Moves::Text);
        let Some(steps) = may_be_steps.then(|| Steps::read(&saved.span)).flatten() else {
            return Ok(flaw);
        };
        let (reading, other_flaw) = steps?.follow(&mut self.interpreter)?;
        // Names that got further say more about what is wrong.
        if other_flaw.is_some() && reading.moves < self.length {
            return Ok(flaw);
        }
        (self.readings, self.length) = (vec![reading.position], reading.moves);
        Ok(other_flaw)
    }

    fn judge_names(&mut self, saved: &Saved) -> Judged {
        let mut list = MoveList::new(&saved.span);
        loop {
            let names: Vec<_> =
                self.readings.iter().flat_map(|it| it.names(&mut self.interpreter)).collect();
            let names = names.iter().map(|(_, name)| name.as_str());
            let claim = match &saved.moves {
                Moves::Text => list.next(names.clone()),
                Moves::Steps(steps) => steps.get(self.length).cloned(),
            };
            let Some(claim) = claim else { return self.judge_ending(saved) };
            let meant = spelled(&claim.name, names);
            if let Some(flaw) = self.advance(&claim, &meant)? {
                let may_be_title =
                    meant.is_empty() && self.length == 0 && matches!(saved.moves, Moves::Text);
                return Ok(Some(match may_be_title {
                    true => flaw.help("a list holds only the moves' names: put `#` before a title, or save the solution with `--json`"),
                    false => flaw,
                }));
            }
        }
    }

    fn advance(&mut self, claim: &Claim, meant: &[&str]) -> Judged {
        let (model, number, mut moves) = (self.model, self.length + 1, Vec::new());
        for reading in &self.readings {
            moves.extend(
                reading
                    .moves(&mut self.interpreter)?
                    .into_iter()
                    .filter(|it| meant.contains(&&*it.name)),
            );
        }
        let Some(Legal { cost, next, .. }) = moves.first() else {
            let cited = Some((&claim.span, number));
            return explain_refusal(model, &self.readings[0], &claim.name, cited).map(Some);
        };
        let (cost, state) = (Amount::new(*cost, model), next.state.clone());
        if let Some(claimed) = &claim.state {
            moves.retain(|it| self.is_state(claimed, &it.next));
            if moves.is_empty() {
                let error = mistake(&format!("move {number}: `{}` leads elsewhere", claim.name));
                let help = format!("it leads to {}", describe(model, &state));
                return Ok(Some(error.at(claimed, "not to this state").help(help)));
            }
        }
        if let Some(claimed) = &claim.cost {
            moves.retain(|it| self.is_amount(claimed, it.cost));
            if moves.is_empty() {
                let error = mistake(&format!("move {number}: `{}` costs {cost}", claim.name));
                return Ok(Some(error.at(claimed, "not this")));
            }
        }

        moves.sort_by_key(|it| it.next.paid);
        let mut distinct = IndexMap::<Vec<u64>, Position>::new();
        for Legal { next, .. } in moves {
            distinct.entry(model.encode(&next.state).collect()).or_insert(next);
        }
        if distinct.len() > MOST_READINGS {
            let message = format!("the moves can be read in over {} ways", grouped(MOST_READINGS));
            let error = Diagnostic::new(Code::Limit, message).at(&claim.span, "by this one");
            return Err(
                error.help("give the moves names that tell them apart, or verify `--json` output")
            );
        }
        (self.readings, self.length) = (distinct.into_values().collect(), number);
        self.last = claim.span.clone();
        Ok(None)
    }

    fn judge_ending(&mut self, saved: &Saved) -> Judged {
        let (mut goals, mut flaw) = (Vec::new(), None);
        for reading in &self.readings {
            match explain_goal(self.model, reading, Some((&self.last, self.length)))? {
                Some(why) => flaw = flaw.or(Some(why)),
                None => goals.push(reading.clone()),
            }
        }
        let Some(paid) = goals.first().map(|goal| goal.paid) else {
            let is_empty = self.length == 0;
            return Ok(
                flaw.map(|it| if is_empty { it.help("the solution has no moves") } else { it })
            );
        };
        self.readings = goals;
        if let Some(claimed) = saved.cost.as_ref().filter(|it| !self.is_amount(it, paid)) {
            let error =
                mistake(&format!("the moves cost {} in all", Amount::new(paid, self.model)));
            return Ok(Some(error.at(claimed, "not this")));
        }
        let wrong_length = saved
            .length
            .as_ref()
            .filter(|it| it.text().trim_matches('"').parse() != Ok(self.length as f64));
        let error = || mistake(&format!("the solution has {}", count(self.length, "move")));
        Ok(wrong_length.map(|claimed| error().at(claimed, "not this many")))
    }

    fn is_state(&self, json: &Span, position: &Position) -> bool {
        let actual = serde_json::json!(State::of(self.model, &position.state).to_json());
        serde_json::from_str::<Json>(json.text()).is_ok_and(|claimed| is_alike(&claimed, &actual))
    }

    fn is_amount(&self, json: &Span, units: u64) -> bool {
        json.text().trim_matches('"').parse::<Amount>().ok() == Some(Amount::new(units, self.model))
    }
}
