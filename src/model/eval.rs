//! The plain evaluator of expressions. It favours being evidently right over being fast.

use std::ops::ControlFlow;
use std::sync::Arc;

use foldhash::HashMap;

use super::arithmetic::{self, Fault};
use super::numbers::{arithmetic_fault, combine, convert, less};
use crate::lang::expr::{Clause, Comprehension, Expr, Function, Kind, Node, Op, Reducer};
use crate::lang::syntax::Operator;
use crate::lang::types::Type;
use crate::lang::value::{Items, Seq, Symbols, Value};
use crate::source::wording::grouped;
use crate::source::{Code, Diagnostic, Span, limits};

pub type Evaluated<T> = Result<T, Diagnostic>;
/// Whether a loop goes on.
pub type Flow = Evaluated<ControlFlow<()>>;
pub const GO_ON: Flow = Ok(ControlFlow::Continue(()));

const REMEMBERED_CALLS: usize = 4096;
/// A function's id, and its arguments.
type CallKey = (usize, [i64; 2]);

/// `None` unless the call is worth remembering.
fn call_key(function: &Function, arguments: &[Value]) -> Option<CallKey> {
    const SMALL_BODY: usize = 16;
    let key = match *arguments {
        [] => [0, 0],
        _ if function.body.size <= SMALL_BODY => return None,
        [Value::Int(a)] => [a, 0],
        [Value::Int(a), Value::Int(b)] | [Value::Cell(a, b)] => [a, b],
        _ => return None,
    };
    Some((function.id, key))
}

/// Values that are worked out once, by the id of their expression.
pub type Memo = HashMap<usize, Value>;

/// Evaluates expressions on one state.
pub struct Evaluator<'a> {
    pub symbols: &'a Symbols,
    state: &'a [Value],
    /// Expressions that are the same in every state.
    constants: &'a mut Memo,
    calls: HashMap<CallKey, Value>,
    steps_left: u64,
}

pub fn frame(size: usize) -> Vec<Value> {
    vec![Value::Bool(false); size]
}

impl<'a> Evaluator<'a> {
    pub fn new(symbols: &'a Symbols, state: &'a [Value], constants: &'a mut Memo) -> Self {
        Evaluator {
            symbols,
            state,
            constants,
            calls: HashMap::default(),
            steps_left: limits::LOOP_STEPS,
        }
    }

    pub fn run(&mut self, function: &Function, mut arguments: Vec<Value>) -> Evaluated<Value> {
        arguments.resize(function.slots, Value::Bool(false));
        self.eval(&function.body, &mut arguments)
    }

    pub fn eval(&mut self, node: &Node, frame: &mut [Value]) -> Evaluated<Value> {
        if !node.is_closed() {
            return self.work_out(node, frame);
        }
        if let Some(known) = self.constants.get(&node.id) {
            return Ok(known.clone());
        }
        let value = self.work_out(node, frame)?;
        self.constants.insert(node.id, value.clone());
        Ok(value)
    }

    fn work_out(&mut self, node: &Node, frame: &mut [Value]) -> Evaluated<Value> {
        match &node.kind {
            Kind::Constant(_) | Kind::Local(_) | Kind::Variable(_) => {
                Ok(stored(node, self.state, frame).clone())
            }
            Kind::Call(function, arguments) => self.call(node, function, arguments, frame),
            Kind::If([condition, yes, no]) => {
                let chosen = if self.eval(condition, frame)?.is_true() { yes } else { no };
                self.eval(chosen, frame)
            }
            Kind::Apply(op, operands) => match (op, &operands[..]) {
                (Op::MakeList, _) => self.eval_all(operands, frame).map(Value::list),
                (&Op::Routine(routine), _) => {
                    let arguments = self.eval_all(operands, frame)?;
                    self.routine(routine, &arguments, node)
                }
                (Op::Range, _) => range(&self.eval_all(operands, frame)?, &node.span),
                (_, [a]) => {
                    let made = self.make(a, frame)?;
                    self.unary(
                        *op,
                        made.as_ref().unwrap_or_else(|| stored(a, self.state, frame)),
                        node,
                    )
                }
                _ => {
                    let made = [self.make(&operands[0], frame)?, self.make(&operands[1], frame)?];
                    let value = |at: usize| {
                        made[at]
                            .as_ref()
                            .unwrap_or_else(|| stored(&operands[at], self.state, frame))
                    };
                    self.binary(*op, value(0), value(1), node, operands)
                }
            },
            Kind::Comprehension(Comprehension { clauses, item, .. }) => {
                let mut items = Vec::new();
                self.each(clauses, frame, &mut |evaluator, frame| {
                    check_length(items.len() + 1, &node.span)?;
                    items.push(evaluator.eval(item, frame)?);
                    GO_ON
                })
                .map(|_| Value::list(items))
            }
            Kind::Reduce { reducer, list, default } => {
                let default =
                    default.as_ref().map(|default| self.eval(default, frame)).transpose()?;
                self.reduce(*reducer, list, node, frame)?
                    .or(default)
                    .ok_or_else(|| empty(node, list))
            }
        }
    }

    /// Evaluates an operand, unless it is [`stored`] and can be read where it lies.
    #[inline(always)]
    fn make(&mut self, node: &Node, frame: &mut [Value]) -> Evaluated<Option<Value>> {
        match node.kind {
            Kind::Constant(_) | Kind::Local(_) | Kind::Variable(_) => Ok(None),
            _ => self.eval(node, frame).map(Some),
        }
    }

    fn eval_all(&mut self, all: &[Expr], frame: &mut [Value]) -> Evaluated<Vec<Value>> {
        all.iter().map(|expr| self.eval(expr, frame)).collect()
    }

    fn call(
        &mut self,
        node: &Node,
        function: &Function,
        arguments: &[Expr],
        frame: &mut [Value],
    ) -> Evaluated<Value> {
        let mut values = Vec::with_capacity(function.slots);
        for argument in arguments {
            values.push(self.eval(argument, frame)?);
        }
        let key = call_key(function, &values);
        if let Some(known) = key.and_then(|key| self.calls.get(&key)) {
            return Ok(known.clone());
        }
        let result = self.run(function, values).map_err(|fault| {
            let is_shown = function.is_definition && fault.label_count() < 3;
            if is_shown { fault.at(&node.span, "used here") } else { fault }
        })?;
        if let Some(key) =
            key.filter(|_| arguments.is_empty() || self.calls.len() < REMEMBERED_CALLS)
        {
            self.calls.insert(key, result.clone());
        }
        Ok(result)
    }

    /// Pays for a loop before it starts, so that one that is far too long is refused at once.
    pub(super) fn spend(&mut self, steps: usize, span: &Span) -> Evaluated<()> {
        self.steps_left = self.steps_left.checked_sub(steps as u64).ok_or_else(|| {
            let limit = grouped(limits::LOOP_STEPS);
            Diagnostic::new(
                Code::Limit,
                format!("loops have a limit of {limit} steps for one state"),
            )
            .at(span, format!("this loop of {} goes past it", grouped(steps)))
        })?;
        Ok(())
    }

    /// Calls `visit` with each combination that the clauses let through.
    pub fn each(
        &mut self,
        clauses: &[Clause],
        frame: &mut [Value],
        visit: &mut dyn FnMut(&mut Self, &mut [Value]) -> Flow,
    ) -> Flow {
        match clauses.split_first() {
            None => visit(self, frame),
            Some((Clause::If(condition), rest)) if self.eval(condition, frame)?.is_true() => {
                self.each(rest, frame, visit)
            }
            Some((Clause::If(_), _)) => GO_ON,
            Some((Clause::For { slot, source }, rest)) => {
                self.each_item(source, frame, &mut |evaluator, frame, item| {
                    frame[*slot] = item;
                    evaluator.each(rest, frame, visit)
                })
            }
        }
    }

    fn each_item(
        &mut self,
        list: &Node,
        frame: &mut [Value],
        visit: &mut dyn FnMut(&mut Self, &mut [Value], Value) -> Flow,
    ) -> Flow {
        let items = self.eval(list, frame)?;
        self.spend(items.as_seq().len(), &list.span)?;
        for item in items.as_seq().iter() {
            if visit(self, frame, item)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        GO_ON
    }

    /// `None` if there is no item to choose.
    fn reduce(
        &mut self,
        reducer: Reducer,
        list: &Node,
        node: &Node,
        frame: &mut [Value],
    ) -> Evaluated<Option<Value>> {
        let stops_early = matches!(reducer, Reducer::Any | Reducer::All);
        let mut result = match reducer {
            Reducer::Sum => Some(convert(Value::Int(0), node)?),
            _ => stops_early.then_some(Value::Bool(reducer == Reducer::All)),
        };
        let mut chosen = None;
        let mut take = |item: Value, argument: Option<&Value>| -> Flow {
            let is_better = match (reducer, &result) {
                (Reducer::Sum, Some(sum)) => {
                    result = Some(combine(Operator::Add, sum, &item, &node.ty, &node.span)?);
                    return GO_ON;
                }
                (_, None) => true,
                (Reducer::All | Reducer::Min | Reducer::ArgMin, Some(best)) => less(&item, best),
                (_, Some(best)) => less(best, &item),
            };
            if is_better {
                (result, chosen) = (Some(item), argument.cloned());
            }
            if is_better && stops_early { Ok(ControlFlow::Break(())) } else { GO_ON }
        };
        let _stopped = match &list.kind {
            Kind::Comprehension(Comprehension { clauses, item, is_generator })
                if *is_generator || !stops_early =>
            {
                self.each(clauses, frame, &mut |evaluator, frame| {
                    let item = evaluator.eval(item, frame)?;
                    match clauses[0] {
                        Clause::For { slot, .. } => take(item, Some(&frame[slot])),
                        Clause::If(_) => take(item, None),
                    }
                })?
            }
            _ => self.each_item(list, frame, &mut |_, _, item| take(item, None))?,
        };
        match reducer {
            Reducer::ArgMin | Reducer::ArgMax => Ok(chosen),
            _ => result.map(|result| convert(result, node)).transpose(),
        }
    }

    fn unary(&mut self, op: Op, a: &Value, node: &Node) -> Evaluated<Value> {
        let fault = |fault| arithmetic_fault(fault, &node.span, "here".into());
        let whole = |result: Option<i64>| result.ok_or_else(|| fault(Fault::Overflow));
        Ok(match (op, a) {
            (Op::Alias, _) => a.clone(),
            (Op::Convert, _) => convert(a.clone(), node)?,
            (Op::RequireScore, _) if !a.is_true() => {
                return Err(Diagnostic::new(
                    Code::Overflow,
                    "overflow: a move's score is beyond a billion",
                )
                .at(&node.span, "this"));
            }
            (Op::RequireShape | Op::RequireScore, _) if a.is_true() => a.clone(),
            (Op::RequireShape, _) => {
                return Err(Diagnostic::new(
                    Code::Shape,
                    "a variable keeps the shape of its start",
                )
                .at(&node.span, "this assigns a value of another size"));
            }
            (Op::Not, _) => Value::Bool(!a.is_true()),
            (Op::Negate, &Value::Float(a)) => Value::Float(-a),
            (Op::Negate, &Value::Cell(row, col)) => {
                Value::Cell(whole(row.checked_neg())?, whole(col.checked_neg())?)
            }
            (Op::Negate, _) => Value::Int(whole(a.int().checked_neg())?),
            (Op::Abs, &Value::Float(a)) => Value::Float(a.abs()),
            (Op::Abs, _) => Value::Int(whole(a.int().checked_abs())?),
            (Op::Popcount, _) => Value::Int(a.int().unsigned_abs().count_ones().into()),
            (Op::Sqrt, _) if a.float() < 0.0 => return Err(fault(Fault::NotANumber)),
            (Op::Sqrt, _) => Value::Float(a.float().sqrt()),
            (Op::Rank, &Value::Symbol(symbol)) => Value::Int(self.symbols.rank(symbol)),
            (Op::Row, _) => Value::Int(a.cell().0),
            (Op::Col, _) => Value::Int(a.cell().1),
            (Op::Rows, _) => Value::Int(a.as_seq().size().0 as i64),
            (Op::Cols, _) => Value::Int(a.as_seq().size().1 as i64),
            (Op::Cells, _) => {
                let (rows, cols) = a.as_seq().size();
                Value::seq(Items::Cells { rows, cols }, None)
            }
            _ => unreachable!("{op:?} does not take one operand"),
        })
    }

    fn binary(
        &mut self,
        op: Op,
        a: &Value,
        b: &Value,
        node: &Node,
        operands: &[Expr],
    ) -> Evaluated<Value> {
        Ok(match op {
            Op::Binary(_) if node.ty.item().is_some() => {
                let (a, b) = (a.as_seq(), b.as_seq());
                check_length(a.len().saturating_add(b.len()), &node.span)?;
                self.spend(a.len() + b.len(), &node.span)?;
                Value::list(a.iter().chain(b.iter()).collect())
            }
            Op::Binary(operator) => combine(operator, a, b, &node.ty, &node.span)?,
            Op::Equal => Value::Bool(a == b),
            Op::Less => Value::Bool(less(a, b)),
            Op::Inside => Value::Bool(a.as_seq().position(b).is_some()),
            Op::MakeCell => Value::Cell(a.int(), b.int()),
            Op::Index => a.as_seq().get(self.position(a.as_seq(), b, &node.span)?),
            Op::GridRow => {
                let (grid, cols) = (a.as_seq(), a.as_seq().size().1);
                let first = self.position(grid, &Value::Cell(b.int(), 0), &node.span)?;
                Value::list((first..first + cols).map(|position| grid.get(position)).collect())
            }
            Op::Contains => Value::Bool(self.search(a.as_seq(), b, &node.span)?.is_some()),
            Op::Find => match self.search(a.as_seq(), b, &node.span)? {
                Some(position) => a.as_seq().place(position),
                None => {
                    let wanted = self.symbols.show(b, &operands[1].ty);
                    return Err(Diagnostic::new(Code::NothingFound, "`find` found nothing")
                        .at(&node.span, format!("there is no `{wanted}` in it"))
                        .help("test with `in` first"));
                }
            },
            _ => unreachable!("{op:?} does not take two operands"),
        })
    }

    fn search(&mut self, list: &Seq, wanted: &Value, span: &Span) -> Evaluated<Option<usize>> {
        Ok(match list.items {
            Items::Range { first, step, len } => {
                let (offset, step) =
                    (i128::from(wanted.int()) - i128::from(first), i128::from(step));
                usize::try_from(offset / step).ok().filter(|&at| offset % step == 0 && at < len)
            }
            Items::Cells { rows, cols } => {
                let within = |part, count| usize::try_from(part).ok().filter(|&part| part < count);
                let (row, col) = wanted.cell();
                within(row, rows).zip(within(col, cols)).map(|(row, col)| row * cols + col)
            }
            _ => {
                let position = list.iter().position(|item| item == *wanted);
                self.spend(position.unwrap_or(list.len()), span)?;
                position
            }
        })
    }

    pub fn position(&self, seq: &Arc<Seq>, place: &Value, span: &Span) -> Evaluated<usize> {
        seq.position(place).ok_or_else(|| {
            let (shown, (rows, cols)) = (self.symbols.show(place, &Type::Cell), seq.size());
            let (label, help) = match (seq.cols, place) {
                (Some(_), _) => (
                    format!("{shown} is outside this {rows} by {cols} grid"),
                    "rows and columns count from 0; test with `inside(grid, p)` first",
                ),
                (None, Value::Int(..0)) => (
                    format!("the index is {shown}"),
                    "a negative index does not count from the end; write `xs[len(xs) - 1]`",
                ),
                (None, _) => (
                    format!("the index is {shown}, and the length is {cols}"),
                    "indices count from 0; test with `inside(list, i)` first",
                ),
            };
            Diagnostic::new(Code::OutOfBounds, "an index is out of bounds")
                .at(span, label)
                .help(help)
        })
    }
}

#[inline(always)]
fn stored<'v>(node: &'v Node, state: &'v [Value], frame: &'v [Value]) -> &'v Value {
    match &node.kind {
        Kind::Constant(value) => value,
        Kind::Local(slot) => &frame[*slot],
        Kind::Variable(index) => &state[*index],
        _ => unreachable!("only leaves are stored"),
    }
}

fn range(bounds: &[Value], span: &Span) -> Evaluated<Value> {
    let [first, stop, step] = [0, 1, 2].map(|index| bounds[index].int());
    if step == 0 {
        let error = Diagnostic::new(Code::Arithmetic, "a range cannot have a step of zero");
        return Err(error.at(span, "here"));
    }
    let len = arithmetic::range_length(first, stop, step)
        .map_err(|fault| arithmetic_fault(fault, span, "this range is too long".into()))?;
    Ok(Value::seq(Items::Range { first, step, len: len as usize }, None))
}

fn empty(node: &Node, list: &Node) -> Diagnostic {
    let error = Diagnostic::new(Code::NothingFound, "there is nothing to choose from")
        .at(&list.span, "this is empty");
    match node.kind {
        Kind::Reduce { reducer: Reducer::Min | Reducer::Max, .. } => {
            error.help("say what to give then, as in `min((...), default=0)`")
        }
        _ => error.help("test with `any(...)` first"),
    }
}

/// A range takes no room until it is written out.
pub fn check_printable(value: &Value, span: &Span) -> Evaluated<()> {
    fn size(value: &Value) -> usize {
        match value {
            Value::Seq(seq) if let Items::Values(items) = &seq.items => {
                let mut sums = items.iter().scan(0usize, |sum, item| {
                    *sum = sum.saturating_add(size(item));
                    Some(*sum)
                });
                sums.try_fold(1, |_, sum| (sum <= limits::LIST_ITEMS).then_some(sum))
                    .unwrap_or(usize::MAX)
            }
            Value::Seq(seq) => seq.len().max(1),
            _ => 1,
        }
    }
    check_length(size(value), span)
}

fn check_length(length: usize, span: &Span) -> Evaluated<()> {
    if length <= limits::LIST_ITEMS {
        return Ok(());
    }
    let message = format!("a list has a limit of {} items", grouped(limits::LIST_ITEMS));
    Err(Diagnostic::new(Code::Limit, message).at(span, "this one is longer"))
}
