//! Goals that have been given more parts, against the plain evaluator, which knows only the stated goal.

use fastrand::Rng;

use super::games::{one_of, pick};
use super::{Attempts, for_each_puzzle, hurried};
use crate::model::Model;
use crate::task::Task;
use crate::task::ground::Grounding;
use crate::{Algorithm, Backend, Options, Puzzle};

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
