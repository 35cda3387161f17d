//! `solve compare FILE`: several heuristics, algorithms or reductions on the same instances.

use bytesize::ByteSize;
use indicatif::HumanCount;
use puzzle_solve::search::Status;
use puzzle_solve::{Algorithm, Amount, Error, Optimal, Outcome, Page, Puzzle, Reduction};
use serde::Serialize;

use super::Exit;
use super::args::CompareArgs;
use super::console::{Console, plain};
use super::saving::Target;
use super::session::{Session, exit_for, instances};
use super::table::{aligned, without_formulas};

/// One way to search, with its figures summed over the instances.
#[derive(Serialize)]
struct Row {
    algorithm: &'static str,
    heuristic: String,
    /// These two only if reductions are being compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    without: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    used: Option<String>,
    instances: usize,
    solved: usize,
    stopped: usize,
    /// Only if it solved every instance that any row did.
    cost: Option<serde_json::Number>,
    expanded: u64,
    generated: u64,
    branching_factor: Option<f64>,
    seconds: f64,
    peak_bytes: u64,
    above_best: bool,
    overestimates: bool,
    /// Whether the cost is minus a score.
    #[serde(skip)]
    is_scored: bool,
}

pub fn run(args: &CompareArgs, console: &mut Console) -> Exit {
    compare(args, console).unwrap_or_else(|exit| exit)
}

fn compare(args: &CompareArgs, console: &mut Console) -> Result<Exit, Exit> {
    let puzzle = args.instance.load(&args.file).map_err(|error| console.fail(&error))?;
    let instances = instances(puzzle, args.input.as_deref(), console)?;
    let mut read = Vec::from_iter(args.instance.files().chain([args.file.clone()]));
    read.extend(args.input.clone());
    read.extend(args.html.iter().flat_map(|_| instances.linked_files()));
    let page = args.html.as_ref().map(|path| Target::new(path, &read, console)).transpose()?;
    let puzzles: Result<Vec<_>, Error> = instances.collect();
    let trials = puzzles
        .and_then(|puzzles| run_all(args, &puzzles, console))
        .map_err(|error| console.fail(&error))?;
    let results = Vec::from_iter(trials.iter().map(|it| &it.outcomes[..]));
    let best =
        |instance: usize| results.iter().filter_map(|outcomes| outcomes.get(instance)?.cost).min();
    let rows: Vec<_> = trials.iter().map(|trial| Row::new(trial, &best)).collect();
    let html = page
        .zip(results.first())
        .map(|(page, outcomes)| (page, charts(&outcomes[0].puzzle, &rows)));
    console.print_aside(html.as_ref().is_some_and(|(page, _)| page.is_standard_output()));
    console.print(&match (args.json, args.csv) {
        (true, _) => rows.iter().map(|row| serde_json::json!(row).to_string() + "\n").collect(),
        (_, true) => csv(rows),
        _ => table(&rows),
    });
    console.print_aside(false);
    html.map(|(page, html)| page.write(&html, console)).transpose()?;
    // A weak heuristic that meets a limit is a result, so each instance counts at its best.
    let exits = |instance| {
        results
            .iter()
            .filter_map(move |outcomes| Some(exit_for(outcomes.get::<usize>(instance)?.status)))
    };
    let was_interrupted =
        results.iter().copied().flatten().any(|outcome| outcome.status == Status::Interrupted);
    let worst = (0..results.first().map_or(0, |it| it.len()))
        .filter_map(|instance| exits(instance).min())
        .max();
    Ok(if was_interrupted { Exit::Interrupted } else { worst.unwrap_or(Exit::Success) })
}

/// The outcomes of one way to search.
struct Trial {
    /// The reductions that it did without, if reductions are being compared.
    without: Option<String>,
    outcomes: Vec<Outcome>,
}

fn run_all(
    args: &CompareArgs,
    puzzles: &[Puzzle],
    console: &mut Console,
) -> Result<Vec<Trial>, Error> {
    let mut heuristics = args.heuristic.clone();
    let mut algorithms = args.algorithm.clone();
    // Naming a search would leave the reductions no choice.
    if args.reductions.is_none() {
        if heuristics.is_empty() {
            heuristics = puzzles[0].usable_heuristics()?;
        }
        algorithms.extend(algorithms.is_empty().then_some(Algorithm::AStar));
    }
    let mut options = args.limits.options();
    (options.weight, options.width) = (args.tuning.weight, args.tuning.width);
    let (mut session, mut trials) = (Session::new(options), Vec::new());
    for algorithm in each_or_default(&algorithms) {
        let wanted = if algorithm.is_none_or(Algorithm::uses_heuristic) { usize::MAX } else { 1 };
        for heuristic in each_or_default(&heuristics).take(wanted) {
            (session.options.algorithm, session.options.heuristic) = (algorithm, heuristic);
            let mut run = |name: &str, without: &[Reduction]| {
                session.options.without = without.to_vec();
                let puzzles = puzzles.iter().take_while(|_| !session.was_interrupted());
                let outcomes = puzzles.map(|puzzle| session.solve(puzzle, console, false));
                let without = args.reductions.as_ref().map(|_| name.to_owned());
                outcomes.collect::<Result<_, _>>().map(|outcomes| Trial { without, outcomes })
            };
            let with_all = run("none", &[])?;
            let left_out = match &args.reductions {
                Some(named) if named.is_empty() => used(&with_all.outcomes),
                named => named.iter().flatten().copied().flatten().copied().collect(),
            };
            trials.push(with_all);
            for &reduction in &left_out {
                trials.push(run(reduction.name(), &[reduction])?);
            }
            if !left_out.is_empty() {
                trials.push(run("all", Reduction::ALL)?);
            }
        }
    }
    trials.retain(|it| !it.outcomes.is_empty());
    Ok(trials)
}

fn each_or_default<T: Clone>(named: &[T]) -> impl Iterator<Item = Option<T>> {
    named.iter().cloned().map(Some).chain(named.is_empty().then_some(None))
}

fn used(outcomes: &[Outcome]) -> Vec<Reduction> {
    let is_used = |it: &Reduction| outcomes.iter().any(|outcome| outcome.used.contains(it));
    Reduction::ALL.iter().copied().filter(is_used).collect()
}

impl Row {
    fn new(Trial { without, outcomes }: &Trial, best: &dyn Fn(usize) -> Option<Amount>) -> Row {
        let Outcome { algorithm, heuristic, .. } = &outcomes[0];
        let count = |test: fn(&Outcome) -> bool| outcomes.iter().filter(|it| test(it)).count();
        let sum = |figure: fn(&Outcome) -> u64| outcomes.iter().map(figure).sum();
        let beaten = outcomes.iter().enumerate().filter(|(index, it)| match it.status {
            Status::Solved => it.cost > best(*index),
            Status::Unsolvable => best(*index).is_some(),
            _ => false,
        });
        let above_best = beaten.count() > 0;
        let was_caught =
            outcomes.iter().any(|it| it.status == Status::Solved && it.optimal == Optimal::No);
        let is_complete = outcomes
            .iter()
            .enumerate()
            .all(|(index, it)| it.cost.is_some() == best(index).is_some());
        let total = outcomes.iter().filter_map(|it| it.cost).reduce(Amount::saturating_add);
        let factors: Vec<_> = outcomes.iter().filter_map(branching_factor).collect();
        Row {
            algorithm: algorithm.name(),
            heuristic: plain(heuristic),
            without: without.clone(),
            used: without
                .as_ref()
                .map(|_| Vec::from_iter(used(outcomes).iter().map(|it| it.name())).join(" ")),
            instances: outcomes.len(),
            solved: count(|it| it.status == Status::Solved),
            stopped: count(|it| it.lower_bound.is_some()),
            cost: total.filter(|_| is_complete).and_then(|total| total.to_string().parse().ok()),
            expanded: sum(|it| it.stats.expanded),
            generated: sum(|it| it.stats.generated),
            branching_factor: (!factors.is_empty())
                .then(|| factors.iter().sum::<f64>() / factors.len() as f64),
            seconds: outcomes
                .iter()
                .map(|it| (it.load_time + it.stats.elapsed).as_secs_f64())
                .sum(),
            peak_bytes: outcomes.iter().map(|it| it.stats.peak_bytes).max().unwrap_or(0),
            above_best,
            is_scored: outcomes.iter().any(|it| it.score().is_some()),
            overestimates: (above_best || was_caught) && algorithm.is_optimal(),
        }
    }

    fn note(&self) -> String {
        match self.instances {
            _ if self.overestimates && self.is_scored => "underestimates".to_owned(),
            _ if self.overestimates => "overestimates".to_owned(),
            _ if self.above_best && self.is_scored => "below the best".to_owned(),
            _ if self.above_best => "above the best".to_owned(),
            1 if self.stopped > 0 => "stopped".to_owned(),
            1 if self.solved == 0 => "unsolvable".to_owned(),
            all if self.solved < all => {
                format!("solved {} of {all}, stopped on {}", self.solved, self.stopped)
            }
            _ => String::new(),
        }
    }
}

/// The b for which b + b^2 + ... + b^depth is the number of states generated.
fn branching_factor(outcome: &Outcome) -> Option<f64> {
    let (depth, generated) = (outcome.steps.len() as f64, outcome.stats.generated as f64);
    let tree_size = |b: f64| b * (b.powf(depth) - 1.0) / (b - 1.0);
    let halve = |(low, high): (f64, f64), _| match f64::midpoint(low, high) {
        middle if tree_size(middle) < generated => (middle, high),
        middle => (low, middle),
    };
    (outcome.status == Status::Solved && depth > 0.0)
        .then(|| (0..64).fold((1.0, generated.max(1.0)), halve).1)
}

fn table(rows: &[Row]) -> String {
    let header = [
        "without",
        "used",
        "algorithm",
        "heuristic",
        if rows.iter().any(|row| row.is_scored) { "score" } else { "cost" },
        "expanded",
        "generated",
        "branching",
        "seconds",
        "memory",
        "",
    ];
    let cells = |row: &Row| {
        [
            row.without.clone().unwrap_or_default(),
            row.used.clone().unwrap_or_default(),
            row.algorithm.to_owned(),
            row.heuristic.clone(),
            match (&row.cost, row.is_scored) {
                (Some(cost), true) => cost.as_i64().map(|it| (-it).to_string()).unwrap_or_default(),
                (Some(cost), false) => cost.to_string(),
                (None, _) => "-".to_owned(),
            },
            HumanCount(row.expanded).to_string(),
            HumanCount(row.generated).to_string(),
            row.branching_factor.map_or("-".to_owned(), |factor| format!("{factor:.2}")),
            format!("{:.3}", row.seconds),
            ByteSize(row.peak_bytes).to_string(),
            row.note(),
        ]
    };
    let first = if rows.iter().any(|row| row.without.is_some()) { 0 } else { 2 };
    aligned(
        &header[first..],
        4 - first..10 - first,
        rows.iter().map(|row| cells(row)[first..].to_vec()),
    )
}

fn charts(title: &str, rows: &[Row]) -> String {
    let noted = rows.iter().map(|row| {
        let mut fields = serde_json::json!(row);
        fields["note"] = row.note().into();
        fields["isScored"] = row.is_scored.into();
        fields
    });
    Page::comparison(title, &noted.collect::<Vec<_>>()).to_html()
}

fn csv(rows: Vec<Row>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for mut row in rows {
        row.heuristic = without_formulas(&row.heuristic);
        writer.serialize(row).expect("a row is flat, and memory takes any bytes");
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}
