//! `[params]`.

use std::sync::Arc;

use super::cells::{Alphabet, legend};
use super::maps::map_param;
use super::replacements::unquoted;
use super::{Builder, Replacement};
use crate::lang::check::Checked;
use crate::lang::expr::{self, Expr};
use crate::lang::syntax::Name;
use crate::lang::types::Type;
use crate::lang::value::{Seq, Value};
use crate::model::domain::Domain;
use crate::model::{Map, RUNTIME_PARAM_LIMIT, Variable, shaped};
use crate::source::{Code, Diagnostic};
use crate::spec::board::{Board, Shape};
use crate::spec::{Drawing, DrawnParam, Kind, Node, Param};

/// A param that may turn out to be the map.
pub struct GridParam {
    name: String,
    grid: Arc<Seq>,
    alphabet: Alphabet,
    /// How the file draws it with a legend, whatever replaces it.
    drawing: Drawing,
}

pub fn type_of(shape: Shape, cell: Type) -> Type {
    match shape {
        Shape::Scalar => cell,
        Shape::List(_) => Type::list(cell),
        Shape::Grid(..) => Type::grid(cell),
    }
}

impl Builder<'_> {
    pub(super) fn param(&mut self, name: &Name, param: &Param) -> Checked<Expr> {
        let node = self.document.root.get("params").get(&name.text);
        let (node, split, legend) = match param {
            Param::Plain(_) => (node, None, Default::default()),
            Param::Ragged(_) => return self.ragged_param(name, node.get("lists")),
            Param::Map(_) => {
                let replaced = self.replaced.get(&name.text).map(Replacement::tree);
                let replaced = self.check(replaced.transpose())?;
                let map = map_param(name, node, replaced.as_ref(), &mut self.checker.symbols);
                return self.check(map);
            }
            Param::Drawn(drawn) => (node.get("board"), drawn.split, legend(&drawn.legend)),
        };
        let board = self.literal(node, split, false)?;
        let mut alphabet = self.check(Alphabet::of(&name.text, &board, legend, None))?;
        let (shape, value) = match self.replaced.get(&name.text).cloned() {
            None => {
                let cells = alphabet.read(&board, &mut self.checker.symbols);
                (board.shape, shaped(board.shape, self.check(cells)?))
            }
            Some(Replacement::Shared(shared)) if alphabet.ty == Type::Int => {
                match shared.integers.get() {
                    Some(known) => known.clone(),
                    None => {
                        let read =
                            self.replacing_value(&shared.board, board.shape, &alphabet, name)?;
                        shared.integers.get_or_init(|| read).clone()
                    }
                }
            }
            Some(replacement) => {
                // Data has been cut already.
                let is_written = matches!(replacement, Replacement::Written(_));
                let drawing = is_written.then(|| Drawing::named(self.document, &name.text));
                let drawing = drawing.flatten().unwrap_or_default();
                let new = self.cut(&replacement, board.shape, drawing, &alphabet.ty)?;
                let new = unquoted(new, Some(&board), &alphabet.ty);
                let is_fraction = |cell: &str| cell.contains('.') && cell.parse::<f64>().is_ok();
                if alphabet.ty == Type::Nothing {
                    alphabet = self.check(Alphabet::of(&name.text, &new, alphabet.legend, None))?;
                } else if alphabet.ty == Type::Int
                    && !board.is_drawn()
                    && new.cells().any(is_fraction)
                {
                    alphabet.ty = Type::Float;
                }
                self.admit_symbols(&mut alphabet, &new)?;
                let (shape, value) = self.replacing_value(&new, board.shape, &alphabet, name)?;
                // A legend of numbers sorts signs into kinds, such as those of a map's terrain.
                if alphabet.ty == Type::Symbol {
                    self.check_spellings(&new, &value, &alphabet, Some(&board))?;
                }
                (shape, value)
            }
        };
        if let Param::Drawn(DrawnParam { depth: Some(depth), .. }) = param {
            let span = &self.document.root.get("params").get(&name.text).get("depth").span;
            self.give_depth(
                name,
                (usize::try_from(*depth).unwrap_or(0), span),
                (shape, &board.span),
            )?;
        }
        let ty = type_of(shape, alphabet.ty.clone());
        if let (Shape::Grid(..), Value::Seq(grid)) = (shape, &value) {
            let (name, grid) = (name.text.clone(), Arc::clone(grid));
            let drawing = match param {
                Param::Drawn(drawn) => Drawing::of(&board, split, &drawn.legend),
                _ => Drawing::default(),
            };
            self.maps.push(GridParam { name, grid, alphabet, drawing });
        }
        let is_from_data = matches!(self.replaced.get(&name.text), Some(Replacement::Cut(_)));
        let constant = expr::constant(value.clone(), ty, &name.span);
        match value {
            Value::Int(number)
                if is_from_data
                    && (number as u64) < RUNTIME_PARAM_LIMIT
                    && self.runtime_params.len() < 64 =>
            {
                self.runtime_params.push(number);
                Ok(expr::runtime_param(&constant, self.runtime_params.len() - 1))
            }
            _ => Ok(constant),
        }
    }

    fn ragged_param(&mut self, name: &Name, written: &Node) -> Checked<Expr> {
        let replaced = self.replaced.get(&name.text).map(Replacement::tree);
        let replaced = self.check(replaced.transpose())?;
        let (node, mut lengths, mut items) =
            (replaced.as_ref().unwrap_or(written), Vec::new(), Vec::new());
        let items_of = |node: &Node| match &node.kind {
            Kind::Array(items) => Ok(items.clone()),
            _ => Err(Diagnostic::new(Code::Shape, format!("`{}` is a list of lists", name.text))
                .at(&node.span, format!("this is {}", node.describe()))),
        };
        for list in self.check(items_of(node))? {
            let list = self.check(items_of(&list))?;
            lengths.push(list.len());
            items.extend(list);
        }
        let is_text = |item: &&Node| matches!(item.kind, Kind::Text(_));
        let own = Vec::from_iter(written.items().iter().flat_map(Node::items));
        if !own.is_empty() && !own.iter().any(is_text) {
            for item in &mut items {
                let Kind::Text(text) = &item.kind else { continue };
                let error = |_| {
                    let message = format!("`{text}` is not a value of `{}`", name.text);
                    let label = format!("expected {}", own[0].describe());
                    Diagnostic::new(Code::NotAValue, message).at(&item.span, label)
                };
                item.kind = Kind::Integer(self.check(text.parse().map_err(error))?);
            }
        }
        let board =
            self.check(Board::listed(&Node { kind: Kind::Array(items), span: node.span.clone() }))?;
        let alphabet = self.check(Alphabet::of(&name.text, &board, Default::default(), None))?;
        let cells = alphabet.read(&board, &mut self.checker.symbols);
        let cells = Seq { items: self.check(cells)?, cols: None };
        let mut cells = cells.iter();
        let lists =
            lengths.into_iter().map(|length| Value::list(cells.by_ref().take(length).collect()));
        Ok(expr::constant(
            Value::list(lists.collect()),
            Type::list(Type::list(alphabet.ty)),
            &name.span,
        ))
    }

    /// The grid that the state's one position lies on, if the state has no board of its own.
    pub(super) fn map(&mut self, variables: &[Variable]) -> Option<Map> {
        let mut positions = variables.iter().enumerate().filter(|(_, it)| it.ty == Type::Cell);
        let (walker, variable) = positions.next().filter(|_| positions.next().is_none())?;
        let Domain::Cells(area) = &variable.domain else { return None };
        let has_board = |it: &Variable| {
            it.ty.item().is_some_and(Type::is_cell) || matches!(it.ty, Type::Grid(_))
        };
        let covers = |param: &&GridParam| {
            let corners = [(0, 0), (area.rows - 1, area.cols - 1)];
            corners.iter().all(|&(down, right)| {
                let corner = Value::Cell(area.top + down as i64, area.left + right as i64);
                param.grid.position(&corner).is_some()
            })
        };
        let is_named = |param: &&GridParam| {
            variable.values.as_ref().is_some_and(|values| values.text().contains(&param.name))
        };
        let candidates =
            self.maps.iter().filter(covers).filter(|_| !variables.iter().any(has_board));
        let param = candidates.clone().find(is_named).or(candidates.min_by_key(|it| &it.name))?;
        // A value that the file draws as itself keeps that glyph over its other spellings.
        let is_drawn = |meaning: &str| meaning.parse().is_ok_and(|it| param.drawing.has_sign(it));
        let spellings = param.alphabet.legend.iter().filter(|(_, meaning)| !is_drawn(meaning));
        let glyphs = spellings.filter_map(|(glyph, meaning)| {
            Some((param.alphabet.value(meaning, &mut self.checker.symbols)?, glyph.clone()))
        });
        let (grid, ty) = (Arc::clone(&param.grid), param.alphabet.ty.clone());
        Some(Map { walker, grid, ty, glyphs: glyphs.collect() })
    }
}
