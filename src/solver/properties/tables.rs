//! Dense tables and partitioned costs, at sizes that cut small puzzles into several patterns.

use std::num::NonZeroUsize;
use std::sync::Arc;

use fastrand::Rng;

use super::games::{self, one_of, pick};
use super::hurried;
use super::searches::true_distances;
use super::{Attempts, for_each_puzzle};
use crate::heuristics::patterns::{self, Patterns, Plan};
use crate::heuristics::{Heuristic, Request};
use crate::model::Model;
use crate::search::space::{FORBIDDEN, Space};
use crate::solver::interpreted::Interpreted;
use crate::strategy::{Compiled, Estimator, Form, Instance};
use crate::task::layout::Layout;
use crate::{Algorithm, Amount, Event, Options, Puzzle, Reduction};

/// Dials that mostly turn alone, some one way only, and a move or two that turn a pair.
fn dials(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let mut text = format!(
        "\nstate.d = {{ start = '0 1 0 2 1', values = 'range(3)' }}\ngoal.state.d = '{}'\navoid.when = '{}'\n",
        ["2 2 2 0 0", "1 ? 2 1 0", "2 0 1 1 2"][random.usize(..3)],
        ["False", "False", "d[1] == 0 and d[2] == 2"][random.usize(..3)],
    );
    for number in 0..random.usize(7..11) {
        let (dial, other, step) = (number % 5, random.usize(..5), random.usize(1..3));
        let when = [
            format!("d[{other}] != {step}"),
            format!("d[{dial}] < 2"),
            "True".into(),
            "True".into(),
        ];
        let also =
            if number > 7 { format!("; d[{other}] = (d[{other}] + 1) % 3") } else { String::new() };
        text += &format!(
            "[[moves]]\nname = 'm{number}'\nwhen = '{}'\ndo = 'd[{dial}] = (d[{dial}] + {step}) % 3{also}'\ncost = {}\n",
            when[random.usize(..4)],
            [0, 1, 1, 2, 2, 6][random.usize(..6)],
        );
    }
    text
}

/// Discs on three pegs, by rules that mostly treat two pegs, or some discs, alike.
fn towers(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let mut text = format!(
        "\nstate.d = {{ start = '0 1 0 0 1', values = 'range(3)' }}\ngoal.state.d = '{}'\navoid.when = '{}'\n",
        ["2 2 2 2 2", "2 ? 2 2 2", "2 0 2 0 2"][random.usize(..3)],
        ["False", "False", "d[1] != d[2] and d[0] == 2"][random.usize(..3)],
    );
    for number in 0..random.usize(2..4) {
        let when = [
            "all(d[s] != d[i] and d[s] != to for s in range(i))",
            "d[i] == 2 or to == 2",
            "d[4 - i] != to",
            "to != 2",
            "to > d[i]",
        ];
        text += &format!(
            "[[moves]]\nname = 'm{number} {{i}} {{to}}'\nfor = 'i in range(5), to in range(3)'\nwhen = '{}'\ndo = 'd[i] = to'\ncost = {}\n",
            when[random.usize(..5)],
            [0, 1, 1, 2, 6][random.usize(..5)],
        );
    }
    text
}

/// How some tables were made.
struct Made {
    is_dense: bool,
    shares_costs: bool,
    /// Whether the one table of the whole puzzle needed fewer expansions than it has entries.
    is_by_symmetry: bool,
}

const ALL_STATES: u64 = 243;

/// Builds tables of several sizes. None may overestimate, and those of the whole puzzle must be exact.
fn checked_tables(puzzle: &Puzzle, model: &Model, text: &str) -> Vec<Made> {
    let layout = Layout::whole(model);
    let distances = true_distances(model, &layout).unwrap_or_default();
    let check = |states: u64| {
        let mut expected = 0;
        let observer = |event: Event| {
            if let Event::Tables { total, .. } = event {
                expected = total;
            }
        };
        let tables = puzzle.with_solver(&hurried(), observer, |solver| {
            Ok(solver.deriving(0, Some(&solver.resources()), |it| {
                let plan = Plan::new(&it.request, Patterns::Thorough(states)).ok()?;
                Some((!plan.is_explicit(), plan.carry_out(&it.request).ok()?))
            }))
        });
        let (is_dense, tables) = tables.unwrap()?;
        let (shares_costs, mut estimator) =
            (tables.description().contains("share"), Estimator::default());
        estimator.derived.parts.push(tables);
        let mut plain = Interpreted::new(model, &layout, &estimator);
        for (state, &distance) in &distances {
            let estimate = plain.estimate(state).unwrap();
            let is_right =
                if states == ALL_STATES { estimate == distance } else { estimate <= distance };
            assert!(
                is_right || estimate == FORBIDDEN,
                "{estimate} for {distance} in {states}\n{text}"
            );
        }
        let is_by_symmetry = is_dense && states == ALL_STATES && expected < ALL_STATES;
        Some(Made { is_dense, shares_costs, is_by_symmetry })
    };
    [3, 9, 27, ALL_STATES].into_iter().filter_map(check).collect()
}

#[test]
fn a_table_is_the_same_when_built_by_its_symmetries() {
    let symmetric = Attempts::default();
    for_each_puzzle(40, towers, |puzzle, model, text| {
        let made = checked_tables(puzzle, model, text);
        symmetric.count(made.iter().any(|it| it.is_by_symmetry).then_some(()));
        true
    });
    symmetric.require_one_in(4, "a table that is built by its symmetries");
}

#[test]
fn no_table_overestimates_and_independent_moves_lose_no_solution() {
    let [dense, partitioned, ordered] = [(); 3].map(|()| Attempts::default());
    for_each_puzzle(60, dials, |puzzle, model, text| {
        let layout = Layout::whole(model);
        let Some(distances) = true_distances(model, &layout) else { return false };
        for tables in checked_tables(puzzle, model, text) {
            dense.count(tables.is_dense.then_some(()));
            partitioned.count(tables.shares_costs.then_some(()));
        }
        let best = distances[&layout.pack(model, &model.start)];
        if best < 20 {
            let (algorithm, without) =
                (Some(Algorithm::IdaStar), vec![Reduction::Heuristics, Reduction::StubbornSets]);
            let outcome = puzzle.solve(&Options { algorithm, without, ..hurried() }).unwrap();
            assert_eq!(outcome.cost, Some(Amount::new(best, model)), "{text}");
            ordered.count(outcome.used.contains(&Reduction::MovePruning).then_some(()));
        }
        true
    });
    dense.require_one_in(8, "a dense table");
    partitioned.require_one_in(12, "cost partitioning");
    ordered.require_one_in(8, "one order of independent moves");
}

/// Parcels that trucks carry along a line. The parcels that are left may be a set.
fn deliveries(random: &mut Rng) -> String {
    let home = pick(random, &["", " and truck[0] == 0", " and truck == [1, 1]"]);
    let avoid =
        pick(random, &["False", "truck[0] == truck[1] == 2", "1 in left and 0 not in left"]);
    let places = Vec::from_iter((0..5).map(|_| random.u8(..3)));
    format!(
        "params.place = {places:?}\nstate.truck = {{ values = 'range(3)', start = [0, 2] }}
        state.left = {{ values = 'range(5)', start_from = 'set(range(5))' }}
        goal.when = 'len(left) == 0{home}'\navoid.when = '{avoid}'\nmoves = [
        {{ for = 't in range(2), d in [-1, 1]', when = '0 <= truck[t] + d < 3', do = 'truck[t] += d', cost = '{}' }},
        {{ for = 't in range(2), p in range(5)', when = 'truck[t] == place[p] and {}', do = 'left -= {{p}}' }}]",
        pick(random, &["1", "1 + t", "1 + len(left)"]),
        pick(random, &["True", "(p + t) % 2 == 0", "p - 1 not in left"]),
    )
}

/// Texts that are aligned, at a cost for each pair of them.
fn alignments(random: &mut Rng) -> String {
    let texts = Vec::from_iter((0..3).map(|_| Vec::from_iter((0..4).map(|_| random.u8(..3)))));
    format!(
        "params.text = {texts:?}\nstate.at = {{ values = 'range(4)', start = [0, 0, 0] }}
        goal.when = 'at == [3, 3, 3]'\ndefine.'on(m, i)' = 'm >> i & 1 == 1'
        [[moves]]\nfor = 'm in range(1, {})'\nwhen = 'all(at[i] < 3 for i in range(3) if on(m, i))'
        do = 'for i in range(3): at[i] += m >> i & 1'
        cost = '{} + sum(({}) if on(m, i) and on(m, j) else {} * (on(m, i) != on(m, j)) for i in range(3) for j in range(i))'",
        random.u8(7..9),
        pick(random, &["0", "0", "1", "m", "at[0]"]),
        pick(random, &["text[i][at[i]] != text[j][at[j]]", "1 + abs(text[i][at[i]] - text[j][at[j]])"]),
        random.u8(1..4),
    )
}

/// No table that is made by `derive` may overestimate. Gives the estimates at the start.
fn checked_at_sizes(
    (puzzle, model, text): (&Puzzle, &Model, &str),
    derive: fn(&Request, u64) -> Option<Arc<dyn Heuristic>>,
) -> Vec<u64> {
    let layout = Layout::whole(model);
    let distances = true_distances(model, &layout).unwrap_or_default();
    let check = |states: u64| {
        let tables = puzzle.with_solver(
            &hurried(),
            |_| (),
            |solver| {
                Ok(solver.deriving(0, Some(&solver.resources()), |it| derive(&it.request, states)))
            },
        );
        let mut estimator = Estimator::default();
        estimator.derived.parts.push(tables.unwrap()?);
        let mut plain = Interpreted::new(model, &layout, &estimator);
        for (state, &distance) in &distances {
            let estimate = plain.estimate(state).unwrap();
            assert!(estimate <= distance || estimate == FORBIDDEN, "in {states}\n{text}");
        }
        plain.estimate(&layout.pack(model, &model.start)).ok()
    };
    [20, 80, 2000].into_iter().filter_map(check).collect()
}

fn thorough(request: &Request, states: u64) -> Option<Arc<dyn Heuristic>> {
    Plan::new(request, Patterns::Thorough(states)).ok()?.carry_out(request).ok()
}

#[test]
fn tables_of_sets_and_of_coordinates_never_overestimate() {
    let informed = Attempts::default();
    let games =
        |seed| if seed % 3 == 0 { one_of(&[deliveries], seed) } else { games::puzzle(seed) };
    let check = |puzzle: &Puzzle, model: &Model, text: &str| {
        let estimates = checked_at_sizes((puzzle, model, text), thorough);
        informed.count(estimates.iter().any(|&it| it > 0).then_some(()));
        true
    };
    for_each_puzzle(90, games, check);
    for_each_puzzle(25, super::wordings::puzzle, check);
    informed.require_one_in(2, "a table");
}

#[test]
fn tables_that_share_out_the_addends_of_costs_never_overestimate() {
    let informed = Attempts::default();
    for_each_puzzle(
        40,
        |seed| one_of(&[alignments], seed),
        |puzzle, model, text| {
            let derive = |request: &Request, states| patterns::of_addends(request, states).unwrap();
            let estimates = checked_at_sizes((puzzle, model, text), derive);
            informed.count(estimates.iter().any(|&it| it > 0).then_some(()));
            true
        },
    );
    informed.require_one_in(2, "a table for each pair");
}

/// Tiles on a board of any size, some of which go one way only. Tile 5 costs `last`, and spoils any symmetry.
fn tiles(seed: u64, last: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let (rows, cols) = [(2, 3), (3, 3), (4, 4), (4, 5), (5, 5), (4, 7)][seed as usize % 6];
    let mut cells = Vec::from_iter((0..rows * cols).map(|it| it.to_string()));
    random.shuffle(&mut cells);
    let board = Vec::from_iter(cells.chunks(cols).map(|row| row.join(" "))).join(" / ");
    let when = ["True", "t != 2 or dir != left", "at.row > 0 or dir != right"][random.usize(..3)];
    let groups = ["[[1, 2], [3, 4]]", "[[2, 1, 3]]", "[[3, 1, 4, 2]]"][random.usize(..3)];
    format!(
        "\nstate.b = {{ start = '{board}', blank = 0 }}\ngoal.state.b = '{board}'
        heuristics.own = {{ kind = 'pattern-db', groups = {groups} }}
        moves = [{{ rewrite = '{{t}} 0 -> 0 {{t}}', when = '({when}) and (t != 5 or dir != up)', cost = '{last} if t == 5 else 2' }}]"
    )
}

/// A dearer tile that is in no group changes only how the tables are built.
#[test]
fn tables_of_sliding_pieces_are_the_same_by_bits_as_by_dijkstra() {
    for seed in 0..18 {
        let [by_bits, by_dijkstra] = [2, 4].map(|last| {
            let puzzle = Puzzle::from_toml("tiles", &tiles(seed, last)).unwrap();
            let estimates = puzzle.with_solver(
                &hurried(),
                |_| (),
                |solver| {
                    let tables =
                        solver.deriving(0, Some(&solver.resources()), |it| it.named("own", None));
                    let (tables, layout) = (tables.ok().unwrap(), Layout::whole(solver.model));
                    let mut plain = Interpreted::new(solver.model, &layout, &tables);
                    let (mut random, mut codes) = (Rng::with_seed(seed), solver.start().to_vec());
                    let estimate = |_| {
                        random.shuffle(&mut codes);
                        plain.estimate(&layout.pack_codes(codes.iter().copied()))
                    };
                    (0..300).map(estimate).collect::<Result<Vec<_>, _>>()
                },
            );
            estimates.unwrap()
        });
        assert!(by_bits.iter().any(|&it| it > 0));
        assert_eq!(by_bits, by_dijkstra, "{}", tiles(seed, 2));
    }
}

/// A small board that has been shuffled by moves. Some rules do more than a plain swap.
fn shuffled_tiles(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let (rows, cols) = [(2, 3), (3, 2), (2, 4), (3, 3)][random.usize(..4)];
    let drawn = |cells: &[usize]| {
        let words = Vec::from_iter(cells.iter().map(usize::to_string));
        Vec::from_iter(words.chunks(cols).map(|row| row.join(" "))).join(" / ")
    };
    let (mut cells, mut blank) = (Vec::from_iter(0..rows * cols), 0usize);
    let goal = drawn(&cells).replace('5', ["5", "?"][random.usize(..2)]);
    for other in (0..25 * cells.len()).map(|_| random.usize(..rows * cols)) {
        if (other / cols).abs_diff(blank / cols) + (other % cols).abs_diff(blank % cols) == 1 {
            cells.swap(std::mem::replace(&mut blank, other), other);
        }
    }
    let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
    let moves = pick(&[
        "rewrite = '{t} 0 -> 0 {t}'",
        "rewrite = '{t} 0 -> 0 {t}', cost = 3",
        "rewrite = '{t} 0 -> 0 {t}', cost = '1 + (t == 5)'",
        "rewrite = '{t} 0 -> 0 {t}', when = 't != 5 or b[0, 0] != 4'",
        "for = 'd in orthogonal', let = 'p = find(b, 0)', when = 'inside(b, p + d)', do = 'b[p] = b[p + d]; b[p + d] = 0'",
    ]);
    format!(
        "\nstate.b = {{ start = '{}', blank = 0 }}\ngoal.state.b = '{goal}'\nmoves = [{{ {moves} }}]
        heuristics.own = {{ kind = 'pattern-db', groups = {} }}",
        drawn(&cells),
        pick(&["[[1, 2], [3, 4]]", "[[1, 3], [2]]", "[[1, 3, 4]]"]),
    )
}

#[test]
fn the_search_that_prefetches_finds_the_costs_that_dijkstra_does() {
    let taken_up = Attempts::default();
    for_each_puzzle(30, shuffled_tiles, |puzzle, _, text| {
        let cheapest = Options { algorithm: Some(Algorithm::Dijkstra), ..Options::default() };
        let Some(cost) = puzzle.solve(&cheapest).unwrap().cost else { return false };
        for threads in [1, 2].map(NonZeroUsize::new) {
            let options = Options { algorithm: Some(Algorithm::IdaStar), threads, ..hurried() };
            let options = Options { heuristic: Some("own".to_owned()), ..options };
            assert_eq!(puzzle.solve(&options).unwrap().cost, Some(cost), "{text}");
        }
        let prefetches = puzzle.with_solver(
            &hurried(),
            |_| (),
            |solver| {
                let resources = solver.resources();
                let tables = solver.deriving(0, Some(&resources), |it| it.named("own", None));
                let form = Form { is_depth_first: true, ..Form::default() };
                Ok(Compiled::new(solver, tables.ok().unwrap().into(), form, resources.jit)
                    .searches_subtrees())
            },
        );
        taken_up.count(prefetches.unwrap().then_some(()));
        true
    });
    taken_up.require_one_in(4, "the search");
}
