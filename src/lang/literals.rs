//! The values of integers and strings as written.

use std::str::Chars;

pub fn integer(written: &str) -> Option<i64> {
    let digits = written.replace('_', "").to_lowercase();
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((digits.strip_prefix(prefix)?, radix)));
    let (digits, radix) = prefixed.unwrap_or((&digits, 10));
    i64::from_str_radix(digits, radix).ok()
}

/// Reads Python's escapes, in what stands between the quotes. After a backslash that begins none, the
/// character stands for itself, and the first of those is given too.
pub fn unescape(quoted: &str) -> (String, Option<char>) {
    let (mut text, mut rest, mut unknown) = (String::new(), quoted.chars(), None);
    while let Some(character) = rest.next() {
        let mut after = rest.clone();
        if character != '\\' {
            text.push(character);
        } else if let Some(escaped) = escape(&mut after) {
            text.push(escaped);
            rest = after;
        } else if let Some(sign) = rest.next() {
            text.push(sign);
            unknown.get_or_insert(sign);
        }
    }
    (text, unknown)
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
