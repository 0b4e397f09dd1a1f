//! The tool `explain`.

use anyhow::anyhow;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Args, Failure, Tool,
    answer::{Cause, NOTICE, few, fitting},
    block_on, connect,
};
use crate::{
    api::{self, Affected, RolloutChange},
    cli::selector,
    correlate::RootCause,
    query::{self, ObjectName, Overview, Question},
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Explain {
    /// The namespace, or * for all. By default, that of the kubeconfig's context.
    namespace: Option<String>,
    /// A pod's name, or KIND/NAME such as deploy/api, job/migrate or svc/web. By default, everything.
    target: Option<String>,
    /// Only pods with these labels, as in kubectl: app=api,tier!=cache.
    selector: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    notice: &'static str,
    /// What was looked at.
    checked: String,
    /// One for each root cause, the worst first. Empty when no fault was found.
    incidents: Vec<Incident>,
    /// Incidents that didn't fit. Name one as the target for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<String>,
    /// What could not be read, and so may hide a fault.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    not_seen: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Incident {
    /// The object to mend, as KIND/NAME.
    root: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    namespace: String,
    #[serde(flatten)]
    cause: Cause,
    /// The object that the evidence and the exit code are from.
    seen_in: String,
    /// How many pods it holds up.
    pods: usize,
    /// Other workloads that fail because of it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    affected: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    since: Option<String>,
    /// The rollout that brought the fault. Its undo changes the cluster, so it is the user's decision.
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<RolloutChange>,
    /// Whether it is over.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    recovered: bool,
}

impl Tool for Explain {
    const NAME: &str = "explain";
    const DESCRIPTION: &str = "Says why pods, workloads and Services are failing now: crashing, \
        Pending, not Ready, stuck terminating or unreachable. Gives each root cause with its evidence, \
        the rollout that brought it and the next step. One call replaces kubectl get, describe and logs.";
    const ASKS_THE_CLUSTER: bool = true;
    type Answer = Answer;

    fn call(self, server: &Args) -> Result<Answer, Failure> {
        let words = self.target.iter().flat_map(|it| it.splitn(2, ' '));
        let words = Vec::from_iter(words.filter(|it| !it.is_empty()).map(str::to_owned));
        let targets = Vec::from_iter(ObjectName::parse(&words).map_err(Failure::Input)?);
        let selector = selector::parse(self.selector.as_deref().unwrap_or_default());
        let selector = selector.map_err(|why| Failure::Input(anyhow!(why)))?;
        let answer = block_on(async {
            let (client, namespace) = connect(server, self.namespace.as_deref()).await?;
            let question = Question {
                namespace,
                targets,
                pods: None,
                evidence: server.evidence(),
                selector,
                policy: None,
            };
            let answer = query::ask_cluster(&client, &question, &|_| {}).await;
            answer.map_err(
                |(query::Error::Question(error) | query::Error::Cluster(error))| {
                    Failure::Cluster(error)
                },
            )
        })?;
        let pairs = answer.incidents.into_iter().zip(&answer.causes);
        let incidents = pairs.filter_map(|(incident, cause)| Incident::of(incident, cause));
        let (incidents, left_out) = fitting(incidents, |it| {
            format!("{}: {}", placed(&it.root, &it.namespace), it.cause.reason)
        });
        let recovered = (answer.recovered > 0).then(|| {
            format!(
                "Crashes that are over, and left out: {}. Name a target for its own",
                answer.recovered
            )
        });
        Ok(Answer {
            notice: NOTICE,
            checked: checked(&answer.overview),
            incidents,
            left_out,
            not_seen: few(answer.incomplete),
            notes: few(recovered.into_iter().chain(answer.notes)),
        })
    }
}

impl Incident {
    /// The query has disclosed the findings.
    fn of(incident: api::Incident, cause: &RootCause) -> Option<Self> {
        let lead = &cause.lead()?.member;
        let affected = |Affected { object, reason, .. }: &Affected| {
            format!(
                "{}: {reason}",
                placed(&object.to_string(), &object.namespace)
            )
        };
        Some(Self {
            root: incident.root.to_string(),
            namespace: incident.root.namespace,
            cause: Cause::disclosed(api::Finding {
                reason: incident.reason,
                summary: incident.summary,
                advice: incident.advice,
                confidence: incident.confidence,
                symptom: incident.symptom,
                container: incident.container,
                runbook: incident.runbook,
                ..lead.finding().clone()
            }),
            seen_in: format!("{}/{}", lead.key.kind, lead.key.name),
            pods: incident.pods,
            affected: few(incident.affected.iter().map(affected)),
            since: incident.since.map(|it| it.to_string()),
            change: incident.change,
            recovered: incident.recovered,
        })
    }
}

fn placed(object: &str, namespace: &str) -> String {
    match namespace {
        "" => object.to_owned(),
        _ => format!("{object} in {namespace}"),
    }
}

fn checked(overview: &Overview) -> String {
    let Overview {
        place,
        pods_seen,
        pods_starting,
        coverage,
        ..
    } = overview;
    let services = coverage
        .services
        .map(|count| format!(", Services: {count}"));
    format!(
        "Pods{place}: {pods_seen} ({pods_starting} still starting), workloads: {}{}",
        coverage.workloads,
        services.unwrap_or_default()
    )
}
