//! What the playground and `solve pack` rest on. `tests/browser` plays them.

use std::fs;

use puzzle_solve::search::Status;
use puzzle_solve::study::Marking;
use puzzle_solve::{Options, Puzzle};

use crate::common::{command, run};

const LEVEL: &str = "#####\n#@$.#\n#####\n";

#[test]
fn a_worksheet_is_marked_and_reasons_from_its_entries() {
    let text = "state.x = { values = [1, 2, 3], unknown = 0, start = '1 0 0' }
        goal.conditions = { apart = 'distinct(x)', rising = 'x[1] < x[2]' }";
    let mut sheet = Puzzle::from_toml("own.toml", text).unwrap().worksheet().unwrap();
    let mut options = Options::default();
    options.steps = true;
    for (entries, marking, status) in [
        ([None, None], Marking::Unfinished, Status::Solved),
        ([Some("3"), None], Marking::Unfinished, Status::Unsolvable),
        ([Some("3"), Some("2")], Marking::Wrong, Status::Unsolvable),
        ([Some("2"), Some("7")], Marking::Unfinished, Status::Solved),
        ([Some("2"), Some("3")], Marking::Right, Status::Solved),
    ] {
        sheet.fill(|name| entries[usize::from(name == "x[2]")]);
        let outcome = sheet.solve(&options, |_| ()).unwrap();
        assert_eq!((sheet.marking().unwrap(), outcome.status), (marking, status), "{entries:?}");
        let filled = outcome.reasoning.iter().flat_map(|it| &it.steps).flat_map(|it| &it.filled);
        assert!(entries[0].is_none() || filled.into_iter().all(|it| it.0 == "x[2]"));
    }
}

#[test]
fn a_line_that_is_left_open_counts_as_absent() {
    let mut puzzle = Puzzle::load("puzzles/slitherlink.toml").unwrap();
    let mut sheet = puzzle.set_start("4./..").worksheet().unwrap();
    assert_eq!(sheet.marking().unwrap(), Marking::Unfinished);
    sheet.fill(|name| (!name.contains('2')).then_some("1"));
    assert_eq!(sheet.marking().unwrap(), Marking::Right);
}

#[test]
fn titles_stand_before_their_levels_or_are_labelled_after_them() {
    let puzzle = Puzzle::load("puzzles/sokoban.toml").unwrap();
    for (data, titles) in [
        (format!("; One\n\n{LEVEL}\n; Two\r\n{LEVEL}"), [Some("One"), Some("Two")]),
        (
            format!("A set\n{LEVEL}Title: One\nAuthor: A\n\n{LEVEL}Title: Two"),
            [Some("One"), Some("Two")],
        ),
        (format!("{LEVEL}\n{LEVEL}"), [None, None]),
    ] {
        let found = puzzle.instances("data", data.as_bytes()).unwrap().titles(9);
        assert_eq!(found, titles.map(|it| it.map(str::to_owned)), "{data}");
    }
}

#[test]
fn a_pack_holds_its_data_as_text_and_is_not_written_if_a_level_is_bad() {
    let folder = tempfile::tempdir().unwrap();
    let [player, data, page] =
        ["player.html", "data", "page.html"].map(|it| folder.path().join(it));
    let pack = |levels: &str| {
        fs::write(&data, levels).unwrap();
        let mut command = command("pack puzzles/sokoban.toml");
        command.arg("--input").arg(&data).arg("--html").arg(&page).env("SOLVE_PLAYER", &player);
        let output = command.output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    assert!(pack(LEVEL).1.contains("the player is not installed"));
    fs::write(&player, r#"<script id="source" type="application/json">null</script>"#).unwrap();
    assert_eq!(pack(&format!("{LEVEL}\n{}", LEVEL.replace('.', "$"))).0, Some(2));
    assert!(!page.exists());
    assert_eq!(pack(&format!("\u{feff}; </script>\n{LEVEL}")), (Some(0), String::new()));
    let written = fs::read_to_string(&page).unwrap();
    let source: serde_json::Value =
        serde_json::from_str(&written[written.find('{').unwrap()..written.find("</").unwrap()])
            .unwrap();
    assert_eq!(source["data"], format!("; </script>\n{LEVEL}"));
}

#[test]
fn scores_have_one_sign_in_every_view() {
    let trace = run("puzzles/knapsack.toml --trace").stdout;
    let graph = run("puzzles/knapsack.toml --dot -").stdout;
    assert!(trace.contains(" 24 ") && !trace.contains(" -24 "), "{trace}");
    assert!(graph.contains("g=24 ") && !graph.contains("g=-"), "{graph}");
    let table = run("compare puzzles/knapsack.toml --algorithm astar,dfs,greedy").stdout;
    assert!(table.contains("below the best") && !table.contains("above"), "{table}");
    let page = run("puzzles/eight.toml --algorithm anytime --html -").stdout;
    assert!(page.contains("Here f is g + 1.5 h"));
}

#[test]
fn thin_walls_of_a_large_map_neither_vanish_nor_fill_it() {
    let fills = |wall_row: usize| {
        let row = |at: usize| {
            if at % 2 == wall_row { ".".to_owned() + &"#".repeat(1099) } else { ".".repeat(1100) }
        };
        let map = Vec::from_iter((0..8).map(row)).join("/");
        let text = format!(
            "params.map = '{map}'\nstate.here = {{ values = 'cells(map)', start_from = '(0, 0)' }}
            moves = [{{ when = 'here.row < 7 and map[here + down] == \".\"', do = 'here += down' }}]\ngoal.when = 'here.row == 7'"
        );
        let picture = Puzzle::from_toml("own.toml", &text).unwrap().to_svg().unwrap();
        Vec::from_iter(picture.split("fill=\"").skip(1).map(|it| it[..7].to_owned()))
    };
    assert_eq!(fills(0), fills(1));
}

#[test]
fn a_move_can_leave_a_layer_behind() {
    const GREEN: &str = "\"#32cd32\"";
    let strip = run("puzzles/knapsack.toml --svg - --frames 2").stdout;
    assert_eq!(strip.matches(GREEN).count(), 6, "three items are taken, and each has two tiles");
    let mut game =
        Puzzle::load("puzzles/knapsack.toml").unwrap().play(&Options::default()).unwrap();
    game.make(game.moves().unwrap().swap_remove(0));
    assert_eq!(game.to_page_data().unwrap().matches(GREEN).count(), 2);
    game.undo();
    assert_eq!(game.to_page_data().unwrap().matches(GREEN).count(), 0);
}
