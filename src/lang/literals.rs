//! The values of integers and strings as written.

use std::str::Chars;

use crate::source::{Code, Diagnostic, Span};

pub fn integer(written: &str) -> Option<i64> {
    let digits = written.replace('_', "").to_lowercase();
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((digits.strip_prefix(prefix)?, radix)));
    let (digits, radix) = prefixed.unwrap_or((&digits, 10));
    i64::from_str_radix(digits, radix).ok()
}

/// Reads Python's escapes, in what stands between the quotes.
pub fn unescape(quoted: &str, span: &Span) -> Result<String, Diagnostic> {
    let (mut text, mut rest) = (String::new(), quoted.chars());
    while let Some(character) = rest.next() {
        if character != '\\' {
            text.push(character);
            continue;
        }
        let sign: String = rest.clone().take(1).collect();
        text.push(escape(&mut rest).ok_or_else(|| {
            Diagnostic::new(Code::Expression, format!("this `\\{sign}` stands for no character"))
                .at(span, "in this string")
                .help("a backslash is written `\\\\`; other escapes are as in `\\t`, `\\x41` and `\\u0041`")
        })?);
    }
    Ok(text)
}

fn escape(rest: &mut Chars) -> Option<char> {
    let octal = rest.clone().take(3).take_while(|it| it.is_digit(8)).count();
    let (digits, radix) = match octal {
        1.. => (octal, 8),
        0 => match rest.next()? {
            'x' => (2, 16),
            'u' => (4, 16),
            'U' => (8, 16),
            sign => return "\\'\"\x07\x08\x0c\n\r\t\x0b".chars().nth("\\'\"abfnrtv".find(sign)?),
        },
    };
    char::from_u32(
        (0..digits).try_fold(0, |code, _| Some(code * radix + rest.next()?.to_digit(radix)?))?,
    )
}
