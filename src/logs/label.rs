//! The name that a supervisor or a journal puts before each line of its child's output.

use super::{header, text::head};

const MAX_BYTES: usize = 80;

/// How many bytes of `line` come before what the child wrote.
pub fn length(line: &str) -> Option<usize> {
    let start = head(line, MAX_BYTES);
    let end = bracketed(start)
        .or_else(|| before_a_bar(start))
        .or_else(|| in_a_journal(start))?;
    let rest = line[end..].strip_prefix(' ');
    let rest = rest.or((end == line.len()).then_some(""))?;
    header::level(&line[..end])
        .is_none()
        .then_some(line.len() - rest.len())
}

fn is_name(text: &str) -> bool {
    let is_allowed = |b: u8| b.is_ascii_alphanumeric() || b"_.-".contains(&b);
    !text.is_empty() && text.bytes().all(is_allowed)
}

/// `[web]`, from s6 and concurrently.
fn bracketed(start: &str) -> Option<usize> {
    let (name, _) = start.strip_prefix('[')?.split_once(']')?;
    is_name(name).then_some(name.len() + 2)
}

/// Foreman's `07:17:28 web.1 |` and PM2's `0|web  |`.
fn before_a_bar(start: &str) -> Option<usize> {
    let (label, _) = start.split_once(" |")?;
    let (lead, name) = label.trim_end().split_once([' ', '|'])?;
    let is_lead = lead.bytes().all(|b| b.is_ascii_digit() || b == b':');
    (is_lead && is_name(name)).then_some(label.len() + 2)
}

/// `Mar 14 07:17:28 node-1 web[31]:` and Heroku's `app[web.1]:`.
fn in_a_journal(start: &str) -> Option<usize> {
    let (label, _) = start.split_once("]:")?;
    let (lead, tag) = label.rsplit_once(' ').unwrap_or(("", label));
    let (name, _) = tag.split_once('[')?;
    let is_lead = lead.is_empty() || header::clock(lead).is_some();
    (is_lead && is_name(name)).then_some(label.len() + 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_the_labels_of_supervisors_and_journals() {
        for label in [
            "[web]",
            "07:17:28 web   |",
            "0|web  |",
            "Mar 14 07:17:28 node-1 web[31]:",
        ] {
            let line = format!("{label}   at x");
            assert_eq!(length(&line), Some(label.len() + 1), "{label}");
        }
        for line in ["[error] x", "07:17:28 WARN | x", "sh: x", "key[0]:1"] {
            assert_eq!(length(line), None, "{line}");
        }
    }
}
