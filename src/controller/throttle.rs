//! A client that counts its requests and can hold them to a rate.

use std::{
    num::NonZeroU32,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use futures::{FutureExt, future::BoxFuture};
use http::{Request, Response};
use kube::{Client, Config, client::ClientBuilder};
use parking_lot::Mutex;
use prometheus::IntCounterVec;
use tokio::time::Instant;
use tower::{Service, layer::layer_fn};

/// After a quiet spell, this much of the rate may be spent at once.
const BURST: Duration = Duration::from_millis(500);

pub fn client(
    config: Config,
    per_second: Option<NonZeroU32>,
    requests: &IntCounterVec,
) -> kube::Result<Client> {
    let pace = per_second.map(|rate| Arc::new(Pace::new(rate)));
    let layer = layer_fn(|inner| Throttled {
        inner,
        pace: pace.clone(),
        requests: requests.clone(),
    });
    Ok(ClientBuilder::try_from(config)?.with_layer(&layer).build())
}

struct Pace {
    interval: Duration,
    /// When all the requests admitted so far would have gone out, had there been no burst.
    caught_up_at: Mutex<Instant>,
}

impl Pace {
    fn new(per_second: NonZeroU32) -> Self {
        let interval = Duration::from_secs(1) / per_second.get();
        Self {
            interval,
            caught_up_at: Mutex::new(Instant::now()),
        }
    }

    /// Takes the next place in line, and returns how long it is until then.
    fn reserve(&self, now: Instant) -> Duration {
        let mut caught_up_at = self.caught_up_at.lock();
        let place = now.max(*caught_up_at);
        *caught_up_at = place + self.interval;
        (place - now).saturating_sub(BURST)
    }
}

struct Throttled<S> {
    inner: S,
    pace: Option<Arc<Pace>>,
    requests: IntCounterVec,
}

impl<S, In, Out> Service<Request<In>> for Throttled<S>
where
    S: Service<Request<In>, Response = Response<Out>>,
    S::Future: Send + 'static,
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<S::Response, S::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request<In>) -> Self::Future {
        let is_watch = request
            .uri()
            .query()
            .is_some_and(|query| query.contains("watch=true"));
        let method = if is_watch {
            "WATCH".to_owned()
        } else {
            request.method().to_string()
        };
        let wait = self
            .pace
            .as_ref()
            .map(|pace| pace.reserve(Instant::now()))
            .unwrap_or_default();
        let requests = self.requests.clone();
        // Nothing is sent until the future is polled.
        let response = self.inner.call(request);
        async move {
            if !wait.is_zero() {
                tokio::time::sleep(wait).await;
            }
            let response = response.await;
            let status = response.as_ref().ok().map(Response::status);
            let code = status.as_ref().map_or("error", http::StatusCode::as_str);
            requests.with_label_values(&[&method, code]).inc();
            response
        }
        .boxed()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_goes_at_once_and_the_rest_at_the_rate() {
        let pace = Pace::new(NonZeroU32::new(10).unwrap());
        let now = Instant::now();
        let waits: Vec<_> = (0..8).map(|_| pace.reserve(now).as_millis()).collect();
        assert_eq!(waits, [0, 0, 0, 0, 0, 0, 100, 200]);
        assert!(pace.reserve(now + Duration::from_secs(60)).is_zero());
    }
}
