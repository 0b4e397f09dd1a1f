//! The answer's words, for a person at a terminal.

use std::collections::{BTreeMap, BTreeSet};

use anstyle::{AnsiColor, Style};
use textwrap::{Options, WordSplitter};

use super::cause::Cause;
use crate::{
    api::{Confidence, Reason, Symptom},
    cache::Name,
    diagnose::pending::words::{abridge, age, count, list, list_of},
    logs::Redactor,
    query::Overview,
};

const WIDTH: usize = 80;
/// The longest built-in reason, and a space.
const REASON_WIDTH: usize = 26;
const MAX_WORKLOADS: usize = 6;
const MAX_GAPS: usize = 4;

/// How much is said about a cause.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    Line,
    Summary,
    Full,
}

pub struct Page {
    pub lines: Vec<String>,
    has_colour: bool,
}

impl Page {
    pub fn new(has_colour: bool) -> Self {
        Self {
            lines: Vec::new(),
            has_colour,
        }
    }

    pub fn cause(&mut self, cause: &Cause<'_>, depth: Depth, overview: &Overview) {
        if depth == Depth::Line {
            return self.line(cause);
        }
        self.headline(cause, overview);
        self.paragraph("  ", &affected(cause, overview));
        let incident = cause.incident;
        self.paragraph("  Cause:    ", &incident.summary);
        self.items("  Changed:  ", &incident.describe_change(overview.now));
        if cause.has_dependants && !cause.is_inferred
            || incident.affected.iter().any(|it| it.via.len() > 1)
        {
            self.paragraph("  Affects:  ", &incident.describe_affected(MAX_WORKLOADS));
        }
        let undo = incident.change.iter().flat_map(|it| &it.undo);
        // Unwrapped, for copying.
        let labels = std::iter::once("  Undo:     ").chain(std::iter::repeat("            "));
        self.lines.extend(
            labels
                .zip(undo)
                .map(|(label, line)| format!("{label}{line}")),
        );
        if depth == Depth::Full {
            self.details(cause);
        }
        self.lines.push(String::new());
    }

    /// What "all is well" rests on.
    pub fn checked(&mut self, overview: &Overview) {
        let coverage = &overview.coverage;
        if overview.pods_seen + coverage.workloads + coverage.services.unwrap_or(0) == 0 {
            return;
        }
        let mut parts = vec![
            count(overview.pods_seen, "pod"),
            count(coverage.workloads, "workload"),
        ];
        parts.extend(coverage.services.map(|number| count(number, "Service")));
        let remark = match (coverage.services, coverage.idle_services) {
            (None, _) => "; no Service was seen".to_owned(),
            (_, 0) => String::new(),
            (_, idle) => format!(" ({idle} without pods)"),
        };
        self.paragraph("Checked:  ", &format!("{}{remark}.", list(parts)));
    }

    pub fn recovered(&mut self, containers: usize) {
        if containers > 0 {
            let text = format!(
                "{} that restarted and recovered. Name a pod or workload to see why.",
                count(containers, "container")
            );
            self.paragraph("Left out: ", &text);
        }
    }

    pub fn gaps(&mut self, gaps: &[String]) {
        let more = gaps.len().checked_sub(MAX_GAPS).filter(|more| *more > 0);
        let more = more.map(|more| format!("{more} more, which -o yaml lists"));
        self.items("Not seen: ", gaps.iter().take(MAX_GAPS).chain(&more));
    }

    fn style(&self, cause: &Cause<'_>) -> Style {
        let colour = match cause.finding.symptom {
            _ if !self.has_colour => return Style::new(),
            _ if cause.is_past => AnsiColor::Yellow,
            Some(Symptom::Waiting) => AnsiColor::Cyan,
            _ => AnsiColor::Red,
        };
        colour.on_default().bold()
    }

    /// `ImageNotFound   shop: Deployment/api and 2 more`
    fn line(&mut self, cause: &Cause<'_>) {
        let Some(first) = cause.members.first() else {
            return;
        };
        let workloads: BTreeSet<_> = cause.members.iter().map(|it| &it.object.workload).collect();
        let (root, others) = match cause.has_dependants {
            true => (
                cause.incident.root.to_string(),
                cause.incident.affected.len(),
            ),
            false => (first.object.workload.to_string(), workloads.len() - 1),
        };
        let mut whom = format!("{}: {root}", first.key.namespace);
        if others > 0 {
            whom += &format!(" and {others} more");
        }
        let reason = format!("{} ", plain(cause.incident.reason.as_str()));
        let whom = abridge(&plain(&whom), WIDTH - REASON_WIDTH);
        let style = self.style(cause);
        self.lines
            .push(format!("{style}{reason:REASON_WIDTH$}{style:#}{whom}"));
    }

    fn headline(&mut self, cause: &Cause<'_>, overview: &Overview) {
        let finding = cause.finding;
        let pods: BTreeSet<_> = cause.members.iter().map(|it| &it.key.name).collect();
        let pods = count(pods.len(), "pod");
        let since = cause
            .members
            .iter()
            .filter_map(|it| it.finding().since)
            .min();
        let age = since.map(|since| age(overview.now.duration_since(since)));
        let lasting = age
            .as_ref()
            .map(|age| format!(" for {age}"))
            .unwrap_or_default();
        let past = age.map(|age| format!(" {age} ago")).unwrap_or_default();
        let state = match finding.symptom.unwrap_or(Symptom::Crashed) {
            _ if cause.has_dependants => plain(&cause.incident.describe_reach()),
            _ if finding.reason == Reason::ScheduleMissed => format!("runs missed{lasting}"),
            Symptom::Pending if !has_pods(cause) => format!("pods missing{lasting}"),
            Symptom::Crashed if !has_pods(cause) => format!("Job failed{past}"),
            Symptom::Disrupted if finding.recovered => format!("{pods} disrupted{past}, recovered"),
            _ if finding.recovered => format!("{pods} crashed{past}, recovered"),
            _ if cause.is_past => format!("{pods} crashed{past}, running again"),
            Symptom::Disrupted => format!("{pods} disrupted{past}"),
            Symptom::CrashLoop => format!("{pods} in a crash loop"),
            Symptom::Restarting => format!("{pods} restarting often"),
            Symptom::Crashed => format!("{pods} crashed{past}"),
            Symptom::Pending => format!("{pods} Pending{lasting}"),
            Symptom::Waiting => format!("{pods} waiting by design{lasting}"),
            Symptom::NotReady => format!("{pods} not Ready{lasting}"),
            Symptom::Terminating => format!("{pods} Terminating{lasting}"),
            Symptom::Unreachable if finding.container.is_some() => {
                "a variable leads nowhere".into()
            }
            Symptom::Unreachable => format!("unreachable{lasting}"),
        };
        let style = self.style(cause);
        let doubt = match cause.incident.confidence {
            Confidence::High => "",
            Confidence::Medium => " (medium confidence)",
            Confidence::Low => " (low confidence)",
        };
        self.lines.push(format!(
            "{style}{}{style:#}: {state}{doubt}",
            plain(cause.incident.reason.as_str())
        ));
    }

    fn details(&mut self, cause: &Cause<'_>) {
        let finding = cause.finding;
        let sign = cause
            .is_inferred
            .then(|| format!("{}: {}", finding.reason, finding.summary));
        self.items("  Evidence: ", sign.iter().chain(&finding.evidence));
        self.items(
            "  Advice:   ",
            Some(&cause.incident.advice).filter(|advice| !advice.is_empty()),
        );
        self.items("  Runbook:  ", &finding.runbook);
    }

    /// Each item starts a line; the label stands before the first.
    fn items<'a>(&mut self, label: &str, items: impl IntoIterator<Item = &'a String>) {
        let blank = " ".repeat(label.len());
        let items: Vec<_> = items.into_iter().collect();
        let bullet = if items.len() > 1 { "- " } else { "" };
        for (position, item) in items.into_iter().enumerate() {
            self.paragraph(
                &format!("{}{bullet}", if position == 0 { label } else { &blank }),
                item,
            );
        }
    }

    pub fn paragraph(&mut self, label: &str, text: &str) {
        let indent = " ".repeat(label.len());
        // Names have hyphens, and should stay whole for copying.
        let options = Options::new(WIDTH).word_splitter(WordSplitter::NoHyphenation);
        let options = options.initial_indent(label).subsequent_indent(&indent);
        self.lines.extend(
            textwrap::wrap(&plain(text), options)
                .into_iter()
                .map(String::from),
        );
    }
}

fn has_pods(cause: &Cause<'_>) -> bool {
    cause.members.iter().any(|it| it.key.is_pod())
}

/// A dump's names, and an annotation's advice, can hold anything.
fn plain(text: &str) -> String {
    Redactor::default().clean(text)
}

/// `shop: Deployment/api (12 pods) -> claim data (Pending) -> class gp3`
fn affected(cause: &Cause<'_>, overview: &Overview) -> String {
    let mut pods_by_workload = BTreeMap::<_, BTreeSet<_>>::new();
    for member in &cause.members {
        pods_by_workload
            .entry((&member.key.namespace, &member.object.workload))
            .or_default()
            .insert(&member.key.name);
    }
    let namespace = cause.members.first().map_or("", |it| &it.key.namespace);
    let has_pods = has_pods(cause);
    let is_alone = pods_by_workload.len() == 1;
    let workloads = pods_by_workload
        .iter()
        .map(|((own, workload), pods)| match pods.first() {
            _ if ***own != *namespace => format!("{workload} in {own}"),
            Some(pod) if has_pods && pods.len() == 1 && ***pod == *workload.name => {
                workload.to_string()
            }
            _ if has_pods && is_alone => format!("{workload} ({})", list(pods)),
            _ if has_pods => format!("{workload} ({})", pods.len()),
            _ => workload.to_string(),
        });
    let mut text = format!("{namespace}: {}", list_of(MAX_WORKLOADS, workloads));
    text.extend(
        cause
            .finding
            .container
            .iter()
            .map(|container| format!(", container {container}")),
    );

    let claims: BTreeSet<_> = cause
        .members
        .iter()
        .filter_map(|it| it.finding().claim.as_ref())
        .collect();
    if let Some(first) = claims.first() {
        text += &format!(" -> claim {}", list(&claims));
        if let Some((phase, class)) = overview.claims.get(&Name::new(namespace, first)) {
            text += &format!(" ({phase})");
            let class = class.iter().filter(|class| !class.is_empty());
            text.extend(class.map(|class| format!(" -> class {class}")));
        }
    }
    text
}

pub fn all_is_well(overview: &Overview) -> String {
    let Overview {
        place,
        pods_seen,
        pods_starting,
        ..
    } = overview;
    let seen = count(*pods_seen, "pod");
    match (pods_seen, pods_starting) {
        (0, _) => format!("No pods to look at{place}."),
        (_, 0) => format!("Nothing is crashing or stuck among {seen}{place}."),
        _ => format!("No fault found among {seen}{place}; {pods_starting} still starting."),
    }
}
