//! .NET and Mono.

use super::{
    Trace, TraceOutcome,
    exception::{Call, Dialect},
    starts_with_any,
};

pub const DIALECT: Dialect = Dialect {
    runtime: "dotnet",
    call,
    openings: FATAL_OPENINGS,
    finish,
};

const FATAL_OPENINGS: &[&str] = &[
    "Unhandled exception.",
    "Unhandled Exception:",
    "Stack overflow.",
    "Process terminated.",
    "Fatal error. ",
];

/// `Shop.Cart.Add(Item item) in /src/Cart.cs:line 12`
fn call(text: &str) -> Option<Call<'_>> {
    let (function, rest) = text.split_once('(')?;
    let function = function.trim_end();
    let place = rest.split_once(") in ");
    (function.contains('.') && !function.contains(' ')).then(|| Call {
        function,
        location: place.and_then(|(_, place)| place.rsplit_once(":line ")),
        is_runtime: starts_with_any(
            function,
            &["System.", "Microsoft.", "Interop.", "Internal."],
        ),
    })
}

fn finish(lines: &[&str], trace: &mut Trace) {
    if starts_with_any(lines[trace.lines.start].trim_ascii_start(), FATAL_OPENINGS) {
        trace.outcome = TraceOutcome::Died;
    }
}
