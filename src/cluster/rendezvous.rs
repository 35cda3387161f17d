//! Opens a connection between every two ranks. Each calls those before it, and listens for the rest.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use super::Cluster;
use super::handshake::{Credentials, Introduction, Role};
use super::wire::{Alarm, Wire};
use crate::search::limits::Abort;
use crate::search::parallel::signature::Signature;
use crate::search::{Limits, Status};
use crate::source::{Code, Diagnostic};

const POLL: Duration = Duration::from_millis(2);
const LONGEST_BETWEEN_CALLS: Duration = Duration::from_millis(250);
/// For a call to be answered, and for each message of a handshake.
const PATIENCE: Duration = Duration::from_secs(10);
/// A rank that will refuse to start waits this long for the rest, so that they learn why.
const GRACE: Duration = Duration::from_secs(5);
/// Strangers that may be half-way through a handshake. Any more push the oldest out.
const STRANGERS: usize = 64;

pub struct Rendezvous {
    /// One for each other rank, by rank.
    pub wires: Vec<Option<Arc<Wire>>>,
    pub alarm: Arc<Alarm>,
    /// The ranks on this machine.
    pub neighbours: usize,
}

enum Event {
    Met { called: Option<usize>, socket: TcpStream, other: Introduction },
    Unanswered { called: usize, error: io::Error },
}

struct Roll<'a> {
    cluster: &'a Cluster,
    credentials: Arc<Credentials>,
    rendezvous: Rendezvous,
    /// For each rank, what is known of why it is not here.
    excuses: Vec<Option<String>>,
    refusal: Option<Diagnostic>,
    began: Instant,
    wait: Duration,
}

pub fn rendezvous(
    cluster: &Cluster,
    signature: &Signature,
    limits: &Limits,
    warn: &mut dyn FnMut(Diagnostic),
) -> Result<Rendezvous, Abort<Diagnostic>> {
    let addresses: Result<Vec<_>, _> = cluster.hosts.iter().map(|host| host.resolve()).collect();
    let addresses = addresses?;
    require_secret(cluster, &addresses)?;
    let (listener, own) = listen(cluster, &addresses)?;
    let is_near = |it: &SocketAddr| it.ip() == own.ip() || it.ip().is_loopback();
    let credentials = Credentials {
        rank: cluster.rank,
        secret: cluster.secret.to_vec(),
        signature: signature.clone(),
    };
    let mut roll = Roll {
        cluster,
        credentials: Arc::new(credentials),
        rendezvous: Rendezvous {
            wires: vec![None; cluster.size()],
            alarm: Alarm::new(limits.interrupt.clone()),
            neighbours: addresses.iter().filter(|all| all.iter().any(is_near)).count(),
        },
        excuses: vec![None; cluster.size()],
        refusal: None,
        began: Instant::now(),
        wait: cluster.connect_timeout,
    };
    let called = roll.call(&listener, addresses, warn);
    if let Err(setback) = &called {
        let why = match setback {
            Abort::Refused(error) => format!("gave up: {error}"),
            Abort::Stopped(_) => "was interrupted".to_owned(),
        };
        roll.rendezvous.hang_up(&format!("{} {why}", cluster.name(cluster.rank)));
    }
    called.map(|()| roll.rendezvous)
}

impl Rendezvous {
    /// Tells the others why, so that they name the rank at fault and not this one.
    pub fn hang_up(&self, why: &str) {
        self.wires.iter().flatten().for_each(|wire| wire.hang_up(why));
    }
}

/// Without a secret, whoever reaches a port could take a rank's place and decide the verdict.
fn require_secret(cluster: &Cluster, addresses: &[Vec<SocketAddr>]) -> Result<(), Diagnostic> {
    let is_exposed =
        |all: &Vec<SocketAddr>| all.iter().any(|it| !it.ip().to_canonical().is_loopback());
    let exposed = addresses.iter().position(is_exposed).filter(|_| cluster.secret.is_empty());
    let Some(rank) = exposed else { return Ok(()) };
    Err(Diagnostic::new(Code::Cluster, "a search across a network needs a secret")
        .at(&cluster.hosts[rank].span, "this is not a loopback address")
        .help("make one with `head -c 32 /dev/urandom | base64 > secret`")
        .help("copy it to every machine, and add `--secret-file secret`"))
}

fn listen(
    cluster: &Cluster,
    addresses: &[Vec<SocketAddr>],
) -> Result<(TcpListener, SocketAddr), Diagnostic> {
    let (host, own) = (&cluster.hosts[cluster.rank], &addresses[cluster.rank]);
    let listening = TcpListener::bind(&own[..]).and_then(|listener| {
        listener.set_nonblocking(true)?;
        listener.local_addr().map(|address| (listener, address))
    });
    listening.map_err(|error| {
        let help = match error.kind() {
            ErrorKind::AddrInUse => "is this rank running already? If not, choose another port",
            ErrorKind::AddrNotAvailable => "start each rank on the machine that its line names",
            _ => "choose a port above 1023, on an address of this machine",
        };
        Diagnostic::new(Code::Cluster, format!("cannot listen on `{}`: {error}", host.address))
            .at(&host.span, format!("the line of rank {}", cluster.rank))
            .help(help)
    })
}

impl Roll<'_> {
    fn missing(&self) -> impl Iterator<Item = usize> {
        let others = (0..self.cluster.size()).filter(|&rank| rank != self.cluster.rank);
        others.filter(|&rank| self.rendezvous.wires[rank].is_none())
    }

    fn call(
        &mut self,
        listener: &TcpListener,
        addresses: Vec<Vec<SocketAddr>>,
        warn: &mut dyn FnMut(Diagnostic),
    ) -> Result<(), Abort<Diagnostic>> {
        let (tell, events) = mpsc::channel();
        for (rank, addresses) in addresses.into_iter().enumerate().take(self.cluster.rank) {
            let (credentials, tell) = (Arc::clone(&self.credentials), tell.clone());
            let calling = move || keep_calling(rank, &addresses, &credentials, &tell);
            thread::Builder::new().spawn(calling).map_err(|it| no_means(&it))?;
        }
        let mut guests = Guests(VecDeque::new());
        while self.missing().next().is_some() && self.began.elapsed() < self.wait {
            if self.rendezvous.alarm.is_interrupted() {
                return Err(Status::Interrupted.into());
            }
            let accepted = listener.accept();
            let rest = if accepted.is_ok() { Duration::ZERO } else { POLL };
            if let Ok((socket, _)) = accepted {
                guests.admit(socket, self.cluster.size() + STRANGERS, &self.credentials, &tell);
            }
            match events.recv_timeout(rest) {
                Ok(Event::Met { called, socket, other }) => self.meet(called, socket, other, warn),
                Ok(Event::Unanswered { called, error }) => {
                    self.excuses[called] = Some(format!("the last call to it failed: {error}"));
                }
                Err(_) => {}
            }
        }
        let failure = self.refusal.take().or_else(|| self.absence(listener));
        failure.map_or(Ok(()), |error| Err(Abort::Refused(error)))
    }

    fn meet(
        &mut self,
        called: Option<usize>,
        socket: TcpStream,
        Introduction { rank, signature }: Introduction,
        warn: &mut dyn FnMut(Diagnostic),
    ) {
        const SAME_SECRET: &str = "give every rank the same `--secret-file`";
        let cluster = self.cluster;
        let is_awaited =
            called.map_or(rank > cluster.rank && rank < cluster.size(), |it| it == rank);
        let name = match called.or(is_awaited.then_some(rank)) {
            Some(rank) => cluster.name(rank),
            None => "a caller".to_owned(),
        };
        let Some(signature) = signature else {
            let message = format!("{name} does not have the same secret");
            if called.is_some() {
                self.refuse(Diagnostic::new(Code::Cluster, message).help(SAME_SECRET));
            } else if is_awaited && self.excuses[rank].is_none() {
                let excuse = format!("a caller that claimed to be {name} had another secret");
                warn(Diagnostic::warning(Code::Cluster, &excuse).help(SAME_SECRET));
                self.excuses[rank] = Some(excuse);
            }
            return;
        };
        let differences = self.credentials.signature.differences(&signature);
        if !differences.is_empty() {
            let message = format!("{name} has another search: {}", differences.join("; "));
            let help = "start every rank with the same program, files and options";
            self.refuse(Diagnostic::new(Code::Cluster, message).help(help));
        } else if !is_awaited {
            let error =
                Diagnostic::new(Code::Cluster, format!("{name} says that it is rank {rank}"));
            self.refuse(
                error.help("every rank's hosts file must list the hosts in the same order"),
            );
        }
        if is_awaited {
            match Wire::new(
                socket,
                (cluster.rank, rank),
                name,
                cluster.peer_timeout,
                &self.rendezvous.alarm,
            ) {
                Ok(wire) => self.rendezvous.wires[rank] = Some(wire),
                Err(error) => self.refuse(no_means(&error)),
            }
        }
    }

    fn refuse(&mut self, error: Diagnostic) {
        self.refusal.get_or_insert(error);
        self.wait = self.wait.min(self.began.elapsed() + GRACE);
    }

    fn absence(&self, listener: &TcpListener) -> Option<Diagnostic> {
        const SHOWN: usize = 4;
        let (first, cluster) = (self.missing().next()?, self.cluster);
        let names: Vec<_> = self.missing().take(SHOWN).map(|rank| cluster.name(rank)).collect();
        let more = self.missing().skip(SHOWN).count();
        let more = if more > 0 { format!(" and {more} more") } else { String::new() };
        let wait = humantime::format_duration(self.wait);
        let message = format!("{}{more} did not arrive within {wait}", names.join(", "));
        let error = Diagnostic::new(Code::Cluster, message)
            .at(&cluster.hosts[first].span, format!("the line of rank {first}"));
        // Some systems give their own name a loopback address.
        let is_hidden = listener.local_addr().is_ok_and(|it| it.ip().is_loopback())
            && self.rendezvous.neighbours < cluster.size();
        let hidden = is_hidden.then(|| {
            "this rank's line gives a loopback address, which other machines cannot reach"
                .to_owned()
        });
        let error = self.excuses[first].iter().chain(&hidden).fold(error, Diagnostic::help);
        Some(error.help("start every rank, or wait longer with `--connect-timeout`"))
    }
}

pub fn no_means(error: &io::Error) -> Diagnostic {
    Diagnostic::new(Code::Cluster, format!("cannot set up the connections: {error}"))
}

fn shake_hands(
    socket: &mut TcpStream,
    credentials: &Credentials,
    role: Role,
) -> io::Result<Introduction> {
    socket.set_nonblocking(false)?;
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(PATIENCE))?;
    socket.set_write_timeout(Some(PATIENCE))?;
    credentials.present(socket, role)
}

/// Ends when the rank has answered, or nobody waits for it any more.
fn keep_calling(
    rank: usize,
    addresses: &[SocketAddr],
    credentials: &Credentials,
    tell: &Sender<Event>,
) {
    let mut pause = POLL;
    for address in addresses.iter().cycle() {
        let met = TcpStream::connect_timeout(address, PATIENCE).and_then(|mut socket| {
            let other = shake_hands(&mut socket, credentials, Role::Caller)?;
            Ok(Event::Met { called: Some(rank), socket, other })
        });
        let is_answered = met.is_ok();
        let event = met.unwrap_or_else(|error| Event::Unanswered { called: rank, error });
        if tell.send(event).is_err() || is_answered {
            return;
        }
        thread::sleep(pause);
        pause = (pause * 5 / 4).min(LONGEST_BETWEEN_CALLS);
    }
}

/// The connections that have come in and are still shaking hands, each on a thread of its own so
/// that a silent one holds up no other.
struct Guests(VecDeque<Weak<TcpStream>>);

impl Guests {
    fn admit(
        &mut self,
        mut socket: TcpStream,
        most: usize,
        credentials: &Arc<Credentials>,
        tell: &Sender<Event>,
    ) {
        self.0.retain(|guest| guest.strong_count() > 0);
        if self.0.len() >= most {
            self.show_out_oldest();
        }
        let Ok(handle) = socket.try_clone().map(Arc::new) else { return };
        self.0.push_back(Arc::downgrade(&handle));
        let (credentials, tell) = (Arc::clone(credentials), tell.clone());
        let _a_rank_calls_again = thread::Builder::new().spawn(move || {
            let other = shake_hands(&mut socket, &credentials, Role::Listener);
            drop(handle);
            other.map(|other| tell.send(Event::Met { called: None, socket, other }))
        });
    }

    fn show_out_oldest(&mut self) {
        if let Some(guest) = self.0.pop_front().and_then(|guest| guest.upgrade()) {
            let _gone_already = guest.shutdown(Shutdown::Both);
        }
    }
}

impl Drop for Guests {
    fn drop(&mut self) {
        while !self.0.is_empty() {
            self.show_out_oldest();
        }
    }
}
