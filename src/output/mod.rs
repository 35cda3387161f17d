//! Outcomes as text and as JSON. Nothing here prints.

mod board;
mod json;
mod map;
mod text;

use anstyle::Style;

/// Applies styles, or leaves text plain.
#[derive(Clone, Copy)]
struct Painter {
    has_color: bool,
}

impl Painter {
    fn paint(self, style: Style, text: &str) -> String {
        if self.has_color { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }
}

const STRONG: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();
const CHANGED: Style = anstyle::AnsiColor::Cyan.on_default().bold();
