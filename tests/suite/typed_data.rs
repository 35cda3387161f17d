//! Scrambles and spreadsheets, as people keep them.

use crate::common::{Run, run, run_with_input};

fn costs(scrambles: &str) -> Run {
    run_with_input("puzzles/cube.toml --input - --print cost", scrambles)
}

#[test]
fn each_line_may_be_a_scramble() {
    for data in [
        "R U2\nF' R U'\n",
        "R U\nF R U\n",
        "\u{feff}1. R U2\r\n\r\n2) F’ R U’ (3f) // a remark\r\n",
        "# two\n16-01\tR U2\t2\n16-02\tF' R U'\t3",
        "id\tscramble\toptimal\na\tR U2\t2\nb\tF' R U'\t3\n",
        "No.;Time;Scramble\n1;9.5;\"R U2\"\n;;\n2;8.1;\"F' R U'\"\n",
        "My best scrambles\nR U2\nF' R U'\n",
    ] {
        let run = costs(data);
        assert_eq!((run.code, run.stdout.as_str()), (0, "2\n3\n"), "{data}{}", run.stderr);
    }
}

#[test]
fn a_bad_scramble_is_reported_and_the_rest_are_solved() {
    let run = costs("R Q U2\nF' R U'\n");
    assert_eq!((run.code, run.stdout.as_str()), (2, "?\n3\n"));
    assert_eq!(costs("id,scramble\n").code, 2);
    assert!(run.stderr.contains("no move `Q`") && run.stderr.contains(":1:3"), "{}", run.stderr);
}

#[test]
fn stickers_that_are_named_by_their_faces_are_no_scramble() {
    assert_eq!(costs("UUUURRRRFFFFDDDDLLLLBBBB\n").stdout, "0\n");
    for slip in ["UUUURRRRFFFFDDDDLLLLBBBU\n", "UUUURRRRFFFFDDDDLLLLBBB\n"] {
        assert_eq!(costs(slip).code, 2, "{slip}");
    }
}

/// Its fifth row is empty.
const GRID: [&str; 9] = [
    ".23456789",
    "456.89123",
    "78912345.",
    "234567891",
    ".........",
    "891234567",
    "3.5678912",
    "678912345",
    "912345678",
];

fn sheet(delimiter: &str) -> String {
    let cells = |row: &str| Vec::from_iter(row.chars().map(|it| it.to_string().replace('.', "")));
    GRID.map(|row| cells(row).join(delimiter) + "\n").concat()
}

#[test]
fn an_empty_field_of_a_spreadsheet_is_a_blank() {
    let solve = |data: &str| run_with_input("puzzles/sudoku.toml --input - --print solution", data);
    let (wanted, csv, gap) = (solve(&GRID.concat()).stdout, sheet(","), ",,,,,,,,\n");
    assert!(wanted.contains("5, 6, 7, 8, 9, 1, 2, 3, 4"), "{wanted}");
    for (data, count) in [
        (csv.clone(), 1),
        (sheet(";").replace('\n', "\r\n"), 1),
        (sheet("\t"), 1),
        (csv.replace(",,", ",\"\","), 1),
        (format!("Monday's puzzle,,,,,,,,\n{gap}{csv}{gap}{gap}"), 1),
        (csv.trim_end().replace('\n', ","), 1),
        (csv.replace('\n', ",\n"), 1),
        (csv.replace('\n', "\n \n"), 1),
        (csv.replace('2', "2.0"), 1),
        (format!("{csv}{csv}"), 2),
        (format!("{csv}\n{csv}"), 2),
        (format!("{csv}{gap}{csv}"), 2),
    ] {
        let run = solve(&data);
        assert_eq!(run.stdout, wanted.repeat(count), "{data}{}", run.stderr);
    }
    assert_eq!(
        run(&format!("puzzles/sudoku.toml --print solution --start '{csv}'")).stdout,
        wanted
    );
    let short = solve(csv.split_once('\n').unwrap().1);
    assert!(short.code == 2 && short.stderr.contains("needs 9 rows"), "{}", short.stderr);
}
