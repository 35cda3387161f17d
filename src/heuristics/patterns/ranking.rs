//! The index of a packed state in a dense table, and those of its images.

use std::collections::BTreeMap;

use crate::analysis::symmetry::{Permutation, Symmetries};
use crate::search::schedule::Schedule;
use crate::task::Task;
use crate::task::layout::{Field, Layout, Place};

/// More images take longer to enter than they save.
const MOST_IMAGES: usize = 24;
/// The images that are worked out side by side.
const LANES: usize = 8;
/// The tables for runs of this many bits stay in the processor's nearest cache.
const RUN_BITS: u32 = 6;

/// Each slot that is kept, in order, with what one more in its code adds to the index.
pub type Strides = [(usize, u64)];

/// The index is linear in the bits of a packed state, so it is a sum over the state's bytes.
/// There are none if the state is its own index.
pub struct Ranking(Vec<(usize, [u32; 256])>);

/// The images of a state under a group of symmetries, which are all as far from the goal as it is.
#[derive(Default)]
pub struct Images(Vec<ImageLanes>);

struct ImageLanes {
    count: usize,
    /// For each run of neighbouring fields and each value of its bits, what it adds to each image's index.
    addends: Vec<(Field, Vec<[u32; LANES]>)>,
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
        if stored(layout, strides)
            .all(|(_, stride, field)| Some(stride) == 1u64.checked_shl(field.offset))
        {
            return Ranking(Vec::new());
        }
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
        if self.0.is_empty() {
            return state[0] as u32;
        }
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
        Some(Images(
            group.chunks(LANES).map(|it| ImageLanes::new(task, layout, strides, it)).collect(),
        ))
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|it| it.count).sum()
    }

    /// Calls `visit` with the index of each.
    #[inline(always)]
    pub fn of(&self, state: &[u64], mut visit: impl FnMut(u32)) {
        for ImageLanes { count, addends } in &self.0 {
            let mut indices = [0; LANES];
            for (run, addends) in addends {
                indices = sum(indices, &addends[run.read(state) as usize]);
            }
            indices[..*count].iter().for_each(|&it| visit(it));
        }
    }
}

impl ImageLanes {
    fn new(task: &Task, layout: &Layout, strides: &Strides, group: &[Permutation]) -> ImageLanes {
        let stride = |slot| strides[strides.partition_point(|it| it.0 < slot)].1;
        let mut addends = Vec::<(Field, Vec<[u32; LANES]>)>::new();
        for (slot, _, field) in stored(layout, strides) {
            let mut own = vec![[0; LANES]; task.owner(slot).code_count as usize];
            for (code, each) in (0..).zip(&mut own) {
                for (addend, it) in each.iter_mut().zip(group) {
                    *addend = (it.code(slot, code) * stride(it.slots[slot])) as u32;
                }
            }
            match addends.last_mut().filter(|(run, _)| run.goes_on_with(field, RUN_BITS)) {
                Some((run, lower)) => {
                    lower.resize(1 << run.bits, [0; LANES]);
                    *lower = own.iter().flat_map(|a| lower.iter().map(|b| sum(*a, b))).collect();
                    run.bits += field.bits;
                }
                None => addends.push((field, own)),
            }
        }
        ImageLanes { count: group.len(), addends }
    }
}

#[inline(always)]
fn sum(a: [u32; LANES], b: &[u32; LANES]) -> [u32; LANES] {
    std::array::from_fn(|it| a[it].wrapping_add(b[it]))
}
