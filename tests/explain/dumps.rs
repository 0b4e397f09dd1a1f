//! Dumps as people save them, and what is not one.

use std::fs;

use super::*;

const FOUND: [&str; 1] = ["api-7d9f-1 MissingConfigSource"];

/// A pod whose cause is only in the Event that follows it.
fn items() -> Vec<Value> {
    let creating = json!({"waiting": {"reason": "ContainerCreating"}});
    let message = "MountVolume.SetUp failed for volume \"tls\" : secret \"tls\" not found";
    vec![
        object("Service", "api", json!({"spec": {"ports": []}})),
        replica("api", 1, started("Pending", 0, creating, Value::Null)),
        event("Pod", "api-7d9f-1", "FailedMount", message),
    ]
}

fn yaml(value: &Value) -> String {
    serde_saphyr::to_string(value).unwrap()
}

fn pretty(value: &Value) -> String {
    serde_json::to_string_pretty(value).unwrap()
}

/// As the API server and `cluster-info dump` write it: the items have no kind.
fn typed_list(mut item: Value) -> Value {
    let kind = item.as_object_mut().unwrap().remove("kind").unwrap();
    json!({"apiVersion": "v1", "items": [item], "kind": format!("{}List", kind.as_str().unwrap())})
}

#[test]
fn every_layout_and_encoding_gives_the_same_answer() {
    let each = |write: fn(&Value) -> String, separator| {
        items()
            .iter()
            .map(write)
            .collect::<Vec<_>>()
            .join(separator)
    };
    let layouts = [
        list(&items()).to_string(),
        pretty(&list(&items())),
        pretty(&json!(items())),
        each(Value::to_string, ""),
        each(|item| pretty(&typed_list(item.clone())), "\n"),
        yaml(&list(&items())),
        yaml(&json!(items())),
        each(yaml, "---\n"),
        each(|item| yaml(&typed_list(item.clone())), "---\n"),
        format!("---\n{}", pretty(&list(&items()))),
    ];
    for text in layouts {
        let utf16 =
            |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
        let each_line = |before: &str, after: &str| {
            String::from_iter(text.lines().flat_map(|line| [before, line, after, "\n"])).into()
        };
        let forms: [Vec<u8>; 15] = [
            format!("{text}\nError from server (Forbidden): nodes is forbidden\n").into(),
            format!("{text}\n➜  shop git:(main) ✗ \n").into(),
            format!("It fails, see:\nlogs: none yet\n\n~~~yaml\n{text}\n~~~\nThanks!").into(),
            each_line("\x1b[1;34m", "\x1b[0m"),
            each_line("2026-03-14T12:00:00.1234567Z ", ""),
            each_line("deploy\tRun kubectl\t2026-03-14T12:00:00.1234567Z ", "\r"),
            each_line("[12:00:00] ", ""),
            each_line("> > ", ""),
            each_line("    ", ""),
            text.clone().into(),
            format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
            utf16(&format!("\u{feff}{text}"), u16::to_le_bytes),
            utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
            format!("[ann@host ~]$ kubectl get pods\nWarning: old API\n{text}\nann@host:~$ \n")
                .into(),
            format!("```\n{text}\n```\n").into(),
        ];
        for (form, bytes) in forms.iter().enumerate() {
            assert_eq!(read(bytes).reasons(), FOUND, "form {form} of {text}");
        }
    }
}

#[test]
fn a_kind_with_no_object_is_unknown_and_not_absent() {
    let condition = json!({"type": "PodScheduled", "status": "False", "message": "pod has unbound immediate PersistentVolumeClaims"});
    let volumes = json!([{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}]);
    let pod = replica(
        "db",
        1,
        json!({"spec": {"volumes": volumes}, "status": {"phase": "Pending", "conditions": [condition]}}),
    );
    let alone = read(pod.to_string());
    assert_eq!(alone.reasons(), ["db-7d9f-1 PvcUnbound"]);
    assert!(
        alone.json()["incomplete"]
            .to_string()
            .contains("persistentvolumeclaims")
    );
    let other_claim = object("PersistentVolumeClaim", "logs", json!({}));
    assert_eq!(
        read(list(&[pod, other_claim]).to_string()).reasons(),
        ["db-7d9f-1 PvcNotFound"]
    );
}

fn crash_log(pod: &str) -> String {
    let mark = format!("logs for container app of pod shop/{pod} ====");
    format!(
        "==== START {mark}\n{{\"msg\": \"hello\"}}\n---\nfatal error: concurrent map writes==== END {mark}\n"
    )
}

#[test]
fn a_cluster_info_dump_is_read_with_its_logs_as_a_stream_or_a_folder() {
    let back_off = json!({"waiting": {"reason": "CrashLoopBackOff"}});
    let dead = typed_list(replica(
        "api",
        1,
        started("Running", 3, back_off, died("Error")),
    ));
    // Its saved log is the new instance's, and so says nothing about the crash.
    let running = json!({"running": {"startedAt": NOW}});
    let restarted = typed_list(replica(
        "web",
        1,
        started("Running", 3, running, died("Error")),
    ));
    let expected = ["api-7d9f-1 DataRace", "web-7d9f-1 Unknown"];
    for write in [pretty, yaml] {
        let logs = crash_log("api-7d9f-1") + &crash_log("web-7d9f-1");
        assert_eq!(
            read(format!(
                "{}\n---\n{}\n{logs}",
                write(&dead),
                write(&restarted)
            ))
            .reasons(),
            expected
        );
    }

    let folder = tempfile::tempdir().unwrap();
    let namespace = folder.path().join("shop");
    fs::create_dir_all(namespace.join("api-7d9f-1")).unwrap();
    fs::write(
        namespace.join("api-7d9f-1/logs.txt"),
        crash_log("api-7d9f-1"),
    )
    .unwrap();
    fs::write(namespace.join("pods.json"), pretty(&dead)).unwrap();
    fs::write(namespace.join("more.YML"), yaml(&restarted)).unwrap();
    fs::write(namespace.join("notes.json"), "{\"ticket\": 7}").unwrap();
    let answer = run(&["-o", "json", "-f", folder.path().to_str().unwrap()], b"");
    assert_eq!(answer.reasons(), expected);
    let incomplete = answer.json()["incomplete"].to_string();
    assert!(
        incomplete.contains("files without Kubernetes objects: shop/notes.json")
            && incomplete.contains("the dump holds no log")
    );
}

#[test]
fn what_is_not_a_dump_is_refused_with_the_command_that_makes_one() {
    let manifest = object("Pod", "api", json!({"spec": {"containers": []}}));
    let template = object("Deployment", "api", json!({"spec": {"replicas": 1}}));
    let texts = [
        "",
        "Name: pip\nVersion: 25.0\n",
        "NAME   READY   STATUS\napi    0/1     Pending\n",
        "error: You must be logged in to the server\n",
        "{\"level\": \"info\"}\n{\"level\": \"error\"}\n",
        "replicaCount: 2\n",
        "[1, 2]",
        "\u{1f}\u{8b}\u{8}\0\0\u{7f}",
        &yaml(&manifest),
        &yaml(&template),
    ];
    for text in texts {
        read(text).is_refused_with("make one with: kubectl get pods,events");
    }
    read(b"\xfd7zXZ\0\0").is_refused_with("unpack it first");
    let empty = tempfile::tempdir().unwrap();
    run(&["-f", empty.path().to_str().unwrap()], b"").is_refused_with("no file in it is a dump");
    run(&["-f", "/nonexistent"], b"").is_refused_with("cannot use /nonexistent");
}

#[test]
fn an_empty_list_is_not_called_healthy() {
    let text = run(&["-f", "-"], list(&[]).to_string().as_bytes()).out;
    assert!(
        text.starts_with("No pods to look at.\nNot seen: pods: the dump holds none"),
        "{text}"
    );
}

#[test]
fn a_broken_dump_names_its_line() {
    let line_of =
        |text: &str, part: &str| text.lines().position(|line| line.contains(part)).unwrap() + 1;
    let json = format!("$ kubectl\n{}", pretty(&list(&items())));
    let line = line_of(&json, "\"phase\"");
    read(json.replace("\"phase\":", "\"phase\""))
        .is_refused_with(&format!("line {line}: cannot read the JSON"));
    read(&json[..json.find("\"phase\"").unwrap()])
        .is_refused_with(&format!("line {line}: the JSON ends early"));
    read(json.replace("\"restartCount\": 0", "\"restartCount\": \"x\""))
        .is_refused_with("cannot read this Pod: status.containerStatuses[0].restartCount");

    let yaml = yaml(&list(&items()));
    let line = line_of(&yaml, "phase:");
    read(yaml.replace("phase: Pending", "phase: a: b"))
        .is_refused_with(&format!("line {line}: cannot read the YAML"));
    read(&yaml[..yaml.find("phase:").unwrap()]).is_refused_with("the dump is cut short");
    read(yaml.replace("kind: Pod", "kind: Pod.")).is_refused_with("\"Pod.\" is not a kind");
    read(yaml.repeat(2)).is_refused_with("put --- between documents");

    let pod = self::yaml(&items()[1]);
    for next in ["status:", "  phase:"] {
        read(pod.replace(next, &format!("--More--\n{next}")))
            .is_refused_with("a line before this one interrupts the YAML");
    }
    let shared = "- kind: Pod\n  metadata: &id001 {name: a}\n- kind: Pod\n  metadata: *id001\n";
    read(shared).is_refused_with("line 4: cannot read the YAML: * starts an alias");
}

#[test]
fn size_and_nesting_have_limits() {
    let tiny_maps = "{\"a\":1},".repeat(130_000);
    for opening in ["{\"kind\": \"Pod\", \"a\": [", "---\n{kind: Pod, a: ["] {
        read(format!("{opening}{tiny_maps}1]}}")).is_refused_with("limit of 250,000 values");
    }
    // Commas in a text are no values.
    let mut pod = replica("api", 1, unpullable());
    pod["metadata"]["annotations"] = json!({"a": "\",\\".repeat(300_000)});
    assert_eq!(
        read(pod.to_string()).reasons(),
        ["api-7d9f-1 ImageNotFound"]
    );
    let huge = "x".repeat(17 << 20);
    read(format!("{{\"items\": [{{\"a\": \"{huge}\"}}]}}")).is_refused_with("limit of 16 MiB");
    read(format!("kind: {huge}")).is_refused_with("limit of 16 MiB");
    read(format!("kind: {}{}", "[".repeat(65), "]".repeat(65)))
        .is_refused_with("limit of 64 levels");
    read("{\"items\": ".repeat(100_000)).is_refused_with("recursion limit");
    read(format!("kind: {}", "[".repeat(100_000))).is_refused_with("line 1: cannot read the YAML");
}
