//! Counting the neighbours that must be parted never overestimates, however a stack is written.

use fastrand::Rng;

use super::searches::true_distances;
use super::{Attempts, for_each_puzzle};
use crate::heuristics::breakpoints;
use crate::search::space::Space;
use crate::solver::interpreted::Interpreted;
use crate::strategy::Estimator;
use crate::task::ground::Grounding;
use crate::task::layout::Layout;

const SIGNED: &str = "\nstate.s = { start = '2 -1 4 3', values = 'range(-4, 5)' }
    goal.state.s = '1 2 3 4'
    [[moves]]\nfor = 'k in range(1, 5)'\ndo = 's[:k] = [-x for x in reversed(s[:k])]'\n";
const TWO_LISTS: &str =
    "\nstate.s.start = '2 1 4 3'\nstate.up = { start = '0 1 0 0', values = 'range(2)' }
    goal.state = { s = '1 2 3 4', up = '0 0 0 0' }
    [[moves]]\nfor = 'k in range(1, 5)'
    do = ['s[:k] = reversed(s[:k])', 'up[:k] = [1 - x for x in reversed(up[:k])]']\n";
const ROWS: &str =
    "\nstate.s.start = '2 0 / 1 1 / 4 0 / 3 0'\ngoal.state.s = '1 0 / 2 0 / 3 0 / 4 0'
    [[moves]]\nfor = 'k in range(1, 5)'
    do = 's = [[s[k - 1 - i][0], 1 - s[k - 1 - i][1]] if i < k else s[i] for i in range(4)]'\n";

/// Burnt pancakes, in the first three as they are, and then with other moves beside the flips.
fn stacks(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let (rules, others): (_, &[&str]) = match seed % 3 {
        0 => {
            (SIGNED, &["s[$] = -s[$]", "s[$] = abs(s[$])", "s = s[1:] + s[:1]", "s = reversed(s)"])
        }
        1 => (ROWS, &["s[$][1] = 1 - s[$][1]", "s[$][1] = 0", "s[$][1] = s[0][1]"]),
        _ => (
            TWO_LISTS,
            &["up[$] = 1 - up[$]", "up = reversed(up)", "s = s[1:] + s[:1]", "up[$] = up[0]"],
        ),
    };
    let other = |_| {
        let effect =
            others[random.usize(..others.len())].replace('$', &random.usize(..4).to_string());
        format!("[[moves]]\ndo = '{effect}'\ncost = {}\n", random.usize(1..4))
    };
    rules.to_owned() + &String::from_iter((0..(seed / 3).min(1 + seed % 2)).map(other))
}

#[test]
fn breakpoints_never_overestimate_and_see_which_side_is_up() {
    let found = Attempts::default();
    for_each_puzzle(40, stacks, |_, model, text| {
        let layout = Layout::whole(model);
        let Some(distances) = true_distances(model, &layout) else { return false };
        let task = &mut Grounding::new(model, false).unwrap().task.unrolled().unwrap();
        let mut at_start = None;
        for heuristic in breakpoints::all(task) {
            let mut estimator = Estimator::default();
            estimator.derived.parts.push(heuristic);
            let mut plain = Interpreted::new(model, &layout, &estimator);
            for (state, &distance) in &distances {
                assert!(plain.estimate(state).unwrap() <= distance, "{text}");
            }
            at_start = at_start.max(plain.estimate(&layout.pack(model, &model.start)).ok());
        }
        found.count(at_start);
        // Every pancake lies on the wrong one. By size alone, only two do.
        let has_only_flips = text.matches("[[moves]]").count() == 1;
        assert!(!has_only_flips || at_start == Some(4), "{at_start:?}\n{text}");
        true
    });
    found.require_one_in(2, "an estimate by breakpoints");
}
