//! Dumps that were trimmed or written by hand.

use super::*;

const POD: &str = "kind: Pod\nmetadata: {name: p}\n";
const CREATING: &str =
    "containerStatuses: [{name: a, state: {waiting: {reason: ContainerCreating}}}]";
const NO_CPU: &str = "conditions: [{type: PodScheduled, status: False, message: '0/1 nodes are available: 1 Insufficient cpu.'}]";

/// The only finding, as `Reason: summary`.
#[track_caller]
fn says(dump: &str) -> String {
    let answer = read(dump).json();
    let findings = &answer["pods"][0]["findings"];
    assert_eq!(findings.as_array().map(Vec::len), Some(1), "{answer}");
    let finding = &findings[0];
    format!("{}: {}", finding["reason"], finding["summary"]).replace('"', "")
}

fn about_the_pod(reason: &str, message: &str) -> String {
    format!(
        "---\nkind: Event\ninvolvedObject: {{kind: Pod, name: p}}\nreason: {reason}\nmessage: '{message}'\n"
    )
}

#[test]
fn a_status_alone_gives_the_reason() {
    let waiting = "{reason: ErrImagePull, message: manifest unknown}";
    let status =
        format!("containerStatuses: [{{name: a, image: 'x:1', state: {{waiting: {waiting}}}}}]");
    for head in [POD, "kind: pod\n"] {
        assert_eq!(
            says(&format!("{head}status: {{{status}}}")),
            "ImageNotFound: Can't pull x:1: the registry has no such image or tag"
        );
    }
    assert!(says(&format!("{POD}status: {{{NO_CPU}}}")).starts_with("InsufficientResources"));
}

#[test]
fn a_pod_with_containers_was_scheduled_even_if_its_node_is_left_out() {
    let died = "lastState: {terminated: {reason: OOMKilled, exitCode: 137}}";
    let init = format!("initContainerStatuses: [{{name: i, restartCount: 5, {died}}}]");
    assert!(says(&format!("{POD}status: {{{init}}}")).starts_with("OOMKilled"));

    let scheduled = "conditions: [{type: PodScheduled, status: True}]";
    let failure = about_the_pod("FailedCreatePodSandBox", "no luck");
    for status in [CREATING, scheduled] {
        assert_eq!(
            says(&format!(
                "{POD}status: {{{status}}}\n{failure}---\nkind: Node\nmetadata: {{name: n}}"
            )),
            "SandboxFailed: Can't set up the pod's sandbox on its node: no luck"
        );
    }
}

#[test]
fn events_need_no_name_namespace_or_container() {
    let back_off = "{reason: ImagePullBackOff, message: 'Back-off pulling image \"x:1\"'}";
    let dump = format!(
        "{POD}status: {{containerStatuses: [{{name: a, image: 'x:1', state: {{waiting: {back_off}}}}}]}}\n{}{}",
        about_the_pod("Failed", "Failed to pull image \"x:1\": toomanyrequests"),
        about_the_pod("Failed", "Error: ErrImagePull"),
    );
    for dump in [dump.replace("name: p}", "name: p, namespace: shop}"), dump] {
        assert!(says(&dump).starts_with("RegistryRateLimited"), "{dump}");
    }
}

#[test]
fn figures_come_from_limits_and_capacity_and_are_not_made_up() {
    let spec =
        "{nodeSelector: {gpu: true}, containers: [{name: a, resources: {limits: {cpu: 6}}}]}";
    let with_node = |status: &str| {
        let node =
            format!("kind: Node\nmetadata: {{name: n, labels: {{gpu: true}}}}\nstatus: {status}");
        says(&format!(
            "{POD}spec: {spec}\nstatus: {{{NO_CPU}}}\n---\n{node}"
        ))
    };
    assert_eq!(
        with_node("{capacity: {cpu: 4}}"),
        "InsufficientResources: Needs 6 CPU, more than any node has: the largest is n with 4"
    );
    for status in ["{}", "{allocatable: {cpu: 8}}"] {
        assert_eq!(
            with_node(status),
            "InsufficientResources: Needs 6 CPU, and no node that it may use has that much free"
        );
    }
}

#[test]
fn a_dump_without_times_gives_no_age() {
    let dump = format!("{POD}status: {{{NO_CPU}}}");
    assert_eq!(
        read(&dump).json()["pods"][0]["findings"][0].get("since"),
        None
    );
    let text = run(&["-f", "-"], dump.as_bytes()).out;
    assert!(
        text.starts_with("InsufficientResources: 1 pod Pending\n  default: Pod/p\n"),
        "{text}"
    );
}

#[test]
fn a_part_of_the_wrong_type_is_refused() {
    for part in [
        "spec: 1",
        "status: 1",
        "spec: {containers: [{resources: 1}, 2]}",
    ] {
        read(format!("{POD}{part}")).is_refused_with("line 1: cannot read this Pod");
    }
}

#[test]
fn the_exit_codes_of_a_restart_rule_stay_numbers() {
    let mut fields = started("Running", 5, died("Error"), Value::Null);
    let rule = json!({"action": "Restart", "exitCodes": {"operator": "In", "values": [2]}});
    fields["spec"]["containers"][0]["restartPolicy"] = "Never".into();
    fields["spec"]["containers"][0]["restartPolicyRules"] = json!([rule]);
    let answer = read(replica("api", 1, fields).to_string()).json();
    assert_eq!(answer["pods"][0]["findings"][0]["symptom"], "CrashLoop");
}
