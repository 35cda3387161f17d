//! A recorded search as the table in a textbook.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use crate::solver::record::{Entry, Expansion, Priority, Record};
use crate::solver::{Amount, Outcome, Scenery};
use crate::source::wording::{count, grouped, printable};

/// Entries of the closed list in one row.
const MOST_CLOSED: usize = 500;
/// If any state takes more characters than this, the open list calls states by number.
const LONGEST_LABEL: usize = 40;

/// A table with a row for each expansion, and one for the goal.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Trace {
    /// The titles of the columns.
    pub header: [String; 6],
    /// The step, the state, g, h, f, and the open list afterwards.
    pub rows: Vec<[String; 6]>,
    /// For each row, the number of moves from the start to its state.
    pub depths: Vec<usize>,
    /// For each row, the closed list afterwards: the states that have been expanded, in that order.
    pub closed: Vec<String>,
    /// Where the rows call states by number, a line for each that has no row of its own.
    pub key: Vec<String>,
    /// Whether the search went on past what was recorded.
    pub is_cut: bool,
    /// Why the table stops before the search did, or has no rows.
    pub note: Option<String>,
}

impl Scenery {
    /// A dead end has no estimate: its cost is infinite, and so its score is the reverse.
    pub(super) fn estimate(&self, amount: Option<Amount>) -> String {
        let endless = if self.is_scored { "-inf" } else { "inf" };
        amount.map_or(endless.to_owned(), |amount| self.signed(amount))
    }
}

/// The first `entries` of a list that has `length` in all.
fn list(entries: impl Iterator<Item = String>, length: usize) -> String {
    let mut entries = Vec::from_iter(entries);
    if length > entries.len() {
        entries.push(format!("and {} more", grouped(length - entries.len())));
    }
    if length == 0 { "(empty)".to_owned() } else { entries.join("  ") }
}

/// A state that is reached again more cheaply goes back to the open list.
fn closed_lists(expansions: &[Expansion], name: impl Fn(usize) -> String) -> Vec<String> {
    let (mut closed, mut lists) = (IndexSet::new(), Vec::new());
    for expansion in expansions {
        if !expansion.is_goal {
            closed.insert(expansion.taken.node);
        }
        for reopened in expansion.edges.iter().filter_map(|it| it.opened) {
            closed.shift_remove(&reopened.node);
        }
        lists.push(list(closed.iter().take(MOST_CLOSED).map(|&it| name(it)), closed.len()));
    }
    lists
}

impl Outcome {
    /// The expansions that [`Options::record`](crate::Options::record) has kept.
    pub fn trace(&self) -> Trace {
        let nothing = Record::default();
        let record = self.record.as_ref().unwrap_or(&nothing);
        let shown = |amount| self.scenery.estimate(amount);
        let is_brief = record.nodes.iter().all(|it| it.label.chars().count() <= LONGEST_LABEL);
        let name = |node: usize| {
            if is_brief { record.nodes[node].label.clone() } else { format!("#{node}") }
        };
        let priority = |entry: &Entry| match record.priority {
            Priority::Total => shown(entry.f),
            Priority::Estimate => shown(entry.h),
            Priority::Depth => entry.depth.to_string(),
        };
        let rows = (1..).zip(&record.expansions).map(|(step, it): (usize, _)| {
            let Entry { node, g, h, f, .. } = it.taken;
            let state =
                if is_brief { name(node) } else { format!("#{node} {}", record.nodes[node].label) };
            let listed = it.open.iter().map(|it| format!("{} [{}]", name(it.node), priority(it)));
            let open = if it.is_goal { "(goal)".to_owned() } else { list(listed, it.open_count) };
            [step.to_string(), state, shown(Some(g)), shown(h), shown(f), open]
        });
        let listed = record.expansions.iter().flat_map(|it| &it.open);
        let mut unexplained: BTreeSet<_> = listed.map(|it| it.node).filter(|_| !is_brief).collect();
        for expansion in &record.expansions {
            unexplained.remove(&expansion.taken.node);
        }
        let open_title = match record.priority {
            Priority::Total => "open list afterwards, with [f]",
            Priority::Estimate => "open list afterwards, with [h]",
            Priority::Depth => "open list afterwards, with [depth]",
        };
        Trace {
            header: ["step", &self.variable_names(), "g", "h", "f", open_title].map(str::to_owned),
            rows: rows.collect(),
            depths: record.expansions.iter().map(|it| it.taken.depth).collect(),
            closed: closed_lists(&record.expansions, name),
            key: unexplained
                .into_iter()
                .map(|node| format!("#{node} {}", record.nodes[node].label))
                .collect(),
            is_cut: record.is_cut,
            note: self.cut_note(usize::MAX),
        }
    }

    /// What the parts of a state's label are.
    pub(super) fn variable_names(&self) -> String {
        self.start.iter().map(|(name, _)| printable(name)).collect::<Vec<_>>().join(" | ")
    }

    /// Why the record, or its first `most` expansions, are not the whole search.
    pub(super) fn cut_note(&self, most: usize) -> Option<String> {
        let Some(record) = &self.record else { return Some("No state was expanded.".to_owned()) };
        let all = &record.expansions;
        let shown = all.iter().take(most).filter(|it| !it.is_goal).count() as u64;
        let cut = match shown < record.first_expanded {
            true => Some(format!(
                "Cut after {} of {}.",
                grouped(shown),
                count(record.first_expanded, "expansion")
            )),
            false => all.is_empty().then(|| "No state was expanded.".to_owned()),
        };
        let notes = Vec::from_iter(cut.into_iter().chain(self.sequel(record)));
        Some(notes.join(" ")).filter(|it| !it.is_empty())
    }

    /// What came after the search that was recorded.
    fn sequel(&self, record: &Record) -> Option<String> {
        let later = self.stats.expanded.saturating_sub(record.first_expanded);
        let used = Vec::from_iter(self.used.iter().map(|it| it.name())).join(", ");
        match later {
            0 if used.is_empty() => None,
            0 => Some(format!("The answer came with {used}.")),
            _ => {
                let with = if used.is_empty() { String::new() } else { format!(" with {used}") };
                let later = count(later, "more expansion");
                Some(format!(
                    "That was the first search. `solve` then began again{with}, and made {later}."
                ))
            }
        }
    }
}
