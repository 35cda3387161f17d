//! `solve completions SHELL` and `solve man`, both made from the definition of the arguments.

use std::path::PathBuf;

use clap_complete::Shell;
use clap_mangen::Man;

use super::Exit;
use super::console::Console;
use super::saving::Target;

#[derive(clap::Args)]
pub struct CompletionsArgs {
    /// The shell
    #[arg(value_enum, ignore_case = true)]
    shell: Shell,
}

#[derive(clap::Args)]
pub struct ManArgs {
    /// Write solve.1, and a page for each command, into this folder
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
}

pub fn completions(
    args: &CompletionsArgs,
    mut solve: clap::Command,
    console: &mut Console,
) -> Exit {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut solve, "solve", &mut script);
    console.print(&String::from_utf8_lossy(&script));
    Exit::Success
}

pub fn man(args: &ManArgs, solve: clap::Command, console: &mut Console) -> Result<Exit, Exit> {
    let mut solve = solve.disable_help_subcommand(true);
    solve.build();
    let Some(folder) = &args.dir else {
        console.print(&page(&Man::new(solve)));
        return Ok(Exit::Success);
    };
    std::fs::create_dir_all(folder).map_err(|error| console.cannot("create", folder, &error))?;
    for command in solve.get_subcommands().chain([&solve]) {
        let man = Man::new(command.clone()).source(concat!("solve ", env!("CARGO_PKG_VERSION")));
        Target::new(&folder.join(man.get_filename()), &[], console)?.write(&page(&man), console)?;
    }
    Ok(Exit::Success)
}

fn page(man: &Man) -> String {
    let mut roff = Vec::new();
    man.render(&mut roff).expect("memory takes any bytes");
    String::from_utf8_lossy(&roff).into_owned()
}
