//! The files that are made from the code. These tests fail when one is stale, and with
//! `UPDATE_GENERATED=1` (`make generate`) they rewrite it.

mod metrics;
mod wait;

use std::{fmt::Write, fs, path::Path};

use crate::{
    api::{self, Group, Reason},
    cli::crds::yaml,
    diagnose::guides,
};

const NOTICE: &str = "Generated from the code by `make generate`. Do not edit.";

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

fn check(path: &str, wanted: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        fs::write(&file, wanted).unwrap();
    }
    let found = fs::read_to_string(&file).unwrap_or_default();
    assert!(found == wanted, "{path} is stale: run `make generate`");
}

#[test]
fn the_crds_are_current() {
    let crds = api::crds();
    let all = format!("# {NOTICE}\n{}", yaml(&crds).unwrap());
    check("charts/crashlens/files/crds.yaml", &all);
    for crd in crds {
        let path = format!("crds/{}.yaml", crd.metadata.name.as_ref().unwrap());
        check(&path, &format!("# {NOTICE}\n{}", yaml(&[crd]).unwrap()));
    }
}

#[test]
fn the_reasons_page_is_current() {
    let mut page = format!(
        "<!-- {NOTICE} -->\n\n# Reasons\n\n\
         A reason names the cause, not the manner of death: a panic that says \"connection \
         refused\" is `ConnectionFailed`.\nA finding's own summary and advice name the specifics. \
         A [policy](crashpolicy.md#rules) can add reasons.\n"
    );
    for (group, title) in [
        (Group::Log, "From the log"),
        (Group::Ending, "Who ended it"),
        (Group::Scheduling, "Scheduling"),
        (Group::ByDesign, "Waiting by design"),
        (Group::Storage, "Storage"),
        (Group::Image, "Images"),
        (Group::Starting, "Starting"),
        (Group::Readiness, "Not Ready"),
        (Group::Deletion, "Terminating"),
        (Group::Service, "Services"),
        (Group::Node, "Nodes, as the root of an incident"),
    ] {
        writeln!(page, "\n## {title}").unwrap();
        for reason in Reason::BUILT_IN
            .iter()
            .filter(|reason| reason.group() == group)
        {
            let guides: Vec<_> = guides().filter(|guide| guide.reason == *reason).collect();
            let [guide] = guides[..] else {
                panic!("{reason} needs exactly one guide")
            };
            let (meaning, example, advice) = (guide.meaning, guide.example, guide.advice);
            writeln!(
                page,
                "\n### {reason}\n\n{meaning}\n\n```text\n{example}\n```\n\n{advice}"
            )
            .unwrap();
        }
    }
    check("docs/reasons.md", &page);
}

#[test]
fn the_copies_of_the_alerts_and_the_dashboard_are_current() {
    let source = read("monitoring/rules.yaml");
    let groups = &source[source.find("groups:\n").unwrap()..];
    let notice = "# Generated from monitoring/rules.yaml by `make generate`. Do not edit.";
    check(
        "charts/crashlens/files/rules.yaml",
        &format!("{notice}\n{groups}"),
    );

    let mut resource = format!(
        "{notice}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: crashlens
  namespace: crashlens
  labels:
    app.kubernetes.io/name: crashlens
spec:
"
    );
    for line in groups.lines() {
        writeln!(resource, "{}", format!("  {line}").trim_end()).unwrap();
    }
    check("monitoring/prometheusrule.yaml", &resource);

    check(
        "charts/crashlens/files/dashboard.json",
        &read("monitoring/dashboard.json"),
    );
}

#[test]
fn the_chart_and_deploy_have_the_crates_version() {
    let version = env!("CARGO_PKG_VERSION");
    let chart = read("charts/crashlens/Chart.yaml");
    assert!(chart.contains(&format!("\nversion: {version}\nappVersion: {version}\n")));
    assert!(read("deploy/30-operator.yaml").contains(&format!("image: crashlens:{version}\n")));
}

#[test]
fn the_confinement_has_the_message_by_which_its_refusal_is_known() {
    let message = format!("message: {}\n", crate::sinks::annotations::CONFINEMENT);
    assert!(read("deploy/22-confinement.yaml").contains(&message));
}
