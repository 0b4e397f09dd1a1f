//! The latest Events of each object of one kind.

use super::Table;
use crate::model::Note;

const MAX_PER_OBJECT: usize = 24;

#[derive(Debug, Default)]
pub struct Notes {
    /// By the object's name, oldest first.
    by_object: Table<Vec<Note>>,
}

impl Notes {
    /// The notes about the object with this UID, oldest first.
    pub fn about(&self, namespace: &str, name: &str, uid: &str) -> Vec<&Note> {
        let all = self.by_object.get(namespace, name).into_iter().flatten();
        all.filter(|note| note.concerns(uid)).collect()
    }

    /// Returns whether the note is news.
    pub fn insert(&mut self, namespace: &str, object: &str, note: Note) -> bool {
        let Some(notes) = self.by_object.get_mut(namespace, object) else {
            self.by_object.insert(namespace, object, vec![note]);
            return true;
        };
        if notes.contains(&note) {
            return false;
        }
        notes.retain(|old| old.event_name != note.event_name);
        if notes.len() >= MAX_PER_OBJECT {
            // A chatty probe must not push out the only Event of another kind.
            let repeated = notes.iter().position(|old| old.reason == note.reason);
            notes.remove(repeated.unwrap_or(0));
        }
        let position = notes.partition_point(|old| old.last <= note.last);
        notes.reserve_exact(1);
        notes.insert(position, note);
        true
    }

    pub fn retain(&mut self, namespace: &str, object: &str, keep: impl Fn(&Note) -> bool) {
        if let Some(notes) = self.by_object.get_mut(namespace, object) {
            notes.retain(keep);
            if notes.is_empty() {
                self.by_object.remove(namespace, object);
            }
        }
    }

    /// Keeps the notes for whose namespace and Event name `exists` holds.
    pub fn prune(&mut self, exists: &dyn Fn(&str, &str) -> bool) {
        let stale = self.by_object.iter().filter(|(namespace, _, notes)| {
            notes
                .iter()
                .any(|note| !exists(namespace, &note.event_name))
        });
        let stale: Vec<_> = stale
            .map(|(ns, object, _)| (ns.to_owned(), object.to_owned()))
            .collect();
        for (namespace, object) in stale {
            self.retain(&namespace, &object, |note| {
                exists(&namespace, &note.event_name)
            });
        }
    }
}
