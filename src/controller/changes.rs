//! Finds the change behind a fault when it first appears. Replicas share the search.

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
    source::{
        self,
        errors::{explain_error, status_code},
    },
};

/// Long enough for the replicas of a rollout. A rollback renumbers them.
const KEPT_FOR: Duration = Duration::from_secs(10);

/// A namespace, a workload, and the revision that must be among those fetched.
type Fetch = (Arc<str>, Workload, Option<String>);

#[derive(Default)]
struct Search {
    /// `None` where the request failed, and is worth repeating.
    revisions: OnceCell<Option<Vec<Revision>>>,
    /// Each takes a look at all the replicas.
    found: Mutex<Regressions>,
}

#[derive(Default)]
pub struct RecentRevisions(Mutex<HashMap<Fetch, (Instant, Arc<Search>)>>);

impl RecentRevisions {
    pub fn trim(&self) {
        self.0
            .lock()
            .retain(|_, (since, _)| since.elapsed() < KEPT_FOR);
    }
}

/// What was found for each fault of one object. It is not looked for twice.
#[derive(Debug, Default)]
pub struct Regressions(Vec<Arc<Found>>);

#[derive(Debug)]
struct Found {
    container: Option<String>,
    fingerprint: String,
    regression: Regression,
}

impl Found {
    fn is_of(&self, finding: &Finding) -> bool {
        (&self.container, &self.fingerprint) == (&finding.container, &finding.fingerprint)
    }
}

impl Regressions {
    fn of(&self, finding: &Finding) -> Option<Arc<Found>> {
        self.0.iter().find(|it| it.is_of(finding)).cloned()
    }

    pub fn add_to(&self, findings: &mut [Finding]) {
        for finding in findings {
            self.of(finding).inspect(|it| it.regression.add_to(finding));
        }
    }

    pub fn previous_image(&self, container: &str) -> Option<String> {
        let mut own = (self.0.iter()).filter(|it| it.container.as_deref() == Some(container));
        own.find_map(|it| it.regression.previous_image.clone())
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
                let regression = match revisions {
                    Some(revisions) => change::regression(&inputs, revisions),
                    None => (!inputs.may_be_new()).then(Regression::default)?,
                };
                Some(Arc::new(Found {
                    container: finding.container.clone(),
                    fingerprint: finding.fingerprint.clone(),
                    regression,
                }))
            };
            let found = match known.of(finding).or_else(|| find(None)) {
                None => {
                    let search = self.search(namespace, workload, pod);
                    let fetch = || self.fetch(namespace, workload);
                    let revisions = search.revisions.get_or_init(fetch).await.as_deref();
                    let shared = &mut search.found.lock();
                    shared.of(finding).or_else(|| {
                        let found = find(Some(revisions?))?;
                        shared.0.push(Arc::clone(&found));
                        Some(found)
                    })
                }
                found => found,
            };
            current.extend(found);
        }
        // The reason of a crash can waver for a moment.
        if findings.is_empty() {
            known.0 = Vec::new();
        }
        (known.0).retain(|old| !findings.iter().any(|it| old.is_of(it)));
        known.0.truncate(1);
        known.0.splice(..0, current);
        known.0.shrink_to_fit();
    }

    fn search(&self, namespace: &Arc<str>, workload: &Workload, pod: Option<&Pod>) -> Arc<Search> {
        let mark = pod.map(|it| {
            let labels = it.labels();
            // A pod of no known revision stands for itself.
            let origin = Origin::of(it);
            revision_mark(&origin, &labels)
                .unwrap_or(it.uid())
                .to_owned()
        });
        let new = || (Instant::now(), Arc::default());
        let mut recent = self.recent.0.lock();
        let entry = recent.entry((Arc::clone(namespace), workload.clone(), mark));
        let (since, search) = entry.or_insert_with(new);
        if since.elapsed() >= KEPT_FOR {
            (*since, *search) = new();
        }
        Arc::clone(search)
    }

    /// Empty where there is just one, or they may not be read.
    async fn fetch(&self, namespace: &str, workload: &Workload) -> Option<Vec<Revision>> {
        let Some(query) = self.cache.read().revision_query(namespace, workload) else {
            return Some(Vec::new());
        };
        let fetched = source::revisions::fetch(self.client, namespace, workload, &query).await;
        let failed = |error| {
            let resource = query.resource();
            (self.warnings).warn(resource, || explain_error(&error, "list", resource));
            (status_code(&error) == Some(403)).then(Vec::new)
        };
        fetched.map_or_else(failed, Some)
    }
}
