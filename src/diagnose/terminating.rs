//! Why a pod is still there past its grace period.
//!
//! The kubelet stops the containers, waits for the volumes to unmount, and only then deletes the
//! pod with a grace period of 0 (`SyncTerminatingPod`, `SyncTerminatedPod`). After that only
//! finalizers keep it.

use super::{
    Diagnosis, PodView,
    pending::{
        Draft,
        words::{gist, list},
    },
};
use crate::{
    api::{Confidence, Finding, Reason, Symptom},
    model::{Pod, after},
    policy::Policy,
};

const JOB_TRACKING: &str = "batch.kubernetes.io/job-tracking";
const JOB_ADVICE: &str = "The Job controller removes this finalizer once it has counted the pod: check kube-controller-manager, and any webhook that refuses its patch. Removing it by hand frees the pod, but the Job may miscount it.";
const NODE_ADVICE: &str = "Bring the node back, or delete it once you know that it is off. A forced deletion doesn't stop the pod: if the node is only cut off, it runs on beside its replacement, with the same volumes and identity.";
const UNKNOWN_ADVICE: &str = "Read the kubelet's log on the node. A forced deletion only hides the pod: its processes and mounts may stay.";
const DESCRIBED_ADVICE: &str = "Look for finalizers with kubectl get pod -o yaml, or give that to explain -f. If there are none, read the kubelet's log on the node.";
const UNSEEN_NODES: &str = "nodes: a node's condition was not checked";

pub fn diagnose(
    view: &PodView<'_>,
    policy: &Policy,
    now: jiff::Timestamp,
    diagnosis: &mut Diagnosis,
) {
    let pod = view.pod;
    // The garbage collector is about to finish with a removed node's own pods.
    let is_collected = pod.belongs_to_node()
        && pod
            .status
            .disruption()
            .is_some_and(|it| it.reason == "DeletionByPodGC");
    let Some(deadline) = pod
        .metadata
        .deletion_timestamp
        .as_ref()
        .filter(|_| !is_collected)
    else {
        return;
    };
    // The kubelet's own deletion moves the deadline back to when the first was asked for.
    let stops = pod
        .status
        .containers()
        .filter_map(|it| it.state.terminated.as_ref()?.finished_at);
    let since = stops.fold(deadline.0, Ord::max);
    if !diagnosis.is_before(now, after(since, policy.terminating_after)) {
        let cause = cause(view, policy);
        if pod.spec.node_name.is_some() && !sees_node(view) && *cause.reason() == Reason::Unknown {
            diagnosis.incomplete.push(UNSEEN_NODES.to_owned());
        }
        diagnosis.findings.push(Finding {
            symptom: Some(Symptom::Terminating),
            since: Some(since),
            ..cause.finish(policy)
        });
    }
}

fn cause(view: &PodView<'_>, policy: &Policy) -> Draft {
    let (pod, cluster) = (view.pod, &view.cluster);
    let finalizers = pod.metadata.finalizers.as_deref().unwrap_or_default();
    let is_released = pod.metadata.deletion_grace_period_seconds == Some(0);
    if !finalizers.is_empty() && (is_released || pod.spec.node_name.is_none()) {
        return held_by(finalizers);
    }
    let node = pod.spec.node_name.as_deref().unwrap_or("its node");
    let lost = || {
        let summary =
            format!("Can't end: {node} has stopped reporting, and so can't confirm that it has");
        (Draft::new(Reason::NodeLost, summary, &["terminating"]).advise(NODE_ADVICE))
            .about("Node", node)
    };
    if pod.spec.node_name.is_some() && cluster.node_is_lost(node) {
        return lost();
    }
    // A kubelet that had come back would have told of stopping the containers.
    let last_word = (view.events.iter())
        .rfind(|it| ["NodeNotReady", "Killing", "FailedKillPod"].contains(&&*it.reason));
    if let Some(event) = last_word.filter(|it| it.reason == "NodeNotReady")
        && !(sees_node(view) || pod.is_ready() || pod.status.is_final())
    {
        return lost().quote(&event.message).at_most(Confidence::Medium);
    }
    if let Some(failure) = view.events.iter().rfind(|it| it.reason == "FailedKillPod") {
        let summary = format!(
            "The kubelet of {node} can't stop it: {}",
            gist(&failure.message, policy)
        );
        return Draft::new(Reason::KillFailed, summary, &[]).quote(&failure.message);
    }
    // Every pod of a Job has this one until it has ended.
    if finalizers.iter().any(|name| name != JOB_TRACKING) {
        return held_by(finalizers).at_most(Confidence::Medium);
    }
    // A finalizer and a volume that won't unmount look alike there.
    if pod.spec.is_described && pod.status.is_final() {
        let summary = "It was deleted and has ended, but is still there. kubectl describe doesn't \
                       show whether a finalizer or its kubelet keeps it";
        let draft = Draft::new(Reason::Unknown, summary, &["terminating"]);
        return draft.advise(DESCRIBED_ADVICE).at_most(Confidence::Low);
    }
    let running = pod
        .status
        .containers()
        .filter(|it| it.state.running.is_some());
    let running = list(running.map(|status| &status.name));
    // A node that can't be seen may be the lost one.
    let guess = match sees_node(view) {
        true if running.is_empty() => unmounting(pod, node),
        true => {
            let summary =
                format!("Container {running} still runs on {node}, though SIGKILL was due");
            Some(Draft::new(Reason::KillFailed, summary, &[]))
        }
        false => None,
    };
    let unknown = || {
        let summary =
            format!("The kubelet of {node} has not finished with it, and no Event says why");
        let draft = Draft::new(Reason::Unknown, summary, &["terminating"]);
        draft.advise(UNKNOWN_ADVICE).at_most(Confidence::Low)
    };
    guess.unwrap_or_else(unknown).at_most(Confidence::Medium)
}

fn sees_node(view: &PodView<'_>) -> bool {
    view.cluster.nodes.is_some() || view.cluster.node.is_some()
}

fn held_by(finalizers: &[String]) -> Draft {
    let summary = format!("Kept by the finalizer {}", list(finalizers));
    let first = finalizers.first().map_or("", String::as_str);
    let draft = Draft::new(Reason::FinalizerPending, summary, &[first]).about("Finalizer", first);
    draft.advise(if finalizers == [JOB_TRACKING] {
        JOB_ADVICE
    } else {
        ""
    })
}

/// The kubelet tells of a failed unmount only in its own log.
fn unmounting(pod: &Pod, node: &str) -> Option<Draft> {
    let claimed: Vec<_> = pod.claims().map(|(volume, _)| &volume.name).collect();
    let own = pod.spec.volumes.iter().map(|volume| &volume.name);
    let (volumes, confidence) = match claimed.is_empty() {
        false => (claimed, Confidence::Medium),
        true => (
            own.filter(|name| !name.starts_with("kube-api-access"))
                .collect(),
            Confidence::Low,
        ),
    };
    let which = if volumes.len() > 1 {
        "one of the volumes"
    } else {
        "volume"
    };
    let summary = format!(
        "Its containers have stopped, but the kubelet of {node} has not released {which} {}",
        list(&volumes)
    );
    (!volumes.is_empty())
        .then(|| Draft::new(Reason::VolumeUnmountFailed, summary, &[]).at_most(confidence))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::{
        cache::{Cache, Kind},
        diagnose::{self, crash::History},
        model::{
            Node,
            testing::{ago, event, now, pod},
        },
    };

    /// A pod whose grace period of an hour ended so long ago, on a node that is `ready`.
    fn stuck(
        overdue: i64,
        ready: &str,
        edit: impl Fn(&mut Value),
        kubelet_says: &str,
    ) -> Option<Finding> {
        let mut object = json!({
            "metadata": {"deletionTimestamp": ago(overdue), "deletionGracePeriodSeconds": 3600},
            "spec": {"nodeName": "a", "containers": [{"name": "app"}]},
            "status": {"phase": "Running", "containerStatuses": [{"name": "app", "state": {"running": {}}}]},
        });
        edit(&mut object);
        let (mut cache, pod, history) = (Cache::default(), pod(object), History::default());
        if !ready.is_empty() {
            let node = json!({"metadata": {"name": "a"}, "status": {"conditions": [{"type": "Ready", "status": ready}]}});
            Node::apply(
                serde_json::from_value(node).unwrap(),
                &mut cache,
                &mut Vec::new(),
            );
            cache.end_list::<Node>(&|_, _| true, &mut Vec::new());
        }
        let (mut view, failure) = (
            PodView::of(&cache, &pod, &[], &history),
            event("FailedKillPod", kubelet_says, 5),
        );
        view.events
            .extend((!kubelet_says.is_empty()).then_some(&failure));
        diagnose::diagnose(&view, &Policy::default(), now())
            .findings
            .pop()
    }

    fn stopped(pod: &mut Value, seconds_ago: i64) {
        let ended = json!({"terminated": {"exitCode": 143, "finishedAt": ago(seconds_ago)}});
        pod["status"]["containerStatuses"][0]["state"] = ended;
    }

    fn finalized(pod: &mut Value, name: &str, grace: i64) {
        pod["metadata"]["finalizers"] = json!([name]);
        pod["metadata"]["deletionGracePeriodSeconds"] = json!(grace);
    }

    #[test]
    fn a_long_grace_period_is_no_fault() {
        assert_eq!(stuck(-1000, "True", |_| {}, ""), None);
        assert_eq!(stuck(299, "Unknown", |_| {}, ""), None);
        let just_ended = |pod: &mut Value| {
            stopped(pod, 1);
            finalized(pod, JOB_TRACKING, 0);
        };
        assert_eq!(stuck(3000, "True", just_ended, ""), None);
    }

    #[test]
    fn the_causes_are_told_apart() {
        type Edit = fn(&mut Value);
        let with_claim: Edit = |pod| {
            stopped(pod, 900);
            pod["spec"]["volumes"] =
                json!([{"name": "data", "persistentVolumeClaim": {"claimName": "c"}}]);
        };
        let cases: [(&str, Edit, &str, Reason, &str); 8] = [
            (
                "Unknown",
                |it| finalized(it, "a.example/b", 0),
                "",
                Reason::FinalizerPending,
                "a.example/b",
            ),
            (
                "Unknown",
                |it| finalized(it, "a.example/b", 30),
                "",
                Reason::NodeLost,
                "stopped reporting",
            ),
            (
                "True",
                |it| finalized(it, JOB_TRACKING, 30),
                "",
                Reason::KillFailed,
                "app still runs",
            ),
            (
                "True",
                with_claim,
                "error killing pod: no network",
                Reason::KillFailed,
                "no network",
            ),
            (
                "True",
                with_claim,
                "",
                Reason::VolumeUnmountFailed,
                "volume data",
            ),
            (
                "True",
                |it| stopped(it, 900),
                "",
                Reason::Unknown,
                "no Event says why",
            ),
            ("", with_claim, "", Reason::Unknown, "no Event says why"),
            ("", |_| {}, "", Reason::Unknown, "no Event says why"),
        ];
        for (ready, edit, kubelet_says, reason, words) in cases {
            let finding = stuck(300, ready, edit, kubelet_says).unwrap();
            assert_eq!(
                (finding.symptom, &finding.reason),
                (Some(Symptom::Terminating), &reason)
            );
            assert!(finding.summary.contains(words), "{}", finding.summary);
        }
    }
}
