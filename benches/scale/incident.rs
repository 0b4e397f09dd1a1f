//! Very many pods behind one database.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::{
    api::{Api, annotated, for_each},
    fleet::{self, NODES, Pod},
    nodes,
    process::{Operator, megabytes},
    report, until,
};

const PODS: usize = 2000;
const WORKLOADS: f64 = 200.0;
const RESTARTS: u32 = 5;

/// The database is diagnosed last, so every client's annotation has to change.
pub async fn run(api: &Api) {
    nodes::add(api, 0..NODES).await;
    fleet::start_namespace(api, "outage", PODS).await;
    let database = Pod::new("outage", "postgres", PODS);
    database.start(api).await;
    let service = json!({
        "metadata": {"name": "postgres"},
        "spec": {"selector": {"app.kubernetes.io/name": "postgres"}, "ports": [{"port": 5432, "targetPort": 8080}]},
    });
    api.send("POST", "/api/v1/namespaces/outage/services", &service)
        .await;
    let operator = Operator::start(&[]).await;
    let clients = api.follow("outage", drop).await;
    for_each(0..PODS, async |number| {
        Pod::replica("outage", number).crash(api, 0).await
    })
    .await;
    until("the clients' diagnoses", async || {
        annotated(&clients).len() == PODS
    })
    .await;
    let patches = async || operator.sum("crashlens_api_requests_total", "PATCH").await;
    let settle = async || {
        until("an empty queue", async || {
            let before = operator.sum("crashlens_api_requests_total", "").await;
            tokio::time::sleep(Duration::from_secs(4)).await;
            operator.sum("crashlens_queue_depth", "").await == 0.0
                && operator.sum("crashlens_api_requests_total", "").await < before + 20.0
        })
        .await
    };
    settle().await;

    let (before, began) = (patches().await, Instant::now());
    database.crash(api, 2).await;
    let held_up = async || {
        operator
            .sum("crashlens_workload_caused_by", "postgres")
            .await
    };
    until("one incident", async || held_up().await == WORKLOADS).await;
    report(
        "2,000 clients: from the database's crash to one incident",
        format!("{:.1?}", began.elapsed()),
    );
    until("every annotation", async || {
        patches().await - before >= PODS as f64
    })
    .await;
    report(
        "2,000 clients: to causedBy in every annotation",
        format!("{:.1?}", began.elapsed()),
    );
    settle().await;

    let before = patches().await;
    for restarts in 3..3 + RESTARTS {
        database.restart(api, restarts).await;
        tokio::time::sleep(Duration::from_secs(3)).await;
        database.crash(api, restarts).await;
        tokio::time::sleep(Duration::from_secs(4)).await;
    }
    settle().await;
    assert_eq!(held_up().await, WORKLOADS);
    report(
        "2,000 clients: patches of any kind during 5 more restarts",
        patches().await - before,
    );
    report(
        "2,000 clients: peak memory",
        megabytes(operator.process.peak_bytes()),
    );
}
