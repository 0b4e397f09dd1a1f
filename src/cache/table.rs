//! Digests by namespace and name.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use crate::{api::Workload, model::Pod};

/// One object. A pod is told apart from another that takes its name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectKey(Arc<ObjectId>);

#[derive(Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId {
    pub namespace: Arc<str>,
    pub kind: &'static str,
    pub name: Arc<str>,
    /// A hash of a pod's UID.
    pub(super) uid: u64,
}

impl std::ops::Deref for ObjectKey {
    type Target = ObjectId;

    fn deref(&self) -> &ObjectId {
        &self.0
    }
}

impl ObjectKey {
    pub fn new(kind: &'static str, namespace: &str, name: &str) -> Self {
        Self::with_uid(kind, namespace, name, 0)
    }

    pub(super) fn with_uid(kind: &'static str, namespace: &str, name: &str, uid: u64) -> Self {
        Self(Arc::new(ObjectId {
            namespace: namespace.into(),
            kind,
            name: name.into(),
            uid,
        }))
    }

    pub fn of_pod(pod: &Pod) -> Self {
        let mut hasher = DefaultHasher::new();
        pod.uid().hash(&mut hasher);
        Self::with_uid("Pod", pod.namespace(), pod.name(), hasher.finish())
    }

    pub fn is(&self, object: &Workload) -> bool {
        *self.kind == *object.kind && self.name == object.name
    }

    pub fn is_pod(&self) -> bool {
        self.kind == "Pod"
    }
}

/// A namespace (empty for cluster-scoped objects) and a name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name {
    pub namespace: Arc<str>,
    pub name: Arc<str>,
}

impl Name {
    pub fn new(namespace: &str, name: &str) -> Self {
        Self {
            namespace: namespace.into(),
            name: name.into(),
        }
    }

    /// Those of `names` that a fresh list didn't have.
    pub fn missing<'a>(
        names: impl Iterator<Item = (&'a str, &'a str)>,
        exists: &dyn Fn(&str, &str) -> bool,
    ) -> Vec<Self> {
        let gone = names.filter(|(namespace, name)| !exists(namespace, name));
        gone.map(|(namespace, name)| Self::new(namespace, name))
            .collect()
    }
}

pub fn name_of(meta: &ObjectMeta) -> (&str, &str) {
    (
        meta.namespace.as_deref().unwrap_or_default(),
        meta.name.as_deref().unwrap_or_default(),
    )
}

#[derive(Debug)]
pub struct Table<T> {
    namespaces: HashMap<Box<str>, HashMap<Box<str>, T>>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self {
            namespaces: HashMap::new(),
        }
    }
}

impl<T> Table<T> {
    pub fn get(&self, namespace: &str, name: &str) -> Option<&T> {
        self.namespaces.get(namespace)?.get(name)
    }

    pub fn get_mut(&mut self, namespace: &str, name: &str) -> Option<&mut T> {
        self.namespaces.get_mut(namespace)?.get_mut(name)
    }

    /// Returns what the digest replaces.
    pub fn insert(&mut self, namespace: &str, name: &str, digest: T) -> Option<T> {
        match self.get_mut(namespace, name) {
            Some(old) => Some(std::mem::replace(old, digest)),
            None => self
                .namespaces
                .entry(namespace.into())
                .or_default()
                .insert(name.into(), digest),
        }
    }

    pub fn remove(&mut self, namespace: &str, name: &str) -> Option<T> {
        let objects = self.namespaces.get_mut(namespace)?;
        let removed = objects.remove(name);
        if objects.is_empty() {
            self.namespaces.remove(namespace);
        }
        removed
    }

    /// Keeps the digests for which `keep`, given their namespace, holds.
    pub fn retain(&mut self, mut keep: impl FnMut(&str, &mut T) -> bool) {
        self.namespaces.retain(|namespace, objects| {
            objects.retain(|_, digest| keep(namespace, digest));
            !objects.is_empty()
        });
    }

    pub fn in_namespace(&self, namespace: &str) -> impl Iterator<Item = (&str, &T)> {
        let objects = self.namespaces.get(namespace).into_iter().flatten();
        objects.map(|(name, digest)| (&**name, digest))
    }

    pub fn in_namespace_mut(&mut self, namespace: &str) -> impl Iterator<Item = (&str, &mut T)> {
        let objects = self.namespaces.get_mut(namespace).into_iter().flatten();
        objects.map(|(name, digest)| (&**name, digest))
    }

    /// Namespace, name and digest of each object, in no order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str, &T)> {
        self.namespaces.iter().flat_map(|(namespace, objects)| {
            objects
                .iter()
                .map(move |(name, digest)| (&**namespace, &**name, digest))
        })
    }

    pub fn names(&self) -> impl Iterator<Item = (&str, &str)> {
        self.iter().map(|(namespace, name, _)| (namespace, name))
    }
}
