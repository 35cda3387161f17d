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
    /// For each cell, whether no line, one or several leave its centre: up, down, left and right.
    links: BTreeMap<Offset, [u8; 4]>,
    /// Whether an answer's lines are among those, so that the rules must be evenly spaced.
    has_lines: bool,
}

impl Canvas {
    /// `None` if it is too large.
    fn of(fixed: &[Item], own: &[Item]) -> Option<Canvas> {
        // A line that never changes is scenery, such as a peg or a thermometer.
        let scenery = fixed.iter().filter(|it| it.figure != Figure::Line || it.glyph.is_some());
        let mut items: Vec<_> = scenery
            .chain(own)
            .filter(|it| it.panel == 0 && it.glyph.as_deref() != Some(""))
            .collect();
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
            Line if item.glyph.is_none() => return self.line(item.at, item.to.unwrap_or(item.at)),
            Text if item.glyph.is_none() => return,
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
            Triangle | Upward => "▲",
            Downward => "▼",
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

    /// One that runs along the sides of cells, through their centres, or across one from corner to corner.
    fn line(&mut self, from: [f64; 2], to: [f64; 2]) {
        let is_corner = |point: [f64; 2]| point.iter().all(|it| (it - it.round()).abs() > 0.4);
        let is_on_sides = is_corner(from) && is_corner(to);
        let [from, to] = [from, to]
            .map(|it| it.map(|it| (it + if is_on_sides { 0.5 } else { 0.0 }).round() as i64));
        let (first, last) = (from.min(to), from.max(to));
        match [last[0] - first[0], last[1] - first[1]] {
            [1, across @ (1 | -1)] if is_on_sides => {
                let sign = if across == 1 { "╲" } else { "╱" };
                self.glyphs.insert([first[0], 2 * first[1].min(last[1])], (sign.to_owned(), None));
            }
            [down, across] if down == 0 || across == 0 => {
                let point = |step: i64| {
                    [first[0] + step * down.signum(), first[1] + step * across.signum()]
                };
                for [from, to] in (0..down + across).map(|it| [point(it), point(it + 1)]) {
                    self.has_lines = true;
                    if is_on_sides {
                        self.rule([from, to]);
                    } else {
                        let way = 2 * usize::from(down == 0);
                        for (cell, way) in [(from, way + 1), (to, way)] {
                            let count = &mut self.links.entry(cell).or_default()[way];
                            *count = 2.min(*count + 1);
                        }
                    }
                }
            }
            _ => {}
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
        meeting(ways.map(u8::from))
    }
}

/// For no line, one and several.
fn stroke(signs: [&'static str; 2], count: u8) -> &'static str {
    [" ", signs[0], signs[1]][usize::from(count)]
}

/// What a cell shows in which these lines meet.
fn meeting(links: [u8; 4]) -> &'static str {
    match links {
        [2, 2, 0, 0] => "║",
        [0, 0, 2, 2] => "═",
        _ => JUNCTIONS[links.into_iter().rev().fold(0, |bits, it| 2 * bits + usize::from(it > 0))],
    }
}

/// The first panel. The cells that differ from `before`, and those that are `marked`, are in
/// brackets. `None` if it is too large.
pub fn to_lines(
    fixed: &[Item],
    now: &[Item],
    (before, marked): (&[Item], &[(i64, i64)]),
    painter: Painter,
) -> Option<Vec<String>> {
    let (mut canvas, mut old) = (Canvas::of(fixed, now)?, Canvas::of(fixed, before)?);
    for Canvas { glyphs, links, .. } in [&mut canvas, &mut old] {
        for (&[row, col], &links) in &*links {
            let glyph = glyphs.entry([row, 2 * col]).or_default();
            if ["", "·", "."].contains(&&*glyph.0) {
                glyph.0 = meeting(links).to_owned();
            }
        }
    }
    for &(row, col) in marked {
        old.glyphs.remove(&[row, 2 * col]);
    }
    let glyphs = || canvas.glyphs.iter().chain(&old.glyphs);
    let widest =
        glyphs().map(|(_, (sign, _))| sign.width()).max().or(canvas.has_lines.then_some(1))?;
    let has_halves = glyphs().any(|([_, half], _)| half % 2 != 0);
    let pitch = (widest + 2).next_multiple_of(1 + usize::from(has_halves)) as i64;
    let evenly = |lines: BTreeSet<i64>| match (lines.first(), lines.last()) {
        (Some(&first), Some(&last)) if canvas.has_lines => (first..=last).collect(),
        _ => lines,
    };
    let ruled = evenly(canvas.left.iter().map(|cell| cell[1]).collect());
    let upright = canvas.links.iter().filter(|it| it.1[0] > 0).map(|it| it.0);
    let ruled_rows = evenly(canvas.above.iter().chain(upright).map(|cell| cell[0]).collect());
    // Where the text of a half column begins. Each ruled column has a character more, on its left.
    let start = |half: i64| half * pitch / 2 + ruled.range(..=half.div_euclid(2)).count() as i64;

    // By row, whether it is below that row's rule, and column: the width and the text.
    let mut parts = BTreeMap::<(i64, bool), BTreeMap<i64, (i64, String)>>::new();
    let mut put = |line, at, width, text| parts.entry(line).or_default().insert(at, (width, text));
    for (&[row, half], (sign, color)) in &canvas.glyphs {
        let is_changed = old.glyphs.get(&[row, half]).is_none_or(|(was, _)| was != sign);
        let links = canvas
            .links
            .get(&[row, half / 2])
            .filter(|_| half % 2 == 0)
            .copied()
            .unwrap_or_default();
        let [left, right] = [2, 3].map(|way| stroke(["─", "═"], links[way]));
        let padded = left.repeat(widest - sign.width()) + sign;
        let text = match sign == FILLER {
            true => FILLER.repeat(pitch as usize),
            false if is_changed => format!("[{padded}]"),
            false => format!("{left}{padded}{right}"),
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
    for &row in &ruled_rows {
        for &col in &ruled {
            put((row, false), start(2 * col) - 1, 1, canvas.junction([row, col]).to_owned());
        }
    }
    for (&[row, col], links) in &canvas.links {
        if links[0] > 0 {
            let beside = if canvas.above.contains(&[row, col]) { "─" } else { " " };
            let text = beside.repeat(widest) + stroke(["│", "║"], links[0]) + beside;
            put((row, false), start(2 * col), widest as i64 + 2, text);
        }
        if links[2] > 0 && ruled.contains(&col) {
            put((row, true), start(2 * col) - 1, 1, stroke(["─", "═"], links[2]).to_owned());
        }
    }
    ruled_rows.iter().for_each(|&row| _ = parts.entry((row, false)).or_default());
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
