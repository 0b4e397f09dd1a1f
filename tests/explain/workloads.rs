//! Failed Jobs and missing pods, as the answer words them.

use super::*;

fn ask(arguments: &[&str], items: &[Value]) -> Run {
    let items = [items, &[replica("web", 1, healthy())]].concat();
    run(
        &[&["-f", "-", "--exit-status"], arguments].concat(),
        list(&items).to_string().as_bytes(),
    )
}

fn failed_job(at: &str) -> Value {
    let failure = json!({"type": "Failed", "status": "True", "reason": "BackoffLimitExceeded", "lastTransitionTime": at});
    object(
        "Job",
        "sync",
        json!({"status": {"failed": 1, "conditions": [failure]}}),
    )
}

#[test]
fn a_job_that_failed_hours_ago_is_told_once_through_its_pod() {
    let mut pod = object(
        "Pod",
        "sync-x2x4p",
        started("Failed", 0, died("OOMKilled"), Value::Null),
    );
    pod["spec"]["restartPolicy"] = json!("Never");
    pod["metadata"]["ownerReferences"] = json!([{"kind": "Job", "name": "sync"}]);
    for arguments in [&[][..], &["job/sync"]] {
        let run = ask(arguments, &[failed_job(CREATED), pod.clone()]);
        assert!(
            run.out.starts_with("OOMKilled: 1 pod crashed 2h ago"),
            "{}",
            run.out
        );
        assert_eq!((run.status, run.out.matches("Cause:").count()), (3, 1));
    }
}

#[test]
fn a_job_without_pods_says_what_was_not_seen_and_an_old_one_is_told_only_by_name() {
    let run = ask(&[], &[failed_job(CREATED)]);
    assert!(
        run.out
            .starts_with("Unknown: Job failed 3h ago (low confidence)\n  shop: Job/sync\n"),
        "{}",
        run.out
    );
    assert!(run.out.contains("Not seen: crashreports"), "{}", run.out);
    let old = [failed_job("2026-03-01T00:00:00Z")];
    assert_eq!(
        (ask(&[], &old).status, ask(&["job/sync"], &old).status),
        (0, 3)
    );
}

#[test]
fn a_replica_sets_refusal_is_found_under_either_name() {
    let short = json!({"spec": {"replicas": 2}, "status": {"replicas": 0}});
    let mut set = object("ReplicaSet", "api-7d9f", short.clone());
    set["metadata"]["ownerReferences"] = json!([{"kind": "Deployment", "name": "api"}]);
    let refusal = event(
        "ReplicaSet",
        "api-7d9f",
        "FailedCreate",
        "Error creating: no",
    );
    let items = [object("Deployment", "api", short), set, refusal];
    for target in ["deploy/api", "rs/api-7d9f"] {
        let out = ask(&[target], &items).out;
        assert!(
            out.starts_with("PodCreationRejected: pods missing for 3h\n  shop: Deployment/api\n"),
            "{out}"
        );
    }
}
