//! Random small boards on which pieces slide, jump, flip and turn over.

pub fn puzzle(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let (rows, cols) = [(2, 2), (2, 3), (3, 2), (1, 5), (1, 6)][random.usize(..5)];
    let mut cells: Vec<_> = (0..rows * cols).map(|cell| cell.to_string()).collect();
    if random.u8(..5) == 0 {
        cells[1] = "2".to_owned();
    }
    let draw = |cells: &[String]| {
        cells.chunks(cols).map(|row| row.join(" ")).collect::<Vec<_>>().join(" / ")
    };
    let (mut start, mut goal) = (cells.clone(), cells);
    random.shuffle(&mut start);
    if random.u8(..4) == 0 {
        (0..2).for_each(|_| goal[random.usize(..rows * cols)] = "?".to_owned());
    }
    let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];

    let goal =
        match pick(&["board", "board", "board", "find(b, 1) < find(b, 2) and b[cells(b)[0]] == 3"])
        {
            "board" => format!("state.b = '{}'", draw(&goal)),
            condition => format!("when = '{condition}'"),
        };
    let slide = "rewrite = '{t} 0 -> 0 {t}'";
    let others = [
        slide,
        "rewrite = '{t} ? 0 -> 0 ? {t}'",
        "rewrite = '{t} {u} 0 -> 0 {t} {u}'",
        "rewrite = '{t} {u} -> {u} {t}'\nwhen = 't < u'",
        "rewrite = '{t} {u} {v} -> {v} {t} {u}'",
        "rewrite = '{t} 0 -> 0 {t}'\ndirections = 'diagonal'",
        "rewrite = '{t} 0 -> 0 {t}'\nwhen = 't != 2 or dir == left'",
        "for = 'p in cells(b)'\nlet = ['gap = find(b, 0)', 't = b[p]']\nwhen = 'p < gap'\ndo = ['b[gap] = t', 'b[p] = 0']",
        "rewrite = '{t} {u} -> {u} {t}'\ndo = 'b[at] = 3 - u if u in [1, 2] else u'",
    ];
    let first = if pick(&["slide", "slide", "other"]) == "slide" { slide } else { pick(&others) };
    let second = if pick(&["one", "two"]) == "two" { pick(&others) } else { "" };
    let costs = [
        "1",
        "1",
        "1",
        "2",
        "t",
        "t % 2",
        "0.5",
        "sqrt(t + 1)",
        "1 + b[cells(b)[0]]",
        "300 * t + 1",
    ];
    let moves = [first, second].into_iter().filter(|rule| !rule.is_empty());
    let moves: String =
        moves.map(|rule| format!("[[moves]]\n{rule}\ncost = '{}'\n", pick(&costs))).collect();
    let avoid = pick(&["false", "false", "false", "b[cells(b)[1]] == 3"]);
    format!(
        r#"
state.b = {{ start = '{}', values = 'range(6)', blank = 0 }}
avoid.when = '{avoid}'
heuristics.apart = {{ kind = "pattern-db", groups = [[1, 2], [3]] }}
heuristics.overlapping = {{ kind = "pattern-db", groups = [[1, 2], [2, 3]] }}
heuristics.both = {{ kind = "max", of = ["apart", "misplaced"] }}
[goal]
{goal}
{moves}"#,
        draw(&start)
    )
}
