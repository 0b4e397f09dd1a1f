//! A client that counts its requests and can hold them to a rate.

use std::{
    collections::VecDeque,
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

/// A tenth of a second's requests may go at once.
const BURSTS_PER_SECOND: u32 = 10;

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

/// A sliding window. A token bucket would let its burst through on top of the rate.
struct Pace {
    burst: usize,
    window: Duration,
    /// When each of the last `burst` requests goes out.
    places: Mutex<VecDeque<Instant>>,
}

impl Pace {
    fn new(per_second: NonZeroU32) -> Self {
        let burst = (per_second.get() / BURSTS_PER_SECOND).max(1);
        Self {
            burst: burst as usize,
            window: Duration::from_secs(1) / (per_second.get() / burst),
            places: Mutex::default(),
        }
    }

    /// Takes the next place in line, and returns how long it is until then.
    fn reserve(&self, now: Instant) -> Duration {
        let mut places = self.places.lock();
        let oldest = (places.len() == self.burst).then(|| places.pop_front());
        let place = oldest.flatten().map_or(now, |it| now.max(it + self.window));
        places.push_back(place);
        place - now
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
    fn a_burst_goes_at_once_and_no_second_has_more_than_the_rate() {
        let now = Instant::now();
        for (rate, at_once, in_a_second) in [(1, 1, 1), (8, 1, 8), (200, 20, 200), (205, 20, 200)] {
            let pace = Pace::new(NonZeroU32::new(rate).unwrap());
            let waits = Vec::from_iter((0..500).map(|_| pace.reserve(now)));
            let within = |millis| waits.iter().filter(|it| it.as_millis() < millis).count();
            assert_eq!((within(1), within(1000)), (at_once, in_a_second));
            assert!(pace.reserve(now + Duration::from_secs(600)).is_zero());
        }
    }
}
