//! Endings that only the platform can name: a seccomp kill, and Windows' status codes.

use super::{cause::status_line, finding};
use crate::{
    api::{Confidence, Finding, Reason},
    diagnose::pending::words::list,
    model::Termination,
};

/// What a shell or the runtime reports for SIGSYS, with which the kernel enforces a profile.
const SIGSYS: i32 = 159;

/// NTSTATUS values. Windows ends a process with the one that it could not get past.
#[rustfmt::skip]
const WINDOWS: &[(u32, &str, Reason, &str)] = &[
    (0xC000_0005, "ACCESS_VIOLATION", Reason::NativeCrash, "an invalid memory access"),
    (0xC000_0017, "NO_MEMORY", Reason::OutOfMemory, "a failed memory allocation"),
    (0xC000_001D, "ILLEGAL_INSTRUCTION", Reason::NativeCrash, "an illegal instruction"),
    (0xC000_0022, "ACCESS_DENIED", Reason::PermissionDenied, "denied access"),
    (0xC000_007B, "INVALID_IMAGE_FORMAT", Reason::WrongArchitecture, "a program or DLL of the wrong format"),
    (0xC000_0094, "INTEGER_DIVIDE_BY_ZERO", Reason::NativeCrash, "a division by zero"),
    (0xC000_00FD, "STACK_OVERFLOW", Reason::StackOverflow, "a stack overflow"),
    (0xC000_012D, "COMMITMENT_LIMIT", Reason::OutOfMemory, "a failed memory allocation"),
    (0xC000_0135, "DLL_NOT_FOUND", Reason::MissingLibrary, "a missing DLL"),
    (0xC000_0138, "ORDINAL_NOT_FOUND", Reason::MissingLibrary, "a function missing from a DLL"),
    (0xC000_0139, "ENTRYPOINT_NOT_FOUND", Reason::MissingLibrary, "a function missing from a DLL"),
    (0xC000_013A, "CONTROL_C_EXIT", Reason::Killed, "a stop signal from an unknown sender"),
    (0xC000_0142, "DLL_INIT_FAILED", Reason::NativeCrash, "a DLL that failed to initialize"),
    (0xC000_0374, "HEAP_CORRUPTION", Reason::NativeCrash, "heap corruption"),
    (0xC000_0409, "STACK_BUFFER_OVERRUN", Reason::NativeCrash, "an abort or a buffer overrun"),
];

/// CRI-O's word (server/container_status.go), with `Used forbidden syscalls: swapoff (1x)`.
pub fn seccomp_kill(termination: &Termination<'_>) -> Option<Finding> {
    if termination.ended.reason != "seccomp killed" {
        return None;
    }
    let listed = termination
        .ended
        .message
        .strip_prefix("Used forbidden syscalls: ");
    // The kubelet appends the program's termination message.
    let listed = listed.and_then(|rest| rest.split(':').next());
    let is_name = |name: &&str| {
        let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
        (1..=32).contains(&name.len()) && name.chars().all(is_allowed)
    };
    let entries = listed.unwrap_or_default().split(", ");
    let calls = entries.filter_map(|entry| Some(entry.split_once(" (")?.0));
    let summary = match list(calls.filter(is_name)).as_str() {
        "" => "Killed for a system call that its seccomp profile forbids".to_owned(),
        calls => format!("Killed for calling {calls}, which its seccomp profile forbids"),
    };
    let mut finding = finding(Reason::SeccompViolation, summary, &[]);
    finding.evidence.push(status_line(termination));
    Some(finding)
}

pub fn by_exit_code(termination: &Termination<'_>) -> Option<Finding> {
    let code = termination.ended.exit_code;
    let mut finding = if code == SIGSYS {
        let summary = "Died of SIGSYS (exit code 159), as after a system call that its seccomp \
                       profile forbids";
        finding(Reason::SeccompViolation, summary.to_owned(), &[])
    } else {
        let (status, name, reason, what) =
            WINDOWS.iter().find(|row| row.0 == code.cast_unsigned())?;
        let summary = format!("Died of {what} (STATUS_{name}, exit code {status:#X})");
        finding(reason.clone(), summary, &[name])
    };
    finding.confidence = Confidence::Medium;
    finding.evidence.push(status_line(termination));
    Some(finding)
}
