//! Searches that several processes share give the answers of one.
#![cfg(feature = "cluster")]

use serde_json::Value;

use crate::common::ranks;
use crate::common::ranks::{ENDLESS, Site, assert_fails, finish_alike};

/// The local result, and that of 1, 2 and 4 processes, which must say the same.
fn compare(arguments: &str) -> (Value, [Value; 3]) {
    let arguments = format!("{arguments} --json");
    let local = Site::new(0).run(&arguments);
    let shared = [1, 2, 4].map(|ranks| {
        let run = Site::new(ranks).run(&arguments);
        assert_eq!((run.code, &run.stderr), (local.code, &local.stderr), "{ranks}: {arguments}");
        for key in ["status", "cost", "optimal"] {
            assert_eq!(run.json()[key], local.json()[key], "{ranks}: {arguments}");
        }
        run.json()
    });
    (local.json(), shared)
}

fn count(result: &Value, name: &str) -> u64 {
    result["stats"][name].as_u64().unwrap()
}

#[test]
fn unit_costs() {
    let (local, _) = compare("puzzles/fifteen.toml --heuristic manhattan --algorithm astar");
    assert_eq!(local["cost"], 45);
    let (local, _) = compare("puzzles/eight.toml --backend interpreter");
    assert_eq!(local["status"], "solved");
}

#[test]
fn unequal_costs() {
    assert_eq!(compare("puzzles/bbwwe.toml --start BBBBBWWWWWE").0["cost"], 35);
    compare("$DIR/field.toml --set spread=1000003 --algorithm dijkstra");
    let (local, _) = compare("$DIR/field.toml --set spread=0.0137 --heuristic zero");
    assert!(local["cost"].is_f64());
}

#[test]
fn zero_costs() {
    let (local, _) = compare("$DIR/field.toml --set base=0 --set spread=1");
    assert!(local["steps"].as_array().unwrap().iter().any(|step| step["cost"] == 0));
    assert_eq!(compare("$DIR/field.toml --set base=0").0["cost"], 0);
}

#[test]
fn an_inconsistent_heuristic_reopens_states() {
    let (local, shared) = compare("$DIR/field.toml --set n=40 --set base=3 --set spread=1");
    assert!(shared.iter().chain([&local]).all(|result| count(result, "reopened") > 0));
}

#[test]
fn all_agree_that_a_puzzle_is_unsolvable_and_on_how_many_states_it_has() {
    let (local, shared) = compare("$DIR/field.toml --set target=-1");
    assert_eq!(local["status"], "unsolvable");
    for result in shared {
        let owned = result["ranks"].as_array().unwrap().iter().map(|it| it["distinct"].as_u64());
        assert_eq!((count(&result, "distinct"), owned.sum()), (120 * 120, Some(120 * 120)));
    }
    let (local, _) = compare("puzzles/eight.toml --start 213/456/780 --goal 123/456/780");
    assert!(local["reason"].is_string());
}

#[test]
fn a_start_that_is_a_goal() {
    assert_eq!(compare("$DIR/field.toml --set n=1").0["length"], 0);
}

#[test]
fn ranks_move_to_larger_tables_together() {
    let arguments = "puzzles/fifteen.toml --algorithm astar --json --no-cache --heuristic";
    let site = Site::new(2);
    let limited =
        |rank, limit| site.start(rank, &format!("{arguments} auto --table-memory {limit}"));
    let auto = finish_alike(vec![limited(0, "1GiB"), limited(1, "1MiB")]).json();
    assert_eq!((&auto["cost"], &auto["optimal"]), (&45.into(), &"proved".into()));
    let last: Option<u64> =
        auto["ranks"].as_array().unwrap().iter().map(|it| it["expanded"].as_u64()).sum();
    assert!(last.unwrap() < count(&auto, "expanded"));
}

#[test]
fn each_instance_of_a_batch_is_shared() {
    let site = Site::new(3);
    site.write("maps", "2 2  0 0 0 0  1 1 2 2\n1 3  0 1 0  1 1 1 3\n1 3  0 0 0  1 1 1 3\n");
    let run = site.run("puzzles/grid.toml --input $DIR/maps --print cost");
    assert_eq!((run.code, run.stdout.as_str()), (1, "1\n-1\n2\n"));
}

#[test]
fn a_fault_in_the_rules_is_explained_on_every_rank() {
    let site = Site::new(4);
    for (part, faulty) in
        [("% 7)", "% 7) + 0 // (x * y - 899)"), ("else 0", "else 0 // (x * y - 899)")]
    {
        site.write("faulty.toml", ranks::FIELD.replace(part, faulty));
        for process in site.start_all("$DIR/faulty.toml") {
            assert_fails(&process.finish(), "solve::arithmetic");
        }
    }
    site.write("faulty.toml", ranks::FIELD.replace("% 7)", "% 7) + 0 // (x * y - 899)"));
    assert_fails(&site.run("explore $DIR/faulty.toml"), "solve::arithmetic");
}

#[test]
fn a_fault_beyond_the_goal_does_not_count() {
    let site = Site::new(4);
    let puzzle = "
        state.x = { start = 0, values = 'range(99)' }
        goal.when = 'x == 8'
        moves = [
            { for = 'k in range(10, 50)', when = 'x == 0', do = 'x = k', cost = 9 },
            { do = 'x += 1 // (1 if x < 10 else 0)' },
        ]";
    site.write("late.toml", puzzle);
    assert_eq!(site.run("$DIR/late.toml --heuristic zero --print cost").stdout, "8\n");
}

#[test]
fn a_limit_on_one_rank_stops_all() {
    let site = Site::new(3);
    for (option, limit) in [
        ("--memory-limit 200KiB", "memory"),
        ("--time-limit 50ms", "time"),
        ("--node-limit 1000", "nodes"),
    ] {
        let start = |rank| {
            site.start(
                rank,
                &format!("$DIR/field.toml {ENDLESS} --json {}", ["", "", option][rank]),
            )
        };
        let run = finish_alike((0..3).map(start).collect());
        let result = run.json();
        assert_eq!(
            (run.code, &result["status"], &result["limit"]),
            (3, &"limit".into(), &limit.into())
        );
        // There are n(n + 1)/2 cells nearer than n steps, and all of them must have been expanded.
        let bound = result["lower_bound"].as_u64().unwrap();
        assert!(bound * (bound + 1) / 2 <= count(&result, "expanded"), "{result}");
        assert!(limit != "nodes" || (count(&result, "expanded") == 1000 && bound > 0), "{result}");
    }
}

#[test]
fn an_exploration_finds_what_the_local_one_does() {
    let explore = |ranks, arguments: &str| {
        let mut found = Site::new(ranks).run(&format!("explore {arguments} --json")).json();
        found["seconds"].take();
        // Which of more than 100 are shown, and in what order, depends on their owners.
        if let Some(starts) = found.pointer_mut("/farthest/starts").and_then(Value::as_array_mut) {
            starts.sort_by_key(Value::to_string);
            assert!(starts.len() < 100);
        }
        found
    };
    for arguments in [
        "puzzles/eight.toml",
        "puzzles/frogs.toml",
        "puzzles/river.toml --stop-at-goal",
        "puzzles/jugs.toml --backend interpreter",
        "$DIR/field.toml --set n=40 --set base=0 --set spread=0.37",
        "$DIR/field.toml --set n=9 --set target=-1",
    ] {
        let local = explore(0, arguments);
        assert_eq!(local["status"], "complete");
        for ranks in [1, 2, 4] {
            assert_eq!(explore(ranks, arguments), local, "{ranks}: {arguments}");
        }
    }
    let (whole, part) =
        (explore(0, "puzzles/eight.toml"), explore(3, "puzzles/eight.toml --node-limit 9000"));
    let [whole_layers, layers] = [&whole, &part].map(|it| it["from_start"].as_array().unwrap());
    assert!(part["status"] == "limit" && layers.len() > 5 && whole_layers.starts_with(layers));
}

#[test]
fn a_launcher_may_give_the_rank() {
    let site = Site::new(2);
    let launch = |variables: &[(&str, &str)]| {
        let mut command = site.command("puzzles/bbwwe.toml --hosts $DIR/hosts --print cost");
        site.spawn(command.envs(variables.iter().copied()))
    };
    let by_mpirun = launch(&[("OMPI_COMM_WORLD_RANK", "1"), ("SLURM_PROCID", "0")]);
    assert_eq!(finish_alike(vec![launch(&[("SLURM_PROCID", "0")]), by_mpirun]).stdout, "5\n");
    assert_fails(&launch(&[]).finish(), "add `--rank K`");
    let too_many = launch(&[("SLURM_PROCID", "0"), ("SLURM_STEP_NUM_TASKS", "3")]);
    assert_fails(&too_many.finish(), "the launcher has 3 ranks");
}

#[test]
fn a_hosts_file_may_be_saved_in_any_usual_way() {
    let site = Site::new(2);
    let [first, second] = site.ports[..] else { unreachable!() };
    site.write(
        "hosts",
        format!("\u{feff}# Ours\r\n\r\n 127.0.0.1:{first}\t# head\r\n127.0.0.1:{second}"),
    );
    assert_eq!(site.run("puzzles/bbwwe.toml --print cost").stdout, "5\n");
}

#[test]
fn a_bad_hosts_file_is_refused_with_the_cause() {
    let site = Site::new(1);
    for (text, cause) in [
        ("", "lists no hosts"),
        ("My hosts\nnode:7000", "not one address"),
        ("node:7000, node:7001", "not one address"),
        ("node", "has no port"),
        ("[::1]", "has no port"),
        ("::1:7000", "not a host's name"),
        ("node:70000", "from 1 to 65535"),
        ("node:0", "from 1 to 65535"),
        ("0.0.0.0:7000", "cannot connect to this address"),
        ("Node:7000\nnode:7000", "two ranks have one address"),
    ] {
        site.write("hosts", text);
        assert_fails(&site.run("puzzles/bbwwe.toml"), cause);
    }
    site.write("hosts", "node:7000");
    assert_fails(&site.start(1, "puzzles/bbwwe.toml").finish(), "there is no rank 1");
}

#[test]
fn other_searches_than_a_star_are_refused() {
    for options in ["--algorithm idastar", "--count", "--fallback"] {
        assert_fails(&Site::new(2).run(&format!("puzzles/bbwwe.toml {options}")), "solve::usage");
    }
}
