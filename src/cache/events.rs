//! The latest Events of each object of one kind.

use super::Table;
use crate::model::EventRecord;

const MAX_PER_OBJECT: usize = 24;

#[derive(Debug, Default)]
pub struct EventRecords {
    /// By the object's name, oldest first.
    by_object: Table<Vec<EventRecord>>,
}

impl EventRecords {
    /// The Events about the object with this UID, oldest first.
    pub fn about(&self, namespace: &str, name: &str, uid: &str) -> Vec<&EventRecord> {
        let all = self.by_object.get(namespace, name).into_iter().flatten();
        all.filter(|event| event.concerns(uid)).collect()
    }

    /// Returns whether the Event is news.
    pub fn insert(&mut self, namespace: &str, object: &str, event: EventRecord) -> bool {
        let Some(events) = self.by_object.get_mut(namespace, object) else {
            self.by_object.insert(namespace, object, vec![event]);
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

    pub fn retain(&mut self, namespace: &str, object: &str, keep: impl Fn(&EventRecord) -> bool) {
        if let Some(events) = self.by_object.get_mut(namespace, object) {
            events.retain(keep);
            if events.is_empty() {
                self.by_object.remove(namespace, object);
            }
        }
    }

    /// Keeps the Events for whose namespace and Event name `exists` holds.
    pub fn prune(&mut self, exists: &dyn Fn(&str, &str) -> bool) {
        let stale = self.by_object.iter().filter(|(namespace, _, events)| {
            events
                .iter()
                .any(|event| !exists(namespace, &event.event_name))
        });
        let stale: Vec<_> = stale
            .map(|(ns, object, _)| (ns.to_owned(), object.to_owned()))
            .collect();
        for (namespace, object) in stale {
            self.retain(&namespace, &object, |event| {
                exists(&namespace, &event.event_name)
            });
        }
    }
}
