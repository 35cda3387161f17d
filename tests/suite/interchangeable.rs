//! `interchangeable = true` never changes an answer.

use fastrand::Rng;
use puzzle_solve::{Backend, Options, Puzzle};

use crate::common::{answer, solve};

#[test]
fn an_order_on_names_keeps_pieces_apart() {
    let outcome = solve(
        r#"state.board = { start = "A./.Z", blank = "." }
        moves = [{ slide = "step", interchangeable = true }]
        goal.when = "board[0,0] > 'M' and board[1,1] < 'M' and board[1,1] != '.'""#,
    );
    let outcome = outcome.unwrap();
    assert_eq!((&*answer(&outcome), outcome.warnings.len()), ("4", 1));
}

#[test]
fn pieces_that_are_only_compared_are_still_merged() {
    let states = |start: &str, blank: &str, test: &str| {
        let text = format!(
            "state.b = {{ start = '{start}', blank = {blank} }}
            moves = [{{ slide = 'step', interchangeable = true }}]
            goal.when = \"({test}) and false\""
        );
        let outcome = solve(&text).unwrap();
        assert!(outcome.warnings.is_empty(), "{test}");
        outcome.stats.distinct
    };
    assert_eq!(states("AB./C..", "'.'", "b[0, 0] == b[1, 1] != '.'"), 20);
    assert_eq!(states("AB./C..", "'.'", "count(b, b[0, 0]) > 1 or b[0, 1].isupper()"), 20);
    assert_eq!(states("450/600", "0", "b[0, 0] > 0"), 20);
}

/// `P` and `Q` are cells, `N` and `M` values near those of the pieces, and `E` the blank.
const CONDITIONS: [&str; 14] = [
    "b[P] == b[Q]",
    "b[P] != E",
    "b[P] == N",
    "b[P] < N",
    "b[P] > b[Q]",
    "b[P] in [N, M]",
    "b[P] in [b[Q], N]",
    "sorted(b[0])[2] == b[P]",
    "[x for x in b if x != E][0] >= N",
    "len(set(b[1])) == 2",
    "number(b[P]) % 2 == 1",
    "sum(number(x) for x in b[0]) % 3 == 0",
    "any(b[p] == b[P] and p != P for p in cells(b))",
    "(b[P], 1, 1) < (N, 1, 1)",
];

fn condition(random: &mut Rng, is_numbered: bool) -> String {
    let mut text =
        random.choice(CONDITIONS).unwrap().replace('E', if is_numbered { "0" } else { "'.'" });
    for hole in ['P', 'Q'] {
        text = text.replace(hole, &format!("({}, {})", random.u8(..2), random.u8(..3)));
    }
    for hole in ['N', 'M'] {
        // Worked out, so that no piece is named in the text.
        let number = format!("(100 - {})", 100 - random.u8(11..16));
        text =
            text.replace(hole, &if is_numbered { number } else { format!("chr(86 + {number})") });
    }
    text
}

#[test]
fn merging_agrees_with_plain_search() {
    let count = std::env::var("SOLVE_SEEDS").map_or(80, |seeds| seeds.parse().unwrap());
    let mut merged = 0;
    for seed in 0..count {
        let (random, is_numbered) = (&mut Rng::with_seed(seed), seed % 2 == 0);
        let (mut cells, blank, number) = match is_numbered {
            true => (["11", "13", "14", "0", "0", "0"], "0", "x + 0"),
            false => (["a", "c", "d", ".", ".", "."], "'.'", "ord(x)"),
        };
        random.shuffle(&mut cells);
        let start = format!("{} / {}", cells[..3].join(" "), cells[3..].join(" "));
        let [goal, also, other] = [(); 3].map(|()| condition(random, is_numbered));
        let extra = [
            String::new(),
            format!("when = \"to.row == 0 or {other}\""),
            format!("cost = \"1 + ({other})\""),
            "cost = 'number(piece)'".to_owned(),
            "when = 'piece != b[0, 0] or dir == down'".to_owned(),
            format!("[avoid]\nwhen = \"b[1, 2] != {blank} and {other}\""),
            format!("[[moves]]\nwhen = \"{other}\"\ndo = 'b[0, 0] = b[1, 2]; b[1, 2] = b[0, 0]'"),
        ];
        let (extra, kind) =
            (random.choice(extra).unwrap(), random.choice(["step", "run", "path"]).unwrap());
        let extra = if kind == "path" { extra.replace("dir == down", "steps > 1") } else { extra };
        let text = |interchanges| {
            format!(
                "state.b = {{ start = '{start}', blank = {blank} }}\ndefine.'number(x)' = '{number}'
                goal.when = \"{goal} and not ({also})\"
                [[moves]]\nslide = '{kind}'\ninterchangeable = {interchanges}\n{extra}"
            )
        };
        let [plain, merging] = [false, true].map(|interchanges| {
            let mut options = Options::default();
            options.backend = Backend::Interpreter;
            let puzzle = Puzzle::from_toml("random", &text(interchanges)).unwrap();
            puzzle
                .solve(&options)
                .unwrap_or_else(|error| panic!("{error:?}\n{}", text(interchanges)))
        });
        assert_eq!(answer(&plain), answer(&merging), "{}", text(true));
        merged += u64::from(merging.stats.distinct < plain.stats.distinct);
    }
    assert!(merged > count / 30, "only {merged} were merged");
}
