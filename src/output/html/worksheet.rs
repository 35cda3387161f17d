//! A fill-in puzzle in progress, as the playground's scripts want it.

use serde_json::{Value as Json, json};

use super::scenes::{Scene, Scenes};
use crate::lang::value::Value;
use crate::output::json;
use crate::output::picture::{Picture, Shape};
use crate::output::reasoning::{MOST_TURNS, conditions};
use crate::solver::{Outcome, on_large_stack};
use crate::source::Error;
use crate::source::wording::printable;
use crate::study::{Marking, Worksheet, choices, is_drawn};

/// The values of a cell for which the picture is asked where they go, if they go to different places.
const MOST_PLACED: usize = 64;

impl Worksheet {
    /// The picture, in the layout of [`Game::to_page_data`](crate::study::Game::to_page_data) but with no moves.
    pub fn to_page_data(&self) -> Result<String, Error> {
        let marking = self.marking()?;
        on_large_stack(|| {
            let (scenery, state) = (&self.scenery, self.state());
            let mut scenes = Scenes::new(Picture::new(scenery, &[&self.state_with(&[])], &[])?);
            let now = scenes.add(&state)?;
            Ok(json::line(&json!({
                "title": printable(&self.model.name), "description": scenery.description,
                "picture": scenes.to_json(&[]), "now": scenes.change(&Scene::default(), &now, None),
                "label": scenery.label(&state), "moves": [], "moveCount": 0, "total": "0", "length": 0,
                "isScored": scenery.is_scored, "isFillIn": self.model.variables.iter().any(|it| it.unknown.is_some()),
                "isSolved": marking == Marking::Right, "isWrong": marking == Marking::Wrong,
                "hasObjective": self.model.goal.objective.is_some(),
            })))
        })
    }

    /// The cells to fill in, with their values and where the picture has them. Its layout may change with the scripts.
    pub fn cells_to_page_data(&self) -> Result<String, Error> {
        on_large_stack(|| {
            let (model, start) = (&self.model, self.state_with(&[]));
            let mut picture = Picture::new(&self.scenery, &[&start], &[])?;
            let before = foldhash::HashSet::from_iter(picture.items(&start)?.iter().map(Shape::of));
            let (mut variables, mut cells) = (Vec::new(), Vec::new());
            for variable in model.variables.iter().filter(|it| it.unknown.is_some()) {
                let values = choices(variable);
                for &(slot, _) in self.entries.iter().filter(|it| variable.slots().contains(&it.0))
                {
                    let mut spots_of = |value: &Value| {
                        // A layer may fault on a value that no answer has.
                        let items = picture.items(&self.state_with(&[(slot, value.clone())]));
                        let shapes = items.iter().flatten().map(Shape::of);
                        spots(shapes.filter(|it| !before.contains(it)).collect(), &before)
                    };
                    let mut placed = Vec::from_iter(values.iter().take(2).map(&mut spots_of));
                    let places =
                        Vec::from_iter(placed.iter().filter_map(|it| Some(it.first()?.at)));
                    let is_spread = !is_drawn(variable) && places.first() != places.last();
                    if is_spread {
                        placed.extend(values.iter().take(MOST_PLACED).skip(2).map(spots_of));
                    }
                    let spot = |it: &Shape| json!({"panel": it.panel, "bounds": it.bounds});
                    let placed = placed.iter().map(|all| all.iter().map(spot).collect::<Json>());
                    cells.push(json!({
                        "name": variable.cell_name(slot - variable.first_slot), "variable": variables.len(),
                        "spots": placed.collect::<Json>(), "isSpread": is_spread,
                    }));
                }
                let shown = values.iter().map(|it| model.symbols.show(it, variable.ty.of_cell()));
                variables
                    .push(json!({"values": Vec::from_iter(shown), "isDrawn": is_drawn(variable)}));
            }
            Ok(json::line(&json!({"variables": variables, "cells": cells})))
        })
    }
}

/// Where an entry shows. If it brings a new text, the shapes that only change colour do not count.
fn spots(mut added: Vec<Shape>, before: &foldhash::HashSet<Shape>) -> Vec<Shape> {
    let has_new_text = |new: &Shape| {
        !new.text.is_empty() && !before.iter().any(|old| old.at == new.at && old.text == new.text)
    };
    if added.iter().any(has_new_text) {
        added.retain(has_new_text);
    }
    added
}

impl Outcome {
    /// For the outcome of a [`Worksheet`]: the steps up to the first that fills a cell, or else its
    /// conflict. Its layout may change with the playground's scripts.
    pub fn hint_to_page_data(&self) -> String {
        let steps = self.reasoning.as_ref().map_or(&[][..], |it| &it.steps);
        let steps =
            &steps[..steps.iter().position(|it| !it.filled.is_empty()).map_or(0, |it| it + 1)];
        let (reasons, named) = match (steps.last(), &self.conflict) {
            (Some(step), _) => (&step.reasons[..], &step.filled[..]),
            (_, Some(conflict)) => (&conflict.reasons[..], &conflict.givens[..]),
            _ => Default::default(),
        };
        let lines = steps.iter().map(|it| [vec![it.headline()], it.grounds()].concat().join(", "));
        let broken = conditions(reasons, MOST_TURNS).into_iter().filter(|_| steps.is_empty());
        let lines = lines.chain(broken.map(|it| it.1)).map(|it| printable(&it).into_owned());
        json::line(&json!({
            "isWrong": self.status == crate::search::Status::Unsolvable,
            "headline": self.headline(), "isStopped": self.lower_bound.is_some(),
            "lines": Vec::from_iter(lines),
            "cells": Vec::from_iter(named.iter().map(|it| &it.0)),
            "clues": Vec::from_iter(reasons.iter().flat_map(|it| &it.cells)),
        }))
    }
}
