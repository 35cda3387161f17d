//! The outcome of a fill-in puzzle for people to read.

use bytesize::ByteSize;

use super::board::{Boards, layered};
use super::color::{FAINT, Painter, STRONG};
use super::json::optimal;
use super::reasoning::abridged;
use super::wording::{stoppage, time};
use crate::search::Status;
use crate::solver::{Amount, Filling, Outcome};
use crate::source::wording::{count, grouped, printable};

impl Filling {
    pub(super) fn text(&self, outcome: &Outcome, painter: Painter) -> String {
        let mut lines = vec![painter.paint(STRONG, &printable(&outcome.puzzle)), String::new()];
        let marked = outcome.conflict.as_ref().map_or(Vec::new(), |it| it.cells());
        let has_clues = has_givens(outcome) || !marked.is_empty();
        let shown =
            match (&outcome.answers[..], outcome.certain.as_ref().or(outcome.answer.as_ref())) {
                ([], Some(only)) => std::slice::from_ref(only),
                ([], None) if outcome.status == Status::Unsolvable && has_clues => {
                    std::slice::from_ref(&outcome.start)
                }
                (all, _) => all,
            };
        if let Some(reasoning) = outcome.reasoning.as_ref().filter(|it| !it.steps.is_empty()) {
            lines.extend(reasoning.lines().into_iter().chain([String::new()]));
        }
        let boards = Boards::new(&outcome.scenery, shown.iter(), painter).marking(&marked);
        let mut picture = shown.first().and_then(|_| layered(&outcome.scenery, &outcome.start));
        for (index, state) in shown.iter().enumerate() {
            lines.extend((shown.len() > 1).then(|| format!("Answer {}:", index + 1)));
            // Brackets mark a conflict's givens, where a second answer differs, and what is certain.
            let before = match &outcome.conflict {
                Some(conflict) => &conflict.others,
                None if shown.len() == 2 => &shown[0],
                None if outcome.certain.as_ref() == Some(state)
                    && outcome.certain != outcome.answer =>
                {
                    &outcome.start
                }
                None => state,
            };
            lines.extend(boards.tabled(picture.as_mut(), state, before));
            lines.push(String::new());
        }
        lines.push(painter.paint(STRONG, &self.headline(outcome)));
        lines.extend(Some(self.qualification(outcome)).filter(|it| !it.is_empty()));
        lines.extend(outcome.conflict.iter().flat_map(|it| it.lines()));
        lines.extend(self.tally(outcome).into_iter().chain(uncertainty(outcome)));
        lines.extend(outcome.reasoning.as_ref().map(|it| it.summary()));
        let reports = outcome.report.iter().skip(outcome.is_scored.into());
        lines.extend(
            reports.map(|(name, value)| printable(&format!("{name} = {value}")).into_owned()),
        );
        lines.extend(self.counts(outcome).map(|line| painter.paint(FAINT, &line)));
        lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
    }

    pub(super) fn headline(&self, outcome: &Outcome) -> String {
        let (noun, bound) = if outcome.is_scored { ("score", "Upper") } else { ("cost", "Lower") };
        let signed = |it: Amount| {
            if outcome.is_scored { it.score().to_string() } else { it.to_string() }
        };
        let best = outcome.cost.filter(|_| self.has_objective).map(signed);
        match (stoppage(outcome.status), best) {
            (Some(why), Some(best)) => {
                let limit =
                    outcome.lower_bound.map(|it| format!(" {bound} bound: {}.", signed(it)));
                format!("{why}. Best {noun} so far: {best}.{}", limit.unwrap_or_default())
            }
            (Some(why), None) => format!("{why}."),
            (None, Some(best)) => format!("Solved: {noun} {best}."),
            (None, None) if outcome.status == Status::Solved => "Solved.".to_owned(),
            (None, None) => "Unsolvable.".to_owned(),
        }
    }

    pub(super) fn qualification(&self, outcome: &Outcome) -> String {
        let claim = optimal(outcome.optimal);
        match outcome.status {
            Status::Solved if self.has_objective => format!("Optimal ({claim})."),
            Status::Unsolvable => format!("No filling meets the goal ({claim})."),
            _ => String::new(),
        }
    }

    pub(super) fn explanation(&self) -> &'static str {
        match self.is_by_exact_cover {
            true => "\nThe goal is an exact cover, so dancing links searched it.\n",
            false => "\nThe goal was written as clauses, and a SAT solver searched them.\n",
        }
    }

    fn tally(&self, outcome: &Outcome) -> Vec<String> {
        let best = if self.has_objective { " as good" } else { "" };
        let listed = outcome.answers.len();
        let counted = |title: &str, total: &String| match listed > 2 && listed.to_string() != *total
        {
            true => format!("{title}: {total}, of which the first {} are listed.", grouped(listed)),
            false => format!("{title}: {total}."),
        };
        let total =
            outcome.solution_count.iter().map(|it| counted(&format!("Solutions{best}"), it));
        let partial = outcome.solutions_so_far.iter().map(|it| counted("Solutions so far", it));
        let unique = outcome.is_unique.map(|is_unique| match is_unique {
            true => {
                format!("Unique: there is no other answer{best} ({}).", optimal(outcome.optimal))
            }
            false => format!("Not unique: there is another answer{best}."),
        });
        total.chain(unique).filter(|_| outcome.answer.is_some()).chain(partial).collect()
    }

    fn counts(&self, outcome: &Outcome) -> [String; 2] {
        let (stats, steps) = (&outcome.stats, count(outcome.stats.expanded, "step"));
        let work = match self.is_by_exact_cover {
            true => format!("Solver: {steps} (exact-cover)."),
            false => format!(
                "Solver: {steps}, {} (sat, with {} and {}).",
                count(self.conflicts, "conflict"),
                count(self.variables, "variable"),
                count(self.clauses, "clause")
            ),
        };
        let (load, search) = (time(outcome.load_time), time(stats.elapsed));
        [
            work,
            format!(
                "Time: {load} to load, {search} to search. Memory: {}.",
                ByteSize(stats.peak_bytes)
            ),
        ]
    }
}

fn has_givens(outcome: &Outcome) -> bool {
    let unknowns = outcome.scenery.variables.iter().filter_map(|it| it.unknown.as_ref());
    unknowns.into_iter().any(|it| it.cells.contains(&false))
}

/// The cells on which the answers differ.
fn uncertainty(outcome: &Outcome) -> Option<String> {
    let pairs = outcome.certain.as_ref()?.iter().zip(outcome.answer.as_ref()?.iter());
    let (mut open, mut unknown) = (Vec::new(), 0);
    for (variable, (certain, answer)) in outcome.scenery.variables.iter().zip(pairs) {
        let cells = certain.1.rows().concat().into_iter().zip(answer.1.rows().concat()).enumerate();
        open.extend(cells.filter(|(_, (a, b))| a != b).map(|it| variable.cell_name(it.0)));
        unknown += variable.unknown.iter().flat_map(|it| it.cells.iter()).filter(|&&it| it).count();
    }
    Some(match open.len() {
        0 => "Certain: every cell, since there is one answer.".to_owned(),
        all => printable(&format!(
            "Certain: {} of the {} to fill in. The answers differ in {}.",
            grouped(unknown - all),
            count(unknown, "cell"),
            abridged(&open)
        ))
        .into_owned(),
    })
}
