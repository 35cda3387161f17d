//! Each back end's own depth-first search, against a plain recursion on the evaluator.

use super::generator::Generator;
use super::{Attempts, Packed, boards, for_each_puzzle};
use crate::backend::{Jit, Program, Runner};
use crate::model::Model;
use crate::search::space::{DEAD_END, DepthFirst, FORBIDDEN, MAX_COST, Space, Successors};
use crate::solver::interpreted::Interpreted;
use crate::solver::solver::with_estimate;
use crate::strategy::Estimator;
use crate::task::ground::{EFFORTS, Grounding};

const MOST_EXPANDED: u64 = 300;

#[derive(Debug, Default, PartialEq)]
struct Found {
    expanded: u64,
    generated: u64,
    least_excess: u64,
    met_dead_end: bool,
    path: Option<Vec<(Packed, u64)>>,
}

/// Says whether the search is over. `None` at a fault.
fn search(
    plain: &mut Interpreted,
    path: &mut Vec<(Packed, u64)>,
    bound: u64,
    found: &mut Found,
) -> Option<bool> {
    let ((state, paid), mut successors) = (path.last()?.clone(), Successors::default());
    if plain.is_goal(&state).ok()? {
        found.path = Some(path[1..].to_vec());
    }
    if found.path.is_some() || found.expanded == MOST_EXPANDED {
        return Some(true);
    }
    found.expanded += 1;
    plain.expand(&state, 0, &mut successors).ok()?;
    let parent = path[path.len().saturating_sub(2)].0.clone();
    for (cost, _, child) in successors.records(state.len()).filter(|it| it.2 != parent) {
        let estimate = plain.estimate(child).ok()?;
        found.generated += u64::from(estimate != FORBIDDEN);
        found.met_dead_end |= estimate == DEAD_END;
        if estimate > MAX_COST {
            continue;
        } else if paid + cost + estimate > bound {
            found.least_excess = found.least_excess.min(paid + cost + estimate - bound);
            continue;
        }
        path.push((child.to_vec(), paid + cost));
        if search(plain, path, bound, found)? {
            return Some(true);
        }
        path.pop();
    }
    Some(false)
}

/// The expansions of the last search, if the back ends have searches of their own.
fn compare(model: &Model, estimator: &Estimator, grounding: Grounding, text: &str) -> Option<u64> {
    let (task, term) = with_estimate(grounding, model, estimator).expect(text);
    let layout = &task.layout(term);
    let programs = [Jit::Never, Jit::AtOnce { memory: None }]
        .map(|jit| Program::new(task.clone(), term, layout.clone(), jit, true));
    let (plain, start) =
        (&mut Interpreted::new(model, layout, estimator), &layout.pack(model, &model.start));
    let estimate = plain.estimate(start).ok().filter(|&it| it < 1 << 48)?;
    let (mut bound, mut expanded) = (estimate, None);
    for _ in 0..8 {
        let mut expected = Found { least_excess: u64::MAX, ..Found::default() };
        let is_over = search(plain, &mut vec![(start.clone(), 0)], bound, &mut expected);
        let [portable, native] = programs.each_ref().map(|program| {
            let look = &mut |expanded: u64, _| (MOST_EXPANDED - expanded).min(7);
            let subtree = DepthFirst { parent: start, state: start, estimate, left: bound, look };
            Runner::derived(program).depth_first(subtree).map(|it| Found {
                expanded: it.expanded,
                generated: it.generated,
                least_excess: it.least_excess,
                met_dead_end: it.met_dead_end,
                path: it.path.map(|it| it.iter().map(|it| (it.0.to_vec(), it.1)).collect()),
            })
        });
        assert_eq!(portable, native, "under {bound}\n{text}");
        let (Some(found), Some(is_over)) = (portable, is_over) else { break };
        assert_eq!(found, expected, "under {bound}\n{text}");
        expanded = Some(found.expanded);
        if is_over || found.least_excess > 1 << 48 {
            break;
        }
        bound += found.least_excess;
    }
    expanded
}

fn check_all(count: u64, generate: impl Fn(u64) -> String, estimator: &Estimator) {
    let deep = Attempts::default();
    for_each_puzzle(count, generate, |_, model, text| {
        let looping = Grounding::with_efforts(model, false, &EFFORTS[3..], 0);
        for grounding in [Grounding::new(model, false), looping] {
            let expanded = compare(model, estimator, grounding.expect(text), text);
            deep.count(expanded.filter(|&it| it > 3));
        }
        true
    });
    deep.require_one_in(20, "a search of several states");
}

#[test]
fn both_back_ends_search_a_subtree_as_a_plain_recursion_does() {
    let own = Estimator { formulas: vec![0], ..Estimator::default() };
    check_all(300, |seed| Generator::new(seed).puzzle(1), &own);
    check_all(100, boards::puzzle, &Estimator::default());
}
