//! How many solutions there are, in sentences.

use crate::search::question::Distinct;
use crate::solver::{Outcome, Step};
use crate::source::wording::{grouped, printable};

pub fn names(steps: &[Step]) -> String {
    steps.iter().map(|step| printable(&step.name)).collect::<Vec<_>>().join(", ")
}

impl Outcome {
    pub(super) fn tally(&self) -> Vec<String> {
        let aside = match self.distinct {
            Some(Distinct::Moves) => ", apart from the order of moves",
            Some(Distinct::Ends) => ", one for each end state",
            _ => "",
        };
        let mut lines = Vec::new();
        if let Some(count) = self.solution_count.as_ref().filter(|_| self.cost.is_some()) {
            let listed = self.solutions.len();
            let cut = (listed > 0 && listed.to_string() != *count)
                .then(|| format!(", of which the first {} are listed", grouped(listed)));
            lines.push(format!(
                "Solutions at this cost{aside}: {count}{}.",
                cut.unwrap_or_default()
            ));
        }
        lines.extend(
            self.solutions_so_far.as_ref().map(|it| format!("Solutions so far{aside}: {it}.")),
        );
        match self.is_unique.filter(|_| self.cost.is_some()) {
            Some(true) if self.distinct == Some(Distinct::Ends) => {
                lines.push("Unique: every solution at this cost ends in this state.".to_owned())
            }
            Some(true) => {
                lines.push(format!("Unique: it is the only solution at this cost{aside}."))
            }
            Some(false) => lines.push(match &self.second {
                Some(second) => format!("Not unique. A second solution: {}", names(second)),
                None => "Not unique.".to_owned(),
            }),
            None => {}
        }
        lines
    }
}
