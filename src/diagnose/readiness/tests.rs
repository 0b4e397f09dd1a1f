use serde_json::{Value, json};

use super::*;
use crate::{
    cache::{Cache, Kind},
    diagnose::{self, crash::History, stored},
    model::{
        EventRecord, Node,
        testing::{ago, event, now, pod},
    },
};

const REFUSED: &str =
    "Get \"http://10.0.0.7:8081/ready\": dial tcp 10.0.0.7:8081: connect: connection refused";
const REJECTED: &str = "ERROR pq: password authentication failed for user \"shop\"\n";
const STATUS: &str = "/status/containerStatuses/0";

struct Scene {
    pod: Value,
    log: Result<String, LogGap>,
    events: Vec<EventRecord>,
    previous: Vec<Finding>,
    nodes: Vec<Value>,
    dropouts: Dropouts,
    policy: Policy,
}

impl Scene {
    /// A pod that has been running, and never Ready, for so many seconds.
    fn unready(age: i64) -> Self {
        let probe = json!({"httpGet": {"port": 8081, "path": "/ready"}});
        let pod = json!({
            "metadata": {"name": "api", "namespace": "shop"},
            "spec": {"nodeName": "n1", "containers": [{"name": "app", "readinessProbe": probe}]},
            "status": {
                "phase": "Running", "startTime": ago(age),
                "conditions": [{"type": "Ready", "status": "False", "lastTransitionTime": ago(age)}],
                "containerStatuses": [{"name": "app", "ready": false, "state": {"running": {"startedAt": ago(age)}}}],
            },
        });
        Self {
            pod,
            log: Ok(String::new()),
            events: Vec::new(),
            previous: Vec::new(),
            nodes: Vec::new(),
            dropouts: Dropouts::default(),
            policy: Policy::default(),
        }
    }

    fn initializing(age: i64) -> Self {
        let running = json!({"running": {"startedAt": ago(age)}});
        Self::unready(age)
            .set("/spec", json!({"initContainers": [{"name": "setup"}]}))
            .set("/status", json!({"phase": "Pending", "initContainerStatuses": [{"name": "setup", "state": running}]}))
            .set(STATUS, json!({"state": {"waiting": {"reason": "PodInitializing"}}}))
    }

    fn set(mut self, path: &str, fields: Value) -> Self {
        let object = self.pod.pointer_mut(path).unwrap().as_object_mut().unwrap();
        object.extend(fields.as_object().unwrap().clone());
        self
    }

    fn container(self, fields: Value) -> Self {
        self.set("/spec/containers/0", fields)
    }

    fn changed(self, is_ready: bool, age: i64) -> Self {
        let status = if is_ready { "True" } else { "False" };
        let condition = json!({"status": status, "lastTransitionTime": ago(age)});
        (self.set("/status/conditions/0", condition)).set(STATUS, json!({"ready": is_ready}))
    }

    fn failing(mut self, output: &str) -> Self {
        (self.events).push(event(
            "Unhealthy",
            &format!("Readiness probe failed: {output}"),
            5,
        ));
        self
    }

    fn log(mut self, log: impl Into<String>) -> Self {
        self.log = Ok(log.into());
        self
    }

    fn on_node(mut self, status: &str, age: i64, spec: Value) -> Self {
        let ready = json!({"type": "Ready", "status": status, "reason": "Why", "lastTransitionTime": ago(age)});
        let labels = json!({crate::cache::ZONE: "east"});
        let metadata = json!({"name": format!("n{}", self.nodes.len() + 1), "labels": labels});
        (self.nodes)
            .push(json!({"metadata": metadata, "spec": spec, "status": {"conditions": [ready]}}));
        self
    }

    fn diagnosis(&self) -> Diagnosis {
        let (pod, mut cache, mut history) =
            (pod(self.pod.clone()), Cache::default(), History::default());
        for node in self.nodes.clone() {
            (serde_json::from_value::<Node>(node).unwrap()).apply(&mut cache, &mut Vec::new());
            cache.end_list::<Node>(&|_, _| true, &mut Vec::new());
        }
        for (_, container, _) in pod.containers() {
            let log = self.log.as_ref().map(String::as_bytes).map_err(|gap| *gap);
            history.record_live(
                &container.name,
                LiveLog::new(container, log, &self.policy, now()).into(),
            );
        }
        let mut view = PodView::of(&cache, &pod, &self.previous, &history);
        (view.events, view.cluster.dropouts) = (self.events.iter().collect(), self.dropouts);
        diagnose::diagnose(&view, &self.policy, now())
    }

    /// `Reason: summary`, or nothing.
    fn says(&self) -> String {
        let findings = self.diagnosis().findings;
        for finding in &findings {
            let stored = stored::checked(finding.clone(), &self.policy);
            assert_eq!(
                stored.summary, finding.summary,
                "it must survive being read back"
            );
        }
        String::from_iter(
            findings
                .iter()
                .map(|it| format!("{}: {}", it.reason, it.summary)),
        )
    }

    #[track_caller]
    fn gives(&self, reason: &str, words: &str) {
        let said = self.says();
        assert!(
            said.starts_with(&format!("{reason}: ")) && said.contains(words),
            "{said}"
        );
    }
}

#[test]
fn a_start_has_its_probes_budget_and_then_the_policys_time() {
    let slow = json!({"startupProbe": {"tcpSocket": {"port": 80}, "failureThreshold": 60}});
    let late = json!({"livenessProbe": {"tcpSocket": {"port": 80}, "initialDelaySeconds": 90}});
    for (fields, budget) in [(json!({}), 30), (slow, 630), (late, 90)] {
        for (policy, due) in [
            (Policy::default(), budget + 300),
            (Policy::default().on_demand(), budget),
        ] {
            let at = |age| {
                Scene {
                    policy: policy.clone(),
                    ..Scene::unready(age).container(fields.clone())
                }
                .diagnosis()
            };
            assert_eq!(
                (at(due - 1).findings, at(due - 1).recheck_at),
                (vec![], Some(ago(-1)))
            );
            assert_eq!(at(due).findings[0].symptom, Some(Symptom::NotReady));
        }
    }
    assert_eq!(Scene::unready(9000).changed(false, 299).says(), "");
    assert_eq!(
        Scene::unready(9000)
            .changed(true, 5)
            .log(REJECTED.repeat(9))
            .says(),
        ""
    );
    assert_eq!(
        Scene::unready(9000)
            .set("/metadata", json!({"deletionTimestamp": ago(-20)}))
            .says(),
        ""
    );
}

#[test]
fn the_probes_failure_and_the_spec_name_its_mistake() {
    let (wrong, failed) = ("ProbeMisconfigured", "ReadinessProbeFailed");
    let ports = |port| json!({"ports": [{"containerPort": port}]});
    let probe = |probe| json!({"readinessProbe": probe});
    let curl = || probe(json!({"exec": {"command": ["sh", "-c", "curl localhost"]}}));
    let status = |code| format!("HTTP probe failed with statuscode: {code}");
    #[rustfmt::skip]
    let cases = [
        (ports(8080), REFUSED, "", wrong, "nothing listens on port 8081; the container declares port 8080"),
        (ports(8081), REFUSED, "listening on :9000", wrong, "it listens on port 9000"),
        (ports(8081), REFUSED, "listening on 127.0.0.1:8081", wrong, "port 8081 of localhost only"),
        (ports(8081), REFUSED, "", failed, "(GET :8081/ready): nothing listens on port 8081"),
        (ports(8080), REFUSED, "listening on :8081", failed, "connection refused"),
        (json!({}), &status(404), "", wrong, "no such path (status 404)"),
        (json!({}), &status(401), "", wrong, "requires authentication"),
        (json!({}), &status(503), "", failed, "503"),
        (json!({}), &status(400), "", failed, "400"),
        (probe(json!({"httpGet": {"port": 8443}})), &status(400), "", wrong, "HTTP to an HTTPS port"),
        (json!({}), r#"malformed HTTP response "\x15\x03\x01\x00""#, "", wrong, "HTTP to an HTTPS port"),
        (json!({}), "http: server gave HTTP response to HTTPS client", "", wrong, "HTTPS to a port"),
        (json!({"resources": {"limits": {"cpu": "50m"}}}), "context deadline exceeded", "", failed, "timeoutSeconds 1, with a CPU limit of 50m"),
        (probe(json!({"httpGet": {"port": "web"}})), "strconv.Atoi: parsing \"web\": invalid syntax", "", wrong, "declares no port web"),
        (curl(), "exec: \"sh\": executable file not found in $PATH", "", wrong, "not in the image"),
        (curl(), "sh: 1: curl: not found", "", wrong, "not in the image"),
        (curl(), "cat: /tmp/ready: No such file or directory", "", failed, "/tmp/ready"),
        (curl(), "curl: (7) Connection refused", "", failed, "refused"),
    ];
    for (fields, output, log, reason, words) in cases {
        Scene::unready(900)
            .container(fields)
            .failing(output)
            .log(log)
            .gives(reason, words);
    }
}

#[test]
fn the_logs_complaint_outranks_a_guess_at_the_port_and_outlives_the_log() {
    let scene = || {
        Scene::unready(900)
            .container(json!({"ports": [{"containerPort": 8080}]}))
            .log(REJECTED.repeat(3))
    };
    scene()
        .failing("HTTP probe failed with statuscode: 404")
        .gives("ProbeMisconfigured", "404");
    let mut scene = scene().failing(REFUSED);
    scene.gives("AuthFailed", "shop");
    (scene.previous, scene.log) = (scene.diagnosis().findings, Err(LogGap::Unreachable));
    scene.gives("AuthFailed", "shop");
    scene.log("fine").gives("ProbeMisconfigured", "8080");

    let rule = json!({"name": "license", "pattern": "lapsed", "reason": "Unlicensed"});
    let policy = Policy::from_json(json!({"rules": [rule], "redact": ["acme"]}));
    let scene = Scene {
        policy,
        ..Scene::unready(900).log("license of acme lapsed\n".repeat(3))
    };
    scene.gives("Unlicensed", "lapsed");
    assert!(!format!("{:?}", scene.diagnosis().findings).contains("acme"));
}

#[test]
fn a_fresh_crash_stands_and_an_old_one_makes_way() {
    let restarted = |age: i64| {
        let ended = json!({"terminated": {"exitCode": 137, "reason": "OOMKilled", "finishedAt": ago(age + 1)}});
        Scene::unready(age).set(STATUS, json!({"restartCount": 5, "lastState": ended}))
    };
    restarted(400).gives("OOMKilled", "");
    restarted(700).gives("ReadinessProbeFailed", "");
}

#[test]
fn an_init_container_is_stuck_when_it_waits_or_is_silent_for_an_hour() {
    let stuck = "InitContainerStuck";
    let at = |age, text: &str| format!("{:.9}\n{text}\n", ago(age));
    Scene::initializing(400)
        .log("waiting for db:5432\n")
        .gives(stuck, "waiting for db:5432");
    Scene::initializing(400)
        .log(REJECTED.repeat(3))
        .gives("AuthFailed", "keeps waiting");
    Scene::initializing(3600).gives(stuck, "nothing for an hour");
    Scene::initializing(9000)
        .log(at(3600, "copying"))
        .gives(stuck, "nothing for an hour");
    Scene {
        log: Err(LogGap::NotSaved),
        ..Scene::initializing(3600)
    }
    .gives(stuck, "not seen");
    for quiet in [
        Scene::initializing(300).log("waiting for db:5432\n"),
        Scene::initializing(3599),
        Scene::initializing(9000).log(at(3000, "migrated batch 1")),
        Scene::initializing(9000).log("migrated batch 1\n"),
        Scene::initializing(9000).log(at(60, "migrated batch 1") + "waiting for the lock\n"),
    ] {
        assert_eq!(quiet.says(), "", "{:?}", quiet.log);
    }
}

#[test]
fn a_gate_is_named_once_the_containers_are_ready() {
    let gated = |age| {
        Scene::unready(age).set(
            "/spec",
            json!({"readinessGates": [{"conditionType": "example.com/lb"}]}),
        )
    };
    gated(900).gives("ReadinessProbeFailed", "");
    gated(900)
        .set(STATUS, json!({"ready": true}))
        .gives("ReadinessGatePending", "example.com/lb");
    assert_eq!(gated(329).set(STATUS, json!({"ready": true})).says(), "");
}

#[test]
fn a_node_that_is_down_takes_the_blame_but_not_for_what_a_drain_leaves() {
    let marked = || Scene::unready(9000).set(STATUS, json!({"ready": true}));
    let creating = json!({"state": {"waiting": {"reason": "ContainerCreating"}}});
    let creating = Scene::unready(9000)
        .set("/status", json!({"phase": "Pending"}))
        .set(STATUS, creating);
    marked()
        .on_node("Unknown", 300, json!({}))
        .gives("NodeLost", "n1 has stopped reporting (Ready=Unknown: Why)");
    creating
        .on_node("False", 300, json!({}))
        .gives("NodeLost", "n1 is NotReady");
    marked()
        .on_node("True", 900, json!({}))
        .gives("Unknown", "marked as not Ready");
    let mut unseen = marked();
    unseen
        .events
        .push(event("NodeNotReady", "Node is not ready", 9000));
    unseen.gives("NodeLost", "n1");

    let agent = || {
        marked().set("/metadata", json!({"ownerReferences": [{"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "a", "uid": "1"}]}))
    };
    agent()
        .on_node("Unknown", 900, json!({}))
        .gives("NodeLost", "n1");
    for quiet in [
        agent().on_node("Unknown", 900, json!({"unschedulable": true})),
        marked().on_node("Unknown", 299, json!({})),
        marked().on_node("True", 5, json!({})),
    ] {
        assert_eq!(quiet.says(), "");
    }
}

#[test]
fn a_failed_zone_is_told_at_once_and_stays_told_while_it_comes_back() {
    let in_zone = |statuses: &[&str]| {
        let marked = Scene::unready(9000).set(STATUS, json!({"ready": true}));
        (statuses.iter()).fold(marked, |scene, status| scene.on_node(status, 2, json!({})))
    };
    let failed = in_zone(&["Unknown", "Unknown", "Unknown", "True", "True"]);
    failed.gives("NodeLost", "n1 has stopped reporting");
    let mut recovering = in_zone(&["Unknown", "True", "True", "True", "True"]);
    assert_eq!(recovering.says(), "");
    recovering.previous = failed.diagnosis().findings;
    recovering.gives("NodeLost", "n1");
    for quiet in [
        &["Unknown", "Unknown"][..],
        &["Unknown", "Unknown", "Unknown", "True", "True", "True"],
        &["False", "False", "False"],
    ] {
        assert_eq!(in_zone(quiet).says(), "");
    }
}

#[test]
fn flapping_is_one_finding_until_the_pod_stays_ready() {
    let dropped = |count, first| Scene {
        dropouts: Dropouts {
            count,
            first: ago(first),
        },
        ..Scene::unready(9000).changed(false, 5)
    };
    assert_eq!(dropped(2, 900).says() + &dropped(9, 299).says(), "");
    dropped(3, 300).gives("ReadinessProbeFailed", FLAPS);
    // Without the count, as after a failover.
    let previous = dropped(3, 300).diagnosis().findings;
    let later = |is_ready, age| {
        Scene {
            previous: previous.clone(),
            ..Scene::unready(9000).changed(is_ready, age).failing("no")
        }
        .diagnosis()
        .findings
    };
    assert_eq!(
        [later(true, 599), later(false, 1)],
        [previous.clone(), previous.clone()]
    );
    assert_eq!(later(true, 600), []);
    assert!(!later(false, 600)[0].summary.starts_with(FLAPS));
}

#[test]
fn a_log_is_read_ever_more_rarely() {
    let (policy, pod) = (Policy::default(), pod(Scene::unready(0).pod));
    let (cache, mut history) = (Cache::default(), History::default());
    let reads = (0..200).filter(|minute| {
        let now = ago(-30 - 60 * minute);
        let is_due =
            !wanted_logs(&PodView::of(&cache, &pod, &[], &history), &policy, now).is_empty();
        if is_due {
            history.record_live(
                "app",
                LiveLog::new(&pod.spec.containers[0], Ok(b""), &policy, now).into(),
            );
        }
        is_due
    });
    assert_eq!(
        Vec::from_iter(reads),
        [5, 6, 7, 9, 13, 21, 37, 69, 129, 189]
    );
}

#[test]
fn a_timeout_now_and_then_does_not_hide_a_wrong_probe_but_an_answer_ends_it() {
    let wrong = || Scene::unready(900).failing("HTTP probe failed with statuscode: 404");
    wrong()
        .failing("context deadline exceeded")
        .gives("ProbeMisconfigured", "404");
    wrong()
        .failing("HTTP probe failed with statuscode: 503")
        .gives("ReadinessProbeFailed", "503");
}

#[test]
fn a_gate_that_has_just_opened_is_no_fault() {
    let conditions = json!([
        {"type": "Ready", "status": "False", "reason": "ReadinessGatesNotReady"},
        {"type": "example.com/lb", "status": "True"},
    ]);
    let scene = Scene::unready(900)
        .set(
            "/spec",
            json!({"readinessGates": [{"conditionType": "example.com/lb"}]}),
        )
        .set("/status", json!({"conditions": conditions}))
        .set(STATUS, json!({"ready": true}));
    assert_eq!(scene.says(), "");
}
