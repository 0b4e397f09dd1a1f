//! Counts each crash of one pod once, a moment after it is seen, when its reason has settled.
//!
//! The runtime can report `Error` before `OOMKilled`, and a probe's Event can trail the status.

use jiff::{SignedDuration, Timestamp};

use super::{
    Crash,
    reported::{LastReported, to_reports},
};
use crate::{
    api::{Finding, Symptom, Workload},
    cache::ReportCache,
    model::{InstanceId, Pod, RestartBaseline, Termination, after},
    policy::DisclosureRevision,
};

const SETTLING_TIME: SignedDuration = SignedDuration::from_secs(3);

/// A termination, as it is diagnosed now.
#[derive(Clone, Debug)]
pub struct ObservedCrash {
    /// `None` for the ending of the pod as a whole.
    pub container: Option<String>,
    pub instance: InstanceId,
    pub crash: Crash,
    /// `None` where it was no failure, or is too old to matter.
    pub finding: Option<Finding>,
    pub excerpt: String,
    /// The policy's settings for log text. A change of them is a reason to report again.
    pub disclosure: DisclosureRevision,
}

/// How much more can be learnt about a pod's terminations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlook {
    /// Nothing: the pod is gone.
    Final,
    /// A late status or Event.
    Usual,
    /// A log that could not be read, and is about to be tried again.
    AwaitingLog,
}

pub struct CountInputs<'a> {
    pub namespace: &'a str,
    pub workload: &'a Workload,
    pub reports: &'a ReportCache,
    /// Crashes after this time go to reports; with `None`, none does.
    pub reported_after: Option<Timestamp>,
    pub outlook: Outlook,
}

/// What a crash adds to the metrics or to a report.
#[derive(Debug)]
pub enum Count {
    /// With 0, for a crash from before this process began to lead, it only starts the series.
    Metric {
        finding: Box<Finding>,
        times: u32,
        at: Timestamp,
    },
    Report {
        name: String,
        update: Box<super::ReportUpdate>,
    },
}

/// A crash whose reason has settled.
#[derive(Debug)]
struct ConfirmedCrash {
    observed: ObservedCrash,
    /// How many it stands for in the metrics; `None` once it has been added.
    times: Option<u32>,
}

#[derive(Debug, Default)]
pub struct CrashCounter {
    counters: Vec<ContainerCount>,
    /// The list of reports that `reported` was last checked against.
    report_list: u32,
}

#[derive(Debug)]
struct ContainerCount {
    container: Option<String>,
    instance: InstanceId,
    number: u32,
    at: Timestamp,
    unsettled: Option<Box<Unsettled>>,
    reported: Option<LastReported>,
}

#[derive(Debug)]
struct Unsettled {
    observed: Option<ObservedCrash>,
    times: u32,
    /// Whether its report may lack it.
    is_news: bool,
    due: Timestamp,
}

impl ContainerCount {
    /// Restart counts can reset, and the status can fall back to an older instance.
    fn is_followed_by(&self, instance: InstanceId, number: u32, at: Timestamp) -> bool {
        instance != self.instance && (number > self.number || at > self.at)
    }
}

impl CrashCounter {
    /// For a pod whose `baseline` happened before this process was there to count it.
    pub fn after(baseline: &RestartBaseline, pod: &Pod) -> Self {
        let mut counter = Self::default();
        for past in &baseline.terminations {
            let (container, instance) = (Some(&*past.container), past.instance);
            counter.inherit(
                container,
                instance,
                past.number,
                past.at.unwrap_or_default(),
            );
            // The next crash must not stand in its report for those of long ago.
            if (pod.terminations())
                .any(|it| *it.name() == *past.container && it.number > past.number)
            {
                counter.counter_mut(container).reported =
                    Some(LastReported::none(instance, past.number));
            }
        }
        if baseline.has_ended {
            counter.inherit(None, InstanceId::WHOLE_POD, 1, Timestamp::MAX);
        }
        counter
    }

    /// Takes the latest termination of each container. Returns what is to be counted now, and when
    /// the next one settles.
    pub fn count(
        &mut self,
        crashes: Vec<ObservedCrash>,
        inputs: &CountInputs<'_>,
        now: Timestamp,
    ) -> (Vec<Count>, Option<Timestamp>) {
        let (confirmed, next) = self.observe(crashes, inputs.outlook, now);
        let mut counts = Vec::new();
        for ConfirmedCrash { observed, times } in confirmed {
            let last = &mut self.counter_mut(observed.container.as_deref()).reported;
            let reports = to_reports(&observed, times, last, inputs);
            counts.extend(
                observed
                    .finding
                    .zip(times)
                    .map(|(finding, times)| Count::Metric {
                        finding: finding.into(),
                        times,
                        at: observed.crash.at,
                    }),
            );
            counts.extend(reports);
        }
        (counts, next)
    }

    /// Takes a termination as already counted by someone else.
    fn inherit(
        &mut self,
        container: Option<&str>,
        instance: InstanceId,
        number: u32,
        at: Timestamp,
    ) {
        let unsettled = Unsettled {
            observed: None,
            times: 0,
            is_news: false,
            due: Timestamp::MIN,
        };
        self.counters.reserve_exact(1);
        self.counters.push(ContainerCount {
            container: container.map(str::to_owned),
            instance,
            number,
            at,
            unsettled: Some(Box::new(unsettled)),
            reported: None,
        });
    }

    /// Has an inherited termination checked against its report, even if the pod no longer shows it.
    pub fn doubt_report(&mut self, container: Option<&str>) {
        if let Some(unsettled) = &mut self.counter_mut(container).unsettled {
            unsettled.is_news = true;
        }
    }

    /// Has the crashes reported again whose report `is_lost`. Only after a list, which follows a CRD
    /// that is made anew: a single report that a user or a cap deletes must not come straight back.
    pub fn forget_lost_reports(&mut self, reports: &ReportCache, is_lost: impl Fn(&str) -> bool) {
        if std::mem::replace(&mut self.report_list, reports.lists) != reports.lists {
            for counter in &mut self.counters {
                (counter.reported).take_if(|last| last.report.as_deref().is_some_and(&is_lost));
            }
        }
    }

    /// Whether this termination is yet to be added to the metrics, or to its report.
    pub fn will_count(&self, termination: &Termination<'_>) -> bool {
        let (instance, at) = (
            termination.instance(),
            termination.time().unwrap_or_default(),
        );
        self.is_uncounted(Some(termination.name()), instance, termination.number, at)
    }

    fn is_uncounted(
        &self,
        container: Option<&str>,
        instance: InstanceId,
        number: u32,
        at: Timestamp,
    ) -> bool {
        self.counter(container).is_none_or(|counter| {
            counter.is_followed_by(instance, number, at)
                || counter.instance == instance
                    && counter
                        .unsettled
                        .as_ref()
                        .is_some_and(|unsettled| unsettled.is_news)
        })
    }

    pub fn is_settling(&self, container: Option<&str>) -> bool {
        self.counter(container)
            .is_some_and(|counter| counter.unsettled.is_some())
    }

    /// Returns those that have settled, and when the next one will.
    fn observe(
        &mut self,
        crashes: Vec<ObservedCrash>,
        outlook: Outlook,
        now: Timestamp,
    ) -> (Vec<ConfirmedCrash>, Option<Timestamp>) {
        let mut settled = Vec::new();
        let mut settle = |unsettled: Box<Unsettled>| {
            let times = Some(unsettled.times);
            settled.extend(
                unsettled
                    .observed
                    .map(|observed| ConfirmedCrash { observed, times }),
            );
        };
        // A termination that the status has since explained away, as an eviction say, is not counted.
        for counter in &mut self.counters {
            if !crashes
                .iter()
                .any(|observed| observed.container == counter.container)
            {
                counter.unsettled = None;
            }
        }
        let mut earlier = Vec::new();
        for observed in crashes {
            let Crash { number, at, .. } = observed.crash;
            let counter = self.counter_mut(observed.container.as_deref());
            if counter.is_followed_by(observed.instance, number, at) {
                let is_disruption = (observed.finding.as_ref())
                    .is_some_and(|finding| finding.symptom == Some(Symptom::Disrupted));
                let times = if is_disruption {
                    1
                } else {
                    number.saturating_sub(counter.number).max(1)
                };
                let next = Unsettled {
                    observed: None,
                    times,
                    is_news: true,
                    due: after(now, SETTLING_TIME),
                };
                counter.unsettled.replace(Box::new(next)).map(&mut settle);
                (counter.number, counter.at) = (number, at);
                counter.instance = observed.instance;
            } else if counter.instance != observed.instance {
                counter.unsettled = None;
                continue;
            }
            match &mut counter.unsettled {
                Some(unsettled) => unsettled.observed = Some(observed),
                None => earlier.push(ConfirmedCrash {
                    observed,
                    times: None,
                }),
            }
            counter
                .unsettled
                .take_if(|unsettled| match outlook {
                    Outlook::Final => true,
                    Outlook::Usual => unsettled.due <= now,
                    Outlook::AwaitingLog => false,
                })
                .map(&mut settle);
        }
        settled.append(&mut earlier);
        let next = self
            .counters
            .iter()
            .filter_map(|counter| Some(counter.unsettled.as_ref()?.due))
            .min();
        (settled, next.filter(|_| outlook == Outlook::Usual))
    }

    fn counter(&self, container: Option<&str>) -> Option<&ContainerCount> {
        self.counters
            .iter()
            .find(|counter| counter.container.as_deref() == container)
    }

    fn counter_mut(&mut self, container: Option<&str>) -> &mut ContainerCount {
        let position = self
            .counters
            .iter()
            .position(|counter| counter.container.as_deref() == container);
        let position = position.unwrap_or_else(|| {
            self.inherit(container, InstanceId::default(), 0, Timestamp::MIN);
            self.counters.len() - 1
        });
        &mut self.counters[position]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        api::{Labels, Reason},
        model::testing::ago,
    };

    fn observed(
        instance: &str,
        number: u32,
        seconds_ago: i64,
        reason: Reason,
    ) -> Vec<ObservedCrash> {
        let crash = Crash {
            pod: "api".into(),
            pod_uid: "uid".into(),
            pod_labels: Labels::default(),
            node: None,
            image: String::new(),
            previous_image: None,
            number,
            at: ago(seconds_ago),
        };
        vec![ObservedCrash {
            container: Some("app".into()),
            instance: InstanceId::of(instance),
            crash,
            finding: Some(Finding::new(reason, String::new(), "", String::new())),
            excerpt: String::new(),
            disclosure: Default::default(),
        }]
    }

    /// What is added to the metrics when the sightings are made at the given time.
    fn counted(
        counter: &mut CrashCounter,
        crashes: Vec<ObservedCrash>,
        seconds_ago: i64,
    ) -> Vec<(Reason, u32)> {
        let (settled, _) = counter.observe(crashes, Outlook::Usual, ago(seconds_ago));
        let counts = settled
            .into_iter()
            .filter_map(|one| Some((one.observed.finding?.reason, one.times?)));
        counts.collect()
    }

    #[test]
    fn a_late_oom_status_corrects_the_reason_and_counts_once() {
        let mut counter = CrashCounter::default();
        let oom = || observed("a", 1, 100, Reason::OOMKilled);
        assert_eq!(
            counted(&mut counter, observed("a", 1, 100, Reason::Killed), 100),
            []
        );
        assert_eq!(counted(&mut counter, oom(), 99), []);
        assert_eq!(counted(&mut counter, oom(), 97), [(Reason::OOMKilled, 1)]);
        assert_eq!(counted(&mut counter, oom(), 50), []);
    }

    #[test]
    fn skipped_restarts_are_counted_and_those_before_the_start_are_not() {
        let mut counter = CrashCounter::default();
        counter.inherit(Some("app"), InstanceId::of("a"), 25, ago(100));
        let full = |instance, number, age| observed(instance, number, age, Reason::DiskFull);
        assert_eq!(
            counted(&mut counter, full("a", 25, 100), 90),
            [(Reason::DiskFull, 0)]
        );
        assert_eq!(counted(&mut counter, full("d", 28, 80), 80), []);
        assert_eq!(
            counted(&mut counter, full("e", 29, 79), 79),
            [(Reason::DiskFull, 3)]
        );
        // A reboot resets the restart count.
        assert_eq!(
            counted(&mut counter, full("f", 1, 60), 60),
            [(Reason::DiskFull, 1)]
        );
        assert_eq!(
            counted(&mut counter, full("f", 1, 60), 50),
            [(Reason::DiskFull, 1)]
        );
    }

    #[test]
    fn a_death_that_is_explained_away_in_time_is_not_counted() {
        let mut counter = CrashCounter::default();
        counted(&mut counter, observed("a", 1, 100, Reason::Killed), 100);
        assert_eq!(counted(&mut counter, Vec::new(), 99), []);
        assert!(!counter.is_settling(Some("app")));
    }

    #[test]
    fn a_death_between_two_leaders_goes_to_its_report_but_not_to_the_metrics() {
        let mut counter = CrashCounter::default();
        let will_count = |counter: &CrashCounter| {
            counter.is_uncounted(Some("app"), InstanceId::of("a"), 2, ago(10))
        };
        counter.inherit(Some("app"), InstanceId::of("a"), 2, ago(10));
        assert!(!will_count(&counter));
        counter.doubt_report(Some("app"));
        assert!(will_count(&counter));
        let seen = observed("a", 2, 10, Reason::DiskFull);
        assert_eq!(counted(&mut counter, seen, 0), [(Reason::DiskFull, 0)]);
        assert!(!will_count(&counter));
    }

    #[test]
    fn a_deleted_pods_crash_is_counted_at_once() {
        let (settled, next) = CrashCounter::default().observe(
            observed("a", 1, 100, Reason::DiskFull),
            Outlook::Final,
            ago(100),
        );
        assert_eq!((settled[0].times, next), (Some(1), None));
    }
}
