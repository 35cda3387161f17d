//! `--count`, `--distinct` and `--unique`, for puzzles with moves.

use crate::common::run;

#[test]
fn the_one_answer_to_lights_out_counts_once_unless_order_counts() {
    let count =
        |options| run(&format!("puzzles/lights-out.toml --print solutions {options}")).stdout;
    assert_eq!(count("--count"), "120\n");
    assert_eq!(count("--distinct moves"), "1\n");
    assert_eq!(count("--count --distinct ENDS"), "1\n");
    let unique = run("puzzles/lights-out.toml --unique");
    assert!(unique.code == 0 && unique.stdout.contains("Unique: "), "{}", unique.stdout);
}

#[test]
fn a_second_solution_is_shown_and_the_exit_code_is_1() {
    // There are far too many ways to go through them all.
    let run = run("puzzles/queens.toml --set n=14 --unique --json --node-limit 200000");
    let json = run.json();
    assert_eq!((run.code, &json["status"], &json["unique"]), (1, &"solved".into(), &false.into()));
    assert!(json["second"].is_array() && json["second"] != json["steps"]);
    assert!(json.get("solutions").is_none() && json.get("solutions_so_far").is_none());
}

#[test]
fn no_solution_is_not_a_unique_one() {
    let run = run("puzzles/queens.toml --set n=3 --unique --print unique");
    assert_eq!((run.code, run.stdout.as_str()), (1, "false\n"));
}

#[test]
fn a_count_goes_depth_first_when_memory_is_short() {
    let cramped = "puzzles/queens.toml --set n=10 --count --json --memory-limit 200KiB";
    let json = run(cramped).json();
    assert_eq!((&json["solutions"], &json["algorithm"]), (&"724".into(), &"idastar".into()));
    assert!(json["stats"]["peak_bytes"].as_u64().unwrap() <= 200 << 10);
    assert_eq!(run(&format!("{cramped} --without depth-first")).json()["limit"], "memory");
}

#[test]
fn a_limit_gives_the_count_so_far() {
    for algorithm in ["astar", "idastar"] {
        let run = run(&format!(
            "puzzles/queens.toml --count --json --node-limit 1000 --algorithm {algorithm}"
        ));
        let json = run.json();
        let so_far: u32 = json["solutions_so_far"].as_str().unwrap().parse().unwrap();
        assert!(run.code == 3 && (1..92).contains(&so_far) && json.get("solutions").is_none());
    }
}

#[test]
fn pentominoes_tile_3_by_20_in_two_ways_and_their_images() {
    let count = |options| {
        let json =
            run(&format!("tests/data/pentominoes.toml --distinct ends --json {options}")).json();
        (json["solutions"].clone(), json["used"].clone())
    };
    let plain = count("--set height=20 --set width=3 --without all");
    assert_eq!(plain, ("8".into(), serde_json::Value::Null));
    // Along the long side, the first empty cell makes a far larger tree.
    let wide = count("--set height=3 --set width=20 --memory-limit 1MiB --without heuristics");
    assert_eq!(wide, ("8".into(), ["exact-cover"].into()));
}
