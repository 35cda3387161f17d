//! Makes small changes to clues and their answer, after which the goal still holds.

use fastrand::Rng;

use crate::constraints::encode::Lit;
use crate::constraints::fillings::Searched;
use crate::constraints::session::Session;

/// The solver's steps for one try, for each slot.
const STEPS: u64 = 4;
/// The most slots that may give way to a change of a clue, and to one of the answer.
const MOST_FREED: [usize; 2] = [3, 48];

pub struct Changer<'a> {
    session: Session<'a>,
    is_clue: Vec<bool>,
    clues: Vec<usize>,
    /// How often a clue has been asked to change by itself, and how often it could.
    tries: (u32, u32),
    random: Rng,
}

impl<'a> Changer<'a> {
    pub fn new(session: Session<'a>, clues: Vec<usize>, random: Rng) -> Self {
        let mut is_clue = vec![false; session.encoding.slots.len()];
        clues.iter().for_each(|&it| is_clue[it] = true);
        Changer { session, is_clue, clues, tries: (1, 1), random }
    }

    pub fn answer_slots(&self) -> impl Iterator<Item = usize> {
        (0..self.is_clue.len()).filter(|&it| !self.is_clue[it])
    }

    /// Changes a clue under the same answer, more often the more that works, or else one of some `slots` of the answer.
    pub fn change(&mut self, codes: &[u64], slots: &[usize]) -> Searched<Option<Vec<u64>>> {
        self.session.circuit.budget.look()?;
        let keeps_answer =
            self.random.u32(..self.tries.0) < 3 * self.tries.1 && self.random.u8(..8) > 0;
        let Some(&slot) = self.random.choice(if keeps_answer { &self.clues } else { slots }) else {
            return Ok(None);
        };
        let (number, own) =
            (&self.session.encoding.slots[slot], self.session.spelling_of(&[(slot, codes[slot])]));
        let others =
            Vec::from_iter(number.suppositions().into_iter().filter(|it| !own.contains(it)));
        let demand = match &own[..] {
            &[only] if keeps_answer => Some(!only),
            _ => self.random.choice(others),
        };
        let Some(demand) = demand else { return Ok(None) };
        let changed = self.repair(demand, codes, slot, keeps_answer)?;
        if keeps_answer {
            self.tries = (self.tries.0 + 1, self.tries.1 + u32::from(changed.is_some()));
        }
        Ok(changed)
    }

    /// Meets the `demand` on one slot, and lets go of one other after another among those in the way.
    fn repair(
        &mut self,
        demand: Lit,
        codes: &[u64],
        slot: usize,
        keeps_answer: bool,
    ) -> Searched<Option<Vec<u64>>> {
        let slots =
            self.session.encoding.slots.iter().zip(codes).enumerate().filter(|it| it.0 != slot);
        let held = slots.flat_map(|(at, (it, &code))| {
            it.spelling(code as i64).into_iter().map(move |it| (at, it))
        });
        let mut held = Vec::from_iter(held);
        held.sort_by_key(|it| self.is_clue[it.0]);
        let least_held = held.len().saturating_sub(MOST_FREED[usize::from(!keeps_answer)]);
        for round in 0.. {
            if held.len() < least_held {
                break;
            }
            let assumed = Vec::from_iter([demand].into_iter().chain(held.iter().map(|it| it.1)));
            match self.session.attempt(&assumed, STEPS * codes.len() as u64)? {
                Some(true) => return Ok(Some(self.session.codes())),
                None => return Ok(None),
                Some(false) => {}
            }
            let blamed = held.iter().filter(|it| self.session.is_blamed(it.1)).map(|it| it.0);
            let (clues, cells): (Vec<_>, Vec<_>) = blamed.partition(|&it| self.is_clue[it]);
            let mut free = if clues.is_empty() && !keeps_answer { cells } else { clues };
            self.random.shuffle(&mut free);
            free.truncate(1 + round / 3);
            if free.is_empty() {
                break;
            }
            held.retain(|it| !free.contains(&it.0));
        }
        Ok(None)
    }
}
