//! What a partition does with records that no honest rank would send.

use super::hurried;
use crate::search::parallel::epoch::Work;
use crate::search::parallel::message::{Record, Refusal};
use crate::search::parallel::transport::Membership;
use crate::search::parallel::{Partition, Shard};
use crate::solver::Puzzle;
use crate::solver::interpreted::Interpreted;
use crate::strategy::Estimator;
use crate::task::ground::variables;
use crate::task::layout::Layout;

/// Three bits for `x`, and below them in `p` two for a column and one for a row.
const PUZZLE: &str = r#"
    state.x = { start = 0, values = "range(5)" }
    state.p = { start_from = "(0, 0)", values = "[(0, 0), (0, 2), (1, 1)]" }
    moves = [{ when = "x < 4", do = "x += 1" }]
    goal.when = "x == 4"
"#;

#[test]
fn only_states_of_the_puzzle_are_taken_in() {
    let (model, _) = Puzzle::from_toml("test", PUZZLE).unwrap().model(&hurried()).unwrap();
    let layout = Layout::whole(&model);
    let (variables, blind) = (variables(&model), Estimator::default());
    let validator = layout.validator(&variables);
    let (space, membership) = (
        Interpreted::new(&model, &layout, &blind),
        Membership { rank: 0, ranks: 2, neighbours: 1 },
    );
    let shard = Shard::new(&space, membership, None).unwrap();
    let mut partition = Partition::<_, 1>::new(shard, space, &validator, membership);
    let mut words = Vec::new();
    let mut is_taken = |state: u64| {
        words.clear();
        Record { state: &[state], ..Record::default() }.write(&mut words);
        assert_eq!(partition.absorb(1, &words[..1]), Err(Refusal::Malformed));
        partition.absorb(1, &words).is_ok()
    };
    let taken: Vec<_> = (0..1024).chain([1 << 63, u64::MAX]).filter(|&it| is_taken(it)).collect();
    let states = [0b000, 0b010, 0b101].map(|p| [0, 1, 2, 3, 4].map(|x| p << 3 | x));
    assert_eq!(taken, states.as_flattened());
    assert_eq!(partition.counts().distinct, 15);
}
