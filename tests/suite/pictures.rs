//! `[[display.layers]]` in a terminal and as SVG. `tests/browser` looks at the page.

use puzzle_solve::{Error, Options, Page, Puzzle};

use crate::common::{code_of, puzzle_files, run};

const LAMPS: &str = r#"
    params = { across = { lists = [[2], [1, 1]] }, down = [2, 1, 1] }
    state.lit.start = [[true, true, false], [true, false, false]]
    moves = [{ do = "lit[1, 2] = true" }]
    goal.when = "lit[1, 2]"
"#;

fn with_layers(layers: &str) -> Result<Puzzle, Error> {
    Puzzle::from_toml("test.toml", &format!("{LAMPS}display.layers = [{layers}]"))
}

fn drawn(layers: &str) -> String {
    with_layers(layers).unwrap().play(&Options::default()).unwrap().to_text(false)
}

#[test]
fn clues_stand_beside_their_rows_and_columns() {
    let layers = r#"{ for = "p in cells(lit)", shape = "square" }, { board = "lit" },
        { clues = "across" }, { clues = "down", side = "below" }"#;
    assert_eq!(drawn(layers), "    2  ■  ■  ·\n 1  1  ■  ·  ·\n       2  1  1\n");
}

#[test]
fn borders_and_walls_are_lines_between_cells() {
    let layers = r#"{ for = "p in cells(lit)", shape = "border", value = "lit[p]" },
        { shape = "wall", at = "(1, 1)", to = "(1, 2)" }, { board = "lit", shape = "ring" }"#;
    let lines =
        ["┌───────┬───┐", "│ ○   ○ │   │", "│   ┌───┤   │", "│ ○ │   │   │", "└───┴───┴───┘\n"];
    assert_eq!(drawn(layers), lines.join("\n"));
}

#[test]
fn a_stack_is_piled_from_the_bottom() {
    let layers = r#"{ for = "n in [3, sum(lit) - 2]", at = "(0, 0)", size = "[1, n]", stack = true, value = "n" }"#;
    assert_eq!(drawn(layers), "    1\n━━━ 3 ━━━\n");
}

#[test]
fn a_wrong_layer_is_an_error_with_its_cause() {
    for (layer, code) in [
        (r#"{ at = "'x'" }"#, "type"),
        (r#"{ for = "i in range(3)" }"#, "missing_key"),
        (r#"{ at = "(0, 0)", shape = "line" }"#, "missing_key"),
        (r#"{ at = "(0, 0)", shape = "blob" }"#, "wrong_value"),
        (r#"{ at = "(0, 0)", color = "gren" }"#, "wrong_value"),
        (r#"{ at = "(0, 0)", color = "{down[0]}x" }"#, "wrong_value"),
        (r#"{ at = "(0, 0)", around = 3 }"#, "type"),
        (r#"{ at = "[1, 2, 3]" }"#, "shape"),
        (r#"{ at = "[inf, 0]" }"#, "limit"),
        (r#"{ for = "i in range(10**6)", at = "0" }"#, "limit"),
        (r#"{ board = "lit", clues = "down" }"#, "duplicate"),
    ] {
        let error = with_layers(layer).and_then(|puzzle| puzzle.to_svg()).unwrap_err();
        assert_eq!(code_of(&error), format!("solve::{code}"), "{layer}");
    }
}

#[test]
fn a_layer_that_faults_later_costs_only_the_picture() {
    let puzzle = with_layers(r#"{ board = "lit", text = "{1 // (4 - sum(lit))}" }"#).unwrap();
    let outcome = puzzle.solve(&Options::default()).unwrap();
    assert!(outcome.to_text(false).contains("[ true]") && outcome.to_svg(2).is_err());
    let mut page = Page::default();
    assert!(page.add_instance(1, &outcome).is_some());
    assert!(page.to_html().contains("The layers could not be drawn"));
}

/// The fills of a puzzle's shapes that have a text.
fn labelled(toml: &str) -> Vec<(String, String)> {
    let text = format!("{toml}\ngoal.when = 'true'");
    let svg = Puzzle::from_toml("test.toml", &text).unwrap().to_svg().unwrap();
    let shape = |line: &str| {
        let fill = line.split_once(" fill=\"")?.1.get(..7)?;
        let text = line.strip_suffix("</text></g>")?.rsplit_once('>')?.1;
        line.starts_with("<g transform").then(|| (text.to_owned(), fill.to_owned()))
    };
    svg.lines().filter_map(shape).collect()
}

#[test]
fn the_usual_picture_has_the_colours_that_values_name() {
    let fills = |toml| labelled(toml).into_iter().map(|it| it.1).collect::<Vec<_>>();
    assert_eq!(fills("state.row.start = 'red Navy'"), ["#ff0000", "#000080"]);
    assert_eq!(fills("state.row.start = 'BW'"), ["#23272f", "#ffffff"]);
    assert_eq!(fills("state.row.start = 'BWR'")[0], "#4a8fe7");
}

#[test]
fn no_two_tokens_look_alike() {
    let robot =
        |n| format!("state.robot{n} = {{ values = 'cells(map)', start_from = '(0, {n})' }}\n");
    let separate = (0..4).map(robot).collect::<String>();
    let listed =
        "state.robots = { values = 'cells(map)', start_from = '[(0, c) for c in range(4)]' }";
    for robots in [&separate, listed] {
        let (mut texts, mut fills): (Vec<_>, Vec<_>) =
            labelled(&format!("params.map = '..../....'\n{robots}")).into_iter().unzip();
        [&mut texts, &mut fills].into_iter().for_each(Vec::dedup);
        assert_eq!((texts.len(), fills.len()), (4, 4));
    }
}

#[test]
fn a_strip_goes_from_the_start_to_the_goal_and_its_names_stay_text() {
    let strip = run("puzzles/eight.toml --svg - --frames 3").stdout;
    let captions = [">start<", ">15. ", ">31. "].map(|it| strip.matches(it).count());
    assert_eq!((strip.matches("<use ").count(), captions), (3, [1; 3]));
    let still = run("check puzzles/eight.toml --svg -").stdout;
    assert_eq!(run("puzzles/eight.toml --svg - --frames 1").stdout, still);

    let svg = with_layers(r#"{ at = "0", text = "<b>&" }"#).unwrap().to_svg().unwrap();
    assert!(svg.contains(">&lt;b&gt;&amp;</text>"));
}

#[test]
fn a_state_is_drawn_only_by_its_own_puzzle() {
    let [eight, lamps] = [Puzzle::load("puzzles/eight.toml"), with_layers("")].map(Result::unwrap);
    let outcome = lamps.solve(&Options::default()).unwrap();
    assert_eq!(lamps.state_to_svg(&outcome.start).unwrap(), lamps.to_svg().unwrap());
    assert_ne!(lamps.state_to_svg(&outcome.steps[0].state).unwrap(), lamps.to_svg().unwrap());
    assert_eq!(code_of(&eight.state_to_svg(&outcome.start).unwrap_err()), "solve::usage");
}

#[test]
fn every_gallery_puzzle_is_drawn_after_any_first_moves() {
    for file in puzzle_files("puzzles") {
        let puzzle = Puzzle::load(&file).unwrap();
        if puzzle.is_fill_in() {
            let answer = puzzle.solve(&Options::default()).unwrap().to_svg(2).unwrap();
            assert_ne!(answer, puzzle.to_svg().unwrap(), "{}", file.display());
            continue;
        }
        let (mut game, mut random) =
            (puzzle.play(&Options::default()).unwrap(), fastrand::Rng::with_seed(1));
        for _ in 0..20 {
            assert!(game.to_page_data().is_ok(), "{}", file.display());
            random.choice(game.moves().unwrap()).into_iter().for_each(|choice| game.make(choice));
        }
    }
}

#[test]
fn sets_are_drawn_as_their_members() {
    let toml = r#"params.map = '.../...'
        state.boxes = { values = "cells(map)", start_from = "{(0, 1), (1, 2)}" }
        state.bag = { values = "['ink', 'pen', 'key']", start_from = "{'pen'}" }"#;
    let texts: Vec<_> = labelled(toml).into_iter().map(|it| it.0).collect();
    assert_eq!(texts, ["B", "B", "pen"]);
}
