//! What must be the same on every rank, and between a checkpoint and the run that resumes it.

use std::fmt::{self, Debug, Display, Write};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::model::Model;
use crate::model::play::describe;
use crate::task::layout::Layout;

/// Marks a value that would mean nothing to a reader.
const DIGEST: char = '#';
const LONGEST_SHOWN: usize = 100;

#[derive(Clone, Serialize, Deserialize)]
pub struct Terms(IndexMap<String, String>);

impl Terms {
    pub fn of(model: &Model) -> Terms {
        let file = model.variables.first().map(|it| &it.name.span.source.text);
        let start = describe(model, &model.shown_start);
        let shown = if start.len() <= LONGEST_SHOWN { start } else { digest(&model.shown_start) };
        Terms(IndexMap::new())
            .with("the version of `solve`", env!("CARGO_PKG_VERSION"))
            .with("the puzzle file", digest(&file))
            .with("a param", digest(&(&model.params, &model.runtime_params)))
            .with("the start", shown)
            .with("the goal", digest(&(&model.goal.cells, model.goal.when.is_some())))
    }

    pub fn with(mut self, name: &str, value: impl Display) -> Terms {
        self.0.insert(name.to_owned(), value.to_string());
        self
    }

    /// A phrase for each term that the `other` has otherwise.
    pub fn differences(&self, other: &Terms) -> Vec<String> {
        let phrases = self.0.iter().filter_map(|(name, mine)| match other.0.get(name) {
            Some(theirs) if theirs == mine => None,
            Some(theirs) if !mine.starts_with(DIGEST) && !theirs.starts_with(DIGEST) => {
                Some(format!("{name} is `{mine}` here and `{theirs}` there"))
            }
            _ => Some(format!("{name} differs")),
        });
        phrases.collect()
    }
}

/// A fingerprint of how states are packed. The order of bytes decides who owns one.
pub fn packing(layout: &Layout) -> String {
    digest(&(&layout.places, 1u16.to_ne_bytes()))
}

/// A fingerprint of a value, which is never held as text, since a map may be large.
pub fn digest(value: &impl Debug) -> String {
    struct Digester(Xxh3);

    impl Write for Digester {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.update(text.as_bytes());
            Ok(())
        }
    }

    let mut digester = Digester(Xxh3::new());
    write!(digester, "{value:?}").expect("hashing cannot fail");
    format!("{DIGEST}{:032x}", digester.0.digest128())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn differences_show_values_that_a_reader_can_use() {
        let terms = |version: &str, file: &str| {
            Terms(IndexMap::new()).with("the version", version).with("the file", digest(&file))
        };
        let ours = terms("0.1.0", "a");
        assert!(ours.differences(&terms("0.1.0", "a")).is_empty());
        assert_eq!(
            ours.differences(&terms("0.2.0", "b")),
            ["the version is `0.1.0` here and `0.2.0` there", "the file differs"]
        );
    }
}
