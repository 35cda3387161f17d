//! A fill-in puzzle's steps and its conflict, in words.

use crate::solver::{Conflict, Deduction, Reason, Reasoning, Value};
use crate::source::wording::{count, printable};

/// More turns of one condition than this in a conflict are counted, and not listed. So are more cells.
pub const MOST_TURNS: usize = 4;
const MOST_CELLS: usize = 12;

fn listed(cells: &[(String, Value)], relation: &str) -> Vec<String> {
    cells.iter().map(|(place, value)| format!("{place} {relation} {value}")).collect()
}

pub fn abridged(items: &[String]) -> String {
    match items.split_at_checked(MOST_CELLS) {
        Some((first, rest @ [_, _, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => items.join(", "),
    }
}

/// Each once, with its line in the file. Up to `most` of its turns are told apart.
pub fn conditions(reasons: &[Reason], most: usize) -> Vec<(usize, String)> {
    let alike = reasons.chunk_by(|a, b| (a.line, &a.name) == (b.line, &b.name));
    Vec::from_iter(alike.map(|turns| {
        let mut text = turns[0].to_string();
        if turns.len() > most {
            text = format!("{}, in {} places", turns[0].name, turns.len());
        } else {
            let places = turns[1..].iter().filter_map(|it| it.place.get(2..));
            text.extend(places.map(|it| format!("; {}", it.trim_start_matches("where "))));
        }
        (turns[0].line, text)
    }))
}

impl Deduction {
    /// What it finds: `grid[0, 3] = 7`, or `grid[2, 2] != 5`.
    pub(super) fn headline(&self) -> String {
        abridged(&[listed(&self.filled, "="), listed(&self.ruled_out, "!=")].concat())
    }

    /// Why: a line for each condition, and one for the clues.
    pub(super) fn grounds(&self) -> Vec<String> {
        let clues = (!self.clues.is_empty())
            .then(|| format!("with {}", abridged(&listed(&self.clues, "="))));
        conditions(&self.reasons, MOST_CELLS)
            .into_iter()
            .map(|it| format!("by {}", it.1))
            .chain(clues)
            .collect()
    }
}

impl Reasoning {
    pub(super) fn lines(&self) -> Vec<String> {
        let digits = self.steps.len().to_string().len();
        let steps = (1..).zip(&self.steps).flat_map(|(number, step)| {
            let grounds = step.grounds().into_iter().map(|it| format!("{:digits$}    {it}", ""));
            [format!("{number:digits$}. {}", step.headline())].into_iter().chain(grounds)
        });
        steps.map(|it| printable(&it).into_owned()).collect()
    }

    pub(super) fn summary(&self) -> String {
        let (grade, steps) = (self.grade.name(), count(self.steps.len(), "step"));
        match self.steps.iter().map(|it| it.conditions.len()).max() {
            _ if self.open_cells > 0 => {
                format!(
                    "After {steps}, the conditions leave {} open.",
                    count(self.open_cells, "cell")
                )
            }
            Some(most) => format!(
                "Grade: {grade}. The hardest of {steps} needs {}.",
                count(most, "condition")
            ),
            None => format!("Grade: {grade}."),
        }
    }
}

impl Conflict {
    /// The cells that its conditions are about.
    pub(super) fn cells(&self) -> Vec<(i64, i64)> {
        self.reasons.iter().flat_map(|it| it.cells.iter().copied()).collect()
    }

    pub(super) fn lines(&self) -> Vec<String> {
        let title = match (self.is_smallest, self.is_irreducible) {
            _ if self.conditions.len() + self.givens.len() == 1 => "This cannot hold:",
            (true, _) => "These cannot all hold, and no smaller set conflicts:",
            (_, true) => "These cannot all hold, but any one fewer can:",
            _ => "These cannot all hold, though fewer may conflict too:",
        };
        let conditions = conditions(&self.reasons, MOST_TURNS)
            .into_iter()
            .map(|(line, it)| format!("  line {line}: {it}"));
        let givens = match self.givens.len() {
            ..=MOST_TURNS => {
                listed(&self.givens, "=").into_iter().map(|it| format!("  given: {it}")).collect()
            }
            all => vec![format!("  the {all} givens in brackets")],
        };
        let members = conditions.chain(givens).map(|it| printable(&it).into_owned());
        [title.to_owned()].into_iter().chain(members).collect()
    }
}
