//! What a level does not need, and how hard it is.
//!
//! A piece or a rule is *idle* if the level has the same cheapest cost without it.

use std::sync::Arc;

use indexmap::IndexMap;

use super::play::position::Position;
use super::variation::WrittenRule;
use crate::model::play::Interpreter;
use crate::model::variation::Variation;
use crate::search::stop::Stop;
use crate::search::{Limits, Status};
use crate::solver::{Algorithm, Amount, Event, Options, Outcome, Puzzle, on_large_stack};
use crate::source::Error;
use crate::spec::Node;

/// The most states that count towards a level's difficulty.
const MOST_COUNTED: u64 = 1 << 16;
/// The expansions of a search without a piece or a rule, unless there is a limit: these, and so
/// many for each that the level itself took.
const EFFORT: (u64, u64) = (200_000, 20);

/// What [`Puzzle::idle`] found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Idle {
    /// The search of the level as it is. The other fields are empty unless that solved it.
    pub outcome: Outcome,
    /// In bits, as the manual's page on setting puzzles defines it.
    pub difficulty: f64,
    /// Each piece without which the cheapest cost is the same, as in `B at (0, 2)`.
    pub pieces: Vec<String>,
    /// The same for the moves and reactions, each with its line.
    pub rules: Vec<String>,
    /// The pieces and rules for which a limit stopped the search.
    pub undecided: Vec<String>,
}

/// A board, and the searches that are made of boards like it.
pub(super) struct Tester {
    pub puzzle: Puzzle,
    pub options: Options,
    pub stop: Stop,
}

/// The places of a board's pieces. Walls are none.
pub(super) fn pieces(board: &Variation, cells: &[usize]) -> Vec<Vec<usize>> {
    let (blank, mut pieces) = (blank(board), IndexMap::<_, Vec<_>>::new());
    for place in
        places(board).into_iter().filter(|&it| cells[it] != blank && !board.walls[cells[it]])
    {
        pieces.entry(if board.has_blocks { cells[place] } else { place }).or_default().push(place);
    }
    pieces.into_values().collect()
}

/// Unless the file says, walls stay where they are if pieces only change places. Else an outer wall does.
pub(super) fn places(board: &Variation) -> Vec<usize> {
    let (cols, count) = (board.shape.width(), board.cells.len());
    let is_outer =
        |at: usize| at < cols || at + cols >= count || [0, cols - 1].contains(&(at % cols));
    let is_free =
        |&at: &usize| !board.walls[board.cells[at]] || (board.choices.is_some() && !is_outer(at));
    board.places.clone().unwrap_or_else(|| (0..count).filter(is_free).collect())
}

/// Unless the file says, it is the commonest value, of the usual signs for nothing if it has any.
pub(super) fn blank(board: &Variation) -> usize {
    let rank = |&value: &usize| {
        let count = board.cells.iter().filter(|it| **it == value).count();
        let usual = [".", "-", "_", " "].iter().position(|it| *it == board.signs[value]);
        (usual.is_some() && count > 0, count, usual)
    };
    let commonest = || (0..board.values.len()).filter(|&it| !board.walls[it]).max_by_key(rank);
    board.blank.or_else(commonest).unwrap_or(0)
}

impl Tester {
    pub fn new(puzzle: &Puzzle, options: &Options) -> Tester {
        let mut puzzle = puzzle.with_start_resolved();
        puzzle.tasks = Some(Arc::default());
        let stop = Stop::new(options.limits.clone(), web_time::Instant::now());
        Tester { puzzle, options: options.clone(), stop }
    }

    /// The time limit is for all the searches together.
    pub fn options(&self, expansions: u64) -> Options {
        let own = &self.options.limits;
        let time = own.time.map(|it| it.saturating_sub(self.stop.began.elapsed()));
        let limits = Limits { time, nodes: own.nodes.or(Some(expansions)), ..own.clone() };
        Options { limits, ..self.options.clone() }
    }

    /// Whether a variant of a level costs what the level does. `None` if a limit leaves that open.
    pub fn costs_the_same(&self, variant: &Puzzle, level: &Outcome) -> Option<bool> {
        let options =
            self.options(EFFORT.0.saturating_add(EFFORT.1.saturating_mul(level.stats.expanded)));
        // A variant that is refused, as one with no player is, has lost something that it needs.
        let Ok(outcome) = variant.solve_surely(&options, &mut |_| ()) else { return Some(false) };
        match outcome.status {
            Status::Solved | Status::Unsolvable => Some(outcome.cost == level.cost),
            _ => (outcome.lower_bound > level.cost).then_some(false),
        }
    }

    pub fn with_cells(&self, board: &Variation, cells: &[usize]) -> Puzzle {
        self.puzzle.with_settings(&[board.setting(cells)])
    }
}

pub(super) fn without_piece(board: &Variation, cells: &[usize], piece: &[usize]) -> Vec<usize> {
    let (mut cells, blank) = (cells.to_vec(), blank(board));
    piece.iter().for_each(|&it| cells[it] = blank);
    cells
}

pub(super) fn without_rule(level: &Puzzle, rule: &WrittenRule) -> Result<Puzzle, Error> {
    level.edited(|root| {
        let all = root.get(rule.section);
        let others =
            all.items().iter().enumerate().filter(|it| it.0 != rule.index).map(|it| it.1.clone());
        root.insert(rule.section, Node::array(others, &all.span));
        // An estimate for the whole of the rules says nothing of some of them.
        ["heuristics", "search"].into_iter().for_each(|it| root.remove(it));
    })
}

/// The bits of choice along a solution, and those of the number of states that are cheaper to reach.
pub(super) fn difficulty(tester: &Tester, level: &Puzzle, outcome: &Outcome) -> Result<f64, Error> {
    let mut options =
        Options { algorithm: Some(Algorithm::Dijkstra), heuristic: None, ..tester.options(0) };
    options.limits.nodes = Some(MOST_COUNTED);
    let mut bits = (level.solve(&options)?.stats.expanded.clamp(1, MOST_COUNTED) as f64).log2();
    let (model, _) = level.model(&options)?;
    let mut interpreter = Interpreter::new(&model);
    for state in
        outcome.states().take(outcome.steps.len()).filter_map(|it| outcome.scenery.values(it))
    {
        bits += (Position { state, paid: 0 }.moves(&mut interpreter)?.len().max(1) as f64).log2();
    }
    Ok(bits)
}

impl Puzzle {
    /// Solves a level, and then solves it again without each of its pieces and rules in turn.
    /// The pieces are those of the board that `[generate]` varies, or else of the main board.
    pub fn idle(
        &self,
        options: &Options,
        mut observer: impl FnMut(Event) + Send,
    ) -> Result<Idle, Error> {
        self.require_moves()?;
        on_large_stack(|| {
            let (tester, outcome) =
                (Tester::new(self, options), self.solve_surely(options, &mut observer)?);
            let (pieces, rules, undecided) = Default::default();
            let mut idle = Idle { outcome, difficulty: 0.0, pieces, rules, undecided };
            if idle.outcome.status != Status::Solved || idle.outcome.cost == Some(Amount::ZERO) {
                return Ok(idle);
            }
            idle.difficulty = difficulty(&tester, self, &idle.outcome)?;
            // Positions and sets are no board, so only their rules are tried.
            let is_named = self.document.file.generate.vary.is_some();
            let board =
                self.variation().or_else(|error| if is_named { Err(error) } else { Ok(None) })?;
            if let Some(board) = &board {
                for piece in self::pieces(board, &board.cells) {
                    let level =
                        tester.with_cells(board, &without_piece(board, &board.cells, &piece));
                    let name = format!(
                        "{} at {}",
                        board.signs[board.cells[piece[0]]],
                        board.place_name(piece[0])
                    );
                    match tester.costs_the_same(&level, &idle.outcome) {
                        Some(is_idle) => idle.pieces.extend(is_idle.then_some(name)),
                        None => idle.undecided.push(name),
                    }
                }
            }
            for rule in self.written_rules() {
                let kind = if rule.section == "moves" { "move" } else { "reaction" };
                let name = format!("{kind} `{}` on line {}", rule.name, rule.line);
                match tester.costs_the_same(&without_rule(self, &rule)?, &idle.outcome) {
                    Some(is_idle) => idle.rules.extend(is_idle.then_some(name)),
                    None => idle.undecided.push(name),
                }
            }
            Ok(idle)
        })
    }
}
