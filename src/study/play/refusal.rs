//! Says why a move is not legal, or a state not a goal.

use std::cmp::Reverse;
use std::sync::Arc;

use indexmap::IndexSet;

use super::blame::{Cause, causes, causes_of};
use super::position::{Position, folded, spelled};
use crate::lang::expr::Function;
use crate::lang::syntax::Piece;
use crate::lang::value::Value;
use crate::model::eval::{self, Evaluated, Evaluator, Memo};
use crate::model::play::{Interpreter, MoveId, Reacted, describe};
use crate::model::{Model, Rule, State};
use crate::reactions::turn::Ending;
use crate::source::wording::{closest, count, did_you_mean, listing, shortened};
use crate::source::{Code, Diagnostic, Span};
use crate::spec::MOVES_LEFT;

/// A move in a saved solution: its place, and its number from 1.
pub type Cited<'a> = Option<(&'a Span, usize)>;

/// Moves of one name that are compared, to explain the one that comes nearest to applying.
const MOST_TRIED: usize = 1000;

fn with_causes(error: Diagnostic, causes: Vec<Cause>) -> Diagnostic {
    causes.iter().fold(error, |error, (span, label)| error.at(span, label))
}

fn in_state(error: Diagnostic, model: &Model, state: &State) -> Diagnostic {
    error.help(format!("in the state {}", describe(model, state)))
}

/// For a `typed` name that no legal move has.
pub fn explain_refusal(
    model: &Model,
    now: &Position,
    typed: &str,
    cited: Cited,
) -> Evaluated<Diagnostic> {
    let error = |message: String| match cited {
        Some((span, number)) => {
            Diagnostic::new(Code::IllegalMove, format!("move {number}: {message}"))
                .at(span, "the first illegal move")
        }
        None => Diagnostic::new(Code::IllegalMove, message),
    };
    let (names, shown) = (now.names(&mut Interpreter::new(model)), shortened(typed, 100));
    if let Some(causes) = avoidance(model, &now.state)? {
        let error = error("no move is legal, because `[avoid]` rules out the start".to_owned());
        return Ok(in_state(with_causes(error, causes), model, &now.state));
    }
    let meant = spelled(typed, names.iter().map(|(_, name)| name.as_str()));
    let named: Vec<_> = names.iter().filter(|(_, name)| meant.contains(&name.as_str())).collect();
    let mut tried = Vec::new();
    for (id, _) in named.iter().take(MOST_TRIED) {
        tried.push((conditions_met(model, &now.state, *id)?, *id));
    }
    let Some((met, id)) = tried.into_iter().min_by_key(|(met, _)| Reverse(*met)) else {
        let error = error(format!("there is no move `{shown}` here"));
        return Ok(in_state(unknown(error, model, now, typed, &names)?, model, &now.state));
    };

    if let Some(counter) = move_counter(model).filter(|&it| now.state[it] == Value::Int(0)) {
        let error = error(format!("`{shown}` comes after the last move"));
        let error = error.at(
            &model.variables[counter].name.span,
            "these are used up, or `stop` has been played",
        );
        return Ok(in_state(error, model, &now.state));
    }
    let rule = &model.rules[id.rule];
    let mut error = match rule.guard.get(met) {
        Some(unmet) => {
            let causes = causes(model, &now.state, unmet, &mut frame(rule, id))?;
            with_causes(error(format!("`{shown}` does not apply")), causes)
        }
        None => match result(model, &now.state, id)? {
            Some(next) => {
                let error = error(format!("`{shown}` leads to a state that `[avoid]` rules out"));
                with_causes(error, avoidance(model, &next)?.unwrap_or_default())
                    .help(format!("it would lead to {}", describe(model, &next)))
            }
            None if let Some(Reacted {
                ending: ending @ (Ending::Cancelled | Ending::Endless),
                commander,
                ..
            }) = Interpreter::new(model).reacted(id, &now.state)? =>
            {
                let (message, label) = match ending {
                    Ending::Cancelled => (format!("a reaction cancels `{shown}`"), "this one"),
                    _ => (
                        format!("after `{shown}`, the turns never end"),
                        "this keeps asking for another",
                    ),
                };
                error(message).at_if_known(commander.as_ref(), label)
            }
            None => error(format!("`{shown}` would change nothing"))
                .at(&rule.span, "a move that changes nothing is dropped"),
        },
    };
    if named.len() > 1 {
        let all = count(named.len(), "move");
        error = error.help(format!("of {all} with this name, this comes nearest to being legal"));
        if met == 0 {
            error = error.help("a move that would run off the board is not among them");
        }
    }
    Ok(in_state(error, model, &now.state))
}

/// The variable that counts the moves down, if a score is maximised.
fn move_counter(model: &Model) -> Option<usize> {
    model.horizon.and(model.variables.iter().position(|it| it.name.text == MOVES_LEFT))
}

fn frame(rule: &Rule, id: MoveId) -> Vec<Value> {
    let mut frame = eval::frame(rule.frame_size);
    rule.bind(id.index, &mut frame);
    frame
}

/// How many of a move's conditions hold before one fails.
fn conditions_met(model: &Model, state: &State, id: MoveId) -> Evaluated<usize> {
    let (rule, mut constants) = (&model.rules[id.rule], Memo::default());
    let mut evaluator = Evaluator::new(&model.symbols, state, &mut constants);
    let mut frame = frame(rule, id);
    for (met, condition) in rule.guard.iter().enumerate() {
        if !evaluator.eval(condition, &mut frame)?.is_true() {
            return Ok(met);
        }
    }
    Ok(rule.guard.len())
}

fn result(model: &Model, state: &State, id: MoveId) -> Evaluated<Option<State>> {
    let mut found = None;
    Interpreter::new(model).each_move(state, &mut |next| {
        found = Some(next.state).filter(|_| next.id == id);
        found.is_none()
    })?;
    Ok(found)
}

/// Why `[avoid]` rules a state out, if it does.
fn avoidance(model: &Model, state: &State) -> Evaluated<Option<Vec<Cause>>> {
    let is_avoided = Interpreter::new(model).is_avoided(state)?;
    model
        .avoid
        .as_ref()
        .filter(|_| is_avoided)
        .map(|when| causes_of(model, state, when))
        .transpose()
}

fn unknown(
    mut error: Diagnostic,
    model: &Model,
    now: &Position,
    typed: &str,
    names: &[(MoveId, String)],
) -> Evaluated<Diagnostic> {
    let legal: IndexSet<_> =
        now.moves(&mut Interpreter::new(model))?.into_iter().map(|it| it.name).collect();
    if let Some(rule) = model.rules.iter().find(|rule| could_name(rule, typed, names, model)) {
        let label = "none of this rule's moves has that name here; \
            `for` may leave it out, or it may not fit on the board";
        error = error.at(&rule.span, label);
    } else if let Some(near) = closest(typed, names.iter().map(|(_, name)| name.as_str())) {
        error = error.help(did_you_mean(near));
    }
    Ok(error.help(match legal.len() {
        0 => "no move is legal here".to_owned(),
        1 => format!("the only legal move is {}", listing(&legal)),
        _ => format!("the legal moves are {}", listing(&legal)),
    }))
}

/// Whether every word of `typed` occurs in the rule's names or is a number, as in `5 up` at an edge.
fn could_name(rule: &Rule, typed: &str, names: &[(MoveId, String)], model: &Model) -> bool {
    let words = |name: &str| {
        let name = folded(name);
        let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        words.map(str::to_owned).collect::<Vec<_>>()
    };
    let own = names.iter().filter(|(id, _)| std::ptr::eq(&model.rules[id.rule], rule));
    let known: IndexSet<_> = own.flat_map(|(_, name)| words(name)).collect();
    let (typed, has_holes) =
        (words(typed), rule.name.iter().any(|it| !matches!(it, Piece::Text(_))));
    let has_fixed_words = rule.name.iter().all(|piece| match piece {
        Piece::Text(text) => words(text).iter().all(|word| typed.contains(word)),
        _ => true,
    });
    has_holes
        && has_fixed_words
        && typed.iter().any(|word| known.contains(word))
        && typed.iter().all(|word| known.contains(word) || word.parse::<u64>().is_ok())
}

/// `None` if the position is a goal. `cited` is the last move of a saved solution.
pub fn explain_goal(model: &Model, now: &Position, cited: Cited) -> Evaluated<Option<Diagnostic>> {
    let (state, goal) = (&now.state, &model.goal);
    let error = |message: &str| {
        let error = Diagnostic::new(Code::NotASolution, message);
        error.at_if_known(cited.map(|(span, _)| span), "the moves end here")
    };
    if let Some(causes) = avoidance(model, state)? {
        let error = with_causes(error("`[avoid]` rules out the start"), causes);
        return Ok(Some(in_state(error, model, state)));
    }
    if Interpreter::new(model).is_goal(state)? {
        return Ok(None);
    }
    let (codes, counter) = (Vec::from_iter(model.encode(state)), move_counter(model));
    let mut wrong: Vec<_> =
        goal.cells.iter().filter(|&&(slot, code)| codes[slot] != code).collect();
    wrong.retain(|it| counter.is_none_or(|counter| model.variables[counter].first_slot != it.0));
    let is_met = |when: &Arc<Function>| {
        let (mut constants, mut frame) = (Memo::default(), eval::frame(when.slots));
        Evaluator::new(&model.symbols, state, &mut constants)
            .eval(&when.body, &mut frame)
            .is_ok_and(|it| it.is_true())
    };
    if counter.is_some() && wrong.is_empty() && goal.when.as_ref().is_none_or(is_met) {
        let error = error("the goal is met, but some moves are left");
        return Ok(Some(in_state(error.help("end with the move `stop`"), model, state)));
    }
    let error = error(match cited {
        Some(_) => "every move is legal, but the goal is not reached",
        None => "this state is not a goal",
    });
    let causes = match (wrong.first(), &goal.when) {
        (Some(&&(slot, code)), _) => {
            let owner = model.owner(slot);
            let [held, wanted] = [codes[slot], code]
                .map(|it| model.symbols.show(&owner.decode(it), owner.ty.of_cell()));
            let cell = owner.cell_name(slot - owner.first_slot);
            let differing = count(wrong.len(), "cell");
            vec![(
                goal.span.clone(),
                format!("wrong in {differing}: `{cell}` is `{held}`, not `{wanted}`"),
            )]
        }
        (None, Some(when)) => causes_of(model, state, when)?,
        (None, None) => Vec::new(),
    };
    Ok(Some(in_state(with_causes(error, causes), model, state)))
}
