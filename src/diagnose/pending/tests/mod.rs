//! Objects go into a cache as a watch would bring them, and findings come out.

mod held;
mod nodes;
mod schedule;
mod start;
mod storage;
mod verdicts;

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    api::{Finding, Reason},
    cache::ObjectKey,
    diagnose::{Diagnosis, crash::History, diagnose},
    model::{
        Claim, Class, Node, Pod, Volume,
        testing::{ago, now},
    },
    policy::Policy,
    source::snapshot::Snapshot,
};

const HOUR: i64 = 3600;

/// A cluster with the pod shop/app, and the memory of its last diagnosis.
struct World {
    snapshot: Snapshot,
    policy: Policy,
    now: Timestamp,
    previous: Vec<Finding>,
}

impl World {
    /// Only pods and Events can be read.
    fn blind(objects: &[Value]) -> Self {
        let mut world = Self {
            snapshot: Snapshot::default(),
            policy: Policy::default(),
            now: now(),
            previous: Vec::new(),
        };
        world.add(objects);
        world
    }

    fn new(objects: &[Value]) -> Self {
        let mut world = Self::blind(objects);
        world.snapshot.end_list::<Node>();
        world.snapshot.end_list::<Claim>();
        world.snapshot.end_list::<Volume>();
        world.snapshot.end_list::<Class>();
        world.snapshot.cache.has_every_pod = true;
        world
    }

    fn add(&mut self, objects: &[Value]) -> &mut Self {
        for object in objects {
            let snapshot = &mut self.snapshot;
            match object["kind"].as_str().unwrap() {
                "Pod" => snapshot.add(Pod::deserialize(object).unwrap()),
                "Node" => snapshot.add(Node::deserialize(object).unwrap()),
                "Claim" => snapshot.add(Claim::deserialize(object).unwrap()),
                "Volume" => snapshot.add(Volume::deserialize(object).unwrap()),
                "Class" => snapshot.add(Class::deserialize(object).unwrap()),
                _ => snapshot.add(crate::model::Event::deserialize(object).unwrap()),
            }
        }
        self
    }

    fn pass(&mut self, seconds: i64) -> &mut Self {
        self.now += SignedDuration::from_secs(seconds);
        self
    }

    fn expire_events(&mut self) -> &mut Self {
        (self.snapshot.cache).end_list::<crate::model::Event>(&|_, _| false, &mut Vec::new());
        self
    }

    fn key(&self) -> ObjectKey {
        self.snapshot.cache.pods.key("shop", "app").unwrap()
    }

    fn diagnose(&mut self) -> Diagnosis {
        let (cache, history) = (&self.snapshot.cache, History::default());
        let pod = &cache.pods.tracked(&self.key()).unwrap().pod;
        let diagnosis = diagnose(
            &crate::diagnose::PodView::of(cache, pod, &self.previous, &history),
            &self.policy,
            self.now,
        );
        self.previous.clone_from(&diagnosis.findings);
        diagnosis
    }

    #[track_caller]
    fn finding(&mut self) -> Finding {
        let [finding] = self.diagnose().findings.try_into().unwrap();
        finding
    }

    /// The only finding as `Reason: summary`.
    #[track_caller]
    fn says(&mut self) -> String {
        let finding = self.finding();
        format!("{}: {}", finding.reason, finding.summary)
    }

    #[track_caller]
    fn is_quiet(&mut self) {
        assert_eq!(self.diagnose().findings, []);
    }
}

/// `base` with `patch` merged in at every depth.
fn merged(mut base: Value, patch: Value) -> Value {
    let (Value::Object(fields), true) = (patch.clone(), base.is_object()) else {
        return patch;
    };
    for (key, value) in fields {
        base[&key] = merged(base[&key].take(), value);
    }
    base
}

fn object(kind: &str, name: &str, rest: Value) -> Value {
    let namespace = ["Pod", "Claim", "Event"].contains(&kind).then_some("shop");
    let metadata =
        json!({"name": name, "namespace": namespace, "uid": name, "creationTimestamp": ago(HOUR)});
    merged(json!({"kind": kind, "metadata": metadata}), rest)
}

fn asking(requests: Value) -> Value {
    json!({"containers": [{"name": "app", "image": "app:1", "resources": {"requests": requests}}]})
}

/// The pod, unschedulable for an hour.
fn refused(message: &str, spec: Value) -> Value {
    let condition = json!({"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": message, "lastTransitionTime": ago(HOUR)});
    let status = json!({"phase": "Pending", "conditions": [condition]});
    object(
        "Pod",
        "app",
        json!({"spec": merged(asking(json!({})), spec), "status": status}),
    )
}

fn running(namespace: &str, name: &str, node: &str, spec: Value) -> Value {
    let spec = merged(spec, json!({"nodeName": node}));
    object(
        "Pod",
        name,
        json!({"metadata": {"namespace": namespace}, "spec": spec, "status": {"phase": "Running"}}),
    )
}

/// A node with 8 CPUs.
fn node(name: &str, labels: Value, spec: Value) -> Value {
    let status = json!({"allocatable": {"cpu": "8", "memory": "16Gi", "pods": "110"}});
    object(
        "Node",
        name,
        json!({"metadata": {"labels": labels}, "spec": spec, "status": status}),
    )
}

fn tainted(key: &str) -> Value {
    json!({"taints": [{"key": key, "effect": "NoSchedule"}]})
}

fn using(claim: &str) -> Value {
    json!({"volumes": [{"name": "store", "persistentVolumeClaim": {"claimName": claim}}]})
}

/// An Event about the pod.
fn event(reason: &str, message: &str, seconds_ago: i64) -> Value {
    let fields = json!({
        "involvedObject": {"kind": "Pod", "name": "app", "fieldPath": "spec.containers{app}"},
        "reason": reason, "message": message,
        "firstTimestamp": ago(seconds_ago), "lastTimestamp": ago(seconds_ago),
    });
    object("Event", &format!("{reason}.{message}"), fields)
}

#[test]
fn text_from_the_cluster_is_redacted_and_bounded() {
    let message = format!(
        "extender https://ann:hunter2secret@example.com said \x1b[31m{} no",
        "é ".repeat(900)
    );
    let finding = World::new(&[refused(&message, json!({}))]).finding();
    assert_eq!(finding.reason, Reason::Unschedulable);
    assert!(finding.summary.len() <= 300 && finding.evidence[0].len() <= 400);
    for text in [&finding.summary, &finding.evidence[0]] {
        assert!(
            !text.contains("hunter2") && !text.contains('\x1b') && text.ends_with(" no"),
            "{text}"
        );
    }
}

proptest::proptest! {
    #[test]
    fn no_message_causes_a_panic(
        message in r#"([0-9]{1,20}|[ ,:/.(){}"'\\\[\]é]|, |: | nodes are available: |Insufficient |taint |find key |" not found|desc = |volume "|error processing PVC |preemption:){0,24}"#
    ) {
        World::new(&[refused(&message, using("data"))]).finding();
        World::blind(&[refused(&message, json!({}))]).finding();
        for state in ["ErrImagePull", "CreateContainerError"] {
            World::blind(&[start::waiting(state, &message)]).finding();
        }
        World::blind(&[start::waiting("ContainerCreating", ""), event("FailedMount", &message, 5)]).finding();
    }
}
