//! What changed, and when nothing may be said to have.

use super::*;
use crate::{
    api::RolloutChange,
    cache::ReportSummary,
    correlate::change::{ChangeInputs, Regression, regression},
    findings::counting::ReportSubject,
    model::Revision,
};

const BUG: &str = "panic: assignment to entry in nil map";
const DAYS: i64 = 30 * 86_400;

fn template(container: Value) -> Value {
    let mut base = json!({"name": "app", "image": "app:1"});
    base.as_object_mut()
        .unwrap()
        .extend(container.as_object().unwrap().clone());
    json!({"spec": {"containers": [base]}})
}

fn image(tag: u8) -> Value {
    template(json!({"image": format!("app:{tag}")}))
}

fn limited(memory: &str) -> Value {
    template(json!({"resources": {"limits": {"memory": memory}}}))
}

/// A pod of revision `number` of StatefulSet `orders`, made so many seconds ago.
fn of_revision(pod: Value, number: usize, seconds_ago: i64) -> Value {
    pod.with(
        "/metadata/labels/controller-revision-hash",
        format!("orders-{number}"),
    )
    .with("/metadata/creationTimestamp", json!(ago(seconds_ago)))
}

/// Its only pod is of revision 2, and was made with it.
fn rolled_out(pod: Value, log: &str) -> Shop {
    let mut shop = Shop::new();
    shop.logging(of_revision(pod, 2, 120), log);
    shop
}

impl Shop {
    /// `history` has the templates from revision 1 on, each with its age.
    fn regression(&mut self, history: &[(Value, i64)]) -> (Regression, Finding) {
        self.correlate_for(Audience::Asker);
        let revisions = (1..).zip(history).map(|(number, (template, age))| {
            let revision = json!({
                "metadata": {
                    "namespace": "shop", "name": format!("orders-{number}"), "creationTimestamp": ago(*age),
                    "ownerReferences": [{"kind": "StatefulSet", "name": "orders"}],
                },
                "revision": number, "data": {"spec": {"template": template}},
            });
            Revision::of("ControllerRevision", &revision).unwrap()
        });
        let (key, mut finding) = (
            self.cache.pods.key("shop", "orders-0").unwrap(),
            self.finding("orders-0"),
        );
        let tracked = self.cache.pods.tracked(&key).unwrap();
        let inputs = ChangeInputs {
            cache: &self.cache,
            namespace: "shop",
            workload: &Workload::new("StatefulSet", "orders"),
            pod: Some(&tracked.pod),
            finding: &finding,
        };
        let found = regression(&inputs, &Vec::from_iter(revisions));
        found.add_to(&mut finding);
        (found, finding)
    }

    fn change_among(&mut self, history: &[(Value, i64)]) -> Option<RolloutChange> {
        self.regression(history).1.change.map(Arc::unwrap_or_clone)
    }

    fn change(&mut self, old: Value, new: Value) -> Option<RolloutChange> {
        self.change_among(&[(old, DAYS), (new, 125)])
    }

    fn changed(&mut self, old: Value, new: Value) -> String {
        (self
            .change(old, new)
            .map(|it| it.describe_fields(Some("app"))))
        .unwrap_or_default()
    }
}

#[test]
fn a_lowered_limit_comes_before_the_image_and_has_an_undo_that_deletes_the_pod() {
    let new = limited("64Mi").with("/spec/containers/0/image", "app:2");
    let (found, finding) = rolled_out(oom_killed("orders", 20), "")
        .regression(&[(limited("512Mi"), DAYS), (new, 125)]);
    assert_eq!(
        json!(finding.change),
        json!({
            "revision": "2", "previousRevision": "1", "at": ago(125),
            "fields": [
                {"path": "containers[app].resources.limits.memory", "from": "512Mi", "to": "64Mi"},
                {"path": "containers[app].image", "from": "app:1", "to": "app:2"},
            ],
            "undo": [
                "kubectl -n shop rollout undo statefulset/orders --to-revision=1",
                "kubectl -n shop delete pod orders-0",
            ],
        })
    );
    assert!(
        finding
            .advice
            .starts_with("The last limit that worked was 512Mi.")
    );
    assert_eq!(found.previous_image.as_deref(), Some("app:1"));
}

#[test]
fn the_field_that_fits_the_cause_is_first() {
    let both = |old: Value, new: Value| {
        (
            template(old),
            template(new).with("/spec/containers/0/image", "app:2"),
        )
    };
    let variables = |host: &str, mode: &str| {
        json!({"env": [
            {"name": "A_MODE", "value": mode}, {"name": "DB_URL", "value": format!("postgres://shop:hunter2@{host}:5432/shop")},
        ]})
    };
    for (log, (old, new), expected) in [
        (
            &*refused("db:5432"),
            both(variables("postgres", "a"), variables("db", "b")),
            "env[DB_URL] set to db:5432, image app:1 -> app:2, env[A_MODE] changed",
        ),
        (
            BUG,
            both(variables("postgres", "a"), variables("db", "a")),
            "image app:1 -> app:2, env[DB_URL] changed",
        ),
        (
            "error: unknown flag: --verbos",
            both(
                json!({"args": ["-p", "1"]}),
                json!({"args": ["--verbos", "-p", "1"]}),
            ),
            "args[--verbos] added, image app:1 -> app:2",
        ),
        (
            "panic: open /etc/shop/a.conf: no such file or directory",
            both(
                json!({"volumeMounts": [{"name": "c", "mountPath": "/etc/shop"}]}),
                json!({}),
            ),
            "volumeMounts[c].mountPath removed, image app:1 -> app:2",
        ),
    ] {
        assert_eq!(
            rolled_out(crashing("orders", 20), log).changed(old, new),
            expected
        );
    }
    let raised = limited("64Mi").with("/spec/containers/0/image", "app:2");
    assert!(
        rolled_out(oom_killed("orders", 20), "")
            .changed(limited("32Mi"), raised)
            .starts_with("image")
    );
}

#[test]
fn no_value_that_may_be_a_secret_shows() {
    let with = |secret: &str| {
        let container = json!({
            "env": [{"name": "PW", "value": secret}, {"name": "image", "value": secret}, {"name": "a.name", "value": secret}],
            "args": ["--token", secret, format!("--key={secret}"), format!("-p{secret}")],
            "command": ["sh", "-c", format!("login {secret}")],
            "readinessProbe": {
                "exec": {"command": ["check", secret]},
                "httpGet": {"path": format!("/up?token={secret}"), "httpHeaders": [{"name": "Auth", "value": secret}]},
            },
        });
        let fields = container.as_object().unwrap().clone().into_iter();
        let mut all = Vec::from_iter(fields.map(|(key, value)| template(json!({key: value}))));
        all.push(template(json!({})).with(
            "/spec/volumes",
            json!([{"name": "v", "csi": {"volumeAttributes": {"key": secret}}}]),
        ));
        all
    };
    for (old, new) in with("hunter2").into_iter().zip(with("swordfish")) {
        let change = json!(
            rolled_out(crashing("orders", 20), BUG)
                .change(old, new)
                .unwrap()
        )
        .to_string();
        assert!(
            !change.contains("hunter2") && !change.contains("swordfish"),
            "{change}"
        );
    }
}

#[test]
fn list_items_are_matched_by_name_and_stamps_are_left_out() {
    let with = |names: [&str; 2], stamp: &str| {
        template(json!({"env": names.map(|name| json!({"name": name, "value": name}))})).with(
            "/metadata",
            json!({
                "labels": {"pod-template-hash": stamp, "helm.sh/chart": stamp},
                "annotations": {"kubectl.kubernetes.io/restartedAt": stamp},
            }),
        )
    };
    assert_eq!(
        rolled_out(crashing("orders", 20), BUG)
            .change(with(["A", "B"], "1"), with(["B", "A"], "2")),
        None
    );
}

#[test]
fn a_checksum_alone_is_said_to_be_one_and_has_no_undo() {
    let with = |sum: &str| image(1).with("/metadata/annotations", json!({"checksum/config": sum}));
    let change = rolled_out(crashing("orders", 20), BUG)
        .change(with("a1"), with("b2"))
        .unwrap();
    assert_eq!(
        (change.describe_fields(None), change.undo.len()),
        ("annotations[checksum/config] changed".into(), 0)
    );
    assert!(change.note.unwrap().contains("ConfigMap"));
}

#[test]
fn the_tool_that_manages_it_is_named_instead() {
    let helm = |release| json!({"meta.helm.sh/release-name": release, "meta.helm.sh/release-namespace": "apps"});
    for (more, manager, undo) in [
        (
            json!({"annotations": helm("shop")}),
            "Helm",
            "helm -n apps rollback shop",
        ),
        (json!({"annotations": helm("a; rm -r /")}), "Helm", ""),
        (
            json!({"annotations": {"argocd.argoproj.io/tracking-id": "shop:apps/StatefulSet:shop/orders"}}),
            "Argo CD",
            "# Revert it in the source of the Argo CD application shop",
        ),
        (
            json!({"annotations": helm("shop"), "labels": {"helm.toolkit.fluxcd.io/name": "shop"}}),
            "Flux",
            "# Revert it in the source of Flux's HelmRelease/shop",
        ),
    ] {
        let mut shop = rolled_out(crashing("orders", 20), BUG);
        let metadata = more.with("/namespace", "shop").with("/name", "orders");
        shop.add::<ControllerOf<StatefulSet>>(json!({"metadata": metadata}));
        let change = shop.change(image(1), image(2)).unwrap();
        assert_eq!(
            (
                change.managed_by.as_deref(),
                change.undo.first().map_or("", |it| it)
            ),
            (Some(manager), undo)
        );
    }
}

#[test]
fn a_failed_attempt_at_a_fix_is_passed_over() {
    let mut shop = Shop::new();
    shop.logging(of_revision(crashing("orders", 20), 3, 120), BUG);
    shop.logging(
        of_revision(crashing("orders", 400).named("orders-1"), 2, 500),
        BUG,
    );
    let change = shop
        .change_among(&[(image(1), DAYS), (image(2), 505), (image(3), 125)])
        .unwrap();
    assert_eq!(change.describe_fields(Some("app")), "image app:1 -> app:3");
    assert!(change.undo[0].ends_with("--to-revision=1"));
}

#[test]
fn a_rollout_is_not_blamed_for_what_its_predecessor_had() {
    let history = [(image(1), DAYS), (image(2), 9000), (image(3), 125)];
    let mut shop = Shop::new();
    shop.logging(of_revision(crashing("orders", 20), 3, 120), BUG);
    assert!(shop.change_among(&history).is_some());

    let subject = ReportSubject {
        workload: Workload::new("StatefulSet", "orders"),
        container: Some("app".into()),
    };
    let name = subject.report_name(&shop.finding("orders-0"));
    let report = json!({"metadata": {"namespace": "shop", "name": name}, "status": {"firstSeen": ago(2000)}});
    assert_eq!(
        shop.add::<ReportSummary>(report).change_among(&history),
        None,
        "as a report tells"
    );

    ReportSummary::remove(&mut shop.cache, "shop", &name, &mut Vec::new());
    shop.logging(
        of_revision(crashing("orders", 400).named("orders-1"), 2, 9000),
        BUG,
    );
    assert_eq!(shop.change_among(&history), None, "as its pods tell");
}

#[test]
fn an_old_rollout_is_not_blamed() {
    let old = [(image(1), 2 * DAYS), (image(2), DAYS)];
    assert_eq!(
        rolled_out(crashing("orders", 20), BUG).change_among(&old),
        None,
        "for a new pod"
    );
    let hours = 5 * 3600;
    let mut shop = Shop::new();
    shop.logging(of_revision(crashing("orders", 20), 2, hours), BUG);
    let (found, finding) = shop.regression(&[(image(1), DAYS), (image(2), hours)]);
    assert_eq!(
        (finding.change, found.previous_image.as_deref()),
        (None, Some("app:1"))
    );

    shop.pod(of_revision(oom_killed("orders", 20), 2, hours));
    assert!(
        shop.change_among(&[(limited("1Gi"), DAYS), (limited("64Mi"), hours)])
            .is_some(),
        "unless it fits"
    );
    assert_eq!(
        shop.change_among(&[(limited("1Gi"), 2 * DAYS), (limited("64Mi"), DAYS)]),
        None
    );
}

#[test]
fn a_rollout_is_not_blamed_where_it_cannot_be_the_cause() {
    let mut shop = rolled_out(crashing("orders", 20), BUG);
    assert_eq!(
        shop.change_among(&[(image(1), 125)]),
        None,
        "no predecessor"
    );
    shop.pod(of_revision(ready("orders").named("orders-1"), 2, 3600));
    assert_eq!(
        shop.change(image(1), image(2)),
        None,
        "its other replicas are well"
    );

    let no_secret = waiting(
        "orders",
        "CreateContainerConfigError",
        "secret \"db\" not found",
    );
    assert_eq!(
        rolled_out(no_secret, "").change(image(1), image(2)),
        None,
        "an image needs no Secret"
    );
}

#[test]
fn a_clients_rollout_is_a_coincidence_while_its_database_is_down() {
    let mut shop = rolled_out(crashing("orders", 20), REFUSED);
    let (_, mut finding) = shop
        .pod(oom_killed("postgres", 30))
        .regression(&[(image(1), DAYS), (image(2), 125)]);
    let key = shop.cache.pods.key("shop", "orders-0").unwrap();
    Attribution::add_all(
        shop.findings.attributions(&key),
        std::slice::from_mut(&mut finding),
    );
    assert_eq!((finding.caused_by.is_some(), finding.change), (true, None));
}

#[test]
fn a_tag_that_has_moved_is_named() {
    let pulled = |pod: Value, digest: &str| {
        let id = format!("registry.example.com/app@sha256:{}", digest.repeat(64));
        pod.with("/status/containerStatuses/0/imageID", id)
    };
    for (digest, expected) in [
        (
            "b",
            Some("imageID sha256:aaaaaaaaaaaa -> sha256:bbbbbbbbbbbb"),
        ),
        ("a", None),
    ] {
        let mut shop = rolled_out(pulled(crashing("orders", 20), digest), BUG);
        shop.pod(of_revision(
            pulled(ready("orders").named("orders-1"), "a"),
            2,
            3600,
        ));
        let change = shop
            .change_among(&[])
            .map(|it| it.describe_fields(Some("app")));
        assert_eq!(change.as_deref(), expected);
    }
}
