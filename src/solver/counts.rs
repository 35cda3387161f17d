//! What an outcome says of the number of solutions.

use num_bigint::BigUint;

use super::replay::Replayer;
use super::{Options, Outcome};
use crate::search::Status;
use crate::search::limits::Abort;
use crate::search::verdict::Solutions;
use crate::source::Diagnostic;

impl Outcome {
    /// The status and the bound must be known.
    pub(super) fn add_count(
        &mut self,
        all: &Solutions,
        options: &Options,
        replayer: &mut Replayer,
    ) -> Result<(), Abort<Diagnostic>> {
        if options.counts() {
            let field =
                if all.is_complete { &mut self.solution_count } else { &mut self.solutions_so_far };
            *field = Some(all.count.to_string());
        }
        if options.unique {
            let is_cheapest = self.lower_bound.is_none_or(|bound| Some(bound) == self.cost);
            let has_second = is_cheapest && all.count > BigUint::from(1u8);
            self.is_unique = (has_second || all.is_complete).then_some(!has_second);
            let second = all.listed.get(1).filter(|_| has_second);
            self.second = second.map(|path| replayer.replay(path)).transpose()?.map(|it| it.steps);
        }
        for path in all.listed.iter().take(options.list.unwrap_or(0)) {
            self.solutions.push(replayer.replay(path)?.steps);
        }
        Ok(())
    }

    /// Answers for a search that has found no solution too.
    pub(super) fn settle_count(&mut self, options: &Options) {
        self.distinct = options.tells_apart();
        let none = || options.counts().then(|| "0".to_owned());
        if self.status == Status::Unsolvable {
            (self.solution_count, self.is_unique) = (none(), options.unique.then_some(false));
        } else if self.solution_count.is_none() && self.solutions_so_far.is_none() {
            self.solutions_so_far = none();
        }
    }
}
