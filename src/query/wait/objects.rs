//! The awaited workloads, their ReplicaSets and their pods: which watches that takes, and what
//! those have brought.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::{api::DynamicObject, runtime::watcher::Event};

use super::{
    status::{Observed, Status, controller_of, controller_status, pod_status},
    targets::{KINDS, Targets},
};
use crate::{
    api::{Operator, Selector},
    cache::ObjectKey,
    model::{Pod, RolloutProgress, after},
};

/// A selected Job or pod that had failed longer before the wait is an earlier deployment's.
const LEFTOVER_AGE: SignedDuration = SignedDuration::from_mins(2);

/// What one watch covers.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scope {
    pub namespace: Arc<str>,
    pub kind: &'static str,
    /// A label selector, which may be empty.
    pub labels: String,
    pub name: Option<Arc<str>>,
}

#[derive(Clone)]
enum Object {
    Pod(Box<Pod>),
    Controller(Box<RolloutProgress>),
}

impl Object {
    fn read(kind: &str, object: DynamicObject) -> serde_json::Result<Self> {
        let metadata = ObjectMeta {
            managed_fields: None,
            ..object.metadata
        };
        Ok(match kind {
            "Pod" => Self::Pod(Box::new(Pod {
                metadata,
                ..serde_json::from_value(object.data)?
            })),
            _ => Self::Controller(Box::new(RolloutProgress {
                metadata,
                ..serde_json::from_value(object.data)?
            })),
        })
    }

    fn metadata(&self) -> &ObjectMeta {
        match self {
            Self::Pod(pod) => &pod.metadata,
            Self::Controller(it) => &it.metadata,
        }
    }

    fn status(&self, kind: &str) -> Status {
        match self {
            Self::Pod(pod) => pod_status(pod),
            Self::Controller(it) => controller_status(kind, it),
        }
    }

    fn failed_at(&self) -> Option<Timestamp> {
        match self {
            Self::Pod(pod) => pod.ended_at().filter(|_| pod.status.phase == "Failed"),
            Self::Controller(it) => it.holds("Failed")?.last_transition_time,
        }
    }

    fn pod(&self) -> Option<&Pod> {
        match self {
            Self::Pod(pod) => Some(pod),
            Self::Controller(_) => None,
        }
    }

    fn controller(&self) -> Option<&RolloutProgress> {
        match self {
            Self::Pod(_) => None,
            Self::Controller(it) => Some(it),
        }
    }
}

#[derive(Default)]
struct Listed {
    by_name: BTreeMap<String, Object>,
    is_current: bool,
}

/// A namespace, and the label keys by which some of its workloads select their pods.
type Family<'a> = (&'a Arc<str>, Vec<&'a String>);

pub struct Objects {
    targets: Targets,
    began: Timestamp,
    /// Where the awaited workloads are found.
    own_scopes: BTreeSet<Scope>,
    listed: BTreeMap<Scope, Listed>,
    /// Awaited Jobs and pods that have ended, which a TTL may delete at once.
    ended: BTreeMap<ObjectKey, Object>,
    /// Selected ones that had failed before, and whether that has been told.
    leftovers: BTreeMap<ObjectKey, bool>,
}

impl Objects {
    pub fn new(targets: Targets, began: Timestamp) -> Self {
        let selected = targets.selector.iter().flat_map(|selector| {
            KINDS.map(|kind| Scope {
                namespace: targets.namespace.as_str().into(),
                kind,
                labels: as_text(selector),
                name: None,
            })
        });
        let named = targets.named.iter().map(|key| {
            let is_alike = |it: &&ObjectKey| (&it.namespace, it.kind) == (&key.namespace, key.kind);
            // There may be thousands of other pods.
            let is_narrow = key.is_pod() || targets.named.iter().filter(is_alike).count() == 1;
            Scope {
                namespace: Arc::clone(&key.namespace),
                kind: key.kind,
                labels: String::new(),
                name: is_narrow.then(|| Arc::clone(&key.name)),
            }
        });
        Self {
            own_scopes: selected.chain(named).collect(),
            targets,
            began,
            listed: BTreeMap::new(),
            ended: BTreeMap::new(),
            leftovers: BTreeMap::new(),
        }
    }

    /// The watches that are needed now. Those for pods follow from the workloads that have been found.
    pub fn scopes(&self) -> BTreeSet<Scope> {
        let mut scopes = self.own_scopes.clone();
        if scopes.iter().all(|it| self.is_current(it)) {
            let awaited = self.awaited();
            let below = scopes_below(&awaited).into_values();
            scopes.extend(below.flat_map(|(pods, sets)| sets.into_iter().chain([pods])));
        }
        scopes
    }

    pub fn is_current(&self, scope: &Scope) -> bool {
        self.listed.get(scope).is_some_and(|it| it.is_current)
    }

    /// Forgets what watches have brought that no longer run.
    pub fn retain(&mut self, is_running: impl Fn(&Scope) -> bool) {
        self.listed.retain(|scope, _| is_running(scope));
    }

    pub fn take(&mut self, scope: &Scope, event: Event<DynamicObject>) -> serde_json::Result<()> {
        let is_deleted = matches!(event, Event::Delete(_));
        let object = match event {
            Event::Init => {
                self.listed.insert(scope.clone(), Listed::default());
                return Ok(());
            }
            Event::InitDone => {
                self.listed.entry(scope.clone()).or_default().is_current = true;
                return Ok(());
            }
            Event::InitApply(it) | Event::Apply(it) | Event::Delete(it) => it,
        };
        let name = object.metadata.name.clone().unwrap_or_default();
        let key = ObjectKey::new(scope.kind, &scope.namespace, &name);
        let object = Object::read(scope.kind, object)?;
        if self.own_scopes.contains(scope) && self.is_asked_for(&key, &object) {
            self.note_ending(key, &object);
        }
        let by_name = &mut self.listed.entry(scope.clone()).or_default().by_name;
        match is_deleted {
            true => by_name.remove(&name),
            false => by_name.insert(name, object),
        };
        Ok(())
    }

    fn note_ending(&mut self, key: ObjectKey, object: &Object) {
        let is_old = |at| after(at, LEFTOVER_AGE) < self.began;
        if !self.targets.named.contains(&key) && object.failed_at().is_some_and(is_old) {
            self.leftovers.entry(key).or_default();
            return;
        }
        self.leftovers.remove(&key);
        let metadata = object.metadata();
        // Deleting a pod ends it too.
        let is_stopped = key.is_pod() && metadata.deletion_timestamp.is_some();
        if matches!(
            object.status(key.kind),
            Status::Complete | Status::Failed(_)
        ) && !is_stopped
        {
            self.ended.insert(key, object.clone());
        } else if (self.ended.get(&key)).is_some_and(|it| it.metadata().uid != metadata.uid) {
            self.ended.remove(&key);
        }
    }

    /// Each is returned once.
    pub fn new_leftovers(&mut self) -> Vec<ObjectKey> {
        let all = self.leftovers.iter_mut();
        let new =
            all.filter_map(|(key, was_told)| (!std::mem::replace(was_told, true)).then_some(key));
        new.cloned().collect()
    }

    /// The namespace and the selector, if that selects nothing.
    pub fn unmatched_selector(&self) -> Option<(String, String)> {
        let selector = self.targets.selector.as_ref()?;
        let mut awaited = self.awaited().into_iter();
        (!awaited.any(|(key, it)| it.is_some_and(|it| self.is_selected(&key, it))))
            .then(|| (self.targets.namespace.clone(), as_text(selector)))
    }

    fn is_asked_for(&self, key: &ObjectKey, object: &Object) -> bool {
        self.targets.named.contains(key) || self.is_selected(key, object)
    }

    fn is_selected(&self, key: &ObjectKey, object: &Object) -> bool {
        let metadata = object.metadata();
        // A pod is its controller's business, and a CronJob's runs are no part of a deployment.
        let is_own = controller_of(metadata).is_none_or(|it| !key.is_pod() && it.kind != "CronJob");
        self.targets.selector.as_ref().is_some_and(|selector| {
            let labels = metadata.labels.as_ref().map(Into::into).unwrap_or_default();
            is_own && *key.namespace == self.targets.namespace && selector.matches(&labels)
        })
    }

    fn awaited(&self) -> BTreeMap<ObjectKey, Option<&Object>> {
        let mut awaited =
            BTreeMap::from_iter(self.targets.named.iter().map(|it| (it.clone(), None)));
        for scope in &self.own_scopes {
            for (name, object) in self.listed.get(scope).iter().flat_map(|it| &it.by_name) {
                let key = ObjectKey::new(scope.kind, &scope.namespace, name);
                if object.metadata().deletion_timestamp.is_none()
                    && self.is_asked_for(&key, object)
                    && !self.leftovers.contains_key(&key)
                {
                    awaited.insert(key, Some(object));
                }
            }
        }
        awaited.extend(self.ended.iter().map(|(key, it)| (key.clone(), Some(it))));
        awaited
    }

    /// `None` until every watch has listed.
    pub fn observed(&self) -> Option<Vec<Observed<'_>>> {
        if !self.scopes().iter().all(|it| self.is_current(it)) {
            return None;
        }
        let awaited = self.awaited();
        let below = scopes_below(&awaited);
        let within = |scope: Option<&Scope>| {
            let listed = scope.and_then(|it| self.listed.get(it));
            listed.into_iter().flat_map(|it| it.by_name.values())
        };
        let observed = awaited.iter().map(|(key, object)| match *object {
            None => Observed::missing(key.clone()),
            Some(Object::Pod(pod)) => Observed::of_pod(key.clone(), pod),
            Some(Object::Controller(own)) => {
                let scopes = below.get(&family(key, own));
                let pods = within(scopes.map(|it| &it.0)).filter_map(Object::pod);
                let sets =
                    within(scopes.and_then(|it| it.1.as_ref())).filter_map(Object::controller);
                let (sets, pods) = (Vec::from_iter(sets), Vec::from_iter(pods));
                Observed::of_controller(key.clone(), own, &sets, &pods)
            }
        });
        Some(observed.collect())
    }
}

fn family<'a>(key: &'a ObjectKey, own: &'a RolloutProgress) -> Family<'a> {
    (
        &key.namespace,
        own.spec.selector.match_labels.keys().collect(),
    )
}

/// For each family one watch of pods, such as `app in (api,web)`, and for Deployments one of ReplicaSets.
fn scopes_below<'a>(
    awaited: &'a BTreeMap<ObjectKey, Option<&Object>>,
) -> BTreeMap<Family<'a>, (Scope, Option<Scope>)> {
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for (key, object) in awaited {
        if let Some(Object::Controller(own)) = object {
            families
                .entry(family(key, own))
                .or_default()
                .push((key.kind, own));
        }
    }
    let scopes = families.into_iter().map(|(family, members)| {
        let terms = family.1.iter().map(|&key| {
            let values = members
                .iter()
                .filter_map(|it| it.1.spec.selector.match_labels.get(key));
            let values = BTreeSet::from_iter(values.map(String::as_str));
            format!("{key} in ({})", Vec::from_iter(values).join(","))
        });
        let labels = Vec::from_iter(terms).join(",");
        let scope = |kind| Scope {
            namespace: Arc::clone(family.0),
            kind,
            labels: labels.clone(),
            name: None,
        };
        let has_sets = members.iter().any(|it| it.0 == "Deployment");
        let scopes = (scope("Pod"), has_sets.then(|| scope("ReplicaSet")));
        (family, scopes)
    });
    scopes.collect()
}

/// As the API server takes it.
fn as_text(selector: &Selector) -> String {
    let equal = (selector.match_labels.iter()).map(|(key, value)| format!("{key}={value}"));
    let others = selector.match_expressions.iter().map(|it| {
        let (key, values) = (&it.key, it.values.join(","));
        match it.operator {
            Operator::In if it.values.len() == 1 => format!("{key}={values}"),
            Operator::In => format!("{key} in ({values})"),
            Operator::NotIn => format!("{key} notin ({values})"),
            Operator::Exists => key.clone(),
            Operator::DoesNotExist => format!("!{key}"),
        }
    });
    Vec::from_iter(equal.chain(others)).join(",")
}
