//! Solutions written as single steps, `l`, `u`, `r` and `d`, for moves that declare a `path`.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::saved::is_remark;
use crate::model::eval::Evaluated;
use crate::model::path::{Cell, Leeway, Paths};
use crate::model::play::{Interpreter, MoveId, describe};
use crate::source::wording::grouped;
use crate::source::{Code, Diagnostic, Span, offset_in};
use crate::study::play::position::{Legal, Position};
use crate::study::play::refusal::explain_goal;

/// Steps, once their counts are written out.
const MOST_STEPS: usize = 10_000_000;
const MOST_NESTING: usize = 32;
const LETTERS: [(char, Cell); 4] = [('l', (0, -1)), ('u', (-1, 0)), ('r', (0, 1)), ('d', (1, 0))];

pub struct Steps<'a> {
    text: &'a Span,
    /// Each direction, and where its letter is in the source.
    steps: Vec<(Cell, usize)>,
}

/// Some of the steps, taken as moves.
#[derive(Clone)]
pub struct Reading {
    pub position: Position,
    pub moves: usize,
}

impl<'a> Steps<'a> {
    /// Reads letters, with counts as in `3r` and `2(ul)`. `None` if the text is anything else.
    pub fn read(text: &'a Span) -> Option<Evaluated<Steps<'a>>> {
        let (mut steps, mut groups, mut count) = (Vec::new(), Vec::new(), None::<usize>);
        for line in text.text().lines().map(str::trim).filter(|line| !is_remark(line)) {
            let (line, start) = (line.split('#').next()?, offset_in(&text.source.text, line));
            for (at, character) in line.char_indices() {
                let letter = LETTERS.iter().find(|it| it.0 == character.to_ascii_lowercase());
                let (first, times) = match character {
                    _ if let Some(digit) = character.to_digit(10) => {
                        let tens = count.unwrap_or(0).saturating_mul(10);
                        count = Some(tens.saturating_add(digit as usize));
                        continue;
                    }
                    _ if let Some(&(_, direction)) = letter => {
                        steps.push((direction, start + at));
                        (steps.len() - 1, count.take())
                    }
                    '(' if groups.len() < MOST_NESTING => {
                        groups.push((steps.len(), count.take()));
                        continue;
                    }
                    _ if count.is_some() => return None,
                    ')' => groups.pop()?,
                    _ if character.is_whitespace() || ",;\"".contains(character) => continue,
                    _ => return None,
                };
                let (length, times) = (steps.len() - first, times.unwrap_or(1));
                if length.saturating_mul(times) > MOST_STEPS - first {
                    let message =
                        format!("a solution has a limit of {} steps", grouped(MOST_STEPS));
                    let place = text.source.span(start + at..start + at + 1);
                    return Some(Err(Diagnostic::new(Code::Limit, message).at(&place, "by here")));
                }
                let repeated = steps.split_off(first).repeat(times);
                steps.extend(repeated);
            }
        }
        let is_whole = groups.is_empty() && count.is_none() && !steps.is_empty();
        is_whole.then_some(Ok(Steps { text, steps }))
    }

    fn span(&self, index: usize) -> Span {
        let at = self.steps[index].1;
        self.text.source.span(at..at + 1)
    }

    /// The cell after each step from the `first`, for as long as the walk is allowed.
    fn walk(&self, first: usize, leeway: &Leeway) -> impl Iterator<Item = (usize, Cell)> {
        let next = |&(index, (row, col)): &(usize, Cell)| {
            let (down, right) = self.steps.get(index)?.0;
            let cell = (row.checked_add(down)?, col.checked_add(right)?);
            leeway.over.contains(&cell).then_some((index + 1, cell))
        };
        std::iter::successors(Some((first, leeway.from)), next)
    }

    /// The cheapest reading that ends at a goal, or else the one that gets furthest, with its flaw.
    pub fn follow(
        &self,
        interpreter: &mut Interpreter,
    ) -> Evaluated<(Reading, Option<Diagnostic>)> {
        let (model, paths) = (interpreter.model, &mut Paths::new(interpreter.model));
        let start = Reading { position: Position::start(model), moves: 0 };
        // By the number of steps taken, and then by state.
        let mut waiting = BTreeMap::from([(0, IndexMap::from([(Vec::new(), start.clone())]))]);
        let (mut furthest, mut best) = ((0, start), None::<Reading>);
        while let Some((taken, readings)) = waiting.pop_first() {
            for reading in readings.into_values() {
                let (reach, onward) = self.moves_from(taken, &reading, interpreter, paths)?;
                for (end, position) in onward {
                    let next = Reading { position, moves: reading.moves + 1 };
                    let codes = model.encode(&next.position.state).collect();
                    let known =
                        waiting.entry(end).or_default().entry(codes).or_insert(next.clone());
                    if next.position.paid < known.position.paid {
                        *known = next;
                    }
                }
                if reach == self.steps.len()
                    && best.as_ref().is_none_or(|it| reading.position.paid < it.position.paid)
                    && explain_goal(model, &reading.position, None)?.is_none()
                {
                    best = Some(reading.clone());
                }
                if reach >= furthest.0 {
                    furthest = (reach, reading);
                }
            }
        }
        let (reach, reading) = furthest;
        let flaw = match best {
            Some(best) => return Ok((best, None)),
            None if reach == self.steps.len() => {
                let last = self.span(reach - 1);
                explain_goal(model, &reading.position, Some((&last, reading.moves)))?
            }
            None => Some(
                Diagnostic::new(
                    Code::IllegalMove,
                    format!("step {}: no legal move has this step in its path", reach + 1),
                )
                .at(&self.span(reach), "the first illegal step")
                .help("it may run into something, or lead to a state that the rules leave out")
                .help(format!("the last move left {}", describe(model, &reading.position.state))),
            ),
        };
        Ok((reading, flaw))
    }

    /// How far mere walking gets from step `taken`, and each move that the steps make, with its end.
    fn moves_from(
        &self,
        taken: usize,
        reading: &Reading,
        interpreter: &mut Interpreter,
        paths: &mut Paths,
    ) -> Evaluated<(usize, Vec<(usize, Position)>)> {
        let (state, mut reach, mut onward) = (&reading.position.state, taken, Vec::new());
        let moves = reading.position.moves(interpreter)?;
        let is_stuck = moves.is_empty();
        for Legal { id, next, .. } in moves {
            let (leeway, then) = paths.ways(id, state)?;
            let mut arrivals = Vec::from_iter(leeway.is_none().then_some(taken));
            if let Some(leeway) = &leeway {
                for (index, cell) in self.walk(taken, leeway) {
                    reach = reach.max(index);
                    arrivals.extend((cell == leeway.to).then_some(index));
                }
            }
            for (first, end) in arrivals.into_iter().map(|first| (first, first + then.len())) {
                let written = self.steps.get(first..end).filter(|_| end > taken);
                if written.is_some_and(|it| it.iter().map(|step| &step.0).eq(&then)) {
                    onward.push((end, next.clone()));
                }
            }
        }
        // Where no move is legal, as in a solved level, the walker may still stroll about.
        let rules = interpreter.model.rules.iter().enumerate();
        for (rule, _) in rules.filter(|(_, it)| is_stuck && it.move_count > 0) {
            if let Ok((Some(leeway), _)) = paths.ways(MoveId { rule, index: 0 }, state) {
                reach = self.walk(taken, &leeway).fold(reach, |most, it| most.max(it.0));
            }
        }
        Ok((reach, onward))
    }
}
