//! The schema in `schemas/` is current, and the shipped puzzles follow it.

use serde_json::Value;

use crate::common;

const PATH: &str = "schemas/puzzle.schema.json";

#[test]
fn the_schema_file_is_current() {
    let stored = std::fs::read_to_string(PATH).unwrap();
    assert!(common::run("schema").stdout == stored, "stale: run `cargo run -- schema > {PATH}`");
}

#[test]
fn shipped_puzzles_name_the_schema_and_follow_it() {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    let schema = compiler.compile(PATH, &mut schemas).unwrap();
    for file in
        common::puzzle_files("puzzles").iter().filter(|file| file.extension().unwrap() == "toml")
    {
        let text = std::fs::read_to_string(file).unwrap();
        assert_eq!(text.lines().next(), Some(format!("#:schema ../{PATH}").as_str()), "{file:?}");
        let mut puzzle: Value = toml::from_str(&text).unwrap();
        schemas.validate(&puzzle, schema).unwrap_or_else(|error| panic!("{file:?}: {error:#}"));
        let table = if puzzle["moves"].is_null() { "/goal" } else { "/moves/0" };
        puzzle.pointer_mut(table).unwrap()["cots"] = 1.into();
        assert!(schemas.validate(&puzzle, schema).is_err());
    }
}
