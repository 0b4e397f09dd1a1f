//! From a question to its answer, on a cluster or on a dump.

mod answer;
mod cluster;
mod dump;
mod given_logs;
mod kinds;
mod note;
mod pods;
mod question;
mod roots;
mod services;
pub mod wait;

pub use answer::{Answer, Overview};
pub use cluster::{Error, ask_cluster};
pub use dump::ask_dump;
pub use given_logs::GivenLog;
pub use question::{ObjectName, Question, namespace, suggestion};
