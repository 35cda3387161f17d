//! Puts moves in an order in which they can be made, given how often each is (Davies and others, 2015).

use foldhash::HashSet;

use crate::heuristics::IntegerProgram;
use crate::search::Status;
use crate::search::space::{Path, Space, Successors};
use crate::strategy::run::Run;
use crate::task::cases::affordable;

/// It may look at so many states, and at so many more for each move.
const STATES: u64 = 2000;
const STATES_PER_MOVE: u64 = 8;
const MOST_MOVES: u64 = 100_000;
/// In all the states that it keeps.
const MOST_WORDS: u64 = 1 << 24;
/// In the units of the program's work.
const WORK_PER_STATE: u64 = 4000;
const WORK_PER_SUCCESSOR: u64 = 200;

struct Step {
    state: Vec<u64>,
    paid: u64,
    /// The counted column that led here.
    column: Option<usize>,
    /// How many of its successors have been tried.
    tried: usize,
}

/// Which of the possible moves is tried first.
#[derive(Clone, Copy)]
enum First {
    /// The one with the greatest share of its count left, so that amounts stay in balance.
    MostLeft,
    /// The one that is least often possible, as the largest item is in packing.
    Rarest,
}

/// A solution of the plain rules, if a brief depth-first search finds one. It need not use up the `counts`,
/// and may add moves that are free.
pub fn sequence(
    run: &Run,
    program: &IntegerProgram,
    counts: &[u32],
    work: &mut u64,
) -> Result<Option<Path>, Status> {
    let found = search(run, program, counts, First::MostLeft, work)?;
    if found.is_some() { Ok(found) } else { search(run, program, counts, First::Rarest, work) }
}

fn search(
    run: &Run,
    program: &IntegerProgram,
    counts: &[u32],
    first: First,
    work: &mut u64,
) -> Result<Option<Path>, Status> {
    let (plain, columns) = (&run.course.plain, program.columns());
    let (mut space, mut successors) = (run.instance.space(plain), Successors::default());
    let moves: u64 = counts.iter().map(|&it| u64::from(it)).sum();
    if moves > MOST_MOVES {
        return Ok(None);
    }
    let usable =
        Vec::from_iter((0..counts.len()).filter(|&it| counts[it] > 0 || columns[it].1 == 0));
    let (whole, mut left, mut seen) = (program.cost(counts), counts.to_vec(), HashSet::default());
    let mut steps =
        vec![Step { state: plain.pack(run.instance.start()), paid: 0, column: None, tried: 0 }];
    let afforded = affordable(MOST_WORDS, &run.resources.stop) / (plain.layout.width() as u64 + 8);
    for _ in 0..afforded.min(STATES + STATES_PER_MOVE * moves) {
        run.resources.stop.check()?;
        let Some(Step { state, paid, column, tried }) = steps.last_mut() else { break };
        // A fault in the rules is for the search itself to meet.
        let (Ok(is_goal), Ok(())) = (space.is_goal(state), space.expand(state, 0, &mut successors))
        else {
            break;
        };
        if is_goal {
            let mut path = Path::default();
            steps.iter().for_each(|it| path.push(&it.state, it.paid));
            return Ok(Some(path));
        }
        let still = usable.iter().copied().filter(|&it| left[it] > 0 || columns[it].1 == 0);
        let mut possible = program.possible(&plain.layout.codes(state), still.collect(), work);
        let rank = |column: usize| match first {
            First::MostLeft => -f64::from(left[column]) / f64::from(counts[column].max(1)),
            First::Rarest => program.chance(column) + f64::from(u8::from(left[column] == 0)),
        };
        possible.sort_by(|&a, &b| rank(a).total_cmp(&rank(b)));
        *work += WORK_PER_STATE + WORK_PER_SUCCESSOR * successors.count(state.len()) as u64;
        let choices = possible.into_iter().filter_map(|column| {
            let nth = successors.operators(state.len()).position(|id| id == columns[column].0)?;
            Some((column, successors.record(nth, state.len())))
        });
        let next = choices.skip(*tried).inspect(|_| *tried += 1).find(|&(_, (cost, _, next))| {
            space.is_forbidden(next).is_ok_and(|it| !it)
                && seen.insert((next.to_vec(), paid.saturating_add(cost)))
        });
        let counted =
            next.map(|(column, record)| (Some(column).filter(|&it| left[it] > 0), record));
        // The counts may have several moves for what the last one does at once.
        let is_last = |&(cost, _, next): &(u64, u64, &[u64])| {
            paid.saturating_add(cost) <= whole
                && space.is_goal(next).unwrap_or(false)
                && space.is_forbidden(next).is_ok_and(|it| !it)
        };
        let next =
            counted.or_else(|| successors.records(state.len()).find(is_last).map(|it| (None, it)));
        if let Some((column, (cost, _, next))) = next {
            let paid = paid.saturating_add(cost);
            column.into_iter().for_each(|it| left[it] -= 1);
            steps.push(Step { state: next.to_vec(), paid, column, tried: 0 });
        } else {
            column.iter().for_each(|&it| left[it] += 1);
            steps.pop();
        }
    }
    Ok(None)
}
