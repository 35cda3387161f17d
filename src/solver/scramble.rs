//! `--scramble`: the state that named moves lead to from the goal.

use crate::model::play::{Interpreter, describe};
use crate::model::{Model, State};
use crate::source::wording::suggest;
use crate::source::{Code, Diagnostic, Text};
use crate::spec::board::is_separator;
use crate::task::ground::Grounding;

pub fn scrambled(model: &Model, moves: &Text) -> Result<State, Diagnostic> {
    let mut interpreter = Interpreter::new(model);
    let mut state = goal_state(&mut interpreter)?;
    let mut rest = moves.value.trim_start_matches(is_separator);
    while !rest.is_empty() {
        let (mut successors, mut named) = (Vec::new(), Vec::new());
        interpreter.each_move(&state, &mut |next| {
            successors.push(next);
            true
        })?;
        for next in successors {
            if !interpreter.is_avoided(&next.state)? {
                named.push((interpreter.name(next.id, &state)?, next.state));
            }
        }
        // A name may have spaces in it, so the longest that fits is meant.
        let fits = named.iter().rev().filter_map(|(name, next)| {
            Some((written_length(name, rest)?, rest.starts_with(name), next))
        });
        let Some((length, _, next)) = fits.max_by_key(|&(length, is_exact, _)| (length, is_exact))
        else {
            let word = rest.split(is_separator).next().unwrap_or(rest);
            return Err(Diagnostic::new(
                Code::Scramble,
                format!("no move `{word}` can be made here"),
            )
            .at(&moves.span_of(word), "not a legal move")
            .help(suggest(word, "legal moves", named.iter().map(|(name, _)| name.as_str())))
            .help(format!("in the state {}", describe(model, &state))));
        };
        (state, rest) = (next.clone(), rest[length..].trim_start_matches(is_separator));
    }
    Ok(state)
}

/// The bytes that `name` takes at the start of `text`, in any letter case and with any kind of prime.
fn written_length(name: &str, text: &str) -> Option<usize> {
    let plain = |c: char| if "’′‘`´".contains(c) { '\'' } else { c.to_ascii_lowercase() };
    let mut rest = text.chars();
    let agrees = !name.is_empty() && name.chars().all(|c| rest.next().map(plain) == Some(plain(c)));
    (agrees && rest.clone().next().is_none_or(is_separator))
        .then(|| text.len() - rest.as_str().len())
}

/// The start, with each cell that the goal fixes put right.
fn goal_state(interpreter: &mut Interpreter) -> Result<State, Diagnostic> {
    let model = interpreter.model;
    let mut codes: Vec<_> = model.encode(&model.start).collect();
    model.goal.cells.iter().for_each(|&(slot, code)| codes[slot] = code);
    let mut is_fixed = vec![false; codes.len()];
    model.goal.cells.iter().for_each(|&(slot, _)| is_fixed[slot] = true);
    if model.goal.when.is_some()
        && let Ok(Grounding { task, .. }) = Grounding::new(model, false)
    {
        for (slot, code) in task.goal_codes().into_iter().enumerate() {
            (codes[slot], is_fixed[slot]) =
                (code.unwrap_or(codes[slot]), code.is_some() || task.is_frozen[slot]);
        }
    }
    let state = model.decode(|slot| codes[slot]);
    let is_whole = model.variables.iter().enumerate().all(|(index, it)| {
        it.slots().all(|slot| is_fixed[slot]) || state[index] == model.start[index]
    });
    if is_whole && interpreter.is_goal(&state)? {
        return Ok(state);
    }
    Err(Diagnostic::new(Code::Scramble, "a scramble needs one goal state to start from")
        .at(&model.goal.span, "this leaves cells open")
        .help("give a whole board, with `state.NAME` in `[goal]` or with `--goal`"))
}
