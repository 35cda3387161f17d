//! The arguments that share a search between processes.

use std::path::PathBuf;
use std::time::Duration;

use puzzle_solve::{Cluster, Options};

use super::Exit;
use super::console::Console;
use super::values::{duration, variable};

/// The variables in which launchers give a process its rank, and the number of ranks. Open MPI comes
/// first, since under Slurm its processes inherit a `SLURM_PROCID` that is not their own.
const LAUNCHERS: [(&str, &str); 2] =
    [("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"), ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS")];

#[derive(clap::Args)]
#[command(next_help_heading = "Several machines")]
pub struct ClusterArgs {
    /// Share the search between the processes in this file, one host:port a line; traffic is not encrypted
    #[arg(long, value_name = "FILE")]
    hosts: Option<PathBuf>,
    /// Which of them this is, from 0; only rank 0 prints the result [default: from Open MPI or Slurm]
    #[arg(long, value_name = "K", requires = "hosts")]
    rank: Option<usize>,
    /// Admit only processes that prove that they have the secret in this file; required unless every host is loopback
    #[arg(long, value_name = "FILE", requires = "hosts")]
    secret_file: Option<PathBuf>,
    /// How long to wait for all ranks to arrive [default: 60s]
    #[arg(long, value_name = "TIME", value_parser = duration, requires = "hosts")]
    connect_timeout: Option<Duration>,
    /// How long a rank may stay silent before the others give up; at least 1s [default: 20s]
    #[arg(long, value_name = "TIME", value_parser = duration, requires = "hosts")]
    peer_timeout: Option<Duration>,
}

impl ClusterArgs {
    /// The files that these arguments read.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.hosts.iter().chain(&self.secret_file).cloned()
    }

    /// Puts the cluster into the options, and hushes every rank but the first.
    pub fn apply(&self, options: &mut Options, console: &mut Console) -> Result<(), Exit> {
        let Some(hosts) = &self.hosts else { return Ok(()) };
        let (rank, launched) =
            self.rank.map_or_else(|| from_launcher(console), |it| Ok((it, None)))?;
        let mut cluster = Cluster::load(hosts, rank).map_err(|error| console.fail(&error))?;
        if let Some(launched) = launched.filter(|&it| it != cluster.size()) {
            let (file, listed) = (hosts.display(), cluster.size());
            let message = format!("the launcher has {launched} ranks, and `{file}` has {listed}");
            let help = "list one `host:port` for each process".to_owned();
            return Err(console.complain("solve::usage", &message, Some(help)));
        }
        if let Some(path) = &self.secret_file {
            cluster.set_secret_from_file(path).map_err(|error| console.fail(&error))?;
        }
        cluster.connect_timeout = self.connect_timeout.unwrap_or(cluster.connect_timeout);
        cluster.peer_timeout = self.peer_timeout.unwrap_or(cluster.peer_timeout);
        if rank != 0 {
            console.hush();
        }
        options.cluster = Some(cluster);
        Ok(())
    }
}

/// The rank, and the number of ranks if that is known.
fn from_launcher(console: &mut Console) -> Result<(usize, Option<usize>), Exit> {
    let number = |text: String| text.trim().parse().ok();
    let text_of = |name| Some(variable(name)?.to_string_lossy().into_owned());
    let launcher = LAUNCHERS.iter().find_map(|it| Some((it, text_of(it.0)?)));
    let message = match launcher {
        Some(((name, size), text)) => match number(text.clone()) {
            Some(rank) => return Ok((rank, text_of(size).and_then(number))),
            None => format!("`{name}` is `{text}`, which is not a rank"),
        },
        None => "`--hosts` needs to know which rank this process is".to_owned(),
    };
    let help = "add `--rank K`, counting the hosts from 0, or start it with `srun` or `mpirun`";
    Err(console.complain("solve::usage", &message, Some(help.to_owned())))
}
