//! The order of a turn: repetition, commands, and second tries without a rigid reaction.

use smallvec::SmallVec;

use super::{Action, Commands, Reaction, Reactions, Repeat};
use crate::source::limits;

/// The states of an endless loop that a message shows.
const SHOWN_STATES: usize = 4;

/// The ids of some rigid reactions.
pub type Blocked = SmallVec<[usize; 4]>;

/// A state that reactions change.
pub trait World {
    type Snapshot: Clone;
    type Fault;

    fn snapshot(&self) -> Self::Snapshot;

    /// A snapshot is of no use once an earlier one has been restored.
    fn restore(&mut self, snapshot: &Self::Snapshot);

    fn differs(&mut self, snapshot: &Self::Snapshot) -> bool;

    /// It may be true of one that does not match.
    fn may_match(&self, _: &Reaction) -> bool {
        true
    }

    /// Whether the round since the state was as `before` has surely left nothing for another to do.
    fn is_done(&self, _: &Reaction, _before: &Self::Snapshot) -> bool {
        false
    }

    /// Applies patterns or a rule once, and says whether there was a match.
    fn apply(&mut self, reaction: &Reaction) -> Result<bool, Self::Fault>;

    /// Moves the marked pieces that can move, and takes off all marks. For each cell where a rigid
    /// reaction has marked a piece that is blocked, it gives the reaction of the lowest such piece.
    fn advance(&mut self) -> Blocked;

    fn take_off_marks(&mut self);

    /// Hears that a reaction has matched, or else that a turn has ended and another follows.
    fn note(&mut self, _: Option<&Reaction>) {}

    /// With no `circle` of states, it has only gone on for too long. With no reaction, it is turns that do.
    fn endless(&self, reaction: Option<&Reaction>, circle: &[Self::Snapshot]) -> Self::Fault;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Still,
    Won,
    /// The state is as it was before the move.
    Cancelled,
    Restarted,
    /// The turns that follow go round in a circle.
    Endless,
}

/// Why the rest of the reactions do not run.
enum Halt<F> {
    Command,
    Retry,
    Fault(F),
}

/// Notices that states come round again, by Brent's method.
struct Circle<S> {
    remembered: Option<S>,
    steps: u64,
}

impl<S> Circle<S> {
    const NEW: Circle<S> = Circle { remembered: None, steps: 0 };

    fn is_closed<W: World<Snapshot = S>>(&mut self, world: &mut W) -> bool {
        if self.remembered.as_ref().is_some_and(|it| !world.differs(it)) {
            return true;
        }
        self.steps += 1;
        // Most loops end before any of this is needed.
        if self.steps >= 16 && self.steps.is_power_of_two() {
            self.remembered = Some(world.snapshot());
        }
        false
    }
}

struct Turn<'w, W> {
    world: &'w mut W,
    asked: Commands,
    ignored: Commands,
    left_out: Blocked,
    rounds_left: u64,
}

impl Reactions {
    /// Plays out the move of this `number`, whose own statements have changed the world since it was
    /// as `before`. With no number, it is the start that the reactions run on.
    pub fn play<W: World>(
        &self,
        world: &mut W,
        number: Option<usize>,
        mut before: W::Snapshot,
    ) -> Result<Ending, W::Fault> {
        let mut turn = Turn {
            world,
            asked: Commands::NONE,
            ignored: if number.is_none() { Commands::WIN } else { Commands::NONE },
            left_out: Blocked::new(),
            rounds_left: limits::ROUNDS,
        };
        if let Some(opening) = number.and_then(|it| self.opening(it))
            && let Err(Halt::Fault(fault)) = turn.run_all(std::slice::from_ref(opening))
        {
            return Err(fault);
        }
        let (mut circle, mut is_first) = (Circle::NEW, true);
        loop {
            turn.take(&self.list)?;
            if turn.asked.has(Commands::CANCEL) {
                turn.world.restore(&before);
                return Ok(if is_first { Ending::Cancelled } else { Ending::Still });
            } else if turn.asked.has(Commands::RESTART) {
                return Ok(match number {
                    Some(_) => Ending::Restarted,
                    None if is_first => Ending::Still,
                    None => Ending::Endless,
                });
            } else if turn.asked.has(Commands::WIN) {
                return Ok(Ending::Won);
            } else if !turn.asked.has(Commands::AGAIN) || !turn.world.differs(&before) {
                return Ok(Ending::Still);
            } else if circle.is_closed(turn.world) {
                return Ok(Ending::Endless);
            }
            turn.count_round(None)?;
            turn.world.note(None);
            (before, is_first, turn.ignored) = (turn.world.snapshot(), false, Commands::NONE);
        }
    }
}

impl<W: World> Turn<'_, W> {
    fn take(&mut self, reactions: &[Reaction]) -> Result<(), W::Fault> {
        let first = self.world.snapshot();
        self.left_out.clear();
        loop {
            self.asked = Commands::NONE;
            match self.run_all(reactions) {
                Err(Halt::Retry) => self.world.restore(&first),
                Err(Halt::Fault(fault)) => return Err(fault),
                Ok(_) | Err(Halt::Command) => break,
            }
        }
        self.world.take_off_marks();
        Ok(())
    }

    fn run_all(&mut self, reactions: &[Reaction]) -> Result<bool, Halt<W::Fault>> {
        let mut has_matched = false;
        for reaction in reactions {
            if self.world.may_match(reaction) && !self.left_out.contains(&reaction.id) {
                has_matched |= self.run(reaction)?;
            }
        }
        Ok(has_matched)
    }

    /// Says whether it matched.
    #[inline(always)]
    fn run(&mut self, reaction: &Reaction) -> Result<bool, Halt<W::Fault>> {
        let (mut circle, mut rounds) = (Circle::NEW, 0);
        let most = match reaction.repeat {
            Repeat::Once => 1,
            Repeat::AtMost(most) => most,
            Repeat::UntilStill => u64::MAX,
        };
        loop {
            let before = (most > 1).then(|| self.world.snapshot());
            if !self.round(reaction)? {
                return Ok(rounds > 0);
            }
            rounds += 1;
            let goes_on = |it: &W::Snapshot| {
                rounds < most && self.world.differs(it) && !self.world.is_done(reaction, it)
            };
            if !before.as_ref().is_some_and(goes_on) {
                return Ok(true);
            } else if most == u64::MAX && circle.is_closed(self.world) {
                return Err(self.go_round(reaction));
            }
            self.count_round(Some(reaction)).map_err(Halt::Fault)?;
        }
    }

    #[inline(always)]
    fn round(&mut self, reaction: &Reaction) -> Result<bool, Halt<W::Fault>> {
        let has_matched = match &reaction.action {
            Action::Group(members) => self.run_all(members)?,
            Action::Advance => {
                let mut blocked = self.world.advance();
                blocked.retain(|id| !self.left_out.contains(id));
                if !blocked.is_empty() {
                    self.left_out.extend(blocked);
                    return Err(Halt::Retry);
                }
                true
            }
            _ => self.world.apply(reaction).map_err(Halt::Fault)?,
        };
        if has_matched {
            self.world.note(Some(reaction));
            self.asked = self.asked.with(reaction.commands()).without(self.ignored);
            if reaction.then.without(self.ignored) != Commands::NONE {
                return Err(Halt::Command);
            }
        }
        Ok(has_matched)
    }

    fn count_round(&mut self, reaction: Option<&Reaction>) -> Result<(), W::Fault> {
        self.rounds_left -= 1;
        if self.rounds_left == 0 { Err(self.world.endless(reaction, &[])) } else { Ok(()) }
    }

    /// Gathers the first states of the circle that a reaction is on.
    #[cold]
    fn go_round(&mut self, reaction: &Reaction) -> Halt<W::Fault> {
        let mut states = vec![self.world.snapshot()];
        while states.len() == 1 || states.len() <= SHOWN_STATES && self.world.differs(&states[0]) {
            if let Err(halt) = self.round(reaction) {
                return halt;
            }
            states.push(self.world.snapshot());
        }
        Halt::Fault(self.world.endless(Some(reaction), &states))
    }
}
