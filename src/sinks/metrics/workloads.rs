//! Derives the series about workloads from the findings and the counts, afresh for each scrape.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use parking_lot::{Mutex, RwLock};
use prometheus::{
    core::{Collector, Desc},
    proto::{Counter, Gauge, LabelPair, Metric, MetricFamily, MetricType},
};

use super::{
    crashes::{CrashTotals, MAX_LABEL_SETS, OTHER, SeriesLabels},
    roots,
};
use crate::{
    api::{Finding, Reason, Symptom},
    cache::Kind,
    findings::{FindingStore, StoredFindings},
    model::Claim,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Family {
    Stuck,
    Waiting,
    PendingSince,
    Restarting,
    Crashes,
    LastCrash,
    Disruptions,
    Claims,
    NotReady,
    Terminating,
    NotCreated,
    JobsFailed,
    Services,
    CausedBy,
}

#[rustfmt::skip]
const FAMILIES: &[(Family, &str, &str)] = &[
    (Family::Stuck, "crashlens_pods_stuck_pending", "Pods that can't be scheduled or started."),
    (Family::Waiting, "crashlens_pods_waiting", "Pods that are Pending by design."),
    (Family::PendingSince, "crashlens_pending_since_timestamp_seconds", "When the oldest of the stuck or waiting pods began to wait."),
    (Family::Restarting, "crashlens_containers_restarting", "Containers in CrashLoop or Restarting."),
    (Family::Crashes, "crashlens_container_crashes_total", "Crashes, each counted once."),
    (Family::LastCrash, "crashlens_last_crash_timestamp_seconds", "When the latest crash happened."),
    (Family::Disruptions, "crashlens_pod_disruptions_total", "Pods that the kubelet evicted or that lost their node."),
    (Family::Claims, "crashlens_pvc_stuck", "Claims that are unbound, lost, or failing to attach or mount."),
    (Family::NotReady, "crashlens_pods_not_ready", "Pods that run but are not Ready."),
    (Family::Terminating, "crashlens_pods_stuck_terminating", "Pods that are still there past their grace period."),
    (Family::NotCreated, "crashlens_pods_not_created", "Pods that a workload wants and that don't get created."),
    (Family::JobsFailed, "crashlens_jobs_failed", "Jobs that have failed, and that no later run has made up for."),
    (Family::Services, "crashlens_service_unreachable", "1 while a Service leads to no working pod, by its own fault."),
    (Family::CausedBy, roots::NAME, "1 while all of the workload's trouble has its root elsewhere."),
];

pub struct WorkloadCollector {
    descriptions: Vec<Desc>,
    findings: Arc<RwLock<FindingStore>>,
    crashes: Arc<Mutex<CrashTotals>>,
}

impl WorkloadCollector {
    pub fn new(
        findings: &Arc<RwLock<FindingStore>>,
        crashes: &Arc<Mutex<CrashTotals>>,
    ) -> prometheus::Result<Self> {
        let describe = |(_, name, help): &(_, &str, &str)| {
            Desc::new((*name).into(), (*help).into(), Vec::new(), HashMap::new())
        };
        Ok(Self {
            descriptions: FAMILIES.iter().map(describe).collect::<Result<_, _>>()?,
            findings: Arc::clone(findings),
            crashes: Arc::clone(crashes),
        })
    }
}

impl Collector for WorkloadCollector {
    fn desc(&self) -> Vec<&Desc> {
        self.descriptions.iter().collect()
    }

    fn collect(&self) -> Vec<MetricFamily> {
        let (findings, crashes) = (self.findings.read(), self.crashes.lock());
        let of_findings = findings.iter().map(|(key, _)| &*key.namespace);
        let namespaces: HashSet<_> = of_findings
            .chain(crashes.namespaces.keys().map(|it| &**it))
            .collect();
        let mut metrics = HashMap::<Family, Vec<Metric>>::new();
        for namespace in namespaces {
            for (series, value) in Samples::of(namespace, &findings, &crashes).values {
                let metric = series.metric(namespace, value);
                metrics.entry(series.family).or_default().push(metric);
            }
            for labels in roots::series(namespace, &findings) {
                let metric =
                    Family::CausedBy.metric(labels.iter().map(|(name, it)| (*name, &**it)), 1.0);
                metrics.entry(Family::CausedBy).or_default().push(metric);
            }
        }
        let families = FAMILIES.iter().filter_map(|(family, name, help)| {
            let mut filled = MetricFamily::default();
            filled.set_metric(metrics.remove(family)?);
            filled.set_name((*name).to_owned());
            filled.set_help((*help).to_owned());
            filled.set_field_type(match family.is_counter() {
                true => MetricType::COUNTER,
                false => MetricType::GAUGE,
            });
            Some(filled)
        });
        families.collect()
    }
}

impl Family {
    fn metric<'a>(
        self,
        labels: impl Iterator<Item = (&'a str, &'a str)> + Clone,
        value: f64,
    ) -> Metric {
        let mut pairs = Vec::with_capacity(labels.clone().count());
        for (name, value) in labels {
            let mut pair = LabelPair::default();
            pair.set_name(name.to_owned());
            pair.set_value(value.to_owned());
            pairs.push(pair);
        }
        let mut metric = Metric::from_label(pairs);
        let (mut counter, mut gauge) = (Counter::default(), Gauge::default());
        counter.set_value(value);
        gauge.set_value(value);
        match self.is_counter() {
            true => metric.set_counter(counter),
            false => metric.set_gauge(gauge),
        }
        metric
    }

    fn is_counter(self) -> bool {
        matches!(self, Self::Crashes | Self::Disruptions)
    }

    fn has_container(self) -> bool {
        matches!(self, Self::Restarting | Self::Crashes | Self::LastCrash)
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Series {
    family: Family,
    labels: SeriesLabels,
    symptom: Option<Symptom>,
}

impl Series {
    fn metric(&self, namespace: &str, value: f64) -> Metric {
        let SeriesLabels {
            workload,
            container,
            reason,
            ignored,
        } = &self.labels;
        let name_if = |family| (self.family == family).then_some(&*workload.name);
        let is_workloads = ![Family::Claims, Family::Services].contains(&self.family);
        // By name. Prometheus treats an absent label as empty, so `ignored!="true"` selects the rest.
        let labels = [
            (
                "container",
                self.family.has_container().then_some(&**container),
            ),
            ("ignored", ignored.then_some("true")),
            ("namespace", Some(namespace)),
            ("persistentvolumeclaim", name_if(Family::Claims)),
            ("reason", Some(reason.as_str())),
            ("service", name_if(Family::Services)),
            ("symptom", self.symptom.map(Symptom::as_str)),
            ("workload", is_workloads.then_some(&*workload.name)),
            ("workload_kind", is_workloads.then_some(&*workload.kind)),
        ];
        let labels = labels
            .into_iter()
            .filter_map(|(name, it)| Some((name, it?)));
        self.family.metric(labels, value)
    }
}

/// The samples of one namespace.
#[derive(Default)]
struct Samples {
    values: HashMap<Series, f64>,
    admitted: HashSet<SeriesLabels>,
}

impl Samples {
    fn of(namespace: &str, findings: &FindingStore, crashes: &CrashTotals) -> Self {
        let mut samples = Self::default();
        for (labels, total) in crashes.namespaces.get(namespace).into_iter().flatten() {
            samples.admitted.insert(labels.clone());
            if labels.reason.is_a_disruption() {
                samples.add(Family::Disruptions, labels, None, total.count as f64);
            } else {
                samples.add(Family::Crashes, labels, None, total.count as f64);
                samples.add(
                    Family::LastCrash,
                    labels,
                    None,
                    total.last.as_second() as f64,
                );
            }
        }
        let objects = findings.stored_in(namespace);
        let (claims, mut others): (Vec<_>, Vec<_>) =
            objects.partition(|it| it.0.kind == Claim::KIND);
        // Past the cap, the older faults keep their series.
        others.sort_by_key(|(_, it)| it.since.first());
        for (key, object) in others {
            samples.add_findings(key.is_pod(), object);
        }
        let claims = claims
            .iter()
            .filter_map(|(_, it)| Some((&it.object, it.object.findings.first()?)));
        for (position, (claim, finding)) in claims.filter(|it| is_stuck(it.1)).enumerate() {
            let mut labels = SeriesLabels::of(&claim.workload, finding);
            if position >= MAX_LABEL_SETS {
                labels.workload.name = OTHER.into();
            }
            samples.add(Family::Claims, &labels, None, 1.0);
        }
        samples
    }

    fn add_findings(&mut self, is_pod: bool, StoredFindings { object, since }: &StoredFindings) {
        for (position, (finding, since)) in object.findings.iter().zip(since).enumerate() {
            let family = match finding.symptom {
                Some(Symptom::Pending) if !is_pod => Family::NotCreated,
                Some(Symptom::Crashed) if !is_pod => Family::JobsFailed,
                Some(Symptom::Unreachable) => Family::Services,
                Some(Symptom::NotReady) => Family::NotReady,
                Some(Symptom::Terminating) => Family::Terminating,
                Some(Symptom::Pending) => Family::Stuck,
                Some(Symptom::Waiting) => Family::Waiting,
                Some(Symptom::CrashLoop | Symptom::Restarting) => Family::Restarting,
                Some(Symptom::Crashed | Symptom::Disrupted) | None => continue,
            };
            let labels = self.admit(SeriesLabels::of(&object.workload, finding));
            if family == Family::Restarting {
                self.add(family, &labels, finding.symptom, 1.0);
                continue;
            }
            // Two containers that can't pull their images are still one pod.
            let is_alike =
                |it: &Finding| (&it.reason, it.symptom) == (&finding.reason, finding.symptom);
            if !object.findings.iter().take(position).any(is_alike) {
                self.add(family, &labels, None, finding.missing_pods.max(1).into());
            }
            let is_pending = matches!(family, Family::Stuck | Family::Waiting);
            if let Some(since) = since.filter(|_| is_pending) {
                self.add(
                    Family::PendingSince,
                    &labels,
                    None,
                    since.as_second() as f64,
                );
            }
        }
    }

    fn admit(&mut self, labels: SeriesLabels) -> SeriesLabels {
        if self.admitted.contains(&labels) {
            return labels;
        }
        if self.admitted.len() >= MAX_LABEL_SETS {
            return labels.folded();
        }
        self.admitted.insert(labels.clone());
        labels
    }

    fn add(&mut self, family: Family, labels: &SeriesLabels, symptom: Option<Symptom>, value: f64) {
        let mut labels = labels.clone();
        if !family.has_container() {
            labels.container.clear();
        }
        let merge = |old: &mut f64| match family {
            Family::PendingSince => *old = old.min(value),
            _ => *old += value,
        };
        let series = Series {
            family,
            labels,
            symptom,
        };
        self.values.entry(series).and_modify(merge).or_insert(value);
    }
}

/// A sound claim gets the Event too, as what all its pods share.
fn is_stuck(claim: &Finding) -> bool {
    use Reason::*;
    !matches!(
        claim.reason,
        StaleSchedulerVerdict | VolumeNodeConflict | PvcTerminating
    )
}
