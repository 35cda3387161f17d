//! One move of one rule, made on the plain evaluator.

use std::ops::ControlFlow;
use std::sync::Arc;

use smallvec::SmallVec;

use super::eval::{self, Evaluated, Evaluator, GO_ON};
use super::numbers::combine;
use super::operations::{full_list, not_an_item};
use super::{Model, Prefix, Rule, State, Variable};
use crate::lang::expr::{Resize, Statement, Write};
use crate::lang::types::Type;
use crate::lang::value::{Symbols, Value};
use crate::source::wording::listing;
use crate::source::{Code, Diagnostic, Span};

/// A cell that a move has written, and the statement that did it.
type Written<'a> = (usize, usize, &'a Span);

/// If the length of its list faults, a rule's first move says so.
pub fn moves_to_try(rule: &Rule, evaluator: &mut Evaluator, frame: &mut [Value]) -> usize {
    rule.prefix.as_ref().map_or(rule.move_count, |Prefix { length, stride }| {
        let length =
            evaluator.eval(length, frame).map_or(usize::MAX, |length| length.int() as usize);
        length.saturating_mul(*stride).min(rule.move_count)
    })
}

fn applies(rule: &Rule, evaluator: &mut Evaluator, frame: &mut [Value]) -> Evaluated<bool> {
    for condition in &rule.guard {
        if !evaluator.eval(condition, frame)?.is_true() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The numbers of a rule's moves whose conditions hold.
pub fn matches_of(rule: &Rule, evaluator: &mut Evaluator) -> Evaluated<Vec<usize>> {
    let (mut frame, mut found) = (eval::frame(rule.frame_size), Vec::new());
    for index in 0..moves_to_try(rule, evaluator, &mut frame) {
        evaluator.heed_stop(1, &rule.span)?;
        rule.bind(index, &mut frame);
        found.extend(applies(rule, evaluator, &mut frame)?.then_some(index));
    }
    Ok(found)
}

/// The cost and the new state, if the move applies, and changes something or need not.
pub fn try_move(
    model: &Model,
    rule: &Rule,
    state: &State,
    evaluator: &mut Evaluator,
    frame: &mut [Value],
) -> Evaluated<Option<(u64, State)>> {
    if !applies(rule, evaluator, frame)? {
        return Ok(None);
    }
    let (mut next, mut written) = (state.clone(), SmallVec::new());
    execute(model, &rule.statements, evaluator, frame, &mut next, &mut written)?;
    for &(variable, position, span) in written.iter().rev() {
        let (cell, variable) = (cell(&next[variable], position), &model.variables[variable]);
        if variable.domain.encode(&cell).is_none() {
            return Err(outside_values(&model.symbols, variable, position, &cell, span));
        }
    }
    if !rule.may_idle
        && written
            .iter()
            .all(|&(at, position, _)| cell(&next[at], position) == cell(&state[at], position))
    {
        return Ok(None);
    }
    let cost = evaluator.eval(&rule.cost, frame)?;
    match model.scale.cost(&cost) {
        Some(units) => Ok(Some((units, next))),
        None => Err(negative_cost(&cost, &rule.cost.span)),
    }
}

fn cell(value: &Value, position: usize) -> Value {
    match value {
        Value::Seq(seq) => seq.get(position),
        scalar => scalar.clone(),
    }
}

fn execute<'a>(
    model: &Model,
    statements: &'a [Statement],
    evaluator: &mut Evaluator,
    frame: &mut [Value],
    next: &mut State,
    written: &mut SmallVec<[Written<'a>; 8]>,
) -> Evaluated<()> {
    for statement in statements {
        match statement {
            Statement::Write(write) => written.push(perform(model, write, evaluator, frame, next)?),
            Statement::Block(header, body) => {
                let _: ControlFlow<()> = evaluator.each(
                    std::slice::from_ref(header),
                    frame,
                    &mut |evaluator, frame| {
                        execute(model, body, evaluator, frame, next, written).and(GO_ON)
                    },
                )?;
            }
        }
    }
    Ok(())
}

fn perform<'a>(
    model: &Model,
    write: &'a Write,
    evaluator: &mut Evaluator,
    frame: &mut [Value],
    next: &mut State,
) -> Evaluated<Written<'a>> {
    let target = &mut next[write.variable];
    let mut position = match &write.place {
        Some(place) => {
            let index = evaluator.eval(place, frame)?;
            evaluator.position(target.as_seq(), &index, &place.span)?
        }
        None => 0,
    };
    let mut value = evaluator.eval(&write.value, frame)?;
    let padding = model.variables[write.variable].padding.as_ref();
    if write.resize == Some(Resize::Keep) && Some(&cell(target, position)) == padding {
        return Err(Diagnostic::new(Code::NothingFound, "this item is no longer there")
            .at(&write.span, "an earlier statement has made the list shorter")
            .help("to add an item, use `append`"));
    }
    if let Some(operator) = write.update {
        value = combine(operator, &cell(target, position), &value, &write.ty, &write.span)?;
    }
    if let Some(resize) = write.resize {
        let (list, first) = (target.as_seq(), position);
        let capacity = list.size().1;
        let length =
            || (0..capacity).take_while(|at| Some(&list.get(first + at)) != padding).count();
        position += match resize {
            Resize::Append if length() == capacity => return Err(full_list(&write.span)),
            Resize::Append | Resize::Keep if Some(&value) == padding => {
                return Err(not_an_item(&write.span));
            }
            Resize::Keep => 0,
            Resize::Append => length(),
            Resize::Pop => length().checked_sub(1).ok_or_else(|| {
                Diagnostic::new(Code::NothingFound, "there is nothing to pop")
                    .at(&write.span, "the list is empty")
                    .help("rule the move out with `when = \"len(...) > 0\"`")
            })?,
        };
    }
    match target {
        Value::Seq(seq) => Arc::make_mut(seq).set(position, value),
        scalar => *scalar = value,
    }
    Ok((write.variable, position, &write.span))
}

pub fn in_state(fault: Diagnostic, model: &Model, state: &State) -> Diagnostic {
    fault.help(format!("in the state {}", describe(model, state)))
}

/// `row = [B, W, E], boat = true`.
pub fn describe(model: &Model, state: &State) -> String {
    let shown = model
        .variables
        .iter()
        .zip(state)
        .enumerate()
        .filter(|it| !model.display.flags.contains(&it.0));
    let parts = shown.filter_map(|(index, (variable, value))| {
        if index < model.display.layer_count {
            return pieces(model, variable, value);
        }
        let (value, ty) = variable.shown(value);
        Some(format!("{} = {}", variable.name.text, model.symbols.show(&value, &ty)))
    });
    parts.collect::<Vec<_>>().join(", ")
}

/// `player at (1, 2), crate at (2, 2) (3, 1)`, without the pieces that are all over the layer.
fn pieces(model: &Model, layer: &Variable, value: &Value) -> Option<String> {
    const MOST_LISTED: usize = 8;
    let mut places = indexmap::IndexMap::<_, Vec<_>>::new();
    for (at, piece) in value.cells().enumerate().filter(|it| Some(&it.1) != layer.blank.as_ref()) {
        places
            .entry(piece)
            .or_default()
            .push(model.symbols.show(&value.as_seq().place(at), &Type::Cell));
    }
    let listed = places.iter().filter(|it| it.1.len() <= MOST_LISTED);
    let listed = listed.map(|(piece, places)| {
        format!("{} at {}", model.symbols.show(piece, &Type::Symbol), places.join(" "))
    });
    Some(Vec::from_iter(listed).join(", ")).filter(|it| !it.is_empty())
}

pub fn negative_cost(cost: &Value, span: &Span) -> Diagnostic {
    Diagnostic::new(Code::NegativeCost, "a move's cost cannot be negative")
        .at(span, format!("this is {}", cost.float()))
        .help("to reward moves, give each a `score` and add `[maximise]`")
}

fn outside_values(
    symbols: &Symbols,
    variable: &Variable,
    position: usize,
    value: &Value,
    span: &Span,
) -> Diagnostic {
    let (cell, shown) = (variable.cell_name(position), symbols.show(value, variable.ty.of_cell()));
    let error =
        Diagnostic::new(Code::OutsideValues, format!("a move takes `{cell}` outside its `values`"))
            .at(span, format!("this makes it {shown}"));
    let error = explain_values(error, symbols, variable);
    match variable.values {
        Some(_) => error.help("rule the move out with `when`, or allow more values"),
        None => error,
    }
}

/// Points at a variable's `values`, or says how to declare them.
pub fn explain_values(error: Diagnostic, symbols: &Symbols, variable: &Variable) -> Diagnostic {
    let ty = variable.ty.of_cell();
    let values = || listing(variable.domain.values(ty).map(|value| symbols.show(&value, ty)));
    if let Some(declared) = &variable.values {
        return error.at(declared, "the values it may hold");
    }
    let example = match variable.decode(0) {
        Value::Int(_) => "\"range(10)\"",
        Value::Cell(..) => "\"cells(map)\"",
        Value::Tuple(_) => "\"[(x, y, z) for x in xs for y in ys for z in zs]\"",
        _ => "[\"A\", \"B\"]",
    };
    error.at(&variable.name.span, format!("with no `values`, it may hold only {}", values())).help(
        format!("add all that `{}` may hold, such as `values = {example}`", variable.name.text),
    )
}
