//! Bytes to cause: reads a container's log and names the error that ended it.
//!
//! ```text
//! bytes ─► lines ─► blocks ─► records ─► candidates ─► a finding
//!     framing    trace     rules      select       describe
//! ```

mod allow;
mod block;
mod boxes;
mod describe;
mod explanation;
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
    allow::{
        allowed, allowed_command, allowed_evidence, allowed_frame, allowed_name, allowed_url_path,
    },
    describe::place,
    explanation::Explanation,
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
    rules::{Rank, Scope},
    select::{Candidate, Ending, Late, Proof},
};
use crate::api::{Confidence, Finding, Reason};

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
    /// The container's image, whose name may show which product wrote the log.
    pub image: Option<&'a str>,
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
    read(log, options, false).0
}

/// Like [`classify`], and also says why each error won or lost.
pub fn classify_and_explain(log: &[u8], options: &Options) -> (Classification, Explanation) {
    read(log, options, true)
}

fn read(log: &[u8], options: &Options, explains: bool) -> (Classification, Explanation) {
    let text = String::from_utf8_lossy(log);
    let is_gzip = log.starts_with(&[0x1f, 0x8b]);
    let is_binary = is_gzip || text::is_binary(&text);
    let mut framed = framing::lines(if is_binary { "" } else { &text });
    boxes::unwrap(&mut framed);
    select::rejoin_last_trace(&mut framed);
    let lines = framing::texts(&framed);
    let why_unknown = match (is_binary, lines.is_empty()) {
        (true, _) if is_gzip => "The log is compressed with gzip; unpack it first",
        (true, _) => "The log is binary data, not text",
        (false, true) => "The log is empty",
        (false, false) => "The log doesn't show the cause",
    };
    let judge = Judge {
        options,
        scope: Scope::of(options.image, &lines),
        why_unknown,
        ended_soon: select::ends_soon_after(&framed, options.ended_at),
        explains,
    };
    let (mut classification, mut explanation) = judge.judge(block::recent(&lines));
    let finding = &classification.finding;
    let is_settled = finding.confidence == Confidence::High && finding.frame.is_some();
    if !is_settled
        && let Some(Late { lines: kept, proof }) =
            select::without_late_output(&framed, &lines, options, &judge.scope)
    {
        let (mut without, why) = judge.judge(block::recent(&kept));
        let found = &mut without.finding;
        if proof < Proof::UncaughtTrace {
            found.confidence = found.confidence.min(Confidence::Medium);
        }
        if is_likelier(found, finding, proof) {
            (classification, explanation) = (without, why);
            explanation.late_lines = lines.len() - kept.len();
        }
    }
    if lines.is_empty() && !is_binary {
        classification.finding.advice = guides::EMPTY_LOG_ADVICE.to_owned();
    }
    classification.finding.exit_code = options.exit_code;
    (classification, explanation)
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
        &Scope::default(),
    );
    record.rank().filter(|&rank| rank > Rank::Weak)?;
    let (finding, _) = Describer::new(lines, redactor).record(&record, &[], Confidence::High)?;
    Some(finding)
}

/// Whether `new`, found without the output that `proof` shows to be late, is better than `old`.
fn is_likelier(new: &Finding, old: &Finding, proof: Proof) -> bool {
    if new.reason == Reason::Unknown {
        old.reason == Reason::Unknown
    } else if old.reason == Reason::Unknown {
        // A guess at the cause on top of a guess at the order is no answer.
        new.confidence > Confidence::Low || proof > Proof::ExitCode
    } else {
        new.confidence > old.confidence || (proof >= Proof::TopLevelTrace && !new.same_fault(old))
    }
}

/// What holds for a log whichever of its lines are judged.
struct Judge<'a> {
    options: &'a Options<'a>,
    scope: Scope,
    why_unknown: &'static str,
    ended_soon: bool,
    explains: bool,
}

impl Judge<'_> {
    fn judge(&self, lines: &[&str]) -> (Classification, Explanation) {
        let options = self.options;
        let describer = Describer::new(lines, options.redactor);
        let candidates = select::candidates(lines, &block::blocks(lines), options, &self.scope);
        let ending = Ending::of(&candidates.kept, options.exit_code, self.ended_soon);
        let choice = ending.choose();
        let mut explanation = Explanation::default();
        if self.explains {
            explanation.products = self.scope.names();
            explanation.candidates = explanation::records(&candidates, &ending, choice, &describer);
        }

        let candidates = &candidates.kept;
        let records = candidates.iter().map(|candidate| &candidate.record);
        let errors: Vec<&LogRecord> = records
            .filter(|record| record.severity >= Severity::Error || record.matched.is_some())
            .collect();
        let describe = |candidate: &Candidate, confidence| match candidate.record.policy_match {
            Some(matched) => {
                let mut finding = describer.rule(options.rules.get(matched.index)?, matched.line);
                finding.confidence = confidence;
                Some((finding, matched.line))
            }
            None => describer.record(&candidate.record, &errors, confidence),
        };
        let classification = match choice.and_then(|it| describe(it.winner, it.confidence)) {
            Some((finding, line)) => Classification {
                excerpt: describer.excerpt(line, finding.evidence.first()),
                finding,
                last_error: None,
            },
            None => {
                let telling = select::most_telling_error(lines, candidates);
                let known = select::last_known_error(candidates);
                let known = known.and_then(|it| describe(it, Confidence::Low));
                Classification {
                    finding: describer.unknown(self.why_unknown, telling, options.exit_code),
                    excerpt: describer.excerpt(lines.len().saturating_sub(1), None),
                    last_error: known.map(|(finding, _)| finding),
                }
            }
        };
        (classification, explanation)
    }
}
