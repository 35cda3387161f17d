//! Faults that solvers are known to have shipped, each cut down to a small case.

use puzzle_solve::search::{Limit, Status};
use puzzle_solve::{Algorithm, Optimal, Options, Puzzle};

use crate::common;
use crate::common::{answer, code_of, solve, solve_with};

/// `S>A 4` is a one-way move of cost 4. The start is S and the goal is G.
fn graph(edges: &str, heuristic: &str) -> String {
    let moves = edges.split(", ").map(|edge| {
        let (from, to, cost) = (&edge[..1], &edge[2..3], &edge[4..]);
        format!("[[moves]]\nwhen = \"at == '{from}'\"\ndo = \"at = '{to}'\"\ncost = '{cost}'\n")
    });
    format!(
        "state.at = {{ start = 'S', values = ['S', 'A', 'B', 'C', 'D', 'G'] }}
        goal.state.at = 'G'
        heuristics.own = \"{heuristic}\"
        {}",
        moves.collect::<String>()
    )
}

#[test]
fn every_optimal_algorithm_finds_the_cheapest_path() {
    for (edges, heuristic, cost) in [
        ("S>A 4, S>B 1, B>A 1, A>G 4", "5 * (at == 'B')", "6"),
        ("S>G 3, S>A 1, A>G 1", "0", "2"),
        ("S>A 1, A>G 1, S>G 3", "0", "2"),
        ("S>A 2, A>B 0, B>A 0, B>G 3", "0", "5"),
        ("S>A 2, A>B 0, B>C 0, C>A 0, D>G 3", "0", "unsolvable"),
        ("S>A 0.1, A>G 0.2, S>G 0.300000001", "0", "0.3"),
        ("S>A 1/3, A>B 1/3, B>G 1/3, S>G 1", "2/3 * (at == 'A')", "0.999999999"),
        ("S>G 2**62", "0", "4611686018427387904"),
        ("S>A 1, A>B 2**62, A>G 2**40", "0", "1099511627777"),
    ] {
        let puzzle = Puzzle::from_toml("graph", &graph(edges, heuristic)).unwrap();
        for &algorithm in Algorithm::ALL.iter().filter(|it| it.is_optimal()) {
            let mut options = Options::default();
            options.algorithm = Some(algorithm);
            let outcome = solve_with(&puzzle, &options).unwrap();
            assert_eq!(answer(&outcome), cost, "{algorithm} on {edges}");
            assert_ne!(outcome.optimal, Optimal::No, "{algorithm} on {edges}");
        }
    }
}

#[test]
fn a_closed_state_is_reopened() {
    let outcome = solve(&graph("S>A 4, S>B 1, B>A 1, A>G 4", "5 * (at == 'B')")).unwrap();
    assert_eq!(outcome.stats.reopened, 1);
}

#[test]
fn decimal_costs_tie() {
    let outcome = solve(&graph("S>G 0.3, S>A 0.1, A>G 0.2", "0")).unwrap();
    assert_eq!((answer(&outcome).as_str(), outcome.steps.len()), ("0.3", 1));
    let outcome = solve(&graph("S>A 0.1, A>G 0.2, S>B 0.15, B>G 0.15", "0")).unwrap();
    assert_eq!(outcome.steps[0].cost.to_string(), "0.1");
}

#[test]
fn ties_are_all_counted_and_free_loops_are_not() {
    for (edges, count) in [
        ("S>A 0.1, A>G 0.2, S>G 0.3", 2),
        ("S>A 2, A>B 0, B>A 0, B>G 3", 1),
        ("S>A 1, S>B 1, A>B 0, B>A 0, A>G 1, B>G 1", 4),
    ] {
        let mut options = Options::default();
        options.list = Some(10);
        let outcome =
            solve_with(&Puzzle::from_toml("graph", &graph(edges, "0")).unwrap(), &options).unwrap();
        assert_eq!(
            (outcome.solution_count, outcome.solutions.len()),
            (Some(count.to_string()), count),
            "{edges}"
        );
    }
}

#[test]
fn a_sum_that_would_wrap_is_an_error() {
    let error = solve(&graph("S>A 2**62, A>B 2**62, B>C 2**62, C>D 2**62, D>G 2**62", "0"));
    assert_eq!(code_of(&error.unwrap_err()), "solve::overflow");
}

#[test]
fn a_start_that_is_a_goal_costs_nothing() {
    for moves in ["", "[[moves]]\ndo = 'x = 1 - x'"] {
        let outcome = solve(&format!(
            "state.x = {{ start = 0, values = [0, 1] }}\ngoal.when = 'x == 0'\n{moves}"
        ))
        .unwrap();
        assert_eq!((answer(&outcome).as_str(), outcome.steps.len()), ("0", 0));
    }
}

#[test]
fn a_limit_is_not_a_proof() {
    let text = "state.x = { start = 0, values = 'range(10**12)' }\ngoal.state.x = 1\nmoves = [{ do = 'x += 2' }]";
    let mut options = Options::default();
    options.limits.memory = Some(1 << 20);
    // A heuristic, or a search from the goal, would have a real proof.
    options.without = puzzle_solve::Reduction::ALL.to_vec();
    let outcome = solve_with(&Puzzle::from_toml("evens", text).unwrap(), &options).unwrap();
    assert_eq!((outcome.status, outcome.cost), (Status::Limit(Limit::Memory), None));
    assert!(outcome.lower_bound.unwrap().as_f64() > 1000.0 && outcome.stats.peak_bytes <= 1 << 20);
}

#[test]
fn a_dead_end_that_the_file_declares_is_checked_or_else_only_assumed() {
    let puzzle = Puzzle::from_toml("graph", &graph("S>A 1, A>G 1", "inf * (at == 'A')")).unwrap();
    let mut options = Options::default();
    let outcome = solve_with(&puzzle, &options).unwrap();
    assert_eq!((answer(&outcome).as_str(), outcome.optimal), ("2", Optimal::Proved));
    options.heuristic = Some(outcome.heuristic);
    let outcome = solve_with(&puzzle, &options).unwrap();
    assert_eq!((outcome.status, outcome.optimal), (Status::Unsolvable, Optimal::Assumed));
    let outcome = solve(&graph("S>A 1", "3")).unwrap();
    assert_eq!((outcome.status, outcome.optimal), (Status::Unsolvable, Optimal::Proved));
}

#[test]
fn built_in_heuristics_follow_the_rules_own_costs() {
    let slide = "rewrite = '{t} 0 -> 0 {t}'";
    for moves in [
        format!("{slide}\ncost = 0.25"),
        format!("{slide}\ncost = 't'"),
        format!(
            "{slide}\ncost = 'sqrt(2) if dir.row * dir.col != 0 else 1'\ndirections = 'orthogonal + diagonal'"
        ),
        format!("{slide}\ncost = 3\n[[moves]]\nrewrite = '{{t}} ? 0 -> 0 ? {{t}}'"),
        format!("{slide}\n[[moves]]\nrewrite = '{{a}} {{b}} 0 -> 0 {{a}} {{b}}'"),
        "for = 'd in orthogonal'\nlet = 'gap = find(g, 0)'\nwhen = 'inside(g, gap + d)'
        do = ['g[gap] = g[gap + d]', 'g[gap + d] = 0']"
            .to_owned(),
    ] {
        let text = format!(
            "state.g = {{ start = '450/123', blank = 0 }}\ngoal.state.g = '123/450'\n[[moves]]\n{moves}"
        );
        let [zero, misplaced, manhattan] = ["zero", "misplaced", "manhattan"].map(|name| {
            let mut options = Options::default();
            options.heuristic = Some(name.to_owned());
            solve_with(&Puzzle::from_toml("tiles", &text).unwrap(), &options).unwrap()
        });
        assert!(
            zero.cost.is_some() && zero.cost == misplaced.cost && zero.cost == manhattan.cost,
            "{moves}"
        );
        assert!(manhattan.stats.expanded < zero.stats.expanded, "{moves}");
        assert_eq!(manhattan.optimal, Optimal::Proved);
    }
}

#[test]
fn every_way_to_write_sliding_tiles_gets_the_same_manhattan() {
    let pointer = "state.gap = { values = 'cells(g)', start_from = 'find(g, 0)' }";
    let each = "[[moves]]\nfor = 'd in orthogonal'\nwhen = 'inside(g, gap + d)'";
    let writes = "'g[gap] = g[gap + d]', 'g[gap + d] = 0'";
    for rest in [
        "[[moves]]\nrewrite = '{t} 0 -> 0 {t}'".to_owned(),
        format!("{each}\nlet = 'gap = find(g, 0)'\ndo = [{writes}]"),
        format!("{pointer}\n{each}\ndo = [{writes}, 'gap += d']"),
    ] {
        let text = format!(
            "state.g = {{ start = '867/254/301', blank = 0 }}\ngoal.state.g = '123/456/780'\n{rest}"
        );
        let mut options = Options::default();
        (options.heuristic, options.limits.nodes) = (Some("manhattan".to_owned()), Some(0));
        let outcome = solve_with(&Puzzle::from_toml("tiles", &text).unwrap(), &options).unwrap();
        assert_eq!(outcome.lower_bound.unwrap().as_integer(), Some(21), "{rest}");
    }
}

#[test]
fn octile_stays_sound_beside_a_rounded_cost() {
    let outcome = solve(
        "state.p = { start_from = '(0, 0)', values = '[(r, c) for r in range(60) for c in range(60)]' }
        moves = [{ for = 'd in [(0, 1), (1, 0), (1, 1)]', when = 'max(p.row, p.col) < 59', do = 'p += d', cost = 'euclidean(d, (0, 0))' }]
        goal.when = 'p == (58, 50)'
        heuristics.octile = 'octile(p, (58, 50))'",
    );
    let outcome = outcome.unwrap();
    assert_eq!((answer(&outcome).as_str(), outcome.optimal), ("78.7106781", Optimal::Proved));
}

#[test]
fn an_overestimate_is_never_called_proved() {
    let json = common::run("puzzles/grid.toml --heuristic manhattan --json").json();
    assert_eq!((json["cost"].as_u64(), json["optimal"].as_str()), (Some(12), Some("no")));
}

#[test]
fn one_instance_always_gets_the_same_solution() {
    let steps = || common::run("puzzles/eight.toml --json").json()["steps"].clone();
    let first = steps();
    assert!((0..5).all(|_| steps() == first));
}

#[test]
fn states_that_are_merged_on_the_word_of_the_file_prove_nothing() {
    // The two do not play alike, since only the first can reach 3.
    let text = |show: bool| {
        format!(
            "state.n = {{ start = 0, values = 'range(4)' }}\ngoal.when = 'n == 3'\n\
             normalise = {{ do = 'n = 0 if n == 1 else n', show = {show} }}\n\
             [[moves]]\nwhen = 'n < 3'\ndo = 'n += 1'"
        )
    };
    let [hidden, shown] = [false, true].map(|show| solve(&text(show)).unwrap());
    assert_eq!([answer(&hidden), answer(&shown)], ["unsolvable"; 2]);
    assert_eq!(hidden.optimal, puzzle_solve::Optimal::Assumed);
    assert_eq!(hidden.assumptions, [puzzle_solve::Assumption::Normalise]);
    assert_eq!(shown.optimal, puzzle_solve::Optimal::Proved);
}
