//! One instance, as the page's scripts want it.

use bytesize::ByteSize;
use serde_json::{Value as Json, json};

use super::ground;
use crate::output::is_light;
use crate::output::text::time;
use crate::output::trace::or_inf;
use crate::solver::record::{Edge, Entry, Expansion, Record};
use crate::solver::{Algorithm, Amount, Outcome, State, Value};
use crate::source::wording::{count, grouped, printable};

const MOST_MOVES: usize = 100_000;
/// What a browser can draw as a tree, step after step.
const MOST_EXPANSIONS: usize = 1000;
const MOST_EDGES: usize = 5000;

fn cells(state: &State) -> impl Iterator<Item = &Value> {
    state.iter().flat_map(|(_, value)| value.rows().into_iter().flatten())
}

/// A position stays a pair, to be placed. Anything else is shown as it prints.
fn cell(value: &Value) -> Json {
    match value {
        Value::Cell(row, col) => json!([row, col]),
        _ => printable(&value.to_string()).into(),
    }
}

pub fn describe(outcome: &Outcome) -> Json {
    let (nothing, scenery, stats) = (Record::default(), &outcome.scenery, &outcome.stats);
    let record = outcome.record.as_ref().unwrap_or(&nothing);
    let looks = scenery.display.looks.iter().map(|(key, look)| {
        let color = look.color.map(|[red, green, blue]| format!("#{red:02x}{green:02x}{blue:02x}"));
        json!([key, {"glyph": look.glyph, "color": color, "isLight": look.color.is_some_and(is_light)}])
    });
    let visited = outcome.states().flat_map(cells).filter_map(|cell| match *cell {
        Value::Cell(row, col) => Some((row, col)),
        _ => None,
    });
    let reports = outcome.report.iter().map(|(name, value)| [name.clone(), value.to_string()]);
    let figures = [
        ["expanded", &grouped(stats.expanded)],
        ["generated", &grouped(stats.generated)],
        ["distinct", &grouped(stats.distinct)],
        ["search time", &time(stats.elapsed)],
        ["memory", &ByteSize(stats.peak_bytes).to_string()],
    ]
    .map(|pair| pair.map(str::to_owned));
    let solutions =
        outcome.solution_count.clone().map(|count| ["cheapest solutions".to_owned(), count]);
    let layers = record
        .layers
        .iter()
        .map(|(lowest, highest, expanded)| json!([lowest.as_f64(), highest.as_f64(), expanded]));
    json!({
        "description": scenery.description,
        "isSolved": outcome.cost.is_some(),
        "headline": outcome.headline(),
        "qualification": outcome.qualification(),
        "method": format!("{} with {}", outcome.algorithm, printable(&outcome.heuristic)),
        "figures": reports.chain(solutions).chain(figures).collect::<Vec<_>>(),
        "variables": variables(outcome),
        "looks": looks.collect::<Vec<_>>(),
        "ground": scenery.ground.as_ref().map(|it| ground::describe(it, visited, &record.footprints)),
        "start": cells(&outcome.start).map(cell).collect::<Vec<_>>(),
        "frames": frames(outcome, record),
        "layers": layers.collect::<Vec<_>>(),
        "search": search(outcome, record),
        "notes": notes(outcome, record),
    })
}

fn notes(outcome: &Outcome, record: &Record) -> Json {
    let (moves, shaded) = (outcome.steps.len(), record.footprints.len());
    let in_layers: u64 = record.layers.iter().map(|(.., expanded)| expanded).sum();
    let of_all =
        |part: u64| format!("{} of {}", grouped(part), count(outcome.stats.expanded, "expansion"));
    json!({
        "moves": (moves > MOST_MOVES).then(|| format!("Cut after {} of {}.", grouped(MOST_MOVES), count(moves, "move"))),
        "ground": (1..outcome.stats.expanded).contains(&(shaded as u64)).then(|| format!("The shading covers {}.", of_all(shaded as u64))),
        "layers": match outcome.algorithm {
            Algorithm::IdaStar => Some("Each bar is one round, under that bound on f.".to_owned()),
            _ => (in_layers < outcome.stats.expanded).then(|| format!("The last search made {}.", of_all(in_layers))),
        },
    })
}

fn variables(outcome: &Outcome) -> Vec<Json> {
    let described =
        outcome.start.iter().zip(&outcome.scenery.blanks).map(|((name, value), blank)| {
            let rows = value.rows();
            json!({
                "name": name, "rows": rows.len(), "cols": rows[0].len(),
                "isScalar": !matches!(value, Value::List(_)), "blank": blank.as_ref().map(cell),
            })
        });
    described.collect()
}

/// The start and each move, with the cells that it changes.
fn frames(outcome: &Outcome, record: &Record) -> Vec<Json> {
    let estimate = |index: usize| record.estimates.get(index).map(|&h| or_inf(h));
    let mut frames =
        vec![json!({"name": "start", "cost": "", "g": "0", "h": estimate(0), "changes": []})];
    let mut g = Amount::ZERO;
    for (step, before) in outcome.steps.iter().zip(outcome.states()).take(MOST_MOVES) {
        let pairs = cells(&step.state).zip(cells(before)).enumerate();
        let changes = pairs
            .filter(|(_, (new, old))| new != old)
            .map(|(slot, (new, _))| json!([slot, cell(new)]));
        g = g.saturating_add(step.cost);
        frames.push(json!({
            "name": printable(&step.name), "cost": step.cost.to_string(), "g": g.to_string(),
            "h": estimate(frames.len()), "path": step.path, "changes": changes.collect::<Vec<_>>(),
        }));
    }
    frames
}

fn entry(entry: &Entry) -> Json {
    json!([entry.node, entry.g.to_string(), or_inf(entry.h), or_inf(entry.f)])
}

fn search(outcome: &Outcome, record: &Record) -> Option<Json> {
    let mut edges = 0;
    let fits = |it: &&Expansion| {
        edges += it.edges.len();
        edges <= MOST_EDGES
    };
    let shown: Vec<_> = record.expansions.iter().take(MOST_EXPANSIONS).take_while(fits).collect();
    let last_node = shown.iter().flat_map(|it| &it.edges).map(|edge| edge.to).max();
    let nodes = record.nodes.iter().take(last_node.unwrap_or(0) + 1).map(|node| {
        json!({"label": node.label, "cells": node.state.as_ref().map(|it| cells(it).map(cell).collect::<Vec<_>>())})
    });
    let edge =
        |it: &Edge| Some(json!({"name": printable(&it.name), "entry": entry(it.opened.as_ref()?)}));
    let turns = shown.iter().map(|it| {
        json!({
            "taken": entry(&it.taken), "isGoal": it.is_goal, "generated": it.edges.len(),
            "opened": it.edges.iter().filter_map(edge).collect::<Vec<_>>(),
            "open": it.open.iter().map(entry).collect::<Vec<_>>(), "openCount": it.open_count,
        })
    });
    let start = record.start.as_ref().filter(|_| !shown.is_empty())?;
    Some(json!({
        "start": entry(start), "nodes": nodes.collect::<Vec<_>>(), "turns": turns.collect::<Vec<_>>(),
        "note": outcome.cut_note(shown.len()),
    }))
}
