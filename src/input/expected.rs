//! An example of the data that a puzzle reads, for a refusal to show.

use std::collections::HashMap;

use super::layout::{Entry, Layout};
use crate::lang::syntax::Form;
use crate::model::build::own_start;
use crate::source::wording::shortened;
use crate::spec::board::{Board, Shape};
use crate::spec::{DataFormat, Document, Kind, Lines, Node};

const MOST_LINES: usize = 16;
const LONGEST_LINE: usize = 100;

/// The file's `expected` or `example`, or else its own values in its first layout, or its patterns.
pub fn expected(document: &Document, layout: Option<&Layout>) -> Vec<String> {
    let input = &document.file.input;
    let mut lines = match (input.expected.as_ref().or(input.example.as_ref()), layout) {
        (Some(text), _) => text.lines().map(str::to_owned).collect(),
        (None, Some(layout)) if matches!(layout.format, DataFormat::Movingai) => {
            vec!["version 1".to_owned(), "0 arena.map 49 49 1 11 1 12 1".to_owned()]
        }
        (None, Some(layout)) => own_values(document, &layout.ways[0]),
        (None, None) => {
            let sections = input.sections.iter().flat_map(|it| [&it.line, &it.lines, &it.matches]);
            let patterns = [&input.line, &input.lines, &input.matches].into_iter().chain(sections);
            patterns.flatten().flat_map(Lines::all).cloned().collect()
        }
    };
    if lines.len() > MOST_LINES {
        lines.splice(MOST_LINES - 1.., ["…".to_owned()]);
    }
    lines.iter().map(|line| shortened(line, LONGEST_LINE).into_owned()).collect()
}

/// Single values share a line, and each row of a board has its own.
fn own_values(document: &Document, entries: &[Entry]) -> Vec<String> {
    let values = Vec::from_iter(entries.iter().map(|it| own_rows(document, it)));
    let mut sizes = HashMap::new();
    for (entry, rows) in entries.iter().zip(&values) {
        let actual = match entry.target.and_then(|it| it.shape) {
            Some(Shape::Grid(rows, cols)) if entry.read.sizes.len() == 2 => [rows, cols],
            shape => [shape.map_or(rows.len(), Shape::cell_count); 2],
        };
        for (size, actual) in entry.read.sizes.iter().zip(actual) {
            if let Form::Name(name) = &size.form {
                sizes.insert(name, actual);
            }
        }
    }
    let (mut lines, mut words) = (Vec::new(), Vec::new());
    for (entry, rows) in entries.iter().zip(values) {
        let name = &entry.read.name.text;
        match entry.target {
            None => words.push(sizes.get(name).map_or(name.clone(), usize::to_string)),
            Some(drawing) if drawing.shape == Some(Shape::Scalar) => words.extend(rows),
            Some(_) => {
                lines.extend((!words.is_empty()).then(|| std::mem::take(&mut words).join(" ")));
                lines.extend(rows);
            }
        }
    }
    lines.extend((!words.is_empty()).then(|| words.join(" ")));
    lines
}

fn own_rows(document: &Document, entry: &Entry) -> Vec<String> {
    let (root, name) = (&document.root, &entry.read.name.text);
    let param = root.get("params").find(name).map(|it| it.get("board").get("lists"));
    let start = || root.get("state").find(name)?.find("start");
    let row = |node: &Node| Board::listed(node).map(|it| Vec::from_iter(it.cells()).join(" "));
    match param.or_else(start) {
        Some(Node { kind: Kind::Text(drawn), .. }) if !drawn.contains('\n') => {
            drawn.split('/').map(str::to_owned).collect()
        }
        Some(Node { kind: Kind::Text(drawn), .. }) => {
            drawn.lines().filter(|it| !it.trim().is_empty()).map(str::to_owned).collect()
        }
        Some(node) if matches!(node.items(), [Node { kind: Kind::Array(_), .. }, ..]) => {
            node.items().iter().flat_map(row).collect()
        }
        Some(node) => row(node).into_iter().collect(),
        None => {
            let Some((drawing, cells)) = own_start(document, name) else { return Vec::new() };
            let cols =
                if let Some(Shape::Grid(_, cols)) = drawing.shape { cols } else { cells.len() };
            cells.chunks(cols.max(1)).map(|row| row.join(" ")).collect()
        }
    }
}
