//! Applies planned writes to the cluster.

use std::sync::Arc;

use jiff::Timestamp;
use kube::Client;

use super::{
    annotations::{self, AnnotationPatch},
    events::{self, EventWrite, Series},
    installs::Access,
    notify::record,
    policy_status,
    reports::{self, ReportWrite},
    roll_call::{Identity, RollCalls},
    warnings::{Failed, Warnings},
};
use crate::api::{CrashPolicyStatus, CrashReport, notification::NotificationRecord};

const EVENTS: &str = "events.events.k8s.io";

#[derive(Debug)]
pub enum Write {
    Annotations(Box<AnnotationPatch>),
    Event(Box<EventWrite>),
    DeleteEvent {
        name: String,
        writer: Option<String>,
    },
    Report(Box<ReportWrite>),
    PolicyStatus {
        name: String,
        status: Box<CrashPolicyStatus>,
    },
    NotificationRecord(Box<NotificationRecord>),
    /// The answers and questions that are due to other installs.
    RollCall,
}

/// What became of a write.
#[derive(Debug)]
pub enum Written {
    /// There is no more to know: its object may be gone, or this is a dry run.
    Done,
    /// Its object is another install's. Plan again then.
    Deferred(Timestamp),
    /// The confinement refused it, and would again.
    Refused,
    PodVersion(String),
    Series(Series),
    /// The report as it now stands.
    Report(Option<Box<CrashReport>>),
}

impl Written {
    pub fn series(self) -> Option<Series> {
        match self {
            Self::Series(series) => Some(series),
            _ => None,
        }
    }
}

impl Write {
    /// The install that wrote what this changes.
    fn owner(&self) -> Option<&str> {
        match self {
            Self::Annotations(patch) => patch.owner.as_deref(),
            Self::DeleteEvent { writer, .. } => writer.as_deref(),
            Self::Report(write) => write.owner.as_deref(),
            Self::PolicyStatus { status, .. } => status.writer.as_deref(),
            Self::Event(_) | Self::NotificationRecord(_) | Self::RollCall => None,
        }
    }

    /// As RBAC names them.
    fn verb_and_resource(&self) -> (&'static str, &'static str) {
        match self {
            Self::Annotations(_) => ("patch", "pods"),
            Self::Event(_) | Self::RollCall => ("create and patch", EVENTS),
            Self::DeleteEvent { .. } => ("delete", EVENTS),
            Self::Report(_) => ("update and delete", reports::RESOURCE),
            Self::NotificationRecord(_) => ("create and patch", record::RESOURCE),
            Self::PolicyStatus { .. } => ("patch", "crashpolicies.crashlens.dev/status"),
        }
    }
}

pub struct Writer {
    /// `None` in a dry run.
    client: Option<Client>,
    pub warnings: Arc<Warnings>,
    pub identity: Identity,
    pub roll_calls: RollCalls,
}

impl Writer {
    pub fn new(client: Client, dry_run: bool, identity: Identity, warnings: Arc<Warnings>) -> Self {
        Self {
            client: (!dry_run).then_some(client),
            warnings,
            identity,
            roll_calls: RollCalls::default(),
        }
    }

    pub fn is_dry_run(&self) -> bool {
        self.client.is_none()
    }

    pub async fn apply(&self, namespace: &str, write: &Write) -> Result<Written, Failed> {
        let Some(client) = &self.client else {
            return Ok(Written::Done);
        };
        let other = write.owner().filter(|it| *it != self.identity.install);
        let access = other.map_or(Access::Write, |it| self.roll_calls.access(namespace, it));
        if other.is_some() || matches!(write, Write::RollCall) {
            let sent = self.roll_calls.send(client, namespace, &self.identity);
            (sent.await).map_err(|error| self.warnings.failed("create", EVENTS, &error))?;
        }
        let (verb, resource) = write.verb_and_resource();
        match self.send(client, namespace, write, access).await {
            Err(error) if annotations::is_confined(&error) => {
                self.warnings.count(resource);
                self.warnings.warn("confinement", || {
                    format!(
                        "cannot annotate a pod in {namespace}: mutating admission changes more of \
                         the pod, which the confinement refuses; Events and reports are still \
                         written. Have the webhook skip the operator's ServiceAccount"
                    )
                });
                Ok(Written::Refused)
            }
            sent => sent.map_err(|error| self.warnings.failed(verb, resource, &error)),
        }
    }

    async fn send(
        &self,
        client: &Client,
        namespace: &str,
        write: &Write,
        access: Access,
    ) -> kube::Result<Written> {
        let install = self.identity.install.as_str();
        let report = |report: Option<CrashReport>| Written::Report(report.map(Box::new));
        Ok(match (write, access) {
            // Both installs count into one report, whose text stays its writer's.
            (Write::Report(write), Access::Leave(_)) if write.has_crashes() => {
                report(write.send(client, namespace, None).await?)
            }
            (_, Access::Wait(until) | Access::Leave(until)) => Written::Deferred(until),
            (Write::Report(write), _) => {
                report(write.send(client, namespace, Some(install)).await?)
            }
            (Write::Annotations(patch), _) => {
                let version = patch.send(client, install).await?;
                version.map_or(Written::Done, Written::PodVersion)
            }
            (Write::Event(write), _) => {
                Written::Series(write.send(client, namespace, &self.identity).await?)
            }
            (Write::DeleteEvent { name, .. }, _) => {
                events::delete(client, namespace, name).await?;
                Written::Done
            }
            (Write::PolicyStatus { name, status }, _) => {
                policy_status::send(client, namespace, name, status, install).await?;
                Written::Done
            }
            (Write::NotificationRecord(wanted), _) => {
                record::save(client, namespace, wanted).await?;
                Written::Done
            }
            (Write::RollCall, _) => Written::Done,
        })
    }
}
