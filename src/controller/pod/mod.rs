//! One pass over one pod: gather, decide, report.

mod count;
mod publish;

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use kube::{Api, api::ListParams};
use tokio::time::Instant;

use super::{
    case::Case,
    context::{Context, Failed, Outcome, earliest},
    log_reads::{self, Progress},
};
use crate::{
    api::{Finding, Reason, Workload},
    cache::{Change, PodKey, Suspect},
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
struct Pass<'a> {
    context: &'a Context,
    key: &'a PodKey,
    suspect: Suspect,
    policy: Arc<Policy>,
    workload: Workload,
    now: Timestamp,
}

pub async fn reconcile(context: &Context, key: &PodKey, queued_at: Instant) -> Outcome {
    recall(context, key).await?;
    let (known, was_scrubbed) = {
        let mut memory = context.memory.lock();
        (memory.cases.remove(key), memory.scrubbed.remove(key))
    };
    let Some(suspect) = context.index.read().pods.suspect(key).cloned() else {
        return Ok(None);
    };
    let mut case = known.unwrap_or_else(|| {
        let policy = context.policy(&key.namespace, &suspect.pod.labels());
        Case::open(&suspect.pod, suspect.past.as_deref(), &policy)
    });
    if was_scrubbed {
        case.events = Default::default();
    }

    let (outcome, is_closed) = match gather(context, key, suspect, &mut case).await {
        Some(pass) => {
            let outcome = pass.run(&mut case, queued_at).await;
            let is_over = pass.suspect.is_gone
                || matches!(outcome, Ok(None)) && case.findings.is_empty() && !case.owes_recovered;
            (
                outcome,
                is_over && pass.is_current() && context.index.write().release(key),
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

/// Fetches a dormant pod whose policy has come to look further back.
async fn recall(context: &Context, key: &PodKey) -> Result<(), Failed> {
    if !(context.index.read().pods.dormant).is_wanted(&key.namespace, &key.name) {
        return Ok(());
    }
    // A list of one spares us the permission to get pods.
    let by_name = ListParams::default().fields(&format!("metadata.name={}", key.name));
    let pods = Api::<Pod>::namespaced(context.client.clone(), &key.namespace);
    let listed = sinks::send(pods.list(&by_name)).await;
    let listed = listed.map_err(|error| context.failed("list", "pods", &error))?;
    for pod in listed.iter().flatten() {
        context.index.write().pods.recall(pod);
    }
    Ok(())
}

/// Reads the logs that are missing. `None` while the node is too busy for that.
async fn gather<'a>(
    context: &'a Context,
    key: &'a PodKey,
    mut suspect: Suspect,
    case: &mut Case,
) -> Option<Pass<'a>> {
    let mut policy = context.policy(&key.namespace, &suspect.pod.labels());
    for _ in 0..MAX_READ_ROUNDS {
        let pod = suspect.alive();
        pod.terminations()
            .for_each(|death| case.history.observe(&death));
        match log_reads::read_missing(context, key, pod, suspect.is_gone, case, &policy).await {
            Progress::Complete => break,
            Progress::NodeIsBusy => return None,
            Progress::Read => {
                suspect = context
                    .index
                    .read()
                    .pods
                    .suspect(key)
                    .cloned()
                    .unwrap_or(suspect);
                policy = context.policy(&key.namespace, &suspect.pod.labels());
            }
        }
    }
    let workload = match case
        .workload
        .take()
        .filter(|_| suspect.pod.is_leaving() || suspect.is_gone)
    {
        Some(known) => known,
        None => context
            .index
            .read()
            .workload(&key.namespace, &Origin::of(&suspect.pod)),
    };
    case.workload = Some(workload.clone());
    Some(Pass {
        context,
        key,
        suspect,
        policy,
        workload,
        now: Timestamp::now(),
    })
}

impl Pass<'_> {
    fn pod(&self) -> &Pod {
        &self.suspect.pod
    }

    /// Whether the index still holds what this pass looked at.
    fn is_current(&self) -> bool {
        let index = self.context.index.read();
        index
            .pods
            .suspect(self.key)
            .is_some_and(|now| Arc::ptr_eq(&now.pod, &self.suspect.pod))
    }

    async fn run(&self, case: &mut Case, queued_at: Instant) -> Outcome {
        // Findings can come from annotations, which anyone who may patch the pod can write.
        case.findings
            .retain(|finding| self.policy.can_give(&finding.reason));
        let (mut diagnosis, sightings) = {
            let index = self.context.index.read();
            let evidence = index.evidence(self.pod(), &case.findings, &case.history);
            let diagnosis = diagnose::diagnose(&evidence, &self.policy, self.now);
            let sightings = self.sightings(&index, case, &diagnosis.findings);
            (diagnosis, sightings)
        };
        let settles_at = self.count(case, sightings);
        if self.suspect.is_gone {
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
            case.history.forget_readings();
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
fn is_provisional(finding: &Finding, case: &Case) -> bool {
    matches!(
        finding.reason,
        Reason::Killed | Reason::ExitedCleanly | Reason::Unknown
    ) && case.tally.is_settling(finding.container.as_deref())
}

/// Keeps a loop of OOM or probe kills from flickering to Killed at each new death.
fn keep_firmer_causes(findings: &mut [Finding], case: &Case) {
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
