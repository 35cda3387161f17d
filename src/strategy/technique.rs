//! What every way to search, or to search less, looks like to the driver.

use super::configuration::Configuration;
use super::reduction::Reduction;
use super::run::Run;
use crate::search::limits::Abort;
use crate::search::parallel::checkpoint::Position;
use crate::source::Diagnostic;

/// A technique that meets the memory limit gets no more turns. Any other status ends the run.
pub type Turn = Result<(), Abort<Diagnostic>>;

pub trait Technique: Send + Sync {
    /// The [effort](Run::effort) from which it wants a turn, if it wants one as things stand.
    fn due(&self, run: &Run) -> Option<u64>;

    fn take_turn(&mut self, run: &mut Run) -> Turn;

    /// How its last turn went about it, as the subject of a sentence, if it finds solutions.
    fn description(&self) -> Option<String> {
        None
    }

    /// A copy, if what it has learnt holds for any start. The next instance of a batch begins with
    /// that, and so does another try at a turn that was cut short.
    fn copy(&self) -> Option<Box<dyn Technique>> {
        None
    }

    /// Does again what it had done when a checkpoint was saved.
    fn resume(&mut self, _: &mut Run, _: &Position) -> Turn {
        Ok(())
    }
}

/// On what grounds a technique passes over a path.
#[derive(Clone, Copy, PartialEq)]
pub enum Grounds {
    /// A cheapest solution is always left. All such techniques serve the optimal search.
    KeepsCheapest,
    /// For speed alone. It takes part only in a quick run.
    Speed,
}

pub struct Declaration {
    /// The name by which users switch it off.
    pub reduction: Option<Reduction>,
    pub grounds: Grounds,
    pub applies: fn(&Configuration) -> bool,
    pub new: fn() -> Box<dyn Technique>,
}

impl Declaration {
    pub const fn reduction<T: Technique + Default + 'static>(
        reduction: Reduction,
        applies: fn(&Configuration) -> bool,
    ) -> Declaration {
        let (reduction, grounds) = (Some(reduction), Grounds::KeepsCheapest);
        Declaration { reduction, grounds, applies, new: || Box::new(T::default()) }
    }

    /// One that no option switches off.
    pub const fn always<T: Technique + Default + 'static>(grounds: Grounds) -> Declaration {
        Declaration { reduction: None, grounds, applies: |_| true, new: || Box::new(T::default()) }
    }

    pub fn takes_part(&self, configuration: &Configuration) -> bool {
        (self.grounds == Grounds::KeepsCheapest || configuration.is_quick())
            && self.reduction.is_none_or(|it| configuration.allows(it))
            && (self.applies)(configuration)
    }
}
