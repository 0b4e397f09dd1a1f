//! Arguments and manifests.

use std::fs;

use super::{super::Manifests, *};

const APP: &str = "# The shop\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: ports}\n\
    data: {8080: web, on: yes}\n---\n# Source: empty.yaml\n---\n\
    apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: api\n  labels: {a: b, a: c}\n---\n\
    apiVersion: batch/v1\nkind: Job\nmetadata: {name: migrate, namespace: data}\n";

fn names(manifests: &Manifests) -> String {
    let names = manifests.workloads.iter().map(|it| {
        let namespace = it.namespace.as_deref().unwrap_or("-");
        format!("{namespace}/{}/{}", it.kind, it.name)
    });
    Vec::from_iter(names).join(" ")
}

fn read(file: impl AsRef<[u8]>) -> String {
    let mut manifests = Manifests::default();
    match manifests.add_file(file.as_ref()) {
        Ok(()) => names(&manifests),
        Err(error) => format!("{error:#}"),
    }
}

#[test]
fn a_file_gives_the_same_workloads_however_it_was_saved() {
    let utf16 = format!("\u{feff}{APP}");
    let api = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "api", "namespace": ""}});
    let job = json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "migrate", "namespace": "data"}});
    let typed = json!({"apiVersion": "batch/v1", "kind": "JobList", "items": [{"metadata": job["metadata"]}]});
    for file in [
        APP.into(),
        format!("\u{feff}{}", APP.replace('\n', "\r\n")).into(),
        Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes)),
        [b"# caf\xe9\n", APP.as_bytes()].concat(),
        json!({"apiVersion": "v1", "kind": "List", "items": [api, job]})
            .to_string()
            .into(),
        format!("{api:#}\n{job:#}").into(),
        format!("{api}\n---\n{typed}").into(),
    ] {
        assert_eq!(read(&file), "-/Deployment/api data/Job/migrate");
    }
}

#[test]
fn what_only_looks_like_a_workload_is_skipped() {
    let mut manifests = Manifests::default();
    let file = "apiVersion: batch.volcano.sh/v1alpha1\nkind: Job\nmetadata: {name: train}\n---\n\
        apiVersion: v1\nkind: Pod\nmetadata: {name: test, annotations: {helm.sh/hook: test}}\n---\n\
        apiVersion: example.com/v1\nkind: AllowList\nitems: 3\n";
    manifests.add_file(file.as_bytes()).unwrap();
    assert_eq!(names(&manifests), "");
    let skipped = Vec::from_iter(manifests.skipped);
    assert_eq!(skipped, ["AllowList", "Helm hook", "Job.batch.volcano.sh"]);
}

#[test]
fn a_bad_file_is_refused_with_the_cause() {
    let pod = |metadata: &str| format!("{APP}---\napiVersion: v1\nkind: Pod\nmetadata: {metadata}");
    for (file, cause) in [
        (
            "replicas: 3".to_owned(),
            "document 1: it is not a Kubernetes object",
        ),
        ("a: b\nc: [d\n".to_owned(), "cannot read the YAML"),
        (
            "{\"kind\":\n\"Pod\"".to_owned(),
            "cannot read the JSON: EOF while parsing an object at line 2",
        ),
        (
            pod("{generateName: a-}"),
            "document 4: a Pod has only a generateName",
        ),
        (pod("{name: 7}"), "needs a string as its metadata.name"),
        (
            pod("{name: '${NAME}'}"),
            "\"${NAME}\" is not the name of a Pod",
        ),
        (
            pod("{name: a, namespace: ../b}"),
            "Pod \"a\": a namespace has",
        ),
        (" ".repeat(33 << 20), "larger than the limit of 32 MiB"),
    ] {
        let found = read(file);
        assert!(found.contains(cause), "{found}");
    }
}

#[test]
fn a_folder_is_read_as_kubectl_reads_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let read = |name, is_recursive| {
        let read = Manifests::read(&[path(name)], is_recursive);
        read.map_or_else(|error| format!("{error:#}"), |it| names(&it))
    };
    assert_eq!(read("", false), "the manifests hold no object");
    assert!(read("gone.yaml", false).contains("gone.yaml: No such file"));
    fs::create_dir(path("more")).unwrap();
    fs::write(path("more/app.yml"), APP).unwrap();
    fs::write(path("README.md"), "# not: [YAML").unwrap();
    fs::write(
        path("web.json"),
        r#"{"apiVersion": "v1", "kind": "Service"}"#,
    )
    .unwrap();
    assert!(read("", false).ends_with("to wait for, only Service"));
    assert_eq!(read("", true), "-/Deployment/api data/Job/migrate");
}

#[test]
fn an_argument_has_any_of_kubectls_spellings() {
    for word in ["deploy/api", "Deployment/api", "deployments.apps/api"] {
        assert_eq!(Named::parse(word).unwrap().kind, "Deployment");
    }
    for (word, cause) in [
        ("api", "write KIND/NAME"),
        ("cj/nightly", "can't wait for a cj"),
        ("deploy/a,b", "is not the name of a Deployment"),
        ("shop/deploy/api", "give a namespace with -n"),
    ] {
        let error = Named::parse(word).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
