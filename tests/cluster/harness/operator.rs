//! An operator process of a test's own, for what can't be done to the shared one.

use std::{
    fs::{self, File},
    process::{Child, Command, ExitStatus},
};

use serde_json::json;
use tempfile::TempDir;

use super::{Metrics, Namespace, Proxy, eventually, http_get, until};

pub struct Operator {
    pub proxy: Proxy,
    process: Child,
    dir: TempDir,
}

impl Namespace {
    /// Gives the ServiceAccount `operator` the deployed operator's rights, in this namespace only.
    pub fn admit_operator(&self) {
        self.kubectl(&["create", "serviceaccount", "operator"]);
        let account = format!("--serviceaccount={}:operator", self.name);
        self.kubectl(&[
            "create",
            "rolebinding",
            "operator",
            "--clusterrole=crashlens",
            &account,
        ]);
        self.kubectl(&[
            "create",
            "role",
            "lease",
            "--verb=get,create,update",
            "--resource=leases",
        ]);
        self.kubectl(&["create", "rolebinding", "lease", "--role=lease", &account]);
    }

    /// A private namespace with an empty policy, ready for a test's own operator.
    pub fn for_own_operator() -> Self {
        let ns = Self::private();
        ns.admit_operator();
        ns.policy("default", json!({}));
        ns
    }
}

impl Operator {
    /// Starts one for this namespace alone, and waits until it is ready.
    pub fn start(ns: &Namespace, arguments: &[&str]) -> Self {
        let operator = Self::spawn(ns, Proxy::start(), arguments);
        operator.wait_until_ready();
        operator
    }

    pub fn spawn(ns: &Namespace, proxy: Proxy, arguments: &[&str]) -> Self {
        let dir = TempDir::new().unwrap();
        let token = ns.kubectl(&["create", "token", "operator"]);
        let kubeconfig = json!({
            "current-context": "test",
            "clusters": [{"name": "test", "cluster": {"server": proxy.url}}],
            "users": [{"name": "test", "user": {"token": token.trim()}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": ns.name}}],
        });
        fs::write(dir.path().join("kubeconfig"), kubeconfig.to_string()).unwrap();
        let process = Command::new(env!("CARGO_BIN_EXE_crashlens"))
            .args(["run", "--log-format=json", "--namespaces", &ns.name])
            .args(arguments)
            .args((!arguments.contains(&"--listen")).then_some("--listen=127.0.0.1:0"))
            .env("KUBECONFIG", dir.path().join("kubeconfig"))
            .env_remove("RUST_LOG")
            .stderr(File::create(dir.path().join("log")).unwrap())
            .spawn()
            .unwrap();
        Self {
            proxy,
            process,
            dir,
        }
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.dir.path().join("log")).unwrap()
    }

    #[track_caller]
    pub fn wait_for_log(&self, words: &str) {
        until(&format!("the operator to log {words:?}"), || {
            self.log().contains(words)
        });
    }

    pub fn address(&self) -> String {
        eventually("the operator to listen", || {
            let first: serde_json::Value = serde_json::from_str(self.log().lines().next()?).ok()?;
            Some(first["listen"].as_str()?.to_owned())
        })
    }

    pub fn get(&self, path: &str) -> (u16, String) {
        eventually("the operator to answer", || http_get(&self.address(), path))
    }

    pub fn wait_until_ready(&self) {
        until("the operator to be ready", || self.get("/readyz").0 == 200);
    }

    pub fn metrics(&self) -> Metrics {
        Metrics(self.get("/metrics").1)
    }

    pub fn crashes(&self, labels: &[(&str, &str)]) -> Option<f64> {
        self.metrics()
            .sum("crashlens_container_crashes_total", labels)
    }

    #[track_caller]
    pub fn wait_for_crashes(&self, labels: &[(&str, &str)], count: f64) {
        until(&format!("{count} crashes with {labels:?}"), || {
            self.crashes(labels) == Some(count)
        });
    }

    pub fn terminate(mut self) -> ExitStatus {
        assert!(
            Command::new("kill")
                .arg(self.process.id().to_string())
                .status()
                .unwrap()
                .success()
        );
        self.process.wait().unwrap()
    }
}

/// Dropping it is a SIGKILL.
impl Drop for Operator {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.log());
        }
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
