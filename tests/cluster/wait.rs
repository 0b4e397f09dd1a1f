//! `crashlens wait`, with no operator and only the `view` role.

mod cases;
mod stage;

use cases::{Case, needing_a_secret, running, serving, workload};
use serde_json::json;
use stage::{Stage, side_by_side};

use crate::harness::*;

/// It only ends a wait that would otherwise hang.
const TIMEOUT: &str = "--timeout=200s";

fn among(mut cases: Vec<Case>, names: &[&str]) -> Vec<Case> {
    cases.retain(|it| names.contains(&&*it.name));
    assert_eq!(cases.len(), names.len());
    cases
}

#[test]
#[ignore = "needs a cluster"]
fn a_broken_rollout_of_each_kind_fails_with_its_cause() {
    let ns = Namespace::new("wait-broken");
    let stage = Stage::new(&ns.name);
    let names = [
        "absent-image",
        "malformed-image",
        "missing-command",
        "ready-then-dies",
        "pod-security",
        "pod-security-set",
        "failed-job",
        "failed-pod",
    ];
    side_by_side(&among(cases::broken(), &names), |case| {
        // A busy kubelet can take longer than the default to show a death.
        let ended = stage.play(case, &[TIMEOUT, "--stable=60s"]);
        let (answer, reason) = (ended.json(), json!(case.reason));
        assert_eq!(
            (ended.code, &answer["result"]),
            (3, &json!("Failed")),
            "{ended:#?}"
        );
        assert_eq!(answer["rollouts"][0]["state"], "Failed");
        assert_eq!(answer["incidents"][0]["reason"], reason, "{answer:#}");
        if case.name == "absent-image" {
            let change = &answer["incidents"][0]["change"];
            assert_contains(&change["fields"], "busybox:2");
            assert_contains(&change["undo"], "rollout undo deployment/absent-image");
        }
    });
    let requests = ns.requests_by(&format!("system:serviceaccount:{}:gate", ns.name));
    assert!(!requests.is_empty() && !requests.iter().any(Request::is_write));
}

#[test]
#[ignore = "needs a cluster"]
fn an_awkward_rollout_is_waited_through() {
    let ns = Namespace::new("wait-awkward");
    let stage = Stage::new(&ns.name);
    let names = [
        "mended-recreate",
        "partition",
        "on-delete",
        "vanishing-job",
        "dependency-job",
        "one-crash-daemonset",
        "late-secret-deployment",
        "late-place-statefulset",
    ];
    side_by_side(&among(cases::awkward(), &names), |case| {
        let ended = stage.play(case, &[TIMEOUT, "--stable=5s"]);
        let result = &ended.json()["result"];
        assert_eq!((ended.code, result), (0, &json!("Succeeded")), "{ended:#?}");
    });
}

#[test]
#[ignore = "needs a cluster"]
fn it_outlasts_an_api_that_goes_away_and_a_token_that_is_revoked() {
    let ns = Namespace::new("wait-outage");
    let (stage, proxy) = (Stage::new(&ns.name), Proxy::start());
    let (spec, secret) = needing_a_secret("db", "exec sleep 3600");
    stage.apply([&workload("Deployment", "api", spec)]);
    stage.log_in(Some(&proxy.url));
    let mut waiting = stage.wait(&["deploy/api", TIMEOUT, "--stable=1s"], "");
    waiting.until_it_says("Secret db doesn't exist");

    proxy.set(|_| Some(Fault::Status(502)));
    proxy.cut_watches();
    waiting.until_it_says("trying again");
    // Its token is bound to the account that is deleted here.
    ns.kubectl(&["delete", "serviceaccount", "gate"]);
    ns.kubectl(&["create", "serviceaccount", "gate"]);
    stage.apply([&secret]);
    ns.kubectl(&["rollout", "status", "deploy/api"]);
    stage.log_in(Some(&proxy.url));
    proxy.heal();

    let ended = waiting.end();
    assert_eq!(ended.code, 0, "{ended:#?}");
    assert!(
        ended.progress.contains("the cluster answers again"),
        "{ended:#?}"
    );
}

#[test]
#[ignore = "needs a cluster"]
fn manifests_and_selectors_name_what_is_waited_for() {
    let ns = Namespace::new("wait-forms");
    let (stage, proxy) = (Stage::new(&ns.name), Proxy::start());
    let leaks = "echo \"error: invalid configuration: motto is hunter$((1+1))zebra\"; exit 1";
    let objects = [
        workload("Deployment", "web", serving()),
        workload("Deployment", "stuck", needing_a_secret("db", "true").0),
        workload("Pod", "leaky", running(leaks, json!({}))),
    ];
    stage.apply(&objects);
    let ends = |arguments: &[&str], input: &str, code: i32, words: &[&str]| {
        let ended = stage.wait(arguments, input).end();
        let all = format!("{}{}", ended.output, ended.progress);
        let has_words = words.iter().all(|it| all.contains(it));
        assert!(ended.code == code && has_words, "{ended:#?}");
        assert!(
            !all.contains("hunter2zebra") && !all.contains('\x1b'),
            "{all}"
        );
    };
    let formats = [
        ("text", "Advice:"),
        ("json", "\"evidence\""),
        ("markdown", "**Evidence:**"),
    ];
    side_by_side(&formats, |(format, words)| {
        let arguments = ["pod/leaky", TIMEOUT, "--stable=60s", "-o", format];
        ends(&arguments, "", 3, &["InvalidConfig", words]);
    });
    ns.kubectl(&["delete", "pod/leaky", "--wait=false"]);
    ends(
        &["deploy/wbe", "--timeout=1s"],
        "",
        2,
        &["did you mean deployment/web?"],
    );
    ends(
        &["-l", "app=none", "--timeout=1s"],
        "",
        2,
        &["whose own labels match app=none"],
    );
    ends(
        &["deploy/web", "-n", "default"],
        "",
        1,
        &["you may not list deployments"],
    );
    until("the kubelet to miss the Secret", || {
        json!(ns.list("pods"))
            .to_string()
            .contains("CreateContainerConfigError")
    });
    let timeout = ["-l", "app in (web,stuck)", "--timeout=2s", "-o", "markdown"];
    ends(
        &timeout,
        "",
        4,
        &["## Timed out after", "Secret db doesn't exist"],
    );

    ns.kubectl(&["rollout", "status", "deploy/web"]);
    stage.log_in(Some(&proxy.url));
    let manifests = format!("{}\n---\napiVersion: v1\nkind: Service\n", objects[0]);
    let said = ["not waiting for any Service", "1 workload rolled out"];
    ends(&["-f", "-", "--stable=2s", TIMEOUT], &manifests, 0, &said);
    // A healthy rollout costs narrow lists and watches, and no diagnosis.
    let requests = proxy.seen("/namespaces/");
    let is_narrow = |it: &String| it.contains("Selector=");
    assert!(
        requests.len() <= 12 && requests.iter().all(is_narrow),
        "{requests:#?}"
    );
}
