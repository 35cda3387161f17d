//! A way to turn any state into another: each slot's code is recoded, and goes to some slot.

use std::sync::Arc;

use crate::task::Variable;

/// What each code becomes. `None` leaves them as they are.
pub type Recoding = Option<Arc<[u64]>>;

#[derive(Clone, PartialEq)]
pub struct Permutation {
    /// Where each slot's code goes.
    pub slots: Vec<usize>,
    /// For each slot.
    pub codes: Vec<Recoding>,
}

impl Permutation {
    pub fn identity(len: usize) -> Permutation {
        Permutation { slots: (0..len).collect(), codes: vec![None; len] }
    }

    pub fn swapping_slots(len: usize, a: &[usize], b: &[usize]) -> Permutation {
        let mut swap = Permutation::identity(len);
        a.iter().zip(b).for_each(|(&a, &b)| swap.slots.swap(a, b));
        swap
    }

    pub fn swapping_codes(len: usize, slots: &[usize], count: u64, pair: &[u64]) -> Permutation {
        let (mut swap, mut table) = (Permutation::identity(len), Vec::from_iter(0..count));
        table.swap(pair[0] as usize, pair[1] as usize);
        swap.recode(slots.iter().copied(), table);
        swap
    }

    /// Every product of the `generators`, the identity first, unless there are more than `most`.
    pub fn generated(generators: &[Permutation], most: usize) -> Option<Vec<Permutation>> {
        let (mut all, mut done) = (vec![Permutation::identity(generators.first()?.slots.len())], 0);
        while done < all.len() && all.len() <= most {
            for generator in generators {
                let product = all[done].then(generator);
                if !all.contains(&product) {
                    all.push(product);
                }
            }
            done += 1;
        }
        (all.len() <= most).then_some(all)
    }

    /// Gives these slots one table of codes.
    pub fn recode(&mut self, slots: impl IntoIterator<Item = usize>, table: Vec<u64>) {
        let table = (!table.is_sorted()).then(|| Arc::from(table));
        slots.into_iter().for_each(|slot| self.codes[slot] = table.clone());
    }

    /// A number that is no code stays as it is.
    pub fn code(&self, slot: usize, code: u64) -> u64 {
        self.codes[slot].as_ref().and_then(|it| it.get(code as usize)).copied().unwrap_or(code)
    }

    pub fn apply(&self, state: &[u64]) -> Vec<u64> {
        let mut image = vec![0; state.len()];
        (0..state.len()).for_each(|slot| image[self.slots[slot]] = self.code(slot, state[slot]));
        image
    }

    pub fn then(&self, next: &Permutation) -> Permutation {
        let mut both = Permutation::identity(self.slots.len());
        for (slot, &between) in self.slots.iter().enumerate() {
            both.slots[slot] = next.slots[between];
            let len =
                self.codes[slot].as_ref().or(next.codes[between].as_ref()).map_or(0, |it| it.len());
            let codes = (0..len as u64).map(|code| next.code(between, self.code(slot, code)));
            both.recode([slot], codes.collect());
        }
        both
    }

    pub fn inverse(&self) -> Permutation {
        let mut inverse = Permutation::identity(self.slots.len());
        for (slot, &image) in self.slots.iter().enumerate() {
            inverse.slots[image] = slot;
            let table = self.codes[slot].as_deref().unwrap_or_default();
            let mut codes = vec![0; table.len()];
            (0..).zip(table).for_each(|(code, &to)| codes[to as usize] = code);
            inverse.recode([image], codes);
        }
        inverse
    }

    /// Whether every slot is given only codes that it can hold.
    pub fn fits<'a>(&self, owner: impl Fn(usize) -> &'a Variable) -> bool {
        self.slots.iter().enumerate().all(|(slot, &image)| {
            let (from, to) = (owner(slot), owner(image));
            match self.codes[slot] {
                None => from.has_codes_of(to),
                Some(_) => {
                    from.code_count == to.code_count
                        && (0..from.code_count)
                            .all(|it| from.holds(it) == to.holds(self.code(slot, it)))
                }
            }
        })
    }
}
