//! Orders the changed fields by how well they explain a finding, and decides which values show.

use serde_json::Value;

use super::diff::Difference;
use crate::{
    api::{FieldChange, Finding, Group, Reason, Symptom, WITHHELD},
    logs,
    model::{HeapSetting, amount},
};

const MAX_TEXT_BYTES: usize = 200;

/// Parts of the paths that bear on these reasons.
#[rustfmt::skip]
const BEARS_ON: &[(&[Reason], &[&str])] = {
    use Reason::*;
    &[
        (&[LivenessProbeFailed], &["livenessProbe", "startupProbe", "limits.cpu"]),
        (&[StartupProbeFailed], &["startupProbe", "limits.cpu"]),
        (&[ProbeMisconfigured, ReadinessProbeFailed], &["readinessProbe", "startupProbe", ".ports["]),
        (&[ReadinessGatePending], &["readinessGates"]),
        (&[PostStartHookFailed], &["postStart"]),
        (&[CommandNotFound, ExitedCleanly, ContainerCreateFailed], &["].command", "].args", "workingDir"]),
        (&[PermissionDenied, SecurityContextRejected, SeccompViolation], &["securityContext", "readOnly"]),
        (&[RbacDenied], &["serviceAccountName", "automountServiceAccountToken"]),
        (&[AuthFailed], &["secretKeyRef", "secretRef", "secretName", "PASS", "TOKEN", "USER"]),
        (&[PortInUse, HostPortConflict], &["hostPort", "hostNetwork"]),
        (&[DnsFailure], &["dnsPolicy", "dnsConfig", "hostNetwork"]),
        (&[ImageNotFound, InvalidImageName, ImagePullFailed, WrongArchitecture], &["].image"]),
        (&[ImagePullDenied], &["].image", "imagePullSecrets", "serviceAccountName"]),
        (&[MissingConfigSource], &["KeyRef", "envFrom", "].configMap", "].secret", "].projected"]),
        (&[InsufficientResources], &["resources.requests", "resources.limits"]),
        (&[UntoleratedTaint], &["tolerations", "nodeSelector"]),
        (&[NodeAffinityMismatch], &["nodeSelector", "nodeAffinity"]),
        (&[PodAffinityConflict], &["podAffinity", "podAntiAffinity"]),
        (&[TopologySpreadUnsatisfied], &["topologySpreadConstraints"]),
        (&[SchedulerNotResponding], &["schedulerName"]),
        (&[PvcNotFound], &["claimName"]),
        (&[VolumeMountFailed], &["volumes["]),
        (&[Evicted], &["ephemeral-storage", "sizeLimit"]),
        (&[DeadlineExceeded], &["activeDeadlineSeconds"]),
    ]
};

/// The same for the kind of object that refused a pod.
const REFUSES_FOR: &[(&str, &str)] = &[
    ("ResourceQuota", "resources."),
    ("LimitRange", "resources."),
    ("PodSecurity", "securityContext"),
    ("PodSecurity", "host"),
];

/// The keys whose text is no secret. Numbers and switches never are.
#[rustfmt::skip]
const SHOWN: &[&str] = &[
    "image", "imagePullPolicy", "name", "key", "claimName", "secretName", "mountPath", "subPath",
    "workingDir", "port", "scheme", "protocol", "medium", "sizeLimit", "type", "operator", "effect",
    "values", "add", "drop", "serviceAccountName", "priorityClassName", "runtimeClassName",
    "schedulerName", "nodeName", "dnsPolicy", "restartPolicy", "whenUnsatisfiable", "fieldPath",
];
const SHOWN_BELOW: &[&str] = &[
    "resources.",
    "nodeSelector.",
    "labels[",
    "matchLabels.",
    "tolerations[",
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Target,
    Cause,
    Image,
    Container,
    Checksum,
    Pod,
    Metadata,
}

pub struct Ranked {
    pub fields: Vec<FieldChange>,
    pub is_specific: bool,
    pub is_only_a_checksum: bool,
}

pub fn can_follow_a_rollout(finding: &Finding) -> bool {
    use Symptom::*;
    !matches!(finding.symptom, Some(Terminating | Waiting | Unreachable))
        && finding.reason != Reason::NodeLost
}

/// Whether any change to the program or its settings could be behind it.
pub fn is_the_programs(finding: &Finding) -> bool {
    matches!(
        finding.reason.group(),
        Group::Log | Group::Ending | Group::Readiness
    ) && !finding.reason.is_a_disruption()
        && finding.symptom != Some(Symptom::Pending)
}

/// `None` where no field could explain the finding.
pub fn ranked(differences: Vec<Difference>, finding: &Finding) -> Option<Ranked> {
    let mut all = Vec::from_iter(differences.into_iter().map(|it| (rank(&it, finding), it)));
    all.sort_by_key(|(rank, it)| (*rank, it.from.is_none() || it.to.is_none()));
    let best = all.first()?.0;
    let is_specific = best <= Rank::Cause;
    if best == Rank::Metadata || !is_specific && !is_the_programs(finding) {
        return None;
    }
    all.retain(|(rank, _)| *rank != Rank::Metadata);
    Some(Ranked {
        is_only_a_checksum: all.iter().all(|(rank, _)| *rank == Rank::Checksum),
        fields: all.iter().map(|(_, it)| shown(it, finding)).collect(),
        is_specific,
    })
}

fn rank(difference: &Difference, finding: &Finding) -> Rank {
    let path = &*difference.path;
    let container = (path.split_once("ontainers[")).and_then(|it| it.1.split(']').next());
    let is_own = container.is_some()
        && finding
            .container
            .as_deref()
            .is_none_or(|it| Some(it) == container);
    let lower = path.to_ascii_lowercase();
    let is_annotation = path.starts_with("annotations[");
    if (is_annotation || lower.contains(".env[stakater_"))
        && ["checksum", "hash", "sha256", "reloade", "stakater"]
            .iter()
            .any(|it| lower.contains(it))
    {
        Rank::Checksum
    } else if is_annotation || path.starts_with("labels[") {
        Rank::Metadata
    } else if container.is_some() && !is_own {
        Rank::Pod
    } else if names_the_target(difference, finding) || is_quoted(path, finding) {
        Rank::Target
    } else if bears_on(difference, finding) {
        Rank::Cause
    } else if is_own && path.ends_with("].image") {
        Rank::Image
    } else if is_own {
        Rank::Container
    } else {
        Rank::Pod
    }
}

fn text(value: &Option<Value>) -> String {
    match value {
        Some(Value::String(text)) => text.clone(),
        other => other.as_ref().map(Value::to_string).unwrap_or_default(),
    }
}

/// Whether `word` stands in `text` by itself, so that `db` isn't found in `db.example.com`.
fn mentions(text: &str, word: &str) -> bool {
    let joins = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    !word.is_empty()
        && text.match_indices(word).any(|(at, _)| {
            !text[..at].ends_with(joins) && !text[at + word.len()..].starts_with(joins)
        })
}

/// The parts of the finding's target that the new value has and the old one lacks, the longest first.
fn brought<'a>(difference: &Difference, finding: &'a Finding) -> Option<&'a str> {
    let target = finding.target.as_ref()?;
    let (from, to) = (text(&difference.from), text(&difference.to));
    let parts = (target.name.rsplit_once(':')).filter(|_| target.kind == "Endpoint");
    let mut words = [&*target.name]
        .into_iter()
        .chain(parts.into_iter().flat_map(<[_; 2]>::from));
    words.find(|word| mentions(&to, word) && !mentions(&from, word))
}

/// Whether the decisive line names this flag or variable. Go prints a flag with one dash.
fn is_quoted(path: &str, finding: &Finding) -> bool {
    let name = path.strip_suffix(']').and_then(|it| it.rsplit_once('['));
    let name = name
        .map(|it| it.1)
        .filter(|it| is_program_input(path) && it.len() > 2);
    (name.zip(finding.evidence.first())).is_some_and(|(name, line)| {
        mentions(line, name)
            || name
                .strip_prefix('-')
                .is_some_and(|it| it.starts_with('-') && mentions(line, it))
    })
}

fn names_the_target(difference: &Difference, finding: &Finding) -> bool {
    let Some(target) = &finding.target else {
        return false;
    };
    let (path, name) = (&difference.path, &*target.name);
    let is_below = |value| {
        let folder = text(value);
        folder.len() > 1 && std::path::Path::new(name).starts_with(folder)
    };
    match &*target.kind {
        "Variable" | "Flag" => path.contains(&format!("[{name}]")),
        "Path" if path.ends_with(".mountPath") => {
            is_below(&difference.from) || is_below(&difference.to)
        }
        // A registry's trouble is no fault of the tag.
        "Image" => {
            let host = |value| text(value).split('/').next().map(str::to_owned);
            brought(difference, finding).is_some()
                && (host(&difference.from) != host(&difference.to) && name.contains('/')
                    || !matches!(
                        finding.reason,
                        Reason::RegistryUnreachable | Reason::RegistryRateLimited
                    ))
        }
        "Endpoint" => is_program_input(path) && brought(difference, finding).is_some(),
        _ => brought(difference, finding).is_some(),
    }
}

fn bears_on(difference: &Difference, finding: &Finding) -> bool {
    let path = &*difference.path;
    let (from, to) = (text(&difference.from), text(&difference.to));
    if matches!(finding.reason, Reason::OOMKilled | Reason::OutOfMemory) {
        let bytes = |text: &str| amount("memory", text).unwrap_or(i64::MAX);
        let heap = |text: &str| Vec::from_iter(HeapSetting::all_in(text));
        return match path.ends_with("limits.memory") {
            true => bytes(&to) < bytes(&from),
            false => {
                heap(&from) != heap(&to)
                    || path.ends_with("[GOMEMLIMIT]")
                    || path.ends_with(".medium")
            }
        };
    }
    let mut rows = BEARS_ON
        .iter()
        .filter(|(reasons, _)| reasons.contains(&finding.reason));
    let refuser = finding.target.as_ref().map(|it| &*it.kind);
    let has = |part: &&str| path.contains(part) && (*part != "].image" || path.ends_with(part));
    rows.any(|(_, parts)| parts.iter().any(has))
        || REFUSES_FOR
            .iter()
            .any(|(kind, part)| refuser == Some(kind) && has(part))
}

fn is_program_input(path: &str) -> bool {
    let path = path.to_owned();
    FieldChange {
        path,
        ..FieldChange::default()
    }
    .is_program_input()
}

fn shown(difference: &Difference, finding: &Finding) -> FieldChange {
    let path = &*difference.path;
    let key = path.rsplit('.').next().unwrap_or(path);
    let is_input = is_program_input(path);
    let is_safe = !is_input
        && !path.starts_with("annotations[")
        // The keys of these maps are the user's.
        && !["volumeAttributes.", "options."].iter().any(|it| path.contains(it))
        && (SHOWN.contains(&key) || SHOWN_BELOW.iter().any(|it| path.contains(it)));
    let show = |value: &Option<Value>| {
        let shown = match value.as_ref()? {
            Value::Bool(_) | Value::Number(_) if !is_input => text(value),
            Value::String(text) if key == "path" && !is_input => logs::allowed_url_path(text),
            _ if is_safe && !text(value).is_empty() => text(value),
            _ => WITHHELD.to_owned(),
        };
        Some(logs::cut(&shown, MAX_TEXT_BYTES))
    };
    let target = brought(difference, finding)
        .filter(|_| is_input)
        .map(str::to_owned);
    FieldChange {
        path: logs::cut(path, MAX_TEXT_BYTES),
        from: show(&difference.from),
        to: target.or_else(|| show(&difference.to)),
    }
}
