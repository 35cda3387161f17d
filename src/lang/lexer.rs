//! Text to tokens.

use std::ops::Range;

use logos::Logos;

use super::syntax::{Comparison, Operator};

#[derive(Logos, Debug, Clone, Copy, PartialEq)]
#[logos(skip r"\s+")]
pub enum Token {
    #[regex(r"[0-9][0-9_]*|0[xX][0-9a-fA-F_]+|0[bB][01_]+|0[oO][0-7_]+")]
    Integer,
    #[regex(
        r"([0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*)([eE][+-]?[0-9]+)?|[0-9][0-9_]*[eE][+-]?[0-9]+"
    )]
    Float,
    #[regex(r#"'([^'\\\n]|\\.)*'|"([^"\\\n]|\\.)*""#)]
    Symbol,
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")]
    Name,
    #[token("True", |_| true)]
    #[token("true", |_| true)]
    #[token("False", |_| false)]
    #[token("false", |_| false)]
    Boolean(bool),
    #[token("and")]
    And,
    #[token("or")]
    Or,
    #[token("not")]
    Not,
    #[token("in")]
    In,
    #[token("if")]
    If,
    #[token("else")]
    Else,
    #[token("for")]
    For,
    #[token("+", |_| Operator::Add)]
    #[token("-", |_| Operator::Subtract)]
    #[token("*", |_| Operator::Multiply)]
    #[token("/", |_| Operator::Divide)]
    #[token("//", |_| Operator::FloorDivide)]
    #[token("%", |_| Operator::Remainder)]
    #[token("**", |_| Operator::Power)]
    #[token("&", |_| Operator::BitAnd)]
    #[token("|", |_| Operator::BitOr)]
    #[token("^", |_| Operator::BitXor)]
    #[token("<<", |_| Operator::ShiftLeft)]
    #[token(">>", |_| Operator::ShiftRight)]
    Operator(Operator),
    #[token("+=", |_| Operator::Add)]
    #[token("-=", |_| Operator::Subtract)]
    #[token("*=", |_| Operator::Multiply)]
    #[token("/=", |_| Operator::Divide)]
    #[token("//=", |_| Operator::FloorDivide)]
    #[token("%=", |_| Operator::Remainder)]
    #[token("&=", |_| Operator::BitAnd)]
    #[token("|=", |_| Operator::BitOr)]
    #[token("^=", |_| Operator::BitXor)]
    #[token("<<=", |_| Operator::ShiftLeft)]
    #[token(">>=", |_| Operator::ShiftRight)]
    Update(Operator),
    #[token("==", |_| Comparison::Equal)]
    #[token("!=", |_| Comparison::NotEqual)]
    #[token("<", |_| Comparison::Less)]
    #[token("<=", |_| Comparison::LessOrEqual)]
    #[token(">", |_| Comparison::Greater)]
    #[token(">=", |_| Comparison::GreaterOrEqual)]
    Comparison(Comparison),
    #[token("~")]
    Tilde,
    #[token("=")]
    Assign,
    #[token("(")]
    OpenRound,
    #[token(")")]
    CloseRound,
    #[token("[")]
    OpenSquare,
    #[token("]")]
    CloseSquare,
    #[token("{")]
    OpenCurly,
    #[token("}")]
    CloseCurly,
    #[token(",")]
    Comma,
    #[token(".")]
    Dot,
    #[token(":")]
    Colon,
    #[token(";")]
    Semicolon,
    #[token("#")]
    Comment,
    /// Anything else. These pairs are from other languages, and get their own advice.
    #[regex(r"&&|\|\||:=|===|!==|<>|=>|=<|->")]
    Foreign,
    /// A line begins a statement, indented this far.
    Line(usize),
    End,
}

impl Token {
    /// How it changes the number of brackets that are open.
    pub fn nesting(self) -> i32 {
        match self {
            Token::OpenRound | Token::OpenSquare | Token::OpenCurly => 1,
            Token::CloseRound | Token::CloseSquare | Token::CloseCurly => -1,
            _ => 0,
        }
    }
}

/// The tokens in `range` of `text`, and then [`Token::End`].
pub fn tokens(text: &str, range: Range<usize>) -> Vec<(Token, Range<usize>)> {
    let mut lexer = Token::lexer(&text[range.clone()]);
    let mut tokens = Vec::with_capacity(range.len().min(128) / 2 + 1);
    while let Some(token) = lexer.next() {
        let place = range.start + lexer.span().start..range.start + lexer.span().end;
        match token {
            Ok(Token::Comment) => {
                lexer.bump(lexer.remainder().find('\n').unwrap_or(lexer.remainder().len()));
            }
            token => tokens.push((token.unwrap_or(Token::Foreign), place)),
        }
    }
    let end = tokens.last().map_or(range.start, |(_, last)| last.end);
    tokens.push((Token::End, end..end));
    tokens
}

/// Adds a [`Token::Line`] wherever a line cannot be going on with the expression above it.
pub fn with_lines(text: &str, tokens: &[(Token, Range<usize>)]) -> Vec<(Token, Range<usize>)> {
    use Token::*;
    let is_header = |rest: &[(Token, _)]| {
        let mut depth = 0;
        let mut outside = rest.iter().map(|it| it.0).filter(|&token| {
            depth += token.nesting();
            depth == 0
        });
        outside.find(|token| matches!(token, Colon | Else | If | Assign | Update(_))) == Some(Colon)
    };
    let (mut marked, mut depth) = (Vec::<(Token, Range<usize>)>::new(), 0);
    for (index, (token, place)) in tokens.iter().enumerate() {
        let gap = &text[marked.last().map_or(0, |last| last.1.end)..place.start];
        let begins_statement = || match (marked.last().map(|last| last.0), token) {
            (_, End) => false,
            (None, _) => true,
            _ if depth != 0 || !gap.contains('\n') => false,
            (Some(Colon | Semicolon), _) => true,
            (
                Some(
                    Integer | Float | Symbol | Name | Boolean(_) | CloseRound | CloseSquare
                    | CloseCurly,
                ),
                _,
            ) => match token {
                Else => tokens[index + 1].0 == Colon,
                If => is_header(&tokens[index + 1..]),
                _ => matches!(token, Name | For),
            },
            _ => false,
        };
        if begins_statement() {
            marked.push((Line(gap.rsplit('\n').next().map_or(0, str::len)), place.clone()));
        }
        depth += token.nesting();
        marked.push((*token, place.clone()));
    }
    marked
}
