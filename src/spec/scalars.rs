//! The serde types that every section is written in.

use schemars::JsonSchema;
use serde::Deserialize;

use super::tree::Node;
use crate::source::Text;

/// The value of one cell.
#[derive(Deserialize, JsonSchema, Clone)]
#[serde(untagged)]
pub enum Scalar {
    Boolean(bool),
    Integer(i64),
    Float(f64),
    Text(String),
}

/// An expression, or the number or boolean that it would give.
#[derive(Deserialize, JsonSchema, Clone)]
#[serde(transparent)]
pub struct Formula(pub Scalar);

/// One line, or a list of them.
#[derive(Deserialize, JsonSchema, Clone)]
#[serde(untagged)]
pub enum Lines {
    One(String),
    Many(Vec<String>),
}

impl Lines {
    pub fn all(&self) -> &[String] {
        match self {
            Lines::One(line) => std::slice::from_ref(line),
            Lines::Many(lines) => lines,
        }
    }

    /// Each line, tied to its place within the `node` that they were read from.
    pub fn texts(&self, node: &Node) -> Vec<Text> {
        self.all().iter().enumerate().map(|(index, line)| node.item(index).text(line)).collect()
    }
}

impl Scalar {
    /// The scalar as it would be written in a board or an expression.
    pub fn written(&self) -> String {
        match self {
            Scalar::Boolean(value) => value.to_string(),
            Scalar::Integer(value) => value.to_string(),
            Scalar::Float(value) => format!("{value:?}"),
            Scalar::Text(text) => text.clone(),
        }
    }
}
