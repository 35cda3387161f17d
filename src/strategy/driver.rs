//! Gives the techniques their turns, and knows none of them by name.
//!
//! Those that keep a cheapest solution form one team, in which the first that is due goes next. A
//! default run has no other team. In a quick run each of the rest is one too, and the teams share
//! the time.

use std::sync::Arc;
use std::time::Duration;

use super::Job;
use super::approach::Plan;
use super::experience::Experience;
use super::lack::lack;
use super::ranks::Ranks;
use super::reduction::Reduction;
use super::run::{Course, Run, Searched, estimator};
use super::technique::{Grounds, Technique, Turn};
use super::techniques::TECHNIQUES;
use crate::heuristics::Resources;
use crate::search::engine::Procedure;
use crate::search::limits::Abort;
use crate::search::order::Order;
use crate::search::parallel::checkpoint::Position;
use crate::search::verdict::Verdict;
use crate::search::{Limit, Status};
use crate::source::{Code, Diagnostic};

/// With no time limit, a quick run betters its solution until this much time has passed.
const USUAL_TIME: Duration = Duration::from_secs(5);

#[derive(Default)]
struct Team {
    /// Each with its place in the list of all techniques.
    members: Vec<(usize, Box<dyn Technique>)>,
    /// How long its next turn may be, if its members would not end it by themselves.
    slice: Option<Duration>,
    spent: Duration,
    /// The cost of the last solution with which it beat all the others.
    best: Option<u64>,
    /// What it had spent by then.
    spent_on_best: Duration,
}

struct Driver<'a> {
    run: Run<'a>,
    teams: Vec<Team>,
    /// The turns that have taught something to later instances.
    turns: u64,
    /// The techniques that found a better solution, in order.
    finders: Vec<String>,
    /// A fault that a search for speed has met, which is reported only if no solution is found.
    fault: Option<Diagnostic>,
}

/// A quick run is `Solved` if it has a solution and was not interrupted.
pub fn drive(
    job: &dyn Job,
    resources: Resources,
    mut ranks: Option<&mut Ranks>,
) -> Result<Searched, Abort<Diagnostic>> {
    let (batch, configuration, start) = (job.batch(), job.configuration(), job.instance().start());
    let position = ranks.as_ref().and_then(|it| it.position());
    let latest = if position.is_some() { Default::default() } else { batch.latest(start) };
    let course = match (&latest.experience, &mut ranks) {
        (Some(experience), _) => experience.course.clone(),
        (None, Some(ranks)) => ranks.transport.agree(first_course(job, &resources))?,
        (None, None) => first_course(job, &resources)?,
    };
    let mut run = Run::new(job, resources, ranks, course);
    // What nobody asked for has to be earned by one search, and not by a batch of brief ones.
    run.inherited = if configuration.growth.is_unasked() { 0 } else { latest.effort };
    (run.effort, run.backoff) = (run.effort + run.inherited, latest.backoff);
    run.forecast = latest.pace.saturating_mul(job.instances_left());
    let mut driver = Driver::new(run, latest.experience.as_deref(), position.as_ref());
    if latest.experience.is_none() {
        driver.publish();
    }
    let (turns, used) = (driver.turns, driver.used());
    let ended = position.map_or(Ok(()), |it| driver.resume(&it)).and_then(|()| driver.take_turns());
    if driver.turns > turns {
        driver.publish();
    }
    batch.add_effort(driver.run.effort - driver.run.inherited);
    if !Arc::ptr_eq(&batch, &job.batch()) {
        batch.back_off(driver.used() == used);
    }
    match ended {
        Ok(()) => driver.conclude(Status::Solved),
        Err(Abort::Stopped(status)) => driver.conclude(status),
        Err(refused) => Err(refused),
    }
}

fn first_course(job: &dyn Job, resources: &Resources) -> Result<Course, Abort<Diagnostic>> {
    let plan = Plan::new(estimator(job, 0, false, resources)?, job.configuration().procedure());
    Ok(Course::new(plan.compile(job.instance(), resources.jit)))
}

/// One that wants a turn at once gets it, and the others wait for a new approach to show its worth.
fn due(technique: &dyn Technique, run: &Run) -> Option<u64> {
    let due = technique.due(run)?;
    let may_wait = due > 0 && !run.is_out_of_memory();
    Some(if may_wait { due.max(run.undisturbed_until) } else { due })
}

impl Team {
    /// The place of the first member that is due.
    fn next(&self, run: &Run) -> Option<usize> {
        self.members.iter().position(|(_, it)| due(&**it, run).is_some_and(|due| due <= run.effort))
    }

    /// The team for which this is least has the next turn, so success earns time.
    fn weighted_time(&self, cheapest: Option<u64>) -> Duration {
        match self.best {
            // It has long failed to beat itself.
            Some(_) if self.spent > 3 * self.spent_on_best => 4 * self.spent,
            best if best == cheapest => self.spent,
            Some(_) => 2 * self.spent,
            None => 6 * self.spent,
        }
    }
}

impl<'a> Driver<'a> {
    fn new(run: Run<'a>, experience: Option<&Experience>, saved: Option<&Position>) -> Self {
        let slice = run.configuration.is_quick().then_some(run.resources.schedule.first_slice);
        let mut teams = vec![Team { slice, ..Team::default() }];
        for (place, declared) in TECHNIQUES.iter().enumerate() {
            let is_saved = |it: Reduction| saved.is_some_and(|saved| saved.uses(it.name()));
            if !declared.takes_part(run.configuration) && !declared.reduction.is_some_and(is_saved)
            {
                continue;
            }
            let known = experience.and_then(|it| it.techniques[place].as_ref()?.copy());
            let member = (place, known.unwrap_or_else(declared.new));
            match declared.grounds {
                Grounds::KeepsCheapest => teams[0].members.push(member),
                Grounds::Speed => teams.push(Team { members: vec![member], ..Team::default() }),
            }
        }
        Driver {
            run,
            teams,
            turns: experience.map_or(0, |it| it.turns),
            finders: Vec::new(),
            fault: None,
        }
    }

    fn publish(&self) {
        if self.run.job.was_cut_short() {
            return;
        }
        let mut techniques = Vec::from_iter(TECHNIQUES.iter().map(|_| None));
        self.teams[0].members.iter().for_each(|(place, it)| techniques[*place] = it.copy());
        let experience =
            Experience { course: self.run.course.clone(), techniques, turns: self.turns };
        self.run.job.batch().publish(experience, self.run.instance.start());
    }

    fn resume(&mut self, position: &Position) -> Turn {
        self.teams[0].members.iter_mut().try_for_each(|(_, it)| it.resume(&mut self.run, position))
    }

    fn take_turns(&mut self) -> Turn {
        let (is_quick, limit) =
            (self.run.configuration.is_quick(), self.run.resources.stop.limits.time);
        if is_quick {
            // What is left of the time is for replaying and printing.
            self.run.resources.stop.limits.time = limit.map(|time| time.mul_f64(0.98));
        }
        while !self.run.is_over() {
            let (cheapest, began) = (self.run.cheapest(), self.run.resources.stop.elapsed());
            let ready =
                (0..self.teams.len()).filter(|&it| self.teams[it].next(&self.run).is_some());
            let others: Duration = self.teams[1..].iter().map(|it| it.spent).sum();
            // The optimal search gets half the time, so that a quick run is never far behind a default
            // one. It gets a third once there is a solution, or if it has no estimate.
            let is_blind = self.run.course.approach.compiled.estimator.is_blind();
            let is_behind =
                self.teams[0].spent * if cheapest.is_some() || is_blind { 2 } else { 1 } <= others;
            let team = ready
                .min_by_key(|&it| (it > 0 || !is_behind, self.teams[it].weighted_time(cheapest)));
            let team = team.ok_or(Status::Limit(Limit::Memory))?;
            let turn = self.give_slice(team);
            let now = self.run.resources.stop.elapsed();
            self.teams[team].spent += now - began;
            if is_quick && self.run.cheapest() != cheapest {
                self.teams[team].best = self.run.cheapest();
                self.teams[team].spent_on_best = self.teams[team].spent;
                self.finders
                    .extend(self.teams[team].members.last().and_then(|it| it.1.description()));
                let end = &mut self.run.resources.stop.limits.time;
                end.get_or_insert(USUAL_TIME.max(now.mul_f64(1.25)));
            }
            turn?;
            let bound = self.run.findings.bound.max(self.run.counted_bound);
            if !self.run.is_over() && self.run.job.ceiling().is_some_and(|it| bound > it) {
                return Err(Status::Unsolvable.into());
            } else if is_quick && !self.run.is_over() {
                self.run.resources.stop.check()?;
            }
        }
        if self.run.best.is_some() { Ok(()) } else { Err(Status::Unsolvable.into()) }
    }

    /// Gives a team turns until its slice of time is over, or just one if it has none.
    fn give_slice(&mut self, team: usize) -> Turn {
        let Some(slice) = self.teams[team].slice else { return self.give_turn(team) };
        let whole = self.run.resources.stop.clone();
        let slice = whole.limits.time.map_or(slice, |end| slice.min(end / 4));
        self.teams[team].slice = Some(3 * slice + Duration::from_millis(1));
        self.run.resources.stop = whole.within(slice);
        let mut turn = Ok(());
        while turn.is_ok() && !self.run.is_final && self.teams[team].next(&self.run).is_some() {
            turn = self.give_turn(team);
        }
        self.run.resources.stop = whole;
        match turn {
            Err(Abort::Stopped(Status::Limit(Limit::Time))) => Ok(()),
            turn => turn,
        }
    }

    fn give_turn(&mut self, team: usize) -> Turn {
        let run = &mut self.run;
        let Some(at) = self.teams[team].next(run) else { return Ok(()) };
        let members = &mut self.teams[team].members;
        let dues = members.iter().filter_map(|(_, it)| due(&**it, run));
        run.next_due = dues.filter(|&due| due > run.effort).min().unwrap_or(u64::MAX);
        if run.job.ceiling().is_some() {
            // The bound is held against it only between turns.
            run.next_due = run.next_due.min(run.effort.saturating_mul(2).saturating_add(1));
        }
        let limit = run.resources.stop.limits.memory;
        if team > 0 && limit.is_some_and(|limit| run.stored_bytes() > limit / 4) {
            run.drop_search();
        }
        let (before, technique) = (members[at].1.copy(), &mut members[at].1);
        self.turns += u64::from(before.is_some());
        match technique.take_turn(run) {
            Err(Abort::Stopped(Status::Limit(Limit::Memory))) if !run.is_final => {
                members.remove(at);
                Ok(())
            }
            // Such a search may wander until a counter overflows, where the optimal one never would.
            Err(Abort::Refused(fault)) if team > 0 && fault.kind() == Code::OutsideValues => {
                members.remove(at);
                self.fault.get_or_insert(fault);
                let stop = &mut run.resources.stop;
                let end = USUAL_TIME.max(stop.elapsed());
                stop.limits.time.get_or_insert(end);
                Ok(())
            }
            // An instance that goes on to need a task of its own could tell its batch no more.
            Ok(()) if run.effort == 0 && before.is_some() && !run.configuration.is_quick() => {
                self.publish();
                Ok(())
            }
            turn => turn.inspect_err(|_| before.into_iter().for_each(|it| *technique = it)),
        }
    }

    fn used(&self) -> Vec<Reduction> {
        let used = [self.run.course.approach.reductions(), self.run.used.clone()].concat();
        Reduction::ALL.iter().copied().filter(|it| used.contains(it)).collect()
    }

    fn conclude(mut self, status: Status) -> Result<Searched, Abort<Diagnostic>> {
        if let Some(fault) = self.fault.take().filter(|_| self.run.best.is_none()) {
            return Err(fault.into());
        }
        self.run.save(status)?;
        self.run.drop_search();
        self.run.findings.bound = self.run.findings.bound.max(self.run.counted_bound);
        let lack = (matches!(status, Status::Limit(_)) && self.run.best.is_none())
            .then(|| lack(&self.run))
            .flatten();
        let (used, stats, is_settled) = (self.used(), self.run.stats(), self.run.is_settled());
        let Run { configuration, course, best, mut findings, is_final, .. } = self.run;
        let (mut notes, mut procedure) = (course.notes, course.approach.plan.procedure);
        let is_rough = configuration.is_quick() && !is_final && best.is_some();
        let status = match status {
            Status::Limit(_) if is_rough => Status::Solved,
            status => status,
        };
        if is_rough {
            let last = self.finders.pop();
            notes.extend(self.finders.first().map(|it| format!("{it} found the first solution.")));
            notes.extend(last.map(|it| format!("{it} found the solution shown.")));
            procedure = Procedure::BestFirst(Order::Anytime(1.0));
        }
        let compiled =
            best.as_ref().map_or(course.approach.compiled, |it| Arc::clone(&it.compiled));
        findings.solution = best.map(|it| (it.path, it.cost));
        Ok(Searched {
            compiled,
            procedure,
            verdict: Verdict { ending: status.into(), findings, stats },
            trusts_formulas: self.run.trusts_formulas,
            is_unsettled: is_rough && !is_settled,
            used,
            notes,
            lack,
            recordings: self.run.recordings,
            began_searching: self.run.began_searching,
        })
    }
}
