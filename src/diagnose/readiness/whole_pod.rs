//! What keeps a pod from being Ready whatever its containers do: its node, and its gates.

use jiff::Timestamp;

use super::ReadinessCheck;
use crate::{
    api::{Confidence, Reason, Symptom},
    diagnose::{
        guides::NODE_ADVICE,
        pending::{Draft, words::list},
    },
    model::{NodeFacts, USUAL_BUDGET, after},
};

/// The Ready condition's reason, from the kubelet's status/generate.go.
const GATES_CLOSED: &str = "ReadinessGatesNotReady";

impl<'a> ReadinessCheck<'a> {
    fn node(&self) -> Option<&'a NodeFacts> {
        let view = self.view;
        view.cluster.node_named(view.pod.spec.node_name.as_ref()?)
    }

    /// Returns whether the node accounts for the pod, now or once it has been down for long enough.
    pub(super) fn lost_node(&mut self) -> bool {
        let pod = self.view.pod;
        let Some(node) = self.node().filter(|it| it.is_down) else {
            return false;
        };
        let has_run = pod
            .status
            .containers()
            .any(|it| it.state.waiting.is_none() || it.restart_count > 0);
        let is_silent = node.is_silent();
        if pod.belongs_to_node() {
            // A drain leaves these pods, and they are the ones that make a new node ready.
            if node.is_being_removed() {
                return true;
            } else if !is_silent && pod.containers_ready_since().is_none() {
                return false;
            }
        }
        // A pod that no kubelet has picked up is Pending, and has its finding.
        if pod.is_ready() || pod.status.containers().next().is_none() {
            return false;
        }
        let since = (node.ready.last_transition_time).or(pod.unready_since());
        let since = since.max(pod.created()).unwrap_or_default();
        let (symptom, patience) = match has_run {
            true => (Symptom::NotReady, self.policy.readiness_after),
            false => (Symptom::Pending, self.policy.pending_after),
        };
        let findings = &mut self.diagnosis.findings;
        findings.retain(|it| it.container.is_some() || it.claim.is_some());
        // One node may be rebooting. Most of a zone is not, and stays told while its nodes come back.
        let is_urgent = (self.view.cluster.zones).is_some_and(|it| it.has_failed(node))
            || (self.view.previous.iter())
                .any(|it| it.reason == Reason::NodeLost && it.since == Some(since));
        if !patience.is_zero() && !is_urgent && self.is_before(after(since, patience)) {
            return true;
        }
        let ready = &node.ready;
        let state = if is_silent {
            "has stopped reporting"
        } else {
            "is NotReady"
        };
        let why = [&ready.reason, &ready.message]
            .into_iter()
            .filter(|it| !it.is_empty());
        let why = String::from_iter(why.map(|it| format!(": {it}")));
        let summary = format!(
            "Its node {} {state} (Ready={}{why})",
            node.name, ready.status
        );
        let draft = Draft::new(Reason::NodeLost, summary, &["not ready"]);
        let mut finding = draft
            .about("Node", &node.name)
            .advise(NODE_ADVICE)
            .finish(self.policy);
        (finding.symptom, finding.since) = (Some(symptom), Some(since));
        self.diagnosis.findings.push(finding);
        true
    }

    /// For a pod that isn't Ready although its containers have been since `ready_since`.
    pub(super) fn held_back(&mut self, since: Timestamp, ready_since: Timestamp) {
        let pod = self.view.pod;
        // The kubelet of a node that has come back needs a moment to say so of its pods.
        let node_is_back = self.node().and_then(|it| it.ready.last_transition_time);
        let budget_ends = after(
            node_is_back.map_or(ready_since, |at| at.max(ready_since)),
            USUAL_BUDGET,
        );
        if self.overdue_since(budget_ends.max(since)).is_none() {
            return;
        }
        let gates = pod
            .spec
            .readiness_gates
            .iter()
            .map(|it| &*it.condition_type);
        let closed = Vec::from_iter(gates.filter(|gate| !pod.status.is_true(gate)));
        let name = pod.spec.node_name.as_deref().unwrap_or_default();
        let mut events = self.view.events.iter();
        let marked = events
            .rfind(|it| it.reason == "NodeNotReady" && it.last >= after(since, -USUAL_BUDGET));
        let draft = if !closed.is_empty() {
            let state = |gate: &&str| match pod.status.condition(gate) {
                Some(it) => format!("{gate} is {}: {} {}", it.status, it.reason, it.message),
                None => format!("no controller has set the condition {gate}"),
            };
            let summary = format!(
                "Its containers are ready, but it waits for the readiness gate {}",
                list(&closed)
            );
            // A load balancer's gate is named after a target group, which differs by cluster.
            let owners = Vec::from_iter(closed.iter().filter_map(|it| it.split('/').next()));
            Draft::new(Reason::ReadinessGatePending, summary, &owners)
                .quote_all(closed.iter().map(state))
        } else if let Some(event) = marked.filter(|_| self.node().is_none()) {
            if self.view.cluster.nodes.is_none() {
                (self.diagnosis.incomplete)
                    .push("nodes: a node's condition was not checked".to_owned());
            }
            Draft::new(
                Reason::NodeLost,
                format!("Its node {name} is not ready"),
                &["not ready"],
            )
            .about("Node", name)
            .quote(&event.message)
            .advise(NODE_ADVICE)
            .at_most(Confidence::Medium)
        } else if (pod.status.condition("Ready")).is_some_and(|it| it.reason == GATES_CLOSED)
            && !pod.spec.readiness_gates.is_empty()
        {
            // The last gate has just opened.
            return;
        } else {
            let summary = "Its containers are ready, but the pod is marked as not Ready";
            Draft::new(Reason::Unknown, summary, &["marked"])
                .advise("Check its node, whose trouble marks pods this way. If the node is well, delete the pod.")
                .at_most(Confidence::Low)
        };
        self.report(draft.finish(self.policy), None, since);
    }
}
