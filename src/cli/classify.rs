//! `crashlens classify`: one log in, one finding out.

use std::{
    fs::File,
    io::{self, ErrorKind, IsTerminal, Read},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::{Failure, output::Format, policy_file};
use crate::{
    api::{Finding, Frame},
    logs::{self, Explanation, Tail},
    source::dump,
};

/// How much of a log's end is kept. docs/logs.md states it.
const TAIL_BYTES: usize = 1024 * 1024;
const READ_BYTES: usize = 64 * 1024;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  kubectl logs --previous --timestamps web-0 | crashlens classify --exit-code 1"
)]
pub struct Args {
    /// The log, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// The container's exit code. With 0, 137 or 143 an error must be fatal or, with 0, the last word
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    exit_code: Option<i32>,
    /// The container's image, whose name shows which product's rules apply
    #[arg(long, value_name = "NAME")]
    image: Option<String>,
    /// Also list each error in the log, the rule that matched it, and why it won or lost
    #[arg(long)]
    explain: bool,
    /// A CrashPolicy whose rules and redact patterns apply
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// The container's name, for rules that name one
    #[arg(short, long, value_name = "NAME")]
    container: Option<String>,
    /// Output format
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t)]
    output: Format,
}

#[derive(Serialize)]
struct Output {
    #[serde(flatten)]
    finding: Finding,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<Explanation>,
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    let policy = args.policy.as_deref().map(policy_file::load).transpose();
    let policy = policy.map_err(Failure::Input)?.unwrap_or_default();
    let log = read(&args.file).map_err(Failure::Input)?;
    let options = logs::Options {
        image: args.image.as_deref(),
        exit_code: args.exit_code,
        ended_at: None,
        rules: &policy.rules_for(args.container.as_deref()),
        redactor: &policy.redactor,
    };
    let (classification, mut explanation) = if args.explain {
        let (classification, explanation) = logs::classify_and_explain(&log, &options);
        (classification, Some(explanation))
    } else {
        (logs::classify(&log, &options), None)
    };
    let mut finding = classification.finding;
    if !policy.quotes_logs() {
        finding = finding.without_log();
        let candidates = explanation.iter_mut().flat_map(|it| &mut it.candidates);
        candidates.for_each(|candidate| candidate.text = None);
    }
    finding.container = args.container;
    args.output.print(
        &Output {
            finding,
            explanation,
        },
        |output| {
            let explained = output.explanation.as_ref().map(explanation_text);
            text(&output.finding) + &explained.unwrap_or_default()
        },
    )?;
    Ok(ExitCode::SUCCESS)
}

fn read(path: &Path) -> Result<Vec<u8>> {
    if path != "-" {
        let log = File::open(path).and_then(tail);
        return log.with_context(|| format!("cannot read the log {}", path.display()));
    }
    let stdin = io::stdin().lock();
    ensure!(
        !stdin.is_terminal(),
        "no log given: name a file, or pipe in `kubectl logs --previous POD`"
    );
    tail(stdin).context("cannot read the log from standard input")
}

fn tail(source: impl Read) -> io::Result<Vec<u8>> {
    let mut source = dump::as_utf8(source);
    let mut tail = Tail::new(TAIL_BYTES);
    let mut chunk = vec![0; READ_BYTES];
    loop {
        match source.read(&mut chunk) {
            Ok(0) => return Ok(tail.finish()),
            Ok(count) => tail.push(&chunk[..count]),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}

fn text(finding: &Finding) -> String {
    let fields = [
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
