//! Finds the change behind a fault when it first appears. Replicas share one fetch of the revisions.

use std::{collections::HashMap, sync::Arc, time::Duration};

use kube::Client;
use parking_lot::{Mutex, RwLock};
use tokio::{sync::OnceCell, time::Instant};

use crate::{
    api::{Finding, Workload},
    cache::Cache,
    correlate::change::{self, ChangeInputs, Regression},
    model::{Pod, Revision, revision_mark, workload::Origin},
    sinks::Warnings,
    source::{self, errors::explain_error},
};

/// Long enough for the replicas of a rollout. A rollback renumbers them.
const KEPT_FOR: Duration = Duration::from_secs(10);

/// A namespace, a workload, and the revision that must be among those fetched.
type Fetch = (Arc<str>, Workload, Option<String>);
type Fetched = Arc<OnceCell<Vec<Revision>>>;

#[derive(Default)]
pub struct RecentRevisions(Mutex<HashMap<Fetch, (Instant, Fetched)>>);

impl RecentRevisions {
    pub fn trim(&self) {
        self.0
            .lock()
            .retain(|_, (since, _)| since.elapsed() < KEPT_FOR);
    }
}

/// What was found for each fault of one object. It is not looked for twice.
#[derive(Debug, Default)]
pub struct Regressions(Vec<(Option<String>, String, Regression)>);

impl Regressions {
    fn of(&self, finding: &Finding) -> Option<&Regression> {
        let mut all = self.0.iter();
        let found = all.find(|it| (&it.0, &it.1) == (&finding.container, &finding.fingerprint));
        found.map(|it| &it.2)
    }

    pub fn add_to(&self, findings: &mut [Finding]) {
        for finding in findings {
            self.of(finding).inspect(|it| it.add_to(finding));
        }
    }

    pub fn previous_image(&self, container: &str) -> Option<String> {
        let mut own = self
            .0
            .iter()
            .filter(|it| it.0.as_deref() == Some(container));
        own.find_map(|it| it.2.previous_image.clone())
    }
}

pub struct ChangeFinder<'a> {
    pub recent: &'a RecentRevisions,
    pub cache: &'a RwLock<Cache>,
    pub client: &'a Client,
    pub warnings: &'a Warnings,
}

impl ChangeFinder<'_> {
    /// Brings `known` in line with the findings of a pod, or for `None` of the workload itself.
    pub async fn update(
        &self,
        known: &mut Regressions,
        (namespace, workload): (&Arc<str>, &Workload),
        pod: Option<&Pod>,
        findings: &[Finding],
    ) {
        let mut current = Vec::new();
        for finding in findings {
            let find = |revisions: Option<&[Revision]>| {
                let cache = &self.cache.read();
                let inputs = ChangeInputs {
                    cache,
                    namespace,
                    workload,
                    pod,
                    finding,
                };
                match revisions {
                    Some(revisions) => Some(change::regression(&inputs, revisions)),
                    None => (!inputs.may_be_new()).then(Regression::default),
                }
            };
            let found = match known.of(finding).cloned().or_else(|| find(None)) {
                None => {
                    let fetched = self.fetch(namespace, workload, pod).await;
                    find(Some(fetched.get().map_or(&[], Vec::as_slice)))
                }
                found => found,
            };
            current.extend(
                found.map(|it| (finding.container.clone(), finding.fingerprint.clone(), it)),
            );
        }
        // The reason of a crash can waver for a moment.
        if current.is_empty() {
            known.0 = Vec::new();
        }
        known.0.retain(|old| {
            !current
                .iter()
                .any(|new| (&old.0, &old.1) == (&new.0, &new.1))
        });
        known.0.truncate(1);
        known.0.splice(..0, current);
        known.0.shrink_to_fit();
    }

    /// Empty where there is just one, or they can't be read: the finding matters more.
    async fn fetch(&self, namespace: &Arc<str>, workload: &Workload, pod: Option<&Pod>) -> Fetched {
        let Some(query) = self.cache.read().revision_query(namespace, workload) else {
            return Fetched::default();
        };
        let mark =
            pod.and_then(|it| Some(revision_mark(&Origin::of(it), &it.labels())?.to_owned()));
        self.recent.trim();
        let fetched = {
            let mut recent = self.recent.0.lock();
            let entry = recent.entry((Arc::clone(namespace), workload.clone(), mark));
            Arc::clone(
                &entry
                    .or_insert_with(|| (Instant::now(), Fetched::default()))
                    .1,
            )
        };
        let fetch = async || {
            let revisions =
                source::revisions::fetch(self.client, namespace, workload, &query).await;
            revisions.unwrap_or_else(|error| {
                let resource = query.resource();
                self.warnings
                    .warn(resource, || explain_error(&error, "list", resource));
                Vec::new()
            })
        };
        fetched.get_or_init(fetch).await;
        fetched
    }
}
