//! Bytes to cause: reads a container's log and names the error that ended it.
//!
//! ```text
//! bytes ─► lines ─► entries ─► events ─► the culprit ─► a finding
//!     framing   trace     signatures   choice      describe
//! ```

mod allow;
mod choice;
mod cues;
mod describe;
mod entry;
mod event;
mod fingerprint;
mod frames;
mod framing;
mod gist;
mod guides;
mod json;
mod label;
mod phrases;
mod record;
mod redact;
mod signatures;
mod spelling;
mod subject;
mod tail;
mod text;
mod trace;

#[cfg(test)]
mod tests;

use jiff::Timestamp;
use regex::Regex;

pub use self::{
    allow::{allowed, allowed_command, allowed_evidence, allowed_frame, allowed_url_path},
    describe::place,
    fingerprint::fingerprint,
    guides::GUIDES,
    redact::{GENERATION, Redactor, redaction_revision},
    tail::Tail,
    text::cut,
};
use self::{
    choice::{Late, Proof, Suspect},
    describe::Describer,
    entry::Entry,
    event::{Event, Severity},
    signatures::Rank,
};
use crate::api::{Confidence, Finding, Reason};

/// A policy's own signature, which beats the built-in ones where both could name the ending.
#[derive(Clone, Debug)]
pub struct Rule {
    pub name: String,
    /// Matched against each line.
    pub pattern: Regex,
    pub reason: Reason,
    pub advice: Option<String>,
    pub runbook: Option<String>,
}

impl Rule {
    /// The words that its pattern spells out. Whatever else it matches is the program's.
    pub fn wording(&self) -> Vec<&str> {
        let pieces = self.pattern.as_str().split('\\').enumerate();
        // The character after a backslash is a class or a mark.
        let literals = pieces.filter_map(|(at, piece)| piece.get(usize::from(at > 0)..));
        let words =
            literals.flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && !"-_'".contains(c)));
        words.filter(|word| word.len() > 1).collect()
    }
}

/// What is known besides the log.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    pub exit_code: Option<i32>,
    pub ended_at: Option<Timestamp>,
    pub rules: &'a [Rule],
    pub redactor: &'a Redactor,
}

/// What a log shows. All its text is redacted.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub finding: Finding,
    /// The lines around the decisive one.
    pub excerpt: String,
    /// With an Unknown finding: the newest error that the log doesn't show the program getting past.
    pub last_error: Option<Finding>,
}

/// Names the error that ended the process which wrote `log`. Bytes that aren't UTF-8 are replaced.
pub fn classify(log: &[u8], context: &Context) -> Verdict {
    let text = String::from_utf8_lossy(log);
    let is_gzip = log.starts_with(&[0x1f, 0x8b]);
    let is_binary = is_gzip || text::is_binary(&text);
    let mut framed = framing::lines(if is_binary { "" } else { &text });
    choice::rejoin_last_trace(&mut framed);
    let lines = framing::texts(&framed);
    let why_unknown = match (is_binary, lines.is_empty()) {
        (true, _) if is_gzip => "The log is compressed with gzip; unpack it first",
        (true, _) => "The log is binary data, not text",
        (false, true) => "The log is empty",
        (false, false) => "The log doesn't show the cause",
    };
    let ended_soon = choice::ends_soon_after(&framed, context.ended_at);
    let judge = |lines: &[&str]| judge(entry::recent(lines), why_unknown, ended_soon, context);
    let mut verdict = judge(&lines);
    let is_settled =
        verdict.finding.confidence == Confidence::High && verdict.finding.frame.is_some();
    if !is_settled
        && let Some(Late { lines, proof }) = choice::without_late_output(&framed, &lines, context)
    {
        verdict = likelier(verdict, judge(&lines), proof);
    }
    if lines.is_empty() && !is_binary {
        verdict.finding.advice = guides::EMPTY_LOG_ADVICE.to_owned();
    }
    verdict.finding.exit_code = context.exit_code;
    verdict
}

/// Names the cause in one message that is known to be fatal, such as a runtime's start error.
pub fn classify_message(message: &str, redactor: &Redactor) -> Option<Finding> {
    let line = message.replace('\n', " ");
    let lines = &[line.as_str()];
    let event = Event::read(
        lines,
        &Entry {
            lines: 0..1,
            trace: None,
        },
    );
    event.rank().filter(|&rank| rank > Rank::Weak)?;
    let (finding, _) = Describer::new(lines, redactor).event(&event, &[], Confidence::High)?;
    Some(finding)
}

/// Chooses between the verdicts on a log with and without the output that `proof` shows to be late.
fn likelier(with: Verdict, mut without: Verdict, proof: Proof) -> Verdict {
    let (old, new) = (&with.finding, &mut without.finding);
    if proof < Proof::UncaughtTrace {
        new.confidence = new.confidence.min(Confidence::Medium);
    }
    let is_better = if new.reason == Reason::Unknown {
        old.reason == Reason::Unknown
    } else if old.reason == Reason::Unknown {
        // A guess at the cause on top of a guess at the order is no answer.
        new.confidence > Confidence::Low || proof > Proof::ExitCode
    } else {
        new.confidence > old.confidence || (proof >= Proof::TopLevelTrace && !new.same_fault(old))
    };
    if is_better { without } else { with }
}

fn judge(lines: &[&str], why_unknown: &str, ended_soon: bool, context: &Context) -> Verdict {
    let describer = Describer::new(lines, context.redactor);
    let suspects = choice::suspects(lines, &entry::entries(lines), context);
    let events = suspects.iter().map(|suspect| &suspect.event);
    let is_error = |event: &&Event| event.severity >= Severity::Error;
    let errors: Vec<&Event> = events
        .filter(|event| is_error(event) || event.clue.is_some())
        .collect();
    let describe = |suspect: &Suspect, confidence| match suspect.event.rule {
        Some(matched) => {
            let mut finding = describer.rule(context.rules.get(matched.index)?, matched.line);
            finding.confidence = confidence;
            Some((finding, matched.line))
        }
        None => describer.event(&suspect.event, &errors, confidence),
    };
    let culprit = choice::culprit(&suspects, context.exit_code, ended_soon);
    if let Some((finding, line)) =
        culprit.and_then(|(suspect, confidence)| describe(suspect, confidence))
    {
        return named(&describer, finding, line);
    }
    let last_error =
        choice::last_known_error(&suspects).and_then(|suspect| describe(suspect, Confidence::Low));
    Verdict {
        finding: describer.unknown(
            why_unknown,
            choice::most_telling_error(lines, &suspects),
            context.exit_code,
        ),
        excerpt: describer.excerpt(lines.len().saturating_sub(1), None),
        last_error: last_error.map(|(finding, _)| finding),
    }
}

fn named(describer: &Describer, finding: Finding, line: usize) -> Verdict {
    Verdict {
        excerpt: describer.excerpt(line, finding.evidence.first()),
        finding,
        last_error: None,
    }
}
