//! Plays rollouts through the gate, a second at a time.

use jiff::SignedDuration;

use super::{
    super::{Verdict, Verdict::*, gate::Gate},
    *,
};
use crate::{
    api::{Confidence, Finding, Reason, Symptom, Target, Workload},
    cache::ObjectKey,
    findings::{FindingStore, ObjectFindings},
    model::testing::{self, ago},
};

const TIMEOUT: i64 = 600;

/// The cluster at one second, and what a diagnosis would find on the objects with these names.
#[derive(Default)]
struct Scene {
    objects: Vec<Value>,
    findings: Vec<(&'static str, Finding)>,
}

impl Scene {
    fn with(mut self, name: &'static str, finding: Finding) -> Self {
        self.findings.push((name, finding));
        self
    }

    fn and(mut self, object: Value) -> Self {
        self.objects.push(object);
        self
    }

    fn store(&self) -> FindingStore {
        let mut store = FindingStore::default();
        for (name, finding) in &self.findings {
            let object = self
                .objects
                .iter()
                .find(|it| it["metadata"]["name"] == *name);
            let key = match object.unwrap() {
                pod if pod["kind"] == "Pod" => ObjectKey::of_pod(&testing::pod(pod.clone())),
                _ => ObjectKey::new("Deployment", "shop", name),
            };
            let findings = ObjectFindings {
                workload: Workload::new("Deployment", "api"),
                labels: Default::default(),
                findings: vec![finding.clone()],
            };
            store.set(&key, findings);
        }
        store
    }
}

/// The verdict and its second, and how many diagnoses were asked for.
fn play_counting(targets: &[&str], scene: impl Fn(i64) -> Scene) -> ((Verdict, i64), u32) {
    let mut objects = awaiting(targets, None);
    let (mut gate, mut asked) = (Gate::new(now(), SignedDuration::from_secs(10)), 0);
    for second in 0..TIMEOUT {
        let (scene, at) = (scene(second), ago(-second));
        list(&mut objects, &scene.objects);
        let all = objects.observed().unwrap();
        gate.observe(&all, at);
        if let Some(request) = gate.request(&all, at) {
            gate.diagnosed(&request, &scene.store(), &all);
            asked += 1;
        }
        if let Some(verdict) = gate.verdict(at) {
            return ((verdict, second), asked);
        }
    }
    ((TimedOut, TIMEOUT), asked)
}

fn play(scene: impl Fn(i64) -> Scene) -> (Verdict, i64) {
    play_counting(&["deploy/api"], scene).0
}

fn finding(symptom: Symptom, reason: Reason) -> Finding {
    Finding {
        symptom: Some(symptom),
        container: Some("app".into()),
        ..Finding::new(reason.clone(), String::new(), "", reason.to_string())
    }
}

fn crash(reason: Reason) -> Finding {
    finding(Symptom::Crashed, reason)
}

fn unready(container: Value) -> Value {
    let container = merged(json!({"name": "app"}), container);
    json!({"status": {"conditions": [{"type": "Ready", "status": "False"}], "containerStatuses": [container]}})
}

/// The status of a pod that is down after its crash of this number.
fn down(number: i64) -> Value {
    unready(json!({"restartCount": number - 1, "state": {"terminated": {"exitCode": 1}}}))
}

/// That of a pod that is Ready after so many crashes.
fn up(crashes: i64) -> Value {
    let last = if crashes > 0 {
        json!({"terminated": {"exitCode": 1}})
    } else {
        json!({})
    };
    let container = json!({"name": "app", "restartCount": crashes, "state": {"running": {}}, "lastState": last});
    json!({"status": {"containerStatuses": [container]}})
}

fn waiting(reason: &str) -> Value {
    unready(json!({"state": {"waiting": {"reason": reason}}}))
}

/// The Deployment `api`, whose one pod `new` has this status.
fn api(status: Value) -> Scene {
    let new = pod("new", Some(("ReplicaSet", "api-new")), status);
    let available = u32::from(testing::pod(new.clone()).is_ready());
    let counts = json!({"replicas": 1, "updatedReplicas": 1, "availableReplicas": available});
    let own = controller(
        "Deployment",
        "api",
        json!({"spec": {"replicas": 1}, "status": counts}),
    );
    Scene::default()
        .and(own)
        .and(replica_set("api", "new"))
        .and(new)
}

/// It crashes every five seconds.
fn looping(second: i64, finding: Finding) -> Scene {
    api(down(second / 5 + 1)).with("new", finding)
}

fn refused(kind: &str, summary: &str) -> Scene {
    let condition =
        json!({"status": {"conditions": [{"type": "ReplicaFailure", "status": "True"}]}});
    let refusal = Finding {
        target: Some(Target::new(kind, "it")),
        summary: summary.to_owned(),
        ..finding(Symptom::Pending, Reason::PodCreationRejected)
    };
    let own = controller("Deployment", "api", json!({"spec": {"replicas": 2}}));
    let set = merged(replica_set("api", "new"), condition);
    Scene::default().and(own).and(set).with("api", refusal)
}

#[test]
fn a_healthy_rollout_must_stay_so_and_costs_no_diagnosis() {
    let scene = |second| {
        api(if second < 20 {
            waiting("ContainerCreating")
        } else {
            up(0)
        })
    };
    assert_eq!(play_counting(&["deploy/api"], scene), ((Succeeded, 30), 0));
    assert_eq!(
        play_counting(&["deploy/api"], |_| api(up(7))),
        ((Succeeded, 10), 0)
    );
}

#[test]
fn a_restart_starts_the_stable_time_afresh_though_the_controller_missed_it() {
    assert_eq!(
        play(|second| api(up(i64::from(second >= 8)))),
        (Succeeded, 18)
    );
    let dies =
        |reason: Reason| play(|second| api(up(second / 8)).with("new", crash(reason.clone())));
    assert_eq!(dies(Reason::InvalidConfig), (Failed, 16));
    assert_eq!(dies(Reason::Unknown).0, TimedOut);
}

#[test]
fn each_kind_of_crash_gets_its_patience() {
    for (reason, expected) in [
        (Reason::InvalidConfig, (Failed, 5)),
        (Reason::OOMKilled, (Failed, 5)),
        (Reason::NullDereference, (Failed, 10)),
        (Reason::FileNotFound, (Failed, 61)),
    ] {
        let (verdict, at) = play(|second| looping(second, crash(reason.clone())));
        assert!(
            verdict == expected.0 && (at - expected.1).abs() < 6,
            "{reason}: {at}"
        );
    }
}

#[test]
fn what_may_pass_is_waited_through_with_ever_fewer_diagnoses() {
    let unsure = Finding {
        confidence: Confidence::Low,
        ..crash(Reason::InvalidConfig)
    };
    for finding in [
        crash(Reason::ConnectionFailed),
        crash(Reason::AuthFailed),
        crash(Reason::BadState),
        crash(Reason::LivenessProbeFailed),
        crash(Reason::Custom("Licence".into())),
        unsure,
        finding(Symptom::NotReady, Reason::InvalidConfig),
        finding(Symptom::Pending, Reason::MissingConfigSource),
        finding(Symptom::Pending, Reason::InsufficientResources),
        finding(Symptom::Pending, Reason::RegistryUnreachable),
    ] {
        let scene = |second| {
            if second < 500 {
                looping(second, finding.clone())
            } else {
                api(up(100))
            }
        };
        let (verdict, asked) = play_counting(&["deploy/api"], scene);
        assert_eq!(verdict, (Succeeded, 510), "{finding:?}");
        assert!(asked < 60, "{asked}");
    }
}

#[test]
fn one_crash_is_no_failure_however_long_it_shows_or_however_many_pods_have_it() {
    let twin = pod("twin", Some(("ReplicaSet", "api-new")), down(1));
    let bug = || crash(Reason::InvalidConfig);
    let scene = |second| match second {
        0 => api(waiting("ContainerCreating")),
        _ => api(down(1))
            .and(twin.clone())
            .with("new", bug())
            .with("twin", bug()),
    };
    assert_eq!(play(scene).0, TimedOut);
}

#[test]
fn crashes_by_different_faults_are_no_repeat() {
    let scene = |second| match second {
        ..5 => looping(second, crash(Reason::OOMKilled)),
        5..50 => looping(second, crash(Reason::ConnectionFailed)),
        50..55 => looping(second, crash(Reason::InvalidConfig)),
        _ => api(up(11)),
    };
    assert_eq!(play(scene), (Succeeded, 65));
}

#[test]
fn a_crash_during_a_diagnosis_is_not_counted_twice() {
    let mut objects = awaiting(&["deploy/api"], None);
    let mut gate = Gate::new(now(), SignedDuration::ZERO);
    // The first answer may already be about the second crash.
    for (second, before, after, verdict) in
        [(0, 1, 2, None), (5, 2, 2, None), (9, 3, 3, Some(Failed))]
    {
        list(&mut objects, &api(down(before)).objects);
        gate.observe(&objects.observed().unwrap(), ago(-second));
        let request = gate
            .request(&objects.observed().unwrap(), ago(-second))
            .unwrap();
        let scene = api(down(after)).with("new", crash(Reason::InvalidConfig));
        list(&mut objects, &scene.objects);
        gate.diagnosed(&request, &scene.store(), &objects.observed().unwrap());
        assert_eq!(gate.verdict(ago(-second)), verdict, "{second}");
    }
}

#[test]
fn a_fault_from_before_the_wait_gets_its_next_try() {
    let bug = || crash(Reason::InvalidConfig);
    let mended = |second| {
        if second < 200 {
            api(down(9)).with("new", bug())
        } else {
            api(up(9))
        }
    };
    assert_eq!(play(mended), (Succeeded, 210));
    assert_eq!(
        play(|second| api(down(9 + second / 200)).with("new", bug())),
        (Failed, 200)
    );

    let absent = |age| {
        let finding = Finding {
            since: Some(ago(age)),
            ..finding(Symptom::Pending, Reason::ImageNotFound)
        };
        play(|_| api(waiting("ErrImagePull")).with("new", finding.clone()))
    };
    assert_eq!(
        [absent(0), absent(100), absent(9999)],
        [(Failed, 2), (Failed, 102), (Failed, 302)]
    );
}

#[test]
fn a_bug_may_be_a_dependency_that_is_still_starting() {
    let beside_a_database = |reason: Reason| {
        let scene = |second| {
            let status = if second < 100 {
                waiting("ContainerCreating")
            } else {
                up(0)
            };
            looping(second, crash(reason.clone())).and(pod("db", None, status))
        };
        play_counting(&["deploy/api", "pod/db"], scene).0
    };
    assert!(matches!(
        beside_a_database(Reason::UnhandledError),
        (Failed, 108..130)
    ));
    assert_eq!(beside_a_database(Reason::CommandNotFound), (Failed, 5));
}

#[test]
fn the_old_revision_is_not_judged() {
    let scene = |second| {
        let old = pod("old", Some(("ReplicaSet", "api-old")), down(second + 1));
        let new = api(if second < 100 {
            waiting("ContainerCreating")
        } else {
            up(0)
        });
        let stale = refused("PodSecurity", "").findings.remove(0).1;
        let scene = new
            .and(replica_set("api", "old"))
            .and(old)
            .with("api", stale);
        scene.with("old", crash(Reason::InvalidConfig))
    };
    assert_eq!(play(scene), (Succeeded, 110));
}

#[test]
fn a_refusal_is_judged_by_who_refuses() {
    for (kind, summary, expected) in [
        ("PodSecurity", "", (Failed, 5)),
        ("AdmissionWebhook", "denied the request", (Failed, 5)),
        (
            "AdmissionWebhook",
            "failed calling webhook",
            (TimedOut, TIMEOUT),
        ),
        ("ServiceAccount", "", (Failed, 27)),
        ("ResourceQuota", "", (Failed, 27)),
    ] {
        assert_eq!(
            play(|_| refused(kind, summary)),
            expected,
            "{kind} {summary}"
        );
    }
}

#[test]
fn a_quota_is_waited_out_while_an_old_pod_terminates() {
    let leaving = json!({"metadata": {"deletionTimestamp": now()}});
    let scene = |second| match second {
        ..=102 => refused("ResourceQuota", "")
            .and(replica_set("api", "old"))
            .and(pod("old", Some(("ReplicaSet", "api-old")), leaving.clone())),
        _ => refused("ResourceQuota", ""),
    };
    // By then the controller tries only every 100 seconds or so.
    assert!(matches!(play(scene), (Failed, 227..243)));
}

#[test]
fn the_pods_of_a_plain_job_are_one_series_and_those_of_a_parallel_one_are_not() {
    let job = |parallelism: u32| {
        let scene = |second| {
            let more = json!({"spec": {"parallelism": parallelism}});
            let mut scene = Scene::default().and(controller("Job", "api", more));
            for (_, name) in [(1, "first"), (20, "second")]
                .into_iter()
                .filter(|it| it.0 <= second)
            {
                let failed = merged(down(1), json!({"status": {"phase": "Failed"}}));
                scene = scene.and(pod(name, Some(("Job", "api")), failed));
                scene = scene.with(name, crash(Reason::InvalidConfig));
            }
            scene
        };
        play_counting(&["job/api"], scene).0
    };
    assert_eq!([job(1), job(2)], [(Failed, 20), (TimedOut, TIMEOUT)]);
}

#[test]
fn a_deleted_workload_fails_unless_it_is_replaced() {
    let gone_for = |seconds: i64| {
        play(|second| {
            if (2..2 + seconds).contains(&second) {
                Scene::default()
            } else {
                api(up(0))
            }
        })
    };
    assert_eq!([gone_for(5), gone_for(99)], [(Succeeded, 17), (Failed, 12)]);
}

#[test]
fn a_progress_deadline_fails_unless_it_was_the_last_revisions() {
    let late_for = |seconds| {
        play(|second| {
            let mut scene = api(up(0));
            if second < seconds {
                let late = json!([{"type": "Progressing", "reason": "ProgressDeadlineExceeded"}]);
                scene.objects[0]["status"]["conditions"] = late;
            }
            scene
        })
    };
    assert_eq!([late_for(2), late_for(99)], [(Succeeded, 12), (Failed, 5)]);
}

#[test]
fn a_root_elsewhere_is_waited_for_and_a_shared_object_is_not() {
    let caused = |by: Value, finding: Finding| Finding {
        caused_by: serde_json::from_value(merged(by, json!({"name": "it", "summary": ""})))
            .unwrap(),
        ..finding
    };
    let node = json!({"kind": "Node", "reason": "NodePressure"});
    let killed = caused(node, crash(Reason::OOMKilled));
    assert_eq!(play(|second| looping(second, killed.clone())).0, TimedOut);
    let image = json!({"kind": "Image", "reason": "ImageNotFound"});
    let absent = caused(image, finding(Symptom::Pending, Reason::ImageNotFound));
    let scene = |_| api(waiting("ErrImagePull")).with("new", absent.clone());
    assert_eq!(play(scene), (Failed, 2));
}
