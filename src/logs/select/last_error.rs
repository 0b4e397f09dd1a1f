//! The error to show when none is known to have ended the process.

use super::candidates::Candidate;
use crate::logs::{
    gist::gist,
    markers::Marker,
    record::{LogRecord, Severity::*},
    rules::Rank,
    text::shape,
};

/// The newest error with a known cause, for a process that something else ended.
pub fn last_known_error<'s, 'a>(candidates: &'s [Candidate<'a>]) -> Option<&'s Candidate<'a>> {
    let is_known = |it: &Candidate| it.is(Error) && it.record.rank() >= Some(Rank::Vague);
    let is_firm = |it: &Candidate| it.is_firm() || it.record.policy_match.is_some();
    let firm = candidates
        .iter()
        .find(|it| it.is_ominous() || (it.is(Error) && is_firm(it)));
    firm.or_else(|| candidates.iter().find(|it| is_known(it)))
}

/// The gravest of the newest errors, unless it is only a farewell or a hint that follows one.
pub fn most_telling_error<'s, 'a>(
    lines: &[&str],
    candidates: &'s [Candidate<'a>],
) -> Option<&'s LogRecord<'a>> {
    const NEWEST: usize = 4;
    const REMEMBERED_LINES: usize = 1000;
    let earlier = lines[..candidates.last()?.line].iter().rev();
    let survived: Vec<u64> = earlier.take(REMEMBERED_LINES).map(|it| shape(it)).collect();
    // What the program got past before lands near its end by chance.
    let is_noise = |it: &Candidate| !it.is(Fatal) && survived.contains(&shape(lines[it.line]));
    let is_telling = |it: &Candidate| {
        let has = |marker| it.record.markers.has(marker);
        let is_sentence = || gist(lines[it.line]).split(' ').count() > 2;
        let is_conclusion = it.is(Fatal) && !has(Marker::WindingDown) && is_sentence();
        (has(Marker::Failure) || is_conclusion) && !has(Marker::Advice)
    };
    let errors = candidates
        .iter()
        .filter(|it| it.is(Error) && (it.output_after == 0 || !is_noise(it)));
    let best = errors
        .take(NEWEST)
        .min_by_key(|it| (is_noise(it), !is_telling(it), !it.is(Fatal)));
    best.map(|it| &it.record)
}
