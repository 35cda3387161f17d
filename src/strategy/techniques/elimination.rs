//! A puzzle in which moves only flip cells is solved as equations modulo 2, with no search.

use std::sync::Arc;

use crate::search::Status;
use crate::search::verdict::Verdict;
use crate::source::wording::count;
use crate::strategy::compiled::Walk;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Technique, Turn};

pub const DECLARATION: Declaration =
    Declaration::reduction::<Elimination>(Reduction::Elimination, |it| {
        !it.is_algorithm_named && !it.counts()
    });

#[derive(Clone, Default)]
struct Elimination {
    /// Once the rules have been looked at.
    applies: Option<bool>,
}

impl Technique for Elimination {
    fn due(&self, run: &Run) -> Option<u64> {
        self.applies.map_or(Some(run.analysis_due()), |applies| applies.then_some(0))
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        let instance = run.instance;
        let toggles = instance.analyses().ok().and_then(|it| it.toggles());
        let is_first = self.applies.replace(toggles.is_some()).is_none();
        let Some(toggles) = toggles else { return Ok(()) };
        if is_first {
            let (equations, free) = toggles.size();
            let (equations, free) = (count(equations, "equation"), count(free, "free choice"));
            run.note(format!("Every move only flips cells, so a solution solves {equations} modulo 2, with {free}."));
        }
        let compiled = Arc::clone(&run.course.approach.compiled);
        let mut verdict = Verdict::of(Status::Unsolvable);
        if let Some(operators) = toggles.solve(instance.start()) {
            let mut walk = Walk::new(instance, &compiled);
            operators.into_iter().try_for_each(|wanted| walk.step(|id, _| id == wanted))?;
            let cost = walk.path.iter().next_back().map_or(0, |(_, paid)| paid);
            (verdict.ending, verdict.findings.solution) =
                (Status::Solved.into(), Some((walk.path, cost)));
        }
        run.count(verdict.stats);
        run.learn_optimal(&compiled, verdict);
        run.used.push(Reduction::Elimination);
        run.trusts_formulas = false;
        Ok(())
    }

    fn copy(&self) -> Option<Box<dyn Technique>> {
        Some(Box::new(self.clone()))
    }
}
