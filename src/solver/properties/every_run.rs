//! Runs that are watched, saved or normalised get the strategy too, and the same answers.

use std::num::NonZeroUsize;

use super::searches::true_distances;
use super::{Attempts, for_each_puzzle, hurried, structured, symmetric};
use crate::search::Status;
use crate::search::space::DEAD_END;
use crate::task::layout::Layout;
use crate::{Amount, Backend, Checkpoint, Options, Outcome, Reduction};

fn either_kind(seed: u64) -> String {
    [structured::puzzle, symmetric::puzzle][seed as usize % 2](seed / 2)
}

fn on_one_thread() -> Options {
    Options { threads: NonZeroUsize::new(1), backend: Backend::Portable, ..hurried() }
}

#[test]
fn watching_changes_nothing_and_saving_no_cost() {
    let (watched, saved) = (Attempts::default(), Attempts::default());
    for_each_puzzle(60, either_kind, |puzzle, model, text| {
        if true_distances(model, &Layout::whole(model)).is_none() {
            return false;
        }
        let solve =
            |options: &Options| puzzle.solve(options).unwrap_or_else(|it| panic!("{it}\n{text}"));
        let course = |it: &Outcome| {
            let steps =
                Vec::from_iter(it.steps.iter().map(|it| (it.name.clone(), it.state.clone())));
            (it.status, steps, it.used.clone(), it.stats.expanded)
        };
        let plain = solve(&on_one_thread());
        let recorded = solve(&Options { record: Some(5), ..on_one_thread() });
        assert_eq!(course(&recorded), course(&plain), "{text}");
        watched.count(recorded.used.first());

        let folder = tempfile::tempdir().unwrap();
        let checkpoint = Some(Checkpoint { resume: true, ..Checkpoint::new(folder.path()) });
        let mut options = Options { checkpoint, ..on_one_thread() };
        let mut sittings = (0..).map(|sitting| {
            options.limits.nodes = Some(3 << sitting);
            solve(&options)
        });
        let last = sittings.find(|it| !matches!(it.status, Status::Limit(_))).unwrap();
        let again = sittings.next().unwrap();
        assert_eq!([last.cost, again.cost], [plain.cost; 2], "{text}");
        saved.count(last.used.first());
        true
    });
    watched.require_one_in(4, "a reduction in a watched search");
    saved.require_one_in(4, "a reduction in a saved search");
}

/// Some of these keep the symmetry of the spare pegs, and some break it.
fn normalised_discs(seed: u64) -> String {
    const STATEMENTS: [&str; 6] = [
        "if peg[0] == peg[2]: peg[1] = peg[0]",
        "if peg[1] == 4: peg[0] = 4",
        "peg[0] = peg[1] if peg[1] == peg[2] else peg[0]",
        "if peg[0] == 1: peg[0] = 4",
        "peg[0] = max(peg[0], peg[1])",
        "if peg[2] == 2: peg[1] = 3",
    ];
    let avoid = ["", "avoid.when = 'peg[1] == 0'", "avoid.when = 'peg[0] == peg[1] != 4'"];
    let (statement, avoid) = (STATEMENTS[seed as usize % 6], avoid[seed as usize / 6 % 3]);
    format!("\nnormalise.do = '{statement}'\n{avoid}{}", symmetric::puzzle(5 * seed + 2))
}

#[test]
fn a_symmetry_is_used_only_if_normalising_keeps_it() {
    let symmetric = Attempts::default();
    for_each_puzzle(72, normalised_discs, |puzzle, model, text| {
        let layout = Layout::whole(model);
        let Some(distances) = true_distances(model, &layout) else { return false };
        let best = Some(distances[&layout.pack(model, &model.start)]).filter(|&it| it != DEAD_END);
        let outcome = puzzle.solve(&on_one_thread()).unwrap_or_else(|it| panic!("{it}\n{text}"));
        assert_eq!(outcome.cost, best.map(|best| Amount::new(best, model)), "{text}");
        symmetric.count(outcome.used.iter().find(|it| **it == Reduction::Symmetry));
        true
    });
    symmetric.require_one_in(5, "a symmetry");
}
