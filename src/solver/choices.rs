//! Settles how to search, from the options and the file's `[search]`.

use super::reuse::Method;
use super::{Algorithm, Options};
use crate::heuristics;
use crate::model::{Declared, Model};
use crate::search::best_first::Order;
use crate::search::engine::Strategy;
use crate::source::wording::suggest;
use crate::source::{Code, Diagnostic, Reporter, Span};
use crate::spec::Document;

const DEFAULT_WEIGHT: f64 = 1.5;
const DEFAULT_WIDTH: u64 = 1000;

/// Checks the names in `[search]`, which need no model and so can be reported beside its errors.
pub fn check_names(document: &Document, options: &Options, reporter: &mut Reporter) {
    let (search, node) = (&document.file.search, document.root.get("search"));
    if let Some(name) = search.algorithm.as_ref().filter(|name| Algorithm::named(name).is_none()) {
        reporter.report(
            Diagnostic::new(Code::UnknownName, format!("there is no algorithm `{name}`"))
                .at(&node.get("algorithm").span, "unknown algorithm")
                .help(suggest(name, "algorithms", Algorithm::ALL.iter().map(|it| it.name()))),
        );
    }
    let declared = || document.file.heuristics.keys().map(String::as_str);
    let written = search.heuristic.as_ref().map(|name| (name, Some(&node.get("heuristic").span)));
    for (name, span) in
        written.into_iter().chain(options.heuristic.as_ref().map(|name| (name, None)))
    {
        let _reported = reporter.check(heuristics::resolve(name, span, declared()));
    }
}

pub struct Choices<'a> {
    pub algorithm: Algorithm,
    pub strategy: Strategy,
    /// The heuristic's name and where it is asked for, if the algorithm uses one.
    pub heuristic: Option<(&'a str, Option<&'a Span>)>,
}

impl<'a> Choices<'a> {
    pub fn new(model: &'a Model, options: &'a Options) -> Result<Self, Diagnostic> {
        let written =
            model.default_algorithm.as_ref().and_then(|name| Algorithm::named(&name.text));
        let listed = options.list.or(options.count.then_some(0));
        let algorithm = options
            .algorithm
            .or(written.filter(|&it| listed.is_none() && options.allows(it)))
            .unwrap_or_default();
        let (weight, width) =
            (options.weight.unwrap_or(DEFAULT_WEIGHT), options.width.unwrap_or(DEFAULT_WIDTH));
        let misuse = |message: &str| Err(Diagnostic::new(Code::Usage, message));
        if !(1.0..=1e6).contains(&weight) || width == 0 {
            return misuse("a weight must be from 1 to 1,000,000, and a width at least 1");
        }
        if model.horizon.is_some() && algorithm == Algorithm::Weighted {
            return misuse("`weighted` bounds a cost, and cannot bound a score; use `anytime`");
        }
        let strategy = match (algorithm, listed) {
            (Algorithm::AStar | Algorithm::Dijkstra, Some(listed)) => Strategy::Count { listed },
            (_, Some(_)) => {
                return misuse("only `astar` and `dijkstra` can count or list solutions");
            }
            (Algorithm::Bidirectional, _) => Strategy::Bidirectional,
            (Algorithm::IdaStar, _) => Strategy::IterativeDeepening { floor: 0 },
            (Algorithm::AStar | Algorithm::Dijkstra, _) => Strategy::BestFirst(Order::Cheapest),
            (Algorithm::BreadthFirst, _) => Strategy::BestFirst(Order::Shallowest),
            (Algorithm::DepthFirst, _) => Strategy::BestFirst(Order::Deepest),
            (Algorithm::Greedy, _) => Strategy::BestFirst(Order::Nearest),
            (Algorithm::Weighted, _) => Strategy::BestFirst(Order::Weighted(weight)),
            (Algorithm::Anytime, _) => Strategy::BestFirst(Order::Anytime(weight)),
            (Algorithm::BranchAndBound, _) => Strategy::BestFirst(Order::BranchAndBound),
            (Algorithm::Beam, _) => Strategy::BestFirst(Order::Beam(width)),
        };
        if options.fallback
            && !matches!(
                strategy,
                Strategy::BestFirst(Order::Cheapest) | Strategy::IterativeDeepening { .. }
            )
        {
            return misuse(
                "`--fallback` is for `astar` and `dijkstra`, when they look for one solution",
            );
        }
        let heuristic = algorithm.uses_heuristic().then(|| {
            let (name, span) = options
                .heuristic
                .as_deref()
                .map_or_else(|| heuristics::default_name(model), |name| Ok((name, None)))?;
            Ok((
                heuristics::resolve(name, span, model.heuristics.keys().map(String::as_str))?,
                span,
            ))
        });
        Ok(Choices { algorithm, strategy, heuristic: heuristic.transpose()? })
    }

    pub fn method(&self, options: &Options) -> Method {
        let heuristic = self.heuristic.map_or("zero", |(name, _)| name).to_owned();
        Method { heuristic, algorithm: self.algorithm, backend: options.backend }
    }

    /// Whether nothing is derived from the goal, so that numbers in it can be left to run time.
    pub fn allows_runtime_params(&self, model: &Model) -> bool {
        let is_plain = |(name, _): (&str, _)| {
            model
                .heuristics
                .get(name)
                .map_or(name == "zero", |it| matches!(it, Declared::Formula(_)))
        };
        self.algorithm != Algorithm::Bidirectional && self.heuristic.is_none_or(is_plain)
    }

    /// How many times the cheapest cost a weighted search's solution may be.
    pub fn weight(&self) -> Option<f64> {
        match self.strategy {
            Strategy::BestFirst(Order::Weighted(weight)) => Some(weight),
            _ => None,
        }
    }
}
