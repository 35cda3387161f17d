//! Holds a file's heuristics against the true distances.

use super::Amount;
use super::reuse::Kit;
use super::run::Solver;
use super::spaces::Rules;
use crate::heuristics::{self, Heuristic, Setback};
use crate::model::Declared;
use crate::model::play::describe;
use crate::search::atlas::{AtGoal, Atlas};
use crate::search::best_first::Order;
use crate::search::engine::Strategy;
use crate::search::space::{DEAD_END, Space};
use crate::search::{Limits, Status};
use crate::source::{Code, Diagnostic};
use crate::task::layout::Layout;

/// Without a memory limit, a space larger than this is sampled.
const DEFAULT_BYTES: u64 = 1 << 30;

/// What [`Puzzle::audit`](super::Puzzle::audit) found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Audit {
    /// How many states were checked.
    pub states: u64,
    /// What cut the check short, if those are not all the reachable states. They are then the
    /// states nearest to the start and to one solution, and only a failure is conclusive.
    pub cut_short: Option<Status>,
    /// The file's heuristics, then the built-in ones that apply.
    pub heuristics: Vec<Finding>,
}

/// How one heuristic fared.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Finding {
    /// Its name.
    pub name: String,
    /// An error that shows the state nearest a goal in which it overestimates, if there is one.
    pub overestimate: Option<Diagnostic>,
    /// A warning that shows a move across which it falls by more than the move costs, if there is one.
    pub inconsistency: Option<Diagnostic>,
    /// The sum of its estimates over the sum of the true costs, in the states that can reach a goal.
    pub closeness: Option<f64>,
}

struct Survey {
    layout: Layout,
    atlas: Atlas,
    distances: Vec<u64>,
}

impl Solver<'_> {
    pub fn audit(&mut self) -> Result<Audit, Diagnostic> {
        let (model, layout) = (self.model, Layout::new(self.model, |_| true));
        let mut kits = Vec::new();
        for name in heuristics::names(model.heuristics.keys().map(String::as_str)) {
            // The others are listed to show how close a heuristic can come for nothing.
            let is_declared = model.heuristics.contains_key(name);
            if is_declared || !["zero", "auto", "pattern-db"].contains(&name) {
                match self.heuristic(name, None, 0) {
                    Ok(heuristic) => {
                        kits.push((name, self.compile(heuristic, Some(layout.clone()))))
                    }
                    Err(Setback::Refused(error)) if is_declared => return Err(error),
                    Err(_) => {}
                }
            }
        }
        let survey = self.survey(layout, kits.iter().map(|(_, kit)| kit))?;
        let heuristics = kits
            .iter()
            .map(|(name, kit)| self.examine(name, kit, &survey))
            .collect::<Result<_, _>>()?;
        Ok(Audit {
            states: survey.atlas.len() as u64,
            cut_short: survey.atlas.cut_short,
            heuristics,
        })
    }

    fn survey<'k>(
        &mut self,
        layout: Layout,
        guides: impl Iterator<Item = &'k Kit>,
    ) -> Result<Survey, Diagnostic> {
        let (model, given) = (self.model, &self.options.limits);
        let limits = Limits { memory: given.memory.or(Some(DEFAULT_BYTES)), ..given.clone() };
        // In a sample, only states near a goal have known distances, so one solution is added.
        let (brief, mut solution) = (Limits { nodes: Some(300_000), ..limits.clone() }, None);
        for guide in guides {
            if solution.is_none() {
                solution = self
                    .search(guide, Strategy::BestFirst(Order::Weighted(2.0)), &brief)?
                    .findings
                    .solution;
            }
        }
        let (start, blind) =
            (layout.pack(model, &model.start), self.compile(Heuristic::Zero, Some(layout.clone())));
        let seeds = solution
            .iter()
            .flat_map(|(path, _)| path.iter().map(|(state, _)| state))
            .chain([&start[..]]);
        let mut rules = Rules::new(model, &blind);
        let atlas = self.with_watch(&layout, &limits, |watch| {
            Atlas::survey(&mut rules, seeds, AtGoal::Stop, watch)
        })?;
        let distances = atlas.distances().map_err(|_| {
            Diagnostic::new(Code::Limit, "the memory ran out")
                .help("check a sample, with `--memory-limit`")
        })?;
        Ok(Survey { distances, layout, atlas })
    }

    fn examine(&self, name: &str, kit: &Kit, survey: &Survey) -> Result<Finding, Diagnostic> {
        let (model, Survey { layout, atlas, distances }) = (self.model, survey);
        let (all, mut rules) = (|| 0..atlas.len(), Rules::new(model, kit));
        let estimates: Vec<_> =
            all().map(|at| rules.estimate(atlas.state(at))).collect::<Result<_, _>>()?;
        let place = model.heuristics.get(name).map(Declared::span);
        let amount = |units| {
            if units == DEAD_END { "inf".to_owned() } else { Amount::new(units, model).to_string() }
        };
        let state = |at| describe(model, &layout.unpack(model, atlas.state(at)));

        let too_high =
            all().filter(|&at| estimates[at] > distances[at]).min_by_key(|&at| distances[at]);
        let overestimate = too_high.map(|at| {
            let at_most = if atlas.cut_short.is_some() { "at most " } else { "" };
            let label = format!(
                "this gives {}, but the true cost is {at_most}{}",
                amount(estimates[at]),
                amount(distances[at])
            );
            Diagnostic::new(Code::Overestimate, format!("the heuristic `{name}` overestimates"))
                .at_if_known(place, label)
                .help(format!("in the state {}", state(at)))
        });

        let too_steep = atlas.moves().filter(|&(from, cost, to)| {
            estimates[from] > estimates[to].saturating_add(cost)
                && (estimates[from] != DEAD_END || distances[from] != DEAD_END)
        });
        let inconsistency =
            too_steep.min_by_key(|&(from, ..)| distances[from]).map(|(from, cost, to)| {
                let label = format!(
                    "this falls from {} to {} across a move that costs {}",
                    amount(estimates[from]),
                    amount(estimates[to]),
                    amount(cost)
                );
                Diagnostic::warning(
                    Code::Inconsistent,
                    format!(
                        "the heuristic `{name}` is inconsistent, so states may be expanded twice"
                    ),
                )
                .at_if_known(place, label)
                .help(format!("from the state {}", state(from)))
                .help(format!("to the state {}", state(to)))
            });
        let alive = all().filter(|&at| distances[at] != DEAD_END);
        let (estimated, actual) = alive.fold((0.0, 0.0), |(estimated, actual), at| {
            let estimate = if estimates[at] == DEAD_END { distances[at] } else { estimates[at] };
            (estimated + estimate as f64, actual + distances[at] as f64)
        });
        Ok(Finding {
            name: name.to_owned(),
            overestimate,
            inconsistency,
            closeness: (actual > 0.0).then(|| estimated / actual),
        })
    }
}
