//! Logs that come beside a dump, are pasted after it, or live on in a CrashReport.

use super::*;

const RACE: &[u8] = b"{\"level\":\"info\"}\nstate: starting\nfatal error: concurrent map writes\n";
const FULL: &[u8] = b"write /data/x: no space left on device\n";

fn dump_of(failing: &[&str]) -> String {
    let pods = failing.iter().map(|name| replica(name, 1, crash_looping()));
    list(&Vec::from_iter(pods.chain([replica("well", 1, healthy())]))).to_string()
}

fn with_logs(failing: &[&str], arguments: &[&str]) -> Run {
    let dump = dump_of(failing);
    let files = [
        ("dump.json", dump.as_bytes()),
        ("race.log", RACE),
        ("full=1.log", FULL),
        ("notes.json", FULL),
    ];
    run_among(&files, &[&["-f", "dump.json"], arguments].concat())
}

#[test]
fn a_log_is_that_of_the_one_failing_container() {
    for flag in ["--log", "-f"] {
        let answer = with_logs(&["api"], &[flag, "race.log"]);
        assert_eq!(answer.reasons(), ["api-7d9f-1 DataRace"]);
        let answer = with_logs(&["api", "web"], &[flag, "full=1.log", "deploy/web"]);
        assert_eq!(answer.reasons(), ["web-7d9f-1 DiskFull"]);
    }
    assert_eq!(
        with_logs(&["api"], &["-f", "race.log"]).json()["notes"],
        json!(["race.log is taken for the log of shop/api-7d9f-1/app."])
    );
}

#[test]
fn among_several_its_owner_must_be_named() {
    let run = |arguments: &[&str]| with_logs(&["api", "web"], arguments);
    for flag in ["--log", "-f"] {
        run(&[flag, "race.log"]).is_refused_with(
            "shop/api-7d9f-1/app, shop/web-7d9f-1/app; say whose it is with --log POD/CONTAINER=race.log",
        );
    }
    let both = [
        "--log=api-7d9f-1=race.log",
        "--log=shop/web-7d9f-1/app=full=1.log",
    ];
    assert_eq!(
        run(&both).reasons(),
        ["api-7d9f-1 DataRace", "web-7d9f-1 DiskFull"]
    );
    run(&["--log=well-7d9f-1=race.log"]).is_refused_with("the containers that are failing are");
    run(&[both[0], both[0]]).is_refused_with("a second log of shop/api-7d9f-1/app");
    run(&["--log=absent.log"]).is_refused_with("cannot read the log absent.log");
}

#[test]
fn an_export_of_a_log_store_gives_each_container_its_own_lines() {
    let record = |pod: &str, second: u32, message: &str| {
        let labels = json!({"namespace_name": "shop", "pod_name": pod, "container_name": "app"});
        let time = format!("2026-03-14T09:00:0{second}Z");
        json!({"insertId": "a", "resource": {"labels": labels}, "textPayload": message, "timestamp": time})
    };
    let export = json!([
        record("web-7d9f-1", 4, "write /data/x: no space left on device"),
        record("api-7d9f-1", 3, "fatal error: concurrent map writes"),
        record("well-7d9f-1", 2, "serving"),
        record("api-7d9f-1", 1, "starting"),
    ]);
    let with_export = |failing: &[&str]| {
        let (dump, export) = (dump_of(failing), format!("{export:#}"));
        let files = [("dump", dump.as_bytes()), ("export", export.as_bytes())];
        run_among(&files, &["-f", "dump", "--log", "export"])
    };
    assert_eq!(
        with_export(&["api", "web"]).reasons(),
        ["api-7d9f-1 DataRace", "web-7d9f-1 DiskFull"]
    );
    with_export(&["db"]).is_refused_with("none has the name of shop/db-7d9f-1/app");
}

#[test]
fn a_file_that_fits_nowhere_is_not_passed_over_in_silence() {
    with_logs(&[], &["-f", "race.log"]).is_refused_with("race.log: it is not a dump");
    with_logs(&["api"], &["-f", "notes.json"]).is_refused_with("notes.json: it is not a dump");
    assert_eq!(
        with_logs(&[], &["--log", "race.log"]).json()["incomplete"],
        json!(["the log race.log: no container is failing"])
    );
}

#[test]
fn a_pasted_log_belongs_to_the_container_that_its_command_names() {
    let (dump, log) = (dump_of(&["api", "web"]), String::from_utf8_lossy(RACE));
    let pasted = |command: &str| {
        read(format!(
            "{command}\n{log}$ kubectl get pods -o json\n{dump}"
        ))
    };
    for command in [
        "$ kubectl logs api-7d9f-1",
        "ann@host:~$ k -n shop logs -p pod/api-7d9f-1 -c app | tail -n 9",
        "kubectl logs api-7d9f-1 app --previous\n```",
        "+ oc logs api-7d9f-1\nDefaulted container \"app\" out of: app, proxy",
    ] {
        let expected = ["api-7d9f-1 DataRace", "web-7d9f-1 Unknown"];
        assert_eq!(pasted(command).reasons(), expected, "{command}");
    }
    for command in [
        "$ kubectl logs api-7d9f-1 -c proxy",
        "$ kubectl logs api-7d9f-1 proxy",
        "$ kubectl logs api-7d9f-1\nDefaulted container \"proxy\" out of: proxy, app",
        "$ kubectl logs api-7d9f-1 -n staging",
        "$ kubectl logs $POD",
    ] {
        let (answer, expected) = (
            pasted(command),
            ["api-7d9f-1 Unknown", "web-7d9f-1 Unknown"],
        );
        assert_eq!(answer.reasons(), expected, "{command}");
        assert!(answer.out.contains("a pasted log: its command names no"));
    }
}

#[test]
fn a_crash_report_stands_in_for_the_log_of_a_crash_like_its_own() {
    let with_report = |pod: &str, exit_code: i32| {
        let status = json!({
            "container": "app", "pods": [pod], "lastSeen": NOW,
            "finding": {"exitCode": exit_code}, "excerpt": String::from_utf8_lossy(RACE),
        });
        let mut report = object("CrashReport", "api-app-1f", json!({"status": status}));
        report["apiVersion"] = "crashlens.dev/v1alpha1".into();
        read(format!("{report}{}", dump_of(&["api"])))
    };
    let answer = with_report("api-7d9f-1", 2);
    assert_eq!(answer.reasons(), ["api-7d9f-1 DataRace"]);
    assert!(answer.out.contains("CrashReport api-app-1f"));
    for other in [with_report("api-7d9f-1", 1), with_report("api-7d9f-2", 2)] {
        assert_eq!(other.reasons(), ["api-7d9f-1 Unknown"]);
    }
}
