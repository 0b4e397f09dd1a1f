//! `crashlens explain`, beside the kubectl commands that it stands for.

use std::time::{Duration, Instant};

use crate::{
    api::{Api, for_each},
    fleet::{self, PODS_PER_TEAM, Pod, REPLICAS},
    percentile, report, setting,
};

/// On a cluster with so many teams, which it leaves as it was.
pub async fn measure(api: &Api, teams: usize) {
    let (namespace, crashlens) = (fleet::team(0), setting("CRASHLENS_OPERATOR"));
    let (replica, pods) = (
        |number| Pod::replica(&namespace, number),
        teams * PODS_PER_TEAM,
    );
    let workload = replica(0).workload;
    for_each(0..REPLICAS, async |number| {
        replica(number).back_off(api, 3).await
    })
    .await;

    let its_pods = format!("-n {namespace} -l app.kubernetes.io/name={workload}");
    let ours = format!("{crashlens} explain -n {namespace} deploy/{workload}");
    let theirs = format!(
        "kubectl describe pods {its_pods} && kubectl logs {its_pods} -c app --previous --tail=-1"
    );
    let times = compare(ours, theirs, 11).await;
    report(
        &format!("{pods} pods: explain deploy/x, and kubectl describe and logs"),
        times,
    );
    let times = compare(
        format!("{crashlens} explain -A"),
        "kubectl get pods -A -o json".to_owned(),
        3,
    )
    .await;
    report(
        &format!("{pods} pods: explain -A, and kubectl get pods -A -o json"),
        times,
    );

    for_each(0..REPLICAS, async |number| {
        replica(number).delete(api).await;
        Pod {
            node: number,
            ..replica(number)
        }
        .start(api)
        .await;
    })
    .await;
}

/// Runs them in turn, and gives their medians.
async fn compare(ours: String, theirs: String, rounds: usize) -> String {
    let run = move || {
        let times = (0..rounds).map(|_| {
            (
                time(&ours, "UnhandledError"),
                time(&theirs, "CrashLoopBackOff"),
            )
        });
        times.unzip::<_, _, Vec<_>, Vec<_>>()
    };
    let (ours, theirs) = tokio::task::spawn_blocking(run).await.unwrap();
    format!(
        "{:.2?} against {:.2?}",
        percentile(&ours, 50),
        percentile(&theirs, 50)
    )
}

fn time(command: &str, expected: &str) -> Duration {
    let began = Instant::now();
    let output = std::process::Command::new("sh")
        .args(["-c", command])
        .output()
        .unwrap();
    let time = began.elapsed();
    let is_right = memchr::memmem::find(&output.stdout, expected.as_bytes()).is_some();
    assert!(
        output.status.success() && is_right,
        "{command}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    time
}
