//! One pass over one pod: gather, decide, report.

mod count;
mod publish;

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use kube::{Api, api::ListParams};
use tokio::time::Instant;

use super::{
    case::PodState,
    context::{Context, Failed, Outcome, earliest},
    log_reads::{self, Progress},
};
use crate::{
    api::{Finding, Reason, Workload},
    cache::{Change, PodKey, TrackedPod},
    diagnose::{self, crash},
    model::{Pod, after, workload::Origin},
    policy::Policy,
    sinks::{self, metrics::Trouble},
};

/// A pod that restarts faster than its log is read gets its diagnosis after this many tries.
const MAX_READ_ROUNDS: usize = 3;
/// In case no finishing read wakes a pod that waits for its node.
const BUSY_NODE_RECHECK: SignedDuration = SignedDuration::from_secs(10);

/// What every step of a pass looks at.
struct Reconcile<'a> {
    context: &'a Context,
    key: &'a PodKey,
    tracked: TrackedPod,
    policy: Arc<Policy>,
    workload: Workload,
    now: Timestamp,
}

pub async fn reconcile(context: &Context, key: &PodKey, queued_at: Instant) -> Outcome {
    refetch(context, key).await?;
    let (known, was_scrubbed) = {
        let mut memory = context.memory.lock();
        (memory.cases.remove(key), memory.scrubbed.remove(key))
    };
    let Some(tracked) = context.cache.read().pods.tracked(key).cloned() else {
        return Ok(None);
    };
    let mut case = known.unwrap_or_else(|| {
        let policy = context.policy(&key.namespace, &tracked.pod.labels());
        PodState::open(&tracked.pod, tracked.past.as_deref(), &policy)
    });
    if was_scrubbed {
        case.events = Default::default();
    }

    let (outcome, is_closed) = match gather(context, key, tracked, &mut case).await {
        Some(pass) => {
            let outcome = pass.run(&mut case, queued_at).await;
            let is_over = pass.tracked.is_gone
                || matches!(outcome, Ok(None)) && case.findings.is_empty() && !case.owes_recovered;
            (
                outcome,
                is_over && pass.is_current() && context.cache.write().release(key),
            )
        }
        None => (Ok(Some(after(Timestamp::now(), BUSY_NODE_RECHECK))), false),
    };
    if is_closed {
        context.set_refused(key, None);
        return Ok(None);
    }
    context.memory.lock().cases.insert(key.clone(), case);
    outcome
}

/// Fetches a compacted pod whose policy has come to look further back.
async fn refetch(context: &Context, key: &PodKey) -> Result<(), Failed> {
    if !(context.cache.read().pods.compacted).is_wanted(&key.namespace, &key.name) {
        return Ok(());
    }
    // A list of one spares us the permission to get pods.
    let by_name = ListParams::default().fields(&format!("metadata.name={}", key.name));
    let pods = Api::<Pod>::namespaced(context.client.clone(), &key.namespace);
    let listed = sinks::send(pods.list(&by_name)).await;
    let listed = listed.map_err(|error| context.failed("list", "pods", &error))?;
    for pod in listed.iter().flatten() {
        context.cache.write().pods.refetch(pod);
    }
    Ok(())
}

/// Reads the logs that are missing. `None` while the node is too busy for that.
async fn gather<'a>(
    context: &'a Context,
    key: &'a PodKey,
    mut tracked: TrackedPod,
    case: &mut PodState,
) -> Option<Reconcile<'a>> {
    let mut policy = context.policy(&key.namespace, &tracked.pod.labels());
    for _ in 0..MAX_READ_ROUNDS {
        let pod = tracked.alive();
        pod.terminations()
            .for_each(|termination| case.history.observe(&termination));
        match log_reads::read_missing(context, key, pod, tracked.is_gone, case, &policy).await {
            Progress::Complete => break,
            Progress::NodeIsBusy => return None,
            Progress::Read => {
                tracked = context
                    .cache
                    .read()
                    .pods
                    .tracked(key)
                    .cloned()
                    .unwrap_or(tracked);
                policy = context.policy(&key.namespace, &tracked.pod.labels());
            }
        }
    }
    let workload = match case
        .workload
        .take()
        .filter(|_| tracked.pod.is_terminating() || tracked.is_gone)
    {
        Some(known) => known,
        None => context
            .cache
            .read()
            .workload(&key.namespace, &Origin::of(&tracked.pod)),
    };
    case.workload = Some(workload.clone());
    Some(Reconcile {
        context,
        key,
        tracked,
        policy,
        workload,
        now: Timestamp::now(),
    })
}

impl Reconcile<'_> {
    fn pod(&self) -> &Pod {
        &self.tracked.pod
    }

    /// Whether the cache still holds what this pass looked at.
    fn is_current(&self) -> bool {
        let cache = self.context.cache.read();
        cache
            .pods
            .tracked(self.key)
            .is_some_and(|now| Arc::ptr_eq(&now.pod, &self.tracked.pod))
    }

    async fn run(&self, case: &mut PodState, queued_at: Instant) -> Outcome {
        // Findings can come from annotations, which anyone who may patch the pod can write.
        case.findings
            .retain(|finding| self.policy.can_give(&finding.reason));
        let (mut diagnosis, crashes) = {
            let cache = self.context.cache.read();
            let evidence = cache.evidence(self.pod(), &case.findings, &case.history);
            let diagnosis = diagnose::diagnose(&evidence, &self.policy, self.now);
            let crashes = self.crashes(&cache, case, &diagnosis.findings);
            (diagnosis, crashes)
        };
        let settles_at = self.count(case, crashes);
        if self.tracked.is_gone {
            diagnosis.findings.clear();
        }
        keep_firmer_causes(&mut diagnosis.findings, case);
        diagnosis.findings.shrink_to_fit();
        let previous = std::mem::replace(&mut case.findings, diagnosis.findings);
        self.show_on_board(&case.findings);
        super::claim::note_findings(self.context, self.key, &previous, &case.findings);

        let is_running = |status: &crate::model::ContainerStatus| status.state.waiting.is_none();
        if case.findings.is_empty()
            && settles_at.or(diagnosis.recheck_at).is_none()
            && self.pod().status.containers().all(is_running)
        {
            case.history.forget_logs();
        }
        let next_event = self.publish(case, queued_at).await?;
        let expiry = self
            .policy
            .next_expiry(self.now)
            .filter(|_| !case.findings.is_empty());
        Ok(earliest([
            diagnosis.recheck_at,
            settles_at,
            next_event,
            expiry,
            case.retry_logs_at,
        ]))
    }

    fn trouble<'a>(&self, finding: &'a Finding) -> Trouble<'a> {
        Trouble {
            finding,
            ignored: self.policy.ignores(finding, self.now),
        }
    }

    fn show_on_board(&self, findings: &[Finding]) {
        let troubles: Vec<_> = findings
            .iter()
            .map(|finding| self.trouble(finding))
            .collect();
        let (namespace, pod) = (&self.key.namespace, self.pod());
        let mut board = self.context.metrics.board.lock();
        let has_changed = board.set_pod(
            namespace,
            pod.uid(),
            pod.labels(),
            &self.workload,
            &troubles,
        );
        drop(board);
        if has_changed {
            self.context
                .on_change(Change::Census(Arc::clone(namespace)));
        }
    }
}

/// Whether a reason may yet give way to one that the runtime or an Event names a moment later.
fn is_provisional(finding: &Finding, case: &PodState) -> bool {
    matches!(
        finding.reason,
        Reason::Killed | Reason::ExitedCleanly | Reason::Unknown
    ) && case.counter.is_settling(finding.container.as_deref())
}

/// Keeps a loop of OOM or probe kills from flickering to Killed at each new termination.
fn keep_firmer_causes(findings: &mut [Finding], case: &PodState) {
    for finding in findings
        .iter_mut()
        .filter(|finding| is_provisional(finding, case))
    {
        let same_container = |known: &&Finding| known.container == finding.container;
        if let Some(known) = case
            .findings
            .iter()
            .find(same_container)
            .filter(|known| known.is_about_an_ending())
        {
            *finding = known.clone();
        }
    }
}
