//! Faults of the whole cluster, during which no other test can run.

use std::process::Command;

use serde_json::json;

use crate::harness::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
#[ignore = "needs a cluster"]
fn a_restart_of_the_api_server_repeats_nothing_and_restarts_no_replica() {
    let ns = Namespace::exclusive();
    ns.admit_operator();
    ns.policy("default", json!({}));
    let operator = Operator::start(&ns, &[]);
    ns.apply(&[once("before", FILLS_THE_DISK)]);
    ns.assert_reported_once("before", "DiskFull");

    let restart = Command::new(format!("{ROOT}/tooling/cluster"))
        .args(["restart", "apiserver"])
        .status();
    assert!(restart.unwrap().success());
    ns.apply(&[once("after", FILLS_THE_DISK)]);
    for pod in ["after", "before"] {
        ns.assert_reported_once(pod, "DiskFull");
        assert_eq!(operator.crashes(&[("workload", pod)]), Some(1.0));
    }
    operator.wait_until_ready();

    Metrics::of_leader();
    for replica in items("/api/v1/namespaces/crashlens/pods") {
        assert_eq!(replica["status"]["containerStatuses"][0]["restartCount"], 0);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn crds_can_be_removed_and_installed_late() {
    let ns = Namespace::exclusive();
    ns.admit_operator();
    ns.policy("default", json!({}));
    let early = Operator::start(&ns, &[]);
    ns.apply(&[once("job", FILLS_THE_DISK)]);
    ns.assert_reported_once("job", "DiskFull");

    let crds = format!("{ROOT}/crds");
    kubectl(&["delete", "-f", &crds]);
    until("the annotations to go", || !ns.is_annotated("job"));
    let missing =
        "the CRD crashpolicies.crashlens.dev is not installed; install it with: crashlens crds";
    early.wait_for_log(missing);
    drop(early);

    let late = Operator::spawn(&ns, Proxy::start(), &[]);
    late.wait_for_crashes(&[("reason", "DiskFull")], 0.0);
    let (code, why) = late.get("/readyz");
    assert!(code == 503 && why.contains(missing), "{why}");
    assert_eq!(late.get("/healthz").0, 200);

    kubectl(&["apply", "-f", &crds]);
    until("the CRD to be served", || {
        ns.try_policy("default", json!({})).is_ok()
    });
    late.wait_until_ready();
    ns.assert_reported_once("job", "DiskFull");
    kubectl(&[
        "-n",
        "crashlens",
        "wait",
        "--for=condition=Ready",
        "pod",
        "--all",
        "--timeout=200s",
    ]);
    until("the deployed operator to watch again", || {
        Metrics::of_leader()
            .0
            .lines()
            .all(|line| !(line.starts_with("crashlens_watch_synced") && line.ends_with(" 0")))
    });
}

#[test]
#[ignore = "needs a cluster"]
fn pods_that_still_fail_get_reports_once_the_crd_is_made_anew() {
    let ns = Namespace::exclusive();
    ns.admit_operator();
    ns.policy("default", json!({}));
    let operator = Operator::start(&ns, &[]);
    ns.apply(&[once("before", FILLS_THE_DISK)]);
    ns.assert_reported_once("before", "DiskFull");

    let crd = format!("{ROOT}/crds/crashreports.crashlens.dev.yaml");
    kubectl(&["delete", "-f", &crd]);
    operator.wait_for_log("the CRD crashreports.crashlens.dev is not installed");
    ns.apply(&[once("between", FILLS_THE_DISK)]);
    operator.wait_for_crashes(&[("workload", "between")], 1.0);
    kubectl(&["apply", "-f", &crd]);
    let assert_reported =
        || ["before", "between"].map(|pod| ns.assert_reported_once(pod, "DiskFull"));
    assert_reported();

    // This time the operator never sees that the CRD is missing.
    operator
        .proxy
        .set(|line| line.contains("/crashreports").then_some(Fault::Hold));
    kubectl(&["delete", "-f", &crd]);
    kubectl(&["apply", "-f", &crd]);
    kubectl(&["wait", "--for=condition=Established", "-f", &crd]);
    operator.proxy.heal();
    assert_reported();
    assert_eq!(operator.crashes(&[]), Some(2.0));
    until("the deployed operator to watch again", || {
        let reports = [("resource", "crashreports.crashlens.dev")];
        Metrics::of_leader().sum("crashlens_watch_synced", &reports) == Some(1.0)
    });
}
