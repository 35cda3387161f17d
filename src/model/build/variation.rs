//! `[generate]`: the board that may vary, and the same puzzle with its clues left for a solver to choose.

use std::sync::Arc;

use indexmap::IndexSet;

use super::cells::{Legend, legend};
use super::{Builder, OpenParam, Replacements};
use crate::lang::check::{Checked, mismatch};
use crate::lang::expr::{self, Expr, Kind, Op};
use crate::lang::types::Type;
use crate::lang::value::{Seq, Value};
use crate::model::variation::Variation;
use crate::search::stop::Stop;
use crate::source::wording::{listing, suggest};
use crate::source::{Code, Diagnostic, Reported, Reporter, Span};
use crate::spec::board::Shape;
use crate::spec::{self, Document, Drawing, Node, Param, Split};

/// More different values than this make no board that people draw.
const MOST_SIGNS: usize = 4096;

/// `None` if the file names nothing to vary, and has no one board.
pub fn variation(
    document: &Document,
    replacements: &Replacements,
    stop: Stop,
    reporter: &mut Reporter,
) -> Checked<Option<Variation>> {
    let mut builder = Builder { stop, ..Builder::new(document) };
    builder.checker.reporter = std::mem::take(reporter);
    builder.accept(replacements);
    builder.declare_everything();
    if let Some(when) = &document.file.generate.when {
        let _only_for_its_errors = builder.condition(when, builder.generate_table().get("when"));
    }
    let variation =
        builder.varied_name().and_then(|it| it.map(|it| builder.variation(&it)).transpose());
    *reporter = builder.checker.reporter;
    variation
}

impl<'a> Builder<'a> {
    fn generate_table(&self) -> &'a Node {
        self.document.root.get("generate")
    }

    fn varied_name(&mut self) -> Checked<Option<String>> {
        let file = &self.document.file;
        let Some(name) = &file.generate.vary else {
            let mut boards = self.boards().map(|it| it.variable.name.text.clone());
            let only = boards.next().filter(|_| boards.next().is_none());
            return Ok(file.input.main.clone().filter(|_| !file.is_fill_in()).or(only));
        };
        if file.params.contains_key(name) || file.state.contains_key(name) {
            return Ok(Some(name.clone()));
        }
        let known = file.params.keys().chain(file.state.keys()).map(String::as_str);
        self.fail(
            Diagnostic::new(Code::UnknownName, format!("there is no param or variable `{name}`"))
                .at(&self.generate_table().get("vary").span, "not in the puzzle")
                .help(suggest(name, "params and variables", known)),
        )
    }

    /// Its cells now, their type, and how the file spells them.
    fn varied_board(&mut self, name: &str) -> Checked<(Arc<Seq>, Type, Legend)> {
        let (file, span) = (&self.document.file, &self.generate_table().get("vary").span);
        let (value, ty, spellings) = match (file.state.get_full(name), file.params.get(name)) {
            (Some((index, _, written)), _) => {
                let variable = &self.resolved(index)?.variable;
                let is_plain = variable.sets.is_none() && variable.padding.is_none();
                let ty = if is_plain { variable.ty.clone() } else { Type::Nothing };
                (self.start[index].clone(), ty, legend(&written.legend))
            }
            (None, written) => {
                let function = self.checker.function(|checker| checker.global_name(name, span))?;
                let spellings = match written {
                    Some(Param::Drawn(param)) => legend(&param.legend),
                    _ => Legend::default(),
                };
                (self.evaluate(&function)?, function.body.ty.clone(), spellings)
            }
        };
        match (&value, &ty) {
            (Value::Seq(cells), Type::List(cell) | Type::Grid(cell))
                if matches!(**cell, Type::Int | Type::Bool | Type::Symbol) && cells.len() > 0 =>
            {
                Ok((Arc::clone(cells), Type::clone(cell), spellings))
            }
            _ => self.fail(
                Diagnostic::new(Code::Type, format!("`{name}` is not a board"))
                    .at(span, "this cannot vary")
                    .help(
                        "name a list or a grid of numbers or symbols, with `vary` in `[generate]`",
                    ),
            ),
        }
    }

    /// The items of the list that a key gives, which must be of a type.
    fn listed(&mut self, key: &str, text: &str, item: &Type) -> Checked<(Vec<Value>, Span)> {
        let text = self.generate_table().get(key).text(text);
        let function = self.check_when_ready(&text, true).or(Err(Reported))?;
        if !matches!(&function.body.ty, Type::List(own) if own.join_keys(item).is_some()) {
            return self.fail(mismatch(
                &function.body,
                &format!("`{key}` must be a list of {}", item.plural()),
            ));
        }
        let list = self.evaluate(&function)?;
        match list.as_seq().len() {
            0 => self.fail(
                Diagnostic::new(Code::WrongValue, format!("`{key}` is empty"))
                    .at(&text.content(), "this"),
            ),
            len if key == "values" && len > MOST_SIGNS => self.fail(
                Diagnostic::new(Code::Limit, format!("`values` has a limit of {MOST_SIGNS} items"))
                    .at(&text.content(), format!("this has {len}")),
            ),
            _ => {
                Ok((list.cells().take(crate::source::limits::LIST_ITEMS).collect(), text.content()))
            }
        }
    }

    fn places(&mut self, name: &str, board: &Seq) -> Checked<Option<Vec<usize>>> {
        let Some(text) = &self.document.file.generate.places else { return Ok(None) };
        let (places, span) = self.listed(
            "where",
            text,
            if board.cols.is_some() { &Type::Cell } else { &Type::Int },
        )?;
        let positions = places.iter().map(|place| {
            board.position(place).ok_or_else(|| {
                let shown = self.checker.symbols.show(place, &Type::Cell);
                Diagnostic::new(Code::OutOfBounds, format!("{shown} is outside `{name}`"))
                    .at(&span, "it is in this list")
            })
        });
        let positions: IndexSet<_> = self.check(positions.collect())?;
        Ok(Some(positions.into_iter().collect()))
    }

    fn variation(&mut self, name: &str) -> Checked<Variation> {
        let (document @ Document { file, .. }, (board, ty, spellings)) =
            (self.document, self.varied_board(name)?);
        let declared =
            file.generate.values.as_ref().map(|it| self.listed("values", it, &ty)).transpose()?;
        let places = self.places(name, &board)?;
        let show = |value: Value| self.checker.symbols.show(&value, &ty);
        let choices = declared.map(|it| Vec::from_iter(it.0.into_iter().map(show)));
        let mut values = IndexSet::<String>::from_iter(choices.clone().into_iter().flatten());
        let choices = choices.map(|_| values.len());
        let cells: Vec<_> = board.iter().map(|it| values.insert_full(show(it)).0).collect();
        let own_blank = file.state.get(name).and_then(|it| it.blank.as_ref());
        let blank = file.generate.blank.as_ref().or(own_blank).map(|it| it.written());
        let blank = blank.map(|sign| spellings.get(&sign).cloned().unwrap_or(sign));
        let is_of_type = |it: &String| match ty {
            Type::Int => it.parse::<i64>().is_ok(),
            Type::Bool => it.parse::<bool>().is_ok(),
            _ => true,
        };
        if let Some(blank) = blank.as_ref().filter(|it| !is_of_type(it)) {
            return self.fail(
                Diagnostic::new(Code::NotAValue, format!("`{blank}` is not a value of `{name}`"))
                    .at(
                        &self.generate_table().get("blank").span,
                        format!("it holds {}", ty.plural()),
                    )
                    .help(format!("its values are {}", listing(&values))),
            );
        }
        let blank = blank.map(|it| values.insert_full(it).0);
        let drawing = Drawing::named(document, name).unwrap_or_default();
        let signs = Vec::from_iter(values.iter().map(|value| {
            let others = spellings.iter().filter(|it| it.1 == value).map(|it| it.0);
            let is_drawn = |sign: &&String| sign.parse().is_ok_and(|it| drawing.has_sign(it));
            let is_plain =
                value.chars().count() == 1 && !spellings.contains_key(value) && is_drawn(&value);
            others
                .clone()
                .find(is_drawn)
                .or(others.clone().next())
                .filter(|_| !is_plain)
                .unwrap_or(value)
                .clone()
        }));
        let is_tight = match drawing.split {
            Some(split) => split == Split::Chars,
            None => {
                drawing.has_one_character_cells && signs.iter().all(|it| it.chars().count() == 1)
            }
        };
        let slides = file
            .moves
            .iter()
            .filter(|it| it.slide.is_some() && it.on.as_deref().is_none_or(|on| on == name));
        let walls =
            slides.clone().flat_map(|it| it.walls.iter().flatten().map(spec::Scalar::written));
        let walls = Vec::from_iter(walls.chain(["#".to_owned()]));
        let is_wall = |value: &String| {
            walls.contains(value) || walls.contains(&signs[values.get_index_of(value).unwrap_or(0)])
        };
        Ok(Variation {
            name: name.to_owned(),
            shape: board
                .cols
                .map_or(Shape::List(board.len()), |cols| Shape::Grid(board.len() / cols, cols)),
            walls: values.iter().map(is_wall).collect(),
            has_blocks: slides.count() > 0 && file.state.contains_key(name),
            values: values.into_iter().collect(),
            cells,
            signs,
            is_tight,
            places,
            choices,
            blank,
        })
    }

    /// The param, with the first variable in place of its open cells.
    pub(super) fn opened(&mut self, open: &OpenParam, param: &Expr) -> Checked<Expr> {
        let (Kind::Constant(Value::Seq(board)), span) = (&param.kind, &param.span) else {
            return Err(Reported);
        };
        let ty = param.ty.of_cell();
        let values = open.values.iter().map(|it| match ty {
            Type::Symbol => Value::Symbol(self.checker.symbols.intern(it)),
            Type::Bool => Value::Bool(it == "true"),
            _ => Value::Int(it.parse().expect("it was an integer when it was printed")),
        });
        let values = expr::constant(Value::list(values.collect()), Type::list(ty.clone()), span);
        let numbers = self.checker.stored(0, Type::list(Type::Int), span);
        let mut cells = Vec::from_iter(board.iter().map(|it| expr::constant(it, ty.clone(), span)));
        for (at, &place) in (0..).zip(&open.places) {
            let number =
                expr::apply(Op::Index, [&numbers, &expr::integer(at, span)], Type::Int, span);
            cells[place] = expr::apply(Op::Index, [&values, &number], ty.clone(), span);
        }
        let mut whole =
            expr::branch(Kind::Apply(Op::MakeList, cells), Type::list(ty.clone()), span);
        if let Some(cols) = board.cols {
            whole = expr::apply(
                Op::Reshape,
                [&whole, &expr::integer(cols as i64, span)],
                param.ty.clone(),
                span,
            );
        }
        // As a call it is worked out once for each state.
        let function = self.checker.function(|_| Ok(expr::of_fixed_shape(&whole)))?;
        Ok(expr::branch(Kind::Call(function, Vec::new()), param.ty.clone(), span))
    }
}
