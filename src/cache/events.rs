//! The latest Events of each object, where they can explain something.

use std::collections::HashMap;

use super::{Cache, Change, Exists, Kind, Name, ObjectKey, Table, kind::outside, name_of};
use crate::{
    api::CONTROLLER,
    model::{Claim, Event, EventRecord, Pod},
};

const MAX_PER_OBJECT: usize = 24;
/// The most frequent Events, none of which explains a failure.
const ROUTINE_REASONS: [&str; 5] = [
    "Scheduled",
    "Created",
    "Started",
    "SuccessfulCreate",
    "SuccessfulDelete",
];

#[derive(Debug, Default)]
pub struct Events {
    /// By the object's kind and name, oldest first.
    by_kind: HashMap<String, Table<Vec<EventRecord>>>,
}

impl Events {
    /// The Events about the object with this UID, oldest first.
    pub fn about(&self, kind: &str, namespace: &str, name: &str, uid: &str) -> Vec<&EventRecord> {
        let all = self
            .by_kind
            .get(kind)
            .and_then(|it| it.get(namespace, name));
        let all = all.into_iter().flatten();
        all.filter(|event| event.concerns(uid)).collect()
    }

    /// The objects of a kind that have any.
    pub fn objects(&self, kind: &str) -> impl Iterator<Item = (&str, &str)> {
        self.by_kind.get(kind).into_iter().flat_map(Table::names)
    }

    /// Returns whether the Event is news.
    fn insert(&mut self, kind: String, object: &Name, event: EventRecord) -> bool {
        let table = self.by_kind.entry(kind).or_default();
        let Some(events) = table.get_mut(&object.namespace, &object.name) else {
            table.insert(&object.namespace, &object.name, vec![event]);
            return true;
        };
        if events.contains(&event) {
            return false;
        }
        events.retain(|old| old.event_name != event.event_name);
        if events.len() >= MAX_PER_OBJECT {
            // A chatty probe must not push out the only Event of another kind.
            let repeated = events.iter().position(|old| old.reason == event.reason);
            events.remove(repeated.unwrap_or(0));
        }
        let position = events.partition_point(|old| old.last <= event.last);
        events.reserve_exact(1);
        events.insert(position, event);
        true
    }

    pub(super) fn retain(
        &mut self,
        kind: &str,
        namespace: &str,
        name: &str,
        keep: impl Fn(&EventRecord) -> bool,
    ) {
        if let Some(table) = self.by_kind.get_mut(kind)
            && let Some(events) = table.get_mut(namespace, name)
        {
            events.retain(keep);
            if events.is_empty() {
                table.remove(namespace, name);
            }
        }
    }
}

impl Kind for Event {
    const KIND: &'static str = "Event";

    fn watched_fields(excluded_namespaces: &[String]) -> Vec<String> {
        let mut terms = outside(excluded_namespaces);
        terms.push(format!("reportingComponent!={CONTROLLER}"));
        terms.extend(ROUTINE_REASONS.map(|reason| format!("reason!={reason}")));
        terms
    }

    fn apply(mut self, cache: &mut Cache, changes: &mut Vec<Change>) {
        changes.extend(self.roll_call().map(|call| Change::RollCall(call.into())));
        // Some of our reasons have the same names as Kubernetes' own.
        if self.reporting_component == CONTROLLER {
            return;
        }
        let object = Name::new(name_of(&self.metadata).0, &self.involved_object.name);
        let kind = std::mem::take(&mut self.involved_object.kind);
        let event = EventRecord::from(self);
        if kind == Pod::KIND {
            let key = cache.pods.key(&object.namespace, &object.name);
            let tracked = key.clone().filter(|key| cache.pods.is_tracked(key));
            // An Event can arrive before its pod does, or before the status that it explains.
            let is_unready = (cache.pods.unready.get(&object.namespace, &object.name)).is_some();
            let is_useful = key.is_none()
                || tracked.is_some()
                || event.explains_an_ending()
                || is_unready && event.explains_unreadiness();
            if is_useful && cache.events.insert(kind, &object, event) {
                changes.extend(tracked.map(Change::Object));
            }
        } else if kind == Claim::KIND {
            if cache.events.insert(kind, &object, event) {
                cache.wake_claim(&object, changes);
            }
        } else if let Some(kind) = super::CONTROLLER_KINDS.iter().find(|known| **known == kind)
            && (event.reason.ends_with("Create") || event.tells_of_a_missed_run())
            && cache.events.insert((*kind).to_owned(), &object, event)
        {
            let key = ObjectKey::new(kind, &object.namespace, &object.name);
            cache.wake_controller(key, changes);
        }
    }

    fn delete(self, cache: &mut Cache, _: &mut Vec<Change>) {
        let ((namespace, name), about) = (name_of(&self.metadata), &self.involved_object);
        let is_other = |event: &EventRecord| event.event_name != name;
        (cache.events).retain(&about.kind, namespace, &about.name, is_other);
    }

    fn prune(cache: &mut Cache, exists: Exists<'_>, _: &mut Vec<Change>) {
        for table in cache.events.by_kind.values_mut() {
            table.retain(|namespace, events| {
                events.retain(|event| exists(namespace, &event.event_name));
                !events.is_empty()
            });
        }
    }
}
