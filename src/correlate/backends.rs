//! Whether the pods behind an address were down when a client tried them, and by which fault.

use std::cmp::Reverse;

use jiff::{SignedDuration, Timestamp};

use super::graph::{Backend, Graph, Member};
use crate::{
    api::{Finding, Symptom},
    model::after,
};

/// How far apart two signs of one outage can be: probes and clients both retry before they give up.
const SLACK: SignedDuration = SignedDuration::from_mins(2);
/// How long a Ready pod takes to get traffic.
const PROPAGATION: SignedDuration = SignedDuration::from_secs(10);
/// A pod that has crashed counts as serving once it has been Ready for this long, at the least.
const STEADY: SignedDuration = SignedDuration::from_secs(30);
const LONGEST_BACK_OFF: SignedDuration = SignedDuration::from_mins(5);

/// When a client last failed.
pub struct Attempt {
    from: Timestamp,
    until: Timestamp,
    /// It has been failing since then at the latest.
    since: Option<Timestamp>,
}

impl Attempt {
    pub fn of(graph: &Graph<'_>, client: &Member) -> Self {
        let (finding, now) = (client.finding(), graph.inputs.now);
        let pod = graph.pod(client);
        let ending = pod.as_ref().and_then(|pod| pod.termination_of(finding));
        let until = match finding.is_about_an_ending() {
            true => ending.and_then(|it| it.time()).or(client.since),
            false => None,
        };
        let until = until.unwrap_or(now);
        let started = ending.and_then(|it| it.ended.started_at);
        Self {
            from: after(until, -SLACK).max(started.unwrap_or(Timestamp::MIN)),
            until,
            since: client.since,
        }
    }

    /// Whether what is wrong now can be taken to have been wrong then.
    pub fn is_recent(&self, now: Timestamp) -> bool {
        now <= after(after(self.until, LONGEST_BACK_OFF), SLACK)
    }
}

pub enum Outage {
    /// A pod was serving.
    None,
    /// By the member at this position. With whether a pod serves by now.
    Explained(usize, bool),
    /// No finding tells why, or several tie. With whether a pod serves by now.
    Unexplained(bool),
}

/// `others` are the findings of controllers that fail to make such pods.
pub fn outage(
    graph: &Graph<'_>,
    client: &Member,
    pods: &[Backend<'_>],
    others: impl Iterator<Item = usize>,
) -> Outage {
    let attempt = Attempt::of(graph, client);
    let mut has_recovered = false;
    for since in pods.iter().filter_map(|pod| serving_since(graph, pod)) {
        if after(since, PROPAGATION) <= attempt.from {
            return Outage::None;
        }
        has_recovered = true;
    }
    let of_pods = pods.iter().flat_map(|pod| graph.positions(&pod.key));
    let fitting = of_pods.chain(others).filter(|position| {
        let member = &graph.members[*position];
        !member.is_replica_of(client) && overlaps(graph, member, &attempt)
    });
    // What has ended for good matters only if nothing has taken its place.
    let (ended, present): (Vec<_>, Vec<_>) = fitting.partition(|position| {
        let pod = graph.pod(&graph.members[*position]);
        pod.is_some_and(|it| it.status.is_final() || it.is_terminating())
    });
    let candidates = if present.is_empty() { ended } else { present };
    let member = |position: &usize| &graph.members[*position];
    let first = candidates.iter().min_by_key(|position| {
        let finding = member(position).finding();
        (finding.recovered, Reverse(finding.severity()))
    });
    match first {
        Some(first) if (candidates.iter()).all(|it| member(it).is_replica_of(member(first))) => {
            Outage::Explained(*first, has_recovered)
        }
        _ => Outage::Unexplained(has_recovered),
    }
}

/// Without a readiness probe a pod in a crash loop is Ready for a moment in each round.
fn serving_since(graph: &Graph<'_>, backend: &Backend<'_>) -> Option<Timestamp> {
    let record = backend.record;
    if !record.ports.is_ready || record.is_terminating {
        return None;
    }
    let since = record.ready_since().unwrap_or(Timestamp::MIN);
    let mut members = graph.positions(&backend.key).map(|it| &graph.members[it]);
    let is_shaky = members.any(|member| {
        let (finding, pod) = (member.finding(), graph.pod(member));
        let ending = pod.as_ref().and_then(|it| it.termination_of(finding));
        let lifetime = ending.and_then(|it| it.lifetime()).unwrap_or_default();
        let is_looping = finding.symptom == Some(Symptom::CrashLoop);
        let proof = STEADY.max(lifetime.saturating_mul(2 * i32::from(is_looping)));
        let restarted = ending.and_then(|it| it.restarted_at());
        ending.is_some()
            && !finding.recovered
            && (!finding.runs_again || graph.inputs.now < after(restarted.unwrap_or(since), proof))
    });
    (!is_shaky).then_some(since)
}

fn overlaps(graph: &Graph<'_>, member: &Member, attempt: &Attempt) -> bool {
    let (finding, pod) = (member.finding(), graph.pod(member));
    if finding.symptom.is_some_and(|it| !it.is_a_fault()) {
        return false;
    }
    let Some(began) = pod.as_ref().map_or(member.since, |pod| member.onset(pod)) else {
        return !finding.recovered;
    };
    let created = pod.and_then(|pod| pod.created());
    // It was there and well, and the client failed all the same.
    let came_later = attempt
        .since
        .zip(created)
        .is_some_and(|(failing, created)| {
            after(created, SLACK) < failing && after(failing, SLACK) < began
        });
    let is_over =
        ended_at(graph, member, finding).is_some_and(|at| after(at, SLACK) < attempt.from);
    began <= after(attempt.until, SLACK) && !came_later && !is_over
}

fn ended_at(graph: &Graph<'_>, member: &Member, finding: &Finding) -> Option<Timestamp> {
    let pod = graph.pod(member)?;
    match pod.termination_of(finding) {
        _ if pod.status.is_final() => pod.ended_at(),
        // A container that is up again but not Ready still fails its clients.
        Some(ending) if pod.is_ready() => ending.restarted_at(),
        _ => None,
    }
}
