//! An exploration in words and as JSON.

use serde::Serialize;
use serde_json::value::RawValue;

use super::json::{self, number};
use super::wording::{stoppage, time};
use crate::solver::State;
use crate::solver::StateJson;
use crate::source::wording::{count, grouped};
use crate::study::{Exploration, Layer};

#[derive(Serialize)]
struct Line<'a> {
    puzzle: &'a str,
    status: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<&'a str>,
    states: u64,
    moves: u64,
    goal_states: u64,
    dead_ends: Option<u64>,
    stuck: Option<u64>,
    cost: Option<Box<RawValue>>,
    from_start: Vec<Bar>,
    to_goal: Option<Vec<Bar>>,
    farthest: Option<Farthest<'a>>,
    seconds: f64,
}

#[derive(Serialize)]
struct Bar {
    cost: Box<RawValue>,
    states: u64,
}

#[derive(Serialize)]
struct Farthest<'a> {
    cost: Box<RawValue>,
    count: u64,
    starts: Vec<StateJson<'a>>,
}

fn bars(layers: &[Layer]) -> Vec<Bar> {
    layers.iter().map(|layer| Bar { cost: number(layer.cost), states: layer.states }).collect()
}

impl Exploration {
    /// The object that `solve explore --json` prints, on one line.
    pub fn to_json(&self) -> String {
        let (status, limit) = self.cut_short.map_or(("complete", None), json::status);
        let prospects = self.prospects.as_ref();
        json::line(&Line {
            puzzle: &self.puzzle,
            status,
            limit,
            states: self.states,
            moves: self.moves,
            goal_states: self.goal_states,
            dead_ends: prospects.map(|it| it.dead_ends),
            stuck: prospects.map(|it| it.stuck),
            cost: prospects.and_then(|it| it.cost).map(number),
            from_start: bars(&self.from_start),
            to_goal: prospects.map(|it| bars(&it.to_goal)),
            farthest: prospects.and_then(|it| {
                let last = it.to_goal.last()?;
                let starts = it.farthest.iter().map(State::to_json).collect();
                Some(Farthest { cost: number(last.cost), count: last.states, starts })
            }),
            seconds: self.elapsed.as_secs_f64(),
        })
    }

    /// The counts, in a few lines of text.
    pub fn summary(&self) -> String {
        let [states, moves, goals] = [self.states, self.moves, self.goal_states].map(grouped);
        let lines = match (&self.prospects, self.cut_short.and_then(stoppage)) {
            _ if self.states == 0 && self.cut_short.is_none() => {
                vec!["Reachable states: 0, because `[avoid]` rules out the start.".to_owned()]
            }
            (Some(prospects), _) => vec![
                format!("Reachable states: {states}, with {}.", count(self.moves, "move")),
                format!("Goal states: {goals}."),
                match (prospects.dead_ends, grouped(prospects.stuck)) {
                    (0, _) => "Dead ends: 0. Every state can reach a goal.".to_owned(),
                    (all, stuck) => {
                        format!("Dead ends: {}, with no legal move in {stuck}.", grouped(all))
                    }
                },
                match prospects.cost {
                    Some(cost) => format!("A cheapest solution costs {cost}."),
                    None => "The start is unsolvable.".to_owned(),
                },
            ],
            (None, why) => vec![
                format!("{}, so this is only a part of the space.", why.unwrap_or("Stopped")),
                format!("Reachable states: at least {states}, with at least {moves} moves."),
                format!("Goal states: at least {goals}."),
            ],
        };
        format!("{}\nTime: {}.\n", lines.join("\n"), time(self.elapsed))
    }
}
