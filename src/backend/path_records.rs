//! The path of a depth-first search, as a run of successor records. A routine is given the state in
//! one, and builds each of its children in the next.

use crate::search::space::{DepthFirst, Path, Successors};

/// A deeper search could overflow the stack.
const DEEPEST: u64 = 1000;

/// Puts the subtree's parent and root in the first two records, with room for all that may follow.
/// `None` if moves of the `least_cost` could lead too deep.
pub fn begin(records: &mut Vec<u64>, subtree: &DepthFirst, least_cost: u64) -> Option<()> {
    let depth = Some(subtree.left / least_cost).filter(|&it| it <= DEEPEST)?;
    let stride = Successors::STATE + subtree.state.len();
    // After the path come a child that is cut off, and its normal form.
    records.resize(records.len().max((depth as usize + 4) * stride), 0);
    records[Successors::STATE..stride].copy_from_slice(subtree.parent);
    records[stride + Successors::STATE..2 * stride].copy_from_slice(subtree.state);
    Some(())
}

/// The states after the root, as far as so many `moves` lead.
pub fn path(records: &[u64], width: usize, moves: usize) -> Path {
    let (mut path, mut paid) = (Path::default(), 0);
    for record in records.chunks_exact(Successors::STATE + width).skip(2).take(moves) {
        paid += record[Successors::COST];
        path.push(&record[Successors::STATE..], paid);
    }
    path
}
