//! The one place where options are checked, against one another and against the file. What comes
//! out cannot hold a wrong combination.

use super::{Algorithm, Options, estimator, naming};
use crate::fill_in::Wanted;
use crate::model::{Declared, Model};
use crate::search::engine::{DEFAULT_WEIGHT, DEFAULT_WIDTH, Procedure};
use crate::search::order::Order;
use crate::search::question::{self, Deepening, Distinct};
use crate::search::threads::IS_WASM;
use crate::source::{Code, Diagnostic, Span};
use crate::strategy::{Aim, Configuration, Growth, Reduction};

/// What is asked of a puzzle with moves.
#[derive(Clone)]
pub struct Question<'a> {
    pub algorithm: Algorithm,
    /// The heuristic's name and where it is asked for, if the algorithm uses one.
    pub heuristic: Option<(&'a str, Option<&'a Span>)>,
    pub configuration: Configuration,
}

fn misuse(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::Usage, message.into())
}

/// What is asked of a fill-in puzzle.
pub fn wanted_answers(options: &Options) -> Result<Wanted, Diagnostic> {
    let misplaced = [
        ("--algorithm", options.algorithm.is_some()),
        ("--heuristic", options.heuristic.is_some()),
        ("--weight", options.weight.is_some()),
        ("--width", options.width.is_some()),
        ("--quick", options.quick),
        ("--fallback", options.fallback),
        ("--without", !options.without.is_empty()),
        ("--checkpoint", options.checkpoint.is_some()),
        ("--hosts", options.cluster_size().is_some()),
    ];
    if let Some((flag, _)) = misplaced.into_iter().find(|it| it.1) {
        let message = format!("`{flag}` is for puzzles with moves, and this is a fill-in puzzle");
        return Err(misuse(message).help("leave it out"));
    }
    let counted = if options.counts() { u64::MAX } else { 1 + u64::from(options.unique) };
    Ok(Wanted { counted, listed: listed(options), certain: options.certain })
}

/// Uniqueness is shown by two solutions.
fn listed(options: &Options) -> usize {
    options.list.unwrap_or(0).max(2 * usize::from(options.unique))
}

/// The algorithm that is named, by the options or else by the file, if the file's suits them.
pub fn named_algorithm(written: Option<&str>, options: &Options) -> Option<Algorithm> {
    let is_obeyed = |algorithm: &Algorithm| match algorithm {
        _ if options.tells_apart().is_some() => false,
        _ if options.quick => *algorithm == Algorithm::IdaStar,
        Algorithm::AStar | Algorithm::Dijkstra => true,
        _ => !options.has_ranks(),
    };
    options.algorithm.or(written.and_then(Algorithm::named).filter(is_obeyed))
}

fn count(options: &Options, distinct: Distinct) -> Procedure {
    let is_free = options.algorithm.is_none() && !options.without.contains(&Reduction::DepthFirst);
    let deepening = match options.algorithm {
        Some(Algorithm::IdaStar) => Deepening::AtOnce,
        _ if options.fallback || is_free => Deepening::WhenItPays,
        _ => Deepening::Never,
    };
    let (listed, enough) = (listed(options), (!options.counts()).then_some(2));
    Procedure::Count(question::Question { distinct, listed, enough, deepening, floor: 0 })
}

fn aim(model: &Model, options: &Options, algorithm: Algorithm) -> Result<Aim, Diagnostic> {
    let (weight, width) =
        (options.weight.unwrap_or(DEFAULT_WEIGHT), options.width.unwrap_or(DEFAULT_WIDTH));
    let distinct = options.tells_apart();
    if let Some((flag, _)) =
        [("--certain", options.certain), ("--grade", options.grade)].iter().find(|it| it.1)
    {
        let message = format!("`{flag}` is for fill-in puzzles, and this one has moves");
        return Err(misuse(message).help("`solve check --idle` says how hard a level is"));
    }
    let asks_more = distinct.is_some() || options.fallback;
    if options.quick && (options.algorithm.is_some() || asks_more || options.has_ranks()) {
        let error = misuse("`--quick` chooses its own way to one solution, on one machine");
        return Err(error.help("leave out `--algorithm`, `--count`, `--all`, `--unique`, `--distinct`, `--fallback`, `--hosts` and `--checkpoint`"));
    }
    let procedure = Procedure::new(algorithm, weight, width).map_err(misuse)?;
    if model.horizon.is_some() && algorithm == Algorithm::Weighted {
        return Err(misuse("`weighted` bounds a cost, and cannot bound a score; use `anytime`"));
    }
    let (is_a_star, is_depth_first) =
        (procedure == Procedure::BestFirst(Order::Cheapest), procedure.is_depth_first());
    match distinct {
        _ if options.quick => Ok(Aim::Quick { is_depth_first }),
        Some(_) if !is_a_star && !is_depth_first => {
            Err(misuse("only `astar`, `dijkstra` and `idastar` can count or list solutions"))
        }
        _ if options.fallback && !is_a_star && !is_depth_first => {
            Err(misuse("`--fallback` is for `astar` and `dijkstra`"))
        }
        _ if options.has_ranks() && IS_WASM => {
            Err(misuse("a search in WebAssembly cannot be saved or shared"))
        }
        _ if options.has_ranks() && (asks_more || !is_a_star) => {
            let error = misuse(
                "`--hosts` and `--checkpoint` find one solution, with `astar` or `dijkstra`",
            );
            Err(error.help("leave out `--count`, `--all`, `--unique`, `--fallback` and any other `--algorithm`"))
        }
        _ if options.has_ranks() => Ok(Aim::OnRanks),
        Some(distinct) => Ok(Aim::Search(count(options, distinct))),
        None if options.fallback && is_a_star => Ok(Aim::FallBack),
        None => Ok(Aim::Search(procedure)),
    }
}

impl<'a> Question<'a> {
    pub fn new(model: &'a Model, options: &'a Options) -> Result<Self, Diagnostic> {
        let named = named_algorithm(model.default_algorithm.as_ref().map(|it| &*it.text), options);
        let algorithm = named.unwrap_or_default();
        let aim = aim(model, options, algorithm)?;
        let heuristic =
            algorithm.uses_heuristic().then(|| naming::chosen(model, options)).transpose()?;
        let name = heuristic.map(|(name, _)| name);
        let is_auto = name.is_some_and(|name| estimator::grows(model, name));
        // A search that is named in full is the one that runs.
        let is_plain = (options.heuristic.is_some() && !is_auto)
            || !matches!(algorithm, Algorithm::AStar | Algorithm::IdaStar);
        let is_allowed = |reduction: &Reduction| match reduction {
            _ if options.without.contains(reduction) => false,
            Reduction::ExactCover => true,
            _ if is_plain => false,
            Reduction::Heuristics => {
                model.default_heuristic.is_none()
                    || name.is_some_and(|it| model.heuristics.contains_key(it))
            }
            _ => true,
        };
        let allowed: Vec<_> = Reduction::ALL.iter().copied().filter(is_allowed).collect();
        let growth = match allowed.contains(&Reduction::Heuristics) {
            _ if is_auto => Growth::Auto,
            true if model.heuristics.is_empty() => Growth::FromNothing,
            true => Growth::BesideOwn,
            false => Growth::Fixed,
        };
        let configuration =
            Configuration { aim, growth, allowed, is_algorithm_named: named.is_some() };
        Ok(Question { algorithm, heuristic, configuration })
    }

    pub fn heuristic_name(&self) -> &'a str {
        self.heuristic.map_or("zero", |(name, _)| name)
    }

    /// Whether the search begins with nothing derived, so that numbers can be left to run time.
    pub fn allows_runtime_params(&self, model: &Model) -> bool {
        let is_plain = |(name, _): (&str, _)| {
            model.heuristics.get(name).map_or(name == "zero", |it| {
                matches!(it, Declared::Formula(_) | Declared::Supplied(..))
            })
        };
        self.algorithm != Algorithm::Bidirectional
            && !self.configuration.is_quick()
            && self.heuristic.is_none_or(is_plain)
    }

    /// How many times the cheapest cost a weighted search's solution may be.
    pub fn weight(&self) -> Option<f64> {
        match self.configuration.procedure() {
            Procedure::BestFirst(Order::Weighted(weight)) => Some(weight),
            _ => None,
        }
    }
}
