//! The kinds of diagnostic, and what causes each. `docs/reference/diagnostics.md` is made from them.

/// Codes that arise at a like time.
pub struct CodeGroup {
    /// A heading.
    pub title: &'static str,
    /// What they have in common.
    pub introduction: &'static str,
    /// Each with its cause.
    pub codes: &'static [(&'static str, &'static str)],
}

macro_rules! codes {
    ($($title:literal, $introduction:literal { $($variant:ident = $name:literal: $cause:literal,)* })*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Code {
            $($($variant,)*)*
        }

        impl Code {
            pub fn name(self) -> &'static str {
                match self {
                    $($(Code::$variant => concat!("solve::", $name),)*)*
                }
            }
        }

        /// Every code that a diagnostic can have.
        pub const CODES: &[CodeGroup] = &[$(CodeGroup {
            title: $title,
            introduction: $introduction,
            codes: &[$((concat!("solve::", $name), $cause),)*],
        },)*];
    };
}

codes! {
    "Errors in a file, an option or data", "These are found before any search." {
        Io = "io": "A file cannot be read, or the output cannot be written.",
        Encoding = "encoding": "A file is neither UTF-8 nor UTF-16 with a byte order mark.",
        Usage = "usage": "The file is not a `.toml`, `.ron` or `.txt`, or an option does not suit the puzzle or the data.",
        Limit = "limit": "The input is past one of the limits on size.",
        Syntax = "syntax": "The file is not valid TOML or RON.",
        Version = "version": "The file's `format` is not one that this version reads.",
        UnknownKey = "unknown_key": "A table has a key that it should not.",
        MissingKey = "missing_key": "A table lacks a key that it needs.",
        WrongValue = "wrong_value": "A key has the wrong kind of value.",
        Duplicate = "duplicate": "A key or a name is given twice.",
        Ambiguous = "ambiguous": "There are several heuristics or boards, and nothing says which is meant; or a board has two signs for one value.",
        Board = "board": "A board or an array is empty or ragged.",
        Shape = "shape": "A goal, a replacement or an assignment does not have its variable's shape.",
        NotAValue = "not_a_value": "A start, a goal, a rewrite or data has a cell that its variable cannot hold.",
        Expression = "expression": "An expression or a statement cannot be parsed.",
        Unsupported = "unsupported": "It is Python, or another language, but not the puzzle language; or a PuzzleScript game has chance or a clock.",
        UnknownName = "unknown_name": "A name is not declared.",
        Type = "type": "A value has the wrong type.",
        Arguments = "arguments": "A function is given the wrong arguments.",
        Cycle = "cycle": "A definition or a start depends on itself.",
        NotConstant = "not_constant": "`for` or `directions` reads the state's contents.",
        Assignment = "assignment": "A statement assigns to something other than the state.",
        Rewrite = "rewrite": "A rewrite or a pattern is malformed.",
        Reaction = "reaction": "A reaction never comes to rest, or its keys do not go together.",
        PuzzleScript = "puzzlescript": "A PuzzleScript game has a mistake. As a warning, one that its own engine passes over too.",
        Slide = "slide": "A `slide` has no blank, or a piece does not suit its options.",
        Cycles = "cycles": "`cycles` is malformed, or names a position twice or one that does not exist.",
        Normalise = "normalise": "States that `show = false` or `interchangeable` treats as one do not play alike.",
        Scramble = "scramble": "A scramble names a move that cannot be made or has a malformed group, or the goal is not one state.",
        Heuristic = "heuristic": "A built-in heuristic cannot be derived from these rules. As a warning, `--prove` could not settle the file's own.",
        Input = "input": "The data does not fit `[input]`, or a layout or a pattern is malformed.",
        Requirement = "requirement": "The start fails a `[[require]]`.",
        Cluster = "cluster": "The hosts file is wrong, or a rank differs, never comes or is lost.",
        Checkpoint = "checkpoint": "A checkpoint is damaged, belongs to another search, or cannot be kept.",
    }
    "Faults during a run", "These also show the move and the state. All back ends stop at the same fault." {
        OutOfBounds = "out_of_bounds": "An index is outside its list or grid.",
        Arithmetic = "arithmetic": "Division by zero, a negative shift, or a result that is not a number.",
        Overflow = "overflow": "An integer outgrows 64 bits, or every remaining path costs too much to add up.",
        NothingFound = "nothing_found": "`find` or `route` fails, or `min`, `max`, `argmin` or `argmax` has nothing to choose from.",
        NegativeCost = "negative_cost": "A move's cost is below zero.",
        OutsideValues = "outside_values": "A move leaves a cell outside its variable's `values`.",
        Internal = "internal": "A bug in `solve`: for example, a path failed its replay. Please report it.",
    }
    "Answers that are \"no\"", "These come from the commands for designing a puzzle, and exit with 1." {
        IllegalMove = "illegal_move": "A move in `play` or `verify` is not legal.",
        NotASolution = "not_a_solution": "The moves do not reach a goal, or a saved start, state or cost is not the true one.",
        TestFailed = "test_failed": "An entry of `[[tests]]` does not hold.",
        TooFew = "too_few": "`generate` found fewer starts than were asked for. It exits with 3 if there may be more.",
    }
    "Warnings", "The run goes on after these." {
        JoinedCells = "joined_cells": "A board with spaces came out as runs such as `#S#`.",
        UnknownSymbol = "unknown_symbol": "A replacement brings a symbol that the file never mentions, though its rules name nearly all the others; or a variable is compared with one that it cannot hold.",
        SkippedLine = "skipped_line": "A line of words in the data was taken for a title, or a name in it means nothing to the puzzle.",
        Overestimate = "overestimate": "The heuristic claims more than a path to a goal costs, so the search goes on without it. If `--heuristic` named it, the solution may not be a cheapest one. From `check --heuristics` it is an error, and exits with 1.",
        Inconsistent = "inconsistent": "From `check --heuristics`: an estimate falls across a move by more than the move costs. From that or `--prove`: a solver found such a move, or a goal with an estimate above 0, in a state that may be unreachable.",
        Unused = "unused": "From `check`: a param or a definition is never used.",
        IdleMove = "idle_move": "From `check`: a move can never apply.",
        IdleLoop = "idle_loop": "A `for` statement never uses its variable. Every pass reads the old state, so it repeats nothing.",
        Interpreted = "interpreted": "The rules are too large to compile, so the interpreter runs them. In a fill-in puzzle, a condition or the objective is too large for the solver.",
    }
}
