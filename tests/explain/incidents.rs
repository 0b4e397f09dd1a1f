//! Root causes and changes, from a dump.

use super::*;

const ROLLED_OUT: &str = "2026-03-14T11:54:00Z";

/// Its first pod, in a crash loop since the rollout. The termination message stands for its log.
fn looping(deployment: &str, reason: &str, message: &str) -> Value {
    let last = json!({"terminated": {
        "reason": reason, "exitCode": if reason == "Error" { 2 } else { 137 }, "message": message,
        "startedAt": "2026-03-14T11:59:58Z", "finishedAt": NOW,
    }});
    let waiting = json!({"waiting": {"reason": "CrashLoopBackOff"}});
    let mut pod = replica(deployment, 0, started("Running", 5, waiting, last));
    pod["metadata"]["creationTimestamp"] = ROLLED_OUT.into();
    pod["status"]["conditions"] = json!([{"type": "Ready", "status": "False"}]);
    pod
}

fn client(deployment: &str, of: &str) -> Value {
    looping(
        deployment,
        "Error",
        &format!("panic: dial tcp {of}:80: connect: connection refused"),
    )
}

fn service(name: &str) -> Value {
    object(
        "Service",
        name,
        json!({"spec": {"selector": {"app": name}, "ports": [{"port": 80}]}}),
    )
}

fn revision(kind: &str, name: &str, owner: &str, created: &str, memory: &str) -> Value {
    let container = json!({"name": "app", "resources": {"limits": {"memory": memory}}});
    let mut revision = object(
        kind,
        name,
        json!({"spec": {"template": {"spec": {"containers": [container]}}}}),
    );
    revision["metadata"]["creationTimestamp"] = created.into();
    revision["metadata"]["ownerReferences"] = json!([{"kind": owner, "name": "postgres"}]);
    revision
}

fn database() -> Value {
    let mut pod = looping("postgres", "OOMKilled", "");
    pod["spec"]["containers"][0]["resources"] = json!({"limits": {"memory": "64Mi"}});
    pod
}

fn shop() -> String {
    let numbered = |name, number: &str, created, memory| {
        let mut set = revision("ReplicaSet", name, "Deployment", created, memory);
        set["metadata"]["annotations"] = json!({"deployment.kubernetes.io/revision": number});
        set["spec"]["replicas"] = 0.into();
        set
    };
    let items = [
        database(),
        numbered("postgres-5c4b", "13", CREATED, "512Mi"),
        numbered("postgres-7d9f", "14", ROLLED_OUT, "64Mi"),
        service("postgres"),
        service("orders"),
        client("orders", "postgres"),
        client("billing", "postgres"),
        client("gateway", "orders"),
    ];
    list(&items).to_string()
}

#[test]
fn the_text_names_the_root_what_changed_whom_it_affects_and_the_undo() {
    let text = run(&["-f", "-"], shop().as_bytes()).out;
    let expected = "\
OOMKilled: Deployment/postgres, and 3 workloads that depend on it (4 pods)
  shop: Deployment/postgres (postgres-7d9f-0), container app
  Cause:    Killed for using more than its memory limit of 64Mi
  Changed:  revision 14, 6m ago: limits.memory 512Mi -> 64Mi
  Affects:  billing, orders (via Service/postgres); gateway (via orders)
  Undo:     kubectl -n shop rollout undo deployment/postgres --to-revision=13
";
    assert!(
        text.starts_with(expected) && text.matches("Cause:").count() == 1,
        "{text}"
    );
}

#[test]
fn a_question_about_a_client_gets_the_root_but_lists_only_the_client() {
    let run = run(
        &["-f", "-", "-o", "json", "deploy/gateway"],
        shop().as_bytes(),
    );
    assert_eq!(run.reasons(), ["gateway-7d9f-0 ConnectionFailed"]);
    let (answer, whole) = (run.json(), read(shop()).json());
    let incident = &answer["incidents"][0];
    assert_eq!(
        answer["pods"][0]["findings"][0]["causedBy"]["name"],
        "postgres"
    );
    assert_eq!(
        (&incident["id"], &incident["change"]["revision"]),
        (&whole["incidents"][0]["id"], &json!("14"))
    );
}

#[test]
fn a_cron_jobs_run_is_compared_with_the_last_that_succeeded() {
    let change = |earlier_limit, earlier_ending: &str| {
        let mut earlier = revision(
            "Job",
            "postgres-29555400",
            "CronJob",
            CREATED,
            earlier_limit,
        );
        earlier["status"] = json!({"conditions": [{"type": earlier_ending, "status": "True"}]});
        let latest = revision("Job", "postgres-29555574", "CronJob", ROLLED_OUT, "64Mi");
        let mut pod = database();
        pod["metadata"]["ownerReferences"] = json!([{"kind": "Job", "name": "postgres-29555574"}]);
        let answer = read(list(&[pod, earlier, latest]).to_string()).json();
        answer["pods"][0]["findings"][0]["change"]["fields"][0]["from"].clone()
    };
    assert_eq!(change("512Mi", "Complete"), "512Mi");
    assert_eq!(change("512Mi", "Failed"), Value::Null);
    assert_eq!(change("64Mi", "Complete"), Value::Null);
}
