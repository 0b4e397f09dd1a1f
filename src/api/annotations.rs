//! The annotations that findings take on a pod.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::Finding;

pub const PREFIX: &str = "crashlens.dev/";
pub const REASON: &str = "crashlens.dev/reason";
pub const SUMMARY: &str = "crashlens.dev/summary";
pub const FINDINGS: &str = "crashlens.dev/findings";
/// The install that wrote them. Events and reports have it too.
pub const WRITER: &str = "crashlens.dev/writer";
/// On an Event: the install that is asked whether it still runs.
pub const ASKS: &str = "crashlens.dev/asks";
pub const KEYS: [&str; 4] = [REASON, SUMMARY, FINDINGS, WRITER];

const MAX_FINDINGS_BYTES: usize = 8 * 1024;

pub fn writer(object: &ObjectMeta) -> Option<&str> {
    Some(object.annotations.as_ref()?.get(WRITER)?)
}

/// Our annotations, or none of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Annotations(BTreeMap<&'static str, String>);

impl Annotations {
    /// Ours, among all that a pod has.
    pub fn among(all: Option<&BTreeMap<String, String>>) -> Self {
        Self(
            KEYS.into_iter()
                .filter_map(|key| Some((key, all?.get(key)?.clone())))
                .collect(),
        )
    }

    pub fn showing(findings: &[Finding]) -> Self {
        let Some(first) = findings.first() else {
            return Self::default();
        };
        Self(BTreeMap::from([
            (REASON, first.reason.to_string()),
            (SUMMARY, first.summary.clone()),
            (FINDINGS, json_that_fits(findings.to_vec())),
        ]))
    }

    pub fn written_by(mut self, install: &str) -> Self {
        if !self.is_empty() {
            self.0.insert(WRITER, install.to_owned());
        }
        self
    }

    /// Whether they differ at most in their writer.
    pub fn say_the_same(&self, other: &Self) -> bool {
        let is_same = |key: &&str| *key == WRITER || self.get(key) == other.get(key);
        self.is_empty() == other.is_empty() && KEYS.iter().all(is_same)
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The findings shown; `None` when someone has garbled the annotations.
    pub fn findings(&self) -> Option<Vec<Finding>> {
        if self.is_empty() {
            return Some(Vec::new());
        }
        let findings: Vec<Finding> = serde_json::from_str(self.get(FINDINGS)?).ok()?;
        let first = findings.first()?;
        let agree = self.get(REASON) == Some(first.reason.as_str())
            && self.get(SUMMARY) == Some(&first.summary);
        agree.then_some(findings)
    }
}

/// Gives up supporting evidence first, then all evidence, then the last findings.
fn json_that_fits(mut findings: Vec<Finding>) -> String {
    loop {
        let json = serde_json::to_string(&findings).unwrap_or_default();
        if json.len() <= MAX_FINDINGS_BYTES {
            return json;
        }
        match findings
            .iter_mut()
            .max_by_key(|finding| finding.evidence.len())
        {
            Some(finding) if !finding.evidence.is_empty() => drop(finding.evidence.pop()),
            _ => drop(findings.pop()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::Reason;

    fn wordy(count: usize) -> Vec<Finding> {
        let mut finding = Finding::new(Reason::DiskFull, "é".repeat(100), "advice", "f".into());
        finding.evidence = vec!["\"é".repeat(130); 5];
        vec![finding; count]
    }

    #[test]
    fn evidence_is_given_up_before_findings() {
        let shown = Annotations::showing(&wordy(8));
        assert!(shown.get(FINDINGS).unwrap().len() <= MAX_FINDINGS_BYTES);
        let findings = shown.findings().unwrap();
        assert_eq!(findings.len(), 8);
        assert!(findings.iter().all(|finding| !finding.evidence.is_empty()));
    }

    #[test]
    fn too_many_findings_still_give_valid_json() {
        let shown = Annotations::showing(&wordy(60));
        assert!(shown.get(FINDINGS).unwrap().len() <= MAX_FINDINGS_BYTES);
        assert!(shown.findings().unwrap().len() > 10);
    }

    #[test]
    fn another_writer_is_no_difference_but_a_stray_one_is() {
        let by = |install| Annotations::showing(&wordy(1)).written_by(install);
        assert!(by("a").say_the_same(&by("b")));
        let none = Annotations::default().written_by("a");
        assert!(none.is_empty());
        assert!(!Annotations(BTreeMap::from([(WRITER, "a".into())])).say_the_same(&none));
    }

    #[test]
    fn a_later_versions_symptom_reason_or_field_costs_nothing_else() {
        let mut shown = Annotations::showing(&wordy(2));
        let later = r#"{"symptom":"Haunted","colour":{"a":1},"#;
        let json = shown.get(FINDINGS).unwrap().replacen('{', later, 1);
        shown.0.insert(FINDINGS, json);
        assert_eq!(shown.findings(), Some(wordy(2)));
    }

    #[test]
    fn an_edit_to_any_annotation_is_noticed() {
        for key in [REASON, SUMMARY, FINDINGS] {
            let mut shown = Annotations::showing(&wordy(1));
            shown.0.insert(key, "edited".into());
            assert_eq!(shown.findings(), None, "{key}");
        }
    }
}
