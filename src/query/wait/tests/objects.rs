//! What is watched, and what is waited for.

use super::{super::status::Status, *};
use crate::model::testing::ago;

fn statuses(objects: &Objects) -> Vec<(String, Status)> {
    let all = objects.observed().unwrap().into_iter();
    all.map(|it| (it.key.name.to_string(), it.status)).collect()
}

fn job(name: &str, condition: &str, seconds_ago: i64) -> Value {
    let condition =
        json!({"type": condition, "status": "True", "lastTransitionTime": ago(seconds_ago)});
    controller("Job", name, json!({"status": {"conditions": [condition]}}))
}

#[test]
fn workloads_share_narrow_watches() {
    let mut objects = awaiting(
        &["deploy/api", "deploy/web", "sts/db", "po/a", "po/b"],
        None,
    );
    assert!(objects.observed().is_none());
    let cluster = [
        ("Deployment", "api"),
        ("Deployment", "web"),
        ("Deployment", "other"),
        ("StatefulSet", "db"),
    ];
    list(
        &mut objects,
        &cluster.map(|(kind, name)| controller(kind, name, json!({}))),
    );
    let scopes = objects.scopes().into_iter();
    let scopes =
        scopes.map(|it| format!("{} {}{}", it.kind, it.labels, it.name.unwrap_or_default()));
    let expected = [
        "Deployment ",
        "Pod a",
        "Pod b",
        "Pod app in (api,db,web)",
        "ReplicaSet app in (api,db,web)",
        "StatefulSet db",
    ];
    assert_eq!(Vec::from_iter(scopes), expected);
}

#[test]
fn a_selector_leaves_out_what_is_no_part_of_this_deployment() {
    let run = json!({"metadata": metadata("nightly-1", Some(("CronJob", "nightly")))});
    let mut objects = awaiting(&[], None);
    let mut cluster = vec![
        merged(job("nightly-1", "Failed", 1), run),
        job("migrate-1", "Failed", 600),
        pod("api-1", Some(("ReplicaSet", "api")), json!({})),
    ];
    list(&mut objects, &cluster);
    assert_eq!(statuses(&objects), []);
    assert!(objects.unmatched_selector().is_some());
    assert_eq!(&*objects.new_leftovers()[0].name, "migrate-1");

    cluster.extend([job("migrate-2", "Failed", 20), pod("bare", None, json!({}))]);
    list(&mut objects, &cluster);
    let names = Vec::from_iter(statuses(&objects).into_iter().map(|it| it.0));
    assert_eq!(names, ["migrate-2", "bare"]);
    assert_eq!(
        (objects.unmatched_selector(), objects.new_leftovers()),
        (None, vec![])
    );

    let mut named = awaiting(&["job/migrate-1"], None);
    list(&mut named, &cluster);
    assert!(matches!(statuses(&named)[..], [(_, Status::Failed(_))]));
}

#[test]
fn an_ending_outlives_its_object_until_another_takes_the_name() {
    let mut objects = awaiting(&["job/migrate"], None);
    list(&mut objects, &[job("migrate", "Complete", 1)]);
    list(&mut objects, &[]);
    assert_eq!(statuses(&objects)[0].1, Status::Complete);
    let another = controller("Job", "migrate", json!({"metadata": {"uid": "2"}}));
    list(&mut objects, &[another]);
    assert!(matches!(statuses(&objects)[0].1, Status::Rolling(_)));
}

#[test]
fn a_pod_that_ends_because_it_is_deleted_has_not_succeeded() {
    let mut objects = awaiting(&["pod/api"], None);
    let stopped =
        json!({"metadata": {"deletionTimestamp": now()}, "status": {"phase": "Succeeded"}});
    list(&mut objects, &[pod("api", None, stopped)]);
    assert_eq!(statuses(&objects)[0].1, Status::Missing);
}
