//! What a student works out by hand is what `solve` shows.

use std::collections::VecDeque;

use puzzle_solve::{Algorithm, Options, Puzzle};

use crate::common::{run, solve_with};

fn recorded(puzzle: &Puzzle, algorithm: Algorithm) -> puzzle_solve::Trace {
    let mut options = Options::default();
    (options.algorithm, options.record) = (Some(algorithm), Some(1000));
    solve_with(puzzle, &options).unwrap().trace()
}

#[test]
fn breadth_first_search_is_first_in_first_out() {
    let text = r#"
        state.x = { start = 1, values = "range(200)" }
        moves = [{ do = "x = 3 * x % 200" }, { do = "x = (x + 7) % 200" }, { do = "x //= 2" }]
        goal.when = "x == 199"
    "#;
    let trace = recorded(&Puzzle::from_toml("test.toml", text).unwrap(), Algorithm::BreadthFirst);
    let (mut open, mut closed, mut seen) = (VecDeque::from([(1, 0)]), Vec::new(), vec![1]);
    for (step, row) in trace.rows.iter().enumerate() {
        let (x, depth) = open.pop_front().unwrap();
        assert_eq!((&row[1], trace.depths[step]), (&x.to_string(), depth));
        if x == 199 {
            assert!(open.len() > 12 && step + 1 == trace.rows.len());
            return;
        }
        closed.push(x.to_string());
        for next in [3 * x % 200, (x + 7) % 200, x / 2] {
            if !seen.contains(&next) {
                seen.push(next);
                open.push_back((next, depth + 1));
            }
        }
        let listed = Vec::from_iter(open.iter().map(|(x, depth)| format!("{x} [{depth}]")));
        assert_eq!([&row[5], &trace.closed[step]], [&listed.join("  "), &closed.join("  ")]);
    }
    panic!("the goal was not reached");
}

#[test]
fn a_reopened_state_leaves_the_closed_list() {
    let text = r#"
        define.roads = "{'S': {'A': 1, 'B': 1}, 'A': {'C': 1}, 'B': {'C': 2}, 'C': {'G': 3}, 'G': {'S': 1}}"
        state.at = { start = "S", values = ["S", "A", "B", "C", "G"] }
        moves = [{ for = "to in roads[at]", do = "at = to", cost = "roads[at][to]" }]
        goal.when = "at == 'G'"
        heuristics.h = "4 if at == 'A' else 0"
    "#;
    let trace = recorded(&Puzzle::from_toml("test.toml", text).unwrap(), Algorithm::AStar);
    assert_eq!(trace.closed, ["S", "S  B", "S  B  C", "S  B  A", "S  B  A  C", "S  B  A  C"]);
    assert_eq!(trace.depths, [0, 1, 2, 1, 2, 3]);
}

#[test]
fn built_in_estimates_aim_at_the_nearest_board_that_meets_the_goal() {
    for file in ["bbwwe", "bbwwe-costs", "bbwwe-long-jumps", "bbwwe-two-gaps"] {
        let puzzle = Puzzle::load(format!("puzzles/{file}.toml")).unwrap();
        let audit = puzzle.audit(&Options::default(), |_| ()).unwrap();
        assert_eq!(audit.cut_short, None);
        for name in ["misplaced", "manhattan"] {
            let finding = audit.heuristics.iter().find(|it| it.name == name).unwrap();
            assert!(
                finding.overestimate.is_none() && finding.closeness > Some(0.05),
                "{finding:?}"
            );
        }
    }
    // `EWWBB` is as near as any, and three of its tiles are not in place.
    let trace = run("puzzles/bbwwe.toml --heuristic misplaced --trace").stdout;
    assert!(trace.lines().nth(1).unwrap().starts_with("1     BBWW·      0  0  3  3"), "{trace}");
    let long = format!("{}{}E", "B".repeat(14), "W".repeat(14));
    assert_eq!(
        run(&format!("puzzles/bbwwe.toml --heuristic misplaced --start {long} --node-limit 1"))
            .code,
        3
    );
    let batch = "puzzles/bbwwe.toml --heuristic misplaced --input - --print cost";
    let rows = "BBWWE\nBWWWE\nBBBWE\nWWWWE\nBWEEB\nBBWWE\n";
    let [costs, plain] = [batch, &batch.replace("misplaced", "zero")]
        .map(|it| crate::common::run_with_input(it, rows).stdout);
    assert_eq!((costs.lines().count(), &costs), (6, &plain));
}

#[test]
fn the_nearest_board_misleads_no_search_with_symmetries() {
    let text = "state.row = { start = 'BACBB.CABBCABB', blank = '.' }
        moves = [{ rewrite = '{a} . -> . {a}' }, { rewrite = '{a} ? . -> . ? {a}' }]
        goal.when = 'sum(row[i] != row[i + 1] for i in range(13)) == 3'
        search = { heuristic = 'manhattan', algorithm = 'astar' }";
    let (puzzle, mut plain) = (Puzzle::from_toml("test.toml", text).unwrap(), Options::default());
    let outcome = puzzle.solve(&plain).unwrap();
    plain.algorithm = Some(Algorithm::Dijkstra);
    assert!(outcome.used.contains(&puzzle_solve::Reduction::Symmetry));
    assert_eq!(outcome.cost, puzzle.solve(&plain).unwrap().cost);
}

#[test]
fn the_check_counts_as_explore_does_and_names_the_move() {
    assert_eq!(run("explore puzzles/bbwwe.toml --json").json()["states"], 30);
    assert!(run("check puzzles/bbwwe.toml --heuristics").stdout.contains("all 30 reachable"));
    let audit = |rules: &str| {
        let text = format!("state.x = {{ start = 0, values = 'range(4)' }}\n{rules}");
        Puzzle::from_toml("test.toml", &text).unwrap().audit(&Options::default(), |_| ()).unwrap()
    };
    let steep = audit(
        "moves = [{ name = 'up to {x + 1}', when = 'x < 3', do = 'x += 1' }]
        goal.when = 'x == 3'
        heuristics.h = '3 if x == 0 else 0'",
    );
    let label = &steep.heuristics[0].inconsistency.as_ref().unwrap().spans()[0].label;
    assert_eq!(label, "this falls from 3 to 0 across the move `up to 1`, which costs 1");
    // These rules fault past the goal, where no search goes.
    assert_eq!(
        audit("moves = [{ do = 'x += 1' }]\ngoal.when = 'x == 2'\nheuristics.h = 0").states,
        3
    );
}

#[test]
fn a_start_without_a_move_is_said_to_be_one() {
    let no_gap = run("puzzles/bbwwe.toml --start BBWW");
    let sentence = "No move applies at the start. There is no blank, `E`, in `row`.";
    assert!(no_gap.code == 1 && no_gap.stdout.contains(sentence), "{}", no_gap.stdout);
    let reason = |moves: &str| {
        let text = format!(
            "state.x = {{ start = 0, values = 'range(4)' }}\ngoal.when = 'x == 3'\n{moves}"
        );
        crate::common::solve(&text).unwrap().reason.unwrap_or_default()
    };
    assert!(reason("").contains("there are no moves"));
    assert!(reason("moves = [{ when = 'x > 0', do = 'x -= 1' }]").starts_with("No move applies"));
    assert_eq!(reason("moves = [{ do = 'x = 1' }]"), "");
}
