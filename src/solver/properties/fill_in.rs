//! The solvers against the evaluator, which is given every filling in turn.

use fastrand::Rng;

use super::generator::Generator;
use super::hurried;
use crate::model::play::Interpreter;
use crate::model::{self, Model};
use crate::search::Status;
use crate::solver::proof::{Proof, prove_consistent};
use crate::solver::{Outcome, State, on_large_stack, own_estimate};
use crate::source::{Code, Diagnostic};
use crate::{Options, Puzzle};

pub fn seeds(count: u64) -> std::ops::Range<u64> {
    0..std::env::var("SOLVE_SEEDS").map_or(count, |seeds| seeds.parse().unwrap())
}

/// Every state that keeps these slots' codes.
pub fn fillings(model: &Model, known: &[(usize, u64)]) -> Vec<model::State> {
    let mut all = vec![Vec::new()];
    for slot in 0..model.slot_count() {
        let codes: Vec<_> = match known.iter().find(|it| it.0 == slot) {
            Some(given) => vec![given.1],
            None => model.owner(slot).domain.codes().collect(),
        };
        let longer = |before: &Vec<u64>| {
            Vec::from_iter(codes.iter().map(|&it| [&before[..], &[it]].concat()))
        };
        all = all.iter().flat_map(longer).collect();
    }
    all.iter().map(|codes| model.decode(|slot| codes[slot])).collect()
}

/// The cheapest answers and their cost, or the first fault.
pub fn listed(model: &Model) -> Result<(Vec<State>, Option<i64>), Diagnostic> {
    let (mut interpreter, mut answers) = (Interpreter::new(model), Vec::new());
    for state in fillings(model, &Vec::from_iter(model.givens().chain(model.constants()))) {
        if interpreter.is_goal(&state)? {
            let cost = match &model.goal.objective {
                Some(it) => interpreter
                    .evaluate(&it.function, Vec::new(), &state)?
                    .int()
                    .saturating_mul(it.sign()),
                None => 0,
            };
            answers.push((cost, State::of(model, &state)));
        }
    }
    let least = answers.iter().map(|it| it.0).min();
    Ok((answers.into_iter().filter(|it| Some(it.0) == least).map(|it| it.1).collect(), least))
}

/// Asks every question, and gives the outcome of listing, unless the file is rightly refused.
pub fn agrees(text: &str) -> Option<Outcome> {
    let puzzle =
        Puzzle::from_toml("random", text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let (model, _) = on_large_stack(|| puzzle.any_model(&hurried()))
        .unwrap_or_else(|error| panic!("{error:?}\n{text}"));
    let all = puzzle.solve(&Options { list: Some(usize::MAX), ..hurried() });
    let (all, (wanted, cost)) = match (all, on_large_stack(|| listed(&model))) {
        (Ok(all), Ok(wanted)) => (all, wanted),
        (Err(error), Err(_)) if error.diagnostics()[0].kind() != Code::Internal => return None,
        (ours, theirs) => panic!("{:?} against {theirs:?}\n{text}", ours.map(|it| it.answers)),
    };
    let sorted = |states: &[State]| {
        let mut texts: Vec<_> = states.iter().map(|it| format!("{it:?}")).collect();
        texts.sort_unstable();
        texts
    };
    assert_eq!(sorted(&all.answers), sorted(&wanted), "{text}");
    assert_eq!(all.solution_count, Some(wanted.len().to_string()), "{text}");
    let one = puzzle.solve(&Options { unique: true, ..hurried() }).unwrap();
    assert_eq!(
        one.status,
        if wanted.is_empty() { Status::Unsolvable } else { Status::Solved },
        "{text}"
    );
    assert_eq!(one.is_unique, Some(wanted.len() == 1), "{text}");
    assert_eq!(one.cost.map(|it| -it.score()), cost, "{text}");
    assert!(one.answer.iter().chain(&one.answers).all(|it| wanted.contains(it)), "{text}");
    Some(all)
}

/// Requires that a fair share have some answers.
pub fn all_agree(count: u64, generate: impl Fn(u64) -> String) -> Vec<Outcome> {
    let outcomes: Vec<_> = seeds(count)
        .filter_map(|seed| agrees(&format!("# seed {seed}\n{}", generate(seed))))
        .collect();
    assert!(outcomes.iter().filter(|it| it.answer.is_some()).count() as u64 > count / 5);
    outcomes
}

/// Fills each `$` with a small number.
pub fn drawn(random: &mut Rng, forms: &[&str]) -> String {
    let form = random.choice(forms).unwrap();
    form.chars().map(|it| if it == '$' { random.char('0'..='4') } else { it }).collect()
}

#[test]
fn any_expression_has_the_answers_that_the_evaluator_gives() {
    all_agree(400, |seed| Generator::new(seed).fill_in(2 + (seed % 2) as u32));
}

#[test]
fn sums_runs_and_regions_have_the_answers_that_the_evaluator_gives() {
    const CONDITIONS: &[&str] = &[
        "sum(g) == $",
        "sum(g) <= $",
        "sum(g[$ % 2]) == 1",
        "sum(g) + sum(xs) > $ + $",
        "sum(xs) == $ + $",
        "$ * xs[0] - $ * xs[1] + xs[2] + g[0, 0] == $",
        "1$ * xs[0] + 1$$ * xs[1] - 3$ * xs[2] < 2$$",
        "abs(xs[0] - xs[1]) == $",
        "abs(xs[0] - sum(g)) > $",
        "abs(xs[2] - xs[1]) < $",
        "(sum(g) + sum(xs)) % 3 == 1",
        "xs in [[i % 4, i // 2 % 4, (i * i + $) % 4] for i in range(11)]",
        "xs[0] * xs[1] % 3 != $",
        "distinct(xs + [$])",
        "distinct([xs[i] + i for i in range(3)])",
        "distinct(x for x in xs if x != $)",
        "distinct([(xs[i], g[0, i]) for i in range(3)])",
        "len(set(xs)) == $",
        "len(set(xs)) < $",
        "len(set(x for x in xs if x != $)) == 1",
        "sorted(xs) == [$ // 2, $, 3]",
        "set(xs) == {0, $, 3}",
        "set(xs[1:]) <= {$, xs[0]}",
        "all(v in xs for v in [$, 1, 2])",
        "xs[xs[0] % 3] == $",
        "max(xs) - min(xs) == $",
        "runs(g[0] + g[1], 1) == [$]",
        "runs(g[0] + g[1], 0) == [1, $]",
        "runs(g[0], 1) == []",
        "[1, 1] == runs(xs, $)",
        "runs(g[0], 1) == runs(g[1], 1)",
        "len(runs(g[0] + g[1], 1)) == $",
        "connected(on)",
        "connected(on, orthogonal + diagonal)",
        "connected(on, [right, down])",
        "len(reachable((0, 0), on)) == $",
        "distance((0, 0), (1, 2), on) == $",
        "sum(range(xs[0] * 20)) > 1$$",
    ];
    all_agree(150, |seed| {
        let random = &mut Rng::with_seed(seed);
        let conditions = Vec::from_iter((0..random.usize(1..4)).map(|number| {
            let [a, b] = [(); 2].map(|()| drawn(random, CONDITIONS));
            let whole = [
                a.clone(),
                a.clone(),
                format!("not ({a})"),
                format!("{a} or {b}"),
                format!("({a}) == ({b})"),
            ];
            format!("goal.conditions.{number} = '{}'", random.choice(whole).unwrap())
        }));
        format!(
            "state.xs = {{ values = 'range(4)', unknown = '?', start = '{}' }}
            state.g = {{ values = [0, 1], unknown = -1, start = '{}' }}
            define.on = '[p for p in cells(g) if g[p] == 1]'\n{}\n{}",
            drawn(random, &["? ? ?", "? 2 ?", "3 ? 0"]),
            drawn(random, &[".../...", "1../..0", ".1./.0."]),
            drawn(
                random,
                &[
                    "",
                    "",
                    "goal.minimise = '$ * sum(g) - sum(xs)'",
                    "goal.maximise = '1$$1 * xs[0] * xs[1] - 7$$ * sum(g)'"
                ]
            ),
            conditions.join("\n"),
        )
    });
}

#[test]
fn large_numbers_have_the_answers_that_the_evaluator_gives() {
    const NUMBERS: &[&str] = &[
        "a + b",
        "a - 3$ * b",
        "a * b",
        "a * a",
        "a // (b + 1$)",
        "a % (b - 1$)",
        "(b - 9$$) // (abs(a) + 1)",
        "a & (b * 7$)",
        "a ^ b",
        "a | b",
        "a << abs(b)",
        "a >> abs(b)",
        "abs(a - b)",
        "min(a, b * 1$)",
        "max(a, b)",
        "popcount(a)",
        "gcd(a, b)",
        "gcd(a * a, b * a + $)",
        "int(sqrt(a * a + b * b))",
        "(a if b > 0 else -a)",
        "a * 10**13 + b",
        "a * 2**53 // (b + 1$) % 1$$3",
        "[a, b, $][b % 3]",
    ];
    all_agree(40, |seed| {
        let random = &mut Rng::with_seed(seed);
        let [a, b] = [(); 2].map(|()| drawn(random, NUMBERS));
        let test = drawn(random, &["X == Y", "X < Y", "(X) % 5 == $", "distinct([X, Y, $])"]);
        format!(
            "state.a = {{ values = 'range(-500, 600)', unknown = '?', start = '?' }}
            state.b = {{ values = [-3, 0, 5], unknown = '?', start = '?' }}
            goal.when = '(a + 500) & 31 == {} and {}'\n{}",
            seed % 32,
            test.replace('X', &format!("({a})")).replace('Y', &format!("({b})")),
            drawn(
                random,
                &[
                    "",
                    "goal.minimise = 'a * b'",
                    "goal.maximise = 'a - b'",
                    "goal.minimise = 'a // (b | 1)'",
                    "goal.maximise = 'abs(a) * 10**14 - b * b'",
                ]
            ),
        )
    });
}

#[test]
fn exact_covers_have_the_answers_that_the_evaluator_gives() {
    let outcomes = all_agree(90, |seed| {
        let random = &mut Rng::with_seed(seed);
        let mut some = |forms| drawn(random, forms);
        match seed % 3 {
            0 => format!(
                "state.g = {{ values = 'range(3)', unknown = 9, start = '{}' }}
                define.shapes = '{}'
                goal.conditions.more = '{}'
                goal.when = '''all(any(all(g[at + p] == k for p in s) for s in orientations(shapes[k]) for at in cells(g)
                                      if all(inside(g, at + p) for p in s)) for k in range(len(shapes)))'''",
                some(&["999/999", "999/999", "299/999", "999/909"]),
                some(&["[[(0, 0), (0, 1)]] * 3", "[[(0, 0), (0, 1), (1, 0)]] * 2", "[[(0, 0), (0, 1), (1, 0)], [(0, 0), (0, 1)]]", "[[(0, 0), (0, 1), (0, 2)]] * 3"]),
                some(&["true", "true", "g[0, 0] != 1", "g[0, 0] == 0 or g[1, 2] == 1", "g[0, 1] < g[1, 1]"]),
            ),
            1 => format!(
                "state.xs = {{ values = 'range(5)', unknown = 9, start = '{}' }}\ngoal.when = '{} and {}'",
                some(&["9999", "9$99", "9999$"]),
                some(&["distinct(xs)", "distinct(xs[1:])", "count(xs, $) == 1"]),
                some(&["xs[0] != $", "count(xs, $) <= 1", "distinct([xs[0] // 2, xs[1], xs[2] + 1])", "sum(x > $ for x in xs) + (xs[0] == 4) < 2"]),
            ),
            _ => format!(
                "state.g = {{ values = [false, true], unknown = '?', start_from = \"[['?'] * 3] * 3\" }}
                goal.when = 'all(sum(g[r]) {} for r in range(3)) and sum(g[r, $ % 3] for r in range(3)) {}'",
                some(&["== 1", "<= 1"]),
                some(&["== 1", "< 2"]),
            ).replace('$', "1"),
        }
    });
    let covers = outcomes.iter().filter(|it| it.filling.as_ref().unwrap().is_by_exact_cover);
    assert!(covers.count() > outcomes.len() / 3);
}

#[test]
fn an_exact_cover_keeps_the_variables_that_have_no_unknown() {
    const CONDITIONS: &[&str] = &[
        "distinct(xs + [kept])",
        "distinct(xs + fixed)",
        "distinct(xs[1:] + [kept]) and count(xs + fixed, $) <= 1",
        "count(xs + [kept], $) == 1 and distinct(xs)",
        "(xs == [0, 1, 2] and kept == $) or (xs == [2, 1, $] and kept == $)",
        "(xs == [$, 1, 1] and fixed == [1, 3]) or (xs == [3, 3, $] and fixed == [$, 3])",
    ];
    let outcomes = all_agree(90, |seed| {
        let random = &mut Rng::with_seed(seed);
        let state = "state.xs = { values = 'range(5)', unknown = 9, start = '999' }
            state.kept = { values = 'range(5)', start = $ }
            state.fixed = { values = 'range(5)', start = [$, 3] }";
        format!("{}\ngoal.when = '{}'", drawn(random, &[state]), drawn(random, CONDITIONS))
    });
    let covers = outcomes.iter().filter(|it| it.filling.as_ref().unwrap().is_by_exact_cover);
    assert!(covers.count() > outcomes.len() / 3);
}

#[test]
fn a_conflict_is_one_and_none_is_smaller() {
    const CONDITIONS: &[&str] = &[
        "xs[0] < xs[1]",
        "xs[1] < xs[2]",
        "xs[2] <= xs[0]",
        "sum(xs) == $",
        "distinct(xs)",
        "xs[1] != $",
        "xs[0] + xs[2] > $",
    ];
    let explained = seeds(60).filter(|&seed| {
        let random = &mut Rng::with_seed(seed);
        let conditions = Vec::from_iter(
            (0..5).map(|it| format!("goal.conditions.{it} = '{}'", drawn(random, CONDITIONS))),
        );
        let start = drawn(random, &["? ? ?", "$ ? ?", "? $ $"]);
        let text = format!(
            "state.xs = {{ values = 'range(5)', unknown = '?', start = '{start}' }}\n{}",
            conditions.join("\n")
        );
        let Some(conflict) = agrees(&text).unwrap().conflict else { return false };
        let (model, _) = Puzzle::from_toml("random", &text).unwrap().any_model(&hurried()).unwrap();
        // For each filling, a bit for each condition and then for each given that it breaks.
        let broken = Vec::from_iter(fillings(&model, &[]).iter().map(|state| {
            let holds = |it: &model::Condition| {
                Interpreter::new(&model)
                    .evaluate(&it.function, Vec::new(), state)
                    .unwrap()
                    .is_true()
            };
            let conditions = model.goal.conditions.iter().enumerate().filter(|it| !holds(it.1));
            let givens = model.givens().filter(|it| model.encode(state).nth(it.0) != Some(it.1));
            conditions
                .map(|it| it.0)
                .chain(givens.map(|it| 5 + it.0))
                .map(|at| 1u32 << at)
                .sum::<u32>()
        }));
        let conflicts = |set: &u32| broken.iter().all(|it| it & set != 0);
        let places = conflict.givens.iter().map(|it| 5 + it.0[3..4].parse::<u32>().unwrap());
        let ours: u32 = conflict
            .conditions
            .iter()
            .map(|it| it.parse().unwrap())
            .chain(places)
            .map(|at| 1 << at)
            .sum();
        assert!(conflicts(&ours) && conflict.is_smallest, "{conflict:?}\n{text}");
        assert_eq!(
            (0..1 << 8).filter(conflicts).map(u32::count_ones).min(),
            Some(ours.count_ones()),
            "{text}"
        );
        true
    });
    assert!(explained.count() > 20);
}

#[test]
fn a_heuristic_is_proved_only_if_it_is_consistent_and_else_only_doubted_for_a_reason() {
    const MOVES: &[&str] = &[
        "{ for = 'i in range(2)', do = ['xs[i] = xs[i + 1]', 'xs[i + 1] = xs[i]'], cost = $ }",
        "{ rewrite = '{t} 0 -> 0 {t}' }",
        "{ when = 'x < 3', do = 'x += 1', cost = 'xs[0] + $' }",
        "{ when = 'x > 0', do = 'x -= 1', cost = 1.5 }",
        "{ do = 'xs[x % 3] = $ % 3' }",
        "{ do = 'x = xs[x % 3]', cost = 2 }",
        "{ do = 'xs = reversed(xs)', cost = $ }",
    ];
    const ESTIMATES: &[&str] = &[
        "abs(x - 2)",
        "x != 2",
        "xs[0] != 0",
        "sum(xs[i] != i for i in range(3)) // 2",
        "sum(xs[j] < xs[i] for j in range(3) for i in range(j))",
        "(inf if x == 3 else 0)",
        "0.$ * abs(x - 2)",
        "(find(xs, 0) if 0 in xs else 0)",
        "xs[x % 3] != x % 3",
        "2 - x",
        "x - $",
    ];
    let proved = seeds(200).filter(|&seed| {
        let random = &mut Rng::with_seed(seed);
        let ([a, b], [first, second]) = ([(); 2].map(|()| drawn(random, ESTIMATES)), [(); 2].map(|()| drawn(random, MOVES)));
        let own = drawn(random, &["A", "A", "max(A, B)", "min(A, B)", "(A) + (B)"]).replace('A', &a).replace('B', &b);
        let text = format!(
            "state = {{ xs = {{ start = '2 0 1' }}, x = {{ values = 'range(4)', start = 0 }} }}\nmoves = [{first}, {second}]
            goal.when = 'x == 2 and xs == [0, 1, 2]'\nheuristics.own = '({own}) + 0'\n{}",
            drawn(random, &["", "", "avoid.when = 'x == 3'", "normalise.do = 'x = min(x, 2)'"]),
        );
        let checked = Puzzle::from_toml("random", &text).unwrap().with_solver(&hurried(), |_| (), |solver| {
            let proof = prove_consistent(solver, 0, &solver.stop);
            let (mut rules, mut states) = (Interpreter::new(solver.model), vec![solver.model.start.clone()]);
            for at in 0.. {
                let Some(state) = states.get(at).cloned().filter(|_| matches!(proof, Proof::Proved)) else { break };
                let (estimate, mut successors) = (own_estimate(&mut rules, 0, &state)?, Vec::new());
                assert!(estimate == 0 || !rules.is_goal(&state)?, "{text}");
                rules.each_move(&state, &mut |it| (successors.push(it), true).1)?;
                for next in successors {
                    if !rules.is_avoided(&next.state)? {
                        assert!(estimate <= own_estimate(&mut rules, 0, &next.state)?.saturating_add(next.cost), "{text}");
                        states.extend((!states.contains(&next.state)).then_some(next.state));
                    }
                }
            }
            // A doubt is one that the evaluator has borne out.
            assert!(!matches!(proof, Proof::Unsettled) || text.contains("normalise"), "{text}");
            Ok(matches!(proof, Proof::Proved))
        });
        checked.unwrap_or_else(|error| panic!("{error:?}\n{text}"))
    });
    assert!(proved.count() > 30);
}
