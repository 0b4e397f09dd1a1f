//! Compares a claim with the volumes, as the volume controller does.

use std::fmt;

use super::claim::said;
use crate::{
    api::{Confidence, Reason},
    diagnose::pending::{
        ClaimView, Draft, PendingCheck,
        schedule::fit::show_terms,
        unseen,
        words::{gist, list},
    },
    model::{VolumeFacts, show_amount},
};

/// The volume that comes closest to what a claim asks for.
pub struct Nearest<'a> {
    name: &'a str,
    volume: &'a VolumeFacts,
    differences: Vec<String>,
    pub has_same_class: bool,
}

impl fmt::Display for Nearest<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "nearest is {}, which ", self.name)?;
        match (&self.differences[..], &self.volume.node_terms[..]) {
            ([], []) => write!(f, "fits but has not been bound"),
            ([], terms) => write!(f, "fits but is only on {}", show_terms(terms)),
            (differences, _) => write!(f, "{}", list(differences)),
        }
    }
}

pub fn nearest<'a>(claim: &ClaimView<'_>, check: &mut PendingCheck<'a>) -> Option<Nearest<'a>> {
    let Some(volumes) = check.cluster.volumes else {
        check.lacks(unseen::VOLUMES);
        return None;
    };
    let class = claim.facts.class.as_deref().unwrap_or_default();
    let unused = volumes.iter().filter(|(_, volume)| volume.phase != "Bound");
    let compared = unused.map(|(name, volume)| Nearest {
        name,
        volume,
        differences: differences(claim, volume),
        has_same_class: volume.class == class,
    });
    compared.min_by_key(|near| {
        let size_gap = near.volume.bytes.abs_diff(claim.facts.bytes);
        (near.differences.len(), !near.has_same_class, size_gap)
    })
}

pub fn no_match(claim: &ClaimView<'_>, nearest: Option<Nearest<'_>>) -> Draft {
    let facts = claim.facts;
    let class = facts.class.as_deref().unwrap_or_default();
    // `kubectl describe` shows neither the size nor the modes of an unbound claim.
    let size = (facts.bytes > 0).then(|| show_amount("storage", facts.bytes));
    let asked = size.into_iter().chain(facts.access_modes.iter().cloned());
    let asked = Vec::from_iter(asked.chain([show_class(class)])).join(", ");
    let mut summary = format!("No free volume fits claim {} ({asked})", claim.name);
    summary.extend(nearest.map(|nearest| format!("; {nearest}")));
    Draft::new(Reason::NoMatchingVolume, summary, &[class]).on_claim(&claim.name)
}

/// For a claim that sets `volumeName`.
pub fn requested_volume(claim: &ClaimView<'_>, name: &str, check: &mut PendingCheck<'_>) -> Draft {
    let told = said(claim, &["VolumeMismatch", "FailedBinding"]);
    let asks = format!("Claim {} asks for volume {name}", claim.name);
    let volume = check.cluster.volumes.map(|volumes| volumes.get(name));
    if volume.is_none() {
        check.lacks(unseen::VOLUMES);
    }
    let found = volume
        .flatten()
        .map(|volume| differences(claim, volume))
        .unwrap_or_default();
    let summary = match (volume, told) {
        (Some(None), _) => format!("{asks}, which doesn't exist"),
        _ if !found.is_empty() => format!("{asks}, which {}", list(found)),
        (_, Some(told)) => format!("{asks}: {}", gist(told, check.policy)),
        (_, None) => {
            let summary = format!("{asks}, but is not bound to it, and nothing says why");
            return Draft::new(Reason::PvcUnbound, summary, &[]).at_most(Confidence::Low);
        }
    };
    Draft::new(Reason::NoMatchingVolume, summary, &["by name"]).quote_all(told)
}

/// Each completes "the volume …".
fn differences(claim: &ClaimView<'_>, volume: &VolumeFacts) -> Vec<String> {
    let facts = claim.facts;
    let mut found = Vec::new();
    if let Some(holder) = &volume.claim {
        let is_this_claim = (&holder.namespace, &holder.name) == (&claim.namespace, &claim.name)
            && (holder.uid.is_empty() || holder.uid == facts.uid);
        match volume.phase.as_str() {
            _ if is_this_claim => {}
            phase @ ("Released" | "Failed") => {
                found.push(format!("is {phase}, still tied to a deleted claim"))
            }
            _ => found.push("belongs to another claim".to_owned()),
        }
    }
    if volume.bytes < facts.bytes {
        found.push(format!("has only {}", show_amount("storage", volume.bytes)));
    }
    let modes = facts.access_modes.iter();
    let lacking = list(modes.filter(|mode| !volume.access_modes.contains(mode)));
    if !lacking.is_empty() {
        found.push(format!("lacks {lacking}"));
    }
    if volume.class != facts.class.as_deref().unwrap_or_default() {
        found.push(format!("has {}", show_class(&volume.class)));
    }
    if volume.is_block != facts.is_block {
        let mode = if volume.is_block {
            "Block"
        } else {
            "Filesystem"
        };
        found.push(format!("has volumeMode {mode}"));
    }
    if facts
        .selector
        .as_ref()
        .is_some_and(|selector| !selector.matches(&volume.labels))
    {
        found.push("lacks the labels that the claim selects".to_owned());
    }
    found
}

fn show_class(class: &str) -> String {
    match class {
        "" => "no class".to_owned(),
        _ => format!("class {class}"),
    }
}
