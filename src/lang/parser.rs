//! Tokens to expressions, with Python's precedence.

use std::ops::Range;

use super::lexer::{Token, advice, tokens, with_lines};
use super::syntax::{Clause, Comparison, Form, Name, Operator, Prefix, Syntax};
use crate::source::{Code, Diagnostic, Span, Text, limits};

pub type Parsed<T> = Result<T, Diagnostic>;

/// How tightly an operator binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Conditional,
    Or,
    And,
    Not,
    Comparison,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
    Sign,
    Power,
}

/// An operator's own level, and the level of what may stand to its right.
fn levels(operator: Operator) -> (Level, Level) {
    match operator {
        Operator::BitOr => (Level::BitOr, Level::BitXor),
        Operator::BitXor => (Level::BitXor, Level::BitAnd),
        Operator::BitAnd => (Level::BitAnd, Level::Shift),
        Operator::ShiftLeft | Operator::ShiftRight => (Level::Shift, Level::Sum),
        Operator::Add | Operator::Subtract => (Level::Sum, Level::Product),
        Operator::Power => (Level::Power, Level::Sign),
        _ => (Level::Product, Level::Sign),
    }
}

pub struct Parser<'a> {
    text: &'a Text,
    tokens: Vec<(Token, Range<usize>)>,
    next: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a Text, range: Range<usize>) -> Self {
        Parser { text, tokens: tokens(&text.value, range), next: 0, depth: 0 }
    }

    /// A parser that is told where a line begins a statement.
    pub fn by_lines(text: &'a Text) -> Self {
        Parser {
            text,
            tokens: with_lines(&text.value, &tokens(&text.value, 0..text.value.len())),
            next: 0,
            depth: 0,
        }
    }

    pub fn peek(&self) -> Token {
        self.peek_past(0)
    }

    pub fn peek_past(&self, skip: usize) -> Token {
        self.tokens.get(self.next + skip).map_or(Token::End, |(token, _)| *token)
    }

    pub fn written(&self) -> &'a str {
        &self.text.value[self.tokens[self.next].1.clone()]
    }

    /// The place of the next token.
    pub fn here(&self) -> Span {
        self.text.span(self.tokens[self.next].1.clone())
    }

    /// From `start` to the end of the last token taken.
    pub fn since(&self, start: &Span) -> Span {
        start.to(&self.text.span(self.tokens[self.next.saturating_sub(1)].1.clone()))
    }

    pub fn advance(&mut self) -> Span {
        let span = self.here();
        self.next = (self.next + 1).min(self.tokens.len() - 1);
        span
    }

    pub fn eat(&mut self, token: Token) -> bool {
        let found = self.peek() == token;
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, token: Token, expected: &str) -> Parsed<Span> {
        if self.peek() == token { Ok(self.advance()) } else { Err(self.unexpected(expected)) }
    }

    pub fn name(&mut self) -> Parsed<Name> {
        let text = self.written().to_owned();
        Ok(Name { text, span: self.expect(Token::Name, "a name")? })
    }

    pub fn unexpected(&self, expected: &str) -> Diagnostic {
        let (written, here) = (self.written(), self.here());
        if let Some(advice) = advice(written) {
            return unsupported(&format!("`{written}` is"), &here, advice);
        }
        let before = self.text.value[..self.tokens[self.next].1.start].trim_end();
        if before.ends_with('.') && written.starts_with('.') {
            return unsupported(
                "`..` is",
                &here,
                "write `range(start, stop)`, which leaves out `stop`",
            );
        } else if self.peek() == Token::End && (before.ends_with("++") || before.ends_with("--")) {
            return unsupported(
                "`++` and `--` are",
                &self.text.content(),
                "write `x += 1` or `x -= 1`",
            );
        }
        let error = |found: &str| {
            Diagnostic::new(Code::Expression, format!("expected {expected}, found {found}"))
        };
        match self.peek() {
            Token::End if self.next == 0 => error("nothing").at(&self.text.whole, "this is empty"),
            Token::End => error("the end").at(
                &self.text.span(self.tokens[self.next - 1].1.clone()),
                format!("expected {expected} after this"),
            ),
            Token::Line(_) => {
                error("a new line").at(&here, format!("expected {expected} before this"))
            }
            Token::Foreign if written.starts_with(['\'', '"']) => {
                Diagnostic::new(Code::Expression, "this quote is never closed")
                    .at(&here, "opened here")
                    .help("a symbol has a quote at each end, as in `'B'`")
            }
            token => {
                let error =
                    error(&format!("`{written}`")).at(&here, format!("expected {expected}"));
                match token {
                    Token::Assign => error.help("to compare, write `==`"),
                    Token::For => error.help("a comprehension needs `[...]` or `(...)` around it"),
                    _ => error,
                }
            }
        }
    }

    /// Runs `parse` one level deeper. A chain such as `a + b + c` deepens with each link.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        self.deepen()?;
        let parsed = parse(self);
        self.depth = depth;
        parsed
    }

    pub fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > limits::EXPRESSION_DEPTH { Err(too_deep(&self.here())) } else { Ok(()) }
    }

    pub fn expression(&mut self) -> Parsed<Syntax> {
        self.operand(Level::Conditional)
    }

    fn operand(&mut self, level: Level) -> Parsed<Syntax> {
        self.nested(|parser| parser.operations(level))
    }

    fn operations(&mut self, level: Level) -> Parsed<Syntax> {
        let start = self.here();
        let mut left = self.prefixed(level)?;
        loop {
            let form = match self.peek() {
                Token::Operator(operator) if levels(operator).0 >= level => {
                    Form::Binary(operator, self.with_right(left, levels(operator).1)?)
                }
                Token::And if Level::And >= level => Form::And(self.with_right(left, Level::Not)?),
                Token::Or if Level::Or >= level => Form::Or(self.with_right(left, Level::And)?),
                Token::If if Level::Conditional >= level => {
                    self.advance();
                    let condition = self.operand(Level::Or)?;
                    self.expect(Token::Else, "`else`")?;
                    Form::If(Box::new([condition, left, self.expression()?]))
                }
                _ if Level::Comparison >= level && self.comparison().is_some() => {
                    self.comparisons(left)?
                }
                _ => return Ok(left),
            };
            self.deepen()?;
            left = Syntax { form, span: self.since(&start) };
        }
    }

    fn with_right(&mut self, left: Syntax, level: Level) -> Parsed<Box<[Syntax; 2]>> {
        self.advance();
        Ok(Box::new([left, self.operand(level)?]))
    }

    fn comparison(&self) -> Option<Comparison> {
        match (self.peek(), self.peek_past(1)) {
            (Token::Comparison(comparison), _) => Some(comparison),
            (Token::In, _) => Some(Comparison::In),
            (Token::Not, Token::In) => Some(Comparison::NotIn),
            _ => None,
        }
    }

    fn comparisons(&mut self, first: Syntax) -> Parsed<Form> {
        let (mut comparisons, mut operands) = (Vec::new(), vec![first]);
        while let Some(comparison) = self.comparison() {
            self.eat(Token::Not);
            self.advance();
            self.deepen()?;
            comparisons.push(comparison);
            operands.push(self.operand(Level::BitOr)?);
        }
        Ok(Form::Compare(comparisons, operands))
    }

    fn prefixed(&mut self, level: Level) -> Parsed<Syntax> {
        let (prefix, inner) = match self.peek() {
            Token::Not if level <= Level::Not => (Prefix::Not, Level::Not),
            Token::Not => return Err(self.unexpected("a value").help("put `not ...` in brackets")),
            Token::Operator(Operator::Subtract) => (Prefix::Minus, Level::Sign),
            Token::Operator(Operator::Add) => (Prefix::Plus, Level::Sign),
            Token::Tilde => (Prefix::Invert, Level::Sign),
            _ => return self.suffixed(),
        };
        let start = self.advance();
        let form = Form::Prefix(prefix, Box::new(self.operand(inner)?));
        Ok(Syntax { form, span: self.since(&start) })
    }

    fn suffixed(&mut self) -> Parsed<Syntax> {
        let start = self.here();
        let mut base = Syntax { form: self.atom()?, span: self.since(&start) };
        loop {
            let form = match self.peek() {
                Token::OpenSquare => self.subscript(base)?,
                Token::Dot => {
                    self.advance();
                    let field = self.name()?;
                    if self.peek() == Token::OpenRound {
                        return Err(method(&base, &field));
                    }
                    Form::Field(Box::new(base), field)
                }
                _ => return Ok(base),
            };
            self.deepen()?;
            base = Syntax { form, span: self.since(&start) };
        }
    }

    fn subscript(&mut self, base: Syntax) -> Parsed<Form> {
        let (open, start) = (self.advance(), self.here());
        let first = if self.peek() == Token::Colon { None } else { Some(self.expression()?) };
        let first = match first {
            Some(first) if self.peek() != Token::Colon => first,
            first => {
                let mut bound = || {
                    (self.eat(Token::Colon)
                        && !matches!(self.peek(), Token::Colon | Token::CloseSquare))
                    .then(|| self.expression())
                    .transpose()
                };
                let bounds = Box::new([first, bound()?, bound()?]);
                return self
                    .close(Token::CloseSquare, &open)
                    .map(|_| Form::Slice(Box::new(base), bounds));
            }
        };
        let index = if self.eat(Token::Comma) {
            let form = Form::Pair(Box::new([first, self.expression()?]));
            Syntax { form, span: self.since(&start) }
        } else {
            first
        };
        self.close(Token::CloseSquare, &open)?;
        Ok(Form::Index(Box::new([base, index])))
    }

    fn atom(&mut self) -> Parsed<Form> {
        let written = self.written();
        let form = match self.peek() {
            Token::Integer => Form::Integer(integer(written).ok_or_else(|| {
                Diagnostic::new(Code::Overflow, "this is not an integer of 64 bits")
                    .at(&self.here(), "integers end at 2**63 - 1")
            })?),
            Token::Float => Form::Float(
                written.replace('_', "").parse().map_err(|_| self.unexpected("a number"))?,
            ),
            Token::Boolean(value) => Form::Boolean(value),
            Token::Symbol => Form::Symbol(unescape(&written[1..written.len() - 1])),
            Token::Name if self.peek_past(1) == Token::OpenRound => return self.call(),
            Token::Name if ["lambda", "while", "def", "return", "import"].contains(&written) => {
                match self.peek_past(1) {
                    Token::Name | Token::Colon | Token::Integer | Token::Boolean(_) => {
                        return Err(self.unexpected("a value"));
                    }
                    _ => Form::Name(written.to_owned()),
                }
            }
            Token::Name => Form::Name(written.to_owned()),
            Token::OpenRound => return self.parenthesised(),
            Token::OpenSquare => return self.list(),
            _ => return Err(self.unexpected("a value")),
        };
        self.advance();
        Ok(form)
    }

    fn parenthesised(&mut self) -> Parsed<Form> {
        let open = self.advance();
        let first = self.item()?;
        let mut items = self.rest_of_items(first, Token::CloseRound, &open)?;
        if items.len() == 1 {
            return Ok(items.remove(0).form);
        }
        items.try_into().map(Form::Pair).map_err(|_| {
            let advice = "a pair is a cell, `(row, col)`; for anything else write a list, `[...]`";
            unsupported("tuples are", &self.since(&open), advice)
        })
    }

    fn list(&mut self) -> Parsed<Form> {
        let open = self.advance();
        if self.eat(Token::CloseSquare) {
            return Ok(Form::List(Vec::new()));
        }
        let first = self.expression()?;
        if self.peek() != Token::For {
            return Ok(Form::List(self.rest_of_items(first, Token::CloseSquare, &open)?));
        }
        let form = self.comprehension(first, false)?;
        self.close(Token::CloseSquare, &open)?;
        Ok(form)
    }

    fn rest_of_items(&mut self, first: Syntax, close: Token, open: &Span) -> Parsed<Vec<Syntax>> {
        let mut items = vec![first];
        while self.eat(Token::Comma) && self.peek() != close {
            items.push(self.expression()?);
        }
        self.close(close, open)?;
        Ok(items)
    }

    pub fn close(&mut self, close: Token, open: &Span) -> Parsed<Span> {
        let expected = if close == Token::CloseRound { "`)`" } else { "`]`" };
        self.expect(close, expected).map_err(|error| match error.kind() {
            Code::Expression => error.at(open, "to close this"),
            _ => error,
        })
    }

    /// An expression, or the generator that it begins.
    fn item(&mut self) -> Parsed<Syntax> {
        let start = self.here();
        let item = self.expression()?;
        if self.peek() != Token::For {
            return Ok(item);
        }
        Ok(Syntax { form: self.comprehension(item, true)?, span: self.since(&start) })
    }

    fn comprehension(&mut self, item: Syntax, is_generator: bool) -> Parsed<Form> {
        let mut clauses = Vec::new();
        loop {
            clauses.push(if self.eat(Token::For) {
                self.loop_clause()?
            } else if self.eat(Token::If) {
                self.filter()?
            } else {
                return Ok(Form::Comprehension { item: Box::new(item), clauses, is_generator });
            });
        }
    }

    /// `x in xs`.
    pub fn loop_clause(&mut self) -> Parsed<Clause> {
        self.deepen()?;
        let open = (self.peek() == Token::OpenRound).then(|| self.advance());
        let name = self.name()?;
        let second = self.eat(Token::Comma).then(|| self.name()).transpose()?;
        open.map(|open| self.close(Token::CloseRound, &open)).transpose()?;
        self.expect(Token::In, "`in`")?;
        let source = self.operand(Level::Or)?;
        Ok(match second {
            Some(second) => Clause::Unpack([name, second], source),
            None => Clause::For(name, source),
        })
    }

    pub fn filter(&mut self) -> Parsed<Clause> {
        self.deepen()?;
        Ok(Clause::If(self.operand(Level::Or)?))
    }

    fn call(&mut self) -> Parsed<Form> {
        let (function, open) = (self.name()?, self.advance());
        let (mut arguments, mut default) = (Vec::new(), None);
        while self.peek() != Token::CloseRound && default.is_none() {
            if (self.peek(), self.peek_past(1)) == (Token::Name, Token::Assign) {
                let keyword = self.name()?;
                if keyword.text != "default" {
                    return Err(keyword_argument(&keyword));
                }
                self.advance();
                default = Some(Box::new(self.expression()?));
            } else {
                arguments.push(self.item()?);
            }
            if !self.eat(Token::Comma) {
                break;
            }
        }
        self.close(Token::CloseRound, &open)?;
        Ok(Form::Call { function, arguments, default })
    }
}

fn integer(written: &str) -> Option<i64> {
    let digits = written.replace('_', "").to_lowercase();
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((digits.strip_prefix(prefix)?, radix)));
    let (digits, radix) = prefixed.unwrap_or((&digits, 10));
    i64::from_str_radix(digits, radix).ok()
}

/// A backslash keeps the character after it.
fn unescape(quoted: &str) -> String {
    let mut characters = quoted.chars();
    std::iter::from_fn(|| {
        characters.next().and_then(|c| if c == '\\' { characters.next() } else { Some(c) })
    })
    .collect()
}

pub fn unsupported(subject: &str, span: &Span, advice: &str) -> Diagnostic {
    Diagnostic::new(Code::Unsupported, format!("{subject} not supported"))
        .at(span, "not part of the puzzle language")
        .help(advice)
}

pub fn too_deep(span: &Span) -> Diagnostic {
    let message = format!("nested deeper than the limit of {}", limits::EXPRESSION_DEPTH);
    Diagnostic::new(Code::Limit, message)
        .at(span, "too deep here")
        .help("each operator in a chain adds a level; `sum`, `any` and `all` of a list do not")
}

fn method(base: &Syntax, name: &Name) -> Diagnostic {
    let base = base.span.text();
    let advice = match name.text.as_str() {
        "index" | "find" => format!("write `find({base}, value)`"),
        "count" => format!("write `sum(x == value for x in {base})`"),
        "bit_count" => format!("write `popcount({base})`"),
        "append" | "pop" | "insert" | "remove" | "extend" => {
            "a list keeps its length; store a blank in the cells that are not in use".to_owned()
        }
        name if base == "math" => format!("there are no modules; write `{name}(...)`"),
        _ => "call a function, or write a comprehension".to_owned(),
    };
    unsupported("methods are", &name.span, &advice)
}

fn keyword_argument(keyword: &Name) -> Diagnostic {
    let advice = match keyword.text.as_str() {
        "key" => "write `argmin(key for x in xs)` or `argmax(key for x in xs)`",
        _ => "the only keyword is `default=`, for `min` and `max`; to compare, write `==`",
    };
    unsupported(&format!("`{}=` is", keyword.text), &keyword.span, advice)
}
