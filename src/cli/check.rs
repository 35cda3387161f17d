//! `solve check FILE...`.

use super::Exit;
use super::args::CheckArgs;
use super::console::{Console, plain};

pub fn run(args: &CheckArgs, console: &mut Console) -> Exit {
    let mut exit = Exit::Success;
    for file in &args.files {
        match args.instance.load(file).and_then(|puzzle| puzzle.check()) {
            Ok(warnings) => {
                warnings.iter().for_each(|warning| console.show(warning));
                console.print(&format!("{}: ok\n", plain(&file.display().to_string())));
            }
            Err(error) => exit = exit.max(console.fail(&error)),
        }
    }
    exit
}
