//! A state as a picture: the layers of `[display]`, and the usual look of whatever they leave out.
//! The page, `--svg` and the terminal all draw these items.

mod canvas;
mod item;
mod layers;
mod level;
mod palette;
mod print;
mod scene;
mod shape;
mod svg;
mod terrain;
mod variables;

pub use canvas::to_lines;
pub use print::for_print;
pub use scene::{Highlight, Picture};
pub use shape::{Bounds, Shape, UNIT, route};
pub use svg::escaped;
