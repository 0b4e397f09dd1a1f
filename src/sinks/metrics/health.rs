//! Metrics about the operator itself. Every label value is a fixed string or a receiver's name.

use prometheus::{
    Histogram, HistogramOpts, IntCounterVec, IntGauge, IntGaugeVec, Opts, Registry, Result,
    core::Collector,
};

pub struct Health {
    pub(super) registry: Registry,
    pub leader: IntGauge,
    pub watch_synced: IntGaugeVec,
    pub log_reads: IntCounterVec,
    pub queue_depth: IntGauge,
    pub diagnosis_seconds: Histogram,
    pub api_requests: IntCounterVec,
    pub errors: IntCounterVec,
    pub annotations_refused: IntGauge,
    pub reports_dropped: IntCounterVec,
    pub notifications: IntCounterVec,
    pub receivers_refused: IntGauge,
}

impl Health {
    pub fn new() -> Result<Self> {
        let registry = Registry::new();
        let gauge = |name: &str, help: &str| register(&registry, IntGauge::new(name, help)?);
        let gauges = |name: &str, help: &str, labels| {
            register(&registry, IntGaugeVec::new(Opts::new(name, help), labels)?)
        };
        let counters = |name: &str, help: &str, labels| {
            register(
                &registry,
                IntCounterVec::new(Opts::new(name, help), labels)?,
            )
        };

        #[cfg(target_os = "linux")]
        registry.register(Box::new(
            prometheus::process_collector::ProcessCollector::for_self(),
        ))?;
        gauges(
            "crashlens_build_info",
            "Always 1, with the version as a label.",
            &["version"],
        )?
        .with_label_values(&[env!("CARGO_PKG_VERSION")])
        .set(1);
        let latency = HistogramOpts::new(
            "crashlens_diagnosis_duration_seconds",
            "Time from a change of a pod to its diagnosis being written, queueing included.",
        )
        .buckets(vec![
            0.005, 0.025, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 30.0, 60.0,
        ]);
        Ok(Self {
            leader: gauge(
                "crashlens_leader",
                "1 on the replica that diagnoses and writes.",
            )?,
            watch_synced: gauges(
                "crashlens_watch_synced",
                "1 while the watch of a resource is listed and current.",
                &["resource"],
            )?,
            log_reads: counters(
                "crashlens_log_reads_total",
                "Reads of a crashed container's log, by result: ok, gone, forbidden or error.",
                &["result"],
            )?,
            queue_depth: gauge(
                "crashlens_queue_depth",
                "Work that is due and not yet started.",
            )?,
            diagnosis_seconds: register(&registry, Histogram::with_opts(latency)?)?,
            api_requests: counters(
                "crashlens_api_requests_total",
                "Requests to the API server, by method (or WATCH) and status code (or error).",
                &["method", "code"],
            )?,
            errors: counters(
                "crashlens_errors_total",
                "Failed operations, by the resource that they were for.",
                &["operation"],
            )?,
            annotations_refused: gauge(
                "crashlens_annotations_refused",
                "Pods whose annotations the confinement refuses, as admission changes the pod too.",
            )?,
            reports_dropped: counters(
                "crashlens_reports_dropped_total",
                "CrashReports deleted or not made because of a cap, by cap: container or namespace.",
                &["cap"],
            )?,
            notifications: counters(
                "crashlens_notifications_total",
                "Attempts to deliver a message, by result: sent, failed (and tried again) or dropped.",
                &["receiver", "result"],
            )?,
            receivers_refused: gauge(
                "crashlens_receivers_file_refused",
                "1 while the receivers file is bad, and the last good one stays in force.",
            )?,
            registry,
        })
    }
}

fn register<C: Collector + Clone + 'static>(registry: &Registry, collector: C) -> Result<C> {
    registry.register(Box::new(collector.clone()))?;
    Ok(collector)
}
