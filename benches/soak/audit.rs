//! Holds the ledger against the reports, counters, Events and messages, and prints the figures.

use std::collections::{BTreeMap, BTreeSet};

use parking_lot::Mutex;
use serde_json::Value;

use crate::{
    api,
    harness::text,
    ledger::{Episode, Fault, Ledger, Message, Span, Story},
    within,
};

/// A failed write is repeated after two minutes at most.
const LAST_WRITES: f64 = 150.0;
/// A leader has this many seconds to count a crash.
const TO_COUNT: f64 = 20.0;
/// And this many where its watch or its log reads fail.
const TO_COUNT_IN_AN_OUTAGE: f64 = 120.0;
/// From a message to its record, on a busy machine.
const IN_FLIGHT: f64 = 2.0;
const MAX_GROWTH: f64 = 2e6;

struct Audit<'a> {
    ledger: &'a Ledger,
    breaches: Vec<String>,
}

/// Returns the breaches.
pub fn audit(ledger: &Mutex<Ledger>) -> Vec<String> {
    let mut reports = Vec::new();
    within(LAST_WRITES, || {
        reports = of_the_soak("/apis/crashlens.dev/v1alpha1/crashreports");
        let episodes = &ledger.lock().episodes;
        (episodes.iter()).all(|(name, it)| reported(&reports, name, None) >= it.crashes.len())
    });
    let ours = "fieldSelector=reportingController%3Dcrashlens.dev/operator";
    let events = of_the_soak(&format!("/apis/events.k8s.io/v1/events?{ours}"));
    let mut audit = Audit {
        ledger: &ledger.lock(),
        breaches: Vec::new(),
    };
    audit.causes();
    audit.reports(&reports);
    audit.counters();
    audit.events(&events);
    audit.messages();
    audit.findings(&reports, &events);
    audit.memory();
    audit.breaches
}

fn of_the_soak(path: &str) -> Vec<Value> {
    let mut objects = api::list(path);
    objects.retain(|it| text(&it["metadata"]["namespace"]).starts_with("soak-"));
    objects
}

fn reported(reports: &[Value], workload: &str, reason: Option<&str>) -> usize {
    let statuses = reports.iter().map(|it| &it["status"]);
    statuses
        .filter(|it| it["workload"]["name"] == workload)
        .filter(|it| reason.is_none_or(|reason| it["finding"]["reason"] == reason))
        .map(|it| it["count"].as_u64().unwrap() as usize)
        .sum()
}

/// A pod's name starts with its workload's.
fn workload_of(event: &Value) -> &str {
    text(&event["regarding"]["name"]).split('-').next().unwrap()
}

fn tally<T: Ord>(all: impl Iterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    all.for_each(|it| *counts.entry(it).or_default() += 1);
    counts
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}

impl<'a> Audit<'a> {
    fn require(&mut self, holds: bool, breach: String) {
        self.breaches.extend((!holds).then_some(breach));
    }

    fn had(&self, faults: &[Fault], during: impl Fn(Span) -> bool) -> bool {
        (self.ledger.outages.iter()).any(|it| faults.contains(&it.fault) && during(it.span))
    }

    /// Of the API server.
    fn is_in_an_outage(&self, crash: &Span) -> bool {
        self.had(&[Fault::ApiRestart, Fault::Throttling], |it| {
            it.overlaps(crash.from, crash.to + TO_COUNT)
        })
    }

    fn causes(&self) {
        let Ledger {
            episodes,
            outages,
            terms,
            healthy_rollouts,
            ..
        } = self.ledger;
        println!("Faults     {:?}", tally(outages.iter().map(|it| it.fault)));
        println!("Leaders    {} terms", terms.len());
        println!(
            "Failing    {:?}",
            tally(episodes.values().map(|it| it.story))
        );
        println!("Healthy    {healthy_rollouts} rollouts, and as many Jobs");
    }

    fn reports(&mut self, reports: &[Value]) {
        let (mut caused, mut counted, mut unknown) = (0, 0, 0);
        for (name, episode) in &self.ledger.episodes {
            let (crashes, count) = (episode.crashes.len(), reported(reports, name, None));
            let breach = format!("{name} crashed {crashes} times, and its reports count {count}");
            self.require(count == crashes, breach);
            // A log that nobody could read in time leaves the cause unknown, which is no wrong answer.
            let may_be_unread = episode.crashes.iter().filter(|crash| {
                let mut terms = self.ledger.terms.values();
                self.is_in_an_outage(crash) || !terms.any(|it| it.leads_through(crash, TO_COUNT))
            });
            let unread = reported(reports, name, Some("Unknown"));
            let breach = format!("{unread} crashes of {name} are Unknown, though all was well");
            self.require(unread <= may_be_unread.count(), breach);
            (caused, counted, unknown) = (caused + crashes, counted + count, unknown + unread);
        }
        println!("Reports    {counted} of {caused} crashes, {unknown} of them as Unknown");
    }

    /// Counters belong to one term, and leave out what happens between two.
    fn counters(&mut self) {
        let (mut all_owed, mut all_counted) = (0, 0);
        for (name, episode) in &self.ledger.episodes {
            let mut counted = 0;
            for (leader, term) in &self.ledger.terms {
                let is_owed = |crash: &&Span| match self.is_in_an_outage(crash) {
                    true => term.leads_through(crash, TO_COUNT_IN_AN_OUTAGE),
                    false => term.leads_through(crash, TO_COUNT),
                };
                let owed = episode.crashes.iter().filter(is_owed).count();
                let count = term.crashes.get(name).copied().unwrap_or(0);
                let breach = format!("{leader} counted {count} of its {owed} crashes of {name}");
                self.require(count >= owed, breach);
                (counted, all_owed) = (counted + count, all_owed + owed);
            }
            let crashes = episode.crashes.len();
            let breach = format!("{name} crashed {crashes} times, and the counters have {counted}");
            self.require(counted <= crashes, breach);
            all_counted += counted;
        }
        self.require(
            all_owed > 0,
            "no leader lasted long enough to owe a count".to_owned(),
        );
        println!("Counters   {all_counted} crashes; {all_owed} were well within one term");
    }

    fn events(&mut self, events: &[Value]) {
        let series =
            (events.iter()).map(|it| (text(&it["regarding"]["name"]), text(&it["reason"])));
        for ((object, reason), count) in tally(series) {
            self.require(count == 1, format!("{object} has {count} {reason} Events"));
        }
        // A single crash can have recovered before anyone leads.
        let episodes = self.ledger.episodes.iter();
        for (name, episode) in episodes.filter(|it| it.1.story != Story::OneCrash) {
            let is_its = |it: &Value| workload_of(it) == name && it["reason"] == episode.reason;
            self.require(events.iter().any(is_its), format!("{name} has no Event"));
        }
        println!("Events     {}", events.len());
    }

    /// Whether its leader was stopped, or lost the API server, as it sent it.
    fn was_cut_short(&self, message: &Message) -> bool {
        let faults = [Fault::LeaderKilled, Fault::LeaderFrozen, Fault::ApiRestart];
        self.had(&faults, |it| (message.at - it.from).abs() < IN_FLIGHT)
    }

    /// Without the repeats that are allowed.
    fn told(&self, workload: &str) -> Vec<&'a Message> {
        let mut told = Vec::from_iter(
            self.ledger
                .messages
                .iter()
                .filter(|it| it.is_about(workload)),
        );
        told.dedup_by(|repeat, first| {
            repeat.body["status"] == first.body["status"]
                && repeat.body["incident"]["id"] == first.body["incident"]["id"]
                && self.was_cut_short(first)
        });
        told
    }

    fn messages(&mut self) {
        let Ledger {
            episodes, messages, ..
        } = self.ledger;
        let (mut expected, mut delays) = (0, Vec::new());
        for (name, episode) in episodes {
            let told = self.told(name);
            let is_right = match (&told[..], episode.story) {
                (told, Story::OneCrash) => told.is_empty(),
                ([firing, resolved], story) => {
                    delays.extend(episode.mended.map(|it| (story, resolved.at - it)));
                    tells_its_story(episode, firing, resolved)
                }
                _ => false,
            };
            let briefs = Vec::from_iter(told.iter().map(|Message { at, body, .. }| {
                format!(
                    "{} {} at {at:.0} s",
                    body["status"], body["incident"]["reason"]
                )
            }));
            let Episode { story, reason, .. } = episode;
            let briefs = briefs.join(", ");
            self.require(
                is_right,
                format!("{name} ({story:?}, {reason}) got [{briefs}]"),
            );
            expected += told.len();
        }
        for message in messages {
            let is_caused = episodes.keys().any(|it| message.is_about(it));
            self.require(is_caused, format!("a stray message: {}", message.body));
        }
        let (all, others) = (messages.len(), messages.len() - expected);
        println!(
            "Messages   {all}, of which {others} were stray or repeated by a leader cut short"
        );
        for story in BTreeSet::from_iter(delays.iter().map(|it| it.0)) {
            let delay = median(delays.iter().filter(|it| it.0 == story).map(|it| it.1));
            println!("           {story:?}: resolved after a median of {delay:.0} s");
        }
    }

    fn findings(&mut self, reports: &[Value], events: &[Value]) {
        let scraped = self.ledger.findings.iter().map(|it| (&*it.0, &*it.1));
        let statuses = reports.iter().map(|it| &it["status"]);
        let reported = statuses.map(|it| {
            (
                text(&it["workload"]["name"]),
                text(&it["finding"]["reason"]),
            )
        });
        let emitted = events
            .iter()
            .map(|it| (workload_of(it), text(&it["reason"])));
        let mut all = BTreeSet::from_iter(scraped.chain(reported).chain(emitted));
        all.retain(|(workload, reason)| {
            self.ledger.episodes.get(*workload).is_none_or(|it| {
                let is_open = *reason == "Unknown" && !it.crashes.is_empty();
                !(is_open || [it.reason, "Recovered"].contains(reason))
            })
        });
        println!("Findings   {} false", all.len());
        let breaches = (all.iter()).map(|(name, reason)| format!("{name} was falsely {reason}"));
        self.breaches.extend(breaches);
    }

    /// The first third is for warming up.
    fn memory(&mut self) {
        let samples = &self.ledger.memory;
        let third = |number| {
            let part = samples
                .chunks(samples.len().div_ceil(3))
                .nth(number)
                .unwrap();
            median(part.iter().map(|it| it.1))
        };
        let [first, second, last] = [0, 1, 2].map(third);
        let peak = samples.iter().map(|it| it.1).fold(0.0, f64::max);
        let [a, b, c, d] = [first, second, last, peak].map(|it| format!("{:.1}", it / 1e6));
        println!("Memory     {a}, {b} and {c} MB in each third, and {d} MB at the peak");
        let breach = format!("memory grew from {b} to {c} MB");
        self.require(last - second < MAX_GROWTH, breach);
    }
}

fn tells_its_story(episode: &Episode, firing: &Message, resolved: &Message) -> bool {
    let is = |message: &Message, status: &str| {
        message.body["status"] == status
            && message.receiver == episode.namespace
            && message.body["incident"]["reason"] == episode.reason
            && message.body["incident"]["id"] == firing.body["incident"]["id"]
    };
    is(firing, "firing")
        && is(resolved, "resolved")
        && episode.mended.is_some_and(|at| at < resolved.at)
}
