//! Whether another install, whose name is on something that this one would change, still runs.
//!
//! A name alone can't tell a second install from a predecessor, and a namespaced install can't read
//! another's Lease. So it asks, with an Event in the namespace that they share.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};

use crate::{cache::Name, model::after};

/// Longer than a change of leader takes.
const ANSWER_DEADLINE: SignedDuration = SignedDuration::from_secs(20);
/// An answer holds for this long, so an install that is removed is succeeded within minutes.
const ANSWER_HOLDS: SignedDuration = SignedDuration::from_mins(3);
/// Silence holds only for the work that waited for it: the install may come back.
const SILENCE_HOLDS: SignedDuration = SignedDuration::from_secs(30);
/// Whoever may patch a pod can make names up.
const MAX_PER_NAMESPACE: usize = 16;
const MAX_LOGGED: usize = 64;

/// What may be done with an object, given the install that wrote it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Write,
    /// Its writer has until then to answer.
    Wait(Timestamp),
    /// Its writer runs. Look again then.
    Leave(Timestamp),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    ToAsk,
    Asked(Timestamp),
    Heard(Timestamp),
}

impl State {
    fn access(self, now: Timestamp) -> Option<Access> {
        match self {
            Self::ToAsk => Some(Access::Wait(after(now, ANSWER_DEADLINE))),
            Self::Asked(at) => match after(at, ANSWER_DEADLINE) {
                deadline if now < deadline => Some(Access::Wait(deadline)),
                deadline => (now < after(deadline, SILENCE_HOLDS)).then_some(Access::Write),
            },
            Self::Heard(at) => {
                let until = after(at, ANSWER_HOLDS);
                (now < until).then_some(Access::Leave(until))
            }
        }
    }
}

#[derive(Debug, Default)]
pub struct Installs {
    /// By namespace and install.
    others: BTreeMap<Name, State>,
    /// The namespaces in which this install was asked for, and is yet to answer.
    pub unanswered: BTreeSet<String>,
    logged: BTreeSet<String>,
}

impl Installs {
    /// For what `other` wrote in the namespace. It can leave a question in `to_ask`.
    pub fn access(&mut self, namespace: &str, other: &str, now: Timestamp) -> Access {
        let name = Name::new(namespace, other);
        if let Some(access) = self.others.get(&name).and_then(|state| state.access(now)) {
            return access;
        }
        self.others.retain(|_, state| state.access(now).is_some());
        if self.in_namespace(namespace).count() < MAX_PER_NAMESPACE {
            self.others.insert(name, State::ToAsk);
        }
        Access::Wait(after(now, ANSWER_DEADLINE))
    }

    pub fn to_ask(&self, namespace: &str) -> Vec<String> {
        (self.in_namespace(namespace))
            .filter(|(_, state)| **state == State::ToAsk)
            .map(|(other, _)| other.name.to_string())
            .collect()
    }

    pub fn asked(&mut self, namespace: &str, other: &str, now: Timestamp) {
        // The answer can overtake the response to the question.
        if let Some(state @ State::ToAsk) = self.others.get_mut(&Name::new(namespace, other)) {
            *state = State::Asked(now);
        }
    }

    /// Takes a question or an answer by `other`. Returns whether that install is news to the log.
    pub fn heard(&mut self, namespace: &str, other: &str, asks_us: bool, now: Timestamp) -> bool {
        let state = self.others.get_mut(&Name::new(namespace, other));
        let concerns_us = asks_us || state.is_some();
        if let Some(state) = state {
            *state = State::Heard(now);
        }
        if asks_us {
            self.unanswered.insert(namespace.to_owned());
        }
        concerns_us && self.logged.len() < MAX_LOGGED && self.logged.insert(other.to_owned())
    }

    fn in_namespace(&self, namespace: &str) -> impl Iterator<Item = (&Name, &State)> {
        (self.others.range(Name::new(namespace, "")..))
            .take_while(move |(other, _)| &*other.namespace == namespace)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::testing::ago;

    fn asking(seconds_ago: i64) -> Installs {
        let mut installs = Installs::default();
        installs.access("shop", "other", ago(seconds_ago));
        assert_eq!(installs.to_ask("shop"), ["other"]);
        installs.asked("shop", "other", ago(seconds_ago));
        installs
    }

    #[test]
    fn an_install_that_answers_is_left_alone_logged_once_and_asked_again_later() {
        let mut installs = asking(500);
        assert!(installs.heard("shop", "other", false, ago(499)));
        let access = installs.access("shop", "other", ago(400));
        assert_eq!(access, Access::Leave(ago(319)));
        assert!(installs.to_ask("shop").is_empty() && installs.unanswered.is_empty());

        let access = installs.access("shop", "other", ago(319));
        assert_eq!(access, Access::Wait(ago(299)));
        assert_eq!(installs.to_ask("shop"), ["other"]);
        assert!(!installs.heard("shop", "other", false, ago(318)));
        installs.asked("shop", "other", ago(318));
        let access = installs.access("shop", "other", ago(290));
        assert_eq!(access, Access::Leave(ago(138)));
    }

    #[test]
    fn a_silent_install_is_succeeded_but_only_where_it_was_asked_and_not_for_ever() {
        let mut installs = asking(500);
        assert!(!installs.heard("bank", "other", false, ago(499)));
        let mut access = |namespace, age| installs.access(namespace, "other", ago(age));
        assert_eq!(access("shop", 490), Access::Wait(ago(480)));
        assert_eq!(access("shop", 480), Access::Write);
        assert_eq!(access("bank", 480), Access::Wait(ago(460)));
        assert_eq!(access("shop", 400), Access::Wait(ago(380)));
    }

    #[test]
    fn a_question_that_could_not_be_sent_proves_nothing() {
        let mut installs = Installs::default();
        for age in [500, 470, 0] {
            assert_ne!(installs.access("shop", "other", ago(age)), Access::Write);
        }
    }

    #[test]
    fn a_question_is_owed_an_answer() {
        let mut installs = Installs::default();
        assert!(installs.heard("shop", "other", true, ago(0)));
        assert!(installs.unanswered.contains("shop"));
    }

    #[test]
    fn made_up_names_fill_only_their_own_namespace() {
        let mut installs = Installs::default();
        for number in 0..100 {
            installs.access("bank", &number.to_string(), ago(0));
        }
        installs.access("shop", "other", ago(0));
        assert_eq!(installs.to_ask("bank").len(), MAX_PER_NAMESPACE);
        assert_eq!(installs.to_ask("shop"), ["other"]);
    }
}
