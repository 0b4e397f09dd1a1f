//! The programs under measurement, and what the kernel says they used.

use std::{
    fs,
    process::{Child, Command},
    time::Duration,
};

use tempfile::NamedTempFile;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use crate::{setting, until};

pub struct Process {
    child: Child,
    log: NamedTempFile,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        Self {
            child: command.stderr(log.reopen().unwrap()).spawn().unwrap(),
            log,
        }
    }

    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    pub fn signal(&self, name: &str) {
        let sent = Command::new("kill")
            .args([&format!("-{name}"), &self.child.id().to_string()])
            .status();
        assert!(sent.unwrap().success());
    }

    fn memory(&self, field: &str) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with(field)).unwrap();
        line.split_whitespace()
            .nth(1)
            .unwrap()
            .parse::<f64>()
            .unwrap()
            * 1024.0
    }

    pub fn peak_bytes(&self) -> f64 {
        self.memory("VmHWM")
    }

    pub fn resident_bytes(&self) -> f64 {
        self.memory("VmRSS")
    }

    /// User and system time, of all threads.
    pub fn cpu(&self) -> Duration {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.child.id())).unwrap();
        let fields = stat.rsplit_once(") ").unwrap().1.split(' ');
        let ticks: u64 = fields
            .skip(11)
            .take(2)
            .map(|ticks| ticks.parse::<u64>().unwrap())
            .sum();
        Duration::from_millis(ticks * 10)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn megabytes(bytes: f64) -> String {
    format!("{:.1} MB", bytes / 1e6)
}

/// The release build, under the ServiceAccount of deploy/.
pub struct Operator {
    pub process: Process,
    address: String,
}

impl Operator {
    pub async fn start(arguments: &[&str]) -> Self {
        Self::start_with(&setting("CRASHLENS_OPERATOR_KUBECONFIG"), arguments).await
    }

    pub async fn start_with(kubeconfig: &str, arguments: &[&str]) -> Self {
        let process = Process::spawn(
            Command::new(setting("CRASHLENS_OPERATOR"))
                .args(["run", "--listen=127.0.0.1:0"])
                .args(arguments)
                .env("KUBECONFIG", kubeconfig),
        );
        let address = || {
            Some(
                process
                    .log()
                    .split_once("listen=")?
                    .1
                    .split_once('\n')?
                    .0
                    .to_owned(),
            )
        };
        until("the operator to start", async || address().is_some()).await;
        let operator = Self {
            address: address().unwrap(),
            process,
        };
        until("the operator to be ready", async || {
            operator.is_ready().await
        })
        .await;
        operator
    }

    pub async fn get(&self, path: &str) -> String {
        let mut stream = TcpStream::connect(&self.address).await.unwrap();
        stream
            .write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes())
            .await
            .unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).await.unwrap();
        response.split_once("\r\n\r\n").unwrap().1.to_owned()
    }

    pub async fn is_ready(&self) -> bool {
        self.get("/readyz").await == "ok\n"
    }

    /// Other than watches.
    pub async fn requests(&self) -> f64 {
        let all = self.sum("crashlens_api_requests_total", "").await;
        all - self.sum("crashlens_api_requests_total", "WATCH").await
    }

    /// Waits until it has made no request for longer than it holds any write back.
    pub async fn settle(&self) {
        until("the operator to be quiet", async || {
            let before = self.requests().await;
            tokio::time::sleep(Duration::from_secs(6)).await;
            self.requests().await == before
        })
        .await;
    }

    /// The sum of a metric's series whose labels contain the text.
    pub async fn sum(&self, name: &str, labels: &str) -> f64 {
        let text = self.get("/metrics").await;
        let series = text
            .lines()
            .filter(|line| line.starts_with(name) && line.contains(labels));
        series
            .map(|line| line.rsplit_once(' ').unwrap().1.parse::<f64>().unwrap())
            .sum()
    }
}
