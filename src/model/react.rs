//! Reactions on the plain evaluator.

use std::sync::Arc;

use super::eval::{self, Evaluated, Memo};
use super::moving::{describe, in_state, matches_of, try_move};
use super::{Model, State, shaped};
use crate::lang::value::{Items, Value};
use crate::reactions::pattern::{Board, Code, MARKS, New, Rewrite, STILL, each_choice};
use crate::reactions::turn::{Blocked, World};
use crate::reactions::{Action, Commands, Patterns, Reaction};
use crate::source::wording::{grouped, shortened};
use crate::source::{Code as Kind, Diagnostic, Span, limits};

/// The frames that are kept of one move.
const MOST_FRAMES: usize = 200;
const LONGEST_STATE: usize = 600;

/// A state between a move and its end, after the name of the reaction that led to it.
pub type Frame = (Option<Arc<str>>, State);

#[derive(Clone, PartialEq)]
pub struct Snapshot {
    /// The variables of the board are out of date here.
    others: State,
    /// The code in each cell, by layer of values and then of marks.
    codes: Vec<Arc<Vec<Code>>>,
    /// By layer and cell, the rigid reaction that has marked it.
    rigid: Arc<foldhash::HashMap<(usize, usize), usize>>,
}

pub struct Reacting<'a> {
    model: &'a Model,
    board: &'a Board,
    memo: &'a mut Memo,
    now: Snapshot,
    /// If they are wanted.
    pub frames: Option<Vec<Frame>>,
    /// The reaction that last gave a command.
    pub commander: Option<Span>,
    /// Whether that was to cancel, which overrules the others.
    is_decided: bool,
    /// The matches that have been tried.
    steps: u64,
}

/// The cell of each spot of a part, or of a whole rewrite.
type Match = Vec<usize>;

impl<'a> Reacting<'a> {
    pub fn new(model: &'a Model, board: &'a Board, state: &State, memo: &'a mut Memo) -> Self {
        let still = Arc::new(vec![STILL; board.cell_count()]);
        let codes = vec![still; 2 * board.layers.len()];
        let now = Snapshot { others: state.clone(), codes, rigid: Arc::default() };
        let mut world = Reacting {
            model,
            board,
            memo,
            now,
            frames: None,
            commander: None,
            is_decided: false,
            steps: 0,
        };
        world.enter(state, |_| true);
        world
    }

    /// Goes on to a state, in which only the variables that `may_differ` have changed.
    pub fn enter(&mut self, state: &State, may_differ: impl Fn(usize) -> bool) {
        let mut others = state.clone();
        for (layer, codes) in self.board.layers.iter().zip(&mut self.now.codes) {
            let (index, domain) = (layer.variable, &self.model.variables[layer.variable].domain);
            if may_differ(index) {
                let code = |cell| domain.encode(&cell).expect("checked when written") as Code;
                *codes = Arc::new(state[index].cells().map(code).collect());
            }
            others[index] = Value::Bool(false);
        }
        self.now.others = others;
    }

    pub fn state(&self) -> State {
        self.state_of(&self.now)
    }

    fn state_of(&self, snapshot: &Snapshot) -> State {
        let mut state = snapshot.others.clone();
        for (layer, codes) in self.board.layers.iter().zip(&snapshot.codes) {
            let variable = &self.model.variables[layer.variable];
            let cells = codes.iter().map(|&code| variable.decode(code.into()));
            state[layer.variable] = shaped(variable.shape, Items::Values(cells.collect()));
        }
        state
    }

    fn set(&mut self, layer: usize, cell: usize, code: Code) {
        if self.now.codes[layer][cell] != code {
            Arc::make_mut(&mut self.now.codes[layer])[cell] = code;
        }
    }

    /// Whether the tests hold of the `cells`, which are those of the spots from the `first` on.
    fn holds(&self, rewrite: &Rewrite, first: usize, cells: &[usize]) -> bool {
        let cell = |spot: usize| cells.get(spot.checked_sub(first)?).copied();
        let code = |layer: usize, cell: usize| usize::from(self.now.codes[layer][cell]);
        rewrite.tests.iter().all(|test| {
            cell(test.spot)
                .is_none_or(|cell| test.options.iter().any(|it| it.1.contains(code(it.0, cell))))
        }) && rewrite.equalities.iter().all(|it| match it.spots.map(cell) {
            [Some(a), Some(b)] => (code(it.layer, a) == code(it.layer, b)) == it.is_wanted,
            _ => true,
        })
    }

    /// The matches of each part, in the order in which they are found.
    fn find(&self, rewrite: &Rewrite) -> Vec<Vec<Match>> {
        let mut found = Vec::new();
        for part in rewrite.parts() {
            let (mut matches, mut cells) = (Vec::new(), Vec::new());
            let first = rewrite.spots.partition_point(|it| it.segment < part.start);
            for origin in self.board.cells(rewrite.scans_columns()) {
                self.extend(rewrite, (part.clone(), first), origin, &mut cells, &mut matches);
            }
            if matches.is_empty() {
                return vec![matches];
            }
            found.push(matches);
        }
        found
    }

    /// Lays the first of some `segments` from an `origin`, and the others after gaps of any length.
    fn extend(
        &self,
        rewrite: &Rewrite,
        (segments, first): (std::ops::Range<usize>, usize),
        origin: usize,
        cells: &mut Match,
        matches: &mut Vec<Match>,
    ) {
        let (laid, offsets) = (cells.len(), rewrite.offsets_in(segments.start));
        cells.extend(offsets.clone().map_while(|offset| self.board.step(origin, offset)));
        if cells.len() == laid + offsets.count() && self.holds(rewrite, first, cells) {
            let rest = segments.start + 1..segments.end;
            if rest.is_empty() {
                matches.push(cells.clone());
            }
            let origins =
                std::iter::successors(Some(origin), |&it| self.board.step(it, rewrite.direction));
            for origin in origins.take_while(|_| !rest.is_empty()) {
                self.extend(rewrite, (rest.clone(), first), origin, cells, matches);
            }
        }
        cells.truncate(laid);
    }

    fn spend(&mut self, span: &Span) -> Evaluated<()> {
        self.steps += 1;
        if self.steps > limits::LOOP_STEPS {
            let message = format!(
                "reactions have a limit of {} matches for one move",
                grouped(limits::LOOP_STEPS)
            );
            return Err(Diagnostic::new(Kind::Limit, message).at(span, "this one goes past it"));
        } else if self.steps.is_multiple_of(1 << 12) && self.model.stop.is_due() {
            return Err(
                Diagnostic::new(Kind::Limit, "the run was stopped").at(span, "in working this out")
            );
        }
        Ok(())
    }

    fn apply_patterns(&mut self, reaction: &Reaction, patterns: &Patterns) -> Evaluated<bool> {
        let is_found = |it: &Vec<Vec<Match>>| it.iter().all(|part| !part.is_empty());
        if patterns.unless.iter().any(|it| is_found(&self.find(it))) {
            return Ok(false);
        }
        let together = patterns.is_together.then(|| {
            (
                Vec::from_iter(patterns.rewrites.iter().map(|it| self.find(it))),
                self.now.codes.clone(),
            )
        });
        let mut has_matched = patterns.rewrites.is_empty();
        for (nth, rewrite) in patterns.rewrites.iter().enumerate() {
            let found =
                together.as_ref().map_or_else(|| self.find(rewrite), |it| it.0[nth].clone());
            self.spend(&reaction.span)?;
            has_matched |= is_found(&found);
            let lengths = Vec::from_iter(
                found.iter().map(|it| if rewrite.writes.is_empty() { 0 } else { it.len() }),
            );
            each_choice(&lengths, |choice| {
                let cells = Vec::from_iter(
                    found.iter().zip(choice).flat_map(|(part, &nth)| &part[nth]).copied(),
                );
                if together.is_some() || self.holds(rewrite, 0, &cells) {
                    self.write(
                        rewrite,
                        &cells,
                        together.as_ref().map(|it| &it.1[..]),
                        reaction.rigid,
                    );
                }
                self.spend(&reaction.span)
            })?;
        }
        Ok(has_matched)
    }

    /// Copies are taken from the board `before`, or else from the board as the match finds it.
    fn write(
        &mut self,
        rewrite: &Rewrite,
        cells: &[usize],
        before: Option<&[Arc<Vec<Code>>]>,
        rigid: Option<usize>,
    ) {
        let new_codes = Vec::from_iter(rewrite.writes.iter().map(|write| match write.new {
            New::Code(code) => code,
            New::Copy(spot) => before.unwrap_or(&self.now.codes)[write.layer][cells[spot]],
        }));
        for (write, code) in rewrite.writes.iter().zip(new_codes) {
            let (layer, cell) = (write.layer, cells[write.spot]);
            if write.over.as_ref().is_none_or(|it| it.contains(self.now.codes[layer][cell].into()))
            {
                self.set(layer, cell, code);
            }
            let marked =
                layer.checked_sub(self.board.layers.len()).filter(|_| write.over.is_none());
            if let Some((rigid, layer)) = rigid.zip(marked) {
                Arc::make_mut(&mut self.now.rigid).entry((layer, cell)).or_insert(rigid);
            }
        }
    }

    /// Finds a rule's matches, and then applies each that still holds.
    fn apply_rule(&mut self, number: usize) -> Evaluated<bool> {
        let (model, rule, mut state) = (self.model, &self.model.rules[number], self.state());
        let blame =
            |fault: Diagnostic, state: &State| in_state(fault.help("in a reaction"), model, state);
        let found = matches_of(rule, &mut model.evaluator(&state, self.memo))
            .map_err(|it| blame(it, &state))?;
        let (first, mut frame) = (state.clone(), eval::frame(rule.frame_size));
        for &index in &found {
            rule.bind(index, &mut frame);
            let made =
                try_move(model, rule, &state, &mut model.evaluator(&state, self.memo), &mut frame);
            if let Some((_, next)) = made.map_err(|it| blame(it, &state))? {
                state = next;
            }
        }
        self.spend(&rule.span)?;
        self.enter(&state, |index| state[index] != first[index]);
        Ok(!found.is_empty())
    }

    /// Moves the piece in a cell, if its mark asks for a step that it can take.
    fn step(&mut self, layer: usize, cell: usize) -> bool {
        let marks = self.board.marks_of(layer);
        let (mark, blank) = (self.now.codes[marks][cell], self.board.layers[layer].blank);
        let (step, own) = (MARKS[usize::from(mark)], self.now.codes[layer][cell]);
        let target =
            self.board.step(cell, step).filter(|&it| Some(self.now.codes[layer][it]) == blank);
        if mark == STILL || step != (0, 0) && target.is_none() {
            return false;
        }
        if let Some((target, blank)) = target.zip(blank) {
            self.set(layer, cell, blank);
            self.set(layer, target, own);
        }
        self.set(marks, cell, STILL);
        true
    }
}

impl World for Reacting<'_> {
    type Snapshot = Snapshot;
    type Fault = Diagnostic;

    fn snapshot(&self) -> Snapshot {
        self.now.clone()
    }

    fn restore(&mut self, snapshot: &Snapshot) {
        self.now = snapshot.clone();
    }

    fn differs(&mut self, snapshot: &Snapshot) -> bool {
        self.now != *snapshot
    }

    fn apply(&mut self, reaction: &Reaction) -> Evaluated<bool> {
        match &reaction.action {
            Action::Patterns(patterns) => self.apply_patterns(reaction, patterns),
            &Action::Rule(number, _) => self.apply_rule(number),
            Action::Advance | Action::Group(_) => unreachable!("the turn sees to these"),
        }
    }

    fn advance(&mut self) -> Blocked {
        let layers = 0..self.board.layers.len();
        for layer in layers.clone() {
            while self
                .board
                .cells(true)
                .fold(false, |has_moved, cell| self.step(layer, cell) | has_moved)
            {}
        }
        let blocked = self.board.cells(true).filter_map(|cell| {
            let mut marked =
                layers.clone().filter(|&it| self.now.codes[self.board.marks_of(it)][cell] != STILL);
            marked.find_map(|layer| self.now.rigid.get(&(layer, cell)).copied())
        });
        let blocked = blocked.collect();
        self.take_off_marks();
        blocked
    }

    fn take_off_marks(&mut self) {
        self.now.codes[self.board.layers.len()..]
            .fill(Arc::new(vec![STILL; self.board.cell_count()]));
        self.now.rigid = Arc::default();
    }

    fn note(&mut self, matched: Option<&Reaction>) {
        if let Some(reaction) =
            matched.filter(|it| it.commands() != Commands::NONE && !self.is_decided)
        {
            self.commander = Some(reaction.span.clone());
            self.is_decided = reaction.commands().has(Commands::CANCEL);
        }
        let name = matched.map(|it| &it.frame);
        if name.is_some_and(Option::is_none) {
            return;
        }
        let Some(mut frames) = self.frames.take() else { return };
        let state = (frames.len() < MOST_FRAMES).then(|| self.state());
        let state = state.filter(|state| frames.last().is_none_or(|last| last.1 != *state));
        frames.extend(state.map(|state| (name.cloned().flatten(), state)));
        self.frames = Some(frames);
    }

    fn endless(&self, reaction: Option<&Reaction>, circle: &[Snapshot]) -> Diagnostic {
        let Some((first, others)) = circle.split_first() else {
            let message = format!(
                "reactions have a limit of {} rounds for one move",
                grouped(limits::ROUNDS)
            );
            let error = Diagnostic::new(Kind::Limit, message);
            let error =
                error.at_if_known(reaction.map(|it| &it.span), "this still changes the state");
            return in_state(error, self.model, &self.state());
        };
        let shown = |it: &Snapshot| {
            shortened(&describe(self.model, &self.state_of(it)), LONGEST_STATE).into_owned()
        };
        let error = Diagnostic::new(Kind::Reaction, "a reaction never comes to rest")
            .at_if_known(reaction.map(|it| &it.span), "this repeats for ever")
            .help(format!("from {}", shown(first)));
        let error = others.iter().fold(error, |error, state| match state == first {
            true => error.help("and back to the first of these"),
            false => error.help(format!("to {}", shown(state))),
        });
        let error = if others.last() == Some(first) {
            error
        } else {
            error.help("and in the end back to the first of these")
        };
        error.help("to stop after some rounds, give `repeat` their number")
    }
}
