//! A message as each type of receiver takes it.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{
    message::{Message, MessageKind},
    text::{Fact, Style, Text},
};
use crate::{
    api::Incident, cache::CONTROLLER_KINDS, logs, model::after, source::receivers::ReceiverKind,
};

const MAX_LISTED: usize = 200;
const MAX_AFFECTED: usize = 200;
const ALERTS_IN_A_REQUEST: usize = 64;
/// An alert that isn't refreshed ends by itself. This outlasts a change of leader.
const ALERT_LIFETIME: SignedDuration = SignedDuration::from_mins(10);
const TEST_ALERT_LIFETIME: SignedDuration = SignedDuration::from_mins(2);
/// Of a header block, in characters.
const SLACK_HEADER: usize = 150;

/// One for each request.
pub fn bodies(kind: ReceiverKind, message: &Message, cluster: &str, now: Timestamp) -> Vec<Value> {
    let text = || Text::of(message, cluster, now);
    match kind {
        ReceiverKind::Webhook => vec![webhook(message, cluster)],
        ReceiverKind::Slack => vec![slack(&text(), cluster)],
        ReceiverKind::Teams => vec![teams(&text())],
        ReceiverKind::Alertmanager if message.kind == MessageKind::Test => vec![json!([{
            "labels": {"alertname": "CrashlensTest", "severity": "info", "cluster": cluster},
            "annotations": {"summary": text().title},
            "startsAt": now,
            "endsAt": after(now, TEST_ALERT_LIFETIME),
        }])],
        ReceiverKind::Alertmanager => (message.incidents.chunks(ALERTS_IN_A_REQUEST))
            .map(|some| some.iter().map(|it| alert(it, cluster, now)).collect())
            .collect(),
    }
}

fn webhook(message: &Message, cluster: &str) -> Value {
    let status = match message.kind {
        MessageKind::Firing | MessageKind::Alerts => "firing",
        MessageKind::Resolved => "resolved",
        MessageKind::Digest => "digest",
        MessageKind::Storm | MessageKind::Flapping => "held",
        MessageKind::Test => "test",
    };
    let mut listed = message
        .incidents
        .iter()
        .take(MAX_LISTED)
        .cloned()
        .map(|mut it| {
            it.affected.truncate(MAX_AFFECTED);
            json!(it)
        });
    match message.kind {
        MessageKind::Firing | MessageKind::Resolved => {
            json!({"status": status, "cluster": cluster, "incident": listed.next()})
        }
        _ => json!({
            "status": status, "cluster": cluster,
            "count": message.incidents.len(), "incidents": Value::from_iter(listed),
        }),
    }
}

/// Block Kit's rich text, in which a mention or a link is an element and never markup
/// (packages/types/src/block-kit in Slack's node-slack-sdk).
fn slack(text: &Text, cluster: &str) -> Value {
    let plain = |text: &str| json!({"type": "text", "text": text});
    let section = |elements: Value| json!({"type": "rich_text_section", "elements": elements});
    let mut elements = Vec::new();
    for Fact {
        label,
        value,
        style,
    } in &text.facts
    {
        let label = json!({"type": "text", "text": format!("{label}: "), "style": {"bold": true}});
        elements.extend(match style {
            Style::Prose => vec![section(json!([label, plain(value)]))],
            Style::Link => vec![section(json!([label, {"type": "link", "url": value}]))],
            Style::Command => vec![
                section(json!([label])),
                json!({"type": "rich_text_preformatted", "elements": [plain(value)]}),
            ],
        });
    }
    if !text.lines.is_empty() {
        let items = Value::from_iter(text.lines.iter().map(|it| section(json!([plain(it)]))));
        elements.push(json!({"type": "rich_text_list", "style": "bullet", "elements": items}));
    }
    let mark = if text.is_good_news { "🟢" } else { "🔴" };
    let header = logs::cut(&format!("{mark} {}", text.title), SLACK_HEADER);
    // What a phone shows. It is parsed, so the three characters of the markup are escaped.
    let preview = format!("{} ({cluster})", text.title);
    json!({
        "text": preview.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"),
        "unfurl_links": false,
        "blocks": [
            {"type": "header", "text": {"type": "plain_text", "text": header}},
            {"type": "rich_text", "elements": elements},
        ],
    })
}

/// An Adaptive Card for a Workflows webhook. Unlike a TextBlock, a TextRun has no Markdown
/// (schemas/src/elements/inlines/TextRun.json in Microsoft's AdaptiveCards).
fn teams(text: &Text) -> Value {
    let run = |text: &str| json!({"type": "TextRun", "text": text});
    let block =
        |inlines: Value| json!({"type": "RichTextBlock", "spacing": "Small", "inlines": inlines});
    let color = if text.is_good_news {
        "Good"
    } else {
        "Attention"
    };
    let mut body = vec![block(json!([
        {"type": "TextRun", "text": text.title, "weight": "Bolder", "size": "Medium", "color": color},
    ]))];
    for Fact {
        label,
        value,
        style,
    } in &text.facts
    {
        let label = json!({"type": "TextRun", "text": format!("{label}: "), "weight": "Bolder"});
        let mut shown = run(value);
        match style {
            Style::Prose => {}
            Style::Link => shown["selectAction"] = json!({"type": "Action.OpenUrl", "url": value}),
            Style::Command => {
                let code =
                    |it| block(json!([{"type": "TextRun", "text": it, "fontType": "Monospace"}]));
                body.push(block(json!([label])));
                body.extend(value.lines().map(code));
                continue;
            }
        }
        body.push(block(json!([label, shown])));
    }
    body.extend(
        text.lines
            .iter()
            .map(|it| block(json!([run(&format!("• {it}"))]))),
    );
    json!({
        "type": "message",
        "attachments": [{
            "contentType": "application/vnd.microsoft.card.adaptive",
            "contentUrl": null,
            "content": {
                "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
                "type": "AdaptiveCard",
                "version": "1.2",
                "msteams": {"width": "Full"},
                "body": body,
            },
        }],
    })
}

/// Its labels are its identity, so they hold only what the record does.
fn alert(incident: &Incident, cluster: &str, now: Timestamp) -> Value {
    let Incident {
        root, reason, id, ..
    } = incident;
    let mut labels = json!({
        "alertname": "CrashlensIncident", "severity": "warning", "cluster": cluster,
        "kind": root.kind, "name": root.name, "reason": reason, "incident": id,
    });
    if !root.namespace.is_empty() {
        labels["namespace"] = json!(root.namespace);
    }
    // As the Prometheus alerts have it, so that one route or silence fits both.
    if root.kind == "Pod" || CONTROLLER_KINDS.contains(&&*root.kind) {
        labels["workload"] = json!(root.name);
    }
    // Its end replaces its annotations, and a template shows them then too.
    let firing = Incident {
        recovered: false,
        ..incident.clone()
    };
    let text = Text::of_incident(&firing, cluster, now);
    let mut annotations = json!({"summary": text.title});
    for Fact { label, value, .. } in text.facts {
        let key = match label {
            "Cluster" | "Namespace" => continue,
            "Cause" => "description",
            "Changed" => "change",
            "Runbook" => "runbook_url",
            "More" => "command",
            other => &other.to_lowercase(),
        };
        annotations[key] = json!(value);
    }
    json!({
        "labels": labels,
        "annotations": annotations,
        "startsAt": incident.since.unwrap_or(now).min(now),
        "endsAt": if incident.recovered { now } else { after(now, ALERT_LIFETIME) },
    })
}
