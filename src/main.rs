//! The `solve` program.

fn main() -> std::process::ExitCode {
    puzzle_solve::cli::run(std::env::args_os()).into()
}
