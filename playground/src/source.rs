//! What the user has typed, the puzzle that it makes, and its diagnostics as an editor counts their places.

use miette::{Diagnostic as _, LabeledSpan, Severity};
use puzzle_solve::{Diagnostic, Error, Instances, Puzzle};
use serde::Deserialize;
use serde_json::{Value as Json, json};

/// What diagnostics call the data.
const DATA: &str = "the data";
const MOST_LEVELS: usize = 1000;

/// `site/messages.d.ts` describes the fields.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Source {
    name: String,
    text: String,
    start: String,
    data: String,
    scramble: String,
    params: String,
    level: usize,
}

impl Source {
    fn levels(&self) -> Result<Instances, Error> {
        let read = match self.name.rsplit('.').next() {
            Some("ron") => Puzzle::from_ron,
            Some("txt") => Puzzle::from_puzzlescript,
            _ => Puzzle::from_toml,
        };
        let mut puzzle = read(&self.name, &self.text)?;
        for line in self.params.lines().filter(|it| !it.trim().is_empty()) {
            let (name, value) = line.split_once('=').unwrap_or((line, ""));
            puzzle.set(name, value);
        }
        if !self.start.trim().is_empty() {
            puzzle.set_start(&self.start);
        }
        if !self.scramble.trim().is_empty() {
            puzzle.set_scramble(&self.scramble);
        }
        match self.data.trim() {
            "" => Ok(puzzle.into()),
            _ => puzzle.instances(DATA, self.data.as_bytes()),
        }
    }

    /// The level that is chosen, or else the last.
    pub fn puzzle(&self) -> Result<Puzzle, Error> {
        let level = self.levels()?.take(self.level.min(MOST_LEVELS - 1) + 1).last();
        level.expect("data that has no instance is refused")
    }

    pub fn titles(&self) -> Result<Vec<Option<String>>, Error> {
        Ok(self.levels()?.titles(MOST_LEVELS))
    }

    pub fn problems(&self, diagnostics: &[Diagnostic]) -> String {
        let problem = |diagnostic: &Diagnostic| {
            let mut labels: Vec<_> = diagnostic.labels().into_iter().flatten().collect();
            labels.sort_by_key(|label| !label.primary());
            let places = labels.iter().filter_map(|label| self.place(diagnostic, label));
            json!({
                "message": diagnostic.to_string(),
                "isWarning": diagnostic.severity() == Some(Severity::Warning),
                "help": diagnostic.help().map(|help| help.to_string()),
                "places": places.collect::<Vec<_>>(),
            })
        };
        diagnostics.iter().map(problem).collect::<Json>().to_string()
    }

    /// What the command would underline. `None` if that is in nothing that the user typed.
    fn place(&self, diagnostic: &Diagnostic, label: &LabeledSpan) -> Option<Json> {
        let code = diagnostic.source_code()?;
        let found = code.read_span(label.inner(), 0, 0).ok()?;
        let (field, text) = match found.name()? {
            name if name == self.name => ("text", &self.text),
            "--start" => ("start", &self.start),
            "--scramble" => ("scramble", &self.scramble),
            "--set" => ("params", &self.params),
            DATA => ("data", &self.data),
            _ => return None,
        };
        // Each param is an option of its own.
        let lines_before = match field {
            "params" => {
                let option = code.read_span(label.inner(), 1, 1).ok()?;
                let option = String::from_utf8_lossy(option.data());
                let name = |line: &str| line.split('=').next().map(|it| it.trim().to_owned());
                text.lines().position(|line| name(line) == name(&option))?
            }
            _ => found.line(),
        };
        let line: usize = text.split_inclusive('\n').take(lines_before).map(str::len).sum();
        let start =
            line + text[line..].chars().take(found.column()).map(char::len_utf8).sum::<usize>();
        let [from, to] = [start, text.floor_char_boundary(start + label.len())]
            .map(|byte| text[..byte].encode_utf16().count());
        let label = label.label().unwrap_or_default();
        Some(json!({"field": field, "from": from, "to": to, "label": label}))
    }
}
