//! Moves of which only one can ever be made, as when each of two queens would attack the other's square.

use super::branch_and_cut::Cut;
use super::conditions::Single;

fn are_exclusive(a: &Single, b: &Single) -> bool {
    a.column != b.column && !a.ends.is_disjoint(&b.needs) && !b.ends.is_disjoint(&a.needs)
}

/// Sets of columns that all exclude one another, and whose `amounts` add up to more than 1.
pub fn cuts(singles: &[Single], amounts: &[f64], work: &mut u64) -> Vec<Cut> {
    let mut sorted = Vec::from_iter(singles);
    sorted.sort_by(|a, b| amounts[b.column].total_cmp(&amounts[a.column]));
    let (used, unused) = sorted.split_at(sorted.partition_point(|it| amounts[it.column] > 0.01));
    let mut cuts = Vec::new();
    for &first in used {
        let mut clique = vec![first];
        *work += grow(&mut clique, used);
        if clique.iter().map(|it| amounts[it.column]).sum::<f64>() > 1.05 {
            *work += grow(&mut clique, unused);
            clique.sort_by_key(|it| it.column);
            let cut = (clique.iter().map(|it| (it.column, -1.0)).collect(), -1.0);
            cuts.extend(Some(cut).filter(|it| !cuts.contains(it)));
        }
    }
    cuts
}

/// Gives the work that it took.
fn grow<'a>(clique: &mut Vec<&'a Single>, candidates: &[&'a Single]) -> u64 {
    for &candidate in candidates {
        if clique.iter().all(|it| are_exclusive(it, candidate)) {
            clique.push(candidate);
        }
    }
    (candidates.len() * (20 + clique[0].needs.len() / 32)) as u64
}
