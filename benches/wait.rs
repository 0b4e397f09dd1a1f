//! Times `crashlens wait` beside `kubectl rollout status` and `helm --wait`, and counts its false
//! failures. `make bench SCENARIOS=wait` runs it; docs/wait.md gives the method.

// A benchmark that can't go on should stop with the reason.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[path = "../tests/cluster/wait/cases.rs"]
mod cases;
#[path = "../tests/cluster/harness/mod.rs"]
#[allow(
    dead_code,
    unused_imports,
    reason = "most of it is for tests of the operator"
)]
mod harness;
#[path = "../tests/cluster/wait/stage.rs"]
mod stage;

use std::{fs, sync::Mutex, thread, time::Instant};

use cases::Case;
use harness::{get, kubectl, text, try_with_input, until};
use serde_json::{Value, json};
use stage::{Stage, side_by_side};

/// Helm's default. kubectl has none.
const TIMEOUT: &str = "--timeout=300s";
const AWKWARD_AT_ONCE: usize = 17;

fn main() {
    if std::env::var_os("CRASHLENS_SCENARIO").is_none() {
        return println!("wait: needs a cluster; run it with `make bench`");
    }
    let [broken, awkward] = ["broken", "awkward"].map(|name| {
        kubectl(&["create", "namespace", name]);
        Stage::new(name)
    });
    write_chart(&broken);
    let cases = cases::broken();
    let cases = Vec::from_iter(cases.iter().filter(|it| it.kind() != "Pod"));
    side_by_side(&cases, |case| {
        helm(&broken, case, case.before.as_slice()).unwrap();
    });

    thread::scope(|scope| {
        let ours = side_by_side(&cases, |&case| {
            let stage = &broken;
            let path = path_of(case);
            let generation = || get(&path)["metadata"]["generation"].clone();
            let before = generation();
            let helm = scope.spawn(|| (helm(stage, case, &case.objects), Instant::now()));
            until("Helm to apply it", || generation() != before);
            let began = Instant::now();
            let kubectl = scope.spawn(|| (rollout_status(stage, case), Instant::now()));
            let ended = stage
                .wait(&[&case.target(), TIMEOUT, "-o", "json"], "")
                .end();
            let (took, answer) = (began.elapsed(), ended.json());
            let (result, reason) = (
                text(&answer["result"]),
                text(&answer["incidents"][0]["reason"]),
            );
            let ours = format!("{took:.1?} {result} {reason}");
            // Once the peers are done with it, so that it stops crashing.
            scope.spawn(move || {
                let [kubectl, helm] = [kubectl, helm].map(|it| it.join().unwrap());
                stage.delete(case);
                let [kubectl, helm] = [kubectl, helm].map(|(outcome, at)| {
                    format!(
                        "{:.1?} {}",
                        at.saturating_duration_since(began),
                        in_words(outcome)
                    )
                });
                println!(
                    "{:<28} crashlens {ours:<34} kubectl {kubectl:<18} helm {helm}",
                    case.target()
                );
            });
            took
        });
        println!(
            "The slowest verdict took {:.1?}",
            ours.iter().max().unwrap()
        );
        // The peers have minutes to go.
        count_false_failures(&awkward);
    });
}

fn path_of(case: &Case) -> String {
    let (version, kind) = (
        text(&case.objects[0]["apiVersion"]),
        case.kind().to_lowercase(),
    );
    format!("/apis/{version}/namespaces/broken/{kind}s/{}", case.name)
}

/// A chart that makes the objects in its values.
fn write_chart(stage: &Stage) {
    let chart = stage.folder.path().join("chart");
    fs::create_dir_all(chart.join("templates")).unwrap();
    fs::write(
        chart.join("Chart.yaml"),
        "apiVersion: v2\nname: case\nversion: 1.0.0\n",
    )
    .unwrap();
    let template = "{{ range .Values.objects }}\n---\n{{ toYaml . }}\n{{ end }}";
    fs::write(chart.join("templates/all.yaml"), template).unwrap();
}

fn helm(stage: &Stage, case: &Case, objects: &[Value]) -> Result<String, String> {
    let chart = stage.folder.path().join("chart");
    let release = [
        "upgrade",
        "--install",
        &case.name,
        chart.to_str().unwrap(),
        "-f",
        "-",
    ];
    let flags = ["-n", &stage.namespace, "--wait", "--wait-for-jobs", TIMEOUT];
    let values = json!({"objects": objects}).to_string();
    try_with_input("helm", &[&release[..], &flags].concat(), &values)
}

/// For a Job, which has no rollout status, what people use in its place.
fn rollout_status(stage: &Stage, case: &Case) -> Result<String, String> {
    let [verb, what] = match case.kind() {
        "Job" => ["wait", "--for=condition=Complete"],
        _ => ["rollout", "status"],
    };
    let arguments = [verb, what, &case.target(), "-n", &stage.namespace, TIMEOUT];
    try_with_input("kubectl", &arguments, "")
}

fn in_words(outcome: Result<String, String>) -> &'static str {
    match outcome {
        Ok(_) => "passed",
        Err(why) if why.contains("timed out") || why.contains("deadline exceeded") => "cut off",
        Err(_) => "failed",
    }
}

fn count_false_failures(stage: &Stage) {
    let cases = cases::awkward();
    let queue = Mutex::new(cases.iter());
    let next = || queue.lock().unwrap().next();
    let codes = side_by_side(&[(); AWKWARD_AT_ONCE], |()| {
        Vec::from_iter(std::iter::from_fn(next).map(|case| {
            let ended = stage.play(case, &[TIMEOUT]);
            if ended.code != 0 {
                println!("{}:\n{}{}", case.target(), ended.progress, ended.output);
            }
            ended.code
        }))
    });
    let [passed, failed, late] =
        [0, 3, 4].map(|code| codes.iter().flatten().filter(|it| **it == code).count());
    let all = cases.len();
    println!(
        "Of {all} healthy but awkward rollouts, {passed} succeeded, {failed} failed and {late} timed out"
    );
}
