//! Pending pods in a large cluster that doesn't stand still.

use std::time::{Duration, Instant};

use futures::{StreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::{
    api::{Api, for_each},
    fleet::{self, Pod, REPLICAS},
    nodes,
    process::{Operator, megabytes},
    report,
};

const SPAN: Duration = Duration::from_secs(60);

pub async fn run(api: &Api) {
    for team in 0..10 {
        api.add_namespace(&fleet::team(team), true).await;
    }
    api.add_namespace("churn", true).await;
    let operator = Operator::start(&[]).await;
    let since = format!("{:.0}", Timestamp::now() - SignedDuration::from_hours(1));
    for added in [0..500, 500..5000] {
        let size = added.end;
        let refuse = async |number, short: usize| {
            let message = format!(
                "0/{size} nodes are available: {size} Insufficient cpu, {short} Insufficient memory. \
                 preemption: 0/{size} nodes are available: {size} No preemption victims found for incoming pod."
            );
            let condition = json!({
                "type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": message, "lastTransitionTime": since,
            });
            pending(number)
                .set_status(api, &json!({"status": {"conditions": [condition]}}))
                .await;
        };
        nodes::add(api, added.clone()).await;
        for_each(added, async |number| {
            // Each Deployment asks for another amount, so none shares a calculation with another.
            let cpu = format!("{}m", 9000 + number / REPLICAS);
            let edit = |pod: &mut serde_json::Value| {
                pod["spec"]["nodeName"].take();
                pod["spec"]["containers"][0]["resources"]["requests"]["cpu"] = cpu.into();
            };
            pending(number).create(api, edit).await;
            refuse(number, 1).await;
        })
        .await;
        let stuck = async || {
            operator
                .sum("crashlens_pods_stuck_pending", "InsufficientResources")
                .await as usize
        };
        crate::until("every diagnosis", async || {
            tokio::time::sleep(Duration::from_secs(1)).await;
            stuck().await == size
        })
        .await;
        operator.settle().await;

        let (began, cpu, requests) = (
            Instant::now(),
            operator.process.cpu(),
            operator.requests().await,
        );
        let come_and_go = repeat(size / 50, async |number| {
            let pod = Pod {
                node: number % size,
                ..Pod::replica("churn", size * 10 + number)
            };
            pod.start(api).await;
            tokio::time::sleep(Duration::from_secs(2)).await;
            pod.delete(api).await;
        });
        // The figures in the scheduler's verdict drift with them.
        let verdicts = repeat(size / 250, async |number| {
            refuse(number % size, 2 + number / 100).await
        });
        // A kubelet reports every five minutes, and an autoscaler changes a node each second.
        let heartbeats = repeat(size.div_ceil(300), async |number| {
            let status = json!({"status": {"conditions": nodes::conditions("True")}});
            api.send(
                "PATCH",
                &format!("{}/status", nodes::path(number % size)),
                &status,
            )
            .await;
        });
        let changes = repeat(1, async |number| {
            let labels = json!({"metadata": {"labels": {"example.com/round": size.to_string()}}});
            api.send("PATCH", &nodes::path(number), &labels).await;
        });
        let (rate, ..) = tokio::join!(come_and_go, verdicts, heartbeats, changes);
        let cores = (operator.process.cpu() - cpu).div_duration_f64(began.elapsed());
        let report = |what: &str, value| {
            report(
                &format!("{size} Pending pods on {size} nodes: {what}"),
                value,
            )
        };
        report(
            "CPU",
            format!("{cores:.3} cores, while {rate:.0} pods a second came and went"),
        );
        report(
            "requests meanwhile",
            (operator.requests().await - requests).to_string(),
        );
        report("peak memory", megabytes(operator.process.peak_bytes()));
        assert_eq!(stuck().await, size);
    }
}

fn pending(number: usize) -> Pod {
    Pod::replica(&fleet::team(number / 500), number)
}

/// Starts the work so often a second. Returns how often it did start.
async fn repeat(per_second: usize, work: impl AsyncFn(usize)) -> f64 {
    let (began, times) = (Instant::now(), per_second * SPAN.as_secs() as usize);
    let last_start = std::cell::Cell::new(SPAN);
    let turn = async |number| {
        let due = began + SPAN.mul_f64(number as f64 / times as f64);
        tokio::time::sleep_until(due.into()).await;
        last_start.set(began.elapsed().max(SPAN));
        work(number).await;
    };
    stream::iter(0..times)
        .for_each_concurrent(per_second * 4, &turn)
        .await;
    times as f64 / last_start.get().as_secs_f64()
}
