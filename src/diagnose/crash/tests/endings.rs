//! Statuses that say one thing and mean another: reboots, restart rules, resizes and OOM kills.

use super::*;

const APP: &str = "/status/containerStatuses/0";

impl Scene {
    /// With a second container, `helper`.
    fn with_helper(mut self, state: Value, last_state: Value) -> Self {
        let mut add = |list: &str, item| {
            let list = self.pod.pointer_mut(list).unwrap();
            list.as_array_mut().unwrap().push(item);
        };
        add("/spec/containers", json!({"name": "helper"}));
        let status =
            json!({"name": "helper", "restartCount": 3, "state": state, "lastState": last_state});
        add("/status/containerStatuses", status);
        self
    }

    fn with_rule(self, action: &str, code: i32) -> Self {
        let rule = json!({"action": action, "exitCodes": {"operator": "In", "values": [code]}});
        self.set("/spec/containers/0/restartPolicy", json!("Never"))
            .set("/spec/containers/0/restartPolicyRules", json!([rule]))
    }

    fn with_condition(self, kind: &str, status: &str, age: i64) -> Self {
        let condition = json!({"type": kind, "status": status, "lastTransitionTime": ago(age)});
        self.set("/status/conditions", json!([condition]))
    }

    fn reasons(&self) -> Vec<Reason> {
        let findings = self.diagnosis().findings.into_iter();
        findings.map(|finding| finding.reason).collect()
    }
}

fn oom(code: i32) -> Scene {
    let limit = json!({"limits": {"memory": "64Mi"}});
    Scene::dead(code)
        .exit_reason("OOMKilled")
        .set("/spec/containers/0/resources", limit)
}

#[test]
fn the_limit_in_force_is_quoted_and_not_the_one_that_a_resize_asks_for() {
    let in_force = |limit| {
        let resources = json!({"limits": {"memory": limit}});
        oom(137)
            .set(&format!("{APP}/resources"), resources)
            .finding()
    };
    let resizing = in_force("16Mi");
    assert!(resizing.summary.ends_with("limit of 16Mi"));
    assert!(resizing.evidence[1].contains("64Mi has not taken effect"));
    assert_eq!(in_force("65536Ki").evidence.len(), 1);
}

#[test]
fn a_childs_oom_kill_gives_way_to_what_ended_the_container() {
    let probed = |code, age| {
        oom(code)
            .with_liveness()
            .events([event("Killing", LIVENESS_KILL, age)])
    };
    for (scene, reason) in [
        (probed(0, 11), Reason::LivenessProbeFailed),
        (probed(137, 40), Reason::LivenessProbeFailed),
        (oom(2).log(Ok(GO_RACE)), Reason::DataRace),
        (oom(143), Reason::Killed),
    ] {
        let finding = scene.finding();
        assert_eq!(finding.reason, reason);
        assert!(
            finding
                .summary
                .ends_with("a child process was killed for memory")
        );
    }
    assert_eq!(
        probed(137, 20).reasons(),
        [Reason::OOMKilled],
        "within the grace period"
    );

    let edit = "Container app definition changed, will be restarted";
    assert_eq!(oom(143).events([event("Killing", edit, 11)]).reasons(), []);
    assert_eq!(
        oom(0).set("/spec/restartPolicy", json!("Never")).reasons(),
        []
    );
}

#[test]
fn a_childs_oom_kill_is_the_cause_of_an_exit_that_has_no_other() {
    let finding = oom(1).finding();
    assert_eq!(
        (finding.reason, finding.confidence),
        (Reason::OOMKilled, Confidence::Medium)
    );
    assert_eq!(
        finding.summary,
        "A child process was killed for using more than the container's memory limit of 64Mi. \
         Then the container exited with code 1"
    );
}

#[test]
fn exit_255_is_a_reboot_only_with_a_second_sign() {
    let after_a_day = || ended(255, DAY, 60);
    let alone = || Scene::new(3, running(30), after_a_day()).log(Ok("serving\n"));
    let sandbox = |age| [event("SandboxChanged", "Pod sandbox changed", age)];
    for scene in [
        alone().events(sandbox(50)),
        alone().with_condition("PodReadyToStartContainers", "True", 35),
        alone().with_helper(running(30), after_a_day()),
    ] {
        let finding = &scene.diagnosis().findings[0];
        assert_eq!(
            (finding.symptom, &finding.reason),
            (Some(Symptom::Disrupted), &Reason::NodeLost)
        );
    }

    let at_start = || ended(255, 61, 60);
    let looping = || Scene::new(3, running(30), at_start()).log(Ok("serving\n"));
    for scene in [
        alone(),
        alone().events(sandbox(3000)),
        alone().with_condition("PodReadyToStartContainers", "True", DAY),
        alone().with_helper(running(DAY), json!({})),
        alone().with_helper(running(3000), ended(255, DAY, 3000)),
        looping().events(sandbox(62)),
        looping().with_condition("PodReadyToStartContainers", "True", 60),
        looping().with_helper(running(30), at_start()),
        Scene::dead(255)
            .set("/spec/restartPolicy", json!("Never"))
            .with_condition("PodReadyToStartContainers", "False", 8),
    ] {
        assert_eq!(scene.reasons()[0], Reason::Unknown, "{}", scene.pod);
    }
}

fn overwritten() -> Value {
    json!({"terminated": {"reason": "RestartingAllContainers", "exitCode": 137}})
}

#[test]
fn a_restart_of_all_containers_is_only_its_triggers_crash() {
    let stopping = Scene::new(2, ended(2, 100, 10), overwritten())
        .with_rule("RestartAllContainers", 2)
        .with_helper(ended(137, 100, 8), overwritten())
        .with_condition("AllContainersRestarting", "True", 9);
    assert_eq!(stopping.reasons(), [Reason::DataRace]);

    let waiting = json!({"waiting": {"reason": "RestartingAllContainers"}});
    for state in [waiting, running(5)] {
        let restarted = Scene::new(3, state.clone(), overwritten())
            .with_rule("RestartAllContainers", 2)
            .with_helper(state, overwritten())
            .set("/status/startTime", json!(ago(600)));
        let finding = restarted.finding();
        assert_eq!(finding.container.as_deref(), Some("app"));
        assert!(finding.summary.starts_with("A RestartAllContainers rule"));

        // One who saw the exit keeps it, and doesn't take it for another.
        let mut watched = pod(restarted.pod);
        restore_last_states(&mut watched, &pod(stopping.pod.clone()));
        let seen: Vec<_> = watched
            .terminations()
            .map(|it| (it.number, it.instance()))
            .collect();
        assert_eq!(seen, [(3, crate::model::InstanceId::of("containerd://10"))]);
    }
}

#[test]
fn a_containers_own_policy_and_rules_say_whether_it_restarts() {
    let retried = |code| Scene::new(2, ended(code, 20, 10), json!({})).with_rule("Restart", 2);
    assert_eq!(retried(2).symptom(), Some(Symptom::CrashLoop));
    assert_eq!(retried(1).symptom(), Some(Symptom::Crashed));
    assert_eq!(retried(0).symptom(), None);

    let sidecar_died = |of_pod: &str, own: &str| {
        let status = json!([{"name": "proxy", "state": ended(2, 20, 10)}]);
        let scene = Scene::new(0, ended(0, 20, 10), json!({}))
            .set("/spec/restartPolicy", json!(of_pod))
            .set("/spec/containers/0/restartPolicy", json!(own))
            .set(
                "/spec/initContainers",
                json!([{"name": "proxy", "restartPolicy": "Always"}]),
            )
            .set("/status/initContainerStatuses", status);
        pod(scene.pod)
            .terminations()
            .any(|termination| termination.name() == "proxy")
    };
    assert!(sidecar_died("Never", "Always"));
    assert!(!sidecar_died("Always", "Never"));
}

#[test]
fn seccomp_kills_and_windows_codes_are_named() {
    let message = json!("Used forbidden syscalls: swapoff (1x), chroot (2x): secret, x (1x)");
    let finding = Scene::dead(137)
        .exit_reason("seccomp killed")
        .set(&format!("{APP}/state/terminated/message"), message)
        .finding();
    assert_eq!(
        finding.summary,
        "Killed for calling swapoff and chroot, which its seccomp profile forbids"
    );
    for (code, reason) in [
        (159, Reason::SeccompViolation),
        (-1_073_741_819, Reason::NativeCrash),
        (-1_073_741_571, Reason::StackOverflow),
        (-1_073_741_515, Reason::MissingLibrary),
        (-1, Reason::Unknown),
    ] {
        assert_eq!(Scene::dead(code).reasons(), [reason], "{code}");
    }
}

#[test]
fn a_removed_node_takes_its_own_pods_along_without_a_finding() {
    let mark = json!([{"type": "DisruptionTarget", "status": "True", "reason": "DeletionByPodGC", "lastTransitionTime": ago(5)}]);
    let owned_by = |kind| {
        Scene::new(0, running(DAY), json!({}))
            .set(
                "/metadata/ownerReferences",
                json!([{"kind": kind, "name": "x"}]),
            )
            .set("/status/phase", json!("Failed"))
            .set("/status/conditions", mark.clone())
            .reasons()
    };
    assert_eq!(owned_by("DaemonSet"), []);
    assert_eq!(owned_by("Node"), []);
    assert_eq!(owned_by("ReplicaSet"), [Reason::NodeLost]);
}
