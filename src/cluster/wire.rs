//! A watched connection to one other rank.
//!
//! `timely` waits for ever on a silent socket, and panics on a closed or garbled one. So it is given
//! a stream that never fails: its messages travel in checked frames, between heartbeats, and a failure
//! raises the [`Alarm`] while `timely` sees an orderly end.

use std::io::{self, BufReader, Cursor, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::thread::{self, Thread};
use std::time::Duration;

use timely::communication::allocator::zero_copy::stream::Stream;
use timely::communication::networking::MessageHeader;

use crate::search::parallel::frame::{self, Frame};
use crate::search::threads::lock;

const HEARTBEAT: Duration = Duration::from_millis(100);
const LEAST_TIMEOUT: Duration = Duration::from_secs(1);

/// The kinds of frame.
const MESSAGES: u8 = 1;
const ALIVE: u8 = 2;
const INTERRUPTED: u8 = 3;
const HANGING_UP: u8 = 4;

/// How the threads that watch the wires reach the one that searches.
pub struct Alarm {
    /// The first thing that went wrong.
    pub loss: OnceLock<String>,
    /// Set once any rank is lost or interrupted.
    pub flag: Arc<AtomicBool>,
    interrupt: Option<Arc<AtomicBool>>,
    searcher: Thread,
}

impl Alarm {
    pub fn new(interrupt: Option<Arc<AtomicBool>>) -> Arc<Alarm> {
        let (loss, flag) = Default::default();
        Arc::new(Alarm { loss, flag, interrupt, searcher: thread::current() })
    }

    pub fn raise(&self, loss: String) {
        self.loss.get_or_init(|| loss);
        self.flag.store(true, Relaxed);
        self.searcher.unpark();
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupt.as_ref().is_some_and(|flag| flag.load(Relaxed))
    }
}

pub struct Wire {
    socket: TcpStream,
    /// Held while a frame is being written.
    turn: Mutex<()>,
    /// This rank, and the other.
    ranks: (usize, usize),
    name: String,
    timeout: Duration,
    alarm: Arc<Alarm>,
    pub sent_bytes: AtomicU64,
}

impl Wire {
    pub fn new(
        socket: TcpStream,
        ranks: (usize, usize),
        name: String,
        timeout: Duration,
        alarm: &Arc<Alarm>,
    ) -> io::Result<Arc<Wire>> {
        let (timeout, alarm) = (timeout.max(LEAST_TIMEOUT), Arc::clone(alarm));
        socket.set_read_timeout(Some(timeout))?;
        // The other end does not read until all ranks have arrived, but then little is written.
        socket.set_write_timeout(Some(timeout))?;
        let (turn, sent_bytes) = Default::default();
        let wire = Arc::new(Wire { socket, turn, ranks, name, timeout, alarm, sent_bytes });
        let watched = Arc::downgrade(&wire);
        thread::Builder::new().spawn(move || beat(&watched))?;
        Ok(wire)
    }

    /// A broken connection is left for the reader to report, which may yet read why it broke.
    fn send(&self, kind: u8, frame: &mut Frame) {
        let _turn = lock(&self.turn);
        match frame.send(kind, &mut &self.socket) {
            Ok(bytes) => drop(self.sent_bytes.fetch_add(bytes as u64, Relaxed)),
            Err(error) if is_timeout(&error) => self.fail(&error),
            Err(_) => {}
        }
    }

    fn fail(&self, error: &io::Error) {
        let what = match error.kind() {
            _ if is_timeout(error) => {
                format!("has not answered for {}", humantime::format_duration(self.timeout))
            }
            ErrorKind::InvalidData => "sent damaged data".to_owned(),
            _ => "closed its connection before the search was over".to_owned(),
        };
        self.alarm.raise(format!("{} {what}", self.name));
        // A rank whose data was damaged on the way is still there, to be told.
        if error.kind() != ErrorKind::InvalidData {
            self.close(Shutdown::Both);
        }
    }

    fn close(&self, how: Shutdown) {
        let _closed_already = self.socket.shutdown(how);
    }

    pub fn hang_up(&self, why: &str) {
        self.send(HANGING_UP, &mut Frame::of(why.as_bytes()));
        self.close(Shutdown::Both);
    }

    /// Whether these are whole messages from the other rank to this one, and if so whether the last
    /// of them ends the stream.
    fn inspect(&self, mut messages: &[u8]) -> io::Result<bool> {
        let (here, there) = self.ranks;
        while !messages.is_empty() {
            // Adding up a length this large would overflow inside `timely`.
            let has_length = messages.get(32).is_some_and(|&top_byte| top_byte == 0);
            let header = has_length.then(|| MessageHeader::try_read(messages)).flatten();
            let header = header.ok_or_else(frame::damaged)?;
            messages = &messages[header.required_bytes()..];
            if header.length == 0 && messages.is_empty() {
                return Ok(true);
            }
            let route = (header.source, header.target_lower..header.target_upper);
            if header.length == 0 || route != (there, here..here + 1) {
                return Err(frame::damaged());
            }
        }
        Ok(false)
    }
}

fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
}

fn beat(wire: &Weak<Wire>) {
    while let Some(wire) = wire.upgrade() {
        let is_interrupted = wire.alarm.is_interrupted();
        wire.alarm.flag.fetch_or(is_interrupted, Relaxed);
        wire.send(if is_interrupted { INTERRUPTED } else { ALIVE }, &mut Frame::of(&[]));
        drop(wire);
        thread::sleep(HEARTBEAT);
    }
}

/// What one of `timely`'s threads holds of a wire. Each only reads, or only writes.
pub struct End {
    wire: Arc<Wire>,
    reader: BufReader<Shared>,
    incoming: Cursor<Vec<u8>>,
    has_ended: bool,
    outgoing: Frame,
}

struct Shared(Arc<Wire>);

impl Read for Shared {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&self.0.socket).read(buffer)
    }
}

impl End {
    pub fn of(wire: &Arc<Wire>) -> End {
        End {
            wire: Arc::clone(wire),
            reader: BufReader::new(Shared(Arc::clone(wire))),
            incoming: Cursor::default(),
            has_ended: false,
            outgoing: Frame::of(&[]),
        }
    }

    /// Puts the next messages into `incoming`, and says whether they are the last.
    fn refill(&mut self) -> io::Result<bool> {
        let (wire, payload) = (&self.wire, self.incoming.get_mut());
        loop {
            match frame::receive(&mut self.reader, payload, u64::MAX)? {
                MESSAGES => return wire.inspect(payload),
                ALIVE => {}
                INTERRUPTED => wire.alarm.flag.store(true, Relaxed),
                HANGING_UP => {
                    wire.alarm.raise(String::from_utf8_lossy(payload).into_owned());
                    return Err(ErrorKind::ConnectionAborted.into());
                }
                _ => return Err(frame::damaged()),
            }
        }
    }
}

impl Read for End {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        /// A header of zeros, which is how `timely` ends a stream.
        const LAST_MESSAGE: [u8; 48] = [0; 48];
        loop {
            let read = self.incoming.read(buffer)?;
            if read > 0 || self.has_ended {
                return Ok(read);
            }
            self.incoming.set_position(0);
            self.has_ended = self.refill().unwrap_or_else(|error| {
                self.wire.fail(&error);
                *self.incoming.get_mut() = LAST_MESSAGE.to_vec();
                true
            });
        }
    }
}

/// `timely` flushes only between messages, so a frame holds whole ones.
impl Write for End {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.outgoing.extend(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        if !self.outgoing.payload().is_empty() {
            self.wire.send(MESSAGES, &mut self.outgoing);
        }
        Ok(())
    }
}

impl Stream for End {
    fn try_clone(&self) -> io::Result<End> {
        Ok(End::of(&self.wire))
    }

    fn set_nonblocking(&self, _: bool) -> io::Result<()> {
        Ok(())
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        self.wire.close(how);
        Ok(())
    }
}
