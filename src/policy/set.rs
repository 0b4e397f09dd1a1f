//! All policies, and which one is in force for a pod.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use jiff::SignedDuration;
use parking_lot::Mutex;

use super::{Compiled, Policy, Writes};
use crate::{
    api::{CrashPolicyStatus, EvidenceLevel, Labels},
    logs::{self, Redactor},
};

/// One CrashPolicy of the cluster.
#[derive(Debug)]
pub struct StoredPolicy {
    pub uid: String,
    pub generation: Option<i64>,
    pub compiled: Compiled,
    pub status: CrashPolicyStatus,
}

#[derive(Debug, Default)]
struct Namespace {
    by_name: BTreeMap<String, StoredPolicy>,
    /// By the names of the policies that match, so that replicas share compiled patterns.
    resolved: Mutex<HashMap<Vec<String>, Arc<Policy>>>,
}

#[derive(Debug)]
pub struct PolicySet {
    namespaces: HashMap<String, Namespace>,
    default: Option<Compiled>,
    max_evidence: EvidenceLevel,
    /// For pods that only the default policy selects.
    stand_in: Arc<Policy>,
    /// For pods that nothing selects.
    silent: Arc<Policy>,
}

impl Default for PolicySet {
    fn default() -> Self {
        Self::new(None, EvidenceLevel::Everywhere)
    }
}

impl PolicySet {
    pub fn new(default: Option<Compiled>, max_evidence: EvidenceLevel) -> Self {
        let silent = Policy {
            writes: Writes::default(),
            ..Policy::default()
        };
        let stand_in = default.as_ref().map_or(&silent, |default| &default.policy);
        let alone = |policy: &Policy| Arc::new(combine(policy, default.iter(), max_evidence));
        Self {
            namespaces: HashMap::new(),
            stand_in: alone(stand_in),
            silent: alone(&silent),
            default,
            max_evidence,
        }
    }

    pub fn resolve(&self, namespace: &str, labels: &Labels) -> Arc<Policy> {
        let selects = |policy: &Compiled| policy.selector.matches(labels);
        let matching: Vec<_> = self
            .in_namespace(namespace)
            .filter(|(_, entry)| selects(&entry.compiled))
            .collect();
        // `min_by_key` keeps the first of equals, and the names are sorted.
        let winner = matching
            .iter()
            .min_by_key(|(_, entry)| -i64::from(entry.compiled.priority));
        let (Some((_, winner)), Some(namespace)) = (winner, self.namespaces.get(namespace)) else {
            let stands_in = self.default.as_ref().is_some_and(selects);
            return Arc::clone(if stands_in {
                &self.stand_in
            } else {
                &self.silent
            });
        };
        let names = matching
            .iter()
            .map(|(name, _)| (*name).to_owned())
            .collect();
        let all = matching
            .iter()
            .map(|(_, entry)| &entry.compiled)
            .chain(&self.default);
        let combined = || Arc::new(combine(&winner.compiled.policy, all, self.max_evidence));
        Arc::clone(
            namespace
                .resolved
                .lock()
                .entry(names)
                .or_insert_with(combined),
        )
    }

    /// The policy for someone who asks about a pod. One that they give stands in for the winner.
    /// What a stored one says about the operator's own reads and writes doesn't bind them.
    pub fn on_demand(&self, namespace: &str, labels: &Labels, given: Option<&Compiled>) -> Policy {
        let winner = match given {
            Some(given) => given.policy.clone(),
            None => Policy {
                read_logs: true,
                evidence: EvidenceLevel::Everywhere,
                ignores: Vec::new(),
                ..Policy::clone(&self.resolve(namespace, labels))
            },
        };
        let stored = self.in_namespace(namespace).map(|(_, it)| &it.compiled);
        let matching = stored.filter(|policy| policy.selector.matches(labels));
        combine(&winner, matching.chain(given), self.max_evidence).on_demand()
    }

    /// For how long a crash can give a finding in a namespace. `None` asks about one with no policy.
    pub fn horizon(&self, namespace: Option<&str>) -> SignedDuration {
        let entries = namespace
            .into_iter()
            .flat_map(|name| self.in_namespace(name));
        let policies = entries.map(|(_, entry)| &entry.compiled.policy);
        (policies.chain([&*self.stand_in, &*self.silent]))
            .map(|policy| policy.restart_window.max(policy.recover_after))
            .fold(SignedDuration::ZERO, Ord::max)
    }

    /// The redaction and evidence level that satisfy every policy of a namespace, for text whose
    /// pod is no longer known.
    pub fn strictest(&self, namespace: &str) -> Policy {
        let all = || {
            self.in_namespace(namespace)
                .map(|(_, entry)| &entry.compiled)
                .chain(&self.default)
        };
        let level = all()
            .map(|compiled| compiled.policy.evidence)
            .fold(self.max_evidence, Ord::min);
        combine(&self.silent, all(), level)
    }

    pub fn in_namespace(&self, namespace: &str) -> impl Iterator<Item = (&str, &StoredPolicy)> {
        let entries = self
            .namespaces
            .get(namespace)
            .into_iter()
            .flat_map(|found| &found.by_name);
        entries.map(|(name, entry)| (name.as_str(), entry))
    }

    /// The namespace and name of each policy.
    pub fn names(&self) -> impl Iterator<Item = (&str, &str)> {
        self.namespaces.iter().flat_map(|(namespace, policies)| {
            policies
                .by_name
                .keys()
                .map(move |name| (namespace.as_str(), name.as_str()))
        })
    }

    pub fn get_mut(&mut self, namespace: &str, name: &str) -> Option<&mut StoredPolicy> {
        self.namespaces.get_mut(namespace)?.by_name.get_mut(name)
    }

    pub fn insert(&mut self, namespace: &str, name: &str, entry: StoredPolicy) {
        let policies = self.namespaces.entry(namespace.to_owned()).or_default();
        policies.by_name.insert(name.to_owned(), entry);
        policies.resolved.get_mut().clear();
    }

    pub fn remove(&mut self, namespace: &str, name: &str) {
        if let Some(policies) = self.namespaces.get_mut(namespace) {
            policies.by_name.remove(name);
            policies.resolved.get_mut().clear();
            if policies.by_name.is_empty() {
                self.namespaces.remove(namespace);
            }
        }
    }
}

/// The winner's settings with everyone's redaction.
fn combine<'a>(
    winner: &Policy,
    all: impl Iterator<Item = &'a Compiled>,
    max_evidence: EvidenceLevel,
) -> Policy {
    let mut policy = winner.clone();
    policy.evidence = policy.evidence.min(max_evidence);
    let mut patterns = Vec::new();
    for compiled in all {
        patterns.extend(compiled.redact.iter().cloned());
        if compiled.redact_is_broken {
            policy.evidence = EvidenceLevel::None;
        }
    }
    let texts: Vec<_> = patterns.iter().map(regex::Regex::as_str).collect();
    policy.redaction_revision = logs::redaction_revision(&texts);
    policy.reading_revision =
        logs::fingerprint(&[&winner.reading_revision, &policy.redaction_revision]).into();
    policy.redactor = Redactor::with(patterns);
    policy
}
