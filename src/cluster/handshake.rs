//! What two ranks say when they meet: who they are, that they have the secret, and what they run.
//!
//! The caller proves itself first, so that a stranger who connects learns nothing to guess from.

use std::io;
use std::net::TcpStream;

use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use crate::search::parallel::frame::{receive_json, send_json};
use crate::search::parallel::signature::Signature;

const MOST_BYTES: u64 = 1 << 14;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Caller,
    Listener,
}

/// What this rank says to every other.
pub struct Credentials {
    pub rank: usize,
    pub secret: Vec<u8>,
    pub signature: Signature,
}

#[derive(Serialize, Deserialize)]
struct Greeting {
    rank: usize,
    nonce: [u8; 32],
}

pub struct Introduction {
    /// The rank that it says it is.
    pub rank: usize,
    /// `None` if the two have different secrets.
    pub signature: Option<Signature>,
}

impl Credentials {
    pub fn present(&self, socket: &mut TcpStream, role: Role) -> io::Result<Introduction> {
        let mut mine = Greeting { rank: self.rank, nonce: [0; 32] };
        getrandom::fill(&mut mine.nonce).map_err(|error| io::Error::other(error.to_string()))?;
        let theirs: Greeting = trade(socket, role, |_| &mine)?;
        // A call to a port on which nothing listens yet can be answered by the caller itself.
        if theirs.nonce == mine.nonce {
            return Err(io::ErrorKind::ConnectionRefused.into());
        }
        let other_role = if role == Role::Caller { Role::Listener } else { Role::Caller };
        let is_proof =
            |proof: &Vec<u8>| self.seal(other_role, &theirs, &mine).verify_slice(proof).is_ok();
        let proof: Vec<u8> = trade(socket, role, |heard| match heard.is_none_or(is_proof) {
            true => self.seal(role, &mine, &theirs).finalize().into_bytes().to_vec(),
            false => Vec::new(),
        })?;
        let signature =
            is_proof(&proof).then(|| trade(socket, role, |_| &self.signature)).transpose()?;
        Ok(Introduction { rank: theirs.rank, signature })
    }

    /// It covers the role and both nonces, so it is of no use on any other connection.
    fn seal(&self, role: Role, speaker: &Greeting, hearer: &Greeting) -> Hmac<Sha256> {
        let mut mac = Hmac::new_from_slice(&self.secret).expect("HMAC takes a key of any length");
        mac.update(&[role as u8]);
        for greeting in [speaker, hearer] {
            mac.update(&(greeting.rank as u64).to_le_bytes());
            mac.update(&greeting.nonce);
        }
        mac
    }
}

/// One message each way. The listener has heard the caller's before it makes its own.
fn trade<Heard: serde::de::DeserializeOwned, Said: Serialize>(
    socket: &mut TcpStream,
    role: Role,
    say: impl FnOnce(Option<&Heard>) -> Said,
) -> io::Result<Heard> {
    if role == Role::Caller {
        send_json(&say(None), socket)?;
        return receive_json(socket, MOST_BYTES);
    }
    let heard = receive_json(socket, MOST_BYTES)?;
    send_json(&say(Some(&heard)), socket)?;
    Ok(heard)
}
