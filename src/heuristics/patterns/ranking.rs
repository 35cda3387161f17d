//! The index of a packed state in a dense table, and those of its images.

use std::collections::BTreeMap;

use smallvec::{SmallVec, smallvec};

use crate::analysis::symmetry::Symmetries;
use crate::search::schedule::Schedule;
use crate::task::Task;
use crate::task::layout::{Field, Layout, Place};

/// More images take longer to enter than they save.
const MOST_IMAGES: usize = 24;

/// Each slot that is kept, in order, with what one more in its code adds to the index.
pub type Strides = [(usize, u64)];

/// The index is linear in the bits of a packed state, so it is a sum over the state's bytes.
pub struct Ranking(Vec<(usize, [u32; 256])>);

/// The images of a state under a group of symmetries, which are all as far from the goal as it is.
#[derive(Default)]
pub struct Images {
    pub count: usize,
    /// For each field, code and image, what it adds to that image's index.
    addends: Vec<(Field, Vec<u32>)>,
}

fn stored<'a>(
    layout: &'a Layout,
    strides: &'a Strides,
) -> impl Iterator<Item = (usize, u64, Field)> + 'a {
    strides.iter().filter_map(|&(slot, stride)| match layout.places[slot] {
        Place::Stored(field) => Some((slot, stride, field)),
        Place::Implied(_) | Place::Listed(..) => None,
    })
}

impl Ranking {
    pub fn new(layout: &Layout, strides: &Strides) -> Ranking {
        let mut bytes = BTreeMap::new();
        for (_, stride, field) in stored(layout, strides) {
            for bit in 0..field.bits {
                let at = (field.offset + bit) as usize;
                let sums = bytes.entry(at / 8).or_insert([0u32; 256]);
                for byte in (0..256).filter(|byte| byte >> (at % 8) & 1 == 1) {
                    sums[byte] = sums[byte].wrapping_add((stride << bit) as u32);
                }
            }
        }
        Ranking(bytes.into_iter().collect())
    }

    #[inline(always)]
    pub fn of(&self, state: &[u64]) -> u32 {
        let byte = |at: usize| usize::from((state[at / 8] >> (at % 8 * 8)) as u8);
        self.0.iter().map(|(at, sums)| sums[byte(*at)]).sum()
    }
}

impl Images {
    /// `None` if the task has no symmetry.
    pub fn new(
        task: &Task,
        layout: &Layout,
        strides: &Strides,
        schedule: &Schedule,
    ) -> Option<Images> {
        let symmetries = Symmetries::of(task.clone()).filter(|it| it.is_worthwhile(schedule))?;
        let group = symmetries.subgroup(task.start.len(), MOST_IMAGES);
        let stride = |slot| strides[strides.partition_point(|it| it.0 < slot)].1;
        let addends = stored(layout, strides).map(|(slot, _, field)| {
            let of_code = |code| {
                group.iter().map(move |it| (it.code(slot, code) * stride(it.slots[slot])) as u32)
            };
            (field, (0..task.owner(slot).code_count).flat_map(of_code).collect())
        });
        (!group.is_empty()).then(|| Images { count: group.len(), addends: addends.collect() })
    }

    #[inline]
    pub fn of(&self, state: &[u64]) -> SmallVec<[u32; MOST_IMAGES]> {
        let mut indices = smallvec![0; self.count];
        for (field, addends) in &self.addends {
            let own = &addends[field.read(state) as usize * self.count..];
            indices.iter_mut().zip(own).for_each(|(index, addend)| *index += addend);
        }
        indices
    }
}
