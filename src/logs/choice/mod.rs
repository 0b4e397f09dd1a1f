//! Chooses, of all the errors in a log, the one that ended the process.

mod interleaving;
mod last_error;
mod late;
mod links;
mod suspects;

pub use self::{
    interleaving::rejoin_last_trace,
    last_error::{last_known_error, most_telling_error},
    late::{Late, Proof, ends_soon_after, without_late_output},
    suspects::{Suspect, suspects},
};
use self::{
    links::{are_alike, brought_about, can_explain},
    suspects::{ERROR_REACH, EXPLAINING_REACH, RECORD_WEIGHT},
};
use super::{cues::Cue, event::Severity::*, signatures::Rank};
use crate::api::{
    Confidence::{self, High, Low, Medium},
    Reason,
};

/// The suspect that names the cause, and how sure that is. `ended_soon` is false if the process is
/// known to have lived on in silence after its last line.
pub fn culprit<'s, 'a>(
    suspects: &'s [Suspect<'a>],
    exit_code: Option<i32>,
    ended_soon: bool,
) -> Option<(&'s Suspect<'a>, Confidence)> {
    // Scripts and a few servers exit with 0 even as they say that they can't go on.
    let gives_up = |it: &Suspect| it.is(Fatal) && it.sequel <= RECORD_WEIGHT && !it.precedes_stop;
    let exit_code = exit_code.filter(|&code| code != 0 || !suspects.iter().any(gives_up));
    let eligible = || {
        suspects.iter().filter(|it| {
            could_have_killed(it, exit_code) || (ended_soon && is_parting_word(it, exit_code))
        })
    };
    // The gravest last word, whether or not it names a cause.
    let is_grave = |it: &Suspect| {
        let is_left_behind = || {
            was_a_caught_bug(it)
                && eligible()
                    .any(|later| later.line > it.line && later.is(Error) && later.is_firm())
        };
        (it.is(Uncaught) || (it.is(Error) && it.event.exception.is_some())) && !is_left_behind()
    };
    let death = (eligible().find(|it| it.is(Crash)))
        .or_else(|| eligible().find(|it| is_grave(it)))
        .or_else(|| eligible().find(|it| it.is(Error)));
    let distance = |it: &Suspect| {
        it.sequel
            .saturating_sub(death.map_or(0, |death| death.sequel))
    };
    let is_near = |it: &Suspect| it.is(Error) && distance(it) <= EXPLAINING_REACH;
    let explains = |it: &Suspect| death.is_none_or(|death| can_explain(it, death));
    let leads_to_death = |it: &Suspect| {
        let is_in_reach = is_near(it) || (is_grave(it) && distance(it) <= ERROR_REACH);
        // A banner such as `*** FATAL ERROR ***` comes before its reason.
        let is_banner = |death: &Suspect| {
            death
                .event
                .messages
                .first()
                .is_some_and(|said| said.text.ends_with("***"))
        };
        is_in_reach && death.is_some_and(|death| it.line <= death.line || is_banner(death))
    };
    let is_vague =
        |it: &Suspect| it.event.rank() == Some(Rank::Vague) && is_near(it) && explains(it);
    let is_exception = |it: &Suspect| it.event.exception.is_some() && is_near(it);
    let is_last_word = |it: &Suspect| is_near(it) && (it.is(Fatal) || it.sequel == 0);

    let foretells_death = |it: &Suspect| {
        let is_alike = |death: &Suspect| !death.is_firm() && are_alike(it, death);
        it.is(Warning) && it.is_firm() && distance(it) == 0 && death.is_some_and(is_alike)
    };

    // Some programs give their reason as a warning, and then only say that they failed.
    let is_only_complaint = |it: &Suspect| {
        it.event.rank() == Some(Rank::Vague)
            && it.event.cues.has(Cue::Failure)
            && distance(it) <= RECORD_WEIGHT
            && death.is_some_and(|death| death.is(Fatal) && death.event.clue.is_none())
    };

    let is_part_of_ending = |it: &Suspect| match death {
        None => it.sequel <= EXPLAINING_REACH,
        Some(_) if it.is(Error) => distance(it) == 0 || (is_near(it) && explains(it)),
        Some(death) => {
            distance(it) <= RECORD_WEIGHT
                && explains(it)
                && (!death.is_firm() || are_alike(it, death))
        }
    };
    let ruled = eligible().filter(|it| it.event.rule.is_some() && is_part_of_ending(it));
    if let Some(suspect) = ruled.min_by_key(|it| it.event.rule.map(|rule| rule.index)) {
        let ceiling = if suspect.is(Error) { High } else { Medium };
        return Some((suspect, ceiling.min(finality(suspect, exit_code))));
    }

    // The newest suspect that passes the earliest test wins.
    type Test<'a> = &'a dyn Fn(&Suspect) -> bool;
    let tests: [(Test, Confidence); 13] = [
        (&|it| it.event.rank() == Some(Rank::Conclusive), High),
        (
            &|it| it.is(Crash) && it.is_firm() && distance(it) <= ERROR_REACH,
            High,
        ),
        (
            &|it| it.is(Fatal) && it.is_firm() && distance(it) <= RECORD_WEIGHT,
            High,
        ),
        (
            &|it| it.is_firm() && leads_to_death(it) && explains(it),
            High,
        ),
        (&|it| is_near(it) && it.is_firm() && explains(it), High),
        (
            &|it| it.is_ominous() && distance(it) <= RECORD_WEIGHT && explains(it),
            Low,
        ),
        (&|it| is_vague(it) && is_grave(it), Medium),
        // It ended the process, but its words don't show that it is a bug.
        (&|it| is_exception(it) && it.is(Uncaught), Medium),
        (&is_vague, Low),
        (&foretells_death, Low),
        (&is_exception, Low),
        (&is_only_complaint, Low),
        (&|it| it.event.clue.is_some() && is_last_word(it), Low),
    ];
    tests.into_iter().find_map(|(passes, ceiling)| {
        let suspect = eligible().find(|it| passes(it))?;
        let confidence = ceiling.min(finality(suspect, exit_code));
        let origin = eligible().find(|it| brought_about(it, suspect));
        Some((origin.unwrap_or(suspect), confidence))
    })
}

/// The JVM and .NET mark an uncaught exception, so a handler printed this one.
fn was_a_caught_bug(suspect: &Suspect) -> bool {
    suspect.event.severity == Uncaught
        && matches!(suspect.event.runtime, Some("jvm" | "dotnet"))
        && matches!(
            suspect.event.reason(),
            Some(Reason::NullDereference | Reason::UnhandledError)
        )
}

/// A program may name a plain cause and then exit with 0, as if all were well. A rule's author may
/// know the same of any exit code.
fn is_parting_word(suspect: &Suspect, exit_code: Option<i32>) -> bool {
    let event = &suspect.event;
    // A script that exits with 0 has gone on past the command that complained.
    let is_plain = exit_code == Some(0) && suspect.is_firm() && !event.is_a_tools();
    (is_plain || event.rule.is_some())
        && suspect.is(Error)
        && suspect.sequel == 0
        && !suspect.precedes_stop
        && !event.cues.has(Cue::Retrying)
}

fn could_have_killed(suspect: &Suspect, exit_code: Option<i32>) -> bool {
    // A process that was killed, or left content, didn't die of its last error.
    let was_ended = matches!(exit_code, Some(0 | 137 | 143));
    match suspect.event.severity {
        Crash => true,
        Fatal => !was_ended || (suspect.sequel == 0 && !suspect.precedes_stop),
        Uncaught => !was_ended,
        _ => !was_ended && !suspect.precedes_stop,
    }
}

/// How sure it is that the process ended here.
fn finality(suspect: &Suspect, exit_code: Option<i32>) -> Confidence {
    let is_final = match suspect.event.severity {
        Crash => true,
        Fatal | Uncaught => suspect.sequel <= EXPLAINING_REACH,
        _ => {
            suspect.sequel == 0
                && !suspect.event.cues.has(Cue::Retrying)
                && (suspect.precedes_death || exit_code.is_some())
        }
    };
    if is_final && could_have_killed(suspect, exit_code) {
        High
    } else {
        Medium
    }
}
