//! Setting puzzles: what is certain, steps and grades, new clues and levels, idle pieces and sheets.

use puzzle_solve::study::Difficulty;
use puzzle_solve::{Options, Puzzle, Value};

use crate::common::{run, run_with_input};

const LUNAR: &str = "benches/puzzles/games/lunar.toml";
const PENCIL: &str = "benches/puzzles/pencil";

fn lines_of(stdout: &str) -> Vec<serde_json::Value> {
    stdout.lines().map(|it| serde_json::from_str(it).unwrap()).collect()
}

#[test]
fn the_obvious_wordings_need_no_evaluator_and_few_clauses() {
    for (kind, data, wanted) in
        [("fillomino", "grid=@DIR/fillomino-10.txt", 1), ("hashi", "map=@DIR/hashi-25.txt", 96)]
    {
        let counted = run(&format!(
            "{PENCIL}/{kind}.toml --set {} --count --node-limit 20000",
            data.replace("DIR", PENCIL)
        ));
        assert!(counted.stdout.contains(&format!("Solutions: {wanted}.")), "{}", counted.stdout);
        let clauses = counted.stdout.split(" clauses").next().unwrap().rsplit(' ').next().unwrap();
        assert!(
            clauses.replace(',', "").parse::<u32>().unwrap() < 50_000 && counted.stderr.is_empty()
        );
    }
    assert_eq!(run(&format!("{PENCIL}/golomb.toml --set n=8 --print cost")).stdout, "34\n");
}

#[test]
fn the_cells_on_which_all_answers_agree_are_shown() {
    let certain =
        run(&format!("{PENCIL}/minesweeper.toml --set 'seen=1??/12?/01?' --certain --json")).json();
    assert_eq!(certain["certain"]["mine"], serde_json::json!([[0, 1, 0], [0, 0, -1], [0, 0, -1]]));
    let text = run(&format!("{PENCIL}/minesweeper.toml --certain")).stdout;
    assert!(
        text.contains(
            "Certain: 2 of the 4 cells to fill in. The answers differ in mine[1, 2], mine[2, 2]."
        ),
        "{text}"
    );
}

#[test]
fn a_conflict_marks_its_clues_and_is_not_sought_for_a_table() {
    let arguments =
        format!("{PENCIL}/slitherlink.toml --set clues=@{PENCIL}/slitherlink-10-typo.txt");
    let text = run(&arguments).stdout;
    let clues =
        text.split("A clue counts its sides, in ").nth(1).unwrap().split(' ').next().unwrap();
    assert_eq!(text.matches('[').count().to_string(), clues, "{text}");
    assert!(text.lines().count() < 25, "{text}");
    let row = run(&format!("{arguments} --csv")).stdout;
    let steps: u32 = row.lines().nth(1).unwrap().split(',').nth(5).unwrap().parse().unwrap();
    assert!(steps < 5000, "{row}");
}

#[test]
fn each_pencil_puzzle_of_the_gallery_is_unique_and_reasoned_to_its_answer() {
    let mut options = Options::default();
    (options.unique, options.steps) = (true, true);
    for kind in ["slitherlink", "nurikabe", "hashi", "kakuro", "akari", "star-battle"] {
        let outcome =
            Puzzle::load(format!("puzzles/{kind}.toml")).unwrap().solve(&options).unwrap();
        let last = outcome.reasoning.as_ref().unwrap().steps.last().unwrap();
        assert_eq!(
            (outcome.is_unique, Some(&last.state)),
            (Some(true), outcome.answer.as_ref()),
            "{kind}"
        );
    }
}

#[test]
fn each_kind_generates_data_that_has_one_answer() {
    for (kind, options) in [
        ("slitherlink", "--start ...../...../...../...../....."),
        ("nurikabe", "--start ...../...../...../...../....."),
        ("star-battle", "--set stars=1 --set regions=aaaaa/bbbbb/ccccc/ddddd/eeeee"),
        ("hashi", ""),
        ("akari", ""),
        ("kakuro", ""),
    ] {
        let made = run(&format!("generate puzzles/{kind}.toml --count 2 --seed 1 {options}"));
        let stars = if kind == "star-battle" { "--set stars=1" } else { "" };
        let read = run_with_input(
            &format!("puzzles/{kind}.toml {stars} --input - --unique --print unique"),
            &made.stdout,
        );
        assert_eq!(
            (&*read.stdout, &*read.stderr),
            ("true\ntrue\n", ""),
            "{kind}: {}{}",
            made.stdout,
            made.stderr
        );
    }
}

#[test]
fn a_grade_and_a_pattern_can_be_asked_for() {
    let mut options = Options::default();
    options.steps = true;
    for grade in [Difficulty::Easy, Difficulty::Medium, Difficulty::Hard] {
        let mut puzzle = Puzzle::load("puzzles/sudoku-any.toml").unwrap();
        puzzle
            .set_generate("grade", grade.name())
            .unwrap()
            .set_generate("symmetry", "turn")
            .unwrap();
        let design =
            puzzle.generate_givens(1, 2, &Options::default(), |_| ()).unwrap().designs.remove(0);
        let given = Vec::from_iter(design.settings[0].1.split([' ', '/']).map(|it| it != "0"));
        assert!(given.iter().eq(given.iter().rev()));
        let reasoning =
            puzzle.with_settings(&design.settings).solve(&options).unwrap().reasoning.unwrap();
        assert_eq!((design.difficulty, reasoning.grade), (grade, grade));
    }
}

#[test]
fn structure_stays_and_only_what_may_vary_is_revealed() {
    let walls = run(&format!(
        "generate {PENCIL}/akari.toml --set 'map=.#../..../#..#/..1.' --count 20 --seed 1 --json"
    ));
    for made in lines_of(&walls.stdout) {
        let under = [(0, 1), (2, 0), (2, 3), (3, 2)]
            .map(|(row, col)| made["answer"]["bulb"][row][col].as_i64());
        assert_eq!(under, [Some(0); 4]);
    }
    let mut towers = Puzzle::load(format!("{PENCIL}/skyscrapers.toml")).unwrap();
    towers.set("n", "4").set_generate("vary", "clue").unwrap();
    let design =
        towers.generate_givens(1, 1, &Options::default(), |_| ()).unwrap().designs.remove(0);
    assert_eq!(
        design.start.get("grid"),
        Some(&Value::List(vec![Value::List(vec![Value::Int(0); 4]); 4]))
    );
    assert!((3..16).contains(&design.givens));
}

#[test]
fn levels_have_their_costs_one_solution_and_no_idle_piece() {
    let arguments =
        format!("generate {LUNAR} --cost 3-6 --unique --no-idle --count 4 --seed 1 --json");
    let levels = lines_of(&run(&arguments).stdout);
    assert_eq!(levels, lines_of(&run(&arguments).stdout));
    assert!(levels.is_sorted_by_key(|it| it["difficulty"].as_f64()));
    let mut costs = Vec::from_iter(levels.iter().map(|it| it["cost"].as_u64().unwrap()));
    for (level, &cost) in levels.iter().zip(&costs) {
        let board = level["set"]["board"].as_str().unwrap();
        let solved = run(&format!("{LUNAR} --start {board} --unique --json")).json();
        assert_eq!((solved["cost"].as_u64(), solved["unique"].as_bool()), (Some(cost), Some(true)));
        for robot in board.matches(|it| matches!(it, 'A'..='E')) {
            let without =
                run(&format!("{LUNAR} --start {} --print cost", board.replace(robot, ".")));
            assert_ne!(without.stdout.trim(), cost.to_string(), "{robot} in {board}");
        }
    }
    costs.sort_unstable();
    assert_eq!(costs, [3, 4, 5, 6]);
}

#[test]
fn a_map_can_change_blocks_keep_their_shape_and_a_rule_can_be_required() {
    let maps = run(
        r##"generate puzzles/sokoban-layers.toml --values "'#'" --cost 8-20 --uses push --count 3 --seed 1 --json"##,
    );
    let maps = Vec::from_iter(
        lines_of(&maps.stdout).iter().map(|it| it["set"]["level"].as_str().unwrap().to_owned()),
    );
    assert!(
        maps.len() == 3
            && maps
                .iter()
                .all(|it| it.starts_with("#######/") && it.matches(['@', '+']).count() == 1)
    );
    let cars = run("generate puzzles/rush-hour.toml --cost 3-8 --count 2 --seed 1 --format set");
    for line in cars.stdout.lines() {
        let cost: u32 = run(&format!("puzzles/rush-hour.toml {line} --print cost"))
            .stdout
            .trim()
            .parse()
            .unwrap();
        assert!((3..=8).contains(&cost));
    }
    assert_eq!(cars.stdout.lines().count(), 2, "{}", cars.stderr);
}

#[test]
fn idle_pieces_and_rules_are_named() {
    let checked = run(&format!("check {LUNAR} --idle --start 'B..../..A../...../...../..X..'"));
    assert!(
        checked.code == 1 && checked.stdout.ends_with("Idle piece: B at (0, 0)\n"),
        "{}",
        checked.stdout
    );
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("hops.toml");
    let moves = "[{ name = 'step', rewrite = 'a . -> . a' }, { name = 'leap', rewrite = 'a . . -> . . a', cost = 5 }]";
    std::fs::write(&file, format!("state.row = {{ start = 'a...', blank = '.' }}\nmoves = {moves}\ngoal.when = \"row[3] == 'a'\"")).unwrap();
    let checked = run(&format!("check '{}' --idle", file.display()));
    assert!(
        checked.stdout.ends_with("Idle rule: move `leap` on line 2\n"),
        "{}{}",
        checked.stdout,
        checked.stderr
    );
}

#[test]
fn a_sheet_has_each_puzzle_then_each_answer_and_text_stays_text() {
    let sheet = run("generate puzzles/akari.toml --count 3 --seed 1 --sheet -").stdout;
    let (puzzles, answers) = sheet.split_once("<h1>Answers").unwrap();
    assert_eq!([puzzles, answers].map(|it| it.matches("<svg").count()), [3, 3]);
    let text =
        "name = '<b>'\nstate.x = { values = [1], unknown = 0, start = 0 }\ngoal.when = 'true'";
    let mut own = puzzle_solve::Sheet::default();
    own.add(&Puzzle::from_toml("own", text).unwrap().solve(&Options::default()).unwrap()).unwrap();
    assert!(own.to_html().contains("<h1>&lt;b&gt;</h1>"));
}

#[test]
fn spaces_after_rows_of_digits_are_no_cells() {
    let clues = "--input - --count --print solutions";
    for data in ["4.\n..\n", "4.  \r\n..\t\r\n"] {
        let run = run_with_input(&format!("puzzles/slitherlink.toml {clues}"), data);
        assert_eq!((&*run.stdout, &*run.stderr), ("1\n", ""), "{data:?}");
    }
}
