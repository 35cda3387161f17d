//! Heuristics: the file's own, and those derived from its rules.

mod manhattan;
mod misplaced;
mod tally;

use std::sync::Arc;

use crate::analysis::ground::{Fallible, Ground, TooLarge};
use crate::analysis::term::Term;
use crate::lang::expr::Function;
use crate::model::eval::Evaluated;
use crate::model::play::Referee;
use crate::model::{Model, State};
use crate::source::wording::{listing, suggest};
use crate::source::{Code, Diagnostic, Span};
use tally::Tally;

const BUILT_IN: [&str; 3] = ["zero", "misplaced", "manhattan"];

pub enum Heuristic {
    Zero,
    Declared(Arc<Function>),
    Derived(Tally),
}

/// The name of the heuristic to use when the run does not choose one.
pub fn default_name(model: &Model) -> Result<(&str, Option<&Span>), Diagnostic> {
    if let Some(name) = &model.default_heuristic {
        return Ok((&name.text, Some(&name.span)));
    }
    let mut declared = model.heuristics.iter();
    match (declared.next(), declared.next()) {
        (None, _) => Ok(("zero", None)),
        (Some((only, _)), None) => Ok((only, None)),
        (Some((name, first)), Some((_, second))) => {
            let message = format!(
                "it is not clear which heuristic to use: {}",
                listing(model.heuristics.keys())
            );
            Err(Diagnostic::new(Code::Ambiguous, message)
                .at(&first.body.span, "one is declared here")
                .at(&second.body.span, "and another here")
                .help(format!(
                    "add `heuristic = \"{name}\"` to `[search]`, or pass `--heuristic {name}`"
                )))
        }
    }
}

pub fn check_name<'a>(
    name: &str,
    asked_at: Option<&Span>,
    declared: impl Iterator<Item = &'a str> + Clone,
) -> Result<(), Diagnostic> {
    let known = declared.chain(BUILT_IN);
    if known.clone().any(|known| known == name) {
        return Ok(());
    }
    let error = Diagnostic::new(Code::UnknownName, format!("there is no heuristic `{name}`"))
        .at_if_known(asked_at, "unknown heuristic")
        .help(suggest(name, "heuristics", known));
    Err(match name.contains(['(', ' ']) {
        true => error.help("to use an expression, give it a name in `[heuristics]`"),
        false => error,
    })
}

impl Heuristic {
    /// The name has passed [`check_name`]. `asked_at` is where it is written, and `ground` gives the analysed rules.
    pub fn named<'g>(
        name: &str,
        asked_at: Option<&Span>,
        model: &Model,
        ground: impl FnOnce() -> Result<&'g mut Ground, TooLarge>,
    ) -> Result<Heuristic, Diagnostic> {
        if let Some(declared) = model.heuristics.get(name) {
            return Ok(Heuristic::Declared(Arc::clone(declared)));
        }
        let derive = match name {
            "zero" => return Ok(Heuristic::Zero),
            "misplaced" => misplaced::derive,
            _ => manhattan::derive,
        };
        let refusal = |why: &str| {
            let message = format!("`{name}` cannot be derived for this puzzle: {why}");
            Diagnostic::new(Code::Heuristic, message).at_if_known(asked_at, "asked for here")
        };
        let ground = ground().map_err(|TooLarge| refusal("its rules are too large to analyse"))?;
        derive(model, ground).map(Heuristic::Derived).map_err(|Obstacle { why, span, label }| {
            refusal(&why)
                .at(&span, label)
                .help("declare a heuristic in `[heuristics]`, or use `zero`")
        })
    }

    /// Whether it cannot overestimate, by construction.
    pub fn is_admissible(&self) -> bool {
        !matches!(self, Heuristic::Declared(_))
    }

    /// The estimate on the plain evaluator, in the model's units.
    pub fn estimate(&self, referee: &mut Referee, state: &State) -> Evaluated<u64> {
        let model = referee.model;
        Ok(match self {
            Heuristic::Zero => 0,
            Heuristic::Declared(function) => {
                model.scale.estimate(&referee.evaluate(function, Vec::new(), state)?)
            }
            Heuristic::Derived(tally) => tally.estimate(&model.encode(state).collect::<Vec<_>>()),
        })
    }

    pub fn term(&self, model: &Model, ground: &mut Ground) -> Result<Fallible, TooLarge> {
        match self {
            Heuristic::Zero => Ok(Fallible::safe(Term::ZERO)),
            Heuristic::Declared(function) => ground.estimate(model, function),
            Heuristic::Derived(tally) => Ok(Fallible::safe(tally.term(ground))),
        }
    }
}

/// Why a heuristic cannot be derived.
struct Obstacle {
    why: String,
    span: Span,
    label: &'static str,
}

/// The code that the goal requires of each slot, if it requires one.
fn goal_codes(model: &Model, ground: &Ground) -> Result<Vec<Option<u64>>, Obstacle> {
    let mut codes = vec![None; model.slot_count()];
    for (slot, code) in model.goal.cells.iter().copied().chain(ground.terms.pins(ground.goal.value))
    {
        codes[slot] = Some(code);
    }
    // A goal that no move can affect has folded away, and any estimate of it will do.
    if codes.iter().any(Option::is_some) || ground.terms.constant(ground.goal.value).is_some() {
        return Ok(codes);
    }
    let why = "its goal fixes no cell".to_owned();
    Err(Obstacle {
        why,
        span: model.goal.span.clone(),
        label: "give a board here, as `state.NAME`",
    })
}
