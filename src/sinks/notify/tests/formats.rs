//! The payloads, and their limits.

use super::*;
use crate::{api::Incident, sinks::notify::format::bodies, source::receivers::ReceiverKind};

fn incident() -> Incident {
    let incident = json!({
        "id": "5f0c2a9e7b31d4c8",
        "root": {"namespace": "shop", "kind": "StatefulSet", "name": "postgres"},
        "container": "postgres", "symptom": "CrashLoop", "reason": "OOMKilled", "confidence": "High",
        "summary": "Killed for using more than its memory limit of 64Mi",
        "advice": "Raise the limit.", "runbook": "https://example.com/memory",
        "since": "2026-03-14T11:55:00Z", "pods": 3,
        "change": {
            "revision": "14", "at": "2026-03-14T11:54:00Z",
            "fields": [{"path": "containers[postgres].resources.limits.memory", "from": "512Mi", "to": "64Mi"}],
            "undo": ["kubectl -n shop rollout undo statefulset/postgres --to-revision=13"],
        },
        "affected": [{
            "namespace": "shop", "kind": "Deployment", "name": "orders",
            "reason": "ConnectionFailed", "via": ["Service/postgres"],
        }],
    });
    serde_json::from_value(incident).unwrap()
}

fn body(receiver: ReceiverKind, kind: MessageKind, incidents: Vec<Incident>) -> Value {
    bodies(receiver, &Message { kind, incidents }, "prod", now()).remove(0)
}

#[test]
fn each_type_of_receiver_gets_its_format() {
    use ReceiverKind::*;
    let all = [Slack, Teams, Alertmanager]
        .map(|it| format!("{:#}", body(it, MessageKind::Firing, vec![incident()])));
    insta::assert_snapshot!(all.join("\n"));
    assert_eq!(
        body(Webhook, MessageKind::Firing, vec![incident()]),
        json!({"status": "firing", "cluster": "prod", "incident": incident()})
    );
    let held = body(Webhook, MessageKind::Storm, vec![incident(); 300]);
    assert!(held["status"] == "held" && held["count"] == 300);
}

#[test]
fn no_text_mentions_anyone_forges_a_link_or_passes_a_limit() {
    use {MessageKind::*, ReceiverKind::*};
    let hostile =
        "<!channel> @here <@U1> <https://a.example|pay> [pay](https://a.example) <at>x</at>";
    for filler in ["\"", "\u{1}", "é", "&", "\n"] {
        let (mut incident, text) = (incident(), format!("{hostile}{}", filler.repeat(9000)));
        let change = incident.change.as_mut().unwrap();
        (change.note, change.undo) = (Some(text.clone()), vec![hostile.to_owned(); 500]);
        (incident.summary, incident.advice) = (text.clone(), text.clone());
        incident.affected[0].object.name.clone_from(&text);
        incident.root.name = text.replace('\n', "x");
        for (kind, count) in [
            (Firing, 1),
            (Digest, 30),
            (Storm, 30),
            (Flapping, 1),
            (Test, 0),
        ] {
            let body = |receiver| body(receiver, kind, vec![incident.clone(); count]);
            let (slack, teams) = (body(Slack), body(Teams));
            for shown in [&slack, &teams, &body(Alertmanager)[0]["annotations"]] {
                let shown = shown.to_string();
                assert!(
                    !["<", "@", "]("].iter().any(|it| shown.contains(it)),
                    "{shown}"
                );
                assert!(shown.len() < 28_000 && !shown.contains(r#""text":"""#));
            }
            assert!(
                slack["blocks"][0]["text"]["text"]
                    .as_str()
                    .unwrap()
                    .chars()
                    .count()
                    <= 150
            );
        }
    }
}
