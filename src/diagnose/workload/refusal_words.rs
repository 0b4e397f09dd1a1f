//! Reads the API server's refusal: who refused, and with which figures.

use crate::{
    api::Reason,
    cache::Cache,
    diagnose::pending::{
        Draft,
        words::{between, list},
    },
    model::LimitRange,
    policy::Policy,
};

struct Refuser {
    /// Any of these shows it. Its name follows.
    openings: &'static [&'static str],
    kind: &'static str,
    advice: &'static str,
}

/// Webhooks and policies come first: their messages can hold anything.
#[rustfmt::skip]
const REFUSERS: &[Refuser] = &[
    Refuser {
        openings: &["failed calling webhook \"", "failed calling admission webhook \""],
        kind: "AdmissionWebhook",
        advice: "An admission webhook is down and its failurePolicy is Fail. Bring its Service back, or remove its configuration if it was uninstalled.",
    },
    Refuser {
        openings: &["admission webhook \""],
        kind: "AdmissionWebhook",
        advice: "Make the pod template meet the webhook's rule, or ask its owner for an exception.",
    },
    Refuser {
        openings: &["ValidatingAdmissionPolicy '"],
        kind: "ValidatingAdmissionPolicy",
        advice: "Make the pod template meet the policy, or ask its owner for an exception.",
    },
    Refuser {
        openings: &["exceeded quota: ", "Exceeded quota: ", "failed quota: ", "status unknown for quota: ", "insufficient quota"],
        kind: "ResourceQuota",
        advice: "See kubectl describe quota. Raise the quota or free some of it, and give each container the requests and limits that it covers. A rollout needs room for its surge.",
    },
    Refuser {
        openings: &["violates PodSecurity \"", "security context constraint"],
        kind: "PodSecurity",
        advice: "Set the securityContext fields that the message lists, or relax the namespace's Pod Security level.",
    },
    Refuser {
        openings: &["serviceaccount \""],
        kind: "ServiceAccount",
        advice: "Create the ServiceAccount in this namespace, or correct serviceAccountName.",
    },
    Refuser {
        openings: &["no PriorityClass with name "],
        kind: "PriorityClass",
        advice: "Create the PriorityClass, or correct priorityClassName.",
    },
    Refuser {
        openings: &["RuntimeClass \""],
        kind: "RuntimeClass",
        advice: "Create the RuntimeClass, or correct runtimeClassName.",
    },
    Refuser {
        openings: &[" usage per ", " max limit to request ratio per "],
        kind: "LimitRange",
        advice: "See kubectl describe limitrange. Bring the requests and limits within it, or widen it.",
    },
];

pub(super) fn describe(message: &str, namespace: &str, cache: &Cache, policy: &Policy) -> Draft {
    let cleaned = policy.redactor.clean(message);
    let mut why = without_subject(&cleaned).to_owned();
    let found = REFUSERS.iter().find_map(|refuser| {
        let (_, rest) = refuser.openings.iter().find_map(|it| why.split_once(it))?;
        let name = rest.split(['"', '\'', ',', ' ']).next().unwrap_or_default();
        Some((refuser, name.trim_end_matches(':').to_owned()))
    });
    let (kind, advice) = found
        .as_ref()
        .map_or(("", ""), |(it, _)| (it.kind, it.advice));
    let mut name = found.map(|(_, name)| name).unwrap_or_default();
    match kind {
        "ResourceQuota" => {
            if let Some(figures) = quota_figures(&why) {
                why = format!("exceeded quota {name} ({figures})");
            }
        }
        "PodSecurity" => why = without_remarks(&why),
        "LimitRange" => {
            let ranges = cache.objects::<LimitRange>().into_iter();
            let ranges = ranges.flat_map(|it| it.in_namespace(namespace));
            let quoted = ranges.filter(|(_, it)| it.is_quoted_in(&why));
            name = quoted
                .map(|(name, _)| name)
                .min()
                .unwrap_or_default()
                .to_owned();
            why = match name.as_str() {
                "" => format!("outside a LimitRange: {why}"),
                name => format!("outside LimitRange {name}: {why}"),
            };
        }
        _ => {}
    }
    let what = match message {
        _ if message.starts_with("Error creating job") => "Jobs",
        _ if message.starts_with("Failed to create new replica set") => "ReplicaSet",
        _ if message.contains("persistentvolumeclaims \"") => "pods' claims",
        _ => "pods",
    };
    let summary = format!("Its {what} can't be created: {why}");
    let draft = Draft::new(Reason::PodCreationRejected, summary, &[kind, &name]);
    // The API server calls a webhook's Service as https://NAME.NAMESPACE.svc:PORT.
    let url = (message.split_once("failed calling")).and_then(|it| between(it.1, "https://", "\""));
    let service = url.and_then(|it| it.split(['/', '?']).next());
    let service = service.filter(|it| it.contains(".svc:") && !message.contains("x509"));
    let draft = draft.advise(advice).quote(message).depending_on(service);
    match name.is_empty() {
        true => draft,
        false => draft.about(kind, &name),
    }
}

/// Drops the controller's words and the name of the refused pod, which differs at each attempt.
fn without_subject(message: &str) -> &str {
    let mut rest = message;
    for ending in [
        "Error creating: ",
        "Error creating job: ",
        " failed error: ",
        "\" is forbidden: ",
        "\" is invalid: ",
    ] {
        // Past a webhook's name, the words are the webhook's.
        let split = rest
            .split_once(ending)
            .filter(|(before, _)| !before.contains("webhook \""));
        rest = split.map_or(rest, |(_, after)| after);
    }
    rest
}

/// From `requested: cpu=1,pods=1, used: cpu=2,pods=3, limited: cpu=2,pods=3`.
fn quota_figures(message: &str) -> Option<String> {
    let asked = between(message, "requested: ", ", used: ")?;
    let used = between(message, ", used: ", ", limited: ")?;
    let (_, hard) = message.split_once(", limited: ")?;
    let figures = asked.split(',').map(|pair| {
        let (resource, asked) = pair.split_once('=')?;
        let [used, hard] = [used, hard].map(|all| {
            let mut pairs = all.split(',');
            pairs.find_map(|it| it.strip_prefix(resource)?.strip_prefix('='))
        });
        Some(format!(
            "{resource}: {asked} asked, {} of {} used",
            used?, hard?
        ))
    });
    Some(list(figures.collect::<Option<Vec<_>>>()?))
}

/// Pod Security explains each field at such length that the later ones would be cut off.
fn without_remarks(message: &str) -> String {
    let mut depth = 0_u32;
    let outside = message.chars().filter(|&c| {
        depth += u32::from(c == '(');
        let is_outside = depth == 0;
        depth = depth.saturating_sub(u32::from(c == ')'));
        is_outside
    });
    outside
        .collect::<String>()
        .replace(" ,", ",")
        .trim_end()
        .to_owned()
}
