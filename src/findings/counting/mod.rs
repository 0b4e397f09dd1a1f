//! Answers "was this crash counted?", for the metrics and for the reports.
//!
//! A [`CrashCounter`] knows what this leader has counted of one pod. For a pod that it meets anew,
//! it asks the reports' own ledger. A [`ReportUpdate`] checks that ledger again when it is merged,
//! so a write can be repeated, or race another leader's, without counting twice.

mod counter;
mod ledger;
mod reported;
#[cfg(test)]
mod tests;
mod update;

pub use counter::{Count, CountInputs, CrashCounter, ObservedCrash, Outlook};
pub use ledger::{Crash, ReportSubject};
pub use update::ReportUpdate;
