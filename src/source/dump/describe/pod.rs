//! A pod, with what its description leaves out but its state and its Events give away.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{
    clock::Clock,
    conditions,
    events::{Age, Event},
    outline::Block,
    spec::{named, pod_spec},
};
use crate::model::after;

/// A deleted pod whose grace period is 0 is kept only by a finalizer.
const SOME_FINALIZER: &str = "(not shown by kubectl describe)";

pub fn containers(pod: Block<'_>) -> impl Iterator<Item = Block<'_>> {
    named(pod.get("Init Containers")).chain(named(pod.get("Containers")))
}

pub fn has_ended(pod: Block<'_>) -> bool {
    ["Failed", "Succeeded"].contains(&pod.str("Status"))
}

pub fn node_of(pod: Block<'_>) -> Option<&str> {
    let name = pod.str("Node").split('/').next();
    name.filter(|it| !it.is_empty())
}

pub fn awaits_kubelet(pod: Block<'_>) -> bool {
    pod.str("Status") == "Pending" && containers(pod).all(|it| !it.has("State"))
}

fn restarts(container: Block<'_>) -> i32 {
    container.number("Restart Count").unwrap_or(0).max(0)
}

/// Gives each of the kubelet's Events its container, where only one can be meant.
pub fn attribute<'a>(pod: Block<'a>, events: &mut [Event<'a>]) {
    let all = Vec::from_iter(containers(pod));
    let only = |is_meant: &dyn Fn(Block<'a>) -> bool| {
        let mut meant = all.iter().filter(|it| is_meant(**it));
        meant.next().filter(|_| meant.next().is_none())
    };
    for event in events.iter_mut().filter(|it| it.container.is_none()) {
        let (message, words) = (event.message, event.message.split([' ', ':']));
        let first_word = words.clone().next().unwrap_or_default();
        let mut rest = words.skip_while(|it| !it.eq_ignore_ascii_case("container"));
        let name = rest.by_ref().skip(1).find(|it| !it.is_empty());
        let is_failing = |it: Block<'_>| !it.is_true("Ready") || restarts(it) > 0;
        let meant = match event.reason {
            "Unhealthy" | "ProbeWarning" => only(&|it| it.has(first_word))
                .or_else(|| only(&|it| it.has(first_word) && is_failing(it)))
                .or_else(|| only(&|it| it.has(first_word) && !it.is_true("Ready"))),
            "Pulling"
            | "Pulled"
            | "Created"
            | "Started"
            | "Killing"
            | "BackOff"
            | "Failed"
            | "InspectFailed"
            | "ErrImageNeverPull"
            | "FailedPostStartHook" => only(&|_| true)
                .or_else(|| only(&|it| Some(it.key()) == name))
                .or_else(|| only(&|it| message.contains(&format!("\"{}\"", it.str("Image")))))
                .or_else(|| only(&is_failing).filter(|_| event.reason == "FailedPostStartHook")),
            _ => None,
        };
        event.container = meant.map(|it| it.key());
    }
}

pub fn object(pod: Block<'_>, events: &[Event<'_>], now: Timestamp) -> Value {
    let mut spec = pod_spec(pod);
    spec["crashlens.dev/described"] = true.into();
    spec["nodeName"] = node_of(pod).into();
    spec["restartPolicy"] = restart_policy(pod).into();
    let host_ip = pod.str("Node").split('/').nth(1);
    spec["hostNetwork"] = (pod.some("IP").is_some() && pod.some("IP") == host_ip).into();
    let all = Vec::from_iter(containers(pod));
    let last_begun = all.iter().rposition(|it| has_begun(*it));
    let inits = spec["initContainers"].as_array_mut().into_iter().flatten();
    for (position, (init, container)) in inits.zip(&all).enumerate() {
        // Only a sidecar may have probes, or be unfinished when a later container begins.
        let is_probed = ["Liveness", "Readiness", "Startup"]
            .iter()
            .any(|it| container.has(it));
        let is_done = container.get("State").number("Exit Code") == Some(0);
        if is_probed || !is_done && last_begun > Some(position) {
            init["restartPolicy"] = "Always".into();
        }
    }

    let started = pod.time("Start Time");
    let mut conditions = conditions(pod);
    for condition in &mut conditions {
        if condition["type"] == "PodScheduled" {
            condition["lastTransitionTime"] = json!(started);
        } else if condition["type"] == "DisruptionTarget" {
            condition["reason"] = disruption(pod, events).into();
        }
    }
    let statuses = |key| {
        let with_status = named(pod.get(key)).filter(|it| it.has("State"));
        Vec::from_iter(with_status.map(|it| container_status(it, events)))
    };
    let addresses = pod
        .get("IPs")
        .children()
        .map(|it| json!({"ip": it.value()}));
    let first_event = events.iter().filter_map(|it| Some(it.first?.before(now)));
    let mut metadata = deletion(pod, events, now);
    metadata["creationTimestamp"] = json!(first_event.chain(started).min());
    json!({
        "metadata": metadata,
        "spec": spec,
        "status": {
            // For a pod that is being deleted, it follows from the containers.
            "phase": pod.some("Status").filter(|it| !it.starts_with("Terminating")),
            "reason": pod.some("Reason"),
            "message": pod.some("Message"),
            "startTime": started,
            "hostIP": host_ip.filter(|it| !it.is_empty()),
            "podIP": pod.some("IP"),
            "podIPs": Vec::from_iter(addresses),
            "nominatedNodeName": pod.some("NominatedNodeName"),
            "conditions": conditions,
            "initContainerStatuses": statuses("Init Containers"),
            "containerStatuses": statuses("Containers"),
        },
    })
}

/// The reason of the DisruptionTarget condition, where something else gives it away.
fn disruption(pod: Block<'_>, events: &[Event<'_>]) -> Option<&'static str> {
    let eviction = events
        .iter()
        .rfind(|it| it.reason == "TaintManagerEviction");
    if is_collected(pod) {
        Some("DeletionByPodGC")
    } else if eviction.is_some_and(|it| it.message.starts_with("Marking for deletion")) {
        Some("DeletionByTaintManager")
    } else {
        pod.has("Reason").then_some("TerminationByKubelet")
    }
}

fn is_disrupted(pod: Block<'_>) -> bool {
    let mut conditions = pod.get("Conditions").table();
    conditions.any(|it| it.split_whitespace().eq(["DisruptionTarget", "True"]))
}

/// The pod garbage collector fails the pods of a node that is gone, and leaves their containers'
/// states as they were (pkg/controller/podgc/gc_controller.go). A kubelet ends the containers first, or gives a reason.
fn is_collected(pod: Block<'_>) -> bool {
    let mut regular = named(pod.get("Containers"));
    pod.str("Status") == "Failed"
        && is_disrupted(pod)
        && !pod.has("Reason")
        && regular.any(|it| it.str("State") != "Terminated")
}

fn has_begun(container: Block<'_>) -> bool {
    let state = container.get("State");
    container.has("State")
        && !["PodInitializing", "ContainerStatusUnknown"].contains(&state.str("Reason"))
}

fn restart_policy(pod: Block<'_>) -> &'static str {
    let owner = pod.str("Controlled By").split('/').next();
    let keeps_it_running = matches!(
        owner,
        Some("ReplicaSet" | "StatefulSet" | "DaemonSet" | "ReplicationController")
    );
    let exit_code = |it: Block<'_>, state| it.get(state).number("Exit Code");
    let regular = || named(pod.get("Containers"));
    // A container that has done its work and was not started again.
    let is_done = |it| {
        exit_code(it, "State") == Some(0)
            && exit_code(it, "Last State") != Some(0)
            && regular().count() > 1
    };
    if keeps_it_running && !has_ended(pod) {
        "Always"
    } else if has_ended(pod) || owner == Some("Job") && containers(pod).all(|it| restarts(it) == 0)
    {
        "Never"
    } else if owner == Some("Job") || regular().any(is_done) {
        "OnFailure"
    } else {
        "Always"
    }
}

/// The metadata of a pod that is being deleted.
fn deletion(pod: Block<'_>, events: &[Event<'_>], now: Timestamp) -> Value {
    let (deadline, grace) = match super::terminating_for(pod) {
        // An age that is `<invalid>` is still ahead.
        Some(age) => (
            age.map_or(now, |it| it.before(now)),
            pod.number("Termination Grace Period"),
        ),
        // The collector deletes it with no grace period, at a time that isn't shown.
        None if is_collected(pod) => (now, Some(0)),
        None => match stopped_for_deletion(pod, events) {
            Some(age) => (age.before(now), None),
            None => return json!({}),
        },
    };
    json!({
        "deletionTimestamp": deadline,
        "deletionGracePeriodSeconds": grace,
        "finalizers": (grace == Some(0) || node_of(pod).is_none()).then_some([SOME_FINALIZER]),
    })
}

/// Newer versions don't say of a pod that has ended that it is being deleted. The kubelet stops a
/// regular container for no other cause without a reason in the status, a probe or a hook.
fn stopped_for_deletion(pod: Block<'_>, events: &[Event<'_>]) -> Option<Age> {
    let has_failed_a_check = events.iter().any(|it| {
        it.reason == "FailedPostStartHook"
            || it.reason == "Unhealthy" && !it.message.starts_with("Readiness")
    });
    // One that was deleted before it started is marked like one that its node has lost.
    let is_marked = |it: Block<'_>| it.get("State").str("Reason") == "ContainerStatusUnknown";
    let never_started =
        containers(pod).all(is_marked) && events.iter().all(|it| it.reason != "Started");
    let stop = events.iter().rfind(|it| {
        never_started && it.reason == "Scheduled"
            || it.message.starts_with("Stopping container")
                && (it.container).is_some_and(|name| pod.get("Containers").has(name))
    });
    let stop = stop.filter(|_| !has_failed_a_check || is_disrupted(pod));
    let age = stop.map(|it| it.last.unwrap_or_default());
    // Whatever else than the kubelet marks a pod as disrupted goes on to delete it.
    let age = age.or(is_disrupted(pod).then(Age::default));
    age.filter(|_| has_ended(pod) && !pod.has("Reason"))
}

fn container_status(container: Block<'_>, events: &[Event<'_>]) -> Value {
    let name = container.key();
    let its = || {
        let all = events.iter().rev();
        all.filter(|it| it.container.is_none_or(|it| it == name))
    };
    let mut current = state(container.get("State"));
    if let Some(waiting) = current.get_mut("waiting") {
        // The message is not shown, but an Event repeats it. Those of pulls are read by themselves.
        let reason = container.get("State").str("Reason");
        let failures = its().filter(|it| it.reason == "Failed");
        let mut errors = failures.filter_map(|it| it.message.strip_prefix("Error: "));
        if reason.ends_with("Error") && !reason.contains("Image") {
            waiting["message"] = errors.find(|it| it.contains(' ')).into();
        }
    }
    let last_failure = its().find(|it| it.reason == "Unhealthy");
    let is_starting = last_failure.is_some_and(|it| it.message.starts_with("Startup"));
    json!({
        "name": name,
        "image": container.str("Image"),
        "imageID": container.some("Image ID"),
        "containerID": container.some("Container ID"),
        "ready": container.has("Ready").then(|| container.is_true("Ready")),
        "started": (is_starting && !container.is_true("Ready")).then_some(false),
        "restartCount": restarts(container),
        "state": current,
        "lastState": state(container.get("Last State")),
    })
}

fn state(state: Block<'_>) -> Value {
    let reason = state.some("Reason");
    // Where it is cut short, no other exit code may be made up.
    let implied = (reason == Some("OOMKilled")).then_some(137);
    match (state.value(), state.number("Exit Code").or(implied)) {
        ("Running", _) => json!({"running": {"startedAt": state.time("Started")}}),
        ("Waiting", _) => json!({"waiting": {"reason": reason}}),
        ("Terminated", Some(code)) => json!({"terminated": {
            "reason": reason,
            "message": state.some("Message"),
            "exitCode": code,
            "startedAt": state.time("Started"),
            "finishedAt": state.time("Finished"),
        }}),
        _ => json!({}),
    }
}

/// A kill is tied to an instance by its time, and an age is rounded to more than many an instance
/// lives. This is the end of the last one, if the Event can be of its kill.
pub fn time_of_kill(pod: Block<'_>, event: &Event<'_>, clock: Clock) -> Option<Timestamp> {
    if !["Killing", "FailedPostStartHook"].contains(&event.reason) {
        return None;
    }
    let container = containers(pod).find(|it| Some(it.key()) == event.container)?;
    let states = ["State", "Last State"].map(|it| container.get(it));
    let ended = states.into_iter().find(|it| it.has("Exit Code"))?;
    let (started, finished) = (ended.time("Started")?, ended.time("Finished")?);
    let age = event.last?;
    let told = age.before(clock.now);
    // A probe has to fail first, so a kill at the very start was the last instance's.
    let probing = SignedDuration::from_secs(2 * i64::from(event.message.contains(" probe")));
    let may_be_during = after(told, -age.rounding) <= finished
        && after(started, probing) <= after(told, clock.slack);
    let deaths = i64::from(restarts(container)) + i64::from(container.str("State") != "Running");
    let looks_killed =
        matches!(ended.number("Exit Code"), Some(137 | 143)) || i64::from(event.count) >= deaths;
    (may_be_during && looks_killed).then(|| told.max(started).min(finished))
}
