//! Completions and explanations for the editor, which counts places in UTF-16 code units.

use std::ops::Range;
use std::time::Duration;

use puzzle_solve::editor::Draft;
use puzzle_solve::search::Limits;
use serde_json::json;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
pub fn completions(name: &str, text: &str, at: usize) -> String {
    let found = Draft::new(name, text).completions(offset(text, at), brief()).map(|found| {
        let items = found.items.iter().map(
            |it| json!({"text": it.text, "detail": it.detail, "documentation": it.documentation}),
        );
        json!({"range": units(text, found.range), "items": Vec::from_iter(items)})
    });
    json!({"found": found}).to_string()
}

#[wasm_bindgen]
pub fn explanation(name: &str, text: &str, at: usize) -> String {
    let found = Draft::new(name, text).explanation(offset(text, at), brief());
    let found =
        found.map(|it| json!({"range": units(text, it.range), "paragraphs": it.paragraphs}));
    json!({"found": found}).to_string()
}

fn brief() -> Limits {
    let mut limits = Limits::default();
    limits.time = Some(Duration::from_millis(300));
    limits
}

fn offset(text: &str, at: usize) -> usize {
    let mut units = 0;
    let end = text.find(|it: char| {
        units += it.len_utf16();
        units > at
    });
    end.unwrap_or(text.len())
}

fn units(text: &str, bytes: Range<usize>) -> [usize; 2] {
    [bytes.start, bytes.end].map(|it| text[..it].encode_utf16().count())
}
