//! How the objects of one kind enter and leave the cache, whatever their source.

use std::fmt::Debug;

use k8s_openapi::{ClusterResourceScope, NamespaceResourceScope};
use kube::{Api, Client, Resource};
use serde::de::DeserializeOwned;

use super::{Cache, Change, Name, ObjectKey, Table, name_of};

/// Whether a complete list had the object with this namespace and name.
pub type Exists<'a> = &'a dyn Fn(&str, &str) -> bool;

/// By default a kind is watched, listed, and kept as it is parsed, in [`Cache::objects`].
pub trait Kind:
    Resource<DynamicType = (), Scope: Scope> + Clone + DeserializeOwned + Debug + Send + Sync + 'static
{
    const KIND: &'static str;
    /// Whether the operator can do nothing without it.
    const IS_ESSENTIAL: bool = false;
    /// Whether every query lists it. Others are listed when a diagnosis needs them.
    const IS_LISTED: bool = true;

    /// As RBAC messages name it: "pods", "jobs.batch".
    fn resource_name() -> String {
        match (Self::plural(&()), Self::group(&())) {
            (plural, group) if group.is_empty() => plural.into_owned(),
            (plural, group) => format!("{plural}.{group}"),
        }
    }

    /// The terms of its watch's field selector.
    fn watched_fields(excluded_namespaces: &[String]) -> Vec<String> {
        outside(excluded_namespaces)
    }

    fn apply(self, cache: &mut Cache, changes: &mut Vec<Change>) {
        let (namespace, name) = name_of(self.meta());
        let key = ObjectKey::new(Self::KIND, namespace, name);
        let table = cache.objects.entry(Self::KIND);
        let table = table.or_insert_with(|| Box::new(Table::<Self>::default()));
        if let Some(table) = table.downcast_mut::<Table<Self>>() {
            table.insert(&key.namespace, &key.name, self);
        }
        changes.push(Change::Object(key));
    }

    fn names(cache: &Cache) -> impl Iterator<Item = (&str, &str)> {
        cache.objects::<Self>().into_iter().flat_map(Table::names)
    }

    fn remove(cache: &mut Cache, namespace: &str, name: &str, changes: &mut Vec<Change>) {
        let table = cache.objects.get_mut(Self::KIND);
        if let Some(table) = table.and_then(|it| it.downcast_mut::<Table<Self>>()) {
            table.remove(namespace, name);
        }
        changes.push(Change::Object(ObjectKey::new(Self::KIND, namespace, name)));
    }

    /// Takes the last state of an object that was deleted.
    fn delete(self, cache: &mut Cache, changes: &mut Vec<Change>) {
        let (namespace, name) = name_of(self.meta());
        Self::remove(cache, namespace, name, changes);
    }

    /// Drops what a complete list didn't have.
    fn prune(cache: &mut Cache, exists: Exists<'_>, changes: &mut Vec<Change>) {
        for gone in Name::missing(Self::names(cache), exists) {
            Self::remove(cache, &gone.namespace, &gone.name, changes);
        }
    }

    /// From now on, an object that isn't in the cache doesn't exist.
    fn on_first_list(_: &mut Cache, _: &mut Vec<Change>) {}
}

pub(super) fn outside(namespaces: &[String]) -> Vec<String> {
    let term = |name| format!("metadata.namespace!={name}");
    namespaces.iter().map(term).collect()
}

pub trait Scope {
    const IS_NAMESPACED: bool;

    /// Of one namespace, or for `None` of all.
    fn api<K: Resource<DynamicType = (), Scope = Self>>(client: Client, of: Option<&str>)
    -> Api<K>;
}

impl Scope for NamespaceResourceScope {
    const IS_NAMESPACED: bool = true;

    fn api<K: Resource<DynamicType = (), Scope = Self>>(
        client: Client,
        of: Option<&str>,
    ) -> Api<K> {
        match of {
            Some(namespace) => Api::namespaced(client, namespace),
            None => Api::all(client),
        }
    }
}

impl Scope for ClusterResourceScope {
    const IS_NAMESPACED: bool = false;

    fn api<K: Resource<DynamicType = (), Scope = Self>>(client: Client, _: Option<&str>) -> Api<K> {
        Api::all(client)
    }
}
