//! Named text, places in it, and diagnostics that point at them.

mod code;
mod diagnostic;
mod excerpt;
pub mod limits;
mod text;
pub mod wording;

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub use code::{CODES, Code};
pub use diagnostic::{Diagnostic, Error, LabelledSpan, Reported, Reporter};
pub use text::Text;

/// A file, or the value of an option.
pub struct Source {
    pub name: String,
    /// Without a byte order mark, and with `\n` for every line break.
    pub text: String,
    /// For each byte that was dropped to make it so, the offset that it stood before.
    dropped: Vec<u32>,
}

const BYTE_ORDER_MARK: &str = "\u{feff}";

impl Source {
    pub fn new(name: &str, text: &str) -> Arc<Source> {
        let rest = text.strip_prefix(BYTE_ORDER_MARK);
        Source::without_mark(name, rest.unwrap_or(text), rest.is_some())
    }

    fn without_mark(name: &str, text: &str, had_mark: bool) -> Arc<Source> {
        let mark = std::iter::repeat_n(0, if had_mark { BYTE_ORDER_MARK.len() } else { 0 });
        // The `\r` stands for the line break, so what ends before it does not take it in.
        let breaks =
            text.match_indices("\r\n").enumerate().map(|(count, (at, _))| (at - count + 1) as u32);
        let dropped = mark.chain(breaks).collect();
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        Arc::new(Source { name: name.to_owned(), text, dropped })
    }

    /// Where an offset in `text` was in what the user gave.
    fn original_offset(&self, offset: usize) -> usize {
        offset + self.dropped.partition_point(|&before| before as usize <= offset)
    }

    /// The other way round.
    pub fn offset_of_original(&self, original: usize) -> usize {
        let dropped = self.dropped.iter().enumerate();
        let before = dropped.take_while(|&(count, &at)| at as usize + count < original).count();
        self.text.floor_char_boundary(original - before)
    }

    pub fn open(path: &Path, max_bytes: usize) -> Result<Arc<Source>, Diagnostic> {
        let name = path.display().to_string();
        let file = File::open(path).map_err(|error| unreadable(&name, &error))?;
        Source::read(&name, file, max_bytes)
    }

    /// Reads UTF-8, or UTF-16 with a byte order mark.
    pub fn read(name: &str, from: impl Read, max_bytes: usize) -> Result<Arc<Source>, Diagnostic> {
        let (source, is_malformed) = Source::decode(name, from, max_bytes)?;
        match stray_byte(&source.whole()).filter(|_| is_malformed) {
            Some(error) => Err(error),
            None => Ok(source),
        }
    }

    /// Like [`read`](Self::read), but a stray byte becomes U+FFFD. Also says whether there was one.
    pub fn decode(
        name: &str,
        from: impl Read,
        max_bytes: usize,
    ) -> Result<(Arc<Source>, bool), Diagnostic> {
        let mut bytes = Vec::new();
        from.take(max_bytes as u64 + 1)
            .read_to_end(&mut bytes)
            .map_err(|error| unreadable(name, &error))?;
        check_size(name, bytes.len(), max_bytes)?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        let source =
            Source::without_mark(name, &text, bytes.starts_with(BYTE_ORDER_MARK.as_bytes()));
        match source.text.find('\0') {
            Some(at) => Err(not_text(&source.span(at..at + 1))),
            None => Ok((source, is_malformed)),
        }
    }

    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        let start = self.text.floor_char_boundary(range.start);
        let end = self.text.ceil_char_boundary(range.end.max(start));
        Span { source: Arc::clone(self), start: start as u32, end: end as u32 }
    }

    pub fn whole(self: &Arc<Self>) -> Span {
        self.span(0..self.text.len())
    }
}

/// An error for the first byte within `span` that could not be decoded.
pub fn stray_byte(span: &Span) -> Option<Diagnostic> {
    let at = span.range().start + span.text().find(char::REPLACEMENT_CHARACTER)?;
    Some(not_text(&span.source.span(at..at + 1)))
}

fn not_text(span: &Span) -> Diagnostic {
    Diagnostic::new(Code::Encoding, format!("`{}` is not UTF-8 text", span.source.name))
        .at(span, "this is not a UTF-8 character")
        .help("save the file as UTF-8")
}

pub fn check_size(name: &str, bytes: usize, max_bytes: usize) -> Result<(), Diagnostic> {
    if bytes <= max_bytes {
        return Ok(());
    }
    let message = format!("`{name}` is larger than the limit of {} MiB", max_bytes >> 20);
    Err(Diagnostic::new(Code::Limit, message))
}

pub fn unreadable(name: &str, error: &std::io::Error) -> Diagnostic {
    Diagnostic::new(Code::Io, format!("cannot read `{name}`: {error}"))
}

/// A stretch of a source.
#[derive(Clone)]
pub struct Span {
    pub source: Arc<Source>,
    start: u32,
    end: u32,
}

impl Span {
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The bytes in what the user gave.
    pub fn original_range(&self) -> Range<usize> {
        let Range { start, end } = self.range();
        self.source.original_offset(start)..self.source.original_offset(end)
    }

    pub fn contains(&self, other: &Span) -> bool {
        Arc::ptr_eq(&self.source, &other.source)
            && self.start <= other.start
            && other.end <= self.end
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.range()]
    }

    /// A stretch of it, by offsets from its start.
    pub fn part(&self, range: Range<usize>) -> Span {
        self.source.span(self.start as usize + range.start..self.start as usize + range.end)
    }

    /// This span and another, if that is in the same source, with what lies between them.
    pub fn around(self, other: &Span) -> Span {
        if !Arc::ptr_eq(&self.source, &other.source) {
            return self;
        }
        Span { start: self.start.min(other.start), end: self.end.max(other.end), ..self }
    }

    /// From the start of this span to the end of a later one.
    pub fn to(&self, last: &Span) -> Span {
        Span { end: last.end.max(self.end), ..self.clone() }
    }
}

impl PartialEq for Span {
    fn eq(&self, other: &Span) -> bool {
        Arc::ptr_eq(&self.source, &other.source) && self.range() == other.range()
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{:?}", self.source.name, self.range())
    }
}

/// The offset of `part`, which was sliced from `whole`.
pub fn offset_in(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}
