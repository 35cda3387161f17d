//! One instance, as the page's scripts want it.

use bytesize::ByteSize;
use serde_json::{Value as Json, json};

use super::scenes::{Scene, Scenes};
use crate::model::eval::Evaluated;
use crate::output::picture::Picture;
use crate::output::reasoning::abridged;
use crate::output::wording::time;
use crate::search::Status;
use crate::solver::record::{Edge, Entry, Expansion, Record};
use crate::solver::{Amount, Outcome, Scenery};
use crate::source::wording::{count, grouped, printable, shortened};

/// Entries of the open list that are shown after each turn.
const MOST_OPEN: usize = 40;
const MOST_MOVES: usize = 100_000;
/// What a browser can draw as a tree, step after step.
const MOST_EXPANSIONS: usize = 1000;
const MOST_EDGES: usize = 5000;
/// Costs such as `sqrt(2)` are rounded, so values of f that are this close are one.
const ROUNDING: f64 = 1e-5;

/// The `scenery` is the outcome's own, or a plainer one if that cannot be drawn.
pub fn describe(outcome: &Outcome, scenery: &Scenery, number: usize) -> Evaluated<Json> {
    let (nothing, stats) = (Record::default(), &outcome.stats);
    let record = outcome.record.as_ref().unwrap_or(&nothing);
    let states: Vec<_> = outcome.states().chain(&outcome.answer).collect();
    let mut scenes = Scenes::new(Picture::new(scenery, &states, &record.footprints)?);
    let frames = match outcome.filling {
        Some(_) => super::reasoning::frames(outcome, &mut scenes)?,
        None => frames(outcome, record, &mut scenes)?,
    };
    let search = search(outcome, record, &mut scenes)?;
    let reports = outcome.report.iter().map(|(name, value)| [name.clone(), value.to_string()]);
    let figures = [
        ["expanded", &grouped(stats.expanded)],
        ["generated", &grouped(stats.generated)],
        ["distinct", &grouped(stats.distinct)],
        ["search time", &time(stats.elapsed)],
        ["memory", &ByteSize(stats.peak_bytes).to_string()],
    ]
    .map(|pair| pair.map(str::to_owned));
    let (method, figures) = match &outcome.filling {
        Some(filling) => (filling.method().to_owned(), figures[3..].to_vec()),
        None => (
            format!("{} with {}", outcome.algorithm, printable(&outcome.heuristic)),
            figures.to_vec(),
        ),
    };
    let givens = outcome.conflict.iter().flat_map(|it| &it.givens);
    let conflict = givens.map(|(place, value)| format!("{place} = {value}")).collect::<Vec<_>>();
    let conflict = (!conflict.is_empty()).then(|| ["in conflict".to_owned(), abridged(&conflict)]);
    let grade =
        outcome.reasoning.as_ref().map(|it| ["grade".to_owned(), it.grade.name().to_owned()]);
    let solutions =
        outcome.solution_count.clone().map(|count| ["cheapest solutions".to_owned(), count]);
    Ok(json!({
        "number": number,
        "description": scenery.description,
        "isSolved": outcome.cost.is_some(),
        "isFillIn": outcome.filling.is_some(),
        "isScored": scenery.is_scored,
        "headline": outcome.headline(),
        "qualification": outcome.qualification(),
        "method": method,
        "figures": reports.chain(conflict).chain(grade).chain(solutions).chain(figures).collect::<Vec<_>>(),
        "variables": outcome.variable_names(),
        "start": shortened(&scenery.label(&outcome.start), 500),
        "picture": scenes.to_json(&record.footprints),
        "layers": layers(scenery, record),
        "search": search,
        "notes": notes(outcome, record, frames.len() - 1),
        "frames": frames,
    }))
}

/// The lowest and the highest f of each layer, from low to high, and its expansions.
fn layers(scenery: &Scenery, record: &Record) -> Vec<(f64, f64, u64)> {
    let mut layers = Vec::<(f64, f64, u64)>::new();
    for &(lowest, highest, expanded) in &record.layers {
        let (lowest, highest) = (lowest.as_f64(), highest.as_f64());
        match layers.last_mut() {
            Some(last) if (highest - last.1).abs() < ROUNDING => last.2 += expanded,
            _ if highest - lowest < ROUNDING => layers.push((lowest, lowest, expanded)),
            _ => layers.push((lowest, highest, expanded)),
        }
    }
    if scenery.is_scored {
        layers.iter_mut().for_each(|it| *it = (0.0 - it.1, 0.0 - it.0, it.2));
    }
    layers.sort_by(|a, b| a.0.total_cmp(&b.0));
    layers
}

fn notes(outcome: &Outcome, record: &Record, shown: usize) -> Json {
    let (moves, shaded) = (outcome.steps.len(), record.footprints.len());
    let in_layers: u64 = record.layers.iter().map(|(.., expanded)| expanded).sum();
    let of_all =
        |part: u64| format!("{} of {}", grouped(part), count(outcome.stats.expanded, "expansion"));
    let is_stopped = matches!(outcome.status, Status::Limit(_) | Status::Interrupted);
    let layers = [
        record.are_rounds.then(|| {
            let last = if is_stopped { " The last round was not finished." } else { "" };
            format!("Each bar is one round, under that bound on f.{last}")
        }),
        record.weight.map(|weight| format!("Here f is g + {weight} h, which the search went by.")),
        (in_layers < outcome.stats.expanded)
            .then(|| format!("The bars cover {}.", of_all(in_layers))),
    ];
    json!({
        "moves": (moves > shown).then(|| format!("Cut after {} of {}.", grouped(shown), count(moves, "move"))),
        "ground": (1..outcome.stats.expanded).contains(&(shaded as u64)).then(|| format!("The shading covers {}.", of_all(shaded as u64))),
        "layers": layers.into_iter().flatten().collect::<Vec<_>>().join(" "),
        "picture": null,
    })
}

/// The start and each move.
fn frames(outcome: &Outcome, record: &Record, scenes: &mut Scenes) -> Evaluated<Vec<Json>> {
    let (scenery, mut frames) = (&outcome.scenery, Vec::new());
    let (mut g, mut before, mut last) = (Amount::ZERO, Scene::default(), &outcome.start);
    for step in [None].into_iter().chain(outcome.steps.iter().take(MOST_MOVES).map(Some)) {
        if let Some(step) = step {
            scenes.picture.follow(std::mem::replace(&mut last, &step.state), &step.name)?;
        }
        let scene = scenes.add(step.map_or(&outcome.start, |step| &step.state))?;
        let between = step
            .into_iter()
            .flat_map(|it| it.states(true))
            .take_while(|_| step.is_some_and(|it| !it.frames.is_empty()));
        let mut reactions = Vec::new();
        for (_, state) in between {
            if scenes.has_room() {
                let frame = scenes.add(state)?;
                reactions.push(scenes.change(&before, &frame, None));
            }
        }
        g = step.map_or(g, |step| g.saturating_add(step.cost));
        frames.push(json!({
            "name": printable(step.map_or("start", |step| &step.name)),
            "cost": step.map(|step| scenery.signed(step.cost)),
            "g": scenery.signed(g),
            "h": record.estimates.get(frames.len()).map(|&h| scenery.estimate(h)),
            "change": scenes.change(&before, &scene, step),
            "reactions": reactions,
            "grounds": [],
        }));
        before = scene;
        if !scenes.has_room() {
            break;
        }
    }
    scenes.picture.trail.clear();
    Ok(frames)
}

fn search(outcome: &Outcome, record: &Record, scenes: &mut Scenes) -> Evaluated<Option<Json>> {
    let (scenery, mut edges) = (&outcome.scenery, 0);
    let fits = |it: &&Expansion| {
        edges += it.edges.len();
        edges <= MOST_EDGES
    };
    let shown: Vec<_> = record.expansions.iter().take(MOST_EXPANSIONS).take_while(fits).collect();
    let Some(start) = record.start.as_ref().filter(|_| !shown.is_empty()) else { return Ok(None) };
    let last_node = shown.iter().flat_map(|it| &it.edges).map(|edge| edge.to).max();
    let mut nodes = Vec::new();
    for node in record.nodes.iter().take(last_node.unwrap_or(0) + 1) {
        let state = node.state.as_ref().filter(|_| scenes.has_room());
        let scene = state.map(|state| scenes.add(state)).transpose()?;
        nodes.push(json!({"label": node.label, "shapes": scene.map(|it| it.0)}));
    }
    let entry = |it: &Entry| {
        json!([it.node, scenery.signed(it.g), scenery.estimate(it.h), scenery.estimate(it.f)])
    };
    let edge =
        |it: &Edge| Some(json!({"name": printable(&it.name), "entry": entry(it.opened.as_ref()?)}));
    let turns = shown.iter().map(|it| {
        json!({
            "taken": entry(&it.taken), "isGoal": it.is_goal, "generated": it.edges.len(),
            "opened": it.edges.iter().filter_map(edge).collect::<Vec<_>>(),
            "open": it.open.iter().take(MOST_OPEN).map(entry).collect::<Vec<_>>(), "openCount": it.open_count,
        })
    });
    Ok(Some(json!({
        "start": entry(start), "nodes": nodes, "turns": turns.collect::<Vec<_>>(),
        "note": outcome.cut_note(shown.len()),
    })))
}
