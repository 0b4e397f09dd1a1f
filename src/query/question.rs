//! Which pods were asked about.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use crate::{
    api::{EvidenceLevel, Labels, Selector, Workload},
    cache::{CONTROLLER_KINDS, Cache, Kind, Name, PodRecord},
    model::Service,
    policy::{Compiled, Policy},
};

const SHORT_KINDS: &[(&str, &str)] = &[
    ("po", "pod"),
    ("deploy", "deployment"),
    ("rs", "replicaset"),
    ("sts", "statefulset"),
    ("ds", "daemonset"),
    ("cj", "cronjob"),
    ("rc", "replicationcontroller"),
    ("dc", "deploymentconfig"),
    ("ro", "rollout"),
    ("svc", "service"),
];

pub struct Question {
    /// `None` for all.
    pub namespace: Option<String>,
    /// Empty for all that the selector matches.
    pub targets: Vec<ObjectName>,
    /// Where set, other pods are not asked about.
    pub pods: Option<BTreeSet<Name>>,
    /// `Everywhere` for an answer that more people read than read the logs.
    pub evidence: EvidenceLevel,
    pub selector: Selector,
    /// Given with `--policy`.
    pub policy: Option<Compiled>,
}

pub struct ObjectName {
    /// In lower case; may be plural.
    kind: String,
    pub name: String,
}

impl ObjectName {
    pub fn new(kind: &str, name: &str) -> Self {
        Self {
            kind: kind.to_lowercase(),
            name: name.to_owned(),
        }
    }

    /// `NAME`, `KIND/NAME` or `KIND NAME`.
    pub fn parse(words: &[String]) -> Result<Option<Self>> {
        let (kind, name) = match words {
            [] => return Ok(None),
            [word] => word.split_once('/').unwrap_or(("pod", word)),
            [kind, name, ..] => (kind.as_str(), name.as_str()),
        };
        if kind.is_empty() || name.is_empty() || kind.contains('/') || name.contains('/') {
            bail!(
                "'{}' is not one POD or KIND/NAME; give a namespace with -n",
                words.join(" ")
            );
        }
        // As in deployment.apps/api, which `kubectl get -o name` prints.
        let kind = kind.split('.').next().unwrap_or(kind).to_lowercase();
        let long = SHORT_KINDS
            .iter()
            .find(|(short, _)| *short == kind)
            .map(|(_, long)| *long);
        Ok(Some(Self {
            kind: long.unwrap_or(&kind).to_owned(),
            name: name.to_owned(),
        }))
    }

    pub fn is(&self, kind: &str, name: &str) -> bool {
        let spellings = [Some(&*self.kind), self.kind.strip_suffix('s')];
        self.name == name
            && spellings
                .into_iter()
                .flatten()
                .any(|own| own.eq_ignore_ascii_case(kind))
    }
}

impl Question {
    pub fn is_named(&self) -> bool {
        !self.targets.is_empty()
    }

    pub fn policy_for(&self, cache: &Cache, namespace: &str, labels: &Labels) -> Policy {
        (cache.policies).on_demand(namespace, labels, self.policy.as_ref())
    }

    pub fn covers_pod(&self, cache: &Cache, namespace: &str, name: &str, pod: &PodRecord) -> bool {
        (self.pods.as_ref()).is_none_or(|pods| pods.contains(&Name::new(namespace, name)))
            && self.covers(cache, namespace, &pod.labels, || {
                names_of(cache, namespace, name, pod)
            })
    }

    /// Whether the object is asked about, under any of its `names` or through a Service.
    pub fn covers(
        &self,
        cache: &Cache,
        namespace: &str,
        labels: &Labels,
        names: impl Fn() -> Vec<Workload>,
    ) -> bool {
        let is_named = |target: &ObjectName| {
            let service = cache.services.records.get(namespace, &target.name);
            target.is(Service::KIND, &target.name)
                && service.is_some_and(|it| it.facts.selects(labels))
                || names()
                    .iter()
                    .any(|found| target.is(&found.kind, &found.name))
        };
        self.covers_namespace(namespace)
            && self.selector.matches(labels)
            && (!self.is_named() || self.targets.iter().any(is_named))
    }

    pub fn names_a_job(&self) -> bool {
        self.targets
            .iter()
            .any(|target| target.is("Job", &target.name))
    }

    pub fn names_service(&self, name: &str) -> bool {
        self.targets
            .iter()
            .any(|target| target.is(Service::KIND, name))
    }

    /// `is_for_asked_pods` tells whether it selects, or was meant to select, pods that are covered.
    pub fn covers_service(
        &self,
        namespace: &str,
        name: &str,
        is_for_asked_pods: impl FnOnce() -> bool,
    ) -> bool {
        self.covers_namespace(namespace)
            && match &self.targets[..] {
                [target] if self.names_service(&target.name) => target.name == name,
                _ if self.names_service(name) => true,
                [] if self.selector == Selector::default() => true,
                _ => is_for_asked_pods(),
            }
    }

    pub fn covers_namespace(&self, namespace: &str) -> bool {
        self.namespace
            .as_ref()
            .is_none_or(|wanted| wanted == namespace)
    }

    /// A mistyped name must not be answered with "all is well".
    pub fn check_targets(&self, cache: &Cache) -> Result<()> {
        (self.targets.iter()).try_for_each(|target| self.check_target(target, cache))
    }

    fn check_target(&self, target: &ObjectName, cache: &Cache) -> Result<()> {
        let pods = cache
            .pods
            .records
            .iter()
            .filter(|(namespace, ..)| self.covers_namespace(namespace));
        let mut known: Vec<_> = pods
            .flat_map(|(namespace, name, pod)| names_of(cache, namespace, name, pod))
            .collect();
        for (key, record) in cache.controllers() {
            if self.covers_namespace(&key.namespace) {
                known.extend([Workload::new(key.kind, &key.name), record.workload.clone()]);
            }
        }
        let services = cache.services.records.names();
        let services = services.filter(|(namespace, _)| self.covers_namespace(namespace));
        known.extend(services.map(|(_, name)| Workload::new(Service::KIND, name)));
        // Without the right to list them, controllers are known from their Events.
        for kind in CONTROLLER_KINDS
            .iter()
            .filter(|kind| !cache.is_listed(kind))
        {
            let seen = cache.events.objects(kind);
            let seen = seen.filter(|(namespace, _)| self.covers_namespace(namespace));
            known.extend(seen.map(|(_, name)| Workload::new(kind, name)));
        }
        let reported = cache
            .reports
            .jobs()
            .filter(|it| self.covers_namespace(it.0));
        known.extend(reported.map(|(_, name)| Workload::new("Job", name)));
        if known
            .iter()
            .any(|found| target.is(&found.kind, &found.name))
        {
            return Ok(());
        }
        let choices = known
            .iter()
            .map(|found| (&*found.name, found.to_string().to_lowercase()));
        let ObjectName { kind, name } = target;
        let (place, hint) = (self.place(), suggestion(name, choices));
        if self.names_service(name) && !cache.is_listed(Service::KIND) {
            bail!("cannot see {kind}/{name}: the dump holds no Service, or you may not list them");
        }
        let mut listed = CONTROLLER_KINDS.iter().chain(&["Pod", Service::KIND]);
        if listed.any(|listed| target.is(listed, name)) {
            bail!("found no {kind}/{name}{place}{hint}");
        }
        // Other kinds are known only as the owners of pods.
        bail!("no pod{place} is owned by {kind}/{name}{hint}");
    }

    /// What to say if the namespace asked about is not among those `known`.
    pub fn unknown_namespace(&self, known: &BTreeSet<String>, remark: &str) -> Option<String> {
        let wanted = self
            .namespace
            .as_ref()
            .filter(|name| !known.contains(*name))?;
        let hint = suggestion(wanted, known.iter().map(|name| (&**name, name.clone())));
        Some(format!("namespace {wanted}: {remark}{hint}"))
    }

    pub fn place(&self) -> String {
        self.namespace
            .as_ref()
            .map(|namespace| format!(" in namespace {namespace}"))
            .unwrap_or_default()
    }
}

/// The pod itself, its ReplicaSet or Job, and its workload.
fn names_of(cache: &Cache, namespace: &str, name: &str, pod: &PodRecord) -> Vec<Workload> {
    let own = [
        Workload::new("Pod", name),
        cache.workload(namespace, &pod.origin),
    ];
    own.into_iter().chain(pod.origin.link.clone()).collect()
}

/// "; did you mean …?" with the spelling of the choice whose name is nearest, or nothing.
pub fn suggestion<'a>(typed: &str, choices: impl Iterator<Item = (&'a str, String)>) -> String {
    let nearest = choices.min_by_key(|(name, spelling)| {
        (strsim::damerau_levenshtein(typed, name), spelling.clone())
    });
    // One slip in three letters, or a name that was cut short.
    let is_near = |name: &str| {
        strsim::damerau_levenshtein(typed, name) * 3 <= name.len() || name.starts_with(typed)
    };
    let near = nearest.filter(|(name, _)| is_near(name));
    near.map(|(_, spelling)| format!("; did you mean {}?", spelling.escape_debug()))
        .unwrap_or_default()
}

/// It goes into URLs and field selectors.
pub fn namespace(text: &str) -> Result<String, &'static str> {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    let is_valid = (1..=63).contains(&text.len()) && text.chars().all(is_allowed);
    is_valid
        .then(|| text.to_owned())
        .ok_or("a namespace has 1 to 63 lower-case letters, digits and hyphens")
}
