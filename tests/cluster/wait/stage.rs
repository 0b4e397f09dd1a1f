//! Plays cases in a namespace, with `crashlens wait` holding only the `view` role.

use std::{
    fs,
    io::{BufRead, BufReader, Lines, Write},
    path::PathBuf,
    process::{Child, ChildStderr, Command, Stdio},
};

use serde_json::{Value, json};

use super::cases::Case;
use crate::harness::*;

pub struct Stage {
    pub namespace: String,
    pub folder: tempfile::TempDir,
}

pub struct Waiting {
    child: Child,
    lines: Lines<BufReader<ChildStderr>>,
    progress: String,
}

#[derive(Debug)]
pub struct Ended {
    pub code: i32,
    pub output: String,
    pub progress: String,
}

impl Stage {
    pub fn new(namespace: &str) -> Self {
        let stage = Self {
            namespace: namespace.to_owned(),
            folder: tempfile::tempdir().unwrap(),
        };
        let account = format!("--serviceaccount={namespace}:gate");
        let level = "pod-security.kubernetes.io/enforce=baseline";
        stage.kubectl(&["label", "namespace", namespace, level]);
        stage.kubectl(&["create", "serviceaccount", "gate"]);
        stage.kubectl(&[
            "create",
            "rolebinding",
            "gate",
            "--clusterrole=view",
            &account,
        ]);
        stage.log_in(None);
        stage
    }

    pub fn kubectl(&self, arguments: &[&str]) -> String {
        kubectl(&[&["-n", &self.namespace], arguments].concat())
    }

    pub fn apply<'a>(&self, objects: impl IntoIterator<Item = &'a Value>) {
        let objects = String::from_iter(objects.into_iter().map(Value::to_string));
        try_kubectl(&["-n", &self.namespace, "apply", "-f", "-"], &objects).unwrap();
    }

    fn kubeconfig(&self) -> PathBuf {
        self.folder.path().join("kubeconfig")
    }

    /// Writes the kubeconfig with a new token, and with the server's `url` if there is one.
    pub fn log_in(&self, url: Option<&str>) {
        let config = kubectl(&["config", "view", "--flatten", "-o", "json"]);
        let mut config: Value = serde_json::from_str(&config).unwrap();
        let token = self.kubectl(&["create", "token", "gate"]);
        config["users"][0]["user"] = json!({"token": token.trim()});
        config["contexts"][0]["context"]["namespace"] = json!(self.namespace);
        if let Some(url) = url {
            config["clusters"][0]["cluster"] = json!({"server": url});
        }
        fs::write(self.kubeconfig(), config.to_string()).unwrap();
    }

    /// Starts `crashlens wait`.
    pub fn wait(&self, arguments: &[&str], input: &str) -> Waiting {
        let mut child = Command::new(env!("CARGO_BIN_EXE_crashlens"))
            .arg("wait")
            .args(arguments)
            .env("KUBECONFIG", self.kubeconfig())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        write!(child.stdin.take().unwrap(), "{input}").unwrap();
        Waiting {
            lines: BufReader::new(child.stderr.take().unwrap()).lines(),
            child,
            progress: String::new(),
        }
    }

    /// Waits until the revision before is Ready, or has crashed twice.
    pub fn await_before(&self, case: &Case) {
        let Some(before) = &case.before else { return };
        let (namespace, name) = (&self.namespace, &case.name);
        let path = format!("/api/v1/namespaces/{namespace}/pods?labelSelector=app%3D{name}");
        until(&format!("the first revision of {name}"), || {
            let pods = items(&path);
            let apps = pods.iter().map(|it| &it["status"]["containerStatuses"][0]);
            let there = apps.filter(|it| match case.is_broken_before {
                true => it["restartCount"].as_u64() >= Some(2),
                false => it["ready"] == true,
            });
            Some(there.count() as u64) == before["spec"]["replicas"].as_u64().or(Some(1))
        });
    }

    /// Deploys the case and waits for it, with JSON as the output.
    pub fn play(&self, case: &Case, arguments: &[&str]) -> Ended {
        if let Some(before) = &case.before {
            self.apply([before]);
            self.await_before(case);
        }
        self.apply(case.objects.iter().rev());
        let mut waiting = self.wait(&[&[&case.target(), "-o", "json"], arguments].concat(), "");
        if !case.later.is_empty() {
            waiting.until_it_says(case.reason);
            self.apply(&case.later);
        }
        let ended = waiting.end();
        self.delete(case);
        ended
    }

    /// So that it takes no more of the node's time.
    pub fn delete(&self, case: &Case) {
        self.kubectl(&[
            "delete",
            &case.target(),
            "--wait=false",
            "--ignore-not-found",
        ]);
    }
}

impl Waiting {
    #[track_caller]
    pub fn until_it_says(&mut self, words: &str) {
        for line in self.lines.by_ref().map(Result::unwrap) {
            self.progress += &format!("{line}\n");
            if line.contains(words) {
                return;
            }
        }
        panic!("it ended without saying {words:?}:\n{}", self.progress);
    }

    pub fn end(self) -> Ended {
        let output = self.child.wait_with_output().unwrap();
        Ended {
            code: output.status.code().unwrap(),
            output: String::from_utf8(output.stdout).unwrap(),
            progress: self.progress + &String::from_iter(self.lines.map(|it| it.unwrap() + "\n")),
        }
    }
}

impl Ended {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.output).unwrap_or_else(|_| panic!("{self:#?}"))
    }
}

/// Runs `play` on all at once.
pub fn side_by_side<T: Sync, R: Send>(all: &[T], play: impl Fn(&T) -> R + Sync) -> Vec<R> {
    std::thread::scope(|scope| {
        let threads = Vec::from_iter(all.iter().map(|it| scope.spawn(|| play(it))));
        threads.into_iter().map(|it| it.join().unwrap()).collect()
    })
}
