//! Files as people really have them, each with the answer that it must get.

use crate::common;
use crate::common::{check, command, run, run_with_input};

#[test]
fn every_file_in_the_table_gives_its_value_or_is_refused() {
    check_table("tests/inputs");
    check_table("tests/more-inputs");
}

fn check_table(folder: &str) {
    for line in std::fs::read_to_string(format!("{folder}/cases.tsv")).unwrap().lines().skip(1) {
        let [_, puzzle, options, wanted, may_refuse] = line.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("{line}")
        };
        // Speed is for the benchmarks to judge.
        let options = &*options.replace("--time-limit 2s", "");
        let (verb, options) =
            options.strip_prefix("verify").map_or(("", options), |it| ("verify", it));
        let mut command = command(&format!("{verb} ../../puzzles/{puzzle} {options}"));
        let output = command.current_dir(folder).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        let found = match serde_json::from_str::<serde_json::Value>(&stdout) {
            Ok(json) if json.is_object() => json["cost"].to_string(),
            _ => stdout.lines().collect::<Vec<_>>().join(","),
        };
        let is_refused = output.status.code() == Some(2) && stderr.starts_with("solve::");
        if may_refuse == "no" || !is_refused {
            assert_eq!(
                (found.as_str(), is_refused),
                (wanted, wanted.contains('?')),
                "{line}\n{stderr}"
            );
        }
    }
}

#[test]
fn every_shipped_start_is_solved_without_a_warning() {
    for file in common::puzzle_files("puzzles") {
        let is_fill_in = puzzle_solve::Puzzle::load(&file).unwrap().is_fill_in();
        let field = if is_fill_in { "answer" } else { "length" };
        let run = run(&format!("'{}' --print {field}", file.display()));
        assert_eq!((run.code, run.stderr.as_str()), (0, ""), "{file:?}");
        assert_ne!(run.stdout, "0\n", "{file:?}");
    }
}

const SUDOKU: &str =
    ".2.4.6.8.4.6.8...37.9.2.4...3.5..8.15.7...2.48.1..4.6...5.7.9.26...1.3.5.1.3.5.7.";
const SOLVED: &str =
    "123456789456789123789123456234567891567891234891234567345678912678912345912345678";

fn sudoku_rows(row: impl Fn(&str) -> String) -> Vec<String> {
    (0..9).map(|index| row(&SUDOKU[9 * index..9 * index + 9])).collect()
}

#[test]
fn a_sudoku_is_read_however_it_is_drawn() {
    let ruled = |top: &str, bar: &str, blank: &str| {
        let rows = sudoku_rows(|row| {
            format!("{bar}{}{bar}{}{bar}{}{bar}\n", &row[..3], &row[3..6], &row[6..])
        });
        let bands: Vec<_> = rows.chunks(3).map(|band| band.concat().replace('.', blank)).collect();
        format!("{top}\n{}{top}\n", bands.join(&format!("{top}\n")))
    };
    let lists =
        sudoku_rows(|row| format!("{:?}", row.chars().map(String::from).collect::<Vec<_>>()));
    check(&[
        ("sudoku", &ruled("┌───┬───┬───┐", "│", "_"), "45"),
        ("sudoku", &ruled(".---.---.---.", "|", "0"), "45"),
        ("sudoku", &ruled("===+===+===", " ! ", "-"), "45"),
        ("sudoku", &format!("[{}]", lists.join(",\n")), "45"),
        ("sudoku", &sudoku_rows(|row| row.replace('.', "x") + "\n").concat(), "45"),
        (
            "sudoku",
            &format!("#1\n{0}#2\n{0}", sudoku_rows(|row| format!("{row}\n")).concat()),
            "45 45",
        ),
        ("sudoku", &format!("2\n{SUDOKU}\n{SUDOKU}\n"), "45 45"),
        ("sudoku", &format!("id;solution;Puzzle\n7;{SOLVED};\"{SUDOKU}\"\n8;{SOLVED};\n"), "45 ?"),
        ("sudoku", &format!("{SUDOKU},{SOLVED}\n,{SOLVED}\n{},{SOLVED}\n", &SUDOKU[1..]), "45 ? ?"),
        (
            "sudoku",
            &format!("{} 3\n{SUDOKU}\n{} a hard one\n", &SUDOKU[1..], &SUDOKU[2..]),
            "? 45 ?",
        ),
        ("sudoku", &format!("No. 1: {SUDOKU} # from the paper\n"), "45"),
    ]);
}

#[test]
fn tiles_and_stacks_are_read_as_programs_print_them() {
    check(&[
        ("eight", "(1, 2, 3, 4, 5, 6, 0, 7, 8)\n[[1,2,3],[4,5,6],[7,0,8]]\n12345678x\n", "2 1 0"),
        ("eight", "3 3\n1 2 3\n4 5 6\n* 7 8\n\n3x3\n\n123\n456\n7_8\n", "2 1"),
        (
            "eight",
            "+---+---+---+\n| 1 | 2 | 3 |\n| 4 | 5 | 6 |\n| 0 | 7 | 8 |\n+---+---+---+\n",
            "2",
        ),
        ("eight", "id,tiles,moves\na,\"1,2,3,4,5,6,0,7,8\",2\n", "2"),
        ("eight", "1 2 3 4 5 6 9 7 8", "refused: 0 for the blank"),
        ("pancakes", "Stacks\n3 2 1\n[2, 1, 3, 4]\n\n4\n4;3;2;1\n321\n", "1 1 1 1"),
        ("pancakes", "2 1 0\n2 1\n", "? 1"),
        ("burnt-pancakes", "-2 -1 +3", "1"),
        ("topspin", "1 2 3 4 5", "refused: discs 1 to 10"),
        ("bbwwe", "BWE\nbbwwe\n", "1 5"),
        ("bridge", "4\n1 2 5 10\n", "17"),
        ("jugs", "3 5\n4\n", "6"),
        ("jugs", "3 5 4\n4 9 6\n3 5 4\n", "6 8 6"),
        ("lights-out", "3\n111\n111\n111\n\n[[1, 1], [1, 0]]\n", "5 1"),
        ("knapsack", "2 5\n4 3\n7 9\n2 5 4 3 7 9\n", "-9 -9"),
        ("knapsack", "4 9\n4 19\n9 31\n6 22\n3 8\n", "refused: a line of its own"),
    ]);
}

#[test]
fn boards_keep_their_meaning_under_other_signs() {
    let cars = "......\n..B...\nAAB...\n......\n......\n......\n";
    check(&[
        ("rush-hour", &cars.replace('.', "-"), "2"),
        ("rush-hour", &cars.replace('.', "0").replace('A', "1").replace('B', "2"), "2"),
        ("rush-hour", &cars.replace('B', "O"), "2"),
        ("rush-hour", &cars.replace('B', "o"), "refused: both `o` and `.`"),
        ("rush-hour", &cars.replace('A', "x"), "refused: small `x` is a wall"),
        ("rush-hour", &cars.replacen("......", "X.....", 1), "refused: at least two cells"),
        ("klotski", "abcd\nefgh\nizzj\nkzzl\nm..n\n", "1"),
        ("klotski", "AABB\nAABB\nCDEF\nGHIJ\nK..L\n", "refused: exactly one block"),
        ("water-sort", "Level one\nrg\ngr\n-\n\n[[1, 2], [2, 1], []]\n", "3 3"),
        ("water-sort", "red blue\nblue red\nempty\n", "3"),
        ("water-sort", "01\n10\n..\n", "refused: both `0` and `.`"),
        ("water-sort", "RG\nGR\n", "refused: empty tube"),
        ("water-sort", "RG\n.R\n.G\n", "refused: bottom first"),
        ("keys-and-doors", "My first maze\n#######\n#d S DG#\n#######\n", "refused: ragged"),
        ("keys-and-doors", "My first maze\n########\n#d S DG#\n########\n\nS.EG\n", "7 -1"),
        ("keys-and-doors", "S..\n...\n", "refused: one goal"),
        ("ice-maze", "S.O\n..G\n", "refused: rocks (#)"),
        ("pegs", "#o#\no.o\n#o#\n", "refused: triangle"),
        ("terrain", "111\n111\n111\n", "4"),
        ("terrain", "1 1 1\n1 1 1\n1 1 1\n", "4"),
        ("terrain", "2 3\n1 1 1\n1 1 2\n", "4"),
        ("terrain", "2 3 1 1 1 1 1", "refused: ends before"),
        ("cube", "UUUU RRRR FFFF DDDD LLLL BBBB\ngggg rrrr yyyy bbbb oooo wwww\n", "0 0"),
        ("cube", "WWWW OOOO GGGG RRRR BBBB YYYY", "refused: order U, R, F"),
    ]);
}

#[test]
fn sokoban_collections_divide_where_their_levels_do() {
    let level = "#####\n#@$.#\n#####\n";
    check(&[
        ("sokoban", &format!("{level}-----\n{level}"), "1 1"),
        ("sokoban", &format!("##########\n\n#12\n{level}\n# 13\n{level}*****\n"), "1 1"),
        ("sokoban", "#####\n#@$.#\n#   # !\n#####\n", "refused: not a cell"),
        (
            "sokoban",
            &format!("{level}Comment: short\n\n{level}Comment:\n{level}comment_end\n"),
            "1 1",
        ),
        (
            "sokoban",
            "<SokobanLevels><Level Id='#1'><L>5#</L><L/><L>#@$.#</L></Level><Level><L>",
            "1 ?",
        ),
    ]);
    let stray = run_with_input("puzzles/sokoban.toml --input -", b"#####\n#@\xe9.#\n#####\n");
    assert!(stray.code == 2 && stray.stderr.contains("solve::encoding"), "{}", stray.stderr);
}

#[test]
fn tsplib_distances_follow_the_specification() {
    let nodes = |kind: &str, lines: &str| {
        format!(
            "NAME : x\nTYPE : TSP\nDIMENSION : 2\nEDGE_WEIGHT_TYPE : {kind}\nNODE_COORD_SECTION\n{lines}\nEOF\n"
        )
    };
    let (plane, space) = ("1 0 0\n2 1.02e1 -20.4", "1 0 0 0\n2 2 3 6");
    check(&[
        ("salesman", &nodes("EUC_2D", plane), "46"),
        ("salesman", &nodes("MAN_2D", plane), "62"),
        ("salesman", &nodes("MAX_2D", plane), "40"),
        ("salesman", &nodes("CEIL_2D", "1 0 0\n2 1 1"), "4"),
        ("salesman", &nodes("ATT", plane), "16"),
        (
            "salesman",
            &(nodes("EUC_3D", space) + &nodes("MAN_3D", space) + &nodes("MAX_3D", space)),
            "14 22 12",
        ),
        // A degree and a half along the equator is 166.99 km.
        ("salesman", &nodes("GEO", "1 0 0\n2 0 -1.30"), "334"),
        ("salesman", &nodes("XRAY1", space), "refused: `XRAY1` cannot be read"),
        ("salesman", &nodes("EUC_2D", "1 0 0"), "refused: needs 6 numbers"),
        ("salesman", &nodes("EUC_2D", plane).replace(": TSP", ": CVRP"), "refused: `CVRP`"),
        ("salesman", "0 1 9\n9 0 2\n3 9 0\n", "6"),
        ("salesman", "3\n1 0 0\n2 3 4\n3 5 5\n", "refused: diagonal"),
    ]);
    // Only the tour 0 2 1 3 4 is cheap, so a triangle that is read the wrong way round costs more.
    let miles = |a: usize, b: usize| match (a.min(b), a.max(b)) {
        (0, 2) | (1, 2) | (1, 3) | (3, 4) | (0, 4) => "1 ",
        _ => "50 ",
    };
    for side in ["UPPER", "LOWER", "UPPER_DIAG", "LOWER_DIAG"] {
        for order in ["ROW", "COL"] {
            let all =
                (0..25).map(|at| if order == "ROW" { (at / 5, at % 5) } else { (at % 5, at / 5) });
            let listed = all.filter(|(row, col)| match row == col {
                true => side.ends_with("DIAG"),
                false => (col > row) == side.starts_with("UPPER"),
            });
            let weights: String = listed.map(|(row, col)| miles(row, col)).collect();
            let data = format!(
                "DIMENSION: 5\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {side}_{order}\n\
                 EDGE_WEIGHT_SECTION\n{weights}\nDISPLAY_DATA_SECTION\n1 0 0\n"
            );
            check(&[("salesman", &data, "5")]);
        }
    }
}

#[test]
fn a_line_that_is_skipped_after_the_last_instance_is_warned_of() {
    let run = run_with_input("puzzles/eight.toml --input - --print cost", "123456780\nand more\n");
    assert!(run.stdout == "0\n" && run.stderr.contains("solve::skipped_line"), "{}", run.stderr);
}

#[test]
fn a_cube_is_scrambled_on_all_six_faces_and_solved_as_it_is_held() {
    let print = |moves: &str, field: &str| {
        run(&format!("puzzles/cube.toml --scramble \"{moves}\" --print {field}")).stdout
    };
    assert_eq!(print("L R' U D' F2 B2", "cost"), "0\n");
    assert_eq!(print("RUR'U'", "turns"), print("R1 U R3 U3", "turns"));
    let turns = print("L D' B2 R U'", "turns");
    assert_eq!(print(&format!("L D' B2 R U' {}", turns.trim()), "cost"), "0\n");
}

#[test]
fn options_take_what_python_prints() {
    let cost = |options: &str| run(&format!("puzzles/{options} --print cost")).stdout;
    assert_eq!(cost("river.toml --set 'far=[True, False, True]'"), "1\n");
    assert_eq!(cost("river.toml --set 'far=(True, False, True)'"), "1\n");
    assert_eq!(cost("eight.toml --start '((1, 2, 3), (4, 5, 6), (7, 0, 8))'"), "1\n");
    assert_eq!(cost("eight.toml --start '[[1 2 3] [4 5 6] [7 0 8]]'"), "1\n");
    assert_eq!(cost("bbwwe.toml --start \"('B', 'W', 'E')\""), "1\n");
}
