//! What crashlens must say of a broken shop.

use std::{thread::sleep, time::Duration};

use serde_json::Value;
use tempfile::TempDir;

use super::*;

/// An incident: its root as `Kind/name`, its reason, and the other workloads in order of name.
#[derive(Clone, Copy, Debug)]
pub struct Incident<'a>(pub &'a str, pub &'a str, pub &'a [&'a str]);

impl Incident<'_> {
    pub fn describes(self, incident: &Value) -> bool {
        let mut affected = Vec::from_iter(list(&incident["affected"]).map(|it| text(&it["name"])));
        affected.sort_unstable();
        id(&incident["root"]) == self.0 && incident["reason"] == self.1 && affected == self.2
    }
}

pub fn id(object: &Value) -> String {
    format!("{}/{}", text(&object["kind"]), text(&object["name"]))
}

/// Prints the last answer if the test fails.
struct LastAnswer(Value);

impl Drop for LastAnswer {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("explain's last answer: {}", self.0);
        }
    }
}

impl Shop {
    /// Waits until this is the only incident of `explain`, and returns it.
    #[track_caller]
    pub fn expect(&self, expected: Incident) -> Value {
        self.expect_all(&[expected])["incidents"][0].take()
    }

    /// Waits until these are the incidents, and returns the answer. On the way, blame may rest on
    /// a workload that is to be affected, whose own cause doesn't show yet, but on nothing else.
    #[track_caller]
    pub fn expect_all(&self, expected: &[Incident]) -> Value {
        // Each `explain` takes CPU from the cluster, so it is asked late and seldom.
        for app in expected.iter().flat_map(|it| it.2) {
            until(&format!("{app} to fail"), || {
                !self.pods(app).iter().any(is_ready)
            });
        }
        let mut last = LastAnswer(Value::Null);
        until(&format!("{expected:?}"), || {
            sleep(Duration::from_millis(1500));
            last.0 = explain(&["-n", &self.name], "");
            for cause in findings_in(&last.0).filter_map(|it| it.1.get("causedBy")) {
                let is_involved = |it: &Incident| {
                    let is_a_root = it.0 == id(cause) && !it.2.is_empty();
                    is_a_root
                        || cause["kind"] == "Deployment" && it.2.contains(&text(&cause["name"]))
                };
                assert!(expected.iter().any(is_involved), "wrongly blamed: {cause}");
            }
            let incidents = || list(&last.0["incidents"]);
            let is_found = |it: &Incident| incidents().any(|found| it.describes(found));
            incidents().count() == expected.len() && expected.iter().all(is_found)
        });
        assert!(!last.0.to_string().contains(PASSWORD));
        for Incident(root, reason, _) in expected {
            self.compare_description(root, reason);
        }
        last.0.take()
    }

    pub fn dump(&self) -> TempDir {
        let folder = TempDir::new().unwrap();
        let path = folder.path().to_str().unwrap();
        kubectl(&[
            "cluster-info",
            "dump",
            "--output-directory",
            path,
            "--namespaces",
            &self.name,
        ]);
        folder
    }

    /// With the kinds that `cluster-info dump` leaves out.
    pub fn explain_dump(&self, folder: &TempDir) -> Value {
        let rest = self.kubectl(&["get", "statefulsets,controllerrevisions", "-o", "json"]);
        let path = folder.path().to_str().unwrap();
        explain(&["-n", &self.name, "-f", path, "-f", "-"], &rest)
    }

    /// Waits until `explain` gives this incident from what kubectl saves, and returns it.
    #[track_caller]
    pub fn expect_from_dump(&self, expected: Incident) -> Value {
        let mut last = LastAnswer(Value::Null);
        // A dump can catch a container between two runs, without the log of either.
        until(&format!("{expected:?} from a dump"), || {
            last.0 = self.explain_dump(&self.dump());
            expected.describes(&last.0["incidents"][0])
        });
        last.0["incidents"][0].take()
    }

    /// Waits for a finding that the operator wrote on a pod of `app`.
    #[track_caller]
    pub fn annotation(&self, app: &str, what: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        eventually(&format!("{what} on a pod of {app}"), || {
            let pods = self.pods(app);
            let names = pods.iter().map(|pod| text(&pod["metadata"]["name"]));
            names.flat_map(|pod| self.findings(pod)).find(&wanted)
        })
    }

    /// Waits until the operator's annotations and metrics put each affected workload under the root.
    #[track_caller]
    pub fn expect_from_operator(&self, Incident(root, reason, affected): Incident) {
        let (kind, name) = root.split_once('/').unwrap();
        for app in affected {
            self.annotation(app, &format!("{root} as the cause"), |it| {
                id(&it["causedBy"]) == root && it["causedBy"]["reason"] == reason
            });
            let cause = [("cause_kind", kind), ("cause", name), ("reason", reason)];
            let labels = [&cause[..], &[("workload", app)]].concat();
            self.wait_for_metric("crashlens_workload_caused_by", &labels, Some(1.0));
        }
    }

    /// Runs the incident's undo as it is printed, and waits until these workloads work again.
    #[track_caller]
    pub fn undo(&self, incident: &Value, apps: &[&str]) {
        let commands = incident["change"]["undo"].as_array();
        for command in commands.unwrap_or_else(|| panic!("no undo in {incident}")) {
            try_with_input("sh", &["-c", text(command)], "").unwrap();
        }
        apps.iter().for_each(|app| self.wait_until_well(app));
    }
}

/// Asserts which changed field comes first in an incident or a finding, and returns it.
#[track_caller]
pub fn assert_changed<'a>(holder: &'a Value, path: &str) -> &'a Value {
    let field = &holder["change"]["fields"][0];
    let expected = format!("containers[app].{path}");
    assert!(
        text(&field["path"]).starts_with(&expected),
        "{path} is not first in {holder}"
    );
    field
}
