//! Images, volumes, sandboxes and runtimes.

use super::*;

/// The pod, scheduled an hour ago, with its container waiting.
pub fn waiting(reason: &str, message: &str) -> Value {
    let state = json!({"waiting": {"reason": reason, "message": message}});
    let status =
        json!({"phase": "Pending", "containerStatuses": [{"name": "app", "state": state}]});
    merged(
        running("shop", "app", "a", asking(json!({}))),
        json!({"status": status}),
    )
}

fn creating(events: &[Value]) -> World {
    World::blind(&[&[waiting("ContainerCreating", "")], events].concat())
}

#[test]
fn each_pull_error_gives_its_reason() {
    use Reason::*;
    #[rustfmt::skip]
    let cases = [
        ("rpc error: code = NotFound desc = failed to resolve reference \"r.example/unauthorized:1\": r.example/unauthorized:1: not found", ImageNotFound),
        ("reading manifest 1 in r.example/app: manifest unknown", ImageNotFound),
        ("reading manifest 1 in r.example/app: error parsing HTTP 404 response body: invalid character '<'", ImageNotFound),
        ("[r.example/app:1: not found, failed to fetch anonymous token: 401 Unauthorized]", ImageNotFound),
        ("Container image \"app:1\" is not present with pull policy of Never", ImageNotFound),
        ("unexpected status from HEAD request to https://r.example/v2/app/manifests/1: 403", ImagePullDenied),
        ("Error response from daemon: pull access denied for app, repository does not exist or may require 'docker login'", ImagePullDenied),
        ("unable to retrieve auth token: invalid username/password", ImagePullDenied),
        ("failed to authorize: failed to fetch oauth token: unexpected status: 400 Bad Request", ImagePullDenied),
        ("failed to authorize: failed to fetch anonymous token: Get \"https://r.example/token\": dial tcp 192.0.2.1:443: i/o timeout", RegistryUnreachable),
        ("failed to pull and unpack image \"r.example/toomanyrequests:404\": dial tcp 192.0.2.1:429: connect: connection refused", RegistryUnreachable),
        ("pinging container registry r.example: http: server gave HTTP response to HTTPS client", RegistryUnreachable),
        ("tls: failed to verify certificate: x509: certificate signed by unknown authority", RegistryUnreachable),
        ("received unexpected HTTP status: 503", RegistryUnreachable),
        ("unexpected status code https://r.example/v2/app/manifests/1: 429 Too Many Requests", RegistryRateLimited),
        ("pull QPS exceeded", RegistryRateLimited),
        ("Failed to apply default image tag \"App:1\": couldn't parse image name \"App:1\": invalid reference format", InvalidImageName),
        ("code = NotFound desc = no match for platform in manifest: not found", WrongArchitecture),
        ("choosing image instance: no image found in image index for architecture arm64, variant \"v8\", OS linux", WrongArchitecture),
        ("failed to extract layer sha256:0a1b: write /var/lib/containerd/x: no space left on device", DiskFull),
        ("code = NotFound desc = failed to unpack: content digest sha256:0a1b: not found", ImagePullFailed),
        ("Failed to inspect image \"app:1\": context deadline exceeded", ImagePullFailed),
        ("code = Unavailable desc = dial unix /run/crio/crio.sock: connect: connection refused", ImagePullFailed),
        ("denied: this account has exceeded its monthly pull quota", RegistryRateLimited),
        ("unknown: Bad credentials", ImagePullDenied),
        ("Requesting bearer token: invalid status code from registry 400", ImagePullDenied),
        ("Requesting bearer token: invalid status code from registry 503", RegistryUnreachable),
        ("the moon is in the wrong phase", ImagePullFailed),
    ];
    for (message, expected) in cases {
        assert_eq!(
            World::blind(&[waiting("ErrImagePull", message)])
                .finding()
                .reason,
            expected,
            "{message}"
        );
    }
}

#[test]
fn each_runtime_error_gives_its_reason() {
    use Reason::*;
    #[rustfmt::skip]
    let cases = [
        ("configmap \"settings\" not found", MissingConfigSource, "ConfigMap settings doesn't exist"),
        ("couldn't find key password in Secret shop/db", MissingConfigSource, "Secret db has no key password"),
        ("container has runAsNonRoot and image has non-numeric user (app), cannot verify user is non-root", SecurityContextRejected, "gives the user by name"),
        ("failed to generate spec: cannot load seccomp profile \"/x.json\": no such file or directory", SecurityContextRejected, "seccomp profile"),
        ("failed to prepare subPath for volumeMount \"data\" of container \"app\"", VolumeMountFailed, "subPath"),
        ("OCI runtime create failed: unable to start container process: exec: \"serve\": executable file not found in $PATH: unknown", CommandNotFound, "app: exec: \"serve\": executable file not found in $PATH"),
        ("container create failed: executable file `serve` not found in $PATH: No such file or directory", CommandNotFound, "`serve`"),
        ("unable to start container process: exec: \"./run\": permission denied: unknown", PermissionDenied, "./run"),
        ("exec container process `/app`: Exec format error", WrongArchitecture, "/app"),
        ("error mounting \"/a\" to rootfs at \"/etc/b\": no such file or directory", ContainerCreateFailed, "/etc/b"),
        ("mkdir /sys/fs/cgroup/memory/kubepods/x: no space left on device", ContainerCreateFailed, "cgroup"),
        ("failed to create containerd container: write: no space left on device", DiskFull, "disk is full"),
        ("error unpacking image: no match for platform in manifest", WrongArchitecture, "node's platform"),
        ("hcs::System::CreateProcess app: The system cannot find the file specified.", CommandNotFound, "cannot find the file"),
        ("context deadline exceeded", ContainerCreateFailed, "context deadline exceeded"),
    ];
    for (message, reason, part) in cases {
        let finding = World::blind(&[waiting("CreateContainerError", message)]).finding();
        assert_eq!(finding.reason, reason, "{message}");
        assert!(finding.summary.contains(part), "{}", finding.summary);
    }
}

#[test]
fn a_summary_leaves_out_the_ids_that_wrap_the_cause() {
    for wrapper in [
        "failed to setup network for sandbox \"0a1b\"",
        "failed to set up sandbox container \"0a1b\" network for pod \"app\": networkPlugin cni failed to set up pod \"app_shop\" network",
    ] {
        let message = format!("rpc error: code = Unknown desc = {wrapper}: the bridge is down");
        assert_eq!(
            creating(&[event("FailedCreatePodSandBox", &message, 5)]).says(),
            "SandboxFailed: Can't set up the pod's sandbox on a: the bridge is down"
        );
    }
}

#[test]
fn a_pull_failure_is_steady_through_back_off_and_the_expiry_of_its_event() {
    let error = "failed to resolve reference \"docker.io/library/app:1\": not found";
    let failed = event(
        "Failed",
        &format!("Failed to pull image \"app:1\": {error}"),
        9,
    );
    let mut world = World::blind(&[waiting("ErrImagePull", error), failed]);
    let first = world.finding();
    let bare = "Back-off pulling image \"app:1\"";
    for message in [format!("{bare}: ErrImagePull: {error}"), bare.to_owned()] {
        world.previous.clear();
        assert!(
            world
                .add(&[waiting("ImagePullBackOff", &message)])
                .finding()
                .same_fault(&first)
        );
    }
    assert!(world.expire_events().finding().same_fault(&first));
}

#[test]
fn a_corrected_image_is_not_blamed_for_the_old_ones_error() {
    World::blind(&[
        waiting(
            "ImagePullBackOff",
            "Back-off pulling image \"typo:1\": ErrImagePull: not found",
        ),
        event("Pulling", "Pulling image \"typo:1\"", 90),
        event("Failed", "Failed to pull image \"typo:1\": not found", 89),
        event("Pulling", "Pulling image \"app:1\"", 20),
    ])
    .is_quiet();
}

#[test]
fn a_slow_pull_is_not_stuck_even_after_a_mount_that_failed() {
    let mut world = creating(&[event(
        "FailedMount",
        "MountVolume.SetUp failed for volume \"tls\" : secret \"tls\" not found",
        900,
    )]);
    assert_eq!(
        world.says(),
        "MissingConfigSource: Secret tls doesn't exist"
    );
    world
        .add(&[event("Pulling", "Pulling image \"app:1\"", 800)])
        .is_quiet();
    assert_eq!(world.pass(HOUR).finding().reason, Reason::Unknown);
}

#[test]
fn time_spent_in_an_init_container_is_not_time_stuck() {
    let after_init = |state: Value, pod: Value| {
        let status = json!({"initContainerStatuses": [{"name": "migrate", "state": state}]});
        World::blind(&[merged(
            pod,
            json!({"spec": {"initContainers": [{"name": "migrate"}]}, "status": status}),
        )])
    };
    after_init(
        json!({"running": {"startedAt": ago(HOUR - 1)}}),
        waiting("PodInitializing", ""),
    )
    .is_quiet();
    let mut world = after_init(
        json!({"terminated": {"finishedAt": ago(100)}}),
        waiting("ErrImagePull", "not found"),
    );
    world.is_quiet();
    assert_eq!(world.pass(20).finding().since, Some(ago(100)));
}

#[test]
fn a_specific_mount_error_outranks_and_outlives_the_timeouts_that_follow() {
    let timeout = || {
        event(
            "FailedMount",
            "Unable to attach or mount volumes: unmounted volumes=[store], unattached volumes=[store]: timed out waiting for the condition",
            5,
        )
    };
    let mut world = World::blind(&[
        merged(
            waiting("ContainerCreating", ""),
            json!({"spec": using("data")}),
        ),
        running("shop", "old", "b", using("data")),
        super::storage::bound_claim(),
        event(
            "FailedAttachVolume",
            "Multi-Attach error for volume \"pv\" Volume is already used by pod(s) old",
            900,
        ),
        timeout(),
    ]);
    let finding = world.finding();
    assert_eq!(
        finding.summary,
        "Can't attach the volume of claim data: it is in use by pod old on b"
    );
    assert_eq!(finding.claim.as_deref(), Some("data"));
    assert_eq!(world.expire_events().add(&[timeout()]).finding(), finding);
}

#[test]
fn an_attach_that_succeeded_later_is_not_blamed() {
    let mut world = creating(&[event(
        "FailedAttachVolume",
        "AttachVolume.Attach failed for volume \"pv\" : busy",
        90,
    )]);
    assert_eq!(
        world.says(),
        "VolumeAttachFailed: Can't attach volume pv: busy"
    );
    world.add(&[event(
        "SuccessfulAttachVolume",
        "AttachVolume.Attach succeeded for volume \"pv\"",
        5,
    )]);
    assert_eq!(world.finding().reason, Reason::Unknown);
}

#[test]
fn two_volumes_that_fail_in_turn_give_one_steady_finding() {
    let missing = |name: &str, age| {
        event(
            "FailedMount",
            &format!(
                "MountVolume.SetUp failed for volume \"{name}\" : secret \"{name}\" not found"
            ),
            age,
        )
    };
    let mut world = creating(&[missing("a", 20), missing("b", 30)]);
    let first = world.finding();
    assert_eq!(world.add(&[missing("b", 10)]).finding(), first);
    assert_eq!(first.evidence.len(), 2);
}

#[test]
fn a_sandbox_failure_stays_when_its_event_has_gone() {
    let message = "Failed to create pod sandbox: rpc error: code = Unknown desc = no IP addresses available in range set";
    let mut world = creating(&[event("FailedCreatePodSandBox", message, 5)]);
    let expected = "SandboxFailed: Can't set up the pod's sandbox on a: the network plugin has no IP address to give";
    assert_eq!(world.says(), expected);
    assert_eq!(world.expire_events().says(), expected);
}

#[test]
fn a_sandbox_that_is_replaced_again_and_again_has_failed() {
    let replaced = |count: u32| {
        let changed = event("SandboxChanged", "Pod sandbox changed", 5);
        creating(&[merged(changed, json!({"count": count}))])
            .finding()
            .reason
    };
    assert_eq!(
        [replaced(1), replaced(9)],
        [Reason::Unknown, Reason::SandboxFailed]
    );
}

#[test]
fn silence_is_admitted() {
    assert_eq!(
        creating(&[]).says(),
        "Unknown: The kubelet of a has not created its containers, and no Event says why"
    );
}

#[test]
fn a_rejection_by_the_kubelet_lasts_for_the_restart_window() {
    let status = json!({"phase": "Failed", "reason": "OutOfcpu", "message": "Pod was rejected: Node didn't have enough resource: cpu"});
    let mut world = World::blind(&[merged(
        running("shop", "app", "a", json!({})),
        json!({"status": status}),
    )]);
    assert_eq!(
        world.says(),
        "KubeletRejected: The kubelet of a refused the pod (OutOfcpu): Node didn't have enough resource: cpu"
    );
    world.pass(23 * HOUR).is_quiet();
}

#[test]
fn a_failed_pull_is_blamed_on_the_image_that_the_error_names() {
    let volumes =
        json!({"spec": {"volumes": [{"name": "model", "image": {"reference": "app:1-data"}}]}});
    let told = event(
        "Failed",
        "Failed to pull image \"app:1-data\": manifest unknown",
        5,
    );
    for (message, events, expected) in [
        (
            "docker.io/library/app:1-data: not found",
            vec![],
            "app:1-data for volume model:",
        ),
        (
            "manifest unknown",
            vec![told.clone()],
            "app:1-data for volume model:",
        ),
        (
            "Back-off pulling image \"app:1-data\"",
            vec![told.clone()],
            "app:1-data for volume model:",
        ),
        ("docker.io/library/app:1: not found", vec![told], "app:1:"),
    ] {
        let pod = merged(waiting("ErrImagePull", message), volumes.clone());
        let says = World::blind(&[pod]).add(&events).says();
        assert!(
            says.starts_with(&format!("ImageNotFound: Can't pull {expected}")),
            "{says}"
        );
    }
}

#[test]
fn a_dra_drivers_failure_outlives_its_event_but_not_a_later_step() {
    let message =
        "Failed to prepare dynamic resources: DRA driver gpu.example.com is not registered";
    let mut world = creating(&[event("FailedPrepareDynamicResources", message, 60)]);
    let finding = world.finding();
    assert_eq!(finding.reason, Reason::ResourceClaimUnavailable);
    assert!(
        finding
            .summary
            .ends_with("on a: DRA driver gpu.example.com is not registered")
    );
    assert_eq!(world.expire_events().finding(), finding);
    world
        .add(&[event("Pulling", "Pulling image", 5)])
        .is_quiet();
}
