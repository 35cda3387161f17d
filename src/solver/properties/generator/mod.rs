//! Random puzzles that are well typed, and that use all of the language.

mod forms;

use fastrand::Rng;

use forms::{LOOPS, REWRITES, STATEMENTS, Sort, forms};

const DECLARATIONS: &str = r#"
    params = { worth = { A = 1, B = 10, C = -2 }, k = 2, table = [4, -300, 70000], weights = [0.5, 2.0, 1e-3], map = "0 3 / 2 1" }
    define.total = "sum(xs) + x"
    define.ragged = "[[1], [0, 2, 1], [2, 2]]"
    define."twice(a)" = "a + a"
    define."count(list, a)" = "sum(item == a for item in list)"
    define.words = "['A', 'AB', 'cab', 'CC', 'b', '12', 'BA', 'ABC', 'CBA', 'BCA', '']"
    define.roads = "{'A': {'B': 3, 'C': 9}, 'B': {'C': 1}, 'C': {}}"
    define.spread = "[7, -90000, 2, 10**12, 1, 40000, 2, 70000, 5, -1]"
    define.hub = "[[0, 1, 2] * 7, [], [2], [1, 0, 1, 2, 2]]"
    define."others(a)" = "[i for i in range(3) if xs[i] != a]"
"#;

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
                    let sorts = [
                        Int, Bool, Float, Bound, Symbol, Cell, Ints, Cells, Grid, Signed, Word,
                        Tuple, Set, Letters,
                    ];
                    self.expression(
                        sorts["ibfnscICgewtzZ".find(letter).expect("a known hole")],
                        depth,
                    )
                }
            };
            self.names.truncate(outer);
            text += &piece[1..];
        }
        text.replace("@v", &name).replace("@p", &name)
    }

    fn statement(&mut self, depth: u32) -> String {
        let form = self.pick(STATEMENTS);
        self.fill(form, depth)
    }

    fn one_move(&mut self, depth: u32) -> String {
        let mut lines = vec!["[[moves]]".to_owned()];
        if self.random.u8(..3) == 0 {
            lines.push(self.pick(&REWRITES).to_owned());
        } else {
            let (loops, name, sort) = LOOPS[self.random.usize(..LOOPS.len())];
            self.names.push((name.to_owned(), sort));
            lines.push(format!(
                "for = \"{loops}\"\nlet = \"m = {}\"",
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

    /// A fill-in puzzle in which three of the variables have unknown cells.
    pub fn fill_in(&mut self, depth: u32) -> String {
        let mut variables = [
            ("xs", "range(3)", "[0, 1, 2]", "[-1, -1, -1]", "-1"),
            ("x", "range(-1, 4)", "1", "'?'", "'?'"),
            ("odd", "[1, 5, 11]", "5", "0", "0"),
            ("flag", "[false, true]", "false", "'?'", "'?'"),
            ("g", "range(2)", "[[1, 0], [0, 1]]", "[[2, 0], [2, 2]]", "2"),
            ("row", "['C', 'A', 'B']", "['A', 'B', 'C']", "['.', '.', 'C']", "'.'"),
            ("here", "cells(g)", "(0, 0)", "-1", "-1"),
            ("trio", "[(i, c, true) for i in range(2) for c in 'AB']", "(0, 'A', true)", "0", "0"),
        ];
        self.random.shuffle(&mut variables);
        let variables =
            variables.iter().enumerate().map(|(at, (name, values, full, open, sign))| {
                let start = if at < 3 {
                    format!("\"{open}\", unknown = {sign}")
                } else {
                    format!("\"{full}\"")
                };
                format!("state.{name} = {{ values = \"{values}\", start_from = {start} }}\n")
            });
        let variables: String = variables.collect();
        let goal = self.pick(&[
            "when = \"$b\"",
            "when = \"$b or $b\"",
            "when = \"$i < $i\"",
            "conditions = { a = \"$b\", b = \"not $b\" }",
            "when = \"$b\"\nstate.xs = '??2'",
            "minimise = \"$i\"",
            "maximise = \"$i\"\nwhen = \"$b\"",
        ]);
        format!(
            r#"{DECLARATIONS}{variables}
            state.held = {{ values = "range(3)", start_from = "{{1}}" }}
            state.wide = {{ values = "range(-30, 40)", start_from = "{{0, 35}}" }}
            state.bags = {{ values = "'ABC'", start_from = "[{{'A'}}, set()]" }}
            [goal]
            {}"#,
            self.fill(goal, depth)
        )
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
{DECLARATIONS}
            state.held = {{ values = "range(3)", start_from = "{{1}}" }}
            state.wide = {{ values = "range(-30, 40)", start_from = "{{0, 35}}" }}
            state.bags = {{ values = "'ABC'", start_from = "[{{'A'}}, set()]" }}
            state.trio = {{ values = "[(i, c, b) for i in range(3) for c in 'ABC' for b in [true, false]]", start_from = "(0, 'A', true)" }}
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
