//! Syntax to the typed tree. An error is reported once, and what depends on it stays quiet.

mod builtins;
mod lists;
mod names;
mod operators;
mod statements;

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;

pub use builtins::ORTHOGONAL;
pub use names::{Definition, Meaning};

use names::Global;

use super::expr::{self, Clause, Comprehension, Expr, Function, Kind, Op, Stage};
use super::parser::too_deep;
use super::syntax::{self, Form, Name, Syntax};
use super::types::Type;
use super::value::{Symbol, Symbols, Value};
use crate::source::wording::grouped;
use crate::source::{Code, Diagnostic, Reported, Reporter, Span, limits};

const ONE_WORD: &str =
    "a `start` such as \"left\" is a list of letters, unless the variable's `values` has that word";

pub type Checked<T> = Result<T, Reported>;

/// A definition's name, and what is known of each argument.
type Signature = (String, Vec<(Type, Stage)>);

#[derive(Default)]
pub struct Checker {
    pub reporter: Reporter,
    pub symbols: Symbols,
    /// A variable that was used before its type was known. The check that met it has failed
    /// without a report, and should be tried again once the type is there.
    pub awaited: Option<(usize, Span)>,
    /// Symbols that were compared with a cell of a variable.
    pub compared: Vec<(usize, Symbol, Span)>,
    globals: IndexMap<String, Global>,
    instances: HashMap<Signature, Checked<Arc<Function>>>,
    /// The definitions being checked, outermost first.
    active: Vec<Name>,
    scope: Scope,
    depth: usize,
    function_count: usize,
}

#[derive(Default)]
pub struct Scope {
    names: Vec<(String, Checked<Expr>)>,
    slots: usize,
    /// Inside a built-in function, the file's names hide nothing.
    is_builtin: bool,
}

impl Checker {
    pub fn fail<T>(&mut self, error: Diagnostic) -> Checked<T> {
        Err(self.reporter.report(error))
    }

    pub fn enter_frame(&mut self) -> Scope {
        std::mem::take(&mut self.scope)
    }

    /// Goes back to the `outer` scope, and gives the size of the frame that ends.
    pub fn leave_frame(&mut self, outer: Scope) -> usize {
        std::mem::replace(&mut self.scope, outer).slots
    }

    pub fn frame_size(&self) -> usize {
        self.scope.slots
    }

    fn in_frame<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> (T, usize) {
        let outer = self.enter_frame();
        (check(self), self.leave_frame(outer))
    }

    pub fn function(
        &mut self,
        check: impl FnOnce(&mut Self) -> Checked<Expr>,
    ) -> Checked<Arc<Function>> {
        let (body, slots) = self.in_frame(check);
        Ok(self.close(body?, slots, false))
    }

    fn close(&mut self, body: Expr, slots: usize, is_definition: bool) -> Arc<Function> {
        self.function_count += 1;
        Arc::new(Function { id: self.function_count, body, slots, is_definition })
    }

    /// Makes `name` stand for `value` until the enclosing scope ends.
    pub fn bind(&mut self, name: &str, value: Checked<Expr>) {
        self.scope.names.push((name.to_owned(), value));
    }

    pub fn bound(&self, name: &str) -> Option<&Checked<Expr>> {
        self.scope.names.iter().rfind(|(bound, _)| bound == name).map(|(_, value)| value)
    }

    /// A new slot in the frame, and the expression that reads it.
    pub fn local(&mut self, ty: Type, stage: Stage, span: &Span) -> (usize, Expr) {
        let slot = self.scope.slots;
        self.scope.slots += 1;
        (slot, expr::leaf(Kind::Local(slot), ty, stage, span))
    }

    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let names = self.scope.names.len();
        let checked = check(self);
        self.scope.names.truncate(names);
        checked
    }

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
        if checked.height > MAX_HEIGHT {
            return self.fail(too_deep(&syntax.span));
        }
        if checked.size > limits::EXPRESSION_SIZE {
            let limit = grouped(limits::EXPRESSION_SIZE);
            let message = format!("an expression has a limit of {limit} operations");
            let label = "this is larger, with its functions and `let`s written out";
            return self.fail(Diagnostic::new(Code::Limit, message).at(&syntax.span, label));
        }
        Ok(checked)
    }

    /// Checks every one, even after an error.
    fn expressions(&mut self, all: &[Syntax]) -> Checked<Vec<Expr>> {
        let checked: Vec<_> = all.iter().map(|syntax| self.expression(syntax)).collect();
        checked.into_iter().collect()
    }

    fn form(&mut self, syntax: &Syntax) -> Checked<Expr> {
        let span = &syntax.span;
        match &syntax.form {
            Form::Integer(value) => Ok(expr::integer(*value, span)),
            Form::Boolean(value) => Ok(expr::boolean(*value, span)),
            Form::Float(value) => Ok(expr::constant(Value::Float(*value), Type::Float, span)),
            Form::Symbol(name) => {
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
            Form::Pair(pair) => {
                let [row, col] = pair.each_ref().map(|part| {
                    let part = self.expression(part)?;
                    self.integer(&part, "a cell's row or column")
                });
                Ok(expr::apply(Op::MakeCell, [&row?, &col?], Type::Cell, span))
            }
            Form::List(items) => {
                let items = self.expressions(items)?;
                let (ty, items) = self.unify(&items, "the items of a list")?;
                Ok(expr::branch(Kind::Apply(Op::MakeList, items), Type::list(ty), span))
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
                let indices = self.slice_indices(&list, bounds, span)?;
                self.derived("[a[i] for i in b]", &[&list, &indices], span)
            }
            Form::Field(base, field) => {
                let base = self.expression(base)?;
                self.field(&base, field, span)
            }
        }
    }

    fn comprehension(
        &mut self,
        item: &Syntax,
        clauses: &[syntax::Clause],
        is_generator: bool,
        span: &Span,
    ) -> Checked<Expr> {
        let Some(clauses) = self.clauses(clauses).transpose() else {
            return Ok(expr::constant(Value::list(Vec::new()), Type::list(Type::Nothing), span));
        };
        let item = self.expression(item)?;
        let ty = Type::list(item.ty.clone());
        let comprehension = Comprehension { clauses: clauses?, item, is_generator };
        Ok(expr::branch(Kind::Comprehension(comprehension), ty, span))
    }

    /// Checks clauses and binds their names. `None` if one loops over `[]`, so that its name
    /// has no type and nothing after it can run.
    pub fn clauses(&mut self, clauses: &[syntax::Clause]) -> Checked<Option<Vec<Clause>>> {
        let mut checked = Vec::new();
        for clause in clauses {
            checked.push(match clause {
                syntax::Clause::If(condition) => self.condition(condition).map(Clause::If),
                syntax::Clause::Unpack(names, source) => self.loop_over_pairs(names, source),
                syntax::Clause::For(name, source) => match self.expression(source) {
                    Ok(source) if source.ty.item() == Some(&Type::Nothing) => return Ok(None),
                    source => self.loop_over(name, source),
                },
            });
        }
        checked.into_iter().collect::<Checked<_>>().map(Some)
    }

    pub fn loop_over(&mut self, name: &Name, source: Checked<Expr>) -> Checked<Clause> {
        let bound = source.and_then(|source| self.unnamed_loop(source, &name.span));
        self.bind(&name.text, bound.clone().map(|(_, local)| local));
        bound.map(|(clause, _)| clause)
    }

    /// A loop, and the expression that reads its item.
    pub fn unnamed_loop(&mut self, source: Expr, span: &Span) -> Checked<(Clause, Expr)> {
        let item = self.item_type(&source, "a loop")?;
        let stage = if source.stage == Stage::Constant { source.stage } else { Stage::Varying };
        let (slot, local) = self.local(item, stage, span);
        Ok((Clause::For { slot, source }, local))
    }

    fn item_type(&mut self, list: &Expr, what: &str) -> Checked<Type> {
        list.ty.item().cloned().ok_or_else(|| {
            let error = mismatch(list, &format!("{what} needs a list or a grid"));
            self.reporter.report(match list.ty {
                Type::Int => error.help(format!("to count, write `range({})`", list.span.text())),
                Type::Cell => error.help("a pair is always a cell; write a list, `[a, b]`"),
                Type::Symbol => error.help("write a list of symbols, as in `['A', 'B']`"),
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
        self.fail(match condition.ty {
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
    fn unify(&mut self, items: &[Expr], what: &str) -> Checked<(Type, Vec<Expr>)> {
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

pub fn mismatch(value: &Expr, message: &str) -> Diagnostic {
    Diagnostic::new(Code::Type, message).at(&value.span, format!("this is {}", value.ty))
}

fn not_an_integer(value: &Expr, what: &str) -> Diagnostic {
    let error = mismatch(value, &format!("{what} must be an integer"));
    match value.ty {
        Type::Float => error.help("`/` gives a float; `//` divides integers"),
        _ => error,
    }
}

fn disagreement(message: &str, value: &Expr, other: &Expr) -> Diagnostic {
    let error = mismatch(value, message).at(&other.span, format!("this is {}", other.ty));
    let quotable = [(value, other), (other, value)].into_iter().find(|(number, symbol)| {
        *number.ty.of_cell() == Type::Int && *symbol.ty.of_cell() == Type::Symbol
    });
    match quotable.map(|(number, symbol)| (&number.kind, &symbol.kind)) {
        Some((Kind::Constant(Value::Int(number)), _)) => error.help(format!(
            "if a board has any cell that is not an integer, all its cells are symbols: \
             write `'{number}'`"
        )),
        Some((_, Kind::Constant(Value::Symbol(_)))) => {
            error.help("a board of digits holds integers, which are written without quotes")
        }
        _ => error,
    }
}
