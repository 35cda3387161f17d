//! The whole output for every shipped puzzle and every bad file, found by folder.
//!
//! `SNAPSHOTS=overwrite cargo test golden` updates the `.out` files.

use std::path::{Path, PathBuf};

use puzzle_solve::{Error, Puzzle};
use snapbox::{Assert, Data};

use crate::common::{Run, puzzle_files, run, run_with_input};

fn without_times(run: &Run) -> String {
    let lines = run.stdout.lines().filter(|line| !line.starts_with("Time: "));
    let text = run.stderr.lines().chain(lines).map(|line| format!("{}\n", line.trim_end()));
    format!("{}exit {}\n", text.collect::<String>(), run.code)
}

fn compare(actual: &str, folder: &str, file: &Path) {
    let golden = PathBuf::from(format!("{folder}/{}.out", file.file_name().unwrap().display()));
    Assert::new().action_env("SNAPSHOTS").eq(actual, Data::read_from(&golden, None).raw());
}

#[test]
fn every_puzzle_prints_its_golden_solution() {
    for file in puzzle_files("puzzles") {
        compare(
            &without_times(&run(&format!("'{}' --no-cache --threads 1", file.display()))),
            "tests/solutions",
            &file,
        );
    }
}

/// A comment `args: ...` in a file gives its options, `command: ...` a command, and `input: ...` its standard input.
#[test]
fn every_bad_file_gets_its_golden_diagnostics() {
    let games = ["objects", "rules", "meaning"]
        .map(|it| format!("tests/diagnostics/puzzlescript-{it}.txt").into());
    for file in puzzle_files("tests/diagnostics").into_iter().chain(games) {
        let text = String::from_utf8_lossy(&std::fs::read(&file).unwrap()).into_owned();
        let comment = |key| {
            text.lines().find_map(|line| line.trim_start_matches(['#', '/', ' ']).strip_prefix(key))
        };
        let command = comment("command: ").unwrap_or("");
        let arguments =
            format!("{command} '{}' {}", file.display(), comment("args: ").unwrap_or(""));
        let input = comment("input: ").unwrap_or("").replace("\\n", "\n");
        let native = run_with_input(&arguments, &input);
        compare(&without_times(&native), "tests/diagnostics", &file);
        if !native.stderr.contains("solve::interpreted") {
            assert_eq!(
                native.stderr,
                run_with_input(&format!("{arguments} --backend interpreter"), &input).stderr
            );
        }
    }
}

const GAME: &str =
    "OBJECTS\nBackground\nblack\n\nPlayer\nblue\n\nCrate\nred\n\nLEGEND\n. = Background\nP = Player
SOUNDS\nCOLLISIONLAYERS\nBackground\nPlayer, Crate\nRULES\nWINCONDITIONS\nLEVELS\nP.\n";

/// Each is a change to a game that has no mistake.
#[test]
fn each_short_mistake_in_a_game_gets_its_golden_diagnostic() {
    let rule = |text: &str| ("RULES\n", format!("RULES\n{text}\n"));
    let legend = |text: &str| ("P = Player\n", format!("P = Player\n{text}\n"));
    let long = format!("[ {} ]", ["Player"; 40].join(" | "));
    let changes = [
        ("OBJECTS\n", String::new()),
        ("Background", "Ground".to_owned()),
        ("P.\n", String::new()),
        ("blue\n", String::new()),
        ("Player, Crate", "Player".to_owned()),
        ("SOUNDS\nCOLLISIONLAYERS", "COLLISIONLAYERS\nSOUNDS".to_owned()),
        ("Background\nblack\n\nPlayer\nblue\n\nCrate\nred\n\nLEGEND\n", "A\nblack\n\nPlayer\nblue\n\nCrate\nred\n\nLEGEND\nBackground = A and Crate\n".to_owned()),
        ("P = Player\n", "P = Player or Crate\n".to_owned()),
        legend("A = Player or Crate\nB = A and Background"),
        legend("A = Player and Crate"),
        rule("startloop\nstartloop"),
        rule("endloop"),
        rule("+ [ Player ] -> [ ]"),
        rule("right -> win"),
        rule("[ > ] -> [ ]"),
        rule("[ Player ] -> [ ] -> [ ]"),
        rule("[ Player ] win -> [ ]"),
        rule("[ Player | ... Crate | Crate ] -> [ | ... | ]"),
        ("P = Player\nSOUNDS\nCOLLISIONLAYERS\nBackground\nPlayer, Crate\nRULES\n", "P = Player\nA = Player and Background\nSOUNDS\nCOLLISIONLAYERS\nBackground\nPlayer, Crate\nRULES\n[ no A ] -> [ ]\n".to_owned()),
        rule(&format!("{0} -> {long}", long.replace("Player", "perpendicular Player"))),
    ];
    let games = changes
        .iter()
        .map(|(old, new)| Puzzle::from_puzzlescript("game.txt", &GAME.replace(old, new)));
    compare(&String::from_iter(games.map(messages)), "tests/diagnostics", Path::new("short-games"));
}

/// Those that take a line, and the limits, whose files would be too large to keep.
#[test]
fn each_short_mistake_in_reactions_gets_its_golden_diagnostic() {
    let level = |layers: &str, board: &str, more: &str| {
        format!(
            "level = {{ layers = {{ {layers} }}, legend = {{ a = 'a' }}, board = {board} }}\n{more}\ngoal.when = 'true'"
        )
    };
    let plain = |more: &str| level("things = 'a b'", "'aa'", more);
    let own = |more: &str| format!("state.xs.start = 'a b'\n{more}\ngoal.when = 'true'");
    let layers = |count: usize| {
        (1..count).fold("things = 'a'".to_owned(), |all, it| format!("{all}, l{it} = 'p{it}'"))
    };
    let wide = format!("'{}'", vec!["a".repeat(200); 200].join("/"));
    let files = [
        level("", "'a'", ""),
        level("things = 'a'", "[]", ""),
        level(&layers(1001), "'a'", ""),
        level(&layers(30), &wide, ""),
        plain(&format!("reactions = [{}]", "{ rewrite = 'a -> b' },".repeat(20_001))),
        plain("params.level = 1"),
        plain("display.a = { sprite = '0' }"),
        plain("display.a = { colors = 'red' }"),
        plain(&format!("display.a = {{ colors = 'red', sprite = '{}' }}", "0".repeat(401))),
        plain("moves = [{ rewrite = ['a -> b', 'b -> a'] }]"),
        plain("moves = [{ rewrite = 'a -> a|b' }]"),
        plain("moves = [{ rewrite = 'a -> b', on = 'thing' }]"),
        plain("define.d = \"matches('')\""),
        plain("define.d = 'matches(1)'"),
        plain("define.d = \"matches([1], 'a')\""),
        plain("state.n.start_from = \"matches('a')\""),
        plain("define = { d = 'last(1)', e = 'groups([1])', f = 'rotated([(0, 0, 0)])' }"),
        own("display.a = { colors = 'red', sprite = '0' }"),
        own("moves = [{ rewrite = 'a / b -> b / a' }]"),
        own("state.ys.start = 'a b'\ndefine.d = \"matches('a')\"\nreactions = [{ rewrite = 'a -> b' }]"),
        own("state.ys = { start = 'a', capacity = 'len(ys) + 1' }"),
        "state.x.start = 1\nclasses.c = 'a'\ngoal.when = 'true'".to_owned(),
        "state.xs = { start = '1 2', values = 'range(9999)' }\nclasses.c = '!1'\ngoal.when = 'true'".to_owned(),
        "state.xs = { start = 'a', capacity = 2 }\ngoal.state.xs = 'a a a'".to_owned(),
        "state.xs = { start = [1], capacity = 2 }\nmoves = [{ do = 'xs.append(7)' }]\ngoal.when = 'false'".to_owned(),
    ];
    let puzzles = files.iter().map(|it| Puzzle::from_toml("own.toml", it));
    compare(
        &String::from_iter(puzzles.map(messages)),
        "tests/diagnostics",
        Path::new("short-reactions"),
    );
}

/// Each diagnostic with its labels and their places.
fn messages(puzzle: Result<Puzzle, Error>) -> String {
    let Err(error) = puzzle.and_then(|it| it.check()) else { return "no mistake\n\n".to_owned() };
    let each = error.diagnostics().iter().map(|it| {
        format!(
            "{it}\n{}",
            String::from_iter(
                it.spans().iter().map(|it| format!("  {}:{}: {}\n", it.line, it.column, it.label))
            )
        )
    });
    String::from_iter(each) + "\n"
}
