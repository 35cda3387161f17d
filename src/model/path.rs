//! The path that a move walks, for pictures and for solutions that are written as steps.

use foldhash::HashSet;

use super::eval::{self, Evaluated, Evaluator, Memo};
use super::play::MoveId;
use super::{Model, State};
use crate::lang::expr::Expr;
use crate::lang::value::Value;

/// A cell, or a direction.
pub type Cell = (i64, i64);

/// A walk in one state.
pub struct Leeway {
    pub from: Cell,
    pub to: Cell,
    pub over: HashSet<Cell>,
}

/// Works out the paths of moves.
pub struct Paths<'m> {
    model: &'m Model,
    constants: Memo,
}

impl<'m> Paths<'m> {
    pub fn new(model: &'m Model) -> Self {
        Paths { model, constants: Memo::default() }
    }

    /// The directions of a shortest way to make a legal move. There are none if it has no path.
    pub fn steps(&mut self, id: MoveId, state: &State) -> Evaluated<Vec<Cell>> {
        let Some(path) = &self.model.rules[id.rule].path else { return Ok(Vec::new()) };
        let route = path.walk.as_ref().map(|walk| &walk.route);
        Ok(self.cells([route, path.then.as_ref()], id, state)?.concat())
    }

    /// Every way to make it: any walk within the leeway, and then these directions.
    pub fn ways(&mut self, id: MoveId, state: &State) -> Evaluated<(Option<Leeway>, Vec<Cell>)> {
        let path = self.model.rules[id.rule].path.as_ref();
        let walk = path.and_then(|path| path.walk.as_ref());
        let parts = [
            walk.map(|walk| &walk.from),
            walk.map(|walk| &walk.to),
            walk.map(|walk| &walk.over),
            path.and_then(|path| path.then.as_ref()),
        ];
        let [from, to, over, then] = self.cells(parts, id, state)?;
        let leeway =
            walk.map(|_| Leeway { from: from[0], to: to[0], over: over.into_iter().collect() });
        Ok((leeway, then))
    }

    /// The cells that each part of a move comes to.
    fn cells<const N: usize>(
        &mut self,
        parts: [Option<&Expr>; N],
        id: MoveId,
        state: &State,
    ) -> Evaluated<[Vec<Cell>; N]> {
        let rule = &self.model.rules[id.rule];
        let mut evaluator = Evaluator::new(&self.model.symbols, state, &mut self.constants);
        let (mut frame, mut all) = (eval::frame(rule.frame_size), [const { Vec::new() }; N]);
        rule.bind(id.index, &mut frame);
        for (part, cells) in parts.into_iter().zip(&mut all) {
            let value = part.map(|part| evaluator.eval(part, &mut frame)).transpose()?;
            cells.extend(value.iter().flat_map(Value::cells).map(|it| it.cell()));
        }
        Ok(all)
    }
}
