//! Bytes with a length and a checksum, so that damage on a disk or a wire is never taken for data.

use std::io::{self, ErrorKind, Read, Write};

use xxhash_rust::xxh3::xxh3_64;

/// The length and the kind, their complement, and the checksum.
const HEADER_BYTES: usize = 24;
const KIND_BITS: u32 = 8;

/// A frame that is being written, with room for its header in front.
pub struct Frame(Vec<u8>);

impl Frame {
    pub fn of(payload: &[u8]) -> Frame {
        Frame([&[0; HEADER_BYTES], payload].concat())
    }

    pub fn extend(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    pub fn payload(&self) -> &[u8] {
        &self.0[HEADER_BYTES..]
    }

    /// Leaves the frame empty, and says how many bytes went out.
    pub fn send(&mut self, kind: u8, to: &mut impl Write) -> io::Result<usize> {
        let shape = (self.payload().len() as u64) << KIND_BITS | u64::from(kind);
        let header = [shape, !shape, xxh3_64(self.payload())].map(u64::to_le_bytes);
        self.0[..HEADER_BYTES].copy_from_slice(header.as_flattened());
        let sent = to.write_all(&self.0).map(|()| self.0.len());
        self.0.truncate(HEADER_BYTES);
        sent
    }
}

/// Replaces `payload` by the next frame's, and gives its kind.
pub fn receive(from: &mut impl Read, payload: &mut Vec<u8>, most_bytes: u64) -> io::Result<u8> {
    let mut header = [[0; 8]; 3];
    from.read_exact(header.as_flattened_mut())?;
    let [shape, complement, checksum] = header.map(u64::from_le_bytes);
    let len = shape >> KIND_BITS;
    if complement != !shape || len > most_bytes {
        return Err(damaged());
    }
    payload.clear();
    // The buffer grows with the bytes that come, whatever length was claimed.
    if from.take(len).read_to_end(payload)? as u64 != len {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    if xxh3_64(payload) == checksum { Ok(shape as u8) } else { Err(damaged()) }
}

pub fn damaged() -> io::Error {
    io::Error::new(ErrorKind::InvalidData, "it is damaged")
}

pub fn send_json(value: &impl serde::Serialize, to: &mut impl Write) -> io::Result<()> {
    Frame::of(&serde_json::to_vec(value)?).send(0, to).map(drop)
}

pub fn receive_json<T: serde::de::DeserializeOwned>(
    from: &mut impl Read,
    most_bytes: u64,
) -> io::Result<T> {
    let mut payload = Vec::new();
    receive(from, &mut payload, most_bytes)?;
    serde_json::from_slice(&payload).map_err(|_| damaged())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_flipped_bit_or_missing_byte_is_noticed() {
        let (mut sent, mut payload) = (Vec::new(), Vec::new());
        Frame::of(b"successors").send(7, &mut sent).unwrap();
        assert_eq!(receive(&mut &sent[..], &mut payload, 10).unwrap(), 7);
        assert_eq!(payload, b"successors");
        assert!(receive(&mut &sent[..], &mut payload, 9).is_err());
        for bit in 0..sent.len() * 8 {
            let mut flipped = sent.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            assert!(receive(&mut &flipped[..], &mut payload, u64::MAX).is_err());
            assert!(receive(&mut &sent[..bit / 8], &mut payload, u64::MAX).is_err());
        }
    }
}
