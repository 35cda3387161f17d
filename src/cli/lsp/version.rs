//! One version of an open file, and the protocol's way to count places in it.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use gen_lsp_types::{self as lsp, Position, TextDocumentContentChangeEvent as Change, Uri};
use puzzle_solve::Diagnostic;
use puzzle_solve::editor::Draft;
use puzzle_solve::search::Limits;

pub struct Version {
    pub uri: Uri,
    pub number: i32,
    pub lines: Lines,
    /// Whether the editor calls it RON, whatever its name.
    is_ron: bool,
    is_superseded: Arc<AtomicBool>,
    /// They are published under this lock, so never after those of a later version.
    diagnostics: Mutex<Option<Vec<Diagnostic>>>,
    was_checked: Condvar,
}

impl Version {
    pub fn new(uri: Uri, is_ron: bool, number: i32, text: String) -> Version {
        let (is_superseded, diagnostics, was_checked) = Default::default();
        let lines = Lines::new(text);
        Version { uri, number, lines, is_ron, is_superseded, diagnostics, was_checked }
    }

    pub fn changed(&self, number: i32, changes: Vec<Change>) -> Version {
        let text = changes.into_iter().fold(self.lines.text.clone(), |text, change| match change {
            Change::TextDocumentContentChangeWholeDocument(whole) => whole.text,
            Change::TextDocumentContentChangePartial(part) => {
                let mut lines = Lines::new(text);
                lines.text.replace_range(lines.bytes(part.range), &part.text);
                lines.text
            }
        });
        Version::new(self.uri.clone(), self.is_ron, number, text)
    }

    /// What diagnostics call it.
    pub fn name(&self) -> &str {
        if self.is_ron { "puzzle.ron" } else { self.uri.as_ref() }
    }

    /// `None` if it is some other program's file.
    pub fn draft(&self) -> Option<Draft> {
        Some(Draft::new(self.name(), &self.lines.text)).filter(Draft::is_puzzle)
    }

    /// They stop the work on this version once there is a later one.
    pub fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.interrupt = Some(Arc::clone(&self.is_superseded));
        limits
    }

    pub fn supersede(&self) {
        let _no_publishing = self.diagnostics.lock();
        self.is_superseded.store(true, Ordering::Relaxed);
    }

    pub fn keep(&self, diagnostics: Vec<Diagnostic>, publish: impl FnOnce(&[Diagnostic])) {
        let mut kept = self.diagnostics.lock().unwrap_or_else(PoisonError::into_inner);
        if !self.is_superseded.load(Ordering::Relaxed) {
            publish(kept.insert(diagnostics));
            self.was_checked.notify_all();
        }
    }

    /// None, if the check does not end within this time.
    pub fn diagnostics(&self, patience: Duration) -> Vec<Diagnostic> {
        let kept = self.diagnostics.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.was_checked.wait_timeout_while(kept, patience, |it| it.is_none());
        waited.ok().and_then(|it| it.0.clone()).unwrap_or_default()
    }
}

/// A position is a line, and a count of UTF-16 code units within it.
pub struct Lines {
    text: String,
    starts: Vec<usize>,
}

impl Lines {
    fn new(text: String) -> Lines {
        let breaks =
            text.match_indices(['\n', '\r']).filter(|it| !text[it.0..].starts_with("\r\n"));
        Lines { starts: [0].into_iter().chain(breaks.map(|it| it.0 + 1)).collect(), text }
    }

    /// A position past the end of its line is at that end.
    pub fn offset(&self, Position { line, character }: Position) -> usize {
        let Some(&start) = self.starts.get(line as usize) else { return self.text.len() };
        let mut units = 0;
        let end = self.text[start..].find(|it: char| {
            units += it.len_utf16();
            units > character as usize || it == '\n' || it == '\r'
        });
        end.map_or(self.text.len(), |it| start + it)
    }

    pub fn bytes(&self, range: lsp::Range) -> Range<usize> {
        self.offset(range.start.min(range.end))..self.offset(range.end)
    }

    pub fn range(&self, bytes: Range<usize>) -> lsp::Range {
        let [start, end] = [bytes.start, bytes.end].map(|offset| {
            let offset = self.text.floor_char_boundary(offset);
            let line = self.starts.partition_point(|&it| it <= offset) - 1;
            let units = self.text[self.starts[line]..offset].encode_utf16().count();
            Position { line: line as u32, character: units as u32 }
        });
        lsp::Range { start, end }
    }
}
