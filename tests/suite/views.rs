//! `--trace`, `--dot`, `[display]`, and how files are written. `tests/browser` looks at the page.

use std::fs;

use puzzle_solve::{Algorithm, Options, Outcome, Puzzle};

use crate::common;
use crate::common::{code_of, command, run};

fn recorded(puzzle: &Puzzle, algorithm: Algorithm, record: Option<usize>) -> Outcome {
    let mut options = Options::default();
    (options.algorithm, options.record) = (Some(algorithm), record);
    common::solve_with(puzzle, &options).unwrap()
}

/// The estimate of A is sound but inconsistent, so C is expanded twice. D is a dead end.
const DETOUR: &str = r#"
    params = { tail = "SSSABC", head = "ABDCCG", price = [1, 1, 1, 1, 2, 3] }
    state.at = { start = "S", values = ["S", "A", "B", "C", "D", "G"] }
    moves = [{ name = "to {head[e]}", for = "e in cells(head)", when = "at == tail[e]", do = "at = head[e]", cost = "price[e]" }]
    goal.when = "at == 'G'"
    heuristics.h = "4 if at == 'A' else 1 if at == 'B' else inf if at == 'D' else 0"
"#;

#[test]
fn the_trace_is_the_one_worked_by_hand() {
    let outcome =
        recorded(&Puzzle::from_toml("detour.toml", DETOUR).unwrap(), Algorithm::AStar, Some(10));
    let expected = [
        ["1", "S", "0", "0", "0", "B [2]  A [5]"],
        ["2", "B", "1", "1", "2", "C [3]  A [5]"],
        ["3", "C", "3", "0", "3", "A [5]  G [6]"],
        ["4", "A", "1", "4", "5", "C [2]  G [6]"],
        ["5", "C", "2", "0", "2", "G [5]"],
        ["6", "G", "5", "0", "5", "(goal)"],
    ];
    assert_eq!(
        (outcome.trace().rows, outcome.trace().note),
        (expected.map(|row| row.map(String::from)).into(), None)
    );
    let graph = outcome.to_dot();
    assert!(graph.contains(r#"n1 -> n4 [label="to C +1", penwidth=2.5]"#), "{graph}");
    assert!(
        graph.contains(r#"n2 -> n4 [label="to C +2", style=dashed"#) && graph.contains("h=inf")
    );
}

#[test]
fn recording_changes_no_search_and_each_row_follows_from_the_last() {
    for file in ["bridge", "grid", "frogs", "terrain"] {
        let puzzle = Puzzle::load(format!("puzzles/{file}.toml")).unwrap();
        for &algorithm in
            Algorithm::ALL.iter().filter(|it| !["idastar", "bidirectional"].contains(&it.name()))
        {
            let [plain, traced] =
                [None, Some(10_000)].map(|record| recorded(&puzzle, algorithm, record));
            assert_eq!((plain.cost, plain.stats.generated), (traced.cost, traced.stats.generated));
            let rows = traced.trace().rows;
            assert_eq!(
                rows.iter().filter(|row| row[5] != "(goal)").count() as u64,
                plain.stats.expanded,
                "{file} {algorithm}"
            );
            for pair in rows.windows(2).filter(|_| algorithm == Algorithm::AStar) {
                assert!(
                    pair[0][5].starts_with(&format!("{} [{}]", pair[1][1], pair[1][4])),
                    "{pair:?}"
                );
            }
        }
    }
}

#[test]
fn a_cut_is_said() {
    let cut = run("puzzles/eight.toml --trace --trace-limit 5 --dot - --print cost");
    assert!(cut.stdout.starts_with("digraph") && cut.stdout.contains("Cut after 5 of "));
    assert_eq!(cut.stderr.lines().position(|line| line.starts_with("Cut after 5 of ")), Some(11));
    assert!(run("puzzles/eight.toml --trace").stdout.contains("Cut after 200 of "));
    assert_eq!(run("puzzles/eight.toml --trace --json").json()["cost"], 31);
    assert_eq!(run("puzzles/eight.toml --trace --algorithm idastar").code, 2);
}

#[test]
fn names_stay_text_in_a_graph_and_a_page() {
    let text = r#"
        name = "</title></script><!--"
        state.x.start = false
        moves = [{ name = "\"]; evil [\\N &lt;\n\\", do = "x = true" }]
        goal.when = "x"
    "#;
    let outcome =
        recorded(&Puzzle::from_toml("test.toml", text).unwrap(), Algorithm::AStar, Some(9));
    assert!(outcome.to_dot().contains(r#"[label="\"]; evil [\\N &amp;lt;\\n\\ +1", penwidth"#));
    let mut page = puzzle_solve::Page::default();
    page.add(&outcome);
    let html = page.to_html();
    assert_eq!(
        [
            html.matches("</script").count(),
            html.matches("</title").count(),
            html.matches("<!--").count()
        ],
        [2, 1, 0]
    );
}

#[test]
fn no_file_that_the_run_reads_is_written_over() {
    let folder = tempfile::tempdir().unwrap();
    let (at, data) = (|name| folder.path().join(name), "1 2 0 0 1 1 1 2");
    fs::copy("puzzles/grid.toml", at("grid.toml")).unwrap();
    fs::write(at("data"), data).unwrap();
    fs::write(at("one"), "1").unwrap();
    fs::write(at("old.html"), "old").unwrap();
    fs::hard_link(at("grid.toml"), at("alias")).unwrap();
    for arguments in [
        "grid.toml --html grid.toml",
        "grid.toml --dot ./alias",
        "grid.toml --input data --html ./data",
        "grid.toml --input - --html data",
        "grid.toml --set sx=@one --dot one",
        "compare grid.toml --input data --html data",
        "grid.toml --html same --dot ./same",
        "grid.toml --html no/such/folder.html",
        "grid.toml --html city.MAP",
        "grid.toml --html .",
        "grid.toml --set sx=99 --html old.html",
    ] {
        let mut solve = command(arguments);
        let output =
            solve.current_dir(&folder).stdin(fs::File::open(at("data")).unwrap()).output().unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(2), &[][..]), "{arguments}");
    }
    let read = |name| fs::read_to_string(at(name)).unwrap();
    assert_eq!([read("data"), read("one"), read("old.html")], [data, "1", "old"]);
    assert_eq!(read("grid.toml"), include_str!("../../puzzles/grid.toml"));

    assert!(
        command("grid.toml --html old.html")
            .current_dir(&folder)
            .output()
            .unwrap()
            .status
            .success()
    );
    assert!(read("old.html").ends_with("</html>\n"));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 5);
}

#[test]
fn display_gives_glyphs_and_colours_in_the_terminal_only() {
    let with = |display: &str| {
        common::solve(&format!(
            "{}\n[display]\n{display}",
            include_str!("../../puzzles/bbwwe.toml")
        ))
    };
    let outcome = with("B = { glyph = '⚫', color = 'Navy' }\nE = '_'").unwrap();
    assert!(
        outcome.to_text(false).contains("⚫  ⚫   W   W   _\n")
            && !outcome.to_text(false).contains('\x1b')
    );
    assert!(outcome.to_text(true).contains("\x1b[38;5;231m\x1b[48;5;18m ⚫ "));
    assert!(outcome.to_json().contains(r#"["B","B","W","W","E"]"#));
    for wrong in ["B = { color = 'url(x)' }", "B = \"\\u001b[2J\"", "B = 'far too wide'", "B = 3"] {
        assert_eq!(code_of(&with(wrong).unwrap_err()), "solve::wrong_value", "{wrong}");
    }
    assert_eq!(with("b = 'x'").unwrap().warnings.len(), 1);
}

#[test]
fn completions_and_man_pages_know_every_command() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = run(&format!("completions {shell}")).stdout;
        assert!(
            ["explore", "trace-limit", "stop-at-goal"].iter().all(|word| script.contains(word)),
            "{shell}"
        );
    }
    let (page, folder) = (run("man").stdout, tempfile::tempdir().unwrap());
    assert!(
        page.contains(".TH solve 1")
            && page.contains(r"\-\-html")
            && page.contains(r"solve\-verify(1)")
    );
    assert_eq!(run(&format!("man --dir '{}'", folder.path().display())).code, 0);
    assert!(
        fs::read_to_string(folder.path().join("solve-generate.1")).unwrap().contains(r"\-\-seed")
    );
}
