mod corpus;
mod stores;

use jiff::{SignedDuration, Timestamp};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

use self::stores::{Row, STORES};
use super::*;

const POD: &str = "web-6d4cf56db6-x7k2p";
const LOG: &str = "starting\nERROR cache: \"a,b\" is down\nready\n";

fn read_with(file: &str, choice: Choice) -> SavedLog {
    read(&mut file.as_bytes(), choice).unwrap()
}

fn read_str(file: &str) -> SavedLog {
    read_with(file, Choice::default())
}

#[track_caller]
fn only(log: SavedLog) -> String {
    assert!(
        log.sources.len() == 1 && log.strays.is_empty() && log.notes.is_empty(),
        "{log:?}"
    );
    String::from_utf8(log.sources[0].1.clone()).unwrap()
}

/// A second apart.
fn rows<'a>(pod: &'a str, log: &'a str) -> Vec<Row<'a>> {
    let start: Timestamp = "2026-03-04T07:17:28.519Z".parse().unwrap();
    let row = |(at, text)| Row {
        time: start + SignedDuration::from_secs(at),
        pod,
        text,
    };
    (0..).zip(log.lines()).map(row).collect()
}

fn export(store: &str, rows: &[Row]) -> String {
    (STORES.iter().find(|it| it.name == store).unwrap().export)(rows)
}

#[test]
fn what_a_ticket_puts_around_a_log_goes() {
    let files = STORES.iter().map(|store| (store.export)(&rows(POD, LOG)));
    for file in files.chain([LOG.to_owned()]) {
        for (before, after) in [
            ("```text\n", "```\n"),
            ("ana@laptop:~/shop$ ./export.sh\n", "ana@laptop:~/shop$ "),
            ("[root@node-1 ~]# stern web\n", "[root@node-1 ~]# \n"),
            ("PS C:\\shop> kubectl logs web\n", "PS C:\\shop> "),
            (
                "➜  shop git:(main) kubectl -n shop logs web\nDefaulted container \"app\" out of: app, proxy\n",
                "",
            ),
            (
                "$ sudo journalctl -u web\n-- Logs begin at Mon 2026-03-02 09:00:01 UTC. --\n",
                "lines 1-3/3 (END)",
            ),
        ] {
            let pasted = [before, &file, after].concat();
            assert_eq!(only(read_str(&pasted)), LOG, "{pasted}");
            let from_windows = only(read_str(&pasted.replace('\n', "\r\n")));
            assert_eq!(from_windows.replace('\r', ""), LOG, "{pasted}");
        }
    }
}

#[test]
fn mixed_pods_are_read_apart() {
    let pairs = rows(POD, LOG).into_iter().zip(rows("db-0", "a\nb\nc"));
    let mixed = Vec::from_iter(pairs.flat_map(<[_; 2]>::from));
    let prefixed = |prefix: fn(&str) -> String| {
        mixed
            .iter()
            .map(|it| prefix(it.pod) + it.text + "\n")
            .collect()
    };
    let kubectl: String = prefixed(|pod| format!("[pod/{pod}/app] "));
    let compose = prefixed(|pod| format!("{:22}  | ", format!("{pod}-1")));
    let stores = STORES.iter().filter(|it| it.names_pods);
    for file in stores
        .map(|it| (it.export)(&mixed))
        .chain([kubectl, compose])
    {
        let [(first, db), (second, web)] = &read_str(&file).sources[..] else {
            panic!("{file}");
        };
        assert!(first.contains("db-0") && second.contains(POD), "{file}");
        assert_eq!(
            (&db[..], &web[..]),
            (&b"a\nb\nc\n"[..], LOG.as_bytes()),
            "{file}"
        );
        let choice = Choice {
            source: Some("web"),
            order: None,
        };
        assert_eq!(only(read_with(&file, choice)), LOG);
    }
}

#[test]
fn a_programs_own_records_are_no_export() {
    let each = |line: fn(usize) -> String| (1..600).map(|n| line(n) + "\n").collect::<String>();
    for log in [
        r#"{"timestamp":"2026-03-14T07:17:28Z","message":"no cache","error":"refused"}"#,
        r#"{"@timestamp":"2026-03-14T07:17:28Z","log":{"level":"error"},"message":"down"}"#,
        r#"{"level":"error","message":"cannot restart","pod":"web-0","container":"app"}"#,
        r#"{"level":"error","message":"bad batch","events":[{"time":1773472648,"message":"a"}]}"#,
        r#"{"time":"2026-03-14T07:17:28Z","line":"12","msg":"bad row","stream":"orders"}"#,
        "{\"log\":\"no sp\",\"stream\":\"stderr\"}\n{\"log\":\"ace\\n\",\"stream\":\"stderr\"}",
        "{\n  \"port\": 80,\n  \"events\": []\n}\nError: no such table",
        "[{\"time\":\"2026-03-14T07:17:28Z\",\"level\":\"error\",\"message\":\"down\"}]",
        "time,level,message\n2026-03-14T07:17:28Z,ERROR,down",
        "2026-03-14T07:17:28Z,ERROR,\"down, again\"",
        "timestamp,message\nKeyError: 'user'",
        "2026-03-14 07:17:28.519\tINFO\tup\n2026-03-14 07:17:29.519\tERROR\tdown",
        "2026-03-14T07:17:28.2Z stdout F up\n2026-03-14T07:17:28.1Z stderr F down",
        "---\nport: 80\n---\nerror: no such table",
        "worker-1 started\nworker-1 failed to connect",
        "web-0 error cannot bind\nweb-0 error giving up",
        "$ node server.js\n100% done\n# Fatal error\nuser@example.com is unknown",
        "[pod/web-0/app] up\n[pod/web-0/app] down",
        "nginx.1  | up\ndockergen.1  | down",
        &each(|n| format!("job-{n} started")),
        &(each(|n| format!("worker-1 took job {n}")) + "panic: down"),
        &("{\"date\":1773472648.5,\"log\":\"forwarded\"}\n".to_owned()
            + &each(|n| format!("[error] flush {n} failed"))),
    ] {
        assert_eq!(only(read_str(log)), log);
    }
}

#[test]
fn a_plain_log_with_times_is_streamed_unparsed() {
    for last in ["28", "29"] {
        let log = format!("2026-03-14T07:17:28Z up\n2026-03-14T07:17:{last}Z up\n");
        assert!(Format::of(log.as_bytes()).is_none());
    }
}

#[test]
fn stamped_lines_that_run_backwards_are_turned_round() {
    for form in ["%FT%T%.3fZ ", "[%F %T] ", "%b %e %T node-1 web[31]: "] {
        let lines = rows(POD, LOG)
            .into_iter()
            .map(|it| format!("{}{}\n", it.time.strftime(form), it.text));
        let backwards: String = lines.clone().rev().collect();
        assert_eq!(only(read_str(&backwards)), lines.collect::<String>());
    }
}

#[test]
fn an_order_that_the_times_do_not_show_is_the_stores_and_is_said() {
    let log = read_str("2026-03-14T07:17:28Z {} b\n2026-03-14T07:17:28Z {} a\n");
    assert_eq!(log.sources[0].1, b"a\nb\n");
    assert!(log.notes[0].contains("--order oldest-first"));
}

#[test]
fn a_record_may_hold_several_lines_or_part_of_one() {
    let trace = "Error: down\n    at open (db.js:3)";
    let mut both = rows(POD, "up\n-");
    both[1].text = trace;
    both.reverse();
    for store in ["gcloud", "Kibana", "Grafana", "logcli"] {
        assert_eq!(
            only(read_str(&export(store, &both))),
            format!("up\n{trace}\n")
        );
    }
    let piece = |date, tag, log| format!("{}\n", json!({"date": date, "logtag": tag, "log": log}));
    let pieces = piece(1773472649, "F", "ace") + &piece(1773472648, "P", "no sp");
    assert_eq!(only(read_str(&pieces)), "no space\n");
}

#[test]
fn a_line_that_the_collector_parsed_is_put_together_again() {
    let merged = json!({"date": 1773472648, "stream": "stderr", "kubernetes": {"pod_name": POD},
        "level": "fatal", "message": "no cache", "error": "refused"});
    let entry =
        json!({"severity": "CRITICAL", "jsonPayload": {"message": "no cache", "error": "refused"}});
    for (record, level) in [
        (merged, ("level", "fatal")),
        (entry, ("severity", "CRITICAL")),
    ] {
        let own = json!({level.0: level.1, "message": "no cache", "error": "refused"});
        assert_eq!(only(read_str(&record.to_string())), format!("{own}\n"));
    }
}

#[test]
fn a_table_may_have_been_through_a_spreadsheet() {
    let table =
        "Logs of web;;\n\nTime ; Message;\n2026-03-14 07:17:29;b, c;\n;;\n2026-03-14 07:17:28;a;\n";
    for table in [
        table.to_owned(),
        table.replace(';', "\t"),
        table.replace('\n', "\r"),
    ] {
        let log = read_str(&table);
        assert_eq!(
            (&log.sources[0].1[..], &log.strays[..]),
            (&b"a\nb, c\n"[..], &b"Logs of web\n"[..])
        );
    }
}

#[test]
fn an_export_that_is_cut_short_keeps_its_whole_records_and_says_so() {
    for store in ["gcloud", "aws", "Fluent Bit", "Kibana"] {
        let file = export(store, &rows(POD, LOG));
        let log = read_str(&file[..file.find("ready").unwrap() + 2]);
        assert_eq!(
            log.sources[0].1,
            LOG.replace("ready\n", "").as_bytes(),
            "{store}"
        );
        assert!(
            log.notes[0].contains("cut short or damaged at line"),
            "{log:?}"
        );
    }
}

#[test]
fn of_a_long_export_the_newest_records_are_kept() {
    let filler = "x".repeat(100_000);
    let log = format!("{filler}\n").repeat(350) + LOG;
    let mut rows = rows(POD, &log);
    for _ in 0..2 {
        assert!(only(read_str(&export("Grafana", &rows))).ends_with(&format!("x\n{LOG}")));
        rows.reverse();
    }
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let error = |file: &str, source| {
        let choice = Choice {
            source,
            order: None,
        };
        read(&mut file.as_bytes(), choice).unwrap_err().to_string()
    };
    let pods = Vec::from_iter((0..501).map(|n| format!("web-{n}")));
    let crowd = export(
        "Kibana",
        &Vec::from_iter(pods.iter().flat_map(|pod| rows(pod, "up"))),
    );
    assert!(error(&crowd, None).contains("limit of 500 pods or containers; choose with --source"));
    assert!(error(&crowd, Some("db")).contains("has db in its name"));
    let long = format!("up\n{}", "x".repeat(3_000_000));
    for store in ["aws", "Datadog"] {
        assert!(error(&export(store, &rows(POD, &long)), None).contains("limit of 2 MiB"));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_spoilt_export_is_read_without_a_panic(store in 0..STORES.len(), at: usize, cut in 0..40_usize, noise in "[\\[\\]{}\",\n\té› 0-9]{0,4}") {
        let mut file = (STORES[store].export)(&rows(POD, LOG)).into_bytes();
        let start = at % file.len();
        file.splice(start..(start + cut).min(file.len()), noise.bytes());
        prop_assert!(!read(&mut &file[..], Choice::default()).unwrap().sources.is_empty());
    }
}
