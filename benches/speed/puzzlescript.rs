//! PuzzleScript games of other people, beside the language's own engine. Each is run once.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use puzzle_solve::{Error, Puzzle, State, Value};
use serde_json::{Value as Json, json};

use crate::Bench;
use crate::hard::figure;
use crate::measure::Target::{self, AtLeast, AtMost};
use crate::measure::{Run, reading, solve};

/// What the engine's search is given, and what ours is when the two are compared.
const RACE_SECONDS: f64 = 1.0;

struct Level {
    game: PathBuf,
    number: usize,
    /// The fewest inputs, `unsolvable` or `?`.
    known: String,
}

impl Level {
    fn all(bench: &Bench) -> Option<Vec<Level>> {
        let games = bench.data("puzzlescript/games")?;
        let table = std::fs::read_to_string(bench.data("puzzlescript/levels.tsv")?).unwrap();
        let rows = table.lines().skip(1).map(|line| Vec::from_iter(line.split('\t')));
        let level = |row: Vec<&str>| Level {
            game: games.join(row[0]),
            number: row[1].parse().unwrap(),
            known: row[2].to_owned(),
        };
        Some(rows.map(level).collect())
    }

    fn solve(&self, options: &str) -> Run {
        let options = format!("--json --instance {} {options}", self.number);
        Run::of(solve(&self.game, &options).stderr(Stdio::null()))
    }

    fn name(&self) -> String {
        format!("{} {}", self.game.file_name().unwrap().display(), self.number)
    }
}

/// Works on one level for each core at a time.
fn for_each<T: Send>(levels: &[Level], work: impl Fn(&Level) -> T + Sync) -> Vec<T> {
    let (next, cores) = (AtomicUsize::new(0), std::thread::available_parallelism().unwrap());
    let worker =
        || Vec::from_iter(std::iter::from_fn(|| levels.get(next.fetch_add(1, Relaxed)).map(&work)));
    std::thread::scope(|scope| {
        let workers = Vec::from_iter((0..cores.get()).map(|_| scope.spawn(worker)));
        workers.into_iter().flat_map(|it| it.join().unwrap()).collect()
    })
}

fn ask_engine(checkout: &Path, requests: &[Json]) -> Run {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    requests.iter().for_each(|it| writeln!(file, "{it}").unwrap());
    let mut node = Command::new("node");
    node.arg("benches/puzzlescript/engine.js").arg(checkout);
    Run::of(reading(&mut node, file.path()))
}

fn checkout(bench: &Bench) -> Option<PathBuf> {
    Bench::given(bench.args.puzzlescript.clone(), "--puzzlescript")
}

/// For each cell, the objects in it as a play's record has them.
fn objects(state: &State) -> Vec<Vec<String>> {
    let items = |value: &Value| match value {
        Value::List(items) => items.clone(),
        _ => Vec::new(),
    };
    let mut cells = Vec::new();
    for (_, layer) in state.iter() {
        for (at, piece) in items(layer).iter().flat_map(items).enumerate() {
            cells.resize(cells.len().max(at + 1), Vec::new());
            match piece {
                Value::Symbol(name) if name != "." => cells[at].push(name),
                _ => {}
            }
        }
    }
    cells.iter_mut().for_each(|it| it.sort());
    cells
}

/// The state after a play's inputs, and whether it is won.
fn replay(play: &Json) -> Result<(State, bool), Error> {
    let level = play["level"].as_u64().unwrap() as usize;
    let mut puzzle = Puzzle::from_puzzlescript("game.txt", play["game"].as_str().unwrap())?;
    let rules = puzzle.select(level..=level).rules()?;
    let mut state = rules.start().clone();
    for input in play["inputs"].as_str().unwrap().chars() {
        let name = ["up", "down", "left", "right", "action"]["UDLRX".find(input).unwrap()];
        let step = rules.successors(&state)?.into_iter().find(|it| it.name == name);
        state = step.map_or(state, |it| it.state);
    }
    let has_won = rules.is_goal(&state)?;
    Ok((state, has_won))
}

fn check_play(play: &Json) -> Result<(), String> {
    let (state, has_won) = replay(play).map_err(|it| it.to_string())?;
    let recorded = play["board"].as_array().unwrap().iter().flat_map(|row| row.as_array().unwrap());
    let recorded =
        recorded.map(|it| play["cells"][it.as_u64().unwrap() as usize].as_str().unwrap());
    // An object whose name means something else in a puzzle file has a number after it.
    let is_same = |ours: &String, theirs: &str| ours == theirs || *ours == format!("{theirs}_2");
    for (cell, (recorded, ours)) in recorded.zip(objects(&state)).enumerate() {
        let names = Vec::from_iter(recorded.split_whitespace());
        if names.len() != ours.len()
            || !names.iter().all(|it| ours.iter().any(|own| is_same(own, it)))
        {
            return Err(format!("cell {cell} has {ours:?}, not {names:?}"));
        }
    }
    (play["won"] == has_won).then_some(()).ok_or(format!("won is {has_won}"))
}

pub fn plays(bench: &Bench) -> Option<()> {
    let text = std::fs::read_to_string(bench.data("puzzlescript/plays.jsonl")?).unwrap();
    let (total, mut matching) = (text.lines().count(), 0);
    for (number, line) in (1..).zip(text.lines()) {
        let play: Json = serde_json::from_str(line).unwrap();
        match check_play(&play) {
            Ok(()) => matching += 1,
            Err(reason) => eprintln!("play {number}, {}: {reason}", play["name"]),
        }
    }
    let name = "Plays that end on the recorded board";
    figure(name, AtLeast(total as f64), &Run::default(), matching.into());

    let mut slowest = (0.0, String::new());
    for game in std::fs::read_dir(bench.data("puzzlescript/games")?).unwrap() {
        let game = game.unwrap().path();
        for number in 1..=Puzzle::load(&game).unwrap().level_count() {
            let (level, began) =
                (Level { game: game.clone(), number, known: String::new() }, Instant::now());
            level.solve("--node-limit 1");
            if began.elapsed().as_secs_f64() > slowest.0 {
                slowest = (began.elapsed().as_secs_f64(), level.name());
            }
        }
    }
    let name = format!("The slowest level to load and compile, {}: seconds", slowest.1);
    figure(&name, AtMost(1.0), &Run::default(), slowest.0);
    Some(())
}

pub fn race(bench: &Bench) -> Option<()> {
    let (checkout, mut levels) = (checkout(bench)?, Level::all(bench)?);
    levels.retain(|it| it.known == "?");
    let ratios = for_each(&levels, |level| {
        let request = json!({"game": level.game, "level": level.number, "seconds": RACE_SECONDS});
        let engine = ask_engine(&checkout, &[request]);
        let ours = level.solve(&format!("--time-limit {RACE_SECONDS}s"));
        let expanded = ours.total("/stats/expanded");
        let rate = expanded.max(1.0) / ours.total("/stats/search_seconds");
        (rate / (engine.total("/expanded") / engine.total("/seconds")), expanded > 1.0)
    });
    let mean = |of: &[f64]| (of.iter().map(|it| it.ln()).sum::<f64>() / of.len() as f64).exp();
    let all = Vec::from_iter(ratios.iter().map(|it| it.0));
    let searched = Vec::from_iter(ratios.iter().filter(|it| it.1).map(|it| it.0));
    let name = format!("States a second over the engine's, geometric mean of {} levels", all.len());
    figure(&name, AtLeast(50.0), &Run::default(), mean(&all));
    let name = format!("The same, of the {} that need a search at all", searched.len());
    figure(&name, Target::None, &Run::default(), mean(&searched));
    Some(())
}

/// The percentage of the levels that get a solution or are found to have none. Every answer is checked.
fn answered(bench: &Bench, options: &str) -> Option<f64> {
    let (checkout, levels) = (checkout(bench)?, Level::all(bench)?);
    let answers = for_each(&levels, |level| {
        let line = level.solve(&format!("--time-limit 10s {options}")).lines.remove(0);
        let found = match line["status"].as_str() {
            Some("solved") if line["optimal"] == "proved" => line["cost"].to_string(),
            Some("unsolvable") => "unsolvable".to_owned(),
            _ => "?".to_owned(),
        };
        let is_excused = level.known == "?" || found == "?" && !options.is_empty();
        assert!(is_excused || level.known == found, "{}: {found}", level.name());
        let inputs = Vec::from_iter(line["steps"].as_array().unwrap().iter().map(|it| &it["move"]));
        let request = json!({"game": level.game, "level": level.number, "inputs": inputs});
        (line["status"] != "limit", (line["status"] == "solved").then_some(request))
    });
    let solutions = Vec::from_iter(answers.iter().filter_map(|it| it.1.clone()));
    let count = answers.iter().filter(|it| it.0).count();
    eprintln!("{count} of {} answered, {} with a solution", levels.len(), solutions.len());
    let verdicts = ask_engine(&checkout, &solutions).lines;
    let lost = Vec::from_iter(solutions.iter().zip(&verdicts).filter(|it| it.1["won"] != true));
    assert!(verdicts.len() == solutions.len() && lost.is_empty(), "no win in the engine: {lost:?}");
    Some(100.0 * count as f64 / levels.len() as f64)
}

pub fn levels(bench: &Bench) -> Option<()> {
    figure("Levels settled in 10 s: percent", AtLeast(70.0), &Run::default(), answered(bench, "")?);
    Some(())
}

pub fn quick(bench: &Bench) -> Option<()> {
    let percent = answered(bench, "--quick")?;
    figure(
        "Levels answered by `--quick` in 10 s: percent",
        AtLeast(85.0),
        &Run::default(),
        percent,
    );
    Some(())
}
