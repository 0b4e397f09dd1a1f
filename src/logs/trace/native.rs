//! What native code prints as it dies: glibc, musl, C++, and the crash handlers of virtual machines.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::{Trace, TraceOutcome, is_number, python, starts_with_any};
use crate::logs::header;

/// A report's first line, its runtime, and how many lines below it say what went wrong.
const REPORTS: &[(&str, &str, usize)] = &[
    ("A fatal error has been detected by the Java", "jvm", 2),
    ("insufficient memory for the Java Runtime", "jvm", 1),
    ("[BUG] Segmentation fault", "ruby", 0),
    ("[BUG] Bus Error", "ruby", 0),
    ("[BUG] Illegal instruction", "ruby", 0),
    ("[BUG] Aborted", "ruby", 0),
    ("Fatal Python error: ", "python", 2),
    ("FATAL ERROR: Reached heap limit", "node", 0),
    ("FATAL ERROR: Ineffective mark-compacts", "node", 0),
    ("terminate called ", "native", 1),
    ("terminating due to uncaught exception", "native", 0),
    ("terminating with uncaught exception", "native", 0),
    (": Assertion `", "native", 0),
    ("*** stack smashing detected", "native", 0),
    ("*** buffer overflow detected", "native", 0),
    ("*** Error in `", "native", 0),
    ("#  Assertion failed: ", "node", 0),
    ("ERROR: AddressSanitizer", "native", 0),
    ("This program has encountered a fatal error", "native", 4),
    ("mysqld got signal", "native", 0),
    ("mariadbd got signal", "native", 0),
    ("BUG REPORT START", "native", 2),
];

static OPENINGS: LazyLock<Option<AhoCorasick>> =
    LazyLock::new(|| AhoCorasick::new(REPORTS.iter().map(|report| report.0)).ok());

/// The machinery of dying, which tops every backtrace.
#[rustfmt::skip]
const RUNTIME_SYMBOLS: &[&str] = &[
    "_", "abort", "raise", "gsignal", "pthread_kill", "std::", "node::Abort", "node::Assert",
    "node::OOM", "node::OnFatal", "v8::", "rb_", "sig", "[",
];

pub fn parse(lines: &[&str], at: usize) -> Option<Trace> {
    let first = lines[at];
    let found = OPENINGS.as_ref()?.find(first);
    // musl's assertions, and a crash handler's first frame where its heading is missing.
    let bare =
        starts_with_any(first, &["Assertion failed: ", "#0  0x"]).then_some(("", "native", 0));
    let (opening, runtime, message_lines) = found.map(|found| REPORTS[found.pattern()]).or(bare)?;
    let mut trace = Trace::new(runtime, TraceOutcome::Died, at);
    trace.add_error(at);
    add_symbol(&mut trace, first);
    // Redis writes its report through its logger.
    let is_logged = opening == "BUG REPORT START";
    let mut has_ended = false;
    for (next, line) in lines.iter().enumerate().skip(at + 1) {
        if has_ended || (!is_logged && header::has_header(line) && header::level(line).is_some()) {
            break;
        }
        has_ended = line.contains("BUG REPORT END");
        if line.trim_ascii_start().starts_with("what():") {
            trace.add_error(next);
        } else if let Some((function, file, number)) = python::own_frame(line) {
            trace.add_frame(function, Some(file), Some(number));
        } else if next <= at + message_lines {
            trace.add_message(next);
        }
        if lines[next - 1].ends_with("Problematic frame:") {
            add_problematic_frame(&mut trace, line);
        } else {
            add_symbol(&mut trace, line);
        }
        trace.include(next);
    }
    Some(trace)
}

fn add_symbol(trace: &mut Trace, line: &str) {
    if let Some(symbol) = symbol(line).filter(|symbol| !starts_with_any(symbol, RUNTIME_SYMBOLS)) {
        trace.add_frame(symbol, None, None);
    }
}

/// `# C  [libfoo.so+0x1d]  parse+0x2f`
fn add_problematic_frame(trace: &mut Trace, line: &str) {
    let Some((library, rest)) = line
        .split_once('[')
        .and_then(|(_, rest)| rest.split_once(']'))
    else {
        return;
    };
    let [library, symbol] =
        [library, rest].map(|text| text.split("+0x").next().unwrap_or(text).trim());
    let function = if symbol.is_empty() { library } else { symbol };
    trace.add_frame(function, Some(library), None);
}

/// `2: 0xb0915e parse(char*) [app]`, `#2 0xb0915e in parse` or `./app(parse+0x2f)[0x4005d1]`
fn symbol(line: &str) -> Option<&str> {
    let line = line.trim_ascii();
    let name = match line.split_once(" 0x") {
        Some((number, rest)) if is_number(number.trim_matches(['#', ':', ' '])) => {
            let name = rest.split_once(' ')?.1.trim_ascii_start();
            name.trim_start_matches("in ")
                .trim_ascii_start()
                .split(['(', ' '])
                .next()?
        }
        _ if line.ends_with(']') => line.split_once('(')?.1.split_once("+0x")?.0,
        _ => return None,
    };
    Some(name).filter(|name| !name.is_empty())
}
