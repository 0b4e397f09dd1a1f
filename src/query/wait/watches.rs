//! Runs the watches that the objects need, and starts them afresh after any trouble.

use std::{collections::BTreeMap, time::Duration};

use futures::{
    StreamExt,
    stream::{self, AbortHandle, BoxStream, SelectAll},
};
use kube::{
    Api, Client,
    api::DynamicObject,
    runtime::watcher::{self, Event},
};
use tokio::time::Instant;

use super::{
    objects::{Objects, Scope},
    targets::resource,
};
use crate::source::errors::{explain_error, root_cause, status_code};

/// kube puts no deadline on a list.
const LIST_DEADLINE: Duration = Duration::from_secs(60);

type Item = (Scope, watcher::Result<Event<DynamicObject>>);

pub struct Trouble {
    pub why: String,
    /// Whether the server refused the request itself, as opposed to being away.
    pub is_refusal: bool,
}

#[derive(Default)]
pub struct Watches {
    events: SelectAll<BoxStream<'static, Item>>,
    /// With when each was last seen to be current, or was started.
    running: BTreeMap<Scope, (AbortHandle, Instant)>,
}

impl Watches {
    /// Starts those that are missing, and stops those that are no longer needed.
    pub fn align(&mut self, client: &Client, objects: &mut Objects) -> Result<(), Trouble> {
        let (wanted, now) = (objects.scopes(), Instant::now());
        for (_, (watch, _)) in self.running.extract_if(.., |it, _| !wanted.contains(it)) {
            watch.abort();
        }
        objects.retain(|it| self.running.contains_key(it));
        for scope in wanted {
            let (_, current_at) = self.running.entry(scope.clone()).or_insert_with(|| {
                let (events, handle) = stream::abortable(watch(client, scope.clone()));
                self.events.push(events.boxed());
                (handle, now)
            });
            if objects.is_current(&scope) {
                *current_at = now;
            } else if now > *current_at + LIST_DEADLINE {
                let plural = resource(scope.kind).plural;
                return Err(Trouble {
                    why: format!("cannot list {plural}: no answer in {LIST_DEADLINE:?}"),
                    is_refusal: false,
                });
            }
        }
        Ok(())
    }

    /// The next `align` lists everything again.
    pub fn stop(&mut self, objects: &mut Objects) {
        *self = Self::default();
        objects.retain(|_| false);
    }

    /// Takes one event into the objects. It is safe to cancel.
    pub async fn next(&mut self, objects: &mut Objects) -> Result<(), Trouble> {
        let Some((scope, event)) = self.events.next().await else {
            return std::future::pending().await;
        };
        match event {
            Ok(event) => objects.take(&scope, event).map_err(|error| Trouble {
                why: format!("cannot read a {}: {error}", scope.kind),
                is_refusal: true,
            }),
            // The version has expired, and the watcher lists again by itself.
            Err(watcher::Error::WatchError(status)) if status.code == 410 => Ok(()),
            Err(error) => Err(trouble(&scope, &error)),
        }
    }
}

fn watch(client: &Client, scope: Scope) -> BoxStream<'static, Item> {
    let api = Api::namespaced_with(client.clone(), &scope.namespace, &resource(scope.kind));
    let config = watcher::Config {
        label_selector: Some(scope.labels.clone()).filter(|it| !it.is_empty()),
        field_selector: (scope.name.as_ref()).map(|name| format!("metadata.name={name}")),
        ..watcher::Config::default()
    };
    let events = watcher::watcher(api, config);
    events.map(move |event| (scope.clone(), event)).boxed()
}

fn trouble(scope: &Scope, error: &watcher::Error) -> Trouble {
    let (plural, namespace) = (resource(scope.kind).plural, &scope.namespace);
    let (verb, error) = match error {
        watcher::Error::InitialListFailed(error) => ("list", error),
        watcher::Error::WatchStartFailed(error) => ("watch", error),
        other => {
            return Trouble {
                why: format!("cannot watch {plural}: {}", root_cause(other)),
                is_refusal: false,
            };
        }
    };
    let code = status_code(error);
    Trouble {
        why: match code {
            Some(403) => format!(
                "you may not {verb} {plural} in namespace {namespace}; ask for the view role there"
            ),
            _ => explain_error(error, verb, &plural),
        },
        is_refusal: matches!(code, Some(400 | 401 | 403)),
    }
}
