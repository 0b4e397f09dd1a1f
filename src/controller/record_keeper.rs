//! Keeps one receiver's NotificationRecord up to date, also while the API server fails.

use std::{collections::HashMap, time::Duration};

use kube::Client;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

use crate::{
    api::notification::{NotificationRecord, NotificationRecordSpec},
    sinks::{Write, Writer, notify::record},
    source::errors::status_code,
};

const FIRST_RETRY: Duration = Duration::from_millis(500);
const LAST_RETRY: Duration = Duration::from_secs(10);
/// An API server that is starting refuses everyone for a moment.
const REFUSALS: u32 = 5;
/// After this long, the risk of a repeat is better than silence.
const MAX_HOLD: Duration = Duration::from_secs(60);

/// By name, the records that are ahead of those in the cluster. They outlast a term.
pub type UnsavedRecords = Mutex<HashMap<String, NotificationRecordSpec>>;

pub struct RecordKeeper<'a> {
    name: String,
    client: &'a Client,
    writer: &'a Writer,
    unsaved: &'a UnsavedRecords,
    /// As it is in the cluster.
    saved: NotificationRecordSpec,
    /// Whether it can be read at all.
    is_kept: bool,
    retry_at: Instant,
    pause: Duration,
    /// Since when, and until when, the record could not be reached before a message.
    unreachable: Option<(Instant, Instant)>,
}

impl<'a> RecordKeeper<'a> {
    /// Also returns what the receiver was told.
    pub async fn load(
        name: String,
        client: &'a Client,
        writer: &'a Writer,
        unsaved: &'a UnsavedRecords,
    ) -> (Self, NotificationRecordSpec) {
        let (mut pause, mut refusals) = (FIRST_RETRY, 0);
        let found = loop {
            match fetch(&name, client, writer).await {
                Ok(found) => break Some(found),
                Err(error) => refusals += u32::from(is_refusal(&error)),
            }
            // Waiting won't mend it, and a repeat is better than silence.
            if refusals == REFUSALS {
                break None;
            }
            sleep(pause).await;
            pause = LAST_RETRY.min(pause * 2);
        };
        let (is_kept, saved) = (found.is_some(), found.unwrap_or_default());
        let told = unsaved.lock().get(&name).unwrap_or(&saved).clone();
        let keeper = Self {
            name,
            client,
            writer,
            unsaved,
            saved,
            is_kept,
            retry_at: Instant::now(),
            pause: FIRST_RETRY,
            unreachable: None,
        };
        (keeper, told)
    }

    /// A message that is sent while the API server is down goes unrecorded, and such an outage is
    /// also what changes the leader. So it waits until the record can be reached.
    pub async fn may_send(&mut self) -> bool {
        let is_reached = !self.is_kept || fetch(&self.name, self.client, self.writer).await.is_ok();
        let now = Instant::now();
        let outage = self.unreachable.filter(|(_, last)| now < *last + MAX_HOLD);
        let since = outage.map_or(now, |(since, _)| since);
        self.unreachable = (!is_reached).then_some((since, now));
        is_reached || since + MAX_HOLD <= now
    }

    pub fn has_saved(&self, spec: &NotificationRecordSpec) -> bool {
        self.saved == *spec
    }

    pub async fn save(&mut self, spec: &NotificationRecordSpec) {
        if !self.has_saved(spec) {
            self.unsaved.lock().insert(self.name.clone(), spec.clone());
            if Instant::now() < self.retry_at {
                return;
            }
            let record = NotificationRecord::new(&self.name, spec.clone());
            let write = Write::NotificationRecord(record.into());
            let namespace = self.client.default_namespace();
            if self.writer.apply(namespace, &write).await.is_err() {
                self.retry_at = Instant::now() + self.pause;
                self.pause = LAST_RETRY.min(self.pause * 2);
                return;
            }
            self.saved.clone_from(spec);
        }
        self.pause = FIRST_RETRY;
        self.unsaved.lock().remove(&self.name);
    }
}

async fn fetch(
    name: &str,
    client: &Client,
    writer: &Writer,
) -> kube::Result<NotificationRecordSpec> {
    let found = record::load(client, name).await;
    found.inspect_err(|error| _ = writer.warnings.failed("get", record::RESOURCE, error))
}

fn is_refusal(error: &kube::Error) -> bool {
    status_code(error) == Some(403) || matches!(error, kube::Error::SerdeError(_))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use http::{Method, Request, Response};
    use kube::client::Body;
    use serde_json::json;

    use super::*;
    use crate::{
        api::notification::RecentMessage,
        model::testing::now,
        sinks::{Identity, Warnings, metrics::Metrics},
    };

    /// An API server that has one record, and answers with `status`.
    struct Cluster {
        status: Arc<Mutex<u16>>,
        client: Client,
        writer: Writer,
    }

    impl Cluster {
        fn new() -> Self {
            let status = Arc::new(Mutex::new(200));
            let empty = NotificationRecord::new("team", NotificationRecordSpec::default());
            let shared = (Arc::clone(&status), Arc::new(Mutex::new(json!(empty))));
            let service = tower::service_fn(move |request: Request<Body>| {
                let (code, stored) = (*shared.0.lock(), Arc::clone(&shared.1));
                async move {
                    if code == 200 && request.method() == Method::PATCH {
                        let sent = request.into_body().collect_bytes().await?;
                        *stored.lock() = serde_json::from_slice(&sent).unwrap();
                    }
                    let answer = match code {
                        200 => stored.lock().clone(),
                        _ => json!({"status": "Failure", "code": code}),
                    };
                    let body = Body::from(answer.to_string().into_bytes());
                    kube::Result::<_>::Ok(Response::builder().status(code).body(body).unwrap())
                }
            });
            let client = Client::new(service, "crashlens");
            let errors = Metrics::new(&Arc::default()).unwrap().health.errors.clone();
            let identity = Identity {
                instance: String::new(),
                install: String::new(),
            };
            let writer = Writer::new(
                client.clone(),
                false,
                identity,
                Warnings::new(errors).into(),
            );
            Self {
                status,
                client,
                writer,
            }
        }

        async fn term<'a>(
            &'a self,
            unsaved: &'a UnsavedRecords,
        ) -> (RecordKeeper<'a>, NotificationRecordSpec) {
            RecordKeeper::load("team".to_owned(), &self.client, &self.writer, unsaved).await
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_message_waits_for_the_api_server_but_not_for_ever_nor_for_a_permission() {
        let (cluster, unsaved) = (Cluster::new(), UnsavedRecords::default());
        let (mut keeper, _) = cluster.term(&unsaved).await;
        for (status, expected) in [
            (200, 0),
            (503, 60),
            (200, 0),
            (429, 60),
            (200, 0),
            (403, 60),
        ] {
            *cluster.status.lock() = status;
            let began = Instant::now();
            while !keeper.may_send().await {
                sleep(Duration::from_secs(1)).await;
            }
            assert_eq!(began.elapsed().as_secs(), expected, "{status}");
        }
        assert!(cluster.term(&unsaved).await.0.may_send().await);
    }

    #[tokio::test(start_paused = true)]
    async fn what_one_term_could_not_save_is_known_to_the_next_and_saved_by_it() {
        let (cluster, unsaved) = (Cluster::new(), UnsavedRecords::default());
        let (mut keeper, mut told) = cluster.term(&unsaved).await;
        let (cap, at) = ("news".to_owned(), now());
        told.recent.push(RecentMessage { cap, at });
        *cluster.status.lock() = 503;
        keeper.save(&told).await;

        *cluster.status.lock() = 200;
        let (mut keeper, known) = cluster.term(&unsaved).await;
        assert!(known == told && !keeper.has_saved(&told));
        keeper.save(&known).await;
        assert!(unsaved.lock().is_empty());

        // A server that is starting is not taken for one without the record.
        *cluster.status.lock() = 403;
        let start = async {
            sleep(Duration::from_secs(5)).await;
            *cluster.status.lock() = 200;
        };
        assert_eq!(tokio::join!(cluster.term(&unsaved), start).0.1, told);
    }
}
