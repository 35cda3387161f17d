//! Cuts a list of moves into names, knowing which names there are.

use foldhash::HashSet;

use super::saved::{Claim, is_remark};
use crate::source::{Span, offset_in};
use crate::study::play::position::folded;

const SEPARATORS: [char; 3] = [',', ';', '\t'];

pub struct MoveList<'a> {
    whole: &'a Span,
    rest: &'a str,
}

fn is_gap(character: char) -> bool {
    character.is_whitespace() || SEPARATORS.contains(&character)
}

impl<'a> MoveList<'a> {
    pub fn new(whole: &'a Span) -> Self {
        MoveList { whole, rest: whole.text() }
    }

    /// The next name: the longest of the `names` that comes next, or else all up to a separator.
    pub fn next<'n>(&mut self, names: impl Iterator<Item = &'n str>) -> Option<Claim> {
        let known: HashSet<_> = names.map(folded).collect();
        // Room for spaces that folding takes out.
        let reach = 2 * known.iter().map(String::len).max().unwrap_or(0) + 100;
        loop {
            self.rest = self.rest.trim_start_matches(is_gap);
            let line = self.rest[..self.rest.floor_char_boundary(reach)].lines().next()?;
            let quoted = line.strip_prefix('"').and_then(|rest| Some(rest.split_once('"')?.0));
            let (name, length) = match (longest_known(line, &known), quoted) {
                (Some(name), _) => (name, name.len()),
                (None, Some("")) => {
                    self.rest = &self.rest[2..];
                    continue;
                }
                (None, Some(name)) => (name, name.len() + 2),
                (None, None) if is_remark(line) => {
                    self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest);
                    continue;
                }
                (None, None) if let Some(after) = after_numbering(line) => {
                    self.rest = &self.rest[offset_in(line, after)..];
                    continue;
                }
                (None, None) => {
                    let name = first_item(line, &known);
                    (name, name.len())
                }
            };
            self.rest = &self.rest[length..];
            let start = offset_in(&self.whole.source.text, name);
            let span = self.whole.source.span(start..start + name.len());
            return Some(Claim { name: name.to_owned(), span, cost: None, state: None });
        }
    }
}

/// A name with spaces in it ends only at a separator or a comment, so that a slip is shown whole.
fn longest_known<'t>(line: &'t str, known: &HashSet<String>) -> Option<&'t str> {
    let ends = line.match_indices(is_gap).map(|(at, _)| at).chain([line.len()]);
    let ends_well = |&end: &usize| {
        let after = line[end..].trim_start_matches(' ');
        !line[..end].contains(' ')
            || after.is_empty()
            || after.starts_with(SEPARATORS)
            || after.starts_with('#')
    };
    let candidates = ends.rev().filter(ends_well).map(|end| line[..end].trim_end());
    // Names of one letter may be run together.
    let letter = line
        .matches(|_| true)
        .take(1)
        .filter(|_| known.iter().all(|name| name.chars().count() == 1));
    candidates.chain(letter).find(|name| !name.is_empty() && known.contains(&folded(name)))
}

/// What follows `12.`, `12)`, `12:` or a bullet.
fn after_numbering(line: &str) -> Option<&str> {
    let after = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[char] = if after.len() < line.len() { &['.', ')', ':'] } else { &['-', '*'] };
    after.strip_prefix(marks).filter(|rest| rest.starts_with(char::is_whitespace))
}

fn first_item<'t>(line: &'t str, known: &HashSet<String>) -> &'t str {
    let (are_words, mut depth) = (known.iter().all(|name| !name.contains(' ')), 0);
    let ends_here = |character: char| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        depth <= 0 && if are_words { is_gap(character) } else { SEPARATORS.contains(&character) }
    };
    line.split(ends_here).next().unwrap_or(line).trim_end()
}
