//! An exploration that several processes share: forwards from the start, and back from the goals.

use std::collections::BTreeMap;

use super::{EXAMPLES, Exploration, Layer, Prospects, tally};
use crate::search::limits::{Abort, Ending};
use crate::search::parallel::Validator;
use crate::search::parallel::enumeration::{Enumeration, Subgraph};
use crate::search::parallel::epoch::{self, Work};
use crate::search::parallel::report::Reports;
use crate::search::parallel::retrograde::Retrograde;
use crate::search::parallel::solving::explain_fault;
use crate::search::parallel::transport::Transport;
use crate::search::space::{DEAD_END, FORBIDDEN, Space};
use crate::search::state_graph::AtGoal;
use crate::search::stop::Stop;
use crate::search::{Limit, Status};
use crate::solver::joining::{join, signature};
use crate::solver::{Amount, Solver, State};
use crate::source::Diagnostic;
use crate::strategy::{Compiled, Estimator, Instance, compare_with_others};

const NO_ROOM: Abort<Diagnostic> = Abort::Stopped(Status::Limit(Limit::Memory));

struct Explorer<'a, 's> {
    solver: &'a Solver<'s>,
    stop: &'a Stop,
    transport: &'a mut dyn Transport,
    compiled: &'a Compiled,
    validator: &'a Validator<'a>,
}

/// The `hint` is added to a fault in the rules.
pub fn explore(
    solver: &Solver,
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
    let signature = signature(solver, "solve explore").with("`--stop-at-goal`", stops);
    let mut resources = solver.resources();
    let explored = join(solver, &mut resources, &signature).and_then(|mut transport| {
        let compiled = &solver.compile(Estimator::default(), false);
        compare_with_others(compiled, &mut *transport)?;
        let validator = &compiled.layout.validator(solver.variables());
        Explorer { solver, stop: &resources.stop, transport: &mut *transport, compiled, validator }
            .explore(at_goal, hint, &mut found)
    });
    match explored {
        Ok(()) => {}
        Err(Abort::Stopped(status)) => found.cut_short = Some(status),
        Err(Abort::Refused(error)) => return Err(error),
    }
    Ok(Exploration { elapsed: resources.stop.elapsed(), ..found })
}

impl Explorer<'_, '_> {
    /// Fills in as much as the limits allow.
    fn explore(
        &mut self,
        at_goal: AtGoal,
        hint: impl Fn(Diagnostic) -> Diagnostic,
        found: &mut Exploration,
    ) -> Result<(), Abort<Diagnostic>> {
        let (model, limits, membership) =
            (self.solver.model, &self.solver.options.limits, self.transport.membership());
        let start = self.compiled.pack(self.solver.start());
        let mut rules = self.solver.space(self.compiled);
        let entered = (rules.estimate(&start)? != FORBIDDEN).then_some(&start[..]);
        let enumeration =
            Enumeration::new(rules, self.validator, membership, limits.memory, entered, at_goal);
        let mut enumeration = self.transport.agree(enumeration.map_err(|_| NO_ROOM))?;
        let node_limit = self.transport.least(limits.nodes.unwrap_or(u64::MAX))?;
        let (reports, stop) = self.drive(&mut enumeration, node_limit)?;
        let space = &mut self.solver.space(self.compiled);
        explain_fault(space, self.validator, self.transport, &reports).map_err(hint)?;

        let mut subgraph = enumeration.into_region();
        found.states = reports.stats().distinct;
        found.moves = self.transport.sum(subgraph.move_count())?;
        found.goal_states =
            self.transport.sum(subgraph.facts.iter().filter(|it| it.is_goal).count() as u64)?;
        // Scores can make a long way round the cheaper one, so no layer is complete until all are.
        if stop.is_none() || model.horizon.is_none() {
            let costs = (0..subgraph.nodes().len()).map(|node| subgraph.nodes().cost(node));
            let settled = reports.bound();
            found.from_start = self.layers(costs.filter(|&cost| cost < settled))?;
        }
        stop.map_or(Ok(()), Err)?;

        let mut retrograde = self
            .transport
            .agree(Retrograde::new(&mut subgraph, membership.rank).map_err(|_| NO_ROOM))?;
        self.drive(&mut retrograde, u64::MAX)?.1.map_or(Ok(()), Err)?;
        let distances = retrograde.into_distances();
        found.prospects = Some(self.prospects(&subgraph, &distances, &start)?);
        Ok(())
    }

    /// Runs the work to its end, or else says what stopped it.
    fn drive(
        &mut self,
        work: &mut impl Work,
        limit: u64,
    ) -> Result<(Reports, Option<Status>), Diagnostic> {
        let (reports, stop) = self.solver.watched(
            self.compiled,
            &self.stop.with_nodes(Some(limit)),
            |mut watch| epoch::drive(work, self.transport, 0, None, &mut watch),
        )?;
        Ok((reports, stop.map(Ending::status)))
    }

    /// The layers that these costs make, together with those on the other ranks.
    fn layers(&mut self, costs: impl Iterator<Item = u64>) -> Result<Vec<Layer>, Diagnostic> {
        let mut counts = BTreeMap::new();
        costs.for_each(|cost| *counts.entry(cost).or_insert(0u64) += 1);
        tally(self.transport.gather(&counts)?.into_iter().flatten(), self.solver.model)
    }

    fn prospects(
        &mut self,
        subgraph: &Subgraph,
        distances: &[u64],
        start: &[u64],
    ) -> Result<Prospects, Diagnostic> {
        let model = self.solver.model;
        let to_goal = self.layers(distances.iter().copied())?;
        let states = || (0..).zip(distances).map(|(node, &it)| (subgraph.nodes().state(node), it));
        let living = || states().filter(|&(_, distance)| distance != DEAD_END);
        let last = to_goal.last().map(|layer| layer.cost);
        let farthest = living().filter(|&(_, it)| Some(Amount::new(it, model)) == last);
        let farthest: Vec<_> = farthest.take(EXAMPLES).map(|(state, _)| state.to_vec()).collect();
        let farthest = self.transport.gather(&farthest)?;
        if let Some(rank) =
            farthest.iter().position(|it| !it.iter().all(|it| self.validator.passes(it)))
        {
            return Err(self.transport.reject(rank));
        }
        let unpack =
            |state: &Vec<u64>| State::of(model, &self.compiled.layout.unpack(model, state));
        // The start is its owner's first node.
        let own = states().next().filter(|(state, _)| *state == start);
        let cost = self.transport.least(own.map_or(DEAD_END, |(_, distance)| distance))?;
        let dead_ends = || subgraph.facts.iter().zip(distances).filter(|(_, it)| **it == DEAD_END);
        Ok(Prospects {
            cost: (cost != DEAD_END).then(|| Amount::new(cost, model)),
            dead_ends: self.transport.sum(dead_ends().count() as u64)?,
            stuck: self.transport.sum(dead_ends().filter(|(it, _)| !it.has_moves).count() as u64)?,
            farthest: farthest.iter().flatten().take(EXAMPLES).map(unpack).collect(),
            to_goal,
        })
    }
}
