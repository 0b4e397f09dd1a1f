//! `crashlens explain` on a live cluster, and on what kubectl saves of it.

use std::{path::Path, process::Command};

use serde_json::{Value, json};

use crate::{harness::*, stuck::*};

/// A namespace that the operator doesn't write to, with a crashed, a stuck and a healthy pod.
fn troubled(prefix: &str) -> Namespace {
    let ns = Namespace::new(prefix);
    ns.apply(&[
        once("crashed", FILLS_THE_DISK),
        pod("healthy", container(json!({}))),
        pod("huge", asking(json!({"cpu": "999"}))),
    ]);
    ns.wait_for_phase("crashed", "Failed");
    ns.wait_for_phase("healthy", "Running");
    until("the scheduler's verdict", || {
        !ns.pod("huge")["status"]["conditions"].is_null()
    });
    ns
}

/// For the namespace's default ServiceAccount.
fn kubeconfig_of(ns: &Namespace) -> tempfile::NamedTempFile {
    let mut config: Value =
        serde_json::from_str(&kubectl(&["config", "view", "--flatten", "-o", "json"])).unwrap();
    config["users"][0]["user"] =
        json!({"token": ns.kubectl(&["create", "token", "default"]).trim()});
    config["contexts"][0]["context"]["namespace"] = json!(ns.name);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, config.to_string()).unwrap();
    file
}

fn of_findings(answer: &Value, field: &str) -> Vec<String> {
    let pods = answer["pods"].as_array().unwrap().iter();
    pods.map(|pod| text(&pod["findings"][0][field]).to_owned())
        .collect()
}

#[test]
#[ignore = "needs a cluster"]
fn kubectls_dumps_give_the_live_answer() {
    let ns = troubled("dumps");
    let live = explain(&["-n", &ns.name], "");
    assert_eq!(
        of_findings(&live, "reason"),
        ["DiskFull", "InsufficientResources"]
    );
    assert_eq!(live["incomplete"], json!([]));

    for format in ["json", "yaml"] {
        let dump = ns.kubectl(&["get", "pods,events,nodes", "-o", format]);
        let without_logs = explain(&["-f", "-"], &dump);
        assert_eq!(
            of_findings(&without_logs, "reason"),
            ["Unknown", "InsufficientResources"]
        );
        assert_contains(&without_logs["incomplete"], "the dump holds no log");

        let save = [
            "cluster-info",
            "dump",
            "--namespaces",
            &ns.name,
            "-o",
            format,
        ];
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path().to_str().unwrap();
        kubectl(&[&save[..], &["--output-directory", folder]].concat());
        for answer in [
            explain(&["-f", "-"], &kubectl(&save)),
            explain(&["-f", folder], ""),
        ] {
            assert_eq!(
                of_findings(&answer, "summary"),
                of_findings(&live, "summary")
            );
        }
    }
}

#[test]
#[ignore = "needs a cluster"]
fn kubectl_runs_it_as_a_plugin() {
    let ns = Namespace::new("plugin");
    let folder = Path::new(env!("CARGO_BIN_EXE_kubectl-crashlens"))
        .parent()
        .unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let mut command = Command::new("kubectl");
    let output = command
        .args(["crashlens", "explain", "-n", &ns.name])
        .env("PATH", path)
        .output()
        .unwrap();
    let expected = format!("No pods to look at in namespace {}.\n", ns.name);
    assert_eq!(String::from_utf8_lossy(&output.stdout), expected);
}

#[test]
#[ignore = "needs a cluster"]
fn the_view_role_is_enough_and_what_it_hides_is_said() {
    let ns = troubled("view");
    ns.kubectl(&[
        "create",
        "rolebinding",
        "view",
        "--clusterrole=view",
        &format!("--serviceaccount={}:default", ns.name),
    ]);
    let file = kubeconfig_of(&ns);

    let answer = explain(&["--kubeconfig", file.path().to_str().unwrap()], "");
    assert_eq!(
        of_findings(&answer, "reason"),
        ["DiskFull", "InsufficientResources"]
    );
    assert_contains(&answer["incomplete"][0], "nodes:");
    assert_contains(&answer["incomplete"][1], "pods of other namespaces:");
    let requests = ns.requests_by(&format!("system:serviceaccount:{}:default", ns.name));
    assert!(!requests.is_empty() && !requests.iter().any(Request::is_write));
}

#[test]
#[ignore = "needs a cluster"]
fn a_workload_whose_pods_are_refused_is_explained_until_they_are_created() {
    let ns = Namespace::new("rejected");
    ns.kubectl(&[
        "label",
        "namespace",
        &ns.name,
        "pod-security.kubernetes.io/enforce=restricted",
    ]);
    ns.apply(&[deployment("api", 1, container(json!({})))]);
    let refusal =
        || explain(&["-n", &ns.name, "deploy/api"], "")["workloads"][0]["findings"][0].clone();
    until("a ReplicaSet", || {
        !items(&format!("/apis/apps/v1/namespaces/{}/replicasets", ns.name)).is_empty()
    });
    let finding = eventually("a refusal", || {
        Some(refusal()).filter(|finding| !finding.is_null())
    });
    assert_eq!(finding["reason"], "PodCreationRejected");
    assert_contains(&finding["summary"], "violates PodSecurity");

    ns.kubectl(&[
        "label",
        "namespace",
        &ns.name,
        "pod-security.kubernetes.io/enforce-",
    ]);
    ns.pods_of("api", 1);
    until("the refusal to go", || refusal().is_null());
}

#[test]
#[ignore = "needs a cluster"]
fn the_clusters_policies_apply_where_they_may_be_read() {
    let rule =
        json!({"name": "licence", "pattern": "licence .* ran out", "reason": "LicenceExpired"});
    let ns = Namespace::with_policy("own-rules", json!({"rules": [rule]}));
    ns.policy("hide", json!({"priority": -1, "redact": ["tenant-[0-9]+"]}));
    ns.apply(&[once(
        "job",
        "echo licence of tenant-$((6*7)) ran out; exit 1",
    )]);
    let written = ns.finding("job", "LicenceExpired");

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_str().unwrap();
    kubectl(&[
        "cluster-info",
        "dump",
        "--namespaces",
        &ns.name,
        "--output-directory",
        path,
    ]);
    let policies = ns.kubectl(&["get", "crashpolicies", "-o", "yaml"]);
    for answer in [
        explain(&["-n", &ns.name], ""),
        explain(&["-f", path, "-f", "-"], &policies),
    ] {
        let finding = &answer["pods"][0]["findings"][0];
        assert_eq!(finding["fingerprint"], written["fingerprint"], "{answer}");
        assert_contains(&finding["evidence"], "licence of [redacted] ran out");
    }

    let account = format!("--serviceaccount={}:default", ns.name);
    ns.kubectl(&[
        "create",
        "role",
        "pods",
        "--verb=get,list",
        "--resource=pods,pods/log",
    ]);
    ns.kubectl(&["create", "rolebinding", "pods", "--role=pods", &account]);
    let file = kubeconfig_of(&ns);
    let answer = explain(&["--kubeconfig", file.path().to_str().unwrap()], "");
    assert_eq!(of_findings(&answer, "reason"), ["Unknown"]);
    assert!(!answer["incomplete"].to_string().contains("crashpolicies"));
}

#[test]
#[ignore = "needs a cluster"]
fn a_crash_is_left_out_once_the_operator_calls_it_recovered() {
    let ns = Namespace::with_policy("over", json!({"restarts": {"recoverAfter": "1h"}}));
    ns.apply(&[crashing_times("api", 1, FILLS_THE_DISK)]);
    ns.wait_for_restarts("api", 1);
    ns.finding("api", "DiskFull");
    assert_eq!(
        of_findings(&explain(&["-n", &ns.name], ""), "reason"),
        ["DiskFull"]
    );

    ns.policy("default", json!({"restarts": {"recoverAfter": "1s"}}));
    until("the recovery", || !ns.is_annotated("api"));
    let all = explain(&["-n", &ns.name, "--exit-status"], "");
    assert_eq!((&all["pods"], &all["recovered"]), (&json!([]), &json!(1)));
    let named = explain(&["-n", &ns.name, "--exit-status", "api"], "");
    assert_eq!(of_findings(&named, "reason"), ["DiskFull"]);
    assert_eq!(named["pods"][0]["findings"][0]["recovered"], true);
}
