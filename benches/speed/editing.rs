//! How soon the language server answers an edit.

#[path = "../../tests/suite/common/editor.rs"]
mod editor;

use std::time::Instant;

use serde_json::json;

use crate::Bench;
use crate::measure::Target::AtMost;
use crate::measure::{Run, report};
use editor::Editor;

pub fn run(bench: &Bench) -> Option<()> {
    let (mut editor, mut medians) = (Editor::start(), Vec::new());
    for path in std::fs::read_dir("puzzles").unwrap().map(|entry| entry.unwrap().path()) {
        let (name, text) =
            (path.file_name()?.to_str()?.to_owned(), std::fs::read_to_string(&path).unwrap());
        if name == "README.md" {
            continue;
        }
        let version = editor.open(&name, &text);
        editor.diagnostics(version);
        let mut times = bench.repeat(|| {
            let began = Instant::now();
            let version = editor.change(&name, json!([{"text": format!("{text}\n")}]));
            assert!(editor.diagnostics(version).iter().all(|it| it["severity"] != 1), "{name}");
            began.elapsed().as_secs_f64()
        });
        times.sort_by(f64::total_cmp);
        medians.push((name, [Run { seconds: times[times.len() / 2], ..Run::default() }]));
    }
    medians.sort_by(|a, b| a.1[0].seconds.total_cmp(&b.1[0].seconds));
    let (names, runs): (Vec<_>, Vec<_>) = medians.into_iter().unzip();
    let milliseconds = |[run]: &[Run; 1]| run.seconds * 1e3;
    let all =
        format!("From an edit to its diagnostics, over the gallery's {} files, ms", runs.len());
    report(&all, AtMost(50.0), &runs, milliseconds);
    let slowest = format!("The same for the slowest, `{}`", names.last()?);
    report(&slowest, AtMost(50.0), &runs[runs.len() - 1..], milliseconds);
    Some(())
}
