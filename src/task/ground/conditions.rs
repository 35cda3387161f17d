//! The goal of a fill-in puzzle as terms without loops, for a solver of constraints.

use std::sync::Arc;

use super::pigeonholes;
use super::specialise::{Cache, Effort, Specialiser, Turn};
use super::states::variables;
use crate::lang::expr::{Expr, Function, Kind, Op};
use crate::lang::value::Value;
use crate::model::{Condition, Model};
use crate::source::Span;
use crate::task::term::{Term, Terms};
use crate::task::{Fallible, Variable};

/// Every loop is written out.
pub const UNROLLING: Effort = Effort {
    longest_unrolled: 1 << 20,
    longest_unrolled_statement: 1 << 20,
    terms: MOST_TERMS,
    steps: 100_000_000,
};
const MOST_TERMS: usize = 3_000_000;

pub struct Conditions {
    pub variables: Arc<[Variable]>,
    pub terms: Terms,
    /// What must be true.
    pub required: Vec<Term>,
    /// The conditions that are not among those.
    pub too_large: Vec<Span>,
    /// `None` if there is none, or if it is too large.
    pub objective: Option<Term>,
    /// True wherever the evaluator would stop at a fault in any of these.
    pub fault: Term,
}

/// A piece of the goal that a message can point at.
#[derive(Clone)]
pub struct Part {
    /// The name of the condition that it is a piece of.
    pub name: Option<String>,
    pub span: Span,
    pub turn: Turn,
    pub is_one_of_several: bool,
}

/// The operands of the `and`s at the top of a condition, each as a function of its own.
fn conjuncts(whole: &Function) -> Vec<Function> {
    let (mut found, mut waiting): (_, Vec<&Expr>) = (Vec::new(), vec![&whole.body]);
    while let Some(part) = waiting.pop() {
        match &part.kind {
            Kind::If([a, b, no]) if matches!(no.kind, Kind::Constant(Value::Bool(false))) => {
                waiting.extend([b, a])
            }
            Kind::Apply(Op::Alias, of) => waiting.push(&of[0]),
            _ => found.push(Function { body: Arc::clone(part), ..*whole }),
        }
    }
    found
}

struct Grounder<'a> {
    model: &'a Model,
    conditions: Conditions,
    cache: Cache,
}

impl<'a> Grounder<'a> {
    /// It begins with the cells that the goal names, if there are any.
    fn new(model: &'a Model) -> Self {
        let variables = variables(model);
        let mut terms = Terms::new(&variables);
        let cells = model.goal.cells.iter().fold(Term::TRUE, |so_far, &(slot, code)| {
            let matches = terms.holds(slot, code);
            terms.and(so_far, matches)
        });
        let (required, too_large) = (vec![cells], Vec::new());
        let conditions = Conditions {
            variables,
            terms,
            required,
            too_large,
            objective: None,
            fault: Term::FALSE,
        };
        Grounder { model, conditions, cache: Cache::for_constraints() }
    }

    fn attempt<T>(&mut self, build: impl FnOnce(&mut Specialiser) -> T) -> Option<(T, Term)> {
        let terms = &mut self.conditions.terms;
        // What a failed attempt has made stays, but leaves room for the small conditions after it.
        let room = MOST_TERMS.min((MOST_TERMS + MOST_TERMS / 3).saturating_sub(terms.len()));
        // Just past the memory limit is enough for whoever asked to see that it was met.
        let affordable = self
            .model
            .stop
            .limits
            .memory
            .map_or(u64::MAX, |it| it.saturating_sub(terms.bytes()) / Terms::BYTES_EACH + 1);
        let effort = Effort { terms: affordable.min(room as u64) as usize, ..UNROLLING };
        let mut specialiser = Specialiser::new(self.model, terms, &mut self.cache, effort);
        Some(specialiser.apart(build)).filter(|_| !specialiser.gave_up())
    }
}

impl Conditions {
    pub fn new(model: &Model) -> Conditions {
        let mut grounder = Grounder::new(model);
        let mut each = vec![Fallible::safe(grounder.conditions.required[0])];
        for part in model.goal.conditions.iter().flat_map(|it| conjuncts(&it.function)) {
            match grounder.attempt(|it| it.condition(&part)) {
                Some((value, fault)) => each.push(Fallible { value, fault }),
                None => grounder.conditions.too_large.push(part.body.span.clone()),
            }
        }
        let objective = model.goal.objective.as_ref();
        let objective =
            objective.and_then(|own| grounder.attempt(|it| it.condition(&own.function)));
        let terms = &mut grounder.conditions.terms;
        let fault = each.iter().rfold(objective.map_or(Term::FALSE, |it| it.1), |later, it| {
            let later = terms.and_given(it.value, later);
            terms.or(it.fault, later)
        });
        let mut required = Vec::from_iter(each.iter().map(|it| it.value));
        required.push(pigeonholes::implied(terms, &required));
        Conditions { required, objective: objective.map(|it| it.0), fault, ..grounder.conditions }
    }

    /// The same in the smallest pieces, each of which is false where it faults, and what each is.
    /// `None` if any is too large.
    pub fn in_parts(model: &Model) -> Option<(Conditions, Vec<Part>)> {
        let mut grounder = Grounder::new(model);
        let mut parts = vec![Part {
            name: None,
            span: model.goal.span.clone(),
            turn: Turn::default(),
            is_one_of_several: false,
        }];
        for Condition { name, function } in &model.goal.conditions {
            // A name is for the whole of what it names.
            let whole = || vec![Function { body: Arc::clone(&function.body), ..**function }];
            for piece in if name.is_some() { whole() } else { conjuncts(function) } {
                let turns = grounder.attempt(|it| it.turns(&piece))?.0;
                let is_one_of_several = turns.len() > 1;
                for (turn, term) in turns.into_iter().filter(|it| it.1 != Term::TRUE) {
                    grounder.conditions.required.push(term);
                    let (name, span) = (name.clone(), piece.body.span.clone());
                    parts.push(Part { name, span, turn, is_one_of_several });
                }
            }
        }
        Some((grounder.conditions, parts))
    }
}
