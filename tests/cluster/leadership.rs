//! Replicas, failover and restarts: nothing is repeated, lost or doubled.

use serde_json::json;

use crate::harness::*;

/// Each file that is touched makes the container crash once more.
fn crashing_on_demand(name: &str) -> serde_json::Value {
    looping(
        name,
        &format!("until [ -e /tmp/die ]; do sleep 0.2; done; {FILLS_THE_DISK}"),
    )
}

fn crash(ns: &Namespace, pod: &str) {
    let before = ns.restarts(pod);
    until("the container to take the order", || {
        try_kubectl(
            &["-n", &ns.name, "exec", pod, "--", "touch", "/tmp/die"],
            "",
        )
        .is_ok()
    });
    ns.wait_for_restarts(pod, before + 1);
}

fn start(ns: &Namespace) -> Operator {
    Operator::start(ns, &["--leader-elect"])
}

fn wait_for_lead(operator: &Operator) {
    until("the operator to lead", || operator.metrics().leads());
}

#[test]
#[ignore = "needs a cluster"]
fn failover_repeats_no_event_and_neither_loses_nor_doubles_a_count() {
    let ns = Namespace::for_own_operator();
    let first = start(&ns);
    wait_for_lead(&first);
    let second = start(&ns);
    ns.apply(&[crashing_on_demand("api"), once("job", FILLS_THE_DISK)]);
    crash(&ns, "api");
    ns.report("api", "DiskFull", 1);
    ns.assert_reported_once("job", "DiskFull");
    assert_eq!(second.crashes(&[]), None);
    let is_lease_or_read = |line: &String| line.starts_with("GET") || line.contains("/leases");
    assert!(
        second.proxy.seen("").iter().all(is_lease_or_read) && second.proxy.seen("/log").is_empty()
    );

    // The crash falls between the leaders, or else just after the second takes over.
    drop(first);
    crash(&ns, "api");
    wait_for_lead(&second);
    ns.report("api", "DiskFull", 2);

    let third = start(&ns);
    crash(&ns, "api");
    let holder = || ns.get("leases/crashlens")["spec"]["holderIdentity"].clone();
    let released_by = holder();
    assert!(second.terminate().success());
    assert_ne!(holder(), released_by, "SIGTERM releases the lease");
    wait_for_lead(&third);
    ns.report("api", "DiskFull", 3);

    third.wait_for_crashes(&[("workload", "job")], 0.0);
    assert_eq!(
        third
            .proxy
            .seen("PATCH /api/v1/namespaces")
            .iter()
            .filter(|line| line.contains("/job"))
            .count(),
        0
    );
    assert_eq!(third.proxy.seen("POST /apis/events"), [""; 0]);
    ns.assert_reported_once("job", "DiskFull");
    assert_eq!(ns.events("api").len(), 1);
}

#[test]
#[ignore = "needs a cluster"]
fn a_leader_that_cannot_renew_stops_writing_until_it_leads_again() {
    let ns = Namespace::for_own_operator();
    let operator = start(&ns);
    wait_for_lead(&operator);
    operator
        .proxy
        .set(|line| line.contains("/leases").then_some(Fault::Status(500)));
    until("the operator to step down", || !operator.metrics().leads());

    ns.apply(&[once("job", FILLS_THE_DISK)]);
    ns.wait_for_phase("job", "Failed");
    let attempts = operator.proxy.seen("/leases").len();
    until("more tries for the lease", || {
        operator.proxy.seen("/leases").len() > attempts + 2
    });
    assert!(!ns.is_annotated("job") && ns.events("job").is_empty());
    assert_eq!(operator.get("/healthz").0, 200);

    operator.proxy.heal();
    ns.assert_reported_once("job", "DiskFull");
}

#[test]
#[ignore = "needs a cluster"]
fn sigkill_in_a_storm_leaves_one_event_and_one_count_for_each_pod() {
    const PODS: usize = 16;
    let ns = Namespace::for_own_operator();
    let operator = Operator::start(&ns, &[]);
    // Whatever order the pods crash in, the kill comes with Events made and others under way.
    let sent = std::sync::atomic::AtomicUsize::new(0);
    operator.proxy.set(move |line| {
        let is_event = line.starts_with("POST /apis/events");
        (is_event && sent.fetch_add(1, std::sync::atomic::Ordering::Relaxed) >= 4)
            .then_some(Fault::Hold)
    });
    let spec =
        pod_spec(json!({"restartPolicy": "Never", "containers": [shell("app", FILLS_THE_DISK)]}));
    ns.apply(&[json!({
        "apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "storm"},
        "spec": {
            "completionMode": "Indexed", "completions": PODS, "parallelism": PODS, "backoffLimitPerIndex": 0,
            "template": {"metadata": {"labels": {"app": "storm"}}, "spec": spec},
        },
    })]);
    until("the storm", || {
        operator.proxy.seen("POST /apis/events").len() >= 6 && !ns.reports("storm").is_empty()
    });
    drop(operator);

    let _successor = Operator::start(&ns, &[]);
    for pod in ns.pods_of("storm", PODS) {
        ns.finding(&pod, "DiskFull");
        assert!(ns.event(&pod, "DiskFull")["series"].is_null());
        assert_eq!(ns.events(&pod).len(), 1);
    }
    ns.report("storm", "DiskFull", PODS as u64);
}

#[test]
#[ignore = "needs a cluster"]
fn a_crash_between_two_leaders_is_reported_once_although_its_pod_is_deleted() {
    let job = |name: &str, spec, pod| {
        let template = json!({"template": {"spec": pod_spec(pod)}});
        json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": name}, "spec": with(template, spec)})
    };
    let never = json!({"restartPolicy": "Never", "containers": [shell("app", FILLS_THE_DISK)]});
    let kept = |name| job(name, json!({"backoffLimit": 0}), never.clone());
    let ns = Namespace::for_own_operator();
    let first = start(&ns);
    wait_for_lead(&first);
    let second = start(&ns);
    ns.apply(&[kept("before")]);
    ns.report("before", "DiskFull", 1);
    ns.kubectl(&["delete", "job", "before"]);

    // The gap lasts until the test ends it.
    second
        .proxy
        .set(|line| line.contains("/leases").then_some(Fault::Status(500)));
    drop(first);
    let on_failure = with(
        crashing_spec(1, FILLS_THE_DISK),
        json!({"restartPolicy": "OnFailure"}),
    );
    ns.apply(&[
        job(
            "ttl",
            json!({"backoffLimit": 0, "ttlSecondsAfterFinished": 0}),
            never.clone(),
        ),
        job("retried", json!({"backoffLimit": 1}), on_failure),
        kept("read"),
    ]);
    ns.kubectl(&[
        "wait",
        "--for=condition=Failed",
        "--timeout=240s",
        "job/retried",
        "job/read",
    ]);
    until("the standby to read the log", || {
        !second.proxy.seen("/pods/read-").is_empty()
    });
    ns.kubectl(&["delete", "job", "read"]);
    until("the pods to go", || {
        ns.get("jobs/ttl").is_null() && ns.list("pods").is_empty()
    });
    assert_eq!(ns.list("crashreports").len(), 1);

    second.proxy.heal();
    ns.report("read", "DiskFull", 1);
    // Whether their logs could be read in time is up to the kubelet.
    for name in ["ttl", "retried"] {
        let reports = eventually(name, || {
            Some(ns.reports(name)).filter(|all| !all.is_empty())
        });
        assert_eq!((reports.len(), &reports[0]["count"]), (1, &json!(1)));
    }
    ns.report("before", "DiskFull", 1);
    assert_eq!(ns.list("crashreports").len(), 4);
}

#[test]
#[ignore = "needs a cluster"]
fn a_standby_waits_for_as_long_as_the_holder_asks() {
    let ns = Namespace::for_own_operator();
    let hold_for = |seconds: u32| {
        ns.apply(&[json!({
            "apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {"name": "crashlens"},
            "spec": {"holderIdentity": "another", "leaseDurationSeconds": seconds},
        })]);
    };
    hold_for(3600);
    let operator = start(&ns);
    // It looks at most once a second, so this outlasts its own duration.
    until("many tries", || operator.proxy.seen("/leases").len() > 20);
    assert_eq!(
        ns.get("leases/crashlens")["spec"]["holderIdentity"],
        "another"
    );
    hold_for(1);
    wait_for_lead(&operator);
}

#[test]
#[ignore = "needs a cluster"]
fn a_new_operator_finds_the_root_again_and_rewrites_no_dependant() {
    let ns = Namespace::for_own_operator();
    ns.policy("default", json!({"pending": {"after": "1s"}}));
    let first = Operator::start(&ns, &[]);
    let absent = json!({"name": "app", "image": "absent:1", "imagePullPolicy": "Never"});
    ns.apply(&[
        pod("db", json!({"containers": [absent]})),
        json!({
            "apiVersion": "v1", "kind": "Service", "metadata": {"name": "db"},
            "spec": {"selector": {"app": "db"}, "ports": [{"port": 80}]},
        }),
        once(
            "client",
            "echo 'panic: dial tcp db:80: connect: connection refused'; exit 2",
        ),
    ]);
    let told = ns.finding_where("client", "its root", |it| it["causedBy"]["name"] == "db");
    assert_eq!(told["causedBy"]["reason"], "ImageNotFound");
    drop(first);

    let second = Operator::start(&ns, &[]);
    until("the root in the new operator's metrics", || {
        let (_, metrics) = second.get("/metrics");
        metrics.contains(r#"crashlens_workload_caused_by{cause="db""#)
    });
    ns.apply(&[once("sentinel", FILLS_THE_DISK)]);
    second.wait_for_crashes(&[("workload", "sentinel")], 1.0);
    let patches = second.proxy.seen("PATCH /api/v1/namespaces");
    assert!(
        !patches.iter().any(|it| it.contains("/client")),
        "{patches:?}"
    );
    assert_eq!(ns.findings("client"), [told]);
}
