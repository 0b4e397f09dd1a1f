//! Counts what has been read of all a dump's files.

use std::{
    cell::Cell,
    io::{self, Read},
};

const MEGABYTE: usize = 1_000_000;

pub struct Meter<'a> {
    bytes: Cell<usize>,
    emit: &'a dyn Fn(usize),
}

struct Metered<'a, R>(R, &'a Meter<'a>);

impl<'a> Meter<'a> {
    pub fn new(emit: &'a dyn Fn(usize)) -> Self {
        Self {
            bytes: Cell::new(0),
            emit,
        }
    }

    pub fn around(&self, input: impl Read) -> impl Read {
        Metered(input, self)
    }
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        let Meter { bytes, emit } = self.1;
        let before = bytes.replace(bytes.get().saturating_add(length));
        if before / MEGABYTE < bytes.get() / MEGABYTE {
            emit(bytes.get() / MEGABYTE);
        }
        Ok(length)
    }
}
