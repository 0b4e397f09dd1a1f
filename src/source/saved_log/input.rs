//! An export's text, by the line or by the byte, with a limit on one record.

use std::{
    borrow::Cow,
    cell::Cell,
    io::{self, BufRead, Read},
    rc::Rc,
};

pub const MAX_RECORD_BYTES: usize = 2 * 1024 * 1024;

pub struct Input<'a> {
    reader: &'a mut dyn BufRead,
    /// The current line, or a piece of it: a whole export can be one line.
    line: Vec<u8>,
    taken: usize,
    pub line_number: usize,
    /// What a parser has read since the last record. The parser has the input when it finds one.
    pub record_bytes: Rc<Cell<usize>>,
}

impl<'a> Input<'a> {
    pub fn new(reader: &'a mut dyn BufRead) -> Self {
        Self {
            reader,
            line: Vec::new(),
            taken: 0,
            line_number: 1,
            record_bytes: Rc::default(),
        }
    }

    /// The rest of the current line, with bytes that aren't UTF-8 replaced. Empty at the end.
    pub fn peek(&mut self) -> io::Result<&[u8]> {
        if self.taken == self.line.len() {
            self.line_number += usize::from(self.line.ends_with(b"\n"));
            self.line.clear();
            self.taken = 0;
            let mut piece = self.reader.take(MAX_RECORD_BYTES as u64);
            piece.read_until(b'\n', &mut self.line)?;
            // Excel for Mac ends lines with a carriage return alone.
            if !self.line.ends_with(b"\n") {
                let returns = self.line.iter_mut().filter(|byte| **byte == b'\r');
                returns.for_each(|byte| *byte = b'\n');
            }
            if let Cow::Owned(mended) = String::from_utf8_lossy(&self.line) {
                self.line = mended.into_bytes();
            }
        }
        Ok(&self.line[self.taken..])
    }

    /// Takes the rest of the current line, without its line break.
    pub fn line(&mut self) -> io::Result<Option<Cow<'_, str>>> {
        let rest = self.peek()?;
        let length = memchr::memchr(b'\n', rest).map_or(rest.len(), |at| at + 1);
        self.taken += length;
        let line = &self.line[self.taken - length..self.taken];
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        Ok((length > 0).then(|| String::from_utf8_lossy(line)))
    }
}

impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.record_bytes.get() > MAX_RECORD_BYTES {
            return Err(io::Error::other(format!(
                "line {}: a record is larger than the limit of 2 MiB",
                self.line_number
            )));
        }
        let count = self.peek()?.read(buffer)?;
        self.taken += count;
        self.record_bytes.update(|bytes| bytes + count);
        Ok(count)
    }
}
