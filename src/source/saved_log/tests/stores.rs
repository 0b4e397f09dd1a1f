//! Writes records as each store exports them.

use jiff::Timestamp;
use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub time: Timestamp,
    pub pod: &'a str,
    pub text: &'a str,
}

pub struct Store {
    pub name: &'static str,
    pub has_times: bool,
    pub names_pods: bool,
    pub export: fn(&[Row]) -> String,
}

const fn store(
    name: &'static str,
    has_times: bool,
    names_pods: bool,
    export: fn(&[Row]) -> String,
) -> Store {
    Store {
        name,
        has_times,
        names_pods,
        export,
    }
}

pub const STORES: &[Store] = &[
    store("gcloud", true, true, |rows| {
        pretty(rows.iter().map(log_entry).collect())
    }),
    store("gcloud YAML", true, true, |rows| {
        lines(rows, |row| {
            let Row { time, pod, .. } = row;
            let text = json!(row.text);
            format!(
                "---\ninsertId: a1\nresource:\n  labels:\n    pod_name: {pod}\ntextPayload: {text}\ntimestamp: '{time}'"
            )
        })
    }),
    store("aws", true, false, |rows| {
        let event = |row: &Row| json!({"timestamp": row.time.as_millisecond(), "message": row.text, "ingestionTime": 1});
        pretty(json!({"events": Vec::from_iter(rows.iter().map(event)), "nextForwardToken": "f/1"}))
    }),
    store("Container Insights", true, true, |rows| {
        table("@timestamp,@message", rows, |row| {
            vec![
                row.time.strftime("%F %T%.3f").to_string(),
                fluent_bit(row).to_string(),
            ]
        })
    }),
    store("CloudWatch CSV", true, false, |rows| {
        table("timestamp,message", rows, |row| {
            vec![row.time.as_millisecond().to_string(), row.text.into()]
        })
    }),
    store("Kibana", true, true, |rows| {
        table(
            r#""@timestamp","_id",message,log,"kubernetes.pod.name""#,
            rows,
            |row| {
                let time = row.time.strftime("%b %-d, %Y @ %T%.3f").to_string();
                vec![
                    time,
                    "x1".into(),
                    row.text.into(),
                    "-".into(),
                    row.pod.into(),
                ]
            },
        )
    }),
    store("Datadog", true, true, |rows| {
        table("Date,Host,Service,Content", rows, |row| {
            vec![
                format!("{:.3}", row.time),
                "\"node-1\"".into(),
                format!("\"{}\"", row.pod),
                row.text.into(),
            ]
        })
    }),
    store("Elasticsearch", true, true, |rows| {
        let hit = |row: &Row| json!({"_id": "x1", "_source": fluent_bit(row)});
        json!({"hits": {"hits": Vec::from_iter(rows.iter().map(hit))}, "took": 3}).to_string()
    }),
    store("Grafana", true, false, |rows| {
        lines(rows, |row| {
            format!(
                "{}\t{:.3}\t{}",
                row.time.as_millisecond(),
                row.time,
                row.text
            )
        })
    }),
    store("older Grafana", true, false, |rows| {
        let rows = lines(rows, |row| {
            format!("{}\t{}", row.time.strftime("%F %T%.3f"), row.text)
        });
        format!(
            "Common labels: {{\"app\":\"web\"}}\nLine limit: 1000\nTotal bytes processed: \"2 kB\"\n\n\n{rows}"
        )
    }),
    store("Grafana JSON", true, true, |rows| {
        let record = |row: &Row| {
            let nanoseconds = row.time.as_nanosecond().to_string();
            json!({"line": row.text, "timestamp": nanoseconds, "fields": {"pod": row.pod}})
        };
        pretty(rows.iter().map(record).collect())
    }),
    store("logcli", true, true, |rows| {
        let width = rows.iter().map(|row| row.pod.len()).max().unwrap() + r#"{pod=""}"#.len();
        lines(rows, |row| {
            format!(
                "{:.0} {:width$} {}",
                row.time,
                format!("{{pod={:?}}}", row.pod),
                row.text.trim()
            )
        })
    }),
    store("logcli JSON", true, true, |rows| {
        lines(
            rows,
            |row| json!({"labels": {"pod": row.pod}, "line": row.text, "timestamp": row.time}),
        )
    }),
    store("Fluent Bit", true, true, |rows| lines(rows, fluent_bit)),
    store("journalctl", true, true, |rows| {
        lines(rows, |row| {
            let is_printable = !row.text.contains(|c: char| c.is_control() && c != '\t');
            let message = if is_printable {
                json!(row.text)
            } else {
                json!(row.text.as_bytes())
            };
            let time = row.time.as_microsecond().to_string();
            json!({"__REALTIME_TIMESTAMP": time, "MESSAGE": message, "_SYSTEMD_UNIT": row.pod})
        })
    }),
    store("stern", false, true, |rows| {
        lines(rows, |row| format!("{} app {}", row.pod, row.text))
    }),
    store("stern in colour", false, true, |rows| {
        let rows = lines(rows, |row| {
            format!(
                "shop \x1b[96m{}\x1b[0m \x1b[36mapp\x1b[0m {}",
                row.pod, row.text
            )
        });
        format!("+ shop web › app\n{rows}- shop web › app\n")
    }),
    store("stern JSON", false, true, |rows| {
        lines(
            rows,
            |row| json!({"message": row.text, "nodeName": "node-1", "namespace": "shop", "podName": row.pod, "containerName": "app"}),
        )
    }),
];

/// Cloud Logging parses a line that is JSON.
fn log_entry(row: &Row) -> Value {
    let (key, payload) = match serde_json::from_str(row.text) {
        Ok(object @ Value::Object(_)) => ("jsonPayload", object),
        _ => ("textPayload", json!(row.text)),
    };
    let labels = json!({"namespace_name": "shop", "pod_name": row.pod, "container_name": "app"});
    json!({"insertId": "a1", key: payload, "timestamp": row.time, "resource": {"labels": labels}})
}

fn fluent_bit(row: &Row) -> Value {
    let date = row.time.as_microsecond() as f64 / 1e6;
    json!({"date": date, "stream": "stderr", "_p": "F", "log": row.text, "kubernetes": {"pod_name": row.pod}})
}

fn pretty(value: Value) -> String {
    format!("{value:#}\n")
}

fn lines<T: ToString>(rows: &[Row], line: impl Fn(&Row) -> T) -> String {
    rows.iter()
        .map(|row| line(row).to_string() + "\n")
        .collect()
}

fn table(header: &str, rows: &[Row], cells: fn(&Row) -> Vec<String>) -> String {
    let quoted = |cell: &String| format!("\"{}\"", cell.replace('"', "\"\""));
    format!("{header}\n")
        + &lines(rows, |row| {
            Vec::from_iter(cells(row).iter().map(quoted)).join(",")
        })
}
