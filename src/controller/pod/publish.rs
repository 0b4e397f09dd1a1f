//! Writes a pod's findings to its annotations and Events: only the difference, if any.

use k8s_openapi::api::core::v1::ObjectReference;
use tokio::time::Instant;

use super::{Reconcile, is_provisional};
use crate::{
    api::{Annotations, EvidenceLevel, Finding, Symptom, annotations::WRITER},
    controller::{
        case::PodState,
        context::{Outcome, earliest},
        installs::Access,
    },
    diagnose::crash,
    model::Role,
    sinks::{annotations, events::EventToEmit},
};

impl Reconcile<'_> {
    /// Returns when a write may next be due.
    pub(super) async fn publish(&self, case: &mut PodState, queued_at: Instant) -> Outcome {
        // A pod on its way out keeps what it shows; a write would only add to a rollout's load.
        let is_terminating = self.pod().is_terminating() && case.findings.is_empty();
        if self.context.settings.dry_run || self.tracked.is_gone || is_terminating {
            case.owes_recovered = false;
            return Ok(None);
        }
        let findings: Vec<_> = (case.findings.iter())
            .filter(|finding| !self.policy.ignores(finding, self.now))
            .map(|finding| self.policy.disclose(finding, EvidenceLevel::Everywhere))
            .collect();
        // A webhook that refuses the patch must not cost the Event too.
        let annotated = self.annotate(case, &findings, queued_at).await;
        let told = self.emit(case, &findings).await;
        Ok(earliest([annotated?, told?]))
    }

    /// Returns when to look again at annotations that are another install's.
    async fn annotate(
        &self,
        case: &mut PodState,
        findings: &[Finding],
        queued_at: Instant,
    ) -> Outcome {
        let context = self.context;
        let wanted = Annotations::showing(if self.policy.writes.annotations {
            findings
        } else {
            &[]
        });
        let wanted = wanted.written_by(&context.events.install);
        let shown = case.annotations(self.pod());
        let disclosure = self.disclosure();
        let is_same_policy = case
            .disclosure
            .as_ref()
            .is_none_or(|known| *known == disclosure);
        let would_do = |other: &Annotations| {
            other.say_the_same(&wanted)
                || is_same_policy && annotations::can_stay(other, &wanted, &self.policy)
        };
        if would_do(&shown) {
            context.set_refused(self.key, None);
            case.disclosure = Some(disclosure);
            return Ok(None);
        }
        let refused = context.memory.lock().refused.get(self.key).cloned();
        let is_same_fault = |refused| annotations::can_stay(refused, &wanted, &self.policy);
        if (refused.as_ref()).is_some_and(|refused| would_do(refused) || is_same_fault(refused)) {
            return Ok(None);
        }
        let access = context.access(&self.key.namespace, shown.get(WRITER));
        if access != Access::Write {
            return Ok(access.recheck_at());
        }

        let (namespace, pod) = (&*self.key.namespace, &*self.key.name);
        let version = match annotations::write(&context.client, &self.pod().metadata, &wanted).await
        {
            Err(error) if annotations::is_confined(&error) => {
                context.set_refused(self.key, Some(wanted));
                (context.metrics.health.errors.with_label_values(&["pods"])).inc();
                context.warn_rarely("confinement", || {
                    format!(
                        "cannot annotate {namespace}/{pod}: mutating admission changes more of the \
                         pod, which the confinement refuses; Events and reports are still written. \
                         Have the webhook skip the operator's ServiceAccount"
                    )
                });
                return Ok(None);
            }
            written => written.map_err(|error| context.failed("patch", "pods", &error))?,
        };
        if let Some(first) = findings.first().filter(|_| !wanted.is_empty()) {
            let latency = queued_at.elapsed().as_secs_f64();
            context.metrics.health.diagnosis_seconds.observe(latency);
            tracing::info!(namespace, pod, reason = first.reason.as_str(), "annotated");
        }
        context.set_refused(self.key, None);
        case.patched = version.map(|version| (version, wanted));
        case.disclosure = Some(disclosure);
        Ok(None)
    }

    async fn emit(&self, case: &mut PodState, findings: &[Finding]) -> Outcome {
        if !self.policy.writes.events {
            case.owes_recovered = false;
            return Ok(None);
        }
        let mut next = None;
        // An Event can't be corrected, so a reason that may still change waits.
        let firm: Vec<_> = findings
            .iter()
            .filter(|finding| !is_provisional(finding, case))
            .collect();
        for finding in firm {
            let container = finding.container.as_deref();
            let termination = self
                .pod()
                .terminations()
                .find(|termination| Some(termination.name()) == container);
            let died = termination
                .filter(|_| finding.is_about_an_ending())
                .and_then(|termination| termination.time());
            let mut notice = EventToEmit::of(finding, died.or(finding.since).unwrap_or_default());
            notice.redaction = finding
                .quotes_log()
                .then(|| self.policy.redaction_revision.clone());
            notice.was_reported = case.inherited.iter().any(|known| known.same_fault(finding));
            next = earliest([next, self.send(case, container, &notice).await?]);
            case.owes_recovered |= finding.symptom != Some(Symptom::Waiting);
        }
        case.inherited = Vec::new();

        let status = &self.pod().status;
        let is_up = ["Running", "Succeeded"].contains(&status.phase.as_str())
            && status
                .containers()
                .all(|container| container.state.waiting.is_none());
        if case.owes_recovered && case.findings.is_empty() && is_up {
            self.send(case, None, &EventToEmit::recovered(self.now))
                .await?;
            case.owes_recovered = false;
        }
        case.owes_recovered &= status.phase != "Failed";
        Ok(next)
    }

    async fn send(
        &self,
        case: &mut PodState,
        container: Option<&str>,
        notice: &EventToEmit,
    ) -> Outcome {
        let pod = self.pod();
        let container = pod
            .containers()
            .find(|(_, found, _)| Some(found.name.as_str()) == container);
        let subject = ObjectReference {
            api_version: Some("v1".to_owned()),
            kind: Some("Pod".to_owned()),
            namespace: Some(pod.namespace().to_owned()),
            name: Some(pod.name().to_owned()),
            uid: Some(pod.event_uid().to_owned()),
            field_path: container.map(|(role, container, _)| {
                let list = if role == Role::Regular {
                    "containers"
                } else {
                    "initContainers"
                };
                format!("spec.{list}{{{}}}", container.name)
            }),
            resource_version: None,
        };
        let told = case
            .events
            .emit(&self.context.events, &subject, notice, self.now)
            .await;
        told.map_err(|error| {
            self.context
                .failed("create and patch", "events.events.k8s.io", &error)
        })
    }
}
