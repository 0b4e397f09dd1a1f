//! The records of an export, by source and in order, in bounded memory.

use std::{collections::BTreeMap, io};

use anyhow::{Result, anyhow, ensure};
use jiff::Timestamp;

use super::{Choice, SavedLog, TAIL_BYTES, asides};
use crate::logs::{Tail, cut};

/// Of the newest records, over all sources. Up to twice as much is held while reading.
const KEPT_BYTES: usize = 16 * 1024 * 1024;
const MAX_SOURCES: usize = 500;
const NAME_BYTES: usize = 200;
/// Titles and unfamiliar prompts can come before the first record.
const MAX_LEADING_STRAYS: usize = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Order {
    #[default]
    OldestFirst,
    NewestFirst,
}

#[derive(Debug, Default)]
pub struct Record {
    pub text: String,
    pub time: Option<Timestamp>,
    /// Such as `shop/web-0/app`.
    pub source: String,
    /// Runtimes split long lines; the rest is in the next record.
    pub is_partial: bool,
    /// How its store sorts unless told otherwise.
    pub usual_order: Order,
}

/// Why a reader stopped.
pub enum Stop {
    NoExport,
    Failed(anyhow::Error),
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Failed(error.into())
    }
}

struct Entry {
    time: Timestamp,
    /// Its place in the file.
    place: i64,
    text: String,
}

#[derive(Default)]
struct Source {
    entries: Vec<Entry>,
    count: usize,
    last_time: Option<Timestamp>,
}

pub struct Records<'a> {
    choice: Choice<'a>,
    sources: BTreeMap<String, Source>,
    count: usize,
    held_bytes: usize,
    /// How often a source's time went forwards, and backwards.
    pub steps: (usize, usize),
    usual_order: Order,
    strays: Tail,
    stray_count: usize,
    first_damage: Option<usize>,
}

impl<'a> Records<'a> {
    pub fn new(choice: Choice<'a>) -> Self {
        Self {
            choice,
            sources: BTreeMap::new(),
            count: 0,
            held_bytes: 0,
            steps: (0, 0),
            usual_order: Order::default(),
            strays: Tail::new(TAIL_BYTES),
            stray_count: 0,
            first_damage: None,
        }
    }

    pub fn add(&mut self, record: Record) -> Result<(), Stop> {
        self.count += 1;
        self.usual_order = record.usual_order;
        if (self.choice.source).is_some_and(|wanted| !record.source.contains(wanted)) {
            return Ok(());
        }
        let source = self.sources.entry(printable(&record.source)).or_default();
        if let Some((last, time)) = source.last_time.zip(record.time) {
            self.steps.0 += usize::from(time > last);
            self.steps.1 += usize::from(time < last);
        }
        source.last_time = record.time.or(source.last_time);
        source.count += 1;
        let mut text = record.text;
        if !record.is_partial && !text.ends_with('\n') {
            text.push('\n');
        }
        text.shrink_to_fit();
        let entry = Entry {
            time: source.last_time.unwrap_or(Timestamp::MIN),
            place: self.count.try_into().unwrap_or(i64::MAX),
            text,
        };
        self.held_bytes += entry.size();
        source.entries.push(entry);
        if self.held_bytes > 2 * KEPT_BYTES {
            self.drop_oldest();
        }
        if self.has_too_many_sources() {
            return Err(Stop::Failed(anyhow!(
                "it mixes more than the limit of {MAX_SOURCES} pods or containers; choose with --source"
            )));
        }
        Ok(())
    }

    /// Takes a line that is no record.
    pub fn add_stray(&mut self, line: &str) -> Result<(), Stop> {
        if !asides::is_aside(line.as_bytes()) {
            self.stray_count += 1;
            self.strays.push(line.as_bytes());
            self.strays.push(b"\n");
        }
        let is_likely = self.stray_count <= self.count + MAX_LEADING_STRAYS;
        is_likely.then_some(()).ok_or(Stop::NoExport)
    }

    pub fn note_damage(&mut self, line_number: usize) {
        self.first_damage.get_or_insert(line_number);
    }

    pub fn are_an_export(&self) -> bool {
        const TITLE_LINES: usize = 2;
        self.count > 0 && self.stray_count <= self.count + TITLE_LINES
    }

    pub fn has_too_many_sources(&self) -> bool {
        self.sources.len() > MAX_SOURCES
    }

    pub fn has_strays(&self) -> bool {
        self.stray_count > 0
    }

    /// How many records each source has.
    pub fn counts(&self) -> impl Iterator<Item = (&str, usize)> {
        self.sources.iter().map(|(name, it)| (&**name, it.count))
    }

    pub fn is_filtered(&self) -> bool {
        self.choice.source.is_some()
    }

    pub fn finish(mut self) -> Result<SavedLog> {
        ensure!(
            !self.sources.is_empty(),
            "no pod or container in it has {} in its name; leave out --source to see them all",
            self.choice.source.unwrap_or_default()
        );
        let mut notes = Vec::new();
        let is_assumed = self.steps.0 == self.steps.1 && self.choice.order.is_none();
        if is_assumed && self.order() == Order::NewestFirst && self.counts().any(|it| it.1 > 1) {
            notes.push(
                "The times of the records don't show their order, so it is taken to be the store's \
                 usual one, newest first. If it isn't, pass --order oldest-first"
                    .to_owned(),
            );
        }
        notes.extend(self.first_damage.map(|line| {
            format!("The export is cut short or damaged at line {line}, so records may be missing")
        }));
        self.sort();
        let sources = self.sources.into_iter().map(|(name, source)| {
            let mut tail = Tail::new(TAIL_BYTES);
            (source.entries.iter()).for_each(|entry| tail.push(entry.text.as_bytes()));
            (name, tail.finish())
        });
        Ok(SavedLog {
            sources: sources.collect(),
            strays: self.strays.finish(),
            notes,
        })
    }

    fn order(&self) -> Order {
        match self.steps.0.cmp(&self.steps.1) {
            std::cmp::Ordering::Greater => Order::OldestFirst,
            std::cmp::Ordering::Less => Order::NewestFirst,
            std::cmp::Ordering::Equal => self.choice.order.unwrap_or(self.usual_order),
        }
    }

    /// The lines of a trace share a millisecond, so the file's direction settles ties.
    fn sort(&mut self) {
        let direction = match self.order() {
            Order::OldestFirst => 1,
            Order::NewestFirst => -1,
        };
        for source in self.sources.values_mut() {
            (source.entries).sort_unstable_by_key(|it| (it.time, it.place * direction));
        }
    }

    fn drop_oldest(&mut self) {
        self.sort();
        let share = KEPT_BYTES / self.sources.len();
        self.held_bytes = 0;
        for Source { entries, .. } in self.sources.values_mut() {
            let mut bytes = 0;
            let last_dropped = entries.iter().rposition(|entry| {
                bytes += entry.size();
                bytes > share
            });
            entries.drain(..last_dropped.map_or(0, |at| at + 1));
            entries.shrink_to_fit();
            self.held_bytes += entries.iter().map(Entry::size).sum::<usize>();
        }
    }
}

impl Entry {
    fn size(&self) -> usize {
        size_of::<Self>() + self.text.len()
    }
}

/// A name goes to a terminal or to a model, and anyone may have written the file.
fn printable(name: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._/:@$[]-".contains(c);
    cut(&name.replace(|c| !is_plain(c), "_"), NAME_BYTES)
}
