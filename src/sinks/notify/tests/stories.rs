//! What is sent and, as much, what isn't.

use super::*;
use crate::{api::Target, cache::Kind, model::Service};

fn told_of_api() -> World {
    let mut world = World::new("webhook");
    world.fail("api");
    world.expect(20, &["Firing api"]);
    world
}

/// The sightings as one incident, with the first as its root.
fn joined(world: &World, root: &str) -> Vec<Arc<Sighting>> {
    let all = world.causes().seen_by(&world.receiver);
    let mut root = Sighting::clone(all.iter().find(|it| it.incident.root.name == root).unwrap());
    root.faults
        .extend(all.iter().flat_map(|it| it.faults.clone()));
    vec![root.into()]
}

#[test]
fn an_incident_has_one_message_and_one_at_its_end_whoever_leads() {
    let mut world = told_of_api();
    world.restart();
    world.expect(600, &[]);
    world.mend("api");
    world.restart();
    world.expect(45, &["Resolved api"]);
    assert_eq!(
        world.posts[0].1.incidents[0].id,
        world.last().incidents[0].id
    );
    assert!(world.state.is_idle());
}

#[test]
fn a_replaced_pod_a_wavering_reason_and_a_lost_log_are_no_news() {
    let mut world = told_of_api();
    world.mend("api");
    world.expect(30, &[]);
    world.set("api", Symptom::Crashed, Reason::DiskFull, |_| {});
    world.expect(120, &[]);
    for _ in 0..20 {
        world.set("api", Symptom::CrashLoop, Reason::Killed, |_| {});
        world.expect(3, &[]);
        world.fail("api");
        world.expect(3, &[]);
    }
    world.restart();
    world.set("api", Symptom::CrashLoop, Reason::Unknown, |_| {});
    world.expect(120, &[]);
    world.mend("api");
    world.is_starting = true;
    world.expect(300, &[]);
    world.is_starting = false;
    world.expect(1, &["Resolved api"]);
}

#[test]
fn another_fault_of_the_workload_is_news() {
    let mut world = told_of_api();
    world.set("api", Symptom::CrashLoop, Reason::OOMKilled, |_| {});
    world.expect(60, &["Firing api", "Resolved api"]);
}

#[test]
fn a_dependant_is_told_neither_before_its_root_nor_after_it() {
    let mut world = World::new("webhook");
    world.set(
        "orders",
        Symptom::CrashLoop,
        Reason::ConnectionFailed,
        |_| {},
    );
    world.expect(10, &[]);
    world.fail("db");
    assert_eq!(world.pass_seeing(&joined(&world, "db"), 60), ["Firing db"]);
    world.mend("db");
    world.restart();
    world.expect(600, &[]);
    world.mend("orders");
    world.expect(45, &["Resolved db"]);
}

#[test]
fn a_second_node_is_news_though_the_same_workloads_suffer() {
    let mut world = World::new("webhook");
    let evict = |world: &mut World, node: &str| {
        let on_node = |it: &mut Finding| it.target = Some(Target::new("Node", node));
        for name in ["agent", "proxy"] {
            world.set(name, Symptom::Disrupted, Reason::Evicted, on_node);
        }
    };
    evict(&mut world, "n1");
    world.expect(20, &["Firing n1"]);
    evict(&mut world, "n2");
    world.expect(60, &["Firing n2", "Resolved n1"]);
}

#[test]
fn a_relapse_is_news_only_after_a_long_calm() {
    let mut world = told_of_api();
    for (calm, expected) in [(600, &[][..]), (1900, &["Firing api"])] {
        world.set("api", Symptom::Restarting, Reason::DiskFull, |_| {});
        world.expect(calm, &[]);
        world.fail("api");
        world.expect(120, expected);
    }
}

#[test]
fn a_loop_that_recovers_in_place_is_resolved_and_stays_so_until_it_crashes_again() {
    let mut world = told_of_api();
    world.set("api", Symptom::Restarting, Reason::DiskFull, |_| {});
    world.expect(120, &[]);
    world.set("api", Symptom::Restarting, Reason::DiskFull, |it| {
        it.has_steadied = true
    });
    world.expect(45, &["Resolved api"]);
    world.restart();
    world.expect(120, &[]);
    world.set("api", Symptom::Restarting, Reason::DiskFull, |_| {});
    world.expect(20, &["Firing api"]);
}

#[test]
fn a_crash_whose_log_is_unread_waits_for_its_cause_but_not_for_ever() {
    let mut world = World::new("webhook");
    for name in ["api", "silent"] {
        world.set(name, Symptom::CrashLoop, Reason::Unknown, |_| {});
    }
    world.set("odd", Symptom::CrashLoop, Reason::Unknown, |it| {
        it.evidence.push("the vendor said no".to_owned())
    });
    world.expect(40, &["Firing odd"]);
    world.fail("api");
    world.expect(18, &["Firing api"]);
    assert_eq!(world.last().incidents[0].reason, Reason::DiskFull);
    world.expect(300, &["Firing silent"]);
}

#[test]
fn nothing_is_resolved_by_a_status_that_may_be_out_of_date() {
    let mut world = told_of_api();
    world.is_current = false;
    world.mend("api");
    world.expect(1200, &[]);
    world.is_current = true;
    world.expect(35, &[]);
    world.expect(10, &["Resolved api"]);
}

#[test]
fn what_is_brief_ignored_unpicked_or_elsewhere_is_never_sent() {
    let mut world = World::new("webhook");
    world.fail("brief");
    world.expect(10, &[]);
    world.mend("brief");
    world.fail("bank/ledger");
    world.set("once", Symptom::Crashed, Reason::DiskFull, |_| {});
    world.set("gated", Symptom::Waiting, Reason::SchedulingGated, |_| {});
    world.set("known", Symptom::CrashLoop, Reason::DiskFull, |it| {
        it.is_ignored = true
    });
    world.expect(120, &[]);
    assert!(world.state.is_idle());
}

#[test]
fn a_fault_that_comes_to_be_left_out_is_not_called_resolved() {
    let mut world = told_of_api();
    world.policy(json!({}));
    world.expect(120, &[]);
    assert!(world.state.is_idle());

    // One that has only left the listed symptoms is.
    world.policy(json!({"notify": [{"receiver": "team", "symptoms": ["CrashLoop"]}]}));
    world.expect(20, &["Firing api"]);
    world.set("api", Symptom::Restarting, Reason::DiskFull, |_| {});
    world.expect(45, &["Resolved api"]);
}

#[test]
fn a_shared_root_names_only_the_receivers_namespaces() {
    let mut world = World::new("webhook");
    for name in ["shop/api", "mall/web", "bank/ledger"] {
        world.set(name, Symptom::Pending, Reason::RegistryUnreachable, |it| {
            it.target = Some(Target::new("Image", "registry.example.com/app:1"));
            it.summary = format!("Cannot pull for {name}");
        });
    }
    world.expect(20, &["Firing registry.example.com"]);
    let incident = &world.last().incidents[0];
    assert_eq!((incident.pods, incident.affected.len()), (2, 2));
    let text = json!(incident).to_string();
    assert!(!text.contains("bank") && !text.contains("ledger"), "{text}");
}

#[test]
fn a_chain_that_leaves_the_receivers_namespaces_is_told_where_it_starts() {
    for (namespace, expected) in [("mall", "Firing db"), ("bank", "Firing api")] {
        let mut world = World::new("webhook");
        let service = json!({
            "metadata": {"namespace": namespace, "name": "db"},
            "spec": {"selector": {"app": "db"}, "ports": [{"port": 80}]},
        });
        let service: Service = serde_json::from_value(service).unwrap();
        service.apply(&mut world.cache, &mut Vec::new());
        world
            .cache
            .end_list::<Service>(&|_, _| true, &mut Vec::new());
        world.set("api", Symptom::CrashLoop, Reason::ConnectionFailed, |it| {
            it.target = Some(Target::new("Endpoint", format!("db.{namespace}.svc:5432")));
        });
        world.expect(20, &[expected]);
        assert!(!json!(world.last().incidents).to_string().contains("bank"));
    }
}

#[test]
fn log_text_follows_the_policy_and_stays_out_of_the_record() {
    for (evidence, summary) in [
        ("Everywhere", "No space: /data"),
        ("Reports", "A disk is full"),
    ] {
        let mut world = World::new("webhook");
        world.policy(json!({"notify": [{"receiver": "team"}], "report": {"evidence": evidence}}));
        world.set("api", Symptom::CrashLoop, Reason::DiskFull, |it| {
            it.summary = "No space: /data".to_owned();
            it.summary_without_log = Some("A disk is full".to_owned());
        });
        world.expect(20, &["Firing api"]);
        assert_eq!(world.last().incidents[0].summary, summary);
        assert!(!json!(world.state.record()).to_string().contains("/data"));
    }
}

#[test]
fn two_hundred_old_faults_are_one_digest_and_so_are_their_ends() {
    let mut world = World::new("slack");
    (0..200).for_each(|it| world.fail(&format!("app-{it}")));
    world.restart();
    world.expect(30, &["Digest 200"]);
    world.restart();
    world.mend("app-7");
    world.expect(45, &["Resolved app-7"]);
    world.store = FindingStore::default();
    world.expect(45, &["Digest 199"]);
    assert!(world.last().incidents[0].recovered && world.state.is_idle());
}

#[test]
fn a_storm_is_capped_with_one_notice_and_the_rest_comes_later() {
    let mut world = World::new("slack");
    (0..40).for_each(|it| world.fail(&format!("app-{it}")));
    let sent = world.pass(60);
    assert_eq!((sent.len(), &*sent[15]), (16, "Storm 25"));
    (40..50).for_each(|it| world.fail(&format!("app-{it}")));
    world.restart();
    world.expect(500, &[]);
    world.expect(120, &["Digest 10"]);
}

#[test]
fn a_flapping_workload_is_capped_with_one_notice_and_told_if_it_stays_broken() {
    let (mut world, mut sent) = (World::new("webhook"), Vec::new());
    for _ in 0..10 {
        world.fail("api");
        sent.extend(world.pass(60));
        world.mend("api");
        sent.extend(world.pass(60));
        world.restart();
    }
    let mut expected = ["Firing api", "Resolved api"].repeat(3);
    expected.push("Flapping api");
    assert_eq!(sent, expected);
    world.fail("other");
    world.fail("api");
    world.expect(2300, &["Firing other"]);
    world.expect(200, &["Firing api"]);
}

#[test]
fn failures_back_off_and_what_was_tried_is_still_told_once_it_is_over() {
    let mut world = World::new("webhook");
    world.answer = Err(Undelivered::default());
    world.fail("api");
    world.pass(31);
    let retry_after = Some(SignedDuration::from_secs(100));
    world.answer = Err(Undelivered {
        retry_after,
        ..Undelivered::default()
    });
    world.mend("api");
    world.pass(30);
    world.answer = Ok(());
    world.expect(200, &["Firing api", "Resolved api"]);
    let times = Vec::from_iter(
        world
            .posts
            .iter()
            .map(|it| it.0.duration_since(now()).as_secs()),
    );
    assert_eq!(times[..7], [15, 16, 18, 22, 30, 46, 146]);
}

#[test]
fn a_message_that_is_always_rejected_makes_way() {
    let mut world = World::new("webhook");
    world.answer = Err(Undelivered {
        is_rejected: true,
        ..Undelivered::default()
    });
    world.fail("api");
    world.expect(300, &["Firing api"; 5]);
}

#[test]
fn alerts_have_no_cap_and_are_refreshed_and_ended() {
    let mut world = World::new("alertmanager");
    (0..40).for_each(|it| world.fail(&format!("app-{it}")));
    world.expect(140, &["Alerts 40"; 3]);
    world.store = FindingStore::default();
    world.expect(45, &["Alerts 40"]);
    assert!(world.last().incidents.iter().all(|it| it.recovered));
    world.expect(600, &["Alerts 40"; 5]);
    assert!(world.last().incidents.iter().all(|it| it.recovered) && world.state.is_idle());
}
