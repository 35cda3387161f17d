//! A set as words, with a bit for each member of a universe: the list of all that it may hold.

use super::data::{Seq, Value};

/// So that the number of a word's values is an integer too.
const MOST_BITS: usize = 62;

/// How the bits for a universe are divided. They are spread evenly, so that words pack well.
#[derive(Clone, Copy)]
pub struct Words {
    pub count: usize,
    pub bits: usize,
}

impl Words {
    pub fn of(universe: &Seq) -> Words {
        let count = universe.len().div_ceil(MOST_BITS).max(1);
        Words { count, bits: universe.len().div_ceil(count).max(1) }
    }

    /// The words of the set whose members are at these positions in the universe.
    pub fn pack(self, positions: impl IntoIterator<Item = usize>) -> Vec<i64> {
        let mut words = vec![0; self.count];
        positions.into_iter().for_each(|at| words[at / self.bits] |= 1 << (at % self.bits));
        words
    }
}

/// The words of a set. `None` if the universe lacks one of its members.
pub fn pack(set: &Value, universe: &Seq) -> Option<Vec<i64>> {
    let positions = set.cells().map(|member| universe.iter().position(|it| it == member));
    Some(Words::of(universe).pack(positions.collect::<Option<Vec<_>>>()?))
}

/// The set in a word or a list of words. If there are `several`, the list of the sets in each
/// word of a list, or in each row of a grid.
pub fn unpack(stored: &Value, universe: &Seq, several: bool) -> Value {
    let Words { count, bits } = Words::of(universe);
    let words: Vec<_> = stored.cells().map(|word| word.int()).collect();
    let set = |words: &[i64]| {
        let held = (0..universe.len()).filter(|at| words[at / bits] >> (at % bits) & 1 == 1);
        Value::list(held.map(|at| universe.get(at)).collect())
    };
    if several { Value::list(words.chunks(count).map(set).collect()) } else { set(&words) }
}
