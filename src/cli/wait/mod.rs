//! `crashlens wait`: a deploy gate that fails early, and says why.

mod lines;
mod markdown;
mod report;

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
    process::ExitCode,
    time::Duration,
};

use anyhow::anyhow;
use clap::ValueEnum;
use jiff::SignedDuration;
use lines::Lines;

use super::{Failure, block_on, kubeconfig::Connection, output, selector};
use crate::{
    api::{DurationText, Selector},
    query::{
        self,
        wait::{self, Listener, Manifests, Named, Outcome, Settings, Targets, Verdict},
    },
};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubectl apply -f app.yaml && crashlens wait -f app.yaml
  crashlens wait deploy/api sts/db -n shop --timeout 5m
  crashlens wait -l app.kubernetes.io/instance=shop -o markdown

Exits with 0 when all are rolled out, 3 as soon as one can't succeed, and 4 at the timeout.")]
pub struct Args {
    /// Deployments, StatefulSets, DaemonSets, Jobs or pods [default: all in the namespace]
    #[arg(value_name = "KIND/NAME", value_parser = Named::parse)]
    targets: Vec<Named>,
    /// Wait for the workloads with these labels
    #[arg(short = 'l', long, value_parser = selector::parse)]
    selector: Option<Selector>,
    /// Wait for the workloads in these manifests: a file, a folder, or - for standard input
    #[arg(short, long, value_name = "FILE|DIR|-")]
    filename: Vec<PathBuf>,
    /// Read the folders within a folder too
    #[arg(short = 'R', long, requires = "filename")]
    recursive: bool,
    /// The namespace, where a manifest names none [default: the context's]
    #[arg(short, long, value_name = "NS", value_parser = query::namespace)]
    namespace: Option<String>,
    /// How long to wait in all
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = duration::<1>)]
    timeout: SignedDuration,
    /// How long a workload must stay rolled out, with no restart
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = duration::<0>)]
    stable: SignedDuration,
    #[command(flatten)]
    connection: Connection,
    /// Output format. Progress goes to standard error
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t)]
    output: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Markdown,
}

fn duration<const MIN_SECONDS: i64>(text: &str) -> Result<SignedDuration, String> {
    // Go needs no unit for zero.
    DurationText::<MIN_SECONDS>::from(if text == "0" { "0s" } else { text }).parse()
}

pub fn run(args: &Args) -> Result<ExitCode, Failure> {
    if args.filename.iter().any(|path| path == "-") && io::stdin().is_terminal() {
        let error = anyhow!("no manifests given: name a file, or pipe them in");
        return Err(Failure::Input(error));
    }
    let manifests = Manifests::read(&args.filename, args.recursive).map_err(Failure::Input)?;
    let outcome = block_on(follow(args, manifests))?;
    output::print(&match args.output {
        Format::Text => report::text(&outcome),
        Format::Json => report::json(&outcome).map_err(|error| Failure::Input(error.into()))?,
        Format::Markdown => markdown::render(&outcome),
    })?;
    Ok(ExitCode::from(match outcome.verdict {
        Verdict::Succeeded => 0,
        Verdict::Failed => 3,
        Verdict::TimedOut => 4,
    }))
}

async fn follow(args: &Args, manifests: Manifests) -> Result<Outcome, Failure> {
    let client = args.connection.connect().await?;
    let namespace = args.namespace.as_deref();
    let targets = Targets::new(
        namespace.unwrap_or(client.default_namespace()),
        &[&args.targets[..], &manifests.workloads].concat(),
        args.selector.clone(),
    );
    let settings = Settings {
        timeout: args.timeout.unsigned_abs(),
        stable: args.stable,
    };
    let mut lines = Lines::start(&manifests.skipped);
    if args.timeout <= args.stable {
        let text = "--timeout is no longer than --stable, so only what completes can succeed";
        lines.notice(text, Duration::ZERO);
    }
    // The kubeconfig is read again, and its login run again.
    let reconnect = async || args.connection.connect().await.ok();
    let outcome = wait::wait(client, reconnect, targets, &settings, &mut lines).await;
    outcome.map_err(|error| match error {
        query::Error::Question(error) => Failure::Input(error),
        query::Error::Cluster(error) => Failure::Cluster(error),
    })
}
