//! Where a workload's revisions are to be found. Only a dump's are kept: templates are large.

use std::collections::HashMap;

use super::{Cache, Kind, ObjectKey};
use crate::{
    api::{Labels, Workload},
    model::{NetworkPolicy, Revision},
};

const MAX_FETCHED_BY_NAME: usize = 4;

/// The objects of one of the `REVISION_KINDS` to fetch.
#[derive(Debug, PartialEq, Eq)]
pub enum RevisionQuery {
    Selected(&'static str, Labels),
    Named(&'static str, Vec<String>),
}

#[derive(Debug, Default)]
pub struct SavedRevisions(HashMap<(String, Workload), Vec<Revision>>);

impl SavedRevisions {
    pub fn add(&mut self, revision: Revision) {
        let key = (revision.namespace.clone(), revision.workload.clone());
        let known = self.0.entry(key).or_default();
        known.retain(|it| it.name != revision.name);
        known.push(revision);
    }

    pub fn of(&self, namespace: &str, workload: &Workload) -> &[Revision] {
        let revisions = self.0.get(&(namespace.to_owned(), workload.clone()));
        revisions.map_or(&[], Vec::as_slice)
    }
}

impl Cache {
    /// `None` for a workload that is known to have just one.
    pub fn revision_query(&self, namespace: &str, workload: &Workload) -> Option<RevisionQuery> {
        let record = self.controller(&workload.kind, namespace, &workload.name);
        let rollouts = record.and_then(|it| it.rollouts.as_ref());
        let selected = |kind| Some(RevisionQuery::Selected(kind, rollouts?.selector.clone()));
        let owned = |kind| {
            let table = self.controllers.get(kind).into_iter();
            let all = table.flat_map(|it| it.in_namespace(namespace));
            all.filter(|(_, it)| it.workload == *workload)
        };
        let (kind, mut names) = match &*workload.kind {
            "StatefulSet" | "DaemonSet" => return selected("ControllerRevision"),
            "Deployment" if rollouts?.has_rolled_out => return selected("ReplicaSet"),
            "Deployment" => return owned("ReplicaSet").nth(1).and(selected("ReplicaSet")),
            "CronJob" => {
                let jobs = self.children(&ObjectKey::new("CronJob", namespace, &workload.name));
                let names = jobs.into_iter().map(|(job, _)| job.name.to_string());
                ("Job", Vec::from_iter(names))
            }
            // Argo Rollouts and the like.
            _ => {
                let active = owned("ReplicaSet").filter(|(_, it)| it.desired != Some(0));
                ("ReplicaSet", active.map(|it| it.0.to_owned()).collect())
            }
        };
        names.drain(..names.len().saturating_sub(MAX_FETCHED_BY_NAME));
        (names.len() > 1).then_some(RevisionQuery::Named(kind, names))
    }
}

impl Kind for NetworkPolicy {
    const KIND: &'static str = "NetworkPolicy";
}
