//! A fill-in puzzle as clauses. The givens are no part of it, so a batch needs only one.

use std::sync::OnceLock;

use crate::constraints::Budget;
use crate::constraints::cover::Outline;
use crate::constraints::encode::{Encoder, Encoding, Lit, Sum};
use crate::constraints::linear::System;
use crate::model::Model;
use crate::search::limits::Abort;
use crate::source::{Code, Diagnostic};
use crate::task::ground::Conditions;
use crate::task::term::Term;

/// What a cell takes in the model, in the start as it is shown, and in the encoder.
const SLOT_BYTES: u64 = 160;

pub struct Problem {
    pub conditions: Conditions,
    /// Its assignments are the answers, and more if some conditions are too large to encode.
    pub answers: Encoding,
    /// What is to be as low as it can be, unless that is too large to encode.
    pub objective: Option<Sum>,
    /// Its assignments are the fillings on which the goal faults, if there can be any.
    pub faults: Option<Encoding>,
    /// The same as sums and `distinct`, if that is all that it has.
    pub system: Option<System>,
    outline: OnceLock<Outline>,
}

/// An encoder for terms of a fill-in puzzle. A variable without `unknown` is a constant to it.
pub fn encoder<'a>(
    model: &Model,
    conditions: &'a Conditions,
    roots: impl IntoIterator<Item = Term>,
    budget: &'a Budget<'a>,
) -> Encoder<'a> {
    let mut fixed = vec![None; model.slot_count()];
    model.constants().for_each(|(slot, code)| fixed[slot] = Some(code));
    Encoder::new(&conditions.terms, roots, &conditions.variables, |slot| fixed[slot], budget)
}

impl Problem {
    pub fn new<'a>(model: &Model, budget: &'a Budget<'a>) -> Result<Problem, Abort<Diagnostic>> {
        let conditions = Conditions::new(model);
        budget.keep(conditions.terms.bytes() + SLOT_BYTES * model.slot_count() as u64)?;
        budget.look()?;
        let roots = conditions.required.iter().copied().chain(conditions.objective);
        let mut whole = encoder(model, &conditions, roots, budget);
        conditions.required.iter().for_each(|&term| whole.require(Lit::TRUE, term));
        let objective = conditions.objective.zip(model.goal.objective.as_ref());
        let objective = objective.and_then(|(term, written)| whole.sum([(term, written.sign())]));
        let answers = whole.finish()?;
        let faults = (conditions.fault != Term::FALSE).then(|| {
            let mut faulty = encoder(model, &conditions, [conditions.fault], budget);
            faulty.require(Lit::TRUE, conditions.fault);
            faulty.finish()
        });
        let faults = faults.transpose()?;
        let written = model.goal.objective.as_ref();
        let is_whole = written.is_some() == objective.is_some();
        let system =
            System::new(&conditions, written.map_or(1, |it| it.sign())).filter(|_| is_whole);
        Ok(Problem { conditions, answers, objective, faults, system, outline: OnceLock::new() })
    }

    /// Whether the clauses say all that the goal does.
    pub fn is_complete(&self) -> bool {
        self.conditions.too_large.is_empty()
    }

    /// A warning for each part of the goal that only the evaluator can work out.
    pub fn warnings(&self, model: &Model) -> Vec<Diagnostic> {
        let objective = model.goal.objective.as_ref().filter(|_| self.objective.is_none());
        let objective = objective.map(|it| ("objective", &it.function.body.span));
        let conditions = self.conditions.too_large.iter().map(|span| ("condition", span));
        Vec::from_iter(conditions.chain(objective).map(|(part, span)| {
            Diagnostic::warning(
                Code::Interpreted,
                format!("this {part} is too large for the solver"),
            )
            .at(span, "it cannot be written as clauses")
            .help("the evaluator tries it on each filling that meets the others, which may be slow")
        }))
    }

    pub(super) fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::new(&self.conditions))
    }
}
