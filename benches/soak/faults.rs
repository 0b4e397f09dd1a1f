//! What goes wrong around the operator. Each kind of fault occurs at least once, however short the soak.

use std::{
    process::Command,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
};

use fastrand::Rng;
use parking_lot::Mutex;

use crate::{
    Soak, harness,
    ledger::{Fault, Outage, Span, now, say},
    pause,
    receiver::Receiver,
    replicas::{Replica, SURVIVOR},
    until, within, workloads,
};

/// One fault after another, in a new order each round.
pub fn of_the_control_plane(soak: &Soak, mut random: Rng) {
    let mut round = [restart_the_api_server, throttle, change_leaders];
    for number in 0.. {
        if number % round.len() == 0 {
            random.shuffle(&mut round);
            // Only a leader that is left in peace owes counts, and can see an incident's end through.
            pause(random.u32(30..50));
        }
        pause(random.u32(15..35));
        if number >= round.len() && now() > soak.seconds {
            return;
        }
        round[number % round.len()](soak, &mut random);
    }
}

/// These overlap with the others.
pub fn of_the_receiver(soak: &Soak, receiver: &mut Receiver, mut random: Rng) {
    // The first is when the first messages are due.
    let mut after = 20;
    while now() + f64::from(after) < soak.seconds {
        pause(after);
        record(soak, Fault::ReceiverDown, || {
            receiver.go_down();
            pause(random.u32(20..45));
            receiver.come_up();
        });
        after = random.u32(120..240);
    }
}

fn record(soak: &Soak, fault: Fault, cause: impl FnOnce()) {
    say(&format!("fault: {fault:?}"));
    let began = now();
    cause();
    let span = Span::since(began);
    soak.ledger.lock().outages.push(Outage { fault, span });
    say(&format!("over: {fault:?}"));
}

fn restart_the_api_server(soak: &Soak, _: &mut Rng) {
    let _unseen = soak.watches.write();
    record(soak, Fault::ApiRestart, || {
        let restart = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tooling/cluster"))
            .args(["restart", "apiserver"])
            .status();
        assert!(restart.unwrap().success());
        catch_up(soak);
    });
}

/// Ends the watches, and answers half of all requests with 429, the Lease's too.
fn throttle(soak: &Soak, random: &mut Rng) {
    let _unseen = soak.watches.write();
    record(soak, Fault::Throttling, || {
        let refused = Arc::new(AtomicU32::new(0));
        for replica in &soak.replicas {
            let (coin, refused) = (Mutex::new(random.fork()), Arc::clone(&refused));
            replica.proxy.set(move |_| {
                let is_refused = coin.lock().bool();
                refused.fetch_add(is_refused.into(), Ordering::Relaxed);
                is_refused.then_some(harness::Fault::Status(429))
            });
            replica.proxy.cut_watches();
        }
        pause(random.u32(15..30));
        soak.replicas.iter().for_each(|it| it.proxy.heal());
        say(&format!("{refused:?} requests got a 429"));
        catch_up(soak);
    });
}

/// Until both replicas have seen the pods as they are now. A watch that is asked for anew shows how far
/// its replica has got.
fn catch_up(soak: &Soak) {
    let version = workloads::touch_a_pod();
    for replica in &soak.replicas {
        until("a replica to catch up", || {
            within(3.0, || replica.pods_watched_from() >= Some(version)) || {
                replica.proxy.cut_watches();
                false
            }
        });
        until("a replica to be ready", || replica.is_ready());
    }
}

fn leader_and_standby(soak: &Soak) -> (&Replica, &Replica) {
    let ([first, second], mut leaders) = (&soak.replicas, [false; 2]);
    until("one leader", || {
        leaders = [first.leads(), second.leads()];
        leaders[0] != leaders[1]
    });
    match leaders[0] {
        true => (first, second),
        false => (second, first),
    }
}

/// Freezes each leader in turn until it is the one that may be killed, and kills that.
fn change_leaders(soak: &Soak, random: &mut Rng) {
    let mut has_frozen = false;
    loop {
        let (leader, standby) = leader_and_standby(soak);
        if has_frozen && leader.name != SURVIVOR {
            return record(soak, Fault::LeaderKilled, || {
                leader.restart();
                leader_and_standby(soak);
            });
        }
        record(soak, Fault::LeaderFrozen, || {
            leader.signal("-STOP");
            until("the standby to lead", || standby.leads());
            pause(random.u32(..10));
            leader.signal("-CONT");
        });
        has_frozen = true;
        pause(random.u32(10..30));
    }
}
