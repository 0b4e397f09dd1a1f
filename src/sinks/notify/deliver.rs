//! Posts a message to a receiver.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp, fmt::rfc2822::DateTimeParser};
use reqwest::{
    Client, Response, StatusCode, Url,
    header::{CONTENT_TYPE, RETRY_AFTER},
    redirect,
};

use super::{
    format,
    message::{Message, Undelivered},
};
use crate::source::{
    errors::root_cause,
    receivers::{Receiver, ReceiverKind},
};

const DEADLINE: Duration = Duration::from_secs(10);
const ALERTS_PATH: &str = "/api/v2/alerts";

pub async fn deliver(
    receiver: &Receiver,
    cluster: &str,
    message: &Message,
) -> Result<(), Undelivered> {
    let url = address(receiver);
    let failed = |error: reqwest::Error| {
        let why = match error.is_timeout() {
            true => format!("no answer in {DEADLINE:?}"),
            // An error about a certificate names the host.
            false => root_cause(&error.without_url()).replace(url.host_str().unwrap_or("…"), "…"),
        };
        Undelivered {
            why,
            ..Undelivered::default()
        }
    };
    let client = client(&url).map_err(failed)?;
    for body in format::bodies(receiver.kind, message, cluster, Timestamp::now()) {
        let request = client
            .post(url.clone())
            .header(CONTENT_TYPE, "application/json");
        judge(
            &request
                .body(body.to_string())
                .send()
                .await
                .map_err(failed)?,
        )?;
    }
    Ok(())
}

fn address(receiver: &Receiver) -> Url {
    let mut url = receiver.url.clone();
    if receiver.kind == ReceiverKind::Alertmanager {
        let base = receiver.url.path().trim_end_matches('/');
        url.set_path(&format!(
            "{}{ALERTS_PATH}",
            base.trim_end_matches(ALERTS_PATH)
        ));
    }
    url
}

/// Messages are rare, so no connection or certificate is kept between them.
fn client(url: &Url) -> reqwest::Result<Client> {
    // It fails only where one is installed already.
    #[expect(deprecated, reason = "ring is the provider that kube uses too")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let client = Client::builder()
        .user_agent(concat!("crashlens/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .timeout(DEADLINE);
    match url.scheme() {
        "http" => client.tls_certs_only([]).build(),
        _ => client.build(),
    }
}

/// The body is never read: it can be of any size, and may echo the URL.
fn judge(response: &Response) -> Result<(), Undelivered> {
    let status = response.status();
    if status.is_success() {
        return Ok(());
    }
    let note = if status.is_redirection() {
        "; redirects are not followed"
    } else {
        ""
    };
    let asked = response
        .headers()
        .get(RETRY_AFTER)
        .and_then(|it| it.to_str().ok());
    Err(Undelivered {
        why: format!("it answered HTTP {status}{note}"),
        retry_after: asked.and_then(|it| retry_after(it, Timestamp::now())),
        is_rejected: matches!(
            status,
            StatusCode::BAD_REQUEST
                | StatusCode::PAYLOAD_TOO_LARGE
                | StatusCode::UNPROCESSABLE_ENTITY
        ),
    })
}

/// Seconds, or a date.
fn retry_after(text: &str, now: Timestamp) -> Option<SignedDuration> {
    let date = || {
        Some(
            DateTimeParser::new()
                .parse_timestamp(text)
                .ok()?
                .duration_since(now),
        )
    };
    text.parse()
        .ok()
        .map(SignedDuration::from_secs)
        .or_else(date)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use axum::{Router, http::Uri};
    use parking_lot::Mutex;
    use tokio::net::TcpListener;

    use super::*;
    use crate::{
        model::testing::now,
        sinks::notify::{MessageKind, tests::receiver_at},
    };

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let seconds = |text| retry_after(text, now()).map(|it| it.as_secs());
        assert_eq!(seconds("30"), Some(30));
        assert_eq!(seconds("Sat, 14 Mar 2026 12:01:00 GMT"), Some(60));
        assert_eq!(seconds("soon"), None);
    }

    #[test]
    fn alertmanager_is_given_by_its_base_or_its_api() {
        for path in ["/am", "/am/", "/am/api/v2/alerts"] {
            let receiver = receiver_at("alertmanager", &format!("http://localhost{path}"));
            assert_eq!(address(&receiver).path(), "/am/api/v2/alerts");
        }
    }

    #[tokio::test]
    async fn each_answer_is_judged_no_redirect_is_followed_and_no_error_has_the_url() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (server, paths) = (
            listener.local_addr().unwrap(),
            Arc::new(Mutex::new(Vec::new())),
        );
        let seen = Arc::clone(&paths);
        let routes = Router::new().fallback(async move |uri: Uri| {
            seen.lock().push(uri.path().to_owned());
            let status = StatusCode::from_bytes(&uri.path().as_bytes()[1..]).unwrap();
            (
                status,
                [("location", "/200"), ("retry-after", "7")],
                uri.to_string(),
            )
        });
        tokio::spawn(axum::serve(listener, routes).into_future());
        let post = async |url: String| {
            let message = Message {
                kind: MessageKind::Test,
                incidents: Vec::new(),
            };
            let outcome = deliver(
                &receiver_at("webhook", &format!("{url}?s3cret")),
                "c",
                &message,
            )
            .await;
            let told = format!("{outcome:?}");
            assert!(
                !told.contains("s3cret") && !told.contains("127.0"),
                "{told}"
            );
            outcome
        };
        let answer = |status: u16| post(format!("http://{server}/{status}"));
        answer(202).await.unwrap();
        assert!(answer(307).await.unwrap_err().why.contains("not followed"));
        let busy = answer(429).await.unwrap_err();
        assert!(busy.retry_after == Some(SignedDuration::from_secs(7)) && !busy.is_rejected);
        assert!(answer(413).await.unwrap_err().is_rejected);
        assert_eq!(*paths.lock(), ["/202", "/307", "/429", "/413"]);
        post(format!("https://{server}/200")).await.unwrap_err();
    }
}
