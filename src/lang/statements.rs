//! The statements of `do`: separated by `;` or by lines, with blocks indented as in Python.

use super::advice::{RESIZING, unsupported};
use super::lexer::Token;
use super::parser::{Parsed, Parser};
use super::syntax::{Form, Statement};
use crate::source::Text;

pub fn parse_statements(text: &Text) -> Parsed<Vec<Statement>> {
    let parser = &mut Parser::by_lines(text);
    let all = if parser.peek() == Token::End { line(parser, 0)? } else { lines(parser, 0)? };
    match parser.peek() {
        Token::End => Ok(all),
        Token::Name | Token::Comma | Token::For => Err(parser
            .unexpected("the end of the statement")
            .help("separate statements by `;`, or give each its own line")),
        _ => Err(parser.unexpected("an operator or the end")),
    }
}

/// The lines from here that are indented at least this far.
fn lines(parser: &mut Parser, least: usize) -> Parsed<Vec<Statement>> {
    let (mut all, mut above) = (Vec::new(), usize::MAX);
    while let Token::Line(indent) = parser.peek()
        && indent >= least
    {
        parser.advance();
        if indent > above
            && !matches!(all.last(), Some(Statement::Assign { .. } | Statement::Method(..)))
        {
            return Err(parser
                .unexpected("a line that is indented like the one above")
                .help("for a block of several lines, end the line after the `:`"));
        }
        all.extend(line(parser, indent)?);
        above = indent;
    }
    Ok(all)
}

/// Statements separated by `;`. A `for` or an `if` takes all that follow it.
fn line(parser: &mut Parser, indent: usize) -> Parsed<Vec<Statement>> {
    let mut all = vec![statement(parser, indent)?];
    while parser.eat(Token::Semicolon) {
        match parser.peek() {
            Token::Line(next) if next > indent && !is_alternative(parser, 1) => {
                _ = parser.advance()
            }
            Token::End | Token::Line(_) => break,
            _ if is_alternative(parser, 0) => break,
            _ => {}
        }
        all.push(statement(parser, indent)?);
    }
    Ok(all)
}

/// Whether `else` or `elif` comes after this many tokens. A line's mark has the place of its first token.
fn is_alternative(parser: &Parser, skip: usize) -> bool {
    parser.peek_past(skip) == Token::Else || parser.written() == "elif"
}

fn statement(parser: &mut Parser, indent: usize) -> Parsed<Statement> {
    parser.nested(|parser| {
        if parser.eat(Token::For) {
            Ok(Statement::For(parser.loop_clause()?, body(parser, indent)?))
        } else if parser.eat(Token::If) {
            choice(parser, indent)
        } else if parser.peek() == Token::Else {
            Err(parser
                .unexpected("a statement")
                .help("`else` goes in the same string as its `if`, and lines up with it"))
        } else {
            assignment(parser)
        }
    })
}

fn body(parser: &mut Parser, indent: usize) -> Parsed<Vec<Statement>> {
    parser.expect(Token::Colon, "`:`")?;
    match parser.peek() {
        Token::Line(deeper) if deeper > indent => lines(parser, deeper),
        Token::Line(same) => {
            parser.advance();
            line(parser, same)
        }
        _ => line(parser, indent),
    }
}

/// What follows an `if` or an `elif`.
fn choice(parser: &mut Parser, indent: usize) -> Parsed<Statement> {
    let condition = parser.expression()?;
    // An `else` that lines up with this is not for another `if` later on its line.
    let is_one_line = !matches!(parser.peek_past(1), Token::Line(_));
    let then = body(parser, indent + usize::from(is_one_line))?;
    if matches!(parser.peek(), Token::Line(next) if next >= indent) && is_alternative(parser, 1) {
        parser.advance();
    }
    let otherwise = if parser.eat(Token::Else) {
        body(parser, indent)?
    } else if parser.peek() == Token::Name && is_alternative(parser, 0) {
        parser.advance();
        vec![parser.nested(|parser| choice(parser, indent))?]
    } else {
        Vec::new()
    };
    Ok(Statement::If(condition, [then, otherwise]))
}

fn assignment(parser: &mut Parser) -> Parsed<Statement> {
    let target = parser.expression()?;
    let target = match target.form {
        Form::Method(name, arguments) if RESIZING.contains(&name.text.as_str()) => {
            return Ok(Statement::Method(name, arguments, target.span));
        }
        _ => target,
    };
    let update = match parser.peek() {
        Token::Assign => None,
        Token::Update(operator) => Some(operator),
        Token::Comma => {
            let advice = "statements read the old state, so `[\"a = b\", \"b = a\"]` swaps";
            return Err(unsupported("assigning several values at once is", &parser.here(), advice));
        }
        _ => {
            return Err(parser
                .unexpected("`=`")
                .help("a statement assigns, as in `x = 1` or `x += 1`"));
        }
    };
    parser.advance();
    Ok(Statement::Assign { target, update, value: parser.expression()? })
}
