//! `solve explore`, against published figures and spaces small enough to count by hand.

use puzzle_solve::study::{AtGoal, Exploration};
use puzzle_solve::{Options, Puzzle};
use serde_json::{Value as Json, json};

use crate::common::run;

fn sizes(layers: &Json) -> Vec<u64> {
    layers.as_array().unwrap().iter().map(|layer| layer["states"].as_u64().unwrap()).collect()
}

fn explore(toml: &str, at_goal: AtGoal) -> Exploration {
    let puzzle = Puzzle::from_toml("test.toml", toml).unwrap();
    puzzle.explore(&Options::default(), at_goal, |_| ()).unwrap()
}

/// OEIS A089473.
const EIGHT: [u64; 32] = [
    1, 2, 4, 8, 16, 20, 39, 62, 116, 152, 286, 396, 748, 1024, 1893, 2512, 4485, 5638, 9529, 10878,
    16993, 17110, 23952, 20224, 24047, 15578, 14560, 6274, 3910, 760, 221, 2,
];

#[test]
fn the_eight_puzzle_has_its_known_shape() {
    let found = run("explore puzzles/eight.toml --json").json();
    assert_eq!((&found["status"], &found["states"]), (&json!("complete"), &json!(181_440)));
    assert_eq!((&found["goal_states"], &found["dead_ends"]), (&json!(1), &json!(0)));
    assert_eq!(sizes(&found["to_goal"]), EIGHT);
    let hardest = [[[8, 6, 7], [2, 5, 4], [3, 0, 1]], [[6, 4, 7], [8, 5, 0], [3, 2, 1]]];
    let starts = hardest.map(|tiles| json!({"tiles": tiles}));
    assert_eq!(found["farthest"], json!({"cost": 31, "count": 2, "starts": starts}));

    let from_goal = run("explore puzzles/eight.toml --start 123456780 --json").json();
    assert_eq!(sizes(&from_goal["from_start"]), EIGHT);
}

/// OEIS A058986 and A067607.
#[test]
fn eight_pancakes_need_nine_flips_in_455_ways() {
    let found = run("explore puzzles/pancakes.toml --json").json();
    assert_eq!(found["states"], 40_320);
    assert_eq!((&found["farthest"]["cost"], &found["farthest"]["count"]), (&json!(9), &json!(455)));
}

#[test]
fn the_farthest_starts_can_be_pasted_back() {
    for file in ["eight", "bridge", "grid", "river", "pegs", "bbwwe"] {
        let text = run(&format!("explore puzzles/{file}.toml")).stdout;
        let (cost, starts) = text.split_once("at cost ").unwrap().1.split_once(":\n").unwrap();
        let start = starts.lines().next().unwrap();
        let solved = run(&format!("puzzles/{file}.toml {start} --print cost"));
        assert_eq!(solved.stdout.trim(), cost, "{file} {start}: {}", solved.stderr);
    }
}

/// 0 leads to 1 for 5 and to 2 for 0.5; 2 leads to 1 for 0.25 and to 4; 1 is the goal and leads
/// to 3; 4 and 5 lead to each other.
const GRAPH: &str = r#"
    params = { tail = [0, 0, 2, 2, 1, 4, 5], to = [1, 2, 1, 4, 3, 5, 4], price = [5, 0.5, 0.25, 1, 1, 0, 0] }
    state.n = { start = 0, values = "range(6)" }
    moves = [{ for = "e in cells(to)", when = "n == tail[e]", do = "n = to[e]", cost = "price[e]" }]
    goal.when = "n == 1"
"#;

#[test]
fn layers_go_by_cost_and_dead_ends_include_loops() {
    let found = explore(GRAPH, AtGoal::GoOn);
    let layers: Vec<_> = found.from_start.iter().map(|it| (it.cost.as_f64(), it.states)).collect();
    assert_eq!(layers, [(0.0, 1), (0.5, 1), (0.75, 1), (1.5, 2), (1.75, 1)]);
    let prospects = found.prospects.unwrap();
    assert_eq!((found.states, found.moves, prospects.dead_ends, prospects.stuck), (6, 7, 3, 1));
    assert_eq!(prospects.cost.unwrap().to_string(), "0.75");
    assert_eq!(explore(GRAPH, AtGoal::Stop).states, 5);
}

#[test]
fn an_avoided_start_reaches_nothing() {
    let found = explore(&(GRAPH.to_owned() + "avoid.when = 'n == 0'"), AtGoal::GoOn);
    assert_eq!((found.states, found.from_start.len()), (0, 0));
    assert!(found.summary().contains("`[avoid]` rules out the start"));
}

#[test]
fn a_limit_leaves_only_what_is_certain() {
    let stopped = run("explore puzzles/eight.toml --start 123456780 --node-limit 1000 --json");
    let found = stopped.json();
    assert_eq!((stopped.code, &found["status"]), (3, &json!("limit")));
    assert!(found["dead_ends"].is_null() && found["farthest"].is_null());
    let layers = sizes(&found["from_start"]);
    assert!(layers.len() > 8);
    assert_eq!(layers, EIGHT[..layers.len()]);
    assert!(run("explore puzzles/eight.toml --node-limit 1000").stdout.contains("at least"));
}

#[test]
fn both_back_ends_see_the_same_space() {
    let [native, plain] = ["native", "interpreter"].map(|backend| {
        let mut found =
            run(&format!("explore puzzles/pegs.toml --json --backend {backend}")).json();
        found["seconds"].take();
        found
    });
    assert_eq!(native, plain);
    assert_eq!(native["states"], 3016);
}

/// OEIS A079761.
#[test]
fn the_small_cube_has_its_known_shape() {
    let found = run("explore puzzles/cube.toml --json").json();
    let known = [1, 9, 54, 321, 1847, 9992, 50136, 227_536, 870_072, 1_887_748, 623_800, 2644];
    assert_eq!(found["states"], 3_674_160);
    assert_eq!([sizes(&found["from_start"]), sizes(&found["to_goal"])], [known; 2]);
}

#[test]
fn interchangeable_blocks_count_once() {
    let found = run("explore puzzles/klotski.toml --json").json();
    assert_eq!((&found["states"], &found["cost"]), (&json!(25_955), &json!(116)));
}
