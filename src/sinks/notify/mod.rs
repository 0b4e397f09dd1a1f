//! Notifications: one message to a receiver for each incident, and one when it is over.
//!
//! ```text
//! root causes ──► sight ──► plan ──► format ──► deliver ──► confirm ──► record
//! ```

mod caps;
mod deliver;
mod format;
mod message;
mod plan;
pub mod record;
mod sight;
#[cfg(test)]
mod tests;
mod text;
mod tracker;

pub use deliver::deliver;
pub use message::{Message, MessageKind};
pub use plan::{NotifyInputs, NotifyState};
pub use sight::{Causes, Sighting};
