//! `solve generate`: what it prints is read back, and solved again.

use std::collections::HashSet;

use puzzle_solve::{Optimal, Options, Puzzle};

use crate::common::{run, run_with_input};

/// Each line of `--set` options, solved.
fn costs(arguments: &str, lines: &str) -> Vec<String> {
    let solve = |line| run(&format!("{arguments} {line} --print cost")).stdout.trim().to_owned();
    assert_eq!(lines.lines().collect::<HashSet<_>>().len(), lines.lines().count());
    lines.lines().map(solve).collect()
}

#[test]
fn every_kind_of_state_reads_back_as_options() {
    for (file, cost) in [
        ("eight", "20"),
        ("bbwwe", "2"),
        ("grid", "6"),
        ("hanoi", "9"),
        ("pegs", "8"),
        ("sokoban", "7"),
        ("klotski", "60"),
        ("knapsack", "-23"),
    ] {
        let made = run(&format!(
            "generate puzzles/{file}.toml --cost {cost} --count 3 --seed 1 --format set"
        ));
        assert_eq!(made.code, 0, "{file}: {}", made.stderr);
        assert_eq!(costs(&format!("puzzles/{file}.toml"), &made.stdout), [cost; 3], "{file}");
    }
}

#[test]
fn a_large_space_is_walked_and_reads_back_as_data() {
    for (file, cost) in [("fifteen", 20), ("cube", 6), ("rush-hour", 5)] {
        let made = run(&format!("generate puzzles/{file}.toml --cost {cost} --count 10 --seed 1"));
        assert_eq!(
            (made.code, made.stdout.lines().collect::<HashSet<_>>().len()),
            (0, 10),
            "{file}"
        );
        let solved =
            run_with_input(&format!("puzzles/{file}.toml --input - --print cost"), made.stdout);
        assert_eq!(solved.stdout, format!("{cost}\n").repeat(10), "{file}");
    }
}

#[test]
fn a_large_space_needs_no_goal_board() {
    let pancakes = "puzzles/pancakes.toml --start '3 7 1 5 8 2 6 4 12 9 11 10'";
    let made = run(&format!("generate {pancakes} --cost 6 --count 4 --seed 2 --format set"));
    assert_eq!(costs("puzzles/pancakes.toml", &made.stdout), ["6"; 4]);
}

#[test]
fn the_seed_decides() {
    let made = |seed| {
        run(&format!("generate puzzles/eight.toml --cost 20 --count 5 --seed {seed}")).stdout
    };
    assert_eq!(made(1), made(1));
    assert_ne!(made(1), made(2));
}

#[test]
fn it_gives_what_there_is_and_says_that_it_is_all() {
    let made = run("generate puzzles/eight.toml --cost 31 --count 10 --json");
    assert_eq!((made.code, made.stdout.lines().count()), (1, 2));
    assert!(made.stdout.contains(r#""set":{"tiles":"6 4 7/8 5 0/3 2 1"}"#));
    assert!(made.stderr.contains("only 2 starts"), "{}", made.stderr);
    assert!(run("generate puzzles/eight.toml --cost 32").stderr.contains("costs 31"));
}

#[test]
fn bad_requests_are_refused() {
    for request in [
        "--cost -1",
        "--cost x",
        "--cost inf",
        "--cost 3 --count 0",
        "--cost 3 --count 100001",
        "--cost 3 --format input",
    ] {
        let refused = run(&format!("generate puzzles/hanoi.toml {request}"));
        assert_eq!((refused.code, refused.stdout.as_str()), (2, ""), "{request}");
    }
}

/// A million and one states in a line. The heuristic hides that a leap is cheaper than its steps.
#[test]
fn a_heuristic_that_overestimates_does_not_set_the_cost() {
    let text = r#"
        state.n = { start = 40, values = "range(1000001)" }
        moves = [{ for = "d in [-1, 1]", when = "0 <= n + d <= 1000000", do = "n += d", cost = 0.5 },
                 { when = "n == 12", do = "n = 1000000", cost = 0 },
                 { when = "n == 1000000", do = "n = 0", cost = 0 }]
        goal.when = "n == 0"
        heuristics.steps = "n / 2"
    "#;
    let puzzle = Puzzle::from_toml("line.toml", text).unwrap();
    let made = puzzle.generate("4.5".parse().unwrap(), 1, 1, &Options::default(), |_| ()).unwrap();
    let start = puzzle.settings(&made.starts[0]).remove(0).1;
    assert!(["21", "999991"].contains(&start.as_str()), "{start}");
    assert_eq!(made.optimal, Optimal::Proved);
}

#[test]
fn awkward_cells_sizes_and_requirements_are_respected() {
    let text = r#"
        input.read = "n _ row[2 * n] k"
        params.k = 7
        state.row = { start = ["@a", "b/c", "it's", "."], blank = "." }
        require = [{ that = "row[0] != '.'" }]
        moves = [{ rewrite = "{x} . -> . {x}" }, { rewrite = "{x} {y} -> {y} {x}", cost = "k" }]
        goal.state.row = ["b/c", "@a", "it's", "."]
    "#;
    let puzzle = Puzzle::from_toml("row.toml", text).unwrap();
    let made = puzzle.generate("2".parse().unwrap(), 1, 0, &Options::default(), |_| ()).unwrap();
    assert_eq!(puzzle.data(&made.starts).unwrap(), "2 0 b/c . @a it's 7\n");
    assert_eq!(puzzle.arguments(&made.starts[0]), r#"--set 'row=["b/c", ".", "@a", "it'\''s"]'"#);
    let refused = puzzle.generate("3".parse().unwrap(), 1, 0, &Options::default(), |_| ()).unwrap();
    assert!(refused.starts.is_empty() && refused.cut_short.is_none());
}
