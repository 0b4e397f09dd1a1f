//! The error to show when none is known to have ended the process.

use super::suspects::Suspect;
use crate::logs::{
    cues::Cue,
    event::{Event, Severity::*},
    gist::gist,
    signatures::Rank,
    text::shape,
};

/// The newest error with a known cause, for a process that something else ended.
pub fn last_known_error<'s, 'a>(suspects: &'s [Suspect<'a>]) -> Option<&'s Suspect<'a>> {
    let is_known = |it: &Suspect| it.is(Error) && it.event.rank() >= Some(Rank::Vague);
    let is_firm = |it: &Suspect| it.is_firm() || it.event.rule.is_some();
    let firm = suspects
        .iter()
        .find(|it| it.is_ominous() || (it.is(Error) && is_firm(it)));
    firm.or_else(|| suspects.iter().find(|it| is_known(it)))
}

/// The gravest of the newest errors, unless it is only a farewell or a hint that follows one.
pub fn most_telling_error<'s, 'a>(
    lines: &[&str],
    suspects: &'s [Suspect<'a>],
) -> Option<&'s Event<'a>> {
    const NEWEST: usize = 4;
    const REMEMBERED_LINES: usize = 1000;
    let earlier = lines[..suspects.last()?.line].iter().rev();
    let survived: Vec<u64> = earlier.take(REMEMBERED_LINES).map(|it| shape(it)).collect();
    // What the program got past before lands near its end by chance.
    let is_noise = |it: &Suspect| !it.is(Fatal) && survived.contains(&shape(lines[it.line]));
    let is_telling = |it: &Suspect| {
        let has = |cue| it.event.cues.has(cue);
        let is_sentence = || gist(lines[it.line]).split(' ').count() > 2;
        let is_verdict = it.is(Fatal) && !has(Cue::WindingDown) && is_sentence();
        (has(Cue::Failure) || is_verdict) && !has(Cue::Advice)
    };
    let errors = suspects
        .iter()
        .filter(|it| it.is(Error) && (it.sequel == 0 || !is_noise(it)));
    let best = errors
        .take(NEWEST)
        .min_by_key(|it| (is_noise(it), !is_telling(it), !it.is(Fatal)));
    best.map(|it| &it.event)
}
