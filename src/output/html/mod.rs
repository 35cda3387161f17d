//! One self-contained page. Its scripts draw everything from a block of JSON, and only ever set
//! users' text as text. `script/data.d.ts` describes that JSON.

mod game;
mod reasoning;
mod run;
mod scenes;
mod worksheet;

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::json;
use crate::solver::{Outcome, on_large_stack};
use crate::source::Diagnostic;
use crate::source::wording::{count, printable};

/// Each comes after those that it imports.
const SCRIPTS: [&str; 12] = [
    include_str!("script/dom.js"),
    include_str!("script/pairing.js"),
    include_str!("script/bitmap.js"),
    include_str!("script/zoom.js"),
    include_str!("script/stage.js"),
    include_str!("script/player.js"),
    include_str!("script/charts.js"),
    include_str!("script/replay.js"),
    include_str!("script/search.js"),
    include_str!("script/run.js"),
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
        self.add_instance(self.runs.len() + self.left_out + 1, outcome);
    }

    /// The same, for the instance with this `number` in its data. If a layer of `[display]` faults,
    /// the page has the usual picture, and this gives the fault.
    pub fn add_instance(&mut self, number: usize, outcome: &Outcome) -> Option<Diagnostic> {
        self.title = outcome.puzzle.clone();
        if self.runs.len() == MOST_INSTANCES {
            self.left_out += 1;
            return None;
        }
        let describe = |scenery: &_| on_large_stack(|| run::describe(outcome, scenery, number));
        let fault = describe(&outcome.scenery).map(|run| self.runs.push(run)).err()?;
        if let Ok(mut run) = describe(&outcome.scenery.without_layers()) {
            run["notes"]["picture"] = format!("The layers could not be drawn: {fault}.").into();
            self.runs.push(run);
        }
        Some(fault)
    }

    /// Charts of `rows` that serialise as those of `solve compare --json` do, each with a `note`.
    pub fn comparison(title: &str, rows: &impl Serialize) -> Page {
        Page {
            title: title.to_owned(),
            comparison: serde_json::to_value(rows).ok(),
            ..Page::default()
        }
    }

    /// What the page's scripts draw it from, as JSON. Its layout may change with them.
    pub fn to_data(&self) -> String {
        let left_out = (self.left_out > 0)
            .then(|| format!("The page leaves out the last {}.", count(self.left_out, "instance")));
        let data = json!({"title": self.title, "runs": self.runs, "leftOut": left_out, "comparison": self.comparison});
        json::line(&data)
    }

    /// The whole file.
    pub fn to_html(&self) -> String {
        // Within a script element, only a `<` can end the text.
        let data = self.to_data().replace('<', r"\u003c");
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
