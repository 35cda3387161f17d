//! A param that is a table, such as `energy = { A = 1, B = 10 }`.

use crate::lang::expr::{self, Expr};
use crate::lang::syntax::Name;
use crate::lang::types::Type;
use crate::lang::value::{Symbols, Value};
use crate::source::{Code, Diagnostic};
use crate::spec::{Kind, Node};

/// The map that is `written`, or the one that replaces it.
pub fn map_param(
    name: &Name,
    written: &Node,
    replacement: Option<&Node>,
    symbols: &mut Symbols,
) -> Result<Expr, Diagnostic> {
    let mut ty = type_of(written)?;
    if let Some(new) = replacement {
        ty = joined(&ty, written, new)?;
    }
    Ok(expr::constant(value_of(replacement.unwrap_or(written), &ty, symbols), ty, &name.span))
}

/// The type that holds both `node` and those before it, of which this is the `first`.
fn joined(so_far: &Type, first: &Node, node: &Node) -> Result<Type, Diagnostic> {
    let own = type_of(node)?;
    so_far.join(&own).ok_or_else(|| {
        Diagnostic::new(Code::Type, "these values differ in type")
            .at(&node.span, format!("this is {own}"))
            .at(&first.span, format!("this is {so_far}"))
    })
}

fn common_type(nodes: &[&Node]) -> Result<Type, Diagnostic> {
    nodes.iter().try_fold(Type::Nothing, |so_far, node| joined(&so_far, nodes[0], node))
}

fn type_of(node: &Node) -> Result<Type, Diagnostic> {
    Ok(match &node.kind {
        Kind::Boolean(_) => Type::Bool,
        Kind::Integer(_) => Type::Int,
        Kind::Float(_) => Type::Float,
        Kind::Text(_) => Type::Symbol,
        // An array of unlike things, such as a name and a weight, is a tuple.
        Kind::Array(items) => match common_type(&Vec::from_iter(items)) {
            Ok(item) => Type::list(item),
            Err(error) => {
                let fields: Vec<_> = items.iter().map(type_of).collect::<Result<_, _>>()?;
                if fields.iter().any(Type::is_collection) {
                    return Err(error);
                }
                Type::Tuple(fields.into())
            }
        },
        Kind::Table(fields) => {
            let is_number =
                |key: &String| key.parse::<i64>().is_ok_and(|it| it.to_string() == *key);
            let key = match fields.keys().all(is_number) {
                _ if fields.is_empty() => Type::Nothing,
                true => Type::Int,
                false => Type::Symbol,
            };
            Type::map(key, common_type(&Vec::from_iter(fields.values().map(|it| &it.value)))?)
        }
        Kind::Other(what) => {
            return Err(Diagnostic::new(Code::WrongValue, format!("a map cannot hold {what}"))
                .at(&node.span, "here"));
        }
    })
}

fn value_of(node: &Node, ty: &Type, symbols: &mut Symbols) -> Value {
    let number = |number: i64| {
        if *ty == Type::Float { Value::Float(number as f64) } else { Value::Int(number) }
    };
    match (&node.kind, ty) {
        (&Kind::Boolean(value), Type::Bool) => Value::Bool(value),
        (&Kind::Boolean(value), _) => number(value.into()),
        (&Kind::Integer(value), _) => number(value),
        (&Kind::Float(value), _) => Value::Float(value),
        (Kind::Text(name), _) => Value::Symbol(symbols.intern(name)),
        (Kind::Array(items), Type::Tuple(types)) => Value::Tuple(
            items.iter().zip(types.iter()).map(|(it, ty)| value_of(it, ty, symbols)).collect(),
        ),
        (Kind::Array(items), _) => {
            Value::list(items.iter().map(|it| value_of(it, ty.of_cell(), symbols)).collect())
        }
        (Kind::Table(fields), Type::Map(types)) => {
            let entries = fields.iter().map(|(key, field)| {
                let number = key.parse().ok().filter(|_| types[0] == Type::Int);
                let key = number.map_or_else(|| Value::Symbol(symbols.intern(key)), Value::Int);
                (key, value_of(&field.value, &types[1], symbols))
            });
            let (keys, values) = entries.unzip();
            Value::map(keys, values)
        }
        _ => unreachable!("the type was made from the node"),
    }
}
