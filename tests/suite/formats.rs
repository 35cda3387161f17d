//! Collections of instances, as people keep them.

use crate::common;
use crate::common::{run, run_with_input};

const TILES: [&str; 2] =
    ["1 0 2 3 4 5 6 7 8 9 10 11 12 13 14 15", "4 1 2 3 5 0 6 7 8 9 10 11 12 13 14 15"];
const CARS: [&str; 2] =
    ["ooooooooooooAAoooooooooooooooooooooo", "ooOoooooOoooAAOooooooooooXXooooooxoo"];
const SUDOKU: &str =
    ".2.4.6.8.4.6.8...37.9.2.4...3.5..8.15.7...2.48.1..4.6...5.7.9.26...1.3.5.1.3.5.7.";
const LEVELS: &str = "#####\n#@$.#\n#####\n\n ######\n## +$ #\n#   * #\n#     #\n#######\n";
const SCENARIOS: &str =
    "version 1\n0\tmaps/pond.map\t6\t4\t0\t0\t3\t0\t6.41421356\n0\tpond.map\t6\t4\t4\t2\t5\t1\t2\n";

/// The costs on one line. The data lies beside a map.
fn costs(puzzle: &str, data: &str) -> (String, common::Run) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("pond.map"),
        format!("\u{feff}A pond\n{}", include_str!("../data/pond.map")).replace('\n', " \r\n"),
    )
    .unwrap();
    let path = folder.path().join("data.txt");
    std::fs::write(&path, data).unwrap();
    let run = run(&format!("puzzles/{puzzle}.toml --input '{}' --print cost", path.display()));
    (run.stdout.split_whitespace().collect::<Vec<_>>().join(" "), run)
}

fn rows(cells: &str, width: usize, between: &str) -> String {
    let cells: Vec<_> = if between.is_empty() {
        cells.matches(|_| true).collect()
    } else {
        cells.split(' ').collect()
    };
    cells.chunks(width).map(|row| row.join(between) + "\n").collect()
}

#[test]
fn each_format_gives_the_clean_answers_however_it_was_saved() {
    let ruled: String = rows(SUDOKU, 9, "")
        .lines()
        .map(|row| format!("{} | {} | {}\n---+---+---\n", &row[..3], &row[3..6], &row[6..]))
        .collect();
    for (puzzle, data, expected) in [
        ("fifteen", format!("{}\n{}\n", TILES[0], TILES[1]), "1 2"),
        ("fifteen", format!("1 {}\n2\t{}\t2\n", TILES[0], TILES[1]), "1 2"),
        ("fifteen", format!("{}\n{}", rows(TILES[0], 4, " "), rows(TILES[1], 4, " ")), "1 2"),
        ("rush-hour", format!("{}\n04 {} 9\n", CARS[0], CARS[1]), "1 3"),
        (
            "rush-hour",
            format!("{}\n{}", rows(CARS[0], 6, ""), rows(&CARS[1].replace('o', "."), 6, "")),
            "1 3",
        ),
        ("sudoku", format!("{SUDOKU}\n{}\n", SUDOKU.replace('.', "0")), "45 45"),
        ("sudoku", format!("Grid 01\n{}Grid 02\n{ruled}", rows(SUDOKU, 9, "")), "45 45"),
        ("sokoban-pushes", LEVELS.to_owned(), "1 1"),
        ("sokoban", LEVELS.to_owned(), "1 7"),
        ("movingai", SCENARIOS.to_owned(), "6.414213562 2"),
    ] {
        for saved in [
            data.clone(),
            format!("\u{feff}{data}"),
            data.replace('\n', "\r\n"),
            data.replace('\n', "  \n"),
            format!("\n\n{}", data.replace('\n', "\n\n")),
            format!("My favourite puzzles\n{data}"),
            format!("# Set 2, from 1999\n\n{}", data.trim_end()),
        ] {
            let (found, run) = costs(puzzle, &saved);
            assert_eq!(
                (found.as_str(), run.code),
                (expected, 0),
                "{puzzle}\n{saved}\n{}",
                run.stderr
            );
        }
    }
}

#[test]
fn a_level_may_be_written_in_every_way_that_the_format_allows() {
    for level in [
        "#######\n#@-$_.#\n#######",
        "7#|#p-b-.#|7#",
        "7#\n#@ $-.#\n3(2#)#",
        "Title: one\nComment:\n####\n#@$#\nComment-End:\n#######\n#@ $ .#\n#######\nAuthor: nobody\nSolution\nrRR",
    ] {
        let run = run_with_input("puzzles/sokoban-pushes.toml --input - --print lurd", level);
        assert_eq!((run.stdout.as_str(), run.code), ("rRR\n", 0), "{level}\n{}", run.stderr);
    }
}

#[test]
fn a_bad_instance_is_reported_with_its_line_and_the_rest_are_solved() {
    let short = TILES[0].rsplit_once(' ').unwrap().0;
    for (puzzle, data, line, expected) in [
        ("fifteen", format!("{}\n{short}\n{}\n", TILES[0], TILES[1]), 2, "1 ? 2"),
        ("fifteen", format!("{short}\n{short}\n{}\n", TILES[1]), 2, "? ? 2"),
        ("fifteen", format!("{} 1 2 3\n{}\n", TILES[0], TILES[1]), 1, "? 2"),
        ("fifteen", format!("{short} 14\n{}\n", TILES[1]), 1, "? 2"),
        ("fifteen", format!("{}\n{}", rows(short, 4, " "), rows(TILES[1], 4, " ")), 4, "? 2"),
        ("rush-hour", format!("{}\n{}\n{}\n", CARS[0], &CARS[0][1..], CARS[1]), 2, "1 ? 3"),
        ("rush-hour", format!("{}\n{}\n", CARS[1].replace('x', "O"), CARS[0]), 1, "? 1"),
        (
            "sudoku",
            format!("{}\n{SUDOKU}1\n{}\n{SUDOKU}", &SUDOKU[1..], SUDOKU.replace('9', "z")),
            1,
            "? ? ? 45",
        ),
        ("sokoban", format!("#####\n#@!.#\n#####\n\n{LEVELS}"), 2, "? 1 7"),
        ("sokoban-pushes", format!("#####\n# $.#\n#####\n\n{LEVELS}"), 1, "? 1 1"),
        ("movingai", SCENARIOS.replace("\t0\t0\t3", "\t6\t0\t3"), 2, "? 2"),
        ("movingai", SCENARIOS.replace("\t0\t0\t3", "\t2\t0\t3"), 2, "? 2"),
        ("movingai", SCENARIOS.replace("maps/pond", "lake"), 2, "? 2"),
    ] {
        let (found, run) = costs(puzzle, &data);
        assert_eq!((found.as_str(), run.code), (expected, 2), "{data}\n{}", run.stderr);
        assert!(run.stderr.contains(&format!("data.txt:{line}:")), "{data}\n{}", run.stderr);
    }
}

#[test]
fn a_batch_prints_the_chosen_instances_as_a_table() {
    let data = format!("{}\n{}\n1 2 3\n{0}\n", TILES[0], TILES[1]);
    let print =
        |options: &str| run_with_input(&format!("puzzles/fifteen.toml --input - {options}"), &data);
    let starts = |text: &str| {
        text.lines()
            .map(|line| {
                line.split([',', ' '])
                    .filter(|it| !it.is_empty())
                    .take(3)
                    .collect::<Vec<_>>()
                    .join(" ")
            })
            .collect::<Vec<_>>()
    };
    assert_eq!(
        starts(&print("--csv --instance 2-").stdout),
        ["instance status cost", "2 solved 2", "3 error", "4 solved 1"]
    );
    assert_eq!(
        starts(&print("--instance 4,1").stdout),
        ["instance status cost", "1 solved 1", "4 solved 1", "", "Solved 2 of"]
    );
    assert_eq!(print("--instance 2 --json").json()["instance"], 2);
    assert!(print("--instance 2").stdout.contains("Solved: cost 2"));
    let beyond = print("--instance 4-5 --print cost");
    assert!(
        beyond.code == 2 && beyond.stdout == "1\n?\n" && beyond.stderr.contains("no instance 5")
    );
}

#[test]
fn threads_keep_a_batch_in_order() {
    let data = format!("{}\n{}\n", CARS[0], CARS[1]).repeat(400);
    let run = run_with_input("puzzles/rush-hour.toml --input - --print cost --threads 3", data);
    assert_eq!(run.stdout, "1\n3\n".repeat(400));
}

#[test]
fn every_built_in_puzzle_is_listed_and_can_be_copied_but_not_over_a_file() {
    let (list, index) = (run("list").stdout, include_str!("../../puzzles/README.md"));
    for file in common::puzzle_files("puzzles") {
        assert!(list.contains(&format!("\n{} ", file.file_stem().unwrap().display())), "{file:?}");
        assert!(index.contains(&format!("`{}`", file.file_name().unwrap().display())), "{file:?}");
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my.ron").display().to_string();
    assert_eq!(run(&format!("new '{path}' --from bbwwe")).code, 0);
    assert_eq!(run(&format!("new '{path}' --from klotski")).code, 2);
    assert_eq!(run(&format!("'{path}' --print cost")).stdout, "5\n");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}
