//! What /metrics serves: the findings, the crashes, and the operator's own health.

mod crashes;
mod health;
mod roots;
#[cfg(test)]
mod tests;
mod workloads;

use std::sync::Arc;

pub use crashes::CrashTotals;
pub use health::Health;
use parking_lot::{Mutex, RwLock};
use prometheus::TextEncoder;
use workloads::WorkloadCollector;

use crate::findings::FindingStore;

pub struct Metrics {
    pub crashes: Arc<Mutex<CrashTotals>>,
    pub health: Health,
}

impl Metrics {
    pub fn new(findings: &Arc<RwLock<FindingStore>>) -> prometheus::Result<Self> {
        let (crashes, health) = (Arc::default(), Health::new()?);
        let collector = WorkloadCollector::new(findings, &crashes)?;
        health.registry.register(Box::new(collector))?;
        Ok(Self { crashes, health })
    }

    pub fn render(&self) -> prometheus::Result<String> {
        TextEncoder::new().encode_to_string(&self.health.registry.gather())
    }
}
