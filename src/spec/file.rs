//! The serde types of a puzzle file. Their comments become the schema's descriptions.
#![expect(dead_code, reason = "boards are read from the tree, which knows each cell's place")]

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::board::Split;
use super::display::{Look, MovePath};
use super::generate::Generate;
use super::input::Input;
use super::level::Level;
use super::reactions::{Command, Reaction};
use super::scalars::{Formula, Lines, Scalar};

/// A puzzle: a state, moves with costs, a goal and heuristics.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "solve puzzle")]
pub struct PuzzleFile {
    /// The version of the file format, which is 1. A later one is refused.
    #[schemars(range(min = 1, max = 1))]
    pub format: Option<i64>,
    /// The puzzle's name. By default, the file's.
    pub name: Option<String>,
    /// What the puzzle asks, in words.
    pub description: Option<String>,
    /// Constants that a run may replace with `--set` or `--input`: numbers, booleans, arrays, maps and boards.
    #[serde(default)]
    pub params: IndexMap<String, Param>,
    /// How instances are given from outside the file.
    #[serde(default)]
    pub input: Input,
    /// Named expressions, `name = "..."`, and functions, `"name(a, b)" = "..."`. They may read the state and use one another, but none may use itself.
    #[serde(default)]
    pub define: IndexMap<String, Formula>,
    /// The variables that make up a state.
    pub state: IndexMap<String, Variable>,
    /// A board with layers, each of which is a variable of the state.
    pub level: Option<Level>,
    /// Names for several values, such as `block = "a b c"`, or `"!# !."` for all but those.
    #[serde(default)]
    pub classes: IndexMap<String, Lines>,
    /// Conditions that the start must meet.
    #[serde(default)]
    pub require: Vec<Require>,
    /// What the player may do. Each rule stands for a family of moves.
    #[serde(default)]
    pub moves: Vec<Move>,
    /// Rules that run after every move, in order.
    #[serde(default)]
    pub reactions: Vec<Reaction>,
    /// Whether the reactions run on the start too.
    #[serde(default)]
    pub react_on_start: bool,
    /// More moves, which only `--scramble` may make, such as a turn that no solution needs.
    #[serde(default)]
    pub scramble: Vec<Move>,
    /// Names that a scramble may use for sequences of moves, such as `Rw = "R M'"`.
    #[serde(default)]
    pub notation: IndexMap<String, String>,
    /// What is done to the start, and to the state after every move.
    pub normalise: Option<Normalise>,
    /// Asks for the highest sum of the moves' scores, in place of the lowest cost.
    pub maximise: Option<Maximise>,
    /// States that may never be entered. Not even the start may be one.
    pub avoid: Option<Avoid>,
    /// The states in which the puzzle is solved. Every part that is given must hold.
    pub goal: Goal,
    /// Named estimates of the cost still to pay.
    #[serde(default)]
    pub heuristics: IndexMap<String, Heuristic>,
    /// How to search.
    #[serde(default)]
    pub search: Search,
    /// Named expressions to print about the final state, in which `cost` is the total.
    #[serde(default)]
    pub report: IndexMap<String, Report>,
    /// How values are shown. A key is a value, or the name of a variable that holds positions. `layers` draws a picture.
    #[serde(default)]
    pub display: IndexMap<String, Look>,
    /// What `solve generate` may vary, and what must come out.
    #[serde(default)]
    pub generate: Generate,
    /// What `solve test` expects.
    #[serde(default)]
    pub tests: Vec<Test>,
}

impl PuzzleFile {
    /// Whether it has cells to fill in, in place of moves.
    pub fn is_fill_in(&self) -> bool {
        self.state.values().any(|it| it.unknown.is_some())
    }

    /// Whether a reaction can win it.
    pub fn has_win(&self) -> bool {
        fn wins(reaction: &Reaction) -> bool {
            let mut commands =
                reaction.then.iter().chain(reaction.finally.iter().flat_map(|it| it.all()));
            commands.any(|it| *it == Command::Win) || reaction.group.iter().flatten().any(wins)
        }
        self.reactions.iter().any(wins)
    }

    /// Whether its results are scores, and not costs.
    pub fn is_scored(&self) -> bool {
        self.maximise.is_some() || self.goal.maximise.is_some()
    }
}

/// A constant.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Param {
    Plain(Literal),
    Drawn(DrawnParam),
    Ragged(RaggedParam),
    Map(IndexMap<String, MapValue>),
}

/// What a map gives for a key: a number, a boolean, a symbol, an array or another map.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum MapValue {
    Plain(Literal),
    Map(IndexMap<String, MapValue>),
}

/// A list of lists that may differ in length.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RaggedParam {
    /// The lists, such as `[[1, 2], [0], []]`.
    pub lists: Vec<Vec<Scalar>>,
}

/// A board, with the way to read it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DrawnParam {
    /// The board: rows are lines, or are separated by `/`.
    pub board: String,
    /// How a row is cut into cells.
    pub split: Option<Split>,
    /// What cells of the board stand for, such as `{ "." = 0 }`.
    #[serde(default)]
    pub legend: IndexMap<String, Scalar>,
    /// For a grid of three dimensions, how many slices are drawn, one below the other.
    pub depth: Option<i64>,
}

/// A number, a boolean, a board or an array.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Literal {
    Scalar(Scalar),
    Array(Vec<Literal>),
}

/// An expression that gives a list, or the list itself.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Values {
    Expression(String),
    List(Vec<Literal>),
}

/// One part of the state: a single value, a list or a grid.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Variable {
    /// Its value at the start: an integer, a boolean, a board or an array. That also fixes the variable's shape.
    pub start: Option<Literal>,
    /// Instead of `start`, an expression over params, definitions and other starts. This is how to give a cell, a tuple or a set. A list of equally long lists becomes a grid.
    pub start_from: Option<String>,
    /// For a fill-in puzzle, a list such as `edges(map)`: the variable has a cell to fill in for each item, and needs no start.
    pub keys: Option<String>,
    /// What one cell may hold: an array, or an expression such as `range(10)` or `cells(map)`. By default, both booleans, or whatever the start, its replacement and the blank contain.
    pub values: Option<Values>,
    /// The value that means "empty". It is drawn as `·`, and built-in heuristics do not count it as a piece.
    pub blank: Option<Scalar>,
    /// Makes it a list that grows, or a list of those, with room for so many items in each.
    pub capacity: Option<Formula>,
    /// For a grid of three dimensions, how many slices it has, one below the other.
    pub depth: Option<Formula>,
    /// A sign outside `values`. The cells of the start that hold it are filled in so that the goal holds, and there are no moves.
    pub unknown: Option<Scalar>,
    /// Whether short rows of its boards are filled up with the blank.
    #[serde(default)]
    pub pad: bool,
    /// The value of the cells that a replacement leaves out at the ends of its rows, as round a cross.
    pub outside: Option<Scalar>,
    /// How a row of its boards is cut into cells.
    pub split: Option<Split>,
    /// What cells of its boards stand for, such as `{ "." = 0 }`.
    #[serde(default)]
    pub legend: IndexMap<String, Scalar>,
}

/// A condition on the start. Input that fails it is refused.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Require {
    /// The condition.
    pub that: Formula,
    /// What to say if it fails.
    pub message: Option<String>,
}

/// A rule. Every expression in it reads the state before the move.
#[derive(Deserialize, JsonSchema, Default)]
#[serde(deny_unknown_fields)]
pub struct Move {
    /// What to call the move, with `{expression}` holes. `{*xs}` joins a list's items, and `{{` is a plain brace.
    pub name: Option<String>,
    /// One move for each combination, such as `i in range(n), j in range(i)`. An `if` leaves some out.
    #[serde(rename = "for")]
    pub for_each: Option<String>,
    /// A pattern and what it becomes, such as `{t} 0 -> 0 {t}`. With `everywhere`, it may be several.
    pub rewrite: Option<Lines>,
    /// A pattern that must be there, as for a `rewrite`, and is left as it is.
    #[serde(rename = "match")]
    pub pattern: Option<Lines>,
    /// Patterns that must be nowhere on the board.
    pub unless: Option<Lines>,
    /// Whether one move rewrites every match in its direction, as a reaction would.
    #[serde(default)]
    pub everywhere: bool,
    /// Slides one piece, made of all the cells that hold one value, over blank cells.
    pub slide: Option<Slide>,
    /// Carries the values round these cycles of positions, such as `(0 1 3 2)(4 5)`.
    pub cycles: Option<String>,
    /// For `cycles`: also go round the other way, as `R'`.
    pub inverse: Option<bool>,
    /// For `cycles`: also go round any number of times, as `R2` and `R'`.
    pub powers: Option<bool>,
    /// For `slide`: the values that slide. By default, all but the blank and the `walls`.
    pub pieces: Option<Vec<Scalar>>,
    /// For `slide`: the values that never move.
    pub walls: Option<Vec<Scalar>>,
    /// For `slide`: which way each piece may go.
    pub axis: Option<Axis>,
    /// For `slide`: search as one the states that differ only in the names of pieces of one shape.
    pub interchangeable: Option<bool>,
    /// The variable that a pattern, `slide` or `cycles` is for. By default, the level, or the only list or grid.
    pub on: Option<String>,
    /// The directions in which to try a rewrite or a slide. By default, `orthogonal`.
    pub directions: Option<String>,
    /// Names for use in the rest of the move, such as `to = here + d`. Each is worked out where it is used, so `when` can protect it.
    #[serde(rename = "let")]
    pub bindings: Option<Lines>,
    /// The condition under which the move applies.
    pub when: Option<Formula>,
    /// The statements that make the new state, such as `here += d`.
    #[serde(rename = "do")]
    pub statements: Option<Lines>,
    /// What the move costs: zero or more. By default, 1.
    pub cost: Option<Formula>,
    /// With `[maximise]`, the integer that the move scores. By default, 0.
    pub score: Option<Formula>,
    /// The steps that the move takes, for pictures and for `verify`: a list of directions, or a walk.
    pub path: Option<MovePath>,
}

/// What counts as one move: a `step` to the next cell, a straight `run`, or any `path`.
#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Slide {
    Step,
    Run,
    Path,
}

/// `long` keeps a piece to its longer side, as a car is; `any` does not.
#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Axis {
    Any,
    Long,
}

/// What is done to the start, and to the state after every move.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Normalise {
    /// Statements, which read the state as the move left it.
    #[serde(rename = "do")]
    pub statements: Lines,
    /// `false` if it only picks one of several equivalent states, so that the solution is played without it.
    pub show: Option<bool>,
}

/// Asks for the highest sum of the moves' scores.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Maximise {
    /// The most moves that a solution may have.
    pub moves: Formula,
}

/// An expression over the final state, or the moves of the solution.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Report {
    Formula(Formula),
    Moves(MoveNames),
}

/// The names of the solution's moves, on one line.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MoveNames {
    /// What goes between two names.
    pub join: String,
}

/// States that may never be entered.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Avoid {
    /// The condition that marks them.
    pub when: Formula,
}

/// The states in which the puzzle is solved. All of its parts must hold.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Goal {
    /// A condition on the state.
    pub when: Option<Formula>,
    /// The value that each named variable must have. `?` matches any cell.
    #[serde(default)]
    pub state: IndexMap<String, Literal>,
    /// The same as an expression, which is worked out once, at the start.
    #[serde(default)]
    pub state_from: IndexMap<String, String>,
    /// More conditions, each under a name that messages can use.
    #[serde(default)]
    pub conditions: IndexMap<String, Formula>,
    /// For a fill-in puzzle, an integer that the answer makes as low as it can.
    pub minimise: Option<Formula>,
    /// For a fill-in puzzle, an integer that the answer makes as high as it can.
    pub maximise: Option<Formula>,
}

/// An expression, or a way to derive an estimate from the rules.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Heuristic {
    Formula(Formula),
    Derived(Derivation),
}

/// A heuristic that is built, not written.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Derivation {
    /// `pattern-db` or `max`.
    pub kind: DerivationKind,
    /// For `pattern-db`, what each table keeps: pieces by value, cells by index, or variables by name.
    pub groups: Option<Vec<Vec<Scalar>>>,
    /// The variable that `groups` speaks of. By default, the only list or grid.
    pub on: Option<String>,
    /// For `max`, the heuristics of which the greatest counts.
    pub of: Option<Vec<String>>,
}

/// `pattern-db` looks up the true costs of smaller puzzles; `max` takes the greatest of several heuristics.
#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum DerivationKind {
    PatternDb,
    Max,
}

/// How to search.
#[derive(Deserialize, JsonSchema, Default)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// A heuristic of this file, or `auto`, `zero`, `misplaced`, `manhattan`, `linear-conflict` or `pattern-db`.
    pub heuristic: Option<String>,
    /// `astar` (the default), `idastar`, `dijkstra`, `bfs`, `dfs`, `greedy`, `weighted`, `anytime`, `branch-and-bound`, `beam` or `bidirectional`.
    pub algorithm: Option<String>,
}

/// An instance, and what solving it should give.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Test {
    /// What to call the test. By default, its number.
    pub name: Option<String>,
    /// Replaces the main board, as `--start` does.
    pub start: Option<Literal>,
    /// Replaces the goal, as `--goal` does.
    pub goal: Option<Literal>,
    /// Moves that lead from the goal to the start, as in `--scramble`.
    pub scramble: Option<String>,
    /// Replaces params or variables' starts, as `--set` does.
    #[serde(default)]
    pub params: IndexMap<String, Literal>,
    /// What a cheapest solution costs.
    pub cost: Option<serde_json::Number>,
    /// With `[maximise]`, the best score.
    pub score: Option<i64>,
    /// How many cheapest solutions there are.
    pub solutions: Option<i64>,
    /// Whether there is no solution.
    pub unsolvable: Option<bool>,
}
