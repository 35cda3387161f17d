//! The `solve` program.

mod cli;

fn main() -> std::process::ExitCode {
    cli::run().into()
}
