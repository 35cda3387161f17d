//! A game in progress, as the playground's scripts want it.

use serde_json::json;

use super::scenes::{Scene, Scenes};
use crate::output::json;
use crate::output::picture::Picture;
use crate::solver::{Puzzle, on_large_stack};
use crate::source::Error;
use crate::source::wording::printable;
use crate::study::Game;

const MOST_MOVES: usize = 2000;

impl Puzzle {
    /// The picture of the start, in the layout of [`Game::to_page_data`] but with no moves, which a
    /// fill-in puzzle has too.
    pub fn to_page_data(&self) -> Result<String, Error> {
        self.worksheet()?.to_page_data()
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
            if scenery.display.layers.iter().any(|it| it.left_by.is_some()) {
                self.made().try_for_each(|(before, name)| scenes.picture.follow(&before, name))?;
            }
            let now = scenes.add(&state)?;
            let mut moves = Vec::new();
            for choice in choices.iter().take(MOST_MOVES) {
                if scenes.has_room() {
                    let (step, next) = (&choice.step, scenes.add(&choice.step.state)?);
                    let change = scenes.change(&now, &next, Some(step));
                    let cost = scenery.signed(step.cost);
                    let first =
                        choice.first_effect.as_ref().map(|it| scenes.add(it)).transpose()?;
                    let first = first.map(|it| scenes.change(&now, &it, None));
                    moves.push(json!({
                        "name": printable(&step.name), "cost": cost, "change": change, "first": first,
                    }));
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
