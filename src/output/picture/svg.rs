//! Pictures as SVG files: a still of one state, or a strip of a solution.

use xxhash_rust::xxh3::xxh3_64;

use super::palette::{ACCENT, INK, PAPER};
use super::scene::Picture;
use super::shape::{Bounds, Shape, hex, route};
use crate::model::eval::Evaluated;
use crate::solver::{Instances, Options, Outcome, Puzzle, Scenery, State, Step, on_large_stack};
use crate::source::Error;
use crate::source::wording::{printable, shortened};

/// In pixels: a cell at its largest, the longer side of a still and of a frame, and a whole strip.
const CELL: f64 = 56.0;
const STILL: f64 = 560.0;
const FRAME: f64 = 210.0;
const STRIP: f64 = 960.0;
const GAP: f64 = 14.0;
const CAPTION: f64 = 22.0;
/// In units: the room for a panel's title.
const TITLE: i64 = 46;

impl Puzzle {
    /// Finds the mistakes that [`check`](Self::check) leaves: those in the later levels and the picture.
    pub fn check_levels_and_picture(&self) -> Result<(), Error> {
        if self.level_count() > 1 {
            Instances::from(self.clone()).skip(1).try_for_each(|level| level?.rules().map(drop))?;
        }
        self.to_svg().map(drop)
    }

    /// The start, as an SVG file.
    pub fn to_svg(&self) -> Result<String, Error> {
        self.still(None)
    }

    /// A state of this puzzle, as an SVG file.
    pub fn state_to_svg(&self, state: &State) -> Result<String, Error> {
        self.still(Some(state))
    }

    fn still(&self, state: Option<&State>) -> Result<String, Error> {
        on_large_stack(|| {
            let (model, _) = self.any_model(&Options::default())?;
            let (scenery, start) = (
                Scenery { stop: model.stop.clone(), ..Scenery::of(&model) },
                State::of_start(&model),
            );
            let mut picture = Picture::new(&scenery, &[&start], &[])?;
            let frame = Frame::new(&mut picture, state.unwrap_or(&start), String::new())?;
            Ok(sheet(&model.name, &picture, &[frame]))
        })
    }
}

impl Outcome {
    /// The solution as an SVG file: a strip of at most this many `frames`, evenly spaced, from the
    /// start to the goal. With one frame, or with no solution, it is a still of the start.
    /// The answer of a fill-in puzzle is a still too.
    pub fn to_svg(&self, frames: usize) -> Result<String, Error> {
        on_large_stack(|| {
            if let Some(answer) = self.answer.as_ref().filter(|_| frames > 1) {
                let mut picture = Picture::new(&self.scenery, &[&self.start, answer], &[])?;
                let frame = Frame::new(&mut picture, answer, String::new())?;
                return Ok(sheet(&self.puzzle, &picture, &[frame]));
            }
            let states: Vec<_> = self.states().collect();
            let mut picture = Picture::new(&self.scenery, &states, &[])?;
            let (moves, gaps) = (self.steps.len(), frames.saturating_sub(1).min(self.steps.len()));
            let caption = if gaps > 0 { "start" } else { "" };
            let mut all = vec![Frame::new(&mut picture, &self.start, caption.to_owned())?];
            // A walk across a map is best seen whole.
            let is_walk = gaps > 0 && all[0].shapes.len() == 1 && all[0].walker().is_some();
            let (gaps, mut made) = (if is_walk { 1 } else { gaps }, 0);
            for next in (1..=gaps).map(|gap| gap * moves / gaps) {
                (made..next).try_for_each(|it| picture.follow(states[it], &self.steps[it].name))?;
                let caption = format!("{next}. {}", self.steps[next - 1].name);
                let mut frame = Frame::new(&mut picture, states[next], caption)?;
                if let Some(from) = all[all.len() - 1].walker() {
                    frame.route = walk(&mut picture, from, &self.steps[made..next])?;
                }
                all.push(frame);
                made = next;
            }
            if is_walk {
                all.remove(0);
                all[0].caption.clear();
            }
            Ok(sheet(&self.puzzle, &picture, &all))
        })
    }
}

struct Frame {
    caption: String,
    shapes: Vec<Shape>,
    /// Where the walker has gone since the frame before.
    route: Vec<[i64; 2]>,
}

impl Frame {
    fn new(picture: &mut Picture, state: &State, caption: String) -> Evaluated<Frame> {
        let shapes = picture.items(state)?.iter().map(Shape::of).collect();
        Ok(Frame { caption, shapes, route: Vec::new() })
    }

    fn walker(&self) -> Option<[i64; 2]> {
        self.shapes.iter().find(|shape| shape.walks).map(|shape| shape.at)
    }
}

fn walk(picture: &mut Picture, from: [i64; 2], steps: &[Step]) -> Evaluated<Vec<[i64; 2]>> {
    let mut places = vec![from];
    for step in steps {
        let to = Frame::new(picture, &step.state, String::new())?.walker();
        let from = places[places.len() - 1];
        places.extend(to.into_iter().flat_map(|to| route(from, &step.path, to)));
    }
    Ok(places)
}

pub fn escaped(text: &str) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn text([x, y]: [i64; 2], size: i64, ink: &str, text: &str) -> String {
    let (y, text) = (y + size * 35 / 100, escaped(text));
    format!(r#"<text x="{x}" y="{y}" font-size="{size}" fill="{ink}">{text}</text>"#)
}

pub fn element(shape: &Shape) -> String {
    let Shape { at: [x, y], path, fill, stroke, width, .. } = shape;
    let body = (!path.is_empty()).then(|| {
        format!(r#"<path d="{path}" fill="{fill}" stroke="{stroke}" stroke-width="{width}"/>"#)
    });
    let label =
        (!shape.text.is_empty()).then(|| text(shape.label, shape.font, &shape.ink, &shape.text));
    let parts: String = body.into_iter().chain(label).collect();
    format!("<g transform=\"translate({x} {y})\">{parts}</g>\n")
}

/// The frames in rows. Within each, the first panel lies above the others.
fn sheet(title: &str, picture: &Picture, frames: &[Frame]) -> String {
    let (mut ground, above): (Vec<_>, Vec<_>) =
        picture.fixed.iter().map(Shape::of).partition(|it| it.depth < picture.surface);
    ground.sort_by_key(|shape| shape.depth);
    let mut bounds = vec![Bounds::NONE; picture.titles.len()];
    for shape in ground.iter().chain(&above).chain(frames.iter().flat_map(|it| &it.shapes)) {
        bounds[shape.panel] = bounds[shape.panel].union(shape.bounds);
    }
    let views: Vec<_> = bounds.into_iter().map(Bounds::view).collect();
    let (shifts, [across, down]) = arrange(picture, &views);
    let by_panel = |shapes: &[&Shape]| {
        let panels = shifts.iter().enumerate().map(|(panel, [x, y])| {
            let own: String =
                shapes.iter().filter(|it| it.panel == panel).map(|it| element(it)).collect();
            format!("<g transform=\"translate({x} {y})\">\n{own}</g>\n")
        });
        panels.collect::<String>()
    };
    let titles = picture.titles.iter().zip(shifts.iter().zip(&views)).filter_map(
        |(title, ([x, y], view))| {
            Some(text(
                [x + view[0] + view[2] / 2, y + view[1] - TITLE / 2],
                28,
                &hex(INK),
                title.as_ref()?,
            ))
        },
    );
    let (paper, ink, accent) = (hex(PAPER), hex(INK), hex(ACCENT));
    let backdrop = format!(r#"<rect width="{across}" height="{down}" rx="16" fill="{paper}"/>"#)
        + &by_panel(&ground.iter().collect::<Vec<_>>())
        + &titles.collect::<String>();
    // Several pictures may share a page, as in a notebook.
    let id = format!("ground-{:x}", xxh3_64(backdrop.as_bytes()));

    let longest = if frames.len() > 1 { FRAME } else { STILL };
    let scale = (longest / across.max(down) as f64).min(CELL / 100.0);
    let (width, height) = (across as f64 * scale, down as f64 * scale);
    let caption = if frames.len() > 1 { CAPTION } else { 0.0 };
    let per_row = ((STRIP / (width + GAP)) as usize).clamp(1, frames.len());
    let mut body = String::new();
    for (index, frame) in frames.iter().enumerate() {
        let x = (index % per_row) as f64 * (width + GAP);
        let y = (index / per_row) as f64 * (height + caption + GAP);
        let mut shapes: Vec<_> = above.iter().chain(&frame.shapes).collect();
        shapes.sort_by_key(|shape| shape.depth);
        let points =
            frame.route.iter().map(|[x, y]| format!("{},{} ", x + shifts[0][0], y + shifts[0][1]));
        // No wider than a corridor, unless that would be less than a pixel.
        let thickness = (across.max(down) / 150).clamp(14, 60).max((1.0 / scale) as i64);
        let points = points.collect::<String>();
        body += &format!(
            "<g transform=\"translate({x:.1} {y:.1}) scale({scale:.6})\"><use xlink:href=\"#{id}\"/>\n\
             <polyline points=\"{points}\" fill=\"none\" stroke=\"{accent}\" stroke-width=\"{thickness}\"/>\n{}</g>\n",
            by_panel(&shapes)
        );
        if !frame.caption.is_empty() {
            let size = (1.6 * width / frame.caption.chars().count() as f64).clamp(6.0, 13.0) as i64;
            let caption = shortened(&frame.caption, (width / 3.7) as usize + 8);
            body +=
                &text([(x + width / 2.0) as i64, (y + height + 12.0) as i64], size, &ink, &caption);
        }
    }
    let width = (per_row as f64 * (width + GAP) - GAP).ceil();
    let height = (frames.len().div_ceil(per_row) as f64 * (height + caption + GAP) - GAP).ceil();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" \
         width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" font-family=\"sans-serif\" \
         font-weight=\"bold\" text-anchor=\"middle\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\n\
         <title>{}</title>\n<defs><g id=\"{id}\">{backdrop}</g></defs>\n{body}</svg>\n",
        escaped(title)
    )
}

/// How far each panel is moved, and the size of them all. They fill centred rows.
pub fn arrange(picture: &Picture, views: &[[i64; 4]]) -> (Vec<[i64; 2]>, [i64; 2]) {
    const SPACE: i64 = 24;
    let room = views.iter().map(|view| view[2]).max().unwrap_or(0).max(500);
    let mut rows = vec![(Vec::new(), SPACE)];
    for (panel, view) in views.iter().enumerate() {
        if rows.last().is_some_and(|(_, width)| width - SPACE + view[2] > room) {
            rows.push((Vec::new(), SPACE));
        }
        let last = rows.len() - 1;
        rows[last].0.push(panel);
        rows[last].1 += view[2] + SPACE;
    }
    let (across, mut down) = (rows.iter().map(|row| row.1).max().unwrap_or(0), SPACE);
    let mut shifts = Vec::new();
    for (panels, width) in rows {
        down += if panels.iter().any(|&it| picture.titles[it].is_some()) { TITLE } else { 0 };
        let mut x = (across - width) / 2 + SPACE;
        for [left, top, width, _] in panels.iter().map(|&panel| views[panel]) {
            shifts.push([x - left, down - top]);
            x += width + SPACE;
        }
        down += panels.iter().map(|&panel| views[panel][3]).max().unwrap_or(0) + SPACE;
    }
    (shifts, [across, down])
}
