//! Quick searches against a plain Dijkstra, stopped at many points and left to finish.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::time::Duration;

use super::games::pick;
use super::generator::Generator;
use super::hurried;
use super::searches::true_distances;
use super::{boards, for_each_puzzle, structured};
use crate::model::Model;
use crate::search::Status;
use crate::search::space::DEAD_END;
use crate::task::layout::Layout;
use crate::{Amount, Optimal, Options, Puzzle};

/// Notes the sentences that say which method found a solution.
fn check(puzzle: &Puzzle, model: &Model, text: &str, notes: &Mutex<BTreeSet<String>>) -> bool {
    let layout = Layout::whole(model);
    let Some(distances) = true_distances(model, &layout) else { return false };
    let best = Some(distances[&layout.pack(model, &model.start)]).filter(|&it| it != DEAD_END);
    let best = best.map(|it| Amount::new(it, model));
    for nodes in [Some(30), Some(300), Some(3000), None] {
        let heuristic = (!model.heuristics.is_empty()).then(|| "auto".to_owned());
        let mut options =
            Options { quick: true, heuristic, threads: NonZeroUsize::new(1), ..hurried() };
        (options.limits.nodes, options.limits.time) = (nodes, Some(Duration::from_secs(600)));
        let outcome = puzzle.solve(&options).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let is_sound = match (outcome.status, outcome.optimal) {
            (Status::Solved, Optimal::No) => {
                outcome.lower_bound.is_some() && outcome.lower_bound <= best && best <= outcome.cost
            }
            (Status::Solved | Status::Unsolvable, _) => outcome.cost == best,
            _ => best.is_none() || outcome.lower_bound <= best,
        };
        let is_over = outcome.lower_bound.is_none();
        assert!(
            is_sound && (is_over || nodes.is_some()),
            "{best:?}: {}\n{text}",
            outcome.to_json()
        );
        notes.lock().unwrap().extend(outcome.explanation);
    }
    distances.len() > 3
}

#[test]
fn a_quick_search_claims_only_what_holds_and_each_method_finds_solutions() {
    let notes = Mutex::default();
    let unguided = |text: String| {
        text.lines().filter(|line| !line.starts_with("heuristics.")).collect::<Vec<_>>().join("\n")
    };
    let each = |puzzle: &Puzzle, model: &Model, text: &str| check(puzzle, model, text, &notes);
    for_each_puzzle(70, structured::puzzle, each);
    for_each_puzzle(30, |seed| unguided(boards::puzzle(seed)), each);
    for_each_puzzle(20, |seed| Generator::new(seed).puzzle(1), each);
    let notes = notes.into_inner().unwrap();
    for method in ["A beam search", "A search in", "one piece after another", "a learnt estimate"] {
        assert!(notes.iter().any(|it| it.contains(method)), "{method}: {notes:#?}");
    }
}

/// Jobs in any order, some of which must wait for another, with a machine that may need a rest.
fn schedules(seed: u64) -> String {
    let random = &mut fastrand::Rng::with_seed(seed);
    let mut numbers = |most: u8| Vec::from_iter((0..8).map(|_| random.u8(1..most)));
    let (takes, weight) = (numbers(9), numbers(9));
    format!(
        "\nsearch.heuristic = 'zero'\nparams = {{ takes = {takes:?}, weight = {weight:?} }}\nstate.done.start_from = '[False] * 8'
        state.heat = {{ values = 'range(9)', start = 0 }}\ngoal.when = 'count(done, True) >= {}'\navoid.when = '{}'
        moves = [{{ name = 'rest', do = 'heat = 0', cost = 20 }}, {{ for = 'j in range(8)', when = 'not done[j] and {}', \
        do = 'done[j] = True; heat += 1', cost = 'takes[j] * sum(weight[i] for i in range(8) if not done[i])' }}]",
        random.u8(7..9),
        pick(random, &["False", "heat > 3", "done[0] and not done[1]"]),
        pick(random, &["True", "heat < 3", "(j < 6 or done[j - 6])"]),
    )
}

#[test]
fn a_solution_whose_moves_are_reordered_is_still_one() {
    let notes = Mutex::default();
    for_each_puzzle(20, schedules, |puzzle, model, text| check(puzzle, model, text, &notes));
    let notes = notes.into_inner().unwrap();
    assert!(notes.iter().any(|it| it.contains("Reordering")), "{notes:#?}");
}

/// Blocks of four cells that turn. With only two colours, many a turn changes nothing.
fn rotors(seed: u64) -> String {
    let mut cells = Vec::from_iter("RRRRRRBBBBBB".chars());
    fastrand::Rng::with_seed(seed).shuffle(&mut cells);
    let goal = match seed % 3 {
        0 => "goal.when = 'all(b[r, c] == b[0, c // 2 * 2] for r in range(3) for c in range(4))'",
        _ => "goal.state.b = 'RRBB/RRBB/RRBB'",
    };
    let start = Vec::from_iter(cells.chunks(4).map(String::from_iter)).join("/");
    format!(
        "\nstate.b.start = '{start}'\n{goal}
        moves = [{{ for = 'r in range(2), c in range(3)', do = 'b[r, c] = b[r + 1, c]; b[r, c + 1] = b[r, c]; \
        b[r + 1, c + 1] = b[r, c + 1]; b[r + 1, c] = b[r + 1, c + 1]' }}]"
    )
}

#[test]
fn a_solution_from_the_group_is_played_without_the_turns_that_change_nothing() {
    let notes = Mutex::default();
    for_each_puzzle(30, rotors, |puzzle, model, text| check(puzzle, model, text, &notes));
    let notes = notes.into_inner().unwrap();
    let is_from_group =
        |it: &String| it.contains("A search in") || it.contains("A table of sequences");
    assert!(notes.iter().any(is_from_group), "{notes:#?}");
}
