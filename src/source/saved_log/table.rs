//! Records in CSV, under a header that names their columns.

use std::io::{self, Read};

use csv::{ReaderBuilder, StringRecord};

use super::{
    fields::{self, Fields},
    input::Input,
    records::{Order, Records, Stop},
};

/// Spreadsheets save with the last two.
const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];

struct Header {
    delimiter: u8,
    titles: StringRecord,
    columns: Vec<Option<&'static str>>,
}

pub fn read(mut input: Input, records: &mut Records) -> Result<(), Stop> {
    let header = loop {
        let line = input.line()?.ok_or(Stop::NoExport)?;
        match DELIMITERS.iter().find_map(|it| Header::parse(&line, *it)) {
            Some(header) => break header,
            None => records.add_stray(line.trim_matches([',', ';', '\t']))?,
        }
    };
    // Only CloudWatch's view of a log stream exports oldest first.
    let order = match header.columns[..] {
        [Some("timestamp"), Some("message"), ..] => Order::OldestFirst,
        _ => Order::NewestFirst,
    };
    let (record_bytes, header_line) = (input.record_bytes.clone(), input.line_number);
    let mut reader = reader(&mut input, header.delimiter);
    let (mut row, mut has_times) = (StringRecord::new(), false);
    while reader.read_record(&mut row).map_err(io::Error::from)? {
        record_bytes.set(0);
        if row == header.titles || row.iter().all(str::is_empty) {
            continue;
        }
        let record = fields::record(&header.fields(&row), order);
        has_times |= record.time.is_some();
        let fits = row.len() >= header.columns.len()
            && row.iter().skip(header.columns.len()).all(str::is_empty);
        if fits && record.time.is_some() == has_times {
            records.add(record)?;
        } else if record.time.is_some() {
            let line = row.position().map_or(0, csv::Position::line);
            records.note_damage(header_line + line as usize);
        } else {
            let cells = Vec::from_iter(row.iter().filter(|cell| !cell.is_empty()));
            records.add_stray(&cells.join(&char::from(header.delimiter).to_string()))?;
        }
    }
    Ok(())
}

fn reader(text: &mut dyn Read, delimiter: u8) -> csv::Reader<&mut dyn Read> {
    let mut builder = ReaderBuilder::new();
    builder
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true);
    builder.from_reader(text)
}

impl Header {
    fn parse(line: &str, delimiter: u8) -> Option<Self> {
        // Making a reader costs more than this look.
        let mut cells = line.split(char::from(delimiter));
        cells.find_map(|cell| fields::column(cell.trim_matches('"')))?;
        let mut line = line.as_bytes();
        let titles = reader(&mut line, delimiter).records().next()?.ok()?;
        let mut columns = Vec::from_iter(titles.iter().map(fields::column));
        columns.truncate(
            titles
                .iter()
                .enumerate()
                .filter(|it| !it.1.is_empty())
                .last()?
                .0
                + 1,
        );
        let header = Self {
            delimiter,
            columns,
            titles,
        };
        fields::is_listed_record(&header.fields(&header.titles)).then_some(header)
    }

    fn fields(&self, row: &StringRecord) -> Fields {
        let cells = self.columns.iter().zip(row);
        let known = cells.filter_map(|(name, cell)| Some(((*name)?.to_owned(), cell.into())));
        known.collect()
    }
}
