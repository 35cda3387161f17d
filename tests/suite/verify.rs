//! `solve verify`, on solutions that are right, wrong, and written down in many ways.

use crate::common;
use crate::common::{Run, run, run_with_input};

fn verify(file: &str, solution: impl AsRef<[u8]>) -> Run {
    run_with_input(&format!("verify puzzles/{file}.toml -"), solution)
}

fn names(json: &serde_json::Value) -> Vec<&str> {
    json["steps"].as_array().unwrap().iter().map(|step| step["move"].as_str().unwrap()).collect()
}

#[test]
fn what_solve_finds_is_valid_as_json_and_as_names() {
    for file in [
        "bbwwe",
        "bridge",
        "grid",
        "pegs",
        "knights",
        "klotski",
        "sokoban",
        "knapsack",
        "water-sort",
        "terrain",
    ] {
        let solved = run(&format!("puzzles/{file}.toml --json"));
        let json = solved.json();
        let valid = format!("Valid: cost {} in {} moves.\n", json["cost"], json["length"]);
        for saved in
            [solved.stdout, format!("{json:#}"), names(&json).join("\n"), names(&json).join(", ")]
        {
            let checked = verify(file, &saved);
            assert_eq!((checked.code, &checked.stdout), (0, &valid), "{file}: {}", checked.stderr);
        }
    }
}

#[test]
fn a_list_may_be_saved_in_any_usual_way() {
    let moves = ["press (0, 0)", "press (0, 2)", "press (1, 1)", "press (2, 0)", "press (2, 2)"];
    let each = |write: &dyn Fn((usize, &&str)) -> String| {
        moves.iter().enumerate().map(write).collect::<String>()
    };
    let texts = [
        format!("\u{feff}{}\r\n", moves.join("\r\n")),
        moves.join("\r"),
        moves.join(";").to_uppercase(),
        moves.join("\t").replace(", ", ","),
        format!("# My solution\n\n{}  # done\n\n", moves.join("  \n\n")),
        each(&|(index, name)| format!("{}. {name}\n", index + 1)),
        each(&|(_, name)| format!("- {name}\n")),
        each(&|(_, name)| format!("\"{name}\",,\n")),
        serde_json::json!(moves).to_string(),
        format!("```\n{}\n```\n", moves.join("\n")),
        format!(
            "// Mine\n```json\n{:#}\n```\n",
            serde_json::json!({"steps": moves, "cost": "5", "length": 5.0, "start": {"lit": vec![[1.0; 3]; 3]}})
        ),
    ];
    let utf16 = format!("\u{feff}{}", moves.join("\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for saved in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let checked = verify("lights-out", &saved);
        assert_eq!(checked.stdout, "Valid: cost 5 in 5 moves.\n", "{}", checked.stderr);
    }
    let titled = verify("lights-out", format!("My solution\n{}", moves.join("\n")));
    assert!(titled.code == 1 && titled.stderr.contains("put `#` before a title"));
}

#[test]
fn short_names_may_share_a_line_or_run_together() {
    let turns = run_with_input("verify puzzles/cube.toml - --scramble \"R U2 F'\"", "F U2 R’");
    assert_eq!(turns.stdout, "Valid: cost 3 in 3 moves.\n");
    let lurd = run("puzzles/sokoban.toml --print lurd").stdout;
    assert_eq!(verify("sokoban", &lurd).code, 0);
    assert_eq!(verify("sokoban", lurd.to_lowercase()).code, 0);
}

#[test]
fn the_first_illegal_move_is_shown_with_its_reason() {
    let checked = verify("eight", "1 left\n4 down\n8 right\nnonsense\n");
    assert_eq!(
        (checked.code, checked.stdout.as_str()),
        (1, "Not valid, after 2 legal moves of cost 2.\n")
    );
    for part in
        ["move 3: `8 right` does not apply", "standard input:3:1", "`tiles[0, 1]` is `6`, not `0`"]
    {
        assert!(checked.stderr.contains(part), "{}", checked.stderr);
    }
}

#[test]
fn legal_moves_that_stop_short_are_not_a_solution() {
    for saved in ["1 left", "", "[]"] {
        let checked = verify("eight", saved);
        assert!(checked.code == 1 && checked.stderr.contains("the goal is not reached"), "{saved}");
    }
    assert_eq!(run("verify puzzles/eight.toml - --start 123456780").code, 0);
    assert_eq!(
        run("verify puzzles/river.toml - --set 'far=true true true' --set boat=true").code,
        0
    );
}

#[test]
fn every_claim_in_saved_json_is_checked() {
    let saved = run("puzzles/bbwwe.toml --json").json();
    for (place, value, flaw) in [
        ("/cost", "4", "the moves cost 5 in all"),
        ("/length", "2", "has 3 moves"),
        ("/steps/0/cost", "1", "costs 2"),
        ("/steps/1/state/row/0", "\"W\"", "move 2: `jump W left over one` leads elsewhere"),
        ("/start/row/0", "\"W\"", "for another start"),
    ] {
        let mut changed = saved.clone();
        *changed.pointer_mut(place).unwrap() = serde_json::from_str(value).unwrap();
        let checked = verify("bbwwe", changed.to_string());
        assert!(checked.code == 1 && checked.stderr.contains(flaw), "{place}: {}", checked.stderr);
    }
    let stopped = verify("eight", run("puzzles/eight.toml --json --node-limit 5").stdout);
    assert!(stopped.code == 1 && stopped.stderr.contains("holds no solution"));
}

#[test]
fn broken_json_is_bad_input_with_a_place() {
    let deep = format!("{{\"steps\":{}", "[".repeat(100_000));
    for saved in [
        "{\"steps\": [",
        "{}",
        "{\"steps\": 3}",
        "{\"steps\": [{}]}",
        "[\"a\", 1]",
        "{\"steps\": []} é",
        &deep,
    ] {
        let checked = verify("bbwwe", saved);
        assert!(
            checked.code == 2 && checked.stderr.contains("standard input:1:"),
            "{}",
            checked.stderr
        );
    }
}

#[test]
fn moves_that_share_a_name_are_all_followed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("steps.toml");
    let text = "state.row.start = 'o..o.'\nmoves = [{ name = 'step', rewrite = 'o . -> . o' }]\ngoal.state.row = '.o..o'";
    std::fs::write(&path, text).unwrap();
    let code = |list| run_with_input(&format!("verify '{}' -", path.display()), list).code;
    assert_eq!([code("step"), code("step step"), code("step step step")], [1, 0, 1]);
}

#[test]
fn a_batch_is_paired_with_its_input() {
    let (folder, data) = (tempfile::tempdir().unwrap(), "1 3 0 0 0 1 1 1 3\n1 2 0 0 1 1 1 2\n");
    let path = folder.path().join("saved.json");
    std::fs::write(&path, run_with_input("puzzles/grid.toml --input - --json", data).stdout)
        .unwrap();
    let command = format!("verify puzzles/grid.toml '{}' --input - --json", path.display());
    let expected =
        "{\"valid\":true,\"cost\":2,\"length\":2}\n{\"valid\":true,\"cost\":1,\"length\":1}\n";
    assert_eq!(run_with_input(&command, data).stdout, expected);
    assert_eq!(run_with_input(&command, data.repeat(2)).code, 2);
}

#[test]
fn a_detour_is_valid_but_not_cheapest() {
    let command = "verify puzzles/eight.toml - --start 123456708 --cheapest";
    assert_eq!(run_with_input(command, "8 left").code, 0);
    let detour = run_with_input(command, "7 right, 7 left, 8 left");
    assert_eq!(
        (detour.code, detour.stdout.as_str()),
        (1, "Valid: cost 3 in 3 moves.\nA cheaper solution costs 1.\n")
    );
}

/// Sokoban by pushes, in which walking is part of a move.
const PUSHES: &str = r#"
    params.map = '#######/#.....#/#..#..#/#.....#/#######'
    define.free = "[p for p in cells(map) if map[p] != '#' and p not in boxes]"
    state.boxes = { values = "cells(map)", start_from = "[(1, 4), (3, 3)]" }
    state.man = { values = "cells(map)", start_from = "(3, 5)" }
    goal.when = "sorted(boxes) == [(1, 1), (3, 1)]"
    [[moves]]
    for = "b in cells(boxes), d in orthogonal"
    when = "boxes[b] + d in free and boxes[b] - d in reachable(man, free)"
    do = "man = boxes[b]; boxes[b] += d"
    path = { from = "man", to = "boxes[b] - d", over = "free", then = "[d]" }
"#;

#[test]
fn moves_with_a_path_may_be_written_as_steps_that_walk_any_way() {
    let puzzle = puzzle_solve::Puzzle::from_toml("pushes.toml", PUSHES).unwrap();
    let check = |text: &str| {
        let saved = puzzle_solve::study::Saved::read("steps", text.as_bytes()).unwrap();
        let checked = puzzle.verify(&saved[0])?;
        Ok::<_, puzzle_solve::Error>((checked.length, checked.flaw.map(|it| it.to_string())))
    };
    for valid in
        ["uuLLLrrddLL", "# Level 1\r\nuulll\r\nrrddll\r\n", "2u3L2r2d2L", "3(ud)uuLLLrrrddlLLr"]
    {
        assert_eq!(check(valid).unwrap(), (5, None), "{valid}");
    }
    for (wrong, length, flaw) in [
        ("uuLLLrdddLL", 3, "step 7: no legal move has this step in its path"),
        ("uuLLLL", 3, "step 6: no legal move has this step in its path"),
        ("uuLLLrrddL", 4, "every move is legal, but the goal is not reached"),
    ] {
        assert_eq!(check(wrong).unwrap(), (length, Some(flaw.to_owned())), "{wrong}");
    }
    assert_eq!(common::code_of(&check("9999(9999(lr))").unwrap_err()), "solve::limit");
}
