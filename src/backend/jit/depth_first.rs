//! Runs a depth-first search in generated code.

#![allow(unsafe_code)]

use super::emit::{STOPPED, Tallies};
use crate::backend::routine::BAILED;
use crate::search::space::{DepthFirst, Path, Searched, Successors};

pub type Routine = unsafe extern "C" fn(*mut u64, u64, u64, *mut Tallies) -> u64;

/// A deeper search could overflow the stack.
const DEEPEST: u64 = 1000;

/// The entry to the routines of a search, which call one another.
pub struct Searcher {
    pub routine: Routine,
    pub width: usize,
    /// No move costs less, and this is not zero.
    pub least_cost: u64,
}

#[repr(C)]
struct Watched<'a> {
    tallies: Tallies,
    granted: u64,
    look: &'a mut dyn FnMut(u64, u64) -> u64,
}

unsafe extern "C" fn look(tallies: *mut Tallies) -> u64 {
    // SAFETY: generated code hands back the pointer that it was given, which is to a whole `Watched`.
    let watched = unsafe { &mut *tallies.cast::<Watched>() };
    let allowance = (watched.look)(watched.granted, watched.tallies.generated);
    watched.granted += allowance;
    allowance
}

impl Searcher {
    /// `None` if the search is too deep, or meets a state that needs the plain evaluator.
    ///
    /// # Safety
    ///
    /// The code must still be there, and the `params` must be all that it reads.
    pub unsafe fn search(
        &self,
        subtree: DepthFirst,
        params: &[i64],
        records: &mut Vec<u64>,
    ) -> Option<Searched> {
        let (depth, stride) = (
            Some(subtree.left / self.least_cost).filter(|&it| it <= DEEPEST)?,
            Successors::STATE + self.width,
        );
        // The parent, the path, a child that is cut off, and its normal form.
        records.resize(records.len().max((depth as usize + 4) * stride), 0);
        records[Successors::STATE..stride].copy_from_slice(subtree.parent);
        records[stride + Successors::STATE..2 * stride].copy_from_slice(subtree.state);
        let tallies = Tallies {
            allowance: 0,
            generated: 0,
            least_excess: u64::MAX,
            met_dead_end: 0,
            params: params.as_ptr(),
            look,
        };
        let mut watched = Watched { tallies, granted: 0, look: subtree.look };

        // SAFETY: each call takes at least `least_cost` from what is left, and none is made with less
        // than nothing, so the routines stay within `depth` records of the first and two beyond.
        let result = unsafe {
            let state = records.as_mut_ptr().add(stride + Successors::STATE);
            (self.routine)(state, subtree.estimate, subtree.left, (&raw mut watched).cast())
        };
        let path = (![0, STOPPED, BAILED].contains(&result)).then(|| {
            let end = (result as usize - records.as_ptr().addr()) / size_of::<u64>() + self.width;
            let (mut path, mut paid) = (Path::default(), 0);
            for record in records[2 * stride..end].chunks_exact(stride) {
                paid += record[Successors::COST];
                path.push(&record[Successors::STATE..], paid);
            }
            path
        });
        let Tallies { allowance, generated, least_excess, met_dead_end, .. } = watched.tallies;
        let expanded = watched.granted - allowance;
        (result != BAILED).then_some(Searched {
            expanded,
            generated,
            least_excess,
            met_dead_end: met_dead_end != 0,
            path,
        })
    }
}
