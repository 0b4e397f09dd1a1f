//! Services, and the pods that each selects.
//!
//! Pods that a Service can't tell apart are counted as one group. A pod that joins or leaves a
//! group costs one look-up. A group that begins or ends is matched against its namespace's
//! Services, and wakes only those that look wrong.

use std::{collections::HashMap, net::IpAddr, sync::Arc};

use jiff::Timestamp;

use super::{
    Cache, Change, ControllerRecord, Interner, Kind, Name, ObjectKey, Pods, Table, name_of,
};
use crate::{
    api::Labels,
    model::{
        Address, Autoscaler, Pod, PodPorts, ScaledObject, Service, ServiceFacts, ServicePort,
        TargetPort, workload::Origin,
    },
};

/// Pods that haven't finished, and are alike to a Service.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PodGroup {
    pub labels: Labels,
    pub origin: Arc<Origin>,
    pub ports: Arc<PodPorts>,
}

#[derive(Debug)]
struct Members {
    count: u32,
    first_seen: Timestamp,
}

#[derive(Debug)]
pub struct ServiceRecord {
    pub facts: ServiceFacts,
    /// The ports of the groups that it selects, and how many groups have each.
    selected: Vec<(Arc<PodPorts>, u32)>,
    /// When it was first seen or edited, or its pods' ports last changed.
    pub changed_at: Timestamp,
}

#[derive(Debug, Default)]
pub struct Services {
    pub records: Table<ServiceRecord>,
    groups: HashMap<Arc<str>, HashMap<PodGroup, Members>>,
    /// By cluster IP.
    pub by_address: HashMap<IpAddr, Name>,
    /// Those in each pod's variables. Only a snapshot has them for healthy pods.
    pub addresses: Table<Arc<Vec<Address>>>,
    alike_addresses: Interner<Vec<Address>>,
}

impl PodGroup {
    fn of(pods: &Pods, namespace: &str, name: &str) -> Option<Self> {
        let pod = pods.records.get(namespace, name)?;
        pod.pod_requests.is_some().then(|| Self {
            labels: pod.labels.clone(),
            origin: Arc::clone(&pod.origin),
            ports: Arc::clone(&pod.ports),
        })
    }

    /// A Job's pods come and go, and are never what a Service was meant to select.
    pub fn is_lasting(&self) -> bool {
        (self.origin.link.as_ref()).is_none_or(|link| &*link.kind != "Job")
    }
}

impl ServiceRecord {
    pub fn selected(&self) -> impl Iterator<Item = &PodPorts> {
        self.selected.iter().map(|(ports, _)| &**ports)
    }

    pub fn selects_nothing(&self) -> bool {
        self.facts.has_selector() && self.selected.is_empty()
    }

    /// Whether the port leads to none that the pods declare.
    pub fn is_odd(&self, port: &ServicePort) -> bool {
        let declared = || self.selected().flat_map(PodPorts::declared);
        !declared().any(|it| port.leads_to(it))
            && (matches!(port.target, TargetPort::Name(_)) || declared().next().is_some())
    }

    /// Whether it is worth a diagnosis.
    pub fn looks_wrong(&self) -> bool {
        self.selects_nothing()
            || !self.selected.is_empty() && self.facts.ports.iter().any(|it| self.is_odd(it))
    }

    fn select(&mut self, ports: &Arc<PodPorts>, now: Timestamp) {
        if let Some((_, groups)) = self.selected.iter_mut().find(|it| it.0 == *ports) {
            *groups += 1;
            return;
        }
        self.touch_unless_it_has(ports, now);
        self.selected.reserve_exact(1);
        self.selected.push((Arc::clone(ports), 1));
    }

    fn deselect(&mut self, ports: &Arc<PodPorts>, now: Timestamp) {
        self.selected.retain_mut(|(known, groups)| {
            *groups -= u32::from(known == ports);
            *groups > 0
        });
        self.touch_unless_it_has(ports, now);
    }

    /// A replica that only starts, stops or gets ready doesn't restart the clock.
    fn touch_unless_it_has(&mut self, ports: &PodPorts, now: Timestamp) {
        if !self.selected().any(|it| it.containers == ports.containers) {
            self.changed_at = now;
        }
    }
}

impl Services {
    pub(super) fn note_addresses(&mut self, pod: &Pod) {
        let addresses = Vec::from_iter(pod.addresses());
        if !addresses.is_empty() {
            let shared = self.alike_addresses.share(addresses);
            self.addresses.insert(pod.namespace(), pod.name(), shared);
        }
    }

    fn take(&mut self, namespace: &str, name: &str) -> Option<ServiceRecord> {
        let old = self.records.remove(namespace, name)?;
        for address in &old.facts.addresses {
            // A relist can bring its new owner first.
            if (self.by_address.get(address)).is_some_and(|it| *it == Name::new(namespace, name)) {
                self.by_address.remove(address);
            }
        }
        Some(old)
    }

    /// Each with the time since which it has had a pod.
    pub fn groups(&self, namespace: &str) -> impl Iterator<Item = (&PodGroup, Timestamp)> {
        let groups = self.groups.get(namespace).into_iter().flatten();
        groups.map(|(group, members)| (group, members.first_seen))
    }

    /// Returns whether the group has begun.
    fn join(&mut self, namespace: &str, group: &PodGroup, now: Timestamp) -> bool {
        let groups = self.groups.entry(namespace.into()).or_default();
        let members = groups.entry(group.clone()).or_insert(Members {
            count: 0,
            first_seen: now,
        });
        members.count += 1;
        members.count == 1
    }

    /// Returns whether the group has ended.
    fn leave(&mut self, namespace: &str, group: &PodGroup) -> bool {
        let Some(groups) = self.groups.get_mut(namespace) else {
            return false;
        };
        if let Some(members) = groups.get_mut(group).filter(|it| it.count > 1) {
            members.count -= 1;
            return false;
        }
        groups.remove(group);
        if groups.is_empty() {
            self.groups.remove(namespace);
        }
        true
    }
}

impl Cache {
    /// Makes a change to one pod, and tells the Services.
    pub(super) fn change_pod(
        &mut self,
        (namespace, name): (&str, &str),
        changes: &mut Vec<Change>,
        change: impl FnOnce(&mut Pods, &mut Vec<Change>),
    ) {
        let old = PodGroup::of(&self.pods, namespace, name);
        change(&mut self.pods, changes);
        let new = PodGroup::of(&self.pods, namespace, name);
        if old == new {
            return;
        }
        let (now, is_listed) = (Timestamp::now(), self.has_pods_and_services());
        let begun = new.filter(|group| self.services.join(namespace, group, now));
        let ended = old.filter(|group| self.services.leave(namespace, group));
        if begun.is_none() && ended.is_none() {
            return;
        }
        let may_be_near = begun.iter().chain(&ended).any(PodGroup::is_lasting);
        for (name, service) in self.services.records.in_namespace_mut(namespace) {
            let gained = begun
                .as_ref()
                .filter(|it| service.facts.selects(&it.labels));
            let lost = ended
                .as_ref()
                .filter(|it| service.facts.selects(&it.labels));
            let mut wakes = may_be_near && service.selects_nothing();
            if gained.is_some() || lost.is_some() {
                wakes = service.looks_wrong();
                gained.inspect(|it| service.select(&it.ports, now));
                lost.inspect(|it| service.deselect(&it.ports, now));
                wakes |= service.looks_wrong();
            }
            changes.extend((wakes && is_listed).then(|| wake(namespace, name)));
        }
    }

    /// Before a controller's record is replaced: wakes the Services that only its template excuses.
    pub(super) fn change_template(
        &self,
        key: &ObjectKey,
        new: Option<&ControllerRecord>,
        changes: &mut Vec<Change>,
    ) {
        let namespace = &*key.namespace;
        let both = [self.controller(key.kind, namespace, &key.name), new];
        let [old, new] = both.map(|it| it.map(|it| (&it.pod_labels, it.desired == Some(0))));
        if old != new && self.has_pods_and_services() {
            let services = self.services.records.in_namespace(namespace);
            let waiting = services.filter(|(_, it)| {
                it.selects_nothing() && old.iter().chain(&new).any(|side| it.facts.selects(side.0))
            });
            changes.extend(waiting.map(|(name, _)| wake(namespace, name)));
        }
    }

    /// One Service can excuse another, by serving the same pods.
    fn wake_doubtful_services(&self, namespace: &str, changes: &mut Vec<Change>) {
        if self.has_pods_and_services() {
            let services = self.services.records.in_namespace(namespace);
            let doubtful = services.filter(|(_, service)| service.looks_wrong());
            changes.extend(doubtful.map(|(name, _)| wake(namespace, name)));
        }
    }

    /// Until then every Service looks wrong. A leader begins by queueing those that still do.
    fn has_pods_and_services(&self) -> bool {
        self.is_listed(Pod::KIND) && self.is_listed(Service::KIND)
    }

    /// The controllers whose pods the Service would select, with their kinds.
    pub fn templates_of<'a>(
        &'a self,
        namespace: &'a str,
        service: &'a ServiceFacts,
    ) -> impl Iterator<Item = (&'static str, &'a ControllerRecord)> {
        let all = self.controllers.iter().flat_map(move |(kind, table)| {
            table.in_namespace(namespace).map(|(_, it)| (*kind, it))
        });
        all.filter(|(_, controller)| service.selects(&controller.pod_labels))
    }
}

fn wake(namespace: &str, name: &str) -> Change {
    Change::Object(ObjectKey::new(Service::KIND, namespace, name))
}

impl Kind for Service {
    const KIND: &'static str = "Service";

    fn apply(self, cache: &mut Cache, changes: &mut Vec<Change>) {
        let (namespace, name) = name_of(&self.metadata);
        let key = ObjectKey::new(Self::KIND, namespace, name);
        let (facts, now) = (ServiceFacts::from(self), Timestamp::now());
        let old = cache.services.records.get(&key.namespace, &key.name);
        if old.is_some_and(|old| old.facts == facts) {
            return;
        }
        let mut record = ServiceRecord {
            facts,
            selected: Vec::new(),
            changed_at: now,
        };
        for (group, _) in cache.services.groups(&key.namespace) {
            if record.facts.selects(&group.labels) {
                record.select(&group.ports, now);
            }
        }
        let old = cache.services.take(&key.namespace, &key.name);
        let owner = || Name::new(&key.namespace, &key.name);
        (cache.services.by_address).extend(record.facts.addresses.iter().map(|it| (*it, owner())));
        (cache.services.records).insert(&key.namespace, &key.name, record);
        cache.wake_doubtful_services(&key.namespace, changes);
        if old.is_some_and(|old| old.looks_wrong()) {
            changes.push(Change::Object(key));
        }
    }

    fn names(cache: &Cache) -> impl Iterator<Item = (&str, &str)> {
        cache.services.records.names()
    }

    fn remove(cache: &mut Cache, namespace: &str, name: &str, changes: &mut Vec<Change>) {
        let old = cache.services.take(namespace, name);
        changes.extend((old.filter(ServiceRecord::looks_wrong)).map(|_| wake(namespace, name)));
        cache.wake_doubtful_services(namespace, changes);
    }

    /// The permission to list them may come long after the start.
    fn on_first_list(cache: &mut Cache, changes: &mut Vec<Change>) {
        let doubtful = cache.services.records.iter();
        let doubtful = doubtful.filter(|(.., service)| service.looks_wrong());
        changes.extend(doubtful.map(|(namespace, name, _)| wake(namespace, name)));
    }
}

impl Kind for Autoscaler {
    const KIND: &'static str = "HorizontalPodAutoscaler";
}

impl Kind for ScaledObject {
    const KIND: &'static str = "ScaledObject";
}
