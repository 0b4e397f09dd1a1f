//! Fits the text on one screen, by saying less about the lesser causes.

use std::{
    env,
    io::{self, IsTerminal},
};

use super::{
    cause::causes,
    text::{Depth, Page, all_is_well},
};
use crate::query::Answer;

/// Taken for the screen's height where the output is not a terminal.
const USUAL_ROWS: usize = 60;
/// The command, the next prompt, and the hint with the blank line above it.
const OTHER_ROWS: usize = 4;

const HINT: &str = "Name a pod or workload for its evidence and advice; -o yaml has everything.";

pub struct Screen {
    /// `None` for a pipe or a file.
    rows: Option<usize>,
    has_colour: bool,
}

impl Screen {
    pub fn of_stdout() -> Self {
        let size = terminal_size::terminal_size_of(io::stdout());
        Self {
            rows: size.map(|(_, height)| height.0.into()),
            has_colour: io::stdout().is_terminal()
                && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
                && env::var_os("TERM").is_none_or(|terminal| terminal != "dumb"),
        }
    }
}

pub fn render(answer: &Answer, screen: &Screen) -> String {
    let (causes, overview) = (causes(answer), &answer.overview);
    let block = |position: usize, depth| {
        let mut page = Page::new(screen.has_colour);
        page.cause(&causes[position], depth, overview);
        page.lines
    };
    let mut gaps = Page::new(screen.has_colour);
    for note in &answer.notes {
        gaps.paragraph("Note: ", note);
    }
    gaps.recovered(answer.recovered);
    gaps.gaps(&answer.incomplete);
    let room = match screen.rows.unwrap_or(USUAL_ROWS) {
        _ if overview.is_named => usize::MAX,
        rows => rows.saturating_sub(OTHER_ROWS + gaps.lines.len()),
    };
    let depths = depths(causes.len(), room, |position, depth| {
        block(position, depth).len()
    });

    let mut page = Page::new(screen.has_colour);
    if causes.is_empty() {
        page.paragraph("", &all_is_well(overview));
        page.checked(overview);
    }
    for (position, depth) in depths.iter().enumerate() {
        // On a terminal the worst must not scroll away. A pipe gets every cause.
        let left = causes.len() - position;
        if screen.rows.is_some() && position > 0 && left > 1 && page.lines.len() + 1 >= room {
            page.paragraph(
                "",
                &format!("and {left} more causes; pipe this to less to see them"),
            );
            break;
        }
        page.lines.extend(block(position, *depth));
    }
    if depths.last() == Some(&Depth::Line) {
        page.lines.push(String::new());
    }
    if depths.last().is_some_and(|depth| *depth < Depth::Full) {
        page.paragraph("", HINT);
    }
    page.lines.extend(gaps.lines);
    page.lines.join("\n")
}

/// The worst cause is told in full. Every other gets its summary before any gets more.
fn depths(causes: usize, room: usize, height: impl Fn(usize, Depth) -> usize) -> Vec<Depth> {
    let least = |position| {
        if position == 0 {
            Depth::Full
        } else {
            Depth::Line
        }
    };
    let mut depths: Vec<_> = (0..causes).map(least).collect();
    let mut used: usize = (0..causes)
        .map(|position| height(position, least(position)))
        .sum();
    for wanted in [Depth::Summary, Depth::Full] {
        for (position, depth) in depths.iter_mut().enumerate().skip(1) {
            used += height(position, wanted) - height(position, *depth);
            if used > room {
                return depths;
            }
            *depth = wanted;
        }
    }
    depths
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        api::{EvidenceLevel, Finding, Reason, Workload},
        cache::ObjectKey,
        findings::ObjectFindings,
        query::Question,
    };

    /// So many unrelated faults.
    fn answer(faults: usize) -> Answer {
        let mut answer = Answer::default();
        answer.incomplete.push("nodes".to_owned());
        for number in 0..faults {
            let (name, advice) = (format!("api-{number}"), "Make room. ".repeat(20));
            let finding = Finding::new(
                Reason::DiskFull,
                "It is full".into(),
                &advice,
                format!("{number:016}"),
            );
            let pod = ObjectFindings {
                workload: Workload::new("Pod", &name),
                labels: Default::default(),
                findings: vec![finding],
            };
            answer
                .findings
                .set(&ObjectKey::new("Pod", "shop", &name), pod);
        }
        let question = Question {
            namespace: None,
            targets: Vec::new(),
            pods: None,
            evidence: EvidenceLevel::Reports,
            selector: Default::default(),
            policy: None,
        };
        answer.add_roots(&Default::default(), &question);
        answer
    }

    fn on(rows: Option<usize>) -> Screen {
        Screen {
            rows,
            has_colour: false,
        }
    }

    #[test]
    fn any_number_of_causes_fits_a_terminal_with_the_worst_in_full() {
        for faults in 1..40 {
            let text = render(&answer(faults), &on(Some(24)));
            assert!(
                text.lines().count() <= 22 && text.contains("Advice:"),
                "{text}"
            );
            let named = text.matches("Pod/api-").count();
            let more = format!("and {} more causes", faults - named);
            assert!(named == faults || text.contains(&more), "{text}");
        }
    }

    #[test]
    fn a_pipe_gets_every_cause_and_a_named_workload_every_word() {
        let mut answer = answer(100);
        let text = render(&answer, &on(None));
        assert_eq!(text.matches("Pod/api-").count(), 100);
        answer.overview.is_named = true;
        let text = render(&answer, &on(Some(24)));
        assert_eq!(text.matches("Advice:").count(), 100);
    }
}
