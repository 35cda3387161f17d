//! Sets, maps, strings, tuples and graphs, and moves that depend on the state.

use puzzle_solve::{Options, Outcome, Puzzle};

use crate::common::{answer, code_of, run, solve, solve_with};

const PARAMS: &str = "
    params.g = 'ab/cd'
    params.energy = { A = 1, B = 10 }
    params.roads = { Ash = { Elm = 7, Oak = 2 }, Oak = { Elm = 3 }, Elm = {} }
    params.next.lists = [[1, 2], [], [3], [0]]
    params.pairs = { a = [['b', 4], ['c', 1]], c = [['b', 1]] }
    params.lower = 'xy'
    params.column = { board = 'cat/horse', split = 'words' }
    state.n = { start = 0, values = 'range(9)' }
    goal.when = 'true'";

/// The value as it prints, or the code of the error.
fn value(expression: &str) -> String {
    let outcome = solve(&format!("{PARAMS}\nreport.it = {expression:?}"));
    outcome.map_or_else(|error| code_of(&error), |it| it.report[0].1.to_string())
}

fn names(outcome: &Outcome) -> String {
    outcome.steps.iter().map(|step| step.name.as_str()).collect::<Vec<_>>().join(", ")
}

#[test]
fn what_python_lacks_has_its_documented_value() {
    for (expression, expected) in [
        ("energy", "{A: 1, B: 10}"),
        ("(energy['B'], 'C' in energy, 'Q'.lower(), count(g, 'a'))", "(10, false, q, 1)"),
        (
            "(['c', 'd'] in g, ['a', 'b'] in ['ba', 'ab', 'abc'], find(g, ['c', 'd']))",
            "(true, true, 1)",
        ),
        (
            "[list('cat') in column, 'c' + 'at' in column, 'c' + 'd' in g, 'd' + 'c' in g]",
            "[true, true, true, false]",
        ),
        ("[b for a, b in g]", "[b, d]"),
        (
            "[distance('Ash', 'Elm', roads), distance('Elm', 'Ash', roads), distance(2, 1, next)]",
            "[5, inf, 3]",
        ),
        (
            "[route('Ash', 'Elm', roads), reachable('Oak', roads), route('a', 'b', pairs)]",
            "[[Oak, Elm], [Oak, Elm], [c, b]]",
        ),
        ("distance(0, 1, [[(1, 9), (2, 1)], [], [(1, 2)]])", "3"),
        // Which of two equal ways is given must stay as it is, for saved solutions to replay.
        ("route(0, 3, [[(2, 2), (1, 2)], [(3, 2)], [(3, 2)], []])", "[1, 3]"),
        ("route(0, 3, [[(1, 2), (2, 2)], [(3, 2)], [(3, 2)], []])", "[1, 3]"),
        ("route(0, 3, [[(1, 3), (2, 2)], [(3, 1)], [(3, 2)], []])", "[2, 3]"),
        ("route(0, 3, [[(2, 2)], [(3, 1)], [(1, 0), (3, 1)], []])", "[2, 3]"),
        (
            "[9 - distance(0, 3, next), 9 - distance(1, 0, next), 2**60 + 1 - distance(0, 0, next)]",
            "[7, -inf, 1152921504606846977]",
        ),
        ("[10, 20, 30][4 - distance(0, 3, next)]", "30"),
        ("[rotated(g), reflected(g)]", "[[[c, a], [d, b]], [[b, a], [d, c]]]"),
        ("rotated([[1, 2, 3], [4, 5, 6]])", "[[4, 1], [5, 2], [6, 3]]"),
        ("rotations([(5, 5), (5, 6)])", "[[(0, 0), (0, 1)], [(0, 0), (1, 0)]]"),
        (
            "[len(orientations(s)) for s in [{(0, 0)}, {(0, 0), (0, 1), (1, 1), (1, 2)}, {(0, 0), (1, 0), (2, 0), (2, 1)}]]",
            "[1, 4, 8]",
        ),
        ("[runs([1, 1, 0, 1], 1), runs('abba', 'b'), runs([0], 1)]", "[[2, 1], [2], []]"),
        ("[distinct(g), distinct([1, 2, 1]), distinct([])]", "[true, false, true]"),
        (
            "[connected(cells(g)), connected([(0, 0), (1, 1)]), connected({(0, 0), (1, 1)}, diagonal)]",
            "[true, false, true]",
        ),
    ] {
        assert_eq!(value(expression), expected, "{expression}");
    }
}

#[test]
fn mistakes_are_named() {
    for (expression, code) in [
        ("energy['C']", "nothing_found"),
        ("energy[1]", "type"),
        ("{1, 2}[0]", "type"),
        ("{1} | 2", "type"),
        ("{0.5}", "type"),
        ("(1, 2, 3)[3]", "out_of_bounds"),
        ("(1, [2], 3)", "type"),
        ("[a for a, b in [(1, 2, 3)]]", "type"),
        ("[a for a, b in next]", "shape"),
        ("ord('ab')", "wrong_value"),
        ("distance('Ash', 'Yew', roads)", "nothing_found"),
        ("distance(0, 1, [[2], []])", "out_of_bounds"),
        ("distance('A', 'B', energy)", "type"),
        ("distance(0, 1, [[(1, -1)], []])", "arithmetic"),
        ("[1][0 - distance(1, 0, next)]", "arithmetic"),
    ] {
        assert_eq!(value(expression), format!("solve::{code}"), "{expression}");
    }
}

const KEYS: &str = r#"
    define.needs = "{'a': {'c'}, 'b': {'a', 'c'}, 'c': set()}"
    state.held = { values = "needs", start_from = "set()" }
    moves = [{ for = "key in set(needs) - held", when = "needs[key] <= held", do = "held |= {key}" }]
    goal.when = "len(held) == 3""#;

#[test]
fn a_variable_may_hold_a_set() {
    let mut puzzle = Puzzle::from_toml("keys", KEYS).unwrap();
    let outcome = solve_with(&puzzle, &Options::default()).unwrap();
    assert_eq!(names(&outcome), "move 1 (key = c), move 1 (key = a), move 1 (key = b)");
    assert_eq!(outcome.steps[1].state.get("held").unwrap().to_string(), "{a, c}");
    assert_eq!(
        answer(&solve_with(puzzle.set("held", "{'a', 'c'}"), &Options::default()).unwrap()),
        "1"
    );
    let stray = solve(&KEYS.replace("{key}", "{key.upper()}")).unwrap_err();
    assert_eq!(code_of(&stray), "solve::outside_values");
}

#[test]
fn sets_may_be_wide_and_in_lists() {
    let outcome = solve(
        "state.sides = { values = 'range(150)', start_from = '[{3, 77, 149}, set()]' }
        moves = [{ for = 'x in sides[0]', name = '{x}', cost = 'x * len(sides[0])', do = 'sides[0] -= {x}; sides[1] |= {x}' }]
        goal.when = 'sides[1] >= {3, 77, 149}'
        report.sides = 'sides'",
    );
    let outcome = outcome.unwrap();
    assert_eq!(
        (&*names(&outcome), &*outcome.field("sides").unwrap()),
        ("3, 77, 149", "[{}, {3, 77, 149}]")
    );
}

#[test]
fn a_variable_may_hold_a_tuple_or_a_word() {
    let cube = solve(
        "state.at = { values = '[(x, y, z) for x in range(3) for y in range(3) for z in range(3)]', start_from = '(0, 0, 0)' }
        moves = [{ for = 'a, b, c in [(1, 0, 0), (0, 1, 1)]', let = 'x, y, z = at', when = 'x + a < 3 and y + b < 3', do = 'at = (x + a, y + b, z + c)' }]
        goal.when = 'at == (2, 1, 1)'",
    );
    assert_eq!(answer(&cube.unwrap()), "3");
    let ladder = solve(
        r#"params.words = "at cat cart car bar bare care scare a tar"
        state.word = { values = "words", start = "at" }
        goal.state.word = "bar"
        [[moves]]
        for = "i in range(len(word) + 1), c in ['', 'a', 'b', 'c', 'r', 't'], cut in [0, 1]"
        let = "new = word[:i] + c + word[i + cut:]"
        when = "new in words"
        do = "word = new"
        name = "{new}""#,
    );
    assert_eq!(names(&ladder.unwrap()), "cat, car, bar");
}

#[test]
fn a_for_that_reads_the_state_has_the_moves_that_a_when_would_choose() {
    let mut random = fastrand::Rng::with_seed(7);
    for nodes in [4, 9, 60] {
        // One node leads nearly everywhere, and the others to few.
        let lists = Vec::from_iter((0..nodes).map(|node| {
            let degree = if node == 1 { nodes - 2 } else { random.usize(..4) };
            random.choose_multiple(0..nodes, degree)
        }));
        let counts =
            ["for = 'v in doors[here]'", "for = 'v in cells(doors)'\nwhen = 'v in doors[here]'"]
                .map(|keys| {
                    let text = format!(
                        "params.doors.lists = {lists:?}
                state.here = {{ values = 'cells(doors)', start = 1 }}
                state.steps = {{ values = 'range(3)', start = 0 }}
                goal.when = 'false'
                [[moves]]\n{keys}\ndo = 'here = v; steps = (steps + v) % 3'"
                    );
                    let stats = solve(&text).unwrap().stats;
                    (stats.expanded, stats.distinct)
                });
        assert_eq!(counts[0], counts[1]);
        assert!(counts[0].0 > 1);
    }
}

#[test]
fn a_fault_in_such_a_for_is_met_and_an_endless_one_refused() {
    let with = |list: &str, values: &str| {
        let text = format!(
            "state.n = {{ values = '{values}', start = 0 }}\ngoal.when = 'false'
            moves = [{{ for = 'v in {list}', do = 'n = v' }}]"
        );
        code_of(&solve(&text).unwrap_err())
    };
    assert_eq!(with("[[1], [2]][n]", "range(3)"), "solve::out_of_bounds");
    assert_eq!(with("range(n)", "range(10**12)"), "solve::not_constant");
}

#[test]
fn a_table_of_distances_is_worked_out_once() {
    let vault =
        run("tests/data/vault-keys-table.toml --start @tests/data/vault-81.txt --print cost");
    assert_eq!(vault.stdout, "5072\n", "{}", vault.stderr);
}

#[test]
fn an_integer_less_a_distance_can_be_stored_and_scored() {
    let valves = run("tests/data/valves.toml --print score");
    assert_eq!(valves.stdout, "2533\n", "{}", valves.stderr);
}
