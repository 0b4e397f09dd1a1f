//! Workloads whose pods are refused or missing, failed Jobs and missed runs.

use std::process::Command;

use serde_json::{Value, json};

use crate::harness::*;

const NOT_CREATED: &str = "crashlens_pods_not_created";
const JOBS_FAILED: &str = "crashlens_jobs_failed";
const NEVER: &str = "0 0 1 1 *";

fn namespace(prefix: &str) -> Namespace {
    Namespace::with_policy(prefix, json!({"pending": {"after": "3s"}}))
}

fn sleeping(spec: Value) -> Value {
    with(
        json!({"containers": [shell("app", "exec sleep 3600")]}),
        spec,
    )
}

fn asking(resources: Value) -> Value {
    json!({"containers": [with(shell("app", "exec sleep 3600"), json!({"resources": resources}))]})
}

/// A StatefulSet or a DaemonSet.
fn set(kind: &str, name: &str, spec: Value) -> Value {
    let mut set = with(deployment(name, 2, spec), json!({"kind": kind}));
    if kind == "DaemonSet" {
        set["spec"].as_object_mut().unwrap().remove("replicas");
        // Other tests add nodes.
        set["spec"]["template"]["spec"]["nodeName"] = json!(NODE);
    }
    set
}

fn job(name: &str, spec: Value, pod: Value) -> Value {
    let pod = pod_spec(with(json!({"restartPolicy": "Never"}), pod));
    let template = json!({"template": {"metadata": {"labels": {"app": name}}, "spec": pod}});
    json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": name}, "spec": with(template, spec)})
}

fn cron_job(spec: Value, job: Value) -> Value {
    let spec = with(
        json!({"schedule": "* * * * *", "jobTemplate": {"spec": job["spec"]}}),
        spec,
    );
    with(job, json!({"kind": "CronJob", "spec": spec}))
}

fn running(script: &str) -> Value {
    json!({"containers": [shell("app", script)]})
}

fn core(kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, "spec": spec})
}

fn explain(ns: &Namespace, arguments: &[&str]) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_crashlens"));
    let output = command
        .args(["explain", "-o", "json", "-n", &ns.name])
        .args(arguments)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

fn explain_dump(ns: &Namespace, resources: &str, arguments: &[&str]) -> Value {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, ns.kubectl(&["get", resources, "-o", "json"])).unwrap();
    explain(
        ns,
        &[&["-f", file.path().to_str().unwrap()], arguments].concat(),
    )
}

fn finding_of<'a>(answer: &'a Value, name: &str) -> &'a Value {
    let mut workloads = answer["workloads"].as_array().into_iter().flatten();
    &workloads
        .find(|it| it["name"] == name)
        .unwrap_or(&Value::Null)["findings"][0]
}

/// The names of what the operator has written Events about, but for pods.
fn told(ns: &Namespace) -> Vec<String> {
    let events = ns.list("events?fieldSelector=reportingController%3Dcrashlens.dev/operator");
    let about = events
        .iter()
        .map(|it| &it["regarding"])
        .filter(|it| it["kind"] != "Pod");
    let mut names = Vec::from_iter(about.map(|it| text(&it["name"]).to_owned()));
    names.sort();
    names
}

#[test]
#[ignore = "needs a cluster"]
fn each_refusal_is_told_once_on_the_workload_with_its_object_and_figures() {
    let ns = namespace("refused");
    let name = &*ns.name;
    ns.kubectl(&[
        "label",
        "namespace",
        name,
        "pod-security.kubernetes.io/enforce=baseline",
    ]);
    let here = json!({"matchLabels": {"kubernetes.io/metadata.name": name}});
    let rules = json!([{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE"]}]);
    let only = |app| json!({"matchLabels": {"app": app}});
    let admission = |kind, fields| {
        with(
            json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": name}}),
            fields,
        )
    };
    ns.apply(&[
        core("ResourceQuota", "disk", json!({"hard": {"requests.ephemeral-storage": "1Gi"}})),
        core("LimitRange", "small", json!({"limits": [{"type": "Container", "max": {"memory": "64Mi"}}]})),
        admission("ValidatingAdmissionPolicy", json!({"spec": {
            "matchConstraints": {"resourceRules": rules, "namespaceSelector": here, "objectSelector": only("denied")},
            "validations": [{"expression": "false", "message": "name a team"}],
        }})),
        admission("ValidatingAdmissionPolicyBinding", json!({"spec": {"policyName": name, "validationActions": ["Deny"]}})),
        // Its Service doesn't exist.
        admission("ValidatingWebhookConfiguration", json!({"webhooks": [{
            "name": "gone.example.com", "sideEffects": "None", "admissionReviewVersions": ["v1"],
            "clientConfig": {"service": {"namespace": name, "name": "gone"}},
            "rules": rules, "namespaceSelector": here, "objectSelector": only("hooked"),
        }]})),
    ]);
    for app in ["denied", "hooked"] {
        let pod = pod(app, sleeping(json!({}))).to_string();
        until("admission to refuse", || {
            try_kubectl(&["-n", name, "create", "--dry-run=server", "-f", "-"], &pod).is_err()
        });
    }
    let no_account = || sleeping(json!({"serviceAccountName": "ci"}));
    ns.apply(&[
        deployment(
            "greedy",
            3,
            asking(json!({"requests": {"ephemeral-storage": "2Gi"}})),
        ),
        set(
            "StatefulSet",
            "large",
            asking(json!({"limits": {"memory": "1Gi"}})),
        ),
        set("DaemonSet", "agent", sleeping(json!({"hostPID": true}))),
        job(
            "urgent",
            json!({}),
            sleeping(json!({"priorityClassName": "nope"})),
        ),
        deployment("boxed", 1, sleeping(json!({"runtimeClassName": "nope"}))),
        deployment("denied", 1, sleeping(json!({}))),
        deployment("hooked", 1, sleeping(json!({}))),
        deployment("mended", 1, no_account()),
        cron_job(
            json!({"schedule": NEVER}),
            job("nightly", json!({}), no_account()),
        ),
    ]);
    ns.kubectl(&["create", "job", "by-hand", "--from=cronjob/nightly"]);
    let cases = [
        ("agent", "PodSecurity", "baseline:latest", "host namespaces"),
        ("boxed", "RuntimeClass", "nope", "not found"),
        ("denied", "ValidatingAdmissionPolicy", name, "name a team"),
        (
            "greedy",
            "ResourceQuota",
            "disk",
            "2Gi asked, 0 of 1Gi used",
        ),
        (
            "hooked",
            "AdmissionWebhook",
            "gone.example.com",
            "failed calling",
        ),
        ("large", "LimitRange", "small", "is 64Mi, but limit is 1Gi"),
        ("mended", "ServiceAccount", "ci", "not found"),
        ("nightly", "ServiceAccount", "ci", "not found"),
        ("urgent", "PriorityClass", "nope", "no PriorityClass"),
    ];
    for (workload, _, object, figures) in cases {
        let event = ns.event(workload, "PodCreationRejected");
        assert_contains(&event["note"], object);
        assert_contains(&event["note"], figures);
    }
    assert_eq!(told(&ns), cases.map(|it| it.0));
    ns.wait_for_metric(NOT_CREATED, &[("workload", "greedy")], Some(3.0));
    for answer in [
        explain(&ns, &[]),
        explain_dump(&ns, "all,events,limitranges", &[]),
    ] {
        assert_eq!(answer["workloads"].as_array().unwrap().len(), cases.len());
        for (workload, kind, object, _) in cases {
            assert_eq!(
                finding_of(&answer, workload)["target"],
                json!({"kind": kind, "name": object})
            );
        }
    }
    ns.kubectl(&[
        "delete",
        "validatingwebhookconfiguration,validatingadmissionpolicybinding,validatingadmissionpolicy",
        name,
    ]);

    ns.kubectl(&["set", "serviceaccount", "deploy/mended", "default"]);
    ns.kubectl(&["scale", "deploy/greedy", "sts/large", "--replicas=0"]);
    ns.kubectl(&["delete", "job", "by-hand"]);
    for workload in ["mended", "greedy", "large", "nightly"] {
        ns.wait_for_metric(NOT_CREATED, &[("workload", workload)], None);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_failed_job_keeps_its_cause_when_its_pods_are_gone_until_a_run_succeeds() {
    let ns = namespace("jobs");
    let on_failure = with(
        running(&format!("sleep 3; {FILLS_THE_DISK}")),
        json!({"restartPolicy": "OnFailure"}),
    );
    let nightly = |script| {
        cron_job(
            json!({"schedule": NEVER}),
            job("nightly", json!({"backoffLimit": 0}), running(script)),
        )
    };
    // Each pod starts with the number of the failures before it.
    let mut second_try = running(&format!("[ $TRY = 1 ] && exit 0; {FILLS_THE_DISK}"));
    let failures = "metadata.annotations['batch.kubernetes.io/job-index-failure-count']";
    second_try["containers"][0]["env"] =
        json!([{"name": "TRY", "valueFrom": {"fieldRef": {"fieldPath": failures}}}]);
    ns.apply(&[
        job("restarted", json!({"backoffLimit": 2}), on_failure),
        job(
            "slow",
            json!({"activeDeadlineSeconds": 2}),
            sleeping(json!({})),
        ),
        job(
            "ttl",
            json!({"backoffLimit": 0, "ttlSecondsAfterFinished": 5}),
            running(FILLS_THE_DISK),
        ),
        job(
            "retried",
            json!({"completionMode": "Indexed", "completions": 1, "backoffLimitPerIndex": 1}),
            second_try,
        ),
        nightly(FILLS_THE_DISK),
    ]);
    ns.kubectl(&["create", "job", "first", "--from=cronjob/nightly"]);
    for (workload, reason) in [
        ("restarted", "DiskFull"),
        ("slow", "DeadlineExceeded"),
        ("nightly", "DiskFull"),
    ] {
        ns.event(workload, reason);
        ns.wait_for_metric(
            JOBS_FAILED,
            &[("workload", workload), ("reason", reason)],
            Some(1.0),
        );
    }
    let failed_run = ns.pods_of("nightly", 1).remove(0);
    assert!(
        finding_of(&explain(&ns, &["cj/nightly"]), "nightly").is_null(),
        "its pod tells"
    );
    ns.pods_of("restarted", 0);
    until("the TTL", || ns.get("jobs/ttl").is_null());
    ns.report("ttl", "DiskFull", 1);
    for name in ["restarted", "ttl"] {
        let target = format!("job/{name}");
        for answer in [
            explain(&ns, &[&target]),
            explain_dump(&ns, "jobs,crashreports", &[&target]),
        ] {
            assert_eq!(finding_of(&answer, name)["reason"], "DiskFull", "{answer}");
        }
    }

    ns.apply(&[nightly("true")]);
    ns.kubectl(&["create", "job", "second", "--from=cronjob/nightly"]);
    ns.wait_for_metric(JOBS_FAILED, &[("workload", "nightly")], None);
    until("the retry", || {
        !ns.get("jobs/retried")["status"]["completionTime"].is_null()
    });
    ns.report("retried", "DiskFull", 1);
    for pod in ns.pods_of("retried", 2).iter().chain([&failed_run]) {
        until("the annotations to go", || !ns.is_annotated(pod));
    }
    for target in ["job/retried", "cj/nightly"] {
        let answer = explain(&ns, &[target]);
        assert_eq!(
            (&answer["pods"], &answer["workloads"]),
            (&json!([]), &Value::Null)
        );
    }
    assert!(ns.events("retried").is_empty());
}

#[test]
#[ignore = "needs a cluster"]
fn missed_runs_and_missing_pods_are_told_and_idle_or_rolling_workloads_are_not() {
    let ns = namespace("missed");
    let idle = || sleeping(json!({}));
    let mut paused = deployment("paused", 1, idle());
    paused["spec"]["paused"] = json!(true);
    let mut nowhere = set("DaemonSet", "nowhere", idle());
    nowhere["spec"]["template"]["spec"]["nodeSelector"] = json!({"example.com/none": "1"});
    // A pod of another owner has taken its pod's name, which the controller doesn't tell.
    let mut squatter = pod("taken-0", idle());
    squatter["metadata"]["labels"] = json!({});
    ns.apply(&[
        squatter,
        set("StatefulSet", "taken", idle()),
        cron_job(
            json!({"concurrencyPolicy": "Forbid"}),
            job("endless", json!({}), idle()),
        ),
        cron_job(
            json!({"startingDeadlineSeconds": 0}),
            job("strict", json!({}), idle()),
        ),
        cron_job(
            json!({"timeZone": "Asia/Tokyo"}),
            job("punctual", json!({}), running("true")),
        ),
        cron_job(json!({"suspend": true}), job("parked", json!({}), idle())),
        job("held", json!({"suspend": true}), idle()),
        deployment("zero", 0, idle()),
        deployment("rolling", 2, idle()),
        set("StatefulSet", "ordered", idle()),
        set(
            "StatefulSet",
            "waiting",
            sleeping(json!({"nodeSelector": {"example.com/none": "1"}})),
        ),
        paused,
        nowhere,
    ]);
    for workload in ["deploy/rolling", "sts/ordered"] {
        ns.kubectl(&["rollout", "status", workload, "--timeout=200s"]);
        ns.kubectl(&["rollout", "restart", workload]);
        ns.kubectl(&["rollout", "status", workload, "--timeout=200s"]);
    }
    ns.pods_of("endless", 1);
    assert_contains(&ns.event("taken", "Unknown")["note"], "It has 0 of 2 pods");
    let cases = [
        ("strict", "startingDeadlineSeconds of 0"),
        ("endless", "concurrencyPolicy is Forbid"),
    ];
    for (workload, why) in cases {
        assert_contains(&ns.event(workload, "ScheduleMissed")["note"], why);
        ns.wait_for_metric(NOT_CREATED, &[("workload", workload)], Some(1.0));
    }
    assert_eq!(told(&ns), ["endless", "strict", "taken"]);
    for answer in [explain(&ns, &[]), explain_dump(&ns, "all,events", &[])] {
        assert_eq!(answer["workloads"].as_array().unwrap().len(), 3, "{answer}");
        for (workload, why) in cases {
            assert_contains(&finding_of(&answer, workload)["summary"], why);
        }
    }
    ns.kubectl(&[
        "patch",
        "cronjob",
        "endless",
        "-p",
        r#"{"spec": {"suspend": true}}"#,
    ]);
    ns.wait_for_metric(NOT_CREATED, &[("workload", "endless")], None);
}
