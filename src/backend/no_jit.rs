//! Stands in for `jit` where there can be no machine code.

use super::plan::Plan;
use crate::search::space::{DepthFirst, Searched};
use crate::task::Task;
use crate::task::layout::Layout;

pub enum Native {}

pub enum Draft {}

impl Draft {
    pub fn new(_: &Task, _: &Layout, _: &Plan, _: bool) -> Option<Draft> {
        None
    }

    pub fn live_blocks(&self) -> u64 {
        match *self {}
    }

    pub fn bytes(&self) -> u64 {
        match *self {}
    }

    pub fn compile(self) -> Option<Native> {
        match self {}
    }
}

impl Native {
    pub fn run(&self, _: usize, _: &[u64], _: &[i64], _: u64, _: &mut [u64]) -> u64 {
        match *self {}
    }

    pub fn depth_first(&self, _: DepthFirst, _: &[i64], _: &mut Vec<u64>) -> Option<Searched> {
        match *self {}
    }
}
