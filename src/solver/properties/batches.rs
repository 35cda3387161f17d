//! An instance in a batch, which may inherit a task, tables and code, against the same one alone.

use std::num::NonZeroUsize;

use super::hurried;
use super::{boards, for_each_puzzle};
use crate::task::ground::Grounding;
use crate::{Algorithm, Backend, Options, Puzzle};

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
                ..hurried()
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

/// Moves that never apply from one start are dropped, and may be needed from the next.
#[test]
fn a_task_without_its_dead_moves_serves_only_starts_that_need_none_of_them() {
    let text = "state.b = { values = ['-', '.', '@', '+', '$', '*'], start = '@$-./----/-$.-' }
        goal.when = \"'$' not in b\"
        [[moves]]
        rewrite = '{a} {t} -> {gone} {there}'
        for = \"a, gone in ['@-', '+.'], t, there in ['-@', '.+']\"
        [[moves]]
        rewrite = '{a} {x} {t} -> {gone} {there} {y}'
        for = \"a, gone in ['@-', '+.'], x, there in ['$@', '*+'], t, y in ['-$', '.*']\"";
    let puzzle = Puzzle::from_toml("signs", text).unwrap();
    let task = Grounding::new(&puzzle.model(&Options::default()).unwrap().0, false).unwrap().task;
    assert!(!task.live_codes.is_empty() && task.operators.len() <= 34 + 20);
    let in_batch = Puzzle { tasks: Some(Default::default()), ..puzzle.clone() };
    let (mut random, mut solved) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..60 {
        let mut cells = *b"@$.*.-------";
        random.shuffle(&mut cells);
        let start = Vec::from_iter(cells.chunks(4).map(String::from_utf8_lossy)).join("/");
        let cost = |puzzle: &Puzzle, backend| {
            let options = Options { backend, threads: NonZeroUsize::new(1), ..hurried() };
            puzzle.clone().set("b", &start).solve(&options).unwrap().cost
        };
        let expected = cost(&puzzle, Backend::Interpreter);
        assert_eq!(cost(&in_batch, Backend::default()), expected, "{start}");
        solved += usize::from(expected.is_some());
    }
    assert!(solved > 5);
}

/// The puzzle's states fall apart by `mode`, so the tables for one start do not cover the next.
#[test]
fn instances_side_by_side_take_up_only_tables_that_cover_their_starts() {
    let text = "state.mode = { start = 0, values = 'range(4)' }
        state.s.start = '0 1 2 3 4 5 6'
        goal.state.s = '0 1 2 3 4 5 6'
        moves = [{ for = 'k in range(2, 8)', do = ['s[:k] = reversed(s[:k])', 'mode = mode ^ 1'] }]";
    let puzzle = Puzzle::from_toml("components", text).unwrap();
    let in_batch = Puzzle { tasks: Some(Default::default()), ..puzzle.clone() };
    let solve_some = |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..12 {
            let mut stack = Vec::from_iter((0..7).map(|it| it.to_string()));
            random.shuffle(&mut stack);
            let (stack, mode) = (stack.join(" "), random.u8(..4).to_string());
            let cost = |puzzle: &Puzzle, heuristic: &str| {
                let heuristic = Some(heuristic.to_owned());
                let options = Options { heuristic, threads: NonZeroUsize::new(1), ..hurried() };
                puzzle.clone().set("s", &stack).set("mode", &mode).solve(&options).unwrap().cost
            };
            assert_eq!(cost(&in_batch, "auto"), cost(&puzzle, "zero"), "{stack} in mode {mode}");
        }
    };
    std::thread::scope(|scope| (0..6).for_each(|seed| _ = scope.spawn(move || solve_some(seed))));
}

#[test]
fn instances_that_are_asked_different_questions_get_the_same_answers_as_alone() {
    let text = "state.b = { start = 'AB./C..', blank = '.' }
        moves = [{ slide = 'step', interchangeable = true }]
        goal.when = \"all(b[p] != '.' for p in [(0, 2), (1, 1), (1, 2)])\"";
    let puzzle = Puzzle::from_toml("pieces", text).unwrap();
    for order in [[false, true], [true, false]] {
        let in_batch = Puzzle { tasks: Some(Default::default()), ..puzzle.clone() };
        for unique in order {
            let [shared, alone] = [&in_batch, &puzzle].map(|it| {
                let outcome = it.solve(&Options { unique, count: true, ..hurried() }).unwrap();
                (outcome.cost, outcome.solution_count, outcome.stats.distinct)
            });
            assert_eq!(shared, alone, "{order:?}");
        }
    }
}
