//! A dump's text as UTF-8, with line numbers and a limit on what is held at once.

use std::{
    cell::Cell,
    io::{self, BufRead, BufReader, Cursor, Read},
};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Fault;

/// Ten times what the API server stores.
pub const MAX_OBJECT_BYTES: usize = 16 * 1024 * 1024;
pub const TOO_LARGE: &str = "an object is larger than the limit of 16 MiB";

/// Lines are read in pieces of at most this size, as a whole dump can be one line.
const PIECE_BYTES: u64 = 64 * 1024;

/// Where the reading is. The JSON parser has the source while we need to know.
#[derive(Default)]
pub struct Position {
    newlines: Cell<usize>,
    object_bytes: Cell<usize>,
}

impl Position {
    pub fn line(&self) -> usize {
        self.newlines.get() + 1
    }

    pub fn start_object(&self) {
        self.object_bytes.set(0);
    }

    pub fn broken(&self, why: impl ToString) -> Fault {
        Fault::Broken(self.line(), why.to_string())
    }
}

/// A user's file as UTF-8. A byte order mark names its encoding, and is dropped.
pub fn as_utf8(input: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(input)
}

pub struct Source<'a> {
    reader: BufReader<Box<dyn Read + 'a>>,
    /// What is left of the line, or piece of one, that was last looked at.
    piece: Cursor<Vec<u8>>,
    pub position: &'a Position,
}

impl<'a> Source<'a> {
    pub fn new(input: impl Read + 'a, position: &'a Position) -> Self {
        let decoded = as_utf8(input);
        let reader =
            BufReader::with_capacity(PIECE_BYTES as usize, Box::new(decoded) as Box<dyn Read>);
        Self {
            reader,
            piece: Cursor::default(),
            position,
        }
    }

    /// The rest of the current line, or the next piece of a long one. Empty at the end.
    pub fn peek(&mut self) -> io::Result<&[u8]> {
        if self.piece.fill_buf()?.is_empty() {
            self.piece.set_position(0);
            let piece = self.piece.get_mut();
            piece.clear();
            self.reader
                .by_ref()
                .take(PIECE_BYTES)
                .read_until(b'\n', piece)?;
        }
        self.piece.fill_buf()
    }

    /// Passes the rest of the line to `take`, piece by piece.
    pub fn take_line(
        &mut self,
        mut take: impl FnMut(&[u8]) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        loop {
            let piece = self.peek()?;
            let (length, is_last) = (piece.len(), piece.last().is_none_or(|byte| *byte == b'\n'));
            take(piece)?;
            self.piece.consume(length);
            if is_last {
                self.position
                    .newlines
                    .update(|count| count + usize::from(length > 0));
                return Ok(());
            }
        }
    }

    pub fn skip_line(&mut self) -> Result<(), Fault> {
        self.take_line(|_| Ok(()))
    }
}

/// The JSON parser takes one byte at a time, and so stops exactly at a value's end.
impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Position {
            newlines,
            object_bytes,
        } = self.position;
        if object_bytes.get() > MAX_OBJECT_BYTES {
            return Err(io::Error::other(TOO_LARGE));
        }
        let (Some(&byte), Some(slot)) = (self.peek()?.first(), buffer.first_mut()) else {
            return Ok(0);
        };
        *slot = byte;
        self.piece.consume(1);
        object_bytes.update(|count| count + 1);
        newlines.update(|count| count + usize::from(byte == b'\n'));
        Ok(1)
    }
}
