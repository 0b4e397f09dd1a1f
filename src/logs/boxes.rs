//! Rejoins a message that a console wrapped to fit inside a box.

use std::borrow::Cow;

use super::framing::Line;

const SIDES: [char; 3] = ['│', '║', '┃'];
/// A larger box is a table or a banner.
const MAX_LINES: usize = 12;

/// Makes one line of the text in each box.
pub fn unwrap(lines: &mut Vec<Line>) {
    let mut has_joined = false;
    let mut at = 0;
    while let Some(top) = lines.get(at) {
        let below = &lines[at + 1..];
        at += 1;
        let Some((count, text)) = drawn(&top.text, below).or_else(|| symfonys(&top.text, below))
        else {
            continue;
        };
        lines[at..at + count]
            .iter_mut()
            .for_each(|line| line.text = Cow::Borrowed(""));
        lines[at].text = text.into();
        (at, has_joined) = (at + count, true);
    }
    if has_joined {
        lines.retain(|line| !line.text.is_empty());
    }
}

/// A box of line-drawing characters, whose title may be a level: `╭─ Error ─╮`.
fn drawn(top: &str, below: &[Line]) -> Option<(usize, String)> {
    let title = top.trim_ascii_start().strip_prefix(['╭', '┌', '╔', '┏'])?;
    let title = title.trim_matches(|c: char| !c.is_alphanumeric());
    let inside = below.iter().map_while(|line| {
        let text = line.text.trim_ascii().strip_prefix(SIDES)?;
        Some(text.trim_end_matches(SIDES).trim_ascii()).filter(|text| !text.contains(SIDES))
    });
    let parts: Vec<&str> = inside.take(MAX_LINES + 1).collect();
    // A traceback shows source code, and a help text what might be wrong.
    let is_message = title.is_empty() || title.to_ascii_lowercase().ends_with("error");
    let text = parts.join(" ");
    (is_message && (1..=MAX_LINES).contains(&parts.len())).then(|| match title {
        "" => (parts.len(), text),
        _ => (parts.len(), format!("{title}: {text}")),
    })
}

/// Symfony's console cuts at the terminal's width, even inside a word.
fn symfonys(top: &str, below: &[Line]) -> Option<(usize, String)> {
    const NARROWEST: usize = 70;
    if !(top.starts_with("In ") && top.contains(".php line ")) {
        return None;
    }
    let inside = below.iter().map_while(|line| line.text.strip_prefix("  "));
    let parts: Vec<&str> = inside.take(MAX_LINES).collect();
    let width = parts.iter().map(|part| part.len()).max()?;
    let pad = |part: &&str| format!("{part}{}", if part.len() < width { " " } else { "" });
    let text: String = parts.iter().map(pad).collect();
    (parts.len() > 1 && width >= NARROWEST).then(|| (parts.len(), format!("  {}", text.trim_end())))
}
