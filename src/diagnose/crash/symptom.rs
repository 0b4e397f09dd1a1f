//! How a termination shows now: a loop, frequent restarts, a single crash, or nothing any more.

use jiff::Timestamp;

use super::History;
use crate::{
    api::Symptom,
    diagnose::Diagnosis,
    model::{Termination, after},
    policy::Policy,
};

/// A container that dies every few hours has steadied only once it outlasts its last run by this factor.
const STEADY_FACTOR: i32 = 3;

#[derive(Clone, Copy)]
pub struct Showing {
    pub symptom: Symptom,
    pub has_recovered: bool,
    pub has_steadied: bool,
}

/// The first symptom that fits. `diagnosis` is told when it stops fitting.
pub fn symptom(
    termination: &Termination<'_>,
    went_down_with_node: bool,
    history: &History,
    policy: &Policy,
    now: Timestamp,
    diagnosis: &mut Diagnosis,
) -> Option<Showing> {
    if termination.is_overcome() {
        return None;
    }
    let died = termination.time().unwrap_or(now);
    let present = |symptom| Showing {
        symptom,
        has_recovered: false,
        has_steadied: false,
    };
    let one_off = if went_down_with_node {
        Symptom::Disrupted
    } else {
        Symptom::Crashed
    };
    if termination.is_for_good() {
        return diagnosis
            .is_before(now, after(died, policy.restart_window))
            .then_some(present(one_off));
    }

    let is_down = termination.status.state.running.is_none();
    let up_since = termination.restarted_at().unwrap_or(died);
    let recovers_at = after(up_since, policy.recover_after);
    let is_fresh = is_down || diagnosis.is_before(now, recovers_at);
    let alone = (is_fresh || policy.explains_past_crashes).then_some(Showing {
        has_recovered: !is_fresh,
        ..present(one_off)
    });
    if went_down_with_node {
        return alone;
    }

    let restarts = termination.status.restart_count;
    let was_short = !termination.is_forgotten()
        && termination
            .lifetime()
            .is_none_or(|lifetime| lifetime < policy.recover_after);
    if is_fresh && was_short && restarts >= 2 {
        return Some(present(Symptom::CrashLoop));
    }
    // There are `threshold` restarts in the window for as long as the oldest of them is in it.
    let oldest = restarts
        .checked_sub(policy.restart_threshold)
        .map(|earlier| earlier + 1);
    let oldest = oldest.and_then(|number| history.time_of_termination(termination, number));
    if oldest.is_some_and(|time| diagnosis.is_before(now, after(time, policy.restart_window))) {
        let proof = (termination.lifetime().unwrap_or_default()).saturating_mul(STEADY_FACTOR);
        return Some(Showing {
            has_steadied: !is_fresh && !diagnosis.is_before(now, after(up_since, proof)),
            ..present(Symptom::Restarting)
        });
    }
    alone
}
