use serde_json::json;

use super::*;
use crate::{
    api::{CrashReport, Finding, Labels, Reason, Workload, report::CrashReportSpec},
    cache::{Cache, Kind, ReportCache, ReportSummary},
    controller::reports::{MAX_PER_CONTAINER, MAX_PER_NAMESPACE, Room, room_for},
    model::testing::{ago, now},
    policy::Policy,
    sinks::reports::{labels, scrub},
};

fn subject(workload: &str) -> ReportSubject {
    ReportSubject {
        workload: Workload::new("Deployment", workload),
        container: Some("app".into()),
    }
}

fn finding() -> Finding {
    Finding {
        evidence: vec!["no space for acme".into()],
        summary_without_log: Some("A disk is full".into()),
        ..Finding::new(
            Reason::DiskFull,
            "No space for acme".into(),
            "",
            "f1".into(),
        )
    }
}

fn crash(pod: &str, number: u32, seconds_ago: i64) -> Crash {
    Crash {
        pod: pod.into(),
        pod_uid: format!("uid-{pod}"),
        pod_labels: Labels::default(),
        node: Some("node-1".into()),
        image: format!("app:{number}"),
        previous_image: None,
        number,
        at: ago(seconds_ago),
    }
}

fn update(workload: &str, crashes: impl IntoIterator<Item = (Crash, u32)>) -> ReportUpdate {
    let mut update = ReportUpdate::new(subject(workload));
    for (crash, times) in crashes {
        update.add(crash, times, finding(), "before\nno space for acme".into());
    }
    update
}

fn cached(updates: impl IntoIterator<Item = ReportUpdate>) -> ReportCache {
    let mut cache = Cache::default();
    for (number, update) in updates.into_iter().enumerate() {
        let mut report = CrashReport::new(&format!("report-{number}"), CrashReportSpec {});
        report.metadata.namespace = Some("shop".into());
        report.status = update.merge_into(None);
        ReportSummary::from(report).apply(&mut cache, &mut Vec::new());
    }
    cache.reports
}

#[test]
fn crashes_of_several_pods_add_up_once_however_often_they_are_merged() {
    let update = update(
        "api",
        [
            (crash("a", 1, 50), 1),
            (crash("a", 2, 40), 1),
            (crash("b", 25, 30), 25),
            (crash("a", 3, 20), 1),
        ],
    );
    let report = update.merge_into(None).unwrap();
    assert_eq!(
        (report.count, report.first_seen, report.last_seen),
        (28, ago(50), ago(20))
    );
    assert_eq!(
        (&*report.first_image, &*report.last_image),
        ("app:1", "app:3")
    );
    assert_eq!(report.pods, ["a", "b"]);
    assert_eq!(update.merge_into(Some(report.clone())), Some(report));
}

#[test]
fn a_restarted_operator_counts_only_what_no_report_has() {
    let reports = cached([
        update("api", [(crash("a", 3, 90), 3)]),
        update("api", [(crash("a", 5, 60), 2)]),
    ]);
    let uncounted = |crash| ledger::uncounted(&reports, "shop", &subject("api"), &crash);
    assert_eq!(uncounted(crash("a", 5, 60)), (0, Some("report-1".into())));
    assert_eq!(uncounted(crash("a", 8, 10)), (3, None));
    assert_eq!(
        uncounted(crash("a", 1, 10)),
        (1, None),
        "a reboot reset the restart count"
    );
    assert_eq!(uncounted(crash("b", 25, 10)), (25, None));
}

#[test]
fn pods_that_dropped_off_the_books_are_not_counted_again() {
    let crashes = (0..100).map(|pod| (crash(&pod.to_string(), 7, 1000 - pod), 7));
    let reports = cached([update("api", crashes)]);
    assert_eq!(
        ledger::uncounted(&reports, "shop", &subject("api"), &crash("0", 7, 1000)).0,
        0
    );
    assert_eq!(
        ledger::uncounted(&reports, "shop", &subject("api"), &crash("0", 8, 1)).0,
        1
    );
}

#[test]
fn a_retracted_crash_leaves_its_report() {
    let mut two = update("api", [(crash("a", 1, 50), 1), (crash("b", 1, 40), 1)]);
    two.retract(&crash("a", 1, 50));
    two.retract(&crash("a", 1, 50));
    assert_eq!(two.merge_into(None).unwrap().count, 1);
    two.retract(&crash("b", 1, 40));
    assert_eq!(two.merge_into(None), None);
}

#[test]
fn a_container_that_fails_differently_each_time_displaces_only_its_own_one_offs() {
    let frequent = update("api", [(crash("a", 9, 900), 9)]);
    let one_offs =
        (1..MAX_PER_CONTAINER as i64).map(|n| update("api", [(crash("a", 1, 100 - n), 1)]));
    let reports = cached([frequent].into_iter().chain(one_offs));
    let room = |workload| room_for(&reports, "shop", &subject(workload), now());
    assert_eq!(room("api"), Room::InPlaceOf("report-1".into(), "container"));
    assert_eq!(room("web"), Room::Free);
}

#[test]
fn a_full_namespace_gives_up_only_quiet_reports() {
    let updates = (0..MAX_PER_NAMESPACE as i64)
        .map(|n| update(&n.to_string(), [(crash("a", 1, 600 - n), 1)]));
    let reports = cached(updates);
    assert_eq!(
        room_for(&reports, "shop", &subject("api"), now()),
        Room::Full
    );
    assert_eq!(
        room_for(&reports, "shop", &subject("api"), ago(-3000)),
        Room::InPlaceOf("report-0".into(), "namespace")
    );
}

#[test]
fn scrubbing_a_stored_report_leaves_no_forbidden_text() {
    let stored = json!(update("api", [(crash("a", 1, 50), 1)]).merge_into(None));
    for spec in [
        json!({"report": {"evidence": "None"}}),
        json!({"redact": ["acme"]}),
    ] {
        let report = scrub(
            serde_json::from_value(stored.clone()).unwrap(),
            &Policy::from_json(spec),
        );
        assert!(!json!(report).to_string().contains("acme"), "{report:?}");
        assert_eq!(
            (report.count, &report.finding.reason),
            (1, &Reason::DiskFull)
        );
    }
}

#[test]
fn any_workload_name_gives_a_valid_report_name_and_labels() {
    let valid = regex::Regex::new("^[a-z0-9][a-z0-9-]{0,61}[a-z0-9]$").unwrap();
    for name in ["My_Dag.v2", "_", &"long-".repeat(50)] {
        let report = subject(name).report_name(&finding());
        assert!(valid.is_match(&report), "{report}");
        let status = update(name, [(crash("a", 1, 50), 1)])
            .merge_into(None)
            .unwrap();
        assert!(
            labels(&status)
                .values()
                .all(|value| value.len() <= 63 && !value.ends_with('-'))
        );
    }
}

#[test]
fn another_installs_report_gains_counts_and_loses_nothing() {
    let mut theirs = update("api", [(crash("a", 1, 90), 1)])
        .merge_into(None)
        .unwrap();
    theirs.excerpt.clear();
    let mut ours = update("api", [(crash("b", 2, 10), 2)]);
    ours.retract(&crash("a", 1, 90));
    let report = ours.count_into(ours.count_into(theirs));
    assert_eq!((report.count, report.excerpt.as_str()), (3, ""));
}
