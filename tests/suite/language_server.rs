//! `solve lsp`, driven over its protocol. In a text, `¦` marks the cursor.

use puzzle_solve::editor::Draft;
use serde_json::{Value, json};

use crate::common::editor::{Editor, uri};
use crate::common::{puzzle_files, run_with_input};

const HEAD: &str = r#"name = "Zählen 🙂"
[params]
# How far to count,
# at the most.
"größe" = 3 # Not 4.
[define]
double = "2 * größe"
"near(a, b)" = "abs(a - b) < 2"
[state.row]
start = "AB."
blank = "."
"#;
const GOAL: &str = "[goal]\nwhen = \"near(double, 6)\"\n";

fn position(before: &str) -> Value {
    let line = before.rsplit('\n').next().unwrap();
    json!({"line": before.matches('\n').count(), "character": line.encode_utf16().count()})
}

fn bytes(text: &str, range: &Value) -> std::ops::Range<usize> {
    let mut offsets = (0..=text.len()).filter(|&it| text.is_char_boundary(it));
    let start = offsets.clone().find(|&it| position(&text[..it]) == range["start"]).unwrap();
    start..offsets.find(|&it| position(&text[..it]) == range["end"]).unwrap()
}

/// The answer, and the text without its cursor.
fn at_cursor(editor: &mut Editor, method: &str, name: &str, marked: &str) -> (Value, String) {
    let ((before, _), text) = (marked.split_once('¦').unwrap(), marked.replace('¦', ""));
    editor.open(name, &text);
    let params = json!({"textDocument": {"uri": uri(name)}, "position": position(before)});
    (editor.ask(&format!("textDocument/{method}"), params), text)
}

#[test]
fn a_mistake_is_underlined_exactly_and_its_fix_mends_it() {
    let mut editor = Editor::start();
    let toml = |rest: &str| format!("{HEAD}{rest}\n{GOAL}");
    let ron =
        |when: &str| format!("(/* 🙂 */ state: {{\"größe\": (start: 1)}},\n goal: (when: {when}))");
    for (name, text, wrong) in [
        (
            "a.toml",
            toml(
                r#"[report]
x = "len('🙂é\u0041') + len(\"\\n\") + dobule""#,
            ),
            "dobule",
        ),
        ("a.toml", toml("[report]\nx = \"\"\"\n1 + \\\n   len('🙂') + gröse\"\"\""), "gröse"),
        ("a.toml", toml("[report]\nx = '''\n1 +\n len(\"🙂\") + len(rwo)'''"), "rwo"),
        ("a.toml", toml("[report]\nx = \"do\\u0062ule\""), "do\\u0062ule"),
        (
            "a.toml",
            format!("\u{feff}{}", toml("[report]\nx = \"lenn(row)\"").replace('\n', "\r\n")),
            "lenn",
        ),
        ("a.toml", toml("[[moves]]\nrewrite = \"A . -> . A\"\ncots = 2"), "cots"),
        ("a.toml", toml("[[moves]]\nslide = \"stpe\""), "\"stpe\""),
        ("a.toml", toml("[search]\nheuristic = \"manhatan\""), "\"manhatan\""),
        ("a.ron", ron(r#""\"\u{1F642}\" == 'x' or gröse == 1""#), "gröse"),
        ("a.ron", ron("r#\"\"🙂\" == 'x' or\n gröse == 1\"#"), "gröse"),
    ] {
        let version = editor.open(name, &text);
        let found = editor.diagnostics(version);
        assert_eq!(&text[bytes(&text, &found[0]["range"])], wrong, "{found:?}");
        assert!(found[0]["message"].as_str().unwrap().contains("did you mean"), "{found:?}");
        let params = json!({"textDocument": {"uri": uri(name)}, "range": found[0]["range"], "context": {"diagnostics": []}});
        let edit = editor.ask("textDocument/codeAction", params)[0]["edit"]["changes"][uri(name)]
            [0]
        .take();
        let version =
            editor.change(name, json!([{"range": edit["range"], "text": edit["newText"]}]));
        let left = editor.diagnostics(version);
        assert!(left.iter().all(|it| it["severity"] == 2), "{text}\n{left:?}");
    }
}

#[test]
fn diagnostics_are_those_of_the_command() {
    let mut editor = Editor::start();
    for path in puzzle_files("tests/diagnostics") {
        let Ok(text) = std::fs::read_to_string(&path) else { continue };
        let version = editor.open(&path.display().to_string(), &text);
        let shown = Vec::from_iter(editor.diagnostics(version).iter().map(|it| it["code"].clone()));
        let printed = run_with_input(&format!("check {}", path.display()), "").stderr;
        let codes = printed
            .lines()
            .filter_map(|it| it.find("solve::").filter(|&at| at < 10).map(|at| &it[at..]));
        assert_eq!(shown, Vec::from_iter(codes), "{path:?}");
    }
    let version = editor.open("Cargo.toml", include_str!("../../Cargo.toml"));
    assert_eq!(editor.diagnostics(version).len(), 0);
    let version = editor.open("new.toml", "name = \"Half\"\n");
    assert_eq!(editor.diagnostics(version)[0]["code"], "solve::missing_key");
}

#[test]
fn completion_offers_what_fits_also_in_a_half_written_file() {
    let mut editor = Editor::start();
    let ron =
        "Puzzle(\n params: {\"size\": 3}, // why\n state: {\"row\": (start: \"AB.\")},\n moves: [(";
    // The rest of the file, what is typed so far, and then what is offered and what is not.
    for (head, rest, typed, offered, not_offered) in [
        (HEAD, "[goal]\nwhen = \"dou¦\"", "dou", "double row größe near len up and", "when a"),
        (HEAD, "[goal]\nwhen = \"1 + (grö¦\n[report]\nx = 1", "grö", "größe", ""),
        (HEAD, "[goal]\nwhen = \"1 +\\ndou¦\"", "dou", "double", ""),
        (
            HEAD,
            "[goal]\nwhen = \"\"\"\nall('🙂' != ¦\n for i, x in enumerate(row))\"\"\"",
            "",
            "i x row",
            "",
        ),
        (HEAD, "[goal]\nwhen = \"row.c¦\"", "c", "count", "cells row2"),
        (HEAD, "[goal]\nwhen = \"row[0] == 'd¦'\"", "", "", "double"),
        (HEAD, "[goal]\nwhen = \"true\" # d¦", "", "", "double when"),
        (HEAD, "[goal]\nstate.¦", "", "row", "double"),
        (HEAD, "[report]\nx = \"¦\"", "", "cost", ""),
        (
            HEAD,
            "[[moves]]\nfor = \"k in range(2)\"\nlet = \"far = sum(q for q in [k])\"\nrewrite = \"{t} . -> . {t}\"\nwhen = \"k + ¦\n[[moves]]\nfor = \"other in [1]\"",
            "",
            "k far t at dir",
            "other q",
        ),
        (HEAD, "[[moves]]\nfor = \"k in range(2)\"\ndo = [\"row[k] = ¦\ncost = 1", "", "k row", ""),
        (HEAD, "[[moves]]\nfor = \"k in range(2)\"\nname = \"step {¦\"", "", "k", ""),
        (HEAD, "[[moves]]\nname = \"step d¦\"", "", "", "double"),
        (HEAD, "[[moves]]\ncost = 1\nwh¦\n", "wh", "when rewrite", "cost start"),
        (HEAD, "[[moves]]\nslide = \"¦\"", "", "step run", ""),
        (HEAD, "[[moves]]\ninverse = ¦\n", "", "true", ""),
        (HEAD, "[[reactions]]\ngroup = [{ repeat = true, ¦ }]", "", "rewrite", "repeat"),
        (HEAD, "va¦", "va", "values", "start"),
        (HEAD, "[go¦", "go", "goal moves", "name"),
        (
            HEAD,
            "[heuristics]\nmine = 1\n[search]\nheuristic = \"linear-c¦\"",
            "linear-c",
            "mine linear-conflict",
            "",
        ),
        ("", "¦", "", "state name", ""),
        ("[define]\n", "\"twice(amount)\" = \"2 * am¦", "am", "amount", ""),
        (
            ron,
            "for: \"k in range(size)\", when: \"k < si¦\n cost: \"2\")],\n)",
            "si",
            "size k row",
            "",
        ),
        (ron, "when: Some(r#\"\"🙂\" != ro¦\"#))])", "ro", "row", ""),
        (ron, "name: \"x\", re¦", "re", "rewrite", "name"),
    ] {
        let name = if head == ron { "a.ron" } else { "a.toml" };
        let (items, text) = at_cursor(&mut editor, "completion", name, &format!("{head}{rest}"));
        let items = items.as_array().unwrap();
        let has = |label: &str| items.iter().any(|it| it["label"] == label);
        assert!(offered.split_whitespace().all(has), "{rest}: {items:?}");
        assert!(!not_offered.split_whitespace().any(has), "{rest}: {items:?}");
        for item in items.iter().take(1) {
            assert_eq!(&text[bytes(&text, &item["textEdit"]["range"])], typed, "{rest}");
        }
    }
    let (items, _) =
        at_cursor(&mut editor, "completion", "a.toml", &format!("{HEAD}[goal]\nwhen = \"¦"));
    assert_eq!(
        (&items[0]["label"], &items[0]["detail"]),
        (&json!("row"), &json!("a list of symbols"))
    );
}

#[test]
fn a_hover_explains_a_name_and_its_definition_is_found() {
    let mut editor = Editor::start();
    let size =
        "param `größe`: an integer\n\nHow far to count,\nat the most.\nNot 4.\n\nIn the start: 3";
    for (rest, hover, declared) in [
        ("[report]\nx = \"len('🙂\\u0041') + gr¦öße\"", size, "\"größe\" = 3"),
        ("[report]\nx = \"\"\"\n(1 + \\\n  größe¦ +", size, "\"größe\" = 3"),
        (
            "[report]\nx = \"dou¦ble\"",
            "definition `double`: an integer\n\n= 2 * größe\n\nIn the start: 6",
            "double = ",
        ),
        (
            "[report]\nx = \"¦row\"",
            "variable `row`: a list of symbols\n\nIn the start: [A, B, .]",
            "row]",
        ),
        ("[report]\nx = \"ne¦ar(1, 2)\"", "function `near(a, b)`\n\n= abs(a - b) < 2", "near(a"),
        ("[report]\nx = \"[r¦ow for row in [1]]\"", "local name `row`: an integer", "row in"),
        ("[report]\nx = \"a¦bs(1)\"", "`abs(number)`\n\nThe number without its sign.", ""),
        (
            "[[moves]]\nrewrite = \"{t} . -> . {t}\"\nname = \"{t¦}\"",
            "local name `t`: a symbol",
            "t} . ->",
        ),
        (
            "[[moves]]\nco¦st = 1",
            "key `cost`\n\nWhat the move costs: zero or more. By default, 1.",
            "",
        ),
        (
            "[heuristics]\nmi¦ne = \"double + 1\"",
            "heuristic `mine`: an integer\n\n= double + 1\n\nIn the start: 7",
            "mine",
        ),
    ] {
        let marked = format!("{HEAD}{GOAL}{rest}");
        let (shown, text) = at_cursor(&mut editor, "hover", "a.toml", &marked);
        assert_eq!(shown["contents"], json!({"kind": "plaintext", "value": hover}), "{rest}");
        match at_cursor(&mut editor, "definition", "a.toml", &marked).0 {
            Value::Null => assert_eq!(declared, ""),
            place => {
                assert_eq!(Some(bytes(&text, &place["range"]).start), text.find(declared), "{rest}")
            }
        }
    }
    let ron = "(state: {\n// The count.\n\"n\": (start: 4)}, goal: (when: \"¦n == 4\"))"
        .replace('\n', "\r\n");
    let hover = at_cursor(&mut editor, "hover", "a.ron", &ron).0;
    assert_eq!(
        hover["contents"]["value"],
        "variable `n`: an integer\n\nThe count.\n\nIn the start: 4"
    );
}

#[test]
fn a_slow_file_holds_up_nothing() {
    let mut editor = Editor::start();
    // Each definition takes seconds to work out.
    let slow = |number| {
        format!(
            "d{number} = \"sum((i * j + {number}) % 7 for i in range(9000) for j in range(9000))\"\n"
        )
    };
    let variables = (0..300).map(|it| format!("state.x{it}.start_from = \"d{it}\"\n"));
    let text =
        variables.chain(["[define]\n".to_owned()]).chain((0..300).map(slow)).collect::<String>();
    let (items, _) = at_cursor(
        &mut editor,
        "completion",
        "slow.toml",
        &format!("{text}[goal]\nwhen = \"x1 == d¦1\""),
    );
    assert!(items.as_array().unwrap().iter().any(|it| it["label"] == "d299"));
    let version =
        editor.change("slow.toml", json!([{"text": "state.x.start = 1\ngoal.when = \"y\""}]));
    assert_eq!(editor.diagnostics(version)[0]["code"], "solve::unknown_name");
    editor.open("slow.toml", &format!("{text}[goal]\nwhen = \"true\""));
    assert_eq!(editor.ask("textDocument/formatting", json!({})), -32601);
    assert_eq!(editor.ask("textDocument/hover", json!({})), -32602);
    assert_eq!(editor.ask("shutdown", Value::Null), Value::Null);
    editor.tell("exit", Value::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));
}

#[test]
fn what_is_no_protocol_is_refused() {
    let run = run_with_input("lsp", "hello\n\n");
    assert!(run.code == 2 && run.stderr.contains("cannot talk to the editor"), "{}", run.stderr);
}

#[test]
fn any_place_in_any_cut_file_gets_an_answer() {
    let (mut random, mut answers) = (fastrand::Rng::with_seed(1), 0);
    for path in puzzle_files("puzzles") {
        let whole = std::fs::read_to_string(&path).unwrap();
        for _ in 0..6 {
            let [a, b] = [(); 2].map(|()| whole.floor_char_boundary(random.usize(..whole.len())));
            let sign = ["", "\"", "[", "{", "(", "'''", "\\", "é", "\r\n", "]"][random.usize(..10)];
            let text = format!("{}{sign}{}", &whole[..a], &whole[a.max(b)..]);
            let draft = Draft::new(&path.display().to_string(), &text);
            let completed = draft.completions(a, Default::default()).map(|it| it.range);
            for range in completed
                .into_iter()
                .chain(draft.explanation(a, Default::default()).map(|it| it.range))
            {
                assert!(
                    range.start <= a && a <= range.end && text.get(range).is_some(),
                    "{path:?} at {a}"
                );
                answers += 1;
            }
        }
    }
    assert!(answers > 100, "{answers}");
}

/// Neovim is set up by the lines in the manual.
#[test]
#[ignore = "it needs Neovim 0.11, which `.ci/run` installs"]
fn neovim_shows_a_diagnostic_and_a_completion() {
    const SCRIPT: &str = r#"
        vim.cmd.edit("puzzle.toml")
        assert(vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 end))
        local found = vim.diagnostic.get(0)[1]
        io.write(vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1], "\n")
        vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col + 2 })
        local params = vim.lsp.util.make_position_params(0, "utf-16")
        local _, reply = next(vim.lsp.buf_request_sync(0, "textDocument/completion", params, 60000))
        local client = vim.lsp.get_clients()[1]
        vim.lsp.util.apply_text_edits({ reply.result[1].textEdit }, vim.fn.bufnr(), client.offset_encoding)
        io.write(vim.api.nvim_get_current_line(), "\n")
        assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == 0 end))
    "#;
    let manual = include_str!("../../docs/getting-started/editor.md");
    let set_up = manual.split_once("```lua\n").unwrap().1.split_once("```").unwrap().0;
    let folder = tempfile::tempdir().unwrap();
    let puzzle = "state.total.start = 1\ngoal.when = \"len('🙂') == totl\"\n";
    for (name, text) in [("init.lua", set_up), ("script.lua", SCRIPT), ("puzzle.toml", puzzle)] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let programs = std::path::Path::new(env!("CARGO_BIN_EXE_solve")).parent().unwrap().to_owned();
    let path = std::env::var_os("PATH").unwrap();
    let path =
        std::env::join_paths([programs].into_iter().chain(std::env::split_paths(&path))).unwrap();
    let output = std::process::Command::new("nvim")
        .args(["--headless", "-i", "NONE", "-n", "-u", "init.lua", "-l", "script.lua"])
        .current_dir(&folder)
        .env("PATH", path)
        .env("XDG_STATE_HOME", folder.path())
        .output()
        .unwrap();
    let [shown, errors] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert_eq!(shown, "totl\ngoal.when = \"len('🙂') == total\"\n", "{errors}");
    assert!(output.status.success(), "{errors}");
}
