//! The plain evaluator, as a space for the engine. It is what the back ends must agree with.

use super::supplied;
use crate::heuristics::Heuristic;
use crate::lang::expr::Function;
use crate::model::play::Interpreter;
use crate::model::{Declared, Model, Role, State};
use crate::search::resolution::Resolution;
use crate::search::space::{FORBIDDEN, Failure, Space, Successors};
use crate::source::Diagnostic;
use crate::strategy::Estimator;
use crate::task::ground::variables;
use crate::task::layout::Layout;
use crate::task::term::{Node, Terms};
use crate::task::{Formula, Rewriter, Substitution};

pub struct Interpreted<'a> {
    interpreter: Interpreter<'a>,
    normaliser: Interpreter<'a>,
    layout: &'a Layout,
    estimator: &'a Estimator,
    /// The estimator's derived part, once it has been needed.
    derived: Option<Formula>,
}

/// The expression of one of an estimator's `formulas`, unless it is a function that was supplied.
pub fn formula(model: &Model, index: usize) -> Option<&Function> {
    match &model.heuristics[index] {
        Declared::Formula(function) => Some(function),
        _ => None,
    }
}

/// What one of an estimator's `formulas` gives, in the model's units.
pub fn own_estimate(
    interpreter: &mut Interpreter,
    index: usize,
    state: &State,
) -> Result<u64, Diagnostic> {
    let model = interpreter.model;
    match &model.heuristics[index] {
        Declared::Formula(function) => {
            Ok(model.scale.estimate(&interpreter.evaluate(function, Vec::new(), state)?))
        }
        Declared::Supplied(function, span) => supplied::estimate(model, function, span, state),
        _ => unreachable!("the index is a formula's"),
    }
}

impl<'a> Interpreted<'a> {
    pub fn new(model: &'a Model, layout: &'a Layout, estimator: &'a Estimator) -> Self {
        let [interpreter, normaliser] = [(); 2].map(|()| Interpreter::new(model));
        Interpreted { interpreter, normaliser, layout, estimator, derived: None }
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

    fn resolution(&self) -> Option<Resolution> {
        self.interpreter.model.scale.resolution()
    }

    fn is_goal(&mut self, state: &[u64]) -> Result<bool, Diagnostic> {
        self.interpreter.is_goal(&self.unpack(state))
    }

    fn estimate(&mut self, packed: &[u64]) -> Result<u64, Diagnostic> {
        let (model, state) = (self.interpreter.model, self.unpack(packed));
        if self.interpreter.is_avoided(&state)? {
            return Ok(FORBIDDEN);
        }
        let derived = self.derived.get_or_insert_with(|| {
            let mut terms = Terms::new(&variables(model));
            let term = self.estimator.derived.term(&mut terms);
            let mut params = Substitution::default();
            for (index, &value) in model.runtime_params.iter().enumerate() {
                params.insert(terms.intern(Node::Param(index)), terms.int(value));
            }
            let term = params.rewrite(&mut terms, term);
            Formula::new(terms, term)
        });
        let derived = derived.value(&self.layout.codes(packed)) as u64;
        self.estimator.formulas.iter().try_fold(derived, |greatest, &index| {
            Ok(greatest.max(own_estimate(&mut self.interpreter, index, &state)?))
        })
    }

    fn expand(
        &mut self,
        state: &[u64],
        _: u64,
        out: &mut Successors,
    ) -> Result<(), Failure<Diagnostic>> {
        let (model, layout, mut room) = (self.interpreter.model, self.layout, Ok(()));
        out.clear();
        let each = self.interpreter.each_move(&self.unpack(state), &mut |next| {
            if next.restarts {
                return true;
            }
            let operator = model.first_move(next.id.rule) + next.id.index;
            let searched = self.normaliser.normalised(Role::Unshown, next.state);
            room = searched.map_err(Failure::Fault).and_then(|searched| {
                let packed = layout.pack(model, &searched);
                // A move may change only what the search leaves out.
                if model.projection.is_some() && packed == state {
                    return Ok(());
                }
                Ok(out.push(operator, next.cost, &packed)?)
            });
            room.is_ok()
        });
        each.map_err(Failure::Fault).and(room)
    }
}
