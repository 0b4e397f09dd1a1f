//! `crashlens classify` as users run it.
#![cfg(test)]

mod exports;

use std::{
    fs,
    io::Write,
    process::{Child, Command, Output, Stdio},
};

use serde_json::{Value, json};

const PANIC: &str = "panic: dial postgres://shop:hunter2@db:5432: connection refused

goroutine 1 [running]:
main.open()
\t/src/main.go:12 +0x1d
";

fn spawn(args: &[&str]) -> Child {
    Command::new(env!("CARGO_BIN_EXE_crashlens"))
        .arg("classify")
        .args(args)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

fn finish(mut child: Child, log: &str) -> Output {
    child
        .stdin
        .take()
        .unwrap()
        .write_all(log.as_bytes())
        .unwrap();
    child.wait_with_output().unwrap()
}

fn answer(args: &[&str], log: &str) -> String {
    let output = finish(spawn(args), log);
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
    String::from_utf8(output.stdout).unwrap()
}

fn finding(args: &[&str], log: &str) -> Value {
    serde_json::from_str(&answer(&[args, &["-o", "json"]].concat(), log)).unwrap()
}

fn with_policy(spec: Value, args: &[&str], log: &str) -> Value {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(
        &file,
        json!({"kind": "CrashPolicy", "spec": spec}).to_string(),
    )
    .unwrap();
    finding(
        &[args, &["--policy", file.path().to_str().unwrap()]].concat(),
        log,
    )
}

#[test]
fn text_is_for_people() {
    insta::assert_snapshot!(answer(&[], PANIC));
}

#[test]
fn json_and_yaml_hold_the_same_finding() {
    let json = finding(&["-", "--exit-code", "2"], PANIC);
    assert_eq!(
        (&json["reason"], &json["exitCode"]),
        (&json!("ConnectionFailed"), &json!(2))
    );
    assert_eq!(
        json["frame"],
        json!({"function": "main.open", "file": "/src/main.go", "line": 12})
    );
    let yaml = answer(&["--exit-code", "2", "-o", "yaml"], PANIC);
    assert_eq!(serde_saphyr::from_str::<Value>(&yaml).unwrap(), json);
}

#[test]
fn a_file_reads_as_a_pipe_does() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, PANIC).unwrap();
    assert_eq!(
        answer(&[file.path().to_str().unwrap()], ""),
        answer(&[], PANIC)
    );
}

#[test]
fn a_byte_order_mark_names_the_encoding() {
    let marked = format!("\u{feff}{PANIC}");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
    let forms: [Vec<u8>; 4] = [
        marked.clone().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        [b"caf\xe9\n", PANIC.as_bytes()].concat(),
    ];
    for bytes in forms {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, bytes).unwrap();
        assert_eq!(
            answer(&[file.path().to_str().unwrap()], ""),
            answer(&[], PANIC)
        );
    }
}

#[test]
fn a_fatal_line_is_found_above_a_dump_larger_than_the_tail() {
    let idle = "\ngoroutine 7 [select]:\nmain.idle()\n\t/src/main.go:30 +0x1d\n";
    let log = format!("{PANIC}{}", idle.repeat(50_000));
    assert_eq!(finding(&[], &log), finding(&[], PANIC));
}

#[test]
fn a_c_programs_buffered_output_does_not_hide_its_error() {
    const SOURCE: &str = r#"#include <stdio.h>
        int main(void) {
            for (int n = 0; n < 40; n++) printf("loaded table %d\n", n);
            if (!fopen("/absent/keys.db", "r")) perror("cannot open /absent/keys.db");
            return 1;
        }"#;
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("shop.c"), SOURCE).unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", "cc -o shop shop.c && ./shop 2>&1"]);
    let log = String::from_utf8(shell.current_dir(&folder).output().unwrap().stdout).unwrap();
    assert!(log.ends_with("loaded table 39\n"), "{log}");
    let summary = &finding(&["--exit-code", "1"], &log)["summary"];
    assert_eq!(summary, "File not found: /absent/keys.db");
}

#[test]
fn an_empty_log_is_an_answer() {
    assert_eq!(finding(&[], "")["summary"], "The log is empty");
}

#[test]
fn bad_input_exits_2_and_names_the_cause() {
    for (args, cause) in [
        (
            &["absent.log"][..],
            "cannot read the log absent.log: No such file",
        ),
        (&["."], "cannot read the log .: Is a directory"),
        (
            &["--policy", "absent.yaml"],
            "cannot use the policy file absent.yaml",
        ),
        (&["--exit-code", "many"], "invalid value 'many'"),
        (&["-o", "xml"], "invalid value 'xml'"),
    ] {
        let output = finish(spawn(args), "");
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
        assert!(
            String::from_utf8_lossy(&output.stderr).contains(cause),
            "{output:?}"
        );
    }
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let mut child = spawn(&[]);
    drop(child.stdout.take());
    let output = finish(child, PANIC);
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
}

#[test]
fn a_policys_rule_applies_to_the_container_that_it_names() {
    let rule = json!({"name": "db", "pattern": "postgres:", "reason": "DatabaseDown",
        "runbook": "https://example.com/db", "container": "web"});
    let of = |container| with_policy(json!({"rules": [rule]}), &["--container", container], PANIC);
    let web = of("web");
    assert_eq!(
        (&web["reason"], &web["runbook"]),
        (&rule["reason"], &rule["runbook"])
    );
    assert_eq!(of("worker")["reason"], "ConnectionFailed");
}

#[test]
fn a_policy_redacts_or_withholds_the_log() {
    let redacted = with_policy(json!({"redact": ["db:[0-9]+"]}), &[], PANIC);
    assert!(!redacted.to_string().contains("5432"), "{redacted}");
    assert_eq!(redacted["fingerprint"], finding(&[], PANIC)["fingerprint"]);

    let withheld = with_policy(json!({"report": {"evidence": "None"}}), &[], PANIC);
    assert_eq!(
        (&withheld["evidence"], &withheld["frame"]),
        (&json!([]), &Value::Null)
    );
    assert!(!withheld.to_string().contains("5432"), "{withheld}");
}

#[test]
fn explain_says_why_each_error_won_or_lost() {
    let log = "07:00:00 ERROR cache: connection refused, password=hunter2
07:00:01 INFO listening on :80
07:00:02 WARN open extra.conf: no such file or directory
07:00:02 ERROR write /data/a: no space left on device
07:00:02 FATAL no such table: carts
exited with code 1
";
    insta::assert_snapshot!(answer(&["--explain", "--exit-code", "1"], log));

    let mut explained = finding(&["--explain"], log);
    let explanation = explained.as_object_mut().unwrap().remove("explanation");
    assert_eq!(explained, finding(&[], log));
    let winner = &explanation.unwrap()["candidates"][2];
    assert_eq!(
        (&winner["rule"], &winner["won"]),
        (&json!("files/disk-full"), &json!(true))
    );

    let withheld = with_policy(json!({"report": {"evidence": "None"}}), &["--explain"], log);
    assert!(!withheld.to_string().contains("/data/a"), "{withheld}");
}

#[test]
fn the_image_brings_its_products_rules_to_bear() {
    let log = "FATAL: could not access file \"timescaledb\": No such file or directory";
    let log = log.replacen(": ", ":  ", 1);
    let reason = |image| finding(&["--image", image], &log)["reason"].clone();
    assert_eq!(reason("mirror:5000/library/postgres:17"), "MissingLibrary");
    assert_eq!(reason("shop:1"), "FileNotFound");
}
