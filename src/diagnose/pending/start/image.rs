//! Why an image can't be pulled.

use super::pull_rules::RULES;
use crate::{
    api::{Confidence, Reason},
    diagnose::pending::{
        Draft, PendingCheck,
        words::{first_rule, gist, list},
    },
    model::{Container, EventRecord, Pod, Waiting},
};

/// The waiting reasons of a container whose image is the trouble.
pub const STATES: &[&str] = &[
    "ErrImagePull",
    "ImagePullBackOff",
    "InvalidImageName",
    "ErrImageNeverPull",
    "ImageInspectError",
    "RegistryUnavailable",
    "SignatureValidationFailed",
];

pub fn pull_failure(
    pod: &Pod,
    container: &Container,
    waiting: &Waiting,
    check: &PendingCheck<'_>,
) -> Option<Draft> {
    let (image, volume) = failing_image(pod, container, waiting, check);
    if volume.is_none() && is_superseded(container, waiting, check) {
        return None;
    }
    let told = last_failure(image, container, check);
    // Before 1.32 the back-off message doesn't repeat the error.
    let is_bare = waiting.message.is_empty()
        || waiting.message.starts_with("Back-off")
            && waiting.message.ends_with('"')
            && !waiting.message.contains("\": ");
    let message = if is_bare {
        told.map(|event| &event.message)
    } else {
        Some(&waiting.message)
    };
    let purpose = volume.map(|volume| format!(" for volume {volume}"));
    let purpose = purpose.unwrap_or_default();
    let cannot_pull = |why: &str| format!("Can't pull {image}{purpose}: {why}");

    let Some(message) = message else {
        let known = check.known(Some(&container.name));
        let known = known.filter(|known| known.summary.starts_with(&cannot_pull("")));
        let reason = match waiting.reason.as_str() {
            "InvalidImageName" => Reason::InvalidImageName,
            "ErrImageNeverPull" => Reason::ImageNotFound,
            _ => Reason::ImagePullFailed,
        };
        let vague = Draft::new(
            reason,
            cannot_pull("the runtime's error is no longer on record"),
            &[image],
        )
        .about("Image", image);
        return Some(known.map_or(
            vague.quote(&waiting.message).at_most(Confidence::Low),
            Draft::recalled,
        ));
    };
    let rule = first_rule(RULES, &normalised(message));
    let policy = check.policy;
    let why = rule.map_or_else(|| gist(message, policy), |rule| rule.why(message, policy));
    let draft = match rule {
        Some(rule) => Draft::new(rule.reason.clone(), cannot_pull(&why), &[image, rule.id])
            .advise(rule.advice),
        None => Draft::new(Reason::ImagePullFailed, cannot_pull(&why), &[image])
            .at_most(Confidence::Medium),
    };
    let draft = draft.about("Image", image).quote(message);
    Some(match rule.map(|rule| rule.id) {
        Some("denied") => draft.quote(credentials(pod, check)),
        Some("denied-or-absent") => draft
            .quote(credentials(pod, check))
            .at_most(Confidence::Medium),
        _ => draft,
    })
}

/// The image, and the volume if it is a volume's. The kubelet fails each container that mounts an
/// image volume with that pull's error (`toKubeContainerImageVolumes`).
fn failing_image<'a>(
    pod: &'a Pod,
    container: &'a Container,
    waiting: &Waiting,
    check: &PendingCheck<'_>,
) -> (&'a str, Option<&'a str>) {
    let own = (container.image.as_str(), None);
    let volumes = pod.spec.volumes.iter();
    let volumes = volumes.filter_map(|volume| Some((volume.image()?, Some(volume.name.as_str()))));
    let mut images = [own].into_iter().chain(volumes);
    (images.clone())
        .find(|(image, _)| names(&waiting.message, image))
        .or_else(|| images.find(|(image, _)| last_failure(image, container, check).is_some()))
        .unwrap_or(own)
}

/// Runtimes complete a reference with the registry and the tag.
fn names(message: &str, image: &str) -> bool {
    let words = message.split([' ', '"', '\\']);
    words
        .map(|word| word.trim_end_matches([':', ',']))
        .any(|word| {
            let spellings = [word, word.trim_end_matches(":latest")];
            let mut prefixes = spellings.iter().filter_map(|word| word.strip_suffix(image));
            prefixes.any(|prefix| prefix.is_empty() || prefix.ends_with('/'))
        })
}

fn last_failure<'a>(
    image: &str,
    container: &Container,
    check: &PendingCheck<'a>,
) -> Option<&'a EventRecord> {
    check.latest(|event| {
        event
            .container
            .as_ref()
            .is_none_or(|name| *name == container.name)
            && ["Failed", "InspectFailed", "ErrImageNeverPull"].contains(&event.reason.as_str())
            && event.message.contains(&format!("\"{image}\""))
    })
}

/// Whether the image was corrected and is being pulled. The status keeps the old error meanwhile.
fn is_superseded(container: &Container, waiting: &Waiting, check: &PendingCheck<'_>) -> bool {
    let quoted = format!("\"{}\"", container.image);
    let exists = |reason: &str, is_of_this_image: bool| {
        check.events.iter().any(|event| {
            event.container.as_ref() == Some(&container.name)
                && event.reason == reason
                && event.message.contains(&quoted) == is_of_this_image
        })
    };
    exists("Pulling", true)
        && exists("Pulling", false)
        && !exists("Failed", true)
        && !waiting.message.contains(&container.image)
}

/// Blanks out images and URLs, which can hold any word, and marks HTTP statuses.
fn normalised(message: &str) -> String {
    let words = message.split_whitespace().map(|word| {
        let bare = word.trim_end_matches([':', ',', ';']);
        let punctuation = &word[bare.len()..];
        let is_path = bare.contains('/') && !["i/o", "username/password"].contains(&bare);
        let number = bare.trim_matches(['(', ')', '[', ']', '.']);
        if is_path || bare.starts_with('"') && bare.ends_with('"') && !bare.contains("\":") {
            format!("_{punctuation}")
        } else if number.len() == 3 && number.parse::<u16>().is_ok() {
            format!("http-{number}{punctuation}")
        } else {
            word.to_owned()
        }
    });
    words.collect::<Vec<_>>().join(" ")
}

fn credentials(pod: &Pod, check: &PendingCheck<'_>) -> String {
    let secrets = &pod.spec.image_pull_secrets;
    match check.latest(|event| event.reason == "FailedToRetrieveImagePullSecret") {
        Some(event) => event.message.clone(),
        // Without the API server's defaults it was described or trimmed, and may have lost them.
        None if secrets.is_empty() && pod.spec.scheduler_name.is_none() => {
            "no imagePullSecrets are shown".to_owned()
        }
        None if secrets.is_empty() => "the pod has no imagePullSecrets".to_owned(),
        None => format!(
            "the pod pulls with {}",
            list(secrets.iter().map(|secret| &secret.name))
        ),
    }
}
