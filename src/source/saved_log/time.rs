//! The times of records. Only their order counts, so a missing zone or year does no harm.

use jiff::{Timestamp, civil::DateTime, tz::Offset};

const MONTHS: [&str; 12] = [
    "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
];

pub fn parse(text: &str) -> Option<Timestamp> {
    let text = text.trim();
    since_the_epoch(text)
        .or_else(|| iso(text))
        .or_else(|| with_month_name(text))
}

/// The time that the line starts with, in a form that collectors write.
pub fn leading(line: &str) -> Option<Timestamp> {
    let line = line.strip_prefix('[').unwrap_or(line);
    let is_stamp = |byte: &u8| byte.is_ascii_digit() || b"-+:.Z".contains(byte);
    const DATE_BYTES: usize = "2026-03-14T".len();
    let clock = line.bytes().skip(DATE_BYTES).take_while(is_stamp).count();
    let stamp = line.get(..DATE_BYTES + clock).and_then(iso);
    stamp.or_else(|| with_month_name(line))
}

/// Seconds, or their thousandths, millionths or billionths: the number of digits tells which.
fn since_the_epoch(text: &str) -> Option<Timestamp> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let digits = format!("{whole}{fraction:0<9}");
    let nanoseconds = digits
        .get(..19)
        .filter(|_| [10, 13, 16, 19].contains(&whole.len()))?;
    Timestamp::from_nanosecond(nanoseconds.parse::<i64>().ok()?.into()).ok()
}

fn iso(text: &str) -> Option<Timestamp> {
    let without_zone = || {
        Offset::UTC
            .to_timestamp(text.parse::<DateTime>().ok()?)
            .ok()
    };
    let has_clock = text.contains(':');
    has_clock.then(|| text.parse().ok().or_else(without_zone))?
}

/// Kibana's `Mar 14, 2026 @ 07:17:28.519`, and the journal's `Mar 14 07:17:28`.
fn with_month_name(text: &str) -> Option<Timestamp> {
    const LEAP_YEAR: &str = "2000";
    let mut words = text.split([' ', ',', '@']).filter(|word| !word.is_empty());
    let name = words.next()?;
    let month = MONTHS.iter().position(|it| *it == name)? + 1;
    let (day, third) = (words.next()?, words.next()?);
    let (year, clock) = match third.contains(':') {
        true => (LEAP_YEAR, third),
        false => (third, words.next()?),
    };
    iso(&format!("{year}-{month:02}-{day:0>2}T{clock}"))
}
