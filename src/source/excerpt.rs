//! The lines that a diagnostic shows.
//!
//! miette draws from one source and prints whole lines. Our labels may lie in several sources,
//! in lines of any length, beside control characters. So the lines around each label are
//! copied out, clipped and cleaned, and laid end to end as the source that miette sees.

use std::ops::Range;
use std::sync::Arc;

use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use super::Span;
use super::wording::is_control;

/// Bytes kept on either side of a label's ends, and at the start of other lines.
const MARGIN: usize = 100;
/// Lines underlined for one label.
const MAX_LINES: usize = 12;

#[derive(Debug, Clone)]
pub struct Excerpts {
    excerpts: Vec<Excerpt>,
    pub labels: Vec<LabeledSpan>,
}

#[derive(Debug, Clone)]
struct Excerpt {
    name: String,
    text: String,
    /// Its offset among all the excerpts.
    base: usize,
    first_line: usize,
    /// The offset of each label's start, and its column before clipping.
    columns: Vec<(usize, usize)>,
}

struct Mark<'a> {
    span: &'a Span,
    range: Range<usize>,
    label: &'a str,
    is_primary: bool,
}

impl Excerpts {
    pub fn new(labels: &[(Span, String)]) -> Self {
        let mut marks: Vec<_> = (labels.iter().enumerate())
            .map(|(i, (span, label))| Mark { span, range: shown(span), label, is_primary: i == 0 })
            .collect();
        let same_source = |a: &Span, b: &Span| Arc::ptr_eq(&a.source, &b.source);
        marks.sort_by_key(|mark| {
            (labels.iter().position(|(span, _)| same_source(span, mark.span)), mark.range.start)
        });
        let are_near = |a: &Mark, b: &Mark| {
            let text = &a.span.source.text;
            same_source(a.span, b.span)
                && text[a.range.end.min(b.range.start)..b.range.start].lines().nth(4).is_none()
        };
        let mut all = Excerpts { excerpts: Vec::new(), labels: Vec::new() };
        let mut groups: Vec<_> = marks.chunk_by(are_near).collect();
        groups.sort_by_key(|group| !group.iter().any(|mark| mark.is_primary));
        groups.into_iter().for_each(|group| all.add(group));
        all
    }

    fn add(&mut self, marks: &[Mark]) {
        let source = &marks[0].span.source;
        let text = source.text.as_str();
        let line_start = |offset: usize| text[..offset].rfind('\n').map_or(0, |at| at + 1);
        let line_end = |offset: usize| text[offset..].find('\n').map_or(text.len(), |n| offset + n);
        let start = line_start(line_start(marks[0].range.start).saturating_sub(1));
        let last = marks.iter().map(|mark| mark.range.end).max().unwrap_or(start);
        let end = line_end((line_end(last) + 1).min(text.len()));

        let ends: Vec<_> = marks.iter().flat_map(|m| [m.range.start, m.range.end]).collect();
        let (copy, moved) = clip(text, start..end, &ends);
        let base = self.excerpts.last().map_or(0, |last| last.base + last.text.len() + 1);
        let mut columns = Vec::new();
        for (mark, moved) in marks.iter().zip(moved.chunks(2)) {
            let place = SourceSpan::from(base + moved[0]..base + moved[1]);
            let label = Some(mark.label.to_owned()).filter(|label| !label.is_empty());
            self.labels.push(if mark.is_primary {
                LabeledSpan::new_primary_with_span(label, place)
            } else {
                LabeledSpan::new_with_span(label, place)
            });
            let before = &text[line_start(mark.range.start)..mark.range.start];
            columns.push((moved[0], before.chars().count()));
        }
        let name = super::wording::printable(&source.name).into_owned();
        let first_line = text[..start].matches('\n').count();
        self.excerpts.push(Excerpt { name, text: copy, base, first_line, columns });
    }
}

/// The part of a span to underline: not too many lines, and not past the last one.
fn shown(span: &Span) -> Range<usize> {
    let (text, range) = (&span.source.text, span.range());
    let last = text.trim_end_matches('\n').len();
    let cut = span.text().match_indices('\n').nth(MAX_LINES).map(|(at, _)| range.start + at);
    range.start.min(last)..cut.unwrap_or(range.end).min(last)
}

/// Copies `range` without what is far from the `ends`, and says where those went.
fn clip(text: &str, range: Range<usize>, ends: &[usize]) -> (String, Vec<usize>) {
    let (mut copy, mut moved) = (String::new(), vec![0; ends.len()]);
    let mut line_start = range.start;
    for line in text[range].split('\n') {
        let within = line_start..=line_start + line.len();
        let mut anchors: Vec<_> = ends.iter().copied().filter(|at| within.contains(at)).collect();
        if anchors.is_empty() {
            anchors.push(line_start);
        }
        let mut is_clipping = false;
        for (offset, character) in line.char_indices().chain([(line.len(), '\n')]) {
            let at = line_start + offset;
            for (_, moved) in ends.iter().zip(&mut moved).filter(|(end, _)| **end == at) {
                *moved = copy.len();
            }
            let is_kept = character == '\n' || anchors.iter().any(|a| a.abs_diff(at) <= MARGIN);
            match character {
                _ if !is_kept && is_clipping => {}
                _ if !is_kept => copy.push('…'),
                '\n' | '\t' => copy.push(character),
                _ if is_control(character) => copy.push(char::REPLACEMENT_CHARACTER),
                _ => copy.push(character),
            }
            is_clipping = !is_kept;
        }
        line_start += line.len() + 1;
    }
    copy.truncate(copy.trim_end_matches('\n').len().max(moved.iter().copied().max().unwrap_or(0)));
    copy.push('\n');
    (copy, moved)
}

impl SourceCode for Excerpts {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        lines_before: usize,
        lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let excerpt = self.excerpts.iter().rfind(|excerpt| excerpt.base <= span.offset());
        let excerpt = excerpt.ok_or(MietteError::OutOfBounds)?;
        let start = span.offset() - excerpt.base;
        if start + span.len() > excerpt.text.len() {
            return Err(MietteError::OutOfBounds);
        }
        let part =
            excerpt.text.read_span(&(start, span.len()).into(), lines_before, lines_after)?;
        let column = excerpt.columns.iter().find(|(at, _)| lines_before == 0 && *at == start);
        Ok(Box::new(MietteSpanContents::new_named(
            excerpt.name.clone(),
            part.data(),
            (excerpt.base + part.span().offset(), part.span().len()).into(),
            excerpt.first_line + part.line(),
            column.map_or(part.column(), |(_, column)| *column),
            part.line_count(),
        )))
    }
}
