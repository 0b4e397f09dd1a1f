//! Lines that the shell, the viewer or the ticket put around a log.

use std::sync::LazyLock;

use regex::bytes::RegexSet;

#[rustfmt::skip]
const AT_THE_EDGES: &[&str] = &[
    r"^(```|~~~)[a-z-]*$",
    // Prompts: one that names its user or folder, an empty one, and any before a command that shows logs.
    r"^(\([[:word:].-]+\) )?\[?[[:word:].-]+@[[:word:].-]+[: ][[:word:]~/. -]*\]? ?[$#%]( |$)",
    r"^PS [A-Z]:\\[ -=?-~]*>",
    r"^[$%❯]$",
    r"^([!-~]+ ){0,2}[!-~]*([$#%>❯]|➜ +[!-~]+( git:[!-~]+)?) (sudo )?((kubectl|k|oc|docker|podman|crictl|aws) ([!-~]+ )*logs|journalctl|stern|logcli|gcloud logging)( |$)",
    r"^[$%❯] (cat|zcat|tail) ",
    // kubectl's and journalctl's remarks, and the pager's.
    r#"^(Defaulted container "[a-z0-9-]+" out of: |Found [0-9]+ pods, using pod/)"#,
    r"^(Hint: You are currently not seeing messages | +Users in (the|groups) '| +Pass -q to turn off this notice)",
    r"^lines [0-9]+-[0-9]+(/[0-9]+)?( \(END\))?$",
    // What Grafana and logcli say of the query.
    r"^([0-9/]{10} [0-9:]{8} )?(Common labels: |https?://[!-~]+/loki/api/)",
    r#"^(Line limit|Total bytes processed|Deduplication count): ["0-9]"#,
    // Stern's, as it starts and stops following a container.
    r"^[+-] ([a-z0-9.-]+ ){1,2}› [a-z0-9-]+$",
];

static EDGE: LazyLock<Option<RegexSet>> = LazyLock::new(|| RegexSet::new(AT_THE_EDGES).ok());

/// Whether the line, which is outside any record, says nothing of the program.
pub fn is_aside(line: &[u8]) -> bool {
    let line = line.trim_ascii_end();
    line.is_empty() || is_the_journals(line) || EDGE.as_ref().is_some_and(|it| it.is_match(line))
}

fn is_the_journals(line: &[u8]) -> bool {
    const OPENINGS: [&str; 5] = [
        "Logs begin at ",
        "Journal begins at ",
        "Boot ",
        "Reboot ",
        "No entries ",
    ];
    line.strip_prefix(b"-- ").is_some_and(|rest| {
        rest.trim_ascii_end().ends_with(b"--")
            && OPENINGS.iter().any(|it| rest.starts_with(it.as_bytes()))
    })
}

/// A plain log without them. In its middle, what looks like a prompt is the program's.
pub fn remove(log: &[u8]) -> Vec<u8> {
    let lines: Vec<_> = log.split_inclusive(|&byte| byte == b'\n').collect();
    let start = lines.iter().position(|line| !is_aside(line));
    let end = lines.iter().rposition(|line| !is_aside(line));
    let own = start
        .zip(end)
        .map_or(&[][..], |(start, end)| &lines[start..=end]);
    let own = own.iter().filter(|line| !is_the_journals(line));
    own.copied().collect::<Vec<_>>().concat()
}
