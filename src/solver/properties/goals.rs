//! Goals that have been given more parts, and puzzles that have lost a counter, against the rules as they are stated.

use fastrand::Rng;

use super::games::{one_of, pick};
use super::{Attempts, for_each_puzzle, hurried};
use crate::model::Model;
use crate::task::Task;
use crate::task::ground::Grounding;
use crate::{Algorithm, Backend, Options, Puzzle, Reduction};

fn board(random: &mut Rng) -> String {
    let mut cells = Vec::from_iter(pick(random, &["@ooO-----", "@oO#-----", "@oooO#---"]).chars());
    random.shuffle(&mut cells);
    Vec::from_iter(cells.chunks(3).map(String::from_iter)).join("/")
}

/// Coins may come back, be worth more, be lost or be spared.
fn coins(random: &mut Rng) -> String {
    let (first, sign) = if random.bool() { (0, '+') } else { (9, '-') };
    let detail = pick(
        random,
        &[
            "",
            "",
            "{ rewrite = '@ o -> @ -' },",
            "{ rewrite = '@ # -> @ o', cost = 2 },",
            "{ rewrite = '@ O -> @ o', do = 'n SIGN= 1' },",
            "{ rewrite = '@ # -> @ -', do = 'n SIGN= 1' },",
            "{ rewrite = '@ o - -> - @ o' },",
        ],
    );
    let rules = format!(
        "state.b = {{ values = ['@', '-', 'o', 'O', '#'], start = '{}' }}\n\
         state.n = {{ values = 'range(10)', start = {first} }}\n\
         moves = [{detail} {{ rewrite = '@ - -> - @' }}, {{ rewrite = '@ o -> - @', do = 'n SIGN= 1' }},\n\
         {{ rewrite = '@ O -> - @', do = 'n SIGN= {}' }}]\ngoal.when = 'n {} {first} SIGN {}'\n",
        board(random),
        random.u8(1..3),
        pick(random, &["==", if sign == '+' { ">=" } else { "<=" }]),
        random.u8(2..5),
    );
    rules.replace("SIGN", &sign.to_string())
}

/// An exit, or a move that claims the win, with needs that may differ from one way to another.
fn gates(random: &mut Rng) -> String {
    let needs = ["'o' not in b", "'O' not in b", "b[0, 0] == '@'", "n >= 2", "n == 1 or 'o' in b"];
    let mut claim = || {
        let also = pick(random, &["", "", "; b[1, 1] = 'o'", "; n = 0"]);
        let [first, second] = [(); 2].map(|()| pick(random, &needs));
        format!("{{ when = \"({first}) and ({second})\", do = \"won = True{also}\" }},")
    };
    let claims = [claim(), claim()];
    format!(
        "state.b = {{ values = ['@', '-', 'o', 'O', '#'], start = '{}' }}\n\
         state.n = {{ values = 'range(10)', start = 0 }}\nstate.won.start = false\ngoal.when = 'won'\n\
         moves = [{} {{ rewrite = '@ - -> - @' }}, {{ rewrite = '@ {{c}} -> - @', for = \"c in 'oO'\", when = 'n < 9', do = 'n += 1' }}]\n",
        board(random),
        claims[..random.usize(1..=2)].concat(),
    )
}

/// In a batch, so that a task is offered to starts that it may not suit. So many must be `changed`.
fn keep_their_answers(kind: fn(&mut Rng) -> String, is_changed: fn(&Task) -> bool, share: u64) {
    let changed = Attempts::default();
    for_each_puzzle(
        100,
        |seed| one_of(&[kind], seed),
        |puzzle, _, text| {
            let model =
                Model { stops_at_goal: true, ..puzzle.model(&Options::default()).unwrap().0 };
            changed.count(Some(Grounding::new(&model, false).unwrap().task).filter(is_changed));
            let mut random = Rng::with_seed(text.len() as u64);
            let mut in_batch = Puzzle { tasks: Some(Default::default()), ..puzzle.clone() };
            let plain = Options {
                algorithm: Some(Algorithm::Dijkstra),
                backend: Backend::Interpreter,
                ..Options::default()
            };
            for _ in 0..4 {
                let [own, wanted] = [&hurried(), &plain].map(|it| in_batch.solve(it).unwrap());
                assert_eq!((own.status, own.cost), (wanted.status, wanted.cost), "{text}");
                in_batch.set_start(&board(&mut random));
            }
            true
        },
    );
    changed.require_one_in(share, "a change to the goal");
}

#[test]
fn a_goal_that_speaks_of_a_counter_keeps_its_answers() {
    keep_their_answers(coins, |it| it.tally.is_some(), 4);
}

#[test]
fn a_goal_with_the_needs_of_its_last_move_keeps_its_answers() {
    keep_their_answers(gates, |it| it.stated_goal.is_some(), 4);
}

/// A list to sort or dials to turn, with a variable that counts the moves, and may limit them.
fn with_bookkeeping(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let (most, cost) = (random.u8(1..9), pick(random, &["1", "2", "1 + i % 2", "i % 3"]));
    let gain = pick(random, &[cost, cost, cost, "1", "2 - i % 3"]);
    let (first, change, guard, at_end) = match random.u8(..5) {
        0 => (0, "+", "True".to_owned(), "True".to_owned()),
        1 => (0, "+", format!("n < {most}"), "True".to_owned()),
        2 => (most, "-", format!("n >= {gain}"), "True".to_owned()),
        3 => (0, "+", "n < 12".to_owned(), format!("n <= {most}")),
        _ => (0, "+", format!("n < 12 and (n != {most} or i == 0)"), format!("n != {}", most + 1)),
    };
    let mut items = [0, 1, 2, 3, 4];
    random.shuffle(&mut items);
    let turn = pick(
        random,
        &[
            "a[i] = a[i + 1]; a[i + 1] = a[i]",
            "a[i] = (a[i] + 1) % 5; a[i + 1] = (a[i + 1] + 1) % 5",
        ],
    );
    format!(
        "\nstate.a.start = {items:?}\nstate.n = {{ values = 'range(200)', start = {first} }}\n\
         goal.when = 'a[:4] == range(4) and {at_end}'\n\
         moves = [{{ for = 'i in range(4)', when = '{guard}', do = 'n {change}= {gain}; {turn}', cost = '{cost}' }}]\n"
    )
}

#[test]
fn a_search_without_bookkeeping_keeps_the_answer() {
    let (solved, refuted) = (Attempts::default(), Attempts::default());
    for_each_puzzle(120, with_bookkeeping, |puzzle, _, text| {
        let plain = Options { algorithm: Some(Algorithm::Dijkstra), ..Options::default() };
        // Free moves may take the count past its values, which Dijkstra's search is the first to meet.
        let Ok(wanted) = puzzle.solve(&plain) else { return false };
        let own = puzzle.solve(&hurried()).unwrap();
        assert_eq!((own.status, own.cost), (wanted.status, wanted.cost), "{text}");
        let counted = if own.cost.is_some() { &solved } else { &refuted };
        counted.count(own.used.iter().find(|&&it| it == Reduction::Bookkeeping));
        true
    });
    solved.require_one_in(3, "a solution without the variable");
    refuted.require_one_in(3, "a ceiling");
}
