//! Which findings waiting won't mend. `make generate` copies the table to docs/wait.md.

use jiff::SignedDuration;

use crate::{
    api::{Confidence, Finding, Reason, Symptom},
    model::Pod,
};

/// When a finding fails the wait. Times are in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fails {
    /// When it crashes a container again, at least this long after it first did.
    Again(i64),
    /// As `Again`, but not while another awaited workload is starting: the program may not say
    /// that it misses that one.
    AgainAlone(i64),
    /// When it has kept a pod from starting or from being Ready for this long.
    After(i64),
    /// As `After`, where Kubernetes retries with a back-off that doubles. A fault that is older
    /// than the wait may have been mended since the last try, so its age is added.
    AfterRetries(i64),
    /// As `AfterRetries`, counted from when the awaited workloads last moved.
    AfterStandstill(i64),
}

/// Narrows a row to some findings of its reasons.
pub struct Case {
    #[cfg_attr(not(test), expect(dead_code, reason = "only for docs/wait.md"))]
    pub words: &'static str,
    holds: fn(&Finding, Option<&Pod>) -> bool,
}

pub struct Row {
    pub reasons: &'static [Reason],
    pub case: Case,
    /// `None` for never.
    pub fails: Option<Fails>,
}

const CRASH: Case = Case {
    words: "It crashes a container",
    holds: |it, _| it.is_about_an_ending(),
};

const BLOCKS: Case = Case {
    words: "It keeps a container from starting",
    holds: |it, _| it.symptom == Some(Symptom::Pending),
};

fn is_about(finding: &Finding, kinds: &[&str]) -> bool {
    (finding.target.as_ref()).is_some_and(|it| kinds.contains(&&*it.kind))
}

/// The first row that fits decides. What no row fits may pass, and is waited through.
pub const TABLE: &[Row] = {
    use Reason::*;
    &[
        Row {
            reasons: &[
                CommandNotFound,
                WrongArchitecture,
                MissingLibrary,
                InvalidConfig,
                PermissionDenied,
                SecurityContextRejected,
                SeccompViolation,
                OOMKilled,
                OutOfMemory,
                StackOverflow,
                DataRace,
            ],
            case: CRASH,
            fails: Some(Fails::Again(0)),
        },
        Row {
            reasons: &[
                UnhandledError,
                NullDereference,
                NativeCrash,
                Deadlock,
                ExitedCleanly,
            ],
            case: CRASH,
            fails: Some(Fails::AgainAlone(8)),
        },
        // A sidecar or an optional volume may yet bring the file.
        Row {
            reasons: &[FileNotFound],
            case: CRASH,
            fails: Some(Fails::AgainAlone(60)),
        },
        Row {
            reasons: &[
                InvalidImageName,
                CommandNotFound,
                WrongArchitecture,
                SecurityContextRejected,
            ],
            case: BLOCKS,
            fails: Some(Fails::After(2)),
        },
        Row {
            reasons: &[ImageNotFound],
            case: BLOCKS,
            fails: Some(Fails::AfterRetries(2)),
        },
        // Docker Hub answers so for a repository that doesn't exist.
        Row {
            reasons: &[ImagePullDenied],
            case: Case {
                words: "The pod has no `imagePullSecrets` that a controller could fill",
                holds: |_, pod| pod.is_some_and(|it| it.spec.image_pull_secrets.is_empty()),
            },
            fails: Some(Fails::AfterRetries(60)),
        },
        Row {
            reasons: &[PodCreationRejected],
            case: Case {
                words: "An admission webhook can't be reached",
                holds: |it, _| it.summary.contains("failed calling "),
            },
            fails: None,
        },
        Row {
            reasons: &[PodCreationRejected],
            case: Case {
                words: "Pod Security, a LimitRange, an admission policy or a webhook denies the pod",
                holds: |it, _| {
                    is_about(it, &["PodSecurity", "LimitRange"])
                        || is_about(it, &["ValidatingAdmissionPolicy", "AdmissionWebhook"])
                },
            },
            fails: Some(Fails::AfterRetries(3)),
        },
        Row {
            reasons: &[PodCreationRejected],
            case: Case {
                words: "A ResourceQuota refuses the pod",
                holds: |it, _| is_about(it, &["ResourceQuota"]),
            },
            fails: Some(Fails::AfterStandstill(25)),
        },
        Row {
            reasons: &[PodCreationRejected],
            case: Case {
                words: "Any other refusal, such as for a missing ServiceAccount",
                holds: |_, _| true,
            },
            fails: Some(Fails::AfterRetries(25)),
        },
        // Application servers answer 404 until the application is deployed in them.
        Row {
            reasons: &[ProbeMisconfigured],
            case: Case {
                words: "The confidence is `High`, and the probe's answer isn't a 404",
                holds: |it, _| {
                    it.confidence == Confidence::High && !it.summary.contains("status 404")
                },
            },
            fails: Some(Fails::After(30)),
        },
    ]
};

/// `pod` is the one that the finding is about, if any. `None` for what may pass.
pub fn fails(finding: &Finding, pod: Option<&Pod>) -> Option<Fails> {
    if finding.recovered || finding.confidence == Confidence::Low {
        return None;
    }
    let fits = |row: &&Row| row.reasons.contains(&finding.reason) && (row.case.holds)(finding, pod);
    TABLE.iter().find(fits)?.fails
}

impl Fails {
    pub fn patience(self) -> SignedDuration {
        let (Self::Again(seconds)
        | Self::AgainAlone(seconds)
        | Self::After(seconds)
        | Self::AfterRetries(seconds)
        | Self::AfterStandstill(seconds)) = self;
        SignedDuration::from_secs(seconds)
    }
}
