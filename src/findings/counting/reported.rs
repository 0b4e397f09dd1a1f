//! Which report a settled crash goes to, and for how many it stands there.

use super::{
    ReportUpdate,
    counter::{Count, CountInputs, ObservedCrash, Outlook},
    ledger::{ReportSubject, uncounted},
};
use crate::{api::Reason, model::InstanceId, policy::DisclosureRevision};

/// The latest termination of a container that was dealt with, and the report that it went to.
#[derive(Debug)]
pub struct LastReported {
    instance: InstanceId,
    number: u32,
    pub report: Option<String>,
    disclosure: DisclosureRevision,
}

impl LastReported {
    pub fn none(instance: InstanceId, number: u32) -> Self {
        Self {
            instance,
            number,
            report: None,
            disclosure: Default::default(),
        }
    }
}

/// Sends a crash to its report, unless it is there already. One that is diagnosed anew moves.
pub fn to_reports(
    observed: &ObservedCrash,
    times: Option<u32>,
    last: &mut Option<LastReported>,
    inputs: &CountInputs<'_>,
) -> Vec<Count> {
    let crash = &observed.crash;
    let in_report = |report| LastReported {
        report,
        disclosure: observed.disclosure.clone(),
        ..LastReported::none(observed.instance, crash.number)
    };
    let is_a_crash = |reason: &Reason| !reason.is_a_disruption();
    let Some(finding) = observed
        .finding
        .as_ref()
        .filter(|it| is_a_crash(&it.reason))
    else {
        // So that the next crash doesn't stand for this termination too.
        if observed.finding.is_some() || times.is_some_and(|times| times > 0) {
            *last = Some(in_report(None));
        }
        return Vec::new();
    };
    if finding.is_ignored || inputs.reported_after.is_none_or(|after| crash.at <= after) {
        return Vec::new();
    }
    let subject = ReportSubject {
        workload: inputs.workload.clone(),
        container: observed.container.clone(),
    };
    let name = subject.report_name(finding);
    let ((uncounted, counted_by), is_unchanged) = match &*last {
        Some(last) if last.instance == observed.instance => (
            (0, last.report.clone()),
            last.disclosure == observed.disclosure,
        ),
        Some(last) => (
            (crash.number.saturating_sub(last.number).max(1), None),
            false,
        ),
        None => (
            uncounted(inputs.reports, inputs.namespace, &subject, crash),
            true,
        ),
    };
    // A log that can't be read again is no reason to take a crash from its known cause. Nor is a
    // successor's view of a deleted pod: the leader that counted the crash knew more.
    let is_firm = (finding.reason != Reason::Unknown || !observed.excerpt.is_empty())
        && (last.is_some() || inputs.outlook != Outlook::Final);
    let (times, leaves) = match counted_by {
        None if uncounted > 0 => (uncounted, None),
        Some(other) if is_firm && other != name => (1, Some(other)),
        Some(_) if is_firm && !is_unchanged => (0, None),
        report => {
            *last = Some(in_report(report));
            return Vec::new();
        }
    };
    *last = Some(in_report(Some(name.clone())));

    let empty = || Box::new(ReportUpdate::new(subject.clone()));
    let retraction = leaves.map(|name| {
        let mut update = empty();
        update.retract(crash);
        Count::Report { name, update }
    });
    let mut update = empty();
    update.add(
        crash.clone(),
        times,
        finding.clone(),
        observed.excerpt.clone(),
    );
    let addition = Count::Report { name, update };
    retraction.into_iter().chain([addition]).collect()
}
