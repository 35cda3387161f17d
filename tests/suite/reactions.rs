//! Reactions, layers, patterns, lists that grow, and three dimensions.

use puzzle_solve::{Options, Puzzle, Value};

use crate::common::{answer, run, solve, solve_with};

/// The board after the only move, `wait`, with these reactions.
fn after(board: &str, reactions: &str) -> String {
    let text = format!(
        "state.board = {{ start = '{board}', blank = '.', values = ['.', '#', 'a', 'b', 'c'] }}\n\
         classes.block = '!# !.'\nmoves = [{{ name = 'wait' }}]\nreactions = [{reactions}]\ngoal.when = 'false'"
    );
    assert_eq!(answer(&solve(&text).unwrap()), "unsolvable");
    let rules = Puzzle::from_toml("test.toml", &text).unwrap().rules().unwrap();
    let steps = rules.successors(rules.start()).unwrap();
    steps.first().map_or("illegal".to_owned(), |it| drawn(it.state.get("board").unwrap()))
}

fn drawn(value: &Value) -> String {
    match value {
        Value::List(rows) if matches!(rows[0], Value::List(_)) => {
            Vec::from_iter(rows.iter().map(drawn)).join("/")
        }
        Value::List(cells) => cells.iter().map(drawn).collect(),
        Value::Symbol(sign) => sign.clone(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn reactions_run_in_order_and_mean_the_same_with_expressions() {
    for (board, reaction, expected) in [
        ("a...", "rewrite = 'a . -> . a', directions = 'right'", ".a.."),
        ("a...", "rewrite = 'a . -> . a', directions = 'right', repeat = 2", "..a."),
        ("aa..", "rewrite = 'a . -> . a', directions = 'right', repeat = true", "..aa"),
        ("aaa.", "rewrite = 'a a -> . .', directions = 'right'", "..a."),
        ("aaa.", "rewrite = 'a a -> . .', directions = 'right', together = true", "...."),
        ("ab#b", "rewrite = '{x:block} !{x} -> c ?', directions = 'right'", "cc#b"),
        ("a.#b", "rewrite = 'a ... b -> b ... a'", "b.#a"),
        ("a.#b", "rewrite = 'a ... b -> c ... a', directions = 'right'", "c.#a"),
        ("a.b.", "rewrite = 'a ; b -> c ; .'", "c..."),
        ("ab/.c", "rewrite = 'a ? / . c -> . ? / a a'", ".b/aa"),
        ("ab", "rewrite = 'a|b -> c', unless = 'b a'", "illegal"),
        ("a.b", "rewrite = 'a|b -> c', unless = 'b a'", "c.c"),
        ("a...", "rewrite = 'a . -> . a', directions = 'right', finally = 'again'", "...a"),
        ("a...", "rewrite = 'a . -> . a', finally = 'cancel'", "illegal"),
    ] {
        for more in ["", ", when = 'true'"] {
            assert_eq!(
                after(board, &format!("{{ {reaction}{more} }}")),
                expected,
                "{reaction}{more}"
            );
        }
    }
    let [first, second] = ["{ rewrite = 'a -> b' }", "{ rewrite = 'b -> c' }"];
    assert_eq!(after("a.", &format!("{first}, {second}")), "c.");
    assert_eq!(after("a.", &format!("{second}, {first}")), "b.");
    assert_eq!(after("a.", &format!("{{ repeat = true, group = [{second}, {first}] }}")), "c.");
}

#[test]
fn marked_trains_advance_and_swaps_jam() {
    let push = "{ rewrite = 'a -> a:right' }, { rewrite = 'b -> b:left' }, { advance = true }";
    assert_eq!(after("aa..", push), ".aa.");
    assert_eq!(after(".ab.", push), "illegal");
    assert_eq!(after("a.b", push), ".ab");
    let rigid = |is_rigid| {
        format!("{{ rewrite = 'a -> a:right', rigid = {is_rigid} }}, {{ advance = true }}")
    };
    assert_eq!(after("a./a#", &rigid(false)), ".a/a#");
    assert_eq!(after("a./a#", &rigid(true)), "illegal");
}

#[test]
fn the_gallerys_games_have_their_known_costs_and_store_no_ticks() {
    for (name, moves) in [("falling-blocks", 18), ("snake", 13), ("theseus", 37), ("atomix", 19)] {
        let outcome = run(&format!("puzzles/{name}.toml --json")).json();
        assert_eq!([&outcome["cost"], &outcome["length"]], [moves; 2], "{name}");
        assert_eq!(outcome["optimal"], "proved");
    }
}

#[test]
fn frames_show_on_request_and_on_the_page() {
    let snake = |options: &str| run(&format!("puzzles/snake.toml {options}")).stdout;
    assert!(!snake("").contains("then fall") && snake("--steps").contains("then fall"));
    assert!(snake("--html -").contains("\"reactions\":[{"));
}

#[test]
fn levels_come_from_ron_and_from_data() {
    let ron = r##"(
        level: (layers: {"floor": "spot", "things": "wall box hero"}, board: ["#@$ x#", "#x$@"],
            legend: {"#": "wall", "@": "hero", "$": "box", "x": "spot"}),
        moves: [(rewrite: "hero box . -> . hero box")],
        reactions: [(unless: "spot+!box", then: "win")],
    )"##;
    let levels = Puzzle::from_ron("level.ron", ron).unwrap().levels();
    let costs = levels.iter().map(|it| answer(&solve_with(it, &Options::default()).unwrap()));
    assert_eq!(Vec::from_iter(costs), ["2", "1"]);
    let level = "#####\n#@$.#\n#####\n\n######\n#@$ .#\n######\n";
    crate::common::check(&[("sokoban-layers", level, "1 2")]);
}

#[test]
fn stacks_grow_and_shrink_and_each_statement_goes_on_from_the_last() {
    let cost = |moves: &str, goal: &str| {
        let text = format!(
            "state.piles = {{ capacity = 3, blank = '.', start = 'abc/.../...' }}\n\
             moves = [{moves}]\ngoal.when = \"{goal}\""
        );
        answer(&solve(&text).unwrap())
    };
    let shift = "{ for = 'p in range(3), q in range(3) if p != q', when = 'len(piles[p]) > 0', \
                 do = 'piles[q].append(last(piles[p])); piles[p].pop()' }";
    assert_eq!(cost(shift, "piles[2] == ['c', 'b', 'a']"), "3");
    assert_eq!(cost(shift, "piles[2] == ['a', 'b', 'c']"), "5");
    let twice = "{ when = 'len(piles[0]) == 3', do = 'piles[0].pop(); piles[0].pop(); piles[1].extend(piles[0][1:])' }";
    assert_eq!(cost(twice, "piles[0] == ['a'] and piles[1] == ['b', 'c']"), "1");
}

#[test]
fn a_goal_for_lists_that_grow_is_drawn_as_their_start_is() {
    let piles = |goal: &str| {
        format!(
            "state.piles = {{ capacity = 4, blank = '.', start = 'abc/.../...' }}
            goal.state.piles = '{goal}'
            [[moves]]
            for = 'p in range(3), q in range(3) if p != q'
            when = 'len(piles[p]) > 0'
            do = 'piles[q].append(last(piles[p])); piles[p].pop()'"
        )
    };
    for (goal, cost) in [
        (".../.../cba", "3"),
        ("..../..../abc.", "5"),
        ("a/b/c", "2"),
        ("..a/.b./c..", "2"),
        ("???/???/b??", "2"),
        ("ab/../..", "unsolvable"),
    ] {
        assert_eq!(answer(&solve(&piles(goal)).unwrap()), cost, "{goal}");
    }
    for wrong in ["abc/...", "abcab/...../....."] {
        assert!(
            solve(&piles(wrong)).unwrap_err().to_string().contains("does not fit `piles`"),
            "{wrong}"
        );
    }
    let list = "state.xs = { start = [1], values = 'range(9)', capacity = 5 }
        moves = [{ for = 'k in range(9)', when = 'len(xs) < 5', do = 'xs.append(k)' }]
        goal.state.xs = [1, 0, 7]";
    assert_eq!(answer(&solve(list).unwrap()), "2");
    let computed = list.replace("state.xs = [1, 0, 7]", "state_from.xs = 'xs + [0, 7]'");
    assert_eq!(answer(&solve(&computed).unwrap()), "2");
    let computed = piles("").replace("state.piles = ''", "state_from.piles = 'reversed(piles)'");
    assert_eq!(answer(&solve(&computed).unwrap()), "5");
}

#[test]
fn an_item_is_written_only_while_it_is_in_its_list() {
    for (does, expected) in [
        ("xs.pop(); xs[1] += 1", "no longer there"),
        ("xs.pop(); xs.pop(); xs[1] = 3; xs.append(1)", "no longer there"),
        ("xs = [1]; xs[1] = 3", "no longer there"),
        ("xs[0] -= 1; xs[0] -= 1", "outside its `values`"),
        ("xs.pop(); xs.append(1); xs[1] += 1", "1"),
        ("xs.pop(); xs[0] = 3", "1"),
    ] {
        let text = format!(
            "state.xs = {{ start = [2, 3], values = 'range(1, 4)', capacity = 3 }}
            moves = [{{ when = 'len(xs) == 2', do = '{does}' }}]\ngoal.when = 'xs != [2, 3]'"
        );
        let found = solve(&text).map_or_else(|error| error.to_string(), |it| answer(&it));
        assert!(found.ends_with(expected), "{does}: {found}");
    }
}

#[test]
fn a_list_that_grows_takes_nothing_but_its_values() {
    for wrong in [-1, -2, 9] {
        for (start, goal) in [
            (format!("[1, {wrong}, 3]"), "when = 'len(xs) == 4'".to_owned()),
            ("[1]".to_owned(), format!("state.xs = [1, {wrong}, 7]")),
            ("[1]".to_owned(), format!("state_from.xs = '[1, {wrong}]'")),
        ] {
            let text = format!(
                "state.xs = {{ start = {start}, values = 'range(9)', capacity = 5 }}
                moves = [{{ for = 'k in range(9)', when = 'len(xs) < 5', do = 'xs.append(k)' }}]
                goal.{goal}"
            );
            let error = solve(&text).unwrap_err().to_string();
            assert!(
                error.contains(&format!("`{wrong}` is not a value of `xs`")),
                "{error}\n{text}"
            );
        }
    }
}

#[test]
fn there_is_a_move_for_each_connected_group() {
    let text = "state.board = { blank = '.', start = 'aab/bab' }\n\
        moves = [{ name = '{g[0]}', for = 'g in groups(board)', when = \"board[g[0]] != '.'\", do = \"for p in g: board[p] = '.'\" }]\n\
        goal.when = \"count(board, '.') == 6\"";
    let rules = Puzzle::from_toml("test.toml", text).unwrap().rules().unwrap();
    let names =
        Vec::from_iter(rules.successors(rules.start()).unwrap().into_iter().map(|it| it.name));
    assert_eq!(names, ["(0, 0)", "(0, 2)", "(1, 0)"]);
    assert_eq!(answer(&solve(text).unwrap()), "3");
}

#[test]
fn three_dimensions_have_grids_directions_and_turns() {
    let text = "params.maze = { depth = 2, board = '.#/#E/../#.' }\n\
        state.at = { values = 'cells(maze)', start_from = '(0, 0, 0)' }\n\
        moves = [{ for = 'd in orthogonal3', when = \"inside(maze, at + d) and maze[at + d] != '#'\", do = 'at += d' }]\n\
        goal.when = \"at == find(maze, 'E')\"\n\
        define.twist = '[(0, 0, 0), (1, 0, 0), (1, 1, 0), (1, 1, 1)]'\n\
        report.forms = '100 * len(rotations(twist)) + len(orientations(twist))'";
    let outcome = solve(text).unwrap();
    assert_eq!([answer(&outcome), outcome.field("forms").unwrap()], ["4", "1224"]);
}

#[test]
fn what_lies_beside_a_board_with_marks_is_still_analysed() {
    let text = r#"
        level = { layers = { things = "a" }, legend = { a = "a" }, board = "a  " }
        state.coins = { values = "range(6)", start = 0 }
        moves = [{ rewrite = "a -> a:>", everywhere = true }, { when = "coins < 5", do = "coins += 1" }]
        reactions = [{ advance = true }]
        goal.when = "coins == 5 and things[0, 2] == 'a'"
    "#;
    let mut options = puzzle_solve::Options::default();
    (options.heuristic, options.limits.nodes) = (Some("pattern-db".to_owned()), Some(0));
    let puzzle = puzzle_solve::Puzzle::from_toml("own", text).unwrap();
    assert_eq!(puzzle.solve(&options).unwrap().lower_bound.and_then(|it| it.as_integer()), Some(5));
    options.limits.nodes = None;
    assert_eq!(puzzle.solve(&options).unwrap().cost.and_then(|it| it.as_integer()), Some(7));
}
