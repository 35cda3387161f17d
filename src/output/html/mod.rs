//! One self-contained page. Its scripts draw everything from a block of JSON, and only ever set
//! users' text as text. `script/data.d.ts` describes that JSON.

mod ground;
mod run;

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::json;
use crate::solver::Outcome;
use crate::source::wording::{count, printable};

/// Each comes after those that it imports.
const SCRIPTS: [&str; 10] = [
    include_str!("script/dom.js"),
    include_str!("script/pieces.js"),
    include_str!("script/map.js"),
    include_str!("script/stage.js"),
    include_str!("script/player.js"),
    include_str!("script/charts.js"),
    include_str!("script/replay.js"),
    include_str!("script/search.js"),
    include_str!("script/compare.js"),
    include_str!("script/main.js"),
];

const MOST_INSTANCES: usize = 50;

/// The page that `--html` writes.
#[derive(Debug, Clone, Default)]
pub struct Page {
    title: String,
    runs: Vec<Json>,
    left_out: usize,
    comparison: Option<Json>,
}

impl Page {
    /// Adds an instance, unless the page has 50. To show the search too, solve with
    /// [`Options::record`](crate::Options::record).
    pub fn add(&mut self, outcome: &Outcome) {
        self.title = outcome.puzzle.clone();
        match self.runs.len() {
            MOST_INSTANCES.. => self.left_out += 1,
            _ => self.runs.push(run::describe(outcome)),
        }
    }

    /// Charts of `rows` that serialise as those of `solve compare --json` do, each with a `note`.
    pub fn comparison(title: &str, rows: &impl Serialize) -> Page {
        Page {
            title: title.to_owned(),
            comparison: serde_json::to_value(rows).ok(),
            ..Page::default()
        }
    }

    /// The whole file.
    pub fn to_html(&self) -> String {
        let left_out = (self.left_out > 0)
            .then(|| format!("The page leaves out the last {}.", count(self.left_out, "instance")));
        let data = json!({"title": self.title, "runs": self.runs, "leftOut": left_out, "comparison": self.comparison});
        // Within a script element, only a `<` can end the text.
        let data = json::line(&data).replace('<', r"\u003c");
        let title = printable(&self.title).replace('&', "&amp;").replace('<', "&lt;");
        format!(
            include_str!("page.html"),
            title = title,
            style = concat!(
                include_str!("page.css"),
                include_str!("stage.css"),
                include_str!("charts.css")
            ),
            data = data,
            script = script()
        )
    }
}

/// The modules as one, which has no need of imports.
fn script() -> String {
    let lines = SCRIPTS.iter().flat_map(|module| module.lines());
    lines.filter(|line| !line.starts_with("import ")).flat_map(|line| [line, "\n"]).collect()
}
