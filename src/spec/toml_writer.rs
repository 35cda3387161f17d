//! A tree as TOML that a person can read.

use super::tree::{Kind, Node};
use crate::source::wording::printable;

/// An array or a table that would be wider gets a line for each item.
const WIDEST: usize = 90;

/// If it `quotes_source`, each reaction has the line that it stands for above it.
pub fn write(root: &Node, quotes_source: bool) -> String {
    let mut text = String::new();
    write_table(root, "", quotes_source, &mut text);
    text.trim_start().to_owned()
}

fn is_table(node: &Node) -> bool {
    matches!(node.kind, Kind::Table(_))
}

fn write_table(table: &Node, path: &str, quotes_source: bool, text: &mut String) {
    let has_header = |node: &Node| {
        let is_long = || path.is_empty() || path != "display" && inline(node).len() > WIDEST;
        is_table(node) && is_long() || !node.items().is_empty() && node.items().iter().all(is_table)
    };
    for (name, field) in table.fields().filter(|it| !has_header(&it.1.value)) {
        *text += &format!("{} = {}\n", key(name), value(&field.value));
    }
    for (name, field) in table.fields().filter(|it| has_header(&it.1.value)) {
        let path = if path.is_empty() { key(name) } else { format!("{path}.{}", key(name)) };
        if is_table(&field.value) {
            *text += &format!("\n[{path}]\n");
            write_table(&field.value, &path, quotes_source, text);
        }
        for item in field.value.items() {
            let source = item.span.text();
            let is_quoted = quotes_source && item.find("group").is_none() && source.contains("->");
            *text += &if is_quoted {
                format!("\n# {}\n[[{path}]]\n", printable(source))
            } else {
                format!("\n[[{path}]]\n")
            };
            write_table(item, &path, quotes_source, text);
        }
    }
}

fn key(name: &str) -> String {
    let is_bare =
        !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || "_-".contains(it));
    if is_bare { name.to_owned() } else { quoted(name) }
}

/// A string of JSON is one of TOML too, but for the character that deletes.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}

fn value(node: &Node) -> String {
    match &node.kind {
        Kind::Text(text)
            if text.contains('\n')
                && !text.contains("'''")
                && !text.ends_with('\'')
                && text.lines().all(|it| printable(it) == it) =>
        {
            format!("'''\n{text}'''")
        }
        Kind::Array(items) if inline(node).len() > WIDEST || inline(node).contains("\\n") => {
            format!(
                "[\n{}]",
                String::from_iter(items.iter().map(|it| format!("    {},\n", value(it))))
            )
        }
        _ => inline(node),
    }
}

fn inline(node: &Node) -> String {
    match &node.kind {
        Kind::Text(text) => quoted(text),
        Kind::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(inline)).join(", ")),
        Kind::Table(_) => {
            let fields = node
                .fields()
                .map(|(name, field)| format!("{} = {}", key(name), inline(&field.value)));
            format!("{{ {} }}", Vec::from_iter(fields).join(", "))
        }
        _ => node.to_json().to_string(),
    }
}
