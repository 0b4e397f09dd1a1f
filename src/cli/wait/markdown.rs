//! The outcome of a wait, for a job summary or a pull request.
//!
//! Whatever comes from the cluster is set as code. No escape keeps GitHub from making a link of a
//! URL, or a mention of an `@name`.

use super::report::{headline, plain};
use crate::{
    api::{Finding, Incident},
    diagnose::pending::words::list_of,
    query::wait::{Outcome, Standing},
};

const MAX_AFFECTED: usize = 10;

pub fn render(outcome: &Outcome) -> String {
    let mut blocks = vec![
        format!("## {}", headline(outcome)),
        table(&outcome.standings),
    ];
    for answer in &outcome.answers {
        for (incident, cause) in answer.incidents.iter().zip(&answer.causes) {
            let mut findings = cause.parts.iter().map(|it| it.member.finding());
            let root = findings.find(|it| it.summary == incident.summary);
            blocks.extend(incident_blocks(incident, root));
        }
    }
    let gaps = outcome.answers.iter().flat_map(|it| &it.incomplete);
    let gaps = gaps.chain(&outcome.incomplete);
    blocks.extend(gaps.map(|gap| format!("Not seen: {}", code(gap))));
    blocks.join("\n\n")
}

fn table(standings: &[Standing]) -> String {
    let cell = |text: &str| code(text).replace('|', "\\|");
    let rows = standings.iter().map(|it| {
        let (namespace, workload) = (cell(&it.namespace), cell(&it.workload.to_string()));
        format!(
            "\n| {namespace} | {workload} | {:?} | {} |",
            it.state,
            cell(&it.message)
        )
    });
    "| Namespace | Workload | State | Detail |\n|---|---|---|---|".to_owned()
        + &String::from_iter(rows)
}

/// `root` is the finding that has the evidence.
fn incident_blocks(incident: &Incident, root: Option<&Finding>) -> Vec<String> {
    let change = incident.change.as_ref();
    let fields = change.map(|it| it.describe_fields(incident.container.as_deref()));
    let affected = list_of(MAX_AFFECTED, incident.affected.iter().map(|it| &it.object));
    let facts = [
        ("Cause", Some(&incident.summary)),
        ("Revision", change.and_then(|it| it.revision.as_ref())),
        ("Changed", fields.as_ref()),
        ("Note", change.and_then(|it| it.note.as_ref())),
        ("Affects", Some(&affected)),
        ("Advice", Some(&incident.advice)),
        ("Runbook", incident.runbook.as_ref()),
    ];
    let facts = facts.into_iter().filter_map(|(label, text)| {
        Some(format!(
            "- **{label}:** {}",
            code(text.filter(|it| !it.is_empty())?)
        ))
    });
    let (reason, object) = (
        code(incident.reason.as_str()),
        code(&incident.root.to_string()),
    );
    let mut blocks = vec![
        format!("### {reason} in {object}"),
        Vec::from_iter(facts).join("\n"),
    ];
    blocks.extend(root.and_then(|it| fenced("Evidence", "text", &it.evidence)));
    blocks.extend(change.and_then(|it| fenced("Undo", "sh", &it.undo)));
    blocks
}

/// More backticks in a row than the text has, so that it can't end its own span or block.
fn backticks(text: &str, at_least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

fn one_line(text: &str) -> String {
    plain(text).replace(['\n', '\r'], " ")
}

fn code(text: &str) -> String {
    let text = one_line(text);
    let ticks = backticks(&text, 1);
    let padding = if text.contains('`') { " " } else { "" };
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

fn fenced(label: &str, language: &str, lines: &[String]) -> Option<String> {
    let text = Vec::from_iter(lines.iter().map(|it| one_line(it))).join("\n");
    let fence = backticks(&text, 3);
    (!lines.is_empty()).then(|| format!("**{label}:**\n\n{fence}{language}\n{text}\n{fence}"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{
        api::{Reason, Workload},
        query::wait::State,
    };

    #[test]
    fn text_from_the_cluster_cannot_leave_its_code() {
        let standing = Standing {
            namespace: "shop".into(),
            workload: Workload::new("Pod", "api"),
            state: State::Failed,
            message: "a|b`\n# @all".to_owned(),
        };
        let row = "\n| `shop` | `Pod/api` | Failed | `` a\\|b` # @all `` |";
        assert!(table(&[standing]).ends_with(row));

        let incident = json!({
            "id": "1", "root": {"kind": "Deployment", "name": "api"}, "container": "app", "pods": 1,
            "reason": "InvalidConfig", "summary": "``<img src=x>", "advice": "", "confidence": "High",
            "change": {
                "revision": "2", "undo": ["helm rollback shop"],
                "fields": [{"path": "containers[app].image", "from": "api:1", "to": "api:2"}],
            },
        });
        let mut root = Finding::new(Reason::InvalidConfig, String::new(), "", String::new());
        root.evidence = vec!["```".to_owned(), "[here](there)".to_owned()];
        let blocks = incident_blocks(&serde_json::from_value(incident).unwrap(), Some(&root));
        let expected = [
            "### `InvalidConfig` in `Deployment/api`",
            "- **Cause:** ``` ``<img src=x> ```\n- **Revision:** `2`\n\
             - **Changed:** `image api:1 -> api:2`",
            "**Evidence:**\n\n````text\n```\n[here](there)\n````",
            "**Undo:**\n\n```sh\nhelm rollback shop\n```",
        ];
        assert_eq!(blocks, expected);
    }
}
