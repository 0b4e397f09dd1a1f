//! Keeps the cache in step with one watch, for ever.

use std::{
    hash::{BuildHasher, RandomState},
    time::Duration,
};

use futures::StreamExt;
use kube::{
    Api, Client,
    runtime::watcher::{self, DefaultBackoff},
};
use parking_lot::RwLock;
use tokio::{sync::watch, time::Instant};

use super::{
    errors::{explain_error, status_code},
    retry::retrying,
};
use crate::cache::{Cache, Change, Kind, Scope, name_of};

/// A page is held whole, as text and parsed, so its size sets the peak memory of a list.
const PAGE_SIZE: u32 = 100;
/// kube puts no deadline on a list.
const PAGE_DEADLINE: Duration = Duration::from_secs(60);
/// A restarted API server answers 403 until it has loaded the roles, as the soak's logs show.
const SERVER_START: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WatchState {
    Listing,
    Synced,
    /// The resource's CRD is not installed.
    NotServed(String),
    Forbidden(String),
    /// The API server can't be asked just now.
    Failing(String),
}

impl WatchState {
    pub fn trouble(&self) -> Option<&str> {
        match self {
            Self::Listing | Self::Synced => None,
            Self::NotServed(why) | Self::Forbidden(why) | Self::Failing(why) => Some(why),
        }
    }
}

pub struct Watch<K> {
    api: Api<K>,
    /// Why the request under way keeps failing, if it does.
    request_trouble: watch::Receiver<Option<String>>,
    /// The one namespace that `api` covers, if it doesn't cover all.
    namespace: Option<String>,
    field_selector: Option<String>,
}

impl<K: Kind> Watch<K> {
    pub fn new(client: &Client, namespace: Option<&str>, fields: &[String]) -> Self {
        let (troubles, request_trouble) = watch::channel(None);
        let on_trouble = move |now: Option<String>| {
            troubles.send_if_modified(|last| std::mem::replace(last, now.clone()) != now);
        };
        Self {
            api: K::Scope::api(retrying(client, on_trouble), namespace),
            request_trouble,
            namespace: namespace.map(str::to_owned),
            field_selector: (!fields.is_empty()).then(|| fields.join(",")),
        }
    }

    pub async fn run(
        self,
        cache: &RwLock<Cache>,
        on_change: impl Fn(Change),
        on_state: impl Fn(WatchState),
    ) {
        let mut config = watcher::Config::default().page_size(PAGE_SIZE);
        config.field_selector.clone_from(&self.field_selector);
        let start = || watcher::watcher(self.api.clone(), config.clone()).boxed();
        let mut backoff = DefaultBackoff::default();
        let mut events = start();
        let mut listed: Option<Listed> = None;
        let mut changes = Vec::new();
        let failing = |cause: &str| {
            WatchState::Failing(format!("cannot watch {}: {cause}", K::resource_name()))
        };
        let mut request_trouble = self.request_trouble.clone();
        let mut outage_at = None;
        loop {
            let next = tokio::select! {
                biased;
                Ok(()) = request_trouble.changed() => {
                    let cause = request_trouble.borrow_and_update().clone();
                    outage_at = Some(Instant::now());
                    match cause {
                        Some(cause) => on_state(failing(&cause)),
                        // A resumed watch says nothing until an object changes.
                        None if listed.is_none() => on_state(WatchState::Synced),
                        None => {}
                    }
                    continue;
                }
                () = tokio::time::sleep(PAGE_DEADLINE), if listed.is_some() => None,
                next = events.next() => next,
            };
            let trouble = match next {
                Some(Ok(event)) => {
                    self.take(event, &mut cache.write(), &mut listed, &mut changes);
                    changes.drain(..).for_each(&on_change);
                    if listed.is_none() {
                        on_state(WatchState::Synced);
                    }
                    continue;
                }
                Some(Err(error)) => state_after::<K>(&error, &mut outage_at),
                None => {
                    let cause = request_trouble.borrow().clone();
                    Some(failing(cause.as_deref().unwrap_or("the list hangs")))
                }
            };
            if let Some(state) = trouble {
                on_state(state);
                // Only a fresh list would show that such trouble is over.
                listed = Some(Listed::default());
                events = start();
            }
            tokio::time::sleep(backoff.next().unwrap_or(PAGE_DEADLINE)).await;
        }
    }

    /// A relist updates the cache in place, and then drops what it didn't see.
    fn take(
        &self,
        event: watcher::Event<K>,
        cache: &mut Cache,
        listed: &mut Option<Listed>,
        changes: &mut Vec<Change>,
    ) {
        match event {
            watcher::Event::Init => *listed = Some(Listed::default()),
            watcher::Event::InitApply(object) | watcher::Event::Apply(object) => {
                if let Some(listed) = listed {
                    listed
                        .names
                        .push(listed.hasher.hash_one(name_of(object.meta())));
                }
                object.apply(cache, changes);
            }
            watcher::Event::Delete(object) => object.delete(cache, changes),
            watcher::Event::InitDone => {
                let mut listed = listed.take().unwrap_or_default();
                listed.names.sort_unstable();
                let exists = |namespace: &str, name: &str| {
                    self.namespace
                        .as_ref()
                        .is_some_and(|watched| watched != namespace)
                        || listed
                            .names
                            .binary_search(&listed.hasher.hash_one((namespace, name)))
                            .is_ok()
                };
                cache.end_list::<K>(&exists, changes);
            }
        }
    }
}

/// The names in a list so far, as hashes: a copy of each would double a relist's memory.
#[derive(Default)]
struct Listed {
    hasher: RandomState,
    names: Vec<u64>,
}

/// `None` for what a watch meets in its ordinary life: a dropped connection, an expired version.
/// `outage_at` is when the server was last known to be away.
fn state_after<K: Kind>(
    error: &watcher::Error,
    outage_at: &mut Option<Instant>,
) -> Option<WatchState> {
    let (verb, error) = match error {
        watcher::Error::InitialListFailed(error) => ("list", error),
        watcher::Error::WatchStartFailed(error) => ("watch", error),
        // The watcher would resume before the unreadable object, and so never get past it.
        watcher::Error::WatchFailed(error @ kube::Error::SerdeError(_)) => ("read", error),
        other => {
            tracing::debug!(resource = K::resource_name(), error = %other, "watch interrupted");
            return None;
        }
    };
    let message = explain_error(error, verb, &K::resource_name());
    Some(match status_code(error) {
        Some(403) if outage_at.is_some_and(|it| it.elapsed() < SERVER_START) => {
            let resource = K::resource_name();
            WatchState::Failing(format!(
                "cannot {verb} {resource}: the API server may be starting"
            ))
        }
        Some(403) => WatchState::Forbidden(message),
        Some(404) => WatchState::NotServed(message),
        _ => {
            *outage_at = Some(Instant::now());
            WatchState::Failing(message)
        }
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::Pod;

    #[tokio::test(start_paused = true)]
    async fn a_refusal_just_after_an_outage_is_no_missing_permission() {
        let mut outage_at = None;
        let mut is_forbidden = |code: u16| {
            let status = serde_json::from_value(json!({"code": code})).unwrap();
            let error = watcher::Error::InitialListFailed(kube::Error::Api(status));
            let state = state_after::<Pod>(&error, &mut outage_at);
            matches!(state, Some(WatchState::Forbidden(_)))
        };
        assert!(is_forbidden(403) && !is_forbidden(504) && !is_forbidden(403));
        tokio::time::sleep(SERVER_START).await;
        assert!(is_forbidden(403));
    }
}
