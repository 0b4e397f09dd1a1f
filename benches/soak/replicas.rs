//! The operator's processes. Each reaches the API server through a proxy of its own.

use std::{
    collections::BTreeMap,
    env,
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Child, Command},
};

use parking_lot::Mutex;
use serde_json::json;
use tempfile::NamedTempFile;

use crate::{
    harness::{Metrics, Proxy, http_get, kubectl},
    ledger::{Ledger, Span, Term, now},
    receiver, until,
};

/// It is never killed, so that its memory is that of the whole soak.
pub const SURVIVOR: &str = "first";

pub struct Replica {
    pub name: &'static str,
    pub proxy: Proxy,
    address: String,
    folder: PathBuf,
    kubeconfig: NamedTempFile,
    process: Mutex<Option<Child>>,
}

impl Replica {
    pub fn start(name: &'static str, folder: &Path) -> Self {
        let token = kubectl(&[
            "-n=crashlens",
            "create",
            "token",
            "crashlens",
            "--duration=72h",
        ]);
        let (proxy, kubeconfig) = (Proxy::start(), NamedTempFile::new().unwrap());
        let config = json!({
            "current-context": name,
            "clusters": [{"name": name, "cluster": {"server": proxy.url}}],
            "users": [{"name": name, "user": {"token": token.trim()}}],
            "contexts": [{"name": name, "context": {"cluster": name, "user": name, "namespace": "crashlens"}}],
        });
        fs::write(&kubeconfig, config.to_string()).unwrap();
        let replica = Self {
            name,
            proxy,
            address: format!("127.0.0.1:{}", 9901 + u16::from(name != SURVIVOR)),
            folder: folder.to_owned(),
            kubeconfig,
            process: Mutex::default(),
        };
        replica.restart();
        replica
    }

    /// Kills it if it runs, and returns once its successor is ready.
    pub fn restart(&self) {
        let log = File::options().create(true).append(true).open(self.log());
        let mut process = self.process.lock();
        process.take().into_iter().for_each(kill);
        let child = Command::new(env::var_os("CRASHLENS_OPERATOR").unwrap())
            .args(["run", "--leader-elect", "--listen", &self.address])
            .arg("--receivers")
            .arg(self.folder.join(receiver::FILE))
            .env("KUBECONFIG", self.kubeconfig.path())
            .env("HOSTNAME", self.name)
            .env_remove("RUST_LOG")
            .stderr(log.unwrap())
            .spawn();
        *process = Some(child.unwrap());
        drop(process);
        until("a replica to be ready", || self.is_ready());
    }

    fn log(&self) -> PathBuf {
        self.folder.join(format!("{}.log", self.name))
    }

    fn times_logged(&self, words: &str) -> usize {
        let log = fs::read(self.log()).unwrap();
        String::from_utf8_lossy(&log).matches(words).count()
    }

    fn pid(&self) -> u32 {
        self.process.lock().as_ref().unwrap().id()
    }

    pub fn signal(&self, signal: &str) {
        let sent = Command::new("kill")
            .args([signal, &self.pid().to_string()])
            .status();
        assert!(sent.unwrap().success());
    }

    pub fn is_ready(&self) -> bool {
        http_get(&self.address, "/readyz").is_some_and(|(code, _)| code == 200)
    }

    fn metrics(&self) -> Option<Metrics> {
        Some(Metrics(http_get(&self.address, "/metrics")?.1))
    }

    pub fn leads(&self) -> bool {
        self.metrics().is_some_and(|it| it.leads())
    }

    /// The resource version from which it last asked to watch pods.
    pub fn pods_watched_from(&self) -> Option<u64> {
        let requests = self.proxy.seen("GET /api/v1/pods?");
        let watch = requests.last().filter(|it| it.contains("watch=true"))?;
        let version = watch.split_once("resourceVersion=")?.1;
        version.split('&').next()?.parse().ok()
    }

    pub fn scrape(&self, ledger: &Mutex<Ledger>) {
        // A term can end and the next begin between two scrapes, so the log tells them apart.
        let term = || self.times_logged("synced and leading");
        let (number, asked) = (term(), now());
        let Some(metrics) = self.metrics().filter(|_| term() == number) else {
            return;
        };
        let mut ledger = ledger.lock();
        if self.name == SURVIVOR {
            let sample = anonymous_bytes(self.pid()).map(|it| (asked, it));
            ledger.memory.extend(sample);
        }
        let mut crashes = BTreeMap::new();
        for line in (metrics.0.lines()).filter(|it| it.contains("namespace=\"soak-")) {
            let label = |name| Some(line.split_once(name)?.1.split_once('"')?.0.to_owned());
            let subject = label("workload=\"").or_else(|| label("service=\""));
            let subject = subject.unwrap_or_else(|| line.to_owned());
            if line.starts_with("crashlens_container_crashes_total") {
                let count: usize = line.rsplit_once(' ').unwrap().1.parse().unwrap();
                *crashes.entry(subject.clone()).or_default() += count;
            }
            let reason = label("reason=\"").unwrap_or_default();
            ledger.findings.insert((subject, reason));
        }
        if metrics.leads() {
            let name = format!("{} {number}", self.name);
            let from = (ledger.terms.get(&name)).map_or_else(now, |it| it.span.from);
            let span = Span { from, to: asked };
            ledger.terms.insert(name, Term { span, crashes });
        }
    }

    /// Exits and panics.
    pub fn mishaps(&self) -> Vec<String> {
        let exit = self.process.lock().as_mut().unwrap().try_wait().unwrap();
        let exit = exit.map(|status| format!("the {} replica ended: {status}", self.name));
        let panic = (self.times_logged("panicked at") > 0)
            .then(|| format!("the {} replica panicked", self.name));
        exit.into_iter().chain(panic).collect()
    }
}

/// Without the binary's own pages, which come in as new code runs and go when the machine is short.
fn anonymous_bytes(pid: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let kilobytes = status.split_once("RssAnon:")?.1.split_whitespace().next()?;
    Some(kilobytes.parse::<f64>().ok()? * 1024.0)
}

fn kill(mut process: Child) {
    let _ = process.kill();
    let _ = process.wait();
}

impl Drop for Replica {
    fn drop(&mut self) {
        self.process.lock().take().into_iter().for_each(kill);
    }
}
