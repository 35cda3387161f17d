//! The arguments that let a search outlive its process.

use std::path::PathBuf;

use puzzle_solve::Checkpoint;

#[derive(clap::Args, Default, serde::Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Long runs")]
pub struct CheckpointArgs {
    /// Save the search in this folder as it goes, and when Ctrl-C or a time or node limit stops it
    #[arg(long, value_name = "DIR")]
    checkpoint: Option<PathBuf>,
    /// Go on from what --checkpoint has saved
    #[arg(long, requires = "checkpoint")]
    pub resume: bool,
}

impl CheckpointArgs {
    pub fn checkpoint(&self) -> Option<Checkpoint> {
        let mut checkpoint = Checkpoint::new(self.checkpoint.as_ref()?);
        checkpoint.resume = self.resume;
        Some(checkpoint)
    }
}
