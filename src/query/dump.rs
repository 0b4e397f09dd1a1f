//! Answers a question from a dump.

use std::{collections::BTreeSet, path::PathBuf};

use jiff::Timestamp;

use super::{
    answer::{Answer, shown},
    given_logs::{self, GivenLog},
    kinds::kinds,
    pods::AskedPod,
    question::Question,
};
use crate::{
    cache::{Cache, Kind},
    diagnose::checks::{CHECKS, CheckInputs},
    findings::{FindingStore, ObjectFindings},
    model::{Autoscaler, Claim, NetworkPolicy, Pod, ScaledObject},
    source::dump::{self, DumpKind, LogKey, log_key},
};

/// `progress` is told of each megabyte.
pub fn ask_dump(
    paths: &[PathBuf],
    given_logs: &[GivenLog],
    question: &Question,
    progress: &dyn Fn(usize),
) -> anyhow::Result<Answer> {
    let mut kinds = kinds();
    kinds.extend([
        DumpKind::of::<Autoscaler>(),
        DumpKind::of::<ScaledObject>(),
        DumpKind::of::<NetworkPolicy>(),
    ]);
    let (mut snapshot, mut logs) = dump::read(paths, kinds, progress)?;
    question.check_targets(&snapshot.cache)?;
    let doubt = question.unknown_namespace(&snapshot.namespaces(), "the dump holds no pod of it");
    snapshot.incomplete.extend(doubt);
    let (cache, now) = (&snapshot.cache, snapshot.now);
    let (mut pods, mut unread) = (Vec::new(), AskedPod::all(cache, question));
    let failing = failing(&unread, cache, question, now);
    let assigned = given_logs::assign(given_logs, &failing, &mut logs)?;
    snapshot.incomplete.extend(assigned.unused);
    let mut reports = BTreeSet::new();
    loop {
        for asked in &mut unread {
            let pod = asked.pod.clone();
            for termination in asked.unread(&pod, question, now) {
                let log = logs.of(&termination).or_else(|gap| {
                    let excerpt = logs.excerpt(&termination).ok_or(gap)?;
                    reports.insert(&excerpt.report);
                    Ok(excerpt.text.as_bytes())
                });
                asked.record(&termination, log);
            }
            for container in asked.unready(cache, now) {
                asked.record_live(&container, logs.current(&pod, &container.name), now);
            }
        }
        pods.append(&mut unread);
        let mut answer = Answer::new(&snapshot, &pods, question);
        unread = AskedPod::context(cache, answer.unseen(cache, question).pods, &pods, question);
        if unread.is_empty() {
            add_lone_claims(&mut answer, cache, question);
            answer.add_roots(cache, question);
            answer.notes.extend(assigned.notes);
            answer
                .notes
                .extend(reports.first().map(|first| match reports.len() {
                    1 => {
                        format!("A missing log is replaced by the excerpt in CrashReport {first}.")
                    }
                    count => format!(
                        "Missing logs are replaced by the excerpts in {count} CrashReports."
                    ),
                }));
            return Ok(answer);
        }
    }
}

/// The containers whose logs a diagnosis would read.
fn failing(pods: &[AskedPod], cache: &Cache, question: &Question, now: Timestamp) -> Vec<LogKey> {
    let mut failing = BTreeSet::new();
    for asked in pods {
        let dead = asked.unread(&asked.pod, question, now);
        failing.extend(dead.iter().map(|it| log_key(&asked.pod, it.name())));
        let unready = asked.unready(cache, now);
        failing.extend(unready.iter().map(|it| log_key(&asked.pod, &it.name)));
    }
    Vec::from_iter(failing)
}

/// A claim is told of through the pods that wait for it, but may be all that was saved.
fn add_lone_claims(answer: &mut Answer, cache: &Cache, question: &Question) {
    let inputs = CheckInputs {
        cache,
        findings: &FindingStore::default(),
        policy_for: &|namespace, labels| question.policy_for(cache, namespace, labels).into(),
        now: answer.overview.now,
    };
    let claims = CHECKS.iter().filter(|it| it.kind == Claim::KIND);
    for kind in claims.filter(|_| !cache.is_listed(Pod::KIND)) {
        for key in kind.candidates(cache) {
            let checked = (kind.check.diagnose)(&inputs, &key);
            let Some(it) =
                checked.filter(|it| question.covers(cache, &key.namespace, &it.labels, Vec::new))
            else {
                continue;
            };
            let object = ObjectFindings {
                findings: shown(&it.diagnosis.findings, &it.policy, question, inputs.now),
                workload: it.workload,
                labels: it.labels,
            };
            answer.findings.set(&key, object);
        }
    }
}
