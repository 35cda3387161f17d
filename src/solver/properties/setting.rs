//! What is called certain, forced or unique, against every filling.

use fastrand::Rng;

use super::fill_in::{agrees, all_agree, drawn, fillings, listed, seeds};
use super::hurried;
use crate::model::play::Interpreter;
use crate::solver::{Deduction, State, Value, on_large_stack};
use crate::{Options, Puzzle};

/// Each place of a state with its value.
fn places(puzzle: &Puzzle, state: &State) -> Vec<(String, Value)> {
    let (model, _) = puzzle.any_model(&hurried()).unwrap();
    let variables = model.variables.iter().zip(state.iter());
    Vec::from_iter(variables.flat_map(|(variable, (_, value))| {
        value.rows().concat().into_iter().enumerate().map(|(at, it)| (variable.cell_name(at), it))
    }))
}

/// Each condition by itself, negated, or beside another.
fn goal(random: &mut Rng, conditions: &[&str]) -> String {
    String::from_iter((0..random.usize(1..4)).map(|number| {
        let [a, b] = [(); 2].map(|()| drawn(random, conditions));
        let forms = [a.clone(), a.clone(), a.clone(), format!("not ({a})"), format!("{a} or {b}")];
        format!("goal.conditions.{number} = '{}'\n", random.choice(forms).unwrap())
    }))
}

const ON_CELLS: &[&str] = &[
    "connected(on)",
    "len(reachable((0, 0), on)) == $",
    "len(reachable((1, 1), on)) > $",
    "len(reachable((2, 1), on)) + sum(g) == $ + $",
    "(2, 2) in reachable((0, $ % 3), on)",
    "(0, 2) not in reachable((2, 0), on)",
    "all(len(reachable(p, on)) <= $ for p in on)",
    "all(len(reachable(p, [q for q in cells(g) if g[q] == g[p]])) > $ % 3 for p in cells(g))",
    "all(sum(q.row == 0 for q in reachable(p, on)) == 1 for p in on)",
    "len(groups(on)) == $",
    "len(groups(g)) == $",
    "len(reachable((0, 0), {p: [q for q in neighbours(g, p) if g[p] != g[q]] for p in cells(g)})) > $",
    "all(sum(line) == $ % 3 for line in lines(g))",
    "all(sum(square) < 3 for square in windows(g, 2))",
    "sum(blocks(g, 2)[$ % 4]) == prod(column(g, 1))",
    "len(ray(g, (0, 0), (1, 1), 1)) + len(ray(g, (2, 0), right, 0)) == $",
    "implies(g[0, 0] == 1, g[2, 2] == 0)",
    "sum(g) == $",
];

fn on_cells(random: &mut Rng) -> String {
    let start = drawn(random, &[".../.../...", "1../.../..0", ".1./.0./..1"]);
    format!(
        "state.g = {{ values = [0, 1], unknown = -1, start = '{start}' }}
        define.on = '[p for p in cells(g) if g[p] == 1]'\n{}",
        goal(random, ON_CELLS)
    )
}

fn on_edges(random: &mut Rng) -> String {
    const CONDITIONS: &[&str] = &[
        "loop(line)",
        "path((0, 0), (1, $ % 3), line)",
        "path((0, line[edge((0, 1), (0, 0))]), (0, 1), line)",
        "connected(line)",
        "connected(cells(map), line)",
        "connected([p for p in cells(map) if p.col < 2], line)",
        "len(reachable((1, 1), line)) == $",
        "(1, 2) in reachable((0, 0), line)",
        "sum(line[e] for e in sides((0, $ % 2))) == $",
        "sum(line.values()) > $",
        "loop([(a.col + 3 * a.row, b.col + 3 * b.row) for a, b in line if line[(a, b)] == 0])",
    ];
    format!(
        "params.map = '.../...'\nstate.line = {{ keys = 'edges(map)', values = [0, 1] }}\n{}",
        goal(random, CONDITIONS)
    )
}

fn on_numbers(random: &mut Rng) -> String {
    const CONDITIONS: &[&str] = &[
        "xs[0] < xs[1]",
        "xs[1] + $ <= xs[2]",
        "sum(xs) == $ + $ + $",
        "2 * xs[0] - 3 * xs[3] == $ - 2",
        "xs[2] != xs[3] + 1",
        "distinct([xs[1] - xs[0], xs[2] - xs[1], xs[3] - xs[0], $])",
    ];
    let conditions = (0..random.usize(1..4))
        .map(|it| format!("goal.conditions.{it} = '{}'\n", drawn(random, CONDITIONS)));
    let conditions = String::from_iter(conditions);
    let start = drawn(random, &["? ? ? ?", "? $ ? ?"]);
    format!(
        "state.xs = {{ values = 'range(5)', unknown = '?', start = '{start}' }}\ngoal.conditions.9 = 'distinct(xs)'\n{conditions}"
    )
}

#[test]
fn components_and_lines_have_the_answers_that_the_evaluator_gives() {
    all_agree(120, |seed| on_cells(&mut Rng::with_seed(seed)));
    all_agree(120, |seed| on_edges(&mut Rng::with_seed(seed)));
}

#[test]
fn a_search_over_values_finds_the_answers_that_the_evaluator_gives() {
    use crate::constraints::Budget;
    use crate::constraints::backtracking::{Backtracking, Progress};
    let searched = seeds(150).filter(|&seed| {
        let random = &mut Rng::with_seed(seed);
        let objective = drawn(
            random,
            &["", "goal.minimise = 'xs[3] - $ * xs[0]'", "goal.maximise = 'xs[2] + 2 * xs[1] + $'"],
        );
        let text = on_numbers(random) + &objective;
        let all = agrees(&text).unwrap();
        let (model, _) = Puzzle::from_toml("random", &text).unwrap().any_model(&hurried()).unwrap();
        let budget = Budget::new(&model.stop, hurried().schedule, &|_| ());
        let Ok(crate::fill_in::Problem { system: Some(system), .. }) =
            crate::fill_in::Problem::new(&model, &budget)
        else {
            return false;
        };
        let (mut search, mut found) = (Backtracking::new(&system, model.givens()), Vec::new());
        all.cost.iter().for_each(|it| search.limit_cost(-it.score()));
        while let Progress::Found(codes) = search.run(&mut u64::MAX.clone(), &budget).unwrap() {
            found.push(State::of(&model, &model.decode(|slot| codes[slot])));
        }
        // A restart may meet an answer again.
        assert!(
            all.answers.iter().all(|it| found.contains(it))
                && found.iter().all(|it| all.answers.contains(it)),
            "{text}"
        );
        true
    });
    assert!(searched.count() > 75);
}

#[test]
fn what_is_certain_or_forced_is_so_in_every_answer() {
    let mut checked_steps = 0;
    for seed in seeds(150) {
        let text = [on_cells, on_edges, on_numbers][seed as usize % 3](&mut Rng::with_seed(seed));
        let puzzle = Puzzle::from_toml("random", &text).unwrap();
        let outcome = puzzle.solve(&Options { certain: true, steps: true, ..hurried() }).unwrap();
        let (Some(certain), Some(reasoning)) = (&outcome.certain, &outcome.reasoning) else {
            continue;
        };
        let (model, _) = puzzle.any_model(&hurried()).unwrap();
        let answers = Vec::from_iter(
            on_large_stack(|| listed(&model)).unwrap().0.iter().map(|it| places(&puzzle, it)),
        );
        for (at, own) in places(&puzzle, certain).iter().enumerate() {
            let is_agreed = answers.iter().all(|it| it[at] == answers[0][at]);
            assert_eq!(*own == answers[0][at], is_agreed, "{own:?}\n{text}");
        }
        assert_eq!(
            reasoning.steps.last().map_or(&outcome.start, |it| &it.state),
            certain,
            "{text}"
        );
        for step in &reasoning.steps {
            let holds = |answer: &Vec<_>| {
                step.filled.iter().chain(&step.clues).all(|it| answer.contains(it))
                    && !step.ruled_out.iter().any(|it| answer.contains(it))
            };
            assert!(answers.iter().all(holds), "{step:?}\n{text}");
        }
        // With two values to a cell nothing is crossed off unseen, so a step's own grounds must be enough.
        for step in reasoning.steps.iter().filter(|_| seed % 3 < 2) {
            assert!(is_forced(&puzzle, step), "{step:?}\n{text}");
            checked_steps += 1;
        }
    }
    assert!(checked_steps > 30, "{checked_steps}");
}

/// Whether every filling that has a step's clues, and meets the whole of its conditions, has what it fills in.
fn is_forced(puzzle: &Puzzle, step: &Deduction) -> bool {
    let (model, _) = puzzle.any_model(&hurried()).unwrap();
    let has = |state: &crate::model::State, (place, value): &(String, Value)| {
        let position =
            (0..model.slot_count()).find(|&it| model.variables[0].cell_name(it) == *place);
        Value::Int(state[0].as_seq().get(position.unwrap()).int()) == *value
    };
    let is_used = |it: &&crate::model::Condition| {
        step.reasons.iter().any(|own| Some(&own.name) == it.name.as_ref())
    };
    fillings(&model, &[]).iter().filter(|it| step.clues.iter().all(|clue| has(it, clue))).all(
        |state| {
            let mut conditions = model.goal.conditions.iter().filter(is_used);
            let meets = conditions.all(|it| {
                Interpreter::new(&model)
                    .evaluate(&it.function, Vec::new(), state)
                    .unwrap()
                    .is_true()
            });
            !meets || step.filled.iter().all(|it| has(state, it))
        },
    )
}

#[test]
fn a_generated_puzzle_has_one_answer_among_all_fillings() {
    const CLUES: &[&str] = &[
        "sum(g[q] for q in neighbours(g, p)) == clues[p]",
        "len(reachable(p, on)) == clues[p]",
        "sum(len(ray(g, p, d, 1)) for d in orthogonal) + g[p] == clues[p]",
    ];
    let made = seeds(24).map(|seed| {
        let random = &mut Rng::with_seed(seed);
        let text = format!(
            "params.clues = {{ board = '.../.../...', legend = {{ '.' = -1 }} }}
            state.g = {{ keys = 'cells(clues)', values = [0, 1] }}
            define.on = '[p for p in cells(g) if g[p] == 1]'
            goal.conditions.clue = 'all({} for p in cells(clues) if clues[p] >= 0)'
            goal.conditions.more = '{}'\n[generate]\n{}\n{}",
            drawn(random, CLUES),
            drawn(random, &["true", "connected(on)", "sum(g) > $"]),
            drawn(random, &["", "vary = 'clues'\nvalues = 'range(5)'\nblank = '.'"]),
            drawn(random, &["", "symmetry = 'turn'", "grade = 'easy'"]),
        );
        let puzzle = Puzzle::from_toml("random", &text).unwrap();
        let designs = puzzle.generate_givens(2, seed, &hurried(), |_| ()).unwrap().designs;
        for design in &designs {
            let (model, _) = puzzle.with_settings(&design.settings).any_model(&hurried()).unwrap();
            assert_eq!(
                on_large_stack(|| listed(&model)).unwrap().0,
                std::slice::from_ref(&design.answer),
                "{text}"
            );
        }
        designs.len()
    });
    assert!(made.sum::<usize>() > 36);
}
