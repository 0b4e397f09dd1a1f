//! `crashlens classify`: one log in, one finding out.

use std::{
    fs::File,
    io::{self, ErrorKind, IsTerminal, Read},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};

use super::{Failure, output::Format, policy_file};
use crate::{
    api::{Finding, Frame},
    logs::{self, Tail},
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

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    let policy = args.policy.as_deref().map(policy_file::load).transpose();
    let policy = policy.map_err(Failure::Input)?.unwrap_or_default();
    let log = read(&args.file).map_err(Failure::Input)?;
    let context = logs::Context {
        exit_code: args.exit_code,
        ended_at: None,
        rules: &policy.rules_for(args.container.as_deref()),
        redactor: &policy.redactor,
    };
    let mut finding = logs::classify(&log, &context).finding;
    if !policy.quotes_logs() {
        finding = finding.without_log();
    }
    finding.container = args.container;
    args.output.print(&finding, text)?;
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
