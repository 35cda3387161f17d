//! A page to print: several puzzles to a side, and their answers after them.

use super::picture::{Picture, escaped, for_print};
use crate::solver::{Outcome, on_large_stack};
use crate::source::Error;

/// In millimetres: the room on A4 and on Letter alike, a cell at its largest and at its smallest, and a gap.
const PAGE: [f64; 2] = [180.0, 225.0];
const CELL: (f64, f64) = (11.0, 5.5);
const GAP: f64 = 8.0;

/// What `--sheet` writes. A browser prints it.
#[derive(Debug, Clone, Default)]
pub struct Sheet {
    title: String,
    rules: String,
    puzzles: Vec<String>,
    answers: Vec<String>,
}

/// The width for a picture of so many cells: the narrowest of these shares of the page that leaves its cells large enough.
fn width([across, down]: [f64; 2], shares: &[f64], smallest: f64) -> f64 {
    let mut widths =
        shares.iter().map(|it| ((PAGE[0] + GAP) / it - GAP - 0.5).min(PAGE[1] * across / down));
    let width =
        widths.clone().find(|it| it / across >= smallest).or(widths.next_back()).unwrap_or(PAGE[0]);
    width.min(CELL.0 * across)
}

impl Sheet {
    /// Adds an instance's start, and its answer or its moves if it has them.
    pub fn add(&mut self, outcome: &Outcome) -> Result<(), Error> {
        (self.title, self.rules) =
            (outcome.puzzle.clone(), outcome.scenery.description.clone().unwrap_or_default());
        let number = self.puzzles.len() + 1;
        let label = match (&outcome.reasoning, outcome.cost.filter(|_| outcome.filling.is_none())) {
            (Some(reasoning), _) => reasoning.grade.name().to_owned(),
            (_, Some(cost)) => format!(
                "{} {}",
                if outcome.is_scored { "score" } else { "cost" },
                outcome.scenery.signed(cost)
            ),
            _ => String::new(),
        };
        let figure = |label: &str, body: &str, width: f64| {
            format!(
                "<figure style=\"width:{width:.1}mm\"><figcaption><b>{number}</b> {label}</figcaption>{body}</figure>\n"
            )
        };
        on_large_stack(|| {
            let states = Vec::from_iter(outcome.states().chain(&outcome.answer));
            let mut picture = Picture::new(&outcome.scenery, &states, &[])?;
            let (start, size) = for_print(&mut picture, &outcome.start)?;
            self.puzzles.push(figure(&label, &start, width(size, &[2.0, 1.0], CELL.1)));
            self.answers.push(match &outcome.answer {
                Some(answer) => {
                    let (answer, size) = for_print(&mut picture, answer)?;
                    figure("", &answer, width(size, &[3.0, 2.0, 1.0], CELL.1 / 2.0))
                }
                None if outcome.cost.is_some() => {
                    let moves = Vec::from_iter(outcome.steps.iter().map(|it| escaped(&it.name)));
                    figure(&moves.join(", "), "", PAGE[0])
                }
                None => figure(&escaped(&outcome.headline()), "", PAGE[0]),
            });
            Ok(())
        })
    }

    /// The whole file.
    pub fn to_html(&self) -> String {
        format!(
            include_str!("html/sheet.html"),
            title = escaped(&self.title),
            rules = escaped(&self.rules.split_whitespace().collect::<Vec<_>>().join(" ")),
            style = include_str!("html/sheet.css"),
            puzzles = self.puzzles.concat(),
            answers = self.answers.concat(),
        )
    }
}
