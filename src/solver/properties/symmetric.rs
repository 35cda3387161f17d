//! Random small puzzles with positions on a mirrored board, or with interchangeable values, each
//! written in several ways. Many have a flaw in the symmetry, which a proof must notice.

use fastrand::Rng;

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

pub fn puzzle(seed: u64) -> String {
    let kinds = [robots, robots, discs, colouring, letters];
    kinds[seed as usize % kinds.len()](&mut Rng::with_seed(seed))
}

/// Code about the piece of a number.
type Spelling = fn(usize) -> String;

/// The state for three pieces on a board of 3 by 3, and how to read and to write one's cell.
fn positions(random: &mut Rng) -> (String, [Spelling; 2]) {
    let cells =
        Vec::from_iter(random.choose_multiple(0..9, 3).into_iter().map(|it| (it / 3, it % 3)));
    let variable = |name: &str, values: &str, start: String| {
        format!("state.{name} = {{ values = '{values}', start_from = '{start}' }}\n")
    };
    let each = |text: &dyn Fn(usize, (i32, i32)) -> String| -> String {
        cells.iter().enumerate().map(|(index, &cell)| text(index, cell)).collect()
    };
    let list = |item: fn((i32, i32)) -> String| format!("[{}]", each(&|_, cell| item(cell) + ", "));
    match random.u8(..5) {
        0 => (
            variable("at", "cells(map)", format!("{cells:?}")),
            [|i| format!("at[{i}]"), |i| format!("at[{i}] = to")],
        ),
        1 => (
            each(&|i, cell| variable(&format!("p{i}"), "cells(map)", format!("{cell:?}"))),
            [|i| format!("p{i}"), |i| format!("p{i} = to")],
        ),
        2 => (
            variable("at", "range(3)", list(|(row, col)| format!("[{row}, {col}]"))),
            [
                |i| format!("(at[{i}, 0], at[{i}, 1])"),
                |i| format!("at[{i}, 0] = to.row; at[{i}, 1] = to.col"),
            ],
        ),
        3 => (
            each(&|i, (row, col)| {
                variable(&format!("y{i}"), "range(3)", row.to_string())
                    + &variable(&format!("x{i}"), "range(3)", col.to_string())
            }),
            [|i| format!("(y{i}, x{i})"), |i| format!("y{i} = to.row; x{i} = to.col")],
        ),
        _ => (
            variable("at", "range(9)", list(|(row, col)| (3 * row + col).to_string())),
            [
                |i| format!("(at[{i}] // 3, at[{i}] % 3)"),
                |i| format!("at[{i}] = 3 * to.row + to.col"),
            ],
        ),
    }
}

fn robots(random: &mut Rng) -> String {
    let (state, [read, write]) = positions(random);
    let map =
        pick(random, &["000/000/000", "000/000/000", "010/000/000", "100/000/001", "110/000/000"]);
    let steps = pick(
        random,
        &[
            "min(k for k in range(3) if not free(p + d * (k + 1)))",
            "argmin(9 if free(p + d * (k + 1)) else k for k in range(3))",
            "max([0] + [k for k in [1, 2] if all(free(p + d * j) for j in range(1, k + 1))])",
            "min([1] + [manhattan(p, q) - 1 for q in everyone if q == p + d]) * inside(map, p + d)",
            "int(free(p + d))",
        ],
    );
    let directions =
        pick(random, &["orthogonal", "orthogonal", "orthogonal + [up]", "[up, left, right]"]);
    let cost = pick(
        random,
        &[
            "1",
            "1",
            "1 + map[to]",
            "manhattan(p, to)",
            "int(d != up)",
            "int(p != (1, 1))",
            "1 + p.row",
        ],
    );
    let goal = pick(
        random,
        &[
            "everyone[0] == (1, 1)",
            "(1, 1) in everyone",
            "all(p.row != 1 and p.col != 1 for p in everyone)",
            "everyone[0] == (0, 1) and everyone[1] == (2, 1)",
            "everyone[0] == (0, 0)",
        ],
    );
    let (last_cost, everyone) =
        (pick(random, &[cost, cost, cost, "2"]), [0, 1, 2].map(read).join(", "));
    let rule = |(i, cost)| {
        format!(
            "[[moves]]\nname = 'r{i} {{d}}'\nfor = 'd in {directions}'\nlet = ['p = {}', 'to = p + d * ({steps})']\ndo = '{}'\ncost = '{cost}'\n",
            read(i),
            write(i)
        )
    };
    format!(
        "\nparams.map = '{map}'\n{state}define.everyone = '[{everyone}]'\n\
         define.'free(p)' = 'inside(map, p) and map[p] == 0 and p not in everyone'\ngoal.when = '{goal}'\n{}",
        [(0, cost), (1, cost), (2, last_cost)].map(rule).concat()
    )
}

fn discs(random: &mut Rng) -> String {
    let start = Vec::from_iter((0..3).map(|_| random.usize(..4)));
    let when = pick(random, &["True", "True", "abs(to - peg[d]) != 2", "to != 1 or d > 0"]);
    let cost = pick(random, &["1", "1", "d", "1 + (to == 2)"]);
    let goal =
        pick(random, &["peg == [4, 4, 4]", "peg[2] == 4 and peg[0] != peg[1]", "min(peg) >= 3"]);
    format!(
        "\nstate.peg = {{ start = {start:?}, values = 'range(5)' }}\ngoal.when = '{goal}'\n[[moves]]\nfor = 'd in range(3), to in range(5)'\n\
         when = 'all(peg[s] not in [peg[d], to] for s in range(d)) and ({when})'\ndo = 'peg[d] = to'\ncost = '{cost}'"
    )
}

fn colouring(random: &mut Rng) -> String {
    let edges = Vec::from_iter((0..5).map(|_| random.choose_multiple(0..4, 2)));
    let goal = pick(random, &["True", "True", "c[0] < c[1]", "c[3] != 2", "brush == c[0]"]);
    let colours = pick(random, &["[1, 2, 3]", "[1, 2, 3]", "[1, 2, 3, 3]"]);
    let paint = pick(random, &["c[v] = k; brush = k", "c[v] = brush; brush = k"]);
    format!(
        "\nparams.edges = {edges:?}\nstate.c = {{ start = [0, 0, 0, 0], values = 'range(4)' }}\nstate.brush = {{ start = 1, values = 'range(4)' }}\n\
         goal.when = '0 not in c and all(c[a] != c[b] for a, b in edges) and {goal}'\n\
         [[moves]]\nfor = 'v in range(4), k in {colours}'\nwhen = 'c[v] == 0 and 0 not in c[:v - v % 2]'\ndo = '{paint}'"
    )
}

fn letters(random: &mut Rng) -> String {
    let mut cells = Vec::from_iter(pick(random, &["RAB...", "RABC..", "RAAB.."]).chars());
    random.shuffle(&mut cells);
    let start = format!("{}/{}", String::from_iter(&cells[..3]), String::from_iter(&cells[3..]));
    let goal = pick(
        random,
        &[
            "b[0, 1] == 'R'",
            "b[0, 0] == 'R'",
            "b[1, 1] == 'R' and b[0, 1] != 'A'",
            "find(b, 'A') < find(b, 'R')",
        ],
    );
    let cost = pick(random, &["1", "1", "int(x == 'R')", "1 + (x == 'B')"]);
    let rule = pick(
        random,
        &[
            "rewrite = '{x} . -> . {x}'",
            "for = \"x in 'RAB', d in orthogonal\"\nlet = 'p = find(b, x)'\nwhen = \"inside(b, p + d) and b[p + d] == '.'\"\ndo = \"b[p] = '.'; b[p + d] = x\"",
        ],
    );
    let goal = goal.replace("') < find(b, 'R')", "').col > find(b, 'R').col");
    format!(
        "\nstate.b = {{ start = '{start}', blank = '.' }}\ngoal.when = \"{goal}\"\n[[moves]]\n{rule}\ncost = \"{cost}\""
    )
}
