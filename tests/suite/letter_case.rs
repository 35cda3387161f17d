//! A replacement is read in the other letter case only where the file gives the cases one meaning.

use puzzle_solve::{Options, Puzzle};

use crate::common;
use crate::common::{run, run_with_input};

/// Ways to say that a capital costs more, and a file that says nothing of the kind.
const COSTS: [(&str, bool); 6] = [
    ("9 if c in capitals else 1", true),
    ("9 if c in ['A', 'B', 'C'] else 1 if c in ['a', 'b', 'c'] else 5", true),
    ("9 if 'A' <= c <= 'Z' else 1", true),
    ("1 if c >= 'a' else 9", true),
    ("9 if c == 'A' or c == 'B' or c == 'C' else 1", true),
    ("9 if c == 'a' else 1", false),
];

/// The cost of walking along `row`, which is the file's own if there is no `replacement`.
fn walk(cost: &str, row: &str, replacement: Option<&str>) -> String {
    let capitals = if cost.contains("capitals") { "params.capitals = 'ABC'" } else { "" };
    let text = format!(
        "params.row = '{row}'\n{capitals}
        state.i = {{ values = 'range(len(row) + 1)', start = 0 }}
        moves = [{{ when = 'i < len(row)', let = 'c = row[i]', do = 'i += 1', cost = \"{cost}\" }}]
        goal.when = 'i == len(row)'"
    );
    let mut puzzle = Puzzle::from_toml("walk.toml", &text).unwrap();
    replacement.map(|row| puzzle.set("row", row));
    common::answer(&puzzle.solve(&Options::default()).unwrap())
}

#[test]
fn a_replacement_means_what_it_would_in_the_file_whatever_the_sample() {
    let mut folded = 0;
    for mut random in (0..240).map(fastrand::Rng::with_seed) {
        let (cost, has_cases) = COSTS[random.usize(..COSTS.len())];
        let mut word = |letters: &str| -> String {
            (0..random.usize(2..5))
                .map(|_| random.choice(letters.chars().collect::<Vec<_>>()).unwrap())
                .collect()
        };
        if has_cases {
            // A small letter for the sample shows that the file knows both cases.
            let (sample, row) = (word("abcABC") + "a", word("abcABC"));
            assert_eq!(
                walk(cost, &sample, Some(&row)),
                walk(cost, &row, None),
                "{cost} {sample} {row}"
            );
        } else {
            let (sample, row) = (word("abc") + "a", word("abc"));
            assert_eq!(
                walk(cost, &sample, Some(&row.to_uppercase())),
                walk(cost, &row, None),
                "{row}"
            );
            folded += 1;
        }
    }
    assert!(folded > 0);
}

#[test]
fn a_door_is_not_read_as_its_key() {
    let run = run("tests/data/vault-steps.toml --start @tests/data/vault-tiny.txt --print cost");
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("16\n", ""));
}

#[test]
fn new_words_and_colours_get_no_warning() {
    let words =
        run("puzzles/word-ladder.toml --set words=cold/cord/card/ward/warm/quiz/jinx --print cost");
    let colours = run_with_input("puzzles/water-sort.toml --input - --print cost", "PQ\nQP\n..\n");
    assert_eq!(
        [words.stdout, words.stderr, colours.stdout, colours.stderr],
        ["4\n", "", "3\n", ""]
    );
}
