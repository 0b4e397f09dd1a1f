//! A policy's `notify` entries: which findings go to which receiver.

use crate::api::{Finding, Reason, Symptom};

#[derive(Clone, Debug)]
pub struct Route {
    pub receiver: String,
    /// Empty matches all.
    pub(super) reasons: Vec<Reason>,
    pub(super) symptoms: Vec<Symptom>,
}

/// What a finding is to a receiver. The strongest is last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Interest {
    None,
    /// A single crash is no news, but it is how a crash loop goes on in a new pod.
    Continues,
    Opens,
}

impl Route {
    pub(super) fn interest(&self, finding: &Finding, is_of_a_pod: bool) -> Interest {
        let has_reason = self.reasons.is_empty() || self.reasons.contains(&finding.reason);
        let Some(symptom) = finding.symptom.filter(|_| has_reason) else {
            return Interest::None;
        };
        let takes_all = self.symptoms.is_empty();
        // Of other objects, only a failed Job is Crashed.
        let is_one_crash = symptom == Symptom::Crashed && is_of_a_pod;
        if self.symptoms.contains(&symptom) || takes_all && symptom.is_a_fault() && !is_one_crash {
            Interest::Opens
        } else if is_one_crash && (takes_all || self.symptoms.iter().any(|it| it.is_repeated())) {
            Interest::Continues
        } else {
            Interest::None
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::policy::{Compiled, Policy};

    #[test]
    fn a_route_takes_faults_but_single_crashes_and_waits_only_by_name() {
        use {Interest::*, Symptom::*};
        let policy = Policy::from_json(json!({"notify": [
            {"receiver": "all"},
            {"receiver": "memory", "reasons": ["OOMKilled"]},
            {"receiver": "named", "symptoms": ["Crashed"]},
            {"receiver": "named", "symptoms": ["Waiting"]},
            {"receiver": "stuck", "symptoms": ["Pending"]},
        ]}));
        for (receiver, symptom, is_of_a_pod, expected) in [
            ("all", CrashLoop, true, Opens),
            ("all", Crashed, true, Continues),
            ("all", Crashed, false, Opens),
            ("all", Waiting, true, None),
            ("memory", CrashLoop, true, None),
            ("named", Crashed, true, Opens),
            ("named", Waiting, true, Opens),
            ("named", CrashLoop, true, None),
            ("stuck", Crashed, true, None),
            ("other", CrashLoop, true, None),
        ] {
            let mut finding = Finding::new(Reason::DiskFull, String::new(), "", String::new());
            finding.symptom = Some(symptom);
            let found = policy.interest(receiver, &finding, is_of_a_pod);
            assert_eq!(found, expected, "{receiver} {symptom:?}");
            finding.is_ignored = true;
            assert_eq!(policy.interest(receiver, &finding, is_of_a_pod), None);
        }
    }

    #[test]
    fn a_broken_entry_is_named_and_sends_nothing() {
        let spec = json!({"notify": [
            {"receiver": "https://example.com/hook"},
            {"receiver": "a", "symptoms": ["Crashloop"]},
            {"receiver": "a", "reasons": ["no good"]},
        ]});
        let compiled = Compiled::new(&serde_json::from_value(spec).unwrap());
        let fields = Vec::from_iter(compiled.problems.iter().map(|it| &*it.field));
        assert_eq!(
            fields,
            [
                "notify[0].receiver",
                "notify[1].symptoms",
                "notify[2].reasons"
            ]
        );
        assert!(compiled.policy.routes.is_empty());
    }
}
