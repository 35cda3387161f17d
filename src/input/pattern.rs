//! A pattern with named holes, such as `Room {name} holds {gold}; doors to {doors*}`.

use std::ops::Range;

use foldhash::HashSet;

use super::found::bad;
use crate::lang::is_name;
use crate::lang::syntax::Name;
use crate::source::{Diagnostic, Span, Text};

const MOST_PARTS: usize = 500;

pub struct Pattern {
    pub span: Span,
    parts: Vec<(Part, Span)>,
}

enum Part {
    Text(String),
    Space,
    Hole(Hole),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Word,
    /// `{name*}`: any number of words, as a list.
    List,
    /// `{name...}`: several words, as one value.
    Phrase,
}

pub struct Hole {
    pub name: Name,
    pub extent: Extent,
    /// `{name:int}`.
    pub is_integer: bool,
    /// `{name:column}`: the word is looked up in that column, and stands for its index there.
    pub refers_to: Option<Name>,
}

/// What each hole took, in order.
pub type Taken<'p, 'a> = Vec<(&'p Hole, &'a str)>;

/// How far into a line a pattern got, and the part of it that then did not fit.
pub struct Misfit<'p> {
    pub at: usize,
    pub expected: String,
    pub part: &'p Span,
}

pub fn is_gap(character: char) -> bool {
    character.is_whitespace() || matches!(character, ',' | ';')
}

fn is_letter_or_digit(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

impl Hole {
    fn parse(text: &Text, inside: &str) -> Result<Hole, Diagnostic> {
        let named = |name: &str| {
            match name.trim() {
            word if is_name(word) => Ok(Name { text: word.to_owned(), span: text.span_of(word) }),
            _ => Err(bad("a hole needs a name", &text.span_of(inside), "this is not one")
                .help("a hole is `{x}`, `{xs*}`, `{x...}`, `{x:int}` or `{x:column}`, and `{{` is a brace")),
        }
        };
        let (name, kind) =
            inside.split_once(':').map_or((inside, None), |it| (it.0, Some(it.1.trim())));
        let (name, extent) = match (name.trim().strip_suffix('*'), name.trim().strip_suffix("..."))
        {
            (Some(name), _) => (name, Extent::List),
            (_, Some(name)) => (name, Extent::Phrase),
            _ => (name, Extent::Word),
        };
        let refers_to = kind.filter(|&it| it != "int").map(named).transpose()?;
        Ok(Hole { name: named(name)?, extent, is_integer: kind == Some("int"), refers_to })
    }
}

impl Pattern {
    pub fn parse(text: &Text) -> Result<Pattern, Diagnostic> {
        let (mut parts, mut rest) = (Vec::new(), text.value.trim());
        while let Some(first) = rest.chars().next() {
            let until = |is_end: fn(char) -> bool| rest.find(is_end).unwrap_or(rest.len());
            let (part, length) = match first {
                _ if rest.starts_with("{{") || rest.starts_with("}}") => {
                    (Part::Text(first.into()), 2)
                }
                '{' if let Some(end) = rest.find('}') => {
                    (Part::Hole(Hole::parse(text, &rest[1..end])?), end + 1)
                }
                '{' | '}' => {
                    let error =
                        bad("a brace has no partner", &text.span_of(&rest[..1]), "this one");
                    return Err(error.help("a brace in the data is written twice, as `{{`"));
                }
                _ if first.is_whitespace() => (Part::Space, until(|it| !it.is_whitespace())),
                _ => {
                    let length = until(|it| it.is_whitespace() || "{}".contains(it));
                    (Part::Text(rest[..length].to_owned()), length)
                }
            };
            parts.push((part, text.span_of(&rest[..length])));
            rest = &rest[length..];
        }
        if !(1..=MOST_PARTS).contains(&parts.len()) {
            let message = format!("a pattern has from 1 to {MOST_PARTS} words, spaces and holes");
            return Err(bad(message, &text.content(), "this does not"));
        }
        Ok(Pattern { span: text.content(), parts })
    }

    /// Without `{_}`, which keeps nothing.
    pub fn holes(&self) -> impl Iterator<Item = &Hole> {
        self.parts.iter().filter_map(|(part, _)| match part {
            Part::Hole(hole) if hole.name.text != "_" => Some(hole),
            _ => None,
        })
    }

    /// Fits the whole of a line.
    pub fn fit<'a>(&self, line: &'a str) -> Result<Taken<'_, 'a>, Misfit<'_>> {
        let mut attempt = Attempt::new(self, line, false);
        if attempt.fit_from(0, 0).is_some() {
            return Ok(attempt.taken());
        }
        let (at, index) = attempt.furthest;
        let (expected, part) = match self.parts.get(index) {
            Some((Part::Text(text), span)) => (format!("`{text}`"), span),
            Some((Part::Space, span)) => ("a space".to_owned(), span),
            Some((Part::Hole(hole), span)) if hole.is_integer => ("an integer".to_owned(), span),
            Some((Part::Hole(hole), span)) => (format!("a word for `{}`", hole.name.text), span),
            None => ("the end of the line".to_owned(), &self.span),
        };
        Err(Misfit { at, expected, part })
    }

    /// Every match within a line, from left to right, none overlapping.
    pub fn find_all<'a>(&self, line: &'a str) -> Taken<'_, 'a> {
        let (mut attempt, mut taken, mut free) = (Attempt::new(self, line, true), Vec::new(), 0);
        let begins_with_integer = matches!(&self.parts[0].0, Part::Hole(hole) if hole.is_integer);
        for (at, first) in line.char_indices() {
            let is_within_word = match begins_with_integer {
                true => line[..at].ends_with(|it: char| it.is_ascii_digit()),
                false => line[..at].ends_with(is_letter_or_digit) && is_letter_or_digit(first),
            };
            if at >= free
                && !is_within_word
                && let Some(end) = attempt.fit_from(0, at)
            {
                taken.extend(attempt.taken());
                free = end;
            }
        }
        taken
    }
}

/// A backtracking match. Each hole takes as little as lets the rest fit.
struct Attempt<'p, 'a> {
    pattern: &'p Pattern,
    line: &'a str,
    /// Whether other text may stand round the match.
    is_search: bool,
    /// What the holes took, by their indices, last first.
    ranges: Vec<(usize, Range<usize>)>,
    /// The ends that each hole has been tried with, which keeps the time linear.
    tried: HashSet<(usize, usize)>,
    /// The furthest offset at which a part failed, and its index.
    furthest: (usize, usize),
}

impl<'p, 'a> Attempt<'p, 'a> {
    fn new(pattern: &'p Pattern, line: &'a str, is_search: bool) -> Self {
        Attempt {
            pattern,
            line,
            is_search,
            ranges: Vec::new(),
            tried: HashSet::default(),
            furthest: (0, 0),
        }
    }

    fn taken(&mut self) -> Taken<'p, 'a> {
        let (pattern, line) = (self.pattern, self.line);
        let ranges = self.ranges.drain(..).rev();
        let holes = ranges.filter_map(|(index, range)| match &pattern.parts[index].0 {
            Part::Hole(hole) if hole.name.text != "_" => Some((hole, line[range].trim())),
            _ => None,
        });
        holes.collect()
    }

    /// Where the match ends, if the parts from `index` on fit at the offset `at`.
    fn fit_from(&mut self, index: usize, at: usize) -> Option<usize> {
        let rest = &self.line[at..];
        let length = match self.pattern.parts.get(index).map(|it| &it.0) {
            None if self.is_search || rest.is_empty() => return Some(at),
            None => None,
            Some(Part::Text(text)) => {
                rest.get(..text.len()).filter(|it| it.eq_ignore_ascii_case(text)).map(str::len)
            }
            Some(Part::Space) => Some(rest.len() - rest.trim_start().len())
                .filter(|&length| length > 0 || self.may_lack_space(index, at)),
            Some(Part::Hole(hole)) => {
                let end = self.fill(hole, index, at);
                self.furthest = self.furthest.max((at, index));
                return end;
            }
        };
        self.furthest = self.furthest.max((at, index));
        self.fit_from(index + 1, at + length?)
    }

    /// A space may be left out beside punctuation, and beside a list that is empty.
    fn may_lack_space(&self, index: usize, at: usize) -> bool {
        let is_mark = |it: char| !is_letter_or_digit(it);
        let [before, after] = [index - 1, index + 1].map(|index| &self.pattern.parts[index].0);
        at == 0
            || at == self.line.len()
            || self.line[..at].ends_with(char::is_whitespace)
            || matches!(before, Part::Text(text) if text.ends_with(is_mark))
            || matches!(after, Part::Text(text) if text.starts_with(is_mark))
    }

    fn fill(&mut self, hole: &Hole, index: usize, at: usize) -> Option<usize> {
        let rest = &self.line[at..];
        let (least, most) = match hole.extent {
            Extent::List => (0, rest.len()),
            Extent::Phrase => (1, rest.len()),
            Extent::Word if hole.is_integer => self.integer_length(at).map(|it| (it, it))?,
            Extent::Word if self.is_search => (1, self.word_length(at)),
            Extent::Word => (1, rest.len()),
        };
        // Nothing follows to show where the last hole of a search ends.
        let is_last = self.is_search && index + 1 == self.pattern.parts.len();
        for length in if is_last { most.max(least) } else { least }..=most {
            let end = at + length;
            if !rest.is_char_boundary(length) {
                continue;
            }
            if hole.extent == Extent::Word && rest[..length].ends_with(is_gap) {
                break;
            }
            if !self.tried.insert((index, end)) {
                break;
            }
            // A word that is cut short says nothing of where the line stops fitting.
            let (furthest, is_whole) =
                (self.furthest, !self.line[end..].starts_with(is_letter_or_digit));
            if let Some(last) = self.fit_from(index + 1, end) {
                self.ranges.push((index, at..end));
                return Some(last);
            }
            if !is_whole && !hole.is_integer && self.furthest.0 <= end {
                self.furthest = furthest;
            }
        }
        None
    }

    /// A sign belongs to a number unless it joins it to a word, as in `3-5`.
    fn sign_length(&self, at: usize) -> usize {
        let digits = self.line[at..].strip_prefix(['-', '+']);
        let is_signed = digits.is_some_and(|it| it.starts_with(|it: char| it.is_ascii_digit()));
        usize::from(is_signed && !(self.is_search && self.line[..at].ends_with(is_letter_or_digit)))
    }

    fn integer_length(&self, at: usize) -> Option<usize> {
        let sign = self.sign_length(at);
        let digits = self.line[at + sign..].bytes().take_while(u8::is_ascii_digit).count();
        (digits > 0).then_some(sign + digits)
    }

    /// Letters and digits, or a number with its sign and its point.
    fn word_length(&self, at: usize) -> usize {
        let run = |from: usize| {
            let rest = &self.line[from..];
            from + rest.find(|it| !is_letter_or_digit(it)).unwrap_or(rest.len())
        };
        let end = run(at + self.sign_length(at));
        let fraction = self.line[end..]
            .strip_prefix('.')
            .filter(|_| self.integer_length(at) == Some(end - at));
        let has_fraction =
            fraction.is_some_and(|it| it.starts_with(|it: char| it.is_ascii_digit()));
        (if has_fraction { run(end + 1) } else { end }) - at
    }
}
