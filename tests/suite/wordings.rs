//! One puzzle, or one piece of data, in the ways that people write it.

use serde_json::json;

use crate::common::{self, Run, run, run_with_input};

fn run_on(file: &str, options: &str, data: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("puzzle.toml");
    std::fs::write(&path, file).unwrap();
    let data_path = folder.path().join("data");
    std::fs::write(&data_path, data).unwrap();
    run(&format!("{} {}", path.display(), options.replace("DATA", data_path.to_str().unwrap())))
}

/// Each case is some data, and the lines that it gives, or else `refused: ` and a part of the error.
fn check(file: &str, options: &str, cases: &[(&str, &str)]) {
    for (data, wanted) in cases {
        let run = run_on(file, options, data);
        match wanted.strip_prefix("refused: ") {
            Some(cause) => {
                assert!(run.code == 2 && run.stderr.contains(cause), "{data}: {}", run.stderr)
            }
            None => {
                let found = Vec::from_iter(run.stdout.lines()).join(" ");
                assert_eq!((found.as_str(), run.stderr.as_str()), (*wanted, ""), "{data}")
            }
        }
    }
}

fn sorting(start: &str) -> String {
    format!(
        "state.row.start = {start}
        moves = [{{ rewrite = '{{p}} {{q}} -> {{q}} {{p}}' }}]
        goal.when = 'row == sorted(row)'"
    )
}

#[test]
fn a_list_is_read_from_a_column_and_after_a_count() {
    let cases = [
        ("row\n3\n1\n2\n", "2"),
        ("3\n1\n2\n", "refused: each line has a single value"),
        ("2\n3 1 2\n2 1 3\n", "2 1"),
        ("2\n3 1\n3\n2 3 1\n", "1 2"),
        ("1,000 5\n", "refused: a number has a comma"),
    ];
    check(&sorting("[3, 1, 2]"), "--input DATA --print cost", &cases);
}

#[test]
fn punctuation_round_letters_is_no_letter() {
    let cases = [
        ("RGB,\nGB,\n", "3 1"),
        ("R;G;B\n", "3"),
        ("\"RGB\"\n", "3"),
        ("RGB\n\u{feff}RGB\n", "3 3"),
        ("Row\nR\nG\nB\n", "3"),
        ("2\nRGB\nGB\n", "3 1"),
    ];
    check(&sorting("'RGB'"), "--input DATA --print cost", &cases);
}

#[test]
fn a_grid_keeps_its_shape() {
    let walk = "params.map = [[1, 2, 3], [4, 5, 6]]
        input.main = 'map'
        state.p = { values = 'cells(map)', start_from = '(0, 0)' }
        moves = [{ for = 'd in orthogonal', when = 'inside(map, p + d)', do = 'p += d', cost = 'map[p + d]' }]
        goal.when = 'p == (rows(map) - 1, cols(map) - 1)'";
    let cases = [
        ("[[1,2],[3,4]]\n\n[[5,6],[7,8]]\n", "6 14"),
        ("[[1, 2],\n [3, 4]]\n[[5, 6],\n [7, 8]]\n", "6 14"),
        ("1 2; 3 4\n", "6"),
        ("[1 2; 3 4]\n", "6"),
        ("1;2\n3;4\n", "6"),
        (",1,2\n,3,4\n", "6"),
        ("1,,3\n4,5,\n", "refused: a cell of the grid is empty"),
    ];
    check(walk, "--input DATA --print cost", &cases);
}

#[test]
fn empty_fields_at_the_ends_of_rows_are_unknown_cells() {
    let square = "state.g = { values = 'range(1, 4)', unknown = 0, start = '1../.../...' }
        goal.when = 'all(distinct(l) for l in lines(g)) and g[0, 1] > g[0, 2]'";
    let cases = ["1,,\n,2,\n,,3\n", "1;;\n;2;\n;;3\n", "1\t\t\n\t2\t\n\t\t3\n"]
        .map(|it| (it, "132/321/213"));
    check(square, "--input DATA --print answer", &cases);
    check(square, "--set g=@DATA --print answer", &cases);
}

#[test]
fn every_way_to_say_that_all_differ_needs_few_steps() {
    for rule in [
        "len(set(l)) == len(l)",
        "sorted(l) == list(range(14))",
        "set(l) == set(range(14))",
        "all(v in l for v in range(14))",
    ] {
        let file = format!(
            "state.g = {{ values = 'range(14)', unknown = -1, start_from = '[[-1] * 14] * 14' }}
            goal.when = 'all({rule} for l in lines(g))'"
        );
        assert_eq!(
            run_on(&file, "--json --node-limit 20000", "").json()["status"],
            "solved",
            "{rule}"
        );
    }
}

#[test]
fn stacks_are_interchangeable_however_their_tops_are_moved() {
    for effect in [
        "peg[b].append(last(peg[a])); peg[a].pop()",
        "peg[b] = peg[b] + peg[a][-1:]; peg[a] = peg[a][:-1]",
    ] {
        let file = format!(
            "state.peg = {{ values = 'range(8)', capacity = 8, start_from = '[list(range(8)), [], [], []]' }}
            goal.when = 'len(peg[3]) == 8'
            [[moves]]
            for = 'a in range(4), b in range(4) if a != b'
            when = 'len(peg[a]) > 0 and (len(peg[b]) == 0 or last(peg[a]) > last(peg[b]))'
            do = '{effect}'"
        );
        let outcome = run_on(&file, "--json --threads 1", "").json();
        assert_eq!(
            [&outcome["cost"], &outcome["used"][0]],
            [&json!(33), &json!("symmetry")],
            "{effect}"
        );
    }
}

#[test]
fn a_set_of_one_member_asks_that_all_be_equal() {
    let file = "state.a = { values = 'range(20)', start = [0, 19, 3, 17, 5, 11, 8, 14, 1, 16, 9, 12] }
        moves = [{ for = 'i in range(12), d in [-1, 1]', when = '0 <= a[i] + d < 20', do = 'a[i] += d' }]
        goal.when = 'len(set(a)) == 1'";
    assert_eq!(run_on(file, "--print cost --threads 1 --node-limit 200000", "").stdout, "63\n");
}

#[test]
fn the_columns_of_a_list_of_columns_are_rows() {
    let file = "state.g.start = [[3, 1], [2, 4], [0, 5]]
        moves = [{ do = 'g = columns([sorted(c) for c in columns(g)])' }]
        goal.state.g = [[0, 1], [2, 4], [3, 5]]";
    assert_eq!(common::answer(&common::solve(file).unwrap()), "1");
}

#[test]
fn an_else_belongs_to_the_if_that_it_lines_up_with() {
    let file = |a: u8| {
        format!(
            "state.a = {{ values = 'range(10)', start = {a} }}
            moves = [{{ do = \"if a == 1: if a > 5: a = 7\\nelse: a = 9\" }}]
            goal.when = 'a == 9'"
        )
    };
    assert_eq!(
        [1, 2].map(|a| common::answer(&common::solve(&file(a)).unwrap())),
        ["unsolvable", "1"]
    );
}

#[test]
fn verify_says_when_the_count_of_moves_is_all_that_is_wrong() {
    let file = "state.x = { values = 'range(9)', start = 0 }
        maximise.moves = 3
        moves = [{ name = 'a', when = 'x < 8', do = 'x += 1', score = 1 }]
        goal.when = 'x >= 2'";
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("puzzle.toml");
    std::fs::write(&path, file).unwrap();
    for (moves, cause) in [
        ("a", "the goal is not reached"),
        ("a,a", "end with the move `stop`"),
        ("a,a,stop,a", "comes after the last move"),
        ("a,a,a,a", "comes after the last move"),
    ] {
        let run = run_with_input(&format!("verify {} -", path.display()), moves);
        assert!(run.code == 1 && run.stderr.contains(cause), "{moves}: {}", run.stderr);
    }
}

#[test]
fn numbers_that_must_differ_are_counted_apart_however_that_is_said() {
    for goal in [
        "distinct(q)",
        "len(set(q)) == len(q)",
        "all(q[i] not in q[:i] for i in range(14))",
        "all(count(q, x) <= 1 for x in range(30))",
        "sorted(q) == range(8, 22)",
        "set(q) == set(range(8, 22))",
    ] {
        let file = format!(
            "state.q = {{ values = 'range(30)', start = [12, 13, 13, 14, 14, 14, 14, 15, 15, 15, 15, 16, 16, 17] }}
            moves = [{{ for = 'i in range(14), d in [-1, 1]', when = '0 <= q[i] + d < 30', do = 'q[i] += d' }}]
            goal.when = '{goal}'"
        );
        // In order, they go to 8, 9 and so on up to 21.
        let printed = run_on(&file, "--print cost --threads 1 --node-limit 400000", "");
        assert_eq!(printed.stdout, "34\n", "{goal}");
    }
}

#[test]
fn the_fewest_walls_are_found_from_the_nearest_goal() {
    // It takes ten walls to shut the wolf into its den, and two to shut a sheep into a corner.
    let field = vec![".".repeat(10); 9].join("/");
    let file = format!(
        r#"state.field = {{ values = "['.', '#']", start = "{field}" }}
        define.sheep = "[(0, 0), (0, 9), (8, 0)]"
        define.den = "[p for p in cells(field) if 3 <= p.row < 5 and 3 <= p.col < 6]"
        moves = [{{ for = "p in cells(field) if p not in sheep + den", do = "field[p] = '#'" }}]
        goal.when = "all(p not in reachable(den[0], [c for c in cells(field) if field[c] != '#']) for p in sheep)""#
    );
    let found = run_on(&file, "--json --threads 1 --node-limit 200000", "").json();
    assert_eq!([&found["cost"], &found["optimal"]], [&json!(6), &json!("proved")]);
    assert_eq!(found["used"], json!(["nearest-goal"]));
}

#[test]
fn a_list_that_equals_itself_sorted_has_each_two_neighbours_in_order() {
    // Each pair meets somewhere between its two numbers, which costs 9.
    let file = "state.a = { values = 'range(60)', start_from = '[10 * (i // 2) + 9 * (1 - i % 2) for i in range(12)]' }
        moves = [{ for = 'i in range(12), d in [-1, 1]', when = '0 <= a[i] + d < 60', do = 'a[i] += d' }]
        goal.when = 'a == sorted(a)'";
    assert_eq!(run_on(file, "--print cost --threads 1 --node-limit 200000", "").stdout, "54\n");
}

#[test]
fn lights_are_solved_as_equations_in_a_set_and_in_a_number() {
    let near = "abs(i // 7 - j // 7) + abs(i % 7 - j % 7) <= 1";
    for (values, start, flipped, goal) in [
        ("range(49)", "set(range(49))", format!("{{j for j in range(49) if {near}}}"), "set()"),
        ("range(2**49)", "2**49 - 1", format!("sum(1 << j for j in range(49) if {near})"), "0"),
    ] {
        let file = format!(
            "state.on = {{ values = '{values}', start_from = '{start}' }}
            moves = [{{ for = 'i in range(49)', do = 'on ^= {flipped}' }}]
            goal.when = 'on == {goal}'"
        );
        assert_eq!(run_on(&file, "--print cost --node-limit 20000", "").stdout, "33\n", "{values}");
    }
}

#[test]
fn boxes_are_seen_to_be_pushed_in_every_wording() {
    let level = "params.map = '----#####----------/----#---#----------/----#$--#----------/--###--$##---------/--#--$-$-#---------/\
        ###-#-##-#---######/#---#-##-#####--..#/#-$--$----------..#/#####-###-#@##--..#/----#-----#########/----#######--------'";
    let walker = |boxes: &str, moves: &str| {
        format!(
            r#"state.at = {{ values = "cells(map)", start_from = "find(map, '@')" }}
            state.boxes = {{ values = "[p for p in cells(map) if map[p] != '#']", start_from = "{boxes}" }}
            define.first = "[p for p in cells(map) if map[p] == '$']"
            define."free(p)" = "inside(map, p) and map[p] != '#' and p not in boxes"
            goal.when = "all(map[p] == '.' for p in boxes)"
            moves = [{moves}]"#
        )
    };
    let listed = walker(
        "first",
        "{ for = 'd in orthogonal', when = 'free(at + d)', do = 'at += d', cost = 0 },
        { for = 'i in range(6), d in orthogonal', when = 'at + d == boxes[i] and free(at + d * 2)', do = 'at += d; boxes[i] += d' }",
    );
    let one_rule = walker(
        "set(first)",
        "{ for = 'd in orthogonal', let = 'n = at + d', when = 'free(n) or n in boxes and free(n + d)', \
        do = 'at = n; if n in boxes: boxes = boxes - {n} | {n + d}', cost = '1 if n in boxes else 0' }",
    );
    let signs = r#"state.board = { values = ['#', '-', '.', '$', '*', '@', '+'], start_from = 'map' }
        goal.when = "'$' not in board"
        [[moves]]
        for = "a, gone in ['@-', '+.'], t, there in ['-@', '.+']"
        rewrite = '{a} {t} -> {gone} {there}'
        cost = 0
        [[moves]]
        for = "a, gone in ['@-', '+.'], x, there in ['$@', '*+'], t, y in ['-$', '.*']"
        rewrite = '{a} {x} {t} -> {gone} {there} {y}'"#;
    let searched = walker(
        "first",
        "{ for = 'd in orthogonal', when = 'free(at + d)', do = 'at += d', cost = 0 },
        { for = 'd in orthogonal', when = 'at + d in boxes and free(at + d * 2)', \
        do = 'at += d; boxes[find(boxes, at + d)] = at + d * 2' }",
    );
    assert_eq!(cost_within(&format!("{level}\n{searched}"), 100_000), 97);
    for rules in [&listed, &one_rule, signs] {
        let found =
            run_on(&format!("{level}\n{rules}"), "--json --threads 1 --node-limit 100000", "")
                .json();
        assert_eq!(found["cost"], 97, "{rules}");
        assert!(
            found["explanation"].to_string().contains("the pushes that each of 6 pieces needs")
        );
    }
}

#[test]
fn the_gap_is_not_charged_if_it_is_a_row_and_a_column() {
    let file = "state.b.start = [[1, 3, 5, 4], [8, 0, 15, 2], [13, 6, 9, 14], [12, 7, 11, 10]]
        state.r = { values = 'range(4)', start = 1 }
        state.c = { values = 'range(4)', start = 1 }
        goal.when = 'all(b[p] == 4 * p.row + p.col for p in cells(b))'
        [[moves]]
        for = 'd in orthogonal'
        when = 'inside(b, (r, c) + d)'
        do = 'b[r, c] = b[(r, c) + d]; b[(r, c) + d] = 0; r += d.row; c += d.col'";
    assert_eq!(run_on(file, "--print cost --threads 1 --node-limit 1000000", "").stdout, "42\n");
}

#[test]
fn things_that_carry_others_are_in_every_table() {
    // Each parcel is loaded and unloaded, and one truck drives from end to end.
    let file = "state.truck = { values = 'range(7)', start = [0, 6] }
        state.parcel = { values = 'range(9)', start = [0, 0, 1, 1, 2, 2, 3, 3, 4] }
        goal.when = 'parcel == [6, 5, 6, 4, 5, 3, 6, 5, 6]'
        moves = [
        { for = 't in range(2), d in [-1, 1]', when = '0 <= truck[t] + d < 7', do = 'truck[t] += d' },
        { for = 'p in range(9), t in range(2)', when = 'parcel[p] == truck[t]', do = 'parcel[p] = 7 + t' },
        { for = 'p in range(9), t in range(2)', when = 'parcel[p] == 7 + t', do = 'parcel[p] = truck[t]' }]";
    let options = "--print cost --threads 1 --node-limit 200000 --without integer-program,operator-counting,landmarks";
    assert_eq!(run_on(file, options, "").stdout, "24\n");
}

#[test]
fn texts_are_aligned_with_a_table_for_each_pair() {
    // Each text lacks two letters that no other lacks, so each of the ten pairs has four gaps.
    let whole = Vec::from_iter(0..62);
    let lacking = |i: usize| whole.iter().filter(move |&it| ![3 + 5 * i, 33 + 5 * i].contains(it));
    let texts = Vec::from_iter((0..5).map(|i| Vec::from_iter(lacking(i).chain([&99]))));
    let file = format!(
        "params.text = {texts:?}
        state.at = {{ values = 'range(61)', start = [0, 0, 0, 0, 0] }}
        define.'on(m, i)' = 'm >> i & 1'
        goal.when = 'at == [60] * 5'
        [[moves]]
        for = 'm in range(1, 32)'
        when = 'all(at[i] + on(m, i) <= 60 for i in range(5))'
        do = 'for i in range(5): at[i] += on(m, i)'
        cost = 'sum(10 * (text[i][at[i]] != text[j][at[j]]) + 4 if on(m, i) & on(m, j) == 1 else 5 * (on(m, i) ^ on(m, j)) \
        for i in range(5) for j in range(i))'"
    );
    let found = run_on(&file, "--json --threads 1 --node-limit 100000", "").json();
    assert_eq!(found["cost"], json!(10 * (4 * 5 + 58 * 4)));
}

#[test]
fn a_fault_on_the_only_way_to_the_goal_is_not_called_unsolvable() {
    let in_cost = "params.takes = [1, 1, 1, 1, 1, 1, 1, 1, 1]
        state.step = { values = 'range(10)', start_from = '[0] * 10' }
        moves = [{ for = 'j in range(10)', when = 'step[j] < 9', do = 'step[j] += 1', cost = 'takes[step[j] + 1]' }]
        goal.when = 'all(s == 9 for s in step)'";
    // No random walk comes to this one: it needs every dial at 7.
    let in_write = "params.prize = [1]
        state.dial = { values = 'range(8)', start_from = '[0] * 12' }
        state.open = { values = [0, 1], start = 0 }
        goal.when = 'open == 1'
        [[moves]]
        for = 'j in range(12)'
        do = 'dial[j] = (dial[j] + 1) % 8'
        [[moves]]
        when = 'all(d == 7 for d in dial)'
        do = 'open = prize[dial[0]]'";
    for file in [in_cost, in_write] {
        for options in ["--heuristic pattern-db --table-memory 1MB", "--quick", ""] {
            let run = run_on(file, options, "");
            let is_reported = run.code == 2 && run.stderr.contains("out of bounds");
            assert!(is_reported, "{options}: {}{}", run.stdout, run.stderr);
        }
    }
}

/// The cost, which must be proved in so many expansions.
fn cost_within(file: &str, expansions: u64) -> u64 {
    let run = run_on(file, &format!("--json --threads 1 --node-limit {expansions}"), "");
    assert!(run.code == 0 && run.stderr.is_empty(), "{file}\n{}{}", run.stdout, run.stderr);
    run.json()["cost"].as_u64().unwrap()
}

#[test]
fn coins_are_toured_whether_the_goal_names_them_counts_them_or_waits_for_them() {
    let maze = "params.map = '#################/#--o--#o---o----#/#-#-#-#-#-#-###-#/#o---o-o--------#/#-#-#-#-#-#-#-#-#/\
        #--o---o-o-----o#/#-#-#-#-###-#-###/#o-------------o#/#-###-###-#-#-#-#/#----------o-o--#/\
        #-#-#-#-#-#-###-#/#-#o-o-----@#o--#/#-#-#-#-#-#-#-#-#/#o-o#o-o-o-o--#-#/#-#-#-#-#-#-#-#-#/\
        #o--------------#/#################'
        state.at = { values = 'cells(map)', start_from = \"find(map, '@')\" }
        define.coins = \"[p for p in cells(map) if map[p] == 'o']\"
        state.rest = { values = 'coins', start_from = 'set(coins)' }
        state.n = { values = 'range(25)', start = 0 }
        state.won.start = false
        moves = [CLAIM { for = 'd in orthogonal', when = \"map[at + d] != '#'\", \
        do = 'at += d; if at + d in rest: rest -= {at + d}; n += 1' }]";
    for (claim, goal) in [
        ("", "len(rest) == 0"),
        ("", "n == 24"),
        ("{ when = 'len(rest) == 0', do = 'won = True', cost = 0 },", "won"),
        ("{ when = 'n >= 24', do = 'won = True', cost = 0 },", "won"),
    ] {
        let file = format!("{}\ngoal.when = '{goal}'", maze.replace("CLAIM", claim));
        assert_eq!(cost_within(&file, 500_000), 82, "{goal}");
    }
}

#[test]
fn a_swap_that_needs_a_gap_at_either_end_is_a_sliding_tile() {
    let file = "state.b.start = [1, 3, 5, 4, 8, 0, 15, 2, 13, 6, 9, 14, 12, 7, 11, 10]
        moves = [{ for = 'i in range(16), j in [i + 1, i + 4] if j < 16 and (j == i + 4 or j % 4 != 0)', \
        when = 'b[i] == 0 or b[j] == 0', do = 'b[i] = b[j]; b[j] = b[i]' }]
        goal.when = 'b == range(16)'";
    assert_eq!(cost_within(file, 500_000), 42);
}

#[test]
fn stacks_with_names_of_their_own_share_their_pieces() {
    let stacks = [
        ("a", "[11, 6, 1, 2]"),
        ("b", "[10, 5, 7, 3]"),
        ("c", "[4, 16, 12, 8]"),
        ("d", "[13, 9, 14, 15]"),
        ("e", "[]"),
    ];
    let (mut file, mut moves, mut goal) = (String::new(), String::new(), Vec::new());
    for (own, held) in stacks {
        file +=
            &format!("state.{own} = {{ values = 'range(1, 17)', capacity = 6, start = {held} }}\n");
        goal.push(format!("all({own}[i] > {own}[i + 1] for i in range(len({own}) - 1))"));
        for (to, _) in stacks.iter().filter(|it| it.0 != own) {
            moves += &format!(
                "{{ when = 'len({own}) > 0 and len({to}) < 6', do = '{to}.append(last({own})); {own}.pop()' }},"
            );
        }
    }
    file += &format!("moves = [{moves}]\ngoal.when = '{}'", goal.join(" and "));
    assert_eq!(cost_within(&file, 500_000), 10);
}

#[test]
fn a_table_keeps_each_robot_with_its_heading() {
    let file = "params.map = '...#..#.#.##/.........#../.#.......##./............/...#....#.../..........#./\
        ......#..##./....#......./..........#./.......#..../..#.##...##./#.#.........'
        state.at = { values = 'cells(map)', start_from = '[(7, 3), (5, 5), (1, 11), (11, 7), (9, 2), (1, 2)]' }
        state.way = { values = 'orthogonal', start_from = '[up] * 6' }
        define.'free(p)' = \"inside(map, p) and map[p] != '#' and p not in at\"
        moves = [{ for = 'i in range(6)', when = 'free(at[i] + way[i])', do = 'at[i] += way[i]' },
            { for = 'i in range(6), d in orthogonal', when = 'd + way[i] != (0, 0)', do = 'way[i] = d' }]
        goal.when = 'at == [(8, 3), (7, 6), (5, 0), (0, 1), (1, 10), (8, 0)]'";
    assert_eq!(cost_within(file, 500_000), 82);
}

#[test]
fn a_count_of_the_moves_neither_hides_a_puzzle_nor_faults_on_a_detour() {
    let lights = |steps: &str, guard: &str| {
        format!(
            "state.g = {{ values = [0, 1], start_from = '[[1] * 7] * 7' }}
            state.steps = {{ values = '{steps}', start = 0 }}
            moves = [{{ for = 'p in cells(g)', when = '{guard}', \
            do = 'steps += 1; for q in cells(g): g[q] = g[q] ^ int(manhattan(p, q) <= 1)' }}]
            goal.when = 'sum(g) == 0'"
        )
    };
    assert_eq!(cost_within(&lights("range(99)", "True"), 20_000), 33);
    assert_eq!(cost_within(&lights("range(99)", "steps < 33"), 20_000), 33);
    assert_eq!(run_on(&lights("range(34)", "True"), "--quick --json", "").json()["cost"], 33);
    let too_few = run_on(&lights("range(99)", "steps < 32"), "--json --node-limit 20000", "");
    assert_eq!(too_few.json()["status"], "unsolvable");

    let odd = "state.b.start = '2 1 3 / 4 5 6 / 7 8 0'
        state.steps = { values = 'range(50)', start = 0 }
        moves = [{ rewrite = '0 {t} -> {t} 0', do = 'steps += 1' }]
        goal.state.b = '1 2 3 / 4 5 6 / 7 8 0'";
    assert_eq!(run_on(odd, "--json", "").json()["status"], "unsolvable");
}

#[test]
fn a_list_of_the_moves_so_far_is_named_as_what_keeps_states_apart() {
    let file = "state.route = { values = 'range(20)', capacity = 20, start = [0] }
        moves = [{ for = 'c in range(20)', when = 'c not in route', do = 'route.append(c)', \
        cost = '1 + (last(route) * 7 + c * c) % 23' }]
        goal.when = 'len(route) == 20'";
    let stopped =
        run_on(file, "--json --threads 1 --node-limit 150000 --table-memory 1", "").json();
    assert!(stopped["lack"].to_string().contains("records the moves"), "{stopped}");
}
