//! The sizes past which input is refused. `docs/reference/format.md` lists them for users.

pub const PUZZLE_BYTES: usize = 16 << 20;
pub const DATA_BYTES: usize = 256 << 20;
/// Tables and arrays inside one another.
pub const FILE_DEPTH: usize = 32;
/// Operations inside one another, counted through the definitions that they use.
pub const EXPRESSION_DEPTH: usize = 500;
/// Operations in an expression once its functions are written out.
pub const EXPRESSION_SIZE: usize = 1_000_000;
/// Items in a list or a grid.
pub const LIST_ITEMS: usize = 25_000_000;
/// Turns of all the loops in one evaluation.
pub const LOOP_STEPS: u64 = 100_000_000;
/// Cells in all the state variables together.
pub const STATE_CELLS: usize = 65_536;
/// Cells in all the layers of a level, which are counted apart from those.
pub const LEVEL_CELLS: usize = 1_000_000;
/// Combinations of `for`, `at` and `dir` in all the moves together.
pub const MOVES: usize = 1_000_000;
/// Errors shown for one file.
pub const DIAGNOSTICS: usize = 25;
/// Groups in a pattern database, and parts of a `max`.
pub const GROUPS: usize = 64;
/// Moves in a solution whose score is maximised.
pub const SCORED_MOVES: i64 = 10_000;
/// Cells that all the slides of a rule look at.
pub const SLIDE_CELLS: usize = 10_000_000;
/// Reactions in a file, and layers in a level.
pub const REACTIONS: usize = 20_000;
pub const LAYERS: usize = 1000;
/// Rounds of reactions that repeat, and further turns, after one move.
pub const ROUNDS: u64 = 100_000;
