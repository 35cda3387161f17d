//! Colour in a terminal.

use anstyle::{Ansi256Color, RgbColor, Style};

/// Applies styles, or leaves text plain.
#[derive(Clone, Copy)]
pub struct Painter {
    pub has_color: bool,
}

impl Painter {
    pub fn paint(self, style: Style, text: &str) -> String {
        if self.has_color { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }
}

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const CHANGED: Style = anstyle::AnsiColor::Cyan.on_default().bold();

/// Text on a colour from `[display]`, in the 256 colours that every terminal has.
pub fn on_color(color @ [red, green, blue]: [u8; 3]) -> Style {
    let ink = Ansi256Color(if is_light(color) { 16 } else { 231 });
    ink.on(anstyle_lossy::rgb_to_xterm(RgbColor(red, green, blue)))
}

/// Whether black has more contrast with it than white has.
pub fn is_light(color: [u8; 3]) -> bool {
    let [red, green, blue] = color.map(|part| (f64::from(part) / 255.0).powf(2.2));
    0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179
}
