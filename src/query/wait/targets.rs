//! What to wait for.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow, ensure};
use k8s_openapi::api::{apps::v1 as apps, batch::v1 as batch, core::v1 as core};
use kube::api::ApiResource;

use crate::{api::Selector, cache::ObjectKey, query::ObjectName};

/// The kinds that can be waited for.
pub const KINDS: [&str; 5] = ["Deployment", "StatefulSet", "DaemonSet", "Job", "Pod"];
pub const KINDS_IN_WORDS: &str = "Deployment, StatefulSet, DaemonSet, Job or pod";

/// One of `KINDS`, or a ReplicaSet.
pub fn resource(kind: &str) -> ApiResource {
    match kind {
        "Deployment" => ApiResource::erase::<apps::Deployment>(&()),
        "ReplicaSet" => ApiResource::erase::<apps::ReplicaSet>(&()),
        "StatefulSet" => ApiResource::erase::<apps::StatefulSet>(&()),
        "DaemonSet" => ApiResource::erase::<apps::DaemonSet>(&()),
        "Job" => ApiResource::erase::<batch::Job>(&()),
        _ => ApiResource::erase::<core::Pod>(&()),
    }
}

/// A workload as an argument or a manifest names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Named {
    pub namespace: Option<String>,
    pub kind: &'static str,
    pub name: String,
}

impl Named {
    /// `KIND/NAME`, in any of kubectl's spellings.
    pub fn parse(word: &str) -> Result<Self> {
        let (kind, name) =
            (word.split_once('/')).ok_or_else(|| anyhow!("write KIND/NAME, such as deploy/api"))?;
        let spelled = ObjectName::parse(&[word.to_owned()])?;
        let is_meant = |kind: &&str| spelled.as_ref().is_some_and(|it| it.is(kind, name));
        let kind = (KINDS.into_iter().find(is_meant))
            .ok_or_else(|| anyhow!("can't wait for a {kind}; name a {KINDS_IN_WORDS}"))?;
        Self::new(None, kind, name)
    }

    pub fn new(namespace: Option<String>, kind: &'static str, name: &str) -> Result<Self> {
        // It goes into a field selector.
        let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-.".contains(c);
        ensure!(
            (1..=253).contains(&name.len()) && name.chars().all(is_allowed),
            "{name:?} is not the name of a {kind}: it has 1 to 253 lower-case letters, digits, \
             hyphens and dots"
        );
        Ok(Self {
            namespace,
            kind,
            name: name.to_owned(),
        })
    }
}

pub struct Targets {
    /// That of the selector.
    pub namespace: String,
    pub named: BTreeSet<ObjectKey>,
    /// Adds the workloads with these labels.
    pub selector: Option<Selector>,
}

impl Targets {
    /// With nothing named or selected, every workload of the namespace.
    pub fn new(namespace: &str, named: &[Named], selector: Option<Selector>) -> Self {
        let key = |it: &Named| {
            let namespace = it.namespace.as_deref().unwrap_or(namespace);
            ObjectKey::new(it.kind, namespace, &it.name)
        };
        Self {
            namespace: namespace.to_owned(),
            named: named.iter().map(key).collect(),
            selector: selector.or_else(|| named.is_empty().then(Selector::default)),
        }
    }
}
