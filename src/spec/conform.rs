//! Holds a tree against the schema.
//!
//! serde would stop at the first unknown key, and would not know its place. This walk reports
//! them all, and mends or prunes the tree so that the expressions can be checked as well.

use serde_json::Value as Json;

use super::schema::{STRICT, choices, strings};
use super::tree::{Fields, Kind, Node};
use crate::source::wording::{closest, did_you_mean, listing, suggest};
use crate::source::{Code, Diagnostic, Reported, Reporter, Span};

/// Keys that can be left out without making anything else look wrong.
const SELF_CONTAINED: [&str; 24] = [
    "repeat",
    "rigid",
    "show",
    "react_on_start",
    "name",
    "description",
    "cost",
    "message",
    "format",
    "when",
    "do",
    "score",
    "axis",
    "inverse",
    "powers",
    "interchangeable",
    "input",
    "search",
    "avoid",
    "normalise",
    "report",
    "display",
    "tests",
    "require",
];
/// Arrays whose items do not depend on one another.
const INDEPENDENT: [&str; 6] =
    ["`moves`", "`reactions`", "`group`", "`scramble`", "`require`", "`tests`"];
/// Tables whose entries others use by name. One that is wrong is set aside, but keeps its name.
const NAMED: [&str; 2] = ["`params`", "`define`"];

/// Words that people try, and the keys that they mean.
const SYNONYMS: [(&str, &str); 20] = [
    ("action", "do"),
    ("actions", "moves"),
    ("condition", "when"),
    ("constants", "params"),
    ("defines", "define"),
    ("domain", "values"),
    ("effect", "do"),
    ("effects", "do"),
    ("empty", "blank"),
    ("guard", "when"),
    ("if", "when"),
    ("init", "start"),
    ("initial", "start"),
    ("parameters", "params"),
    ("pattern", "rewrite"),
    ("rules", "moves"),
    ("target", "goal"),
    ("title", "name"),
    ("weight", "cost"),
    ("when", "that"),
];

/// Gives the names of the params and definitions that were set aside.
pub fn conform(root: &mut Node, reporter: &mut Reporter) -> Result<Vec<(String, Span)>, Reported> {
    let mut walk = Walk { reporter, set_aside: Vec::new() };
    walk.node(root, &STRICT, "the puzzle").and(Ok(walk.set_aside))
}

struct Walk<'a> {
    reporter: &'a mut Reporter,
    set_aside: Vec<(String, Span)>,
}

impl<'a> Walk<'a> {
    fn node(&mut self, node: &mut Node, schema: &'a Json, what: &str) -> Result<(), Reported> {
        let choices = choices(schema);
        let mut fitting = choices.iter().filter(|choice| accepts(choice, &node.kind));
        let has_its_keys = |choice: &&&Json| {
            strings(&choice["required"]).iter().all(|key| node.find(key).is_some())
        };
        // A table that has any key of a kind with fixed keys is a faulty one of those, not a map.
        let knows_a_key = |choice: &&&Json| {
            choice["properties"]
                .as_object()
                .is_some_and(|known| known.keys().any(|key| node.find(key).is_some()))
        };
        let mut known = fitting.clone().filter(knows_a_key);
        let found = known
            .clone()
            .find(has_its_keys)
            .or(known.next())
            .or(fitting.clone().find(has_its_keys));
        let Some(&schema) = found.or(fitting.next()) else {
            return Err(self.reporter.report(wrong_value(node, &choices, what)));
        };
        match &mut node.kind {
            Kind::Table(fields) => self.table(fields, &node.span, schema, what),
            Kind::Array(items) => {
                let (item_name, count) = (format!("an item of {what}"), items.len());
                items.retain_mut(|item| self.node(item, &schema["items"], &item_name).is_ok());
                if items.len() == count || INDEPENDENT.contains(&what) {
                    Ok(())
                } else {
                    Err(Reported)
                }
            }
            Kind::Text(word) if schema["enum"].is_array() => {
                *word = word.to_lowercase();
                let words = strings(&schema["enum"]);
                if words.contains(&word.as_str()) {
                    return Ok(());
                }
                let error = Diagnostic::new(Code::WrongValue, format!("{what} cannot be `{word}`"))
                    .at(&node.span, "not one of the choices")
                    .help(suggest(word, "choices", words));
                Err(self.reporter.report(error))
            }
            _ => Ok(()),
        }
    }

    fn table(
        &mut self,
        fields: &mut Fields,
        span: &Span,
        schema: &'a Json,
        what: &str,
    ) -> Result<(), Reported> {
        let mut result = Ok(());
        let Some(known) = schema["properties"].as_object() else {
            fields.retain(|key, field| {
                let checked = self.node(
                    &mut field.value,
                    &schema["additionalProperties"],
                    &format!("`{key}`"),
                );
                match checked {
                    Ok(()) => {}
                    Err(Reported) if NAMED.contains(&what) => {
                        let name = key.split('(').next().unwrap_or(key).trim();
                        self.set_aside.push((name.to_owned(), field.key.clone()));
                    }
                    // Its name may be in `[search]`, and any estimate will do to check the rest.
                    Err(Reported) if what == "`heuristics`" => field.value.kind = Kind::Integer(0),
                    Err(Reported) => result = checked,
                }
                checked.is_ok() || what == "`heuristics`"
            });
            return result;
        };
        let given: Vec<String> =
            fields.keys().filter(|k| known.contains_key(*k)).cloned().collect();
        let (mut has_stray, mut left_out) = (false, Vec::new());
        for (key, mut field) in std::mem::take(fields) {
            let keys = || known.keys().map(String::as_str);
            let meant = if known.contains_key(&key) { Some(&*key) } else { intended(&key, keys()) };
            if meant != Some(&key) {
                self.reporter.report(self.unknown_key(&key, &field.key, meant, keys(), what));
            }
            let is_free = |meant: &&str| *meant == key || !given.iter().any(|k| k == meant);
            let Some(key) = meant.filter(is_free) else {
                has_stray |= matches!(field.value.kind, Kind::Table(_) | Kind::Array(_))
                    || key.contains('(');
                continue;
            };
            match self.node(&mut field.value, &known[key], &format!("`{key}`")) {
                Err(Reported) if SELF_CONTAINED.contains(&key) => {
                    left_out.push(key.to_owned());
                    continue;
                }
                checked => result = result.and(checked),
            }
            fields.insert(key.to_owned(), field);
        }
        for key in strings(&schema["required"]).into_iter().filter(|k| !fields.contains_key(*k)) {
            if left_out.iter().any(|it| it == key) {
                result = Err(Reported);
                continue;
            }
            let description = known[key]["description"].as_str().unwrap_or_default();
            let error = Diagnostic::new(Code::MissingKey, format!("{what} has no `{key}`"))
                .at(span, format!("`{key}` is missing"))
                .help(format!("add `{key}`. {description}"));
            result = Err(self.reporter.report(error));
        }
        // A whole section that is lost would make every name in it unknown.
        if has_stray { Err(Reported) } else { result }
    }

    fn unknown_key(
        &self,
        key: &str,
        span: &Span,
        meant: Option<&str>,
        known: impl Iterator<Item = &'a str>,
        what: &str,
    ) -> Diagnostic {
        let error = Diagnostic::new(Code::UnknownKey, format!("unknown key `{key}` in {what}"))
            .at(span, "unknown key");
        if let Some(meant) = meant {
            return error.help(did_you_mean(meant));
        }
        let error = error.help(format!("the keys here are {}", listing(known)));
        if STRICT["properties"].get(key).is_some() {
            error.help(format!("`{key}` belongs at the top level of the file"))
        } else {
            error
        }
    }
}

fn intended<'a>(key: &str, known: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let synonym = SYNONYMS.iter().find(|(word, _)| *word == key).map(|(_, meant)| *meant);
    known.clone().find(|known| Some(*known) == synonym).or_else(|| closest(key, known))
}

fn accepts(schema: &Json, kind: &Kind) -> bool {
    strings(&schema["type"]).iter().any(|name| {
        matches!(
            (*name, kind),
            ("boolean", Kind::Boolean(_))
                | ("integer" | "number", Kind::Integer(_))
                | ("number", Kind::Float(_))
                | ("string", Kind::Text(_))
                | ("array", Kind::Array(_))
                | ("object", Kind::Table(_))
        )
    })
}

fn wrong_value(node: &Node, choices: &[&Json], what: &str) -> Diagnostic {
    let types: Vec<_> = choices.iter().flat_map(|choice| strings(&choice["type"])).collect();
    let expected: Vec<_> = [
        ("string", "a string"),
        if types.contains(&"number") { ("number", "a number") } else { ("integer", "an integer") },
        ("boolean", "a boolean"),
        ("array", "an array"),
        ("object", "a table"),
    ]
    .into_iter()
    .filter_map(|(name, words)| types.contains(&name).then_some(words))
    .collect();
    let error =
        Diagnostic::new(Code::WrongValue, format!("{what} must be {}", expected.join(" or ")))
            .at(&node.span, format!("this is {}", node.describe()));
    let name = what.trim_matches('`');
    match node.kind {
        Kind::Table(_) if types.contains(&"array") && node.span.text().starts_with('[') => {
            error.help(format!("give each one a header with double brackets: `[[{name}]]`"))
        }
        Kind::Array(_) if node.span.text().starts_with("[[") && types == ["object"] => {
            error.help("a table's header has single brackets")
        }
        Kind::Table(_) => error,
        Kind::Other(_) if node.span.text().contains("inf") => error.help(
            "`inf` exists only in expressions: put the list in `[define]`, \
             or rule a move out with `when`",
        ),
        _ if types.contains(&"string") && !node.span.text().contains(['"', '\n']) => {
            error.help(format!("put it in quotes: `\"{}\"`", node.span.text()))
        }
        Kind::Array(_) if types == ["string"] => {
            error.help("write one string; a list in an expression goes inside it: `\"[a, b]\"`")
        }
        _ => match choices.iter().find_map(|choice| choice["properties"].as_object()) {
            Some(known) => error.help(format!("its keys are {}", listing(known.keys()))),
            None => error,
        },
    }
}
