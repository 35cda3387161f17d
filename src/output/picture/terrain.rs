//! The map that positions lie on, where the file draws none itself.

use indexmap::{IndexMap, IndexSet};

use super::item::{Item, Offset};
use super::palette::{self, FLOOR, WALL};
use crate::lang::value::Value;
use crate::model::display::{Color, Display};
use crate::solver::Backdrop;
use crate::source::wording::printable;
use crate::spec::display::Figure;

/// A map with a longer side than this has no room for lines or glyphs in its cells.
const LONGEST_DETAILED: usize = 48;
/// And beyond this, it is scaled down.
const LONGEST_SIDE: usize = 1024;

/// How many cells of the map lie along the side of one that is drawn.
pub fn scale(map: &Backdrop) -> usize {
    let (rows, cols) = map.grid.size();
    rows.max(cols).div_ceil(LONGEST_SIDE)
}

/// `visited` are the cells that something is known to have stood on.
pub fn items(map: &Backdrop, display: &Display, visited: &IndexSet<(i64, i64)>) -> Vec<Item> {
    let ((rows, cols), scale) = (map.grid.size(), scale(map));
    let mut kinds = IndexMap::<String, Vec<Offset>>::new();
    let mut mixtures = IndexMap::<Vec<(String, usize)>, Vec<Offset>>::new();
    for (row, col) in (0..rows.div_ceil(scale))
        .flat_map(|row| (0..cols.div_ceil(scale)).map(move |col| (row, col)))
    {
        let (mut block, at) = (map.block((row, col), scale), [row as i64, col as i64]);
        if block.len() == 1 {
            kinds.entry(block.swap_remove(0).0).or_default().push(at);
        } else {
            block.iter().for_each(|it| _ = kinds.entry(it.0.clone()).or_default());
            mixtures.entry(block).or_default().push(at);
        }
    }
    let under = |&(row, col): &_| Some(map.value(map.grid.position(&Value::Cell(row, col))?));
    let walked: IndexSet<_> = visited.iter().filter_map(under).collect();
    let colors = colors(map, &kinds.keys().map(String::as_str).collect::<Vec<_>>(), &walked);

    // A block of several values has their mean colour, so that thin walls neither vanish nor swell.
    let mut blends = IndexMap::<Color, Vec<Offset>>::new();
    for (block, cells) in mixtures {
        let (mut mean, mut count) = (FLOOR, 0);
        for (value, share) in block {
            let own = display.looks.get(&value).and_then(|it| it.color);
            let color = own.unwrap_or(colors[kinds.get_index_of(&value).unwrap_or(0)]);
            count += share;
            mean = palette::mixed(mean, color, share as f64 / count as f64);
        }
        blends.entry(mean.map(|it| it | 7)).or_default().extend(cells);
    }

    let (centre, size) = ([(scale - 1) as f64 / 2.0; 2], Some([scale as f64; 2]));
    let blend = |(color, mut cells): (Color, Vec<Offset>)| {
        cells.sort_unstable();
        Item { cells, size, ..Item::new(Figure::Square, centre, color) }
    };
    let (mut items, count) = (Vec::from_iter(blends.into_iter().map(blend)), kinds.len());
    for ((value, cells), usual) in kinds.into_iter().zip(colors).filter(|it| !it.0.1.is_empty()) {
        let look = display.looks.get(&value).cloned().unwrap_or_default();
        let sign = printable(map.glyph(&value)).into_owned();
        let is_plain = count <= 2 || sign == "#" || palette::is_floor(&sign);
        let square = Item {
            text: look
                .glyph
                .clone()
                .unwrap_or_else(|| if is_plain { String::new() } else { sign.clone() }),
            glyph: look.glyph.or(Some(sign)),
            is_colored: look.color.is_some(),
            ..Item::new(Figure::Square, centre, look.color.unwrap_or(usual))
        };
        if rows.max(cols) <= LONGEST_DETAILED {
            let at = |cell: Offset| Item { at: cell.map(|it| it as f64), ..square.clone() };
            items.extend(cells.into_iter().map(at));
        } else {
            items.push(Item { cells, size, text: String::new(), ..square });
        }
    }
    items
}

/// The rules do not say which values are walls, so that is guessed from where nothing has stood.
fn colors(map: &Backdrop, values: &[&str], walked: &IndexSet<String>) -> Vec<Color> {
    let has_hashes = values.iter().any(|value| map.glyph(value) == "#");
    let numbers: Option<Vec<f64>> = values.iter().map(|value| value.parse().ok()).collect();
    let is_wall = |index: usize| match (map.glyph(values[index]), &numbers) {
        _ if walked.contains(values[index]) => false,
        (sign, _) if has_hashes => sign == "#",
        (_, Some(numbers)) => values.len() == 2 || numbers[index] <= 0.0,
        (sign, None) => {
            ["@", "X", "x", "T", "*"].contains(&sign)
                || (values.len() == 2 && !palette::is_floor(sign))
        }
    };
    let floors =
        || numbers.iter().flatten().enumerate().filter(|it| !is_wall(it.0)).map(|it| *it.1);
    let (least, most) = (floors().fold(f64::MAX, f64::min), floors().fold(f64::MIN, f64::max));
    let color = |index: usize| match &numbers {
        _ if is_wall(index) => WALL,
        Some(numbers) => palette::mixed(
            FLOOR,
            [196, 164, 112],
            (numbers[index] - least) / (most - least).max(1.0),
        ),
        None => palette::named(values[index]).unwrap_or(FLOOR),
    };
    (0..values.len()).map(color).collect()
}
