//! What "rolled out" means, and which pods are judged.

use super::{super::status::Status, *};

fn status_of(kind: &str, more: Value) -> String {
    let mut objects = awaiting(&[&format!("{kind}/api")], None);
    list(
        &mut objects,
        &[controller(kind, "api", more), replica_set("api", "new")],
    );
    match objects.observed().unwrap().remove(0).status {
        Status::Rolling(what) | Status::Failed(what) => what,
        other => format!("{other:?}"),
    }
}

#[track_caller]
fn check(kind: &str, done: Value, cases: &[(Value, &str)]) {
    for (change, expected) in cases {
        let found = status_of(kind, merged(done.clone(), change.clone()));
        assert_eq!(found, *expected, "{change}");
    }
}

const UNSEEN: &str = "its controller hasn't seen the latest spec";

#[test]
#[rustfmt::skip]
fn a_deployment_is_rolled_out_when_kubectl_says_so() {
    let late = json!([{"type": "Progressing", "status": "False", "reason": "ProgressDeadlineExceeded"}]);
    let done = json!({"spec": {"replicas": 2}, "status": {"replicas": 2, "updatedReplicas": 2, "availableReplicas": 2}});
    check("Deployment", done, &[
        (json!({}), "RolledOut"),
        (json!({"metadata": {"generation": 3}}), UNSEEN),
        (json!({"status": {"observedGeneration": null}}), UNSEEN),
        (json!({"status": {"updatedReplicas": 1}}), "1 of 2 pods updated"),
        (json!({"status": {"replicas": 3}}), "1 old pod to go"),
        (json!({"status": {"availableReplicas": 1, "readyReplicas": 2}}), "1 of 2 pods available"),
        (json!({"spec": {"paused": true}}), "RolledOut"),
        (json!({"spec": {"paused": true}, "status": {"updatedReplicas": 0}}), "it is paused; 0 of 2 pods updated"),
        (json!({"spec": {"replicas": 0}, "status": {"replicas": 0, "updatedReplicas": 0, "availableReplicas": 0}}), "RolledOut"),
        (json!({"status": {"conditions": late}}), "Stalled"),
        (json!({"metadata": {"generation": 3}, "status": {"conditions": late}}), UNSEEN),
        (json!({"spec": {"template": template("newer")}, "status": {"conditions": late}}), "its new ReplicaSet hasn't been made"),
        (json!({"metadata": {"deletionTimestamp": "2026-03-14T12:00:00Z"}}), "Missing"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_stateful_set_follows_its_partition_and_its_strategy() {
    let done = json!({
        "spec": {"replicas": 3, "updateStrategy": {"type": "RollingUpdate", "rollingUpdate": {"partition": 0}}},
        "status": {"replicas": 3, "readyReplicas": 3, "updatedReplicas": 3, "currentRevision": "a", "updateRevision": "b"},
    });
    let with = |strategy: Value, status: Value| json!({"spec": {"updateStrategy": strategy}, "status": status});
    let partition = |at: u32| json!({"rollingUpdate": {"partition": at}});
    check("StatefulSet", done, &[
        (json!({}), "RolledOut"),
        (json!({"metadata": {"generation": 3}}), UNSEEN),
        (json!({"status": {"readyReplicas": 2}}), "2 of 3 pods Ready"),
        (json!({"status": {"updatedReplicas": 2}}), "2 of 3 pods updated"),
        (json!({"spec": {"replicas": 0}}), "3 old pods to go"),
        (with(partition(2), json!({"updatedReplicas": 1})), "RolledOut"),
        (with(partition(2), json!({"updatedReplicas": 0})), "0 of 1 pod updated"),
        (with(partition(9), json!({"updatedReplicas": 0})), "RolledOut"),
        (with(json!({"rollingUpdate": null}), json!({})), "its update is ending"),
        (with(json!({"rollingUpdate": null}), json!({"currentRevision": "b"})), "RolledOut"),
        (with(json!({"type": "OnDelete"}), json!({"updatedReplicas": 0})), "RolledOut"),
        (with(json!({"type": "OnDelete"}), json!({"readyReplicas": 1})), "1 of 3 pods Ready"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_daemon_set_needs_an_available_new_pod_on_each_node() {
    let done = json!({"status": {"desiredNumberScheduled": 2, "updatedNumberScheduled": 2, "numberReady": 2, "numberAvailable": 2}});
    check("DaemonSet", done, &[
        (json!({}), "RolledOut"),
        (json!({"metadata": {"generation": 3}}), UNSEEN),
        (json!({"status": {"updatedNumberScheduled": 1}}), "1 of 2 pods updated"),
        (json!({"status": {"numberAvailable": 1}}), "1 of 2 pods available"),
        (json!({"spec": {"updateStrategy": {"type": "OnDelete"}}, "status": {"updatedNumberScheduled": 0}}), "RolledOut"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_job_must_be_complete() {
    let with = |kind: &str, status: &str| json!({"status": {"conditions": [{"type": kind, "status": status, "reason": "DeadlineExceeded"}]}});
    let open = "1 pod active, 0 succeeded, 2 failed";
    check("Job", json!({"status": {"observedGeneration": null, "active": 1, "failed": 2}}), &[
        (json!({}), open),
        (with("Complete", "True"), "Complete"),
        (with("SuccessCriteriaMet", "True"), open),
        (with("Failed", "False"), open),
        (with("Failed", "True"), "the Job has failed: DeadlineExceeded"),
        (with("FailureTarget", "True"), "the Job has failed: DeadlineExceeded"),
        (json!({"spec": {"suspend": true}}), "it is suspended"),
    ]);
}

fn new_pods(target: &str, cluster: &[Value]) -> Vec<String> {
    let mut objects = awaiting(&[target], None);
    list(&mut objects, cluster);
    let observed = objects.observed().unwrap().remove(0);
    Vec::from_iter(observed.new_pods.iter().map(|it| it.name().to_owned()))
}

#[test]
fn a_deployments_new_pods_are_those_of_the_replica_set_with_its_template() {
    let of = |set| Some(("ReplicaSet", set));
    let deleted = json!({"metadata": {"deletionTimestamp": "2026-03-14T12:00:00Z"}});
    let mut cluster = vec![
        controller("Deployment", "api", json!({})),
        replica_set("api", "old"),
        replica_set("twin", "new"),
        pod("old", of("api-old"), json!({})),
        pod("twin", of("twin-new"), json!({})),
        pod("bare", None, json!({})),
    ];
    assert_eq!(new_pods("deploy/api", &cluster), [""; 0]);
    cluster.extend([
        replica_set("api", "new"),
        pod("new", of("api-new"), json!({})),
        pod("leaving", of("api-new"), deleted),
        pod(
            "evicted",
            of("api-new"),
            json!({"status": {"phase": "Failed"}}),
        ),
    ]);
    assert_eq!(new_pods("deploy/api", &cluster), ["new"]);
}

#[test]
fn the_new_pods_of_sets_are_known_by_their_labels() {
    let pods = |kind, key: &str| {
        ["1", "2"].map(|it| {
            pod(
                it,
                Some((kind, "api")),
                json!({"metadata": {"labels": {key: it}}}),
            )
        })
    };
    let set = |generation: u32| {
        let more =
            json!({"metadata": {"generation": generation}, "status": {"updateRevision": "2"}});
        let own = [controller("StatefulSet", "api", more)];
        [&own[..], &pods("StatefulSet", "controller-revision-hash")].concat()
    };
    assert_eq!(new_pods("sts/api", &set(2)), ["2"]);
    assert_eq!(new_pods("sts/api", &set(3)), [""; 0]);

    let more =
        json!({"metadata": {"annotations": {"deprecated.daemonset.template.generation": "2"}}});
    let own = [controller("DaemonSet", "api", more)];
    let cluster = [&own[..], &pods("DaemonSet", "pod-template-generation")].concat();
    assert_eq!(new_pods("ds/api", &cluster), ["2"]);
}
