//! Games, verifications and generated starts, as text and as JSON.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::value::RawValue;

use super::board::{Boards, layered};
use super::color::Painter;
use super::json::{self, number};
use crate::search::Status;
use crate::solver::StateJson;
use crate::solver::{Puzzle, State, Value, on_large_stack};
use crate::source::wording::{count, printable, shortened};
use crate::study::{Design, Game, Generated, Idle, Level, Verification};

impl Game {
    /// The state, with the cells that the last move changed in brackets.
    pub fn to_text(&self, has_color: bool) -> String {
        let (painter, now, before) = (Painter { has_color }, self.state(), self.state_before());
        let boards = Boards::new(&self.scenery, [&now].into_iter(), painter);
        let (inline, below) = on_large_stack(|| {
            boards.whole(layered(&self.scenery, &self.start()).as_mut(), &now, &before)
        });
        let lines: Vec<_> =
            Some(inline).filter(|it| !it.is_empty()).into_iter().chain(below).collect();
        lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
    }

    /// The cells in which `state` differs from the state now: `row[2] = B, row[3] = E`.
    pub fn changes(&self, state: &State) -> String {
        let mut changes = Vec::new();
        for ((name, new), (_, old)) in state.iter().zip(self.state().iter()) {
            add_changes(name, old, new, &mut changes);
        }
        printable(&shortened(&changes.join(", ").replace("][", ", "), 100)).into_owned()
    }
}

fn add_changes(place: &str, old: &Value, new: &Value, changes: &mut Vec<String>) {
    match (old, new) {
        _ if old == new => {}
        (Value::List(old), Value::List(new)) => {
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                add_changes(&format!("{place}[{index}]"), old, new, changes);
            }
        }
        _ => changes.push(format!("{place} = {new}")),
    }
}

#[derive(Serialize)]
struct Checked {
    valid: bool,
    cost: Box<RawValue>,
    length: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

impl Verification {
    /// The line that `solve verify` prints.
    pub fn to_text(&self) -> String {
        match self.flaw {
            None => format!("Valid: cost {} in {}.\n", self.cost, count(self.length, "move")),
            Some(_) => format!(
                "Not valid, after {} of cost {}.\n",
                count(self.length, "legal move"),
                self.cost
            ),
        }
    }

    /// The object that `solve verify --json` prints, on one line.
    pub fn to_json(&self) -> String {
        let error = self.flaw.as_ref().map(ToString::to_string);
        json::line(&Checked {
            valid: error.is_none(),
            cost: number(self.cost),
            length: self.length,
            error,
        })
    }
}

#[derive(Serialize)]
struct Instance<'a> {
    cost: Box<RawValue>,
    optimal: &'a str,
    start: StateJson<'a>,
    set: IndexMap<String, String>,
}

#[derive(Serialize)]
struct Rated<'a> {
    givens: usize,
    difficulty: &'a str,
    open_cells: usize,
    trials: u64,
    start: StateJson<'a>,
    answer: StateJson<'a>,
    set: IndexMap<String, String>,
}

impl Design {
    /// The line that `solve generate --json` prints, for the puzzle that this was made for.
    pub fn to_json(&self, _puzzle: &Puzzle) -> String {
        json::line(&Rated {
            givens: self.givens,
            difficulty: self.difficulty.name(),
            open_cells: self.open_cells,
            trials: self.trials,
            start: self.start.to_json(),
            answer: self.answer.to_json(),
            set: self.settings.iter().cloned().collect(),
        })
    }

    /// How hard it is, in a line.
    pub fn rating(&self) -> String {
        format!("{}, {}", count(self.givens, "given"), self.difficulty.name())
    }
}

#[derive(Serialize)]
struct Made<'a> {
    cost: Box<RawValue>,
    optimal: &'a str,
    difficulty: f64,
    solution: &'a [String],
    set: IndexMap<String, String>,
}

impl Level {
    /// The line that `solve generate --json` prints.
    pub fn to_json(&self) -> String {
        json::line(&Made {
            cost: number(self.cost),
            optimal: json::optimal(self.optimal),
            difficulty: (self.difficulty * 10.0).round() / 10.0,
            solution: &self.solution,
            set: self.settings.iter().cloned().collect(),
        })
    }

    /// How hard it is, in a line.
    pub fn rating(&self) -> String {
        format!("cost {}, difficulty {:.1}", self.cost, self.difficulty)
    }
}

impl Idle {
    /// What `solve check --idle` prints.
    pub fn to_text(&self) -> String {
        let mut lines = vec![self.outcome.headline()];
        if self.outcome.status == Status::Solved {
            lines.push(format!("Difficulty: {:.1}.", self.difficulty));
            let lists = [
                ("Idle piece", &self.pieces),
                ("Idle rule", &self.rules),
                ("Not settled", &self.undecided),
            ];
            let all = Vec::from_iter(
                lists
                    .iter()
                    .flat_map(|(title, all)| all.iter().map(move |it| format!("{title}: {it}"))),
            );
            lines.extend(
                all.is_empty()
                    .then(|| "No piece and no rule is idle.".to_owned())
                    .into_iter()
                    .chain(all),
            );
        }
        lines.iter().map(|it| printable(it).into_owned() + "\n").collect()
    }
}

impl Generated {
    /// The lines that `solve generate --json` prints, for the puzzle that these were made for.
    pub fn to_json(&self, puzzle: &Puzzle) -> String {
        let line = |start: &State| {
            json::line(&Instance {
                cost: number(self.cost),
                optimal: json::optimal(self.optimal),
                start: start.to_json(),
                set: puzzle.settings(start).into_iter().collect(),
            })
        };
        self.starts.iter().map(|start| line(start) + "\n").collect()
    }
}
