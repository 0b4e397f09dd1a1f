//! Pods whose last crash is too old to matter. A long-lived cluster is full of them, so they keep
//! only what stops that crash from being counted again.

use std::{collections::HashMap, sync::Arc};

use jiff::{SignedDuration, Timestamp};

use super::Table;
use crate::model::{RestartBaseline, after};

#[derive(Debug, Default)]
pub struct Compacted {
    pub baselines: Table<Arc<RestartBaseline>>,
    /// For how long a crash can give a finding; `None` for ever.
    pub usual_horizon: Option<SignedDuration>,
    /// The namespaces whose policies look further back.
    horizons: HashMap<Box<str>, SignedDuration>,
}

impl Compacted {
    pub fn set_horizon(&mut self, namespace: &str, horizon: SignedDuration) {
        if Some(horizon) == self.usual_horizon {
            self.horizons.remove(namespace);
        } else {
            self.horizons.insert(namespace.into(), horizon);
        }
    }

    pub fn is_over(&self, namespace: &str, past: &RestartBaseline) -> bool {
        let horizon = self.horizons.get(namespace).copied().or(self.usual_horizon);
        (past.calm_since.zip(horizon))
            .is_some_and(|(since, horizon)| after(since, horizon) <= Timestamp::now())
    }

    /// Whether the pod is compacted, although its policy now looks back as far as its last crash.
    pub fn is_wanted(&self, namespace: &str, name: &str) -> bool {
        let past = self.baselines.get(namespace, name);
        past.is_some_and(|past| !self.is_over(namespace, past))
    }
}
