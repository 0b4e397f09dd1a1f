//! Output that arrives after the crash, and output that shows there was none.

use super::{Reason::*, *};

const PERROR: &str = "cannot open /etc/shop/keys.db: No such file or directory\n";
const TRACEBACK: &str = "Traceback (most recent call last):\n  File \"/app/a.py\", line 9, in <module>\n    \
    go()\nFileNotFoundError: [Errno 2] No such file or directory: 'a.csv'\n";

fn numbered(text: &str, count: usize) -> String {
    (0..count).map(|n| format!("{text}{n}\n")).collect()
}

/// `text` as the runtime logs it, so many milliseconds after seven o'clock.
fn stamped(millis: u32, tag: &str, text: &str) -> String {
    let (minute, second, milli) = (millis / 60_000, millis / 1000 % 60, millis % 1000);
    let stamp = format!("2026-03-14T07:{minute:02}:{second:02}.{milli:03}000000Z");
    text.lines()
        .map(|it| format!("{stamp} {tag}{it}\n"))
        .collect()
}

fn failed(parts: &[&str]) -> Reason {
    classification(parts.concat(), Some(1)).finding.reason
}

fn identity(log: &str, exit_code: i32) -> (Reason, String) {
    let finding = classification(log, Some(exit_code)).finding;
    (finding.reason, finding.fingerprint)
}

#[test]
fn an_uncaught_trace_is_not_survived() {
    let late = numbered("INFO loaded plugin ", 300) + "INFO listening on :80\n";
    for exit_code in [None, Some(1)] {
        assert_eq!(
            classification([TRACEBACK, &late].concat(), exit_code)
                .finding
                .reason,
            FileNotFound
        );
        let runpy = ":\n  File \"<frozen runpy>\", line 198, in _run_module_as_main\n";
        let finding =
            classification(TRACEBACK.replacen(":\n", runpy, 1) + &late, exit_code).finding;
        assert_eq!(
            (finding.reason, finding.confidence),
            (FileNotFound, Confidence::High)
        );
    }
    let panic = format!("panic: disk full{GO_STACK}");
    assert_eq!(failed(&[&panic, &numbered("", 20_000)]), DiskFull);
    let errors = format!("{REFUSED}{late}");
    assert_eq!(
        failed(&[&stamped(0, "", TRACEBACK), &stamped(9, "", &errors)]),
        FileNotFound
    );
}

#[test]
fn a_trace_that_was_caught_or_was_a_childs_is_survived() {
    let served = numbered("INFO GET /cart 200 id=", 20);
    assert_eq!(
        failed(&[&TRACEBACK.replace("<module>", "serve"), &served]),
        Unknown
    );
    assert_eq!(failed(&["ERROR no rates\n", TRACEBACK, &served]), Unknown);
    assert_eq!(
        failed(&[&stamped(0, "", TRACEBACK), &stamped(30_000, "", &served)]),
        Unknown
    );
    assert_eq!(failed(&[TRACEBACK, &served]), Unknown);
    let work = numbered("INFO handled order ", 20);
    let over = |first, last| {
        failed(&[
            &stamped(0, "", TRACEBACK),
            &stamped(first, "", &work),
            &stamped(last, "", &work),
        ])
    };
    assert_eq!((over(50, 2000), over(1990, 2000)), (Unknown, FileNotFound));
    let hours = "07:00:00 INFO listening on :80\n09:00:00 INFO handled an order\n";
    assert_eq!(failed(&[TRACEBACK, hours]), Unknown);
    for exit_code in [0, 137, 143] {
        assert_eq!(identity(&[TRACEBACK, &work].concat(), exit_code).0, Unknown);
    }
}

#[test]
fn a_failing_exit_code_lets_a_buffer_follow_the_last_error() {
    let log = format!(
        "{PERROR}shop 2.1 starting\n{}",
        numbered("loaded table ", 30)
    );
    let finding = classification(&log, Some(1)).finding;
    assert_eq!(
        (finding.reason, finding.confidence),
        (FileNotFound, Confidence::Medium)
    );
    for exit_code in [None, Some(0), Some(137), Some(143)] {
        assert_eq!(classification(&log, exit_code).finding.reason, Unknown);
    }
    let older = numbered("06:59:58 INFO loaded table ", 20);
    assert_eq!(failed(&[REFUSED, &older]), ConnectionFailed);
}

#[test]
fn a_failing_exit_code_does_not_revive_a_survived_error() {
    let tables = numbered("loaded table ", 20);
    for (error, after) in [
        (PERROR, numbered("handled order ", 200)),
        (PERROR, format!("listening on :80\n{tables}")),
        (
            PERROR,
            format!("07:00:00 INFO starting\n{tables}07:00:30 INFO idle\n"),
        ),
        (PERROR, format!("{tables}got SIGTERM\n")),
        (PERROR, format!("{tables}ERROR the widget sulked\n")),
        (REFUSED, numbered("07:00:00 INFO handled order ", 20)),
        ("ERROR disk full\n", numbered("INFO handled order ", 20)),
        ("WARN disk full\n", tables.clone()),
        ("db:5432: connection refused, retrying\n", tables.clone()),
        ("chown: /data: Operation not permitted\n", tables.clone()),
        ("error: invalid widget\n", tables.clone()),
    ] {
        assert_eq!(failed(&[error, &after]), Unknown, "{error}{after}");
    }
}

#[test]
fn the_runtimes_timestamps_tell_late_output_from_survival() {
    let late = format!("listening on :80\n{}", numbered("handled order ", 500));
    let after = |millis| failed(&[&stamped(0, "", PERROR), &stamped(millis, "", &late)]);
    assert_eq!((after(4), after(2000)), (FileNotFound, Unknown));

    let docker = |time, stream, text: &str| -> String {
        let line =
            |it| serde_json::json!({"log": format!("{it}\n"), "stream": stream, "time": time});
        text.lines().map(|it| format!("{}\n", line(it))).collect()
    };
    let error = docker("2026-03-14T07:00:00.1Z", "stderr", PERROR);
    let at = |time| failed(&[&error, &docker(time, "stdout", &late)]);
    assert_eq!(at("2026-03-14T07:00:00.11Z"), FileNotFound);
    assert_eq!(at("2026-03-14T07:00:09Z"), Unknown);
}

#[test]
fn one_stream_keeps_its_order() {
    let late = numbered("07:00:00 INFO handled order ", 20);
    let on = |tag| failed(&[&stamped(0, "stderr F ", REFUSED), &stamped(4, tag, &late)]);
    assert_eq!(
        (on("stdout F "), on("stderr F ")),
        (ConnectionFailed, Unknown)
    );
}

#[test]
fn an_error_long_before_the_exit_is_not_the_last_word() {
    let late = PERROR.to_owned() + &numbered("loaded table ", 30);
    for (log, exit_code) in [(&*late, 1), (PERROR, 0)] {
        let ending_at = |time: &str| {
            let options = Options {
                image: None,
                exit_code: Some(exit_code),
                ended_at: Some(time.parse().unwrap()),
                rules: &[],
                redactor: &Redactor::default(),
            };
            classify(stamped(900, "", log).as_bytes(), &options)
                .finding
                .reason
        };
        assert_eq!(ending_at("2026-03-14T07:00:00Z"), FileNotFound);
        assert_eq!(ending_at("2026-03-14T07:10:00Z"), Unknown);
    }
}

#[test]
fn late_output_changes_no_real_failure() {
    let late = stamped(5, "stdout F ", &numbered("INFO loaded plugin ", 300));
    let mut changed = Vec::new();
    for Fixture { name, reason, text } in FIXTURES.iter().filter(|it| it.reason != Unknown) {
        let log = stamped(0, "stderr F ", text) + &late;
        if identity(&log, 1) != (reason.clone(), identity(text, 1).1) {
            changed.push(name);
        }
    }
    assert_eq!(changed, [""; 0]);
}

#[test]
fn the_other_stream_may_land_anywhere_in_a_trace() {
    let mut changed = Vec::new();
    for name in [
        "NullDereference/go",
        "DataRace/go",
        "ConnectionFailed/jvm",
        "NullDereference/python",
        "ConnectionFailed/python",
        "NullDereference/node",
        "NullDereference/rust",
        "NullDereference/ruby",
        "NullDereference/dotnet",
    ] {
        let text = &FIXTURES.iter().find(|it| it.name == name).unwrap().text;
        for (own, other, chatter) in [
            ("", "", ""),
            ("", "", "07:00:00 INFO handled order "),
            ("stderr F ", "stdout F ", "  (cart) "),
        ] {
            let flood = stamped(0, other, &numbered(chatter, 12));
            let lines = text.lines().map(|line| stamped(0, own, line) + &flood);
            if identity(&lines.collect::<String>(), 1) != identity(text, 1) {
                changed.push((name, chatter));
            }
        }
    }
    assert_eq!(changed, []);
}
