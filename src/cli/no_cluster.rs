//! Stands in for `cluster.rs` in a build without that feature.

use std::path::PathBuf;

use puzzle_solve::Options;

use super::Exit;
use super::console::Console;

#[derive(clap::Args)]
pub struct ClusterArgs {
    #[arg(long, hide = true)]
    hosts: Option<PathBuf>,
    #[arg(long, hide = true, requires = "hosts")]
    rank: Option<usize>,
}

impl ClusterArgs {
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.hosts.iter().cloned()
    }

    pub fn apply(&self, _: &mut Options, console: &mut Console) -> Result<(), Exit> {
        if self.hosts.is_none() {
            return Ok(());
        }
        let help = "build it with the `cluster` feature, which is on by default".to_owned();
        Err(console.complain(
            "solve::usage",
            "this `solve` was built without `--hosts`",
            Some(help),
        ))
    }
}
