//! The digests of one cluster-scoped kind, which we may not be allowed to read.

use std::collections::BTreeMap;

#[derive(Debug)]
pub struct ClusterScoped<T> {
    by_name: BTreeMap<String, T>,
    /// Until a whole list has been seen, an object that isn't here is unknown rather than absent.
    is_listed: bool,
}

impl<T> Default for ClusterScoped<T> {
    fn default() -> Self {
        Self {
            by_name: BTreeMap::new(),
            is_listed: false,
        }
    }
}

impl<T: PartialEq> ClusterScoped<T> {
    pub fn listed(&self) -> Option<&BTreeMap<String, T>> {
        self.is_listed.then_some(&self.by_name)
    }

    /// Stores a digest, or drops it for `None`. Where a diagnosis could tell the difference,
    /// returns what `describe` makes of the old and the new one.
    pub fn update<D>(
        &mut self,
        name: &str,
        digest: Option<T>,
        describe: impl Fn(&T) -> D,
    ) -> Vec<D> {
        let old = match digest {
            Some(digest) => self.by_name.insert(name.to_owned(), digest),
            None => self.by_name.remove(name),
        };
        let new = self.by_name.get(name);
        if !self.is_listed || old.as_ref() == new {
            return Vec::new();
        }
        old.iter().chain(new).map(describe).collect()
    }

    /// The names that a fresh list didn't have.
    pub fn missing(&self, exists: &dyn Fn(&str, &str) -> bool) -> Vec<String> {
        self.by_name
            .keys()
            .filter(|name| !exists("", name))
            .cloned()
            .collect()
    }

    /// Returns whether this was the first list.
    pub fn end_list(&mut self) -> bool {
        !std::mem::replace(&mut self.is_listed, true)
    }
}
