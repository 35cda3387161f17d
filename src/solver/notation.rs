//! The signs of a scramble: names, counts, primes and brackets.

use crate::spec::board::is_separator;

const PRIMES: [char; 6] = ['\'', '’', '′', '‘', '`', '´'];

/// How often a move or a group is made, and whether backwards.
#[derive(Clone, Copy)]
pub struct Power {
    pub times: usize,
    pub is_inverse: bool,
}

impl Power {
    /// Reads a count and a prime, in either order, and gives the rest.
    fn read(text: &str, may_count: bool) -> (Power, &str) {
        let after_prime = text.strip_prefix(PRIMES);
        let rest = after_prime.unwrap_or(text);
        let after_count = rest.trim_start_matches(|it: char| may_count && it.is_ascii_digit());
        let times = match &rest[..rest.len() - after_count.len()] {
            "" => 1,
            digits => digits.parse().unwrap_or(usize::MAX),
        };
        let last = after_count.strip_prefix(PRIMES).filter(|_| after_prime.is_none());
        (Power { times, is_inverse: after_prime.or(last).is_some() }, last.unwrap_or(after_count))
    }

    /// What follows a closing bracket, where a count may have a sign before it.
    pub fn of_group(text: &str) -> (Power, &str) {
        let counted = text.trim_start().strip_prefix(['*', '^', '×']).map(str::trim_start);
        let counted = counted.filter(|it| it.starts_with(|it: char| it.is_ascii_digit()));
        Power::read(counted.unwrap_or(text), true)
    }
}

/// A name at the start of some text.
pub struct Written<'a> {
    pub power: Power,
    pub is_exact: bool,
    pub rest: &'a str,
}

impl<'a> Written<'a> {
    /// `name` in any letter case and with any kind of prime. A turn, such as `R` or `Rw`, may have a
    /// power, and needs no space before a capital.
    pub fn of(name: &str, text: &'a str) -> Option<Written<'a>> {
        let plain = |it: char| if PRIMES.contains(&it) { '\'' } else { it };
        let (mut chars, mut is_exact) = (text.chars(), true);
        for wanted in name.chars().map(plain) {
            let found = chars.next().map(plain).filter(|it| it.eq_ignore_ascii_case(&wanted))?;
            is_exact &= found == wanted;
        }
        let is_turn = !name.contains(char::is_whitespace);
        let (power, rest) = match is_turn && !name.ends_with(PRIMES) {
            true => Power::read(chars.as_str(), !name.ends_with(|it: char| it.is_ascii_digit())),
            false => (Power { times: 1, is_inverse: false }, chars.as_str()),
        };
        let is_short = name.matches(char::is_alphabetic).count() <= 2;
        let is_end = |next: char| {
            is_separator(next)
                || "()[]:".contains(next)
                || is_turn && is_short && next.is_uppercase()
        };
        (!name.is_empty() && rest.chars().next().is_none_or(is_end)).then_some(Written {
            power,
            is_exact,
            rest,
        })
    }
}

/// Whether a scramble may have `name` in the other letter case. A single letter may not, where both
/// cases are used: they then mean different things.
pub fn may_change_case(name: &str, has_both_cases: bool) -> bool {
    let has_lone_letter = name.split(|it: char| !it.is_alphabetic()).any(|word| word.len() == 1);
    // `[R]` is a group, whatever `[r]` may be.
    !(has_lone_letter && (has_both_cases || name.starts_with(['(', '['])))
}
