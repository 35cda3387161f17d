//! Runs a depth-first search in generated code.

#![allow(unsafe_code)]

use super::emit::Tallies;
use crate::backend::path_records;
use crate::backend::routine::{BAILED, STOPPED};
use crate::search::space::{DepthFirst, Searched, Successors};

pub type Routine = unsafe extern "C" fn(*mut u64, u64, u64, *mut Tallies) -> u64;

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
        assert_eq!(subtree.state.len(), self.width);
        path_records::begin(records, &subtree, self.least_cost)?;
        let stride = Successors::STATE + self.width;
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
        // than nothing, so the routines stay within the records that have just been made.
        let result = unsafe {
            let state = records.as_mut_ptr().add(stride + Successors::STATE);
            (self.routine)(state, subtree.estimate, subtree.left, (&raw mut watched).cast())
        };
        let path = (![0, STOPPED, BAILED].contains(&result)).then(|| {
            let record = (result as usize - records.as_ptr().addr()) / size_of::<u64>() / stride;
            path_records::path(records, self.width, record - 1)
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
