//! Nodes, and the pods whose diagnosis rests on them.

use super::{Cache, Change, Store, name_of};
use crate::model::{Node, NodeFacts};

impl Cache {
    fn update_node(&mut self, name: &str, facts: Option<NodeFacts>, changes: &mut Vec<Change>) {
        let was_and_is_down = self.nodes.update(name, facts, |node| node.is_down);
        match was_and_is_down[..] {
            [] => {}
            [was_down, is_down] if was_down == is_down => self.wake_pods_on(|_| false, changes),
            _ => self.wake_pods_on(|node| node == name, changes),
        }
    }

    /// Wakes the tracked pods that have no node, since any node may be the one they need, and those on
    /// a node that `is_affected`.
    fn wake_pods_on(&self, is_affected: impl Fn(&str) -> bool, changes: &mut Vec<Change>) {
        let affected = self.pods.all_tracked().filter(|(_, tracked)| {
            tracked
                .pod
                .spec
                .node_name
                .as_deref()
                .is_none_or(&is_affected)
        });
        changes.extend(affected.map(|(key, _)| Change::Pod(key.clone())));
    }
}

impl Store<Node> for Cache {
    fn apply(&mut self, node: Node, changes: &mut Vec<Change>) {
        let facts = NodeFacts::from(node);
        self.update_node(&facts.name.clone(), Some(facts), changes);
    }

    fn delete(&mut self, node: Node, changes: &mut Vec<Change>) {
        self.update_node(name_of(&node.metadata).1, None, changes);
    }

    fn prune(&mut self, exists: &dyn Fn(&str, &str) -> bool, changes: &mut Vec<Change>) {
        for gone in self.nodes.missing(exists) {
            self.update_node(&gone, None, changes);
        }
        if self.nodes.end_list() {
            self.wake_pods_on(|_| true, changes);
        }
    }
}
