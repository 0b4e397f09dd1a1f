//! Containers that the real kubelet and containerd can't start.

use std::{
    io::{Read, Write},
    net::TcpListener,
};

use serde_json::{Value, json};

use crate::{harness::*, stuck::*};

/// A registry on the node's loopback that answers `/v2/STATUS/…` with that HTTP status.
pub fn registry() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut request = [0; 4096];
            let length = stream.read(&mut request).unwrap_or(0);
            let request = String::from_utf8_lossy(&request[..length]);
            let status = request.split('/').nth(2).and_then(|code| code.parse().ok());
            let status = status.unwrap_or(http::StatusCode::BAD_REQUEST);
            let _ = write!(
                stream,
                "HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
            );
        }
    });
    address
}

fn with_container(name: &str, fields: Value) -> Value {
    pod(name, container(fields))
}

fn with_spec(name: &str, spec: Value) -> Value {
    pod(name, with(container(json!({})), spec))
}

#[test]
#[ignore = "needs a cluster"]
fn pull_failures_are_told_apart_and_stay_steady_through_back_off() {
    let (site, registry) = (Site::new("pull"), registry());
    let cases = [
        ("absent", format!("{registry}/404:1"), "ImageNotFound"),
        ("private", format!("{registry}/403:1"), "ImagePullDenied"),
        (
            "throttled",
            format!("{registry}/429:1"),
            "RegistryRateLimited",
        ),
        ("odd", format!("{registry}/418:1"), "ImagePullFailed"),
        (
            "down",
            "127.0.0.1:1/app:1".to_owned(),
            "RegistryUnreachable",
        ),
        ("misspelt", "Shop/API:1".to_owned(), "InvalidImageName"),
    ];
    site.apply(
        &cases
            .each_ref()
            .map(|(name, image, _)| with_container(name, json!({"image": image}))),
    );
    site.apply(&[with_container(
        "local",
        json!({"image": "local:1", "imagePullPolicy": "Never"}),
    )]);
    for (name, image, reason) in &cases {
        assert_eq!(site.expect(name, reason, image)["container"], "app");
    }
    site.expect("local", "ImageNotFound", "imagePullPolicy is Never");

    for state in ["ImagePullBackOff", "ErrImagePull"] {
        until(state, || {
            site.nudge("absent");
            site.pod("absent")["status"]["containerStatuses"][0]["state"]["waiting"]["reason"]
                == state
        });
    }
    site.catch_up();
    assert_eq!(site.count("patch", "pods", "absent"), 1);
}

#[test]
#[ignore = "needs a cluster"]
fn missing_configuration_is_named_and_stays_when_its_event_has_gone() {
    let site = Site::new("config");
    let from_key = json!({"env": [{"name": "A", "valueFrom": {"secretKeyRef": {"name": "db", "key": "dsn"}}}]});
    let mounting = |name: &str, volume: Value| {
        let mount = container(json!({"volumeMounts": [{"name": "v", "mountPath": "/v"}]}));
        pod(
            name,
            with(
                mount,
                json!({"volumes": [with(volume, json!({"name": "v"}))]}),
            ),
        )
    };
    site.apply(&[
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}}),
        with_container(
            "env",
            json!({"envFrom": [{"configMapRef": {"name": "settings"}}]}),
        ),
        with_container("key", from_key),
        mounting("volume", json!({"secret": {"secretName": "tls"}})),
        mounting(
            "item",
            json!({"secret": {"secretName": "db", "items": [{"key": "ca", "path": "ca"}]}}),
        ),
        mounting(
            "host-path",
            json!({"hostPath": {"path": "/nonexistent", "type": "Directory"}}),
        ),
    ]);
    site.expect(
        "env",
        "MissingConfigSource",
        "ConfigMap settings doesn't exist",
    );
    site.expect("key", "MissingConfigSource", "Secret db has no key dsn");
    site.expect("item", "MissingConfigSource", "has no key ca");
    site.expect(
        "host-path",
        "VolumeMountFailed",
        "/nonexistent is not a directory",
    );
    let finding = site.expect("volume", "MissingConfigSource", "Secret tls doesn't exist");

    site.kubectl(&["delete", "events", "--field-selector=reason=FailedMount"]);
    site.kubectl(&["label", "pod", "volume", "example.com/changed=yes"]);
    site.catch_up();
    assert_eq!(site.findings("volume"), [finding]);
    assert!(
        site.requests()
            .iter()
            .all(|request| !["secrets", "configmaps"].contains(&&*request.resource))
    );

    site.kubectl(&["create", "configmap", "settings"]);
    site.wait_for_phase("env", "Running");
    until("the finding to go", || !site.is_annotated("env"));
}

#[test]
#[ignore = "needs a cluster"]
fn the_nodes_refusals_are_explained_and_a_long_init_container_is_none() {
    let site = Site::new("refused");
    let bad_mount =
        container(json!({"volumeMounts": [{"name": "v", "mountPath": "/bin/busybox"}]}));
    site.apply(&[
        site.global("node.k8s.io/v1", "RuntimeClass", "absent", json!({"handler": "absent"})),
        with_spec("slow", json!({"initContainers": [shell("migrate", "exec sleep 3600")]})),
        with_spec("sandbox", json!({"runtimeClassName": site.own("absent")})),
        with_container("root", json!({"securityContext": {"runAsNonRoot": true}})),
        with_container("seccomp", json!({"securityContext": {"seccompProfile": {"type": "Localhost", "localhostProfile": "absent.json"}}})),
        pod("mount", with(bad_mount, json!({"volumes": [{"name": "v", "emptyDir": {}}]}))),
        pod("rejected", with(asking(json!({"cpu": "999"})), json!({"nodeName": NODE}))),
    ]);
    site.expect("sandbox", "SandboxFailed", "no runtime for \"absent\"");
    site.expect("root", "SecurityContextRejected", "its image runs as root");
    site.expect("seccomp", "SecurityContextRejected", "seccomp");
    site.expect("mount", "ContainerCreateFailed", "not a directory");
    site.expect("rejected", "KubeletRejected", "OutOfcpu");
    until("the init container to run", || {
        !site.pod("slow")["status"]["initContainerStatuses"][0]["state"]["running"].is_null()
    });
    site.catch_up();
    assert_eq!(site.count("patch", "pods", "slow"), 0);
}
