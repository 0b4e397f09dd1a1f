//! Exports of log stores, and gzip. The library's tests have each store's format.

use flate2::{Compression, write::GzEncoder};

use super::*;

const MIXED: &str = "[pod/web-0/app] panic: dial tcp: lookup db: no such host
[pod/web-0/proxy] ready
[pod/web-1/app] panic: dial tcp: lookup db: no such host
[pod/cache-0/cache] fatal: write /data/a: no space left on device
[pod/web-0/proxy] GET / 503
";

fn of_file(bytes: &[u8]) -> Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    finish(spawn(&[file.path().to_str().unwrap()]), "")
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn gzip_is_unpacked_unless_it_is_cut_short() {
    let (start, end) = PANIC.split_at(20);
    let packed = [gzip(start), gzip(end)].concat();
    assert_eq!(of_file(&packed).stdout, answer(&[], PANIC).as_bytes());

    let cut = of_file(&packed[..packed.len() - 20]);
    assert_eq!(cut.status.code(), Some(2));
    assert!(
        String::from_utf8_lossy(&cut.stderr).contains("gzip"),
        "{cut:?}"
    );
}

#[test]
fn an_error_that_was_survived_is_not_blamed_for_coming_last() {
    let newest_first = "Date,Host,Service,Content
2026-03-14T07:19:00.000Z,node-1,web,fatal: write /data/a: no space left on device
2026-03-14T07:17:29.000Z,node-1,web,listening on :80
2026-03-14T07:17:28.000Z,node-1,web,ERROR cache: connection refused
";
    assert_eq!(finding(&[], newest_first)["reason"], "DiskFull");
}

#[test]
fn a_secret_in_doubled_quotes_is_redacted() {
    let table = r#"timestamp,message
1773472648519,"fatal: bad settings {""password"":""hunter2""}"
"#;
    for file in [table, table.split_once('\n').unwrap().1] {
        let answer = answer(&["--explain"], file);
        assert!(
            answer.contains("bad settings") && !answer.contains("hunter2"),
            "{answer}"
        );
    }
}

#[test]
fn a_journals_own_lines_do_not_hide_a_trace() {
    let journal = PANIC
        .lines()
        .map(|line| format!("Mar 14 07:17:28 node-1 web[31]: {line}\n"));
    let pasted = format!(
        "$ journalctl -u web\n-- Logs begin at Mon 2026-03-02 09:00:01 UTC. --\n\
         Mar 14 07:10:00 node-1 web[7]: up\n-- Reboot --\n{}",
        journal.collect::<String>()
    );
    assert_eq!(finding(&[], &pasted), finding(&[], PANIC));
}

#[test]
fn mixed_containers_each_get_an_answer() {
    insta::assert_snapshot!(answer(&[], MIXED));

    let all = finding(&[], MIXED);
    let answers = [&all, &all["others"][0], &all["others"][1]];
    assert_eq!(
        answers.map(|it| json!([it["reason"], it["sources"]])),
        [
            json!(["DiskFull", ["cache-0/cache"]]),
            json!(["DnsFailure", ["web-0/app", "web-1/app"]]),
            json!(["Unknown", ["web-0/proxy"]]),
        ]
    );
    for choice in [["--source", "web-1"], ["--container", "app"]] {
        let chosen = finding(&choice, MIXED);
        assert_eq!(
            (&chosen["reason"], &chosen["others"]),
            (&json!("DnsFailure"), &Value::Null)
        );
    }
}

#[test]
fn a_crash_beside_the_records_is_not_lost() {
    let log = format!(
        "{}{PANIC}",
        "{\"date\":1773472648.5,\"log\":\"forwarded\"}\n".repeat(9)
    );
    assert_eq!(
        finding(&[], &log)["fingerprint"],
        finding(&[], PANIC)["fingerprint"]
    );
}
