//! Searches that are stopped or killed, and resumed.
#![cfg(unix)]

use std::fs;
use std::time::Duration;

use crate::common;
use crate::common::ranks::{ENDLESS, FIELD, Site, assert_fails, finish_alike, wait_for};

const SMALL: &str = "$DIR/field.toml --set n=40 --set base=3 --set spread=1 --json";
const SAVE: &str = "--checkpoint $DIR/saved";

/// A local search, and one on three ranks.
fn sites() -> impl Iterator<Item = Site> {
    [0].into_iter().chain(cfg!(feature = "cluster").then_some(3)).map(Site::new)
}

fn expanded(run: &common::Run) -> u64 {
    run.json()["stats"]["expanded"].as_u64().unwrap()
}

#[test]
fn a_search_in_instalments_ends_with_the_same_cost() {
    let auto = "puzzles/fifteen.toml --heuristic auto --algorithm astar --json";
    for (puzzle, step) in [(SMALL, 700), (auto, 400)] {
        for site in sites() {
            let whole = site.run_locally(puzzle).json();
            for instalment in 1.. {
                let limit = if instalment < 4 { step } else { u32::MAX.into() };
                let run = site.run(&format!("{puzzle} {SAVE} --resume --node-limit {limit}"));
                assert_eq!(run.stderr.contains("holds no checkpoint"), instalment == 1);
                if run.code == 0 {
                    assert!(instalment > 2 && run.json()["cost"] == whole["cost"]);
                    break;
                }
                assert_eq!((run.code, expanded(&run)), (3, instalment * step));
            }
        }
    }
}

#[test]
fn a_search_that_is_killed_again_and_again_ends_with_the_same_cost() {
    let puzzle = "$DIR/field.toml --set n=300 --set spread=0.37 --heuristic zero --print cost";
    let slowly = format!("{puzzle} {SAVE} --resume --backend interpreter");
    for site in sites() {
        for round in 0..6 {
            let (before, mut all) = (site.saves(), site.start_all(&slowly));
            // The even rounds end while a save is under way, and the odd ones anywhere.
            if round % 2 == 0 {
                let has_saved = || site.saves().iter().any(|it| !before.contains(it));
                wait_for("a save", || (has_saved() || all[0].has_ended()).then_some(()));
            } else {
                std::thread::sleep(Duration::from_millis(fastrand::u64(..150)));
            }
        }
        let run = site.run(&slowly);
        assert_eq!((run.code, run.stdout), (0, site.run_locally(puzzle).stdout), "{}", run.stderr);
    }
}

#[test]
fn ctrl_c_saves_all_the_work() {
    for site in sites() {
        let all = site.start_endless("--json");
        all.last().unwrap().signal("INT");
        let stopped = finish_alike(all);
        assert_eq!(stopped.code, 130);
        let resumed = format!("$DIR/field.toml {ENDLESS} {SAVE} --resume --json --node-limit 5");
        assert_eq!(expanded(&site.run(&resumed)), expanded(&stopped) + 5);
    }
}

#[test]
fn a_second_signal_does_not_abandon_the_save() {
    let site = Site::new(0);
    let all = site.start_endless("--json");
    // While it is stopped, both signals wait, and so they arrive together.
    ["STOP", "HUP", "TERM", "CONT"].into_iter().for_each(|signal| all[0].signal(signal));
    let stopped = finish_alike(all);
    let resumed = format!("$DIR/field.toml {ENDLESS} {SAVE} --resume --json --node-limit 5");
    assert_eq!(expanded(&site.run(&resumed)), expanded(&stopped) + 5);
}

#[test]
fn a_finished_search_keeps_its_result_until_another_begins() {
    for site in sites() {
        for options in ["", "--set target=-1"] {
            let first = site.run(&format!("{SMALL} {SAVE} {options}"));
            let again = site.run(&format!("{SMALL} {SAVE} {options} --resume --node-limit 0"));
            for key in ["status", "cost", "optimal", "steps"] {
                assert_eq!(again.json()[key], first.json()[key]);
            }
            assert_eq!((again.code, expanded(&again)), (first.code, expanded(&first)));
        }
    }
}

#[test]
fn an_unfinished_search_is_neither_written_over_nor_taken_for_another() {
    for site in sites() {
        site.write("other.toml", FIELD.replace("% 7", "% 5"));
        assert_eq!(site.run(&format!("{SMALL} {SAVE} --node-limit 100")).code, 3);
        let saves = site.saves();
        assert_fails(&site.run(&format!("{SMALL} {SAVE}")), "add `--resume`");
        let other = format!("{} {SAVE} --resume", SMALL.replace("field", "other"));
        assert_fails(&site.run(&other), "the puzzle file differs");
        assert_fails(&site.run(&format!("{SMALL} {SAVE} --resume --set y=2")), "the start is");
        assert_eq!(site.saves(), saves);
    }
}

#[test]
fn a_damaged_checkpoint_is_refused() {
    let site = Site::new(0);
    site.run(&format!("{SMALL} {SAVE} --node-limit 100"));
    let path = site.saves().remove(0);
    let whole = fs::read(&path).unwrap();
    let resume = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        site.run(&format!("{SMALL} {SAVE} --resume"))
    };
    for at in [0, 40, 100, whole.len() / 2, whole.len() - 1] {
        let mut flipped = whole.clone();
        flipped[at] ^= 1;
        assert_fails(&resume(&flipped), "is damaged");
        assert_fails(&resume(&whole[..at]), "is damaged");
    }
    assert_fails(&resume(b"solve checkpoint, format 2\n"), "has format 2");
    assert_eq!(resume(&whole).code, 0);
}

#[test]
fn a_folder_serves_one_run_at_a_time() {
    let site = Site::new(0);
    let _running = site.start_endless("");
    assert_fails(&site.run(&format!("{SMALL} {SAVE} --resume")), "another search is saving");
    assert_fails(&site.run(&format!("{SMALL} --checkpoint $DIR/hosts")), "cannot keep checkpoints");
}

#[test]
#[cfg(feature = "cluster")]
fn ranks_resume_from_the_last_save_that_all_of_them_have() {
    let site = Site::new(2);
    let instalment = || site.run(&format!("{SMALL} {SAVE} --resume --node-limit 100"));
    let read = |path: std::path::PathBuf| (fs::read(&path).unwrap(), path);
    let remove_second_rank = || {
        let is_its = |path: &_| format!("{path:?}").contains("rank-1");
        site.saves().into_iter().filter(is_its).for_each(|path| fs::remove_file(path).unwrap());
    };
    instalment();
    let earlier: Vec<_> = site.saves().into_iter().map(read).collect();
    assert_eq!(expanded(&instalment()), 200);
    remove_second_rank();
    earlier.iter().for_each(|(bytes, path)| fs::write(path, bytes).unwrap());
    assert_eq!(expanded(&instalment()), 200);

    assert_fails(&site.run_locally(&format!("{SMALL} {SAVE} --resume")), "the number of ranks is");
    remove_second_rank();
    assert_fails(&instalment(), &format!("{} lacks its part", site.name(1)));
}

#[test]
fn each_instance_of_a_batch_has_its_own_checkpoint() {
    let site = Site::new(0);
    site.write("maps", "1 4  0 0 0 0  1 1 1 4\n1 3  0 0 0  1 1 1 3\n");
    let batch = format!("puzzles/grid.toml --input $DIR/maps --print cost {SAVE} --node-limit 2");
    assert_eq!(site.run(&batch).stdout, "?\n2\n");
    assert_eq!(site.run(&format!("{batch} --resume")).stdout, "3\n2\n");
}

#[test]
fn a_saved_or_shared_search_is_reduced_and_resumes_with_its_reductions() {
    for site in sites() {
        let pegs = format!("puzzles/pegs-english.toml --json {SAVE} --resume");
        let stopped = site.run(&format!("{pegs} --node-limit 15000"));
        assert_eq!((stopped.code, stopped.json()["used"][0].as_str()), (3, Some("symmetry")));
        let solved = site.run(&pegs).json();
        assert_eq!(
            (solved["cost"].as_u64(), solved["used"][0].as_str()),
            (Some(31), Some("symmetry"))
        );
    }
}
