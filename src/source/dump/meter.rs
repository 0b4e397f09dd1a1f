//! Counts what has been read of all a dump's files, and what archives expand to.

use std::{
    cell::Cell,
    io::{self, Read},
};

use super::Fault;

const MEGABYTE: u64 = 1_000_000;
const MAX_ENTRIES: usize = 500_000;
const MAX_EXPANDED_BYTES: u64 = 32 << 30;
/// Deflate reaches 1,032 on zeros, and logs stay far below.
const MAX_RATIO: u64 = 500;
/// Up to here the ratio doesn't matter.
const SMALL_BYTES: u64 = 256 << 20;

pub struct Meter<'a> {
    bytes: Cell<u64>,
    emit: &'a dyn Fn(usize),
}

/// Tells a function how much each read gave. That may refuse it.
pub struct Counted<R, F>(pub R, pub F);

impl<R: Read, F: FnMut(u64) -> io::Result<()>> Read for Counted<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        (self.1)(length as u64)?;
        Ok(length)
    }
}

impl<'a> Meter<'a> {
    pub fn new(emit: &'a dyn Fn(usize)) -> Self {
        Self {
            bytes: Cell::new(0),
            emit,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.bytes.get()
    }

    pub fn around(&self, input: impl Read) -> impl Read {
        Counted(input, |length| {
            let before = self.bytes.replace(self.bytes().saturating_add(length));
            if before / MEGABYTE < self.bytes() / MEGABYTE {
                (self.emit)((self.bytes() / MEGABYTE) as usize);
            }
            Ok(())
        })
    }
}

pub fn check_entries(count: usize) -> Result<(), Fault> {
    match count > MAX_ENTRIES {
        true => Err(Fault::Limit(
            "it has more than the limit of 500,000 entries",
        )),
        false => Ok(()),
    }
}

pub fn check_expansion(packed: u64, expanded: u64) -> Result<(), Fault> {
    if expanded > MAX_EXPANDED_BYTES {
        Err(Fault::Limit("it expands to more than the limit of 32 GiB"))
    } else if expanded > SMALL_BYTES.max(packed.saturating_mul(MAX_RATIO)) {
        Err(Fault::Limit(
            "it expands to more than the limit of 500 times its size",
        ))
    } else {
        Ok(())
    }
}
