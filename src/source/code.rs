//! The kinds of diagnostic. `docs/diagnostics.md` explains each.

macro_rules! codes {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Code {
            $($variant,)*
        }

        impl Code {
            #[cfg(test)]
            const ALL: &[Code] = &[$(Code::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Code::$variant => concat!("solve::", $name),)*
                }
            }
        }
    };
}

codes! {
    Io = "io",
    Encoding = "encoding",
    Usage = "usage",
    Limit = "limit",
    Syntax = "syntax",
    Version = "version",
    UnknownKey = "unknown_key",
    MissingKey = "missing_key",
    WrongValue = "wrong_value",
    Duplicate = "duplicate",
    Ambiguous = "ambiguous",
    Board = "board",
    Shape = "shape",
    NotAValue = "not_a_value",
    Expression = "expression",
    Unsupported = "unsupported",
    UnknownName = "unknown_name",
    Type = "type",
    Arguments = "arguments",
    Cycle = "cycle",
    NotConstant = "not_constant",
    Assignment = "assignment",
    Rewrite = "rewrite",
    Slide = "slide",
    Cycles = "cycles",
    Normalise = "normalise",
    Reaction = "reaction",
    PuzzleScript = "puzzlescript",
    Scramble = "scramble",
    Heuristic = "heuristic",
    Input = "input",
    Requirement = "requirement",
    OutOfBounds = "out_of_bounds",
    Arithmetic = "arithmetic",
    Overflow = "overflow",
    NothingFound = "nothing_found",
    NegativeCost = "negative_cost",
    OutsideValues = "outside_values",
    IllegalMove = "illegal_move",
    NotASolution = "not_a_solution",
    TestFailed = "test_failed",
    TooFew = "too_few",
    JoinedCells = "joined_cells",
    UnknownSymbol = "unknown_symbol",
    SkippedLine = "skipped_line",
    Overestimate = "overestimate",
    Inconsistent = "inconsistent",
    Unused = "unused",
    IdleMove = "idle_move",
    IdleLoop = "idle_loop",
    Interpreted = "interpreted",
    Cluster = "cluster",
    Checkpoint = "checkpoint",
    Internal = "internal",
}

#[cfg(test)]
mod tests {
    use super::Code;

    #[test]
    fn every_code_is_documented_and_has_a_golden_file() {
        let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
        let manual = std::fs::read_to_string(root.join("docs/diagnostics.md")).unwrap();
        let golden: String = std::fs::read_dir(root.join("tests/diagnostics"))
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .filter(|path| path.extension().is_some_and(|extension| extension == "out"))
            .map(|path| std::fs::read_to_string(path).unwrap())
            .collect();
        for code in Code::ALL {
            let name = code.name();
            assert!(manual.contains(&format!("`{name}`")), "{name} is not in the manual");
            // Only a bug in `solve` raises this one.
            if *code != Code::Internal {
                assert!(golden.contains(&format!("{name}\n")), "{name} has no golden file");
            }
        }
    }
}
