//! From the first release. tests/fixtures/released has its CRDs, and what its operator wrote.

use serde_json::{Value, json};

use crate::{
    harness::*,
    tools::{in_repo, read},
};

/// The pods `echo` and `start` gave it away.
const SECRET: &str = "tulip-harbour-nine";

fn status_of(report: &Value, without: &[&str]) -> Value {
    let mut status = report["status"].clone();
    for pointer in without {
        status.pointer_mut(pointer).map(Value::take);
    }
    status
}

#[test]
#[ignore = "needs a cluster"]
fn stored_policies_and_reports_stay_whole_and_old_leaks_are_scrubbed() {
    let ns = Namespace::exclusive();
    let path = |name| in_repo(name).display().to_string();
    kubectl(&["delete", "-f", &path("deploy"), "-f", &path("crds")]);
    let released = path("tests/fixtures/released/crds.yaml");
    kubectl(&["apply", "-f", &released]);
    kubectl(&["wait", "--for=condition=Established", "-f", &released]);

    let stored = read("tests/fixtures/released/objects.json").replace("NAMESPACE", &ns.name);
    let mut stored: Vec<Value> = serde_json::from_str(&stored).unwrap();
    let now = json!(format!("{:.0}", jiff::Timestamp::now()));
    for report in stored.iter_mut().filter(|it| it["kind"] == "CrashReport") {
        report["status"]["lastSeen"] = now.clone();
    }
    let list = json!({"apiVersion": "v1", "kind": "List", "items": stored}).to_string();
    until("the released CRDs to be served", || {
        try_kubectl(&["create", "--dry-run=server", "-f", "-"], &list).is_ok()
    });
    try_kubectl(&["create", "-f", "-"], &list).unwrap();
    ns.wait_for_phase("echo", "Failed");
    let written = || {
        let annotations = ns.pod("echo")["metadata"]["annotations"].take();
        let events = ["echo", "start", "probe"].map(|pod| json!(ns.events(pod)));
        [annotations, json!(events), json!(ns.list("crashreports"))]
            .map(|place| place.to_string().contains(SECRET))
    };
    assert_eq!(written(), [true; 3]);

    kubectl(&["apply", "-f", &path("deploy")]);
    until("the scrub", || written() == [false; 3]);
    ns.finding("echo", "InvalidConfig");
    ns.event("echo", "InvalidConfig");

    for old in &stored {
        let name = text(&old["metadata"]["name"]);
        let workload = text(&old["status"]["workload"]["name"]);
        let may_differ: &[_] = match (text(&old["kind"]), workload) {
            ("CrashPolicy", _) => {
                let new = ns.get(&format!("crashpolicies/{name}"));
                for (field, value) in old["spec"].as_object().unwrap() {
                    assert_eq!(new["spec"][field], *value);
                }
                continue;
            }
            ("CrashReport", "mailer" | "licensed" | "hungry" | "probe") => {
                &["/bookkeeping/redaction"]
            }
            ("CrashReport", "start" | "echo") => &[
                "/excerpt",
                "/bookkeeping/redaction",
                "/bookkeeping/summaryWithoutLog",
                "/finding/summary",
                "/finding/evidence",
            ],
            _ => continue,
        };
        let mut new = ns.get(&format!("crashreports/{name}"));
        let books = new["status"]["bookkeeping"].as_object_mut().unwrap();
        books.retain(|key, _| !old["status"]["bookkeeping"][key].is_null());
        assert_eq!(status_of(&new, may_differ), status_of(old, may_differ));
        assert_eq!(new["metadata"]["labels"], old["metadata"]["labels"]);
    }
    // A new pod's crash joins the report that the release made.
    ns.apply(&[once("mailer", "exec cat /etc/mailer/config.yaml")]);
    ns.report("mailer", "FileNotFound", 2);
    exclude_private_namespaces();
}
