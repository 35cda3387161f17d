//! The commands in the README and the manual print what those pages show.
#![cfg(unix)]

use std::path::Path;
use std::process::{Command, Output};

/// The fenced blocks of a page, each with its language.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

/// A scratch folder in which `puzzles/` is the shipped one.
fn checkout() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let puzzles = Path::new(env!("CARGO_MANIFEST_DIR")).join("puzzles");
    std::os::unix::fs::symlink(puzzles, folder.path().join("puzzles")).unwrap();
    folder
}

fn shell(command: &str, folder: &Path) -> Output {
    let programs = Path::new(env!("CARGO_BIN_EXE_solve")).parent().unwrap();
    Command::new("sh")
        .args(["-c", &format!("exec 2>&1; PATH=\"$0:$PATH\"; {command}")])
        .arg(programs)
        .current_dir(folder)
        .env_remove("CLICOLOR_FORCE")
        .env("SOLVE_CACHE_DIR", folder.join("cache"))
        .output()
        .unwrap()
}

/// `...` on a line of its own stands for any lines, and `[..]` for any text.
fn check_console(block: &str, folder: &Path) {
    for example in format!("\n{block}").split("\n$ ").skip(1) {
        let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
        let printed = String::from_utf8(shell(command, folder).stdout).unwrap();
        let lines = |text: &str| {
            text.trim_end().lines().flat_map(|it| [it.trim_end(), "\n"]).collect::<String>()
        };
        snapbox::assert_data_eq!(lines(&printed), lines(shown));
    }
}

#[test]
fn the_tutorials_work_step_by_step() {
    follow(include_str!("../../docs/tutorial.md"), "swap.toml");
    follow(include_str!("../../docs/contest.md"), "house.toml");
    follow(include_str!("../../docs/games.md"), "mine.toml");
}

#[test]
fn the_guide_to_setting_works() {
    follow(include_str!("../../docs/setting.md"), "ring.toml");
}

#[test]
fn the_page_on_fill_in_puzzles_works() {
    let folder = checkout();
    for (language, block) in blocks(include_str!("../../docs/fill-in.md")) {
        match language {
            "toml" => std::fs::write(folder.path().join("square.toml"), block).unwrap(),
            _ => check_console(block, folder.path()),
        }
    }
}

/// Each block of TOML adds to the file of this name.
fn follow(page: &str, name: &str) {
    let (folder, mut puzzle) = (checkout(), String::new());
    for (language, block) in blocks(page) {
        if language == "toml" {
            puzzle += block;
            std::fs::write(folder.path().join(name), &puzzle).unwrap();
        } else {
            check_console(block, folder.path());
        }
    }
    assert!(!puzzle.is_empty());
}

#[test]
fn the_readme_shows_a_shipped_puzzle_and_its_output() {
    let folder = checkout();
    for (language, block) in blocks(include_str!("../../README.md")) {
        match language {
            "toml" => {
                assert_eq!(
                    include_str!("../../puzzles/bbwwe.toml").split_once('\n').unwrap().1,
                    block
                )
            }
            "console" => check_console(block, folder.path()),
            // The wheel's tests run these.
            "pycon" => {}
            _ => {
                // What is left to cargo alone is installing, and running these tests.
                let commands = block.replace("cargo run --release --", "solve");
                for command in commands.lines().filter(|line| !line.starts_with("cargo ")) {
                    assert!(shell(command, folder.path()).status.success(), "{command}");
                }
            }
        }
    }
}

#[test]
fn the_examples_in_the_other_pages_work() {
    for page in [
        include_str!("../../docs/views.md"),
        include_str!("../../docs/designing.md"),
        include_str!("../../docs/heuristics.md"),
        include_str!("../../docs/puzzlescript.md"),
    ] {
        let folder = checkout();
        for (_, block) in blocks(page).filter(|(language, _)| *language == "console") {
            check_console(block, folder.path());
        }
    }
}
