//! What was saved by format 1, the first release, still opens.

use std::fs;

use crate::common;

#[test]
fn its_checkpoints_resume() {
    for (saved, puzzle, options, cost) in [
        ("stopped", "eight.toml", "--heuristic manhattan", 31),
        ("stopped", "eight.toml", "--heuristic manhattan --backend portable", 31),
        ("escalated", "eight.toml", "--heuristic auto", 31),
        ("finished", "bridge.toml", "", 17),
        ("interpreted", "pegs.toml", "--backend interpreter", 13),
        ("frozen-cells", "pegs.toml", "--backend native", 13),
    ] {
        const FILE: &str = "rank-0.1.checkpoint";
        let folder = tempfile::tempdir().unwrap();
        fs::copy(format!("tests/data/released/{saved}/{FILE}"), folder.path().join(FILE)).unwrap();
        let arguments = format!(
            "tests/data/released/{puzzle} {options} --json --resume --checkpoint '{}'",
            folder.path().display()
        );
        let run = common::run(&arguments);
        assert_eq!((run.code, &*run.stderr), (0, ""), "{saved}");
        assert_eq!(run.json()["cost"], cost, "{saved}");
    }
}
