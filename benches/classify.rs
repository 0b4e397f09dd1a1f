//! The log engine's speed: `cargo bench --features internals --bench classify`.

use std::process::{Command, Stdio};

use crashlens::internals::{Options, Redactor, Tail, classify};
use divan::{Bencher, counter::BytesCount};

const KIB: usize = 1024;
const SIZES: [usize; 3] = [64 * KIB, 256 * KIB, 1024 * KIB];
const PANIC: &str = "panic: dial tcp 10.0.0.7:5432: connect: connection refused\n";
const GOROUTINE: &str = "\ngoroutine 7 [select]:\nexample.com/shop/cart.(*Store).watch(0xc000774700)\n\t/src/cart/store.go:373 +0x16f\n";
const TEXT: &str = "2026-03-14 07:17:28.519 INFO  [http-7] shop.Orders - handled order 4711 for basket 9f2c41d0 in 12 ms\n";
const JSON: &str = r#"{"level":"info","ts":"2026-03-14T07:17:28.519Z","logger":"orders","msg":"handled an order","order":4711,"took":"12ms"}
"#;
const ERRORS: &str = "E0314 07:17:28.519915       1 reflector.go:138] failed to list *v1.Pod: Get \"https://10.96.0.1:443/api/v1/pods\": i/o timeout\n";

fn main() {
    divan::main();
}

fn filled(line: &str, bytes: usize) -> String {
    line.repeat(bytes / line.len())
}

/// What `crashlens classify` does once it has started.
fn measure(bencher: Bencher, log: &str) {
    let redactor = &Redactor::default();
    let options = Options {
        image: None,
        exit_code: Some(2),
        ended_at: None,
        rules: &[],
        redactor,
    };
    bencher.counter(BytesCount::of_str(log)).bench(|| {
        let mut tail = Tail::new(1024 * KIB);
        tail.push(log.as_bytes());
        classify(&tail.finish(), &options)
    });
}

#[divan::bench(args = SIZES)]
fn text_then_a_panic(bencher: Bencher, bytes: usize) {
    measure(bencher, &(filled(TEXT, bytes) + PANIC + GOROUTINE));
}

#[divan::bench(args = SIZES)]
fn json_then_a_panic(bencher: Bencher, bytes: usize) {
    measure(bencher, &(filled(JSON, bytes) + PANIC + GOROUTINE));
}

#[divan::bench(args = SIZES)]
fn a_panic_then_its_dump(bencher: Bencher, bytes: usize) {
    measure(bencher, &(PANIC.to_owned() + &filled(GOROUTINE, bytes)));
}

/// The worst case: no ordinary output cuts the search short.
#[divan::bench(args = SIZES)]
fn nothing_but_errors(bencher: Bencher, bytes: usize) {
    measure(bencher, &filled(ERRORS, bytes));
}

#[divan::bench(sample_count = 10)]
fn far_more_than_the_tail(bencher: Bencher) {
    measure(
        bencher,
        &(filled(TEXT, 100 * 1024 * KIB) + PANIC + GOROUTINE),
    );
}

/// A whole run of the command on a small log.
#[divan::bench]
fn start_up() {
    let log = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/fixtures/logs/ConnectionFailed/go.log"
    );
    let mut command = Command::new(env!("CARGO_BIN_EXE_crashlens"));
    let status = command
        .args(["classify", log])
        .stdout(Stdio::null())
        .status();
    assert!(status.is_ok_and(|status| status.success()));
}
