//! Turns a spec into settings. A field that can't be used is named and left out; the rest applies.

use std::{fmt, sync::LazyLock};

use jiff::SignedDuration;
use regex::Regex;

use super::{ContainerRule, Ignore, Policy, Route, Writes, pattern};
use crate::{
    api::{
        CrashPolicySpec, DurationText, EvidenceLevel, Requirement, Selector, Symptom,
        policy::{
            MAX_RESTART_THRESHOLD, {self as spec},
        },
    },
    logs::{self, Redactor},
};

#[derive(Clone, Debug)]
pub struct Compiled {
    pub selector: Selector,
    pub priority: i32,
    /// The settings where no other policy matches.
    pub policy: Policy,
    pub(super) redact: Vec<Regex>,
    pub(super) redact_is_broken: bool,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub field: String,
    pub complaint: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "spec.{} {}", self.field, self.complaint)
    }
}

impl Compiled {
    pub fn new(spec: &CrashPolicySpec) -> Self {
        let mut check = Checker::default();
        let redact = check.list("redact", &spec.redact, spec::MAX_REDACT_PATTERNS, |text| {
            pattern::compile(text).map_err(|complaint| ("", complaint))
        });
        let redact_is_broken = !check.problems.is_empty();
        check.list(
            "selector.matchExpressions",
            &spec.selector.match_expressions,
            32,
            |term| require(term.is_valid(), ".values", Requirement::VALUES_RULE),
        );
        if !(1..=MAX_RESTART_THRESHOLD).contains(&spec.restarts.threshold) {
            check.report(
                "restarts.threshold",
                format!("must be from 1 to {MAX_RESTART_THRESHOLD}"),
            );
        }

        let usual = CrashPolicySpec::default();
        let (restarts, pending, report) = (&spec.restarts, &spec.pending, &spec.report);
        let redaction_revision =
            logs::redaction_revision(&spec.redact.iter().map(String::as_str).collect::<Vec<_>>());
        let rules_text = serde_json::to_string(&(&spec.rules, &spec.logs)).unwrap_or_default();
        let policy = Policy {
            restart_threshold: restarts.threshold.clamp(1, MAX_RESTART_THRESHOLD),
            restart_window: check.time("restarts.window", &restarts.window, usual.restarts.window),
            recover_after: check.time(
                "restarts.recoverAfter",
                &restarts.recover_after,
                usual.restarts.recover_after,
            ),
            explains_past_crashes: false,
            pending_after: check.time("pending.after", &pending.after, usual.pending.after),
            readiness_after: check.time(
                "readiness.after",
                &spec.readiness.after,
                usual.readiness.after,
            ),
            terminating_after: check.time(
                "terminating.after",
                &spec.terminating.after,
                usual.terminating.after,
            ),
            scale_up_timeout: check.time(
                "pending.scaleUpTimeout",
                &pending.scale_up_timeout,
                usual.pending.scale_up_timeout,
            ),
            read_logs: spec.logs.read,
            writes: Writes {
                annotations: report.annotations,
                events: report.events,
                reports: report.crash_reports,
            },
            evidence: if redact_is_broken {
                EvidenceLevel::None
            } else {
                report.evidence
            },
            retention: check.time(
                "report.retention",
                &report.retention,
                usual.report.retention,
            ),
            redactor: Redactor::with(redact.clone()),
            reading_revision: logs::fingerprint(&[&rules_text, &redaction_revision]).into(),
            redaction_revision,
            routes: check.list("notify", &spec.notify, spec::MAX_ROUTES, route),
            rules: check.list("rules", &spec.rules, spec::MAX_RULES, rule),
            ignores: check.list("ignore", &spec.ignore, spec::MAX_IGNORES, ignore),
        };
        Self {
            selector: spec.selector.clone(),
            priority: spec.priority,
            policy,
            redact,
            redact_is_broken,
            problems: check.problems,
        }
    }
}

/// The field of a list's entry, and what is wrong with it.
type Complaint = (&'static str, String);

fn require(holds: bool, field: &'static str, complaint: &str) -> Result<(), Complaint> {
    if holds {
        Ok(())
    } else {
        Err((field, complaint.to_owned()))
    }
}

type Shape = LazyLock<Result<Regex, regex::Error>>;
static REASON: Shape = LazyLock::new(|| Regex::new(spec::REASON_SHAPE));
static RUNBOOK: Shape = LazyLock::new(|| Regex::new(spec::RUNBOOK_SHAPE));
static NAME: Shape = LazyLock::new(|| Regex::new(spec::NAME_SHAPE));

/// Whether it can name a receiver or a namespace.
pub fn is_a_name(text: &str) -> bool {
    has_shape(&NAME, text)
}

fn has_shape(shape: &Shape, text: &str) -> bool {
    shape.as_ref().is_ok_and(|shape| shape.is_match(text))
}

fn check_reason(reason: &str) -> Result<(), Complaint> {
    require(
        has_shape(&REASON, reason),
        ".reason",
        "must be CamelCase, such as LicenseExpired",
    )
}

fn rule(rule: &spec::Rule) -> Result<ContainerRule, Complaint> {
    check_reason(&rule.reason)?;
    if let Some(link) = &rule.runbook {
        let fits = link.len() <= spec::MAX_RUNBOOK_LENGTH && has_shape(&RUNBOOK, link);
        require(fits, ".runbook", "must be a short http or https link")?;
    }
    let one_line = |text: &str| {
        let words = text
            .split(|c: char| c.is_control() || c == ' ')
            .filter(|w| !w.is_empty());
        words.collect::<Vec<_>>().join(" ")
    };
    if let Some(advice) = &rule.advice {
        let complaint = format!("is longer than {} characters", spec::MAX_ADVICE_LENGTH);
        require(
            advice.chars().count() <= spec::MAX_ADVICE_LENGTH,
            ".advice",
            &complaint,
        )?;
    }
    Ok(ContainerRule {
        container: rule.container.clone(),
        rule: logs::PolicyRule {
            name: one_line(&rule.name),
            pattern: pattern::compile(&rule.pattern)
                .map_err(|complaint| (".pattern", complaint))?,
            reason: rule.reason.as_str().into(),
            advice: rule.advice.as_deref().map(one_line),
            runbook: rule.runbook.clone(),
        },
    })
}

fn ignore(ignore: &spec::Ignore) -> Result<Ignore, Complaint> {
    ignore.reason.as_deref().map(check_reason).transpose()?;
    let until = ignore
        .until
        .as_deref()
        .map(str::parse)
        .transpose()
        .map_err(|_| {
            (
                ".until",
                "must be an RFC 3339 time, such as 2030-01-31T09:00:00Z".to_owned(),
            )
        })?;
    Ok(Ignore {
        symptom: ignore.symptom.as_deref().map(symptom).transpose()?,
        reason: ignore.reason.as_deref().map(Into::into),
        container: ignore.container.clone(),
        until,
    })
}

fn symptom(name: &str) -> Result<Symptom, Complaint> {
    serde_json::from_value(name.into())
        .map_err(|_| (".symptom", "must be a symptom, such as NotReady".to_owned()))
}

fn route(notify: &spec::Notify) -> Result<Route, Complaint> {
    let complaint = "must be the name of a receiver, such as shop-team";
    require(is_a_name(&notify.receiver), ".receiver", complaint)?;
    let reasons = notify
        .reasons
        .iter()
        .map(|it| check_reason(it).map(|()| it.as_str().into()));
    let symptoms = notify.symptoms.iter().map(|it| symptom(it));
    Ok(Route {
        receiver: notify.receiver.clone(),
        reasons: Result::from_iter(reasons).map_err(|(_, it)| (".reasons", it))?,
        symptoms: Result::from_iter(symptoms).map_err(|(_, it)| (".symptoms", it))?,
    })
}

#[derive(Default)]
struct Checker {
    problems: Vec<Problem>,
}

impl Checker {
    fn report(&mut self, field: &str, complaint: String) {
        self.problems.push(Problem {
            field: field.to_owned(),
            complaint,
        });
    }

    fn time<const MIN: i64>(
        &mut self,
        field: &str,
        given: &DurationText<MIN>,
        usual: DurationText<MIN>,
    ) -> SignedDuration {
        given.parse().unwrap_or_else(|complaint| {
            self.report(field, complaint);
            usual.parse().unwrap_or_default()
        })
    }

    fn list<T, U>(
        &mut self,
        field: &str,
        entries: &[T],
        most: usize,
        compile: impl Fn(&T) -> Result<U, Complaint>,
    ) -> Vec<U> {
        if entries.len() > most {
            self.report(field, format!("has more than {most} entries"));
        }
        let mut compiled = Vec::new();
        for (position, entry) in entries.iter().take(most).enumerate() {
            match compile(entry) {
                Ok(entry) => compiled.push(entry),
                Err((part, complaint)) => {
                    self.report(&format!("{field}[{position}]{part}"), complaint);
                }
            }
        }
        compiled
    }
}
