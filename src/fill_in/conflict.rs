//! Why there is no answer: a few of the conditions and givens that cannot all hold.

use super::answers::Givens;
use super::parts::Parts;
use crate::constraints::Budget;
use crate::constraints::encode::{Cases, Encoding, Lit, Sum};
use crate::constraints::propagation::shrink;
use crate::constraints::session::Session;

/// What an explanation may take, beyond a few times the conflicts that the verdict took.
const MOST_STEPS: u64 = 400_000;
const MOST_CONFLICTS: u64 = 10_000;

pub struct Core {
    /// The numbers of their parts.
    pub conditions: Vec<usize>,
    pub givens: Givens,
    /// Whether it is established that none of them can be left out.
    pub is_irreducible: bool,
    /// Whether it is established that no fewer conflict.
    pub is_smallest: bool,
}

struct Explainer<'a> {
    session: Session<'a>,
    /// The literal that switches each member on: the conditions, and then the givens.
    switches: Vec<Lit>,
    /// The counts of steps and of conflicts at which it gives up.
    last: [u64; 2],
    /// Members that conflict.
    best: Vec<usize>,
    is_irreducible: bool,
}

/// For a puzzle that has no answer. `None` if nothing more can be said within the budget.
pub fn conflict<'a>(parts: &'a Parts, givens: &Givens, budget: &'a Budget<'a>) -> Option<Core> {
    let (mut session, mut switches) =
        (Session::new(&parts.encoding, [], None, budget), parts.switches.clone());
    switches.extend(givens.iter().map(|&(slot, code)| session.holds(slot, code)));
    let extra = 4 * budget.conflicts();
    let last =
        [budget.steps() + MOST_STEPS + 4 * extra, budget.conflicts() + MOST_CONFLICTS + extra];
    let all: Vec<_> = (0..switches.len()).collect();
    let mut explainer =
        Explainer { session, switches, last, best: Vec::new(), is_irreducible: false };
    explainer.best = explainer.core_of(&all)??;
    let is_smallest = explainer.shrink().and_then(|()| explainer.minimise()).is_some();
    let Explainer { best, is_irreducible, .. } = explainer;
    let (own, given) = best.split_at(best.partition_point(|&it| it < parts.all.len()));
    Some(Core {
        givens: given.iter().map(|&it| givens[it - parts.all.len()]).collect(),
        conditions: own.to_vec(),
        is_irreducible,
        is_smallest,
    })
}

/// Each method gives `None` once the budget has run out.
impl Explainer<'_> {
    fn steps_left(&self) -> Option<u64> {
        let budget = self.session.circuit.budget;
        let conflicts = self.last[1].checked_sub(budget.conflicts())?;
        Some(
            self.last[0]
                .checked_sub(budget.steps())?
                .min(3 * conflicts + self.switches.len() as u64),
        )
    }

    /// Some of the members that conflict, if they do.
    fn core_of(&mut self, members: &[usize]) -> Option<Option<Vec<usize>>> {
        let assumptions: Vec<_> = members.iter().map(|&it| self.switches[it]).collect();
        let can_hold = self.session.attempt(&assumptions, self.steps_left()?).ok()??;
        let blamed =
            members.iter().copied().filter(|&it| self.session.is_blamed(self.switches[it]));
        Some((!can_hold).then(|| blamed.collect()))
    }

    fn shrink(&mut self) -> Option<()> {
        let mut core = std::mem::take(&mut self.best);
        self.is_irreducible = shrink(&mut core, |rest| self.core_of(rest).ok_or(())).is_ok();
        self.best = core;
        self.is_irreducible.then_some(())
    }

    /// Every conflict has a member of each set whose removal mends the puzzle. A second solver
    /// proposes fewer members that meet all such sets so far, until there is no way to.
    fn minimise(&mut self) -> Option<()> {
        let nothing = Encoding::default();
        let mut proposer = Session::new(&nothing, [], None, self.session.circuit.budget);
        let picks: Vec<_> = self.switches.iter().map(|_| proposer.circuit.fresh()).collect();
        let size = Sum::new(picks.iter().copied().map(Cases::boolean));
        loop {
            let is_too_many =
                proposer.sums.at_least(&mut proposer.circuit, &size, self.best.len() as i64);
            if !proposer.attempt(&[!is_too_many], self.steps_left()?).ok()?? {
                return Some(());
            }
            let is_picked: Vec<_> = picks.iter().map(|&it| proposer.is_true(it)).collect();
            let (mut kept, mut removed) = (Vec::from_iter(0..picks.len()), Vec::new());
            kept.sort_by_key(|&it| !is_picked[it]);
            while let Some(mut core) = self.core_of(&kept)? {
                let Some(&member) = core.iter().find(|&&it| !is_picked[it]) else {
                    core.sort_unstable();
                    (self.best, removed) = (core, vec![Lit::TRUE]);
                    self.shrink()?;
                    break;
                };
                kept.retain(|&it| it != member);
                removed.push(picks[member]);
            }
            proposer.circuit.clause(removed);
        }
    }
}
