//! Answers a question from a dump.

use std::path::PathBuf;

use super::{answer::Answer, kinds::kinds, pods::AskedPod, question::Question};
use crate::{
    model::{Autoscaler, NetworkPolicy, ScaledObject},
    source::dump::{self, DumpKind},
};

/// `progress` is told of each megabyte.
pub fn ask_dump(
    paths: &[PathBuf],
    question: &Question,
    progress: &dyn Fn(usize),
) -> anyhow::Result<Answer> {
    let mut kinds = kinds();
    kinds.extend([
        DumpKind::of::<Autoscaler>(),
        DumpKind::of::<ScaledObject>(),
        DumpKind::of::<NetworkPolicy>(),
    ]);
    let (mut snapshot, logs) = dump::read(paths, kinds, progress)?;
    question.check_targets(&snapshot.cache)?;
    let doubt = question.unknown_namespace(&snapshot.namespaces(), "the dump holds no pod of it");
    snapshot.incomplete.extend(doubt);
    let (cache, now) = (&snapshot.cache, snapshot.now);
    let (mut pods, mut unread) = (Vec::new(), AskedPod::all(cache, question));
    loop {
        for asked in &mut unread {
            let pod = asked.pod.clone();
            for termination in asked.unread(&pod, question, now) {
                asked.record(&termination, logs.of(&termination));
            }
            for container in asked.unready(cache, now) {
                asked.record_live(&container, logs.current(&pod, &container.name), now);
            }
        }
        pods.append(&mut unread);
        let mut answer = Answer::new(&snapshot, &pods, question);
        unread = AskedPod::context(cache, answer.unseen(cache, question).pods, &pods, question);
        if unread.is_empty() {
            answer.add_roots(cache, question);
            return Ok(answer);
        }
    }
}
