//! Random small puzzles with what reductions look for: symmetries, permutations, flips and counts.
//! Many have a flaw in that structure, which a reduction must notice.

use fastrand::Rng;

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn list(items: impl IntoIterator<Item = usize>) -> String {
    items.into_iter().map(|it| it.to_string()).collect::<Vec<_>>().join(" ")
}

pub fn puzzle(seed: u64) -> String {
    let kinds = [agents, stickers, reversals, lights, pegs, tubes];
    kinds[seed as usize % kinds.len()](&mut Rng::with_seed(seed))
}

fn agents(random: &mut Rng) -> String {
    let start = list((0..4).map(|_| random.usize(..3)));
    let step = pick(random, &["[1, -1]", "[1, 2, -1]", "[1]", "[2, -1]"]);
    let cost =
        pick(random, &["1", "1", "abs(d)", "1 + (a == 0)", "d > 0", "1 + at[a]", "1 + at[0]"]);
    let goal =
        ["all(x == 4 for x in at)", "sum(at) == 13", "min(at) >= 3", "at[0] == 4 and min(at) > 2"];
    let avoid = [
        "False",
        "sum(x == 3 for x in at) > 2",
        "max(at) - min(at) > 3",
        "at[1] == 3 and at[2] == 1",
    ];
    let (goal, avoid) = (pick(random, &goal), pick(random, &avoid));
    format!(
        "\nstate.at = {{ start = '{start}', values = 'range(5)' }}\ngoal.when = '{goal}'\navoid.when = '{avoid}'\n\
         [[moves]]\nfor = 'a in range(4), d in {step}'\nwhen = '0 <= at[a] + d < 5'\ndo = 'at[a] += d'\ncost = '0 + ({cost})'"
    )
}

/// Pieces of one or two stickers, on cycles that may also turn them.
fn stickers(random: &mut Rng) -> String {
    let (size, pieces) = [(1, 6), (2, 4), (1, 5)][random.usize(..3)];
    let (mut start, mut moves) = (Vec::from_iter(0..size * pieces), String::new());
    let extra = pick(random, &["inverse = true", "powers = true", "", "inverse = true\ncost = 2"]);
    let mut all = Vec::new();
    for _ in 0..random.usize(2..5) {
        let chosen = random.choose_multiple(0..pieces, random.clone().usize(2..5));
        let turned: Vec<_> = chosen.iter().map(|piece| (piece, random.usize(..size))).collect();
        let cycle = |side| {
            Vec::from_iter(turned.iter().map(|&(piece, turn)| size * piece + (side + turn) % size))
        };
        let cycles: Vec<_> = (0..size).map(cycle).collect();
        let written: String = cycles.iter().map(|it| format!("({})", list(it.clone()))).collect();
        moves +=
            &format!("[[moves]]\nname = 'm{}'\ncycles = '{written}'\n{extra}\n", all.len() + 1);
        all.push(cycles);
    }
    let colours = [size * pieces, size * pieces, 3][random.usize(..3)];
    let mut goal: Vec<_> = start.iter().map(|it| (it % colours).to_string()).collect();
    for _ in 0..40 {
        for cycle in &all[random.usize(..all.len())] {
            cycle.windows(2).for_each(|pair| start.swap(pair[0], pair[1]));
        }
    }
    match random.u8(..8) {
        0 => start.swap(0, 1),
        1 => goal[0] = "?".to_owned(),
        _ => {}
    }
    let (start, goal) = (list(start.iter().map(|it| it % colours)), goal.join(" "));
    format!("\nstate.s.start = '{start}'\ngoal.state.s = '{goal}'\n{moves}")
}

fn reversals(random: &mut Rng) -> String {
    let (len, sign) = [(6, ""), (6, ""), (4, "-")][random.usize(..3)];
    let mut start = Vec::from_iter(1..=len);
    random.shuffle(&mut start);
    let runs = [
        "i in [0], k in range(1, n + 1)",
        "i in range(n - 1), k in [i + 2, n]",
        "i in [0, 1], k in [3, 4, n]",
    ];
    let (runs, cost) = (pick(random, &runs), pick(random, &["1", "1", "k", "k % 2", "0.5"]));
    let goal = [
        "s == range(1, n + 1)",
        "s == sorted(s)",
        "all(s[i] < s[i + 1] for i in range(n - 1))",
        "all(a >= b for a, b in zip(s, s[1:]))",
    ];
    let goal = pick(random, &goal);
    format!(
        "\nparams.n = {len}\nstate.s = {{ start = '{}', values = 'range(-n, n + 1)' }}\ngoal.when = '{goal}'\n\
         [[moves]]\nfor = '{runs}'\ndo = 's[i:k] = [{sign}x for x in reversed(s[i:k])]'\ncost = '{cost}'",
        list(start)
    )
}

fn lights(random: &mut Rng) -> String {
    let row = |_| list((0..3).map(|_| random.usize(..2)));
    let start = (0..3).map(row).collect::<Vec<_>>().join(" / ");
    let reach = pick(
        random,
        &["orthogonal + [(0, 0)]", "orthogonal", "diagonal + [(0, 0)]", "[(0, 0), (0, 1), (1, 0)]"],
    );
    let cost = pick(random, &["1", "1", "1 + p.row", "p.col", "1 + lit[p]"]);
    let when = pick(random, &["True", "True", "True", "lit[p] == 1"]);
    let goal = pick(
        random,
        &["1 not in lit", "1 not in lit", "1 not in lit[0] and 0 not in lit[2]", "sum(lit) == 1"],
    );
    format!(
        "\nstate.lit = {{ start = '{start}', values = [0, 1] }}\ngoal.when = '{goal}'\n[[moves]]\nfor = 'p in cells(lit)'\n\
         when = '{when}'\ndo = 'for d in {reach}: if inside(lit, p + d): lit[p + d] ^= 1'\ncost = '{cost}'"
    )
}

fn pegs(random: &mut Rng) -> String {
    let mut cells = [1; 12];
    (0..random.usize(1..4)).for_each(|_| cells[random.usize(..12)] = 0);
    let start = cells.chunks(4).map(|row| list(row.to_vec())).collect::<Vec<_>>().join(" / ");
    let goal =
        pick(random, &["sum(b) == 1", "sum(b) <= 2", "sum(b) < 4 and b[1, 1] == 1", "sum(b) == 3"]);
    let other = pick(random, &["1 1 0 -> 0 0 1", "1 0 0 -> 0 0 1", "1 1 1 0 -> 0 0 0 1"]);
    let cost = pick(random, &["1", "0", "3"]);
    format!(
        "\nstate.b = {{ start = '{start}', values = [0, 1] }}\ngoal.when = '{goal}'\n\
         [[moves]]\nrewrite = '1 1 0 -> 0 0 1'\n[[moves]]\nrewrite = '{other}'\ncost = {cost}"
    )
}

fn tubes(random: &mut Rng) -> String {
    let mut balls = [1, 1, 2, 2, 3, 3];
    random.shuffle(&mut balls);
    let start = balls.chunks(2).map(|tube| list(tube.to_vec()) + " / ").collect::<String>() + "0 0";
    let goal = pick(
        random,
        &["all(t[r, 0] == t[r, 1] for r in range(4))", "t[0, 1] == 3 and t[3, 1] == 1"],
    );
    let when =
        pick(random, &["True", "True", "b != 0 or a != 1", "level(b) == 0 or t[b, 0] >= top"]);
    format!(
        "\nstate.t.start = '{start}'\ndefine.'level(r)' = 'sum(x != 0 for x in t[r])'\ngoal.when = '{goal}'\n\
         [[moves]]\nfor = 'a in range(4), b in range(4) if a != b'\nlet = 'top = t[a, level(a) - 1]'\n\
         when = 'level(a) > 0 and level(b) < 2 and ({when})'\ndo = ['t[a, level(a) - 1] = 0', 't[b, level(b)] = top']"
    )
}
