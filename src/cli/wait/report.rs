//! The outcome of a wait, as text and as JSON.

use std::time::Duration;

use serde_json::{Map, Value, json};

use crate::{
    cli::explain,
    diagnose::pending::words::count,
    logs::Redactor,
    query::wait::{Outcome, Standing, State, Verdict},
};

pub fn lasted(time: Duration) -> String {
    match time.as_secs() {
        seconds @ ..60 => format!("{seconds}s"),
        seconds => format!("{}m{:02}s", seconds / 60, seconds % 60),
    }
}

/// Without control characters, whoever wrote it.
pub fn plain(text: &str) -> String {
    Redactor::default().clean(text)
}

pub fn describe(it: &Standing) -> String {
    format!("{}: {}: {}", it.namespace, it.workload, it.message)
}

pub fn headline(outcome: &Outcome) -> String {
    let (all, time) = (&outcome.standings, lasted(outcome.elapsed));
    let having = |state| all.iter().filter(|it| it.state == state).count();
    let workloads = count(all.len(), "workload");
    match outcome.verdict {
        Verdict::Succeeded => format!("Succeeded after {time}: {workloads} rolled out"),
        Verdict::Failed => {
            let failed = having(State::Failed);
            format!("Failed after {time}: {failed} of {workloads} can't succeed")
        }
        Verdict::TimedOut => {
            let open = all.len() - having(State::Succeeded);
            format!("Timed out after {time}: {open} of {workloads} not done")
        }
    }
}

pub fn text(outcome: &Outcome) -> String {
    let mut lines = vec![headline(outcome)];
    let is_to_blame = |it: &&Standing| match outcome.verdict {
        Verdict::Failed => it.state == State::Failed,
        _ => it.state != State::Succeeded,
    };
    let blamed = outcome.standings.iter().filter(is_to_blame);
    lines.extend(blamed.map(|it| format!("  {}", plain(&describe(it)))));
    lines.extend((outcome.answers.iter()).map(|it| format!("\n{}", explain::render(it))));
    lines.extend((outcome.incomplete.iter()).map(|gap| format!("Not seen: {}", plain(gap))));
    lines.join("\n")
}

/// That of `explain`, for all namespaces together, with `result` and `rollouts`.
pub fn json(outcome: &Outcome) -> serde_json::Result<String> {
    let mut document = Map::from_iter([
        ("result".to_owned(), json!(outcome.verdict)),
        ("rollouts".to_owned(), json!(outcome.standings)),
        ("pods".to_owned(), json!([])),
        ("incomplete".to_owned(), json!(outcome.incomplete)),
    ]);
    for answer in &outcome.answers {
        let fields: Map<_, _> = serde_json::from_value(serde_json::to_value(answer)?)?;
        for (key, more) in fields {
            match (document.entry(key).or_insert(Value::Null), more) {
                (Value::Array(all), Value::Array(more)) => all.extend(more),
                (all, more) => *all = more,
            }
        }
    }
    serde_json::to_string_pretty(&document)
}
