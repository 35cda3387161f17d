//! An instance in a batch, which may inherit a task, tables and code, against the same one alone.

use std::num::NonZeroUsize;

use super::{boards, for_each_puzzle};
use crate::{Algorithm, Options, Puzzle};

/// Some are the file's pieces in another order, and some are other pieces.
fn start(random: &mut fastrand::Rng, (rows, cols): (usize, usize)) -> String {
    let mut cells: Vec<_> = (0..rows * cols).map(|cell| cell.to_string()).collect();
    if random.u8(..3) == 0 {
        cells[random.usize(..rows * cols)] = random.usize(..6).to_string();
    }
    random.shuffle(&mut cells);
    cells.chunks(cols).map(|row| row.join(" ")).collect::<Vec<_>>().join(" / ")
}

#[test]
fn what_a_batch_reuses_changes_no_answer() {
    for_each_puzzle(40, boards::puzzle, |puzzle, model, text| {
        let mut random = fastrand::Rng::with_seed(text.len() as u64);
        let (size, mut solved) = (model.start[0].as_seq().size(), 0);
        let in_batch = Puzzle { tasks: Some(Default::default()), ..puzzle.clone() };
        let methods = [
            ("auto", Algorithm::AStar),
            ("apart", Algorithm::AStar),
            ("manhattan", Algorithm::AStar),
            ("zero", Algorithm::Bidirectional),
        ];
        for (heuristic, algorithm) in std::iter::repeat_n(methods, 4).flatten() {
            let start = start(&mut random, size);
            let options = Options {
                heuristic: Some(heuristic.into()),
                algorithm: Some(algorithm),
                threads: NonZeroUsize::new(1),
                ..Options::default()
            };
            let answer = |mut puzzle: Puzzle, options: &Options| {
                puzzle.set_start(&start);
                puzzle.solve(options).ok().map(|it| (it.status, it.cost, it.optimal))
            };
            let Some(inherited) = answer(in_batch.clone(), &options) else { continue };
            let plain =
                Options { heuristic: None, algorithm: Some(Algorithm::Dijkstra), ..options };
            let alone = answer(Puzzle::from_toml("random", text).unwrap(), &plain);
            assert!(alone.is_none_or(|it| it == inherited), "{heuristic} from {start}\n{text}");
            solved += usize::from(alone.is_some_and(|it| it.1.is_some()));
        }
        solved > 1
    });
}
