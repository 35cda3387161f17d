//! `--scramble`: the state that named moves lead to from the goal.

use crate::model::play::{Interpreter, describe};
use crate::model::{Model, State};
use crate::source::wording::suggest;
use crate::source::{Code, Diagnostic, Text};
use crate::spec::board::is_separator;
use crate::task::ground::Grounding;

/// A move that is written with a count is made at most this often.
const MOST_REPEATS: usize = 99;

/// `wider` is the same model with the moves that only a scramble may make.
pub fn scrambled(model: &Model, wider: &Model, moves: &Text) -> Result<State, Diagnostic> {
    let recoded = |state: &State, from: &Model, to: &Model| {
        let codes: Vec<_> = from.encode(state).collect();
        to.decode(|slot| codes[slot])
    };
    let mut state = recoded(&goal_state(&mut Interpreter::new(model))?, model, wider);
    let mut interpreter = Interpreter::new(wider);
    let mut rest = moves.value.trim_start_matches(is_separator);
    while !rest.is_empty() {
        let mut named = named_moves(&mut interpreter, &state)?;
        // A name may have spaces in it, so the longest that fits is meant.
        let fits = named.iter().rev().filter_map(|(name, _)| {
            let (length, times) = written(name, rest)?;
            Some((length, (times == 1, rest.starts_with(name)), name.clone(), times))
        });
        let best = fits.max_by_key(|&(length, is_exact, ..)| (length, is_exact));
        let word = rest.split(is_separator).next().unwrap_or(rest);
        let (length, _, name, times) = best.unwrap_or((0, (false, false), String::new(), 1));
        for _ in 0..times {
            let Some((_, next)) = named.iter().find(|it| length > 0 && it.0 == name) else {
                return Err(Diagnostic::new(
                    Code::Scramble,
                    format!("no move `{word}` can be made here"),
                )
                .at(&moves.span_of(word), "not a legal move")
                .help(suggest(word, "legal moves", named.iter().map(|(name, _)| name.as_str())))
                .help(format!("in the state {}", describe(wider, &state))));
            };
            state = next.clone();
            named = named_moves(&mut interpreter, &state)?;
        }
        rest = rest[length..].trim_start_matches(is_separator);
    }
    Ok(recoded(&state, wider, model))
}

fn named_moves(
    interpreter: &mut Interpreter,
    state: &State,
) -> Result<Vec<(String, State)>, Diagnostic> {
    let (mut successors, mut named) = (Vec::new(), Vec::new());
    interpreter.each_move(state, &mut |next| {
        successors.push(next);
        true
    })?;
    for next in successors {
        if !interpreter.is_avoided(&next.state)? {
            named.push((interpreter.name(next.id, state)?, next.state));
        }
    }
    Ok(named)
}

/// The bytes that `name` takes at the start of `text`, in any letter case and with any kind of
/// prime, and how often it is to be made. A name of one letter may have a count, as in `R3`, and
/// needs no space before the next.
fn written(name: &str, text: &str) -> Option<(usize, usize)> {
    let plain = |c: char| if "’′‘`´".contains(c) { '\'' } else { c.to_ascii_lowercase() };
    let mut chars = text.chars();
    if name.is_empty() || !name.chars().all(|c| chars.next().map(plain) == Some(plain(c))) {
        return None;
    }
    let (mut rest, mut times) = (chars.as_str(), 1);
    let is_turn = name
        .strip_prefix(char::is_alphabetic)
        .is_some_and(|it| it.chars().all(|c| c == '\'' || c.is_ascii_digit()));
    let after_count = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    if is_turn && name.chars().count() == 1 && after_count.len() < rest.len() {
        times =
            rest[..rest.len() - after_count.len()].parse().ok().filter(|&it| it <= MOST_REPEATS)?;
        rest = after_count;
    }
    let is_end = |next: char| is_separator(next) || is_turn && next.is_uppercase();
    rest.chars().next().is_none_or(is_end).then_some((text.len() - rest.len(), times))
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
