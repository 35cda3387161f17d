//! Typed values into a puzzle, and the places of its errors out of it.

use puzzle_solve::study::AtGoal;
use puzzle_solve::{Error, Optimal, Options, Puzzle, Value};

use crate::common;

fn cost(puzzle: &Puzzle) -> String {
    common::answer(&puzzle.solve(&Options::default()).unwrap())
}

fn load(name: &str) -> Puzzle {
    Puzzle::load(format!("puzzles/{name}.toml")).unwrap()
}

#[test]
fn params_starts_and_goals_are_set_from_values() {
    assert_eq!(cost(load("jugs").set_value("size", vec![4, 9]).set_value("want", 6)), "8");
    assert_eq!(cost(load("bridge").set_value("minutes", [0.5, 1.25])), "1.25");
    assert_eq!(cost(load("river").set_value("far", [true, false, true])), "1");
    assert_eq!(cost(load("bbwwe").set_start_value(['B', 'W', 'E'])), "1");
    assert_eq!(cost(load("missionaries").set_value("boat", "near")), "11");
    assert_eq!(cost(load("grid").set_value("here", Value::Cell(6, 8))), "1");
    assert_eq!(
        cost(load("eight").set_start_value([[1, 2], [0, 3]]).set_goal_value([[1, 2], [3, 0]])),
        "1"
    );
    assert_eq!(
        cost(load("valves").set_value("tunnels", vec![vec![4], vec![], vec![], vec![], vec![0]])),
        "-476"
    );
    assert_eq!(
        cost(
            load("vault").set_value("held", Value::Set("abcde".chars().map(Value::from).collect()))
        ),
        "8"
    );
    let free = Value::Map("ABCD".chars().map(|it| (it.into(), 0.into())).collect());
    assert_eq!(cost(load("burrow").set_value("energy", free)), "0");
}

#[test]
fn a_value_of_the_wrong_type_is_an_error_with_a_place() {
    let error =
        load("jugs").set_value("size", ["3", "x, y"]).solve(&Options::default()).unwrap_err();
    let span = &error.diagnostics()[0].spans()[0];
    assert_eq!(
        (error.to_string().as_str(), span.file.as_str()),
        ("`x, y` is not a value of `size`", "--set")
    );
}

/// The text that each error points at.
fn places<'a>(error: &Error, text: &'a str) -> Vec<&'a str> {
    error.diagnostics().iter().map(|it| &text[it.spans()[0].range.clone()]).collect()
}

#[test]
fn spans_count_the_bytes_of_the_text_as_it_was_given() {
    let clean = "name = 'é'\nstate.x.start = true\ngoal.when = \"'é' == 'é' and why\"\n";
    for text in [clean.to_owned(), format!("\u{feff}{}", clean.replace('\n', "\r\n"))] {
        let error =
            Puzzle::from_toml("a.toml", &text).unwrap().solve(&Options::default()).unwrap_err();
        let span = &error.diagnostics()[0].spans()[0];
        assert_eq!((span.file.as_str(), span.line, span.column), ("a.toml", 3, 29));
        assert!(!span.label.is_empty());
        assert_eq!(places(&error, &text), ["why"]);
    }
}

#[test]
fn independent_errors_come_all_at_once_and_nothing_that_follows_from_them() {
    let text = r#"
        params = { day = 1979-05-27, n = 3 }
        define = { "twice(a)" = [2], fine = "twice(day) + nn" }
        state.x = { start = 0, values = "range(n)" }
        moves = [
            { slide = "hop" },
            { when = [true], do = "x = y", cots = 1 },
            { when = "x < day", do = "x += 'a'" },
        ]
        avoid.when = []
        goal.when = "x == z"
        heuristics = { h = [1] }
        search = { heuristic = "h", algorithm = "astra" }
    "#;
    let error = Puzzle::from_toml("a.toml", text).unwrap_err();
    let found = places(&error, text);
    let wanted =
        ["1979-05-27", "[2]", "nn", "hop", "[true]", "y", "cots", "x", "[]", "z", "[1]", "astra"];
    assert!(
        found.len() == wanted.len() && found.iter().zip(wanted).all(|(a, b)| a.contains(b)),
        "{found:?}"
    );
}

#[test]
fn ron_has_empty_structs_and_no_integers_past_64_bits() {
    let ron = |rest: &str| {
        Puzzle::from_ron(
            "a.ron",
            &format!(r#"(state: {{"x": (start: true)}}, goal: (when: "x"), {rest})"#),
        )
    };
    for empty in ["()", "Search()", "Search( /* none */ )", "(\n// heuristic: \"auto\",\n)"] {
        assert_eq!(cost(&ron(&format!("search: {empty}")).unwrap()), "0", "{empty}");
    }
    for digits in ["9223372036854775808", "-99999999999999999999", &"9".repeat(50)] {
        let error = ron(&format!(r#"params: {{"n": {digits}}}"#)).unwrap_err();
        assert_eq!(
            error.diagnostics()[0].spans()[0].label,
            "this is an integer of more than 64 bits"
        );
    }
}

#[test]
fn true_distances_as_a_heuristic_lead_straight_to_the_goal() {
    for name in ["bbwwe-costs", "knapsack", "missionaries", "movingai"] {
        let mut puzzle = load(name);
        let (rules, mut options) = (puzzle.rules().unwrap(), Options::default());
        let distances = rules.distances(&options, AtGoal::Stop, |_| ()).unwrap();
        options.heuristic = Some("zero".to_owned());
        let blind = puzzle.solve(&options).unwrap();
        assert_eq!(distances.find(rules.start()).unwrap(), Some(blind.cost), "{name}");

        puzzle.add_heuristic("zero", move |state| {
            let cost = distances.find(state).unwrap().ok_or("unreachable")?;
            Ok(cost.map_or(f64::INFINITY, |cost| cost.as_f64()))
        });
        let guided = puzzle.solve(&options).unwrap();
        assert_eq!((guided.cost, guided.optimal), (blind.cost, Optimal::Assumed), "{name}");
        assert!(guided.stats.expanded < blind.stats.expanded, "{name}");
    }
}

#[test]
fn a_steps_state_outlives_its_puzzle_and_equals_one_made_at_once() {
    use std::panic::{RefUnwindSafe, UnwindSafe};
    fn shareable<T: Send + Sync + UnwindSafe + RefUnwindSafe>(state: T) -> T {
        state
    }
    let solved = |start| load("bbwwe").set_start(start).solve(&Options::default()).unwrap();
    let state = shareable(solved("BWE").steps.pop().unwrap().state);
    assert_eq!(state, solved("EWB").start);
    assert_ne!(state, solved("BWE").start);
    assert_eq!(format!("{state:?}"), format!("{:?}", solved("EWB").start));
}
