//! Plays random restarts, deletions, failovers and failed writes through the plans.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use jiff::{SignedDuration, Timestamp};
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use serde_json::json;

use super::{
    PodStates,
    plan::{PodInputs, confirm, plan},
    state::PodState,
};
use crate::{
    api::{Annotations, CrashReport, annotations::KEYS, report::CrashReportSpec},
    cache::{Cache, Kind, ObjectKey, ReportSummary},
    controller::reports::PendingReports,
    findings::{FindingStore, counting::Count},
    model::{Pod, PolicyObject, testing},
    sinks::{Failed, Write, Written},
};

const REPLICAS: usize = 3;
const FAULTS: [&str; 2] = ["disk is full", "out of memory"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Network {
    Works,
    LosesRequests,
    LosesAnswers,
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Crash(usize),
    Restart(usize),
    Replace(usize),
    Wait(i64),
    ReconcilePods(Network),
    ReconcileReports(Network),
    FailOver,
}

#[derive(Default)]
struct FakePod {
    crashes: u32,
    crashed_at: Timestamp,
    restarted_at: Option<Timestamp>,
    annotations: Annotations,
    version: u32,
    is_deleted: bool,
}

#[derive(Default)]
struct Leader {
    cache: Cache,
    states: PodStates,
    findings: FindingStore,
    pending: PendingReports,
}

#[derive(Default)]
struct World {
    now: Timestamp,
    /// Deleted ones too, as a standby keeps them.
    pods: Vec<FakePod>,
    replicas: [usize; REPLICAS],
    reports: BTreeMap<String, CrashReport>,
    leader: Leader,
    in_metrics: u32,
    writes: usize,
}

impl World {
    fn new() -> Self {
        let mut world = Self {
            now: testing::now(),
            pods: (0..REPLICAS).map(|_| FakePod::default()).collect(),
            replicas: std::array::from_fn(|number| number),
            ..Self::default()
        };
        world.fail_over();
        world
    }

    fn pod(&self, number: usize) -> Pod {
        let fake = &self.pods[number];
        let ended = json!({"terminated": {
            "containerID": format!("{number}-{}", fake.crashes), "exitCode": 1, "reason": "Error",
            "finishedAt": fake.crashed_at, "message": FAULTS[number % FAULTS.len()],
        }});
        let status = match (fake.crashes, fake.restarted_at) {
            (0, _) => json!({"name": "app", "state": {"running": {}}}),
            (crashes, None) => json!({"name": "app", "restartCount": crashes - 1, "state": ended}),
            (crashes, Some(at)) => json!({
                "name": "app", "restartCount": crashes, "lastState": ended,
                "state": {"running": {"startedAt": at}},
            }),
        };
        let annotations = KEYS
            .iter()
            .filter_map(|key| Some((key, fake.annotations.get(key)?)));
        testing::pod(json!({
            "metadata": {
                "namespace": "shop", "name": format!("db-{number}"), "uid": number.to_string(),
                "resourceVersion": fake.version.to_string(),
                "annotations": BTreeMap::from_iter(annotations),
                "ownerReferences": [{"kind": "StatefulSet", "name": "db", "controller": true}],
            },
            "spec": {"nodeName": "a", "containers": [{"name": "app"}]},
            "status": {"phase": "Running", "containerStatuses": [status]},
        }))
    }

    /// Sends the pod down the watch.
    fn announce(&mut self, number: usize) {
        self.pods[number].version += 1;
        let (pod, cache) = (self.pod(number), &mut self.leader.cache);
        match self.pods[number].is_deleted {
            true => pod.delete(cache, &mut Vec::new()),
            false => pod.apply(cache, &mut Vec::new()),
        }
    }

    fn fail_over(&mut self) {
        self.leader = Leader::default();
        (0..self.pods.len()).for_each(|number| self.announce(number));
        let cache = &mut self.leader.cache;
        let policy = json!({"metadata": {"namespace": "shop", "name": "default"}});
        PolicyObject::apply(
            serde_json::from_value(policy).unwrap(),
            cache,
            &mut Vec::new(),
        );
        for report in self.reports.values() {
            ReportSummary::from(report.clone()).apply(cache, &mut Vec::new());
        }
        self.leader.states = PodStates::taken_over(cache, HashMap::new(), self.now);
    }

    fn reconcile_pod(&mut self, key: &ObjectKey, network: Network) {
        let Leader {
            cache,
            states,
            findings,
            pending,
        } = &mut self.leader;
        let tracked = cache.pods.tracked(key).unwrap();
        let policy = cache.policy_of(&tracked.pod);
        let known = states.by_pod.remove(key);
        let mut state = known.unwrap_or_else(|| PodState::new(&tracked.pod, None, &policy));
        let inputs = PodInputs {
            cache,
            tracked: &tracked,
            previous: &findings.own(key),
            attributions: &[],
            policy: &policy,
            reports: Some(pending),
        };
        let plan = plan(&mut state, &inputs, self.now);
        findings.share(key, plan.findings);
        for count in plan.counts {
            match count {
                Count::Metric { times, .. } => self.in_metrics += times,
                Count::Report { name, update } => pending.add(&key.namespace, name, *update),
            }
        }
        if tracked.is_gone {
            assert!(plan.writes.is_empty() && cache.release(key));
            return;
        }
        let number: usize = tracked.pod.uid().parse().unwrap();
        for write in plan.writes {
            self.writes += 1;
            let written = match &write {
                _ if network == Network::LosesRequests => continue,
                Write::Annotations(patch) => {
                    self.pods[number].annotations = patch.annotations().clone();
                    self.announce(number);
                    Written::PodVersion(self.pods[number].version.to_string())
                }
                Write::Event(event) => Written::Series(event.written()),
                other => panic!("{other:?}"),
            };
            if network == Network::Works {
                confirm(&mut state, write, written);
            }
        }
        self.leader.states.by_pod.insert(key.clone(), state);
    }

    fn reconcile_reports(&mut self, network: Network) {
        let (Leader { cache, pending, .. }, shop) = (&mut self.leader, Arc::from("shop"));
        for write in pending.plan(&shop, cache, self.now).writes {
            self.writes += 1;
            let mut report = CrashReport::new(&write.name, CrashReportSpec {});
            report.metadata.namespace = Some("shop".into());
            if network != Network::LosesRequests {
                let old = self.reports.remove(&write.name).and_then(|old| old.status);
                report.status = write.change(old, true);
                self.reports.insert(write.name.clone(), report.clone());
            }
            let answer = (network == Network::Works).then(|| Written::Report(Some(report.into())));
            let outcome = pending.confirm(&shop, write, answer.ok_or(Failed), cache, self.now);
            assert_eq!(outcome.is_ok(), network == Network::Works);
        }
    }

    fn play(&mut self, step: Step) {
        self.now += SignedDuration::from_secs(1);
        match step {
            Step::Crash(replica) | Step::Restart(replica) | Step::Replace(replica) => {
                let number = self.replicas[replica];
                let pod = &mut self.pods[number];
                match step {
                    Step::Crash(_) => {
                        (pod.crashes, pod.crashed_at, pod.restarted_at) =
                            (pod.crashes + 1, self.now, None);
                    }
                    Step::Restart(_) => drop(pod.restarted_at.get_or_insert(self.now)),
                    _ => {
                        pod.is_deleted = true;
                        self.replicas[replica] = self.pods.len();
                        self.pods.push(FakePod::default());
                    }
                }
                self.announce(number);
            }
            Step::Wait(seconds) => self.now += SignedDuration::from_secs(seconds),
            Step::ReconcilePods(network) => {
                let mut keys = Vec::from_iter(self.leader.cache.pods.tracked_keys().cloned());
                keys.sort();
                keys.iter().for_each(|key| self.reconcile_pod(key, network));
            }
            Step::ReconcileReports(network) => self.reconcile_reports(network),
            Step::FailOver => self.fail_over(),
        }
    }

    /// Returns how many writes it took.
    fn settle(&mut self, rounds: usize) -> usize {
        let before = self.writes;
        for _ in 0..rounds {
            self.play(Step::ReconcilePods(Network::Works));
            self.play(Step::ReconcileReports(Network::Works));
            self.play(Step::Wait(25));
        }
        self.writes - before
    }
}

fn step() -> impl Strategy<Value = Step> {
    use Network::*;
    let network =
        || prop_oneof![2 => Just(Works), 1 => Just(LosesRequests), 1 => Just(LosesAnswers)];
    prop_oneof![
        6 => (0..REPLICAS).prop_map(Step::Crash),
        2 => (0..REPLICAS).prop_map(Step::Restart),
        1 => (0..REPLICAS).prop_map(Step::Replace),
        2 => (0..12_i64).prop_map(Step::Wait),
        8 => network().prop_map(Step::ReconcilePods),
        4 => network().prop_map(Step::ReconcileReports),
        1 => Just(Step::FailOver),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_crash_is_counted_once_and_a_settled_state_plans_no_write(steps in vec(step(), 0..60)) {
        let mut world = World::new();
        steps.iter().for_each(|step| world.play(*step));
        world.settle(6);

        let crashes: u32 = world.pods.iter().map(|pod| pod.crashes).sum();
        let reports = world.reports.values().flat_map(|report| &report.status);
        prop_assert_eq!(reports.map(|status| status.count).sum::<u32>(), crashes);
        // A leader's counters start from the state in which it began.
        let has_failed_over = steps.iter().any(|step| matches!(step, Step::FailOver));
        prop_assert!(world.in_metrics == crashes || has_failed_over && world.in_metrics < crashes);
        for pod in world.pods.iter().filter(|pod| !pod.is_deleted) {
            prop_assert_eq!(pod.annotations.is_empty(), pod.crashes == 0);
        }
        prop_assert_eq!(world.settle(2), 0);
    }
}
