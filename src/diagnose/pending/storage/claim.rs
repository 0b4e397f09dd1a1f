//! Why one claim is not bound.

use jiff::Timestamp;

use super::matching;
use crate::{
    api::{Confidence, Group, Reason},
    diagnose::pending::{
        ClaimView, Draft, PendingCheck, unseen,
        words::{between, gist, list},
    },
    model::EventRecord,
};

const NO_DEFAULT: &str = "Mark a StorageClass as the default, which the claim then takes, or recreate the claim with a storageClassName. If the cluster has no class, install a storage driver or create a PersistentVolume.";

/// Since when something has been expected to bind the claim.
pub fn waiting_since(claim: &ClaimView<'_>) -> Option<Timestamp> {
    // A WaitForFirstConsumer claim can be much older than its first pod.
    let asked = claim
        .events
        .iter()
        .filter(|event| event.reason.contains("Provisioning"));
    let asked = asked
        .map(|event| event.first)
        .min()
        .filter(|_| claim.facts.has_node);
    asked.or(claim.facts.created)
}

/// `None` for a claim that is bound, or rightly waits for a pod to be scheduled.
pub fn claim_fault(claim: &ClaimView<'_>, check: &mut PendingCheck<'_>) -> Option<Draft> {
    let facts = claim.facts;
    let draft = if facts.is_bound() {
        return None;
    } else if facts.phase == "Lost" || said(claim, &["ClaimLost"]).is_some() {
        lost(claim)
    } else if let Some(volume) = &facts.volume {
        matching::requested_volume(claim, volume, check)
    } else {
        match facts.class.as_deref() {
            None | Some("") => without_class(claim, check),
            Some(class) => with_class(claim, class, check)?,
        }
    };
    // The Event that showed more may have expired.
    let known = check.previous.iter().find(|known| {
        let rests_on_event = known.reason == Reason::ProvisioningFailed
            || known.reason.group() == Group::Storage && check.cluster.classes.is_none();
        rests_on_event && known.claim.as_ref() == Some(&claim.name)
    });
    Some(match known {
        Some(known) if *draft.reason() == Reason::PvcUnbound => Draft::recalled(known),
        _ => draft.on_claim(&claim.name),
    })
}

pub fn latest<'a>(claim: &ClaimView<'a>, reasons: &[&str]) -> Option<&'a EventRecord> {
    claim
        .events
        .iter()
        .copied()
        .rfind(|event| reasons.contains(&event.reason.as_str()))
}

pub fn said<'a>(claim: &ClaimView<'a>, reasons: &[&str]) -> Option<&'a str> {
    latest(claim, reasons).map(|event| event.message.as_str())
}

fn lost(claim: &ClaimView<'_>) -> Draft {
    let volume = claim.facts.volume.as_deref().unwrap_or_default();
    let summary = format!("Claim {} has lost its volume {volume}", claim.name);
    Draft::new(Reason::VolumeLost, summary.trim_end(), &[])
        .quote_all(said(claim, &["ClaimLost", "ClaimMisbound"]))
}

fn without_class(claim: &ClaimView<'_>, check: &mut PendingCheck<'_>) -> Draft {
    let name = &claim.name;
    let told = said(claim, &["FailedBinding"]);
    let classes = check.cluster.classes;
    let nearest = matching::nearest(claim, check);
    if claim.facts.class.is_some() {
        return matching::no_match(claim, nearest).quote_all(told);
    }
    let default = classes
        .into_iter()
        .flatten()
        .find(|(_, class)| class.is_default);
    if let Some((default, _)) = default {
        let summary =
            format!("Claim {name} has no class, and has not been given the default, {default}");
        return Draft::new(Reason::PvcUnbound, summary, &[])
            .quote_all(told)
            .at_most(Confidence::Medium);
    }
    if classes.is_none() {
        check.lacks(unseen::CLASSES);
    }
    // A free volume without a class shows that the claim was meant to have none.
    if nearest
        .as_ref()
        .is_some_and(|nearest| nearest.has_same_class)
    {
        return matching::no_match(claim, nearest).quote_all(told);
    }
    let summary = format!("Claim {name} names no StorageClass, and the cluster has no default");
    Draft::new(Reason::StorageClassNotFound, summary, &[])
        .advise(NO_DEFAULT)
        .quote_all(told)
        .quote_all(nearest.map(|nearest| nearest.to_string()))
        .at_most(if classes.is_some() {
            Confidence::High
        } else {
            Confidence::Medium
        })
}

fn with_class(
    claim: &ClaimView<'_>,
    class_name: &str,
    check: &mut PendingCheck<'_>,
) -> Option<Draft> {
    let name = &claim.name;
    let failure = said(claim, &["ProvisioningFailed"]);
    let is_about_the_class = |message: &&str| {
        let message = message.to_lowercase();
        message.starts_with("storageclass") && message.contains("not found")
    };
    let (class_failure, failure) = (
        failure.filter(is_about_the_class),
        failure.filter(|m| !is_about_the_class(m)),
    );
    let class = check.cluster.classes.map(|classes| classes.get(class_name));
    match class {
        Some(None) => {
            return Some(class_not_found(claim, class_name, check).quote_all(class_failure));
        }
        Some(Some(class)) if class.waits_for_consumer && !claim.facts.has_node => {
            // A provisioner that fails hands the claim back to the scheduler.
            let was_tried = claim.facts.provisioner.is_some() && failure.is_some();
            if !was_tried {
                return None;
            }
        }
        Some(Some(class)) if class.provisioner.is_none() => {
            return Some(matching::no_match(claim, matching::nearest(claim, check)));
        }
        Some(Some(_)) => {}
        None => {
            check.lacks(unseen::CLASSES);
            let is_handed_over = claim.facts.provisioner.is_some() || claim.facts.has_node;
            let waits = latest(claim, &["WaitForFirstConsumer", "WaitForPodScheduled"]).is_some();
            if waits && !is_handed_over && failure.is_none() {
                return None;
            }
            if let Some(message) = class_failure.filter(|_| !is_handed_over) {
                let class_name = between(message, "\"", "\"").unwrap_or(class_name);
                return Some(class_not_found(claim, class_name, check).quote(message));
            }
        }
    }

    if let Some(failure) = failure {
        if failure.contains("no-provisioner") {
            return Some(matching::no_match(claim, matching::nearest(claim, check)).quote(failure));
        }
        let error = failure
            .split_once("StorageClass \"")
            .and_then(|(_, rest)| rest.split_once("\": "));
        let cause = gist(error.map_or(failure, |(_, error)| error), check.policy);
        let summary = format!("Claim {name} can't be provisioned by class {class_name}: {cause}");
        return Some(Draft::new(Reason::ProvisioningFailed, summary, &[class_name]).quote(failure));
    }
    if let Some(mismatch) = said(claim, &["VolumeMismatch", "FailedBinding"]) {
        let summary = format!(
            "Claim {name} can't be bound: {}",
            gist(mismatch, check.policy)
        );
        return Some(Draft::new(Reason::NoMatchingVolume, summary, &[class_name]).quote(mismatch));
    }
    let request = said(claim, &["ExternalProvisioning"]);
    let provisioner = (class
        .flatten()
        .and_then(|class| class.provisioner.as_deref()))
    .or(claim.facts.provisioner.as_deref())
    .or_else(|| request?.split(['\'', '"']).nth(1));
    let started = said(claim, &["Provisioning"]);
    let summary = match (provisioner, started) {
        (Some(provisioner), None) => format!(
            "Claim {name} waits for provisioner {provisioner} of class {class_name}, which has not answered"
        ),
        (Some(provisioner), Some(_)) => format!(
            "Claim {name} waits for provisioner {provisioner} of class {class_name}, which has begun but not finished"
        ),
        (None, _) => {
            format!("Claim {name} of class {class_name} is not bound, and nothing says why")
        }
    };
    let confidence = if provisioner.is_some() {
        Confidence::Medium
    } else {
        Confidence::Low
    };
    Some(
        Draft::new(Reason::PvcUnbound, summary, &[class_name])
            .quote_all(started)
            .quote_all(request)
            .at_most(confidence),
    )
}

fn class_not_found(claim: &ClaimView<'_>, class: &str, check: &mut PendingCheck<'_>) -> Draft {
    let classes = check.cluster.classes;
    // Volumes made by hand share a class name that needs no StorageClass object.
    let nearest = classes.and_then(|_| matching::nearest(claim, check));
    if nearest
        .as_ref()
        .is_some_and(|nearest| nearest.has_same_class)
    {
        return matching::no_match(claim, nearest);
    }
    let summary = format!(
        "Claim {} asks for StorageClass {class}, which doesn't exist",
        claim.name
    );
    let existing = classes.map(|classes| match classes.len() {
        0 => "the cluster has no StorageClass".to_owned(),
        _ => format!("the cluster's classes: {}", list(classes.keys())),
    });
    Draft::new(Reason::StorageClassNotFound, summary, &[class]).quote_all(existing)
}
