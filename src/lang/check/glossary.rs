//! Every built-in name, with how it is written and what it means. Editors show these texts, and
//! `docs/reference/built-ins.md` is made from them.

use std::ops::RangeInclusive;

/// A function, a value or a method.
pub struct BuiltIn {
    /// What expressions call it.
    pub name: &'static str,
    /// How many arguments a function takes.
    pub arity: RangeInclusive<usize>,
    /// The ways to write it, unless that is just its name.
    pub forms: &'static [&'static str],
    /// What it gives, in a sentence or two.
    pub meaning: &'static str,
}

impl BuiltIn {
    /// "`f(a)`, `f(a, b)` or `f(a, b, c)`".
    pub fn usage(&self) -> String {
        match self.forms.split_last() {
            None => format!("`{}`", self.name),
            Some((only, [])) => format!("`{only}`"),
            Some((last, others)) => format!("`{}` or `{last}`", others.join("`, `")),
        }
    }
}

const fn function(
    name: &'static str,
    arity: RangeInclusive<usize>,
    forms: &'static [&'static str],
    meaning: &'static str,
) -> BuiltIn {
    BuiltIn { name, arity, forms, meaning }
}

const fn word(
    name: &'static str,
    forms: &'static [&'static str],
    meaning: &'static str,
) -> BuiltIn {
    function(name, 0..=0, forms, meaning)
}

/// Of all topics.
pub fn functions() -> impl Iterator<Item = &'static BuiltIn> + Clone {
    FUNCTIONS.iter().flat_map(|(_, group)| *group)
}

/// By topic.
pub const FUNCTIONS: &[(&str, &[BuiltIn])] = &[
    ("Numbers", NUMBERS),
    ("Conditions", CONDITIONS),
    ("Lists", LISTS),
    ("Grids", GRIDS),
    ("Distances", DISTANCES),
    ("Walks and graphs", WALKS_AND_GRAPHS),
    ("Shapes", SHAPES),
    ("Strings", STRINGS),
];

#[rustfmt::skip]
const NUMBERS: &[BuiltIn] = &[
    function("abs", 1..=1, &["abs(number)"],
        "The number without its sign."),
    function("min", 1..=usize::MAX, &["min(a, b)", "min(list, default=d)"],
        "The least number. Of an empty list it is the default, or else a fault."),
    function("max", 1..=usize::MAX, &["max(a, b)", "max(list, default=d)"],
        "The greatest number. Of an empty list it is the default, or else a fault."),
    function("sqrt", 1..=1, &["sqrt(number)"],
        "The square root, as a float."),
    function("gcd", 2..=usize::MAX, &["gcd(a, b)"],
        "The greatest common divisor of two or more integers."),
    function("popcount", 1..=1, &["popcount(integer)"],
        "How many bits are 1 in the integer, without its sign."),
    function("int", 1..=1, &["int(string)", "int(number)"],
        "A boolean, a float or a string of digits as an integer. A float is cut towards zero."),
];

#[rustfmt::skip]
const CONDITIONS: &[BuiltIn] = &[
    function("any", 1..=1, &["any(list)"],
        "Whether some item is true. It stops at the first that is."),
    function("all", 1..=1, &["all(list)"],
        "Whether every item is true. It stops at the first that is not."),
    function("implies", 2..=2, &["implies(condition, consequence)"],
        "The same as `not condition or consequence`."),
    function("distinct", 1..=1, &["distinct(list)"],
        "Whether no two items are equal."),
    function("matches", 1..=4, &["matches('pattern')"],
        "Whether the pattern is on the board. A board may come before it, and a cell or directions after it."),
];

#[rustfmt::skip]
const LISTS: &[BuiltIn] = &[
    function("range", 1..=3, &["range(stop)", "range(start, stop, step)"],
        "The integers from `start`, or from 0, up to but not including `stop`."),
    function("len", 1..=1, &["len(list)"],
        "How many items a list, a set, a map or a string has. A grid has `rows` and `cols` instead."),
    function("sum", 1..=1, &["sum(list)"],
        "The items added up. A true condition counts as 1."),
    function("prod", 1..=1, &["prod(list)"],
        "The items multiplied together."),
    function("count", 2..=2, &["count(list, value)"],
        "How often the value is there."),
    function("find", 2..=2, &["find(board, value)"],
        "The first index of a list, or cell of a grid, that holds the value."),
    function("last", 1..=1, &["last(list)"],
        "The last item."),
    function("next", 1..=2, &["next(x for x in list if condition)", "next((...), default)"],
        "The first item. It looks no further."),
    function("argmin", 1..=1, &["argmin(score for x in list)"],
        "The first `x` with the lowest score."),
    function("argmax", 1..=1, &["argmax(score for x in list)"],
        "The first `x` with the highest score."),
    function("sorted", 1..=1, &["sorted(list)"],
        "A new list of the items, from the least up."),
    function("reversed", 1..=1, &["reversed(list)"],
        "A new list of the items, from the last to the first."),
    function("enumerate", 1..=1, &["for i, x in enumerate(list)"],
        "Each item with its index. In a grid, the index is a cell."),
    function("zip", 1..=usize::MAX, &["for x, y in zip(list, list)"],
        "The first items of all the lists together, then the second, and so on."),
    function("runs", 2..=2, &["runs(list, value)"],
        "The lengths of the stretches that hold the value: `runs([1, 1, 0, 1], 1)` is `[2, 1]`."),
    function("list", 1..=1, &["list(string)"],
        "A list of a string's letters, or of a collection's items."),
    function("set", 0..=1, &["set()", "set(list)"],
        "The set of the items."),
    function("dict", 1..=1, &["dict(pairs)"],
        "The map that has these pairs of a key and a value."),
    function("matching", 1..=1, &["matching([[cost for y in ys] for x in xs])"],
        "The least total cost of giving each row a column of its own, or `inf`. Costs are `inf`, or integers up to 2^40 either way."),
];

#[rustfmt::skip]
const GRIDS: &[BuiltIn] = &[
    function("cells", 1..=1, &["cells(board)"],
        "Every cell of a grid, row by row, or every index of a list."),
    function("rows", 1..=1, &["rows(grid)"],
        "How many rows it has."),
    function("cols", 1..=1, &["cols(grid)"],
        "How many columns it has."),
    function("inside", 2..=2, &["inside(board, place)"],
        "Whether a cell or an index is on the board."),
    function("column", 2..=2, &["column(grid, number)"],
        "The values of one column."),
    function("columns", 1..=1, &["columns(grid)"],
        "A list of each column's values. The grid may be a list of rows, so `columns(columns(g))` gives the rows again."),
    function("lines", 1..=1, &["lines(grid)"],
        "The values of each row, and then of each column."),
    function("blocks", 2..=3, &["blocks(grid, height, width)"],
        "The values of each block that the grid is cut into, as a sudoku's boxes. One size makes them square."),
    function("windows", 2..=3, &["windows(grid, height, width)"],
        "The values of each block of this size, wherever it fits, so the blocks overlap."),
    function("neighbours", 2..=3, &["neighbours(grid, cell)", "neighbours(grid, cell, steps)"],
        "The cells beside this one that are on the grid. The steps may be others, such as `knight`."),
    function("ray", 3..=4, &["ray(grid, cell, direction)", "ray(grid, cell, direction, floor)"],
        "The cells after this one in a direction, up to the edge. With a floor, only for as long as they hold that value."),
    function("corners", 1..=1, &["corners(grid)"],
        "The points where grid lines meet. Each has the row and column of the cell below it on the right."),
    function("groups", 1..=1, &["groups(grid)", "groups(cells)"],
        "The connected groups of like cells, or of these cells, each as a list."),
];

#[rustfmt::skip]
const DISTANCES: &[BuiltIn] = &[
    function("manhattan", 2..=2, &["manhattan(cell, cell)"],
        "The difference in rows plus the difference in columns."),
    function("chebyshev", 2..=2, &["chebyshev(cell, cell)"],
        "The greater of the differences in rows and in columns, which is how far a chess king has to go."),
    function("octile", 2..=2, &["octile(cell, cell)"],
        "The length of a shortest way in eight directions, where a diagonal step counts `sqrt(2)`."),
    function("euclidean", 2..=2, &["euclidean(cell, cell)"],
        "The length of the straight line between the cells."),
];

#[rustfmt::skip]
const WALKS_AND_GRAPHS: &[BuiltIn] = &[
    function("reachable", 2..=3, &["reachable(cell, cells)", "reachable(cell, cells, steps)", "reachable(node, graph)"],
        "All that can be reached from there, itself included. The graph may be a list of edges."),
    function("distance", 3..=4, &["distance(cell, cell, cells)", "distance(cell, cell, cells, steps)", "distance(node, node, graph)"],
        "The fewest steps over these cells, or the least total weight in a graph. It is `inf` if there is no way."),
    function("route", 3..=4, &["route(cell, cell, cells)", "route(cell, cell, cells, steps)", "route(node, node, graph)"],
        "A shortest way: its directions over cells, or in a graph its nodes after the first."),
    function("connected", 1..=2, &["connected(cells)", "connected(cells, steps)", "connected(edges)", "connected(nodes, edges)"],
        "Whether they are in one piece. With nodes, whether the edges join them all without passing others."),
    function("edges", 1..=2, &["edges(grid)", "edges(cells)", "edges(cells, steps)"],
        "Each edge between two neighbours."),
    function("edge", 2..=2, &["edge(cell, cell)"],
        "The edge between two cells, which may be given in either order."),
    function("sides", 1..=1, &["sides(cell)"],
        "The four edges round a cell, between its corners: top, bottom, left and right."),
    function("loop", 1..=1, &["loop(edges)"],
        "Whether the edges make one loop, which visits no node twice. No edges make no loop."),
    function("path", 3..=3, &["path(node, node, edges)"],
        "Whether the edges make one line between the two nodes, which visits no node twice."),
];

#[rustfmt::skip]
const SHAPES: &[BuiltIn] = &[
    function("rotated", 1..=1, &["rotated(grid)"],
        "A grid or a shape after a quarter turn clockwise."),
    function("reflected", 1..=1, &["reflected(grid)"],
        "Its mirror image, from left to right."),
    function("rotations", 1..=1, &["rotations(grid)"],
        "The different ones among its four turns."),
    function("orientations", 1..=1, &["orientations(grid)"],
        "The different ones among its turns and their mirror images."),
];

#[rustfmt::skip]
const STRINGS: &[BuiltIn] = &[
    function("str", 1..=1, &["str(integer)"],
        "The integer's digits."),
    function("ord", 1..=1, &["ord(letter)"],
        "The letter's Unicode number."),
    function("chr", 1..=1, &["chr(integer)"],
        "The letter with this Unicode number."),
    function("lower", 1..=1, &["lower(string)"],
        "The string in small letters."),
    function("upper", 1..=1, &["upper(string)"],
        "The string in capitals."),
    function("islower", 1..=1, &["islower(string)"],
        "Whether it has letters, and all are small."),
    function("isupper", 1..=1, &["isupper(string)"],
        "Whether it has letters, and all are capitals."),
    function("isdigit", 1..=1, &["isdigit(string)"],
        "Whether it is made of the digits 0 to 9."),
    function("isalpha", 1..=1, &["isalpha(string)"],
        "Whether it is made of letters."),
];

/// The names that take no arguments.
pub const VALUES: &[BuiltIn] = &[
    word("up", &[], "The direction `(-1, 0)`."),
    word("down", &[], "The direction `(1, 0)`."),
    word("left", &[], "The direction `(0, -1)`."),
    word("right", &[], "The direction `(0, 1)`."),
    word("orthogonal", &[], "The list `[up, down, left, right]`."),
    word("diagonal", &[], "The four diagonal directions, by row and then by column."),
    word("knight", &[], "The eight jumps of a chess knight, by row and then by column."),
    word("orthogonal3", &[], "The six directions in three dimensions."),
    word("inf", &[], "Infinity. As an estimate, it marks a dead end."),
];

/// What may follow a dot.
pub const METHODS: &[BuiltIn] = &[
    word("row", &["cell.row"], "The cell's row, from 0 at the top."),
    word("col", &["cell.col"], "The cell's column, from 0 on the left."),
    word("count", &["list.count(value)"], "The same as `count(list, value)`."),
    word("index", &["list.index(value)"], "The same as `find(list, value)`."),
    word("append", &["list.append(item)"], "A statement that adds an item to a list that grows."),
    word(
        "extend",
        &["list.extend(items)"],
        "A statement that adds several items to a list that grows.",
    ),
    word("pop", &["list.pop()"], "A statement that takes the last item off a list that grows."),
    word(
        "get",
        &["map.get(key, default)"],
        "The value for the key, or the default if the map lacks it.",
    ),
    word("keys", &["map.keys()"], "A list of the map's keys."),
    word("values", &["map.values()"], "A list of the map's values."),
    word("items", &["map.items()"], "A list of the map's pairs of a key and a value."),
    word("join", &["''.join(list)"], "The string that a list of strings makes."),
    word("lower", &["string.lower()"], "The same as `lower(string)`."),
    word("upper", &["string.upper()"], "The same as `upper(string)`."),
    word("islower", &["string.islower()"], "The same as `islower(string)`."),
    word("isupper", &["string.isupper()"], "The same as `isupper(string)`."),
    word("isdigit", &["string.isdigit()"], "The same as `isdigit(string)`."),
    word("isalpha", &["string.isalpha()"], "The same as `isalpha(string)`."),
];
