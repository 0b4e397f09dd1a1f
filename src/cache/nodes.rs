//! Nodes, and the pods whose diagnosis rests on them.

use super::{Cache, Change, Kind, cluster_scoped, replace};
use crate::model::{Node, NodeFacts};

impl Cache {
    fn update_node(&mut self, name: &str, facts: Option<NodeFacts>, changes: &mut Vec<Change>) {
        let was_and_is_down = replace(&mut self.nodes, name, facts, |node| node.is_down);
        if !was_and_is_down.is_empty() {
            self.misfits.clear();
        }
        match was_and_is_down[..] {
            [] => {}
            _ if !self.is_listed(Node::KIND) => {}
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
        changes.extend(affected.map(|(key, _)| Change::Object(key.clone())));
    }
}

impl Kind for Node {
    const KIND: &'static str = "Node";
    const IS_LISTED: bool = false;

    fn apply(self, cache: &mut Cache, changes: &mut Vec<Change>) {
        let mut facts = NodeFacts::from(self);
        // A message can count the seconds, and would wake pods at every heartbeat.
        let state = |it: &NodeFacts| (it.is_down, it.ready.last_transition_time);
        if let Some(old) = cache
            .nodes
            .get(&facts.name)
            .filter(|old| state(old) == state(&facts))
        {
            facts.ready.message.clone_from(&old.ready.message);
        }
        cache.update_node(&facts.name.clone(), Some(facts), changes);
    }

    fn names(cache: &Cache) -> impl Iterator<Item = (&str, &str)> {
        cluster_scoped(&cache.nodes)
    }

    fn remove(cache: &mut Cache, _: &str, name: &str, changes: &mut Vec<Change>) {
        cache.update_node(name, None, changes);
    }

    fn on_first_list(cache: &mut Cache, changes: &mut Vec<Change>) {
        cache.wake_pods_on(|_| true, changes);
    }
}
