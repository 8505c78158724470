//! Messages between a program and its worker: a list of fields, each after its length.

use std::io::{self, Read};

pub(super) type Message = Vec<Vec<u8>>;

/// The first field of an answer. The other kind has the reason as its second.
pub(super) const ANSWERED: &str = "answered";
pub(super) const REFUSED: &str = "refused";

pub(super) fn encode(fields: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let mut bytes = (fields.len() as u64).to_le_bytes().to_vec();
    for field in fields {
        bytes.extend((field.as_ref().len() as u64).to_le_bytes());
        bytes.extend(field.as_ref());
    }
    bytes
}

pub(super) fn read(input: &mut impl Read) -> io::Result<Message> {
    let mut message = Vec::new();
    for _ in 0..number(input)? {
        let (length, mut field) = (number(input)?, Vec::new());
        // The buffer grows as data arrives, so that a garbled length allocates nothing.
        if input.by_ref().take(length).read_to_end(&mut field)? as u64 != length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        message.push(field);
    }
    Ok(message)
}

fn number(input: &mut impl Read) -> io::Result<u64> {
    let mut bytes = [0; 8];
    input.read_exact(&mut bytes).map(|()| u64::from_le_bytes(bytes))
}
