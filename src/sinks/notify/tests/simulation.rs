//! Faults come and go while leaders change and deliveries fail.

use std::collections::BTreeSet;

use super::*;

#[test]
fn a_receiver_is_never_told_twice_and_ends_up_knowing_the_truth() {
    for seed in 0..16 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut world, workloads) = (World::new("webhook"), random.usize(1..30));
        let (mut broken, mut believed) = (BTreeSet::new(), BTreeSet::new());
        let mut pass = |world: &mut World, seconds| {
            let before = world.posts.len();
            world.pass(seconds);
            let delivered = world.posts[before..]
                .iter()
                .filter(|_| world.answer.is_ok());
            for (_, message) in delivered.filter(|it| it.1.kind != MessageKind::Flapping) {
                for incident in &message.incidents {
                    let is_news = match incident.recovered {
                        true => believed.remove(&incident.root.name),
                        false => believed.insert(incident.root.name.clone()),
                    };
                    assert!(is_news, "seed {seed}: {message:?}");
                }
            }
        };
        for _ in 0..60 {
            for _ in 0..random.usize(..=workloads) {
                let name = format!("app-{}", random.usize(..workloads));
                if broken.remove(&name) {
                    world.mend(&name);
                } else {
                    world.fail(&name);
                    broken.insert(name);
                }
            }
            match random.u8(..6) {
                0 => world.restart(),
                1 => world.answer = Err(Undelivered::default()),
                _ => world.answer = Ok(()),
            }
            pass(&mut world, random.i64(1..70));
        }
        world.answer = Ok(());
        // Long enough for every cap to have room again.
        for _ in 0..8 {
            pass(&mut world, 60);
            world.now += SignedDuration::from_mins(10);
        }
        assert_eq!(believed, broken, "seed {seed}");
    }
}

#[test]
fn the_largest_record_fits_in_etcd() {
    let mut world = World::new("webhook");
    (0..2000).for_each(|it| world.fail(&format!("{it:0>253}")));
    world.restart();
    world.expect(17, &["Digest 1500"]);
    assert!(json!(world.state.record()).to_string().len() < 1 << 20);
}
