//! Why each error in a log won or lost.

use std::ptr;

use serde::Serialize;

use super::{
    describe::Describer,
    record::{LogRecord, Severity},
    rules::Rank,
    select::{Candidate, Candidates, Choice, Ending},
};

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    /// Those whose own rules apply.
    pub products: Vec<&'static str>,
    /// How many lines were set aside as printed before the last error.
    pub late_lines: usize,
    /// Oldest first.
    pub candidates: Vec<ExplainedRecord>,
}

#[derive(Debug, Serialize)]
pub struct ExplainedRecord {
    /// The decisive line, redacted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    pub severity: Severity,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rank: Option<Rank>,
    pub won: bool,
    pub why: String,
}

pub fn records(
    candidates: &Candidates,
    ending: &Ending,
    choice: Option<Choice>,
    describer: &Describer,
) -> Vec<ExplainedRecord> {
    let explain = |record: &LogRecord, (won, why): (bool, String)| {
        let explained = ExplainedRecord {
            text: describer.quote_record(record),
            severity: record.severity,
            rule: record
                .matched
                .as_ref()
                .map(|it| it.rule)
                .or(record.causeless),
            rank: record.rank(),
            won,
            why,
        };
        (record.messages.first().map(|it| it.line), explained)
    };
    let kept = candidates.kept.iter();
    let kept = kept.map(|it| explain(&it.record, outcome(it, ending, choice)));
    let set_aside = candidates.set_aside.iter();
    let set_aside = set_aside.map(|(record, why)| explain(record, (false, (*why).to_owned())));
    let mut records: Vec<_> = kept.chain(set_aside).collect();
    records.sort_by_key(|(line, _)| *line);
    records.into_iter().map(|(_, record)| record).collect()
}

fn outcome(candidate: &Candidate, ending: &Ending, choice: Option<Choice>) -> (bool, String) {
    if !ending.includes(candidate) {
        let why = match candidate.precedes_stop {
            true => "the program lived until it was told to stop",
            false => "the exit code shows that the program finished or was killed",
        };
        return (false, why.into());
    }
    let is = |other: &Candidate| ptr::eq(other, candidate);
    let won = choice.is_some_and(|choice| is(choice.winner));
    let passed = ending.steps_passed_by(candidate);
    let why = match (choice, passed.first()) {
        (Some(choice), _) if won && choice.consequence.is_some() => {
            format!("it brought about the error that passes {}", choice.step)
        }
        (Some(choice), _) if won => format!("it passes {}", choice.step),
        (Some(choice), _) if choice.consequence.is_some_and(is) => {
            format!("it passes {}, but only came of the winner", choice.step)
        }
        (Some(choice), Some(&step)) if step == choice.step => {
            format!("it passes {step}, but so does one that takes precedence")
        }
        (Some(choice), Some(step)) => {
            format!("it passes {step}, which comes after {}", choice.step)
        }
        _ if candidate.record.matched.is_none() => "it names no cause".into(),
        _ => "it is too mild, too early or unrelated to explain the end".into(),
    };
    (won, why)
}
