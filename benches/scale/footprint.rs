//! Memory, CPU and requests on a large healthy cluster, beside a Go informer.

use std::{process::Command, time::Duration};

use crate::{
    api::Api,
    explain,
    fleet::{self, Pod},
    process::{Operator, Process, megabytes},
    replay::Replay,
    report, until,
};

const IDLE: Duration = Duration::from_secs(30);

pub async fn run(api: &Api) {
    for teams in [0..1, 1..10] {
        fleet::add_teams(api, teams.clone()).await;
        explain::measure(api, teams.end).await;
    }
    let size = api
        .send(
            "GET",
            &Pod::replica(&fleet::team(0), 0).path(),
            &serde_json::Value::Null,
        )
        .await
        .len();
    report("Size of a pod", format!("{size} bytes"));

    // The least that a Go program which caches pods can use.
    let informer = Process::spawn(Command::new("kube-controller-manager").args([
        "--controllers=replicationcontroller-controller",
        "--leader-elect=false",
        "--secure-port=0",
        "--v=2",
        "--kubeconfig",
        &std::env::var("KUBECONFIG").unwrap(),
    ]));
    until("the informer", async || {
        informer
            .log()
            .lines()
            .any(|line| line.contains("Caches populated") && line.contains("v1.Pod\""))
    })
    .await;
    report(
        "10,000 pods, Go informer: CPU until synced",
        format!("{:.2?}", informer.cpu()),
    );
    report(
        "10,000 pods, Go informer: peak memory, no relist",
        megabytes(informer.peak_bytes()),
    );
    drop(informer);

    measure("10,000").await;

    let replay = Replay::start(api).await;
    // The first run records.
    drop(replay.operator(1).await);
    for (copies, pods) in [(1, "10,000"), (15, "150,000")] {
        let operator = replay.operator(copies).await;
        let cpu = format!("{:.2?}", operator.process.cpu());
        report(&format!("{pods} pods, replayed: CPU until ready"), cpu);
        replay.relist().await;
        let peak = megabytes(operator.process.peak_bytes());
        report(
            &format!("{pods} pods, replayed: peak memory, a relist included"),
            peak,
        );
    }
}

/// What the real API server holds on a machine with 24 GiB.
pub async fn large(api: &Api) {
    fleet::add_teams(api, 0..50).await;
    measure("50,000").await;
}

async fn measure(pods: &str) {
    let operator = Operator::start(&[]).await;
    report(
        &format!("{pods} pods: CPU until ready"),
        format!("{:.2?}", operator.process.cpu()),
    );

    operator.settle().await;
    let before = operator.requests().await;
    tokio::time::sleep(IDLE).await;
    report(
        &format!("{pods} pods: requests but watches in {IDLE:?} idle"),
        operator.requests().await - before,
    );

    // Nearly all are the pages of its lists.
    let reads = async || {
        operator
            .sum("crashlens_api_requests_total", r#"code="200",method="GET""#)
            .await
    };
    let first_list = reads().await;
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tooling/cluster");
    assert!(
        Command::new(script)
            .args(["restart", "apiserver"])
            .status()
            .unwrap()
            .success()
    );
    until("the relist", async || reads().await >= 1.9 * first_list).await;
    operator.settle().await;
    let peak = operator.process.peak_bytes();
    report(
        &format!("{pods} pods: peak memory, a relist included"),
        megabytes(peak),
    );
}
