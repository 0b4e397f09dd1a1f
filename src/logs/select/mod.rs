//! Chooses, of all the errors in a log, the one that ended the process.

mod candidates;
mod interleaving;
mod last_error;
mod late;
mod links;

pub use self::{
    candidates::{Candidate, candidates},
    interleaving::rejoin_last_trace,
    last_error::{last_known_error, most_telling_error},
    late::{Late, Proof, ends_soon_after, without_late_output},
};
use self::{
    candidates::{ERROR_REACH, EXPLAINING_REACH, RECORD_WEIGHT},
    links::{are_alike, brought_about, can_explain},
};
use super::{markers::Marker, record::Severity::*, rules::Rank};
use crate::api::{
    Confidence::{self, High, Low, Medium},
    Reason,
};

/// The candidate that names the cause, and how sure that is. `ended_soon` is false if the process is
/// known to have lived on in silence after its last line.
pub fn winner<'s, 'a>(
    candidates: &'s [Candidate<'a>],
    exit_code: Option<i32>,
    ended_soon: bool,
) -> Option<(&'s Candidate<'a>, Confidence)> {
    // Scripts and a few servers exit with 0 even as they say that they can't go on.
    let gives_up =
        |it: &Candidate| it.is(Fatal) && it.output_after <= RECORD_WEIGHT && !it.precedes_stop;
    let exit_code = exit_code.filter(|&code| code != 0 || !candidates.iter().any(gives_up));
    let eligible = || {
        candidates.iter().filter(|it| {
            could_have_killed(it, exit_code) || (ended_soon && is_parting_word(it, exit_code))
        })
    };
    // The gravest last word, whether or not it names a cause.
    let is_grave = |it: &Candidate| {
        let is_left_behind = || {
            was_a_caught_bug(it)
                && eligible()
                    .any(|later| later.line > it.line && later.is(Error) && later.is_firm())
        };
        (it.is(Uncaught) || (it.is(Error) && it.record.exception.is_some())) && !is_left_behind()
    };
    let death = (eligible().find(|it| it.is(Crash)))
        .or_else(|| eligible().find(|it| is_grave(it)))
        .or_else(|| eligible().find(|it| it.is(Error)));
    let distance = |it: &Candidate| {
        it.output_after
            .saturating_sub(death.map_or(0, |death| death.output_after))
    };
    let is_near = |it: &Candidate| it.is(Error) && distance(it) <= EXPLAINING_REACH;
    let explains = |it: &Candidate| death.is_none_or(|death| can_explain(it, death));
    let leads_to_death = |it: &Candidate| {
        let is_in_reach = is_near(it) || (is_grave(it) && distance(it) <= ERROR_REACH);
        // A banner such as `*** FATAL ERROR ***` comes before its reason.
        let is_banner = |death: &Candidate| {
            death
                .record
                .messages
                .first()
                .is_some_and(|said| said.text.ends_with("***"))
        };
        is_in_reach && death.is_some_and(|death| it.line <= death.line || is_banner(death))
    };
    let is_vague =
        |it: &Candidate| it.record.rank() == Some(Rank::Vague) && is_near(it) && explains(it);
    let is_exception = |it: &Candidate| it.record.exception.is_some() && is_near(it);
    let is_last_word = |it: &Candidate| is_near(it) && (it.is(Fatal) || it.output_after == 0);

    let foretells_death = |it: &Candidate| {
        let is_alike = |death: &Candidate| !death.is_firm() && are_alike(it, death);
        it.is(Warning) && it.is_firm() && distance(it) == 0 && death.is_some_and(is_alike)
    };

    // Some programs give their reason as a warning, and then only say that they failed.
    let is_only_complaint = |it: &Candidate| {
        it.record.rank() == Some(Rank::Vague)
            && it.record.markers.has(Marker::Failure)
            && distance(it) <= RECORD_WEIGHT
            && death.is_some_and(|death| death.is(Fatal) && death.record.matched.is_none())
    };

    let is_part_of_ending = |it: &Candidate| match death {
        None => it.output_after <= EXPLAINING_REACH,
        Some(_) if it.is(Error) => distance(it) == 0 || (is_near(it) && explains(it)),
        Some(death) => {
            distance(it) <= RECORD_WEIGHT
                && explains(it)
                && (!death.is_firm() || are_alike(it, death))
        }
    };
    let ruled = eligible().filter(|it| it.record.policy_match.is_some() && is_part_of_ending(it));
    if let Some(candidate) = ruled.min_by_key(|it| it.record.policy_match.map(|rule| rule.index)) {
        let ceiling = if candidate.is(Error) { High } else { Medium };
        return Some((candidate, ceiling.min(finality(candidate, exit_code))));
    }

    // The newest candidate that passes the earliest test wins.
    type Test<'a> = &'a dyn Fn(&Candidate) -> bool;
    let tests: [(Test, Confidence); 13] = [
        (&|it| it.record.rank() == Some(Rank::Conclusive), High),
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
        (&|it| it.record.matched.is_some() && is_last_word(it), Low),
    ];
    tests.into_iter().find_map(|(passes, ceiling)| {
        let candidate = eligible().find(|it| passes(it))?;
        let confidence = ceiling.min(finality(candidate, exit_code));
        let origin = eligible().find(|it| brought_about(it, candidate));
        Some((origin.unwrap_or(candidate), confidence))
    })
}

/// The JVM and .NET mark an uncaught exception, so a handler printed this one.
fn was_a_caught_bug(candidate: &Candidate) -> bool {
    candidate.record.severity == Uncaught
        && matches!(candidate.record.runtime, Some("jvm" | "dotnet"))
        && matches!(
            candidate.record.reason(),
            Some(Reason::NullDereference | Reason::UnhandledError)
        )
}

/// A program may name a plain cause and then exit with 0, as if all were well. A rule's author may
/// know the same of any exit code.
fn is_parting_word(candidate: &Candidate, exit_code: Option<i32>) -> bool {
    let record = &candidate.record;
    // A script that exits with 0 has gone on past the command that complained.
    let is_plain = exit_code == Some(0) && candidate.is_firm() && !record.is_a_tools();
    (is_plain || record.policy_match.is_some())
        && candidate.is(Error)
        && candidate.output_after == 0
        && !candidate.precedes_stop
        && !record.markers.has(Marker::Retrying)
}

fn could_have_killed(candidate: &Candidate, exit_code: Option<i32>) -> bool {
    // A process that was killed, or left content, didn't die of its last error.
    let was_ended = matches!(exit_code, Some(0 | 137 | 143));
    match candidate.record.severity {
        Crash => true,
        Fatal => !was_ended || (candidate.output_after == 0 && !candidate.precedes_stop),
        Uncaught => !was_ended,
        _ => !was_ended && !candidate.precedes_stop,
    }
}

/// How sure it is that the process ended here.
fn finality(candidate: &Candidate, exit_code: Option<i32>) -> Confidence {
    let is_final = match candidate.record.severity {
        Crash => true,
        Fatal | Uncaught => candidate.output_after <= EXPLAINING_REACH,
        _ => {
            candidate.output_after == 0
                && !candidate.record.markers.has(Marker::Retrying)
                && (candidate.precedes_death || exit_code.is_some())
        }
    };
    if is_final && could_have_killed(candidate, exit_code) {
        High
    } else {
        Medium
    }
}
