//! The frames of a fill-in puzzle: its start, each step if there are any, and its answer.

use serde_json::{Value as Json, json};

use super::scenes::{Scene, Scenes};
use crate::model::eval::Evaluated;
use crate::output::picture::Highlight;
use crate::output::reasoning::{MOST_TURNS, conditions};
use crate::solver::{Outcome, Reason, State};
use crate::source::wording::printable;

struct Frame<'a> {
    name: String,
    grounds: Vec<String>,
    state: &'a State,
    highlights: Vec<(Highlight, (i64, i64))>,
}

fn highlights(reasons: &[Reason]) -> impl Iterator<Item = (Highlight, (i64, i64))> {
    let shaded = reasons.iter().flat_map(|it| &it.shaded).map(|&it| (Highlight::Scope, it));
    shaded.chain(reasons.iter().flat_map(|it| &it.cells).map(|&it| (Highlight::Clue, it)))
}

pub fn frames(outcome: &Outcome, scenes: &mut Scenes) -> Evaluated<Vec<Json>> {
    let plain = |name: &str, state| Frame {
        name: name.to_owned(),
        grounds: Vec::new(),
        state,
        highlights: Vec::new(),
    };
    let mut all = vec![plain("start", &outcome.start)];
    if let Some(conflict) = &outcome.conflict {
        all[0].grounds =
            conditions(&conflict.reasons, MOST_TURNS).into_iter().map(|it| it.1).collect();
        let givens = conflict.places.iter().map(|&it| (Highlight::Clue, it));
        all[0].highlights = highlights(&conflict.reasons).chain(givens).collect();
    }
    for step in outcome.reasoning.iter().flat_map(|it| &it.steps) {
        let used = step.used.iter().map(|&it| (Highlight::Clue, it));
        let changed = step.changed.iter().map(|&it| (Highlight::Found, it));
        let highlights = highlights(&step.reasons).chain(used).chain(changed).collect();
        all.push(Frame {
            name: step.headline(),
            grounds: step.grounds(),
            state: &step.state,
            highlights,
        });
    }
    let certain = outcome.certain.as_ref().map(|it| plain("what is certain", it));
    all.extend(certain.or(outcome.answer.as_ref().map(|it| plain("answer", it))));
    let (mut frames, mut before, last) = (Vec::new(), Scene::default(), all.len() - 1);
    for (index, frame) in all.into_iter().enumerate() {
        if index < last && !scenes.has_room() {
            continue;
        }
        let scene = scenes.add_with(frame.state, &frame.highlights)?;
        frames.push(json!({
            "name": printable(&frame.name), "cost": null, "g": "0", "h": null, "reactions": [],
            "grounds": Vec::from_iter(frame.grounds.iter().map(|it| printable(it))),
            "change": scenes.change(&before, &scene, None),
        }));
        before = scene;
    }
    Ok(frames)
}
