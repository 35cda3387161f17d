//! Makes the reference pages that come from the code, and holds the stored ones against them.
//! `SNAPSHOTS=overwrite cargo test reference` writes them anew.

use std::collections::HashMap;
use std::path::Path;

use puzzle_solve::editor::glossary::{BuiltIn, FUNCTIONS, METHODS, VALUES};
use serde_json::Value;

fn check(name: &str, page: String) {
    let note =
        "<!-- `tests/suite/reference.rs` makes this page from the code. Change the text there. -->";
    let stored = snapbox::Data::read_from(&Path::new("docs/reference").join(name), None);
    snapbox::assert_data_eq!(format!("{note}\n{page}"), stored.raw());
}

fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let line = |cells: Vec<String>| {
        format!(
            "| {} |\n",
            Vec::from_iter(cells.iter().map(|it| it.replace('|', "\\|"))).join(" | ")
        )
    };
    let head = format!("| {} |\n{}|\n", header.join(" | "), "|---".repeat(header.len()));
    head + &String::from_iter(rows.into_iter().map(line))
}

#[test]
fn built_ins() {
    let mut page = "# Built-in names\n\n\
        These are the functions and values that any [expression](expressions.md) can use, as in\n\
        `sum(abs(x) for x in row)`. A name that the file declares hides a built-in one.\n"
        .to_owned();
    for (title, group) in FUNCTIONS.iter().chain(&[("Values", VALUES), ("After a dot", METHODS)]) {
        let rows = group.iter().map(|it: &BuiltIn| vec![it.usage(), it.meaning.to_owned()]);
        page += &format!("\n## {title}\n\n{}", table(&["Written", "Gives"], rows));
    }
    check("built-ins.md", page);
}

#[test]
fn diagnostics() {
    let mut page = "# Diagnostics\n\n\
        A *diagnostic* is an error or a warning. Each has a code, points at its place, and usually says what\n\
        to do. Errors that do not follow from one another are shown together, up to 25, and the exit code is 2.\n\n\
        [`tests/diagnostics`](../../tests/diagnostics) has a small file for each code, beside the output that it\n\
        gets. In the library, `Diagnostic::spans` gives each place as a file, a range of bytes, a line and a column.\n"
        .to_owned();
    let outputs = std::fs::read_dir("tests/diagnostics").unwrap().map(|it| it.unwrap().path());
    let outputs = outputs.filter(|it| it.extension().is_some_and(|it| it == "out"));
    let golden = String::from_iter(outputs.map(|it| std::fs::read_to_string(it).unwrap()));
    for group in puzzle_solve::CODES {
        // Only a bug in `solve` raises this one.
        for (code, _) in group.codes.iter().filter(|it| it.0 != "solve::internal") {
            assert!(golden.contains(&format!("{code}\n")), "{code} has no golden file");
        }
        let rows =
            group.codes.iter().map(|(code, cause)| vec![format!("`{code}`"), cause.to_string()]);
        page += &format!("\n## {}\n\n{}\n\n", group.title, group.introduction);
        page += &table(&["Code", "Cause"], rows);
    }
    check("diagnostics.md", page);
}

/// How an option is written, and what it does.
fn option_rows(command: &clap::Command) -> Vec<Vec<String>> {
    let shown = command
        .get_arguments()
        .filter(|it| !it.is_hide_set() && !["help", "version"].contains(&it.get_id().as_str()));
    let row = |it: &clap::Arg| {
        let names =
            Vec::from_iter(it.get_possible_values().iter().map(|it| it.get_name().to_owned()));
        let has_choices = it.get_action().takes_values() && !names.is_empty();
        let choices =
            if has_choices { format!(" [one of: {}]", names.join(", ")) } else { String::new() };
        let help = it.get_help().unwrap_or_else(|| panic!("{it} has no help"));
        vec![format!("`{}`", it.to_string().replace(['<', '>'], "")), format!("{help}{choices}")]
    };
    shown.map(row).collect()
}

#[test]
#[cfg(feature = "cluster")]
fn options() {
    let mut solve = puzzle_solve::cli::definition().disable_help_subcommand(true);
    solve.build();
    let mut page = "# Commands and options\n\n\
        This is what `solve --help` and `solve COMMAND --help` say. [The command line](command-line.md) explains\n\
        the output and the exit codes.\n"
        .to_owned();
    let usual = option_rows(&solve);
    page += &format!(
        "\n## `solve FILE`\n\n{}.\n\n{}",
        solve.get_about().unwrap(),
        table(&["Option", "Effect"], usual.clone())
    );
    for command in solve.get_subcommands() {
        page +=
            &format!("\n## `solve {}`\n\n{}.\n", command.get_name(), command.get_about().unwrap());
        let is_usual = |row: &Vec<String>| row[0].starts_with("`-") && usual.contains(row);
        let (shared, own): (Vec<_>, Vec<_>) = option_rows(command).into_iter().partition(is_usual);
        if !own.is_empty() {
            page += &format!("\n{}", table(&["Option", "Effect"], own));
        }
        if !shared.is_empty() {
            let names = shared.iter().map(|it| it[0].trim_matches('`').split(' ').next().unwrap());
            page += &format!("\nAs for `solve FILE`: `{}`.\n", Vec::from_iter(names).join("`, `"));
        }
        page.extend(command.get_after_help().map(|it| format!("\n{it}\n")));
    }
    check("options.md", page);
}

/// The plain schemas that `schema` offers, through references and unions.
fn choices<'a>(root: &'a Value, schema: &'a Value) -> Vec<&'a Value> {
    if let Some(path) = schema["$ref"].as_str() {
        return choices(root, root.pointer(&path[1..]).unwrap());
    }
    match ["anyOf", "oneOf", "allOf"].iter().find_map(|union| schema[union].as_array()) {
        Some(members) => members.iter().flat_map(|it| choices(root, it)).collect(),
        None => vec![schema],
    }
}

struct Keys<'a> {
    root: &'a Value,
    page: String,
    /// The heading under which each kind of table has been listed.
    listed: HashMap<*const Value, String>,
}

impl<'a> Keys<'a> {
    fn list(&mut self, heading: String, path: &str, schema: &'a Value) {
        if let Some(first) = self.listed.get(&std::ptr::from_ref(schema)) {
            self.page += &format!("\n## {heading}\n\nThe keys are those of {first}.\n");
            return;
        }
        let keys = schema["properties"].as_object().unwrap();
        let rows = keys.iter().map(|(key, it)| {
            let words = choices(self.root, it).into_iter().find_map(|it| it["enum"].as_array());
            let words = words.map(|all| {
                format!(
                    " One of `{}`.",
                    Vec::from_iter(all.iter().filter_map(Value::as_str)).join("`, `")
                )
            });
            vec![
                format!("`{key}`"),
                it["description"].as_str().unwrap().to_owned() + &words.unwrap_or_default(),
            ]
        });
        let about = schema["description"].as_str().unwrap();
        self.page += &format!("\n## {heading}\n\n{about}\n\n{}", table(&["Key", "Meaning"], rows));
        self.listed.insert(schema, heading);
        for (key, value) in keys {
            self.find_tables(format!("{path}.{key}").trim_start_matches('.'), value);
        }
    }

    fn find_tables(&mut self, path: &str, schema: &'a Value) {
        let has_keys = |it: &&Value| it["properties"].is_object();
        for choice in choices(self.root, schema) {
            if has_keys(&choice) {
                // A name may take tables of several kinds, which their first keys tell apart.
                let first = choice["required"][0].as_str().filter(|_| path.ends_with("NAME"));
                let kind = first.map(|it| format!(" with `{it}`")).unwrap_or_default();
                self.list(format!("`[{path}]`{kind}"), path, choice);
            } else if let Some(item) =
                choices(self.root, &choice["items"]).into_iter().find(has_keys)
            {
                let path = path.replace("display.NAME", "display.layers");
                self.list(format!("`[[{path}]]`"), &path, item);
            } else if choice["additionalProperties"].is_object() && !path.ends_with("NAME") {
                self.find_tables(&format!("{path}.NAME"), &choice["additionalProperties"]);
            }
        }
    }
}

#[test]
fn keys() {
    let root = serde_json::from_str(&puzzle_solve::schema()).unwrap();
    let page = "# The keys of a puzzle file\n\n\
        Each heading is a table as TOML writes it. `NAME` stands for a name of your own, and double brackets for a\n\
        table that may come several times. [The puzzle file](format.md) explains how the parts fit together.\n";
    let mut keys = Keys { root: &root, page: page.to_owned(), listed: HashMap::new() };
    keys.list("The top level".to_owned(), "", &root);
    check("keys.md", keys.page);
}
