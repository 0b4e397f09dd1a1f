//! The operator when very many pods crash.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::{
    api::{Api, annotated, for_each},
    fleet::{self, NODES, PODS_PER_TEAM, Pod},
    nodes,
    process::{Operator, megabytes},
    report, spread, until,
};

pub async fn storm(api: &Api) {
    const PODS: usize = 2000;
    const CALM_PODS: usize = 120;
    nodes::add(api, 0..NODES).await;
    fleet::start_namespace(api, "storm", PODS).await;
    fleet::start_namespace(api, "calm", CALM_PODS).await;
    let operator = Operator::start(&[]).await;
    let (storm, calm) = (
        api.follow("storm", drop).await,
        api.follow("calm", drop).await,
    );

    // Writing the statuses takes a while; a frozen operator meets them all at once.
    operator.process.signal("STOP");
    for_each(0..PODS, async |number| {
        Pod::replica("storm", number).crash(api, 0).await
    })
    .await;
    operator.process.signal("CONT");
    let began = Instant::now();
    let mut calm_crashes = 0;
    while annotated(&storm).len() < PODS && calm_crashes < CALM_PODS {
        tokio::time::sleep(Duration::from_secs(1)).await;
        Pod::replica("calm", calm_crashes).crash(api, 0).await;
        calm_crashes += 1;
    }
    until("every diagnosis", async || {
        annotated(&storm).len() + annotated(&calm).len() == PODS + calm_crashes
    })
    .await;

    let waits: Vec<_> = annotated(&storm)
        .iter()
        .map(|(_, at)| *at - began)
        .collect();
    report("Storm of 2,000: time to first diagnosis", spread(&waits));
    let waits: Vec<_> = annotated(&calm)
        .iter()
        .map(|(crashed, at)| *at - *crashed)
        .collect();
    report(
        "Storm of 2,000: a crash in another namespace",
        spread(&waits),
    );
    let crashes = (PODS + calm_crashes) as f64;
    let counted = async || {
        operator
            .sum("crashlens_container_crashes_total", "UnhandledError")
            .await
    };
    until("every count", async || counted().await == crashes).await;
    report(
        "Storm of 2,000: peak memory",
        megabytes(operator.process.peak_bytes()),
    );
    report(
        "Storm of 2,000: log reads per crash",
        operator.sum("crashlens_log_reads_total", "").await / crashes,
    );
}

/// What a pod in a crash loop costs on top of a healthy one.
pub async fn troubled(api: &Api) {
    nodes::add(api, 0..NODES).await;
    fleet::start_namespace(api, "first", PODS_PER_TEAM).await;
    for team in 0..10 {
        fleet::start_namespace(api, &fleet::team(team), PODS_PER_TEAM).await;
    }
    let operator = Operator::start(&[]).await;
    let resident_after = async |namespaces: Vec<String>| {
        for namespace in &namespaces {
            let counted = async || {
                operator
                    .sum(
                        "crashlens_container_crashes_total",
                        &format!("\"{namespace}\""),
                    )
                    .await
            };
            for_each(0..PODS_PER_TEAM, async |number| {
                Pod::replica(namespace, number).back_off(api, 3).await
            })
            .await;
            until("every count", async || {
                tokio::time::sleep(Duration::from_secs(1)).await;
                counted().await == 4.0 * PODS_PER_TEAM as f64
            })
            .await;
        }
        operator.settle().await;
        (operator.process.resident_bytes(), operator.process.cpu())
    };
    let healthy = resident_after(Vec::new()).await.0;
    report("11,000 healthy pods: memory", megabytes(healthy));
    // The first storm also brings in the log engine, its connections and their buffers.
    let (before, cpu_before) = resident_after(vec!["first".to_owned()]).await;
    report("The first 1,000 troubled pods: memory", megabytes(before));
    for teams in [0..1, 1..10] {
        let pods = teams.end * PODS_PER_TEAM;
        let (bytes, cpu) = resident_after(teams.map(fleet::team).collect()).await;
        let each = format!(
            "{:.0} bytes, {:.1?} of CPU",
            (bytes - before) / pods as f64,
            (cpu - cpu_before) / pods as u32
        );
        report(&format!("{pods} more troubled pods: each"), each);
    }
    report(
        "11,000 troubled pods: peak memory",
        megabytes(operator.process.peak_bytes()),
    );
}

pub async fn scrape(api: &Api) {
    const WORKLOADS: usize = 5000;
    nodes::add(api, 0..NODES).await;
    for_each(0..10, async |number| {
        api.add_namespace(&format!("team-{number}"), false).await
    })
    .await;
    let operator = Operator::start(&[]).await;
    for_each(0..WORKLOADS, async |number| {
        let pod = Pod::new(
            &format!("team-{}", number % 10),
            &format!("service-{number}"),
            number,
        );
        pod.start(api).await;
        pod.crash(api, 2).await;
    })
    .await;
    until("every count", async || {
        tokio::time::sleep(Duration::from_secs(1)).await;
        operator.sum("crashlens_container_crashes_total", "").await == 3.0 * WORKLOADS as f64
    })
    .await;

    let mut times = Vec::new();
    for _ in 0..30 {
        let began = Instant::now();
        operator.get("/metrics").await;
        times.push(began.elapsed());
    }
    report("5,000 troubled workloads: series", series(&operator).await);
    report("5,000 troubled workloads: /metrics", spread(&times));
    report(
        "5,000 troubled workloads: peak memory",
        megabytes(operator.process.peak_bytes()),
    );
}

/// Five times a second a one-off Job's pod starts and crashes; two seconds later both are deleted.
pub async fn churn(api: &Api) {
    nodes::add(api, 0..NODES).await;
    api.add_namespace("churn", true).await;
    let operator = Operator::start(&[]).await;
    let mut ticks = tokio::time::interval(Duration::from_millis(200));
    for number in 1..=3000 {
        ticks.tick().await;
        tokio::spawn(run_job(api.clone(), number));
        if number % 600 == 0 {
            let state = format!(
                "{}, {} series",
                megabytes(operator.process.resident_bytes()),
                series(&operator).await
            );
            report(
                &format!("Churn: after {} minutes and {number} Jobs", number / 300),
                state,
            );
        }
    }
}

async fn run_job(api: Api, number: usize) {
    let jobs = "/apis/batch/v1/namespaces/churn/jobs";
    let pod = Pod::new("churn", &format!("task{}", number % 20), number);
    let job = format!("{}-{}", pod.workload, 100_000 + number);
    let spec = json!({"restartPolicy": "Never", "containers": [{"name": "app", "image": "app"}]});
    api.send(
        "POST",
        jobs,
        &json!({"metadata": {"name": job}, "spec": {"template": {"spec": spec}}}),
    )
    .await;
    let owners = fleet::owned_by("batch/v1", "Job", &job);
    pod.create(&api, |pod| pod["metadata"]["ownerReferences"] = owners)
        .await;
    pod.run(&api).await;
    pod.crash(&api, 0).await;
    tokio::time::sleep(Duration::from_secs(2)).await;
    api.send(
        "DELETE",
        &format!("{jobs}/{job}?propagationPolicy=Background"),
        &Value::Null,
    )
    .await;
    pod.delete(&api).await;
}

async fn series(operator: &Operator) -> usize {
    operator
        .get("/metrics")
        .await
        .lines()
        .filter(|line| !line.starts_with('#'))
        .count()
}
