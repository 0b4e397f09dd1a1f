//! What is sent, whatever its format, and how that can fail.

use jiff::SignedDuration;

use crate::api::Incident;

#[derive(Clone, Debug)]
pub struct Message {
    pub kind: MessageKind,
    /// Those that are over are `recovered`.
    pub incidents: Vec<Incident>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MessageKind {
    Firing,
    Resolved,
    /// Many that began a while ago, or many of those that have ended.
    Digest,
    /// What the cap on all messages held back.
    Storm,
    /// What the cap on one root's messages holds back.
    Flapping,
    /// For Alertmanager, which groups and repeats by itself.
    Alerts,
    Test,
}

#[derive(Clone, Debug, Default)]
pub struct Undelivered {
    /// It holds no part of the URL.
    pub why: String,
    pub retry_after: Option<SignedDuration>,
    /// Whether the receiver objects to this message, and may take others.
    pub is_rejected: bool,
}
