//! `crashlens test-receiver`

use std::{path::PathBuf, process::ExitCode};

use anyhow::anyhow;

use super::{Failure, block_on, output};
use crate::{
    diagnose::pending::words::list_of,
    sinks::notify::{Message, MessageKind, deliver},
    source::receivers::Receivers,
};

#[derive(clap::Args)]
pub struct Args {
    /// The receiver to send it to; without one, the file is only checked
    name: Option<String>,

    /// The receivers file; the default is where the operator's pod has it
    #[arg(
        long,
        value_name = "FILE",
        default_value = "/etc/crashlens-receivers/receivers.yaml"
    )]
    receivers: PathBuf,
}

pub fn run(args: &Args) -> Result<ExitCode, Failure> {
    let receivers = Receivers::read(&args.receivers).map_err(Failure::Input)?;
    let known = match receivers.all.is_empty() {
        true => "no receiver".to_owned(),
        false => list_of(20, receivers.all.iter().map(|it| &it.name)),
    };
    let Some(name) = &args.name else {
        output::print(&format!(
            "The file is good, and has {known}. Nothing was sent."
        ))?;
        return Ok(ExitCode::SUCCESS);
    };
    let unknown = || Failure::Input(anyhow!("there is no such receiver; the file has {known}"));
    let receiver = receivers.get(name).ok_or_else(unknown)?;
    let message = Message {
        kind: MessageKind::Test,
        incidents: Vec::new(),
    };
    block_on(async {
        let delivered = deliver(receiver, &receivers.cluster, &message).await;
        delivered.map_err(|it| Failure::Cluster(anyhow!("cannot notify {name}: {}", it.why)))
    })?;
    output::print(&format!("{name} accepted a test message."))?;
    Ok(ExitCode::SUCCESS)
}
