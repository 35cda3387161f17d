//! Lists that grow, cut into slices and joined again, on the back ends and on the plain evaluator.

use fastrand::Rng;

use super::back_ends::compare;
use super::for_each_puzzle;
use crate::strategy::Estimator;
use crate::task::ground::{EFFORTS, Grounding};

/// Each `$` becomes a list, and each `#` a number.
const LISTS: &[&str] = &[
    "$[#:]",
    "$[:#]",
    "$[#:#]",
    "$[::-1]",
    "($ + $)",
    "($ + [# % 3] + $)",
    "($ if # > # else $)",
    "[v for v in $ if v != #]",
    "[(v + 1) % 3 for v in $]",
    "sorted($)",
];
const PLAIN_LISTS: &[&str] =
    &["a", "p[0]", "p[1]", "p[x % 2]", "p[i % 2]", "[0, 1, 2][x:]", "ragged[x]"];
const NUMBERS: &[&str] = &["0", "1", "2", "-1", "-2", "i", "i + 1", "x", "len(a) - i", "len(p[1])"];
const CONDITIONS: &[&str] = &[
    "$ == $",
    "# in $",
    "a == sorted(a) or sorted(p[i % 2]) != p[i % 2]",
    "sorted(a[i:]) == a[x:]",
    "sorted([v for v in a if v != i]) == [v for v in a if v != i]",
    "sorted([x, i, len(a) % 3]) == [0, 1, 1] or sorted($) == [0, 2]",
    "set($) <= set($) and set($) != {0, 1}",
    "len(set([x, i, len(a)])) == 3",
    "len($) > #",
    "len(set($)) == #",
    "len(set($)) <= #",
    "len(set($)) > #",
    "len(a) == 0 or last(a) != #",
    "($ + [0, 0])[x] != #",
    "$[i] != 1",
    "sum($) != #",
    "''.join(str(v) for v in $[:2]) != '12'",
];

fn filled(random: &mut Rng, form: &str, depth: u32) -> String {
    let part = |sign| match sign {
        '#' => format!("({})", random.choice(NUMBERS).unwrap()),
        '$' => {
            let forms = if depth == 0 || random.bool() { PLAIN_LISTS } else { LISTS };
            let form = random.choice(forms).unwrap();
            filled(random, form, depth.saturating_sub(1))
        }
        _ => sign.to_string(),
    };
    form.chars().map(part).collect()
}

fn puzzle(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let moves = ["a = $[:4]", "p[0] = $[-3:]; x = (x + 1) % 3", "p[1] = $; a = $"].map(|effect| {
        let condition = random.choice(CONDITIONS).unwrap();
        let (when, effect) = (filled(random, condition, 1), filled(random, effect, 2));
        format!("{{ for = 'i in range(3)', when = \"{when}\", do = \"{effect}\" }}")
    });
    format!(
        "\nparams.ragged.lists = [[1], [], [2, 0]]
        state.a = {{ values = 'range(3)', capacity = 4, start = [2, 0, 1] }}
        state.p = {{ values = 'range(3)', capacity = 3, start_from = '[[1, 1], [2]]' }}
        state.x = {{ values = 'range(3)', start = 1 }}
        moves = [{}]
        goal.when = 'len(set(a)) == 1 and len(set(p[0] + p[1])) < 2'",
        moves.join(", ")
    )
}

#[test]
fn slices_and_joins_give_the_evaluators_successors_and_faults() {
    for_each_puzzle(150, puzzle, |_, model, text| {
        let blind = Estimator::default();
        let unrolled = compare(model, &blind, Grounding::new(model, false).expect(text), text);
        if let Ok(looping) = Grounding::with_efforts(model, false, &EFFORTS[3..], 0) {
            assert_eq!(unrolled, compare(model, &blind, looping, text));
        }
        unrolled > 3
    });
}
