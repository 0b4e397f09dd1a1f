//! Turns the chosen error into a finding. All text from the log is redacted here, and a summary
//! holds only what the allow-list passes.

mod decisive;
mod identity;
mod phrasing;

use self::{
    decisive::{Decisive, blamed_frame, is_bug, position, target, target_nearby, with_explanation},
    identity::{fixed_words, identity},
    phrasing::{from_a_whole_word, headed, plain},
};
use super::{
    PolicyRule,
    allow::{HIDDEN, allowed, allowed_frame},
    fingerprint::fingerprint,
    gist::{as_prose, gist},
    guides::guide,
    record::LogRecord,
    redact::Redactor,
    rules::Rank,
    target::TargetKind,
    text::{cut, cut_around},
};
use crate::api::{
    Confidence, Finding, Frame, MAX_EVIDENCE_BYTES, MAX_EVIDENCE_LINES, Reason, Target,
};

const MAX_SUMMARY_BYTES: usize = 300;
const MAX_DETAIL_BYTES: usize = 180;
const MAX_FRAME_BYTES: usize = 250;
const MAX_EXCERPT_BYTES: usize = 3 * 1024;
/// How many lines an excerpt reaches to each side.
const EXCERPT_REACH: usize = 12;
/// How many lines at each end of a log are searched for secrets that other lines repeat.
const SEARCHED_FOR_SECRETS: usize = 60;

pub struct Describer<'a> {
    lines: &'a [&'a str],
    redactor: Redactor,
}

impl<'a> Describer<'a> {
    pub fn new(lines: &'a [&'a str], redactor: &Redactor) -> Self {
        // Settings are printed at the start, and echoed by the error at the end.
        let (start, rest) = lines.split_at(lines.len().min(SEARCHED_FOR_SECRETS));
        let end = &rest[rest.len().saturating_sub(SEARCHED_FOR_SECRETS)..];
        let redactor = redactor.having_read(end.iter().rev().chain(start).copied());
        Self { lines, redactor }
    }

    /// The finding, and its decisive line. `others` are the errors around it, newest first.
    pub fn record(
        &self,
        record: &LogRecord,
        others: &[&LogRecord],
        confidence: Confidence,
    ) -> Option<(Finding, usize)> {
        let decisive = Decisive::of(record)?;
        let kind = decisive.kind;
        let reason = kind.map_or(Reason::UnhandledError, |kind| kind.reason.clone());
        let frame = blamed_frame(record, &reason);
        let identity = identity(record, others, &decisive, &reason, frame);
        let id = kind.map_or("", |kind| kind.id);
        let frame = frame.map(|frame| self.frame(frame));
        let (summary, target) = self.summary(record, others, &decisive);
        let place = frame.as_ref().filter(|_| is_bug(&reason)).map(place);
        let summary = summary + &place.unwrap_or_default();
        let mut finding = new_finding(reason, &summary, &[id, &identity]);
        finding.target = target;
        if let Some(advice) = kind.and_then(|kind| kind.advice) {
            finding.advice = advice.to_owned();
        }
        finding.confidence = confidence;
        finding.evidence = self.evidence(record, others, &decisive);
        finding.runtime = record.runtime.map(str::to_owned);
        finding.frame = frame;
        Some((finding, decisive.line))
    }

    pub fn rule(&self, rule: &PolicyRule, line: usize) -> Finding {
        let words = rule
            .pattern
            .find(self.lines[line])
            .map_or("", |found| found.as_str());
        let name = self.redactor.clean(&rule.name);
        let summary = format!(
            "Rule {name} matched: {}",
            self.detail(self.lines[line], words, &rule.wording())
        );
        let mut finding = new_finding(rule.reason.clone(), &summary, &[&rule.name]);
        finding.summary_without_log = Some(cut(
            &format!("Rule {name} matched the log."),
            MAX_SUMMARY_BYTES,
        ));
        finding.evidence = vec![self.quote(line, words)];
        finding.runbook.clone_from(&rule.runbook);
        if let Some(advice) = &rule.advice {
            finding.advice.clone_from(advice);
        }
        finding
    }

    /// `error` is the newest line that reports one, though not its cause.
    pub fn unknown(&self, why: &str, error: Option<&LogRecord>, exit_code: Option<i32>) -> Finding {
        let error = error.and_then(Decisive::of);
        let detail = error.as_ref().map(|it| self.detail(it.text, "", &[]));
        let summary = match detail.filter(|it| it.contains(char::is_alphabetic)) {
            Some(detail) => format!("Last error: {detail}"),
            None => why.to_owned(),
        };
        let code = exit_code.map(|code| code.to_string()).unwrap_or_default();
        let wording = error.as_ref().map(|error| fixed_words(error.text));
        let identity: Vec<&str> = [&*code].into_iter().chain(wording.as_deref()).collect();
        let mut finding = new_finding(Reason::Unknown, &summary, &identity);
        finding.summary_without_log = Some(why.to_owned());
        finding.confidence = Confidence::Low;
        let is_meaningful = |&at: &usize| self.lines[at].contains(char::is_alphabetic);
        let last = (0..self.lines.len()).rev().filter(is_meaningful);
        let lines = error.map(|error| error.line).into_iter().chain(last);
        finding.evidence = self.quote_distinct(lines.map(|line| (line, "")));
        finding
    }

    /// The lines around `line`, widening for as long as they fit.
    pub fn excerpt(&self, line: usize, decisive: Option<&String>) -> String {
        let mut kept = Vec::new();
        let mut room = MAX_EXCERPT_BYTES;
        let around =
            (1..=EXCERPT_REACH).flat_map(|step| [line.checked_add(step), line.checked_sub(step)]);
        for at in [line]
            .into_iter()
            .chain(around.flatten())
            .filter(|&at| at < self.lines.len())
        {
            let text = decisive.filter(|_| at == line).cloned();
            let text = text.unwrap_or_else(|| {
                self.redactor
                    .line(self.lines[at].trim_end(), MAX_EVIDENCE_BYTES)
            });
            let Some(left) = room.checked_sub(text.len() + 1) else {
                break;
            };
            room = left;
            kept.push((at, text));
        }
        kept.sort();
        let kept: Vec<String> = kept.into_iter().map(|(_, text)| text).collect();
        kept.join("\n")
    }

    fn frame(&self, frame: &Frame) -> Frame {
        let clean = |text: &String| self.redactor.line(text, MAX_FRAME_BYTES);
        Frame {
            function: clean(&frame.function),
            file: frame.file.as_ref().map(clean),
            line: frame.line,
        }
    }

    fn summary(
        &self,
        record: &LogRecord,
        others: &[&LogRecord],
        decisive: &Decisive,
    ) -> (String, Option<Target>) {
        let says = decisive.kind.map_or("Unhandled error", |kind| kind.summary);
        let named = target(record, decisive, &self.redactor)
            .or_else(|| target_nearby(others, decisive, &self.redactor));
        let target_kind = decisive.kind.and_then(|kind| kind.target);
        let target = (target_kind.zip(named))
            .and_then(|(kind, name)| kind.target(&cut(&name, MAX_DETAIL_BYTES)));
        if let Some(target) = target {
            let noun = if target_kind == Some(TargetKind::Account) {
                "user "
            } else {
                ""
            };
            return (format!("{says}: {noun}{}", target.name), Some(target));
        }
        let detail = self.detail(&with_explanation(record, decisive), decisive.words, &[]);
        // Words that only announce a thing, and don't name it, add nothing to the headline.
        let is_nameless = decisive
            .kind
            .is_some_and(|it| it.target.is_some() && it.rank > Rank::Weak);
        if detail == HIDDEN || is_nameless && detail.trim_end_matches('.') == decisive.words {
            return (says.to_owned(), None);
        }
        (headed(says, &detail), None)
    }

    /// What the allow-list passes of a message without its logger's header, cut around `words`.
    fn detail(&self, message: &str, words: &str, known: &[&str]) -> String {
        let clean = self.redactor.clean(message);
        let body = Some(plain(&as_prose(&gist(&clean))))
            .filter(|gist| !gist.is_empty())
            .unwrap_or(clean);
        let body = allowed(&body, known);
        from_a_whole_word(cut_around(&body, position(&body, words), MAX_DETAIL_BYTES))
    }

    /// The decisive line, then what bears it out, then the other errors of the same ending.
    fn evidence(
        &self,
        record: &LogRecord,
        others: &[&LogRecord],
        decisive: &Decisive,
    ) -> Vec<String> {
        let reason = decisive.kind.map(|kind| &kind.reason);
        let others = others.iter().filter_map(|other| Decisive::of(other));
        let (agreeing, rest): (Vec<_>, Vec<_>) =
            others.partition(|other| other.kind.map(|kind| &kind.reason) == reason);
        let line_of = |message: usize| record.messages[message].line;
        let chain = record.lesser_matches.iter().rev().take(2);
        let mut lines = vec![(decisive.line, decisive.words)];
        lines.extend(chain.map(|matched| (line_of(matched.message), record.words(matched))));
        let own = record.exception.into_iter().chain(0..record.messages.len());
        let mut own = own.map(|message| (line_of(message), ""));
        lines.extend(own.by_ref().take(2));
        // Of a run of errors, the first tends to say the most.
        let nearby = agreeing
            .last()
            .into_iter()
            .chain(agreeing.iter().take(3))
            .chain(rest.iter().take(2));
        lines.extend(nearby.map(|other| (other.line, other.words)));
        lines.extend(own);
        self.quote_distinct(lines.into_iter())
    }

    fn quote_distinct<'w>(&self, lines: impl Iterator<Item = (usize, &'w str)>) -> Vec<String> {
        const MAX_TRIED: usize = 30;
        let mut seen = Vec::new();
        let is_new = |&(line, _): &(usize, &str)| {
            // A repeat differs only in its times and counters.
            let letters: String = self.lines[line]
                .chars()
                .take(MAX_EVIDENCE_BYTES)
                .filter(|c| c.is_alphabetic())
                .collect();
            let is_new = !letters.is_empty() && !seen.contains(&letters);
            seen.push(letters);
            is_new || seen.len() == 1
        };
        let distinct = lines
            .take(MAX_TRIED)
            .filter(is_new)
            .take(MAX_EVIDENCE_LINES);
        distinct
            .map(|(line, words)| self.quote(line, words))
            .collect()
    }

    pub fn quote_record(&self, record: &LogRecord) -> Option<String> {
        Decisive::of(record).map(|decisive| self.quote(decisive.line, decisive.words))
    }

    fn quote(&self, line: usize, words: &str) -> String {
        let clean = self.redactor.clean(self.lines[line]);
        let clean = clean.trim();
        cut_around(clean, position(clean, words), MAX_EVIDENCE_BYTES)
    }
}

fn new_finding(reason: Reason, summary: &str, identity: &[&str]) -> Finding {
    let guide = guide(&reason);
    let advice = guide.map_or("Follow the runbook of the rule that matched.", |guide| {
        guide.advice
    });
    let fingerprint = fingerprint(&[&[reason.as_str()], identity].concat());
    let mut finding = Finding::new(reason, cut(summary, MAX_SUMMARY_BYTES), advice, fingerprint);
    finding.summary_without_log = guide.map(|guide| guide.meaning.to_owned());
    finding
}

/// ` in cart.(*Cart).Add (cart.go:12)`
pub fn place(frame: &Frame) -> String {
    let frame = allowed_frame(frame);
    let short = |path: &str| cut(path.rsplit(['/', '\\']).next().unwrap_or(path), 90);
    let line = frame
        .line
        .map(|line| format!(":{line}"))
        .unwrap_or_default();
    match &frame.file {
        Some(file) if *file == frame.function => format!(" at {}{line}", short(file)),
        Some(file) => format!(" in {} ({}{line})", short(&frame.function), short(file)),
        None => format!(" in {}", short(&frame.function)),
    }
}
