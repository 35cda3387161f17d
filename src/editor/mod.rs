//! Help for whoever writes a file: its mistakes, completions, explanations and definitions.
//!
//! The language server and the playground share it. It is no part of the public API. Offsets are
//! bytes of the text as it was given, and every answer is worked out afresh from that text.

mod completion;
mod context;
mod declarations;
mod explanation;

use std::path::Path;
use std::sync::Arc;

pub use completion::{Completion, Completions};
pub use declarations::Category;
pub use explanation::Explanation;

pub use crate::lang::check::glossary;
use crate::search::Limits;
use crate::search::stop::Stop;
use crate::solver::{Puzzle, on_large_stack};
use crate::source::wording::closest;
use crate::source::{Diagnostic, Source, limits};
use crate::spec::{Syntax, lenient_reader, schema};
use context::Context;

/// One version of a file that is being written.
pub struct Draft {
    source: Arc<Source>,
    syntax: Syntax,
}

impl Draft {
    /// It is TOML unless its name says otherwise.
    pub fn new(name: &str, text: &str) -> Draft {
        let syntax = Syntax::of(Path::new(name)).unwrap_or(Syntax::Toml);
        Draft { source: Source::new(name, text), syntax }
    }

    /// False for such files as `Cargo.toml`, which an editor sends too: most of their keys are no puzzle's.
    pub fn is_puzzle(&self) -> bool {
        if self.syntax == Syntax::PuzzleScript {
            return self.source.text.lines().any(|it| it.trim().eq_ignore_ascii_case("objects"));
        } else if self.is_too_large() {
            return true;
        }
        let ((root, _), known) =
            (lenient_reader::read(&self.source, self.syntax, usize::MAX), schema::keys_at(&[]));
        let own = root.fields().filter(|it| closest(it.0, known.iter().map(|it| it.0)).is_some());
        let is_sure = ["state", "moves", "goal"].iter().any(|it| root.find(it).is_some());
        is_sure || 2 * own.count() >= root.fields().count()
    }

    fn is_too_large(&self) -> bool {
        self.source.text.len() > limits::PUZZLE_BYTES
    }

    /// What `solve check` says. If a limit stops it, the result means nothing.
    pub fn diagnostics(&self, limits: Limits) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        let checked = on_large_stack(|| {
            let puzzle = Puzzle::read(&self.source, self.syntax, stop(limits))?;
            found = puzzle.check()?;
            puzzle.check_levels_and_picture()
        });
        found.extend(checked.err().iter().flat_map(|it| it.diagnostics()).cloned());
        found
    }

    /// What may be written at the offset. If a limit is reached, some types are left out.
    pub fn completions(&self, offset: usize, limits: Limits) -> Option<Completions> {
        on_large_stack(|| completion::complete(&self.context(offset, limits)?))
    }

    /// What the key or the name at the offset means, and where it is declared.
    pub fn explanation(&self, offset: usize, limits: Limits) -> Option<Explanation> {
        on_large_stack(|| explanation::explain(&self.context(offset, limits)?))
    }

    fn context(&self, offset: usize, limits: Limits) -> Option<Context> {
        if self.syntax == Syntax::PuzzleScript || self.is_too_large() {
            return None;
        }
        Context::new(
            &self.source,
            self.syntax,
            self.source.offset_of_original(offset),
            stop(limits),
        )
    }
}

fn stop(limits: Limits) -> Stop {
    Stop::new(limits, web_time::Instant::now())
}
