//! The two back ends, as spaces for the engine.

use super::reuse::Kit;
use crate::heuristics::Heuristic;
use crate::model::play::Interpreter;
use crate::model::{Model, Role, State};
use crate::native::Compiled;
use crate::search::grain::Grain;
use crate::search::space::{Dive, Dived, FORBIDDEN, Failure, NOT_ESTIMATED, Space, Successors};
use crate::source::Diagnostic;
use crate::task::layout::Layout;

pub struct Interpreted<'a> {
    interpreter: Interpreter<'a>,
    normaliser: Interpreter<'a>,
    layout: &'a Layout,
    heuristic: &'a Heuristic,
}

impl<'a> Interpreted<'a> {
    pub fn new(model: &'a Model, layout: &'a Layout, heuristic: &'a Heuristic) -> Self {
        Interpreted {
            interpreter: Interpreter::new(model),
            normaliser: Interpreter::new(model),
            layout,
            heuristic,
        }
    }

    fn unpack(&self, state: &[u64]) -> State {
        self.layout.unpack(self.interpreter.model, state)
    }
}

impl Space for Interpreted<'_> {
    type Fault = Diagnostic;

    fn width(&self) -> usize {
        self.layout.width()
    }

    fn state_bits(&self) -> u32 {
        self.layout.bits
    }

    #[inline(never)]
    fn is_goal(&mut self, state: &[u64]) -> Result<bool, Diagnostic> {
        self.interpreter.is_goal(&self.unpack(state))
    }

    #[inline(never)]
    fn estimate(&mut self, state: &[u64]) -> Result<u64, Diagnostic> {
        let state = self.unpack(state);
        if self.interpreter.is_avoided(&state)? {
            return Ok(FORBIDDEN);
        }
        self.heuristic.estimate(&mut self.interpreter, &state)
    }

    #[inline(never)]
    fn expand(
        &mut self,
        state: &[u64],
        _: u64,
        out: &mut Successors,
    ) -> Result<(), Failure<Diagnostic>> {
        let (model, layout, mut room) = (self.interpreter.model, self.layout, Ok(()));
        out.clear();
        let each = self.interpreter.each_move(&self.unpack(state), &mut |next| {
            room = self
                .normaliser
                .normalised(Role::Unshown, next.state)
                .map_err(Failure::Fault)
                .and_then(|state| {
                    Ok(out.push(next.cost, NOT_ESTIMATED, &layout.pack(model, &state))?)
                });
            room.is_ok()
        });
        each.map_err(Failure::Fault).and(room)
    }
}

/// Native code, if there is any, with the plain evaluator behind it. Generated code only notices
/// a fault; the evaluator then meets it again, and explains it.
pub struct Rules<'a> {
    code: Option<&'a Compiled>,
    runtime_params: &'a [i64],
    plain: Interpreted<'a>,
    records: Vec<u64>,
}

impl<'a> Rules<'a> {
    pub fn new(model: &'a Model, kit: &'a Kit) -> Self {
        Rules {
            code: kit.code.as_ref(),
            runtime_params: &model.runtime_params,
            records: Vec::new(),
            plain: Interpreted::new(model, &kit.layout, &kit.heuristic),
        }
    }
}

impl Space for Rules<'_> {
    type Fault = Diagnostic;

    fn width(&self) -> usize {
        self.plain.width()
    }

    fn state_bits(&self) -> u32 {
        self.plain.state_bits()
    }

    fn grain(&self) -> Option<Grain> {
        self.plain.interpreter.model.scale.grain()
    }

    #[inline]
    fn is_goal(&mut self, state: &[u64]) -> Result<bool, Diagnostic> {
        self.code
            .and_then(|code| code.is_goal(state, self.runtime_params))
            .map_or_else(|| self.plain.is_goal(state), Ok)
    }

    #[inline]
    fn estimate(&mut self, state: &[u64]) -> Result<u64, Diagnostic> {
        self.code
            .and_then(|code| code.estimate(state, self.runtime_params))
            .map_or_else(|| self.plain.estimate(state), Ok)
    }

    fn dive(&mut self, dive: Dive) -> Option<Dived> {
        self.code?.dive(dive, self.runtime_params, &mut self.records)
    }

    #[inline]
    fn expand(
        &mut self,
        state: &[u64],
        estimate: u64,
        out: &mut Successors,
    ) -> Result<(), Failure<Diagnostic>> {
        match self.code.and_then(|code| code.expand(state, self.runtime_params, estimate, out)) {
            Some(result) => Ok(result?),
            None => self.plain.expand(state, estimate, out),
        }
    }
}
