//! Random small tilings with moves, written in several ways. Many have a rule that an exact cover
//! knows nothing of, or a move that makes them no tiling.

use fastrand::Rng;

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

pub fn puzzle(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let (bar, corner, two) =
        ("[(0, 0), (0, 1), (0, 2)]", "[(0, 0), (0, 1), (1, 0)]", "[(0, 0), (0, 1)]");
    let (rows, cols, shapes) = [
        (3, 3, vec![bar, corner, corner]),
        (2, 5, vec![corner, corner, two, two]),
        (2, 4, vec![two, corner, bar, corner]),
        (2, 4, vec![bar, corner, two]),
    ]
    .into_iter()
    .nth(random.usize(..4))
    .unwrap();
    let (count, shapes) = (shapes.len(), shapes.join(", "));
    let grid = |values: &str| {
        format!("state.b = {{ values = '{values}', start_from = '[[0] * {cols}] * {rows}' }}")
    };
    let (plain, marked) = (grid("range(2)"), grid("range(5)"));
    let [board, is_empty, fill] = match random.u8(..3) {
        0 => [&*plain, "b[p] == 0", "for p in area: b[p] = 1"],
        1 => [&*marked, "b[p] == 0", "for p in area: b[p] = n + 1"],
        _ => {
            ["state.b = { values = 'floor', start_from = 'set()' }", "p not in b", "b |= set(area)"]
        }
    }
    .map(str::to_owned);
    let [pieces, is_free, take, all_taken] = match random.u8(..5) {
        _ if fill.ends_with("n + 1") && random.bool() => ["", "n + 1 not in b", "", "True"],
        0 => [
            "state.used = { values = 'range(count)', start_from = 'set()' }",
            "n not in used",
            "used |= {n}",
            "len(used) == count",
        ],
        1 => [
            "state.left = { values = [0, 1], start_from = '[1] * count' }",
            "left[n] > 0",
            "left[n] -= 1",
            "sum(left) == 0",
        ],
        2 => [
            "state.left = { values = 'range(3)', start_from = '[2] * count' }",
            "left[n] > 0",
            "left[n] -= 1",
            "sum(left) <= count",
        ],
        3 => [
            "state.k = { values = 'range(count + 1)', start = 0 }",
            "k == n",
            "k += 1",
            "k == count",
        ],
        _ => ["", "True", "", "True"],
    };
    let (anywhere, at) = match random.u8(..4) {
        0 if !pieces.is_empty() => (", q in floor", "q".to_owned()),
        1 if board.contains("range") => ("", "find(b, 0)".to_owned()),
        2 => ("", format!("argmin(p.row * 9 + p.col for p in floor if {is_empty})")),
        _ => ("", format!("[p for p in floor if {is_empty}][0]")),
    };
    let is_full = format!("not any({is_empty} for p in floor)");
    let goal = if all_taken != "True" && random.bool() { all_taken } else { &is_full };
    let extra = pick(random, &["True", "True", "n != 0 or at.row == 0"]);
    let cost = pick(random, &["1", "1", "1 + n", "at.row"]);
    let erase = match random.u8(..6) {
        0 if board.contains("range") => "[[moves]]\nwhen = 'b[0, 1] != 0'\ndo = 'b[0, 1] = 0'",
        1 if board.contains("range") => "[[moves]]\ndo = 'b[0, 1] = 1'",
        _ => "",
    };
    let statements = Vec::from_iter([take, &fill].into_iter().filter(|it| !it.is_empty()));
    format!(
        "\nparams.count = {count}\ndefine.floor = '[(r, c) for r in range({rows}) for c in range({cols})]'\n\
         define.shapes = '[{shapes}]'\n{board}\n{pieces}\ngoal.when = '{goal}'\n\
         [[moves]]\nname = '{{n}} {{area}}'\nfor = 'n in range(count), shape in orientations(shapes[n]){anywhere}'\n\
         let = ['at = {at}', 'area = [at + p - shape[0] for p in shape]']\n\
         when = 'not ({is_full}) and {is_free} and all(p in floor and {is_empty} for p in area) and ({extra})'\n\
         do = {statements:?}\ncost = '{cost}'\n{erase}"
    )
}
