//! Reads the log of a container from its kubelet.

use std::{pin::pin, time::Duration};

use futures::AsyncBufReadExt;
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::Pod;
use kube::{Api, Client, api::LogParams};

use crate::{
    logs::Tail,
    model::{self, LogGap, Termination, after},
};

/// Enough to reach a fatal line above the stacks of several thousand goroutines.
const TAIL_LINES: i64 = 50_000;
/// What a running program keeps saying is in its last lines.
const LIVE_TAIL_LINES: i64 = 2_000;
pub const KEPT_BYTES: usize = 512 * 1024;
/// The kubelet rotates at 10 MiB by default; a stream much longer is not a finished log.
const MAX_STREAM_BYTES: usize = 64 * 1024 * 1024;
pub const LOG_DEADLINE: Duration = Duration::from_secs(15);
/// The exit time is cut to whole seconds, and the runtime stamps the last lines a little later.
const LAST_LINE_LAG: SignedDuration = SignedDuration::from_secs(3);
const MAX_STAMP_BYTES: usize = "2026-03-14T07:17:28.123456789+00:00".len();

/// Lines that arrive this close together share a timestamp, so that a flood fits in what is kept.
const STAMP_INTERVAL: SignedDuration = SignedDuration::from_millis(20);

/// The end of what an instance wrote.
pub struct Log {
    /// A line that is only a timestamp says when the lines after it arrived.
    pub text: Vec<u8>,
    pub first_line_at: Option<Timestamp>,
    /// Whether it was asked for as `previous`, and so is surely a dead instance's.
    pub is_previous: bool,
}

pub async fn read_log(client: &Client, termination: &Termination<'_>) -> Result<Vec<u8>, LogGap> {
    Ok(read_instance(client, termination).await?.text)
}

/// The kubelet can be restarts ahead of the status that we hold, and keeps one dead instance. Then
/// a later crash stands in for this one, but the instance that is running must not.
pub async fn read_instance(client: &Client, termination: &Termination<'_>) -> Result<Log, LogGap> {
    let log = fetch(client, termination, termination.is_previous).await?;
    let over = after(
        termination.ended.finished_at.unwrap_or(Timestamp::MAX),
        LAST_LINE_LAG,
    );
    let may_be_running = !termination.is_previous
        && !termination.is_for_good()
        && log.first_line_at.unwrap_or_else(Timestamp::now) > over;
    if !may_be_running {
        return Ok(log);
    }
    let is_older = |log: &Log| {
        log.first_line_at
            .is_some_and(|at| Some(at) < termination.ended.started_at)
    };
    match fetch(client, termination, true).await {
        Ok(previous) if !is_older(&previous) => Ok(previous),
        // No instance has followed the one that answered.
        Ok(_) | Err(LogGap::Gone) => Ok(log),
        Err(gap) => Err(gap),
    }
}

/// The end of what a running container has written.
pub async fn read_live(
    client: &Client,
    pod: &model::Pod,
    container: &str,
) -> Result<Vec<u8>, LogGap> {
    Ok(fetch_tail(client, pod, container, false, LIVE_TAIL_LINES)
        .await?
        .text)
}

async fn fetch(
    client: &Client,
    termination: &Termination<'_>,
    previous: bool,
) -> Result<Log, LogGap> {
    fetch_tail(
        client,
        termination.pod,
        termination.name(),
        previous,
        TAIL_LINES,
    )
    .await
}

async fn fetch_tail(
    client: &Client,
    pod: &model::Pod,
    container: &str,
    previous: bool,
    lines: i64,
) -> Result<Log, LogGap> {
    let params = LogParams {
        container: Some(container.to_owned()),
        previous,
        tail_lines: Some(lines),
        timestamps: true,
        ..LogParams::default()
    };
    let pods = Api::<Pod>::namespaced(client.clone(), pod.namespace());
    let read = async {
        let stream = pods
            .log_stream(pod.name(), &params)
            .await
            .map_err(|error| {
                tracing::debug!(pod = pod.name(), %error, "cannot read the log");
                match error {
                    kube::Error::Api(status) if status.code == 403 => LogGap::Forbidden,
                    kube::Error::Api(status) if [400, 404].contains(&status.code) => LogGap::Gone,
                    _ => LogGap::Unreachable,
                }
            })?;
        let mut stream = pin!(stream);
        let mut log = Unstamped::new();
        let mut total = 0;
        while total <= MAX_STREAM_BYTES {
            let chunk = stream.fill_buf().await.map_err(|_| LogGap::Unreachable)?;
            let length = chunk.len();
            if length == 0 {
                let first_line_at = log.first_stamp;
                return Ok(Log {
                    text: log.finish()?,
                    first_line_at,
                    is_previous: previous,
                });
            }
            log.push(chunk)?;
            stream.consume_unpin(length);
            total += length;
        }
        Err(LogGap::Unreachable)
    };
    tokio::time::timeout(LOG_DEADLINE, read)
        .await
        .unwrap_or(Err(LogGap::Unreachable))
}

/// Takes the kubelet's timestamps off a stream of lines, and keeps a few on lines of their own.
///
/// The kubelet sends status 200 before it asks the runtime, so its errors arrive as the body.
/// Only the program's own lines have a timestamp.
struct Unstamped {
    tail: Tail,
    /// The part of the current line's timestamp seen so far; `None` once past it.
    stamp: Option<Vec<u8>>,
    first_stamp: Option<Timestamp>,
    kept_stamp: Option<Timestamp>,
}

impl Unstamped {
    fn new() -> Self {
        Self {
            tail: Tail::new(KEPT_BYTES),
            stamp: Some(Vec::new()),
            first_stamp: None,
            kept_stamp: None,
        }
    }

    fn push(&mut self, mut chunk: &[u8]) -> Result<(), LogGap> {
        while !chunk.is_empty() {
            let delimiter = if self.stamp.is_some() { b' ' } else { b'\n' };
            let end = memchr::memchr(delimiter, chunk);
            let (part, rest) = chunk.split_at(end.map_or(chunk.len(), |end| end + 1));
            chunk = rest;
            let Some(stamp) = &mut self.stamp else {
                self.tail.push(part);
                self.stamp = end.map(|_| Vec::with_capacity(MAX_STAMP_BYTES + 1));
                continue;
            };
            if stamp.len() + part.len() > MAX_STAMP_BYTES + 1 {
                return Err(LogGap::Gone);
            }
            stamp.extend_from_slice(part);
            if end.is_some() {
                let text = str::from_utf8(stamp.trim_ascii_end()).map_err(|_| LogGap::Gone)?;
                let time: Timestamp = text.parse().map_err(|_| LogGap::Gone)?;
                let is_near = |kept| time.duration_since(kept).abs() < STAMP_INTERVAL;
                if !self.kept_stamp.is_some_and(is_near) {
                    self.tail.push(format!("{time:.9}\n").as_bytes());
                    self.kept_stamp = Some(time);
                }
                self.first_stamp.get_or_insert(time);
                self.stamp = None;
            }
        }
        Ok(())
    }

    fn finish(self) -> Result<Vec<u8>, LogGap> {
        match self.stamp {
            Some(unstamped) if !unstamped.trim_ascii().is_empty() => Err(LogGap::Gone),
            _ => Ok(self.tail.finish()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unstamp(body: &[u8], chunk_size: usize) -> Result<Vec<u8>, LogGap> {
        let mut log = Unstamped::new();
        body.chunks(chunk_size)
            .try_for_each(|chunk| log.push(chunk))?;
        log.finish()
    }

    #[test]
    fn timestamps_are_thinned_out_wherever_the_chunks_end() {
        let body = b"2026-03-14T07:17:28.123456789Z one two\n\
                     2026-03-14T08:17:28.130000000+01:00 \n\
                     2026-03-14T07:17:29.000000000Z \tno newline";
        for chunk_size in 1..=body.len() {
            assert_eq!(
                unstamp(body, chunk_size).unwrap(),
                b"2026-03-14T07:17:28.123456789Z\none two\n\n\
                  2026-03-14T07:17:29.000000000Z\n\tno newline"
            );
        }
        assert_eq!(unstamp(b"", 1).unwrap(), b"");
    }

    #[test]
    fn the_kubelets_errors_are_not_program_output() {
        for body in [
            "unable to retrieve container logs for containerd://0a1b",
            "failed to open log file \"/var/log/pods/a/0.log\": no such file or directory",
            "2026-03-14T07:17:28.123456789Z fine\nfailed to get parse function: bad format",
            "EOF",
        ] {
            assert_eq!(unstamp(body.as_bytes(), 7), Err(LogGap::Gone), "{body}");
        }
    }

    #[test]
    fn a_program_may_print_what_the_kubelet_would() {
        let body = b"2026-03-14T07:17:28.123456789Z failed to open log file x\n";
        assert!(
            unstamp(body, 7)
                .unwrap()
                .ends_with(b"\nfailed to open log file x\n")
        );
    }
}
