//! When a description was made. It doesn't say, but an Event's age and a time that it states can be
//! of one and the same moment.

use jiff::{SignedDuration, Timestamp};

use super::{
    events::{Age, Event},
    outline::{Block, times},
    pod,
};
use crate::model::after;

const TIME_KEYS: [&str; 7] = [
    "Start Time",
    "Started",
    "Finished",
    "CreationTimestamp",
    "Completed At",
    "Last Schedule Time",
    "RenewTime",
];
/// The API server's default `--event-ttl`.
const EVENT_LIFE: SignedDuration = SignedDuration::from_hours(1);
/// The kubelet drops none of a pod's Events before it has sent so many.
const EVENT_BURST: u32 = 25;
/// Times and ages are both cut to whole seconds.
const ROUNDING: SignedDuration = SignedDuration::from_secs(2);
/// A container in a crash loop has a time of its own at least this often.
const LONGEST_BACK_OFF: SignedDuration = SignedDuration::from_mins(5);

#[derive(Clone, Copy)]
pub struct Clock {
    pub now: Timestamp,
    /// How much later it may be.
    pub slack: SignedDuration,
}

/// What one description tells of the time.
#[derive(Clone, Copy, Default)]
pub struct Bounds {
    /// It was made no sooner.
    earliest: Option<Timestamp>,
    /// And at most so much later, if that is known.
    slack: Option<SignedDuration>,
    /// For a running pod whose Events have all expired, when they will have.
    expired: Option<Timestamp>,
    has_ages: bool,
}

impl Bounds {
    pub fn of(kind: &str, object: Block<'_>, events: &[Event<'_>]) -> Self {
        let rows = object.below.iter().map(|it| &*it.text);
        let stated =
            rows.filter(|it| TIME_KEYS.contains(&it.split(':').next().unwrap_or_default()));
        let newest = (stated.chain(object.get("Conditions").table()))
            .flat_map(times)
            .max();
        let start = object
            .time("CreationTimestamp")
            .or(object.time("Start Time"));
        let since_start = |age: Age| Some(after(start?, age.least));
        // A resumed Job and a static pod can have a later start than their Events.
        let has_restarted = object.str("Controlled By").starts_with("Node/")
            || events.iter().any(|it| it.reason == "Resumed");
        let is_after_start = |it: &&Event<'_>| {
            !has_restarted && (kind != "Pod" || it.reason == "Scheduled" || it.from == "kubelet")
        };
        let ages = events.iter().filter(is_after_start).map(|it| it.first);
        let deleted = super::terminating_for(object).flatten();
        let by_age = ages.chain([deleted]).flatten().filter_map(since_start);
        let mut bounds = Self {
            earliest: by_age.max().max(newest),
            has_ages: !events.is_empty() || deleted.is_some(),
            ..Self::default()
        };
        let mut conditions = object.get("Conditions").table();
        if kind == "Pod" {
            bounds.narrow(object, events);
            let has_no_events = object.has("Events") && object.get("Events").below.is_empty();
            if has_no_events && !pod::has_ended(object) {
                bounds.expired = newest.map(|it| after(it, EVENT_LIFE));
            }
        } else if object.get("Lease").time("RenewTime").is_some()
            && conditions.any(|it| it.split_whitespace().take(2).eq(["Ready", "True"]))
        {
            // A kubelet renews its Lease every ten seconds.
            bounds.slack = Some(SignedDuration::from_secs(10));
        }
        bounds
    }

    /// By the Events of a pod's scheduling, and of its containers' latest starts.
    fn narrow(&mut self, pod: Block<'_>, events: &[Event<'_>]) {
        let scheduled = events.iter().find(|it| it.reason == "Scheduled");
        let scheduled = scheduled.and_then(|it| it.first);
        self.slack = (scheduled.filter(|_| pod.time("Start Time").is_some()))
            .map(|it| it.rounding + ROUNDING);
        let of_kubelet = events.iter().filter(|it| it.from == "kubelet");
        let sent = of_kubelet.fold(0, |sum, it| it.count.saturating_add(sum));
        for container in pod::containers(pod) {
            let is_its =
                |it: &&Event<'_>| it.reason == "Started" && it.container == Some(container.key());
            let started = ["State", "Last State"].map(|it| container.get(it).time("Started"));
            let Some(((event, started), earliest)) = (events.iter().rfind(is_its))
                .zip(started.into_iter().max().flatten())
                .zip(self.earliest)
            else {
                continue;
            };
            let Some(age) = event.last else { continue };
            let now = after(started, age.least);
            // The kubelet drops Events, so the last one may be of an earlier start.
            let runs = container
                .number("Restart Count")
                .map(|it| i64::from(it) + 1);
            let is_of_this_start = match self.slack {
                Some(slack) => now <= after(earliest, slack),
                None => runs == Some(event.count.into()) || sent < EVENT_BURST,
            };
            if is_of_this_start && self.slack.is_none_or(|it| age.rounding < it) {
                self.earliest = Some(now.max(earliest));
                self.slack = Some(age.rounding + ROUNDING);
            }
        }
    }

    /// Whether it is known to be much older than the newest.
    pub fn is_outdated(self, shared_now: Timestamp) -> bool {
        let Clock { now, slack } = self.clock(shared_now);
        after(now, slack + LONGEST_BACK_OFF) < shared_now
    }

    /// Its own where it has one: descriptions are made one after another.
    pub fn clock(self, shared_now: Timestamp) -> Clock {
        let (now, slack) =
            (self.earliest.zip(self.slack)).unwrap_or((shared_now, LONGEST_BACK_OFF));
        Clock { now, slack }
    }
}

/// The time of all descriptions together. `dumped` is that of the objects beside them. `None` where
/// they have ages, and no time to count them from.
pub fn shared_now(all: &[Bounds], dumped: Timestamp) -> Option<Timestamp> {
    let is_known = dumped > Timestamp::UNIX_EPOCH || all.iter().any(|it| it.slack.is_some());
    let times = (all.iter()).flat_map(|it| [it.earliest, it.expired.filter(|_| !is_known)]);
    let now = times.flatten().fold(dumped, Ord::max);
    (now > Timestamp::UNIX_EPOCH || !all.iter().any(|it| it.has_ages)).then_some(now)
}
