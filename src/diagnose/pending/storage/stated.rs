//! Storage obstacles that the scheduler names, and that no claim shows by itself.

use super::{family, matching, not_found, terminating};
use crate::{
    api::{Confidence, Reason},
    diagnose::pending::{
        Draft, PendingCheck,
        schedule::{
            fit::{self, Fit},
            verdict::{Obstacle, Verdict},
        },
        unseen,
        words::{gist, list, pods},
    },
    model::{VolumeFacts, show_amount},
};

/// How volumes were tied to a zone before they had a node affinity.
const ZONE_LABELS: [&str; 2] = [
    "topology.kubernetes.io/zone",
    "failure-domain.beta.kubernetes.io/zone",
];

const ONE_POD_ONLY: &str = "Stop the other pod, or give each replica a claim of its own. A Deployment on such a volume needs the Recreate strategy.";
const NO_ROOM: &str = "Ask for a smaller volume, or add capacity to the storage pool. kubectl get csistoragecapacities -A shows what the driver reports.";

pub fn as_stated(
    obstacle: Obstacle,
    fit: &Fit<'_>,
    verdict: &Verdict<'_>,
    check: &mut PendingCheck<'_>,
) -> Draft {
    let (pod, cluster) = (fit.pod, check.cluster);
    if cluster.claims.len() < fit.pod_requests.claims.len() && !cluster.has_every_claim {
        check.lacks(unseen::CLAIMS);
    }
    let said = verdict.of(obstacle).next().map_or("", |clause| clause.text);
    let said = check.policy.redactor.clean(said);
    // The plugin's name and the pod's can be quoted before the claim's.
    let quoted = said.rsplit('"').nth(1);
    let quoted = quoted.and_then(|name| name.rsplit('/').next());
    let unbound = cluster.claims.iter().find(|claim| !claim.facts.is_bound());
    let only = match &fit.pod_requests.claims[..] {
        [only] => Some(only.as_str()),
        _ => None,
    };
    let claim = unbound.map(|claim| claim.name.as_str()).or(only);
    let subject = claim.map_or_else(
        || "one of its claims".to_owned(),
        |name| format!("claim {name}"),
    );
    let about = |reason: Reason, summary: String| {
        let draft = Draft::new(reason, summary, &[]);
        claim.into_iter().fold(draft, Draft::on_claim)
    };
    match (obstacle, quoted.or(claim)) {
        (Obstacle::ClaimMissing, Some(name)) if !said.contains("was not created for pod") => {
            not_found(pod, name, check)
        }
        (Obstacle::ClaimMissing, _) => about(
            Reason::PvcNotFound,
            format!("Has no claim to use: {}", gist(&said, check.policy)),
        ),
        (Obstacle::ClaimTerminating, Some(name)) => terminating(pod, name),
        (Obstacle::ClaimTerminating, None) => about(
            Reason::PvcTerminating,
            "One of its claims is being deleted".to_owned(),
        ),
        (Obstacle::ClassMissing, _) => about(
            Reason::StorageClassNotFound,
            format!("The StorageClass of {subject} doesn't exist"),
        ),
        (Obstacle::VolumeMissing, _) => about(
            Reason::VolumeLost,
            format!("The volume of {subject} doesn't exist"),
        ),
        (Obstacle::VolumeLimit, _) => {
            let summary = "Every node left has as many volumes attached as it can take";
            Draft::new(Reason::VolumeLimitReached, summary, &[])
        }
        (Obstacle::VolumeNode, _) => out_of_reach(fit, check).unwrap_or_else(|| {
            let summary = format!(
                "The volume of {subject} is tied to a zone or node where the pod can't run"
            );
            about(Reason::VolumeNodeConflict, summary)
        }),
        (Obstacle::NoVolume, _) => match unbound {
            Some(claim) => matching::no_match(claim, matching::nearest(claim, check)),
            None => about(
                Reason::NoMatchingVolume,
                format!("No node that it may use has a free volume for {subject}"),
            ),
        },
        (Obstacle::NoStorageRoom, _) => {
            let size =
                unbound.map(|claim| format!(" ({})", show_amount("storage", claim.facts.bytes)));
            let summary = format!(
                "No node that it may use has enough free storage for {subject}{}",
                size.unwrap_or_default()
            );
            about(Reason::ProvisioningFailed, summary).advise(NO_ROOM)
        }
        (Obstacle::ClaimInUse | Obstacle::VolumeInUse, _) => in_use(fit),
        _ if said.contains("provisioning failed") => about(
            Reason::ProvisioningFailed,
            format!("The provisioner has handed {subject} back to the scheduler, unprovisioned"),
        )
        .at_most(Confidence::Medium),
        _ => about(
            Reason::PvcUnbound,
            format!("The scheduler is waiting for {subject} to be bound"),
        )
        .at_most(Confidence::Medium),
    }
}

/// Names the volume that none of the nodes open to the pod can reach.
fn out_of_reach(fit: &Fit<'_>, check: &mut PendingCheck<'_>) -> Option<Draft> {
    let cluster = check.cluster;
    if cluster.volumes.is_none() {
        check.lacks(unseen::VOLUMES);
    }
    let tied = cluster.claims.iter().filter_map(|claim| {
        let volume = cluster.volume_of(claim)?;
        Some((claim, volume, place(volume)?))
    });
    let tied: Vec<_> = tied.collect();
    let reaching = |volume: &VolumeFacts| {
        let nodes = cluster
            .each_node()
            .filter(|node| fit::meets_any(&volume.node_terms, node));
        nodes.collect::<Vec<_>>()
    };
    let is_shut_out = |volume| {
        reaching(volume)
            .iter()
            .all(|node| fit.obstacle(node).is_some())
    };
    let shut_out = tied
        .iter()
        .find(|(_, volume, _)| cluster.nodes.is_some() && is_shut_out(volume));

    let (claim, summary) = match (shut_out, &tied[..]) {
        (Some((claim, volume, place)), _) => {
            let why = reaching(volume)
                .first()
                .map_or("no node is there".to_owned(), |node| {
                    let name = &node.name;
                    match (fit.obstacle(node), fit.untolerated(node).next()) {
                        (Some(Obstacle::Cordon), _) => format!("{name} there is cordoned"),
                        (Some(Obstacle::Taint), Some(taint)) => {
                            format!("{name} there has the taint {taint}")
                        }
                        (Some(Obstacle::NodeAffinity), _) => {
                            format!("{name} there doesn't match the pod's node selector")
                        }
                        _ => format!("{name} there has no room"),
                    }
                });
            (
                claim,
                format!(
                    "The volume of claim {} is tied to {place}, and {why}",
                    claim.name
                ),
            )
        }
        (None, [(claim, _, place)]) => (
            claim,
            format!(
                "The volume of claim {} is tied to {place}, where the pod can't run",
                claim.name
            ),
        ),
        (None, all) => {
            let places = list(
                all.iter()
                    .map(|(claim, _, place)| format!("{} on {place}", claim.name)),
            );
            (
                &all.first()?.0,
                format!("No node that it may use reaches the volumes of all its claims: {places}"),
            )
        }
    };
    let draft = Draft::new(
        Reason::VolumeNodeConflict,
        summary,
        &[family(fit.pod, &claim.name)],
    );
    Some(draft.on_claim(&claim.name))
}

fn place(volume: &VolumeFacts) -> Option<String> {
    let labelled = || {
        ZONE_LABELS
            .iter()
            .find_map(|key| Some(format!("{key}={}", volume.labels.get(key)?)))
    };
    (!volume.node_terms.is_empty())
        .then(|| fit::show_terms(&volume.node_terms))
        .or_else(labelled)
}

fn in_use(fit: &Fit<'_>) -> Draft {
    let namespace = fit.pod.namespace();
    let exclusive = fit
        .cluster
        .claims
        .iter()
        .filter(|claim| claim.facts.access_modes == ["ReadWriteOncePod"]);
    let mut held = exclusive.map(|claim| (&claim.name, fit.cluster.users(namespace, &claim.name)));
    let draft = |summary: String| {
        Draft::new(Reason::Unschedulable, summary, &["volume in use"]).advise(ONE_POD_ONLY)
    };
    match held.find(|(_, users)| !users.is_empty()) {
        Some((claim, users)) => {
            let users = pods(users.into_iter().map(|(_, user)| user), namespace);
            draft(format!(
                "Claim {claim} is ReadWriteOncePod, and in use by {users}"
            ))
            .on_claim(claim)
        }
        None => draft("A volume that only one pod may use is in use by another".to_owned()),
    }
}
