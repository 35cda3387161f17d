//! Small games of several kinds, each in several wordings, and often with a detail that an analysis could miss.

use fastrand::Rng;

pub fn puzzle(seed: u64) -> String {
    one_of(&[boxes, boxes, sliders, robots, matches, dials, lights, errands, tours], seed)
}

pub fn one_of(kinds: &[fn(&mut Rng) -> String], seed: u64) -> String {
    format!("\n{}", kinds[seed as usize % kinds.len()](&mut Rng::with_seed(seed)))
}

pub fn pick<'a>(random: &mut Rng, all: &[&'a str]) -> &'a str {
    all[random.usize(..all.len())]
}

/// A walled map with these signs in it, as the param `map`.
pub fn map(random: &mut Rng, (rows, cols): (usize, usize), signs: &str) -> String {
    let mut cells = Vec::from_iter(signs.chars().chain(std::iter::repeat('-')).take(rows * cols));
    random.shuffle(&mut cells);
    let wall = "#".repeat(cols + 2);
    let lines = cells.chunks(cols).map(|row| format!("#{}#", String::from_iter(row)));
    format!("params.map = '{wall}/{}/{wall}'\n", Vec::from_iter(lines).join("/"))
}

fn boxes(random: &mut Rng) -> String {
    let (size, signs) =
        ((random.usize(3..5), 4), pick(random, &["@$$..#", "@$$..", "@$.##", "@$$...#"]));
    let (map, walk) = (map(random, size, signs), pick(random, &["0", "0", "1", "2"]));
    boxes_on(random, &map, walk)
}

/// The rules in one of their wordings, for a `map` that is given as a param. A step costs `walk`.
pub fn boxes_on(random: &mut Rng, map: &str, walk: &str) -> String {
    let at = |sign: &str| format!("p for p in cells(map) if map[p] == '{sign}'");
    let (boxes, targets, hero) = (at("$"), at("."), "find(map, '@')");
    let pulls = random.u8(..3) == 0;
    let by_steps = |state: &str, here: &str, step: &str, push: &str, pull: &str| {
        let pull = format!(
            "{{ name = 'pull {{d}}', for = 'd in orthogonal', when = 'free({here} + d) and {here} - d in boxes', do = '{step}; {pull}' }},"
        );
        format!(
            "{state}\ndefine.'free(p)' = \"inside(map, p) and map[p] != '#' and p not in boxes\"\nmoves = [\n\
             {{ name = 'walk {{d}}', for = 'd in orthogonal', when = 'free({here} + d)', do = '{step}', cost = {walk} }},\n\
             {{ name = 'push {{d}}', for = 'd in orthogonal', when = '{here} + d in boxes and free({here} + d * 2)', do = '{step}; {push}' }},\n{}]\n",
            if pulls { &pull } else { "" }
        )
    };
    let player = format!("state.hero = {{ values = 'cells(map)', start_from = \"{hero}\" }}\n");
    let set = format!("state.boxes = {{ values = 'cells(map)', start_from = \"{{{boxes}}}\" }}");
    let (rules, has_box, is_home) = match random.u8(..6) {
        5 => {
            let rule = format!(
                "define.'free(p)' = \"inside(map, p) and map[p] != '#' and p not in boxes\"\n\
                 moves = [{{ for = 'd in orthogonal', let = 'n = hero + d', when = 'free(n) or n in boxes and free(n + d)', \
                 do = 'hero = n; if n in boxes: boxes = boxes - {{n}} | {{n + d}}', cost = '{} if n in boxes else {walk}' }}]",
                if pulls { "1 + n.row % 2" } else { pick(random, &["1", "3"]) }
            );
            (format!("{player}{set}\n{rule}\n"), "p in boxes", format!("hero == {hero}"))
        }
        0 => {
            let (push, pull) = (
                "boxes = boxes - {hero + d} | {hero + d * 2}",
                "boxes = boxes - {hero - d} | {hero}",
            );
            (
                by_steps(&(player + &set), "hero", "hero += d", push, pull),
                "p in boxes",
                format!("hero == {hero}"),
            )
        }
        1 => {
            let list = format!(
                "{player}state.boxes = {{ values = \"[p for p in cells(map) if map[p] != '#']\", start_from = \"[{boxes}]\" }}"
            );
            let (push, pull) = (
                "boxes = [b + d if b == hero + d else b for b in boxes]",
                "boxes = [hero if b == hero - d else b for b in boxes]",
            );
            (
                by_steps(&list, "hero", "hero += d", push, pull),
                "p in boxes",
                format!("hero == {hero}"),
            )
        }
        2 => {
            let state = format!(
                "state.r = {{ values = 'range(max(8, rows(map)))', start_from = \"{hero}.row\" }}\n\
                 state.c = {{ values = 'range(max(8, rows(map)))', start_from = \"{hero}.col\" }}\n{set}\ndefine.hero = '(r, c)'"
            );
            let (push, pull) = (
                "boxes = boxes - {hero + d} | {hero + d * 2}",
                "boxes = boxes - {hero - d} | {hero}",
            );
            (
                by_steps(&state, "hero", "r = (hero + d).row; c = (hero + d).col", push, pull),
                "p in boxes",
                format!("hero == {hero}"),
            )
        }
        3 => {
            let state = "state.board = { values = ['#', '-', '$', '@'], start_from = \"[['-' if x == '.' else x for x in map[r]] for r in range(rows(map))]\" }";
            let pull = if pulls { "{ rewrite = '$ @ - -> - $ @', cost = 2 }," } else { "" };
            let moves = format!(
                "moves = [{{ rewrite = '@ - -> - @', cost = {walk} }}, {{ rewrite = '@ $ - -> - @ $' }}, {pull}]"
            );
            (format!("{state}\n{moves}\n"), "board[p] == '$'", format!("board[{hero}] == '@'"))
        }
        _ => {
            let mut moves = String::new();
            for ((from, left), (floor, entered, boxed)) in [("@", "-"), ("+", ".")]
                .into_iter()
                .flat_map(|it| [(it, ("-", "@", "$")), (it, (".", "+", "*"))])
            {
                moves += &format!(
                    "{{ rewrite = '{from} {floor} -> {left} {entered}', cost = {walk} }},\n"
                );
                for (beyond, filled) in [("-", "$"), (".", "*")] {
                    moves += &format!(
                        "{{ rewrite = '{from} {boxed} {beyond} -> {left} {entered} {filled}' }},\n"
                    );
                }
            }
            let state = "state.board = { values = ['#', '-', '.', '$', '*', '@', '+'], start_from = 'map' }";
            (
                format!("{state}\nmoves = [{moves}]\n"),
                "board[p] in '$*'",
                format!("board[{hero}] == '@'"),
            )
        }
    };
    let goal = match random.u8(..5) {
        0 => format!("any({has_box} for p in [{targets}])"),
        1 => format!("sum({has_box} for p in [{targets}]) >= count(map, '$') and {is_home}"),
        2 => format!("not any({has_box} for p in cells(map) if map[p] != '.')"),
        _ => format!("all({has_box} for p in [{targets}][:count(map, '$')])"),
    };
    let avoid = if random.u8(..6) == 0 {
        format!("avoid.when = \"any({has_box} for p in [(1, 2)])\"\n")
    } else {
        String::new()
    };
    format!("{map}{rules}{avoid}goal.when = \"{goal}\"\n")
}

/// Pieces slide until they hit something, and must end side by side.
fn sliders(random: &mut Rng) -> String {
    let (signs, cost) =
        (pick(random, &["abc#", "abc##", "ab#"]), pick(random, &["1", "1", "1 + i", "i"]));
    let (map, step, count) = (
        map(random, (3, 4), signs),
        pick(random, &["right", "down"]),
        signs.trim_end_matches('#').len(),
    );
    let each = format!(
        "name = '{{i}} {{d}}', for = 'i in range({count}), d in orthogonal', cost = '{cost}'"
    );
    if random.bool() {
        return format!(
            "{map}state.at = {{ values = \"[p for p in cells(map) if map[p] != '#']\", start_from = \"[find(map, a) for a in 'abc'[:{count}]]\" }}\n\
             define.'full(p)' = \"not inside(map, p) or map[p] == '#' or p in at\"\n\
             moves = [{{ {each}, do = 'at[i] += d * min(k for k in range(6) if full(at[i] + d * (k + 1)))' }}]\n\
             goal.when = 'all(at[i + 1] == at[i] + {step} for i in range({count} - 1))'\n"
        );
    }
    format!(
        "{map}state.board = {{ values = ['#', '-', 'a', 'b', 'c'], start_from = 'map' }}\n\
         define.'far(p, d)' = \"min(k for k in range(6) if not inside(board, p + d * (k + 1)) or board[p + d * (k + 1)] != '-')\"\n\
         moves = [{{ {each}, let = \"p = find(board, 'abc'[i])\", when = \"board[p + d] == '-'\", do = \"board[p] = '-'; board[p + d * far(p, d)] = 'abc'[i]\" }}]\n\
         goal.when = \"any(inside(board, p + {step}) and board[p] == 'a' and board[p + {step}] == 'b' for p in cells(board))\"\n"
    )
}

/// Pieces step one at a time to places of their own. With no room to spare, it is a sliding puzzle.
fn robots(random: &mut Rng) -> String {
    let (cols, count) = [(3, 5), (3, 5), (4, 3), (4, 4)][random.usize(..4)];
    let mut places = || {
        let mut all = Vec::from_iter((0..2 * cols).map(|it| (it / cols, it % cols)));
        random.shuffle(&mut all);
        all
    };
    let (start, goal) = (places(), places());
    let (cost, wanted) =
        (pick(random, &["1", "1", "1 + i % 2", "i % 3"]), count - random.usize(..3));
    let cells = format!("[(r, c) for r in range(2) for c in range({cols})]");
    let each = format!(
        "name = '{{i}} {{d}}', for = 'i in range({count}), d in orthogonal', cost = '{cost}'"
    );
    let is_home = format!("goal.when = 'all(at[i] == {goal:?}[i] for i in range({wanted}))'");
    let step = format!(
        "when = 'at[i] + d in {cells} and {}'",
        pick(random, &["at[i] + d not in at", "at[i] + d not in at", "at[i] + d != at[0]"])
    );
    match random.u8(..3) {
        0 if count + 1 == start.len() => format!(
            "state.at = {{ values = '{cells}', start_from = '{start:?}' }}\n{is_home}\n\
             moves = [{{ {each}, when = 'at[i] + d == at[5]', do = 'at[i] = at[5]; at[5] = at[i]' }}]\n"
        ),
        1 => {
            let (rows, columns): (Vec<_>, Vec<_>) = start[..count].iter().copied().unzip();
            format!(
                "state.r = {{ values = 'range(3)', start = {rows:?} }}\nstate.c = {{ values = 'range({cols})', start = {columns:?} }}\n\
                 define.at = '[(r[i], c[i]) for i in range({count})]'\n{is_home}\n\
                 moves = [{{ {each}, {step}, do = 'r[i] = (at[i] + d).row; c[i] = (at[i] + d).col' }}]\n"
            )
        }
        _ => format!(
            "state.at = {{ values = '{cells}', start_from = '{:?}' }}\n{is_home}\nmoves = [{{ {each}, {step}, do = 'at[i] += d' }}]\n",
            &start[..count]
        ),
    }
}

/// Blocks of one kind vanish where they touch, by a free move that goes over the whole board.
fn matches(random: &mut Rng) -> String {
    let signs = pick(random, &["aaabb#", "aabb#", "aaaa#", "aaabb##"]);
    let (map, alone) =
        (map(random, (3, 3), signs), pick(random, &["False", "False", "p == (2, 2)"]));
    format!(
        "{map}state.board = {{ values = ['#', '-', 'a', 'b'], start_from = 'map' }}\n\
         define.'goes(p)' = \"board[p] in 'ab' and ({alone} or any(board[p + d] == board[p] for d in orthogonal))\"\n\
         define.busy = 'any(goes(p) for p in cells(board))'\n\
         moves = [{{ rewrite = '{{b}} - -> - {{b}}', when = \"b in 'ab' and not busy\" }},\n\
         {{ name = 'go', when = 'busy', do = \"for p in cells(board): if goes(p): board[p] = '-'\", cost = {} }}]\n\
         goal.when = \"{}\"\n",
        pick(random, &["0", "0", "1"]),
        pick(
            random,
            &["not any(x in 'ab' for x in board)", "'a' not in board", "count(board, 'a') <= 1"]
        ),
    )
}

fn dials(random: &mut Rng) -> String {
    let (modulus, count) = [(2, 6), (3, 5), (4, 4), (6, 3), (12, 3)][random.usize(..5)];
    let mut numbers =
        |len: usize| Vec::from_iter((0..len).map(|_| random.u8(..modulus) * random.u8(..4).min(1)));
    let (start, turns) = (numbers(count), Vec::from_iter((0..count + 4).map(|_| numbers(count))));
    let (amounts, cost) =
        [(modulus, "1"), (modulus, "1"), (2, "1"), (modulus, "k"), (2, "m % 3")][random.usize(..5)];
    format!(
        "params.turns = {:?}\nstate.d = {{ values = 'range({modulus})', start = {start:?} }}\n\
         moves = [{{ name = '{{m}} {{k}}', for = 'm in range(rows(turns)), k in range(1, {amounts})', cost = '{cost}', \
         do = 'for i in range({count}): d[i] = (d[i] + k * turns[m][i]) % {modulus}' }}]\n\
         goal.when = 'all(x == 0 for x in d[{}:])'\n",
        &turns[random.usize(..6)..],
        random.usize(..2),
    )
}

/// Lights as the members of a set, or as the bits of a number.
fn lights(random: &mut Rng) -> String {
    let flips = Vec::from_iter((0..random.usize(5..9)).map(|_| random.u8(1..64)));
    let (start, cost) = (random.u8(..64), pick(random, &["1", "1 + m % 3"]));
    let (state, flip, goal) = match random.bool() {
        true => (
            format!("values = 'range(64)', start = {start}"),
            pick(random, &["on ^= m", "on ^= m", "on = (on ^ m) & 61"]),
            pick(random, &["on == 5", "on & 15 == 0"]),
        ),
        false => (
            format!("values = 'range(6)', start_from = 'bits({start})'"),
            pick(random, &["on ^= bits(m)", "on ^= bits(m)", "on = (on ^ bits(m)) | {1}"]),
            pick(random, &["on == {1, 4}", "2 in on and 3 not in on"]),
        ),
    };
    format!(
        "define.'bits(n)' = '{{i for i in range(6) if n >> i & 1 == 1}}'\nstate.on = {{ {state} }}\ngoal.when = '{goal}'\n\
         moves = [{{ name = '{{m}}', for = 'm in {flips:?}', do = '{flip}', cost = '{cost}' }}]\n"
    )
}

/// A walker collects things, and may need a key.
fn errands(random: &mut Rng) -> String {
    let map = map(random, (3, 4), "@***kD#");
    let door = pick(
        random,
        &[
            "True",
            "map[at + d] != 'D' or find(map, 'k') not in left",
            "map[at + d] != '*' or at + d in left",
        ],
    );
    format!(
        "{map}state.at = {{ values = 'cells(map)', start_from = \"find(map, '@')\" }}\n\
         state.left = {{ values = 'cells(map)', start_from = \"{{p for p in cells(map) if map[p] in '*k'}}\" }}\n\
         moves = [{{ name = '{{d}}', for = 'd in orthogonal', when = \"map[at + d] != '#' and ({door})\", \
         do = 'at += d; left -= {{at + d}}', cost = '{}' }}]\ngoal.when = \"{}\"\n",
        pick(random, &["1", "1", "1 + (d == up)", "1 + len(left)", "0.5"]),
        pick(
            random,
            &[
                "len(left) == 0",
                "len(left) <= 1",
                "not any(map[p] == '*' for p in left) and map[at] == '@'"
            ]
        ),
    )
}

/// A walker must enter every cell once.
fn tours(random: &mut Rng) -> String {
    let (signs, steps) = (
        pick(random, &["@", "@#"]),
        pick(random, &["orthogonal", "orthogonal", "orthogonal + [(1, 1)]"]),
    );
    format!(
        "{}state.at = {{ values = 'cells(map)', start_from = \"find(map, '@')\" }}\n\
         state.left = {{ values = 'cells(map)', start_from = \"{{p for p in cells(map) if map[p] == '-'}}\" }}\n\
         moves = [{{ name = '{{d}}', for = 'd in {steps}', when = 'at + d in left', do = 'at += d; left -= {{at + d}}' }}]\n\
         goal.when = 'len(left) == 0'\n",
        map(random, (4, 4), signs),
    )
}
