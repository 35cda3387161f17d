//! Random games with reactions: the back ends against the evaluator, and the search against Dijkstra.

use fastrand::Rng;

use super::back_ends::compare;
use super::games::pick;
use super::reductions::{Fired, check};
use super::searches::true_distances;
use super::{Attempts, for_each_puzzle};
use crate::Reduction;
use crate::heuristics::Lost;
use crate::reactions::relevance::Projection;
use crate::search::space::DEAD_END;
use crate::strategy::Estimator;
use crate::task::ground::Grounding;
use crate::task::layout::Layout;

fn drawing(random: &mut Rng, signs: &str) -> String {
    // One board in four is so wide that it takes several words.
    let (cols, margin) = (random.usize(3..5), if random.u8(..4) == 0 { 28 } else { 0 });
    let mut cells = Vec::from_iter(signs.chars().chain(std::iter::repeat('.')).take(3 * cols));
    random.shuffle(&mut cells);
    let rows = cells.chunks(cols).map(|row| "#".repeat(margin) + &String::from_iter(row));
    Vec::from_iter(rows).join("/")
}

fn maybe(random: &mut Rng, one_in: u8, key: &str, values: &[&str]) -> String {
    match random.u8(..one_in) {
        0 => format!(", {key} = {}", pick(random, values)),
        _ => String::new(),
    }
}

fn options(random: &mut Rng) -> String {
    let directions = ["'down'", "'[left, right]'", "'[up, left]'", "'right'"];
    [
        maybe(random, 3, "directions", &directions),
        maybe(random, 3, "repeat", &["2", "3", "30"]),
        maybe(random, 8, "together", &["true"]),
    ]
    .concat()
}

/// A rewrite made of random cells, and sometimes of several parts.
fn any_rewrite(random: &mut Rng) -> String {
    const CELLS: [(&str, &[&str]); 9] = [
        ("hero:>", &["hero:>", "hero", "hero:<", "!hero", "hero:>+ice"]),
        ("box", &["box:>", "ball", "!box", "box+shade", "box:v", "?"]),
        ("ball:>", &["ball", "box:>", "?", "!ball"]),
        ("thing", &["thing:>", "thing:<", "!thing", "?"]),
        (".", &["?", "box", "shade", "ball:>"]),
        ("?", &["?", "!shade", "!ice", "shade", "!any"]),
        ("ice+box", &["ice+box:>", "box", "ice"]),
        ("any", &["?", "!any"]),
        ("!wall+!ice", &["?", "ice", "box:^"]),
    ];
    let (mut left, mut right) = (String::new(), String::new());
    for nth in 0..random.usize(1..4) {
        let joint = if nth == 0 { "" } else { pick(random, &[" ", " ", " ", " ", " ... ", " ; "]) };
        let (before, afters) = CELLS[random.usize(..CELLS.len())];
        (left, right) = (left + joint + before, right + joint + pick(random, afters));
    }
    format!("{left} -> {right}")
}

fn marking_rule(random: &mut Rng) -> String {
    let usual = [
        "hero:> box -> hero:> box:>",
        "hero:> box -> hero:> box:>",
        "hero:< thing -> hero:< thing:<",
        "thing:> thing -> thing:> thing:>",
        "hero:> ... ball -> hero ... ball:>",
        "hero:> box . -> . hero box",
        "box+ice . -> box:>+ice ?",
        "shade -> !shade",
        "hero ? -> ? shade",
    ];
    let rewrite = if random.bool() { pick(random, &usual).to_owned() } else { any_rewrite(random) };
    let commands = ["'again'", "'again'", "'cancel'", "'win'", "'restart'"];
    let more = maybe(random, 8, "rigid", &["true"]) + &maybe(random, 9, "finally", &commands);
    format!("{{ rewrite = '{rewrite}'{}{more} }}", options(random))
}

/// Pieces on layers are marked and then advance.
fn with_marks(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let signs = pick(random, &["@$x#", "@$$xx", "@$ox~", "@@$x~~", "@o*x#~"]);
    let mut rules = |most| Vec::from_iter((0..random.usize(..=most)).map(|_| marking_rule(random)));
    let (early, grouped, late) = (rules(2), rules(2), rules(1));
    let wins = [
        "unless = 'spot+!box'",
        "unless = 'box+!spot'",
        "unless = 'spot+!thing'",
        "unless = 'box'",
        "unless = ['box+ice', 'spot+!any']",
        "match = 'hero+spot'",
        "match = 'box+spot ; hero'",
        "match = 'hero box+spot'",
    ];
    format!(
        "\nreact_on_start = {}\nclasses = {{ thing = 'box ball', any = 'box ice' }}\n\
         moves = [{{ name = '{{dir}}', rewrite = 'hero -> hero:>', everywhere = true }}]\n\
         reactions = [\n{{ rewrite = 'hero:> box -> hero:> box:>' }},\n{}\n\
         {{ repeat = 5, group = [{}{{ match = 'ball+spot', then = 'cancel' }}] }},\n\
         {{ advance = true }},\n{}\n{{ {}, finally = 'win' }}]\n\
         [level]\nboard = '{}'\n\
         layers = {{ under = 'shade', floor = 'spot ice', things = 'wall hero box ball' }}\n\
         legend = {{ '.' = '', '#' = 'wall', '@' = 'hero', '$' = 'box', o = 'ball', x = 'spot', '~' = 'ice', '*' = 'box spot' }}\n",
        random.u8(..4) == 0,
        String::from_iter(early.iter().map(|it| format!("{it},\n"))),
        String::from_iter(grouped.iter().map(|it| format!("{it}, "))),
        String::from_iter(late.iter().map(|it| format!("{it},\n"))),
        pick(random, &wins),
        drawing(random, signs),
    )
}

/// A plain board, with reactions that have expressions beside those that have none.
fn with_expressions(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let patterns = [
        "rewrite = '{b:block} . -> . {b}'",
        "rewrite = '{b:block} {b} -> . .'",
        "rewrite = '{b:block} {b} -> . .'",
        "rewrite = 'a ... b -> b ... a'",
        "rewrite = 'a . / ? . -> . a / ? ?'",
        "rewrite = 'a ; b -> b ; .'",
        "rewrite = '{b:block} !{b} -> {b} {b}', unless = 'a a a'",
        "rewrite = '{b:block} . -> . {b}', when = 'n < 2'",
        "rewrite = 'a b -> . b', do = 'n = min(n + 1, 3)'",
        "match = 'a b', when = 'at.row == 0', then = 'cancel'",
    ];
    let others = [
        "when = 'len(pile) < 2 and n > 0', do = 'pile.append(n); n -= 1', repeat = true",
        "when = \"len(pile) > 0 and matches('a a')\", do = 'n = last(pile); pile.pop()'",
        "when = \"count(board, 'b') == 1 and n == 1\", finally = 'win'",
        "unless = 'a', then = 'win'",
    ];
    let rules = Vec::from_iter((0..random.usize(1..4)).map(|_| match random.u8(..4) {
        0 => format!("{{ {} }}", pick(random, &others)),
        _ => format!("{{ {}{} }}", pick(random, &patterns), options(random)),
    }));
    let vanishing = "{ rewrite = '{b:block} {b} -> . .', together = true }".to_owned();
    let rules = if seed.is_multiple_of(3) { vec![vanishing] } else { rules };
    let signs = pick(random, &["aabb#", "aaab#", "aabbb#"]);
    format!(
        "\nstate.board = {{ blank = '.', start = '{}' }}\nstate.n = {{ values = 'range(4)', start = 0 }}\n\
         state.pile = {{ values = 'range(4)', start = [], capacity = 2 }}\nclasses.block = 'a b'\n\
         moves = [{{ rewrite = '{{b:block}} . -> . {{b}}', directions = '{}', cost = '{}' }}]\n\
         reactions = [{{ repeat = {}, group = [\n{}] }}]\ngoal.when = \"{}\"\n",
        drawing(random, signs).replace(&"#".repeat(27), ""),
        pick(random, &["orthogonal", "[left, right]"]),
        pick(random, &["1", "1", "1 + n"]),
        pick(random, &["1", "4"]),
        rules.join(",\n"),
        pick(
            random,
            &["not matches('block')", "not matches('a')", "matches('a b / ? a') or n == 3"]
        ),
    )
}

#[test]
fn both_back_ends_react_as_the_evaluator_does() {
    for generate in [with_marks, with_expressions] {
        for_each_puzzle(150, generate, |_, model, text| {
            compare(model, &Estimator::default(), Grounding::new(model, false).expect(text), text)
                > 3
        });
    }
}

#[test]
fn nothing_that_sees_through_reactions_changes_a_cost_or_a_count() {
    let (fired, projected) = (Fired::default(), Attempts::default());
    for generate in [with_marks, with_expressions] {
        for_each_puzzle(24, generate, |puzzle, model, text| {
            let start = Layout::whole(model).codes(&Layout::whole(model).pack(model, &model.start));
            projected.count(model.reactions.as_ref().and_then(|it| Projection::of(it, &start)));
            check(puzzle, model, text, &fired)
        });
    }
    projected.require_one_in(10, "leaving out what cannot matter");
    for reduction in [Reduction::Stuck, Reduction::DeadEnds] {
        fired[reduction as usize].require_one_in(60, reduction.name());
    }
}

#[test]
fn no_state_that_can_be_won_is_called_lost() {
    let found = Attempts::default();
    for_each_puzzle(200, with_marks, |_, model, text| {
        let layout = Layout::whole(model);
        let Some(lost) = Lost::of(&Grounding::new(model, false).expect(text).task) else {
            return false;
        };
        let Some(distances) = true_distances(model, &layout) else { return false };
        let lost = Vec::from_iter(distances.iter().filter(|it| lost.is_lost(&layout, it.0)));
        assert!(lost.iter().all(|it| *it.1 == DEAD_END), "{text}");
        found.count(lost.first().filter(|_| distances.values().any(|&it| it != DEAD_END)));
        true
    });
    found.require_one_in(20, "a lost state beside one that can be won");
}
