//! A game in progress, as the playground's scripts want it.

use serde_json::json;

use super::scenes::{Scene, Scenes};
use crate::output::json;
use crate::output::picture::Picture;
use crate::solver::{Options, Puzzle, Scenery, State, on_large_stack};
use crate::source::Error;
use crate::source::wording::printable;
use crate::study::Game;

const MOST_MOVES: usize = 2000;

impl Puzzle {
    /// The picture of the start, in the layout of [`Game::to_page_data`] but with no moves, which a
    /// fill-in puzzle has too.
    pub fn to_page_data(&self) -> Result<String, Error> {
        on_large_stack(|| {
            let (model, _) = self.any_model(&Options::default())?;
            let (scenery, start) = (Scenery::of(&model), State::of_start(&model));
            let mut scenes = Scenes::new(Picture::new(&scenery, &[&start], &[])?);
            let now = scenes.add(&start)?;
            Ok(json::line(&json!({
                "title": printable(self.name()), "description": scenery.description,
                "picture": scenes.to_json(&[]), "now": scenes.change(&Scene::default(), &now, None),
                "label": scenery.label(&start), "moves": [], "moveCount": 0, "total": "0", "length": 0,
                "isScored": scenery.is_scored, "isSolved": false, "isFillIn": self.is_fill_in(),
            })))
        })
    }
}

impl Game {
    /// The picture of the state and of each of its [`moves`](Self::moves), for the scripts of the
    /// playground. Its layout may change with them.
    pub fn to_page_data(&self) -> Result<String, Error> {
        let is_solved = self.why_unsolved()?.is_none();
        let choices = self.moves()?;
        on_large_stack(|| {
            let (scenery, start, state) = (&self.scenery, self.start(), self.state());
            let mut scenes = Scenes::new(Picture::new(scenery, &[&start], &[])?);
            let now = scenes.add(&state)?;
            let mut moves = Vec::new();
            for choice in choices.iter().take(MOST_MOVES) {
                if scenes.has_room() {
                    let (step, next) = (&choice.step, scenes.add(&choice.step.state)?);
                    let change = scenes.change(&now, &next, Some(step));
                    let cost = scenery.signed(step.cost);
                    moves.push(
                        json!({"name": printable(&step.name), "cost": cost, "change": change}),
                    );
                }
            }
            Ok(json::line(&json!({
                "title": printable(self.puzzle()), "description": scenery.description,
                "picture": scenes.to_json(&[]), "now": scenes.change(&Scene::default(), &now, None),
                "label": scenery.label(&state), "moves": moves, "moveCount": choices.len(),
                "total": scenery.signed(self.cost()), "length": self.length(),
                "isScored": scenery.is_scored, "isSolved": is_solved,
            })))
        })
    }
}
