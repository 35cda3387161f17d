//! A game's text as lines without comments, sorted into its sections.

use std::sync::Arc;

use crate::source::{Code, Diagnostic, Reporter, Source, Span};

/// In the order in which a game has them. The prelude comes before the first.
pub const SECTIONS: [&str; 7] =
    ["objects", "legend", "sounds", "collisionlayers", "rules", "winconditions", "levels"];
const RULES: usize = 5;
const LEVELS: usize = 7;

/// A stretch of the text. The language does not tell letter case apart.
#[derive(Clone)]
pub struct Word {
    /// In small letters.
    pub text: String,
    pub span: Span,
}

pub struct Line {
    /// What lies between its comments. A blank line has nothing.
    pub stretches: Vec<Span>,
}

pub fn error(message: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(Code::PuzzleScript, message.to_string())
}

pub fn warning(message: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::warning(Code::PuzzleScript, message.to_string())
}

pub fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

impl Word {
    pub fn of(span: Span) -> Word {
        Word { text: span.text().to_lowercase(), span }
    }
}

/// The words of a stretch. Each of the `signs` is one by itself.
pub fn words(span: &Span, signs: &[&str]) -> Vec<Word> {
    let (text, mut found, mut start) = (span.text(), Vec::new(), 0);
    while let Some(blank) = text[start..].find(|it: char| !it.is_whitespace()) {
        let rest = &text[start + blank..];
        let sign_at = |at: usize| signs.iter().find(|it| rest[at..].starts_with(**it));
        let ends = |(at, it): &(usize, char)| it.is_whitespace() || sign_at(*at).is_some();
        let length = sign_at(0).map_or_else(
            || rest.char_indices().find(ends).map_or(rest.len(), |it| it.0),
            |it| it.len(),
        );
        found.push(Word::of(span.part(start + blank..start + blank + length)));
        start += blank + length;
    }
    found
}

impl Line {
    pub fn words(&self, signs: &[&str]) -> Vec<Word> {
        self.stretches.iter().flat_map(|it| words(it, signs)).collect()
    }

    pub fn is_message(&self) -> bool {
        self.stretches.first().is_some_and(|it| starts_message(it.text()))
    }
}

fn starts_message(text: &str) -> bool {
    text.get(.."message".len()).is_some_and(|it| it.eq_ignore_ascii_case("message"))
}

/// Comments nest, and may run over several lines. `depth` is how many are open.
fn cut(line: &Span, section: usize, depth: &mut usize, reporter: &mut Reporter) -> Vec<Span> {
    let (text, mut stretches, mut start) = (line.text(), Vec::new(), 0);
    let mut keep = |stretch: &str| {
        let at = crate::source::offset_in(text, stretch.trim());
        stretches
            .extend((!stretch.trim().is_empty()).then(|| line.part(at..at + stretch.trim().len())));
    };
    for (at, character) in text.char_indices() {
        let begins_word =
            || at == start || text[..at].ends_with(|it: char| it.is_whitespace() || it == ']');
        match character {
            '(' => {
                keep(if *depth == 0 { &text[start..at] } else { &text[at..at] });
                *depth += 1;
            }
            ')' if *depth > 0 => (*depth, start) = (*depth - 1, at + 1),
            ')' if section != LEVELS || text[start..at].trim().is_empty() => {
                let warning = warning("this closes no comment")
                    .at(&line.part(at..at + 1), "so it is passed over");
                reporter.report(warning);
                keep(&text[start..at]);
                start = at + 1;
            }
            // A message may have brackets of its own.
            'm' | 'M' if *depth == 0 && starts_message(&text[at..]) => {
                let is_alone = !text[at + "message".len()..].starts_with(is_letter);
                if section == RULES && begins_word() && is_alone
                    || section == LEVELS && text[start..at].trim().is_empty()
                {
                    break;
                }
            }
            _ => {}
        }
    }
    keep(if *depth == 0 { &text[start..] } else { &text[..0] });
    stretches
}

/// The lines of the prelude, and then those of each section.
pub fn sections(source: &Arc<Source>, reporter: &mut Reporter) -> [Vec<Line>; 8] {
    let (mut all, mut section, mut depth) = (<[Vec<Line>; 8]>::default(), 0, 0);
    for text in source.text.split('\n') {
        let start = crate::source::offset_in(&source.text, text);
        let was_comment = depth > 0;
        let stretches = cut(&source.span(start..start + text.len()), section, &mut depth, reporter);
        let Some(first) = stretches.first() else {
            // To the language, a space after a comment is a blank line.
            let is_blank = text.ends_with(char::is_whitespace) || text.is_empty() && !was_comment;
            all[section].extend((depth == 0 && is_blank).then_some(Line { stretches }));
            continue;
        };
        let name =
            first.text().split(|it| !is_letter(it)).next().unwrap_or_default().to_lowercase();
        match SECTIONS.iter().position(|it| *it == name).filter(|_| section != LEVELS) {
            Some(found) if found == section => section += 1,
            Some(found) => {
                let expected = SECTIONS[section].to_uppercase();
                let error = error("the sections are out of order")
                    .at(first, format!("expected `{expected}`"));
                reporter.report(error.help(format!(
                    "a game has {}, even if some are empty",
                    SECTIONS.join(", ").to_uppercase()
                )));
                section = found + 1;
            }
            None if first.text().chars().all(|it| it == '=' || it.is_whitespace()) => {}
            None => all[section].push(Line { stretches }),
        }
    }
    all
}
