//! Each form of expression, and conversions between types.

use std::sync::Arc;

use super::collections::{field, keys_and_values};
use super::context::{Checked, Checker};
use super::errors::{disagreement, mismatch, not_an_integer};
use crate::lang::advice::too_deep;
use crate::lang::expr::{self, Builtin, Clause, Comprehension, Expr, Kind, Op, Stage, TextOp};
use crate::lang::syntax::{Form, Syntax};
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::source::wording::grouped;
use crate::source::{Code, Diagnostic, Span, limits};

impl Checker {
    pub fn expression(&mut self, syntax: &Syntax) -> Checked<Expr> {
        // A tree can be a little taller than its syntax, and the parser has the same limit.
        const MAX_HEIGHT: usize = 2 * limits::EXPRESSION_DEPTH;
        if self.depth >= MAX_HEIGHT {
            return self.fail(too_deep(&syntax.span));
        }
        self.depth += 1;
        let checked = self.form(syntax);
        self.depth -= 1;
        let checked = checked?;
        self.tabulates |= matches!(
            checked.kind,
            Kind::Apply(Op::Text(_) | Op::Graph { .. } | Op::MakeSet | Op::MakeMap, _)
        );
        self.tallest = self.tallest.max(checked.height);
        if checked.height > MAX_HEIGHT {
            return self.fail(too_deep(&syntax.span));
        }
        if checked.size > limits::EXPRESSION_SIZE {
            let limit = grouped(limits::EXPRESSION_SIZE);
            let message = format!("an expression has a limit of {limit} operations");
            let label = "this is larger, with its functions and `let`s written out";
            return self.fail(Diagnostic::new(Code::Limit, message).at(&syntax.span, label));
        }
        Ok(match &self.constants {
            Some(cache) => cache.shared(checked, &self.symbols),
            None => checked,
        })
    }

    /// Checks every one, even after an error.
    pub(super) fn expressions(&mut self, all: &[Syntax]) -> Checked<Vec<Expr>> {
        let checked: Vec<_> = all.iter().map(|syntax| self.expression(syntax)).collect();
        checked.into_iter().collect()
    }

    fn form(&mut self, syntax: &Syntax) -> Checked<Expr> {
        let span = &syntax.span;
        match &syntax.form {
            Form::Integer(value) => Ok(expr::integer(*value, span)),
            Form::Boolean(value) => Ok(expr::boolean(*value, span)),
            Form::Float(value) => Ok(expr::constant(Value::Float(*value), Type::Float, span)),
            Form::Symbol { text: name, unknown_escape } => {
                if let Some(sign) = unknown_escape {
                    let message = format!("this `\\{sign}` is no escape, and stands for `{sign}`");
                    self.reporter.report(Diagnostic::warning(Code::Expression, message).at(span, "in this string").help(
                        "a backslash is written `\\\\`; other escapes are as in `\\t`, `\\x41` and `\\u0041`",
                    ));
                }
                Ok(expr::constant(Value::Symbol(self.symbols.intern(name)), Type::Symbol, span))
            }
            Form::Name(name) => self.name(name, span),
            Form::Prefix(prefix, operand) => self.prefix(*prefix, operand, span),
            Form::Binary(operator, pair) => {
                let pair = self.expressions(&**pair)?;
                self.binary(*operator, &pair[0], &pair[1], span)
            }
            Form::And(pair) | Form::Or(pair) => {
                let [left, right] = pair.each_ref().map(|operand| self.condition(operand));
                Ok(if matches!(syntax.form, Form::And(_)) {
                    expr::and(left?, right?, span)
                } else {
                    let parts = [left?, expr::boolean(true, span), right?];
                    expr::branch(Kind::If(parts), Type::Bool, span)
                })
            }
            Form::Compare(comparisons, operands) => {
                let operands = self.expressions(operands)?;
                self.chain(comparisons, &operands, span)
            }
            Form::If(parts) => {
                let (condition, results) =
                    (self.condition(&parts[0]), self.expressions(&parts[1..]));
                let (ty, results) = self.unify(&results?, "the two results of `if`")?;
                let parts = [condition?, Arc::clone(&results[0]), Arc::clone(&results[1])];
                Ok(expr::branch(Kind::If(parts), ty, span))
            }
            Form::Tuple(fields) => {
                let fields = self.expressions(fields)?;
                self.tuple(fields, span)
            }
            Form::List(items) => {
                let items = self.expressions(items)?;
                self.list(&items, "the items of a list", span)
            }
            Form::Set(list) => {
                let list = self.expression(list)?;
                self.set_of(&list, span)
            }
            Form::Map(entries) => {
                let entries = self.expressions(entries)?;
                let [keys, values] =
                    [(0, "the keys of a map"), (1, "the values of a map")].map(|(first, what)| {
                        self.list(
                            &Vec::from_iter(entries.iter().skip(first).step_by(2).cloned()),
                            what,
                            span,
                        )
                    });
                self.map_of(&keys?, &values?, span)
            }
            Form::MapComprehension(entry, clauses) => {
                let mut list_of =
                    |part| self.scoped(|it| it.comprehension(part, clauses, false, span));
                let (keys, values) = (list_of(&entry[0])?, list_of(&entry[1])?);
                self.map_of(&keys, &values, span)
            }
            Form::Method(name, arguments) => {
                let arguments = self.expressions(arguments)?;
                self.method(name, &arguments, span)
            }
            Form::Comprehension { item, clauses, is_generator } => {
                self.scoped(|checker| checker.comprehension(item, clauses, *is_generator, span))
            }
            Form::Call { function, arguments, default } => {
                self.call(function, arguments, default.as_deref(), span)
            }
            Form::Index(pair) => {
                let pair = self.expressions(&**pair)?;
                self.subscript(&pair[0], &pair[1], span)
            }
            Form::Slice(list, bounds) => {
                let list = self.expression(list)?;
                let items =
                    if list.ty.is_collection() { Arc::clone(&list) } else { self.iterable(&list)? };
                let indices = self.slice_indices(&items, bounds, span)?;
                match list.ty {
                    Type::Symbol => Ok(expr::apply(
                        Op::Text(TextOp::Select),
                        [&list, &indices],
                        Type::Symbol,
                        span,
                    )),
                    _ => self.named_builtin(
                        Builtin::Slice,
                        "[a[i] for i in b]",
                        &[&items, &indices],
                        span,
                    ),
                }
            }
            Form::Field(base, field) => {
                let base = self.expression(base)?;
                self.field(&base, field, span)
            }
        }
    }

    pub(super) fn list(&mut self, items: &[Expr], what: &str, span: &Span) -> Checked<Expr> {
        let (ty, items) = self.unify(items, what)?;
        Ok(expr::branch(Kind::Apply(Op::MakeList, items), Type::list(ty), span))
    }

    pub(super) fn item_type(&mut self, list: &Expr, what: &str) -> Checked<Type> {
        list.ty.item().cloned().ok_or_else(|| {
            let error = mismatch(list, &format!("{what} needs a list or a grid"));
            self.reporter.report(match list.ty {
                Type::Int => error.help(format!("to count, write `range({})`", list.span.text())),
                _ => error,
            })
        })
    }

    pub fn condition(&mut self, syntax: &Syntax) -> Checked<Expr> {
        let condition = self.expression(syntax)?;
        let (error, text) = match condition.ty {
            Type::Bool => return Ok(condition),
            _ => (mismatch(&condition, "a condition must be a boolean"), syntax.span.text()),
        };
        // A comparison would take in only the last branch.
        let is_choice = matches!(condition.kind, Kind::If(_));
        let text = if is_choice { format!("({text})") } else { text.to_owned() };
        self.fail(match condition.ty {
            Type::Set(_) | Type::Map(_) => error.help(format!("write `len({text}) > 0`")),
            Type::List(_) | Type::Grid(_) => {
                error.help("use `any(...)`, `all(...)` or `len(...) > 0`")
            }
            _ if condition.ty.is_number() => error.help(format!("compare it: `{text} != 0`")),
            _ => error.help(format!("compare it: `{text} == ...`")),
        })
    }

    pub fn number(&mut self, syntax: &Syntax, what: &str) -> Checked<Expr> {
        let number = self.expression(syntax)?;
        match number.ty {
            Type::Bool => Ok(self.convert(&number, &Type::Int)),
            Type::Extended => Ok(self.convert(&number, &Type::Float)),
            _ if number.ty.is_number() => Ok(number),
            _ => self.fail(mismatch(&number, &format!("{what} must be a number"))),
        }
    }

    pub fn integer(&mut self, value: &Expr, what: &str) -> Checked<Expr> {
        if value.ty.is_whole() {
            return Ok(self.convert(value, &Type::Int));
        }
        self.fail(not_an_integer(value, what))
    }

    /// Converts the items to the one type that holds them all.
    pub(super) fn unify(&mut self, items: &[Expr], what: &str) -> Checked<(Type, Vec<Expr>)> {
        let mut ty = Type::Nothing;
        for item in items {
            let Some(joined) = ty.join(&item.ty) else {
                return self.fail(disagreement(&format!("{what} differ in type"), item, &items[0]));
            };
            ty = joined;
        }
        let items = items.iter().map(|item| self.convert(item, &ty)).collect();
        Ok((ty, items))
    }

    /// `to` must be a type that the value's own joins with.
    pub fn convert(&mut self, value: &Expr, to: &Type) -> Expr {
        match (&value.ty, to) {
            (from, to) if from == to => Arc::clone(value),
            (Type::List(from), Type::List(item)) if **from != Type::Nothing && !from.is_cell() => {
                let (slot, local) = self.local(Type::clone(from), value.stage, &value.span);
                let clauses = vec![Clause::For { slot, source: Arc::clone(value) }];
                let item = self.convert(&local, item);
                let converted = Comprehension { clauses, item, is_generator: false };
                expr::branch(Kind::Comprehension(converted), to.clone(), &value.span)
            }
            (Type::Tuple(_), Type::Tuple(types)) => {
                let fields = types
                    .iter()
                    .enumerate()
                    .map(|(at, ty)| self.convert(&field(value, at, &value.span), ty));
                expr::branch(Kind::Apply(Op::MakeTuple, fields.collect()), to.clone(), &value.span)
            }
            (Type::Map(from), Type::Map(types)) if from[1] != types[1] => {
                let [keys, values] = keys_and_values(value);
                let values = self.convert(&values, &Type::list(types[1].clone()));
                expr::apply(Op::MakeMap, [&keys, &values], to.clone(), &value.span)
            }
            (from, _) if from.is_number() => {
                expr::apply(Op::Convert, [value], to.clone(), &value.span)
            }
            _ => expr::retyped(value, to),
        }
    }

    /// Refuses an expression that reads the state's contents.
    pub fn constant(&mut self, value: &Expr, what: &str) -> Checked<()> {
        if value.stage == Stage::Constant {
            return Ok(());
        }
        let reader = |node: &Expr| match node.kind {
            Kind::Call(..) | Kind::Apply(Op::Alias, _) => None,
            _ => node
                .kind
                .children()
                .into_iter()
                .find(|child| child.stage != Stage::Constant)
                .cloned(),
        };
        let mut culprit = Arc::clone(value);
        while let Some(inner) = reader(&culprit) {
            culprit = inner;
        }
        self.fail(
            Diagnostic::new(Code::NotConstant, format!("{what} cannot read the state's contents"))
                .at(&culprit.span, "this changes from state to state")
                .help(
                    "list every possibility here, such as `cells(board)`, and choose with `when`",
                ),
        )
    }
}
