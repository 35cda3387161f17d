//! Solves a sliding puzzle of any size piece by piece, from the far side of the board towards the
//! blank's home. Each search sees only the blank, the next piece, and those that it has disturbed.

use std::convert::Infallible;
use std::sync::Arc;

use crate::heuristics::Sliding;
use crate::search::engine::search_in_order;
use crate::search::limits::Ending;
use crate::search::memory::OutOfMemory;
use crate::search::order::Order;
use crate::search::space::{Failure, Space, Successors};
use crate::search::{Status, dijkstra};
use crate::strategy::compiled::{Compiled, Walk};
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Grounds, Technique, Turn};

pub const DECLARATION: Declaration = Declaration::always::<Subgoals>(Grounds::Speed);

/// The pieces that may be away from home at once.
const MOST_AWAY: usize = 14;
/// About the moves that it takes to bring a piece one cell nearer.
const MOVES_PER_CELL: u64 = 5;
const MOST_EXPANSIONS: u64 = 2_000_000;

/// The blank's cell, and then each piece that is away as its home above its cell, in falling order.
/// Both count from 1, so 0 is no piece.
type Position = [u32; MOST_AWAY + 2];

#[derive(Default)]
struct Subgoals {
    has_run: bool,
}

struct Stage<'a> {
    board: &'a Sliding,
    /// For each cell, those that the blank can go to.
    neighbours: Vec<Vec<usize>>,
    distances: Vec<Vec<u64>>,
    /// For each cell, whether the piece that belongs there must be at home.
    is_wanted: Vec<bool>,
    is_last: bool,
}

fn entry(home: usize, cell: usize) -> u32 {
    if home == cell { 0 } else { (home as u32 + 1) << 16 | (cell as u32 + 1) }
}

/// The blank's cell, and the home and the cell of each piece that is away.
fn read(state: &[u64]) -> (usize, impl Iterator<Item = (usize, usize)> + Clone) {
    let position: &[u32] = bytemuck::cast_slice(state);
    let away = position[1..].iter().take_while(|&&it| it != 0);
    (position[0] as usize, away.map(|&it| ((it >> 16) as usize - 1, (it & 0xffff) as usize - 1)))
}

impl<'a> Stage<'a> {
    fn new(board: &'a Sliding) -> Result<Self, OutOfMemory> {
        let cells = board.slots.len();
        let mut neighbours = vec![Vec::new(); cells];
        board.ways.iter().for_each(|&(from, to)| neighbours[to].push(from));
        let from = |cell| {
            dijkstra::distances(cells, [cell], |at| neighbours[at].iter().map(|&to| (to, 1)))
        };
        let near = |all: Vec<u64>| all.into_iter().map(|it| it.min(cells as u64)).collect();
        let distances = (0..cells).map(|cell| from(cell).map(near)).collect::<Result<_, _>>()?;
        Ok(Stage { board, neighbours, distances, is_wanted: vec![false; cells], is_last: false })
    }
}

impl Space for Stage<'_> {
    type Fault = Infallible;

    fn width(&self) -> usize {
        size_of::<Position>() / size_of::<u64>()
    }

    fn is_goal(&mut self, state: &[u64]) -> Result<bool, Infallible> {
        let (blank, mut away) = read(state);
        Ok(away.next().is_none() && (!self.is_last || self.board.blank_homes.contains(&blank)))
    }

    fn estimate(&mut self, state: &[u64]) -> Result<u64, Infallible> {
        let (blank, away) = read(state);
        let to_fetch = away.clone().map(|(_, cell)| self.distances[blank][cell]).min();
        let to_go: u64 = away.map(|(home, cell)| self.distances[home][cell]).sum();
        Ok(MOVES_PER_CELL * to_go + to_fetch.unwrap_or(0))
    }

    fn expand(
        &mut self,
        state: &[u64],
        _: u64,
        out: &mut Successors,
    ) -> Result<(), Failure<Infallible>> {
        let (blank, away) = read(state);
        out.clear();
        for &from in &self.neighbours[blank] {
            let is_at_home = self.is_wanted[from] && away.clone().all(|(home, _)| home != from);
            let pieces = away.clone().chain(is_at_home.then_some((from, from)));
            let mut next: Position = [0; _];
            for (field, (home, cell)) in next[1..].iter_mut().zip(pieces) {
                *field = entry(home, if cell == from { blank } else { cell });
            }
            next[1..].sort_unstable_by(|a, b| b.cmp(a));
            next[0] = from as u32;
            if next.last() == Some(&0) {
                out.push(0, 1, &bytemuck::cast::<_, [u64; MOST_AWAY / 2 + 1]>(next))?;
            }
        }
        Ok(())
    }
}

/// The cells that the blank goes through, if every stage succeeds.
fn route(
    board: &Sliding,
    compiled: &Compiled,
    run: &mut Run,
) -> Result<Option<Vec<usize>>, Status> {
    let (mut stage, mut pieces) = (Stage::new(board)?, Vec::from_iter(&board.pieces));
    let mut codes: Vec<_> =
        board.slots.iter().map(|&slot| run.instance.start()[slot] as usize).collect();
    let (end, mut route) = (board.blank_homes.first().copied().unwrap_or(0), Vec::new());
    pieces.sort_by_key(|piece| stage.distances[end][piece.home]);
    while let Some(piece) = pieces.pop() {
        let cell_of = |code: usize| codes.iter().position(|&it| it == code);
        let Some((mut blank, cell)) = cell_of(board.blank).zip(cell_of(piece.code)) else {
            return Ok(None);
        };
        (stage.is_wanted[piece.home], stage.is_last) = (true, pieces.is_empty());
        let mut start: Position = [0; _];
        (start[0], start[1]) = (blank as u32, entry(piece.home, cell));
        let start: [u64; MOST_AWAY / 2 + 1] = bytemuck::cast(start);
        let Ok(verdict) = run.watched(compiled, false, |_, watch| {
            let watch = &mut watch.pausing_after(MOST_EXPANSIONS);
            search_in_order(&mut stage, &start, Order::Cheapest, watch)
        });
        run.count(verdict.stats);
        let path = match (verdict.findings.solution, verdict.ending) {
            (Some((path, _)), _) => path,
            (None, Ending::Paused | Ending::Over(Status::Unsolvable)) => return Ok(None),
            (None, Ending::Over(status)) => return Err(status),
        };
        for (next, _) in path.iter().skip(1).map(|(state, _)| read(state)) {
            codes.swap(std::mem::replace(&mut blank, next), next);
            route.push(next);
        }
    }
    Ok(Some(route))
}

impl Technique for Subgoals {
    fn due(&self, run: &Run) -> Option<u64> {
        (!self.has_run && run.best.is_none()).then_some(0)
    }

    fn description(&self) -> Option<String> {
        Some("A search for one piece after another".to_owned())
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        let (instance, compiled) = (run.instance, Arc::clone(&run.course.plain));
        self.has_run = true;
        let task = instance.analyses().and_then(|it| it.unrolled());
        let Some(board) = task.ok().and_then(|mut task| Sliding::of(&mut task).ok()) else {
            return Ok(());
        };
        let Some(route) = route(&board, &compiled, run)? else { return Ok(()) };
        // The rules may ask more of a move, or of the goal, than the stages know.
        let mut walk = Walk::new(instance, &compiled);
        let is_legal = route.iter().all(|&cell| {
            walk.step(|_, next| compiled.layout.code(next, board.slots[cell]) == board.blank as u64)
                .is_ok()
        });
        if is_legal {
            run.offer_if_sound(walk.path)?;
        }
        Ok(())
    }
}
