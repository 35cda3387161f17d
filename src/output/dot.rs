//! A recorded search as a graph for Graphviz.

use crate::solver::Outcome;
use crate::solver::record::{Entry, Record};
use crate::source::wording::{printable, shortened};

const KEY: [&str; 2] = [
    "Filled: expanded. Dashed box: not expanded. Double box: goal.",
    "Bold: the solution. Dashed arrow: a path that is not the best known.",
];
const LONGEST_NAME: usize = 100;

/// What the search last knew of a node.
#[derive(Clone, Default)]
struct Known {
    entry: Option<Entry>,
    /// The expansion and the edge of it that opened the node.
    via: Option<(usize, usize)>,
    step: Option<usize>,
    is_goal: bool,
}

/// A string of the DOT language, one line for each of `lines`.
fn quoted<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    // A label obeys escapes such as `\N`, and entities such as `&lt;`.
    let escaped =
        |line| printable(line).replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", lines.into_iter().map(escaped).collect::<Vec<_>>().join(r"\n"))
}

fn known_nodes(record: &Record) -> Vec<Known> {
    let mut nodes = vec![Known::default(); record.nodes.len()];
    nodes.iter_mut().take(1).for_each(|start| start.entry = record.start);
    for (index, expansion) in record.expansions.iter().enumerate() {
        let taken = &mut nodes[expansion.taken.node];
        (taken.step, taken.is_goal) = (Some(index + 1), expansion.is_goal);
        for (number, edge) in
            expansion.edges.iter().enumerate().filter(|(_, it)| it.opened.is_some())
        {
            (nodes[edge.to].entry, nodes[edge.to].via) = (edge.opened, Some((index, number)));
        }
    }
    nodes
}

impl Outcome {
    /// The graph that `solve --dot` writes, of the expansions that
    /// [`Options::record`](crate::Options::record) has kept.
    pub fn to_dot(&self) -> String {
        let nothing = Record::default();
        let record = self.record.as_ref().unwrap_or(&nothing);
        let nodes = known_nodes(record);
        let goal = (0..nodes.len())
            .filter(|&it| nodes[it].is_goal)
            .min_by_key(|&it| nodes[it].entry.map(|it| it.g));
        let parent =
            |&node: &usize| nodes[node].via.map(|(index, _)| record.expansions[index].taken.node);
        let solution: foldhash::HashSet<_> = std::iter::successors(goal, parent).collect();

        let (title, note) = (shortened(&self.puzzle, LONGEST_NAME), self.cut_note(usize::MAX));
        let caption =
            quoted([&*title, &self.headline()].into_iter().chain(note.as_deref()).chain(KEY));
        let mut lines = vec![
            format!("graph [label={caption}, labelloc=t, fontname=Helvetica]"),
            "node [shape=box, fontname=Courier, style=\"rounded,dashed\", fillcolor=gray90]"
                .to_owned(),
            "edge [fontname=Helvetica, fontsize=10]".to_owned(),
        ];
        let has_grid = self.start.iter().any(|(_, value)| value.rows().len() > 1);
        for (number, (known, node)) in nodes.iter().zip(&record.nodes).enumerate() {
            let Some(Entry { g, h, f, .. }) = known.entry else { continue };
            let [g, h, f] = [Some(g), h, f].map(|it| self.scenery.estimate(it));
            let figures = format!("g={g} h={h} f={f}");
            let step = known.step.map(|step| format!("step {step}"));
            let rows = node.label.splitn(if has_grid { usize::MAX } else { 1 }, '/');
            let label = quoted(rows.chain([&*figures]).chain(step.as_deref()));
            let styles = [
                (step.is_some(), ", style=\"rounded,filled\""),
                (known.is_goal, ", peripheries=2"),
                (solution.contains(&number), ", penwidth=2.5"),
            ];
            lines.push(format!("n{number} [label={label}{}]", chosen(&styles)));
        }
        for (index, expansion) in record.expansions.iter().enumerate() {
            for (number, edge) in expansion.edges.iter().enumerate() {
                let is_best = nodes[edge.to].via == Some((index, number));
                let label =
                    quoted([&*format!("{} {:+}", shortened(&edge.name, LONGEST_NAME), edge.cost)]);
                let styles = [
                    (!is_best, ", style=dashed, color=gray50, fontcolor=gray40, constraint=false"),
                    (is_best && solution.contains(&edge.to), ", penwidth=2.5"),
                ];
                lines.push(format!(
                    "n{} -> n{} [label={label}{}]",
                    expansion.taken.node,
                    edge.to,
                    chosen(&styles)
                ));
            }
        }
        format!("digraph search {{\n  {};\n}}\n", lines.join(";\n  "))
    }
}

fn chosen(attributes: &[(bool, &str)]) -> String {
    attributes.iter().filter(|(applies, _)| *applies).map(|(_, text)| *text).collect()
}
