//! What a pod takes from its node, and what a node's pods take together.

use std::sync::Arc;

use jiff::Timestamp;

use super::{Amounts, PODS, Pod, Port, Role};

/// The same for every replica, unless each has claims of its own.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct PodRequests {
    pub requests: Amounts,
    pub host_ports: Vec<Port>,
    pub claims: Vec<String>,
    pub priority: i32,
    pub belongs_to_node: bool,
}

impl PodRequests {
    pub fn of(pod: &Pod) -> Self {
        let lasting = pod.containers().filter(|(role, ..)| *role != Role::Init);
        let ports = lasting.flat_map(|(_, container, _)| &container.ports);
        Self {
            requests: requests(pod),
            host_ports: ports.filter(|port| port.host_port > 0).cloned().collect(),
            claims: pod.claims().map(|(_, claim)| claim).collect(),
            priority: pod.spec.priority,
            belongs_to_node: pod.belongs_to_node(),
        }
    }
}

/// Follows `PodRequests` in k8s.io/component-helpers/resource.
fn requests(pod: &Pod) -> Amounts {
    let mut running = Amounts::default();
    let mut init_peak = Amounts::default();
    for (role, container, status) in pod.containers() {
        let mut own = Amounts::from(&container.resources.requests);
        if let Some(status) = status {
            let mut given = Amounts::from(&status.allocated_resources);
            given.merge(&Amounts::from(&status.resources.requests), i64::max);
            own = resized(pod, own, given);
        }
        if role == Role::Init {
            // It runs alongside the sidecars declared before it.
            own.merge(&running, i64::saturating_add);
            init_peak.merge(&own, i64::max);
        } else {
            running.merge(&own, i64::saturating_add);
        }
    }
    running.merge(&init_peak, i64::max);
    let whole_pod = resized(
        pod,
        Amounts::from(&pod.spec.resources.requests),
        Amounts::from(&pod.status.resources.requests),
    );
    // The status also totals the resources that have no pod-level request.
    for (resource, amount) in whole_pod.iter() {
        if pod.spec.resources.requests.get(resource).is_some() {
            running.set(resource, amount);
        }
    }
    running.merge(&Amounts::from(&pod.spec.overhead), i64::saturating_add);
    running.set(PODS, 1);
    running
}

/// Follows `determineContainerReqs` there: a resize that can never be made holds no room.
fn resized(pod: &Pod, mut asked: Amounts, given: Amounts) -> Amounts {
    if pod.status.is_resize_infeasible() && given != Amounts::default() {
        return given;
    }
    asked.merge(&given, i64::max);
    asked
}

impl Port {
    pub fn protocol(&self) -> &str {
        self.protocol.as_deref().unwrap_or("TCP")
    }

    pub fn clashes_with(&self, other: &Self) -> bool {
        let on_any_address =
            |port: &Self| matches!(port.host_ip.as_deref(), None | Some("" | "0.0.0.0"));
        self.host_port == other.host_port
            && self.protocol() == other.protocol()
            && (on_any_address(self) || on_any_address(other) || self.host_ip == other.host_ip)
    }
}

/// The pods on one node.
#[derive(Debug, Default)]
pub struct NodeRequested {
    pub requested: Amounts,
    /// The part of it that pods take which belong to the node, and so can't make way.
    pub fixed: Amounts,
    /// Only the pods that can be in another's way by more than their size: those that hold a host
    /// port or a claim, or are terminating.
    pub placed_pods: Vec<PlacedPod>,
}

#[derive(Debug)]
pub struct PlacedPod {
    pub namespace: Arc<str>,
    pub name: Arc<str>,
    pub pod_requests: Arc<PodRequests>,
    /// The end of its grace period, if it is terminating.
    pub due_to_end: Option<Timestamp>,
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::model::testing::pod;

    fn cpu(millis: u32) -> Value {
        json!({"name": "app", "resources": {"requests": {"cpu": format!("{millis}m")}}})
    }

    fn sidecar(millis: u32) -> Value {
        let mut container = cpu(millis);
        container["restartPolicy"] = "Always".into();
        container
    }

    #[test]
    fn requests_add_up_as_in_the_scheduler() {
        let whole_pod = json!({"requests": {"cpu": "2"}});
        for (spec, expected) in [
            (json!({"containers": [cpu(100), cpu(200)]}), 300),
            (
                json!({"initContainers": [cpu(500), cpu(400)], "containers": [cpu(100)]}),
                500,
            ),
            (
                json!({"initContainers": [sidecar(50), cpu(500)], "containers": [cpu(100)]}),
                550,
            ),
            (
                json!({"initContainers": [cpu(500), sidecar(50)], "containers": [cpu(100)]}),
                500,
            ),
            (
                json!({"initContainers": [sidecar(50)], "containers": [cpu(100)]}),
                150,
            ),
            (
                json!({"containers": [cpu(100)], "overhead": {"cpu": "25m"}}),
                125,
            ),
            (
                json!({"containers": [cpu(100)], "resources": whole_pod, "overhead": {"cpu": 1}}),
                3000,
            ),
        ] {
            let requests = requests(&pod(json!({"spec": spec})));
            assert_eq!(
                (requests.get("cpu"), requests.get(PODS)),
                (expected, 1),
                "{spec}"
            );
        }
    }

    #[test]
    fn a_resize_holds_room_unless_it_is_infeasible() {
        let pending = |reason| json!([{"type": "PodResizePending", "reason": reason}]);
        for (mut status, expected) in [
            (json!({"conditions": pending("Deferred")}), 64_000),
            (json!({"conditions": pending("Infeasible")}), 500),
            (json!({"resize": "Infeasible"}), 500),
        ] {
            status["containerStatuses"] = json!([cpu(500)]);
            let pod = pod(json!({"spec": {"containers": [cpu(64_000)]}, "status": status}));
            assert_eq!(requests(&pod).get("cpu"), expected, "{status}");
        }
    }

    #[test]
    fn a_shrinking_container_still_holds_what_it_was_given() {
        let status =
            json!({"containerStatuses": [{"name": "app", "allocatedResources": {"cpu": "1"}}]});
        let pod = pod(json!({"spec": {"containers": [cpu(100)]}, "status": status}));
        assert_eq!(requests(&pod).get("cpu"), 1000);
    }
}
