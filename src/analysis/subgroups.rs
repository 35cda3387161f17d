//! Ever larger sets of a permutation puzzle's moves, and the groups that they generate. For a cube
//! they include the one that Thistlethwaite and Kociemba chose by hand.

use super::group::{Element, Group};
use crate::search::Status;
use crate::search::watch::Watch;

/// The moves that are tried for each next subgroup.
const CANDIDATES: usize = 12;

pub struct Subgroup {
    pub group: Group,
    /// The numbers of all the moves that lie in it.
    pub moves: Vec<usize>,
}

/// From the group of no moves to that of all, each as little larger than the last as was found.
/// `None` if one would be more than two to the power of `step_bits` times the last.
pub fn subgroups(
    moves: &[Element],
    step_bits: f64,
    watch: &mut Watch,
) -> Result<Option<Vec<Subgroup>>, Status> {
    let mut all = vec![Subgroup { group: Group::trivial(moves[0].len()), moves: Vec::new() }];
    let mut outside = Vec::from_iter(0..moves.len());
    while let (Some(last), false) = (all.last(), outside.is_empty()) {
        let shifts = |by: usize, point: usize| usize::from(moves[by][point]) != point;
        let is_new = |&point: &usize| !last.moves.iter().any(|&by| shifts(by, point));
        let new_points: Vec<_> = (0..moves[0].len()).filter(is_new).collect();
        outside.sort_by_key(|&by| new_points.iter().filter(|&&point| shifts(by, point)).count());
        let mut least = None::<Group>;
        for &by in outside.iter().take(CANDIDATES) {
            let bits = least.as_ref().map_or(last.group.bits() + step_bits, |it| it.bits() - 1e-6);
            least = last.group.with(&moves[by], bits, watch)?.or(least);
        }
        let Some(group) = least else { return Ok(None) };
        outside.retain(|&by| !group.contains(&moves[by]));
        let moves = (0..moves.len()).filter(|by| !outside.contains(by)).collect();
        all.push(Subgroup { group, moves });
    }
    Ok(Some(all))
}
