//! What must be the same on every rank, and between a checkpoint and the run that resumes it.

use std::fmt::{self, Debug, Display, Write};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

/// Marks a value that would mean nothing to a reader.
const DIGEST: char = '#';

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Signature(IndexMap<String, String>);

impl Signature {
    pub fn with(mut self, name: &str, value: impl Display) -> Signature {
        self.0.insert(name.to_owned(), value.to_string());
        self
    }

    /// A phrase for each entry that the `other` has otherwise.
    pub fn differences(&self, other: &Signature) -> Vec<String> {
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
        let signature = |version: &str, file: &str| {
            Signature(IndexMap::new()).with("the version", version).with("the file", digest(&file))
        };
        let ours = signature("0.1.0", "a");
        assert!(ours.differences(&signature("0.1.0", "a")).is_empty());
        assert_eq!(
            ours.differences(&signature("0.2.0", "b")),
            ["the version is `0.1.0` here and `0.2.0` there", "the file differs"]
        );
    }
}
