//! Breaks workloads on the real cluster while the operator's own world fails, and holds a ledger of
//! what was caused against what the operator told. `tooling/bench soak` runs it; see docs/soak.md.

// A benchmark that can't go on should stop with the reason.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod api;
mod audit;
mod faults;
#[path = "../../tests/cluster/harness/mod.rs"]
#[allow(
    dead_code,
    unused_imports,
    reason = "most of it is for tests of the operator"
)]
mod harness;
mod ledger;
mod receiver;
mod replicas;
mod workloads;

use std::{
    env, fs,
    panic::{self, AssertUnwindSafe},
    path::PathBuf,
    process::ExitCode,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::Duration,
};

use fastrand::Rng;
use ledger::{Ledger, now};
use parking_lot::{Mutex, RwLock};
use receiver::Receiver;
use replicas::Replica;

/// For any one step, in seconds. It only ends a wait that would otherwise last for ever.
const PATIENCE: f64 = 420.0;

pub struct Soak {
    /// When the last fault or episode may begin.
    pub seconds: f64,
    pub ledger: &'static Mutex<Ledger>,
    pub replicas: [Replica; 2],
    /// Held alone while the replicas' watches may be broken. Nobody could know of a crash whose pod is
    /// deleted then.
    pub watches: RwLock<()>,
}

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |it| {
        (it.parse()).unwrap_or_else(|_| panic!("{name} must be a whole number, not {it:?}"))
    })
}

pub fn pause(seconds: u32) {
    thread::sleep(Duration::from_secs(seconds.into()));
}

/// Whether it came to hold.
pub fn within(seconds: f64, mut holds: impl FnMut() -> bool) -> bool {
    let deadline = now() + seconds;
    while !holds() {
        if now() > deadline {
            return false;
        }
        pause(1);
    }
    true
}

#[track_caller]
pub fn until(what: &str, holds: impl FnMut() -> bool) {
    assert!(within(PATIENCE, holds), "gave up waiting for {what}");
}

fn main() -> ExitCode {
    let Some(folder) = env::var_os("CRASHLENS_SOAK_DIR").map(PathBuf::from) else {
        println!("soak: needs a cluster; run it with `make bench`");
        return ExitCode::SUCCESS;
    };
    let (minutes, seed) = (
        setting("CRASHLENS_SOAK_MINUTES", 30),
        setting("CRASHLENS_SOAK_SEED", 1),
    );
    let ledger = &*Box::leak(Box::default());
    let mut receiver = Receiver::start(ledger, &folder);
    workloads::prepare();
    let soak = &Soak {
        seconds: minutes as f64 * 60.0,
        ledger,
        // One after the other, so the first leads.
        replicas: ["first", "second"].map(|name| Replica::start(name, &folder)),
        watches: RwLock::default(),
    };
    ledger::say(&format!(
        "a soak of {minutes} minutes, with the seed {seed}"
    ));

    let (mut seeds, is_over) = (Rng::with_seed(seed), &AtomicBool::new(false));
    let mut breaches = thread::scope(|scope| {
        for replica in &soak.replicas {
            scope.spawn(|| {
                while !is_over.load(Ordering::Relaxed) {
                    replica.scrape(ledger);
                    pause(1);
                }
            });
        }
        let [a, b, c] = [(); 3].map(|()| seeds.fork());
        let mut parts = vec![
            scope.spawn(|| faults::of_the_control_plane(soak, a)),
            scope.spawn(|| faults::of_the_receiver(soak, &mut receiver, b)),
            scope.spawn(|| workloads::keep_rolling(soak, c)),
        ];
        for team in 0..workloads::TEAMS {
            let random = seeds.fork();
            parts.push(scope.spawn(move || workloads::keep_failing(soak, team, random)));
        }
        let finished = parts.into_iter().flat_map(|it| it.join().err()).count() == 0;
        let audited = panic::catch_unwind(AssertUnwindSafe(|| audit::audit(ledger)));
        is_over.store(true, Ordering::Relaxed);
        let mut breaches = audited.unwrap_or_else(|_| vec!["the audit panicked".to_owned()]);
        breaches.extend((!finished).then(|| "a part of the soak panicked; see above".to_owned()));
        breaches
    });
    breaches.extend(soak.replicas.iter().flat_map(Replica::mishaps));

    let saved = serde_json::to_string_pretty(&*ledger.lock()).unwrap();
    fs::write(folder.join("ledger.json"), saved).unwrap();
    breaches.iter().for_each(|it| println!("BREACH: {it}"));
    let (count, folder) = (breaches.len(), folder.display());
    println!("{count} breaches. The ledger and the operator's logs are in {folder}");
    ExitCode::from(u8::from(count > 0))
}
