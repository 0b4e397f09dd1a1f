//! Which errors a program is taken to have got past.

use super::{Reason::*, *};

#[test]
fn an_error_that_the_program_got_past_is_not_the_cause() {
    assert_eq!(blamed(&[REFUSED]), ConnectionFailed);
    assert_eq!(
        blamed(&[REFUSED, &"07:00:01 INFO handled an order\n".repeat(10)]),
        Unknown
    );
    assert_eq!(
        blamed(&[REFUSED, "07:00:01 INFO connected to the collector\n"]),
        Unknown
    );
    assert_eq!(
        blamed(&[REFUSED, "07:30:00 INFO handled an order\n"]),
        Unknown
    );
}

#[test]
fn what_a_program_tolerates_is_not_the_cause() {
    for log in [
        "open .env: no such file or directory, using defaults",
        "07:00:00 WARN cannot read /etc/app/extra.yaml: permission denied",
        "07:00:00 [31] FATAL:  password authentication failed for user \"probe\"",
        "07:00:00 http: TLS handshake error from 10.0.0.7:4242: remote error: tls: bad certificate",
        "07:00:00 INFO flags: --on-error=connection refused",
        "no config file found, using the environment",
        "SMTP_HOST is not set. Mail is disabled.",
        "Service Unavailable: /health",
        "Picked up JAVA_TOOL_OPTIONS: -XX:+ExitOnOutOfMemoryError",
    ] {
        assert_eq!(
            blamed(&[log, "\n07:00:01 INFO a\n", &"07:00:01 INFO b\n".repeat(2)]),
            Unknown,
            "{log}"
        );
    }
}

#[test]
fn an_entrypoints_complaint_counts_only_if_the_program_then_dies() {
    let started = "chown: /data: Operation not permitted\nStarting the shop\n";
    assert_eq!(blamed(&[started]), Unknown);
    assert_eq!(blamed(&[started, "FATAL exiting\n"]), PermissionDenied);
}

#[test]
fn nothing_after_a_sigterm_is_the_cause_unless_a_new_run_began() {
    let stop = "07:00:00 INFO received SIGTERM\n";
    assert_eq!(
        blamed(&[stop, "panic: close of closed channel", GO_STACK]),
        Unknown
    );
    assert_eq!(
        blamed(&[stop, "07:00:00 INFO starting the real server\n", REFUSED]),
        ConnectionFailed
    );
    assert_eq!(blamed(&["07:00:00 FATAL disk full\n", stop]), DiskFull);
}

#[test]
fn a_killed_process_keeps_its_last_error_as_a_hint() {
    let retrying = "07:00:00 WARN db:5432: connection refused, retrying\n".repeat(3);
    for exit_code in [0, 137, 143] {
        let classification = classification(&retrying, Some(exit_code));
        assert_eq!(classification.finding.reason, Unknown);
        assert_eq!(
            classification.last_error.unwrap().summary,
            "Connection refused: db:5432"
        );
    }
    let recovered = format!("{retrying}07:00:09 INFO connected to db\n");
    assert!(classification(recovered, Some(137)).last_error.is_none());
    let crashed = format!("fatal error: concurrent map writes{GO_STACK}");
    assert_eq!(classification(crashed, Some(137)).finding.reason, DataRace);
}

#[test]
fn controller_runtime_speaks_of_a_signal_whenever_it_stops() {
    let stop = "07:00:00 INFO Shutdown signal received, waiting for all workers to finish\n";
    assert_eq!(blamed(&[stop, REFUSED]), ConnectionFailed);
}

#[test]
fn advice_and_denials_are_no_sign_of_recovery() {
    for after in [
        "Make sure that the collector is running and listening on 4317.\n",
        "07:00:00 INFO no longer connected to the collector\n",
        "npm notice To update, run npm install -g npm\n",
    ] {
        assert_eq!(blamed(&[REFUSED, after]), ConnectionFailed, "{after}");
    }
}

#[test]
fn timing_out_while_waiting_is_not_retrying() {
    let lost = "07:00:01 INFO failed to renew lease a/b: timed out waiting for the condition\n";
    assert_eq!(blamed(&[REFUSED, lost]), LeaderElectionLost);
}

#[test]
fn a_tools_complaint_is_survived_once_the_program_logs() {
    let complaint = "cat: /etc/motd: No such file or directory\n";
    assert_eq!(blamed(&[complaint]), FileNotFound);
    assert_eq!(
        blamed(&[complaint, "07:00:00 INFO loaded 3 carts\n"]),
        Unknown
    );
}

#[test]
fn a_web_servers_usual_complaint_is_not_its_last_error() {
    let log = "httpd: Could not reliably determine the server's fully qualified domain name\n";
    assert_eq!(finding(log).summary, "The log doesn't show the cause");
}

#[test]
fn the_chatter_of_closing_down_is_no_sign_of_survival() {
    let chatter = "07:00:01 INFO flushed a queue\n".repeat(8);
    let closing = "07:00:00 INFO stopping the shop\n";
    assert_eq!(
        blamed(&[REFUSED, closing, &chatter, closing]),
        ConnectionFailed
    );
    assert_eq!(blamed(&[REFUSED, &chatter, closing, closing]), Unknown);
}

#[test]
fn a_program_that_goes_on_starting_did_without_the_file() {
    let missing = "07:00:00 ERROR open extra.conf: no such file or directory\n";
    let onwards = "07:00:01 INFO starting workers\n07:00:01 INFO loading carts\n";
    assert_eq!(blamed(&[missing, onwards]), Unknown);
    assert_eq!(
        blamed(&[missing, onwards, "07:00:01 FATAL exiting\n"]),
        FileNotFound
    );
}

#[test]
fn a_served_request_shows_survival_and_a_backtrace_does_not() {
    let served = "10.0.0.7 - - \"GET /health HTTP/1.1\" 200 2\n";
    assert_eq!(blamed(&[&python("KeyError: 'a'"), served]), Unknown);
    let frames = "3. shop::load() @ 0x4a in /bin/shop\n".repeat(30);
    assert_eq!(blamed(&[REFUSED, &frames]), ConnectionFailed);
}

#[test]
fn a_warning_long_before_the_shutdown_did_not_cause_it() {
    let warning = "07:00:00 WARN login failed for bob\n";
    assert_eq!(blamed(&[warning, "07:00:01 INFO stopped\n"]), AuthFailed);
    assert_eq!(blamed(&[warning, "07:30:00 INFO stopped\n"]), Unknown);
}

#[test]
fn a_signal_in_the_second_of_an_exception_is_the_programs_own() {
    let error = "07:00:00 Error: listen EADDRINUSE :::80\n    at listen (/app/shop.js:4:9)\n";
    assert_eq!(blamed(&[error, "07:00:00 got SIGTERM\n"]), PortInUse);
    assert_eq!(blamed(&[error, "07:00:09 got SIGTERM\n"]), Unknown);
}

#[test]
fn a_farewell_shows_that_a_start_did_not_go_on() {
    let started = "A server is already running\nBooting the shop\n";
    assert_eq!(blamed(&[started]), Unknown);
    assert_eq!(blamed(&[started, "Exiting\n"]), BadState);
}

#[test]
fn a_flags_name_does_not_excuse_the_error_about_it() {
    assert_eq!(
        blamed(&["error: unknown flag --ignored-paths"]),
        InvalidConfig
    );
    assert_eq!(blamed(&["error: unknown flag --paths, ignored"]), Unknown);
}

#[test]
fn a_signal_that_the_program_long_outlived_was_not_for_it() {
    let log = |time| {
        format!(
            "05:00:00 INFO worker got SIGTERM\n{time} INFO handled an order\n{time} FATAL connection refused\n"
        )
    };
    assert_eq!(blamed(&[&log("07:00:00")]), ConnectionFailed);
    assert_eq!(blamed(&[&log("05:00:01")]), Unknown);
}

#[test]
fn an_exit_with_zero_after_giving_up_is_a_failure() {
    let reason = |log: String| classification(log, Some(0)).finding.reason;
    assert_eq!(
        reason(format!("{REFUSED}07:00:00 ERROR Aborting\n")),
        ConnectionFailed
    );
}

#[test]
fn an_exit_with_zero_is_explained_only_by_a_plain_last_word() {
    for (log, reason) in [
        ("variable DB_URL is not set", InvalidConfig),
        (
            "shop 1.2\nError: environment variable DB_URL is not set\nExiting",
            InvalidConfig,
        ),
        ("run.sh: line 4: shop: command not found", CommandNotFound),
        (REFUSED, ConnectionFailed),
        (
            &python("FileNotFoundError: [Errno 2] No such file or directory: 'a'"),
            FileNotFound,
        ),
    ] {
        let finding = classification(log, Some(0)).finding;
        assert_eq!(
            (finding.reason, finding.confidence),
            (reason, Confidence::Medium),
            "{log}"
        );
    }
    for log in [
        "variable DB_URL is not set, using the default",
        "variable DB_URL is not set\nimported 12 carts",
        "07:00:00 WARN variable DB_URL is not set",
        "chown: /data: Operation not permitted",
        "ERROR the widget sulked",
        &format!("{REFUSED}07:00:01 INFO received SIGTERM"),
    ] {
        assert_eq!(
            classification(log, Some(0)).finding.reason,
            Unknown,
            "{log}"
        );
    }
}
