//! The JSON Schema of a puzzle file, and what it says of one place in a file.

use std::sync::LazyLock;

use serde_json::{Value as Json, json};

use super::file::PuzzleFile;
use super::level::LEVEL;

/// What a file follows once the sections that others imply have been added.
pub static STRICT: LazyLock<Json> = LazyLock::new(|| {
    let settings = schemars::generate::SchemaSettings::draft07();
    settings.into_generator().into_root_schema_for::<PuzzleFile>().to_value()
});

/// For editors, which see a file as it was written.
pub fn published() -> Json {
    let mut schema = STRICT.clone();
    let either = |a: &str, b: &str| json!({"anyOf": [{"required": [a]}, {"required": [b]}]});
    if let Some(keywords) = schema.as_object_mut() {
        keywords.shift_remove("required");
        keywords.insert(
            "allOf".to_owned(),
            [either("state", LEVEL), either("goal", "reactions")].into(),
        );
    }
    schema
}

/// The plain schemas that `schema` offers, through references and unions.
pub fn choices(schema: &Json) -> Vec<&Json> {
    if let Some(path) = schema["$ref"].as_str() {
        return choices(&STRICT["definitions"][path.trim_start_matches("#/definitions/")]);
    }
    match ["anyOf", "oneOf", "allOf"].iter().find_map(|union| schema[union].as_array()) {
        Some(members) => members.iter().flat_map(choices).collect(),
        None => vec![schema],
    }
}

/// The same for the value under these keys, and for its items. Arrays on the way are passed through.
pub fn choices_at(keys: &[&str]) -> Vec<&'static Json> {
    let mut found = vec![&*STRICT];
    for key in keys {
        let under = found
            .iter()
            .filter_map(|table| table["properties"].get(key).or(table.get("additionalProperties")));
        found = under.flat_map(choices).filter(|it| it.is_object()).collect();
        let items = found.iter().filter_map(|array| array.get("items")).flat_map(choices);
        found.extend(Vec::from_iter(items));
    }
    found
}

/// The fixed keys that the table under these keys may have, each with its description.
pub fn keys_at(keys: &[&str]) -> Vec<(&'static str, &'static str)> {
    let tables = choices_at(keys).into_iter().filter_map(|it| it["properties"].as_object());
    let described = |(key, it): (&'static String, &'static Json)| {
        (key.as_str(), it["description"].as_str().unwrap_or_default())
    };
    tables.flatten().map(described).collect()
}

/// A string, or the strings in an array.
pub fn strings(json: &Json) -> Vec<&str> {
    let items = json.as_array().map_or(std::slice::from_ref(json), Vec::as_slice);
    items.iter().filter_map(Json::as_str).collect()
}
