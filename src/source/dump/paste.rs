//! The one place that guesses: what a ticket, a terminal or a CI log has put around the data.

use std::{str::FromStr, sync::LazyLock};

use regex::bytes::Regex;

use super::LogKey;

#[expect(clippy::expect_used, reason = "the patterns are constants")]
pub fn pattern<R: FromStr<Err = regex::Error>>(text: &str) -> R {
    text.parse().expect("a built-in pattern is valid")
}

/// As CI systems stamp each line. `gh run view --log` adds the job and step, GitLab the stream.
static STAMP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?-u)^(?:[^\t]+\t[^\t]+\t)?\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?(?: \d\d[OE])? ?",
    )
});
static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:(?:\S.*)?[$#%>❯➜+~)] +|[$#])?(?:sudo )?(?:kubectl|oc|k) ((?:\S+ +)*?(?:get|describe|logs) .*)",
    )
});
static KEY: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)^(?:- )?[a-z][\w-]*:(?:\s|$)"));
/// What kubectl and shells write to standard error.
static REMARK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:(?:error|[Ww]arning|note|bash|zsh|sh): |Error from server|No resources found)")
});

/// What stands before every line of one pasted document.
#[derive(Clone, Copy, Default)]
pub struct Margin {
    has_stamp: bool,
    /// Of `>`, as in a quoted mail.
    quotes: usize,
    pub indent: usize,
}

impl Margin {
    /// Judged by the document's first line.
    pub fn of(line: &[u8]) -> Self {
        let widest = Self {
            has_stamp: true,
            quotes: usize::MAX,
            indent: usize::MAX,
        };
        widest.within(line).0
    }

    /// How many of the line's bytes are margin.
    pub fn width(self, line: &[u8]) -> usize {
        self.within(line).1
    }

    fn within(self, line: &[u8]) -> (Self, usize) {
        let stamp = self.has_stamp.then(|| STAMP.find(line)).flatten();
        let mut rest = &line[stamp.map_or(0, |it| it.end())..];
        let mut found = Self {
            has_stamp: stamp.is_some(),
            ..Self::default()
        };
        while let (true, [b'>', b' ', more @ ..] | [b'>', more @ ..]) =
            (found.quotes < self.quotes, rest)
        {
            (rest, found.quotes) = (more, found.quotes + 1);
        }
        while let (true, [b' ' | b'\t', more @ ..]) = (found.indent < self.indent, rest) {
            (rest, found.indent) = (more, found.indent + 1);
        }
        (found, line.len() - rest.len())
    }
}

/// What a line is, if it is not in the middle of something else.
#[derive(PartialEq)]
pub enum Line {
    /// Or a comment.
    Blank,
    /// `---` or `...`
    Marker,
    Fence,
    /// A call of kubectl, with its arguments.
    Command(Vec<String>),
    /// A prompt, or a warning beside the output.
    Remark,
    Json,
    Yaml,
    /// Can only be the middle of JSON or YAML.
    Inner,
    /// The first line of what `kubectl describe` prints.
    Description,
    /// The first line of a log in `cluster-info dump`.
    Log(LogKey),
    Text,
}

impl Line {
    pub fn of(line: &[u8]) -> Self {
        // A whole dump can be one line.
        let line = line.get(..1024).unwrap_or(line).trim_ascii_end();
        if let Some(arguments) = COMMAND.captures(line).and_then(|it| it.get(1)) {
            let arguments = String::from_utf8_lossy(arguments.as_bytes());
            return Self::Command(arguments.split_whitespace().map(str::to_owned).collect());
        }
        match line {
            [] | [b'#', ..] => Self::Blank,
            [b'-', b'-', b'-', rest @ ..] | [b'.', b'.', b'.', rest @ ..]
                if matches!(rest.trim_ascii(), [] | [b'#', ..]) =>
            {
                Self::Marker
            }
            [b'`', b'`', b'`', ..] | [b'~', b'~', b'~', ..] => Self::Fence,
            [b'{', ..] => Self::Json,
            [b'[', rest @ ..] if matches!(rest.trim_ascii(), [] | [b'{' | b']', ..]) => Self::Json,
            [b'N', b'a', b'm', b'e', b':', _, ..] => Self::Description,
            _ if REMARK.is_match(line) => Self::Remark,
            _ if KEY.is_match(line) => Self::Yaml,
            [b' ' | b'\t' | b'"' | b'}' | b']' | b',', ..] | [b'-'] | [b'-', b' ', ..] => {
                Self::Inner
            }
            _ if has_prompt(line) => Self::Remark,
            _ => log_start(line).map_or(Self::Text, Self::Log),
        }
    }
}

fn has_prompt(line: &[u8]) -> bool {
    let line = String::from_utf8_lossy(line);
    let mut words = line.split(' ');
    !line.contains(": ")
        && (line.starts_with("PS ") || words.any(|word| word.ends_with(['$', '%', '#', '❯'])))
}

/// `==== START logs for container NAME of pod NAMESPACE/POD ====`
pub fn log_start(line: &[u8]) -> Option<LogKey> {
    let rest = str::from_utf8(line.strip_prefix(b"==== START logs for container ")?).ok()?;
    let (container, pod) = rest.split_once(" of pod ")?;
    let (namespace, pod) = pod.split(' ').next()?.split_once('/')?;
    Some([namespace, pod, container].map(str::to_owned))
}

/// Whether the line is a shell's or a Markdown fence, pasted along with a file.
pub fn is_prompt(line: &[u8]) -> bool {
    matches!(
        Line::of(line),
        Line::Fence | Line::Command(_) | Line::Remark
    )
}
