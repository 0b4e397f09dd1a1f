//! Progress on standard error: a line for each change and, on a terminal, a live one below them.

use std::{
    collections::BTreeSet,
    io::{self, Write},
    time::Duration,
};

use super::report::{describe, lasted, plain};
use crate::{
    cli::progress::Progress,
    diagnose::pending::words::{list, list_of},
    query::wait::{Listener, Standing, State},
};

pub struct Lines {
    live: Progress,
    told: Vec<Standing>,
}

impl Lines {
    /// `skipped` are the kinds in the manifests that aren't waited for.
    pub fn start(skipped: &BTreeSet<String>) -> Self {
        let mut lines = Self {
            live: Progress::start(),
            told: Vec::new(),
        };
        if !skipped.is_empty() {
            let text = format!("not waiting for any {}", list_of(10, skipped));
            lines.notice(&text, Duration::ZERO);
        }
        lines
    }
}

impl Listener for Lines {
    fn standings(&mut self, standings: &[Standing], elapsed: Duration) {
        if self.told != standings {
            let told = std::mem::replace(&mut self.told, standings.to_vec());
            for changed in standings.iter().filter(|it| !told.contains(it)) {
                self.notice(&describe(changed), elapsed);
            }
        }
        let open = standings.iter().filter(|it| it.state != State::Succeeded);
        let open = Vec::from_iter(open.map(|it| &it.workload));
        let (done, all) = (standings.len() - open.len(), standings.len());
        let awaited = match open.is_empty() {
            true => String::new(),
            false => format!("; waiting for {}", list(open)),
        };
        let elapsed = lasted(elapsed);
        (self.live).show(&format!("{elapsed:>6}  {done} of {all} done{awaited}"));
    }

    fn notice(&mut self, text: &str, elapsed: Duration) {
        self.live.show("");
        // Progress that can't be shown is no failure.
        let _ = writeln!(io::stderr(), "{:>6}  {}", lasted(elapsed), plain(text));
    }
}
