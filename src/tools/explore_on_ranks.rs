//! An exploration that several processes share: a survey from the start, and a retreat from the goals.

use std::collections::BTreeMap;

use super::AtGoal;
use super::explore::{EXAMPLES, Exploration, Layer, Prospects, tally};
use crate::heuristics::{Heuristic, Setback};
use crate::search::space::{DEAD_END, FORBIDDEN, Space};
use crate::search::{Limit, Status};
use crate::shard::Vetter;
use crate::shard::leg::{self, Work};
use crate::shard::link::Link;
use crate::shard::retreat::Retreat;
use crate::shard::standing::{Pause, Standings};
use crate::shard::survey::{Region, Survey};
use crate::solver::{Amount, Kit, Rules, Solver, State};
use crate::source::Diagnostic;

const NO_ROOM: Setback<Diagnostic> = Setback::Stopped(Status::Limit(Limit::Memory));

struct Expedition<'a, 's> {
    solver: &'a mut Solver<'s>,
    link: &'a mut dyn Link,
    kit: &'a Kit,
    vetter: &'a Vetter<'a>,
}

/// The `hint` is added to a fault in the rules.
pub fn explore(
    solver: &mut Solver,
    at_goal: AtGoal,
    hint: impl Fn(Diagnostic) -> Diagnostic,
) -> Result<Exploration, Diagnostic> {
    let mut found = Exploration {
        puzzle: solver.model.name.clone(),
        cut_short: None,
        states: 0,
        moves: 0,
        goal_states: 0,
        from_start: Vec::new(),
        prospects: None,
        elapsed: Default::default(),
    };
    let stops = if at_goal == AtGoal::Stop { "on" } else { "off" };
    let terms = solver.terms("solve explore").with("`--stop-at-goal`", stops);
    let explored = solver.join(&terms).and_then(|mut link| {
        let kit = &solver.compile(Heuristic::Zero, None);
        kit.warning.iter().for_each(|warning| solver.warn(warning.clone()));
        kit.compare_with_others(&mut *link)?;
        let vetter = &Vetter::new(solver.model, &kit.layout);
        Expedition { solver, link: &mut *link, kit, vetter }.explore(at_goal, hint, &mut found)
    });
    match explored {
        Ok(()) => {}
        Err(Setback::Stopped(status)) => found.cut_short = Some(status),
        Err(Setback::Refused(error)) => return Err(error),
    }
    Ok(Exploration { elapsed: solver.began.elapsed(), ..found })
}

impl Expedition<'_, '_> {
    /// Fills in as much as the limits allow.
    fn explore(
        &mut self,
        at_goal: AtGoal,
        hint: impl Fn(Diagnostic) -> Diagnostic,
        found: &mut Exploration,
    ) -> Result<(), Setback<Diagnostic>> {
        let (model, limits, seat) =
            (self.solver.model, &self.solver.options.limits, self.link.seat());
        let start = self.kit.layout.pack_codes(self.solver.start.iter().copied());
        let mut rules = Rules::new(model, self.kit);
        let entered = (rules.estimate(&start)? != FORBIDDEN).then_some(&start[..]);
        let survey = Survey::new(rules, self.vetter, seat, limits.memory, entered, at_goal);
        let mut survey = self.link.agree(survey.map_err(|_| NO_ROOM))?;
        let node_limit = self.link.least(limits.nodes.unwrap_or(u64::MAX))?;
        let (standings, stop) = self.pursue(&mut survey, node_limit)?;
        if let Some((_, rank, state)) = standings.fault() {
            return Err(hint(self.kit.meet_fault(self.solver.model, self.link, rank, state)).into());
        }

        let mut region = survey.into_region();
        found.states = standings.stats().distinct;
        found.moves = self.link.sum(region.move_count())?;
        found.goal_states =
            self.link.sum(region.facts.iter().filter(|it| it.is_goal).count() as u64)?;
        // Scores can make a long way round the cheaper one, so no layer is complete until all are.
        if stop.is_none() || model.horizon.is_none() {
            let costs = (0..region.nodes.len()).map(|node| region.nodes.cost(node));
            let settled = standings.bound();
            found.from_start = self.layers(costs.filter(|&cost| cost < settled))?;
        }
        stop.map_or(Ok(()), Err)?;

        let mut retreat =
            self.link.agree(Retreat::new(&mut region, seat.rank).map_err(|_| NO_ROOM))?;
        self.pursue(&mut retreat, u64::MAX)?.1.map_or(Ok(()), Err)?;
        let distances = retreat.into_distances();
        found.prospects = Some(self.prospects(&region, &distances, &start)?);
        Ok(())
    }

    /// Runs legs until the work is done, or else says what stopped it.
    fn pursue(
        &mut self,
        work: &mut dyn Work,
        node_limit: u64,
    ) -> Result<(Standings, Option<Status>), Diagnostic> {
        let mut standings = leg::standings(work, self.link, 0, None)?;
        while !standings.is_finished() {
            let left = node_limit.saturating_sub(standings.stats().expanded);
            let spent = (left == 0).then_some(Status::Limit(Limit::Nodes));
            if let Some(stop) = standings.pause().and_then(Pause::status).or(spent) {
                return Ok((standings, Some(stop)));
            }
            let limits = &self.solver.options.limits;
            standings = self.solver.with_watch(&self.kit.layout, limits, |mut watch| {
                leg::run(work, self.link, &standings, left, None, &mut watch)
            })?;
        }
        Ok((standings, None))
    }

    /// The layers that these costs make, together with those on the other ranks.
    fn layers(&mut self, costs: impl Iterator<Item = u64>) -> Result<Vec<Layer>, Diagnostic> {
        let mut counts = BTreeMap::new();
        costs.for_each(|cost| *counts.entry(cost).or_insert(0u64) += 1);
        tally(self.link.gather(&counts)?.into_iter().flatten(), self.solver.model)
    }

    fn prospects(
        &mut self,
        region: &Region,
        distances: &[u64],
        start: &[u64],
    ) -> Result<Prospects, Diagnostic> {
        let model = self.solver.model;
        let to_goal = self.layers(distances.iter().copied())?;
        let states = || (0..).zip(distances).map(|(node, &it)| (region.nodes.state(node), it));
        let living = || states().filter(|&(_, distance)| distance != DEAD_END);
        let last = to_goal.last().map(|layer| layer.cost);
        let farthest = living().filter(|&(_, it)| Some(Amount::new(it, model)) == last);
        let farthest: Vec<_> = farthest.take(EXAMPLES).map(|(state, _)| state.to_vec()).collect();
        let farthest = self.link.gather(&farthest)?;
        if let Some(rank) =
            farthest.iter().position(|it| !it.iter().all(|it| self.vetter.passes(it)))
        {
            return Err(self.link.reject(rank));
        }
        let unpack = |state: &Vec<u64>| State::of(model, &self.kit.layout.unpack(model, state));
        // The start is its owner's first node.
        let own = states().next().filter(|(state, _)| *state == start);
        let cost = self.link.least(own.map_or(DEAD_END, |(_, distance)| distance))?;
        let dead_ends = || region.facts.iter().zip(distances).filter(|(_, it)| **it == DEAD_END);
        Ok(Prospects {
            cost: (cost != DEAD_END).then(|| Amount::new(cost, model)),
            dead_ends: self.link.sum(dead_ends().count() as u64)?,
            stuck: self.link.sum(dead_ends().filter(|(it, _)| !it.has_moves).count() as u64)?,
            farthest: farthest.iter().flatten().take(EXAMPLES).map(unpack).collect(),
            to_goal,
        })
    }
}
