//! The small grammars built around expressions, one for each kind of string in a puzzle file.

use std::ops::Range;

use super::lexer::{Token, tokens};
use super::parser::{Parsed, Parser};
use super::syntax::{Clause, Form, Name, Operator, Piece, Read, Syntax, Target};
use crate::source::{Code, Diagnostic, Text};

fn parse_all<T>(text: &Text, parse: impl FnOnce(&mut Parser) -> Parsed<T>) -> Parsed<T> {
    parse_part(text, 0..text.value.len(), parse)
}

pub fn parse_part<T>(
    text: &Text,
    range: Range<usize>,
    parse: impl FnOnce(&mut Parser) -> Parsed<T>,
) -> Parsed<T> {
    let mut parser = Parser::new(text, range);
    let parsed = parse(&mut parser)?;
    parser.expect(Token::End, "an operator or the end")?;
    Ok(parsed)
}

pub fn is_name(text: &str) -> bool {
    tokens(text, 0..text.len())[0] == (Token::Name, 0..text.len())
}

pub fn parse_expression(text: &Text) -> Parsed<Syntax> {
    parse_all(text, |parser| parser.expression())
}

/// `name = expression`.
pub fn parse_binding(text: &Text) -> Parsed<(Target, Syntax)> {
    parse_all(text, |parser| {
        let target = parser.target()?;
        parser.expect(Token::Assign, "`=`")?;
        let value = parser.expression()?;
        match parser.peek() {
            Token::Comma | Token::Semicolon | Token::Name => Err(parser
                .unexpected("the end")
                .help("for several names, give a list: `[\"a = 1\", \"b = 2\"]`")),
            _ => Ok((target, value)),
        }
    })
}

/// `name` or `name(a, b)`.
pub fn parse_signature(text: &Text) -> Parsed<(Name, Option<Vec<Name>>)> {
    let mut parser = Parser::new(text, 0..text.value.len());
    let name = parser.name()?;
    let mut parameters = None;
    if parser.peek() == Token::OpenRound {
        let (open, names) = (parser.advance(), parameters.insert(Vec::new()));
        while parser.peek() != Token::CloseRound {
            names.push(parser.name()?);
            if !parser.eat(Token::Comma) {
                break;
            }
        }
        parser.close(Token::CloseRound, &open)?;
    }
    parser
        .expect(Token::End, "the end of the name")
        .map_err(|error| error.help("a name is made of letters, digits and `_`"))?;
    Ok((name, parameters))
}

/// `i in range(n), j in range(i)`, with filters as in a comprehension.
pub fn parse_loops(text: &Text) -> Parsed<Vec<Clause>> {
    parse_all(text, |parser| {
        parser.eat(Token::For);
        let mut clauses = vec![parser.loop_clause()?];
        loop {
            clauses.push(if parser.eat(Token::Comma) || parser.eat(Token::For) {
                parser.loop_clause()?
            } else if parser.eat(Token::If) {
                parser.filter()?
            } else {
                return Ok(clauses);
            });
        }
    })
}

/// Where the brace is that closes the one at the start. A set inside has braces of its own.
fn hole_length(text: &str) -> Option<usize> {
    let first = text.find('}')?;
    if !text[..first].chars().skip(1).any(|it| it == '{') {
        return Some(first);
    }
    let mut depth = 0;
    let closing = tokens(text, 0..text.len()).into_iter().find(|(token, _)| {
        depth += token.nesting();
        depth == 0 && *token == Token::CloseCurly
    });
    Some(closing.map_or(first, |(_, place)| place.start))
}

/// Text with `{expression}` holes. `{{` and `}}` are plain braces.
pub fn parse_template(text: &Text) -> Parsed<Vec<Piece<Syntax>>> {
    let (value, mut at) = (&*text.value, 0);
    let mut pieces = Vec::new();
    while let Some(brace) = value[at..].find(['{', '}']).map(|offset| at + offset) {
        let rest = &value[brace..];
        if rest.starts_with("{{") || rest.starts_with("}}") {
            pieces.push(Piece::Text(value[at..=brace].to_owned()));
            at = brace + 2;
            continue;
        }
        let Some(length) = hole_length(rest).filter(|&length| length > 0) else {
            return Err(Diagnostic::new(Code::Expression, "this brace has no partner")
                .at(&text.span(brace..brace + 1), "unmatched")
                .help("a hole is written `{expression}`, and a plain brace is doubled"));
        };
        let hole = parse_part(text, brace + 1..brace + length, |parser| {
            let piece = if parser.eat(Token::Operator(Operator::Multiply)) {
                Piece::Joined
            } else {
                Piece::Hole
            };
            parser.expression().map(piece)
        })?;
        pieces.extend([Piece::Text(value[at..brace].to_owned()), hole]);
        at = brace + length + 1;
    }
    pieces.push(Piece::Text(value[at..].to_owned()));
    Ok(pieces)
}

/// `n m map[n, m] sx sy`.
pub fn parse_reads(text: &Text) -> Parsed<Vec<Read>> {
    let mut parser = Parser::new(text, 0..text.value.len());
    let mut reads = Vec::new();
    while reads.is_empty() || parser.peek() != Token::End {
        let (name, mut sizes) = (parser.name()?, Vec::new());
        while parser.peek() == Token::OpenSquare {
            let open = parser.advance();
            sizes.push(parse_size(&mut parser)?);
            if parser.eat(Token::Comma) {
                sizes.push(parse_size(&mut parser)?);
            }
            parser.close(Token::CloseSquare, &open)?;
        }
        reads.push(Read { span: parser.since(&name.span), name, sizes });
        parser.eat(Token::Comma);
    }
    Ok(reads)
}

/// `*` and `**`, the sizes that the data decides, are kept as names.
fn parse_size(parser: &mut Parser) -> Parsed<Syntax> {
    match parser.peek() {
        Token::Operator(stars @ (Operator::Multiply | Operator::Power)) => {
            let name = if stars == Operator::Power { "**" } else { "*" };
            Ok(Syntax { form: Form::Name(name.to_owned()), span: parser.advance() })
        }
        _ => parser.expression(),
    }
}
