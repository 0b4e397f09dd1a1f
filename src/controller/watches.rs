//! Which resources are watched, and into which store.

use std::sync::Arc;

use k8s_openapi::{
    NamespaceResourceScope,
    api::{apps::v1::ReplicaSet, batch::v1::Job},
};
use kube::{Api, Client};
use parking_lot::RwLock;
use tokio::task::JoinSet;

use super::{Settings, context::Context, dispatch, readiness::Need, roll_call};
use crate::{
    api::{CONTROLLER, CrashPolicy},
    cache::{Link, Store},
    model::{Claim, Class, Event, Node, Pod, Volume},
    sinks::reports::ReportSummary,
    source::watch::{Observer, Watch, Watched},
};

/// The most frequent Events, none of which explains a failure.
const ROUTINE_EVENT_REASONS: [&str; 5] = [
    "Scheduled",
    "Created",
    "Started",
    "SuccessfulCreate",
    "SuccessfulDelete",
];

/// Starts the tasks that run on the leader and on a standby alike. None of them ever ends.
pub fn start(context: &Arc<Context>, client: &Client) -> JoinSet<()> {
    let mut watches = Watches {
        context,
        client,
        tasks: JoinSet::new(),
    };
    let cache = &context.cache;
    let images = Arc::clone(&context.images);
    let routine = ROUTINE_EVENT_REASONS
        .map(|reason| format!("reason!={reason}"))
        .join(",");
    let events = format!("reportingComponent!={CONTROLLER},{routine}");
    let listener = Arc::clone(context);
    let hear: Observer<Event> = Arc::new(move |event| roll_call::hear(&listener, event));

    watches.pods(Arc::new(move |pod| images.lock().observe(pod)));
    watches.namespaced::<CrashPolicy, _>(&context.policies, Need::Essential, None, None);
    watches.namespaced::<ReportSummary, _>(&context.catalog, Need::Optional, None, None);
    watches.namespaced::<Event, _>(cache, Need::Optional, Some(events), Some(hear));
    watches.namespaced::<Claim, _>(cache, Need::Optional, None, None);
    watches.cluster_wide::<Volume, _>(cache);
    watches.cluster_wide::<Class, _>(cache);
    watches.cluster_wide::<Node, _>(cache);
    watches.namespaced::<Link<ReplicaSet>, _>(cache, Need::Optional, None, None);
    watches.namespaced::<Link<Job>, _>(cache, Need::Optional, None, None);

    watches.tasks.spawn(dispatch::sweep(Arc::clone(context)));
    watches.tasks
}

/// Each namespace that is watched by itself, or one `None` for the whole cluster.
pub fn scopes(settings: &Settings) -> Vec<Option<&str>> {
    match settings.namespaces.as_slice() {
        [] => vec![None],
        named => named
            .iter()
            .map(|namespace| Some(namespace.as_str()))
            .collect(),
    }
}

struct Watches<'a> {
    context: &'a Arc<Context>,
    client: &'a Client,
    tasks: JoinSet<()>,
}

impl Watches<'_> {
    /// Excluded namespaces are watched too: their pods take room on the nodes.
    fn pods(&mut self, observer: Observer<Pod>) {
        for scope in scopes(&self.context.settings) {
            let mut watch = self.in_scope(scope, &self.context.cache);
            watch.observer = Some(Arc::clone(&observer));
            self.spawn(watch, Need::Essential);
        }
    }

    fn namespaced<K, S>(
        &mut self,
        store: &Arc<RwLock<S>>,
        need: Need,
        fields: Option<String>,
        observer: Option<Observer<K>>,
    ) where
        K: Watched<Scope = NamespaceResourceScope>,
        S: Store<K> + Send + Sync + 'static,
    {
        let excluded = self.context.settings.excluded_namespaces.iter();
        let terms: Vec<_> = excluded
            .map(|name| format!("metadata.namespace!={name}"))
            .chain(fields)
            .collect();
        let field_selector = (!terms.is_empty()).then(|| terms.join(","));
        for scope in scopes(&self.context.settings) {
            let mut watch = self.in_scope(scope, store);
            watch.field_selector.clone_from(&field_selector);
            watch.observer.clone_from(&observer);
            self.spawn::<K, S>(watch, need);
        }
    }

    /// A resource outside namespaces. An install with only namespaced Roles does without it.
    fn cluster_wide<K: Watched, S: Store<K> + Send + Sync + 'static>(
        &mut self,
        store: &Arc<RwLock<S>>,
    ) {
        let watch = Watch::new(self.client, Api::<K>::all, None, store);
        self.spawn(watch, Need::Optional);
    }

    fn in_scope<K, S>(&self, scope: Option<&str>, store: &Arc<RwLock<S>>) -> Watch<K, S>
    where
        K: Watched<Scope = NamespaceResourceScope>,
    {
        let api = |client| match scope {
            Some(namespace) => Api::namespaced(client, namespace),
            None => Api::all(client),
        };
        Watch::new(self.client, api, scope, store)
    }

    fn spawn<K: Watched, S: Store<K> + Send + Sync + 'static>(
        &mut self,
        watch: Watch<K, S>,
        need: Need,
    ) {
        let id = self.context.readiness.add(K::resource_name(), need);
        let context = Arc::clone(self.context);
        self.tasks.spawn(async move {
            let on_change = |change| context.on_change(change);
            watch
                .run(on_change, |state| context.readiness.set(id, state))
                .await;
        });
    }
}
