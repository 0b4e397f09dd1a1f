//! A stand-in for an API server that is too large for this machine. It records the real one's lists,
//! and serves each many times over under other names.

use std::{
    collections::HashMap,
    convert::Infallible,
    fs,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use aho_corasick::AhoCorasick;
use axum::{Router, body::Body, extract::State, http::Uri};
use futures::stream;
use serde_json::{Value, json};
use tokio::sync::{Mutex, Notify};

use crate::{api::Api, process::Operator, setting, tls, until};

/// Namespaces (and so workloads), nodes and cluster IPs. A copy has its number in place of 96.
const MARKS: [&str; 3] = ["team-96", "worker-96", "\"10.96"];

/// The items of one page, and where the marks end in them.
struct Page(Vec<u8>, Vec<usize>);

pub struct Replay {
    api: Api,
    /// By the request for their first page.
    lists: Mutex<HashMap<String, Arc<[Page]>>>,
    copies: AtomicUsize,
    port: AtomicUsize,
    /// How many were opened since the last relist.
    watches: AtomicUsize,
    expiry: Notify,
}

impl Replay {
    pub async fn start(api: &Api) -> Arc<Self> {
        let replay = Arc::new(Self {
            api: api.clone(),
            lists: Mutex::default(),
            copies: AtomicUsize::default(),
            port: AtomicUsize::default(),
            watches: AtomicUsize::default(),
            expiry: Notify::new(),
        });
        let routes = Router::new()
            .fallback(answer)
            .with_state(Arc::clone(&replay));
        (replay.port).store(tls::serve("127.0.0.1", routes).await.into(), Relaxed);
        replay
    }

    /// Starts the operator on so many copies of the cluster. It writes nothing, as the stand-in only reads.
    pub async fn operator(&self, copies: usize) -> Operator {
        self.copies.store(copies, Relaxed);
        self.watches.store(0, Relaxed);
        let real = setting("CRASHLENS_OPERATOR_KUBECONFIG");
        let (own, address) = (
            format!("{real}.replay"),
            format!("127.0.0.1:{}", self.port.load(Relaxed)),
        );
        fs::write(
            &own,
            fs::read_to_string(real)
                .unwrap()
                .replace("127.0.0.1:443", &address),
        )
        .unwrap();
        let operator = Operator::start_with(&own, &["--dry-run"]).await;
        until("every watch", async || {
            let kinds = operator.get("/metrics").await;
            self.watches.load(Relaxed) == kinds.matches("\ncrashlens_watch_synced").count()
        })
        .await;
        operator
    }

    /// Has every kind listed again, all at once.
    pub async fn relist(&self) {
        let watches = self.watches.swap(0, Relaxed);
        self.expiry.notify_waiters();
        until("the relist", async || self.watches.load(Relaxed) == watches).await;
    }

    async fn recorded(&self, first: &str) -> Arc<[Page]> {
        let mut lists = self.lists.lock().await;
        if let Some(pages) = lists.get(first) {
            return Arc::clone(pages);
        }
        let (marks, mut pages, mut path) = (
            AhoCorasick::new(MARKS).unwrap(),
            Vec::new(),
            first.to_owned(),
        );
        loop {
            let text = self.api.send("GET", &path, &Value::Null).await;
            let (head, rest) = text.split_once("\"items\":[").unwrap();
            let (items, tail) = rest.rsplit_once(']').unwrap();
            pages.push(Page(
                items.into(),
                marks.find_iter(items).map(|it| it.end()).collect(),
            ));
            let list: Value = serde_json::from_str(&format!("{head}\"items\":[]{tail}")).unwrap();
            match list["metadata"]["continue"]
                .as_str()
                .filter(|it| !it.is_empty())
            {
                Some(token) => path = format!("{first}&continue={token}"),
                None => return Arc::clone(lists.entry(first.to_owned()).or_insert(pages.into())),
            }
        }
    }

    async fn page(&self, first: &str, number: usize) -> Vec<u8> {
        let pages = self.recorded(first).await;
        let Page(items, marks) = &pages[number % pages.len()];
        let is_last = number + 1 == pages.len() * self.copies.load(Relaxed);
        let next = if is_last {
            String::new()
        } else {
            (number + 1).to_string()
        };
        let metadata = json!({"resourceVersion": "1", "continue": next});
        let head = format!(r#"{{"metadata":{metadata},"items":["#);
        let mut page = [head.as_bytes(), items, b"]}"].concat();
        let copy = (10 + number / pages.len()).to_string();
        for end in marks {
            page[head.len() + end - 2..][..2].copy_from_slice(copy.as_bytes());
        }
        page
    }
}

async fn answer(State(replay): State<Arc<Replay>>, uri: Uri) -> Body {
    let query = uri.query().unwrap_or_default();
    if query.contains("watch=true") {
        return Body::from_stream(stream::once(async move {
            let expiry = replay.expiry.notified();
            replay.watches.fetch_add(1, Relaxed);
            expiry.await;
            let gone = json!({"status": "Failure", "reason": "Expired", "message": "too old", "code": 410});
            Ok::<_, Infallible>(format!("{}\n", json!({"type": "ERROR", "object": gone})))
        }));
    }
    if !query.contains("limit=") {
        return replay
            .api
            .send("GET", &uri.to_string(), &Value::Null)
            .await
            .into();
    }
    let (token, others): (Vec<_>, Vec<_>) =
        query.split('&').partition(|it| it.starts_with("continue="));
    let number = token
        .first()
        .map_or(0, |it| it["continue=".len()..].parse().unwrap());
    replay
        .page(&format!("{}?{}", uri.path(), others.join("&")), number)
        .await
        .into()
}
