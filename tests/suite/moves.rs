//! `slide`, `cycles`, runs in rewrites, `[normalise]` and `[maximise]`.

use puzzle_solve::{Algorithm, Options, Outcome, Puzzle};

use crate::common::{answer, code_of, run, solve, solve_with};

fn names(outcome: &Outcome) -> String {
    outcome.steps.iter().map(|step| step.name.as_str()).collect::<Vec<_>>().join(", ")
}

fn sliding(start: &str, goal: &str, keys: &str) -> Outcome {
    solve(&format!(
        "state.b = {{ start = '{start}', blank = '.' }}\ngoal.state.b = '{goal}'\n[[moves]]\n{keys}"
    ))
    .unwrap()
}

#[test]
fn a_slide_counts_steps_runs_or_paths() {
    let moves = |keys: &str| {
        names(&sliding("A../##./...", "???/???/A??", &format!("walls = ['#']\n{keys}")))
    };
    assert_eq!(moves("slide = 'step'"), "A right, A right, A down, A down, A left, A left");
    assert_eq!(moves("slide = 'run'"), "A right 2, A down 2, A left 2");
    assert_eq!(
        moves("slide = 'path'\nname = '{piece} from {at} to {to} in {steps}'"),
        "A from (0, 0) to (2, 0) in 6"
    );
    assert_eq!(
        names(&sliding("AA.B..", "??AA??", "slide = 'run'\ncost = 'steps + 1'")),
        "B right 1, A right 2"
    );
}

#[test]
fn a_piece_is_rigid_and_keeps_to_its_axis() {
    assert_eq!(answer(&sliding("AA/..", "??/AA", "slide = 'step'")), "1");
    assert_eq!(answer(&sliding("AA/..", "??/AA", "slide = 'step'\naxis = 'long'")), "unsolvable");
    assert_eq!(
        answer(&sliding("A.../AA../.B..", "????/???A/??AA", "slide = 'step'")),
        "unsolvable"
    );
    assert_eq!(
        answer(&sliding("A../AAB/...", "???/?A?/?AA", "slide = 'path'\npieces = ['A']")),
        "1"
    );
}

#[test]
fn a_piece_with_a_gap_runs_through_its_own_cells_but_not_through_what_is_in_the_gap() {
    let keys = "slide = 'run'\nwalls = ['#']";
    assert_eq!(names(&sliding("A.A...#", "???A?A?", keys)), "A right 3");
    assert_eq!(answer(&sliding("A#A....", "???A?A?", keys)), "unsolvable");
    assert_eq!(names(&sliding("A.BA.../##.####", "??A??A?/???????", keys)), "B down 1, A right 2");
}

#[test]
fn interchangeable_pieces_make_fewer_states_and_keep_their_names() {
    for kind in ["step", "run", "path"] {
        let [apart, alike] = [false, true].map(|it| {
            sliding(
                "AAZY/AAX./WV..",
                "????/??AA/??AA",
                &format!("slide = '{kind}'\ninterchangeable = {it}"),
            )
        });
        assert!(
            alike.cost.is_some()
                && alike.cost == apart.cost
                && alike.stats.distinct < apart.stats.distinct,
            "{kind}"
        );
        assert_eq!(alike.start, apart.start);
        let mut before = alike.start.get("b").unwrap().to_string();
        for step in &alike.steps {
            let after = step.state.get("b").unwrap().to_string();
            assert_eq!(before.replace(&step.name[..1], "."), after.replace(&step.name[..1], "."));
            before = after;
        }
    }
    let swapped =
        |it| answer(&sliding("AB/..", "BA/??", &format!("slide = 'step'\ninterchangeable = {it}")));
    assert_eq!(swapped(true), swapped(false));
}

#[test]
fn klotski_takes_its_known_numbers_of_moves() {
    assert_eq!(run("puzzles/klotski.toml --print cost").stdout, "116\n");
    assert_eq!(run("puzzles/klotski-paths.toml --print cost").stdout, "81\n");
}

#[test]
fn cycles_come_with_their_powers() {
    let turn = |goal: &str, keys: &str| {
        names(&solve(&format!("state.r.start = 'abcde'\ngoal.state.r = '{goal}'\n[[moves]]\nname = 'T'\ncycles = '(0 1 2 3 4)'\n{keys}")).unwrap())
    };
    assert_eq!(turn("eabcd", ""), "T");
    assert_eq!(turn("bcdea", ""), "T, T, T, T");
    assert_eq!(turn("cdeab", "inverse = true"), "T', T'");
    assert_eq!(turn("cdeab", "powers = true"), "T2'");
    assert_eq!(turn("deabc", "powers = true\ncost = 'power ** 2'"), "T, T");
}

#[test]
fn a_scramble_starts_from_the_goal() {
    let undone = |puzzle: &str, moves: &str, field: &str| {
        run(&format!("puzzles/{puzzle}.toml --scramble \"{moves}\" --print {field}")).stdout
    };
    assert_eq!(undone("cube", "R U2 F'", "turns"), "F U2 R'\n");
    assert_eq!(undone("cube", " r, u2, f’", "turns"), "F U2 R'\n");
    assert_eq!(undone("cube", &"R U R' U' ".repeat(6), "cost"), "0\n");
    assert_eq!(undone("pancakes", "flip 3 flip 8", "cost"), "2\n");
}

#[test]
fn a_run_in_a_rewrite_has_any_length() {
    assert_eq!(
        run("puzzles/bbwwe-long-jumps.toml --set longest=2 --start BBBWWWE --print cost").stdout,
        "14\n"
    );
    let pushing = "state.r.start = '@BB..'\ngoal.state.r = '..@BB'
        moves = [{ for = 'k in range(3)', rewrite = '@ B{k} . -> . @ B{k}', name = '{k} {dir}' }]";
    assert_eq!(names(&solve(pushing).unwrap()), "2 right, 2 right");
}

#[test]
fn normalising_is_part_of_every_move_unless_it_is_not_shown() {
    let counters = |keys: &str| {
        solve(&format!(
            "state.xs = {{ start = '2 0 0', values = 'range(4)' }}
            moves = [{{ for = 'i in cells(xs)', when = 'xs[i] < 3', do = 'xs[i] += 1' }}]
            {keys}"
        ))
    };
    let (all, sort) = ("goal.when = 'sum(xs) == 9'", "normalise.do = 'xs = sorted(xs)'");
    let [plain, shown, unshown] = [
        all.to_owned(),
        format!("{all}\n{sort}"),
        format!("{all}\n{sort}\nnormalise.show = false"),
    ]
    .map(|it| counters(&it).unwrap());
    assert!(
        plain.cost == shown.cost
            && plain.cost == unshown.cost
            && unshown.stats.distinct < plain.stats.distinct
    );
    assert_eq!(
        [&shown, &unshown].map(|it| it.start.get("xs").unwrap().to_string()),
        ["[0, 0, 2]", "[2, 0, 0]"]
    );
    let wrong = counters(&format!("goal.state.xs = '0 1 2'\n{sort}\nnormalise.show = false"));
    assert_eq!(code_of(&wrong.unwrap_err()), "solve::normalise");
}

#[test]
fn a_score_is_maximised_over_solutions_of_any_length() {
    let text = "params = { gain = [-1, 5, -2, 4, -9, 3], most = 6 }
        state.at = { start = 0, values = 'range(7)' }
        maximise.moves = 'most'
        moves = [{ when = 'at < 6', do = 'at += 1', score = 'gain[at]' }]
        goal.when = 'at > 0'
        heuristics.gains = 'sum(max(it, 0) for it in gain[at:])'";
    for (most, score) in [("6", "6"), ("3", "4"), ("1", "-1")] {
        let mut puzzle = Puzzle::from_toml("gains", text).unwrap();
        puzzle.set("most", most);
        for (&algorithm, heuristic) in Algorithm::ALL
            .iter()
            .filter(|it| it.is_optimal())
            .flat_map(|it| [(it, "gains"), (it, "auto")])
        {
            let mut options = Options::default();
            (options.algorithm, options.heuristic) = (Some(algorithm), Some(heuristic.to_owned()));
            let outcome = solve_with(&puzzle, &options).unwrap();
            assert_eq!(outcome.field("score").unwrap(), score, "{algorithm} with {heuristic}");
        }
    }
}

#[test]
fn stopping_early_is_no_move_to_the_rules() {
    let score = |rules: &str| {
        let text =
            format!("state.x = {{ start = 0, values = 'range(9)' }}\nmaximise.moves = 5\n{rules}");
        solve(&text).unwrap().field("score").unwrap_or_default()
    };
    let unsolvable = "-1";
    let walk = "moves = [{ when = 'x < 5', do = 'x += 1', score = 1 }]";
    let leak = "moves = [{ when = 'x == 0', do = 'x += 8', score = 5 }]\nnormalise.do = 'x = max(0, x - 1)'";
    for (rules, rest, expected) in [
        (leak, "goal.when = 'x == 7'", "5"),
        (leak, "goal.when = 'x == 6'", unsolvable),
        (walk, "goal.when = 'moves_left >= 2'", "3"),
        (walk, "goal.when = 'moves_left == 0 and x == 2'", unsolvable),
        (walk, "goal.when = 'moves_left == 0'", "5"),
        (
            walk,
            "goal.when = 'true'\ndefine.time = '5 - moves_left'\navoid.when = 'x > 2 or time == 5'",
            "2",
        ),
    ] {
        assert_eq!(score(&format!("{rules}\n{rest}")), expected, "{rest}");
    }
}
