//! Leader election on a Lease, by client-go's protocol.
//!
//! kube-lease-manager doesn't fit: its leader never steps down when renewals fail, and its standby
//! sleeps through a release.

use std::time::Duration;

use jiff::Timestamp;
use k8s_openapi::{
    api::coordination::v1::{Lease, LeaseSpec},
    apimachinery::pkg::apis::meta::v1::MicroTime,
};
use kube::{Api, Client, api::PostParams};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::source::errors::{explain_error, status_code};

/// A standby takes over once the Lease has stayed unchanged for as long as its holder wrote in it.
const DURATION: Duration = Duration::from_secs(15);
/// The leader stops this long after its last renewal began, well before a standby may start.
const RENEW_DEADLINE: Duration = Duration::from_secs(10);
const RENEW_INTERVAL: Duration = Duration::from_secs(3);
const RETRY_INTERVAL: Duration = Duration::from_secs(1);
const REQUEST_DEADLINE: Duration = Duration::from_secs(4);

pub struct Elector {
    leases: Api<Lease>,
    name: String,
    identity: String,
    /// The Lease as last seen, and since when it has been so.
    seen: Option<(Lease, Instant)>,
    renewed_at: Instant,
    last_trouble: String,
    /// The `acquireTime` of this replica's last write of the Lease.
    acquired_at: Option<MicroTime>,
}

impl Elector {
    pub fn new(client: Client, name: &str, identity: String) -> Self {
        Self {
            leases: Api::default_namespaced(client),
            name: name.to_owned(),
            identity,
            seen: None,
            renewed_at: Instant::now(),
            last_trouble: String::new(),
            acquired_at: None,
        }
    }

    /// Returns once this replica leads: whether it was also the last to.
    pub async fn acquire(&mut self) -> bool {
        let before = self.acquired_at.clone();
        while self.attempt().await != Some(true) {
            sleep(RETRY_INTERVAL).await;
        }
        before.is_some() && before == self.acquired_at
    }

    /// Renews, and returns once this replica may no longer lead.
    pub async fn hold(&mut self) {
        let mut pause = RENEW_INTERVAL;
        loop {
            let deadline = self.renewed_at + RENEW_DEADLINE;
            let renewal = async {
                sleep(pause).await;
                self.attempt().await
            };
            // The deadline is checked first, for a process that wakes from a long freeze.
            let outcome = tokio::select! {
                biased;
                () = sleep_until(deadline) => return,
                outcome = renewal => outcome,
            };
            pause = match outcome {
                Some(true) => RENEW_INTERVAL,
                Some(false) => return,
                None => RETRY_INTERVAL,
            };
        }
    }

    /// Lets a standby take over at once.
    pub async fn release(&mut self) {
        let release = async {
            let mut lease = self.leases.get(&self.name).await?;
            let spec = lease.spec.get_or_insert_default();
            if spec.holder_identity.take().as_ref() == Some(&self.identity) {
                self.leases
                    .replace(&self.name, &PostParams::default(), &lease)
                    .await?;
            }
            kube::Result::<()>::Ok(())
        };
        if !matches!(timeout(RETRY_INTERVAL, release).await, Ok(Ok(()))) {
            tracing::warn!("could not release the lease; it expires within {DURATION:?}");
        }
    }

    /// Whether this replica holds the Lease now; `None` when that can't be learnt.
    async fn attempt(&mut self) -> Option<bool> {
        let began = Instant::now();
        let trouble = match timeout(REQUEST_DEADLINE, self.take_or_renew()).await {
            Ok(Ok(holds)) => {
                if holds {
                    self.renewed_at = began;
                }
                self.last_trouble.clear();
                return Some(holds);
            }
            // Another replica wrote first; the next attempt sees what.
            Ok(Err(error)) if status_code(&error) == Some(409) => return None,
            Ok(Err(error)) => explain_error(&error, "update", "leases.coordination.k8s.io"),
            Err(_) => format!("the Lease got no answer in {REQUEST_DEADLINE:?}"),
        };
        if trouble != self.last_trouble {
            tracing::warn!("{trouble}");
            self.last_trouble = trouble;
        }
        None
    }

    async fn take_or_renew(&mut self) -> kube::Result<bool> {
        let Some(mut lease) = self.leases.get_opt(&self.name).await? else {
            // If it was deleted, its holder may not have noticed yet.
            if self
                .seen
                .as_ref()
                .is_some_and(|(lease, since)| self.is_anothers(lease, *since))
            {
                return Ok(false);
            }
            let mut lease = Lease {
                spec: Some(self.claim(None)),
                ..Lease::default()
            };
            lease.metadata.name = Some(self.name.clone());
            let written = self.leases.create(&PostParams::default(), &lease).await?;
            self.acquired_at = acquired_at(&written);
            self.seen = Some((written, Instant::now()));
            return Ok(true);
        };
        let unchanged = self.seen.take().filter(|(seen, _)| seen.spec == lease.spec);
        let since = unchanged.map_or_else(Instant::now, |(_, since)| since);
        self.seen = Some((lease.clone(), since));
        if self.is_anothers(&lease, since) {
            return Ok(false);
        }
        lease.spec = Some(self.claim(lease.spec.take()));
        // The resource version that was read makes this fail if another replica wrote since.
        let written = (self.leases)
            .replace(&self.name, &PostParams::default(), &lease)
            .await?;
        self.acquired_at = acquired_at(&written);
        Ok(true)
    }

    fn is_anothers(&self, lease: &Lease, unchanged_since: Instant) -> bool {
        (lease.spec.as_ref())
            .is_some_and(|spec| is_held_against(&self.identity, spec, unchanged_since.elapsed()))
    }

    fn claim(&self, old: Option<LeaseSpec>) -> LeaseSpec {
        let now = Some(MicroTime(Timestamp::now()));
        let mut spec = old.unwrap_or_default();
        if spec.holder_identity.as_ref() != Some(&self.identity) {
            spec.holder_identity = Some(self.identity.clone());
            spec.acquire_time.clone_from(&now);
            spec.lease_transitions =
                Some(spec.lease_transitions.map_or(0, |n| n.saturating_add(1)));
        }
        spec.renew_time = now;
        spec.lease_duration_seconds = Some(DURATION.as_secs() as i32);
        spec
    }
}

fn acquired_at(lease: &Lease) -> Option<MicroTime> {
    lease.spec.as_ref()?.acquire_time.clone()
}

/// By the holder's duration, which another version may set differently, and by our own clock, as in
/// client-go's `tryAcquireOrRenew`.
fn is_held_against(identity: &str, lease: &LeaseSpec, unchanged_for: Duration) -> bool {
    let seconds = (lease.lease_duration_seconds).and_then(|seconds| seconds.try_into().ok());
    (lease.holder_identity.as_deref())
        .is_some_and(|holder| !holder.is_empty() && holder != identity)
        && unchanged_for < seconds.map_or(DURATION, Duration::from_secs)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use http::{Method, Request, Response};
    use kube::client::Body;
    use parking_lot::Mutex;
    use serde_json::json;

    use super::*;

    /// An API server that has one Lease, and refuses a write from a stale read.
    #[derive(Clone, Default)]
    struct Server {
        lease: Arc<Mutex<Option<Lease>>>,
        unreachable_for: Arc<Mutex<&'static str>>,
    }

    impl Server {
        fn elector(&self, identity: &'static str) -> Elector {
            let server = self.clone();
            let service = tower::service_fn(move |request: Request<Body>| {
                let server = server.clone();
                async move {
                    if *server.unreachable_for.lock() == identity {
                        std::future::pending::<()>().await;
                    }
                    let (head, body) = request.into_parts();
                    let sent = serde_json::from_slice(&body.collect_bytes().await?).ok();
                    let (code, answer) = match server.answer(&head.method, sent) {
                        Ok(lease) => (200, json!(lease)),
                        Err((code, why)) => (
                            code,
                            json!({"status": "Failure", "code": code, "reason": why}),
                        ),
                    };
                    let body = Body::from(answer.to_string().into_bytes());
                    kube::Result::<_>::Ok(Response::builder().status(code).body(body).unwrap())
                }
            });
            Elector::new(
                Client::new(service, "crashlens"),
                "crashlens",
                identity.to_owned(),
            )
        }

        fn answer(&self, method: &Method, sent: Option<Lease>) -> Result<Lease, (u16, &str)> {
            let stored = &mut *self.lease.lock();
            let version = |lease: &Lease| lease.metadata.resource_version.clone();
            let Some(mut sent) = sent.filter(|_| method != Method::GET) else {
                return stored.clone().ok_or((404, "NotFound"));
            };
            if stored.as_ref().and_then(version) != version(&sent) {
                return Err((409, "Conflict"));
            }
            *sent.metadata.resource_version.get_or_insert_default() += "1";
            // The paused clock doesn't move the real one, which `renewTime` is from.
            sent.spec.as_mut().unwrap().preferred_holder = version(&sent);
            Ok(stored.insert(sent).clone())
        }
    }

    /// A leader `a` and a standby `b`.
    async fn replicas(server: &Server) -> (Elector, Elector) {
        let (mut a, mut b) = (server.elector("a"), server.elector("b"));
        a.acquire().await;
        let neither = async {
            tokio::select! { () = a.hold() => {} _ = b.acquire() => {} }
        };
        assert!(timeout(Duration::from_secs(100), neither).await.is_err());
        (a, b)
    }

    async fn seconds(work: impl Future) -> u64 {
        let began = Instant::now();
        work.await;
        began.elapsed().as_secs()
    }

    #[tokio::test(start_paused = true)]
    async fn a_leader_that_is_cut_off_stops_before_the_standby_starts() {
        let server = Server::default();
        let (mut a, mut b) = replicas(&server).await;
        *server.unreachable_for.lock() = "a";
        let (stopped, started) = tokio::join!(seconds(a.hold()), seconds(b.acquire()));
        assert!(
            stopped <= 10 && (stopped + 4..=16).contains(&started),
            "{stopped} {started}"
        );
    }

    #[tokio::test(start_paused = true)]
    async fn a_released_lease_is_taken_at_once_and_its_old_holder_steps_down() {
        let (mut a, mut b) = replicas(&Server::default()).await;
        a.release().await;
        assert_eq!(seconds(b.acquire()).await, 0);
        assert!(seconds(a.hold()).await <= 3);
    }

    #[tokio::test(start_paused = true)]
    async fn a_replica_knows_whether_another_led_while_it_was_cut_off() {
        let server = Server::default();
        let (mut a, mut b) = replicas(&server).await;
        *server.unreachable_for.lock() = "a";
        a.hold().await;
        *server.unreachable_for.lock() = "";
        assert!(a.acquire().await);
        assert!(!b.acquire().await);
        assert!(!a.acquire().await);
    }

    #[tokio::test(start_paused = true)]
    async fn a_deleted_lease_is_still_its_holders() {
        let server = Server::default();
        let (mut a, mut b) = replicas(&server).await;
        *server.lease.lock() = None;
        let neither = async {
            tokio::select! { () = a.hold() => {} _ = b.acquire() => {} }
        };
        assert!(timeout(Duration::from_secs(100), neither).await.is_err());
    }

    fn is_held(holder: &str, duration: Option<i32>, unchanged_for: u64) -> bool {
        let lease = LeaseSpec {
            holder_identity: Some(holder.to_owned()),
            lease_duration_seconds: duration,
            ..LeaseSpec::default()
        };
        is_held_against("us", &lease, Duration::from_secs(unchanged_for))
    }

    #[test]
    fn a_lease_lasts_as_long_as_its_holder_says() {
        assert!(is_held("other", Some(60), 59) && !is_held("other", Some(60), 60));
        assert!(is_held("other", Some(5), 4) && !is_held("other", Some(5), 5));
        assert!(is_held("other", None, 14) && !is_held("other", None, 15));
        assert!(!is_held("us", Some(60), 0) && !is_held("", Some(60), 0));
    }
}
