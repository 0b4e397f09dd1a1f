use std::{collections::HashSet, sync::Arc};

use super::{board::MAX_TOPICS_PER_NAMESPACE, *};
use crate::{
    api::{Finding, Labels, Reason, Symptom, Workload},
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

fn trouble(finding: &Finding) -> Trouble<'_> {
    Trouble {
        finding,
        ignored: false,
    }
}

fn shop() -> Arc<str> {
    "shop".into()
}

fn series(board: &FindingStore) -> Vec<String> {
    exposition::render(board)
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(str::to_owned)
        .collect()
}

#[test]
fn gauges_count_pods_and_go_with_them() {
    let (mut board, api) = (FindingStore::default(), Workload::new("Deployment", "api"));
    let pull = |container, age| finding(Symptom::Pending, Reason::ImageNotFound, container, age);
    let looping = finding(Symptom::CrashLoop, Reason::DiskFull, "db", 5);
    let (a, b, older) = (pull("a", 60), pull("b", 60), pull("a", 100));
    board.set_pod(
        &shop(),
        "1",
        Labels::default(),
        &api,
        &[trouble(&a), trouble(&b)],
    );
    let ignored = Trouble {
        finding: &looping,
        ignored: true,
    };
    board.set_pod(
        &shop(),
        "2",
        Labels::default(),
        &api,
        &[trouble(&older), ignored],
    );

    let w = r#"workload="api",workload_kind="Deployment""#;
    let oldest = ago(100).as_second();
    assert_eq!(
        series(&board),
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
        assert!(board.set_pod(&shop(), uid, Labels::default(), &api, &[]));
    }
    assert_eq!(series(&board), [""; 0]);
}

#[test]
fn ten_thousand_workloads_fold_into_other_and_lose_no_crash() {
    let mut board = FindingStore::default();
    for number in 0..10_000 {
        let crash = finding(
            Symptom::Crashed,
            format!("Custom{number}").as_str().into(),
            "app",
            0,
        );
        let workload = Workload::new("Pod", &format!("task-{number}"));
        board.count(&shop(), &workload, &trouble(&crash), 1, now(), now());
    }
    let all = series(&board);
    let counters: Vec<_> = all
        .iter()
        .filter(|line| line.contains("crashes_total"))
        .collect();
    assert_eq!(counters.len(), MAX_TOPICS_PER_NAMESPACE + 1);
    let folded = counters
        .iter()
        .find(|line| line.contains(r#"workload="_other""#))
        .unwrap();
    assert!(folded.ends_with(" 9500"), "{folded}");
}

#[test]
fn a_deleted_workloads_counts_stay_for_an_hour() {
    let (mut board, api) = (FindingStore::default(), Workload::new("Deployment", "api"));
    let crash = finding(Symptom::Crashed, Reason::OOMKilled, "app", 0);
    board.count(&shop(), &api, &trouble(&crash), 1, ago(9000), ago(9000));
    board.sweep(|_| HashSet::from([api.clone()]), ago(3600));
    board.sweep(|_| HashSet::new(), ago(1));
    assert_eq!(series(&board).len(), 2);
    board.sweep(|_| HashSet::new(), now());
    assert!(board.namespaces.is_empty());
}

#[test]
fn a_name_cannot_break_out_of_its_label() {
    let mut board = FindingStore::default();
    let workload = Workload::new("Custom", "a\"} 1\nforged\\");
    let crash = finding(Symptom::Crashed, Reason::DiskFull, "app", 5);
    board.count(&shop(), &workload, &trouble(&crash), 1, now(), now());
    let series = series(&board);
    assert_eq!(series.len(), 2);
    assert!(series[0].contains(r#"workload="a\"} 1\nforged\\","#));
}
