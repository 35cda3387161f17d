//! TOML text to a tree.

use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::tree::{Field, Kind, Node, too_deep};
use crate::source::{Code, Diagnostic, Reported, Reporter, Source, Span, limits};

pub fn read(source: &Arc<Source>, reporter: &mut Reporter) -> Result<Node, Reported> {
    let (table, mut errors) = DeTable::parse_recoverable(&source.text);
    if errors.is_empty() {
        let kind = reporter.check(convert_table(&source.whole(), table.into_inner(), 0))?;
        return Ok(Node { kind, span: source.span(0..0) });
    }
    // After a broken string or bracket, the parser's later errors are mostly echoes of it.
    errors.sort_by_key(|error| error.span().map(|span| span.start));
    let mut lines_reported = Vec::new();
    for error in errors.iter().take(limits::DIAGNOSTICS) {
        let start = source.span(error.span().unwrap_or(0..0)).range().start;
        let line = source.text[..start].rfind('\n');
        if !lines_reported.contains(&line) {
            lines_reported.push(line);
            reporter.report(syntax_error(source.span(error.span().unwrap_or(0..0)), error));
        }
        if ["multi-line", "unclosed", "recurs"].iter().any(|word| error.message().contains(word)) {
            break;
        }
    }
    Err(Reported)
}

/// Reads an array such as `[[1, 2], [3, 4]]`, given on the command line.
pub fn read_array(span: &Span) -> Result<Node, Diagnostic> {
    let text = with_small_booleans(span.text());
    let place = |error: &toml::de::Error| span.part(error.span().unwrap_or(0..0));
    let value = DeValue::parse(&text).map_err(|error| syntax_error(place(&error), &error))?;
    convert(span, value, 0)
}

/// Expressions take Python's `True` and `False`, so arrays do too. Strings are left alone.
fn with_small_booleans(text: &str) -> String {
    match text.contains(['"', '\'']) {
        true => text.to_owned(),
        false => text.replace("True", "true").replace("False", "false"),
    }
}

fn syntax_error(span: Span, error: &toml::de::Error) -> Diagnostic {
    let (message, source) = (error.message(), &span.source);
    if message.contains("recurs") {
        return too_deep(&span);
    }
    if message.contains("duplicate key") {
        return Diagnostic::new(Code::Duplicate, format!("`{}` is given twice", span.text()))
            .at(&span, "given again here")
            .help("keep one; each move and each requirement has its own `[[...]]` header");
    }
    let line_start = source.text[..span.range().start].rfind('\n').map_or(0, |at| at + 1);
    let line = source.text[line_start..].lines().next().unwrap_or("");
    let (key, value) = line.split_once('=').unwrap_or(("", ""));
    let error = Diagnostic::new(Code::Syntax, format!("invalid TOML: {message}")).at(&span, "here");
    if line.contains(['“', '”', '‘', '’']) {
        error.help("use straight quotes, `\"`, in place of curly ones")
    } else if key.contains('(') && !key.contains('"') {
        error.help(format!("a function's key needs quotes: `\"{}\" = ...`", key.trim()))
    } else if message.contains("unquoted key") && !value.is_empty() {
        error.help(format!("a key with other signs needs quotes: `\"{}\" = ...`", key.trim()))
    } else if !value.trim().is_empty() && !value.contains(['"', '[', '{']) {
        error.help(format!("text and expressions need quotes: `\"{}\"`", value.trim()))
    } else {
        error
    }
}

/// `whole` is the text that was parsed.
fn convert(whole: &Span, value: Spanned<DeValue>, depth: usize) -> Result<Node, Diagnostic> {
    let span = whole.part(value.span());
    if depth > limits::FILE_DEPTH {
        return Err(too_deep(&span));
    }
    let kind = match value.into_inner() {
        DeValue::Boolean(value) => Kind::Boolean(value),
        DeValue::Integer(digits) => i64::from_str_radix(digits.as_str(), digits.radix())
            .map_or(Kind::HUGE_INTEGER, Kind::Integer),
        DeValue::Float(digits) => Kind::float(digits.as_str().parse().unwrap_or(f64::NAN)),
        DeValue::String(text) => Kind::Text(text.into_owned()),
        DeValue::Datetime(_) => Kind::Other("a date"),
        DeValue::Array(items) => {
            let items = items.into_iter().map(|item| convert(whole, item, depth + 1));
            Kind::Array(items.collect::<Result<_, _>>()?)
        }
        DeValue::Table(table) => convert_table(whole, table, depth)?,
    };
    Ok(Node { kind, span })
}

fn convert_table(whole: &Span, table: DeTable, depth: usize) -> Result<Kind, Diagnostic> {
    let fields = table.into_iter().map(|(key, value)| {
        let field = Field { key: whole.part(key.span()), value: convert(whole, value, depth + 1)? };
        Ok((key.into_inner().into_owned(), field))
    });
    Ok(Kind::Table(Box::new(fields.collect::<Result<_, Diagnostic>>()?)))
}
