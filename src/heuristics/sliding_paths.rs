//! Paths of a blank that move the pieces as an earlier path does, such as the two ways of going one
//! and a half times round a block of four cells. This is [move pruning](crate::analysis::move_pruning)
//! for moves that depend on where the blank is.

use foldhash::HashSet;

/// Of the board, and of the codes in it.
pub const MOST_CELLS: usize = 32;
pub const MOST_SOURCES: usize = 4;
pub const NO_CELL: u8 = u8::MAX;
pub const PRUNED: u32 = u32::MAX;

/// For each cell of the blank, the cells that it can go to.
pub type Sources = [[u8; MOST_SOURCES]; MOST_CELLS];

/// One that has no needless part.
#[derive(Clone, Copy)]
struct Path {
    /// The same without its last move, and without its first. An empty path is both for itself.
    shorter: u32,
    later: u32,
    /// With each of the moves from its end.
    longer: [u32; MOST_SOURCES],
    begins_needless: bool,
}

/// For each cell, where its piece has come from, and then the blank's cell.
type Effect = ([u8; MOST_CELLS], u8);

/// An automaton: for each state and source of the blank's cell, the next state or [`PRUNED`]. A
/// search begins in the state that has the number of that cell. About so many paths are compared.
pub fn automaton(sources: &Sources, most_paths: usize) -> Vec<[u32; MOST_SOURCES]> {
    let paths = paths(sources, most_paths);
    // A path stands for its longest end that may yet become needless.
    let (mut states, mut kept) = (Vec::<u32>::with_capacity(paths.len()), Vec::new());
    for (number, path) in paths.iter().enumerate() {
        if number < MOST_CELLS || path.begins_needless {
            states.push(kept.len() as u32);
            kept.push(path.longer);
        } else {
            states.push(states[path.later as usize]);
        }
    }
    let state = |path: u32| if path == PRUNED { PRUNED } else { states[path as usize] };
    kept.into_iter().map(|longer| longer.map(state)).collect()
}

/// By length, and then by their moves.
fn paths(sources: &Sources, most_paths: usize) -> Vec<Path> {
    let new = |shorter, later| Path { shorter, later, longer: [PRUNED; _], begins_needless: false };
    let mut paths = Vec::from_iter((0..MOST_CELLS as u32).map(|it| new(it, it)));
    let unmoved = std::array::from_fn(|cell| cell as u8);
    let mut layer = Vec::from_iter((0..MOST_CELLS as u8).map(|blank| (unmoved, blank)));
    let mut seen = HashSet::<Effect>::from_iter(layer.iter().copied());
    while !layer.is_empty() && paths.len() + 2 * layer.len() <= most_paths.max(8 * MOST_CELLS) {
        let first = paths.len() - layer.len();
        seen.reserve(2 * layer.len());
        for (number, (pieces, blank)) in (first..).zip(std::mem::take(&mut layer)) {
            for (nth, &to) in sources[usize::from(blank)].iter().enumerate().rev() {
                let later = match paths[number].later as usize {
                    _ if to == NO_CELL => PRUNED,
                    itself if itself == number => to.into(),
                    later => paths[later].longer[nth],
                };
                if later == PRUNED {
                    continue;
                }
                let mut after = pieces;
                after.swap(blank.into(), to.into());
                if seen.insert((after, to)) {
                    paths[number].longer[nth] = paths.len() as u32;
                    paths.push(new(number as u32, later));
                    layer.push((after, to));
                } else {
                    mark_beginnings(&mut paths, number);
                }
            }
        }
    }
    paths
}

fn mark_beginnings(paths: &mut [Path], mut number: usize) {
    while !std::mem::replace(&mut paths[number].begins_needless, true) {
        number = paths[number].shorter as usize;
    }
}

#[cfg(test)]
mod tests {
    use foldhash::HashMap;

    use super::*;

    /// The effects that paths of each length have from a cell, and how many paths there are.
    fn reached(sources: &Sources, next: &[[u32; 4]], blank: u8) -> (HashMap<Effect, usize>, usize) {
        let mut layer = vec![((std::array::from_fn(|it| it as u8), blank), u32::from(blank))];
        let (mut shortest, mut count) = (HashMap::default(), 0);
        for length in 0..13 {
            for (effect @ (pieces, blank), state) in std::mem::take(&mut layer) {
                shortest.entry(effect).or_insert(length);
                count += 1;
                for (to, state) in sources[usize::from(blank)].into_iter().zip(next[state as usize])
                {
                    let mut after = pieces;
                    if state != PRUNED {
                        after.swap(blank.into(), to.into());
                        layer.push(((after, to), state));
                    }
                }
            }
        }
        (shortest, count)
    }

    #[test]
    fn every_effect_keeps_a_shortest_path() {
        for (rows, cols) in [(2, 2), (2, 4), (3, 3), (3, 4)] {
            let mut sources = [[NO_CELL; MOST_SOURCES]; MOST_CELLS];
            for cell in 0..rows * cols {
                let is_next = |it: &u8| {
                    (it / cols).abs_diff(cell / cols) + (it % cols).abs_diff(cell % cols) == 1
                };
                let others = (0..rows * cols).filter(is_next);
                sources[usize::from(cell)]
                    .iter_mut()
                    .zip(others)
                    .for_each(|(it, other)| *it = other);
            }
            let [few, many] = [0, 8000].map(|most| automaton(&sources, most));
            for blank in [0, cols + 1] {
                let [(all, before), (kept, after)] =
                    [&few, &many].map(|it| reached(&sources, it, blank));
                assert_eq!(all, kept);
                assert!(after <= before && (rows < 3 || after < before));
            }
        }
    }
}
