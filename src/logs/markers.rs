//! Words that tell how the program was faring, whatever the cause.

use std::{ops::Range, sync::LazyLock};

use super::phrases::PhraseSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    /// Something went wrong.
    Failure,
    /// The program can't go on.
    Fatal,
    /// Something went wrong, and the program says that it carries on.
    Tolerated,
    /// However grave it sounds, it concerns one client or nothing at all.
    Harmless,
    /// It will try again.
    Retrying,
    /// It tells the reader what to do, in words that may sound like progress.
    Advice,
    /// It is up, so earlier errors didn't stop it.
    Recovered,
    /// A run begins.
    Starting,
    /// It was told to stop.
    Signalled,
    /// It says that it was told to stop, but says so whenever it stops.
    FalseSignal,
    /// It is closing down, for whatever reason.
    WindingDown,
    /// A launcher or supervisor reports a death without knowing why.
    Aftermath,
    /// A controller's caches never filled.
    Starved,
    /// What failed was the tidying up after something else.
    Cleanup,
    /// What follows is a list of everything that might be wrong.
    Guesses,
    /// A frame of a backtrace that no parser knows.
    Frame,
}

#[rustfmt::skip]
const PHRASES: &[(Marker, &[&str])] = &[
    (Marker::Failure, &[
        "*error", "errors", "*exception", "err=", "errno", "fail", "failed", "fails", "failure",
        "cannot", "can not", "can't", "could not", "couldn't", "unable to", "invalid", "denied",
        "refused", "not found", "missing", "must", "required", "unknown", "unrecognized", "illegal",
        "unsupported", "timed out", "problem", "not allowed", "does not exist", "not set",
        "not provided", "no such", "bad", "wrong", "rejected", "err", "failing", "forbidden",
        "unauthorized", "does not match", "mismatch", "not valid", "not supported", "not specified",
        "not configured", "not available", "not installed", "doesn't exist", "incorrect",
        "incompatible", "insufficient", "unreachable", "timeout occurred", "please set",
        "please specify", "please provide", "please configure", "unrecognised", "did not find",
        "not be found", "is not a * command", "is not a * sub-command", "see * --help",
        "was not found", "you need to", "sigabrt", "sorry", "you have to", "not strong enough",
        "needs to be", "envconfig.process", "no valid", "no usable", "no * were given",
        "no * was given", "spawnerr:", "aren't", "isn't", "not writable", "not permitted",
        "you can only", "syntax error", "requires", "there is no", "refusing to",
        "does not appear to be", "is locked", "low-disk space", "deadline exceeded",
    ]),
    (Marker::Fatal, &[
        "fatal error", "fatal exception", "fatal:", "unrecoverable", "aborting", "aborted",
        "unhandled exception", "unhandled error", "unhandled rejection", "unhandledrejection",
        "uncaught", "uncaughtexception", "failed to start", "unable to start", "cannot start",
        "can't start", "could not start", "error starting", "startup fail*", "failed to boot",
        "boot failed", "application run failed", "problem running manager", "command failed",
        "exiting due to", "exiting because", "exiting abnormally", "exiting with error",
        "shutting down due to", "terminating due to", "terminated unexpectedly", ", terminating",
        ". exiting", ", exiting", "will exit", "will now exit", "giving up", "cannot continue",
        "refusing to", "core dumped", "segmentation fault", "has overflowed its stack",
        "memory allocation of * bytes failed", "failed to renew lease", "exec format error",
        "error while loading shared libraries", "stopped due to an error",
        "error initializing configuration", "finished with error", "initialization failed",
        "failed to initialize", "failed to initialise", "unable to initialize", "did not start",
        "can't continue", "will now shut down", "unable to load application",
        "could not be started", "failed to launch", "^exiting:", "halting", "process exiting",
        "cannot proceed", "unable to continue", "bailing out", "immediate shutdown because",
        "failed to run", "finished with errors", "-- exiting", "- exiting", "pthread_create failed",
        "application failed to start", "spawnerr:", "execution halted", "shutting down because",
        "unhandledpromiserejection:", "failed to execute action",
    ]),
    (Marker::Tolerated, &[
        "ignoring", "ignored", "skipping", "continuing", "falling back", "fall back to",
        "fallback to", "using default*", "using the default*", "will use default*", "defaulting to",
        "non-fatal", "nonfatal", "not fatal", "safe to ignore", "safely ignore", "can ignore",
        "recovered from", "panic recovered", "recovered panic", "[recovery]", "deprecationwarning",
        "userwarning", "futurewarning", "experimentalwarning", "checking for", "generating a",
        "will be generated", "will be created", "auto generated", "runtimewarning",
        "is only a warning", "will continue", "proceeding", "running in * mode instead",
        "picked up java_tool_options", "picked up _java_options", "skip it", "skipped",
        "will be ignored", "will be disabled", "will not be available", "functionality unavailable",
        "assuming", "trying * anyway", "this is expected", "this is normal", "is harmless",
        "will use * instead", "using * instead", "found, using", "set, using", "specified, using",
        "provided, using", "creating a new", "creating one", ", creating", "will not be sent",
        ", disabling", ". * disabled$", ". * disabled.", ", running in * mode", ", running without",
        "^debconf:",
    ]),
    (Marker::Harmless, &[
        "crit supervisor is running as root", "http: panic serving", "tls handshake error from",
        ", client: *, server:", "] fatal:  password authentication failed",
        "] fatal:  role * does not exist", "] fatal:  the database system is",
        "] fatal:  terminating connection", "could not receive data from client",
        "aborted connection * to db", " http/1.1\" ", " http/1.0\" ", " http/2.0\" ",
        "exception in asgi application", "[warning] access denied for user",
        "[note] access denied for user", "^+ ", "^++ ", "after stop sequence was engaged",
        "crit server '*' running without", "crit supervisor running as root",
        "possibly corrupted shared memory", "this probably means that some data is corrupted",
        "cannot set terminal process group", "] error:  ", "] statement:  ",
        "] fatal:  database * does not exist", "checking required", "reconciler error",
        "^fatal:  the database system is", ".fatal:  the database system is", "^npm notice",
        "] fatal:  no pg_hba.conf", "] fatal:  sorry, too many",
        "] fatal:  remaining connection slots", "] fatal:  unsupported frontend",
        "utc [*@* fatal:  ", "client * disconnected, not authorised", "socket error on client",
        "^[gin] ", "[preauth]", "invalid user * from * port", "invalid http_host header",
        "^unauthorized: /", "^service unavailable: /", "^internal server error: /", "^not found: /",
        "^bad request: /", "watch of * ended with", ": 0 failed", ", 0 failed",
        "could not reliably determine the server's", "mbind: operation not permitted",
        "can't set maximum open files", "unable to register cu* factory",
        "problem when trying to write in your cache", "inappropriate ioctl for device",
        "cannot change locale", "no value for $term", "no job control in this shell",
        "slf4j: failed to load class", "failed to connect to the bus", "error sending usage report",
        "failed to send usage", "failed to check for update*", "update check failed",
        "^error: libgssapi_krb5.so*", "^cannot load library libgssapi*",
        "^sudo: unable to resolve host", "^log4j:error", "couldn't get resource list for",
        "^20-envsubst-on-templates.sh:", "error reading preface from client",
        "error reading * from client *:", "client closed connection", "client prematurely closed",
        "connection closed by client", "kex_exchange_identification:",
        "superfluous response.writeheader", "clientabortexception", "incomplete startup packet",
        "invalid length of startup packet", "reaped unknown pid",
        "^10-listen-on-ipv6-by-default.sh:", "^(node:*) warning:", "user deprecated:",
        "error loading shared library libgssapi*", "notfoundhttpexception", "antiforgery",
        "^s6-sudoc:", "from unknown[", "no auth attempts in", "in incoming packet from",
        "network unreachable resolving", "stopping peer for error",
    ]),
    (Marker::Retrying, &[
        "retrying", "will retry", "retry in", "retry after", "trying again", "will try again",
        "reconnecting", "still connecting", "waiting for", "backing off", "requeu*",
    ]),
    (Marker::Advice, &[
        "make sure", "please", "ensure that", "check that", "check if", "check whether",
        "verify that", "if you", "you can", "you may", "you must", "you should", "should be",
        "must be", "before starting", "^stop the", "^is the", "?$", "^hint:", "^npm notice",
    ]),
    (Marker::Recovered, &[
        "ready to accept connections", "ready for connections", "ready to handle connections",
        "ready to serve", "successfully connected", "connected successfully", "connected to",
        "connection established", "connection restored", "connection succeeded", "reconnected",
        "listening on", "listening at", "now listening", "server started", "server is running",
        "server running", "running on http*", "started successfully", "successfully started",
        "startup complete", "application started", "started * in * seconds", "is now running",
        "is ready", "is up", "caches are synced", "serving on", "serving traffic",
        "initialized successfully", "database is available", "is now available", "is reachable",
        "is available after", "login successful", "logged in as", "successfully acquired lease",
        "^epoch 1/", "init] done.", "successfully joined", "start worker processes",
        "accepting connections$", "database ready", "db ready", "] succeeded!", "is alive",
        "are ready$", "connection successful", "server listen", "successfully synced",
        "server ready", "ready on http*", "ready at http*", "ready in *ms", " http/1.1\" 200",
        " http/1.0\" 200", " http/2.0\" 200", "from red to green", "from yellow to green",
        "get /* 200", "post /* 200", "completed 200 ok", "request finished * 200", "status=200",
        "is online", "is back online", "bus started", "database connected", "db connected",
        "consuming messages", "mongodb connected", "redis connected", "successfully resumed",
        "attempt * succeeded", "established new * connection", "server connected", "status=sent",
    ]),
    (Marker::Starting, &["starting", "booting", "initializing", "ready for start up"]),
    (Marker::Signalled, &[
        "received sigterm", "received a sigterm", "received sigint", "received sigquit",
        "sigterm received", "sigterm signal received", "sigint received", "caught sigterm",
        "got sigterm", "sigterm: shutting", "caught sigwinch", "received signal * sigterm",
        "received signal sigterm", "received signal 15", "received signal: terminated",
        "received signal terminated", "received terminat* signal", "received shutdown signal",
        "shutdown signal received", "signal received*sigterm", "signal received*terminated",
        "signal=terminated", "signal=sigterm", "signal: term", "got signal 15", "got signal: 15",
        "got signal*terminated", "caught signal*term", "caught signal 15", "signal 15 (sigterm)",
        "signal 3 (sigquit)", "received fast shutdown request", "received smart shutdown request",
        "stopped by sigterm", "sigquit: quit", "signalexception: sigterm", "keyboardinterrupt",
        "handling signal: int", "received signal: term", "signal received: term",
        "received signal sigint", "received stop signal", "received interrupt",
        "got signal terminated", "sigterm detected", "terminated by sigterm",
        "received shutdown from", "caught signal sigterm", "received exit signal",
        "received signal \"terminated", "signal sigterm", "exit by sigterm", "sigterm signal",
        "received termination", "received a shutdown", "graceful shutdown initiated",
        "gracefully stopping", "commencing graceful shutdown", "received sigwinch",
        "signal=\"terminated", "\"signal\":\"terminated", "\"signal\": \"terminated", "^killed$",
        ": line *: * killed  ", "sigterm[hard,] received", "sigint[hard,] received",
        "^info:     shutting down$", "shutdown triggered", "signal handled: terminated",
        "received signal from os", "sigterm caught", "trapped sigterm", "got sigint",
        "caught sigint", "received signal 2", "termination signal received",
        "shutdown requested by signal", "exiting on signal 15", "terminating on signal 15",
        "term signal received", "received term signal", "caught term signal",
        "received signal=term*", "worker: warm shutdown", "going into lameduck mode",
        "signal: sigterm", "exited with code 143",
    ]),
    (Marker::Starved, &[
        "caches to sync", "cache to be synced", "cache to sync", "wait for cache sync",
        "failed to sync * cache*", "unable to sync cache*", "failed to sync *v1*",
        "informer to sync", "informers to sync", "cache sync fail*", "failed to sync cache*",
    ]),
    (Marker::Cleanup, &[
        "failed to shutdown", "failed to shut down", "failed to close", "failed to stop",
        "error shutting down", "error closing", "error stopping", "error while closing",
        "error while stopping", "error while shutting down", "during shutdown", "during cleanup",
        "on shutdown", "failed to clean up", "failed to cleanup", "unable to close",
        "unable to stop", "termination log", "termination-log", "event loop is closed",
        "after interpreter shutdown", "cannot save parameter", "cannot save artifact",
        "^s6-svwait:", "^s6-svscanctl:", "no such process", "^tail: ", "^rm: ", "^cat: *.pid",
        "^cat: *.log", "failed to deregister", "failed to unregister", "failed to release lock",
        "error while emitting", "crash report to", "*.hprof",
    ]),
    (Marker::Guesses, &[
        "common causes:$", "possible causes:$", "possible reasons:$", "possible solutions:$",
        "possible causes are:$", "possible reasons are:$", "things to check:$", "troubleshooting:$",
        "due to the following:$", "one of the following reasons:$", "this usually means:$",
        "this could mean:$", "may be caused by:$", "can be caused by:$", "could be caused by:$",
        "likely causes:$", "possible fixes:$",
    ]),
    (Marker::Frame, &[
        " @ 0x*", "*+0x*", " +0x*", "^/*.go:*",
    ]),
    (Marker::FalseSignal, &["shutdown signal received, waiting for all workers"]),
    (Marker::WindingDown, &[
        "shutting down", "shut down", "shutdown*", "stopping", "stopped", "closing", "closed",
        "exiting", "exit", "terminating", "terminated", "cancelled", "canceled", "destroy*",
        "cleaning up", "cleanup", "sending sig*", "waiting for * to finish", "workers finished",
        "wait completed", "unregister*", "deregister*", "disconnect*", "draining", "goodbye",
    ]),
    (Marker::Aftermath, &[
        "worker failed to boot", "haltserver", "worker (pid:* exited", "exited with code",
        "exited with status", "exit status", "exit code", "exited: ", "spawned: ", "gave up: ",
        "entered running state", "crash dump is being written", "app crashed", "npm err!*",
        "npm error", "elifecycle", "childfailederror", "engine core initialization failed",
        "engine process failed to start", "returned non-zero exit status", "exited with error code",
        "exited unexpectedly", "entered fatal state", "failed with exit code",
        "bundler: failed to load command", "for more details run", "did not exit normally",
        ": exited 1.", "look at the logs above", "see the logs above", "exited with exit value",
        "main process exited", "failed with result '", "scheduled restart job", "build failure",
        "total time:", "[help 1]", "re-run maven", "pm2 log: * application online",
        "too many unstable restarts", "^systemexit", "(systemexit)", "^exiting$",
        "s6-rc failed to properly", "rc.init: fatal: stopping the container",
        "info visit https://yarnpkg", "finished unexpectedly",
    ]),
];

static MARKERS: LazyLock<PhraseSet<Marker>> = LazyLock::new(|| {
    let rows = PHRASES.iter();
    let phrases =
        rows.flat_map(|&(marker, phrases)| phrases.iter().map(move |&phrase| (phrase, marker)));
    PhraseSet::new(phrases)
});

#[derive(Clone, Copy, Debug, Default)]
pub struct Markers(u32);

impl Markers {
    /// Adds the markers in `lower`, which must be lower case.
    pub fn with(self, lower: &str) -> Self {
        let meant = MARKERS.find(lower).filter(|(marker, span)| {
            !is_denied(*marker, &lower[..span.start]) && !is_in_a_name(*marker, lower, span)
        });
        Self(meant.fold(self.0, |set, (marker, _)| set | 1 << marker as u32))
    }

    pub fn has(self, marker: Marker) -> bool {
        self.0 & 1 << marker as u32 != 0
    }
}

/// `--ignored-paths` and `/data/skipped/` say nothing of how the program fares.
fn is_in_a_name(marker: Marker, lower: &str, span: &Range<usize>) -> bool {
    let (words, after) = (&lower[span.clone()], &lower[span.end..]);
    let is_joined =
        |joints: &[char]| lower[..span.start].ends_with(joints) || after.starts_with(joints);
    matches!(
        marker,
        Marker::Tolerated | Marker::Retrying | Marker::Starting
    ) && !words.contains(' ')
        && is_joined(&['-', '_', '/'])
}

/// "Timed out waiting for" is the end of the waiting, and "not connected to" is no recovery.
fn is_denied(marker: Marker, before: &str) -> bool {
    let denials: &[&str] = match marker {
        Marker::Retrying => &[
            "not ", "out ", "gave up ", "failed ", "error ", "while ", "after ",
        ],
        Marker::Recovered => &["not ", "no longer ", "never ", "stopped ", "nothing "],
        _ => &[],
    };
    denials.iter().any(|denial| before.ends_with(denial))
}
