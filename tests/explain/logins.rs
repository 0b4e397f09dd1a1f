//! Logins and proxies, against a stand-in for the API server on this machine.

use std::{
    io::{BufRead, BufReader},
    net::{TcpListener, TcpStream},
};

use super::*;

/// An unsigned JWT that expires in the year 2286.
const TOKEN: &str = "e30.eyJleHAiOjk5OTk5OTk5OTl9.e30";
const ANSWER: &str = "No pods to look at in namespace shop.\n";

/// Serves an empty namespace `shop`, and no CRD, to the bearer of `TOKEN`, directly or as its own proxy.
fn server() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || listener.incoming().flatten().for_each(serve));
    address
}

fn serve(mut stream: TcpStream) {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let head: String = lines.take_while(|line| !line.is_empty()).collect();
    if head.starts_with("CONNECT ") {
        write!(stream, "HTTP/1.1 200 OK\r\n\r\n").unwrap();
        return serve(stream);
    }
    let items = [json!({"metadata": {"name": "shop"}})];
    let items = &items[..usize::from(head.contains("/namespaces?"))];
    let (code, body) = if head.contains("/crashlens.dev/") {
        (404, "404 page not found".into())
    } else if head.contains(&format!("Bearer {TOKEN}")) {
        (200, json!({"metadata": {}, "items": items}))
    } else {
        (
            401,
            json!({"kind": "Status", "status": "Failure", "code": 401}),
        )
    };
    let _ = write!(
        stream,
        "HTTP/1.1 {code} -\r\nConnection: close\r\n\r\n{body}"
    );
}

fn ask(cluster: Value, user: Value, proxy: &str, arguments: &[&str]) -> Run {
    let config = json!({
        "clusters": [{"name": "c", "cluster": cluster}],
        "users": [{"name": "u", "user": user}],
        "contexts": [{"name": "x", "context": {"cluster": "c", "user": "u", "namespace": "shop"}}],
        "current-context": "x",
    });
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, config.to_string()).unwrap();
    let mut command = explain(arguments);
    for name in ["https_proxy", "NO_PROXY", "no_proxy"] {
        command.env_remove(name);
    }
    command
        .env("KUBECONFIG", file.path())
        .env("HTTPS_PROXY", proxy);
    Run::of(command, b"")
}

fn at(address: &str) -> Value {
    json!({"server": format!("http://{address}")})
}

fn exec(script: &str) -> Value {
    json!({"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": "sh", "args": ["-c", script], "interactiveMode": "Never"}})
}

#[test]
fn exec_and_oidc_logins_give_their_token() {
    let credential = json!({"kind": "ExecCredential", "status": {"token": TOKEN}});
    let oidc = json!({"auth-provider": {"name": "oidc", "config": {"id-token": TOKEN}}});
    for user in [exec(&format!("echo '{credential}'")), oidc] {
        let run = ask(at(&server()), user, "", &[]);
        assert_eq!(run.out, ANSWER, "{}", run.errors);
    }
}

#[test]
fn a_login_that_fails_says_why() {
    for (user, expected) in [
        (exec("echo session expired >&2; exit 1"), "session expired"),
        (json!({"token": "stale"}), "rejected the credentials"),
    ] {
        let run = ask(at(&server()), user, "", &[]);
        assert_eq!(run.status, 1);
        assert!(run.errors.contains(expected), "{}", run.errors);
    }
}

#[test]
fn proxies_are_used_as_by_kubectl() {
    let address = server();
    // Nothing listens on this port, and only the proxy is told of this name.
    let (closed, remote) = ("127.0.0.1:1", "cluster.invalid");
    let mut configured = at(closed);
    configured["proxy-url"] = format!("http://{address}").into();
    for (cluster, proxy) in [
        (configured, String::new()),
        (at(remote), format!("http://{address}")),
        (at(remote), address.clone()),
        (at(&address), format!("http://{closed}")),
    ] {
        let run = ask(cluster, json!({"token": TOKEN}), &proxy, &[]);
        assert_eq!(run.out, ANSWER, "{proxy}: {}", run.errors);
    }
}

#[test]
fn a_mistyped_namespace_is_not_just_empty() {
    let ask = |arguments| ask(at(&server()), json!({"token": TOKEN}), "", arguments);
    let hint = "namespace shpo: it doesn't exist; did you mean shop?";
    assert!(ask(&["-n", "shpo"]).out.contains(hint));
    ask(&["-n", "shpo", "deploy/api"]).is_refused_with(hint);
}
