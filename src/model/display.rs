//! `[display]`, checked: how values look, and the marks that each layer makes in a state.

use std::f64::consts::TAU;
use std::ops::ControlFlow;

use indexmap::IndexMap;

use super::eval::{self, Evaluated, Evaluator, GO_ON};
use crate::lang::expr::{Clause, Expr};
use crate::lang::syntax::Piece;
use crate::lang::value::Value;
use crate::source::wording::{closest, did_you_mean, grouped, printable, shortened};
use crate::source::{Code, Diagnostic, Span};
use crate::spec::display::{Figure, Side};

/// Shapes in one layer.
const MOST_MARKS: usize = 100_000;
/// How far from the first cell a shape may lie or reach.
const FARTHEST: f64 = 100_000.0;
const LONGEST_TEXT: usize = 80;

/// Red, green and blue.
pub type Color = [u8; 3];
/// A row and a column. Whole numbers are the centres of cells.
pub type Point = [f64; 2];

#[derive(Default)]
pub struct Display {
    /// By the value as it prints, or by a variable's name.
    pub looks: IndexMap<String, Look>,
    pub layers: Vec<Layer>,
    /// The variables whose contents a layer reads.
    pub drawn: Vec<usize>,
    /// The variables whose pieces a `slide` moves, and the values that it calls walls.
    pub sliding: Vec<usize>,
    pub walls: Vec<String>,
    /// So many of the first variables are the layers of a level, which has these signs.
    pub layer_count: usize,
    pub signs: Signs,
    /// The variables that a win and a `stop` set, which are never shown.
    pub flags: Vec<usize>,
}

/// For each sign of a level's legend, its piece on each layer.
pub type Signs = IndexMap<String, Vec<Option<String>>>;
/// Rows of pixels. It has at least one, and all are equally long.
pub type Sprite = Vec<Vec<Option<Color>>>;

#[derive(Debug, Clone, Default)]
pub struct Look {
    pub glyph: Option<String>,
    pub color: Option<Color>,
    pub sprite: Option<Sprite>,
}

pub type Template = Vec<Piece<Expr>>;

pub struct Layer {
    pub span: Span,
    pub figure: Figure,
    pub frame_size: usize,
    /// Whether it is the same in every state.
    pub is_constant: bool,
    pub clauses: Vec<Clause>,
    /// A cell of `board`, and the value of those that are not drawn.
    pub blank: Option<(Expr, Value)>,
    pub place: Place,
    pub to: Option<Expr>,
    pub around: Option<Expr>,
    pub size: Option<Expr>,
    pub value: Option<Expr>,
    pub text: Option<Template>,
    pub glyph: Option<Template>,
    pub color: Option<(Template, Span)>,
    pub stacks: bool,
    pub walks: bool,
    /// If only moves draw it, how their names begin.
    pub left_by: Option<String>,
}

pub enum Place {
    At(Expr),
    /// The list of clues. Places on the right or below count from the edge of the picture.
    Beside(Side, Expr),
}

/// One shape of a layer.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mark {
    pub at: Point,
    pub to: Option<Point>,
    /// The height and the width.
    pub size: Option<Point>,
    /// As it prints.
    pub value: Option<String>,
    pub text: Option<String>,
    pub glyph: Option<String>,
    pub color: Option<Color>,
}

pub fn parse_color(name: &str, span: &Span) -> Evaluated<Color> {
    let color = csscolorparser::parse(name).map_err(|_| {
        let names = csscolorparser::NAMED_COLORS.keys().map(|name| name.as_str());
        let near = closest(name, names).map(did_you_mean);
        Diagnostic::new(Code::WrongValue, format!("there is no colour `{name}`"))
            .at(span, "not a colour")
            .help(near.as_deref().unwrap_or("write a CSS name such as `teal`, or `#1b9e77`"))
    })?;
    let [red, green, blue, _] = color.to_rgba8();
    Ok([red, green, blue])
}

impl Layer {
    pub fn marks(&self, evaluator: &mut Evaluator) -> Evaluated<Vec<Mark>> {
        let (mut marks, mut frame) = (Vec::new(), eval::frame(self.frame_size));
        let _: ControlFlow<()> =
            evaluator.each(&self.clauses, &mut frame, &mut |evaluator, frame| {
                self.add_marks(evaluator, frame, &mut marks)?;
                if marks.len() <= MOST_MARKS {
                    return GO_ON;
                }
                let message = format!("a layer has a limit of {} shapes", grouped(MOST_MARKS));
                Err(Diagnostic::new(Code::Limit, message).at(&self.span, "this one has more"))
            })?;
        if self.stacks {
            pile_up(&mut marks);
        }
        Ok(marks)
    }

    fn place(&self, at: &Expr, evaluator: &mut Evaluator, frame: &mut [Value]) -> Evaluated<Point> {
        let mut place = evaluator.eval(at, frame)?;
        if let Some(count) = &self.around {
            let count = evaluator.eval(count, frame)?.float().max(1.0);
            let (angle, radius) = (TAU * place.float() / count, (1.25 * count / TAU).max(1.2));
            place =
                Value::list([-angle.cos(), angle.sin()].map(|it| Value::Float(radius * it)).into());
        }
        point(&place, &at.span)
    }

    fn add_marks(
        &self,
        evaluator: &mut Evaluator,
        frame: &mut [Value],
        marks: &mut Vec<Mark>,
    ) -> Evaluated<()> {
        if let Some((cell, blank)) = &self.blank
            && evaluator.eval(cell, frame)? == *blank
        {
            return Ok(());
        }
        let mut fill = |template| filled(template, evaluator, frame);
        let text = self.text.as_ref().map(&mut fill).transpose()?;
        let glyph = self.glyph.as_ref().map(&mut fill).transpose()?;
        let color = self.color.as_ref().map(|(name, span)| fill(name).map(|name| (name, span)));
        let color = color.transpose()?.filter(|(name, _)| !name.is_empty());
        let color = color.map(|(name, span)| parse_color(&name, span));
        let mut mark = Mark { text, glyph, color: color.transpose()?, ..Mark::default() };
        if let Some(value) = &self.value {
            mark.value = Some(evaluator.symbols.show(&evaluator.eval(value, frame)?, &value.ty));
        }
        mark.to = self.to.as_ref().map(|to| self.place(to, evaluator, frame)).transpose()?;
        if let Some(size) = &self.size {
            let pair = match evaluator.eval(size, frame)? {
                pair @ (Value::Seq(_) | Value::Cell(..)) => pair,
                side => Value::list(vec![side; 2]),
            };
            mark.size = Some(point(&pair, &size.span)?.map(f64::abs));
        }
        match &self.place {
            Place::At(at) => marks.push(Mark { at: self.place(at, evaluator, frame)?, ..mark }),
            Place::Beside(side, list) => {
                let all = evaluator.eval(list, frame)?;
                marks.extend(clues(all, *side).take(MOST_MARKS + 1).map(|(at, clue)| Mark {
                    at,
                    value: Some(evaluator.symbols.show(&clue, list.ty.of_cell().of_cell())),
                    ..mark.clone()
                }));
            }
        }
        Ok(())
    }
}

/// Each clue with its place. A grid has a row of clues for each line.
fn clues(all: Value, side: Side) -> impl Iterator<Item = (Point, Value)> {
    let all = std::sync::Arc::clone(all.as_seq());
    let width = all.cols.unwrap_or(1);
    (0..all.len() / width).flat_map(move |line| {
        let own = match all.get(line * width) {
            Value::Seq(list) => Value::Seq(list),
            _ => Value::list((0..width).map(|at| all.get(line * width + at)).collect()),
        };
        let (line, count) = (line as f64, own.as_seq().len());
        (0..count).map(move |index| {
            let (after, before) = (index as f64, index as f64 - count as f64);
            let at = match side {
                Side::Left => [line, before],
                Side::Right => [line, after],
                Side::Above => [before, line],
                Side::Below => [after, line],
            };
            (at, own.as_seq().get(index))
        })
    })
}

/// The first shape at a place rests on the bottom of that cell.
fn pile_up(marks: &mut [Mark]) {
    let mut heights = foldhash::HashMap::<[u64; 2], f64>::default();
    for mark in marks {
        let pile = heights.entry(mark.at.map(f64::to_bits)).or_default();
        let height = mark.size.map_or(1.0, |[height, _]| height);
        mark.at[0] += 0.5 - *pile - height / 2.0;
        *pile += height;
    }
}

fn point(value: &Value, span: &Span) -> Evaluated<Point> {
    let point = match value {
        Value::Cell(row, col) => [*row as f64, *col as f64],
        Value::Seq(pair) if pair.len() == 2 => [pair.get(0).float(), pair.get(1).float()],
        Value::Seq(list) => {
            return Err(Diagnostic::new(Code::Shape, "a place or a size is a list of two numbers")
                .at(span, format!("this has {}", list.len())));
        }
        index => [0.0, index.float()],
    };
    if point.iter().all(|part| part.abs() <= FARTHEST) {
        return Ok(point);
    }
    let message = format!("a picture has a limit of {} cells each way", grouped(FARTHEST as u64));
    Err(Diagnostic::new(Code::Limit, message).at(span, format!("this is {point:?}")))
}

fn filled(
    template: &Template,
    evaluator: &mut Evaluator,
    frame: &mut [Value],
) -> Evaluated<String> {
    let mut text = String::new();
    for piece in template {
        match piece {
            Piece::Text(fixed) => text += fixed,
            Piece::Hole(hole) => {
                text += &evaluator.symbols.show(&evaluator.eval(hole, frame)?, &hole.ty)
            }
            Piece::Joined(list) => {
                for item in evaluator.eval(list, frame)?.cells().take(LONGEST_TEXT) {
                    text += &evaluator.symbols.show(&item, list.ty.of_cell());
                }
            }
        }
    }
    Ok(printable(&shortened(&text, LONGEST_TEXT)).into_owned())
}

impl std::fmt::Debug for Display {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Display").field("looks", &self.looks).finish_non_exhaustive()
    }
}
