//! Joins the ranks of a search over TCP. `timely` moves the messages and tracks progress; what is
//! here opens the connections for it, and notices when one of them fails.

mod dataflow;
mod handshake;
mod hosts;
mod rendezvous;
mod wire;

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::search::Limits;
use crate::search::limits::Abort;
use crate::search::parallel::signature::Signature;
use crate::search::parallel::transport::Transport;
use crate::source::wording::count;
use crate::source::{Code, Diagnostic, Error};
use dataflow::Dataflow;
use hosts::Host;

const SECRET_BYTES: u64 = 1 << 16;

/// The processes that share a search, and which of them this is.
///
/// Each of them solves the same puzzle with one of these in its options, and each gets the outcome.
/// Unless every host is a loopback address, they need a [secret](Self::set_secret_from_file). Their
/// traffic is not encrypted.
#[derive(Clone)]
#[non_exhaustive]
pub struct Cluster {
    /// How long to wait for all the others to arrive. The default is 60 seconds.
    pub connect_timeout: Duration,
    /// How long another may stay silent. The default is 20 seconds, and the least is one.
    pub peer_timeout: Duration,
    hosts: Arc<[Host]>,
    rank: usize,
    secret: Arc<[u8]>,
    /// Once a rank is lost, the rest of a batch fails at once, where it would wait for each instance.
    failure: Arc<OnceLock<Diagnostic>>,
}

impl Cluster {
    /// Reads a file with one `host:port` on each line. This process is number `rank`, from 0.
    pub fn load(hosts_file: impl AsRef<Path>, rank: usize) -> Result<Cluster, Error> {
        let hosts = hosts::read(hosts_file.as_ref())?;
        if rank >= hosts.len() {
            let (file, listed) = (hosts_file.as_ref().display(), count(hosts.len(), "host"));
            let message = format!("there is no rank {rank}: `{file}` lists {listed}");
            let help = format!("ranks count from 0, so the last is {}", hosts.len() - 1);
            return Err(Diagnostic::new(Code::Cluster, message).help(help).into());
        }
        Ok(Cluster {
            connect_timeout: Duration::from_secs(60),
            peer_timeout: Duration::from_secs(20),
            hosts: hosts.into(),
            rank,
            secret: Arc::default(),
            failure: Arc::default(),
        })
    }

    /// Admits only processes that prove that they have the same file. White space at its ends is ignored.
    pub fn set_secret_from_file(&mut self, path: impl AsRef<Path>) -> Result<&mut Self, Error> {
        let (name, mut bytes) = (path.as_ref().display(), Vec::new());
        File::open(&path)
            .and_then(|file| file.take(SECRET_BYTES).read_to_end(&mut bytes))
            .map_err(|error| Diagnostic::new(Code::Io, format!("cannot read `{name}`: {error}")))?;
        let secret = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii();
        if secret.is_empty() {
            return Err(Diagnostic::new(Code::Cluster, format!("`{name}` holds no secret"))
                .help("make one with `head -c 32 /dev/urandom | base64`")
                .into());
        }
        self.secret = secret.into();
        Ok(self)
    }

    /// This process's number, from 0.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// How many processes there are.
    pub fn size(&self) -> usize {
        self.hosts.len()
    }

    fn name(&self, rank: usize) -> String {
        format!("rank {rank} ({})", self.hosts[rank].address)
    }

    /// Connects to all the others, which must have the same `signature`.
    pub(crate) fn join(
        &self,
        signature: &Signature,
        limits: &Limits,
        warn: &mut dyn FnMut(Diagnostic),
    ) -> Result<Box<dyn Transport>, Abort<Diagnostic>> {
        if let Some(failure) = self.failure.get() {
            return Err(Abort::Refused(failure.clone()));
        }
        let joined = rendezvous::rendezvous(self, signature, limits, warn)
            .and_then(|rendezvous| Dataflow::new(self.clone(), rendezvous).map_err(Abort::Refused));
        match joined {
            Ok(dataflow) => Ok(Box::new(dataflow)),
            Err(Abort::Refused(error)) => Err(Abort::Refused(self.fail(error))),
            Err(stopped) => Err(stopped),
        }
    }

    fn fail(&self, error: Diagnostic) -> Diagnostic {
        self.failure.get_or_init(|| error).clone()
    }
}

/// Leaves the secret out.
impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("Cluster");
        fields.field("rank", &self.rank).field("size", &self.size()).finish_non_exhaustive()
    }
}
