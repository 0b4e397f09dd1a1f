//! An incident's parts as people read them, wherever that is.

use jiff::Timestamp;

use crate::{
    api::{Affected, Incident},
    diagnose::pending::words::{age, count, list_of},
};

impl Incident {
    /// `StatefulSet/postgres, and 4 workloads that depend on it (9 pods)`
    pub fn describe_reach(&self) -> String {
        let relation = match (&*self.root.kind, self.affected.len()) {
            ("Node", _) => "on it",
            ("Zone", _) => "in it",
            (_, 1) => "that depends on it",
            _ => "that depend on it",
        };
        let mut text = self.root.to_string();
        if !self.affected.is_empty() {
            text += &format!(
                ", and {} {relation}",
                count(self.affected.len(), "workload")
            );
        }
        text.extend((self.pods > 0).then(|| format!(" ({})", count(self.pods, "pod"))));
        text
    }

    /// `revision 14, 6m ago: limits.memory 512Mi -> 64Mi`
    pub fn describe_change(&self, now: Timestamp) -> Option<String> {
        let change = self.change.as_ref()?;
        let revision = change.revision.as_ref().map(|it| format!("revision {it}"));
        let ago = change
            .at
            .map(|at| format!("{} ago", age(now.duration_since(at))));
        let when = Vec::from_iter(revision.into_iter().chain(ago)).join(", ");
        let fields = change.describe_fields(self.container.as_deref());
        let separator = if when.is_empty() { "" } else { ": " };
        let note = change.note.as_ref().map(|it| format!(". {it}"));
        Some(format!(
            "{when}{separator}{fields}{}",
            note.unwrap_or_default()
        ))
    }

    /// `orders, billing (via Service/postgres); gateway (via orders)`, with `enough` names for each.
    pub fn describe_affected(&self, enough: usize) -> String {
        let through = |it: &'_ Affected| match &it.via[..] {
            [_, workload, ..] => Some(workload.rsplit('/').next()?.to_owned()),
            via => via.first().cloned(),
        };
        let home = (Some(&self.root.namespace).filter(|it| !it.is_empty()))
            .or(self.affected.first().map(|it| &it.object.namespace));
        let mut groups = Vec::<(_, Vec<_>)>::new();
        for affected in &self.affected {
            let (object, through) = (&affected.object, through(affected));
            let name = match Some(&object.namespace) == home {
                true => object.name.clone(),
                false => format!("{}/{}", object.namespace, object.name),
            };
            match groups.iter_mut().find(|it| it.0 == through) {
                Some((_, names)) => names.push(name),
                None => groups.push((through, vec![name])),
            }
        }
        let more = groups.len().saturating_sub(enough);
        let groups = groups.into_iter().take(enough).map(|(through, names)| {
            let names = match names.len() > enough + 1 {
                true => list_of(enough, names),
                false => names.join(", "),
            };
            names + &through.map(|it| format!(" (via {it})")).unwrap_or_default()
        });
        Vec::from_iter(groups.chain((more > 0).then(|| "and more".to_owned()))).join("; ")
    }
}
