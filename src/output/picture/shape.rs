//! An item as the parts of an SVG: a path, and a text on it.

use std::collections::BTreeMap;
use std::f64::consts::PI;

use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::item::{Item, Offset};
use super::palette::{INK, mixed};
use crate::model::display::{Color, Point};
use crate::output::color::is_light;
use crate::spec::display::Figure;

/// The side of a cell. Browsers draw very small text badly, even when it is then enlarged.
pub const UNIT: f64 = 100.0;
const MARGIN: f64 = 5.0;

/// Across and down, in units.
type Xy = [f64; 2];

/// Left, top, right and bottom.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct Bounds(pub [i64; 4]);

/// `script/data.d.ts` describes the fields.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Shape {
    pub panel: usize,
    pub depth: usize,
    pub identity: Option<String>,
    pub at: [i64; 2],
    pub bounds: Bounds,
    pub path: String,
    pub fill: String,
    pub stroke: String,
    pub width: i64,
    pub text: String,
    pub label: [i64; 2],
    pub font: i64,
    pub ink: String,
    pub walks: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub holding: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cells: Vec<Offset>,
}

impl Bounds {
    pub const NONE: Bounds = Bounds([i64::MAX, i64::MAX, i64::MIN, i64::MIN]);

    pub fn union(self, Bounds(other): Bounds) -> Bounds {
        let Bounds([left, top, right, bottom]) = self;
        Bounds([left.min(other[0]), top.min(other[1]), right.max(other[2]), bottom.max(other[3])])
    }

    /// The corner and the size of a view of it, with room for strokes.
    pub fn view(self) -> [i64; 4] {
        let [left, top, right, bottom] =
            if self == Bounds::NONE { [0, 0, 100, 100] } else { self.0 };
        [left - 8, top - 8, right - left + 16, bottom - top + 16]
    }
}

pub fn hex([red, green, blue]: Color) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn units([row, col]: Point) -> Xy {
    [col * UNIT, row * UNIT]
}

fn whole(point: Xy) -> [i64; 2] {
    point.map(|it| it.round() as i64)
}

/// The places that a walker passes after `from`, on a `path` of directions that ends at `to`.
pub fn route(from: [i64; 2], path: &[(i64, i64)], to: [i64; 2]) -> Vec<[i64; 2]> {
    let places = path.iter().scan(from, |at, &(down, right)| {
        let step = whole(units([down as f64, right as f64]));
        *at = [at[0].saturating_add(step[0]), at[1].saturating_add(step[1])];
        Some(*at)
    });
    let mut places: Vec<_> = places.chain([to]).collect();
    places.dedup();
    places
}

impl Shape {
    pub fn of(item: &Item) -> Shape {
        use Figure::*;
        let (mut at, mut size) = (units(item.at), units(item.size.unwrap_or([1.0; 2])));
        let reach =
            item.to.map(|to| [0, 1].map(|axis| units(to)[axis] - at[axis])).unwrap_or_default();
        if item.to.is_some() {
            at = [0, 1].map(|axis| at[axis] + reach[axis] / 2.0);
            size = [0, 1].map(|axis| size[axis] + reach[axis].abs());
        }
        let [x, y] = size.map(|it| it / 2.0);
        let thickness = |usual: f64| item.size.map_or(usual, |[height, _]| height * UNIT);
        let [dx, dy] = reach.map(|it| it / 2.0);
        let (path, width) = match item.figure {
            Square => (squares(&item.cells, size), 0.0),
            Block | Border if !item.cells.is_empty() => match item.figure {
                Block => (outline(item, MARGIN, 16.0), 0.0),
                _ => (outline(item, 0.0, 0.0), 8.0),
            },
            Tile | Block => (tiles(&item.cells, size), 0.0),
            Border => (squares(&[], size), 8.0),
            Circle => (capsule(0.8 * x.min(y), [x, y]), 0.0),
            Ring => (capsule(0.56 * x.min(y), [x, y]), 0.16 * x.min(y)),
            Diamond => (polygon(4, [0.86; 2], [x, y]), 0.0),
            Triangle => (polygon(3, [0.9; 2], [x, y]), 0.0),
            Upward => (line(&[[0.0, -y], [x, y], [-x, y]]) + "z", 0.0),
            Downward => (line(&[[0.0, y], [-x, -y], [x, -y]]) + "z", 0.0),
            Star => (polygon(10, [0.86, 0.4], [x, y]), 0.0),
            Cross => {
                let [x, y] = whole([0.55 * x, 0.55 * y]);
                (format!("M{} {}L{x} {y}M{x} {}L{} {y}", -x, -y, -y, -x), 10.0)
            }
            Cup => (format!("M{:.0} {:.0}V{y:.0}H{x:.0}V{:.0}", -x, -y, -y), 7.0),
            Wall => {
                let [along, across] = [dy, -dx].map(|it| it * UNIT / 2.0 / dx.hypot(dy).max(1.0));
                (line(&[[-along, -across], [along, across]]), thickness(14.0))
            }
            Line => (line(&[[-dx, -dy], [dx, dy]]), thickness(6.0)),
            Arrow => {
                let barb = |turn: f64| {
                    let (angle, length) = (dy.atan2(dx) + turn, 3.0 * thickness(8.0));
                    [dx - length * angle.cos(), dy - length * angle.sin()]
                };
                let head = line(&[barb(-0.6), [dx, dy], barb(0.6)]);
                (line(&[[-dx, -dy], [dx, dy]]) + &head, thickness(8.0))
            }
            Text => (String::new(), 0.0),
        };

        let half = match item.figure {
            Wall => [dy, dx].map(|it| it.abs() * UNIT / 2.0 / dx.hypot(dy).max(1.0)),
            Line => [dx, dy].map(|it| it.abs() + width / 2.0),
            Arrow => [dx, dy].map(|it| it.abs() + 2.0 * width),
            _ => [x, y],
        };
        let around = |&[row, col]: &Offset| {
            let [across, down] = [at[0] + col as f64 * size[0], at[1] + row as f64 * size[1]];
            let edges = [across - half[0], down - half[1], across + half[0], down + half[1]];
            Bounds(edges.map(|it| it.round() as i64))
        };
        let bounds = item.cells.iter().map(around).reduce(Bounds::union).unwrap_or(around(&[0, 0]));
        let Bounds([left, top, right, bottom]) = bounds;
        let is_rectangle =
            (right - left) as f64 * (bottom - top) as f64 == item.cells.len() as f64 * UNIT * UNIT;
        let label = match is_rectangle {
            true => [(left + right) as f64 / 2.0 - at[0], (top + bottom) as f64 / 2.0 - at[1]],
            false if item.figure == Line => [0.0, -22.0],
            false if item.figure == Upward => [0.0, y / 3.0],
            false if item.figure == Downward => [0.0, -y / 3.0],
            false => [0.0; 2],
        };
        let letters = item.text.width().max(1) as f64;
        let font = match item.figure {
            Line | Arrow | Wall => 28.0,
            Text => (0.5 * size[1]).min(1.7 * size[0] / letters),
            Tile | Block | Square => (0.6 * size[1])
                .min(0.46 * size[0].min(size[1]).max(UNIT))
                .min(1.35 * size[0] / letters),
            _ => (0.4 * size[1]).min(1.05 * size[0] / letters),
        };

        let is_filled = width == 0.0 && item.figure != Text;
        let (stroke, width) = match item.figure {
            _ if !is_filled => (item.color, width),
            Square if !item.cells.is_empty() => (item.color, 0.0),
            Square => (mixed(item.color, INK, 0.1), 2.0),
            Tile if !item.cells.is_empty() => (item.color, 0.0),
            _ => (mixed(item.color, INK, 0.3), 2.5),
        };
        let ink = match item.figure {
            Text => item.color,
            _ if is_filled && !is_light(item.color) => [255; 3],
            _ => INK,
        };
        Shape {
            panel: item.panel,
            depth: item.depth,
            identity: item.identity.clone(),
            at: whole(at),
            bounds,
            path,
            fill: if is_filled { hex(item.color) } else { "none".to_owned() },
            stroke: hex(stroke),
            width: width.round() as i64,
            text: item.text.clone(),
            label: whole(label),
            font: font.round() as i64,
            ink: hex(ink),
            walks: item.walks,
            holding: (item.figure == Cup).then_some("cup").or(item.is_stacked.then_some("stacked")),
            cells: if item.figure == Block && !is_rectangle {
                item.cells.clone()
            } else {
                Vec::new()
            },
        }
    }
}

fn line(points: &[Xy]) -> String {
    let points: Vec<_> =
        points.iter().map(|&it| whole(it)).map(|[x, y]| format!("{x} {y}")).collect();
    format!("M{}", points.join("L"))
}

/// A rectangle for each run of cells in a row.
fn squares(cells: &[Offset], [width, height]: Xy) -> String {
    let cells = if cells.is_empty() { &[[0, 0]] } else { cells };
    let runs = cells.chunk_by(|a, b| [a[0], a[1] + 1] == *b).map(|run| {
        let [x, y] = whole([(run[0][1] as f64 - 0.5) * width, (run[0][0] as f64 - 0.5) * height]);
        let [across, down] = whole([run.len() as f64 * width, height]);
        format!("M{x} {y}h{across}v{down}h-{across}z")
    });
    runs.collect()
}

fn tiles(cells: &[Offset], size: Xy) -> String {
    let margin = MARGIN.min(size[0].min(size[1]) / 20.0);
    let [x, y] = size.map(|it| it / 2.0 - margin);
    let tile = |&[row, col]: &Offset| {
        let corners = [[-x, -y], [x, -y], [x, y], [-x, y]];
        rounded(&corners.map(|[x, y]| [x + col as f64 * UNIT, y + row as f64 * UNIT]), 16.0)
    };
    if cells.is_empty() { tile(&[0, 0]) } else { cells.iter().map(tile).collect() }
}

/// A circle, drawn out along the longer side of its place.
fn capsule(radius: f64, [x, y]: Xy) -> String {
    let [across, down] = whole([2.0 * (x - x.min(y)), 2.0 * (y - x.min(y))]);
    let r = radius.round() as i64;
    let arc = |x: i64, y: i64| format!("a{r} {r} 0 0 1 {} {}", x * r, y * r);
    let [first, second, third, fourth] = [arc(1, 1), arc(-1, 1), arc(-1, -1), arc(1, -1)];
    format!(
        "M{} {}h{across}{first}v{down}{second}h-{across}{third}v-{down}{fourth}z",
        -across / 2,
        -down / 2 - r
    )
}

/// Its corners are at the two `radii` in turn, from the top.
fn polygon(corners: usize, radii: [f64; 2], [x, y]: Xy) -> String {
    let corner = |index: usize| {
        let (angle, radius) = (2.0 * PI * index as f64 / corners as f64, radii[index % 2]);
        [x * radius * angle.sin(), -y * radius * angle.cos()]
    };
    line(&(0..corners).map(corner).collect::<Vec<_>>()) + "z"
}

/// A closed path through the corners, each cut off by a curve.
fn rounded(corners: &[Xy], radius: f64) -> String {
    let curve = |index: usize| {
        let [before, at, after] =
            [corners.len() - 1, 0, 1].map(|it| corners[(index + it) % corners.len()]);
        let towards = |other: Xy| {
            let share = (radius / (other[0] - at[0]).hypot(other[1] - at[1]).max(1.0)).min(0.5);
            whole([0, 1].map(|axis| at[axis] + share * (other[axis] - at[axis])))
        };
        let ([a, b], [c, d], [e, f]) = (towards(before), whole(at), towards(after));
        format!("{}{a} {b}Q{c} {d} {e} {f}", if index == 0 { 'M' } else { 'L' })
    };
    (0..corners.len()).map(curve).chain(["z".to_owned()]).collect()
}

/// Round an item's cells, and round any holes in it, at `inset` from their sides.
fn outline(item: &Item, inset: f64, radius: f64) -> String {
    let mut sides = BTreeMap::<Offset, Vec<Offset>>::new();
    item.boundary().into_iter().for_each(|[from, to]| sides.entry(from).or_default().push(to));
    let mut path = String::new();
    while let Some(&first) = sides.keys().next() {
        let mut ring = vec![first];
        while ring.len() == 1 || ring[ring.len() - 1] != first {
            let at = ring[ring.len() - 1];
            let onward = sides.get_mut(&at).expect("as many sides leave a corner as reach it");
            ring.extend(onward.pop());
            if onward.is_empty() {
                sides.remove(&at);
            }
        }
        let count = ring.len() - 1;
        let corners = (0..count).filter_map(|index| {
            let [before, at, after] = [count - 1, 0, 1].map(|it| ring[(index + it) % count]);
            let [down, right] = [0, 1].map(|axis| (after[axis] - before[axis]) as f64);
            let [x, y] = units(at.map(|it| it as f64 - 0.5));
            (down != 0.0 && right != 0.0).then_some([x - inset * down, y + inset * right])
        });
        path += &rounded(&corners.collect::<Vec<_>>(), radius);
    }
    path
}
