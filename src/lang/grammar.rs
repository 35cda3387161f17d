//! Tokens to expressions, with Python's precedence.

use super::advice::{check_method, keyword_argument};
use super::lexer::Token;
use super::literals::{integer, unescape};
use super::parser::{Parsed, Parser};
use super::syntax::{Clause, Comparison, Form, Name, Operator, Prefix, Syntax, Target};
use crate::source::{Code, Diagnostic, Span};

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

impl Parser<'_> {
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
                        self.method(base, field)?
                    } else {
                        Form::Field(Box::new(base), field)
                    }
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
        let index = if self.peek() == Token::Comma {
            let form = Form::Tuple(self.more_items(first, Token::CloseSquare)?);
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
            Token::Symbol => {
                let (text, unknown_escape) = unescape(&written[1..written.len() - 1]);
                Form::Symbol { text, unknown_escape }
            }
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
            Token::OpenCurly => return self.braced(),
            _ => return Err(self.unexpected("a value")),
        };
        self.advance();
        Ok(form)
    }

    fn parenthesised(&mut self) -> Parsed<Form> {
        let open = self.advance();
        let first = self.item()?;
        if self.peek() == Token::Comma {
            return self.rest_of_items(first, Token::CloseRound, &open).map(Form::Tuple);
        }
        self.close(Token::CloseRound, &open).map(|_| first.form)
    }

    /// A set or a map.
    fn braced(&mut self) -> Parsed<Form> {
        let open = self.advance();
        if self.eat(Token::CloseCurly) {
            return Ok(Form::Map(Vec::new()));
        }
        let first = self.expression()?;
        let form = if self.eat(Token::Colon) {
            self.entries(first)?
        } else {
            let form = match self.peek() {
                Token::For => self.comprehension(first, false)?,
                _ => Form::List(self.more_items(first, Token::CloseCurly)?),
            };
            Form::Set(Box::new(Syntax { form, span: self.since(&open) }))
        };
        self.close(Token::CloseCurly, &open).map(|_| form)
    }

    /// What follows the first key of a map, and its colon.
    fn entries(&mut self, key: Syntax) -> Parsed<Form> {
        let first = [key, self.expression()?];
        if self.peek() == Token::For {
            return Ok(Form::MapComprehension(Box::new(first), self.clauses()?));
        }
        let mut all = Vec::from(first);
        while self.eat(Token::Comma) && self.peek() != Token::CloseCurly {
            all.push(self.expression()?);
            self.expect(Token::Colon, "`:`")?;
            all.push(self.expression()?);
        }
        Ok(Form::Map(all))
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
        let items = self.more_items(first, close)?;
        self.close(close, open).map(|_| items)
    }

    fn more_items(&mut self, first: Syntax, close: Token) -> Parsed<Vec<Syntax>> {
        let mut items = vec![first];
        while self.eat(Token::Comma) && self.peek() != close {
            items.push(self.expression()?);
        }
        Ok(items)
    }

    pub fn close(&mut self, close: Token, open: &Span) -> Parsed<Span> {
        let expected = match close {
            Token::CloseRound => "`)`",
            Token::CloseCurly => "`}`",
            _ => "`]`",
        };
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
        Ok(Form::Comprehension { item: Box::new(item), clauses: self.clauses()?, is_generator })
    }

    fn clauses(&mut self) -> Parsed<Vec<Clause>> {
        let mut clauses = Vec::new();
        loop {
            clauses.push(if self.eat(Token::For) {
                self.loop_clause()?
            } else if self.eat(Token::If) {
                self.filter()?
            } else {
                return Ok(clauses);
            });
        }
    }

    /// `x in xs`.
    pub fn loop_clause(&mut self) -> Parsed<Clause> {
        self.deepen()?;
        let target = self.target()?;
        self.expect(Token::In, "`in`")?;
        Ok(Clause::For(target, self.operand(Level::Or)?))
    }

    /// `x`, or `i, (a, b)`.
    pub fn target(&mut self) -> Parsed<Target> {
        let start = self.here();
        let mut parts = vec![self.one_target()?];
        if self.peek() != Token::Comma {
            return Ok(parts.remove(0));
        }
        while self.eat(Token::Comma) && matches!(self.peek(), Token::Name | Token::OpenRound) {
            parts.push(self.one_target()?);
        }
        Ok(Target::Parts(parts, self.since(&start)))
    }

    fn one_target(&mut self) -> Parsed<Target> {
        if self.peek() != Token::OpenRound {
            return self.name().map(Target::Name);
        }
        let (open, target) = (self.advance(), self.nested(Self::target)?);
        self.close(Token::CloseRound, &open).map(|_| target)
    }

    pub fn filter(&mut self) -> Parsed<Clause> {
        self.deepen()?;
        Ok(Clause::If(self.operand(Level::Or)?))
    }

    fn call(&mut self) -> Parsed<Form> {
        let function = self.name()?;
        let (arguments, default) = self.arguments()?;
        Ok(Form::Call { function, arguments, default })
    }

    fn method(&mut self, base: Syntax, name: Name) -> Parsed<Form> {
        check_method(&base, &name)?;
        let (arguments, default) = self.arguments()?;
        let all = [base].into_iter().chain(arguments).chain(default.map(|it| *it));
        Ok(Form::Method(name, all.collect()))
    }

    /// The arguments in brackets, and the one that is written `default=`.
    fn arguments(&mut self) -> Parsed<(Vec<Syntax>, Option<Box<Syntax>>)> {
        let (open, mut arguments, mut default) = (self.advance(), Vec::new(), None);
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
        self.close(Token::CloseRound, &open).map(|_| (arguments, default))
    }
}
