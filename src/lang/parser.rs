//! A place among the tokens of a text, and what to say when the wrong one is there.

use std::ops::Range;

use super::advice::{advice, too_deep, unsupported};
use super::lexer::{Token, tokens, with_lines};
use super::syntax::Name;
use crate::source::{Code, Diagnostic, Span, Text, limits};

pub type Parsed<T> = Result<T, Diagnostic>;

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
}
