//! Ordinary runs that must not give a wrong answer, lose one, or harm a file.

use std::fs;

use puzzle_solve::{Options, Puzzle};

use crate::common::ranks;
use crate::common::ranks::{Site, assert_fails};
use crate::common::run;

fn printed(file: &str, options: &str) -> String {
    run(&format!("tests/data/faults/{file} {options}")).stdout.trim().to_owned()
}

#[test]
fn an_exact_cover_leaves_constants_alone() {
    assert_eq!(printed("tiling-constant.toml", "--print cost"), "-1");
    assert_eq!(printed("count-constant.toml", "--count --print solutions"), "24");
}

#[test]
fn any_objective_has_its_best_value() {
    assert_eq!(printed("objective-divisor.toml", "--print cost"), "-2");
    let text = "state.xs = { values = 'range(4)', unknown = 9, start = [9, 9] }
        goal.when = 'distinct(xs)'
        goal.maximise = '10**17 * abs(xs[0] - xs[1])'";
    let mut options = Options::default();
    options.count = true;
    let outcome = Puzzle::from_toml("huge", text).unwrap().solve(&options).unwrap();
    assert_eq!(
        (outcome.score(), outcome.solution_count),
        (Some(3 * 10i64.pow(17)), Some("2".into()))
    );
}

#[test]
fn a_symmetry_shows_the_heuristic_only_states_that_it_must_know() {
    let outcome = run("tests/data/faults/symmetric-images.toml --json").json();
    assert_eq!(outcome["cost"], 144);
    // The check would repair the cost, so the search itself must be right.
    assert_ne!(outcome["check"]["result"], "refuted");
    let symmetric =
        run("puzzles/water-sort.toml --start @tests/data/faults/nine-colours.txt --json");
    assert_eq!(symmetric.json()["used"][0], "symmetry", "its heuristic is the same for all images");
}

#[test]
fn a_batch_on_threads_takes_up_no_tables_of_another_start() {
    let costs = fs::read_to_string("tests/data/faults/two-components-costs.txt").unwrap();
    let options = "--input tests/data/faults/two-components.txt --heuristic auto --no-cache";
    for _ in 0..3 {
        let found = printed("two-components.toml", &format!("{options} --threads 8 --print cost"));
        assert_eq!(found, costs.trim());
    }
}

#[cfg(feature = "cluster")]
#[test]
fn hosts_beyond_loopback_need_a_secret() {
    // It is refused before any socket is opened. The address is one kept for documentation.
    let site = Site::new(1);
    site.write("hosts", format!("127.0.0.1:{}\n192.0.2.1:7000\n", site.ports[0]));
    for command in ["", "explore"] {
        let asked = format!("{command} $DIR/field.toml --connect-timeout 1s");
        assert_fails(&site.start(0, &asked).finish(), "needs a secret");
    }
}

#[test]
fn no_view_replaces_the_hosts_the_secret_or_a_save() {
    let site = Site::new(1);
    site.write("secret", "open sesame");
    site.write("rank-0.1.checkpoint", "saved");
    let options = if cfg!(feature = "cluster") { "--secret-file $DIR/secret" } else { "" };
    for name in ["hosts", "secret", "rank-0.1.checkpoint"] {
        let before = fs::read(site.path(name)).unwrap();
        for view in
            ["--html", "--svg"].into_iter().filter(|_| name != "secret" || !options.is_empty())
        {
            let asked = format!("$DIR/field.toml {options} {view} $DIR/{name}");
            assert_fails(&site.run(&asked), "will not write");
        }
        assert_eq!(fs::read(site.path(name)).unwrap(), before);
    }
}

#[test]
fn no_view_replaces_a_map_that_the_data_names() {
    let (site, map) = (Site::new(0), "type octile\nheight 1\nwidth 2\nmap\n..\n");
    site.write("lane.txt", map);
    site.write("lane.scen", "version 1\n0\tlane.txt\t2\t1\t0\t0\t1\t0\t1\n");
    for command in ["", "compare"] {
        let asked = "puzzles/movingai.toml --input $DIR/lane.scen --html $DIR/lane.txt";
        assert_fails(&site.run(&format!("{command} {asked}")), "will not write");
    }
    assert_eq!(fs::read_to_string(site.path("lane.txt")).unwrap(), map);
}

#[test]
fn a_checkpoint_is_not_tied_to_a_version() {
    let site = Site::new(0);
    assert_eq!(site.run("$DIR/field.toml --checkpoint $DIR/saved --node-limit 100").code, 3);
    let saved = String::from_utf8_lossy(&fs::read(&site.saves()[0]).unwrap()).into_owned();
    assert!(saved.starts_with("solve checkpoint, format 1") && saved.contains("the puzzle file"));
    assert!(!saved.contains(env!("CARGO_PKG_VERSION")));
}

#[cfg(unix)]
fn in_shell(site: &Site, setup: &str, arguments: &str) -> ranks::Process {
    let script = format!("{setup}; exec '{}' {arguments}", env!("CARGO_BIN_EXE_solve"));
    site.spawn(std::process::Command::new("sh").args(["-c", &script]).current_dir(site.path("")))
}

#[cfg(unix)]
#[test]
fn a_signal_that_was_ignored_stays_ignored() {
    let site = Site::new(0);
    let asked = format!("field.toml {} --checkpoint saved --time-limit 2s", ranks::ENDLESS);
    let process = in_shell(&site, "trap '' INT TERM HUP", &asked);
    ranks::wait_for("a save", || site.saves().pop());
    ["INT", "TERM", "HUP"].into_iter().for_each(|name| process.signal(name));
    assert_eq!(process.finish().code, 3);
}

#[cfg(unix)]
#[test]
fn a_limit_on_file_sizes_loses_the_cache_and_not_the_answer() {
    let site = Site::new(0);
    fs::copy("puzzles/eight.toml", site.path("eight.toml")).unwrap();
    let asked = "eight.toml --heuristic pattern-db --cache-dir cache --print cost";
    let run = in_shell(&site, "ulimit -f 8", asked).finish();
    assert_eq!((run.code, run.stdout.trim()), (0, "31"), "{}", run.stderr);
    assert!(run.stderr.contains("tables cannot be kept"), "{}", run.stderr);
    assert_eq!(fs::read_dir(site.path("cache")).unwrap().count(), 0);
}
