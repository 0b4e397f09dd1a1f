//! Decides whether a pod's annotations still say what they should, and rewrites them.

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::Pod;
use kube::{
    Api, Client,
    api::{ObjectMeta, Patch},
    core::PartialObjectMeta,
};
use serde_json::{Map, json};

use super::{
    Disclosed,
    request::{is_conflict, patch_params, send},
};
use crate::{
    api::{
        Annotations, EvidenceLevel, Finding,
        annotations::{KEYS, WRITER},
    },
    diagnose::stored,
    model,
    policy::{DisclosureRevision, Policy},
};

/// The message of the admission policy that confines the operator.
pub const CONFINEMENT: &str = "crashlens may change only crashlens.dev/ annotations";

const ROOT_OUTLASTS_LEADER: SignedDuration = SignedDuration::from_secs(30);

/// Whether our own confinement refused a patch. Mutating admission runs first and under our
/// username, so what it changes in the pod counts as our doing, and would at every retry.
pub fn is_confined(error: &kube::Error) -> bool {
    matches!(error, kube::Error::Api(status) if status.message.contains(CONFINEMENT))
}

#[derive(Debug)]
pub struct AnnotationPatch {
    pod: ObjectMeta,
    wanted: Annotations,
    disclosure: DisclosureRevision,
    /// The install that wrote those it replaces.
    pub(super) owner: Option<String>,
}

impl AnnotationPatch {
    pub fn annotations(&self) -> &Annotations {
        &self.wanted
    }

    pub(super) async fn send(
        &self,
        client: &Client,
        install: &str,
    ) -> kube::Result<Option<String>> {
        write(client, &self.pod, &self.wanted.clone().written_by(install)).await
    }
}

/// What the pod itself doesn't tell of its annotations.
#[derive(Debug, Default)]
pub struct AnnotationState {
    /// Our last patch, until the watch has caught up with it.
    patched: Option<Box<(String, Annotations)>>,
    /// The policy's settings for log text when they were last found right.
    disclosure: Option<DisclosureRevision>,
    /// What the confinement refused, which is not tried again.
    refused: Option<Box<Annotations>>,
    /// A new leader needs a while to find again the root that an earlier one wrote.
    pub keeps_root_until: Option<Timestamp>,
}

impl AnnotationState {
    pub fn plan(
        &mut self,
        pod: &model::Pod,
        findings: &Disclosed,
        policy: &Policy,
        now: Timestamp,
    ) -> Option<AnnotationPatch> {
        let wanted = match policy.writes.annotations {
            true => Annotations::showing(findings.findings()),
            false => Annotations::default(),
        };
        let seen = pod.metadata.resource_version.as_deref().unwrap_or_default();
        // Resource versions of one kind compare as numbers of any length.
        (self.patched).take_if(|ours| (seen.len(), seen) >= (ours.0.len(), ours.0.as_str()));
        let patched = self.patched.as_ref().map(|ours| ours.1.clone());
        let shown = patched.unwrap_or_else(|| pod.annotations());

        let disclosure = policy.disclosure_revision();
        let is_same_policy = self.disclosure.as_ref().is_none_or(|it| *it == disclosure);
        let has_root = || (shown.findings().iter().flatten()).any(|it| it.caused_by.is_some());
        if self.disclosure.is_none() && self.keeps_root_until.is_none() && has_root() {
            self.keeps_root_until = Some(model::after(now, ROOT_OUTLASTS_LEADER));
        }
        let keeps_root = self.keeps_root_until.is_some_and(|until| now < until);
        let can_stay =
            |shown: &Annotations, wanted, policy| can_stay(shown, wanted, policy, keeps_root);
        if shown.say_the_same(&wanted) || is_same_policy && can_stay(&shown, &wanted, policy) {
            (self.refused, self.disclosure) = (None, Some(disclosure));
            return None;
        }
        let is_alike = |it: &Annotations| it.say_the_same(&wanted) || can_stay(it, &wanted, policy);
        (!self.refused.as_deref().is_some_and(is_alike)).then(|| AnnotationPatch {
            pod: ObjectMeta {
                namespace: pod.metadata.namespace.clone(),
                name: pod.metadata.name.clone(),
                uid: pod.metadata.uid.clone(),
                ..ObjectMeta::default()
            },
            owner: shown.get(WRITER).map(str::to_owned),
            wanted,
            disclosure,
        })
    }

    pub fn confirm(&mut self, patch: AnnotationPatch, version: String) {
        self.patched = Some((version, patch.wanted).into());
        (self.refused, self.disclosure) = (None, Some(patch.disclosure));
    }

    pub fn refuse(&mut self, patch: AnnotationPatch) {
        self.refused = Some(patch.wanted.into());
    }

    pub fn is_refused(&self) -> bool {
        self.refused.is_some()
    }
}

/// Whether `shown` can stay although `wanted` is what would be written now. A restart, a new
/// timestamp in the evidence or a drifting figure is not worth a write.
fn can_stay(shown: &Annotations, wanted: &Annotations, policy: &Policy, keeps_root: bool) -> bool {
    let (Some(shown), Some(wanted)) = (shown.findings(), wanted.findings()) else {
        return false;
    };
    let can_stay = |(shown, wanted): (&Finding, &Finding)| {
        // What was written under a looser policy may hold log text anywhere.
        let is_withheld = policy.evidence < EvidenceLevel::Everywhere && wanted.evidence.is_empty();
        let allowed = stored::checked(shown.clone(), policy);
        let allowed = policy.disclose(&allowed, EvidenceLevel::Everywhere);
        let is_root_awaited = keeps_root && shown.caused_by.is_some() && wanted.caused_by.is_none();
        shown.same_fault(wanted)
            // An Event or a log that came late has more to say.
            && shown.confidence >= wanted.confidence
            && (is_root_awaited
                || (&shown.caused_by, &shown.change) == (&wanted.caused_by, &wanted.change))
            && (shown.symptom, &shown.runbook) == (wanted.symptom, &wanted.runbook)
            && (!is_withheld || shown.evidence.is_empty() && shown.frame.is_none())
            && (&shown.evidence, &shown.frame) == (&allowed.evidence, &allowed.frame)
            && [&wanted.summary, &allowed.summary].contains(&&shown.summary)
            && shown.target
                == allowed
                    .target
                    .filter(|_| wanted.target.is_some())
                    .or(wanted.target.clone())
    };
    shown.len() == wanted.len() && shown.iter().zip(&wanted).all(can_stay)
}

/// For `crashlens cleanup`. Returns whether the pod was still there.
pub async fn remove(client: &Client, pod: &ObjectMeta) -> kube::Result<bool> {
    Ok(write(client, pod, &Annotations::default()).await?.is_some())
}

/// Returns the pod's new resource version, or `None` if the pod is gone.
async fn write(
    client: &Client,
    pod: &ObjectMeta,
    wanted: &Annotations,
) -> kube::Result<Option<String>> {
    let values: Map<_, _> = KEYS
        .into_iter()
        .map(|key| (key.to_owned(), json!(wanted.get(key))))
        .collect();
    // The UID makes the server refuse the patch if another pod has taken the name.
    let patch = Patch::Merge(json!({"metadata": {"uid": pod.uid, "annotations": values}}));
    let namespace = pod.namespace.as_deref().unwrap_or_default();
    let pods = Api::<PartialObjectMeta<Pod>>::namespaced(client.clone(), namespace);
    let name = pod.name.as_deref().unwrap_or_default();
    match send(pods.patch(name, &patch_params(), &patch)).await {
        Ok(patched) => Ok(patched.and_then(|pod| pod.metadata.resource_version)),
        Err(error) if is_conflict(&error) && error.to_string().contains("UID") => Ok(None),
        Err(error) => Err(error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::{Confidence, Reason, Symptom};

    fn finding() -> Finding {
        Finding {
            symptom: Some(Symptom::CrashLoop),
            evidence: vec!["disk full for /acme".into()],
            summary_without_log: Some("No space".into()),
            ..Finding::new(
                Reason::DiskFull,
                "No space in /data".into(),
                "",
                "f1".into(),
            )
        }
    }

    fn stays(spec: serde_json::Value, edit: impl Fn(&mut Finding)) -> bool {
        let policy = Policy::from_json(spec);
        let mut wanted = finding();
        edit(&mut wanted);
        let wanted = Annotations::showing(&[policy.disclose(&wanted, EvidenceLevel::Everywhere)]);
        can_stay(&Annotations::showing(&[finding()]), &wanted, &policy, false)
    }

    #[test]
    fn new_wording_of_the_same_fault_is_not_written() {
        assert!(stays(json!({}), |finding| {
            finding.evidence = vec!["12:05 disk full".into()];
            finding.summary.push('!');
        }));
    }

    #[test]
    fn a_new_symptom_or_fault_is_written() {
        assert!(!stays(json!({}), |finding| finding.symptom =
            Some(Symptom::Restarting)));
        assert!(!stays(json!({}), |finding| finding.fingerprint = "f2".into()));
    }

    #[test]
    fn firmer_evidence_is_written_and_its_expiry_is_not() {
        let [firm, vague] = [Confidence::High, Confidence::Medium].map(|confidence| {
            Annotations::showing(&[Finding {
                confidence,
                ..finding()
            }])
        });
        assert!(!can_stay(&vague, &firm, &Policy::default(), false));
        assert!(can_stay(&firm, &vague, &Policy::default(), false));
    }

    #[test]
    fn text_that_the_allow_list_does_not_pass_is_rewritten() {
        let policy = Policy::default();
        let wanted = Annotations::showing(&[finding()]);
        let edits: [fn(&mut Finding); 2] = [
            |it| it.summary += " for 'hunter two'",
            |it| it.evidence.push("written by Ann Lee".into()),
        ];
        for edit in edits {
            let mut shown = finding();
            edit(&mut shown);
            assert!(!can_stay(
                &Annotations::showing(&[shown]),
                &wanted,
                &policy,
                false
            ));
        }
    }

    #[test]
    fn text_that_the_policy_no_longer_allows_is_rewritten() {
        assert!(!stays(json!({"report": {"evidence": "Reports"}}), |_| {}));
        assert!(!stays(json!({"redact": ["acme"]}), |_| {}));
    }
}
