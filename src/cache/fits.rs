//! Why pods of one shape fit on no node. Trying a pod on every node is the costliest step of any
//! diagnosis, and a change to one node wakes all Pending pods at once.

use std::collections::HashMap;

use jiff::Timestamp;
use parking_lot::Mutex;

use crate::{
    api::Finding,
    model::{Pod, PodRequests, PodSpec},
};

/// The cause, and what could not be seen.
pub type Misfit = (Finding, Vec<String>);

/// Holds for a moment, and until a node changes. Free room may drift that long.
#[derive(Debug, Default)]
pub struct Misfits(Mutex<(i64, Known)>);

type Known = HashMap<(String, PodRequests), Vec<(PodSpec, Misfit)>>;

impl Misfits {
    pub(super) fn clear(&mut self) {
        self.0.get_mut().1 = HashMap::new();
    }

    /// `circumstances` is all else that `work_out` reads, besides the pod and the nodes.
    pub fn shared(
        &self,
        pod: &Pod,
        circumstances: String,
        now: Timestamp,
        work_out: impl FnOnce() -> Misfit,
    ) -> Misfit {
        let (second, known) = &mut *self.0.lock();
        if std::mem::replace(second, now.as_second()) != *second {
            *known = HashMap::new();
        }
        let alike = known
            .entry((circumstances, PodRequests::of(pod)))
            .or_default();
        if let Some((_, misfit)) = alike.iter().find(|it| is_placed_alike(&it.0, &pod.spec)) {
            return misfit.clone();
        }
        let misfit = work_out();
        // A DaemonSet's pods each name their node, and share nothing.
        alike.truncate(16);
        alike.insert(0, (pod.spec.clone(), misfit.clone()));
        misfit
    }
}

fn is_placed_alike(one: &PodSpec, other: &PodSpec) -> bool {
    one.node_selector == other.node_selector
        && one.affinity == other.affinity
        && one.tolerations == other.tolerations
        && one.topology_spread_constraints == other.topology_spread_constraints
        && one.resource_claims == other.resource_claims
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::{
        api::Reason,
        model::testing::{ago, pod},
    };

    #[test]
    fn only_pods_of_one_shape_share_a_calculation_and_not_for_long() {
        let is_worked_out = |misfits: &Misfits, spec: Value, verdict: &str, seconds_ago| {
            let mut is_worked_out = false;
            misfits.shared(
                &pod(json!({"spec": spec})),
                verdict.into(),
                ago(seconds_ago),
                || {
                    is_worked_out = true;
                    (
                        Finding::new(Reason::Unknown, String::new(), "", String::new()),
                        Vec::new(),
                    )
                },
            );
            is_worked_out
        };
        let asking = |cpu| json!({"containers": [{"resources": {"requests": {"cpu": cpu}}}]});
        let mut misfits = Misfits::default();
        assert!(is_worked_out(&misfits, asking("1"), "full", 9));
        assert!(!is_worked_out(&misfits, asking("1000m"), "full", 9));
        assert!(is_worked_out(&misfits, asking("2"), "full", 9));
        assert!(is_worked_out(&misfits, asking("1"), "tainted", 9));
        assert!(is_worked_out(&misfits, json!({}), "full", 9));
        assert!(is_worked_out(
            &misfits,
            json!({"nodeSelector": {"a": "b"}}),
            "full",
            9
        ));
        assert!(is_worked_out(&misfits, asking("1"), "full", 8));
        misfits.clear();
        assert!(is_worked_out(&misfits, asking("1"), "full", 8));
    }
}
