//! The plain evaluator of expressions. It favours being evidently right over being fast.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use super::memo::Memo;
use super::numbers::{combine, convert, less};
use crate::lang::expr::{Clause, Comprehension, Expr, Function, Kind, Node, Reducer};
use crate::lang::syntax::Operator;
use crate::lang::value::{Items, Symbols, Value};
use crate::search::stop::Stop;
use crate::source::wording::grouped;
use crate::source::{Code, Diagnostic, Span, limits};

pub type Evaluated<T> = Result<T, Diagnostic>;
/// Whether a loop goes on.
pub type Flow = Evaluated<ControlFlow<()>>;
pub const GO_ON: Flow = Ok(ControlFlow::Continue(()));

const REMEMBERED_CALLS: usize = 4096;
/// A function's id, and its arguments.
type CallKey = (usize, [i64; 2]);
/// The results of some calls, in one state.
pub type Calls = FxHashMap<CallKey, Value>;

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

/// The steps between two looks at the clock. An ordinary evaluation ends before the first.
const STEPS_PER_LOOK: usize = 1 << 16;

/// Evaluates expressions on one state.
pub struct Evaluator<'a> {
    pub symbols: &'a Symbols,
    state: &'a [Value],
    pub(super) memo: &'a mut Memo,
    pub(super) calls: Calls,
    steps_left: u64,
    stop: Option<&'a Stop>,
    steps_since_look: usize,
}

pub fn frame(size: usize) -> Vec<Value> {
    vec![Value::Bool(false); size]
}

impl<'a> Evaluator<'a> {
    pub fn new(symbols: &'a Symbols, state: &'a [Value], memo: &'a mut Memo) -> Self {
        Evaluator {
            symbols,
            state,
            memo,
            calls: Calls::default(),
            steps_left: limits::LOOP_STEPS,
            stop: None,
            steps_since_look: 0,
        }
    }

    pub fn until(self, stop: &'a Stop) -> Self {
        Evaluator { stop: Some(stop), ..self }
    }

    pub fn run(&mut self, function: &Function, mut arguments: Vec<Value>) -> Evaluated<Value> {
        arguments.resize(function.slots, Value::Bool(false));
        self.eval(&function.body, &mut arguments)
    }

    #[inline]
    pub fn eval(&mut self, node: &Node, frame: &mut [Value]) -> Evaluated<Value> {
        match &node.known {
            Some(known) => self.once(known, node, frame),
            None => self.work_out(node, frame),
        }
    }

    fn once(
        &mut self,
        known: &OnceLock<Value>,
        node: &Node,
        frame: &mut [Value],
    ) -> Evaluated<Value> {
        if let Some(known) = known.get() {
            return Ok(known.clone());
        }
        let value = self.work_out(node, frame)?;
        Ok(known.get_or_init(|| value).clone())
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
            Kind::Apply(op, operands) => match &operands[..] {
                [a] if !op.is_variadic() => {
                    let made = self.make(a, frame)?;
                    self.unary(*op, operand(&made, a, self.state, frame), node)
                }
                [a, b] if !op.is_variadic() => {
                    let made_a = self.make(a, frame)?;
                    let made_b = self.make(b, frame)?;
                    let a = operand(&made_a, a, self.state, frame);
                    self.binary(*op, a, operand(&made_b, b, self.state, frame), node, operands)
                }
                _ => self.apply_to_all(node, operands, frame),
            },
            Kind::Comprehension(comprehension) => self.collect(comprehension, node, frame),
            Kind::Reduce { reducer, list, default } => {
                let default =
                    default.as_ref().map(|default| self.eval(default, frame)).transpose()?;
                self.reduce(*reducer, list, node, frame)?
                    .or(default)
                    .ok_or_else(|| empty(node, list))
            }
        }
    }

    #[inline(never)]
    fn collect(
        &mut self,
        Comprehension { clauses, item, .. }: &Comprehension,
        node: &Node,
        frame: &mut [Value],
    ) -> Evaluated<Value> {
        let mut items = Vec::new();
        self.each(clauses, frame, &mut |evaluator, frame| {
            check_length(items.len() + 1, &node.span)?;
            items.push(evaluator.eval(item, frame)?);
            GO_ON
        })
        .map(|_| Value::list(items))
    }

    /// Evaluates an operand, unless it is [`stored`] and can be read where it lies.
    #[inline(always)]
    fn make(&mut self, node: &Node, frame: &mut [Value]) -> Evaluated<Option<Value>> {
        match node.kind {
            Kind::Constant(_) | Kind::Local(_) | Kind::Variable(_) => Ok(None),
            _ => self.eval(node, frame).map(Some),
        }
    }

    #[inline(never)]
    fn apply_to_all(&mut self, node: &Node, all: &[Expr], frame: &mut [Value]) -> Evaluated<Value> {
        let values = all.iter().map(|expr| self.eval(expr, frame)).collect::<Evaluated<_>>()?;
        self.apply(node, values)
    }

    #[inline(never)]
    fn call(
        &mut self,
        node: &Node,
        function: &Function,
        arguments: &[Expr],
        frame: &mut [Value],
    ) -> Evaluated<Value> {
        let mut values = SmallVec::<[Value; 4]>::with_capacity(function.slots);
        for argument in arguments {
            values.push(self.eval(argument, frame)?);
        }
        let key = call_key(function, &values);
        if let Some(known) = key.and_then(|key| self.calls.get(&key)) {
            return Ok(known.clone());
        }
        values.extend((values.len()..function.slots).map(|_| Value::Bool(false)));
        let result = self.eval(&function.body, &mut values).map_err(|fault| {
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
        self.heed_stop(steps.min(STEPS_PER_LOOK), span)
    }

    /// Counts work that has been done, and fails if the run must stop.
    #[inline]
    pub fn heed_stop(&mut self, steps: usize, span: &Span) -> Evaluated<()> {
        self.steps_since_look += steps;
        if self.steps_since_look < STEPS_PER_LOOK {
            return Ok(());
        }
        self.steps_since_look = 0;
        match self.stop.is_some_and(Stop::is_due) {
            true => {
                Err(Diagnostic::new(Code::Limit, "the run was stopped")
                    .at(span, "in working this out"))
            }
            false => Ok(()),
        }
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
            self.heed_stop(1, &list.span)?;
            if visit(self, frame, item)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        GO_ON
    }

    /// `None` if there is no item to choose.
    #[inline(never)]
    fn reduce(
        &mut self,
        reducer: Reducer,
        list: &Node,
        node: &Node,
        frame: &mut [Value],
    ) -> Evaluated<Option<Value>> {
        let stops_early = matches!(reducer, Reducer::Any | Reducer::All | Reducer::First);
        let mut result = match reducer {
            Reducer::Sum => Some(convert(Value::Int(0), node)?),
            Reducer::Product => Some(convert(Value::Int(1), node)?),
            Reducer::First => None,
            _ => stops_early.then_some(Value::Bool(reducer == Reducer::All)),
        };
        let mut chosen = None;
        let mut take = |item: Value, argument: Option<&Value>| -> Flow {
            let is_better = match (reducer, &result) {
                (Reducer::Sum | Reducer::Product, Some(so_far)) => {
                    let is_sum = reducer == Reducer::Sum;
                    let operator = if is_sum { Operator::Add } else { Operator::Multiply };
                    result = Some(combine(operator, so_far, &item, &node.ty, &node.span)?);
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
            Reducer::First if !node.ty.is_number() => Ok(result),
            _ => result.map(|result| convert(result, node)).transpose(),
        }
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

#[inline(always)]
fn operand<'v>(
    made: &'v Option<Value>,
    node: &'v Node,
    state: &'v [Value],
    frame: &'v [Value],
) -> &'v Value {
    match made {
        Some(made) => made,
        None => stored(node, state, frame),
    }
}

fn empty(node: &Node, list: &Node) -> Diagnostic {
    let error = Diagnostic::new(Code::NothingFound, "there is nothing to choose from")
        .at(&list.span, "this is empty");
    match node.kind {
        Kind::Reduce { reducer: Reducer::Min | Reducer::Max, .. } => {
            error.help("say what to give then, as in `min((...), default=0)`")
        }
        Kind::Reduce { reducer: Reducer::First, .. } => {
            error.help("say what to give then, as in `next((...), 0)`")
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

pub(super) fn check_length(length: usize, span: &Span) -> Evaluated<()> {
    if length <= limits::LIST_ITEMS {
        return Ok(());
    }
    let message = format!("a list has a limit of {} items", grouped(limits::LIST_ITEMS));
    Err(Diagnostic::new(Code::Limit, message).at(span, "this one is longer"))
}
