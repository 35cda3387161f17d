//! What `solve` chooses by itself, as the command shows it.

use puzzle_solve::Algorithm;
use serde_json::{Value, json};

use crate::common;
use crate::common::run;

fn json_of(arguments: &str) -> Value {
    run(&format!("{arguments} --json --threads 1")).json()
}

#[test]
fn interchangeable_tubes_are_searched_as_one_and_shown_as_they_are() {
    let outcome = json_of("tests/data/water-sort-12.toml");
    assert_eq!([&outcome["cost"], &outcome["optimal"]], [&json!(39), &json!("proved")]);
    assert_eq!(outcome["used"][0], "symmetry");
    assert!(outcome["explanation"][0].as_str().unwrap().contains("14 rows of `tubes`"));
    let saved = outcome.to_string();
    assert_eq!(common::run_with_input("verify tests/data/water-sort-12.toml -", saved).code, 0);
}

#[test]
fn four_pegs_are_not_taken_for_a_square_board() {
    let file = "state.peg = { values = 'range(4)', start_from = '[0] * 8' }
        goal.when = 'all(p == 3 for p in peg)'
        [[moves]]
        for = 'd in range(8), to in range(4)'
        when = 'all(peg[s] != peg[d] and peg[s] != to for s in range(d))'
        do = 'peg[d] = to'";
    let outcome = common::solve(file).unwrap();
    assert_eq!(common::answer(&outcome), "33");
    assert!(outcome.explanation[0].contains("3 values of `peg`"), "{:?}", outcome.explanation);
}

#[test]
fn lights_out_is_solved_as_equations_unless_that_is_switched_off() {
    let arguments = format!("puzzles/lights-out.toml --start {}", ["1111111"; 7].join("/"));
    let outcome = json_of(&arguments);
    assert_eq!([&outcome["cost"], &outcome["used"]], [&json!(33), &json!(["elimination"])]);
    for options in ["--without elimination,symmetry", "--without ALL", "--heuristic fifths"] {
        let outcome = json_of(&format!("{arguments} {options} --node-limit 15000"));
        assert_eq!([&outcome["limit"], &outcome["used"]], [&json!("nodes"), &Value::Null]);
    }
}

#[test]
fn explain_says_what_was_found_or_that_nothing_was_looked_for() {
    assert!(
        run("puzzles/rubiks-cube.toml --explain").stdout.contains("48 stickers move as 20 pieces")
    );
    assert!(run("puzzles/bbwwe.toml --explain").stdout.contains("The search ran as it began."));
    let misspelt = run("puzzles/bbwwe.toml --without symetry");
    assert!(misspelt.code == 2 && misspelt.stderr.contains("the names are symmetry, "));
}

#[test]
fn a_cube_with_one_corner_twisted_is_unsolvable() {
    let faces = "WWWWWWWWR/GRRRRRRRR/GGWGGGGGG/YYYYYYYYY/OOOOOOOOO/BBBBBBBBB";
    let outcome = json_of(&format!("puzzles/rubiks-cube.toml --start {faces}"));
    assert_eq!([&outcome["status"], &outcome["optimal"]], ["unsolvable", "proved"]);
}

#[test]
fn compare_leaves_out_each_reduction_that_was_used() {
    let arguments =
        "compare puzzles/lights-out.toml --start 11111/11111/11111/11111/11111 --node-limit 12000";
    let table = run(&format!("{arguments} --reductions --json")).stdout;
    let rows = table.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let rows = Vec::from_iter(rows.map(|row| json!([row["without"], row["cost"]])));
    assert_eq!(json!(rows), json!([["none", 15], ["elimination", null], ["all", null]]));
    let table = run(&format!("{arguments} --reductions=symmetry --csv")).stdout;
    assert!(table.contains(",symmetry,elimination,"), "{table}");
    assert!(!run("compare puzzles/bbwwe.toml --csv").stdout.contains("without"));
}

#[test]
fn helper_robots_are_interchangeable_and_the_count_is_still_exact() {
    let [with, without] = ["heuristics", "all"]
        .map(|it| json_of(&format!("puzzles/ricochet-robots.toml --count --without {it}")));
    assert!(with["explanation"][0].as_str().unwrap().contains("3 cells of `robots`"));
    assert_eq!([&with["cost"], &with["solutions"]], [&without["cost"], &without["solutions"]]);
}

/// The second instance has other fixed cells, so what was derived for the first would mislead.
#[test]
fn a_goal_that_compares_cells_with_ones_that_never_move_is_read_for_each_instance() {
    let folder = tempfile::tempdir().unwrap();
    let [file, data] = ["stack.toml", "stacks.txt"].map(|name| folder.path().join(name));
    let (stack, order) = ("0 2 4 6 8 1 3 5 7", "0 1 2 3 4 5 6 7 8");
    let rules = format!(
        "state.s.start = '{stack} {order}'\ngoal.when = 's[:9] == s[9:]'\n[[moves]]\n\
         for = 'k in range(2, 10)'\ndo = 's = [s[k - 1 - i if i < k else i] for i in range(18)]'"
    );
    std::fs::write(&file, rules).unwrap();
    std::fs::write(
        &data,
        format!("{stack} {order}\n{stack} 8 7 6 5 4 3 2 1 0\n{stack} 2 0 4 6 8 1 3 5 7\n"),
    )
    .unwrap();
    let solved = |options: &str| {
        let (file, data) = (file.display(), data.display());
        run(&format!("'{file}' --input '{data}' --threads 1 {options}")).stdout
    };
    assert!(solved("--steps --explain").contains("the moves permute 9 pieces"));
    assert_eq!(solved("--print cost"), solved("--print cost --without all"));
}

#[test]
fn a_goal_that_asks_for_order_fixes_the_cells_of_each_instance() {
    let folder = tempfile::tempdir().unwrap();
    let [file, data] = ["stack.toml", "stacks.txt"].map(|name| folder.path().join(name));
    std::fs::write(&data, "30 10 50 20 40\n2 1 2 1 3\n3 3 1 2 1\n").unwrap();
    for goal in [
        "x == sorted(x)",
        "all(x[i] <= x[i + 1] for i in range(4))",
        "all(a >= b for a, b in zip(x, x[1:]))",
    ] {
        let rules = format!(
            "state.x = {{ start = '1 2 3 4 5', values = 'range(1, 60)' }}\ngoal.when = '{goal}'\n\
             [[moves]]\nfor = 'k in range(2, 6)'\ndo = 'x[:k] = reversed(x[:k])'"
        );
        std::fs::write(&file, rules).unwrap();
        let costs = |options: &str| {
            run(&format!(
                "'{}' --input '{}' --print cost {options}",
                file.display(),
                data.display()
            ))
            .stdout
        };
        let plain = costs("--backend interpreter --heuristic zero");
        assert_eq!((plain.lines().count(), costs("--heuristic manhattan")), (3, plain), "{goal}");
    }
}

#[test]
fn a_watched_search_ends_as_any_other_and_says_what_came_after_its_first_part() {
    let folder = tempfile::tempdir().unwrap();
    let lights = format!("puzzles/lights-out.toml --start {}", ["1111111"; 7].join("/"));
    for (puzzle, sequel) in [
        (&*lights, "The answer came with elimination."),
        ("puzzles/ricochet-robots.toml", "then began again with symmetry"),
    ] {
        let page = folder.path().join("page.html");
        let (plain, watched) =
            (json_of(puzzle), json_of(&format!("{puzzle} --html '{}'", page.display())));
        assert_eq!([&watched["steps"], &watched["used"]], [&plain["steps"], &plain["used"]]);
        assert!(std::fs::read_to_string(&page).unwrap().contains(sequel), "{puzzle}");
    }
}

#[test]
fn a_batch_whose_params_differ_is_reduced_for_each() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("cubes.toml");
    let rules = "params.target = 1\ninput.read = 'target'
        state.x = { values = 'range(19)', start = [0, 0, 0, 0, 0] }
        goal.when = 'sum(v * v * v for v in x) == target'
        moves = [{ for = 'i in range(5)', when = 'x[i] < 18', do = 'x[i] += 1' }]";
    std::fs::write(&file, rules).unwrap();
    let arguments = format!("'{}' --input - --json --threads 1", file.display());
    let lines = common::run_with_input(&arguments, "8\n20480\n13824\n").stdout;
    let rows = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let rows = Vec::from_iter(rows.map(|row| json!([row["cost"], row["used"][0]])));
    assert_eq!(json!(rows), json!([[2, null], [80, "symmetry"], [60, "symmetry"]]));
}

/// The table is the same for the first two, and is worked out afresh for each of the others.
#[test]
fn a_batch_shares_a_constant_only_between_instances_in_which_it_is_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("tolls.toml");
    let rules = "params = { rate = 1, to = 1, names = ['a', 'b'] }\ninput.read = 'rate to names[2]'
        define.tolls = '[rate * i + (sorted(names)[0] == names[0]) for i in range(9)]'
        state.x = { values = 'range(9)', start = 0 }
        goal.when = 'x == to'
        moves = [{ when = 'x < 8', do = 'x += 1', cost = 'tolls[x + 1]' }]";
    std::fs::write(&file, rules).unwrap();
    let arguments = format!("'{}' --input - --print cost --threads 1", file.display());
    let costs = common::run_with_input(&arguments, "1 2 p q\n1 3 p q\n2 3 p q\n2 3 z y\n").stdout;
    assert_eq!(costs, "5\n9\n15\n12\n");
}

#[test]
fn a_cube_of_three_faces_gets_tables_of_its_twists_however_its_goal_is_worded() {
    let text = std::fs::read_to_string("benches/puzzles/cube-pieces.toml").unwrap();
    let text = text.replace("f in range(6)", "f in range(3)");
    let scramble = "R U2 F' R2 U F2 R' U' F R2 U F' R U2";
    for twists in ["twists == [0] * 8", "max(twists) == 0", "sum(twists) < 1"] {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("three.toml");
        std::fs::write(&file, text.replace("twists == [0] * 8", twists)).unwrap();
        let outcome =
            json_of(&format!("'{}' --scramble \"{scramble}\" --node-limit 150000", file.display()));
        assert_eq!(outcome["cost"], 14, "{twists}");
    }
}

fn game(name: &str, options: &str) -> Value {
    json_of(&format!("benches/puzzles/games/{name}.toml --node-limit 1500000 {options}"))
}

#[test]
fn a_puzzle_gets_its_estimate_however_it_is_worded() {
    for (name, cost) in [
        ("fifteen-coords", 45),
        ("fifteen-rows", 45),
        ("mapf-rows", 79),
        ("knights-tour", 63),
        ("floodit", 23),
    ] {
        let outcome = game(name, "");
        assert_eq!(
            [&outcome["cost"], &outcome["optimal"]],
            [&json!(cost), &json!("proved")],
            "{name}"
        );
    }
}

#[test]
fn sokoban_needs_no_hints_and_its_solution_shows_every_step() {
    let level = "#########/#       #/# $ $ $ #/#  #.#  #/# $...  #/#  #.#$@#/#       #/#########";
    let expert = json_of(&format!("puzzles/sokoban-pushes.toml --set level='{level}'"));
    for name in ["sokoban-board", "sokoban-set", "sokoban-list"] {
        let outcome = game(name, &format!("--set level='{level}' --without integer-program"));
        assert_eq!([&outcome["cost"], &outcome["optimal"]], [&expert["cost"], &json!("proved")]);
        assert!(outcome["used"].as_array().unwrap().contains(&json!("folding")), "{name}");
        assert!(outcome["length"].as_u64().unwrap() > outcome["cost"].as_u64().unwrap());
    }
}

#[test]
fn dials_are_solved_as_equations_modulo_any_number() {
    let file = "state.board = { values = 'range(4)', start_from = '[[0] * 6] * 6' }
        goal.when = 'all(board[p] == (2 if p.row == p.col else 1) for p in cells(board))'
        [[moves]]
        for = 'p in cells(board)'
        do = 'for q in cells(board): if q.row == p.row or q.col == p.col: board[q] = (board[q] + 1) % 4'";
    let puzzle = puzzle_solve::Puzzle::from_toml("dials.toml", file).unwrap();
    let outcome = puzzle.solve(&Default::default()).unwrap();
    assert_eq!(common::answer(&outcome), "30");
    assert!(outcome.explanation[0].contains("36 equations modulo 4"), "{:?}", outcome.explanation);
}

/// Its cost, and what was said of the reductions, with so many expansions at most. The integer program
/// would get there before them.
fn solved_within(file: &str, nodes: u64) -> (String, String) {
    let mut options = puzzle_solve::Options::default();
    (options.limits.nodes, options.threads) = (Some(nodes), std::num::NonZero::new(1));
    options.without = vec![puzzle_solve::Reduction::IntegerProgram];
    let outcome = puzzle_solve::Puzzle::from_toml("a.toml", file).unwrap().solve(&options).unwrap();
    (common::answer(&outcome), outcome.explanation.concat())
}

#[test]
fn pieces_that_are_in_the_way_are_counted_and_tiles_by_place_get_their_tables() {
    for (name, cost, phrase) in [
        ("blocks-20", 28, "those that are in the way"),
        ("fifteen-coords", 45, "5 pattern databases"),
    ] {
        let found = game(name, "--explain");
        assert_eq!(found["cost"], cost);
        assert!(found["explanation"].to_string().contains(phrase));
    }
}

#[test]
fn a_list_is_sorted_with_no_search_to_speak_of() {
    let sorting = |moves: &str| {
        let start = [9, 14, 3, 12, 6, 1, 13, 8, 2, 11, 5, 10, 4, 7];
        solved_within(
            &format!(
                "state.a.start = {start:?}\ngoal.when = 'a == sorted(a)'\nmoves = [{{ {moves} }}]"
            ),
            70_000,
        )
        .0
    };
    // It has 53 inversions, 3 cycles, and a longest rising subsequence of 4.
    assert_eq!(sorting("for = 'i in range(13)', do = 'a[i] = a[i + 1]; a[i + 1] = a[i]'"), "53");
    assert_eq!(
        sorting("for = 'i in range(14), j in range(i)', do = 'a[i] = a[j]; a[j] = a[i]'"),
        "11"
    );
    let insertion = "for = 'i in range(14), j in range(14) if i != j', do = ['a[j] = a[i]', \
        'for k in range(i, j): a[k] = a[k + 1]', 'for k in range(j, i): a[k + 1] = a[k]']";
    assert_eq!(sorting(insertion), "10");
}

#[test]
fn choices_that_leave_one_another_alone_are_made_in_one_order() {
    // Guards who see every edge of a ring of 41.
    let file =
        "state.guards = { values = 'range(41)', start_from = '{v for v in range(41) if v < 0}' }
        moves = [{ for = 'v in range(41)', do = 'guards |= {v}' }]
        goal.when = 'all(v in guards or (v + 1) % 41 in guards for v in range(41))'";
    let (cost, explanation) = solved_within(file, 200_000);
    assert!(cost == "21" && explanation.contains("41 independent groups"), "{cost}: {explanation}");
}

#[test]
fn a_run_that_is_stuck_says_what_it_lacked() {
    let lack = |name: &str, limit: u64| {
        run(&format!("benches/puzzles/games/{name}.toml --threads 1 --node-limit {limit}")).stdout
    };
    assert!(lack("floodit", 100).contains("It stopped before it had tried every estimate"));
    assert!(lack("vexed", 110_000).contains("No estimate was found for this goal"));
    assert!(lack("postman", 50_000).contains("not shown to be a cheapest one"));
    assert!(lack("freecell", 110_000).contains("The estimate falls short of the true cost"));
}

#[test]
fn a_checkpoint_still_stores_the_walls_that_other_runs_leave_out() {
    let folder = tempfile::tempdir().unwrap();
    let saved =
        format!("--without all --node-limit 20000 --checkpoint '{}'", folder.path().display());
    let run_with = |options: &str| json_of(&format!("benches/puzzles/games/vexed.toml {options}"));
    let states = run_with(&saved)["stats"]["distinct"].as_u64().unwrap();
    let files =
        walkdir::WalkDir::new(folder.path()).into_iter().map(|it| it.unwrap().metadata().unwrap());
    // A node is two words, and the 80 cells of three bits take four more.
    assert_eq!(files.filter(|it| it.is_file()).map(|it| it.len()).sum::<u64>() / states, 48);
}

/// The costs are those that CP-SAT proves.
#[test]
fn errands_and_amounts_get_their_estimates() {
    for (name, cost, reduction) in [
        ("dots", 104, "tours"),
        ("dots-board", 104, "tours"),
        ("sand", 61, "operator-counting"),
        ("knapsacks", 1077, "dominance"),
        ("postman", 197, "integer-program"),
        ("roster", 378, "integer-program"),
        ("two-robots", 58, "integer-program"),
        ("party", -777, "integer-program"),
        ("bins", 12, "integer-program"),
    ] {
        let found = game(
            name,
            if reduction == "integer-program" { "" } else { "--without integer-program" },
        );
        assert_eq!([&found["cost"], &found["optimal"]], [&json!(cost), &json!("proved")], "{name}");
        assert!(
            found["used"].as_array().unwrap().contains(&json!(reduction)),
            "{name}: {}",
            found["used"]
        );
    }
}

#[test]
fn swaps_are_counted_where_some_items_are_equal() {
    let waffle = "state.b.start = 'NOTRN/R#R#L/UTEAS/G#T#K/ANTEE'
        goal.state.b = 'SNAKE/T#L#N/AGENT/R#R#E/TUTOR'
        [[moves]]
        for = 'p in cells(b), q in cells(b) if p < q'
        when = \"b[p] != '#' and b[q] != '#'\"
        do = 'b[p] = b[q]; b[q] = b[p]'";
    assert_eq!(solved_within(waffle, 6_000).0, "13");
}

#[test]
fn moves_on_a_large_number_or_set_are_reversed_without_tables() {
    let sets = |does: &str| {
        format!(
            "state.s = {{ values = 'range(23)', start_from = '{{0, 3, 22}}' }}
            moves = [{{ name = '{{j}}', for = 'j in range(22)', do = '{does}', cost = '1 + j % 3' }},
                {{ name = 'drop {{j}}', for = 'j in range(23)', when = 'j in s', do = 's -= {{j}}', cost = 2 }}]
            goal.when = 's == {{1, 2, 3, 21}}'"
        )
    };
    let number = "state.n = { values = 'range(-5, 8000000)', start = 0 }
        moves = [{ for = 'k in [1000003, -70001, 913, -5, 1]', when = '-5 <= n + k < 8000000', do = 'n += k' }]
        goal.when = 'n == 2861820'";
    // With a guess for each bit, there would be too many operators.
    let triples = |when: &str| {
        format!(
            "state.s = {{ values = 'range(16)', start_from = 'set()' }}
            moves = [{{ for = 'i in range(16), j in range(i), k in range(j)', when = '{when}', do = 's |= {{i, j, k}}' }}]
            goal.when = 's == {{0, 1, 2, 3, 4, 5}}'"
        )
    };
    for file in [
        sets("s |= {j}"),
        sets("s |= {j, j + 1}"),
        sets("s ^= {j, j + 1}"),
        number.to_owned(),
        triples("i not in s and j not in s and k not in s"),
        triples("len(s & {i, j, k}) == 0"),
    ] {
        let [plain, both] = [Algorithm::Dijkstra, Algorithm::Bidirectional].map(|algorithm| {
            let mut options = puzzle_solve::Options::default();
            options.algorithm = Some(algorithm);
            puzzle_solve::Puzzle::from_toml("a.toml", &file).unwrap().solve(&options).unwrap().cost
        });
        assert!(plain.is_some() && plain == both, "{plain:?} and {both:?} for {file}");
    }
}

#[test]
fn moves_that_take_large_tables_are_not_reversed_unasked() {
    // The dearest jobs are best given to the first workers, which costs 1,540.
    let set = "state.next = { values = 'range(23)', start = 0 }
        state.taken = { values = 'range(22)', start_from = 'set()' }
        moves = [{ for = 'j in range(22)', when = 'next < 22 and j not in taken', do = 'next += 1; taken |= {j}', cost = 'j * next' }]
        goal.when = 'next == 22'";
    assert_eq!(solved_within(set, 400_000).0, "1540");
    for (modulus, is_reversed) in [(300_007, true), (8_000_009, false)] {
        let file = format!(
            "state.n = {{ values = 'range({modulus})', start = 1 }}
            state.lit.start = false
            moves = [{{ for = 'k in range(2, 8)', do = 'n = (n * k + 1) % {modulus}' }},
                {{ when = 'n == 123456', do = 'lit = True', cost = 50 }}]
            goal.when = 'n == 77 and lit'"
        );
        let (_, explanation) = solved_within(&file, 300_000);
        assert_eq!(explanation.contains("both ends"), is_reversed, "{explanation}");
    }
}
