use std::collections::HashSet;

use prometheus::core::Collector;

use super::{crashes::MAX_LABEL_SETS, *};
use crate::{
    api::{Finding, Labels, Reason, Symptom, Workload},
    cache::ObjectKey,
    findings::ObjectFindings,
    model::testing::{ago, now},
};

fn finding(symptom: Symptom, reason: Reason, container: &str, age: i64) -> Finding {
    Finding {
        symptom: Some(symptom),
        container: Some(container.into()),
        since: Some(ago(age)),
        ..Finding::new(reason, String::new(), "", String::new())
    }
}

#[derive(Default)]
struct Scrape {
    findings: Arc<RwLock<FindingStore>>,
    crashes: Arc<Mutex<CrashTotals>>,
}

impl Scrape {
    fn set_pod(&self, name: &str, workload: &Workload, findings: Vec<Finding>) {
        let (workload, labels) = (workload.clone(), Labels::default());
        let pod = ObjectFindings {
            workload,
            labels,
            findings,
        };
        self.findings
            .write()
            .set(&ObjectKey::new("Pod", "shop", name), pod);
    }
}

fn series(scrape: &Scrape) -> Vec<String> {
    let collector = WorkloadCollector::new(&scrape.findings, &scrape.crashes).unwrap();
    let text = TextEncoder::new()
        .encode_to_string(&collector.collect())
        .unwrap();
    let samples = text.lines().filter(|line| !line.starts_with('#'));
    samples.map(str::to_owned).collect()
}

#[test]
fn gauges_count_pods_and_go_with_them() {
    let (scrape, api) = (Scrape::default(), Workload::new("Deployment", "api"));
    let pull = |container, age| finding(Symptom::Pending, Reason::ImageNotFound, container, age);
    let looping = finding(Symptom::CrashLoop, Reason::DiskFull, "db", 5);
    let (a, b, older) = (pull("a", 60), pull("b", 60), pull("a", 100));
    scrape.set_pod("1", &api, vec![a, b]);
    scrape.set_pod(
        "2",
        &api,
        vec![
            older,
            Finding {
                is_ignored: true,
                ..looping
            },
        ],
    );

    let w = r#"workload="api",workload_kind="Deployment""#;
    let oldest = ago(100).as_second();
    assert_eq!(
        series(&scrape),
        [
            format!(
                r#"crashlens_pods_stuck_pending{{namespace="shop",reason="ImageNotFound",{w}}} 2"#
            ),
            format!(
                r#"crashlens_pending_since_timestamp_seconds{{namespace="shop",reason="ImageNotFound",{w}}} {oldest}"#
            ),
            format!(
                r#"crashlens_containers_restarting{{container="db",ignored="true",namespace="shop",reason="DiskFull",symptom="CrashLoop",{w}}} 1"#
            ),
        ]
    );
    for uid in ["1", "2"] {
        scrape.set_pod(uid, &api, Vec::new());
    }
    assert_eq!(series(&scrape), [""; 0]);
}

#[test]
fn ten_thousand_workloads_fold_into_other_and_lose_no_crash() {
    let scrape = Scrape::default();
    for number in 0..10_000 {
        let crash = finding(
            Symptom::Crashed,
            format!("Custom{number}").as_str().into(),
            "app",
            0,
        );
        let workload = Workload::new("Pod", &format!("task-{number}"));
        scrape
            .crashes
            .lock()
            .add("shop", &workload, &crash, 1, now(), now());
    }
    let all = series(&scrape);
    let counters: Vec<_> = all
        .iter()
        .filter(|line| line.contains("crashes_total"))
        .collect();
    assert_eq!(counters.len(), MAX_LABEL_SETS + 1);
    let folded = counters
        .iter()
        .find(|line| line.contains(r#"workload="_other""#))
        .unwrap();
    assert!(folded.ends_with(" 9500"), "{folded}");
}

#[test]
fn a_deleted_workloads_counts_stay_for_an_hour() {
    let (scrape, api) = (Scrape::default(), Workload::new("Deployment", "api"));
    let crash = finding(Symptom::Crashed, Reason::OOMKilled, "app", 0);
    scrape
        .crashes
        .lock()
        .add("shop", &api, &crash, 1, ago(9000), ago(9000));
    scrape
        .crashes
        .lock()
        .sweep(|_| HashSet::from([api.clone()]), ago(3600));
    scrape.crashes.lock().sweep(|_| HashSet::new(), ago(1));
    assert_eq!(series(&scrape).len(), 2);
    scrape.crashes.lock().sweep(|_| HashSet::new(), now());
    assert!(scrape.crashes.lock().namespaces.is_empty());
}

#[test]
fn a_name_cannot_break_out_of_its_label() {
    let scrape = Scrape::default();
    let workload = Workload::new("Custom", "a\"} 1\nforged\\");
    let crash = finding(Symptom::Crashed, Reason::DiskFull, "app", 5);
    scrape
        .crashes
        .lock()
        .add("shop", &workload, &crash, 1, now(), now());
    let series = series(&scrape);
    assert_eq!(series.len(), 2);
    assert!(series[0].contains(r#"workload="a\"} 1\nforged\\","#));
}
