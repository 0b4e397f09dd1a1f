//! Real servers' logs, exported by each store in both directions.

use std::{fs, path::Path};

use super::*;
use crate::logs::{self, Options, Redactor};

/// Each log's name, exit code and text, which has the kubelet's timestamps.
fn corpus() -> Vec<(String, Option<i32>, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/corpus/logs");
    let mut all = Vec::new();
    for folder in fs::read_dir(root).unwrap().map(|it| it.unwrap().path()) {
        for label in fs::read_to_string(folder.join("labels.tsv"))
            .unwrap()
            .lines()
        {
            let label = Vec::from_iter(label.split('\t'));
            let log = fs::read(folder.join(format!("{}.log", label[0]))).unwrap();
            let name = format!("{}/{}", label[1], label[0]);
            all.push((
                name,
                label[2].parse().ok(),
                String::from_utf8_lossy(&log).into(),
            ));
        }
    }
    assert!(all.len() > 400);
    all.sort();
    all
}

fn rows(log: &str) -> Vec<Row<'_>> {
    let row = |(time, text): (&str, _)| Row {
        time: time.parse().unwrap(),
        pod: POD,
        text,
    };
    log.lines()
        .map(|line| row(line.split_once(' ').unwrap()))
        .collect()
}

fn answer(log: &str, exit_code: Option<i32>) -> (String, String) {
    let options = Options {
        image: None,
        exit_code,
        ended_at: None,
        rules: &[],
        redactor: &Redactor::default(),
    };
    let finding = logs::classify(log.as_bytes(), &options).finding;
    (finding.reason.to_string(), finding.fingerprint)
}

#[test]
fn an_export_gives_the_finding_of_the_plain_log() {
    // Every line in every format takes minutes in a debug build, so the formats take turns.
    const LAST_LINES: usize = 12;
    const TURNS: usize = 3;
    let mut changed = Vec::new();
    for (turn, (name, exit_code, log)) in corpus().into_iter().enumerate() {
        let mut rows = rows(&log);
        rows.drain(..rows.len().saturating_sub(LAST_LINES));
        let plain: String = rows.iter().flat_map(|row| [row.text, "\n"]).collect();
        let unindented: String = rows
            .iter()
            .flat_map(|row| [row.text.trim(), "\n"])
            .collect();
        for order in [Order::OldestFirst, Order::NewestFirst] {
            // logcli's whole seconds are the coarsest times.
            let is_tied = rows
                .windows(2)
                .all(|it| it[0].time.as_second() == it[1].time.as_second());
            let stores = STORES
                .iter()
                .skip(turn % TURNS)
                .step_by(TURNS)
                .filter(|it| it.has_times || order == Order::OldestFirst);
            for store in stores.filter(|_| !rows.is_empty()) {
                let choice = Choice {
                    order: is_tied.then_some(order),
                    source: None,
                };
                let text = only(read_with(&(store.export)(&rows), choice));
                // What logcli trims is lost.
                let plain = if store.name == "logcli" {
                    &unindented
                } else {
                    &plain
                };
                if text != *plain && answer(&text, exit_code) != answer(plain, exit_code) {
                    changed.push(format!("{name} from {}, {order:?}", store.name));
                }
            }
            rows.reverse();
        }
    }
    assert!(changed.is_empty(), "{changed:#?}");
}

#[test]
fn a_plain_log_stays_as_it_is() {
    for (name, _, stamped) in corpus() {
        let bare: String = rows(&stamped)
            .iter()
            .flat_map(|row| [row.text, "\n"])
            .collect();
        for log in [stamped, bare] {
            assert_eq!(only(read_str(&log)).trim(), log.trim(), "{name}");
        }
    }
}
