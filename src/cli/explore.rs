//! `solve explore FILE`.

use std::path::PathBuf;

use bytesize::ByteSize;
use indicatif::HumanCount;
use puzzle_solve::study::{AtGoal, Exploration, Layer, Prospects};
use puzzle_solve::{Event, Progress, Puzzle};

use super::Exit;
use super::args::{InstanceArgs, LimitArgs};
use super::console::{Console, plain};
use super::session::{Session, exit_for, instances};
use super::table::aligned;

/// A histogram with more layers than this puts several in a row.
const MOST_ROWS: usize = 64;
const BAR_WIDTH: u64 = 40;
const EXAMPLES: usize = 10;

#[derive(clap::Args)]
pub struct ExploreArgs {
    /// A puzzle file, ending in .toml or .ron, or a PuzzleScript game, ending in .txt
    file: PathBuf,
    /// Make no moves from a goal state
    #[arg(long)]
    stop_at_goal: bool,
    /// Read instances as the file's [input] says; - is standard input
    #[arg(long, value_name = "PATH")]
    input: Option<PathBuf>,
    /// Print one JSON object for each instance, each on one line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    instance: InstanceArgs,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    cluster: super::cluster::ClusterArgs,
}

pub fn run(args: &ExploreArgs, console: &mut Console) -> Result<Exit, Exit> {
    let puzzle = args.instance.load(&args.file).map_err(|error| console.fail(&error))?;
    let puzzles = instances(puzzle, args.input.as_deref(), console)?;
    let (mut session, mut exit) = (Session::new(args.limits.options()), Exit::Success);
    args.cluster.apply(&mut session.options, console)?;
    let at_goal = if args.stop_at_goal { AtGoal::Stop } else { AtGoal::GoOn };
    for (index, puzzle) in puzzles.enumerate() {
        let explored = puzzle.and_then(|puzzle| {
            let found = puzzle.explore(&session.options, at_goal, |it| observe(it, console))?;
            console.print(&match args.json {
                true => found.to_json() + "\n",
                false => "\n".repeat(index.min(1)) + &report(&found, &puzzle),
            });
            Ok(found.cut_short.map_or(Exit::Success, exit_for))
        });
        exit = exit.max(explored.unwrap_or_else(|error| console.fail(&error)));
        if exit == Exit::Interrupted || session.was_interrupted() || !console.is_open() {
            break;
        }
    }
    Ok(if session.was_interrupted() { Exit::Interrupted } else { exit })
}

/// There is no bound to show.
fn observe(event: Event, console: &mut Console) {
    match event {
        Event::Progress(Progress { stats, .. }) => console.show_progress("{wide_msg}", |bar| {
            let (states, memory) = (HumanCount(stats.distinct), ByteSize(stats.peak_bytes));
            bar.set_message(format!("{states} states  {memory}"));
        }),
        event => console.observe(event),
    }
}

fn report(found: &Exploration, puzzle: &Puzzle) -> String {
    let mut parts = vec![format!("{}\n", plain(&found.puzzle)), found.summary()];
    parts.extend(histogram("from the start", &found.from_start));
    if let Some(prospects) = &found.prospects {
        parts.extend(histogram("to the goal", &prospects.to_goal));
        parts.extend(farthest(prospects, puzzle));
    }
    parts.join("\n")
}

fn histogram(title: &str, layers: &[Layer]) -> Option<String> {
    let (lowest, highest) = (layers.first()?.cost.as_f64(), layers.last()?.cost.as_f64());
    let band = |layer: &Layer| {
        let share = (layer.cost.as_f64() - lowest) / (highest - lowest);
        ((share * MOST_ROWS as f64) as usize).min(MOST_ROWS - 1)
    };
    let rows = || layers.chunk_by(|a, b| layers.len() > MOST_ROWS && band(a) == band(b));
    let states = |row: &[Layer]| row.iter().map(|layer| layer.states).sum::<u64>();
    let most = rows().map(states).max()?;
    let cells = rows().map(|row| {
        let costs = match row {
            [first, .., last] => format!("{} to {}", first.cost, last.cost),
            _ => row[0].cost.to_string(),
        };
        vec![costs, HumanCount(states(row)).to_string(), bar(states(row), most)]
    });
    Some(aligned(&[&format!("cost {title}"), "states", ""], 0..2, cells))
}

fn bar(length: u64, longest: u64) -> String {
    const PARTS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (length * BAR_WIDTH * 8).div_ceil(longest) as usize;
    "█".repeat(eighths / 8) + PARTS[eighths % 8]
}

fn farthest(prospects: &Prospects, puzzle: &Puzzle) -> Option<String> {
    let Layer { cost, states, .. } = *prospects.to_goal.last()?;
    let mut text = format!("The starts farthest from the goal, at cost {cost}:\n");
    for state in prospects.farthest.iter().take(EXAMPLES) {
        text += &format!("  {}\n", puzzle.arguments(state));
    }
    if states > EXAMPLES as u64 {
        text += &format!("  and {} more\n", HumanCount(states - EXAMPLES as u64));
    }
    Some(text)
}
