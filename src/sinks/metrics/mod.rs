//! What /metrics serves: the findings, and the operator's own health.

mod board;
mod exposition;
mod health;
#[cfg(test)]
mod tests;

pub use board::{FindingStore, Trouble};
pub use health::Health;
use parking_lot::Mutex;
use prometheus::TextEncoder;

pub struct Metrics {
    pub board: Mutex<FindingStore>,
    pub health: Health,
}

impl Metrics {
    pub fn new() -> prometheus::Result<Self> {
        Ok(Self {
            board: Mutex::default(),
            health: Health::new()?,
        })
    }

    pub fn render(&self) -> prometheus::Result<String> {
        let mut text = exposition::render(&self.board.lock());
        TextEncoder::new().encode_utf8(&self.health.registry.gather(), &mut text)?;
        Ok(text)
    }
}
