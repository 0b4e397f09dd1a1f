//! Finds the message, the time and the source among a record's fields or columns.
//!
//! The names are those of Cloud Logging (googleapis, google/logging/v2/log_entry.proto), CloudWatch
//! (aws-cli, examples/logs/get-log-events.rst), logcli (Loki, pkg/logcli/output/jsonl.go), Grafana
//! (`logRowsToReadableJson`) and stern (stern/tail_utils.go), and those in the output of Fluent Bit,
//! journalctl, Kibana and Datadog.

use serde_json::{Map, Value};

use super::{
    records::{Order, Record},
    time,
};

pub type Fields = Map<String, Value>;

// Each list has the surest name first.
#[rustfmt::skip]
const MESSAGE: &[&str] = &[
    "textPayload", "log", "line", "@message", "message", "MESSAGE", "content", "jsonPayload.message",
];
#[rustfmt::skip]
const TIME: &[&str] = &["__REALTIME_TIMESTAMP", "tsNs", "@timestamp", "date", "timestamp", "time"];
#[rustfmt::skip]
const NAMESPACE: &[&str] = &[
    "kubernetes.namespace_name", "kubernetes.namespace", "resource.labels.namespace_name",
    "labels.namespace", "fields.namespace", "kube_namespace", "namespace",
];
#[rustfmt::skip]
const POD: &[&str] = &[
    "kubernetes.pod_name", "kubernetes.pod.name", "resource.labels.pod_name", "labels.pod",
    "fields.pod", "podName", "pod_name", "pod",
];
#[rustfmt::skip]
const CONTAINER: &[&str] = &[
    "kubernetes.container_name", "kubernetes.container.name", "resource.labels.container_name",
    "labels.container", "fields.container", "containerName", "container_name", "CONTAINER_NAME",
    "container.name", "container",
];
/// What tells writers apart where no pod is named. `UNIT` is the one that systemd is speaking of.
const WRITER: &[&str] = &[
    "logStreamName",
    "@logStream",
    "UNIT",
    "_SYSTEMD_UNIT",
    "service",
];
const LEVEL: &[&str] = &[
    "level",
    "severity",
    "lvl",
    "levelname",
    "log.level",
    "@level",
];

/// No logger writes these.
#[rustfmt::skip]
const STORES_OWN: &[&str] = &[
    "textPayload", "jsonPayload", "insertId", "__REALTIME_TIMESTAMP", "ingestionTime", "logtag", "_p",
];
/// What Fluent Bit puts beside the fields of a program's JSON, when it merges the two.
const COLLECTORS_OWN: &[&str] = &["kubernetes", "docker", "stream", "logtag", "_p", "date"];
/// Docker splits a line here.
const DOCKER_PIECE_BYTES: usize = 16 * 1024;

/// The name by which a table's column is known here.
pub fn column(title: &str) -> Option<&'static str> {
    let title = title.trim().replace(' ', "_");
    let lists = [
        MESSAGE,
        TIME,
        NAMESPACE,
        POD,
        CONTAINER,
        WRITER,
        LEVEL,
        STORES_OWN,
        &["host"],
    ];
    let mut names = lists.into_iter().flatten().copied();
    names.find(|name| name.eq_ignore_ascii_case(&title))
}

/// Whether a list or a table of such records is an export. One that a program prints of its own
/// events has levels, and doesn't say where they come from.
pub fn is_listed_record(fields: &Fields) -> bool {
    let has = |names| first(fields, names).is_some();
    let is_placed = has(POD) || has(CONTAINER) || has(WRITER) || has(&["@timestamp"]);
    let is_a_stores = has(STORES_OWN) || has(&["line", "log"]) || is_placed;
    is_envelope(fields) || (has(MESSAGE) && (has(TIME) || has(POD)) && (is_a_stores || !has(LEVEL)))
}

/// Whether a JSON object on its own is a store's wrapping, and not a logger's line.
pub fn is_envelope(fields: &Fields) -> bool {
    let has = |names| first(fields, names).is_some();
    let has_text = |name| fields.get(name).is_some_and(Value::is_string);
    let is_collected = has(&POD[..2]);
    has(STORES_OWN)
        || (has_stream(fields) && (has_text("log") || is_collected))
        || (has_text("log") && (is_collected || has_only(fields, &["log", "date", "@timestamp"])))
        || (has_text("line")
            && has(TIME)
            && has_only(fields, &["line", "timestamp", "date", "labels", "fields"]))
        || (has_text("message") && has(POD) && has(CONTAINER) && !has(LEVEL))
}

/// A line of Docker's own log file, which the log engine reads with its time and stream.
pub fn is_dockers(fields: &Fields) -> bool {
    let log = fields.get("log").and_then(Value::as_str);
    log.is_some_and(|it| it.ends_with('\n'))
        && has_only(fields, &["log", "stream", "time", "attrs"])
}

pub fn record(fields: &Fields, usual_order: Order) -> Record {
    let is_cut = |log: &str| log.len() == DOCKER_PIECE_BYTES && !log.ends_with('\n');
    let outer = Record {
        text: message(fields),
        time: TIME.iter().find_map(|name| match get(fields, name)? {
            Value::String(text) => time::parse(text),
            number => time::parse(&number.as_number()?.to_string()),
        }),
        source: source(fields),
        is_partial: match text(fields, &["logtag", "_p"]) {
            Some(tag) => tag == "P",
            None => text(fields, &["log"]).is_some_and(is_cut),
        },
        usual_order,
    };
    unwrapped(outer)
}

/// CloudWatch and Loki often hold Fluent Bit's record as their message.
pub fn unwrapped(outer: Record) -> Record {
    let inner = outer
        .text
        .starts_with('{')
        .then(|| serde_json::from_str(&outer.text).ok());
    let is_collected = |it: &Fields| is_envelope(it) && (has_stream(it) || it.contains_key("log"));
    let Some(inner) = inner.flatten().filter(is_collected) else {
        return outer;
    };
    let inner = record(&inner, outer.usual_order);
    Record {
        time: outer.time.or(inner.time),
        source: if inner.source.is_empty() {
            outer.source
        } else {
            inner.source
        },
        ..inner
    }
}

/// The order of the store that wrote this JSON record.
pub fn usual_order(fields: &Fields) -> Order {
    match first(fields, &["textPayload", "jsonPayload", "line", "@message"]) {
        Some(_) => Order::NewestFirst,
        None => Order::OldestFirst,
    }
}

fn message(fields: &Fields) -> String {
    let has_level = |fields| first(fields, LEVEL).is_some();
    // Cloud Logging parses a program's JSON, and moves its severity out of it.
    if let Some(Value::Object(payload)) = fields.get("jsonPayload") {
        if let Some(text) = text(payload, MESSAGE).filter(|_| payload.len() == 1) {
            return text.to_owned();
        }
        let severity = fields.get("severity").filter(|_| !has_level(payload));
        let mut payload = payload.clone();
        payload.extend(severity.map(|it| ("severity".to_owned(), it.clone())));
        return Value::Object(payload).to_string();
    }
    let is_merged = has_stream(fields)
        && !fields.get("log").is_some_and(Value::is_string)
        && (has_level(fields) || !fields.contains_key("message"));
    if is_merged {
        let mut own = fields.clone();
        own.retain(|name, _| !COLLECTORS_OWN.contains(&&**name));
        return Value::Object(own).to_string();
    }
    match (text(fields, MESSAGE), first(fields, MESSAGE)) {
        (Some(text), _) => text.to_owned(),
        // The journal gives a message with control characters, such as colours, as its bytes.
        (None, Some(Value::Array(bytes))) => {
            let bytes = bytes
                .iter()
                .filter_map(|it| u8::try_from(it.as_u64()?).ok());
            String::from_utf8_lossy(&bytes.collect::<Vec<_>>()).into_owned()
        }
        (None, Some(parsed @ Value::Object(_))) => parsed.to_string(),
        _ => String::new(),
    }
}

pub fn source(fields: &Fields) -> String {
    let part = |names| text(fields, names).map(|it| it.trim_matches(['"', ' ']));
    let parts = match (part(POD), part(CONTAINER)) {
        (None, None) => [part(&["host"]), part(WRITER), None],
        (pod, container) => [part(NAMESPACE), pod, container],
    };
    parts.into_iter().flatten().collect::<Vec<_>>().join("/")
}

fn has_stream(fields: &Fields) -> bool {
    matches!(text(fields, &["stream"]), Some("stdout" | "stderr"))
}

fn has_only(fields: &Fields, names: &[&str]) -> bool {
    fields.keys().all(|name| names.contains(&&**name))
}

/// Kibana writes a hyphen for a field that a record lacks.
fn text<'a>(fields: &'a Fields, names: &[&str]) -> Option<&'a str> {
    let mut texts = names.iter().filter_map(|name| get(fields, name)?.as_str());
    texts.find(|text| !matches!(*text, "" | "-"))
}

fn first<'a>(fields: &'a Fields, names: &[&str]) -> Option<&'a Value> {
    names.iter().find_map(|name| get(fields, name))
}

/// A dotted name is one key in a table, and a path in JSON.
fn get<'a>(fields: &'a Fields, name: &str) -> Option<&'a Value> {
    fields.get(name).or_else(|| {
        let (outer, inner) = name.split_once('.')?;
        get(fields.get(outer)?.as_object()?, inner)
    })
}
