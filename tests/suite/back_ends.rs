//! Which back end runs a search, and that the choice changes nothing else.

use serde_json::Value;

use crate::common;
use crate::common::run;

const LONG: &str =
    "puzzles/hanoi.toml --set discs=9 --set pegs=4 --heuristic zero --threads 1 --json";

fn work(outcome: &Value) -> [&Value; 4] {
    let stats = &outcome["stats"];
    [&outcome["steps"], &stats["expanded"], &stats["generated"], &stats["distinct"]]
}

#[test]
fn a_search_is_compiled_once_that_pays_and_counts_the_same_either_way() {
    assert_eq!(run("puzzles/bbwwe.toml --json").json()["backend"], "portable");
    let [chosen, portable, native] = ["", "--backend portable", "--backend native"]
        .map(|it| run(&format!("{LONG} {it}")).json());
    assert_eq!([&chosen["backend"], &portable["backend"]], ["native", "portable"]);
    assert_eq!([work(&portable), work(&native)], [work(&chosen); 2]);
}

#[test]
fn tables_and_a_search_from_both_ends_need_no_machine_code() {
    for options in ["--heuristic pattern-db", "--algorithm bidirectional", "--algorithm idastar"] {
        let outcome =
            run(&format!("puzzles/eight.toml {options} --backend portable --json")).json();
        assert_eq!((&outcome["cost"], &outcome["backend"]), (&31.into(), &"portable".into()));
    }
}

#[test]
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn a_search_stays_portable_if_executable_memory_is_refused() {
    use std::os::unix::process::CommandExt;
    for backend in ["auto", "native"] {
        let mut command = common::command(&format!("{LONG} --backend {backend}"));
        let refuse = || {
            let flag = libc::c_ulong::from(libc::PR_MDWE_REFUSE_EXEC_GAIN);
            // SAFETY: this option of `prctl` takes only integers.
            match unsafe { libc::prctl(libc::PR_SET_MDWE, flag, 0usize, 0usize, 0usize) } {
                0 => Ok(()),
                _ => Err(std::io::Error::last_os_error()),
            }
        };
        // SAFETY: between the fork and the exec, it makes one system call and allocates nothing.
        let output = match unsafe { command.pre_exec(refuse) }.output() {
            Ok(output) => output,
            // Linux has had the option since 6.3.
            Err(error) => return assert_eq!(error.raw_os_error(), Some(libc::EINVAL)),
        };
        let outcome: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!((&outcome["cost"], &outcome["backend"]), (&41.into(), &"portable".into()));
    }
}
