//! The commands in the README and the tutorial print what those pages show.

mod common;

use std::path::Path;

/// The fenced blocks of a page, each with its language.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

/// `...` on a line of its own stands for any lines.
fn check_console(block: &str, folder: &Path) {
    let (command, shown) = block.strip_prefix("$ solve ").unwrap().split_once('\n').unwrap();
    let output = common::command(command).current_dir(folder).output().unwrap();
    snapbox::assert_data_eq!(
        String::from_utf8([output.stderr, output.stdout].concat()).unwrap(),
        shown
    );
}

#[test]
fn the_tutorial_works_step_by_step() {
    let (folder, mut puzzle) = (tempfile::tempdir().unwrap(), String::new());
    for (language, block) in blocks(include_str!("../docs/tutorial.md")) {
        if language == "toml" {
            puzzle += block;
            std::fs::write(folder.path().join("swap.toml"), &puzzle).unwrap();
        } else {
            check_console(block, folder.path());
        }
    }
    assert!(!puzzle.is_empty());
}

#[test]
fn the_readme_shows_a_shipped_puzzle_and_its_output() {
    for (language, block) in blocks(include_str!("../README.md")) {
        match language {
            "toml" => {
                assert_eq!(include_str!("../puzzles/bbwwe.toml").split_once('\n').unwrap().1, block)
            }
            "console" => check_console(block, Path::new(".")),
            _ => {}
        }
    }
}
