//! Tables of distances in the format of TSPLIB (Reinelt, "TSPLIB 95").

use std::collections::HashMap;
use std::sync::Arc;

use super::found::{Found, bad, take_line};
use super::layout::Layout;
use crate::model::build::Replacement;
use crate::source::wording::{count, suggest};
use crate::source::{Diagnostic, Span, Text};
use crate::spec::board::{self, Board, Cells, Shape};

type Point = [f64; 3];
type Metric = fn(Point, Point) -> f64;

/// Each `EDGE_WEIGHT_TYPE` that is a function, with the coordinates that it takes.
const METRICS: [(&str, usize, Metric); 9] = [
    ("EUC_2D", 2, euclidean),
    ("EUC_3D", 3, euclidean),
    ("MAN_2D", 2, manhattan),
    ("MAN_3D", 3, manhattan),
    ("MAX_2D", 2, maximum),
    ("MAX_3D", 3, maximum),
    ("CEIL_2D", 2, |a, b| squared(a, b).sqrt().ceil()),
    ("ATT", 2, |a, b| (squared(a, b) / 10.0).sqrt().ceil()),
    ("GEO", 2, geographical),
];

/// Whether the entry in a row and a column is listed.
type Listed = fn(usize, usize) -> bool;

/// Each `EDGE_WEIGHT_FORMAT`. A triangle by columns is the other triangle by rows.
const MATRICES: [(&str, Listed); 9] = [
    ("FULL_MATRIX", |_, _| true),
    ("UPPER_ROW", |row, col| col > row),
    ("LOWER_ROW", |row, col| col < row),
    ("UPPER_DIAG_ROW", |row, col| col >= row),
    ("LOWER_DIAG_ROW", |row, col| col <= row),
    ("UPPER_COL", |row, col| col < row),
    ("LOWER_COL", |row, col| col > row),
    ("UPPER_DIAG_COL", |row, col| col <= row),
    ("LOWER_DIAG_COL", |row, col| col >= row),
];

fn gaps(a: Point, b: Point) -> impl Iterator<Item = f64> {
    a.into_iter().zip(b).map(|(a, b)| (a - b).abs())
}

fn squared(a: Point, b: Point) -> f64 {
    gaps(a, b).map(|gap| gap * gap).sum()
}

fn euclidean(a: Point, b: Point) -> f64 {
    squared(a, b).sqrt().round()
}

fn manhattan(a: Point, b: Point) -> f64 {
    gaps(a, b).sum::<f64>().round()
}

fn maximum(a: Point, b: Point) -> f64 {
    gaps(a, b).fold(0.0, f64::max).round()
}

/// Kilometres between latitudes and longitudes that are written as degrees, a point, and minutes.
fn geographical(a: Point, b: Point) -> f64 {
    #[expect(clippy::approx_constant, reason = "the published tour lengths rest on these digits")]
    const PI: f64 = 3.141592;
    const EARTH_RADIUS: f64 = 6378.388;
    let [a, b] =
        [a, b].map(|point| point.map(|it| PI * (it.trunc() + 5.0 * it.fract() / 3.0) / 180.0));
    let (across, apart, together) = ((a[1] - b[1]).cos(), (a[0] - b[0]).cos(), (a[0] + b[0]).cos());
    let cosine = 0.5 * ((1.0 + across) * apart - (1.0 - across) * together);
    (EARTH_RADIUS * cosine.clamp(-1.0, 1.0).acos() + 1.0).trunc()
}

/// A line's keyword in capitals, and the rest of it.
fn keyword(line: &str) -> Option<(String, &str)> {
    let line = line.trim();
    let end = line.find(|it: char| !it.is_alphabetic() && it != '_').unwrap_or(line.len());
    let rest = line[end..].trim_start().trim_start_matches(':').trim_start();
    (end > 0).then(|| (line[..end].to_uppercase(), rest))
}

pub fn has_keywords(text: &str) -> bool {
    let mut keys = text.lines().filter_map(keyword);
    keys.any(|(key, _)| key == "DIMENSION" || key.ends_with("_SECTION"))
}

#[derive(Clone, Default)]
pub struct Problems {
    at: usize,
}

/// The entries of one problem: for each keyword, its line and the values after it.
struct Problem<'a> {
    text: &'a Text,
    span: Span,
    entries: HashMap<String, (&'a str, Vec<&'a str>)>,
}

impl Problems {
    pub fn next(&mut self, layout: &Layout, text: &Arc<Text>) -> Option<Result<Found, Diagnostic>> {
        let words = |line| str::split(line, board::is_separator).filter(|it: &&str| !it.is_empty());
        let (mut entries, mut key, mut span) = (HashMap::new(), String::new(), None::<Span>);
        while let Some(line) = take_line(&text.value, &mut self.at) {
            let mut rest = line;
            if let Some(found) = keyword(line) {
                (key, rest) = found;
                if key == "EOF" {
                    break;
                }
                span.get_or_insert_with(|| text.span_of(line.trim()));
                if entries.insert(key.clone(), (line.trim(), Vec::new())).is_some()
                    && key == "DIMENSION"
                {
                    self.at = usize::MAX;
                    let error =
                        bad("`DIMENSION` is given twice", &text.span_of(line), "again here");
                    return Some(Err(error.help("end each problem with `EOF`")));
                }
            }
            if let Some((_, values)) = entries.get_mut(&key).filter(|_| !line.starts_with("```")) {
                values.extend(words(rest));
            }
        }
        let board = Problem { text, span: span?, entries }.distances();
        let grid = layout.ways[0].iter().find(|entry| entry.read.sizes.len() == 2)?;
        Some(board.map(|board| vec![(grid.read.name.clone(), Replacement::Cut(Arc::new(board)))]))
    }
}

impl<'a> Problem<'a> {
    fn entry(&self, key: &str) -> Result<(Span, &[&'a str]), Diagnostic> {
        let missing = || bad(format!("the problem has no `{key}`"), &self.span, "it begins here");
        let (line, values) = self.entries.get(key).ok_or_else(missing)?;
        Ok((self.text.span_of(line), values))
    }

    /// The index of a keyword's value among these names.
    fn choice(&self, key: &str, names: &[&str]) -> Result<usize, Diagnostic> {
        let (line, values) = self.entry(key)?;
        let value = values.first().copied().unwrap_or_default();
        names.iter().position(|name| name.eq_ignore_ascii_case(value)).ok_or_else(|| {
            bad(format!("a `{key}` of `{value}` cannot be read"), &line, "here").help(suggest(
                value,
                "choices",
                names.iter().copied(),
            ))
        })
    }

    /// The values of a section, which must be this many numbers.
    fn numbers(&self, key: &str, wanted: usize) -> Result<Vec<(f64, &'a str)>, Diagnostic> {
        let (line, values) = self.entry(key)?;
        if values.len() != wanted {
            let message = format!("`{key}` needs {}", count(wanted, "number"));
            let error = bad(message, &line, format!("this has {}", values.len()));
            return Err(error.at(&self.entry("DIMENSION")?.0, "for this size"));
        }
        let number = |&value: &&'a str| match value.parse::<f64>() {
            Ok(number) if number.abs() < 1e15 => Ok((number, value)),
            _ => Err(bad(
                format!("`{value}` is not a number below 1e15"),
                &self.text.span_of(value),
                "here",
            )),
        };
        values.iter().map(number).collect()
    }

    fn distances(&self) -> Result<Board, Diagnostic> {
        if self.entries.contains_key("TYPE") {
            self.choice("TYPE", &["TSP", "ATSP"])?;
        }
        for key in ["FIXED_EDGES_SECTION", "EDGE_DATA_SECTION", "DEMAND_SECTION"] {
            if let Ok((line, _)) = self.entry(key) {
                return Err(bad(
                    format!("`{key}` cannot be read"),
                    &line,
                    "it would change the problem",
                ));
            }
        }
        let (line, size) = self.entry("DIMENSION")?;
        let size = size.first().and_then(|it| it.parse::<usize>().ok()).filter(|&it| it > 0);
        let size =
            size.ok_or_else(|| bad("`DIMENSION` must be a number from 1 up", &line, "here"))?;
        board::check_size(size.saturating_mul(size), &line)?;
        let kinds: Vec<_> = METRICS.iter().map(|it| it.0).chain(["EXPLICIT"]).collect();
        let mut table = match METRICS.get(self.choice("EDGE_WEIGHT_TYPE", &kinds)?) {
            Some(&(_, axes, metric)) => self.measured(size, axes, metric)?,
            None => self.listed(size)?,
        };
        // Files fill the diagonal with anything.
        table.iter_mut().step_by(size + 1).for_each(|entry| *entry = 0.0);
        let (mut written, mut cells) = (String::new(), Vec::new());
        for entry in table {
            let start = written.len();
            written += &entry.to_string();
            cells.push((start as u32, written.len() as u32));
        }
        let text = Arc::new(Text::generated(&written, line.clone()));
        Ok(Board { shape: Shape::Grid(size, size), span: line, cells: Cells::Drawn(text, cells) })
    }

    fn measured(&self, size: usize, axes: usize, metric: Metric) -> Result<Vec<f64>, Diagnostic> {
        let numbers = self.numbers("NODE_COORD_SECTION", size * (axes + 1))?;
        let mut nodes: Vec<_> = numbers.chunks(axes + 1).collect();
        nodes.sort_by(|a, b| a[0].0.total_cmp(&b[0].0));
        if let Some(pair) = nodes.windows(2).find(|pair| pair[1][0].0 != pair[0][0].0 + 1.0) {
            let place = self.text.span_of(pair[1][0].1);
            return Err(bad(
                "the nodes must be numbered in a row, each once",
                &place,
                "this does not follow",
            ));
        }
        let point =
            |node: &&[(f64, &str)]| [1, 2, 3].map(|axis| node.get(axis).map_or(0.0, |it| it.0));
        let points: Vec<_> = nodes.iter().map(point).collect();
        Ok(points.iter().flat_map(|&a| points.iter().map(move |&b| metric(a, b))).collect())
    }

    fn listed(&self, size: usize) -> Result<Vec<f64>, Diagnostic> {
        let (_, is_listed) =
            MATRICES[self.choice("EDGE_WEIGHT_FORMAT", &MATRICES.map(|it| it.0))?];
        let all = (0..size).flat_map(|row| (0..size).map(move |col| (row, col)));
        let places = all.filter(|&(row, col)| is_listed(row, col));
        let numbers = self.numbers("EDGE_WEIGHT_SECTION", places.clone().count())?;
        let mut table = vec![0.0; size * size];
        for ((row, col), (number, _)) in places.zip(numbers) {
            table[row * size + col] = number;
            if !is_listed(col, row) {
                table[col * size + row] = number;
            }
        }
        Ok(table)
    }
}
