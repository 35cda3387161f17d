//! PuzzleScript games. Each expected board is what the language's own engine gives.

use puzzle_solve::{Options, Puzzle, Value};

use crate::common::{answer, run, run_with_input, solve_with};

const ORCHARD: &str = "puzzles/orchard.txt";
const SIGNS: [(&str, char); 5] =
    [("player", 'P'), ("wall", '#'), ("crate", 'C'), ("ball", 'B'), ("spot", 'o')];

fn game(prelude: &str, rules: &str, conditions: &str, level: &str) -> String {
    let objects = String::from_iter(SIGNS.map(|(name, sign)| format!("{name} {sign}\nred\n\n")));
    format!(
        "{prelude}\nOBJECTS\nbackground .\nblack\n\n{objects}LEGEND\nthing = crate or ball\nany = crate or spot\n\
         placed = crate and spot\nSOUNDS\nCOLLISIONLAYERS\nbackground\nspot\nplayer, wall, crate, ball\n\
         RULES\n{rules}\nWINCONDITIONS\n{conditions}\nLEVELS\n{}\n",
        level.replace('/', "\n")
    )
}

/// The top piece of each cell after some keys, and `!` if the level is then won.
fn played(text: &str, keys: &str) -> String {
    let rules = Puzzle::from_puzzlescript("game.txt", text).unwrap().rules().unwrap();
    let mut state = rules.start().clone();
    for key in keys.split_whitespace() {
        let step = rules.successors(&state).unwrap().into_iter().find(|it| it.name == key);
        state = step.map_or(state, |it| it.state);
    }
    let items =
        |value: &Value| if let Value::List(items) = value { items.clone() } else { Vec::new() };
    let [floor, top] = ["layer2", "layer3"].map(|it| items(state.get(it).unwrap()));
    let sign =
        |piece: Value| SIGNS.iter().find(|it| piece == Value::Symbol(it.0.into())).map(|it| it.1);
    let rows = top.iter().zip(&floor).map(|(top, floor)| {
        let cells = items(top).into_iter().zip(items(floor));
        String::from_iter(cells.map(|(top, floor)| sign(top).or(sign(floor)).unwrap_or('.')))
    });
    Vec::from_iter(rows).join("/") + if rules.is_goal(&state).unwrap() { "!" } else { "" }
}

#[test]
fn a_turn_is_played_as_the_engine_plays_it() {
    for line in include_str!("../data/turns.tsv").lines().skip(1) {
        let [prelude, rules, conditions, level, keys, expected] =
            line.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("{line}")
        };
        let text = game(prelude, &rules.replace(" ; ", "\n"), conditions, level);
        assert_eq!(played(&text, keys), expected, "{line}");
        let original = Puzzle::from_puzzlescript("game.txt", &text).unwrap();
        let imported = Puzzle::from_toml("game.toml", &original.to_toml().unwrap()).unwrap();
        let [original, imported] =
            [original, imported].map(|it| solve_with(&it, &Options::default()).unwrap());
        assert_eq!(
            (answer(&original), original.stats.distinct),
            (answer(&imported), imported.stats.distinct)
        );
    }
}

#[test]
fn every_command_takes_a_game_and_its_levels() {
    assert_eq!(run(&format!("{ORCHARD} --print cost")).stdout, "2\n12\n9\n");
    assert_eq!(run(&format!("{ORCHARD} --instance 2 --quick --print cost")).stdout, "12\n");
    assert_eq!(run(&format!("{ORCHARD} --instance 1 --count --print solutions")).stdout, "1\n");
    assert_eq!(run(&format!("check {ORCHARD}")).code, 0);
    assert!(run(&format!("explore {ORCHARD} --instance 2")).stdout.contains("Reachable states"));
    let played = run_with_input(&format!("play {ORCHARD}"), "right\nright\n");
    assert!(played.stdout.contains("Solved"), "{}", played.stdout);
    let solutions = run(&format!("{ORCHARD} --json")).stdout;
    let verified = run_with_input(&format!("verify {ORCHARD} -"), &solutions);
    assert_eq!((verified.code, verified.stdout.matches("Valid").count()), (0, 3));
    let picture = run(&format!("check {ORCHARD} --svg -")).stdout;
    assert!(picture.contains("#be2633"), "the apple has the palette's red: {picture}");
}

#[test]
fn a_game_as_people_save_it_solves_alike() {
    let text = include_str!("../../puzzles/orchard.txt");
    let spaced = text.replace("->", "  ->\t").replace("RULES", "RULES (a (nested)\ncomment)");
    for text in [format!("\u{feff}{}", text.replace('\n', "\r\n")), text.to_uppercase(), spaced] {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("GAME.TXT"), text).unwrap();
        let level = Puzzle::load(folder.path().join("GAME.TXT")).unwrap().levels().remove(1);
        assert_eq!(answer(&level.solve(&Options::default()).unwrap()), "12");
    }
}

#[test]
fn decoration_costs_no_states() {
    let states = |rules: &str| {
        let text = game("", rules, "no crate", "P.../..../..#C");
        let puzzle = Puzzle::from_puzzlescript("game.txt", &text).unwrap();
        let outcome = solve_with(&puzzle, &Options::default()).unwrap();
        (answer(&outcome), outcome.stats.distinct)
    };
    let eating = "[ > player | crate ] -> [ > player | ]";
    assert_eq!(states(&format!("{eating}\nlate [ player ] -> [ player spot ]")), states(eating));
}

#[test]
fn a_crate_in_a_corner_is_a_dead_end() {
    let level = "P......./..C.C.../.C....../...C..../....oooo";
    let text = game(
        "noaction",
        "[ > player | crate ] -> [ > player | > crate ]",
        "all spot on crate",
        level,
    );
    let puzzle = Puzzle::from_puzzlescript("game.txt", &text).unwrap();
    let mut plain = Options::default();
    plain.without = vec![puzzle_solve::Reduction::Stuck];
    let [with, without] = [Options::default(), plain].map(|it| puzzle.solve(&it).unwrap());
    assert_eq!(with.cost, without.cost);
    assert!(2 * with.stats.distinct < without.stats.distinct, "{:?}", (with.stats, without.stats));
}
