//! A picture in a terminal: whatever has a cell or half a cell to itself, and lines between cells.

use std::collections::{BTreeMap, BTreeSet};

use unicode_width::UnicodeWidthStr;

use super::item::{Item, Offset};
use crate::model::display::Color;
use crate::output::color::{CHANGED, Painter, on_color};
use crate::spec::display::Figure;

/// A picture with a longer side than this is not drawn.
const LONGEST_SIDE: i64 = 120;
const ARROWS: [[&str; 3]; 3] = [["↖", "↑", "↗"], ["←", "•", "→"], ["↙", "↓", "↘"]];
/// By the lines that leave them: up 1, down 2, left 4 and right 8.
const JUNCTIONS: [&str; 16] =
    [" ", "│", "│", "│", "─", "┘", "┐", "┤", "─", "└", "┌", "├", "─", "┴", "┬", "┼"];
/// Stands for the rest of a shape that is wider than its cell.
const FILLER: &str = "━";

#[derive(Default)]
struct Canvas {
    /// By row, and by half of a column.
    glyphs: BTreeMap<Offset, (String, Option<Color>)>,
    /// The cells that have a line above them, and those that have one on their left.
    above: BTreeSet<Offset>,
    left: BTreeSet<Offset>,
}

impl Canvas {
    /// `None` if it is too large.
    fn of<'a>(items: impl Iterator<Item = &'a Item>) -> Option<Canvas> {
        let mut items: Vec<_> =
            items.filter(|it| it.panel == 0 && it.glyph.as_deref() != Some("")).collect();
        items.sort_by_key(|item| item.depth);
        let mut canvas = Canvas::default();
        for item in items {
            let points = [Some(item.at), item.to, item.size].into_iter().flatten().flatten();
            let offsets = item.cells.iter().flatten().map(|&it| it as f64);
            if points.chain(offsets).any(|it| it.abs() > LONGEST_SIDE as f64) {
                return None;
            }
            canvas.add(item);
        }
        Some(canvas)
    }

    fn add(&mut self, item: &Item) {
        use Figure::*;
        let [at, to] =
            [item.at, item.to.unwrap_or(item.at)].map(|it| it.map(|it| it.round() as i64));
        let [height, width] = item.size.unwrap_or([1.0; 2]);
        let sign = match item.figure {
            Border if !item.cells.is_empty() => {
                let shifted = |corner: Offset| [corner[0] + at[0], corner[1] + at[1]];
                return item.boundary().into_iter().for_each(|side| self.rule(side.map(shifted)));
            }
            Border | Cup => return self.frame(item),
            Wall => {
                let corner = [at[0].max(to[0]), at[1].max(to[1])];
                let along = [i64::from(at[0] == to[0]), i64::from(at[0] != to[0])];
                return self.rule([corner, [corner[0] + along[0], corner[1] + along[1]]]);
            }
            Line | Text if item.glyph.is_none() => return,
            // Scenery that is much thinner or larger than a cell has no place among letters.
            _ if item.glyph.is_none()
                && item.figure != Arrow
                && !(0.5..1.5).contains(&height.min(width)) =>
            {
                return;
            }
            Arrow => {
                let way = item.to.unwrap_or(item.at);
                let [row, col] =
                    [0, 1].map(|it| (way[it].total_cmp(&item.at[it]) as i8 + 1) as usize);
                ARROWS[row][col]
            }
            Square | Line | Text => "·",
            Tile | Block => "■",
            Circle => "●",
            Ring => "○",
            Diamond => "◆",
            Triangle => "▲",
            Star => "★",
            Cross => "×",
        };
        let (sign, color) =
            (item.glyph.as_deref().unwrap_or(sign), item.is_colored.then_some(item.color));
        let mut put = |[row, col]: [f64; 2], sign: &str| {
            self.glyphs
                .insert([row.round() as i64, (2.0 * col).round() as i64], (sign.to_owned(), color));
        };
        let ([row, col], end) = (item.at, item.to.unwrap_or(item.at));
        match item.figure {
            Arrow | Line => put([(row + end[0]) / 2.0, ((col + end[1]) / 2.0).round()], sign),
            _ if !item.cells.is_empty() => item
                .cells
                .iter()
                .for_each(|cell| put([row + cell[0] as f64, col + cell[1] as f64], sign)),
            _ if item.to.is_some() => {
                for row in at[0].min(to[0])..=at[0].max(to[0]) {
                    (at[1].min(to[1])..=at[1].max(to[1]))
                        .for_each(|col| put([row as f64, col as f64], sign));
                }
            }
            _ => {
                let count = if matches!(item.figure, Tile | Block) {
                    width.round().max(1.0) as i64
                } else {
                    1
                };
                for index in 0..count {
                    let sign = if index == count / 2 { sign } else { FILLER };
                    put([row, col + index as f64 - (count - 1) as f64 / 2.0], sign);
                }
            }
        }
    }

    /// The line between two corners that are one cell apart.
    fn rule(&mut self, [from, to]: [Offset; 2]) {
        if from[0] == to[0] { &mut self.above } else { &mut self.left }.insert(from.min(to));
    }

    fn frame(&mut self, item: &Item) {
        let (to, size) = (item.to.unwrap_or(item.at), item.size.unwrap_or([1.0; 2]));
        let [[top, bottom], [left, right]] = [0, 1].map(|axis| {
            let (low, high) = (item.at[axis].min(to[axis]), item.at[axis].max(to[axis]));
            [low - size[axis] / 2.0, high + size[axis] / 2.0].map(|it| (it + 0.5).round() as i64)
        });
        self.left.extend((top..bottom).flat_map(|row| [[row, left], [row, right]]));
        let rows = if item.figure == Figure::Cup { vec![bottom] } else { vec![top, bottom] };
        self.above
            .extend(rows.into_iter().flat_map(|row| (left..right).map(move |col| [row, col])));
    }

    fn junction(&self, [row, col]: Offset) -> &'static str {
        let ways = [
            self.left.contains(&[row - 1, col]),
            self.left.contains(&[row, col]),
            self.above.contains(&[row, col - 1]),
            self.above.contains(&[row, col]),
        ];
        JUNCTIONS[ways.into_iter().rev().fold(0, |bits, way| 2 * bits + usize::from(way))]
    }
}

/// The first panel, with the cells that differ from `before` in brackets. `None` if it is too large.
pub fn to_lines(
    fixed: &[Item],
    now: &[Item],
    before: &[Item],
    painter: Painter,
) -> Option<Vec<String>> {
    let (canvas, old) =
        (Canvas::of(fixed.iter().chain(now))?, Canvas::of(fixed.iter().chain(before))?);
    let glyphs = || canvas.glyphs.iter().chain(&old.glyphs);
    let widest = glyphs().map(|(_, (sign, _))| sign.width()).max()?;
    let has_halves = glyphs().any(|([_, half], _)| half % 2 != 0);
    let pitch = (widest + 2).next_multiple_of(1 + usize::from(has_halves)) as i64;
    let ruled: BTreeSet<_> = canvas.left.iter().map(|cell| cell[1]).collect();
    // Where the text of a half column begins. Each ruled column has a character more, on its left.
    let start = |half: i64| half * pitch / 2 + ruled.range(..=half.div_euclid(2)).count() as i64;

    // By row, whether it is below that row's rule, and column: the width and the text.
    let mut parts = BTreeMap::<(i64, bool), BTreeMap<i64, (i64, String)>>::new();
    let mut put = |line, at, width, text| parts.entry(line).or_default().insert(at, (width, text));
    for (&[row, half], (sign, color)) in &canvas.glyphs {
        let is_changed = old.glyphs.get(&[row, half]).is_none_or(|(was, _)| was != sign);
        let padded = " ".repeat(widest - sign.width()) + sign;
        let text = match sign == FILLER {
            true => FILLER.repeat(pitch as usize),
            false if is_changed => format!("[{padded}]"),
            false => format!(" {padded} "),
        };
        let style = color.map(on_color).or(is_changed.then_some(CHANGED));
        put(
            (row, true),
            start(half),
            text.width() as i64,
            style.map_or(text.clone(), |it| painter.paint(it, &text)),
        );
    }
    for &[row, col] in &canvas.left {
        put((row, true), start(2 * col) - 1, 1, "│".to_owned());
    }
    for &[row, col] in &canvas.above {
        put((row, false), start(2 * col), pitch, "─".repeat(pitch as usize));
    }
    for row in canvas.above.iter().map(|cell| cell[0]).collect::<BTreeSet<_>>() {
        for &col in &ruled {
            put((row, false), start(2 * col) - 1, 1, canvas.junction([row, col]).to_owned());
        }
    }
    let (first, last) = (parts.keys().next()?.0, parts.keys().next_back()?.0);
    (first..last).for_each(|row| _ = parts.entry((row, true)).or_default());
    let margin = parts.values().filter_map(|line| line.keys().next()).min().copied()?;
    let line = |parts: BTreeMap<i64, (i64, String)>| {
        let (mut line, mut end) = (String::new(), margin);
        for (at, (width, text)) in parts {
            if at >= end {
                line += &(" ".repeat((at - end) as usize) + &text);
                end = at + width;
            }
        }
        line
    };
    Some(parts.into_values().map(line).collect())
}
