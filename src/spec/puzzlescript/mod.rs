//! A PuzzleScript game as the tree of a puzzle file: a level with layers, moves that mark the
//! player, and reactions. Every node has the place of what it stands for in the game's text.

mod expansion;
mod game;
mod lines;
mod objects;
mod palettes;
mod rule;
mod translation;
mod turn;

use std::sync::Arc;

use super::tree::Node;
use crate::source::{Reported, Reporter, Source};

pub fn read(source: &Arc<Source>, reporter: &mut Reporter) -> Result<Node, Reported> {
    let game = game::Game::read(source, reporter)?;
    translation::translate(&game, reporter)
}
