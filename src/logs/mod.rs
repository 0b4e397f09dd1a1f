//! Bytes to cause: reads a container's log and names the error that ended it.
//!
//! ```text
//! bytes ─► lines ─► blocks ─► records ─► candidates ─► a finding
//!     framing    trace     rules      select       describe
//! ```

mod allow;
mod block;
mod describe;
mod fingerprint;
mod frames;
mod framing;
mod gist;
mod guides;
mod header;
mod json;
mod label;
mod listeners;
mod live;
mod markers;
mod phrases;
mod record;
mod redact;
mod rules;
mod select;
mod spelling;
mod tail;
mod target;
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
    listeners::{Listener, listeners},
    live::{LiveReading, read_live},
    redact::{GENERATION, Redactor, redaction_revision},
    tail::Tail,
    text::cut,
};
use self::{
    block::Block,
    describe::Describer,
    record::{LogRecord, Severity},
    rules::Rank,
    select::{Candidate, Late, Proof},
};
use crate::api::{Confidence, Finding, Reason};

pub type Rule = PolicyRule;
pub type Context<'a> = Options<'a>;
pub type Verdict = Classification;

/// A policy's own rule, which beats the built-in ones where both could name the ending.
#[derive(Clone, Debug)]
pub struct PolicyRule {
    pub name: String,
    /// Matched against each line.
    pub pattern: Regex,
    pub reason: Reason,
    pub advice: Option<String>,
    pub runbook: Option<String>,
}

impl PolicyRule {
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
pub struct Options<'a> {
    pub exit_code: Option<i32>,
    pub ended_at: Option<Timestamp>,
    pub rules: &'a [PolicyRule],
    pub redactor: &'a Redactor,
}

/// What a log shows. All its text is redacted.
#[derive(Clone, Debug)]
pub struct Classification {
    pub finding: Finding,
    /// The lines around the decisive one.
    pub excerpt: String,
    /// With an Unknown finding: the newest error that the log doesn't show the program getting past.
    pub last_error: Option<Finding>,
}

/// Names the error that ended the process which wrote `log`. Bytes that aren't UTF-8 are replaced.
pub fn classify(log: &[u8], options: &Options) -> Classification {
    let text = String::from_utf8_lossy(log);
    let is_gzip = log.starts_with(&[0x1f, 0x8b]);
    let is_binary = is_gzip || text::is_binary(&text);
    let mut framed = framing::lines(if is_binary { "" } else { &text });
    select::rejoin_last_trace(&mut framed);
    let lines = framing::texts(&framed);
    let why_unknown = match (is_binary, lines.is_empty()) {
        (true, _) if is_gzip => "The log is compressed with gzip; unpack it first",
        (true, _) => "The log is binary data, not text",
        (false, true) => "The log is empty",
        (false, false) => "The log doesn't show the cause",
    };
    let ended_soon = select::ends_soon_after(&framed, options.ended_at);
    let judge = |lines: &[&str]| judge(block::recent(lines), why_unknown, ended_soon, options);
    let mut classification = judge(&lines);
    let is_settled = classification.finding.confidence == Confidence::High
        && classification.finding.frame.is_some();
    if !is_settled
        && let Some(Late { lines, proof }) = select::without_late_output(&framed, &lines, options)
    {
        classification = likelier(classification, judge(&lines), proof);
    }
    if lines.is_empty() && !is_binary {
        classification.finding.advice = guides::EMPTY_LOG_ADVICE.to_owned();
    }
    classification.finding.exit_code = options.exit_code;
    classification
}

/// Names the cause in one message that is known to be fatal, such as a runtime's start error.
pub fn classify_message(message: &str, redactor: &Redactor) -> Option<Finding> {
    let line = message.replace('\n', " ");
    let lines = &[line.as_str()];
    let record = LogRecord::read(
        lines,
        &Block {
            lines: 0..1,
            trace: None,
        },
    );
    record.rank().filter(|&rank| rank > Rank::Weak)?;
    let (finding, _) = Describer::new(lines, redactor).record(&record, &[], Confidence::High)?;
    Some(finding)
}

/// Chooses between the classifications on a log with and without the output that `proof` shows to be late.
fn likelier(with: Classification, mut without: Classification, proof: Proof) -> Classification {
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

fn judge(lines: &[&str], why_unknown: &str, ended_soon: bool, options: &Options) -> Classification {
    let describer = Describer::new(lines, options.redactor);
    let candidates = select::candidates(lines, &block::blocks(lines), options);
    let records = candidates.iter().map(|candidate| &candidate.record);
    let is_error = |record: &&LogRecord| record.severity >= Severity::Error;
    let errors: Vec<&LogRecord> = records
        .filter(|record| is_error(record) || record.matched.is_some())
        .collect();
    let describe = |candidate: &Candidate, confidence| match candidate.record.policy_match {
        Some(matched) => {
            let mut finding = describer.rule(options.rules.get(matched.index)?, matched.line);
            finding.confidence = confidence;
            Some((finding, matched.line))
        }
        None => describer.record(&candidate.record, &errors, confidence),
    };
    let winner = select::winner(&candidates, options.exit_code, ended_soon);
    if let Some((finding, line)) =
        winner.and_then(|(candidate, confidence)| describe(candidate, confidence))
    {
        return named(&describer, finding, line);
    }
    let last_error = select::last_known_error(&candidates)
        .and_then(|candidate| describe(candidate, Confidence::Low));
    Classification {
        finding: describer.unknown(
            why_unknown,
            select::most_telling_error(lines, &candidates),
            options.exit_code,
        ),
        excerpt: describer.excerpt(lines.len().saturating_sub(1), None),
        last_error: last_error.map(|(finding, _)| finding),
    }
}

fn named(describer: &Describer, finding: Finding, line: usize) -> Classification {
    Classification {
        excerpt: describer.excerpt(line, finding.evidence.first()),
        finding,
        last_error: None,
    }
}
