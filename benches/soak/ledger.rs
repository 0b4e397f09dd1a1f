//! What was caused, and what the operator was seen to say. Times are seconds since the start.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
    time::Instant,
};

use serde::Serialize;
use serde_json::Value;

pub fn now() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_secs_f64()
}

/// With the time of day, by which the operator logs.
pub fn say(what: &str) {
    let time = jiff::Timestamp::now().strftime("%T");
    println!("{time} {:>5.0} s  {what}", now());
}

#[derive(Default, Serialize)]
pub struct Ledger {
    /// By the workload's name, which no other has.
    pub episodes: BTreeMap<String, Episode>,
    pub healthy_rollouts: u32,
    pub outages: Vec<Outage>,
    pub messages: Vec<Message>,
    /// By the replica's name and the term's number.
    pub terms: BTreeMap<String, Term>,
    /// The workload, or else the Service, and the reason of each series that was ever scraped.
    pub findings: BTreeSet<(String, String)>,
    /// The time and the anonymous resident bytes of the replica that is never killed.
    pub memory: Vec<(f64, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Story {
    RecoversInPlace,
    MendedByRollout,
    FailedJob,
    Unschedulable,
    OneCrash,
}

/// One workload, from its start to its deletion.
#[derive(Serialize)]
pub struct Episode {
    pub namespace: String,
    pub story: Story,
    pub reason: &'static str,
    pub crashes: Vec<Span>,
    pub mended: Option<f64>,
}

/// Of a crash: from its order until the pod's status showed it.
#[derive(Clone, Copy, Serialize)]
pub struct Span {
    pub from: f64,
    pub to: f64,
}

impl Span {
    pub fn since(from: f64) -> Self {
        Self { from, to: now() }
    }

    pub fn overlaps(self, from: f64, to: f64) -> bool {
        self.from <= to && from <= self.to
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Fault {
    ApiRestart,
    Throttling,
    LeaderFrozen,
    LeaderKilled,
    ReceiverDown,
}

#[derive(Serialize)]
pub struct Outage {
    pub fault: Fault,
    pub span: Span,
}

#[derive(Serialize)]
pub struct Message {
    pub at: f64,
    /// It has the name of the namespace that it serves.
    pub receiver: String,
    pub body: Value,
}

impl Message {
    pub fn is_about(&self, workload: &str) -> bool {
        self.body["incident"]["root"]["name"] == workload
    }
}

/// One term of leadership.
#[derive(Serialize)]
pub struct Term {
    /// From its first scrape to its last.
    pub span: Span,
    /// By workload, at its last scrape.
    pub crashes: BTreeMap<String, usize>,
}

impl Term {
    /// From before the crash until so many seconds after it.
    pub fn leads_through(&self, crash: &Span, seconds: f64) -> bool {
        self.span.from < crash.from && crash.to + seconds < self.span.to
    }
}
