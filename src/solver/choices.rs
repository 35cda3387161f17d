//! Settles how to search, from the options and the file's `[search]`.

use super::cache::Method;
use super::{Algorithm, Backend, Options, estimator, naming};
use crate::model::{Declared, Model};
use crate::search::engine::{DEFAULT_WEIGHT, DEFAULT_WIDTH, Procedure};
use crate::search::order::Order;
use crate::search::question::{Deepening, Distinct, Question};
use crate::source::wording::suggest;
use crate::source::{Code, Diagnostic, Reporter, Span};
use crate::spec::{Document, Heuristic};
use crate::strategy::{Growth, Reduction};

/// Checks the heuristic that is `asked` for, and the names in `[search]` and in each `max`. They need
/// no model, and so can be reported beside its errors.
pub fn check_names(document: &Document, asked: Option<&String>, reporter: &mut Reporter) {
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
    for (name, span) in written.into_iter().chain(asked.map(|name| (name, None))) {
        let _reported = reporter.check(naming::resolve(name, span, declared()));
    }
    for (whole, heuristic) in &document.file.heuristics {
        let Heuristic::Derived(derivation) = heuristic else { continue };
        let (node, known) = (document.root.get("heuristics").get(whole), naming::names(declared()));
        for (index, name) in derivation.of.iter().flatten().enumerate() {
            if known.clone().all(|it| it != name) {
                reporter.report(naming::unknown(
                    name,
                    Some(&node.get("of").item(index).span),
                    known.clone(),
                ));
            }
        }
    }
}

pub struct Choices<'a> {
    pub algorithm: Algorithm,
    pub procedure: Procedure,
    /// The heuristic's name and where it is asked for, if the algorithm uses one.
    pub heuristic: Option<(&'a str, Option<&'a Span>)>,
    pub growth: Growth,
    /// What the strategy may choose.
    pub open: Vec<Reduction>,
    is_quick: bool,
}

/// A count changes course by itself, since the strategy's depth-first search finds one solution.
fn question(options: &Options, distinct: Distinct) -> Question {
    let is_free = options.algorithm.is_none() && !options.without.contains(&Reduction::DepthFirst);
    let deepening = match options.algorithm {
        Some(Algorithm::IdaStar) => Deepening::AtOnce,
        _ if options.fallback || (is_free && options.record.is_none()) => Deepening::WhenItPays,
        _ => Deepening::Never,
    };
    let compared = if options.unique { 2 } else { 0 };
    let (listed, enough) =
        (options.list.unwrap_or(0).max(compared), (!options.counts()).then_some(compared));
    let tries_covers =
        options.algorithm.is_none() && !options.without.contains(&Reduction::ExactCover);
    Question { distinct, listed, enough, deepening, tries_covers }
}

impl<'a> Choices<'a> {
    pub fn new(model: &'a Model, options: &'a Options) -> Result<Self, Diagnostic> {
        let written =
            model.default_algorithm.as_ref().and_then(|name| Algorithm::named(&name.text));
        let distinct = options.tells_apart();
        let is_obeyed = |it: Algorithm| {
            distinct.is_none() && options.allows(it) && (!options.quick || it == Algorithm::IdaStar)
        };
        let algorithm =
            options.algorithm.or(written.filter(|&it| is_obeyed(it))).unwrap_or_default();
        let (weight, width) =
            (options.weight.unwrap_or(DEFAULT_WEIGHT), options.width.unwrap_or(DEFAULT_WIDTH));
        let misuse = |message: &str| Err(Diagnostic::new(Code::Usage, message));
        if options.quick
            && (options.algorithm.is_some()
                || distinct.is_some()
                || options.fallback
                || options.has_ranks())
        {
            let error = Diagnostic::new(
                Code::Usage,
                "`--quick` chooses its own way to one solution, on one machine",
            );
            return Err(error.help("leave out `--algorithm`, `--count`, `--all`, `--unique`, `--distinct`, `--fallback`, `--hosts` and `--checkpoint`"));
        }
        let plain = Procedure::new(algorithm, weight, width)
            .map_err(|why| Diagnostic::new(Code::Usage, why))?;
        if model.horizon.is_some() && algorithm == Algorithm::Weighted {
            return misuse("`weighted` bounds a cost, and cannot bound a score; use `anytime`");
        }
        let procedure = match (algorithm, distinct) {
            (Algorithm::AStar | Algorithm::Dijkstra | Algorithm::IdaStar, Some(distinct)) => {
                Procedure::Count(question(options, distinct))
            }
            (_, Some(_)) => {
                return misuse(
                    "only `astar`, `dijkstra` and `idastar` can count or list solutions",
                );
            }
            (_, None) => plain,
        };
        if options.fallback
            && !matches!(
                procedure,
                Procedure::BestFirst(Order::Cheapest)
                    | Procedure::IterativeDeepening { .. }
                    | Procedure::Count(_)
            )
        {
            return misuse("`--fallback` is for `astar` and `dijkstra`");
        }
        let heuristic = algorithm.uses_heuristic().then(|| {
            let (name, span) = options
                .heuristic
                .as_deref()
                .map_or_else(|| naming::default_name(model), |name| Ok((name, None)))?;
            Ok((naming::resolve(name, span, model.heuristics.keys().map(String::as_str))?, span))
        });
        let heuristic = heuristic.transpose()?;
        let name = heuristic.map(|(name, _)| name);
        let is_auto = name.is_some_and(|name| estimator::grows(model, name));
        // A search that is named in full, saved or shared is the one that runs.
        let is_plain = (options.heuristic.is_some() && !is_auto)
            || !matches!(algorithm, Algorithm::AStar | Algorithm::IdaStar)
            || options.has_ranks();
        let is_open = |reduction: &Reduction| match reduction {
            _ if is_plain || options.without.contains(reduction) => false,
            Reduction::Heuristics => {
                model.default_heuristic.is_none()
                    || name.is_some_and(|it| model.heuristics.contains_key(it))
            }
            _ if options.record.is_some() && !options.quick => false,
            Reduction::Symmetry => true,
            Reduction::ExactCover => false,
            _ if distinct.is_some() => false,
            Reduction::MovePruning => options.backend != Backend::Interpreter,
            _ => options.algorithm.is_none() && written.is_none(),
        };
        let open: Vec<_> = Reduction::ALL.iter().copied().filter(is_open).collect();
        let growth = match open.contains(&Reduction::Heuristics) {
            _ if is_auto => Growth::Auto,
            true if model.heuristics.is_empty() => Growth::FromNothing,
            true => Growth::BesideOwn,
            false => Growth::Fixed,
        };
        Ok(Choices { algorithm, procedure, heuristic, growth, open, is_quick: options.quick })
    }

    pub fn method(&self, options: &Options) -> Method {
        let heuristic = self.heuristic.map_or("zero", |(name, _)| name).to_owned();
        Method {
            heuristic,
            procedure: self.procedure,
            open: self.open.clone(),
            backend: options.backend,
        }
    }

    /// Whether nothing is derived from the goal, so that numbers in it can be left to run time.
    pub fn allows_runtime_params(&self, model: &Model) -> bool {
        let is_plain = |(name, _): (&str, _)| {
            model.heuristics.get(name).map_or(name == "zero", |it| {
                matches!(it, Declared::Formula(_) | Declared::Supplied(..))
            })
        };
        self.algorithm != Algorithm::Bidirectional
            && !self.is_quick
            && self.heuristic.is_none_or(is_plain)
    }

    /// How many times the cheapest cost a weighted search's solution may be.
    pub fn weight(&self) -> Option<f64> {
        match self.procedure {
            Procedure::BestFirst(Order::Weighted(weight)) => Some(weight),
            _ => None,
        }
    }
}
