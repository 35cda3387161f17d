//! Generated expressions have the values that Python gives them, or are refused.
//!
//! Python's values are recorded in `tests/data/python.tsv`. `SOLVE_PYTHON=python3` asks Python
//! itself, about `SOLVE_SEEDS` expressions, and with `SNAPSHOTS=overwrite` records its answers.

use std::io::Write;
use std::process::{Command, Stdio};

use fastrand::Rng;
use puzzle_solve::{Backend, Options, Puzzle};

use crate::common::code_of;

const RECORD: &str = "tests/data/python.tsv";

/// Reads an expression from each line, and prints its value as `solve` would.
const PYTHON: &str = "
import sys, decimal, math
def show(v):
    each = lambda items: ', '.join(map(show, items))
    match v:
        case bool(): return str(v).lower()
        case float() if math.isfinite(v): return format(decimal.Decimal(repr(v)), 'f').removesuffix('.0')
        case list(): return f'[{each(v)}]'
        case tuple(): return f'({each(v)})'
        case set(): return f'{{{each(sorted(v))}}}'
        case dict(): return '{' + ', '.join(f'{show(k)}: {show(x)}' for k, x in v.items()) + '}'
    return str(v)
for line in sys.stdin:
    try: print(repr(show(eval(line, {'inf': math.inf}))))
    except Exception: print('error')
";

/// The forms of each sort, first those without holes. A hole is `$` and a sort.
const FORMS: [(char, &[&str], &[&str]); 9] = [
    (
        'i',
        &["0", "1", "2", "3", "7", "-1", "-5", "2**53 + 1", "0x10"],
        &[
            "$i + $i",
            "$i - $i",
            "$i * $i",
            "$i // $i",
            "$i % $i",
            "$i ** ($i % 4)",
            "$i << $i % 9",
            "$i >> $i",
            "$i & $i",
            "$i | $i",
            "$i ^ ~$i",
            "-$i",
            "abs($i)",
            "$b + $b",
            "$i if $b else $i",
            "min($i, $i)",
            "max($l)",
            "sum($l)",
            "len($l)",
            "len($s)",
            "len($z)",
            "len($m)",
            "$l[$i % 3]",
            "$l.count($i)",
            "$l.index($i)",
            "$s.count($s)",
            "$s.index($s)",
            "ord($s)",
            "int($f)",
            "int($b)",
            "int($s)",
            "$m[$s]",
            "$m.get($s, $i)",
            "$t[0]",
            "($i, $i)[1]",
            "sum($z)",
            "sum(a * b + c for a, b, c in zip($l, $l, $l))",
            "sum(i * n for i, (k, n) in enumerate($m.items()))",
            "sum(ord(c) for c in $s)",
            "max(($i, $i, $i))",
        ],
    ),
    (
        'f',
        &["0.5", "0.1", "-1.0", "2.0", "0.0", "2.0**53", "1e300", "1.0 * inf"],
        &[
            "$f + $f",
            "$f - $i",
            "$f * $f",
            "$f / $f",
            "max(-1e300, min($f, 1e300)) // $f",
            "$f % $f",
            "$i % 99 / $f",
            "$f ** ($i % 3)",
            "2.0 ** ($i * 2000)",
            "-$f",
            "abs($f)",
            "max($f, $f)",
        ],
    ),
    (
        'b',
        &["True", "False"],
        &[
            "$i < $i",
            "$i <= $i < $i",
            "$i == $f",
            "$i < $f",
            "$f <= $i",
            "$f != $f",
            "not $b",
            "$b and $b",
            "$b or $b",
            "$s < $s",
            "$s >= $s",
            "$s == $s",
            "$s in $s",
            "$i in $l",
            "$f in $l",
            "$i not in $z",
            "$s in $m",
            "$i in ($i, $i)",
            "$s in ($s, $s, $s)",
            "$l in [$l, $l]",
            "$t in {$t, $t}",
            "$l == $l",
            "$z <= $z",
            "$z < $z",
            "$z > $z",
            "$z == $z",
            "$m == $m",
            "$t < $t",
            "$t == $t",
            "($i,) == ($i,)",
            "$s.isupper()",
            "$s.islower()",
            "$s.isdigit()",
            "$s.isalpha()",
            "any(x > $i for x in $l)",
        ],
    ),
    (
        's',
        &[
            "'a'",
            "'B'",
            "''",
            "'ab'",
            "'Cab'",
            "'12'",
            "'t'",
            r"'\t'",
            r"'\u0041'",
            r"'\x61\142'",
            r"'\\'",
            "'é'",
        ],
        &[
            "$s + $s",
            "$s.lower()",
            "$s.upper()",
            "$s[$i % 2]",
            "$s[$i:]",
            "$s[:$i]",
            "$s[::-1]",
            "str($i)",
            "chr(65 + $i % 58)",
            "$s.join([$s, $s])",
            "''.join(sorted($s))",
            "$t[1]",
            "$s if $b else $s",
        ],
    ),
    (
        'l',
        &["[1, 2, 3]", "[0]", "[3, 1, 3, 0]"],
        &[
            "[$i, $i]",
            "$l + $l",
            "$l * ($i % 3)",
            "$l[$i:$i]",
            "$l[::$i]",
            "sorted($l)",
            "sorted($z)",
            "list(reversed($l))",
            "list(range($i % 5))",
            "list(range($i % 9, $i % 4, -2))",
            "list($m.values())",
            "[x + $i for x in $l if $b]",
            "[b for a, b in sorted(zip($l, $l))]",
        ],
    ),
    (
        'z',
        &["{1, 2}", "{0}", "{3, 2, 7}"],
        &[
            "{$i, $i}",
            "set($l)",
            "$z | $z",
            "$z & $z",
            "$z - $z",
            "$z ^ $z",
            "{x % 3 for x in $l}",
            "$z | set()",
        ],
    ),
    (
        'm',
        &["{'a': 1, 'B': 2}", "{'B': 2, 'a': 1}"],
        &[
            "{$s: $i, $s: $i, $s: 0}",
            "{c: i for i, c in enumerate($s)}",
            "dict(zip($s, $l))",
            "{k: v + $i for k, v in $m.items() if $b}",
        ],
    ),
    ('t', &["(1, 'a', True)"], &["($i, $s, $b)", "sorted([$t, $t, $t])[1]", "$t if $b else $t"]),
    (
        'x',
        &["[]"],
        &[
            "list(zip($l, $s, $l))",
            "list($m.items())",
            "list(enumerate($s))",
            "list($s)",
            "set($s)",
            "{$t, $t}",
        ],
    ),
];

fn expression(sort: char, depth: u32, random: &mut Rng) -> String {
    let (_, leaves, branches) = FORMS.iter().find(|it| it.0 == sort).unwrap();
    let forms = if depth > 0 { branches } else { leaves };
    let mut pieces = forms[random.usize(..forms.len())].split('$');
    let mut text = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let inner = expression(piece.chars().next().unwrap(), random.u32(..depth), random);
        text += &format!("({inner}){}", &piece[1..]);
    }
    text
}

/// Lines of an expression, a tab, and Python's value in quotes or `error`.
fn ask(python: &str) -> String {
    let count = std::env::var("SOLVE_SEEDS").map_or(1500, |seeds| seeds.parse().unwrap());
    let one = |seed| {
        let random = &mut Rng::with_seed(seed);
        expression(
            random.choice("iiiffbbbbsslzmtx".chars().collect::<Vec<_>>()).unwrap(),
            random.u32(1..4),
            random,
        )
    };
    let expressions: Vec<_> = (0..count).map(one).collect();
    let mut child = Command::new(python)
        .args(["-X", "utf8", "-c", PYTHON])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, text) = (child.stdin.take().unwrap(), expressions.join("\n"));
    std::thread::spawn(move || input.write_all(text.as_bytes()));
    let values = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(values.lines().count(), expressions.len());
    expressions
        .iter()
        .zip(values.lines())
        .map(|(text, value)| format!("{text}\t{value}\n"))
        .collect()
}

/// The value as Python would quote it, or the code of the error.
fn value_of(expression: &str) -> Result<String, String> {
    let text = format!("state.x.start = 0\ngoal.when = true\nreport.it = {expression:?}");
    let mut options = Options::default();
    options.backend = Backend::Interpreter;
    let outcome = Puzzle::from_toml("test.toml", &text)
        .unwrap()
        .solve(&options)
        .map_err(|error| code_of(&error))?;
    Ok(format!("'{}'", outcome.report[0].1.to_string().replace('\\', r"\\").replace('\t', r"\t")))
}

#[test]
fn expressions_have_pythons_values_or_are_refused() {
    let cases = match std::env::var("SOLVE_PYTHON") {
        Ok(python) => ask(&python),
        Err(_) => std::fs::read_to_string(RECORD).unwrap(),
    };
    if std::env::var("SNAPSHOTS").is_ok_and(|it| it == "overwrite") {
        std::fs::write(RECORD, &cases).unwrap();
    }
    let (mut refused, mut wrong) = (0, Vec::new());
    for (expression, expected) in cases.lines().map(|line| line.split_once('\t').unwrap()) {
        match value_of(expression) {
            Ok(value) if value == expected => {}
            // Python has integers of any size, and floats that are not a number.
            Err(code) if ["solve::overflow", "solve::arithmetic"].contains(&&*code) => {
                refused += usize::from(expected != "error")
            }
            Err(code)
                if expected == "error"
                    && !["solve::type", "solve::expression"].contains(&&*code) => {}
            found => {
                wrong.push(format!("{expression} is {expected} in Python, and here {found:?}"))
            }
        }
    }
    assert!(
        wrong.is_empty(),
        "{} differ:\n{}",
        wrong.len(),
        wrong[..wrong.len().min(20)].join("\n")
    );
    assert!(refused * 25 < cases.lines().count(), "{refused} were refused");
}

#[test]
fn what_once_differed_now_agrees_or_is_refused() {
    for (expression, expected) in [
        (r"'\t' == 't'", Ok("'false'")),
        (r"'\u0041'", Ok("'A'")),
        // Stored files rely on this one, so it gets a warning: see `diagnostics/unknown_escape.toml`.
        (r"'\q'", Ok("'q'")),
        ("2**53 + 1 == 2.0**53", Ok("'false'")),
        ("2**53 + 1 > 2.0**53", Ok("'true'")),
        ("-1.0 // inf", Ok("'-1'")),
        ("2.0 ** 10000", Err("solve::overflow")),
        ("(2**53 + 1) / 3", Err("solve::overflow")),
        ("3 / (2**53 + 1)", Err("solve::overflow")),
        ("2**60 / 2**58", Ok("'4'")),
        ("(2**53 + 1) / 2.0**53", Ok("'1'")),
        ("['é'.isalpha(), '中'.isalpha(), 'ǅ'.isalpha()]", Ok("'[true, true, true]'")),
        (r"['Ⅷ'.isalpha(), 'Ⓐ'.isalpha(), '\u0345'.isalpha()]", Ok("'[false, false, false]'")),
        ("['Aǅ'.isupper(), 'aǅ'.islower(), 'Ⅷ'.isupper()]", Ok("'[false, false, true]'")),
        ("(1,) == 1", Err("solve::type")),
        ("sorted(['b', 'B', '10', '9', 'a'])", Ok("'[10, 9, B, a, b]'")),
    ] {
        assert_eq!(
            value_of(expression).as_deref().map_err(String::as_str),
            expected,
            "{expression}"
        );
    }
}
