//! Random puzzles that are well typed, and that use all of the language.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Int,
    Bool,
    Float,
    Bound,
    Symbol,
    Cell,
    Ints,
    Cells,
    Grid,
}

/// The forms of each sort: first those without holes. `$i` is an integer, `$b` a boolean, `$f` a
/// float, `$n` an integer or `inf`, `$s` a symbol, `$c` a cell, `$I` a list of integers, `$C` of
/// cells, `$R` a region, `$g` a grid, and `$x` an integer that is usually a valid index. `@v` and `@p` name a new
/// integer or cell, which the holes in a form with one may use.
fn forms(sort: Sort) -> (&'static [&'static str], &'static [&'static str]) {
    match sort {
        Sort::Int => (
            &[
                "0", "1", "2", "3", "-1", "k", "x", "x", "odd", "xs[0]", "xs[2]", "g[1, 0]",
                "here.row", "total",
            ],
            &[
                "$i + $i",
                "$i - $i",
                "$i * $i",
                "$i // $i",
                "$i % $i",
                "$i // 2",
                "$i % 3",
                "$i // -2",
                "$i & $i",
                "$i | $i",
                "$i ^ $i",
                "$i << $x",
                "$i >> $i",
                "$i ** $x",
                "2 ** ($i + 0)",
                "-$i",
                "~$i",
                "abs($i - $i)",
                "popcount($i)",
                "min($i, $i)",
                "max($i, $i, $b)",
                "$b + $b",
                "$i if $b else $i",
                "xs[$x]",
                "xs[$i]",
                "table[$x]",
                "g[$c]",
                "g[$x % 2][$x % 2]",
                "map[$c]",
                "$g[$x % 2, 1]",
                "$I[$x]",
                "$I[0]",
                "len($I)",
                "sum($I)",
                "max($I)",
                "min($I, default=$i)",
                "find($I, $i)",
                "find(xs, 0)",
                "find(row, $s)",
                "$c.row",
                "$c.col",
                "rows($g)",
                "manhattan($c, $c)",
                "chebyshev($c, $c)",
                "twice($i)",
                "count($I, $i)",
                "sum($i for @v in $I if $b)",
                "sum($b for @p in $C)",
                "argmin($i for @v in $I)",
                "argmax($f for @v in $I if $b)",
                "$i * 4611686018427387904",
                "$i + 9223372036854775806",
                "[[$i, 1], $I, []][$x][0]",
                "ragged[$x][$x]",
                "len(ragged[$x])",
                "[$I for @v in $I][x % 3][0]",
                "xs[min($n, 2)]",
                "gcd($i, $i)",
                "len($R)",
                "sum(i * x for i, x in enumerate($I))",
            ],
        ),
        Sort::Bool => (
            &["flag", "true", "False", "x == 1", "row[0] == 'A'", "0 in xs", "xs[1] == 0"],
            &[
                "$i < $i",
                "$i <= $i",
                "$i == $i",
                "$i != $i",
                "$i < $i <= $i",
                "$f < $f",
                "$f == $i",
                "$n < $n",
                "$n == $n",
                "$n >= $f",
                "$s == $s",
                "$s < $s",
                "$c == $c",
                "$c <= $c",
                "not $b",
                "$b and $b",
                "$b or $b",
                "$b ^ $b",
                "$b if $b else $b",
                "$i in $I",
                "$c in $C",
                "$c in $R",
                "sorted(row)[1] == $s",
                "$s not in row",
                "$i in $g",
                "$f in $I",
                "$I == $I",
                "$g != $g",
                "$g in [g, map]",
                "inside(g, $c)",
                "inside(xs, $i)",
                "any($b for @v in $I)",
                "all($b for @p in $C if $b)",
                "any([$b for @v in $I])",
                "all([$b, $b])",
                "[$b, $b][$x % 2]",
                "max($b, $b)",
            ],
        ),
        Sort::Float => (
            &["0.5", "1.25", "0.1", "weights[1]"],
            &[
                "$i / $i",
                "$i / 3",
                "$f + $f",
                "$f - $i",
                "$f * $f",
                "$f // $f",
                "$f % $f",
                "$f ** $i",
                "-$f",
                "abs($f)",
                "sqrt($i)",
                "min($f, $n)",
                "max($f, $f)",
                "$f if $b else $i",
                "weights[$x]",
                "octile($c, $c)",
                "euclidean($c, $c)",
                "sum($f for @v in $I)",
                "$n - $n",
                "$n * 0.5",
                "min(([$f] + $I), default=inf)",
            ],
        ),
        Sort::Bound => (
            &["inf", "(inf if flag else 2)"],
            &[
                "$i if $b else inf",
                "$n + $i",
                "$n + $n",
                "$n * $i",
                "$n * $n",
                "inf * $b",
                "$n - $i",
                "$n // $i",
                "min($n, $n)",
                "max($i, $n)",
                "min($I, default=inf)",
                "sum($n for @v in $I)",
                "max(($n for @v in $I if $b), default=0)",
                "[$n, 1, inf][$x]",
                "distance($c, $c, cells(map))",
                "distance($c, (1, 1), cells(g), [down, right])",
                "distance($c, $c, [o for o in cells(g) if g[o] == 0], orthogonal + diagonal)",
                "matching([[$n, $i, 2] for @v in xs if $b])",
                "matching([ragged[i] for i in range(3) if xs[i] > 0])",
            ],
        ),
        Sort::Symbol => (
            &["'A'", "'B'", "'C'", "row[1]"],
            &["row[$x]", "$s if $b else $s", "['C', 'A', 'B'][$x]"],
        ),
        Sort::Cell => (
            &["here", "here", "(0, 1)", "(1, 1)", "right", "find(map, 3)"],
            &[
                "($x % 2, $x % 2)",
                "($i, $i)",
                "$c + $c",
                "$c - $c",
                "$c * $x",
                "-$c",
                "$c if $b else $c",
                "$C[$x]",
                "find($g, $i)",
                "argmin($i for @p in $C)",
                "$R[0]",
                "$R[$x]",
                "sorted([$c, $c, here])[1]",
            ],
        ),
        Sort::Ints => (
            &["xs", "xs", "table", "range(3)", "range(x)", "[1, 2]"],
            &[
                "[$i, $i, $i]",
                "range($x)",
                "range($i % 7, $i % 5)",
                "range($x, $i % 9, $i)",
                "$I + $I",
                "$g[$x % 2]",
                "[$i for @v in $I]",
                "[$i for @v in $I if $b]",
                "[$i for @p in $C if $b for w in range(2)]",
                "$I if $b else $I",
                "ragged[$x]",
                "cells($I)",
                "$I * $x",
                "[y for y in $g]",
                "range(5, 0, -2)",
                "$I[$i:$i]",
                "xs[$x::-1]",
                "reversed($I)",
                "sorted([$i for @v in xs if $b])",
                "sorted(xs + [$i, x])",
            ],
        ),
        Sort::Cells => (
            &["cells(g)", "orthogonal"],
            &["[$c, $c, here]", "cells($g)", "[$c for @v in $I if $b]", "$C + $C", "$R"],
        ),
        Sort::Grid => {
            (&["g", "g", "map"], &["$g if $b else $g", "[map, g, map][$x]", "[map, map][$x % 2]"])
        }
    }
}

const STATEMENTS: [&str; 24] = [
    "x = $i % 4",
    "x = $i",
    "x += 1",
    "x -= $b",
    "x ^= 1",
    "flag = $b",
    "flag ^= $b",
    "odd = [1, 5, 11][$x]",
    "odd += 4 * $b",
    "xs[$x] = $x",
    "xs[$x] += 1; xs[$x] -= 1",
    "g[$c] = $i % 2",
    "g[here] ^= 1",
    "row[$x] = $s",
    "here = $c",
    "here = ($x % 2, $x % 2)",
    "xs = [xs[1], xs[2], xs[0]]",
    "xs = $I",
    "if $b: $S",
    "if $b: x = $x; else: $S",
    "xs[$x:] = reversed(xs[$x:])",
    "for @v in $I: $S",
    "for @p in $C: if $b: $S",
    "xs[find(xs, 0)] = xs[$x]; xs[$x] = 0",
];

const REWRITES: [&str; 11] = [
    "for = 'n in range(2)'\nrewrite = '{t} ?{n} 0 -> 0 ?{n} {t}'\non = 'xs'",
    "cycles = '(0 1 3)'\npowers = true\non = 'g'",
    "cycles = '(0 2)'\non = 'row'",
    "slide = 'run'\non = 'xs'",
    "rewrite = '{t} 0 -> 0 {t}'\non = 'xs'",
    "rewrite = '{t} ? 0 -> 0 ? {t}'\non = 'xs'",
    "rewrite = '{t} {u} -> {u} {t}'\non = 'row'",
    "rewrite = '{t} {t} -> C {t}'\non = 'row'\ndirections = '[left]'",
    "rewrite = '1 0 -> 0 1'\non = 'g'\ndirections = 'orthogonal + diagonal'",
    "let = 'gap = find(xs, 0)'\nfor = 'd in [-1, 1]'\ndo = 'if inside(xs, gap + d): xs[gap] = xs[gap + d]; xs[gap + d] = 0'",
    "for = 'd in orthogonal'\ndo = 'if inside(g, here + d): g[here] = g[here + d]; g[here + d] = g[here]; here += d'",
];

pub struct Generator {
    random: Rng,
    names: Vec<(String, Sort)>,
}

impl Generator {
    pub fn new(seed: u64) -> Generator {
        Generator { random: Rng::with_seed(seed), names: Vec::new() }
    }

    fn pick<'a>(&mut self, options: &[&'a str]) -> &'a str {
        options[self.random.usize(..options.len())]
    }

    fn expression(&mut self, sort: Sort, depth: u32) -> String {
        let (leaves, branches) = forms(sort);
        if depth > 0 && self.random.u8(..5) > 0 {
            let form = self.pick(branches);
            return format!("({})", self.fill(form, depth - 1));
        }
        let in_scope =
            self.names.iter().filter(|(_, of)| *of == sort).map(|(name, _)| name.clone());
        let named = self.random.choice(in_scope.collect::<Vec<_>>()).filter(|_| self.random.bool());
        named.unwrap_or_else(|| format!("({})", self.pick(leaves)))
    }

    fn fill(&mut self, form: &str, depth: u32) -> String {
        let outer = self.names.len();
        let name = format!("v{outer}");
        let sort = if form.contains("@p") { Sort::Cell } else { Sort::Int };
        let (mut text, mut pieces) = (String::new(), form.split('$'));
        text += pieces.next().unwrap_or_default();
        for piece in pieces {
            // A loop's name is not in scope in its own source.
            if form.contains('@') && !text.ends_with(" in ") {
                self.names.push((name.clone(), sort));
            }
            text += &match &piece[..1] {
                "x" => format!("({} % 3)", self.expression(Sort::Int, depth)),
                "R" => self.fill(
                    "reachable($c, [@p for @p in cells(g) if $b])"
                        .replace("@p", &format!("r{depth}"))
                        .as_str(),
                    depth,
                ),
                "S" => self.statement(depth.saturating_sub(1)),
                letter => {
                    use Sort::*;
                    let sorts = [Int, Bool, Float, Bound, Symbol, Cell, Ints, Cells, Grid];
                    self.expression(sorts["ibfnscICg".find(letter).expect("a known hole")], depth)
                }
            };
            self.names.truncate(outer);
            text += &piece[1..];
        }
        text.replace("@v", &name).replace("@p", &name)
    }

    fn statement(&mut self, depth: u32) -> String {
        let form = self.pick(&STATEMENTS);
        self.fill(form, depth)
    }

    fn one_move(&mut self, depth: u32) -> String {
        let mut lines = vec!["[[moves]]".to_owned()];
        if self.random.u8(..3) == 0 {
            lines.push(self.pick(&REWRITES).to_owned());
        } else {
            let (loops, name, sort) = [
                ("i in range(3)", "i", Sort::Int),
                ("q in cells(g)", "q", Sort::Cell),
                ("r in ragged", "r", Sort::Ints),
                ("j in [2], i in range(j) if i != 5", "i", Sort::Int),
            ][self.random.usize(..4)];
            self.names.push((name.to_owned(), sort));
            lines.push(format!(
                "for = '{loops}'\nlet = \"m = {}\"",
                self.expression(Sort::Int, depth)
            ));
            self.names.push(("m".to_owned(), Sort::Int));
            let statements: Vec<_> =
                (0..self.random.usize(1..4)).map(|_| self.statement(depth - 1)).collect();
            lines.push(format!("do = {statements:?}"));
        }
        if self.random.bool() {
            lines.push(format!("when = \"{}\"", self.expression(Sort::Bool, depth)));
        }
        let cost = self
            .pick(&["1", "1", "0", "2", "3", "abs($i)", "$i", "$x", "abs($f)", "0.3", "sqrt(2)"]);
        lines.push(format!("cost = \"{}\"", self.fill(cost, depth - 1)));
        self.names.clear();
        lines.join("\n")
    }

    /// Deeper expressions cover more of the language, and fault more often.
    pub fn puzzle(&mut self, depth: u32) -> String {
        let moves: Vec<_> = (0..self.random.usize(1..5)).map(|_| self.one_move(depth)).collect();
        let avoid = self.pick(&["false", "false", "$b and $b"]);
        let goal = self.pick(&[
            "when = \"$b and $b\"",
            "state.xs = '2 0 1'",
            "state = { row = 'C?A', g = '01/10' }\nwhen = \"$b\"",
            "state = { xs = '1??', g = '??/01' }",
        ]);
        let heuristic = self.pick(&[
            "$i",
            "$n",
            "$f",
            "sum(abs(xs[i] - i) for i in range(3)) + sum(g) + x + flag",
        ]);
        let [avoid, goal, heuristic] = [avoid, goal, heuristic].map(|form| self.fill(form, depth));
        let normalise =
            self.pick(&["", "", "", "normalise.do = \"$S\"", "normalise.do = 'xs = sorted(xs)'"]);
        let normalise = self.fill(normalise, depth - 1);
        // A wide variable in front pushes the others across the ends of words.
        let padding = self.pick(&["0", "0", "15", "16", "150"]);
        format!(
            r#"
            params = {{ k = 2, table = [4, -300, 70000], weights = [0.5, 2.0, 1e-3], map = "0 3 / 2 1" }}
            define.total = "sum(xs) + x"
            define.ragged = "[[1], [0, 2, 1], [2, 2]]"
            define."twice(a)" = "a + a"
            define."count(list, a)" = "sum(item == a for item in list)"
            state.pad = {{ values = "range(9)", start_from = "[0] * {padding}" }}
            state.xs = {{ start = "0 1 2", blank = 0 }}
            state.x = {{ values = "range(-1, 4)", start = 1 }}
            state.odd = {{ values = [1, 5, 11], start = 5 }}
            state.flag = {{ start = false }}
            state.g = {{ start = "10/01" }}
            state.row = {{ values = ["C", "A", "B"], start = "ABC" }}
            state.here = {{ values = "cells(g)", start_from = "(0, 0)" }}
            avoid.when = "{avoid}"
{normalise}
            heuristics.own = "{heuristic}"
heuristics.apart = {{ kind = "pattern-db", groups = [["xs"], ["g", "flag"], ["row", "x"]] }}
heuristics.cells = {{ kind = "pattern-db", on = "g", groups = [[0], [1, "xs"], [1, "here"]] }}
            [goal]
            {goal}
            [[moves]]
            when = "len(pad) > 0 and flag and x == 3"
            do = "pad[(xs[0] * 71 + odd) % len(pad)] = 8"
            {}"#,
            moves.join("\n")
        )
    }
}
