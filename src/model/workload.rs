//! Names the workload that a pod belongs to, so that short-lived pods share one identity.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference};

use super::Pod;
use crate::api::Workload;

/// Labels by which tools that make a pod or an owner per run name what they run.
const RUN_LABELS: &[(&str, &str)] = &[
    ("workflows.argoproj.io/cron-workflow", "CronWorkflow"),
    (
        "workflows.argoproj.io/workflow-template",
        "WorkflowTemplate",
    ),
    (
        "workflows.argoproj.io/cluster-workflow-template",
        "ClusterWorkflowTemplate",
    ),
    (
        "sparkoperator.k8s.io/scheduled-app-name",
        "ScheduledSparkApplication",
    ),
    ("sparkoperator.k8s.io/app-name", "SparkApplication"),
    ("spark-app-name", "SparkApplication"),
    ("dag_id", "AirflowDag"),
    ("tekton.dev/pipeline", "Pipeline"),
    ("tekton.dev/task", "Task"),
];

/// Owners that people name, however much a name looks generated.
const LASTING_KINDS: &[&str] = &[
    "Deployment",
    "StatefulSet",
    "DaemonSet",
    "CronJob",
    "ReplicaSet",
    "ReplicationController",
    "DeploymentConfig",
    "Rollout",
];

/// What a pod itself says about its workload.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    /// The ReplicaSet, ReplicationController or Job whose owner is the workload.
    pub link: Option<Workload>,
    /// The workload, where there is no link or it can't be read.
    pub guess: Workload,
}

impl Origin {
    pub fn of(pod: &Pod) -> Self {
        let meta = &pod.metadata;
        let label = |key: &str| {
            meta.labels
                .as_ref()?
                .get(key)
                .filter(|value| !value.is_empty())
        };
        let unlinked = |guess| Self { link: None, guess };
        let owner = controller(meta);
        let (kind, name) = owner.map_or(("", ""), |owner| (&owner.kind, &owner.name));

        if !LASTING_KINDS.contains(&kind)
            && let Some((kind, name)) = RUN_LABELS
                .iter()
                .find_map(|(key, kind)| Some((kind, label(key)?)))
        {
            return unlinked(Workload::new(kind, stem(name)));
        }
        let guess = match kind {
            "ReplicaSet" => {
                let above = |key: &str, kind| {
                    let name = name.strip_suffix(label(key)?.as_str())?.strip_suffix('-')?;
                    Some(Workload::new(kind, name))
                };
                above("pod-template-hash", "Deployment")
                    .or_else(|| above("rollouts-pod-template-hash", "Rollout"))
            }
            // A DeploymentConfig makes one for each rollout, named after its number. The pod that
            // carries the rollout out has only the second label.
            "ReplicationController" => name.rsplit_once('-').and_then(|(config, number)| {
                let is_labelled = label("deploymentconfig").is_some_and(|it| it == config)
                    || label("openshift.io/deployer-pod-for.name").is_some_and(|it| it == name);
                (is_labelled && number.parse::<u64>().is_ok())
                    .then(|| Workload::new("DeploymentConfig", config))
            }),
            // A CronJob appends the scheduled time, in minutes since 1970.
            "Job" => name.rsplit_once('-').and_then(|(cron_job, time)| {
                let is_minutes = time.len() == 8 && time.parse().is_ok_and(|t: u32| t > 25_000_000);
                is_minutes.then(|| Workload::new("CronJob", cron_job))
            }),
            // A static pod is named after its manifest and its node.
            "Node" => {
                let manifest = pod
                    .name()
                    .strip_suffix(name)
                    .and_then(|n| n.strip_suffix('-'));
                return unlinked(Workload::new("Pod", manifest.unwrap_or(pod.name())));
            }
            _ => return unlinked(above("Pod", meta)),
        };
        let guess = guess.unwrap_or_else(|| named(kind, name));
        Self {
            link: Some(Workload::new(kind, name)),
            guess,
        }
    }
}

/// An object's owner, or the object itself where it has none.
pub fn above(kind: &str, meta: &ObjectMeta) -> Workload {
    let prefix = meta
        .generate_name
        .as_deref()
        .map(|prefix| prefix.trim_end_matches(['-', '.']));
    match (controller(meta), prefix.filter(|prefix| !prefix.is_empty())) {
        (Some(owner), _) => named(&owner.kind, &owner.name),
        (None, Some(prefix)) => Workload::new(kind, stem(prefix)),
        (None, None) => named(kind, meta.name.as_deref().unwrap_or_default()),
    }
}

fn controller(meta: &ObjectMeta) -> Option<&OwnerReference> {
    let owners = meta.owner_references.as_deref()?;
    owners
        .iter()
        .find(|owner| owner.controller == Some(true))
        .or(owners.first())
}

fn named(kind: &str, name: &str) -> Workload {
    Workload::new(
        kind,
        if LASTING_KINDS.contains(&kind) {
            name
        } else {
            stem(name)
        },
    )
}

/// The name up to its first part that a program made up.
fn stem(name: &str) -> &str {
    let dashes = name
        .match_indices('-')
        .map(|(position, _)| position)
        .filter(|at| *at > 0);
    let mut stems = dashes.filter_map(|position| {
        let (stem, rest) = name.split_at(position);
        is_generated(rest.split('-').nth(1)?).then_some(stem)
    });
    stems.next().unwrap_or(name)
}

fn is_generated(part: &str) -> bool {
    // The API server's suffixes leave out vowels and look-alike digits.
    const SUFFIX_ALPHABET: &str = "bcdfghjklmnpqrstvwxz2456789";
    const WORDS_IN_THAT_ALPHABET: &[&str] = &["https", "httpd", "mssql", "pgsql", "smtpd", "http2"];
    let digits = part.bytes().filter(u8::is_ascii_digit).count();
    let switches = (part.as_bytes().windows(2))
        .filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit())
        .count();
    let is_suffix = part.len() == 5
        && part.chars().all(|c| SUFFIX_ALPHABET.contains(c))
        && !WORDS_IN_THAT_ALPHABET.contains(&part);
    let is_number = digits == part.len() && digits >= 5;
    let is_hash = part.len() >= 7 && digits > 0 && part.bytes().all(|b| b.is_ascii_hexdigit());
    is_suffix || is_number || is_hash || part.len() >= 6 && switches >= 3
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::model::testing::pod;

    fn guess(name: &str, owner: &str, labels: Value) -> String {
        let owners: Vec<_> = (owner.split_once('/').into_iter())
            .map(|(kind, name)| json!({"kind": kind, "name": name, "controller": true}))
            .collect();
        let metadata = json!({"name": name, "ownerReferences": owners, "labels": labels});
        Origin::of(&pod(json!({"metadata": metadata})))
            .guess
            .to_string()
    }

    #[test]
    fn a_pod_alone_names_its_workload() {
        let none = || json!({});
        for (name, owner, labels, expected) in [
            (
                "x",
                "ReplicaSet/api-7d9f",
                json!({"pod-template-hash": "7d9f"}),
                "Deployment/api",
            ),
            (
                "x",
                "ReplicationController/web-html5-12",
                json!({"deploymentconfig": "web-html5"}),
                "DeploymentConfig/web-html5",
            ),
            (
                "web-3-deploy",
                "ReplicationController/web-3",
                json!({"openshift.io/deployer-pod-for.name": "web-3"}),
                "DeploymentConfig/web",
            ),
            (
                "x",
                "ReplicationController/web-3",
                none(),
                "ReplicationController/web-3",
            ),
            ("x", "Rollout/shop-10001", none(), "Rollout/shop-10001"),
            ("x", "ReplicaSet/plain", none(), "ReplicaSet/plain"),
            (
                "x",
                "StatefulSet/db-20240101",
                none(),
                "StatefulSet/db-20240101",
            ),
            ("x", "Job/backup-29555400", none(), "CronJob/backup"),
            ("x", "Job/migrate-20260314", none(), "Job/migrate"),
            ("x", "Workflow/build-q7bxk", none(), "Workflow/build"),
            (
                "x",
                "Workflow/y",
                json!({"workflows.argoproj.io/cron-workflow": "etl"}),
                "CronWorkflow/etl",
            ),
            (
                "x",
                "Pod/driver",
                json!({"spark-app-name": "sessions"}),
                "SparkApplication/sessions",
            ),
            (
                "load-a1b2c3d4",
                "",
                json!({"dag_id": "sales"}),
                "AirflowDag/sales",
            ),
            ("x", "Cluster/orders", none(), "Cluster/orders"),
            ("etcd-node-1", "Node/node-1", none(), "Pod/etcd"),
            (
                "run-0b1c9e52-7f3a-4d2e-9c1b-5a6f7e8d9c0b",
                "",
                none(),
                "Pod/run",
            ),
            ("web-1", "", none(), "Pod/web-1"),
            ("proxy-https", "", none(), "Pod/proxy-https"),
            ("app-oauth2-proxy", "", none(), "Pod/app-oauth2-proxy"),
        ] {
            assert_eq!(guess(name, owner, labels), expected);
        }
    }

    #[test]
    fn generated_pods_are_grouped_by_their_prefix() {
        let pod = pod(json!({"metadata": {"name": "probe-aeiou", "generateName": "probe-"}}));
        assert_eq!(Origin::of(&pod).guess.to_string(), "Pod/probe");
    }
}
