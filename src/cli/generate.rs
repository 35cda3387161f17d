//! `solve generate FILE`.

use std::path::PathBuf;

use clap::ValueEnum;
use puzzle_solve::search::Status;
use puzzle_solve::study::Setting;
use puzzle_solve::{Diagnostic, Error, Instances, Optimal, Options, Puzzle, Sheet};

use super::Exit;
use super::args::{InstanceArgs, LimitArgs};
use super::console::Console;
use super::saving::Target;
use super::session::{Session, exit_for};

#[derive(clap::Args)]
pub struct GenerateArgs {
    /// A puzzle file, ending in .toml or .ron, or a PuzzleScript game, ending in .txt
    file: PathBuf,
    /// How many instances to make
    #[arg(long, value_name = "N", default_value_t = 1)]
    count: usize,
    /// The same seed gives the same instances [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How to write them [default: input if the file's [input] can say them, or else set]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    /// Print one JSON object for each instance, each on one line
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Write a page to print, with every instance and then the answers; - is standard output
    #[arg(long, value_name = "PATH")]
    sheet: Option<PathBuf>,
    /// The heuristic for a space too large to explore whole [default: the file's own, or auto]
    #[arg(long, value_name = "NAME")]
    heuristic: Option<String>,
    #[command(flatten)]
    brief: BriefArgs,
    #[command(flatten)]
    instance: InstanceArgs,
    #[command(flatten)]
    limits: LimitArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// Data for --input
    Input,
    /// A line of --set options for each instance
    Set,
}

/// Each replaces the key of its name in the file's `[generate]`.
#[derive(clap::Args)]
#[command(next_help_heading = "What may vary, and what must come out")]
struct BriefArgs {
    /// The param or variable that varies
    #[arg(long, value_name = "NAME")]
    vary: Option<String>,
    /// The cells of it that may change, as an expression
    #[arg(long = "where", value_name = "LIST")]
    places: Option<String>,
    /// What those may hold, as an expression such as range(4)
    #[arg(long, value_name = "LIST")]
    values: Option<String>,
    /// What a cell holds that has no clue, or no piece
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    blank: Option<String>,
    /// A condition on the clues and their answer, or on a level's start
    #[arg(long, value_name = "CONDITION")]
    when: Option<String>,
    /// For a fill-in puzzle: easy, medium or hard
    #[arg(long, value_name = "NAME")]
    grade: Option<String>,
    /// For a fill-in puzzle, the pattern of the clues: turn, quarter, mirror, diagonal or none
    #[arg(long, value_name = "NAME")]
    symmetry: Option<String>,
    /// What a cheapest solution costs: a number, or for new levels a range such as 3-12
    #[arg(long, allow_negative_numbers = true)]
    cost: Option<String>,
    /// Each level must have just one cheapest solution
    #[arg(long)]
    unique: bool,
    /// Every piece of a level must affect its cheapest cost
    #[arg(long)]
    no_idle: bool,
    /// A rule that each level must need, by its name or its number
    #[arg(long, value_name = "RULE")]
    uses: Option<String>,
}

impl BriefArgs {
    fn apply(&self, puzzle: &mut Puzzle) -> Result<(), Error> {
        let flag = |is_set: bool| is_set.then(|| "true".to_owned());
        let lowered = |word: &Option<String>| word.as_ref().map(|it| it.to_lowercase());
        let keys = [
            ("vary", self.vary.clone()),
            ("where", self.places.clone()),
            ("values", self.values.clone()),
            ("blank", self.blank.clone()),
            ("when", self.when.clone()),
            ("grade", lowered(&self.grade)),
            ("symmetry", lowered(&self.symmetry)),
            ("cost", self.cost.clone()),
            ("unique", flag(self.unique)),
            ("no_idle", flag(self.no_idle)),
            ("uses", self.uses.clone()),
        ];
        let given = keys.into_iter().filter_map(|(key, value)| Some((key, value?)));
        given.into_iter().try_for_each(|(key, value)| puzzle.set_generate(key, &value).map(drop))
    }
}

/// What any kind of generating gives.
struct Made {
    instances: Vec<Vec<Setting>>,
    json: String,
    /// How hard each is, if that is known.
    ratings: Vec<String>,
    is_assumed: bool,
    shortfall: Option<Diagnostic>,
    cut_short: Option<Status>,
}

pub fn run(args: &GenerateArgs, console: &mut Console) -> Result<Exit, Exit> {
    let read = Vec::from_iter(args.instance.files().chain([args.file.clone()]));
    let target = args.sheet.as_ref().map(|it| Target::new(it, &read, console)).transpose()?;
    console.print_aside(target.as_ref().is_some_and(Target::is_standard_output));
    let generated = generate(args, console);
    console.print_aside(false);
    let (exit, sheet) = generated.map_err(|error| console.fail(&error))?;
    target.zip(sheet).map_or(Ok(()), |(target, sheet)| target.write(&sheet.to_html(), console))?;
    Ok(exit)
}

fn generate(args: &GenerateArgs, console: &mut Console) -> Result<(Exit, Option<Sheet>), Error> {
    let mut puzzle = args.instance.load(&args.file)?;
    if puzzle.level_count() > 1 {
        puzzle = Instances::from(puzzle.clone()).next().unwrap_or(Ok(puzzle))?;
    }
    args.brief.apply(&mut puzzle)?;
    if let Some(Format::Input) = args.format {
        puzzle.data(&[])?;
    }
    let mut session = Session::new(args.limits.options());
    session.options.heuristic = args.heuristic.clone();
    let made = make(&puzzle, args, &session.options, console)?;
    let options = || made.instances.iter().map(|it| Puzzle::arguments_for(it) + "\n").collect();
    console.print(&match args.format {
        _ if args.json => made.json,
        Some(Format::Input) => puzzle.data_for(&made.instances)?,
        Some(Format::Set) => options(),
        None => puzzle.data_for(&made.instances).unwrap_or_else(|_| options()),
    });
    for (number, rating) in (1..).zip(&made.ratings).filter(|_| !args.json) {
        console.note(&format!("Instance {number}: {rating}.\n"));
    }
    if made.is_assumed {
        console.note(
            "These costs are the cheapest if the file's heuristic never overestimates (assumed).\n",
        );
    }
    made.shortfall.iter().for_each(|it| console.show(it));
    let mut sheet =
        args.sheet.as_ref().filter(|_| !made.instances.is_empty()).map(|_| Sheet::default());
    if let Some(sheet) = &mut sheet {
        let mut options = Options::default();
        options.grade = puzzle.is_fill_in();
        made.instances
            .iter()
            .try_for_each(|it| sheet.add(&puzzle.with_settings(it).solve(&options)?))?;
    }
    Ok((
        made.shortfall.map_or(Exit::Success, |_| made.cut_short.map_or(Exit::Negative, exit_for)),
        sheet,
    ))
}

fn make(
    puzzle: &Puzzle,
    args: &GenerateArgs,
    options: &Options,
    console: &mut Console,
) -> Result<Made, Error> {
    let (wanted, seed) = (args.count, args.seed.unwrap_or_else(|| fastrand::u64(..)));
    if puzzle.asks_for_levels() {
        let made = puzzle.generate_levels(wanted, seed, options, |it| console.observe(it))?;
        return Ok(Made {
            instances: made.levels.iter().map(|it| it.settings.clone()).collect(),
            json: made.levels.iter().map(|it| it.to_json() + "\n").collect(),
            ratings: made.levels.iter().map(|it| it.rating()).collect(),
            is_assumed: made.levels.iter().any(|it| it.optimal != Optimal::Proved),
            shortfall: made.shortfall,
            cut_short: made.cut_short,
        });
    }
    if let Some(cost) = puzzle.wanted_cost()? {
        let made = puzzle.generate(cost, wanted, seed, options, |it| console.observe(it))?;
        return Ok(Made {
            instances: made.starts.iter().map(|it| puzzle.settings(it)).collect(),
            json: made.to_json(puzzle),
            ratings: Vec::new(),
            is_assumed: made.optimal != Optimal::Proved,
            shortfall: made.shortfall,
            cut_short: made.cut_short,
        });
    }
    let made = puzzle.generate_givens(wanted, seed, options, |it| console.observe(it))?;
    Ok(Made {
        instances: made.designs.iter().map(|it| it.settings.clone()).collect(),
        json: made.designs.iter().map(|it| it.to_json(puzzle) + "\n").collect(),
        ratings: made.designs.iter().map(|it| it.rating()).collect(),
        is_assumed: false,
        shortfall: made.shortfall,
        cut_short: made.cut_short,
    })
}
