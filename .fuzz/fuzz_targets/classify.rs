//! No log may panic the engine, or put control characters or unbounded text in a finding.
#![no_main]

use crashlens::internals::{Options, Redactor, Tail, classify};

libfuzzer_sys::fuzz_target!(|log: &[u8]| {
    // Small enough for the fuzzer's longer inputs to overflow it.
    let mut tail = Tail::new(2048);
    log.chunks(500).for_each(|chunk| tail.push(chunk));
    let redactor = &Redactor::default();
    let options = Options {
        image: None,
        exit_code: None,
        ended_at: None,
        rules: &[],
        redactor,
    };
    let finding = classify(&tail.finish(), &options).finding;
    for text in finding.evidence.iter().chain([&finding.summary]) {
        assert!(text.len() <= 400 && !text.contains(char::is_control));
    }
});
