//! The command's options for a caller that has no command line, read by the same parser.

use clap::{Args, FromArgMatches};
use puzzle_solve::Options;

use super::args::SolveArgs;

/// What `solve FILE` makes of `flags` such as `--time-limit=10s`, or why it refuses them.
pub fn options(flags: impl IntoIterator<Item = String>) -> Result<Options, String> {
    let arguments = ["solve", "FILE"].map(String::from).into_iter().chain(flags);
    let matches =
        SolveArgs::augment_args(clap::Command::new("solve")).try_get_matches_from(arguments);
    let args = matches.and_then(|it| SolveArgs::from_arg_matches(&it));
    args.map(|it| it.options()).map_err(|error| {
        let text = error.to_string();
        text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default().to_owned()
    })
}
