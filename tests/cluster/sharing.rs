//! Two installs that watch one namespace.

use serde_json::json;
use tempfile::NamedTempFile;

use crate::harness::*;

const WARNING: &str = "another install of crashlens";

/// Its requests that change what users see, which a roll call's Events and its Lease don't.
fn changes(operator: &Operator) -> Vec<String> {
    let mut requests = operator.proxy.seen("");
    requests.retain(|line| {
        !(line.starts_with("GET")
            || line.starts_with("POST /apis/events")
            || line.contains("/leases"))
    });
    requests
}

#[test]
#[ignore = "needs a cluster"]
fn two_installs_leave_each_others_writes_alone_and_say_so_once() {
    let ns = Namespace::for_own_operator();
    let first = Operator::start(&ns, &["--leader-elect"]);
    ns.apply(&[once("job", "cat /data/ledger.db")]);
    ns.assert_reported_once("job", "FileNotFound");
    let status = || ns.get("crashpolicies/default")["status"].clone();
    until("the status", || status()["matchedPods"] == 1);
    let written = || {
        json!([
            ns.findings("job"),
            ns.events("job"),
            ns.reports("job"),
            status()
        ])
    };
    let (before, changes_before) = (written(), changes(&first));

    // It would word the annotation, the Event and the report differently.
    let policy = NamedTempFile::new().unwrap();
    std::fs::write(&policy, "redact: ['ledger']").unwrap();
    let policy = policy.path().to_str().unwrap();
    let second = Operator::start(&ns, &["--default-policy", policy, "--max-evidence=None"]);
    for operator in [&first, &second] {
        operator.wait_for_log(WARNING);
    }
    // The Lease is the clock: this outlasts the time that the first had to answer.
    let renewals = || first.proxy.seen("PUT /apis/coordination").len();
    let so_far = renewals();
    until("the deadline to pass", || renewals() > so_far + 9);

    assert_eq!(written(), before);
    assert_eq!(
        (changes(&first), changes(&second)),
        (changes_before, vec![])
    );
    for operator in [&first, &second] {
        assert_eq!(operator.log().matches(WARNING).count(), 1);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_policys_status_is_left_to_its_writer() {
    let ns = Namespace::for_own_operator();
    let first = Operator::start(&ns, &["--leader-elect"]);
    let status = || ns.get("crashpolicies/default")["status"].clone();
    until("the status", || status()["matchedPods"] == 0);
    first
        .proxy
        .set(|line| line.contains("/status").then_some(Fault::Status(500)));
    let second = Operator::start(&ns, &["--leader-elect", "--lease-name=second"]);
    ns.apply(&[looping("healthy", "sleep 3600")]);
    second.wait_for_log(WARNING);
    first.proxy.heal();
    until("the status", || status()["matchedPods"] == 1);
    assert_eq!(status()["writer"], format!("{}/crashlens", ns.name));
    assert_eq!(changes(&second), [""; 0]);
}

#[test]
#[ignore = "needs a cluster"]
fn an_install_under_another_name_succeeds_one_that_is_gone() {
    let ns = Namespace::for_own_operator();
    let first = Operator::start(&ns, &["--leader-elect"]);
    ns.apply(&[once("job", "cat /data/ledger.db")]);
    ns.assert_reported_once("job", "FileNotFound");
    assert!(first.terminate().success());

    let flags = ["--leader-elect", "--lease-name=next", "--max-evidence=None"];
    let second = Operator::start(&ns, &flags);
    ns.apply(&[looping("healthy", "sleep 3600")]);
    let written = || json!([ns.findings("job"), ns.events("job"), ns.reports("job")]).to_string();
    until("the scrub", || !written().contains("ledger.db"));
    ns.assert_reported_once("job", "FileNotFound");
    let name = format!("{}/next", ns.name);
    for object in [
        ns.pod("job"),
        ns.event("job", "FileNotFound"),
        ns.list("crashreports").remove(0),
    ] {
        assert_eq!(
            object["metadata"]["annotations"]["crashlens.dev/writer"],
            name
        );
    }
    until("the status", || {
        ns.get("crashpolicies/default")["status"]["writer"] == name
    });
    assert!(!second.log().contains(WARNING));
}
