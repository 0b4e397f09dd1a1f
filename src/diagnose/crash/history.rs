//! What a pod's status forgets: when its containers died before, and what their logs said.

use std::{collections::VecDeque, sync::Arc};

use jiff::Timestamp;

use super::LogDiagnosis;
use crate::{api::policy::MAX_RESTART_THRESHOLD, diagnose::readiness::LiveLog, model::Termination};

#[derive(Debug, Default)]
pub struct History {
    containers: Vec<ContainerHistory>,
}

#[derive(Debug, Default)]
struct ContainerHistory {
    name: String,
    /// The number and time of the terminations that were seen, oldest first.
    terminations: VecDeque<(u32, Timestamp)>,
    reading: Option<Box<LogDiagnosis>>,
    live: Option<Arc<LiveLog>>,
}

impl History {
    pub fn observe(&mut self, termination: &Termination<'_>) {
        self.note(termination.name(), termination.number, termination.time());
    }

    pub fn note(&mut self, container: &str, number: u32, time: Option<Timestamp>) {
        let Some(time) = time else { return };
        let terminations = &mut self.entry(container).terminations;
        match terminations.back() {
            Some((last, _)) if *last == number => return,
            // A reboot can reset the count.
            Some((last, _)) if *last > number => terminations.clear(),
            _ => {}
        }
        if terminations.len() > MAX_RESTART_THRESHOLD as usize {
            terminations.pop_front();
        }
        terminations.reserve_exact(1);
        terminations.push_back((number, time));
    }

    pub fn record(&mut self, container: &str, reading: LogDiagnosis) {
        self.entry(container).reading = Some(Box::new(reading));
    }

    pub fn record_live(&mut self, container: &str, log: Arc<LiveLog>) {
        self.entry(container).live = Some(log);
    }

    /// What the container's log said while it ran, or that of a replica which stands for it.
    pub fn live(&self, container: &str) -> Option<&LiveLog> {
        self.find(container)?.live.as_deref()
    }

    /// By container.
    pub fn readings_mut(&mut self) -> impl Iterator<Item = (&str, &mut LogDiagnosis)> {
        let all = self.containers.iter_mut();
        all.filter_map(|it| Some((&*it.name, it.reading.as_deref_mut()?)))
    }

    /// Frees the excerpts of a pod that has recovered.
    pub fn forget_logs(&mut self) {
        for container in &mut self.containers {
            (container.reading, container.live) = (None, None);
        }
    }

    /// What the log of this very instance said.
    pub fn reading(&self, termination: &Termination<'_>) -> Option<&LogDiagnosis> {
        let reading = self.find(termination.name())?.reading.as_deref()?;
        (reading.instance == termination.instance()).then_some(reading)
    }

    /// When the container's `number`th instance died. Deaths that weren't seen are taken to be
    /// evenly spread between the nearest known ones, or the start of the pod.
    pub fn time_of_termination(&self, latest: &Termination<'_>, number: u32) -> Option<Timestamp> {
        let start = latest
            .pod
            .status
            .start_time
            .or(latest.pod.created())
            .map(|time| (0, time));
        let seen = self
            .find(latest.name())
            .into_iter()
            .flat_map(|found| found.terminations.iter());
        let last = latest.time().map(|time| (latest.number, time));
        let known = || start.into_iter().chain(seen.clone().copied()).chain(last);

        let (next_number, next_time) = known().find(|(known, _)| *known >= number)?;
        let Some((prior_number, prior_time)) = known().rfind(|(known, _)| *known < number) else {
            return Some(next_time);
        };
        let share = f64::from(number - prior_number) / f64::from(next_number - prior_number);
        prior_time
            .checked_add(next_time.duration_since(prior_time).mul_f64(share))
            .ok()
    }

    fn find(&self, name: &str) -> Option<&ContainerHistory> {
        self.containers
            .iter()
            .find(|container| container.name == name)
    }

    fn entry(&mut self, name: &str) -> &mut ContainerHistory {
        let position = self
            .containers
            .iter()
            .position(|container| container.name == name);
        let position = position.unwrap_or_else(|| {
            self.containers.reserve_exact(1);
            self.containers.push(ContainerHistory {
                name: name.to_owned(),
                ..Default::default()
            });
            self.containers.len() - 1
        });
        &mut self.containers[position]
    }
}
