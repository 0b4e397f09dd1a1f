//! Java, Kotlin, Scala and the other languages of the JVM.

use super::{
    Trace, TraceOutcome,
    exception::{Call, Dialect},
    split_location, starts_with_any,
};

pub const DIALECT: Dialect = Dialect {
    runtime: "jvm",
    call,
    openings: &["Exception in thread \""],
    finish,
};

#[rustfmt::skip]
const RUNTIME_PACKAGES: &[&str] =
    &["java.", "javax.", "jdk.", "sun.", "com.sun.", "kotlin.", "scala.", "clojure.", "groovy."];

/// `java.base/java.io.File.open(File.java:12) ~[na:na]`
fn call(text: &str) -> Option<Call<'_>> {
    let (name, rest) = text.split_once('(')?;
    let (place, _) = rest.split_once(')')?;
    let location = split_location(place);
    let is_jvm = location.is_some()
        || starts_with_any(place, &["Native Method", "Unknown Source", "<generated>"])
        || place.ends_with(".java");
    // A module or class loader comes before a slash, and a lambda's address after one.
    let mut parts = name.split('/');
    let function = parts.rfind(|part| !part.starts_with(|c: char| c.is_ascii_digit()))?;
    (is_jvm && !name.contains(' ')).then(|| Call {
        function,
        location,
        is_runtime: starts_with_any(function, RUNTIME_PACKAGES),
    })
}

fn finish(lines: &[&str], trace: &mut Trace) {
    if lines[trace.lines.start].contains("Exception in thread \"main\"") {
        trace.outcome = TraceOutcome::Died;
    }
}
