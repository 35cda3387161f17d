//! Runs of the shipped puzzles whose optimal costs were found by an independent solver.

use crate::common;

#[test]
fn every_known_cost_matches_on_every_back_end() {
    for line in include_str!("../answers.tsv").lines().skip(1) {
        let [file, options, cost] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let [native, portable, interpreted] =
            ["native", "portable", "interpreter"].map(|backend| {
                let run =
                    common::run(&format!("puzzles/{file} {options} --json --backend {backend}"));
                let json = run.json();
                let expected = if cost == "unsolvable" { (1, "null") } else { (0, cost) };
                assert_eq!((run.code, json["cost"].to_string().as_str()), expected, "{line}");
                assert_eq!(
                    (json["backend"].as_str(), run.stderr.as_str()),
                    (Some(backend), ""),
                    "{line}"
                );
                let counts = ["expanded", "generated", "distinct", "reopened"]
                    .map(|key| json["stats"][key].clone());
                (counts, json["steps"].clone())
            });
        assert_eq!([&native, &portable], [&interpreted; 2], "{line}");
    }
}
