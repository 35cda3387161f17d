//! A puzzle file, with the place of everything in it.

use super::file::PuzzleFile;
use super::tree::Node;
use crate::source::{Code, Diagnostic, Span};

/// A puzzle file, and beside it the tree that says where each part was written.
pub struct Document {
    pub file: PuzzleFile,
    pub root: Node,
    /// Whether keys were set aside as wrong, so that one that is missing needs no error of its own.
    pub has_strays: bool,
    /// The params and definitions among those, whose uses need no error either.
    pub set_aside: Vec<(String, Span)>,
}

impl Document {
    /// From a tree that follows the schema.
    pub fn new(root: Node) -> Result<Document, Diagnostic> {
        let file = serde_json::from_value(root.to_json())
            .map_err(|error| Diagnostic::new(Code::Internal, error))?;
        Ok(Document { file, root, has_strays: false, set_aside: Vec::new() })
    }
}
