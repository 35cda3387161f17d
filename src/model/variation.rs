//! A board that `generate` may vary.

use crate::spec::board::Shape;

/// Values are known by their numbers.
#[derive(Clone)]
pub struct Variation {
    /// The param or the variable.
    pub name: String,
    pub shape: Shape,
    /// What each cell holds now.
    pub cells: Vec<usize>,
    /// Each value as it prints, as the board draws it, and whether it is a wall.
    pub values: Vec<String>,
    pub signs: Vec<String>,
    pub walls: Vec<bool>,
    /// Whether the signs are written without spaces.
    pub is_tight: bool,
    /// Whether all the cells that hold one value are one piece, as for a `slide`.
    pub has_blocks: bool,
    /// The cells that may change, if the file says.
    pub places: Option<Vec<usize>>,
    /// If the file says what those may hold, it is the values below this number.
    pub choices: Option<usize>,
    pub blank: Option<usize>,
}

impl Variation {
    /// The name, and the text that gives it these cells.
    pub fn setting(&self, cells: &[usize]) -> (String, String) {
        let row = |row: &[usize]| {
            let signs = Vec::from_iter(row.iter().map(|&it| &*self.signs[it]));
            signs.join(if self.is_tight { "" } else { " " })
        };
        (self.name.clone(), Vec::from_iter(cells.chunks(self.shape.width()).map(row)).join("/"))
    }

    /// `(2, 3)` in a grid, or `7` in a list.
    pub fn place_name(&self, place: usize) -> String {
        match self.shape {
            Shape::Grid(_, cols) => format!("({}, {})", place / cols, place % cols),
            _ => place.to_string(),
        }
    }
}
