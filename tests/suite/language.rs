//! What expressions, statements and boards mean.

use puzzle_solve::{Options, Puzzle};

use crate::common;
use crate::common::{answer, code_of, solve, solve_with};

const STATE: &str = "
    params = { xs = [3, 1, 2], g = 'ab/cd', half = 0.5 }
    define = { 'twice(x)' = 'x + x', len = 'cols(g)' }
    state.n = { start = 0, values = 'range(9)' }
    goal.when = 'true'";

#[test]
fn expressions_mean_what_they_do_in_python() {
    for (expression, expected) in [
        ("-7 // 2, -7 % 2, 7 / 2, -2 ** 2, 2 ** -1, 2 ** 3 ** 2", "-4, 1, 3.5, -4, 0.5, 512"),
        ("1 | 2 ^ 3 & 4, 1 << 2 + 1, ~5, True + true, 0x1F, 1_000", "3, 8, -6, 2, 31, 1000"),
        (
            "1 < 2 < 2, 1 == 1.0, not 1 in xs, 4 not in xs, 6 >> 1 & 1 == 1",
            "false, true, false, true, true",
        ),
        (
            "n > 0 and 1 // n > 0, n == 0 or xs[9] > 0, any(1 // (1 - i) > 0 for i in [0, 1])",
            "false, true, true",
        ),
        (
            "min(xs), max(1, 5, 2), min([], default=7), sum(x for x in xs if x > 1), twice(half)",
            "1, 5, 7, 5, 1",
        ),
        ("argmin(x % 2 for x in xs), argmax(x % 2 for x in xs), find(xs, 2), len", "2, 3, 2, 2"),
        ("min(3, inf), inf * 0, sum([1, inf]), 1 if n > 0 else inf", "3, 0, inf, inf"),
        ("g[1, 0], g[(0, 1)], g[1][1], 'x'", "c, b, d, x"),
        ("find(g, 'd') - (1, 0), (1, 2) * 2", "(0, 1), (2, 4)"),
        ("up, -up, (1, 1), (2, 1)", "up, down, down-right, (2, 1)"),
        ("diagonal[0], knight[0]", "up-left, (-2, -1)"),
        (
            "manhattan((0, 0), (3, 4)), chebyshev((0, 0), (3, 4)), euclidean((0, 0), (3, 4)), popcount(7)",
            "7, 4, 5, 3",
        ),
        (
            "xs + [4], [i * j for i in range(1, 3) for j in range(i)], range(5, 0, -2)",
            "[3, 1, 2, 4], [0, 0, 2], [5, 3, 1]",
        ),
        (
            "xs[1:], xs[:-1], xs[::-1], xs[5:], xs[-9:1], xs[2:0:-1]",
            "[1, 2], [3, 1], [2, 1, 3], [], [3], [2, 1]",
        ),
        (
            "sorted(xs), reversed(xs), [0] * 2, gcd(12, -18, 27) * [1]",
            "[1, 2, 3], [2, 1, 3], [0, 0], [1, 1, 1]",
        ),
        (
            "[i * x for i, x in enumerate(xs)], [a - b for a, b in zip(xs, xs[1:])], [r + c for r, c in cells(g)]",
            "[0, 1, 4], [2, -1], [0, 1, 1, 2]",
        ),
        ("sorted(['b', 'a']), [x for p, x in enumerate(g) if p.col == 1]", "[a, b], [b, d]"),
        (
            "matching([[4, 1], [2, 9]]), matching([[1, inf], [2, inf]]), matching([]), matching([[5, 3, 4]])",
            "3, inf, 0, 3",
        ),
        (
            "reachable((1, 1), [(1, 1), (0, 1), (2, 2)]), reachable((5, 5), cells(g))",
            "[(0, 1), (1, 1)], []",
        ),
        (
            "distance((0, 0), (1, 1), cells(g)), distance((0, 0), (1, 1), cells(g), diagonal), distance((0, 1), (0, 0), cells(g), [right])",
            "2, 1, inf",
        ),
        ("route((0, 0), (1, 1), [(0, 0), (1, 0), (1, 1)]), [-up]", "[down, right], [down]"),
        (
            "xs == [3, 1, 2], g == g, inside(g, (2, 0)), 'a' < 'b', 10**11 in range(10**12)",
            "true, true, false, true, true",
        ),
    ] {
        let outcome = solve(&format!("{STATE}\nreport.it = \"[{expression}]\"")).unwrap();
        assert_eq!(outcome.field("it").unwrap(), format!("[{expected}]"), "{expression}");
    }
}

/// The list `a` after one move from `1 2 3`.
fn after(statements: &str) -> String {
    let text = format!(
        "state = {{ a = {{ start = '1 2 3', values = 'range(9)' }}, done = {{ start = false }} }}
        moves = [{{ do = [{statements}, 'done = true'] }}]
        goal.when = 'done'
        report.a = 'a'"
    );
    solve(&text).map_or_else(|error| code_of(&error), |outcome| outcome.field("a").unwrap())
}

#[test]
fn statements_read_the_old_state_and_write_in_order() {
    assert_eq!(after("'a[0] = a[1]', 'a[1] = a[0]'"), "[2, 1, 3]");
    assert_eq!(after("'a[0] += 1', 'a[0] += a[0]'"), "[3, 2, 3]");
    assert_eq!(after("'a[0] += 1; a[1] += 1'"), "[2, 3, 3]");
    assert_eq!(after("'a[0] += 100', 'a[0] -= 99'"), "[2, 2, 3]");
    assert_eq!(after("'for i in cells(a): if a[i] > 1: a[i] ^= 1'"), "[1, 3, 2]");
    assert_eq!(after("'a = [a[2], a[0], a[1]]'"), "[3, 1, 2]");
    assert_eq!(after("'a = [1, 2]'"), "solve::shape");
    assert_eq!(after("'a[0] = 9'"), "solve::outside_values");
    assert_eq!(after("'a[-1] = 0'"), "solve::out_of_bounds");
}

#[test]
fn statements_may_have_alternatives_and_several_lines() {
    let lines = |text: &str| after(&format!("'''{text}'''"));
    assert_eq!(lines("if a[0] > 1: a[0] = 7; else: a[0] = 8"), "[8, 2, 3]");
    assert_eq!(lines("\n  a[0] = 4\n  if a[0] == 1: a[1] = 5\n  a[2] = 6\n"), "[4, 5, 6]");
    assert_eq!(lines("a[0] = 1\n + 2 if a[1] == 2\n else 5"), "[3, 2, 3]");
    assert_eq!(
        lines(
            "for i, x in enumerate(a):\n  if x == 1:\n    a[i] = 0\n  elif x == 2: a[i] = 4\n  else:\n    a[i] = 5\n    a[i] += 1\na[0] += 7"
        ),
        "[7, 4, 6]"
    );
    assert_eq!(lines("if a[0] == 0:\n  if a[1] == 0: a[2] = 7\nelse: a[2] = 8"), "[1, 2, 8]");
    assert_eq!(lines("a[0] = 1\nif a[0] == 0: a[1] = 0\n    a[2] = 0"), "solve::expression");
    assert_eq!(lines("a[:2] = reversed(a[1:])"), "[3, 2, 3]");
    assert_eq!(lines("a[:2] = a"), "solve::shape");
}

#[test]
fn a_param_may_be_a_list_of_unequal_lists() {
    let text = "params.next.lists = [[1, 2], [], [3], [0, 1, 4], []]
        state.at = { start = 0, values = 'cells(next)' }
        moves = [{ for = 'to in cells(next)', when = 'to in next[at]', do = 'at = to' }]
        goal.state.at = 4";
    let mut puzzle = Puzzle::from_toml("graph", text).unwrap();
    assert_eq!(answer(&solve_with(&puzzle, &Options::default()).unwrap()), "3");
    puzzle.set("next", "[[4], [], [], [], [0, 1]]");
    assert_eq!(answer(&solve_with(&puzzle, &Options::default()).unwrap()), "1");
}

#[test]
fn a_let_is_evaluated_only_where_it_is_used() {
    let moves = "moves = [{ for = 'i in range(5)', let = 'x = xs[i]', when = 'i < 3', do = 'n = x', cost = 'x' }]";
    let outcome = solve(&format!("{}\n{moves}", STATE.replace("'true'", "'n == 2'"))).unwrap();
    assert_eq!(answer(&outcome), "2");
}

#[test]
fn boards_are_read_as_people_draw_them() {
    for (param, expected) in [
        ("'7'", "7"),
        ("'12'", "[1, 2]"),
        ("'10, 2'", "[10, 2]"),
        ("'''\n\n  1 2\n\n  3\t4\n'''", "[[1, 2], [3, 4]]"),
        ("{ board = 'ab', split = 'words' }", "ab"),
        ("{ board = '''\n# #\n#\n''', split = 'chars' }", "[[#,  , #], [#,  ,  ]]"),
        ("{ board = '.1', legend = { '.' = 0 } }", "[0, 1]"),
        ("[[0.5], [1]]", "[[0.5], [1]]"),
    ] {
        let text =
            format!("params.p = {param}\nstate.x.start = 0\ngoal.when = true\nreport.p = 'p'");
        assert_eq!(solve(&text).unwrap().field("p").unwrap(), expected, "{param}");
    }
}

#[test]
fn a_replacement_is_read_in_the_way_of_what_it_replaces() {
    for (file, start, cost) in [
        ("bbwwe.toml", "b b w w _", "5"),
        ("bbwwe.ron", "[\"B\", \"W\", \"E\"]", "1"),
        ("eight.toml", "1,2,3,4,.,5,7,8,6", "2"),
        ("eight.toml", "[[1, 2, 3], [4, 0, 5], [7, 8, 6]]", "2"),
        ("eight.toml", "\u{feff}123\r\n405\r\n\r\n786\r\n", "2"),
        ("grid.toml", "(6, 7)", "2"),
        ("river.toml", "true, false, true", "1"),
    ] {
        let mut puzzle = Puzzle::load(format!("puzzles/{file}")).unwrap();
        let outcome = solve_with(puzzle.set_start(start), &Options::default()).unwrap();
        assert_eq!((answer(&outcome).as_str(), outcome.warnings.len()), (cost, 0), "{start}");
    }
    let mut bridge = Puzzle::load("puzzles/bridge.toml").unwrap();
    assert_eq!(answer(&bridge.set("minutes", "12").solve(&Options::default()).unwrap()), "12");
}

#[test]
fn the_order_of_keys_does_not_matter() {
    for file in
        common::puzzle_files("puzzles").iter().filter(|it| it.extension().unwrap() == "toml")
    {
        let text = std::fs::read_to_string(file).unwrap();
        let mut sorted: serde_json::Value = toml::from_str(&text).unwrap();
        sorted.sort_all_objects();
        let cost = |text: &str| {
            Puzzle::from_toml("p", text).unwrap().solve(&Options::default()).unwrap().cost
        };
        assert_eq!(cost(&toml::to_string(&sorted).unwrap()), cost(&text), "{file:?}");
    }
}

#[test]
fn rules_too_large_to_unroll_still_run_natively() {
    let outcome = solve(
        "state.a = { values = 'range(300)', start_from = '[299 - i for i in range(300)]' }
        state.x = { values = 'range(10**6)', start = 5000 }
        [[moves]]
        for = 'k in range(2, 301)'
        do = 'for i in range(k): a[i] = a[k - 1 - i]'
        [[moves]]
        for = 'i in range(100), j in range(100)'
        when = 'a[0] == 0 and j == 0 and i * 100 == sum(v % 2 for v in range(x))'
        do = 'x = i'
        [goal]
        when = 'x == 25'
        [heuristics]
        own = '0 if a[0] == 0 else 2'",
    );
    assert_eq!(answer(&outcome.unwrap()), "2");
}
