use std::sync::Arc;

use k8s_openapi::api::{
    apps::v1::{DaemonSet, Deployment, ReplicaSet, StatefulSet},
    batch::v1::{CronJob, Job},
};
use serde_json::{Value, json};

use super::*;
use crate::{
    api::Reason,
    cache::{Change, Kind, ReportSummary},
    diagnose::checks::CHECKS,
    findings::ObjectFindings,
    model::{
        ControllerOf, Event, LimitRange, Pod,
        testing::{ago, now, pod},
    },
};

const QUOTA: &str = "Error creating: pods \"api-1-x2x4p\" is forbidden: exceeded quota: compute, \
    requested: cpu=500m,pods=1, used: cpu=2,pods=4, limited: cpu=2,pods=4";

#[derive(Default)]
struct World {
    cache: Cache,
    findings: FindingStore,
    policy: Policy,
}

impl World {
    /// As the operator finds it at its start.
    fn of(objects: &[Value]) -> Self {
        let mut world = Self::default();
        world.policy.pending_after = SignedDuration::from_secs(30);
        for is_listing_done in [false, true] {
            for object in objects {
                world.take(object, is_listing_done);
            }
        }
        world
    }

    fn asked(mut self) -> Self {
        self.policy = self.policy.on_demand();
        self
    }

    fn take(&mut self, object: &Value, ends_list: bool) -> Vec<Change> {
        fn take<K: Kind>(cache: &mut Cache, object: &Value, ends_list: bool) -> Vec<Change> {
            let mut changes = Vec::new();
            match ends_list {
                true => cache.end_list::<K>(&|_, _| true, &mut changes),
                false => K::deserialize(object).unwrap().apply(cache, &mut changes),
            }
            changes
        }
        let take = match object["kind"].as_str().unwrap() {
            "Deployment" => take::<ControllerOf<Deployment>>,
            "ReplicaSet" => take::<ControllerOf<ReplicaSet>>,
            "StatefulSet" => take::<ControllerOf<StatefulSet>>,
            "DaemonSet" => take::<ControllerOf<DaemonSet>>,
            "Job" => take::<ControllerOf<Job>>,
            "CronJob" => take::<ControllerOf<CronJob>>,
            "CrashReport" => take::<ReportSummary>,
            "LimitRange" => take::<LimitRange>,
            "Event" => take::<Event>,
            _ => take::<Pod>,
        };
        take(&mut self.cache, object, ends_list)
    }

    fn diagnose(&mut self) -> Vec<(ObjectKey, Finding)> {
        let kinds = CHECKS.iter().filter(|it| std::ptr::eq(it.check, &CHECK));
        let keys =
            std::collections::BTreeSet::from_iter(kinds.flat_map(|it| it.candidates(&self.cache)));
        let mut all = Vec::new();
        for key in keys {
            let inputs = CheckInputs {
                cache: &self.cache,
                findings: &self.findings,
                policy_for: &|_, _| Arc::new(self.policy.clone()),
                now: now(),
            };
            if let Some(Checked {
                workload,
                labels,
                diagnosis,
                ..
            }) = diagnose(&inputs, &key)
            {
                let findings = diagnosis.findings;
                all.extend(findings.iter().map(|it| (key.clone(), it.clone())));
                self.findings.set(
                    &key,
                    ObjectFindings {
                        workload,
                        labels,
                        findings,
                    },
                );
            }
        }
        all
    }

    fn says(&mut self) -> String {
        let line = |(key, it): (ObjectKey, Finding)| {
            format!("{}/{} {}: {}", key.kind, key.name, it.reason, it.summary)
        };
        Vec::from_iter(self.diagnose().into_iter().map(line)).join("\n")
    }
}

fn says(objects: &[Value]) -> String {
    World::of(objects).says()
}

/// `path` is `Kind/name`, after its owner's if it has one.
fn object(path: &str, spec: Value, status: Value) -> Value {
    let parts = Vec::from_iter(path.rsplit('/'));
    let owners = Vec::from_iter(
        parts
            .get(2..4)
            .map(|it| json!({"kind": it[1], "name": it[0]})),
    );
    let metadata = json!({
        "namespace": "shop", "name": parts[0], "uid": path, "generation": 1,
        "creationTimestamp": ago(3 * 86_400), "ownerReferences": owners,
    });
    json!({"kind": parts[1], "metadata": metadata, "spec": spec, "status": status})
}

fn set(path: &str, wanted: u32, existing: u32, ready: u32) -> Value {
    let status = json!({"observedGeneration": 1, "replicas": existing, "readyReplicas": ready});
    object(path, json!({"replicas": wanted}), status)
}

fn with(mut object: Value, path: &str, value: impl serde::Serialize) -> Value {
    *path.split('.').fold(&mut object, |it, key| &mut it[key]) = json!(value);
    object
}

fn holding(object: Value, kind: &str, reason: &str, message: &str, seconds_ago: i64) -> Value {
    let status = if kind == "Progressing" {
        "False"
    } else {
        "True"
    };
    let condition = json!({"type": kind, "status": status, "reason": reason, "message": message, "lastTransitionTime": ago(seconds_ago)});
    with(object, "status.conditions", [condition])
}

fn event(about: &str, reason: &str, message: &str, seconds_ago: i64) -> Value {
    let (kind, name) = about.split_once('/').unwrap();
    json!({
        "kind": "Event", "metadata": {"namespace": "shop", "name": format!("{name}.{seconds_ago}")},
        "involvedObject": {"kind": kind, "name": name}, "reason": reason, "message": message,
        "firstTimestamp": ago(seconds_ago), "lastTimestamp": ago(seconds_ago),
    })
}

fn pod_of(path: &str, phase: &str) -> Value {
    let ended =
        json!([{"name": "app", "state": {"terminated": {"exitCode": 1, "finishedAt": ago(600)}}}]);
    let ended = if phase == "Failed" { ended } else { json!([]) };
    object(
        path,
        json!({"containers": [{"name": "app"}]}),
        json!({"phase": phase, "containerStatuses": ended}),
    )
}

fn ended_job(path: &str, reason: &str, seconds_ago: i64) -> Value {
    let kind = if reason.is_empty() {
        "Complete"
    } else {
        "Failed"
    };
    let status = json!({"failed": 1, "startTime": ago(seconds_ago + 60)});
    holding(
        object(path, json!({"activeDeadlineSeconds": 60}), status),
        kind,
        reason,
        "",
        seconds_ago,
    )
}

fn cron_job(schedule: &str, last_run: i64) -> Value {
    object(
        "CronJob/sync",
        json!({"schedule": schedule}),
        json!({"lastScheduleTime": ago(last_run)}),
    )
}

fn report(workload: &str, job: &str, seconds_ago: i64) -> Value {
    let (kind, name) = workload.split_once('/').unwrap();
    let finding = Finding::new(Reason::OOMKilled, "Out of memory".into(), "", "1".into());
    object(
        "CrashReport/report",
        json!({}),
        json!({
            "workload": {"kind": kind, "name": name}, "finding": finding, "count": 1, "excerpt": "text",
            "lastSeen": ago(seconds_ago), "pods": [format!("{job}-x2x4p")],
        }),
    )
}

#[test]
fn a_deployment_and_its_replica_set_have_one_refusal_after_the_wait() {
    let refused = |seconds_ago| {
        [
            set("Deployment/api", 3, 1, 1),
            set("Deployment/api/ReplicaSet/api-1", 3, 1, 1),
        ]
        .map(|it| holding(it, "ReplicaFailure", "FailedCreate", QUOTA, seconds_ago))
    };
    let mut world = World::of(&refused(40));
    assert_eq!(
        world.says(),
        "Deployment/api PodCreationRejected: Its pods can't be created: exceeded quota compute (cpu: 500m asked, 2 of 2 used and pods: 1 asked, 4 of 4 used)"
    );
    assert_eq!(world.diagnose()[0].1.missing_pods, 2);
    assert_eq!(says(&refused(20)), "");
    assert_eq!(World::of(&refused(20)).asked().diagnose().len(), 1);
    assert!(says(&refused(40)[1..]).starts_with("ReplicaSet/api-1 PodCreationRejected"));
    assert_eq!(
        says(&refused(40).map(|it| with(it, "spec.replicas", 0))),
        ""
    );
}

#[test]
fn each_refusal_names_who_refused() {
    let range = |name, most| {
        let limits = json!({"limits": [{"type": "Container", "max": {"cpu": most}}]});
        object(name, limits, json!({}))
    };
    for (message, expected) in [
        (
            "failed quota: compute: must specify cpu for: app",
            "ResourceQuota compute",
        ),
        (
            "maximum cpu usage per Container is 10, but limit is 12",
            "LimitRange wide",
        ),
        (
            "violates PodSecurity \"baseline:latest\": privileged (container \"app\")",
            "PodSecurity baseline:latest",
        ),
        (
            "admission webhook \"a.example.com\" denied the request: exceeded quota: x",
            "AdmissionWebhook a.example.com",
        ),
        (
            "failed calling webhook \"b.example.com\": EOF",
            "AdmissionWebhook b.example.com",
        ),
        (
            "ValidatingAdmissionPolicy 'team' with binding 'b' denied request: no",
            "ValidatingAdmissionPolicy team",
        ),
        (
            "error looking up service account shop/ci: serviceaccount \"ci\" not found",
            "ServiceAccount ci",
        ),
        (
            "no PriorityClass with name high was found",
            "PriorityClass high",
        ),
        (
            "pod rejected: RuntimeClass \"gvisor\" not found",
            "RuntimeClass gvisor",
        ),
    ] {
        let message = format!(
            "create Pod db-0 in StatefulSet db failed error: pods \"db-0\" is forbidden: {message}"
        );
        let found = World::of(&[
            set("StatefulSet/db", 1, 0, 0),
            event("StatefulSet/db", "FailedCreate", &message, 60),
            range("LimitRange/narrow", "1"),
            range("LimitRange/wide", "10"),
        ])
        .diagnose();
        let (finding, target) = (&found[0].1, found[0].1.target.as_ref().unwrap());
        assert_eq!(format!("{} {}", target.kind, target.name), expected);
        assert!(!finding.summary.contains("db-0"), "{}", finding.summary);
    }
}

#[test]
fn a_refusal_outlives_its_event_but_not_a_pod_made_since() {
    let refusal = event("StatefulSet/db", "FailedCreate", QUOTA, 600);
    let mut world = World::of(&[set("StatefulSet/db", 2, 0, 0), refusal.clone()]);
    let told = world.says();
    assert!(told.contains("exceeded quota"));
    (world.cache).end_list::<Event>(&|_, _| false, &mut Vec::new());
    assert_eq!(world.says(), told);
    world.take(&refusal, false);
    world.take(&set("StatefulSet/db", 2, 1, 0), false);
    assert_eq!(world.says(), "");

    let starting = with(
        pod_of("StatefulSet/db/Pod/db-0", "Pending"),
        "metadata.creationTimestamp",
        ago(300),
    );
    assert_eq!(
        says(&[set("StatefulSet/db", 2, 1, 0), refusal, starting]),
        ""
    );
    let left_behind = event("ReplicaSet/api-1", "FailedCreate", QUOTA, 600);
    assert_ne!(says(std::slice::from_ref(&left_behind)), "");
    assert_eq!(
        says(&[left_behind.clone(), set("Deployment/api", 1, 1, 1)]),
        ""
    );
    assert_eq!(
        says(&[
            left_behind,
            event("ReplicaSet/api-2", "SuccessfulCreate", "", 300)
        ]),
        ""
    );
}

#[test]
fn a_cron_job_speaks_for_its_refused_jobs_and_their_pods() {
    let job = |name| object(&format!("CronJob/sync/Job/{name}"), json!({}), json!({}));
    let found = World::of(&[
        cron_job("* * * * *", 0),
        job("sync-1"),
        job("sync-2"),
        event("Job/sync-1", "FailedCreate", QUOTA, 120),
        event("Job/sync-2", "FailedCreate", QUOTA, 60),
    ])
    .diagnose();
    assert_eq!(
        (found.len(), found[0].0.kind, found[0].1.missing_pods),
        (1, "CronJob", 2)
    );
    let refusal = event(
        "CronJob/sync",
        "FailedCreate",
        "Error creating job: no",
        3590,
    );
    assert!(
        says(&[cron_job("0 * * * *", 7200), refusal.clone()])
            .ends_with("Its Jobs can't be created: no")
    );
    assert_eq!(says(&[cron_job("0 * * * *", 3600), refusal]), "");
}

#[test]
fn pods_that_are_missing_for_no_known_reason_are_unknown() {
    let stalled = holding(
        set("Deployment/api", 2, 2, 2),
        "Progressing",
        "ProgressDeadlineExceeded",
        "",
        5,
    );
    let daemons =
        json!({"observedGeneration": 1, "desiredNumberScheduled": 3, "currentNumberScheduled": 2});
    for (object, expected) in [
        (
            set("StatefulSet/db", 3, 1, 1),
            "It has 1 of 3 pods, and nothing on record says why",
        ),
        (
            object("DaemonSet/agent", json!({}), daemons),
            "It has 2 of 3 pods, and nothing on record says why",
        ),
        (
            object("Job/once", json!({}), json!({})),
            "It has 0 of 1 pod, and nothing on record says why",
        ),
        (
            object("Deployment/api", json!({"replicas": 2}), json!({})),
            "It has 0 of 2 pods, and its controller hasn't acted on its latest spec",
        ),
        (
            stalled,
            "Its rollout has stalled with 0 of 2 pods updated and 2 available, and nothing on record says why",
        ),
    ] {
        assert_eq!(
            World::of(&[object])
                .asked()
                .says()
                .split_once(" Unknown: ")
                .unwrap()
                .1,
            expected
        );
    }
}

#[test]
fn a_workload_that_is_idle_starting_or_trimmed_is_well() {
    let api = || set("Deployment/api", 1, 0, 0);
    let own_pod = |phase| {
        with(
            pod_of("ReplicaSet/api-1/Pod/api-1-a", phase),
            "metadata.labels",
            json!({"pod-template-hash": "1"}),
        )
    };
    let job = |spec, status| object("Job/once", spec, status);
    let stalled = holding(
        set("Deployment/api", 1, 1, 0),
        "Progressing",
        "ProgressDeadlineExceeded",
        "",
        600,
    );
    let labels = json!({"app": "api"});
    for objects in [
        vec![set("Deployment/api", 0, 0, 0)],
        vec![with(api(), "spec.paused", true)],
        vec![with(api(), "metadata.deletionTimestamp", ago(600))],
        vec![with(api(), "metadata.creationTimestamp", ago(10))],
        vec![with(api(), "metadata.creationTimestamp", ())],
        vec![with(api(), "status", ())],
        vec![holding(api(), "Available", "", "", 600)],
        vec![api(), own_pod("Running")],
        vec![
            api(),
            with(own_pod("Running"), "metadata.deletionTimestamp", now()),
        ],
        vec![
            with(api(), "spec.template.metadata.labels", &labels),
            with(pod_of("Pod/a", "Running"), "metadata.labels", &labels),
        ],
        vec![
            set("Deployment/api", 2, 2, 2),
            set("Deployment/api/ReplicaSet/api-2", 1, 0, 0),
        ],
        vec![stalled, own_pod("Pending")],
        vec![set("StatefulSet/db", 3, 1, 0)],
        vec![object(
            "DaemonSet/agent",
            json!({}),
            json!({"desiredNumberScheduled": 0}),
        )],
        vec![job(json!({"suspend": true}), json!({}))],
        vec![job(json!({"parallelism": 0}), json!({}))],
        vec![job(
            json!({"managedBy": "kueue.x-k8s.io/multikueue"}),
            json!({}),
        )],
        vec![job(json!({"parallelism": 3}), json!({"succeeded": 1}))],
        vec![job(json!({}), json!({"failed": 4, "startTime": ago(300)}))],
        vec![
            ended_job("Job/once", "", 600),
            report("Job/once", "once", 700),
        ],
    ] {
        assert_eq!(World::of(&objects).asked().says(), "", "{objects:?}");
    }
    // The wait starts anew when the pod that it waited for turns ready.
    let mut world = World::of(&[set("StatefulSet/db", 3, 1, 0)]);
    world.take(&set("StatefulSet/db", 3, 1, 1), false);
    assert_eq!(world.says(), "");
}

#[test]
fn a_healthy_controller_keeps_no_detail_and_wakes_nothing() {
    let mut world = World::of(&[set("Deployment/api", 1, 1, 1)]);
    for object in [
        set("Deployment/api", 2, 2, 2),
        set("Deployment/api/ReplicaSet/api-1", 0, 0, 0),
    ] {
        assert_eq!(world.take(&object, false), []);
    }
    assert!(world.cache.controllers().all(|it| it.1.detail.is_none()));
    assert!(size_of::<ControllerRecord>() <= 96);
}

#[test]
fn a_failed_job_has_its_reports_cause_or_says_that_none_is_known() {
    let failed = |seconds_ago| ended_job("Job/once", "BackoffLimitExceeded", seconds_ago);
    let crash = || report("Job/once", "once", 620);
    assert_eq!(
        says(&[failed(600), crash()]),
        "Job/once OOMKilled: Job once failed: Out of memory"
    );
    let unknown = "Job/once Unknown: Job once failed (BackoffLimitExceeded, 1 failed pod), and nothing on record says why";
    assert_eq!(says(&[failed(600)]), unknown);
    let remade = with(failed(60), "metadata.creationTimestamp", ago(120));
    assert_eq!(says(&[remade, crash()]), unknown);
    assert_eq!(
        says(&[failed(600), with(crash(), "status.finding", 7)]),
        unknown
    );
    assert_eq!(
        says(&[ended_job("Job/once", "DeadlineExceeded", 600), crash()]),
        "Job/once DeadlineExceeded: Job once was stopped at its activeDeadlineSeconds of 60"
    );
    for seconds_ago in [2, 90_000] {
        assert_eq!(says(&[failed(seconds_ago)]), "");
        assert_eq!(World::of(&[failed(seconds_ago)]).asked().says(), unknown);
    }
    assert_eq!(says(&[crash()]), "");
    assert_eq!(
        World::of(&[crash()]).asked().says(),
        "Job/once OOMKilled: Job once is gone, and its pod had crashed: Out of memory"
    );
}

#[test]
fn a_later_success_makes_up_for_a_failed_run_and_its_pods() {
    let (hourly, failed) = (
        || cron_job("45 * * * *", 900),
        || {
            ended_job(
                "CronJob/sync/Job/sync-29000001",
                "BackoffLimitExceeded",
                600,
            )
        },
    );
    let crash = || report("CronJob/sync", "sync-29000001", 620);
    let success = |seconds_ago| ended_job("CronJob/sync/Job/sync-29000002", "", seconds_ago);
    let noted = || with(hourly(), "status.lastSuccessfulTime", ago(60));
    assert_eq!(
        says(&[hourly(), failed(), crash(), success(4000)]),
        "CronJob/sync OOMKilled: Job sync-29000001 failed: Out of memory"
    );
    assert!(says(&[hourly(), crash()]).contains("Its last run crashed"));
    let running = object(
        "CronJob/sync/Job/sync-29000001",
        json!({}),
        json!({"active": 1}),
    );
    for objects in [
        &[hourly(), failed(), success(60)][..],
        &[noted(), failed()],
        &[noted(), crash()],
        &[hourly(), crash(), running],
    ] {
        assert_eq!(says(objects), "", "{objects:?}");
    }

    let first = pod_of("Job/sync-29000001/Pod/a", "Failed");
    for (objects, expected) in [
        (vec![hourly(), failed(), success(4000)], false),
        (vec![pod_of("Job/sync-29000000/Pod/b", "Succeeded")], false),
        (
            vec![failed(), pod_of("Job/sync-29000001/Pod/b", "Succeeded")],
            false,
        ),
        (vec![pod_of("Job/sync-29000001/Pod/b", "Succeeded")], true),
        (vec![pod_of("Job/sync-29000002/Pod/b", "Succeeded")], true),
        (vec![ended_job("Job/sync-29000001", "", 60)], true),
        (vec![failed(), success(60)], true),
        (vec![noted()], true),
    ] {
        assert_eq!(
            is_made_up_for(&World::of(&objects).cache, &pod(first.clone())),
            expected,
            "{objects:?}"
        );
    }
    let woken = World::of(&[hourly(), failed(), first.clone()]).take(&success(60), false);
    assert!(woken.contains(&Change::Object(ObjectKey::of_pod(&pod(first)))));
}

#[test]
fn missed_runs_are_told_with_their_cause_and_long_runs_by_design_are_not() {
    let every_ten = |last_run| cron_job("*/10 * * * *", last_run);
    let active = |last_run| with(every_ten(last_run), "status.active", [json!({})]);
    let blocked = |last_run| with(active(last_run), "spec.concurrencyPolicy", "Forbid");
    let strict = |seconds: u32| with(every_ten(1200), "spec.startingDeadlineSeconds", seconds);
    let edited = || with(strict(60), "metadata.generation", 2);
    let running = object("CronJob/sync/Job/sync-2", json!({}), json!({"active": 1}));
    let took = |seconds: i64| {
        with(
            ended_job("CronJob/sync/Job/sync-1", "", 1300),
            "status.startTime",
            ago(1300 + seconds),
        )
    };
    for (objects, expected) in [
        (
            vec![blocked(1200), running, took(60)],
            "Job sync-2 hasn't ended, and concurrencyPolicy is Forbid",
        ),
        (
            vec![strict(0)],
            "none was started within its startingDeadlineSeconds of 0",
        ),
        (
            vec![edited(), event("CronJob/sync", "MissSchedule", "", 600)],
            "none was started within its startingDeadlineSeconds of 60",
        ),
        (vec![every_ten(1200)], "the controller hasn't started it"),
    ] {
        assert_eq!(
            says(&objects),
            format!(
                "CronJob/sync ScheduleMissed: No run since one was due at 2026-03-14 11:50 UTC: {expected}"
            )
        );
    }
    for objects in [
        vec![every_ten(600)],
        vec![blocked(600)],
        vec![blocked(1200), took(900)],
        vec![with(every_ten(1200), "spec.suspend", true)],
        vec![with(every_ten(1200), "metadata.generation", ())],
        vec![with(strict(60), "status.lastSuccessfulTime", ago(300))],
        vec![edited()],
        // Its last run shows that the controller is not in UTC.
        vec![cron_job("30 11 * * *", 3600)],
        vec![cron_job("@every 1h", 1200)],
    ] {
        assert_eq!(World::of(&objects).asked().says(), "", "{objects:?}");
    }
}
