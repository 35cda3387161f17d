//! Phrases that many messages share.

use std::borrow::Cow;
use std::fmt::Display;

/// The candidate that `name` is most likely a slip for, or short for.
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (name, length) = (name.to_lowercase(), name.chars().count());
    let allowed = (length + 1) / 3;
    let stem = name.strip_suffix('s').unwrap_or(&name);
    let is_short_for = |candidate: &str| stem.len() >= 3 && candidate.starts_with(stem);
    candidates
        .into_iter()
        .filter(|candidate| length < 64 && candidate.len() < 256)
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|(distance, candidate)| *distance <= allowed || is_short_for(candidate))
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

pub fn did_you_mean(spelling: &str) -> String {
    format!("did you mean `{spelling}`?")
}

/// The spelling in a line that ends with that question.
pub fn suggested(line: &str) -> Option<&str> {
    line.split_once("did you mean `")?.1.strip_suffix("`?")
}

/// "did you mean `x`?" if one of the `candidates` is close, and otherwise all of them.
pub fn suggest<'a>(
    name: &str,
    what: &str,
    candidates: impl IntoIterator<Item = &'a str> + Clone,
) -> String {
    match closest(name, candidates.clone()) {
        Some(candidate) => did_you_mean(candidate),
        None => match listing(candidates) {
            all if all.is_empty() => format!("there are no {what}"),
            all => format!("the {what} are {all}"),
        },
    }
}

/// "`a`, `b` and `c`", cut short if there are many.
pub fn listing(items: impl IntoIterator<Item = impl Display>) -> String {
    const SHOWN: usize = 24;
    let mut items: Vec<_> = items.into_iter().take(SHOWN + 1).map(|x| format!("`{x}`")).collect();
    if items.len() > SHOWN {
        items[SHOWN] = "more".to_owned();
    }
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// "1 cell", "2,000 cells".
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// "1,234,567".
pub fn grouped(number: impl TryInto<u64>) -> String {
    indicatif::HumanCount(number.try_into().unwrap_or(u64::MAX)).to_string()
}

/// Whether a terminal would obey the character instead of showing it.
pub fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Users' text as one line that a terminal will only show.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_control) {
        return Cow::Borrowed(text);
    }
    let escape = |c: char| if is_control(c) { c.escape_default().to_string() } else { c.into() };
    Cow::Owned(text.chars().map(escape).collect())
}

/// The start of `text`, if all of it is longer than `limit` bytes.
pub fn shortened(text: &str, limit: usize) -> Cow<'_, str> {
    match text.floor_char_boundary(limit) {
        end if end < text.len() => Cow::Owned(format!("{}…", &text[..end])),
        _ => Cow::Borrowed(text),
    }
}
