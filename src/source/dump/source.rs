//! A dump's text as UTF-8, without colours and margins, with line numbers and a limit on what is
//! held at once.

use std::{
    cell::Cell,
    io::{self, BufRead, BufReader, Cursor, Read},
};

use anstream::adapter::StripBytes;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{Fault, paste::Margin};

/// Ten times what the API server stores.
pub const MAX_OBJECT_BYTES: usize = 16 * 1024 * 1024;
pub const TOO_LARGE: &str = "an object is larger than the limit of 16 MiB";
/// Once parsed, a tiny map takes a hundred times its bytes.
pub const MAX_VALUES: usize = 250_000;
pub const TOO_MANY_VALUES: &str = "an object has more than the limit of 250,000 values";

/// Lines are read in pieces of at most this size, as a whole dump can be one line.
const PIECE_BYTES: u64 = 64 * 1024;

/// Where the reading is. The JSON parser has the source while we need to know.
#[derive(Default)]
pub struct Position {
    newlines: Cell<usize>,
    object_bytes: Cell<usize>,
    object_values: Cell<usize>,
}

impl Position {
    pub fn line(&self) -> usize {
        self.newlines.get() + 1
    }

    pub fn start_object(&self) {
        self.object_bytes.set(0);
        self.object_values.set(0);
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
    margin: Margin,
    /// Where the piece's margin ends, if the piece starts a line.
    text_start: Option<u64>,
    is_line_over: bool,
    /// From the first colour code on.
    colours: Option<StripBytes>,
    json: JsonPlace,
}

#[derive(Clone, Copy, PartialEq)]
enum JsonPlace {
    Structure,
    Text,
    Escape,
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
            margin: Margin::default(),
            text_start: None,
            is_line_over: true,
            colours: None,
            json: JsonPlace::Structure,
        }
    }

    /// The rest of the current line, or the next piece of a long one. Empty at the end.
    pub fn peek(&mut self) -> io::Result<&[u8]> {
        while self.piece.fill_buf()?.is_empty() && self.read_piece()? {}
        self.piece.fill_buf()
    }

    /// Returns whether there was one.
    fn read_piece(&mut self) -> io::Result<bool> {
        let piece = self.piece.get_mut();
        piece.clear();
        let length = (self.reader.by_ref().take(PIECE_BYTES)).read_until(b'\n', piece)?;
        let starts_line = std::mem::replace(&mut self.is_line_over, piece.ends_with(b"\n"));
        if self.colours.is_some() || piece.contains(&0x1b) {
            let colours = self.colours.get_or_insert_default();
            *piece = colours.strip_next(piece).flatten().copied().collect();
        }
        self.text_start = starts_line.then(|| self.margin.width(piece) as u64);
        self.piece.set_position(self.text_start.unwrap_or(0));
        Ok(length > 0)
    }

    /// Between documents: takes the next line's margin for that of all that follow, and returns it.
    pub fn start_document(&mut self) -> io::Result<Margin> {
        self.json = JsonPlace::Structure;
        self.peek()?;
        if self.text_start == Some(self.piece.position()) {
            self.margin = Margin::of(self.piece.get_ref());
            let width = self.margin.width(self.piece.get_ref()) as u64;
            self.text_start = Some(width);
            self.piece.set_position(width);
        } else {
            // The rest of a line of JSON values.
            let rest = self.piece.fill_buf()?;
            let spaces = rest.iter().take_while(|byte| **byte == b' ').count();
            self.piece.consume(spaces);
        }
        Ok(self.margin)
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
            object_values,
        } = self.position;
        if object_bytes.get() > MAX_OBJECT_BYTES {
            return Err(io::Error::other(TOO_LARGE));
        }
        if object_values.get() > MAX_VALUES {
            return Err(io::Error::other(TOO_MANY_VALUES));
        }
        let (Some(&byte), Some(slot)) = (self.peek()?.first(), buffer.first_mut()) else {
            return Ok(0);
        };
        *slot = byte;
        self.piece.consume(1);
        object_bytes.update(|count| count + 1);
        newlines.update(|count| count + usize::from(byte == b'\n'));
        self.json = match (self.json, byte) {
            (JsonPlace::Structure, b'"') | (JsonPlace::Escape, _) => JsonPlace::Text,
            (JsonPlace::Text, b'"') => JsonPlace::Structure,
            (JsonPlace::Text, b'\\') => JsonPlace::Escape,
            (place, _) => place,
        };
        let starts_value = self.json == JsonPlace::Structure && matches!(byte, b'{' | b'[' | b',');
        object_values.update(|count| count + usize::from(starts_value));
        Ok(1)
    }
}
