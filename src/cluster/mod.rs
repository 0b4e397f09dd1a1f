//! Reading: watches, the index, logs, and one pod's evidence gathered from them.

mod connect;
pub mod dump;
mod gather;
pub mod index;
mod log_read;
pub mod retry;
pub mod snapshot;
pub mod survey;
pub mod trouble;
pub mod watch;
pub mod workload;

pub use connect::{connect, find_cluster};
pub use log_read::{Log, read_instance, read_log};
