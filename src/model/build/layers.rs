//! `[[display.layers]]`.

use std::sync::Arc;

use super::{Builder, all};
use crate::lang::check::{Checked, mismatch};
use crate::lang::expr::{self, Clause, Expr, Kind, Stage};
use crate::lang::syntax::{self, Name, Piece};
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::lang::{parse_binding, parse_loops};
use crate::model::Variable;
use crate::model::display::{Layer, Place, Template, parse_color};
use crate::source::{Code, Diagnostic, Span};
use crate::spec::display::{self as written, Figure, Side};
use crate::spec::{Formula, Node};

/// Keys that cannot be in one layer.
const RIVALS: [(&str, &str); 8] = [
    ("board", "clues"),
    ("for", "clues"),
    ("at", "clues"),
    ("to", "clues"),
    ("value", "clues"),
    ("stack", "clues"),
    ("around", "clues"),
    ("stack", "to"),
];

/// What a layer loops over.
#[derive(Default)]
struct Loops {
    clauses: Vec<Clause>,
    /// The usual `at` and `value`.
    cell: Option<Expr>,
    value: Option<Expr>,
    blank: Option<Value>,
}

fn is_point(ty: &Type) -> bool {
    ty.is_cell() || ty.is_number() || matches!(ty, Type::List(item) if item.is_number())
}

impl Builder<'_> {
    /// An expression whose type `fits`, or else the `complaint`.
    pub(super) fn typed(
        &mut self,
        text: &str,
        node: &Node,
        fits: fn(&Type) -> bool,
        complaint: &str,
    ) -> Checked<Expr> {
        let syntax = self.parse_text(text, node)?;
        let value = self.checker.expression(&syntax)?;
        if fits(&value.ty) { Ok(value) } else { self.fail(mismatch(&value, complaint)) }
    }

    pub(super) fn layer(
        &mut self,
        written: &written::Layer,
        node: &Node,
        variables: &[Variable],
    ) -> Checked<Layer> {
        self.check(check_keys(written, node))?;
        let outer = self.checker.enter_frame();
        let layer = self.layer_parts(written, node, variables);
        let frame_size = self.checker.leave_frame(outer);
        let layer = layer?;
        let is_constant =
            layer.left_by.is_none() && expressions(&layer).all(|it| it.stage == Stage::Constant);
        Ok(Layer { frame_size, is_constant, ..layer })
    }

    fn layer_parts(
        &mut self,
        written: &written::Layer,
        node: &Node,
        variables: &[Variable],
    ) -> Checked<Layer> {
        let mut loops = Loops::default();
        if let Some(board) = &written.board {
            self.loop_over_board(board, node.get("board"), variables, &mut loops)?;
        }
        let mut layer = Layer {
            span: node.span.clone(),
            figure: written.shape.unwrap_or(match written.clues {
                Some(_) => Figure::Text,
                None => Figure::Tile,
            }),
            frame_size: 0,
            is_constant: true,
            clauses: vec![Clause::If(expr::boolean(false, &node.span))],
            blank: None,
            place: Place::At(expr::integer(0, &node.span)),
            to: None,
            around: None,
            size: None,
            value: None,
            text: None,
            glyph: None,
            color: None,
            stacks: written.stack == Some(true),
            walks: written.walks == Some(true),
            left_by: written.left_by.clone(),
        };
        if let Some(text) = &written.for_each
            && !self.add_layer_loops(text, node.get("for"), &mut loops)?
        {
            return Ok(layer);
        }
        for text in written.bindings.iter().flat_map(|it| it.texts(node.get("let"))) {
            let (target, value) = &*self.phrase(&text, parse_binding)?;
            let value = self.checker.expression(value)?;
            self.checker.unpack(target, Ok(value))?;
        }
        let when = written.when.as_ref().map(|when| {
            let when = self.parse(when, node.get("when"))?;
            self.checker.condition(&when)
        });
        let place = self.place_of_layer(written, node, loops.cell);
        let complaint = "`to` must be a cell, or `[row, column]`";
        let to = written.to.as_ref().map(|to| self.typed(to, node.get("to"), is_point, complaint));
        let size = written.size.as_ref().map(|Formula(size)| {
            let complaint = "`size` must be a number, or `[height, width]`";
            self.typed(&size.written(), node.get("size"), is_point, complaint)
        });
        let value = written
            .value
            .as_ref()
            .map(|Formula(value)| self.typed(&value.written(), node.get("value"), |_| true, ""));
        let [text, glyph] = [("text", &written.text), ("glyph", &written.glyph)]
            .map(|(key, text)| text.as_ref().map(|it| self.template(&node.get(key).text(it))));
        let color = written.color.as_ref().map(|it| self.color_template(it, node.get("color")));

        let around = written.around.as_ref().map(|Formula(count)| {
            let complaint = "`around` must be a number";
            self.typed(&count.written(), node.get("around"), Type::is_number, complaint)
        });

        layer.around = around.transpose()?;
        loops.clauses.extend(when.transpose()?.map(Clause::If));
        // A square is the ground of a cell, which is there even if nothing is on it.
        let blank =
            loops.blank.filter(|it| layer.figure != Figure::Square || *it == Value::Bool(false));
        let shown = loops.value.clone().filter(|it| it.ty != Type::Bool);
        (layer.clauses, layer.blank) = (loops.clauses, loops.value.zip(blank));
        (layer.place, layer.to, layer.size) = (place?, to.transpose()?, size.transpose()?);
        (layer.text, layer.glyph) = (text.transpose()?, glyph.transpose()?);
        (layer.value, layer.color) = (value.transpose()?.or(shown), color.transpose()?);
        let (Place::At(at) | Place::Beside(_, at)) = &layer.place;
        let cell = [at].into_iter().chain(&layer.to).find(|it| !it.ty.is_number());
        match cell {
            Some(place) if layer.around.is_some() => {
                self.fail(mismatch(place, "with `around`, a place must be a number"))
            }
            _ => Ok(layer),
        }
    }

    fn loop_over_board(
        &mut self,
        text: &str,
        node: &Node,
        variables: &[Variable],
        loops: &mut Loops,
    ) -> Checked<()> {
        let complaint = "`board` must be a list or a grid";
        let board = self.typed(text, node, |ty| ty.item().is_some(), complaint)?;
        let span = &board.span;
        // A comprehension gives a grid as a list of rows.
        let is_rows = matches!(board.ty.of_cell(), Type::List(_));
        let [cells, value] = match is_rows {
            true => ["[(r, c) for r in cells(a) for c in cells(a[r])]", "a[b.row][b.col]"],
            false => ["cells(a)", "a[b]"],
        };
        let cells = self.checker.derived(cells, &[&board], span)?;
        let (clause, cell) = self.checker.unnamed_loop(cells, span)?;
        let value = self.checker.derived(value, &[&board, &cell], span)?;
        self.checker.bind(Name::new("cell", span), Ok(Arc::clone(&cell)));
        self.checker.bind(Name::new("value", span), Ok(Arc::clone(&value)));
        let blank = match board.kind {
            _ if value.ty == Type::Bool => Some(Value::Bool(false)),
            Kind::Variable(index) => variables.get(index).and_then(|it| it.blank.clone()),
            _ => None,
        };
        *loops = Loops { clauses: vec![clause], cell: Some(cell), value: Some(value), blank };
        Ok(())
    }

    /// False if a loop is over `[]`, so that nothing is drawn and nothing more can be checked.
    fn add_layer_loops(&mut self, text: &str, node: &Node, loops: &mut Loops) -> Checked<bool> {
        let written = self.phrase(&node.text(text), parse_loops)?;
        let Some(clauses) = self.checker.clauses(&written)? else { return Ok(false) };
        let mut bound = (written.iter().flat_map(syntax::Clause::names))
            .filter_map(|name| self.checker.bound(&name.text)?.clone().ok());
        loops.cell = loops.cell.take().or_else(|| bound.find(|it| it.ty == Type::Cell));
        loops.clauses.extend(clauses);
        Ok(true)
    }

    fn place_of_layer(
        &mut self,
        written: &written::Layer,
        node: &Node,
        usual: Option<Expr>,
    ) -> Checked<Place> {
        if let Some(clues) = &written.clues {
            let complaint = "`clues` must be a list, with an item for each row or column";
            let clues =
                self.typed(clues, node.get("clues"), |ty| ty.item().is_some(), complaint)?;
            return Ok(Place::Beside(written.side.unwrap_or(Side::Left), clues));
        }
        match (&written.at, usual) {
            (Some(at), _) => {
                let complaint = "`at` must be a cell, or `[row, column]`";
                self.typed(at, node.get("at"), is_point, complaint).map(Place::At)
            }
            (None, Some(cell)) => Ok(Place::At(cell)),
            (None, None) => self.fail(
                Diagnostic::new(Code::MissingKey, "this layer has no place for its shapes")
                    .at(&node.span, "it has no `at`, and loops over no cells")
                    .help("say where each goes, as in `at = \"(0, i)\"`"),
            ),
        }
    }

    fn color_template(&mut self, text: &str, node: &Node) -> Checked<(Template, Span)> {
        if !text.contains('{') {
            self.check(parse_color(text, &node.span))?;
        }
        Ok((self.template(&node.text(text))?, node.span.clone()))
    }

    pub(super) fn layers(
        &mut self,
        written: &[written::Layer],
        node: &Node,
        variables: &[Variable],
    ) -> Checked<Vec<Layer>> {
        all(written.iter().enumerate().map(|(at, it)| self.layer(it, node.item(at), variables)))
    }
}

fn check_keys(written: &written::Layer, node: &Node) -> Result<(), Diagnostic> {
    let has = |key: &str| node.find(key).is_some();
    if let Some((first, second)) = RIVALS.into_iter().find(|(a, b)| has(a) && has(b)) {
        let message = format!("a layer cannot have both `{first}` and `{second}`");
        return Err(Diagnostic::new(Code::Duplicate, message)
            .at(node.key(second), "this")
            .at(node.key(first), "and this"));
    }
    if has("side") && !has("clues") {
        return Err(Diagnostic::new(Code::MissingKey, "`side` needs `clues`")
            .at(node.key("side"), "this layer has none"));
    }
    if matches!(written.shape, Some(Figure::Line | Figure::Arrow | Figure::Wall)) && !has("to") {
        return Err(Diagnostic::new(Code::MissingKey, "this shape needs a `to`")
            .at(&node.get("shape").span, "it joins two places, or parts them")
            .help("give the second, as in `to = \"p + right\"`"));
    }
    Ok(())
}

fn expressions(layer: &Layer) -> impl Iterator<Item = &Expr> {
    let (Place::At(place) | Place::Beside(_, place)) = &layer.place;
    let templates = layer.text.iter().chain(&layer.glyph).chain(layer.color.iter().map(|it| &it.0));
    let holes = templates.flatten().filter_map(|piece| match piece {
        Piece::Text(_) => None,
        Piece::Hole(hole) | Piece::Joined(hole) => Some(hole),
    });
    (layer.clauses.iter().map(Clause::operand))
        .chain(layer.blank.iter().map(|(cell, _)| cell))
        .chain([place])
        .chain([&layer.to, &layer.around, &layer.size, &layer.value].into_iter().flatten())
        .chain(holes)
}

/// The variables whose contents the layers read, and not just their shapes.
pub(super) fn variables_read(layers: &[Layer]) -> Vec<usize> {
    expr::variables_read(layers.iter().flat_map(expressions))
}
