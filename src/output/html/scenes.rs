//! The pictures of many states, as one table of shapes that they share.

use indexmap::IndexSet;
use serde_json::{Value as Json, json};

use crate::model::eval::Evaluated;
use crate::output::picture::{Bounds, Highlight, Picture, Shape, UNIT, route};
use crate::solver::{State, Step};

/// Shapes in the table, and shapes worked out in all.
const MOST_SHAPES: usize = 300_000;
const MOST_WORK: usize = 5_000_000;

/// A state, as the numbers of its shapes.
#[derive(Default)]
pub struct Scene(pub IndexSet<usize>);

pub struct Scenes<'a> {
    pub picture: Picture<'a>,
    shapes: IndexSet<Shape>,
    work: usize,
}

impl<'a> Scenes<'a> {
    pub fn new(picture: Picture<'a>) -> Self {
        Scenes { picture, shapes: IndexSet::new(), work: 0 }
    }

    /// Whether a browser could take more.
    pub fn has_room(&self) -> bool {
        self.shapes.len() < MOST_SHAPES && self.work < MOST_WORK
    }

    pub fn add(&mut self, state: &State) -> Evaluated<Scene> {
        self.add_with(state, &[])
    }

    pub fn add_with(
        &mut self,
        state: &State,
        highlights: &[(Highlight, (i64, i64))],
    ) -> Evaluated<Scene> {
        let mut items = self.picture.items(state)?;
        items.extend(self.picture.highlighted(highlights));
        self.work += items.iter().map(|it| 1 + it.cells.len() / 8).sum::<usize>();
        Ok(Scene(items.iter().map(|item| self.shapes.insert_full(Shape::of(item)).0).collect()))
    }

    fn walker(&self, scene: &Scene) -> Option<[i64; 2]> {
        scene.0.iter().map(|&id| &self.shapes[id]).find(|it| it.walks).map(|it| it.at)
    }

    /// The shapes that a step takes away and those that it adds, and where it takes the walker.
    pub fn change(&self, before: &Scene, after: &Scene, step: Option<&Step>) -> Json {
        let via = self.walker(after).map(|to| match self.walker(before).zip(step) {
            Some((from, step)) => route(from, &step.path, to),
            None => vec![to],
        });
        json!({
            "gone": before.0.difference(&after.0).collect::<Vec<_>>(),
            "added": after.0.difference(&before.0).collect::<Vec<_>>(),
            "via": via.unwrap_or_default(),
        })
    }

    /// `expanded` has the cell of each expansion. Only the first at a cell is shown.
    pub fn to_json(&self, expanded: &[(i64, i64)]) -> Json {
        let Picture { titles, fixed, scale, surface, .. } = &self.picture;
        let fixed: Vec<_> = fixed.iter().map(Shape::of).collect();
        let mut bounds = vec![Bounds::NONE; titles.len()];
        for shape in fixed.iter().chain(&self.shapes) {
            bounds[shape.panel] = bounds[shape.panel].union(shape.bounds);
        }
        let panels =
            titles.iter().zip(bounds).map(|(title, it)| json!({"title": title, "view": it.view()}));
        let scale = *scale as i64;
        let turns = (0..).zip(expanded).map(|(turn, (row, col))| [row / scale, col / scale, turn]);
        let mut turns: Vec<_> = turns.collect();
        turns.sort_unstable();
        turns.dedup_by_key(|&mut [row, col, _]| [row, col]);
        json!({
            "unit": UNIT, "scale": scale, "surface": surface, "panels": panels.collect::<Vec<_>>(),
            "fixed": fixed, "shapes": self.shapes, "expanded": turns,
        })
    }
}
