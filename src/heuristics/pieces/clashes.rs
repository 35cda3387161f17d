//! Pieces that cannot both end where they are, as a larger one on a smaller cannot in a sorted stack.
//! Each is found by fixing one slot, and seeing what the goal then leaves to the others.

use super::movement::{Chosen, Movement};
use crate::analysis::objects::ShownBy;
use crate::task::cases::{Condition, Splitter};
use crate::task::domains::Codes;

const MOST_FIXINGS: usize = 20_000;

/// By argument and code: other arguments, each with the codes that it may then end with.
#[derive(Default)]
pub struct Clashes(Vec<Vec<Vec<(usize, Codes)>>>);

impl Clashes {
    /// It leaves out those that there is no work left for.
    pub fn new(
        splitter: &mut Splitter,
        movement: &Movement,
        chosen: &[Chosen],
        goal: &Condition,
    ) -> Self {
        // A piece that is shown in several ways may change its code without moving.
        let has_one_code = |it: &Chosen| match &it.kind.shown_by {
            ShownBy::Codes(codes) => codes.count_ones(..) == 1,
            ShownBy::Slot(_) => true,
        };
        let fixings: usize = movement.steps.iter().map(Vec::len).sum();
        if goal.rest.is_empty() || fixings > MOST_FIXINGS || !chosen.iter().all(has_one_code) {
            return Clashes::default();
        }
        let reads = Vec::from_iter(goal.rest.iter().map(|it| splitter.task.terms.slots_read(it.0)));
        let mut all = vec![Vec::new(); movement.slots.len()];
        for (kind, Chosen { view, .. }) in chosen.iter().enumerate() {
            let places = 0..movement.steps[kind].len();
            for (argument, code) in places.filter_map(|it| movement.showing(kind, it)) {
                let (slot, terms) = (movement.slots[argument], &mut splitter.task.terms);
                let reading = goal.rest.iter().zip(&reads);
                let reading =
                    reading.filter(|it| it.1.as_ref().is_none_or(|it| it.contains(&slot)));
                let mut literals = Vec::from_iter(reading.map(|it| *it.0));
                let mut test = |slot: usize, code: u64| terms.holds(slot, code);
                literals.push((test(slot, code as u64), true));
                for stacks in view.stacks.iter() {
                    let below =
                        stacks.around(slot).into_iter().flatten().take_while(|&&it| it != slot);
                    literals.extend(below.map(|&it| (test(it, stacks.blank), false)));
                }
                if splitter.is_exhausted() {
                    return Clashes(all);
                }
                let left = match splitter.condition(goal.domains.clone(), literals) {
                    None => vec![(argument, Codes::default())],
                    Some(Condition { domains, .. }) => {
                        let arguments =
                            movement.slots.iter().enumerate().filter(|it| it.0 != argument);
                        let narrowed = arguments.filter_map(|(other, slot)| {
                            let codes = domains.narrowed.get(slot)?;
                            (goal.domains.narrowed.get(slot) != Some(codes))
                                .then(|| (other, codes.clone()))
                        });
                        narrowed.collect()
                    }
                };
                let by_code: &mut Vec<_> = &mut all[argument];
                by_code.resize(by_code.len().max(code + 1), Vec::new());
                by_code[code] = left;
            }
        }
        Clashes(all)
    }

    /// The arguments that cannot stay as they are if this one does. It may be among them itself.
    #[inline]
    pub fn of(&self, argument: usize, codes: &[i64]) -> impl Iterator<Item = usize> {
        let others = self.0.get(argument).and_then(|it| it.get(codes[argument] as usize));
        let clashing =
            others.into_iter().flatten().filter(|it| !it.1.contains(codes[it.0] as usize));
        clashing.map(|it| it.0)
    }
}
