//! `crashlens explain`: the operator's diagnosis on demand, from a cluster or a dump.

mod cause;
mod layout;
mod text;

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::anyhow;
use layout::Screen;

use super::{
    Failure, block_on, kubeconfig::Connection, output::Format, policy_file, progress::Progress,
    selector,
};
use crate::{
    api::{EvidenceLevel, Selector},
    query::{self, Answer, GivenLog, ObjectName, Question},
};

const EXIT_ON_FINDINGS: u8 = 3;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  crashlens explain -n shop
  crashlens explain deploy/api
  kubectl get all,events,pvc,pv,sc,nodes -A -o json | crashlens explain -f -
  crashlens explain -f describe.txt --log app.log
  crashlens explain -f support-bundle.tar.gz")]
pub struct Args {
    /// A pod, a workload such as deploy/api, or a Service. Without one, all of them
    #[arg(value_name = "POD|KIND/NAME", num_args = 0..=2)]
    target: Vec<String>,
    /// The namespace [default: the context's; for a dump, all]
    #[arg(short, long, value_name = "NS", value_parser = query::namespace)]
    namespace: Option<String>,
    /// Look in every namespace
    #[arg(short = 'A', long)]
    all_namespaces: bool,
    /// Only pods with these labels, as in kubectl
    #[arg(short = 'l', long, value_parser = selector::parse)]
    selector: Option<Selector>,
    /// Read saved output of kubectl get or describe instead of a cluster: a file, a folder, a
    /// .tar.gz, .tar or .zip bundle, or - for standard input
    #[arg(short, long, value_name = "FILE|DIR|-", conflicts_with_all = ["context", "kubeconfig"])]
    filename: Vec<PathBuf>,
    /// With -f: the log of the failing container. If there are several, say whose it is
    #[arg(long, value_name = "[POD[/CONTAINER]=]FILE", requires = "filename")]
    log: Vec<GivenLog>,
    /// A CrashPolicy whose rules, redact patterns and ignores apply, in place of the cluster's.
    /// The cluster's redact patterns still do
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    #[command(flatten)]
    connection: Connection,
    /// Exit with 3 on any finding that isn't recovered, waiting by design or ScaledToZero
    #[arg(long)]
    exit_status: bool,
    /// Output format
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t)]
    output: Format,
}

pub fn run(args: &Args) -> Result<ExitCode, Failure> {
    let policy = args.policy.as_deref().map(policy_file::compile);
    let question = Question {
        // As in kubectl, -A outranks -n.
        namespace: args.namespace.clone().filter(|_| !args.all_namespaces),
        targets: Vec::from_iter(ObjectName::parse(&args.target).map_err(Failure::Input)?),
        pods: None,
        evidence: EvidenceLevel::Reports,
        selector: args.selector.clone().unwrap_or_default(),
        policy: policy.transpose().map_err(Failure::Input)?,
    };
    let answer = if args.filename.is_empty() {
        block_on(ask_cluster(args, question))?
    } else {
        ask_dump(args, &question).map_err(Failure::Input)?
    };
    args.output.print(&answer, render)?;
    let fails = args.exit_status && answer.has_trouble();
    Ok(if fails {
        ExitCode::from(EXIT_ON_FINDINGS)
    } else {
        ExitCode::SUCCESS
    })
}

pub fn render(answer: &Answer) -> String {
    layout::render(answer, &Screen::of_stdout())
}

fn ask_dump(args: &Args, question: &Question) -> anyhow::Result<Answer> {
    let paths = (args.filename.iter()).chain(args.log.iter().map(|log| &log.path));
    let piped = paths.filter(|path| *path == "-").count();
    anyhow::ensure!(piped <= 1, "standard input can be read only once");
    if piped == 1 && io::stdin().is_terminal() {
        return Err(anyhow!(
            "no dump given: name a file, or pipe in `kubectl get all,events -o json`"
        ));
    }
    let progress = Progress::start();
    let show = |megabytes| progress.show(&format!("Reading the dump ({megabytes} MB so far)"));
    query::ask_dump(&args.filename, &args.log, question, &show)
}

async fn ask_cluster(args: &Args, mut question: Question) -> Result<Answer, Failure> {
    let client = args.connection.connect().await?;
    if !args.all_namespaces {
        (question.namespace).get_or_insert_with(|| client.default_namespace().to_owned());
    }
    let progress = Progress::start();
    let answer = query::ask_cluster(&client, &question, &|step| progress.show(step)).await;
    answer.map_err(|error| match error {
        query::Error::Question(error) => Failure::Input(error),
        query::Error::Cluster(error) => Failure::Cluster(error),
    })
}
