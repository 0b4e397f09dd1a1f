//! The table of docs/wait.md that says which findings fail a wait.

use std::fmt::Write;

use super::{NOTICE, check, read};
use crate::query::wait::reasons::{Fails, TABLE};

const END: &str = "<!-- End of the generated table. -->";

fn words(fails: Option<Fails>) -> String {
    match fails {
        None => "Never".to_owned(),
        Some(Fails::Again(0)) => "At the second crash".to_owned(),
        Some(Fails::Again(seconds)) => format!("At a crash {seconds} s or more after the first"),
        Some(Fails::AgainAlone(seconds)) => format!(
            "{}, unless another awaited workload is starting",
            words(Some(Fails::Again(seconds)))
        ),
        Some(Fails::After(seconds)) => format!("After {seconds} s"),
        Some(Fails::AfterRetries(seconds)) => format!("After {seconds} s, plus back-off"),
        Some(Fails::AfterStandstill(seconds)) => format!(
            "After {seconds} s in which no awaited pod starts, terminates or runs a Job, plus back-off"
        ),
    }
}

#[test]
fn the_table_of_what_fails_a_wait_is_current() {
    let (page, start) = (read("docs/wait.md"), format!("<!-- {NOTICE} -->\n"));
    let (before, rest) = page.split_once(&start).unwrap();
    let (_, after) = rest.split_once(END).unwrap();
    let mut table = "| Reason | Where | Fails the wait |\n|---|---|---|\n".to_owned();
    for row in TABLE {
        let reasons = Vec::from_iter(row.reasons.iter().map(|it| format!("`{it}`"))).join(", ");
        writeln!(
            table,
            "| {reasons} | {} | {} |",
            row.case.words,
            words(row.fails)
        )
        .unwrap();
    }
    table += "| Any other | | Never |\n";
    check(
        "docs/wait.md",
        &format!("{before}{start}\n{table}\n{END}{after}"),
    );
}
