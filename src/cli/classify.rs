//! `crashlens classify`: one log in, one finding out.

use std::{
    cmp::Reverse,
    fs::File,
    io::{self, IsTerminal},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::{Failure, output::Format, policy_file};
use crate::{
    api::{Finding, Frame, Reason},
    logs::{self, Explanation},
    policy::Policy,
    source::saved_log::{self, Choice, Order, SavedLog},
};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  kubectl logs --previous --timestamps web-0 | crashlens classify --exit-code 1"
)]
pub struct Args {
    /// The log or a log store's export, gzipped or not, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    #[command(flatten)]
    circumstances: Circumstances,
    /// A CrashPolicy whose rules and redact patterns apply
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Of an export's pods and containers, only those whose NAMESPACE/POD/CONTAINER contains this
    #[arg(long, value_name = "TEXT")]
    source: Option<String>,
    /// The order of an export whose times don't show it [default: the store's usual one]
    #[arg(long, value_enum)]
    order: Option<Order>,
    /// Output format
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t)]
    output: Format,
}

/// What is known besides the log.
#[derive(clap::Args, Default)]
#[group(skip)]
pub struct Circumstances {
    /// The container's exit code. With 0, 137 or 143 an error must be fatal or, with 0, the last word
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub exit_code: Option<i32>,
    /// The container's image, whose name shows which product's rules apply
    #[arg(long, value_name = "NAME")]
    pub image: Option<String>,
    /// The container's name, for rules that name one. It also chooses among an export's containers
    #[arg(short, long, value_name = "NAME")]
    pub container: Option<String>,
    /// Also list each error in the log, the rule that matched it, and why it won or lost
    #[arg(long)]
    pub explain: bool,
}

/// A finding, and the pods or containers of an export that have it.
#[derive(Serialize)]
pub struct Classified {
    #[serde(flatten)]
    pub finding: Finding,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<Explanation>,
}

#[derive(Serialize)]
struct Output<'a> {
    #[serde(flatten)]
    first: Option<&'a Classified>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    others: &'a [Classified],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    let policy = args.policy.as_deref().map(policy_file::load).transpose();
    let policy = policy.map_err(Failure::Input)?.unwrap_or_default();
    let choice = Choice {
        source: args.source.as_deref(),
        order: args.order,
    };
    let log = read(&args.file, choice).map_err(Failure::Input)?;
    let (all, notes) = classify(log, &args.circumstances, &policy);
    let output = Output {
        first: all.first(),
        others: all.get(1..).unwrap_or_default(),
        notes: &notes,
    };
    args.output.print(&output, |_| {
        let notes = notes.iter().map(|note| format!("{:13}{note}\n", "Note:"));
        let blocks = all.iter().map(|it| {
            let explained = it.explanation.as_ref().map(explanation_text);
            text(it) + &explained.unwrap_or_default()
        });
        Vec::from_iter(notes.chain(blocks)).join("\n")
    })?;
    Ok(ExitCode::SUCCESS)
}

/// One finding for each fault, the surest cause first, and notes on how the log was read.
pub fn classify(
    log: SavedLog,
    given: &Circumstances,
    policy: &Policy,
) -> (Vec<Classified>, Vec<String>) {
    let (mut sources, mut notes) = (log.sources, log.notes);
    let is_chosen = |(name, _): &(String, _)| name.rsplit('/').next() == given.container.as_deref();
    if sources.iter().any(is_chosen) {
        sources.retain(is_chosen);
    }
    let count = sources.len();
    if count > 1 {
        let shared = given.exit_code.is_some() || given.image.is_some();
        let remark = if shared {
            ", all with the given exit code and image"
        } else {
            ""
        };
        notes.push(format!(
            "The file mixes {count} pods or containers, which are read apart{remark}"
        ));
    }
    let mut all: Vec<Classified> = Vec::new();
    for (name, text) in sources {
        let mut one = classify_one(&text, given, policy);
        let is_named = count > 1 && !name.is_empty();
        one.sources
            .extend(is_named.then(|| policy.redactor.clean(&name)));
        match all
            .iter_mut()
            .find(|it| it.finding.same_fault(&one.finding))
        {
            Some(same) => same.sources.append(&mut one.sources),
            None => all.push(one),
        }
    }
    all.sort_by_key(|it| {
        (
            it.finding.reason == Reason::Unknown,
            Reverse(it.finding.confidence),
        )
    });
    if !log.strays.is_empty() {
        let mut rest = classify_one(&log.strays, given, policy);
        if rest.finding.reason == Reason::Unknown {
            notes.push("Some lines are no records of the export, and show no cause".to_owned());
        } else {
            rest.sources
                .push("lines that are no records of the export".to_owned());
            all.insert(
                all.partition_point(|it| it.finding.reason != Reason::Unknown),
                rest,
            );
        }
    }
    (all, notes)
}

fn classify_one(log: &[u8], given: &Circumstances, policy: &Policy) -> Classified {
    let options = logs::Options {
        image: given.image.as_deref(),
        exit_code: given.exit_code,
        ended_at: None,
        rules: &policy.rules_for(given.container.as_deref()),
        redactor: &policy.redactor,
    };
    let (classification, mut explanation) = if given.explain {
        let (classification, explanation) = logs::classify_and_explain(log, &options);
        (classification, Some(explanation))
    } else {
        (logs::classify(log, &options), None)
    };
    let mut finding = classification.finding;
    if !policy.quotes_logs() {
        finding = finding.without_log();
        let candidates = explanation.iter_mut().flat_map(|it| &mut it.candidates);
        candidates.for_each(|candidate| candidate.text = None);
    }
    finding.container.clone_from(&given.container);
    Classified {
        finding,
        sources: Vec::new(),
        explanation,
    }
}

fn read(path: &Path, choice: Choice) -> Result<SavedLog> {
    if path != "-" {
        let log = File::open(path).map_err(Into::into);
        let log = log.and_then(|mut file| saved_log::read(&mut file, choice));
        return log.with_context(|| format!("cannot read the log {}", path.display()));
    }
    let mut stdin = io::stdin().lock();
    ensure!(
        !stdin.is_terminal(),
        "no log given: name a file, or pipe in `kubectl logs --previous POD`"
    );
    saved_log::read(&mut stdin, choice).context("cannot read the log from standard input")
}

fn text(
    Classified {
        finding, sources, ..
    }: &Classified,
) -> String {
    let fields = [
        ("Source:", Some(sources.join("\n"))),
        ("Reason:", Some(finding.reason.to_string())),
        ("Summary:", Some(finding.summary.clone())),
        ("Confidence:", Some(format!("{:?}", finding.confidence))),
        ("Evidence:", Some(finding.evidence.join("\n"))),
        ("Frame:", finding.frame.as_ref().map(frame)),
        ("Advice:", Some(finding.advice.clone())),
        ("Runbook:", finding.runbook.clone()),
        ("Fingerprint:", Some(finding.fingerprint.clone())),
    ];
    let mut text = String::new();
    for (mut label, value) in fields {
        for line in value.unwrap_or_default().lines() {
            text += &format!("{:13}{line}\n", std::mem::take(&mut label));
        }
    }
    text
}

fn explanation_text(explanation: &Explanation) -> String {
    let mut text = String::new();
    if !explanation.products.is_empty() {
        text += &format!("{:13}{}\n", "Products:", explanation.products.join(", "));
    }
    if explanation.late_lines > 0 {
        let count = explanation.late_lines;
        text += &format!(
            "{:13}{count} set aside as printed before the last error\n",
            "Late lines:"
        );
    }
    if explanation.candidates.is_empty() {
        text += "\nNo line near the end reads as an error.\n";
    }
    for candidate in &explanation.candidates {
        let line = candidate
            .text
            .as_deref()
            .unwrap_or("(withheld by the policy)");
        let rule = match (candidate.rule, candidate.rank) {
            (Some(rule), Some(rank)) => format!("rule {rule} ({rank:?})"),
            (Some(rule), None) => format!("rule {rule}"),
            (None, _) => "no built-in rule".to_owned(),
        };
        let outcome = if candidate.won { "Won" } else { "Lost" };
        text += &format!(
            "\n{line}\n  {:?}, {rule}\n  {outcome}: {}\n",
            candidate.severity, candidate.why
        );
    }
    text
}

fn frame(frame: &Frame) -> String {
    let line = frame
        .line
        .map(|line| format!(":{line}"))
        .unwrap_or_default();
    match &frame.file {
        Some(file) if *file == frame.function => format!("{file}{line}"),
        Some(file) => format!("{} ({file}{line})", frame.function),
        None => frame.function.clone(),
    }
}
