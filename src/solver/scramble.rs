//! `--scramble`: the state that named moves lead to from the goal.

use super::notation::{Power, Written, may_change_case};
use crate::model::play::{Interpreter, MoveId, describe};
use crate::model::{Model, State};
use crate::source::wording::{grouped, listing};
use crate::source::{Code, Diagnostic, Span, Text, limits};
use crate::spec::Document;
use crate::spec::board::is_separator;
use crate::task::ground::Grounding;

/// The moves that are made for one scramble, with its groups written out.
const MOST_MOVES: usize = 100_000;
/// A move is undone by making it again and again, at most this often.
const LONGEST_ORBIT: usize = 1000;

pub struct Scrambler<'a> {
    document: &'a Document,
    model: &'a Model,
    /// The same model with the moves that only a scramble may make.
    wider: &'a Model,
    goal: State,
}

fn recoded(state: &State, from: &Model, to: &Model) -> State {
    let codes: Vec<_> = from.encode(state).collect();
    to.decode(|slot| codes[slot])
}

impl<'a> Scrambler<'a> {
    pub fn new(
        document: &'a Document,
        model: &'a Model,
        wider: Option<&'a Model>,
    ) -> Result<Scrambler<'a>, Diagnostic> {
        let wider = wider.unwrap_or(model);
        let goal = recoded(&goal_state(&mut Interpreter::new(model))?, model, wider);
        Ok(Scrambler { document, model, wider, goal })
    }

    pub fn state_after(&self, moves: &Text) -> Result<State, Diagnostic> {
        let mut player = Player {
            document: self.document,
            interpreter: Interpreter::new(self.wider),
            state: self.goal.clone(),
            depth: 0,
            steps: 0,
        };
        player.all(moves)?;
        Ok(recoded(&player.state, self.wider, self.model))
    }
}

#[derive(Clone)]
struct Turn {
    id: MoveId,
    name: String,
    is_inverse: bool,
}

/// What a name in a scramble stands for.
enum Named<'a> {
    Move(MoveId),
    Notation(&'a str),
}

fn inverse(turns: &[Turn]) -> impl Iterator<Item = Turn> {
    turns.iter().rev().map(|it| Turn { is_inverse: !it.is_inverse, ..it.clone() })
}

/// The part of a scramble that has not been read.
struct Cursor<'t> {
    text: &'t Text,
    rest: &'t str,
    has_both_cases: bool,
}

impl Cursor<'_> {
    fn next_word(&self) -> Span {
        let is_end = |it| is_separator(it) || ")]:".contains(it);
        let first = self.rest.chars().next().map_or(0, char::len_utf8);
        let length = self.rest[first..].find(is_end).map_or(self.rest.len(), |at| first + at);
        self.text.span_of(&self.rest[..length])
    }
}

/// Makes the moves as it reads them, since their names may depend on the state.
struct Player<'a> {
    document: &'a Document,
    interpreter: Interpreter<'a>,
    state: State,
    /// The groups and the names of `[notation]` that are open.
    depth: usize,
    steps: usize,
}

impl Player<'_> {
    fn all(&mut self, text: &Text) -> Result<Vec<Turn>, Diagnostic> {
        let rest = &*text.value;
        let has_both_cases = rest.contains(char::is_uppercase) && rest.contains(char::is_lowercase);
        let mut cursor = Cursor { text, rest, has_both_cases };
        let turns = self.sequence(&mut cursor, false)?;
        match cursor.rest {
            "" => Ok(turns),
            rest => Err(bad_group("this is not within a group", &text.span_of(&rest[..1]))),
        }
    }

    /// Up to a closing bracket, a colon or, if it `ends_at_comma`, that.
    fn sequence(
        &mut self,
        cursor: &mut Cursor,
        ends_at_comma: bool,
    ) -> Result<Vec<Turn>, Diagnostic> {
        let mut all = Vec::new();
        loop {
            cursor.rest = cursor
                .rest
                .trim_start_matches(|it| is_separator(it) && !(ends_at_comma && it == ','));
            if cursor.rest.is_empty() || cursor.rest.starts_with([')', ']', ':', ',']) {
                return Ok(all);
            }
            let (before, place) = (self.state.clone(), cursor.next_word());
            self.depth += 1;
            if self.depth > limits::FILE_DEPTH {
                let message =
                    format!("a scramble is nested deeper than the limit of {}", limits::FILE_DEPTH);
                return Err(Diagnostic::new(Code::Limit, message).at(&place, "here"));
            }
            let (mut turns, power) = self.item(cursor)?;
            self.depth -= 1;
            if power.is_inverse {
                turns = inverse(&turns).collect();
            }
            self.steps = self.steps.saturating_add(turns.len().saturating_mul(power.times).max(1));
            if self.steps > MOST_MOVES {
                let message = format!("a scramble has a limit of {} moves", grouped(MOST_MOVES));
                return Err(Diagnostic::new(Code::Limit, message).at(&place, "this goes past it"));
            }
            self.state = before;
            for turn in turns.iter().cycle().take(turns.len() * power.times) {
                self.make(turn, &place)?;
                all.push(turn.clone());
            }
        }
    }

    /// A name or a group, and its power. It may change the state.
    fn item(&mut self, cursor: &mut Cursor) -> Result<(Vec<Turn>, Power), Diagnostic> {
        let (mut names, notation) = (self.legal_moves()?, &self.document.file.notation);
        names.extend(notation.iter().map(|(name, moves)| (name.clone(), Named::Notation(moves))));
        let fits = names.iter().rev().filter_map(|(name, named)| {
            let written = Written::of(name, cursor.rest)?;
            (written.is_exact || may_change_case(name, cursor.has_both_cases))
                .then_some((name, named, written))
        });
        // A name may have spaces in it, so the longest that fits is meant.
        let best = fits.max_by_key(|(name, _, it)| {
            (cursor.rest.len() - it.rest.len(), it.is_exact, name.len())
        });
        let Some((name, named, Written { power, rest, .. })) = best else {
            return match cursor.rest.starts_with(['(', '[']) {
                true => self.group(cursor),
                false => Err(self.unknown(cursor, &names)),
            };
        };
        cursor.rest = rest;
        let turns = match *named {
            Named::Move(id) => vec![Turn { id, name: name.clone(), is_inverse: false }],
            Named::Notation(moves) => {
                self.all(&self.document.root.get("notation").get(name).text(moves))?
            }
        };
        Ok((turns, power))
    }

    /// `(A)`, `[A]`, the commutator `[A, B]` or the conjugate `[A: B]`.
    fn group(&mut self, cursor: &mut Cursor) -> Result<(Vec<Turn>, Power), Diagnostic> {
        let opening;
        (opening, cursor.rest) = cursor.rest.split_at(1);
        let is_square = opening == "[";
        let mut turns = self.sequence(cursor, is_square)?;
        if is_square && let Some(rest) = cursor.rest.strip_prefix([',', ':']) {
            let is_commutator = std::mem::replace(&mut cursor.rest, rest).starts_with(',');
            let (first, second) = (turns.clone(), self.sequence(cursor, true)?);
            turns.extend(second.iter().cloned().chain(inverse(&first)));
            turns.extend(inverse(&second).filter(|_| is_commutator));
        }
        let Some(rest) = cursor.rest.strip_prefix(if is_square { ']' } else { ')' }) else {
            return Err(match cursor.rest {
                "" => bad_group("this bracket is never closed", &cursor.text.span_of(opening)),
                rest => {
                    bad_group("expected the end of the group", &cursor.text.span_of(&rest[..1]))
                }
            });
        };
        let power;
        (power, cursor.rest) = Power::of_group(rest);
        if rest
            .strip_prefix(['x', 'X'])
            .is_some_and(|it| it.starts_with(|it: char| it.is_ascii_digit()))
        {
            return Err(bad_group("this could be a count or a move", &cursor.next_word()));
        }
        Ok((turns, power))
    }

    fn legal_moves<'n>(&mut self) -> Result<Vec<(String, Named<'n>)>, Diagnostic> {
        let (mut successors, mut named) = (Vec::new(), Vec::new());
        self.interpreter.each_move(&self.state, &mut |next| {
            successors.push(next);
            true
        })?;
        for next in successors {
            if !self.interpreter.is_avoided(&next.state)? {
                named.push((self.interpreter.name(next.id, &self.state)?, Named::Move(next.id)));
            }
        }
        Ok(named)
    }

    fn after(&mut self, turn: &Turn, state: &State) -> Result<Option<State>, Diagnostic> {
        let Some(next) = self.interpreter.attempt(turn.id, state) else { return Ok(None) };
        let is_legal = self.interpreter.name(turn.id, state)? == turn.name
            && !self.interpreter.is_avoided(&next.state)?;
        Ok(is_legal.then_some(next.state))
    }

    fn make(&mut self, turn: &Turn, place: &Span) -> Result<(), Diagnostic> {
        let mut state = self.state.clone();
        for _ in 0..LONGEST_ORBIT {
            let Some(next) = self.after(turn, &state)? else { break };
            if !turn.is_inverse || next == self.state {
                self.state = if turn.is_inverse { state } else { next };
                return Ok(());
            }
            state = next;
        }
        let verb = if turn.is_inverse { "undone" } else { "made" };
        Err(Diagnostic::new(
            Code::Scramble,
            format!("the move `{}` cannot be {verb} here", turn.name),
        )
        .at(place, "within this")
        .help(format!("in the state {}", describe(self.interpreter.model, &self.state))))
    }

    fn unknown(&self, cursor: &Cursor, names: &[(String, Named)]) -> Diagnostic {
        let (word, all) = (cursor.next_word(), names.iter().map(|it| it.0.as_str()));
        let error =
            Diagnostic::new(Code::Scramble, format!("no move `{}` can be made here", word.text()))
                .at(&word, "not a legal move");
        if let Some(name) = all.clone().find(|name| Written::of(name, cursor.rest).is_some()) {
            return error.help(format!(
                "capitals and small letters differ in a scramble that has both; did you mean `{name}`?"
            ));
        }
        let is_power = |name: &&str| {
            let base = name.trim_end_matches(|it: char| it == '\'' || it.is_ascii_digit());
            base != *name && all.clone().any(|it| it == base)
        };
        let error = error.help(format!(
            "the legal moves are {}",
            listing(all.clone().filter(|it| !is_power(it)))
        ));
        match all.clone().any(|it| is_power(&it)) {
            true => {
                let mut plain = all.clone().filter(|it| !is_power(it)).cycle();
                let [a, b] = [(); 2].map(|()| plain.next().unwrap_or_default());
                error.help(format!(
                    "a scramble is written like `{a} {b}2 {a}' ({a} {b})3 [{a}, {b}]`"
                ))
            }
            false => error
                .help(format!("in the state {}", describe(self.interpreter.model, &self.state))),
        }
    }
}

fn bad_group(label: &str, place: &Span) -> Diagnostic {
    Diagnostic::new(Code::Scramble, "the groups of a scramble are not clear")
        .at(place, label)
        .help("groups are written `(A B)3`, `(A B)'`, `[A, B]` or `[A: B]`")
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
