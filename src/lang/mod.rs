//! The expression language: text to syntax, and syntax to a typed tree.

mod advice;
pub mod check;
mod constant_cache;
pub mod expr;
mod grammar;
pub mod lexer;
mod literals;
mod parser;
pub mod pattern;
mod phrases;
mod statements;
pub mod syntax;
mod syntax_cache;
pub mod types;
pub mod value;

pub use constant_cache::ConstantCache;
pub use phrases::{
    is_name, parse_binding, parse_expression, parse_loops, parse_reads, parse_signature,
    parse_template,
};
pub use statements::parse_statements;
pub use syntax_cache::SyntaxCache;
