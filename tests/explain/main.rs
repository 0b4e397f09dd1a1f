//! `crashlens explain` without a cluster, run as users run it.

#![cfg(test)]

mod answers;
mod bundles;
mod descriptions;
mod dumps;
mod given_logs;
mod incidents;
mod logins;
mod policies;
mod services;
mod sparse;
mod workloads;

use std::{
    io::Write,
    process::{Command, Stdio},
};

use serde_json::{Value, json};

const CREATED: &str = "2026-03-14T09:00:00Z";
const NOW: &str = "2026-03-14T12:00:00Z";

struct Run {
    status: i32,
    out: String,
    errors: String,
}

impl Run {
    fn of(mut command: Command, input: &[u8]) -> Self {
        let mut child = command.spawn().unwrap();
        // It may refuse the input before the end.
        let _ = child.stdin.take().unwrap().write_all(input);
        let output = child.wait_with_output().unwrap();
        Self {
            status: output.status.code().unwrap(),
            out: String::from_utf8(output.stdout).unwrap(),
            errors: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    fn json(&self) -> Value {
        assert_eq!((self.status, self.errors.as_str()), (0, ""));
        serde_json::from_str(&self.out).unwrap()
    }

    /// `pod Reason` for each finding.
    #[track_caller]
    fn reasons(&self) -> Vec<String> {
        let answer = self.json();
        let of_pod = |pod: &Value| {
            let findings = pod["findings"].as_array().unwrap().iter();
            let lines = findings.map(|finding| format!("{} {}", pod["name"], finding["reason"]));
            lines.map(|line| line.replace('"', "")).collect::<Vec<_>>()
        };
        answer["pods"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(of_pod)
            .collect()
    }

    #[track_caller]
    fn is_refused_with(&self, expected: &str) {
        assert_eq!((self.status, self.out.as_str()), (2, ""), "{}", self.errors);
        assert!(self.errors.contains(expected), "{}", self.errors);
    }
}

fn explain(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_crashlens"));
    command
        .arg("explain")
        .args(arguments)
        .env("KUBECONFIG", "/nonexistent")
        .env_remove("KUBERNETES_SERVICE_HOST")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

fn run(arguments: &[&str], input: &[u8]) -> Run {
    Run::of(explain(arguments), input)
}

fn read(dump: impl AsRef<[u8]>) -> Run {
    run(&["-f", "-", "-o", "json"], dump.as_ref())
}

fn list(items: &[Value]) -> Value {
    json!({"apiVersion": "v1", "items": items, "kind": "List"})
}

fn object(kind: &str, name: &str, mut fields: Value) -> Value {
    fields["apiVersion"] = "v1".into();
    fields["kind"] = kind.into();
    fields["metadata"] = json!({"name": name, "namespace": "shop", "creationTimestamp": CREATED});
    fields
}

/// A pod of a Deployment.
fn replica(deployment: &str, number: usize, fields: Value) -> Value {
    let mut pod = object("Pod", &format!("{deployment}-7d9f-{number}"), fields);
    pod["metadata"]["labels"] = json!({"app": deployment, "pod-template-hash": "7d9f"});
    pod["metadata"]["ownerReferences"] =
        json!([{"kind": "ReplicaSet", "name": format!("{deployment}-7d9f")}]);
    pod
}

fn started(phase: &str, restarts: u32, state: Value, last_state: Value) -> Value {
    let status =
        json!({"name": "app", "restartCount": restarts, "state": state, "lastState": last_state});
    json!({
        "spec": {"nodeName": "node-1", "containers": [{"name": "app", "image": "api:1.9"}]},
        "status": {"phase": phase, "containerStatuses": [status]},
    })
}

fn healthy() -> Value {
    started(
        "Running",
        0,
        json!({"running": {"startedAt": NOW}}),
        Value::Null,
    )
}

fn unpullable() -> Value {
    let waiting = json!({"reason": "ErrImagePull", "message": "api:1.9: not found"});
    started("Pending", 0, json!({"waiting": waiting}), Value::Null)
}

fn died(reason: &str) -> Value {
    let code = if reason == "OOMKilled" { 137 } else { 2 };
    json!({"terminated": {"reason": reason, "exitCode": code, "startedAt": CREATED, "finishedAt": "2026-03-14T09:00:05Z"}})
}

fn crash_looping() -> Value {
    let back_off = json!({"waiting": {"reason": "CrashLoopBackOff"}});
    started("Running", 3, back_off, died("Error"))
}

/// Runs `explain -o json` in a folder that has these files.
fn run_among(files: &[(&str, &[u8])], arguments: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    let mut command = explain(&[&["-o", "json"], arguments].concat());
    command.current_dir(&folder);
    Run::of(command, b"")
}

fn event(kind: &str, name: &str, reason: &str, message: &str) -> Value {
    let subject = json!({"kind": kind, "name": name});
    let fields = json!({"involvedObject": subject, "reason": reason, "message": message, "lastTimestamp": NOW});
    object("Event", &format!("{name}.{reason}"), fields)
}
