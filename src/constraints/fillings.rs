//! Every assignment of a solver's, once for each state.

use std::ops::ControlFlow;

use super::encode::Lit;
use super::session::Session;
use crate::search::limits::Abort;
use crate::source::Diagnostic;

pub type Searched<T> = Result<T, Abort<Diagnostic>>;
/// Takes the code of each slot.
pub type Visit<'a> = &'a mut dyn FnMut(Vec<u64>) -> Searched<ControlFlow<()>>;

impl Session<'_> {
    /// Visits the fillings in which the `assumptions` hold, and says whether it came to the end.
    /// Where there are many, it splits them in two by a literal, and takes each half by itself.
    pub fn each_filling(&mut self, assumptions: &[Lit], visit: Visit) -> Searched<bool> {
        self.each_filling_but(assumptions, &[Lit::FALSE], visit)
    }

    /// The same, apart from those in which all of some literals hold.
    pub fn each_filling_but(
        &mut self,
        assumptions: &[Lit],
        barred: &[Lit],
        visit: Visit,
    ) -> Searched<bool> {
        let most_blocked = self.circuit.budget.schedule.most_blocked;
        let mut waiting = vec![(assumptions.to_vec(), Vec::<Vec<Lit>>::new())];
        while let Some((cube, mut found)) = waiting.pop() {
            let guard = self.guard();
            let assumed = [&cube[..], &[guard]].concat();
            self.block(guard, barred);
            found.iter().for_each(|it| self.block(guard, it));
            let mut flow = ControlFlow::Continue(());
            while flow.is_continue() && found.len() < most_blocked && self.solve(&assumed)? {
                let codes = self.codes();
                found.push(self.spelling(&codes));
                self.block(guard, &found[found.len() - 1]);
                flow = visit(codes)?;
            }
            self.retire(guard);
            if flow.is_break() {
                return Ok(false);
            }
            if found.len() == most_blocked {
                let (at, lit) = fairest_split(&found);
                let (with, without) = found.into_iter().partition(|it| it[at] == lit);
                let halves = [(!lit, without), (lit, with)];
                waiting.extend(halves.map(|(lit, found)| ([&cube[..], &[lit]].concat(), found)));
            }
        }
        Ok(true)
    }
}

/// A literal that about half of the fillings have, and its place in them.
fn fairest_split(found: &[Vec<Lit>]) -> (usize, Lit) {
    let candidates = found[found.len() / 2].iter().copied().enumerate();
    let imbalance = |&(at, lit): &(usize, Lit)| {
        (2 * found.iter().filter(|it| it[at] == lit).count()).abs_diff(found.len())
    };
    candidates.min_by_key(imbalance).expect("fillings differ somewhere")
}
