//! What is asked, and how it is answered.

use super::*;

fn ask(arguments: &[&str], items: &[Value]) -> Run {
    run(
        &[&["-f", "-"], arguments].concat(),
        list(items).to_string().as_bytes(),
    )
}

/// 54 pods of five Deployments wait for a claim that is Bound.
fn incident() -> Vec<Value> {
    let message = "0/9 nodes are available: pod has unbound immediate PersistentVolumeClaims.";
    let condition = json!({"type": "PodScheduled", "status": "False", "message": message});
    let pending = json!({
        "spec": {"volumes": [{"name": "files", "persistentVolumeClaim": {"claimName": "uploads"}}]},
        "status": {"phase": "Pending", "conditions": [condition]},
    });
    let deployments = ["cart", "export", "import", "search", "web"].iter().cycle();
    let pods = (0..54)
        .zip(deployments)
        .map(|(number, name)| replica(name, number, pending.clone()));
    let claim = json!({"spec": {"storageClassName": "nfs", "volumeName": "pv-1"}, "status": {"phase": "Bound"}});
    let old = "storageclass.storage.k8s.io \"nfs\" not found";
    pods.chain([
        object("PersistentVolumeClaim", "uploads", claim),
        event(
            "PersistentVolumeClaim",
            "uploads",
            "ProvisioningFailed",
            old,
        ),
    ])
    .collect()
}

#[test]
fn the_text_has_one_block_for_each_root_cause_and_the_worst_first() {
    let mut items = incident();
    let running = json!({"running": {"startedAt": NOW}});
    items.extend([
        replica("api", 1, unpullable()),
        replica("api", 2, unpullable()),
        replica(
            "cache",
            1,
            started("Running", 1, running, died("OOMKilled")),
        ),
        replica(
            "worker",
            1,
            started("Running", 7, died("OOMKilled"), Value::Null),
        ),
    ]);
    let text = ask(&[], &items).out;
    assert!(text.lines().all(|line| line.chars().count() <= 80));
    insta::assert_snapshot!(text);
}

#[test]
fn the_json_has_the_pods_with_findings_and_what_was_not_seen() {
    let answer = ask(
        &["-o", "json"],
        &[
            replica("api", 1, unpullable()),
            replica("web", 1, healthy()),
        ],
    )
    .json();
    insta::assert_snapshot!(serde_json::to_string_pretty(&answer).unwrap());
}

#[test]
fn pods_are_chosen_as_with_kubectl() {
    let mut foreign = replica("api", 2, unpullable());
    foreign["metadata"]["namespace"] = "other".into();
    let items = [
        replica("api", 1, unpullable()),
        replica("web", 1, unpullable()),
        foreign,
    ];
    for (arguments, expected) in [
        ("", 3),
        ("-n shop", 2),
        ("-n shop -A", 3),
        ("-l app=web", 1),
        ("api-7d9f-1", 1),
        ("po/api-7d9f-1", 1),
        ("deploy/api", 2),
        ("deployment.apps/api -n shop", 1),
        ("deployments web", 1),
        ("rs/web-7d9f", 1),
    ] {
        let arguments: Vec<_> = arguments.split_whitespace().chain(["-o", "json"]).collect();
        assert_eq!(
            ask(&arguments, &items).reasons().len(),
            expected,
            "{arguments:?}"
        );
    }
    ask(&["deploy/apii"], &items)
        .is_refused_with("found no deployment/apii; did you mean deployment/api?");
    ask(&["wbe", "-n", "shop"], &items)
        .is_refused_with("in namespace shop; did you mean deployment/web?");
    assert_eq!(
        ask(&["-n", "shpo"], &items).out,
        "No pods to look at in namespace shpo.\n\
         Not seen: - events: the dump holds none\n          \
         - namespace shpo: the dump holds no pod of it; did you mean shop?\n"
    );
    ask(&["shop/deploy/api"], &items).is_refused_with("give a namespace with -n");
    ask(&["-l", "app in (a"], &items).is_refused_with("is not key=value");
    ask(&["-n", "a/b"], &items).is_refused_with("a namespace has");
}

#[test]
fn exit_status_is_3_only_when_asked_for_and_not_for_waiting_by_design() {
    let gated =
        json!({"spec": {"schedulingGates": [{"name": "queue"}]}, "status": {"phase": "Pending"}});
    let status = |arguments: &[&str], fields| ask(arguments, &[replica("api", 1, fields)]).status;
    assert_eq!(status(&[], unpullable()), 0);
    assert_eq!(status(&["--exit-status"], unpullable()), 3);
    assert_eq!(status(&["--exit-status"], gated), 0);
    assert_eq!(status(&["--exit-status"], healthy()), 0);
}

#[test]
fn all_is_well_says_what_was_checked() {
    assert_eq!(
        ask(&[], &[replica("api", 1, healthy())]).out,
        "Nothing is crashing or stuck among 1 pod.\n\
         Checked:  1 pod and 1 workload; no Service was seen.\n"
    );
}

#[test]
fn a_crash_that_is_over_is_counted_unless_its_workload_is_named_and_fails_nothing() {
    let running = json!({"running": {"startedAt": "2026-03-14T09:01:00Z"}});
    let items = [
        replica("api", 1, started("Running", 2, running, died("OOMKilled"))),
        replica("web", 1, healthy()),
    ];
    let all = ask(&["--exit-status", "-o", "json"], &items).json();
    assert_eq!((&all["pods"], &all["recovered"]), (&json!([]), &json!(1)));
    assert!(
        ask(&[], &items)
            .out
            .contains("Left out: 1 container that restarted and recovered")
    );

    let named = ask(&["deploy/api", "--exit-status", "-o", "json"], &items).json();
    let finding = &named["pods"][0]["findings"][0];
    assert_eq!(
        [&finding["symptom"], &finding["reason"]],
        ["Crashed", "OOMKilled"]
    );
    assert_eq!(
        (&finding["recovered"], &named["recovered"]),
        (&json!(true), &Value::Null)
    );
    assert!(
        ask(&["deploy/api"], &items)
            .out
            .contains("crashed 2h ago, recovered")
    );
}

#[test]
fn frequent_restarts_are_not_over_while_the_operator_reports_them() {
    let running = json!({"running": {"startedAt": "2026-03-14T09:01:00Z"}});
    let items = [
        replica("api", 1, started("Running", 9, running, died("OOMKilled"))),
        replica("web", 1, healthy()),
    ];
    assert_eq!(ask(&["--exit-status"], &items).status, 3);
}

#[test]
fn a_workload_whose_pods_are_refused_is_not_well() {
    let refusal = "Error creating: pods \"db-0\" is forbidden: exceeded quota: compute";
    let with_pods = |count: u32| {
        let set = object(
            "StatefulSet",
            "db",
            json!({"spec": {"replicas": 1}, "status": {"replicas": count}}),
        );
        let items = [
            set,
            event("StatefulSet", "db", "FailedCreate", refusal),
            replica("web", 1, healthy()),
        ];
        ask(&["sts/db", "-o", "json"], &items).json()["workloads"][0]["findings"][0]["summary"]
            .clone()
    };
    assert_eq!(
        with_pods(0),
        "Its pods can't be created: exceeded quota: compute"
    );
    assert_eq!(with_pods(1), Value::Null);
}

#[test]
fn a_policy_redacts_and_ignores() {
    let policy = tempfile::NamedTempFile::new().unwrap();
    let with_policy = |spec: &str| {
        std::fs::write(&policy, spec).unwrap();
        ask(
            &["--policy", policy.path().to_str().unwrap()],
            &[replica("web", 1, unpullable())],
        )
        .out
    };
    assert!(with_policy("redact: ['api:[0-9.]+']").contains("Can't pull [redacted]"));
    assert!(with_policy("ignore: [{reason: ImageNotFound}]").starts_with("Nothing is crashing"));
}

#[test]
fn nothing_in_a_dump_reaches_the_terminal_as_a_control_sequence() {
    let text = ask(&[], &[replica("a\x1b[2Jp\ri", 1, unpullable())]).out;
    assert!(
        text.contains("Deployment/api") && !text.contains(['\x1b', '\r']),
        "{text}"
    );
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let mut child = explain(&["-f", "-"]).spawn().unwrap();
    drop(child.stdout.take());
    let dump = list(&incident()).to_string();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(dump.as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &[][..]));
}

#[test]
fn a_missing_cluster_is_status_1_and_a_wrong_context_is_bad_usage() {
    let unconfigured = run(&[], b"");
    assert_eq!(unconfigured.status, 1);
    assert!(unconfigured.errors.contains("no cluster is configured"));

    let kubeconfig = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &kubeconfig,
        "contexts: [{name: staging, context: {cluster: c}}]",
    )
    .unwrap();
    let arguments = [
        "--kubeconfig",
        kubeconfig.path().to_str().unwrap(),
        "--context",
        "stagin",
    ];
    run(&arguments, b"").is_refused_with("no context stagin; did you mean staging?");
    run(&["--kubeconfig", "/nonexistent"], b"")
        .is_refused_with("cannot read the kubeconfig /nonexistent");
}

#[test]
fn shells_can_complete_its_flags() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_crashlens"));
    let script = command
        .args(["completions", "bash"])
        .output()
        .unwrap()
        .stdout;
    assert!(
        String::from_utf8(script)
            .unwrap()
            .contains("--all-namespaces")
    );
}

#[test]
fn a_workload_between_runs_exists_and_another_kind_is_not_called_absent() {
    let idle = object(
        "CronJob",
        "nightly",
        json!({"spec": {"schedule": "@daily"}}),
    );
    let dump = list(&[replica("api", 1, healthy()), idle]).to_string();
    let ask = |target| run(&["-f", "-", target], dump.as_bytes());
    assert!(ask("cj/nightly").out.starts_with("No pods to look at.\n"));
    ask("ing/api").is_refused_with("no pod is owned by ing/api; did you mean deployment/api?");
}
