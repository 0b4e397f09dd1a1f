mod endings;

use serde_json::{Value, json};

use super::*;
use crate::model::restore_last_states;
use crate::{
    api::{Confidence, Symptom},
    diagnose::diagnose,
    model::{
        EventRecord,
        testing::{ago, event, now, pod},
    },
};

const GO_RACE: &str = "fatal error: concurrent map writes\n\ngoroutine 7 [running]:\n\
                       main.put(0x1)\n\t/src/cache.go:12 +0x1d\n";
const DAY: i64 = 86_400;
const LIVENESS_KILL: &str = "Container app failed liveness probe, will be restarted";

/// An instance that ran from `started` to `finished` seconds ago.
fn ended(code: i32, started: i64, finished: i64) -> Value {
    json!({"terminated": {
        "containerID": format!("containerd://{finished}"), "exitCode": code, "reason": "Error",
        "startedAt": ago(started), "finishedAt": ago(finished),
    }})
}

fn running(started: i64) -> Value {
    json!({"running": {"startedAt": ago(started)}})
}

/// A pod whose container `app` is in a state, with what is known around it.
struct Scene {
    pod: Value,
    log: Result<&'static str, LogGap>,
    events: Vec<EventRecord>,
    previous: Vec<Finding>,
}

impl Scene {
    fn new(restarts: u32, state: Value, last_state: Value) -> Self {
        let status = json!({"name": "app", "restartCount": restarts, "state": state, "lastState": last_state});
        let pod = json!({
            "metadata": {"name": "api", "namespace": "shop"},
            "spec": {"nodeName": "node-1", "containers": [{"name": "app"}]},
            "status": {"phase": "Running", "startTime": ago(5 * DAY), "containerStatuses": [status]},
        });
        Self {
            pod,
            log: Ok(GO_RACE),
            events: Vec::new(),
            previous: Vec::new(),
        }
    }

    fn dead(code: i32) -> Self {
        Self::new(0, ended(code, 100, 10), json!({})).log(Ok("serving\n"))
    }

    /// Sets the field at a JSON pointer.
    fn set(mut self, path: &str, value: Value) -> Self {
        let (parent, field) = path.rsplit_once('/').unwrap();
        self.pod.pointer_mut(parent).unwrap()[field] = value;
        self
    }

    fn exit_reason(self, reason: &str) -> Self {
        self.set(
            "/status/containerStatuses/0/state/terminated/reason",
            json!(reason),
        )
    }

    fn with_liveness(self) -> Self {
        self.set(
            "/spec/containers/0/livenessProbe",
            json!({"tcpSocket": {"port": 80}}),
        )
    }

    fn log(self, log: Result<&'static str, LogGap>) -> Self {
        Self { log, ..self }
    }

    fn events(self, events: impl Into<Vec<EventRecord>>) -> Self {
        Self {
            events: events.into(),
            ..self
        }
    }

    fn after(self, earlier: Self) -> Self {
        Self {
            previous: earlier.diagnosis().findings,
            ..self
        }
    }

    fn diagnosis(&self) -> Diagnosis {
        let (pod, policy, mut history) =
            (pod(self.pod.clone()), Policy::default(), History::default());
        for termination in unread(&pod, &history, &policy, now()) {
            history.record(
                termination.name(),
                LogDiagnosis::new(&termination, self.log.map(str::as_bytes), &policy),
            );
        }
        let cache = crate::cache::Cache::default();
        let mut view = PodView::of(&cache, &pod, &self.previous, &history);
        view.events = self.events.iter().collect();
        diagnose(&view, &policy, now())
    }

    fn finding(&self) -> Finding {
        <[Finding; 1]>::try_from(self.diagnosis().findings)
            .map(|[finding]| finding)
            .unwrap()
    }

    fn symptom(&self) -> Option<Symptom> {
        self.diagnosis()
            .findings
            .first()
            .and_then(|finding| finding.symptom)
    }
}

#[test]
fn a_loop_is_steady_while_the_kubelet_flips_between_states() {
    let waiting = json!({"waiting": {"reason": "CrashLoopBackOff"}});
    let last = || ended(2, 30, 20);
    for (scene, number, is_previous) in [
        (Scene::new(2, last(), ended(2, 60, 50)), 3, false),
        (Scene::new(2, waiting, last()), 3, true),
        (Scene::new(3, running(1), last()), 3, true),
    ] {
        let finding = scene.finding();
        assert_eq!(
            (finding.symptom, finding.reason),
            (Some(Symptom::CrashLoop), Reason::DataRace)
        );
        let pod = pod(scene.pod);
        let termination = pod.terminations().next().unwrap();
        assert_eq!(
            (termination.number, termination.is_previous),
            (number, is_previous)
        );
    }
}

#[test]
fn a_single_crash_shows_until_the_container_has_stayed_up() {
    let recent = Scene::new(1, running(590), ended(2, 700, 591));
    assert_eq!(recent.symptom(), Some(Symptom::Crashed));
    assert_eq!(recent.diagnosis().recheck_at, Some(ago(-10)));
    assert_eq!(
        Scene::new(1, running(600), ended(2, 700, 601)).symptom(),
        None
    );
}

#[test]
fn twenty_five_restarts_in_five_days_are_restarting_until_they_age_out() {
    let last_crashed = |age| Scene::new(25, running(age), ended(2, age + 17_000, age));
    let finding = last_crashed(7200).finding();
    assert_eq!(
        (finding.symptom, finding.reason),
        (Some(Symptom::Restarting), Reason::DataRace)
    );
    assert_eq!(
        finding.fingerprint,
        last_crashed(3600).finding().fingerprint
    );
    assert_eq!(last_crashed(2 * DAY).symptom(), None);
    assert_eq!(
        Scene::new(4, running(7200), ended(2, DAY, 7200)).symptom(),
        None
    );
}

#[test]
fn a_container_steadies_once_it_has_recovered_and_far_outlasted_its_last_run() {
    let scene = |up, last_run| {
        let scene = Scene::new(25, running(up), ended(2, up + last_run, up));
        scene.set("/status/startTime", json!(ago(DAY / 2)))
    };
    for (up, last_run, expected) in [
        (599, 5, false),
        (600, 5, true),
        (10_799, 3600, false),
        (10_800, 3600, true),
    ] {
        assert_eq!(scene(up, last_run).finding().has_steadied, expected, "{up}");
    }
    assert_eq!(scene(10_799, 3600).diagnosis().recheck_at, Some(ago(-1)));
}

#[test]
fn restarts_that_were_seen_replace_the_estimate() {
    let mut history = History::default();
    let mut last = Pod::default();
    for (restarts, age) in [(1, 9000), (2, 6000), (3, 3000)] {
        last = pod(Scene::new(restarts, running(age), ended(2, age + 2000, age)).pod);
        history.observe(&last.terminations().next().unwrap());
    }
    let termination = last.terminations().next().unwrap();
    assert_eq!(
        history.time_of_termination(&termination, 1),
        Some(ago(9000))
    );
    assert_eq!(unread(&last, &history, &Policy::default(), now()).len(), 1);
    assert!(unread(&last, &History::default(), &Policy::default(), now()).is_empty());
}

#[test]
fn zero_and_missing_times_are_tolerated() {
    for time in [
        json!(null),
        json!("1970-01-01T00:00:00Z"),
        json!("0001-01-01T00:00:00Z"),
    ] {
        let last = json!({"terminated": {"exitCode": 2, "startedAt": time, "finishedAt": time}});
        assert_eq!(
            Scene::new(25, running(7200), last.clone()).symptom(),
            Some(Symptom::Restarting)
        );
        let bare = Scene::new(u32::MAX, last, json!({})).set("/status/startTime", time);
        assert_eq!(bare.symptom(), Some(Symptom::CrashLoop));
    }
}

#[test]
fn exit_137_is_oom_only_when_the_runtime_says_so() {
    assert_eq!(Scene::dead(137).finding().reason, Reason::Killed);
    let unlimited = Scene::dead(137).exit_reason("OOMKilled").log(Ok(GO_RACE));
    assert_eq!(
        unlimited.finding().summary,
        "Killed for memory with no limit set: node-1 ran out of memory"
    );
    let limited = unlimited.set(
        "/spec/containers/0/resources",
        json!({"limits": {"memory": "64Mi"}}),
    );
    assert_eq!(
        limited.finding().summary,
        "Killed for using more than its memory limit of 64Mi"
    );
}

#[test]
fn a_reboot_is_not_the_applications_fault() {
    for scene in [
        Scene::dead(255).exit_reason("Unknown"),
        Scene::dead(137).exit_reason("ContainerStatusUnknown"),
    ] {
        let finding = scene.log(Ok(GO_RACE)).finding();
        assert_eq!(
            (finding.symptom, finding.reason),
            (Some(Symptom::Disrupted), Reason::NodeLost)
        );
    }
    assert_eq!(Scene::dead(255).finding().reason, Reason::Unknown);
}

#[test]
fn an_eviction_outranks_the_containers_and_names_the_resource() {
    for (message, expected) in [
        (
            "The node was low on resource: memory. Threshold quantity: 100Mi, available: 9Mi. ",
            "node-1 was low on memory",
        ),
        (
            "Pod was rejected: The node had condition: [DiskPressure]. ",
            "node-1 has DiskPressure",
        ),
        (
            "Pod ephemeral local storage usage exceeds the total limit of containers 1Gi. ",
            "it used more than its ephemeral-storage limit of 1Gi",
        ),
    ] {
        let scene = Scene::dead(137)
            .exit_reason("ContainerStatusUnknown")
            .set("/status/phase", json!("Failed"))
            .set("/status/reason", json!("Evicted"))
            .set("/status/message", json!(message));
        assert_eq!(
            scene.finding().summary,
            format!("Evicted because {expected}")
        );
    }
}

#[test]
fn deletion_preemption_and_shutdown_are_no_crashes() {
    let marked = |reason| json!([{"type": "DisruptionTarget", "status": "True", "reason": reason}]);
    for (path, value) in [
        ("/metadata/deletionTimestamp", json!(ago(5))),
        ("/status/conditions", marked("PreemptionByScheduler")),
        ("/status/conditions", marked("EvictionByEvictionAPI")),
        ("/status/reason", json!("Terminated")),
        ("/status/reason", json!("Preempting")),
    ] {
        assert_eq!(
            Scene::dead(2).log(Ok(GO_RACE)).set(path, value).symptom(),
            None,
            "{path}"
        );
    }
}

#[test]
fn a_failed_job_shows_for_the_window_and_its_stopped_sidecar_not_at_all() {
    let failed = |age: i64, phase: &str| {
        Scene::new(0, ended(2, age + 5, age), json!({}))
            .set("/spec/restartPolicy", json!("Never"))
            .set(
                "/spec/initContainers",
                json!([{"name": "proxy", "restartPolicy": "Always"}]),
            )
            .set(
                "/status/initContainerStatuses",
                json!([{"name": "proxy", "state": ended(137, age + 9, age)}]),
            )
            .set("/status/phase", json!(phase))
    };
    for phase in ["Running", "Failed"] {
        assert_eq!(
            failed(DAY - 1, phase).finding().container.as_deref(),
            Some("app")
        );
    }
    assert_eq!(failed(DAY, "Failed").symptom(), None);
}

#[test]
fn a_probe_kill_belongs_to_the_instance_that_was_alive_and_outranks_its_log() {
    let killed = |age| {
        Scene::dead(137)
            .with_liveness()
            .events([event("Killing", LIVENESS_KILL, age)])
    };
    let finding = killed(40)
        .log(Ok("error: open /etc/x: no such file or directory\n"))
        .finding();
    assert_eq!(
        (finding.reason, finding.confidence),
        (Reason::LivenessProbeFailed, Confidence::High)
    );
    assert_eq!(killed(200).finding().reason, Reason::Killed);
}

#[test]
fn a_probe_kill_stays_known_once_events_are_silenced_unless_the_program_dies_by_itself() {
    let first = || {
        Scene::dead(137)
            .with_liveness()
            .events([event("Killing", LIVENESS_KILL, 40)])
    };
    let later = |code, lifetime: i64| {
        Scene::new(9, ended(code, 10 + lifetime, 10), json!({}))
            .with_liveness()
            .log(Ok("serving\n"))
    };
    let expired = later(137, 60).after(first()).finding();
    assert_eq!(
        (expired.reason, expired.evidence),
        (Reason::LivenessProbeFailed, vec![LIVENESS_KILL.into()])
    );
    let old_event = || [event("Killing", LIVENESS_KILL, 900)];
    let silenced = later(137, 60).events(old_event()).finding();
    assert_eq!(
        (silenced.reason, silenced.confidence),
        (Reason::LivenessProbeFailed, Confidence::Medium)
    );

    assert_eq!(
        later(137, 2).events(old_event()).finding().reason,
        Reason::Killed,
        "too soon for the probe"
    );
    assert_eq!(
        later(2, 60)
            .events(old_event())
            .log(Ok(GO_RACE))
            .finding()
            .reason,
        Reason::DataRace
    );
}

#[test]
fn a_flood_of_warnings_can_silence_the_kill_of_an_early_run() {
    let second_run = |failed_probes| {
        let mut unready = event("Unhealthy", "Readiness probe failed: 503", 200);
        unready.count = failed_probes;
        let scene = Scene::new(1, ended(137, 70, 10), json!({})).with_liveness();
        let events = [event("Killing", LIVENESS_KILL, 300), unready];
        scene.log(Ok("serving\n")).events(events).finding().reason
    };
    assert_eq!(second_run(20), Reason::LivenessProbeFailed);
    assert_eq!(second_run(2), Reason::Killed);
}

#[test]
fn a_failed_read_keeps_a_known_cause_but_a_silent_log_does_not() {
    let known = || Scene::dead(2).log(Ok(GO_RACE));
    for gap in [LogGap::Gone, LogGap::Forbidden, LogGap::Unreachable] {
        assert_eq!(
            Scene::dead(2).log(Err(gap)).after(known()).finding().reason,
            Reason::DataRace
        );
        assert!(
            Scene::dead(2)
                .log(Err(gap))
                .finding()
                .summary
                .ends_with(&gap.to_string())
        );
    }
    assert_eq!(
        Scene::dead(2).after(known()).finding().reason,
        Reason::Unknown
    );
    assert_eq!(
        Scene::dead(2)
            .log(Err(LogGap::Off))
            .after(known())
            .finding()
            .reason,
        Reason::Unknown
    );
}

#[test]
fn a_termination_message_stands_in_for_the_log_and_is_guarded_like_it() {
    let scene = Scene::dead(2).log(Err(LogGap::Gone)).set(
        "/status/containerStatuses/0/state/terminated/message",
        json!(GO_RACE),
    );
    let finding = scene.finding();
    assert!(
        finding
            .summary
            .ends_with("(from the termination message: the log is gone)")
    );
    assert_eq!(finding.reason, Reason::DataRace);
    assert_eq!(finding.without_log().evidence, [""; 0]);
}

#[test]
fn a_last_state_that_the_kubelet_drops_loses_no_cause() {
    let known = || Scene::new(24, ended(2, 30, 20), json!({}));
    let forgotten = |restarts| Scene::new(restarts, running(19), json!({}));
    let mut restored = pod(forgotten(25).pod);
    restore_last_states(&mut restored, &pod(known().pod));
    assert_eq!(restored.terminations().next().unwrap().ended.exit_code, 2);

    assert_eq!(
        forgotten(26).after(known()).finding().reason,
        Reason::DataRace
    );
    let unexplained = forgotten(25).finding();
    assert_eq!(
        (unexplained.symptom, unexplained.exit_code),
        (Some(Symptom::Restarting), None)
    );
    assert_eq!(forgotten(2).symptom(), None);
}
