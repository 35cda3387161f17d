//! Scenarios and maps in the formats of the Moving AI Lab's grid benchmarks.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::found::{Found, bad, take_line};
use super::layout::Layout;
use crate::model::build::{Replacement, SharedBoard};
use crate::source::wording::count;
use crate::source::{Code, Diagnostic, Source, Span, Text, limits};
use crate::spec::board::{self, Board, Cells, Shape, range_in};

/// The maps that are kept in memory at once.
const KEPT: usize = 16;

#[derive(Clone)]
pub struct Scenarios {
    at: usize,
    path: PathBuf,
    maps: HashMap<String, Result<Arc<SharedBoard>, Diagnostic>>,
}

impl Scenarios {
    pub fn new(path: &Path) -> Scenarios {
        Scenarios { at: 0, path: path.to_owned(), maps: HashMap::new() }
    }

    pub fn next(
        &mut self,
        layout: &Layout,
        text: &Arc<Text>,
        skipped: &mut Option<Span>,
    ) -> Option<Result<Found, Diagnostic>> {
        loop {
            let line = take_line(&text.value, &mut self.at)?.trim();
            let fields = line
                .split(|c: char| board::is_separator(c) || c == ';')
                .filter(|it| !it.is_empty());
            let fields: Vec<_> = fields.collect();
            if fields.first().is_some_and(|first| first.eq_ignore_ascii_case("type"))
                && text.value.contains("height")
            {
                self.at = usize::MAX;
                let error =
                    bad("this is a map, not a scenario", &text.span_of(line), "a map begins so");
                return Some(Err(error.help("give the `.scen` file; its map is found beside it")));
            }
            // The version, titles and comments have few numbers.
            let numbers = fields.iter().filter(|field| field.parse::<f64>().is_ok()).count();
            let begins_with_bucket = fields.first().is_some_and(|it| it.parse::<u32>().is_ok());
            if (numbers > 2 || begins_with_bucket) && !line.starts_with('#') {
                return Some(self.scenario(layout, text, line, &fields));
            }
            if fields.first().is_some_and(|first| !first.eq_ignore_ascii_case("version")) {
                skipped.get_or_insert_with(|| text.span_of(line));
            }
        }
    }

    fn scenario(
        &mut self,
        layout: &Layout,
        text: &Arc<Text>,
        line: &str,
        fields: &[&str],
    ) -> Result<Found, Diagnostic> {
        // A map's name may have spaces in it.
        let [_bucket, name @ .., width, height, sx, sy, tx, ty, _length] = fields else {
            return Err(wrong_fields(&text.span_of(line), fields.len()));
        };
        let name = match name {
            [first, .., last] | [first @ last] if last.parse::<f64>().is_err() => {
                text.span_of(first).to(&text.span_of(last))
            }
            _ => return Err(wrong_fields(&text.span_of(line), fields.len())),
        };
        let map = self.map(&name)?;
        let Shape::Grid(rows, cols) = map.board.shape else { unreachable!("a map is a grid") };
        if (width.parse(), height.parse()) != (Ok(cols), Ok(rows)) {
            let size = text.span_of(width).to(&text.span_of(height));
            return Err(bad(
                "the scenario is for a map of another size",
                &size,
                format!("the map is {cols} wide and {rows} high"),
            ));
        }
        let mut values = vec![Replacement::Shared(map)];
        for (&field, size) in [sx, sy, tx, ty].into_iter().zip([cols, rows, cols, rows]) {
            let span = text.span_of(field);
            if !field.parse().is_ok_and(|number: usize| number < size) {
                return Err(bad(
                    "a scenario's start or goal is off the map",
                    &span,
                    format!("expected 0 to {}", size - 1),
                ));
            }
            let cells = Cells::Drawn(Arc::clone(text), vec![range_in(text, field)]);
            values.push(Replacement::Cut(Arc::new(Board { shape: Shape::Scalar, span, cells })));
        }
        Ok(layout.ways[0].iter().map(|entry| entry.read.name.clone()).zip(values).collect())
    }

    fn map(&mut self, name: &Span) -> Result<Arc<SharedBoard>, Diagnostic> {
        if self.maps.len() >= KEPT && !self.maps.contains_key(name.text()) {
            self.maps.clear();
        }
        let open = || {
            let places = places_for(&self.path, name.text());
            let path = places.iter().find(|path| path.is_file()).ok_or_else(|| {
                Diagnostic::new(Code::Io, format!("cannot find the map `{}`", name.text()))
                    .at(name, "named here")
                    .help(format!(
                        "put it at `{}`, or in a folder `maps` there or one level up",
                        places[1].display()
                    ))
            })?;
            let board = read_map(&Arc::new(Text::of(&Source::open(path, limits::DATA_BYTES)?)))?;
            Ok(Arc::new(SharedBoard { board: Arc::new(board), integers: OnceLock::new() }))
        };
        self.maps.entry(name.text().to_owned()).or_insert_with(open).clone()
    }
}

/// Where the map of this name may be, for the scenarios at `path`. The first two are beside them.
fn places_for(path: &Path, name: &str) -> Vec<PathBuf> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let whole = std::path::absolute(path).unwrap_or_default();
    let own = whole.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    // The benchmarks unpack as `dao-scen` and `dao-map`, or as `scenarios/dao` and `maps/dao`.
    let sibling = format!("../{}", own.replace("scenario", "map").replace("scen", "map"));
    let folders = ["", "maps", "../maps", "..", &sibling, &format!("../../maps/{own}"), "../.."];
    let (written, bare) =
        (name.replace('\\', "/"), name.rsplit(['/', '\\']).next().unwrap_or(name));
    let within = |other: &&str| [&*written, bare].map(|name| folder.join(other).join(name));
    folders.iter().flat_map(within).collect()
}

fn wrong_fields(line: &Span, found: usize) -> Diagnostic {
    bad("a scenario has nine fields", line, format!("this has {found}"))
        .help("they are bucket, map, width, height, start x, start y, goal x, goal y and length")
}

fn read_map(text: &Arc<Text>) -> Result<Board, Diagnostic> {
    let mut lines = text.value.lines().map(str::trim).filter(|line| !line.is_empty());
    let header: Vec<_> =
        lines.by_ref().take_while(|line| !line.eq_ignore_ascii_case("map")).collect();
    let size = |key: &str| {
        let value = header.iter().find_map(|line| {
            line.split_once(board::is_separator).filter(|(name, _)| name.eq_ignore_ascii_case(key))
        });
        let span = value.map_or(text.span(0..0), |(_, value)| text.span_of(value.trim()));
        match span.text().parse::<usize>() {
            Ok(size @ 1..) => Ok((size, span)),
            _ => Err(bad(
                format!("the map does not give its {key}"),
                &span,
                format!("expected `{key}` and a number"),
            )
            .help("a map begins with the lines `type octile`, `height H`, `width W` and `map`")),
        }
    };
    let ((rows, height), (cols, width)) = (size("height")?, size("width")?);
    board::check_size(rows.saturating_mul(cols), &height)?;
    let (mut cells, mut span) = (Vec::new(), None::<Span>);
    for (number, row) in lines.enumerate() {
        let place = text.span_of(row);
        if number == rows {
            return Err(bad("the map has too many rows", &place, "one too many")
                .at(&height, "for this height"));
        }
        cells.extend(row.matches(|_| true).map(|cell| range_in(text, cell)));
        if cells.len() != (number + 1) * cols {
            let label = format!("this has {}", count(cells.len() - number * cols, "cell"));
            return Err(
                bad("a row of the map has the wrong length", &place, label).at(&width, "the width")
            );
        }
        span = Some(span.map_or(place.clone(), |first| first.to(&place)));
    }
    match span.filter(|_| cells.len() == rows * cols) {
        Some(span) => Ok(Board {
            shape: Shape::Grid(rows, cols),
            span,
            cells: Cells::Drawn(Arc::clone(text), cells),
        }),
        None => Err(bad(
            "the map has too few rows",
            &height,
            format!("only {} follow the line `map`", cells.len() / cols),
        )),
    }
}
