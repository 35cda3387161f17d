//! `example`: data in the puzzle file, which declares a param for each hole.

use super::columns::Form;
use super::found::bad;
use super::records::Records;
use crate::source::Diagnostic;
use crate::spec::{Document, Kind, Node};

/// The document as if `[params]` had the columns of its example.
pub fn with_example(document: Document) -> Result<Document, Diagnostic> {
    let Some(example) = &document.file.input.example else { return Ok(document) };
    let input = document.root.get("input");
    let records = Records::of(&document).ok_or_else(|| {
        bad("an example needs patterns to be read by", input.key("example"), "this has none")
            .help("add `lines`, or draw the board in `[params]`")
    })??;
    let text = input.get("example").text(example);
    let words = records.gather(&text)?;
    let mut params =
        document.root.find("params").cloned().unwrap_or(Node::empty_table(&input.span));
    for column in records.columns.values().filter(|column| column.target.is_none()) {
        let node = column.tree(&text, (&records.columns, &words), column.form == Form::Board)?;
        let mut table = Node::empty_table(&node.span);
        let words = Node { kind: Kind::Text("words".to_owned()), span: node.span.clone() };
        let param = match (column.form, &node.kind) {
            (Form::Lists, _) => {
                table.insert("lists", node);
                table
            }
            // A string alone would be cut into characters.
            (Form::Single, Kind::Text(_)) => {
                table.insert("board", node);
                table.insert("split", words);
                table
            }
            _ => node,
        };
        params.insert_at(&column.name.text, &column.name.span, param);
    }
    let mut root = document.root;
    root.insert("params", params);
    let Document { has_strays, set_aside, .. } = document;
    Ok(Document { has_strays, set_aside, ..Document::new(root)? })
}
