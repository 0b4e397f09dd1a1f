//! Follows the receivers file, on every replica.

use std::{path::PathBuf, sync::Arc, time::Duration};

use anyhow::Result;
use prometheus::IntGauge;
use tokio::sync::watch;

use crate::source::receivers::Receivers;

/// The kubelet swaps a Secret's files through symbolic links, which a poll follows as it stands.
const INTERVAL: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct ReceiversFile {
    path: Option<PathBuf>,
    /// The last good one.
    pub current: watch::Sender<Arc<Receivers>>,
}

impl ReceiversFile {
    pub fn open(path: PathBuf) -> Result<Self> {
        let receivers = Receivers::read_if_present(&path)?.unwrap_or_default();
        Ok(Self {
            path: Some(path),
            current: watch::Sender::new(receivers.into()),
        })
    }

    pub fn get(&self) -> Arc<Receivers> {
        Arc::clone(&self.current.borrow())
    }

    /// Never returns.
    pub async fn follow(&self, refused: &IntGauge, on_change: impl Fn()) {
        let Some(path) = &self.path else {
            return std::future::pending().await;
        };
        let announce = || {
            let count = self.get().all.len();
            tracing::info!(file = %path.display(), count, "receivers in force");
        };
        announce();
        let mut last_trouble = None;
        loop {
            tokio::time::sleep(INTERVAL).await;
            let read = Receivers::read_if_present(path).map(Option::unwrap_or_default);
            let trouble = read.as_ref().err().map(|error| format!("{error:#}"));
            refused.set(trouble.is_some().into());
            if let Some(trouble) = trouble.as_ref().filter(|_| trouble != last_trouble) {
                tracing::error!("{trouble}; the last good one stays in force");
            }
            last_trouble = trouble;
            if let Some(receivers) = read.ok().filter(|it| *it != *self.get()) {
                self.current.send_replace(receivers.into());
                announce();
                on_change();
            }
        }
    }
}
