//! The state of every watch, and what follows from it for working and for /readyz.

use prometheus::IntGaugeVec;
use tokio::sync::watch;

use crate::source::watch::WatchState;

#[derive(Debug)]
struct WatchHealth {
    resource: String,
    /// Without another, diagnoses are only shallower, or reports aren't kept.
    is_essential: bool,
    state: WatchState,
}

impl WatchHealth {
    fn is_ready(&self) -> bool {
        match self.state {
            WatchState::Synced => true,
            WatchState::Forbidden(_) | WatchState::NotServed(_) => !self.is_essential,
            WatchState::Listing | WatchState::Failing(_) => false,
        }
    }
}

pub struct Readiness {
    entries: watch::Sender<Vec<WatchHealth>>,
    synced: IntGaugeVec,
}

impl Readiness {
    pub fn new(synced: IntGaugeVec) -> Self {
        Self {
            entries: watch::Sender::default(),
            synced,
        }
    }

    /// Returns the id by which the watch reports its state.
    pub fn add(&self, resource: String, is_essential: bool) -> usize {
        self.synced.with_label_values(&[&resource]).set(0);
        self.entries.send_modify(|all| {
            all.push(WatchHealth {
                resource,
                is_essential,
                state: WatchState::Listing,
            })
        });
        self.entries.borrow().len() - 1
    }

    /// Logs each trouble once, and once more when it is over. Returns whether the state is news.
    pub fn set(&self, id: usize, state: WatchState) -> bool {
        self.entries.send_if_modified(|all| {
            let Some(entry) = all.get_mut(id).filter(|entry| entry.state != state) else {
                return false;
            };
            match (state.trouble(), entry.is_essential) {
                (Some(trouble), true) => tracing::error!("{trouble}"),
                (Some(trouble), false) => tracing::warn!("{trouble}"),
                (None, _) if entry.state.trouble().is_some() => {
                    tracing::info!("watching {} again", entry.resource);
                }
                (None, _) => {}
            }
            entry.state = state;
            let resource = entry.resource.clone();
            let mut of_resource = all.iter().filter(|entry| entry.resource == resource);
            let synced = of_resource.all(|entry| entry.state == WatchState::Synced);
            self.synced
                .with_label_values(&[&resource])
                .set(synced.into());
            true
        })
    }

    /// Why the operator isn't ready; empty when it is.
    pub fn obstacles(&self) -> Vec<String> {
        let entries = self.entries.borrow();
        let describe = |entry: &WatchHealth| match entry.state.trouble() {
            Some(trouble) => trouble.to_owned(),
            None => format!("still listing {}", entry.resource),
        };
        entries
            .iter()
            .filter(|entry| !entry.is_ready())
            .map(describe)
            .collect()
    }

    /// Whether its changes arrive, from some namespace at least.
    pub fn is_synced(&self, resource: &str) -> bool {
        (self.entries.borrow().iter())
            .any(|entry| entry.resource == resource && entry.state == WatchState::Synced)
    }

    /// Whether the resource can't be had at all, as opposed to not just now.
    pub fn is_unavailable(&self, resource: &str) -> bool {
        let entries = self.entries.borrow();
        entries
            .iter()
            .filter(|entry| entry.resource == resource)
            .all(|entry| {
                matches!(
                    entry.state,
                    WatchState::Forbidden(_) | WatchState::NotServed(_)
                )
            })
    }

    /// A missing CRD keeps the operator unready, but not from working: it proves that there are no
    /// policies, where a missing permission only hides them.
    pub async fn until_able_to_work(&self) {
        let is_settled = |entry: &WatchHealth| {
            entry.is_ready() || matches!(entry.state, WatchState::NotServed(_))
        };
        let _ = self
            .entries
            .subscribe()
            .wait_for(|all| all.iter().all(is_settled))
            .await;
    }
}
