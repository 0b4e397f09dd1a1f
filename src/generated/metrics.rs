//! Holds docs/metrics.md, the alerts and the dashboard to the metrics that the code exports.

use std::{collections::BTreeSet, fmt::Write};

use regex::Regex;

use super::{NOTICE, check, read};
use crate::{
    api::{Finding, Labels, Reason, Symptom, Workload},
    cache::ObjectKey,
    findings::{Attribution, Blame, ObjectFindings},
    model::testing::now,
    sinks::metrics::Metrics,
};

const PAGE: &str = "docs/metrics.md";

/// What /metrics serves when each of so many workloads has every kind of trouble.
fn exposition(workloads: usize) -> String {
    let store = Default::default();
    let metrics = Metrics::new(&store).unwrap();
    let findings = [
        (Symptom::CrashLoop, Reason::DiskFull),
        (Symptom::Pending, Reason::PvcUnbound),
        (Symptom::Waiting, Reason::SchedulingGated),
        (Symptom::Disrupted, Reason::Evicted),
        (Symptom::Crashed, Reason::DiskFull),
        (Symptom::NotReady, Reason::DiskFull),
        (Symptom::Terminating, Reason::KillFailed),
        (Symptom::Unreachable, Reason::ServicePortMismatch),
    ]
    .map(|(symptom, reason)| Finding {
        symptom: Some(symptom),
        since: Some(now()),
        ..Finding::new(reason, String::new(), "", String::new())
    });
    for name in (0..workloads).map(|number| number.to_string()) {
        let workload = Workload::new("Job", &name);
        for (kind, findings) in [
            ("Pod", &findings[..]),
            ("Job", &findings[..]),
            ("PersistentVolumeClaim", &findings[1..2]),
        ] {
            let object = ObjectFindings {
                workload: workload.clone(),
                labels: Labels::default(),
                findings: findings.to_vec(),
            };
            store
                .write()
                .set(&ObjectKey::new(kind, "shop", &name), object);
        }
        for finding in &findings {
            (metrics.crashes.lock()).add("shop", &workload, finding, 1, now(), now());
        }
    }
    let (lost, finding) = (ObjectKey::new("Pod", "mall", "a"), &findings[0]);
    let object = ObjectFindings {
        workload: Workload::new("Pod", "a"),
        labels: Labels::default(),
        findings: vec![finding.clone()],
    };
    let caused_by =
        serde_json::json!({"kind": "Node", "name": "n", "reason": "NodeNotReady", "summary": ""});
    let blame = Blame {
        incident: String::new(),
        caused_by: serde_json::from_value(caused_by).unwrap(),
        disclosure: Default::default(),
    };
    store.write().set(&lost, object);
    store.write().attribute(
        [(
            lost,
            vec![Attribution::new(finding, Some(blame.into()), None)],
        )]
        .into(),
    );
    let health = &metrics.health;
    health.watch_synced.with_label_values(&["x"]).set(1);
    health.notifications.with_label_values(&["x", "x"]).inc();
    health.api_requests.with_label_values(&["x", "x"]).inc();
    for counter in [&health.log_reads, &health.errors, &health.reports_dropped] {
        counter.with_label_values(&["x"]).inc();
    }
    metrics.render().unwrap()
}

/// The first group of each match.
fn all(pattern: &str, text: &str) -> BTreeSet<String> {
    let pattern = Regex::new(pattern).unwrap();
    (pattern.captures_iter(text).map(|found| found[1].to_owned())).collect()
}

#[test]
fn the_table_of_metrics_is_current() {
    let family = Regex::new(r"# HELP (crashlens_\w+) (.*)\n# TYPE \w+ (\w+)\n(.*)").unwrap();
    let mut table = "| Metric | Type | Labels | Meaning |\n|---|---|---|---|\n".to_owned();
    for found in family.captures_iter(&exposition(1)) {
        let (_, [name, help, kind, sample]) = found.extract();
        let mut labels = all(r"(\w+)=", sample);
        labels.remove("le");
        let mut shown = Vec::new();
        if labels.remove("workload") && labels.remove("workload_kind") && labels.remove("namespace")
        {
            shown.push("W".to_owned());
        }
        shown.extend(labels.iter().map(|label| format!("`{label}`")));
        let labels = shown.join(", ");
        writeln!(table, "| `{name}` | {kind} | {labels} | {help} |").unwrap();
    }
    let (page, start) = (read(PAGE), format!("<!-- {NOTICE} -->\n\n"));
    let (before, rest) = page.split_once(&start).unwrap();
    let after = &rest[rest.find("\n<!-- End").unwrap()..];
    check(PAGE, &format!("{before}{start}{table}{after}"));
}

#[test]
fn every_metric_that_is_declared_or_queried_is_in_the_table() {
    let exported = all(r"(?m)^(?:# TYPE )?(crashlens_\w+)", &exposition(1));
    for path in [
        "src/sinks/metrics/workloads.rs",
        "src/sinks/metrics/health.rs",
        "monitoring/rules.yaml",
        "monitoring/dashboard.json",
        PAGE,
    ] {
        let used = all(r"[^:\w](crashlens_\w+)", &read(path));
        let unknown: Vec<_> = used.difference(&exported).collect();
        assert!(unknown.is_empty(), "{path}: exposition() lacks {unknown:?}");
    }
}

#[test]
fn the_page_states_the_cap_and_has_every_alert_and_link_target() {
    let page = read(PAGE);
    let cap = all(r#"persistentvolumeclaim="(\d+)""#, &exposition(2000)).len();
    assert!(page.contains(&format!("at most {cap} combinations")));

    let rules = read("monitoring/rules.yaml");
    assert_eq!(all(r"alert: (\w+)", &rules), all(r"(Crashlens\w+)", &page));
    let headings = all(r"(?m)^#+ (\w+)$", &page.to_lowercase());
    assert!(all(r"docs/metrics.md#(\w+)", &rules).is_subset(&headings));
}
