//! Diagnostics, with their places as an editor counts them.

use miette::{Diagnostic as _, LabeledSpan, Severity};
use puzzle_solve::Diagnostic;
use serde_json::{Value as Json, json};

/// The file in the editor.
pub struct File {
    pub name: String,
    pub text: String,
}

impl File {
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

    /// What the command would underline. `None` if that is not in this file.
    fn place(&self, diagnostic: &Diagnostic, label: &LabeledSpan) -> Option<Json> {
        let found = diagnostic.source_code()?.read_span(label.inner(), 0, 0).ok()?;
        let text = Some(&self.text).filter(|_| found.name() == Some(&self.name))?;
        let line: usize = text.split_inclusive('\n').take(found.line()).map(str::len).sum();
        let start =
            line + text[line..].chars().take(found.column()).map(char::len_utf8).sum::<usize>();
        let [from, to] = [start, text.floor_char_boundary(start + label.len())]
            .map(|byte| text[..byte].encode_utf16().count());
        Some(json!({"from": from, "to": to, "label": label.label().unwrap_or_default()}))
    }
}
