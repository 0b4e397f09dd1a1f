//! A log as someone saved it, back to what each container wrote.
//!
//! A log store's export is records, each with a message, and mostly a time and a source. Each reader
//! is tried on the start of the file. What none of them takes is a plain log.

mod asides;
mod fields;
mod input;
mod json;
mod records;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod time;

use std::io::{self, BufRead, BufReader, Read};

use anyhow::{Context, Result};
use flate2::bufread::MultiGzDecoder;

pub use self::records::Order;
use self::{
    input::Input,
    records::{Records, Stop},
    text::Layout,
};
use super::dump::as_utf8;
use crate::logs::Tail;

/// How much of each log's end is kept. docs/logs.md states it.
const TAIL_BYTES: usize = 1024 * 1024;
/// An export shows what it is by here. Stores cut a record at 256 KiB or so.
const HEAD_BYTES: u64 = 512 * 1024;
const READ_BYTES: usize = 64 * 1024;
const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];

/// What the user says about an export.
#[derive(Clone, Copy, Default)]
pub struct Choice<'a> {
    /// Only the sources whose names contain this.
    pub source: Option<&'a str>,
    /// For records whose times don't show it.
    pub order: Option<Order>,
}

#[derive(Debug, Default)]
pub struct SavedLog {
    /// Oldest line first, by the name of the pod or container. The name is empty where none is given.
    pub sources: Vec<(String, Vec<u8>)>,
    /// The lines of an export that belong to no record.
    pub strays: Vec<u8>,
    /// What was assumed or left out.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy)]
enum Format {
    Json,
    Yaml,
    Table,
    Text(Layout),
}

pub fn read(file: &mut dyn Read, choice: Choice) -> Result<SavedLog> {
    let (magic, rest) = split_off(file, GZIP_MAGIC.len() as u64)?;
    let mut file = magic.chain(rest);
    if magic == GZIP_MAGIC {
        let mut unpacked = MultiGzDecoder::new(BufReader::new(file));
        read_text(&mut unpacked, choice).context("in its gzip data")
    } else {
        read_text(&mut file, choice)
    }
}

fn read_text(file: &mut dyn Read, choice: Choice) -> Result<SavedLog> {
    // What starts like an export may turn out to be a program's own output.
    let mut plain = Tail::new(TAIL_BYTES);
    let (head, rest) = split_off(Tee(as_utf8(file), &mut plain), HEAD_BYTES)?;
    let mut text = BufReader::with_capacity(READ_BYTES, head.chain(rest));
    if let Some(format) = Format::of(&head) {
        match format.read(&mut text, choice) {
            Ok(records) if format.is_needed(&records) => return records.finish(),
            Ok(_) | Err(Stop::NoExport) => {}
            Err(Stop::Failed(error)) => return Err(error),
        }
    }
    io::copy(&mut text, &mut io::sink())?;
    drop(text);
    Ok(SavedLog {
        sources: vec![(String::new(), asides::remove(&plain.finish()))],
        ..SavedLog::default()
    })
}

impl Format {
    fn of(head: &[u8]) -> Option<Self> {
        let is_whole = (head.len() as u64) < HEAD_BYTES;
        let last_break =
            memchr::memrchr(b'\n', head).filter(|at| !is_whole && *at > head.len() / 2);
        let head = &head[..last_break.unwrap_or(head.len())];
        let layouts = Layout::candidates(head).map(Self::Text);
        let mut formats = [Self::Json, Self::Yaml, Self::Table]
            .into_iter()
            .chain(layouts);
        formats.find(|it| {
            match (it, it.read(&mut { head }, Choice::default())) {
                (_, Err(Stop::NoExport)) => false,
                // Or a plain log whose clock stands still would be parsed to its end.
                (Self::Text(Layout::Reversed), Ok(records)) => it.is_needed(&records),
                _ => true,
            }
        })
    }

    fn read<'a>(self, text: &mut dyn BufRead, choice: Choice<'a>) -> Result<Records<'a>, Stop> {
        let mut records = Records::new(choice);
        let input = Input::new(text);
        match self {
            Self::Json => json::read(input, &mut records)?,
            Self::Yaml => json::read_yaml(input, &mut records)?,
            Self::Table => table::read(input, &mut records)?,
            Self::Text(layout) => layout.read(input, &mut records)?,
        }
        records
            .are_an_export()
            .then_some(records)
            .ok_or(Stop::NoExport)
    }

    fn is_needed(self, records: &Records) -> bool {
        match self {
            Self::Text(layout) => layout.is_needed(records),
            _ => true,
        }
    }
}

/// The first bytes, and the reader of the rest.
fn split_off<R: Read>(mut reader: R, count: u64) -> io::Result<(Vec<u8>, R)> {
    let mut start = Vec::new();
    reader.by_ref().take(count).read_to_end(&mut start)?;
    Ok((start, reader))
}

/// Keeps the end of all that is read.
struct Tee<'a, R>(R, &'a mut Tail);

impl<R: Read> Read for Tee<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.push(&buffer[..count]);
        Ok(count)
    }
}
