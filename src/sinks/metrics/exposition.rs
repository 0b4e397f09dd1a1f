//! Derives the series about workloads from the board, afresh for each scrape.
//!
//! It writes the text itself: the prometheus crate's encoder needs a dozen allocations for each
//! series first, on the thread that does all the other work.

use std::{borrow::Cow, collections::BTreeMap, fmt::Write};

use super::board::{FindingStore, MAX_TOPICS_PER_NAMESPACE, OTHER, SeriesLabels};
use crate::api::Symptom;

struct Family {
    name: &'static str,
    help: &'static str,
    /// How the values of several pods make one.
    merge: fn(f64, f64) -> f64,
    /// By the text of their labels.
    series: BTreeMap<String, f64>,
}

impl Family {
    fn new(name: &'static str, help: &'static str, merge: fn(f64, f64) -> f64) -> Self {
        Self {
            name,
            help,
            merge,
            series: BTreeMap::new(),
        }
    }

    fn add(&mut self, mut labels: Vec<(&str, &str)>, ignored: bool, value: f64) {
        // Prometheus treats an absent label as empty, so `ignored!="true"` selects the rest.
        labels.extend(ignored.then_some(("ignored", "true")));
        labels.sort_unstable_by_key(|(name, _)| *name);
        let mut text = String::with_capacity(160);
        for (name, value) in labels {
            let comma = if text.is_empty() { "" } else { "," };
            text.extend([comma, name, "=\"", &escape(value), "\""]);
        }
        let merge = self.merge;
        self.series
            .entry(text)
            .and_modify(|old| *old = merge(*old, value))
            .or_insert(value);
    }

    fn add_topic(
        &mut self,
        namespace: &str,
        topic: &SeriesLabels,
        more: &[(&str, &str)],
        value: f64,
    ) {
        let usual = [
            ("namespace", namespace),
            ("workload_kind", &topic.workload.kind),
            ("workload", &topic.workload.name),
            ("reason", topic.reason.as_str()),
        ];
        self.add([&usual, more].concat(), topic.ignored, value);
    }

    fn write(self, text: &mut String) {
        let Self {
            name, help, series, ..
        } = self;
        if series.is_empty() {
            return;
        }
        let kind = if name.ends_with("_total") {
            "counter"
        } else {
            "gauge"
        };
        let _ = writeln!(text, "# HELP {name} {help}\n# TYPE {name} {kind}");
        for (labels, value) in series {
            let _ = writeln!(text, "{name}{{{labels}}} {value}");
        }
    }
}

fn escape(value: &str) -> Cow<'_, str> {
    if !value.contains(['\\', '"', '\n']) {
        return value.into();
    }
    let escaped = value.replace('\\', r"\\").replace('"', "\\\"");
    escaped.replace('\n', r"\n").into()
}

pub fn render(board: &FindingStore) -> String {
    let sum = |a, b| a + b;
    let mut stuck = Family::new(
        "crashlens_pods_stuck_pending",
        "Pods that can't be scheduled or started.",
        sum,
    );
    let mut waiting = Family::new(
        "crashlens_pods_waiting",
        "Pods that are Pending by design.",
        sum,
    );
    let mut since = Family::new(
        "crashlens_pending_since_timestamp_seconds",
        "When the oldest of the stuck or waiting pods began to wait.",
        f64::min,
    );
    let mut restarting = Family::new(
        "crashlens_containers_restarting",
        "Containers in CrashLoop or Restarting.",
        sum,
    );
    let mut crashes = Family::new(
        "crashlens_container_crashes_total",
        "Crashes, each counted once.",
        sum,
    );
    let mut last_crash = Family::new(
        "crashlens_last_crash_timestamp_seconds",
        "When the latest crash happened.",
        f64::max,
    );
    let mut disruptions = Family::new(
        "crashlens_pod_disruptions_total",
        "Pods that the kubelet evicted or that lost their node.",
        sum,
    );
    let mut claims = Family::new(
        "crashlens_pvc_stuck",
        "Claims that are unbound, lost, or failing to attach or mount.",
        sum,
    );

    for (namespace, board) in &board.namespaces {
        for pod in board.pods.values() {
            for (position, (topic, symptom, began)) in pod.findings.iter().enumerate() {
                let pods = match symptom {
                    Symptom::Pending => &mut stuck,
                    Symptom::Waiting => &mut waiting,
                    Symptom::CrashLoop | Symptom::Restarting => {
                        let more = [
                            ("container", &*topic.container),
                            ("symptom", symptom.as_str()),
                        ];
                        restarting.add_topic(namespace, topic, &more, 1.0);
                        continue;
                    }
                    Symptom::Crashed | Symptom::Disrupted => continue,
                };
                // Two containers that can't pull their images are still one pod.
                let mut earlier = pod.findings.iter().take(position);
                if !earlier
                    .any(|(other, shown, _)| other.reason == topic.reason && shown == symptom)
                {
                    pods.add_topic(namespace, topic, &[], 1.0);
                }
                if let Some(began) = began {
                    since.add_topic(namespace, topic, &[], began.as_second() as f64);
                }
            }
        }
        for (topic, count) in &board.crashes {
            let container = [("container", &*topic.container)];
            crashes.add_topic(namespace, topic, &container, count.total as f64);
            last_crash.add_topic(namespace, topic, &container, count.last.as_second() as f64);
        }
        for (topic, count) in &board.disruptions {
            disruptions.add_topic(namespace, topic, &[], count.total as f64);
        }
        for (position, (name, (reason, ignored))) in board.claims.iter().enumerate() {
            let name = if position < MAX_TOPICS_PER_NAMESPACE {
                name
            } else {
                OTHER
            };
            let labels = vec![
                ("namespace", &**namespace),
                ("persistentvolumeclaim", name),
                ("reason", reason.as_str()),
            ];
            claims.add(labels, *ignored, 1.0);
        }
    }
    let mut text = String::new();
    for family in [
        stuck,
        waiting,
        since,
        restarting,
        crashes,
        last_crash,
        disruptions,
        claims,
    ] {
        family.write(&mut text);
    }
    text
}
