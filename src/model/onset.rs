//! When a pod's trouble may have begun. Its status holds only the latest crash.

use jiff::{SignedDuration, Timestamp};

use super::{Pod, Termination, after, earliest};
use crate::api::Finding;

impl Termination<'_> {
    /// The time of the first crash, if all were as this one and followed each other. The back-off
    /// doubles from 10 s up to 5 minutes.
    fn loop_began(&self) -> Option<Timestamp> {
        let earlier = i64::from(self.number.saturating_sub(1));
        let back_off: i64 = (0..earlier.min(5)).map(|round| 10 << round).sum();
        let lifetime = self.lifetime().unwrap_or_default().as_secs().max(0);
        let seconds = (earlier.saturating_mul(lifetime))
            .saturating_add(back_off + (earlier - 5).max(0) * 300);
        let began = after(self.time()?, -SignedDuration::from_secs(seconds));
        Some(
            self.pod
                .created()
                .map_or(began, |created| began.max(created)),
        )
    }
}

impl Pod {
    /// The termination that a finding is about.
    pub fn termination_of(&self, finding: &Finding) -> Option<Termination<'_>> {
        let container = finding
            .container
            .as_deref()
            .filter(|_| finding.is_about_an_ending())?;
        self.terminations().find(|it| it.name() == container)
    }

    /// The earliest time that fits a finding whose episode began at `since`.
    pub fn onset(&self, finding: &Finding, since: Option<Timestamp>) -> Option<Timestamp> {
        let repeats = finding.symptom.is_some_and(|it| it.is_repeated());
        let ending = self.termination_of(finding).filter(|_| repeats);
        earliest([since, ending.and_then(|it| it.loop_began())])
    }

    /// The same without a finding, for a pod that is failing or stuck.
    pub fn unwell_since(&self) -> Option<Timestamp> {
        let loops = self
            .terminations()
            .filter(|it| it.number > 1 || !self.is_ready());
        let stuck = self.created().filter(|_| self.status.phase == "Pending");
        let crashed = earliest(loops.map(|it| it.loop_began()));
        earliest([crashed, stuck, self.unready_since()]).filter(|_| !self.is_terminating())
    }
}
