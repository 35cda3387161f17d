//! Bytecode and machine code, each against the plain evaluator.

use std::collections::{HashSet, VecDeque};

use super::generator::Generator;
use super::{Packed, for_each_puzzle};
use crate::backend::{Jit, Program, Runner};
use crate::model::Model;
use crate::model::play::describe;
use crate::search::space::{NOT_ESTIMATED, Space, Successors};
use crate::solver::interpreted::Interpreted;
use crate::solver::solver::with_estimate;
use crate::strategy::Estimator;
use crate::task::ground::{EFFORTS, Grounding};

/// Each successor's operator, cost and state.
fn moves(successors: &Successors, width: usize) -> Vec<(usize, u64, Packed)> {
    let each = successors.operators(width).zip(successors.records(width));
    each.map(|(operator, (cost, _, state))| (operator, cost, state.to_vec())).collect()
}

/// Walks the reachable states, and says how many it compared.
pub fn compare(model: &Model, estimator: &Estimator, grounding: Grounding, text: &str) -> usize {
    let (task, estimate) = with_estimate(grounding, model, estimator).expect(text);
    let (layout, width) = (&task.layout(estimate), task.layout(estimate).width());
    let programs = [Jit::Never, Jit::AtOnce { memory: None }]
        .map(|jit| Program::new(task.clone(), estimate, layout.clone(), jit, false));
    assert_eq!(programs.each_ref().map(Program::is_native), [false, true], "{text}");
    // With no evaluator behind it, a back end that bails out gives an error.
    let mut runners = programs.each_ref().map(Runner::derived);
    let mut plain = Interpreted::new(model, layout, estimator);
    let start = layout.pack(model, &model.start);
    let (mut seen, mut waiting) = (HashSet::from([start.clone()]), VecDeque::from([start]));
    let (mut found, mut expected) = (Successors::default(), Successors::default());
    while let Some(state) = waiting.pop_front().filter(|_| seen.len() < 150) {
        let (is_goal, estimate) = (plain.is_goal(&state).ok(), plain.estimate(&state).ok());
        let result = plain.expand(&state, 0, &mut expected);
        for (runner, name) in runners.iter_mut().zip(["bytecode", "machine code"]) {
            let at =
                || format!("{name} in {}\n{text}", describe(model, &layout.unpack(model, &state)));
            assert_eq!(runner.is_goal(&state).ok(), is_goal, "goal of {}", at());
            assert_eq!(runner.estimate(&state).ok(), estimate, "estimate of {}", at());
            let expands = runner.expand(&state, estimate.unwrap_or(0), &mut found).is_ok();
            assert_eq!(expands, result.is_ok(), "{result:?}, and {}", at());
            if expands {
                assert_eq!(moves(&found, width), moves(&expected, width), "successors of {}", at());
                for (_, handed_on, next) in found.records(width).filter(|it| it.1 != NOT_ESTIMATED)
                {
                    assert_eq!(
                        Some(handed_on),
                        plain.estimate(next).ok(),
                        "next estimate of {}",
                        at()
                    );
                }
            }
        }
        // The moves before a fault still lead somewhere worth comparing.
        let next = expected.records(width).map(|record| record.2.to_vec());
        waiting.extend(next.filter(|next| seen.insert(next.clone())));
    }
    seen.len()
}

#[test]
fn both_back_ends_give_the_evaluators_operators_successors_costs_and_faults() {
    let own = Estimator { formulas: vec![0], ..Estimator::default() };
    for depth in [1, 2, 3] {
        for_each_puzzle(
            120,
            |seed| Generator::new(seed).puzzle(depth),
            |_, model, text| {
                let unrolled =
                    compare(model, &own, Grounding::new(model, false).expect(text), text);
                let looping = Grounding::with_efforts(model, false, &EFFORTS[3..], 0).expect(text);
                assert_eq!(unrolled, compare(model, &own, looping, text));
                unrolled > 3
            },
        );
    }
}
