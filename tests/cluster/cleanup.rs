//! `crashlens cleanup`

use std::fs;

use serde_json::json;
use tempfile::TempDir;

use crate::{harness::*, tools::*};

fn cleanup(arguments: &[&str]) -> Result<String, String> {
    let arguments = [&["cleanup"], arguments].concat();
    try_run(env!("CARGO_BIN_EXE_crashlens"), &arguments)
}

/// The pods `a` to `c` are annotated, and `plain` is not. None of them runs.
fn annotated_namespace() -> Namespace {
    let ns = Namespace::private();
    let gated = json!({"schedulingGates": [{"name": "example.com/wait"}], "containers": [shell("app", "true")]});
    ns.apply(&["a", "b", "c", "plain"].map(|name| pod(name, gated.clone())));
    let ours =
        ["reason", "summary", "findings", "writer"].map(|key| format!("crashlens.dev/{key}=x"));
    let mut annotate = vec!["annotate", "pod", "a", "b", "c", "example.com/theirs=x"];
    annotate.extend(ours.iter().map(String::as_str));
    ns.kubectl(&annotate);
    ns
}

#[test]
#[ignore = "needs a cluster"]
fn cleanup_removes_only_our_annotations_in_the_namespace_named() {
    let (ns, other) = (annotated_namespace(), annotated_namespace());
    let everywhere = cleanup(&["--dry-run"]).unwrap();
    for name in [&ns.name, &other.name] {
        assert!(everywhere.contains(&format!("{name}/a\n{name}/b\n{name}/c\n")));
        assert!(!everywhere.contains(&format!("{name}/plain")));
    }
    assert!(ns.is_annotated("a"));

    let clean = || cleanup(&["-n", &ns.name, "--chunk-size=2"]).unwrap();
    assert_eq!(clean(), "Cleaned 3 pods.\n");
    for pod in ["a", "b", "c"] {
        assert!(!ns.is_annotated(pod) && other.is_annotated(pod));
        assert_contains(
            &ns.pod(pod)["metadata"]["annotations"],
            "example.com/theirs",
        );
    }
    assert_eq!(clean(), "Cleaned 0 pods.\n");
}

#[test]
#[ignore = "needs a cluster"]
fn cleanup_carries_on_past_a_pod_that_it_may_not_patch() {
    let ns = annotated_namespace();
    for command in [
        "create role list --resource=pods --verb=list",
        "create role patch --resource=pods --verb=patch --resource-name=b --resource-name=c",
        "create rolebinding list --role=list --user=janitor",
        "create rolebinding patch --role=patch --user=janitor",
    ] {
        ns.kubectl(&Vec::from_iter(command.split(' ')));
    }
    until("the roles", || {
        let question = ["auth", "can-i", "patch", "pods/b", "--as=janitor"];
        try_kubectl(&[&question[..], &["-n", &ns.name]].concat(), "").is_ok()
    });
    let mut config = documents(&kubectl(&["config", "view", "--flatten", "--minify"])).remove(0);
    config["users"][0]["user"]["as"] = json!("janitor");
    config["contexts"][0]["name"] = json!("limited");
    let dir = TempDir::new().unwrap();
    let file = dir.path().join("kubeconfig");
    fs::write(&file, config.to_string()).unwrap();

    let output = std::process::Command::new(env!("CARGO_BIN_EXE_crashlens"))
        .args([
            "cleanup",
            "-n",
            &ns.name,
            "--context=limited",
            "--kubeconfig",
        ])
        .arg(&file)
        .output()
        .unwrap();
    let errors = json!(String::from_utf8(output.stderr).unwrap());
    assert_eq!(output.status.code(), Some(1), "{errors}");
    assert_eq!(output.stdout, b"Cleaned 2 pods.\n");
    assert_contains(&errors, "/a: missing permission to patch pods");
    assert_contains(&errors, "A running operator would write");
    assert_contains(&errors, "could not clean 1 pod");
    assert!(ns.is_annotated("a") && !ns.is_annotated("c"));
}
