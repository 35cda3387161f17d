//! The colours that values have unless the file says otherwise.

use indexmap::IndexSet;
use xxhash_rust::xxh3::xxh3_64;

use crate::model::display::Color;

const fn rgb(hex: u32) -> Color {
    [(hex >> 16) as u8, (hex >> 8) as u8, hex as u8]
}

/// A picture has its own paper, so that the file's colours suit it on a dark page too.
pub const PAPER: Color = rgb(0xeceae4);
pub const FLOOR: Color = rgb(0xfbfaf7);
pub const SLOT: Color = rgb(0xdedbd2);
pub const WALL: Color = rgb(0x626a7e);
pub const INK: Color = rgb(0x1d2129);
pub const ACCENT: Color = rgb(0x1d5fbf);
pub const LIT: Color = rgb(0xf5b549);

const HUES: [u32; 14] = [
    0x7dbcf0, 0xf5b549, 0x6fd0b0, 0xe7a1c8, 0xf2e87a, 0xf59a78, 0xb9a9f0, 0xc3cad6, 0xa9d66b,
    0x74d6e3, 0xd3b08a, 0x8fa4e8, 0xf3c9b5, 0x9db89a,
];

/// For symbols that are all initials of colours.
const INITIALS: [(&str, u32); 8] = [
    ("R", 0xe5484d),
    ("O", 0xf5923c),
    ("Y", 0xf7df4a),
    ("G", 0x46b96b),
    ("B", 0x4a8fe7),
    ("P", 0xb48cf0),
    ("W", 0xffffff),
    ("K", 0x23272f),
];

pub fn hue(index: usize) -> Color {
    rgb(HUES[index % HUES.len()])
}

/// `red`, `DarkBlue` or `red_robot`.
pub fn named(text: &str) -> Option<Color> {
    let is_word = |word: &&str| csscolorparser::NAMED_COLORS.keys().any(|it| it.as_str() == *word);
    let text = Some(text).filter(|it| it.len() > 2)?.to_lowercase();
    let color = csscolorparser::parse(text.split('_').find(is_word)?).ok()?;
    let [red, green, blue, _] = color.to_rgba8();
    Some([red, green, blue])
}

pub fn mixed(from: Color, to: Color, share: f64) -> Color {
    [0, 1, 2].map(|at| (f64::from(from[at]) * (1.0 - share) + f64::from(to[at]) * share) as u8)
}

/// The usual signs for a cell with nothing in it.
pub fn is_floor(value: &str) -> bool {
    [".", " ", "-", "_", "·"].contains(&value)
}

pub enum Palette {
    /// Lit or not.
    Switches,
    /// From pale to deep.
    Numbers {
        least: f64,
        spread: f64,
    },
    /// `B` beside `W` alone is black.
    BlackAndWhite,
    Initials,
    Hues(IndexSet<String>),
}

impl Palette {
    pub fn of(values: impl Iterator<Item = String>) -> Palette {
        let values: IndexSet<_> = values.filter(|it| it != "#" && !is_floor(it)).collect();
        let are_among = |signs: &[&str]| {
            !values.is_empty()
                && values.iter().all(|it| signs.iter().any(|s| s.eq_ignore_ascii_case(it)))
        };
        let numbers: Option<Vec<_>> =
            values.iter().map(|it| it.parse::<f64>().ok().filter(|it| it.is_finite())).collect();
        match numbers {
            _ if are_among(&["true", "false", "0", "1"]) => Palette::Switches,
            Some(numbers) if !numbers.is_empty() => {
                let least = numbers.iter().copied().fold(f64::MAX, f64::min);
                let most = numbers.iter().copied().fold(least, f64::max);
                Palette::Numbers { least, spread: (most - least).max(1e-9) }
            }
            _ if are_among(&["B", "W"]) && values.len() > 1 => Palette::BlackAndWhite,
            _ if are_among(&INITIALS.map(|it| it.0)) => Palette::Initials,
            _ => Palette::Hues(values),
        }
    }

    pub fn color(&self, value: &str) -> Color {
        let initial = |value: &str| INITIALS.iter().find(|it| it.0.eq_ignore_ascii_case(value));
        let usual = match self {
            _ if value == "#" => Some(WALL),
            _ if is_floor(value) => Some(FLOOR),
            Palette::Switches => Some(if ["0", "false"].contains(&value) { FLOOR } else { LIT }),
            Palette::Numbers { least, spread } => value.parse().ok().map(|number: f64| {
                mixed(rgb(0xc6eafa), rgb(0x6a9ef2), ((number - least) / spread).clamp(0.0, 1.0))
            }),
            Palette::BlackAndWhite if value.eq_ignore_ascii_case("B") => Some(rgb(0x23272f)),
            Palette::BlackAndWhite | Palette::Initials => initial(value).map(|it| rgb(it.1)),
            Palette::Hues(values) => named(value).or_else(|| values.get_index_of(value).map(hue)),
        };
        usual
            .or_else(|| named(value))
            .unwrap_or_else(|| hue(xxh3_64(value.as_bytes()) as u8 as usize))
    }
}
