//! `solve play`, and the reasons that it gives.

use miette::Diagnostic;
use puzzle_solve::study::Lookup;
use puzzle_solve::{Options, Puzzle};

use crate::common::run_with_input;

/// The text that each label underlines, and what it says.
fn reasons(puzzle: &Puzzle, name: &str) -> Vec<(String, String)> {
    let game = puzzle.play(&Options::default()).unwrap();
    let Lookup::Illegal(why) = game.look_up(name).unwrap() else { panic!("`{name}` is legal") };
    let labels = why.labels().unwrap().map(|label| {
        let text = why.source_code().unwrap().read_span(label.inner(), 0, 0).unwrap();
        (String::from_utf8_lossy(text.data()).into_owned(), label.label().unwrap().to_owned())
    });
    labels.collect()
}

#[test]
fn the_part_of_the_guard_that_failed_is_underlined() {
    let cases: [(&str, &[(&str, &str)]); 8] = [
        ("n > 0 and n != 3 and n < 9", &[("n != 3", "this is false: `n` is 3")]),
        (
            "n < 2 or row[0] == 5",
            &[
                ("n < 2", "this is false: `n` is 3"),
                ("row[0] == 5", "this is false: `row[0]` is 4"),
            ],
        ),
        ("not (n == 3)", &[("(n == 3)", "this is true: `n` is 3")]),
        ("all(x > 1 for x in row)", &[("x > 1", "this is false: `x` is 0")]),
        ("any(x > 7 for x in row)", &[("any(x > 7 for x in row)", "this is false")]),
        ("n > 5 and row[n] == 0", &[("n > 5", "this is false: `n` is 3")]),
        (
            "row[1] == 0 if n > 5 else row[2] == 0",
            &[("row[2] == 0", "this is false: `row[2]` is 2")],
        ),
        (
            "small(n + 1)",
            &[
                ("small(n + 1)", "this is false: `n + 1` is 4, `n` is 3"),
                ("x < 2", "this is false: `x` is 4"),
            ],
        ),
    ];
    for (guard, expected) in cases {
        let text = format!(
            "define.'small(x)' = 'x < 2'\nstate.n = {{ start = 3, values = 'range(9)' }}\nstate.row.start = [4, 0, 2]\n\
             goal.when = 'n == 0'\n\n\n\n\n[[moves]]\nname = 'go'\nwhen = '{guard}'\ndo = 'n = 0'"
        );
        let found = reasons(&Puzzle::from_toml("test.toml", &text).unwrap(), "go");
        let found: Vec<_> =
            found.iter().map(|(text, label)| (text.as_str(), label.as_str())).collect();
        assert_eq!(found, expected, "{guard}");
    }
}

#[test]
fn each_kind_of_move_has_a_reason() {
    for (file, name, label) in [
        ("eight", "5 up", "`tiles[0, 1]` is `6`, not `0`"),
        ("eight", "8 up", "none of this rule's moves has that name here"),
        ("klotski", "B down", "`board[2, 1]` is `E`, not `.`"),
        ("river", "take the wolf", "this is true: `far[1]` is false, `boat` is true"),
        ("hanoi", "disc 1 to peg 1", "a move that changes nothing is dropped"),
    ] {
        let found = reasons(&Puzzle::load(format!("puzzles/{file}.toml")).unwrap(), name);
        assert!(found[0].1.starts_with(label), "{name}: {found:?}");
    }
}

#[test]
fn following_the_hints_is_a_cheapest_solution() {
    for file in ["bridge", "grid", "rush-hour", "water-sort", "knapsack"] {
        let (puzzle, options) =
            (Puzzle::load(format!("puzzles/{file}.toml")).unwrap(), Options::default());
        let mut game = puzzle.play(&options).unwrap();
        while game.why_unsolved().unwrap().is_some() {
            let hint = game.solve(&options, |_| ()).unwrap().steps.remove(0);
            let mut moves = game.moves().unwrap().into_iter();
            game.make(
                moves.find(|it| it.step.name == hint.name && it.step.state == hint.state).unwrap(),
            );
        }
        assert_eq!(Some(game.cost()), puzzle.solve(&options).unwrap().cost, "{file}");
    }
}

#[test]
fn a_game_goes_by_numbers_names_and_commands() {
    let typed = "undo\n1\nundo\nhint\nJUMP B right over two\nslid\nslid\nsolve\nrestart\nquit\n1\n";
    let game = run_with_input("play puzzles/bbwwe.toml", typed);
    let said: Vec<_> = game
        .stdout
        .lines()
        .filter(|it| ["So", "Hint", "There"].iter().any(|word| it.starts_with(word)))
        .collect();
    let expected = [
        "So far: cost 0 in 0 moves.",
        "There is nothing to undo.",
        "So far: cost 1 in 1 move.",
        "So far: cost 0 in 0 moves.",
        "Hint: jump B right over two",
        "So far: cost 2 in 1 move.",
        "Hint: jump W left over one, jump B right over two",
        "So far: cost 0 in 0 moves.",
    ];
    assert_eq!((game.code, &said[..]), (0, &expected[..]));
    assert_eq!(game.stderr.matches("there is no move `slid`").count(), 2);
}

#[test]
fn a_hint_says_when_the_game_is_lost() {
    let game = run_with_input("play puzzles/eight.toml --start 213456780", "hint\n");
    assert!(game.stdout.contains("> hint\nUnsolvable."), "{}", game.stdout);
}

#[test]
fn a_level_from_data_is_played_on_its_map() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("maps.txt");
    std::fs::write(&path, "1 2 0 0 1 1 1 2\n2 2 0 1 0 0 1 1 2 2\n").unwrap();
    let game = run_with_input(
        &format!("play puzzles/grid.toml --input '{}' --instance 2", path.display()),
        "down\n",
    );
    assert!(game.stdout.contains("[(1, 0)]\n[0] 1\n[H] ★\n"), "{}", game.stdout);
}
