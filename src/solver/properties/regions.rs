//! Small puzzles in which a region spreads, in several wordings, and often with a move that does something else.

use fastrand::Rng;

use super::games::pick;

pub fn puzzle(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let signs = pick(random, &["abc", "abc", "aabbcc#"]);
    let mut row = |_| {
        String::from_iter(
            (0..4).map(|_| random.choice(signs.as_bytes()).map_or('a', |&it| it.into())),
        )
    };
    let board = Vec::from_iter((0..3).map(&mut row)).join("/");
    let steps = pick(random, &["", "", ", [right, down]", ", [right, down, left, up, (1, 1)]"]);
    let region =
        |is_open: &str| format!("reachable((0, 0), [p for p in cells(b) if {is_open}]{steps})");
    let stored = format!("state.b = {{ start = '{board}', values = ['a', 'b', 'c', '#', '.'] }}");
    let (state, does, goals, others): (_, _, &[&str], &[&str]) = match seed % 4 {
        0 => (
            stored,
            format!("for p in {}: b[p] = c", region("b[p] == b[0, 0]")),
            &[
                "all(x == b[0, 0] for x in b)",
                "count(b, 'a') == 12",
                "b[2, 3] == 'a' and b[0, 3] == 'b'",
            ],
            &["b[0, 0] = 'b'", "b[1, 2] = 'a'", "b[2, 2] = b[2, 3]; b[2, 3] = b[2, 2]"],
        ),
        1 => (
            stored,
            format!("for p in {}: b[p] = '.'", region("b[p] in ['.', c]")),
            &["all(x in ['.', '#'] for x in b)", "b[2, 3] == '.' or b[2, 0] == '.'"],
            &["b[1, 1] = 'c'", "b[2, 1] = '.'", "if b[1, 3] == 'a': b[1, 3] = 'b'"],
        ),
        2 => (
            format!(
                "params.b = '{board}'\nstate.own = {{ start_from = '{{(0, 0)}}', values = 'cells(b)' }}"
            ),
            format!("own = set({})", region("p in own or b[p] == c")),
            &["len(own) == 12", "(2, 3) in own and (0, 3) in own"],
            &["own |= {(2, 2)}", "own -= {(0, 1)}"],
        ),
        _ => (
            format!("{stored}\nstate.brush = {{ start = 'a', values = ['a', 'b', 'c'] }}"),
            format!("brush = c; for p in {}: b[p] = '.'", region("b[p] in ['.', brush]")),
            &["all(x in ['.', '#'] for x in b)", "b[2, 3] == '.' and brush == 'b'"],
            &["brush = 'c'", "brush = 'b'"],
        ),
    };
    let other = match random.bool() {
        true => format!("{{ do = \"{}\", cost = {} }}", pick(random, others), random.u8(..3)),
        false => String::new(),
    };
    let (goal, cost) = (pick(random, goals), pick(random, &["1", "1", "2 + (c == 'a')", "0.5"]));
    format!(
        "\n{state}\ngoal.when = \"{goal}\"
        moves = [{{ for = \"c in 'abc'\", do = \"{does}\", cost = \"{cost}\" }}, {other}]\n"
    )
}
