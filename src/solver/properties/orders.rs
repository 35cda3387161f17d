//! Small puzzles in which the order of moves is the point, or is no matter at all. Each often has a
//! detail that an analysis could miss.

use fastrand::Rng;

use super::games::pick;

pub fn puzzle(seed: u64) -> String {
    let kinds = [stacks, stacks, towers, choices, chains];
    format!("\n{}", kinds[seed as usize % kinds.len()](&mut Rng::with_seed(seed)))
}

/// Three stacks of up to four, bottom first and filled up with 0.
fn dealt(random: &mut Rng, items: &[u8]) -> Vec<Vec<u8>> {
    let (mut stacks, mut items) = (vec![Vec::new(); 3], items.to_vec());
    random.shuffle(&mut items);
    for item in items {
        let open = Vec::from_iter((0..3).filter(|&it| stacks[it].len() < 4));
        stacks[random.choice(open).unwrap()].push(item);
    }
    stacks.iter_mut().for_each(|it| it.resize(4, 0));
    stacks
}

fn stacks(random: &mut Rng) -> String {
    let items = [&[1, 2, 3, 4][..], &[1, 2, 3, 4, 5], &[1, 1, 2, 2, 3], &[1, 1, 1, 2, 2, 2]]
        [random.usize(..4)];
    let (start, goal) = (dealt(random, items), dealt(random, items));
    let goal = match random.u8(..6) {
        0 => "when = 'all(b[s, i] >= b[s, i + 1] for s in range(3) for i in range(3))'".to_owned(),
        1 => "when = 'all(x in [0, b[s, 0]] for s in range(3) for x in b[s])'".to_owned(),
        2 => "when = 'all(b[s, i] <= b[s, i + 1] for s in range(3) for i in range(height(s) - 1))'"
            .to_owned(),
        3 => format!("when = 'b[0] == {:?}'", goal[0]),
        _ => format!("state.b = {goal:?}"),
    };
    let height = pick(
        random,
        &["sum(x != 0 for x in b[s])", "next((i for i in range(4) if b[s, i] == 0), 4)"],
    );
    let (only, cost) = (
        pick(random, &["True", "True", "height(t) == 0 or top(t) >= top(s)", "abs(s - t) == 1"]),
        pick(random, &["1", "1", "top(s)", "abs(s - t)", "t % 2"]),
    );
    let other = pick(
        random,
        &[
            "",
            "",
            "",
            "{ when = 'b[0, 1] != 0', do = 'b[0, 0] = b[0, 1]; b[0, 1] = b[0, 0]' }",
            "{ when = 'b[1, 0] != 0 and b[2, 0] == 0', do = 'b[2, 0] = b[1, 0]; b[1, 0] = 0' }",
        ],
    );
    format!(
        "state.b = {{ start = {start:?}, blank = 0 }}\ngoal.{goal}
        define.'height(s)' = '{height}'\ndefine.'top(s)' = 'b[s, height(s) - 1]'
        moves = [{{ for = 's in range(3), t in range(3) if s != t', when = 'height(s) > 0 and height(t) < 4 and ({only})', \
        do = 'b[t, height(t)] = top(s); b[s, height(s) - 1] = 0', cost = '{cost}' }}, {other}]\n"
    )
}

/// The blocks world, by what each block stands on.
fn towers(random: &mut Rng) -> String {
    let mut built = || {
        let (mut order, mut on) = (Vec::from_iter(0..5), [-1; 5]);
        random.shuffle(&mut order);
        order.windows(2).filter(|_| random.u8(..4) > 0).for_each(|it| on[it[1]] = it[0] as i8);
        on
    };
    let (start, goal) = (built(), built());
    format!(
        "state.on = {{ values = 'range(-1, 5)', start = {start:?} }}\ngoal.when = 'on[{0}:] == {goal:?}[{0}:]'
        moves = [{{ for = 'b in range(5), to in range(-1, 5) if b != to', when = '({1}) and (to == -1 or to not in on)', \
        do = 'on[b] = to', cost = '{2}' }}]\n",
        [0, 0, 2][random.usize(..3)],
        pick(random, &["b not in on", "b not in on", "b not in on or to == -1 and b == 2"]),
        pick(random, &["1", "1", "1 + b % 2", "1 + (to == -1)", "b % 3"]),
    )
}

pub fn sorting(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let mut items = [[1, 2, 3, 4, 5, 6], [1, 1, 2, 2, 3, 4]][random.usize(..2)];
    random.shuffle(&mut items);
    let rule = |random: &mut Rng| {
        let moves = pick(
            random,
            &[
                "for = 'i in range(5)', do = 'a[i] = a[i + 1]; a[i + 1] = a[i]'",
                "for = 'i in range(6), j in range(i)', do = 'a[i] = a[j]; a[j] = a[i]'",
                "for = 'i in range(4)', do = 'a[i] = a[i + 1]; a[i + 1] = a[i + 2]; a[i + 2] = a[i]'",
                "for = 'i in range(6), j in range(i)', do = 'a[j] = a[i]; for k in range(j, i): a[k + 1] = a[k]'",
            ],
        );
        format!("{{ {moves}, cost = '{}' }}", pick(random, &["1", "1", "2", "1 + i % 2", "a[i]"]))
    };
    let rules = Vec::from_iter((0..random.usize(1..3)).map(|_| rule(random)));
    format!(
        "\nstate.a.start = {items:?}\ngoal.when = 'a == sorted(a)'\nmoves = [{}]\n",
        rules.join(", ")
    )
}

/// A goal that compares neighbours, and fixes no cell.
pub fn seating(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let mut guests = [0, 0, 1, 1, 2, 2];
    random.shuffle(&mut guests);
    let goal = pick(
        random,
        &[
            "all(a[2 * i] == a[2 * i + 1] for i in range(3))",
            "a == reversed(a)",
            "all(a[i] != a[i + 1] for i in range(5)) and a[0] > a[5]",
            "all(a[i] in [i % 3, 2 - i % 2] for i in range(6))",
        ],
    );
    let rule = |random: &mut Rng| {
        let moves = pick(
            random,
            &[
                "for = 'i in range(5)', do = 'a[i] = a[i + 1]; a[i + 1] = a[i]'",
                "for = 'i in range(6), j in range(i)', do = 'a[i] = a[j]; a[j] = a[i]'",
                "for = 'i in range(6)', do = 'a[a[i]] = (a[i] + 1) % 3'",
                "for = 'i in range(6)', do = 'if a[i] > 0: a[i] -= 1'",
            ],
        );
        format!("{{ {moves}, cost = '{}' }}", pick(random, &["1", "3", "2 + i % 3", "1 + a[i]"]))
    };
    let rules = Vec::from_iter((0..random.usize(1..3)).map(|_| rule(random)));
    format!("\nstate.a.start = {guests:?}\ngoal.when = '{goal}'\nmoves = [{}]\n", rules.join(", "))
}

/// Sets that must cover some items, and queens that must not meet.
fn choices(random: &mut Rng) -> String {
    let sets = Vec::from_iter((0..9).map(|it| [it % 7, random.usize(..7)]));
    format!(
        "state.has.start = {:?}\nstate.q = {{ values = 'range(3)', start = [0, {}, 1] }}
        moves = [{{ for = 's in range(9)', do = 'for x in {sets:?}[s]: has[x] = True', cost = '{}' }},
            {{ for = 'i in range(3), r in range(3)', when = '{}', do = 'q[i] = r' }}, {}]
        goal.when = '{} and all(q[i] != q[j] for i in range(3) for j in range(i))'\n{}",
        [false; 7],
        random.usize(..2),
        pick(random, &["1", "s % 3", "1 + has[0]"]),
        pick(random, &["True", "True", "i != 1 or not has[2]", "abs(q[i] - r) == 1"]),
        pick(random, &["", "", "{ do = 'has[1] = False; has[2] = True; has[3] = True; has[4] = True' }"]),
        pick(random, &["all(has)", "all(has)", "all(has[1:]) and not has[0]", "sum(has) >= 5"]),
        pick(random, &["", "", "", "avoid.when = 'has[3] and not has[5]'"]),
    )
}

/// A number that mostly has one way to go on, and may go round in a circle.
fn chains(random: &mut Rng) -> String {
    let (factor, goal) = (random.usize(2..9), random.usize(..211));
    format!(
        "state.n = {{ values = 'range(211)', start = 1 }}\ngoal.when = 'n == {goal}'
        moves = [{{ when = 'n % 31 != 0', do = 'n = (n * {factor} + 1) % 211', cost = '{}' }},
            {{ when = 'n % {} == 1', do = 'n = (n + 17) % 211', cost = 2 }}]\n{}",
        pick(random, &["1", "1 + n % 3", "1 + n % 2"]),
        random.usize(3..7),
        pick(random, &["", "avoid.when = 'n % 29 == 3'"]),
    )
}
