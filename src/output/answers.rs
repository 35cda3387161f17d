//! The outcome of a fill-in puzzle for people to read.

use bytesize::ByteSize;

use super::board::{Boards, layered};
use super::color::{FAINT, Painter, STRONG};
use super::json::optimal;
use super::wording::{stoppage, time};
use crate::search::Status;
use crate::solver::{Amount, Conflict, Filling, Outcome};
use crate::source::wording::{count, grouped, printable};

impl Filling {
    pub(super) fn text(&self, outcome: &Outcome, painter: Painter) -> String {
        let mut lines = vec![painter.paint(STRONG, &printable(&outcome.puzzle)), String::new()];
        let shown = match (&outcome.answers[..], &outcome.answer) {
            ([], Some(only)) => std::slice::from_ref(only),
            ([], None) if outcome.status == Status::Unsolvable && has_givens(outcome) => {
                std::slice::from_ref(&outcome.start)
            }
            (all, _) => all,
        };
        let boards = Boards::new(&outcome.scenery, shown.iter(), painter);
        let mut picture = shown.first().and_then(|_| layered(&outcome.scenery, &outcome.start));
        for (index, state) in shown.iter().enumerate() {
            lines.extend((shown.len() > 1).then(|| format!("Answer {}:", index + 1)));
            // Of two answers, the second is marked where it differs.
            let before = if shown.len() == 2 { &shown[0] } else { state };
            lines.extend(boards.tabled(picture.as_mut(), state, before));
            lines.push(String::new());
        }
        lines.push(painter.paint(STRONG, &self.headline(outcome)));
        lines.extend(Some(self.qualification(outcome)).filter(|it| !it.is_empty()));
        lines.extend(outcome.conflict.iter().flat_map(conflict));
        lines.extend(self.tally(outcome));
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

fn conflict(conflict: &Conflict) -> Vec<String> {
    let title = match (conflict.is_smallest, conflict.is_irreducible) {
        _ if conflict.conditions.len() + conflict.givens.len() == 1 => "This cannot hold:",
        (true, _) => "These cannot all hold, and no smaller set conflicts:",
        (_, true) => "These cannot all hold, but any one fewer can:",
        _ => "These cannot all hold, though fewer may conflict too:",
    };
    let conditions = conflict.lines.iter().zip(&conflict.conditions);
    let conditions = conditions.map(|(line, it)| format!("  line {line}: {it}"));
    let givens = conflict.givens.iter().map(|(place, value)| format!("  given: {place} = {value}"));
    let members = conditions.chain(givens).map(|it| printable(&it).into_owned());
    [title.to_owned()].into_iter().chain(members).collect()
}
