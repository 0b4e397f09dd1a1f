//! Talks to the cluster as its administrator: with kubectl, or a cheaper client for what is frequent.

use std::{
    io::Write,
    process::{Command, Stdio},
    sync::LazyLock,
};

use http::{Method, header::CONTENT_TYPE};
use serde_json::Value;
use tokio::runtime::Runtime;

use super::cluster_dir;

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .unwrap()
});

static CLIENT: LazyLock<kube::Client> = LazyLock::new(|| {
    // Fails outside the throwaway cluster, so that no test can reach a user's own.
    cluster_dir();
    RUNTIME.block_on(kube::Client::try_default()).unwrap()
});

/// The object at an API path, or null where there is none.
pub fn get(path: &str) -> Value {
    let request = http::Request::get(path).body(Vec::new()).unwrap();
    let client = &*CLIENT;
    match RUNTIME.block_on(client.request(request)) {
        Ok(object) => object,
        Err(kube::Error::Api(status)) if status.code == 404 => Value::Null,
        Err(error) => panic!("GET {path}: {error}"),
    }
}

/// A log, if it can be had.
pub fn get_text(path: &str) -> Option<String> {
    let request = http::Request::get(path).body(Vec::new()).unwrap();
    let client = &*CLIENT;
    RUNTIME.block_on(client.request_text(request)).ok()
}

/// Creates (POST), merges into (PATCH) or deletes the object at an API path.
pub fn send(method: Method, path: &str, body: &Value) -> kube::Result<Value> {
    let content_type = match method {
        Method::PATCH => "application/merge-patch+json",
        _ => "application/json",
    };
    let request = http::Request::builder().method(method).uri(path);
    let request = request.header(CONTENT_TYPE, content_type);
    let request = request.body(body.to_string().into_bytes()).unwrap();
    let client = &*CLIENT;
    RUNTIME.block_on(client.request(request))
}

pub fn items(path: &str) -> Vec<Value> {
    get(path)["items"].as_array().cloned().unwrap_or_default()
}

pub fn try_kubectl(arguments: &[&str], input: &str) -> Result<String, String> {
    try_with_input("kubectl", arguments, input)
}

/// Standard output, or standard error when the program fails.
pub fn try_with_input(program: &str, arguments: &[&str], input: &str) -> Result<String, String> {
    cluster_dir();
    let mut child = Command::new(program)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(String::from_utf8_lossy(&output.stderr).into_owned()),
    }
}

#[track_caller]
pub fn kubectl(arguments: &[&str]) -> String {
    try_kubectl(arguments, "").unwrap_or_else(|error| panic!("kubectl {arguments:?}: {error}"))
}
