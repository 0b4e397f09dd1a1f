//! The tool `classify_log`.

use anyhow::Context;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Args, Failure, Tool,
    answer::{Cause, NOTICE, few, fitting},
};
use crate::{
    cli::classify::{Circumstances, classify},
    policy::Policy,
    source::saved_log::{self, Choice},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ClassifyLog {
    /// The text of the log, of which the end matters, or of a log store's export. Not a path.
    log: String,
    /// The container's exit code, which makes the answer surer.
    exit_code: Option<i32>,
    /// The container's image, whose name shows which product wrote the log.
    image: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    notice: &'static str,
    /// One, unless the log mixes pods or containers. The surest cause first.
    findings: Vec<Found>,
    /// Findings that didn't fit. Send one container's log for them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Found {
    #[serde(flatten)]
    cause: Cause,
    /// The pods or containers that have it, where several are mixed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sources: Vec<String>,
}

impl Tool for ClassifyLog {
    const NAME: &str = "classify_log";
    const DESCRIPTION: &str = "Names the error that ended a process, from its log, and passes over \
        errors that it survived. Needs no cluster. For a pod in the cluster, use explain instead.";
    const ASKS_THE_CLUSTER: bool = false;
    type Answer = Answer;

    fn call(self, server: &Args) -> Result<Answer, Failure> {
        let log = saved_log::read(&mut self.log.as_bytes(), Choice::default());
        let log = log.context("cannot read the log").map_err(Failure::Input)?;
        let given = Circumstances {
            exit_code: self.exit_code,
            image: self.image,
            ..Circumstances::default()
        };
        let policy = Policy::default();
        let (all, notes) = classify(log, &given, &policy);
        let found = all.into_iter().map(|it| Found {
            cause: Cause::of(&it.finding, &policy, server),
            sources: few(it.sources),
        });
        let (findings, left_out) = fitting(found, |it| {
            format!("{}: {}", it.sources.join(", "), it.cause.reason)
        });
        Ok(Answer {
            notice: NOTICE,
            findings,
            left_out,
            notes,
        })
    }
}
