//! Reads the scheduler's message: `0/5 nodes are available: 2 Insufficient cpu, 3 node(s) had …`.

pub use super::obstacle::Obstacle;
use super::obstacle::WORDINGS;
use crate::{
    diagnose::pending::words::{between, has_any},
    model::Taint,
};

/// What introduces the list of causes.
const OPENINGS: &[&str] = &[
    "following predicates",
    "of the predicates",
    "nodes are available",
    "nodes are unavailable",
    "fit failure summary on nodes",
];

/// What follows it: why preemption won't help, which has counts of its own.
const CLOSINGS: &[&str] = &[
    "no new claims to deallocate",
    "still not schedulable",
    "preemption:",
];

const USUAL_CONTROL_PLANE_NODES: usize = 3;

#[derive(Debug, PartialEq)]
pub struct Clause<'a> {
    pub obstacle: Obstacle,
    pub nodes: Option<usize>,
    pub text: &'a str,
}

#[derive(Debug)]
pub struct Verdict<'a> {
    /// The message without its remarks on preemption.
    pub message: &'a str,
    pub nodes: Option<usize>,
    pub clauses: Vec<Clause<'a>>,
}

impl<'a> Verdict<'a> {
    pub fn parse(message: &'a str) -> Self {
        let end = CLOSINGS
            .iter()
            .filter_map(|closing| message.find(closing))
            .min();
        let message = message[..end.filter(|end| *end > 0).unwrap_or(message.len())].trim();
        let nodes = between(message, "/", " nodes are").and_then(|total| total.parse().ok());
        let list = OPENINGS
            .iter()
            .find_map(|opening| message.split_once(opening));
        let clauses = match list {
            Some((_, list)) if nodes != Some(0) => split(list).map(Clause::parse).collect(),
            _ => vec![Clause::parse(message)],
        };
        Self {
            message,
            nodes,
            clauses,
        }
    }

    pub fn of(&self, obstacle: Obstacle) -> impl Iterator<Item = &Clause<'a>> {
        self.clauses
            .iter()
            .filter(move |clause| clause.obstacle == obstacle)
    }

    pub fn has(&self, obstacle: Obstacle) -> bool {
        self.of(obstacle).next().is_some()
    }

    /// What blocks the nodes that the pod was meant for, as far as the message alone tells.
    pub fn obstacle(&self) -> Obstacle {
        // Old schedulers list every failure of a node, and then one can cover all nodes.
        let covers_all =
            |clause: &&Clause<'_>| clause.nodes.is_some() && clause.nodes == self.nodes;
        let universal = self
            .clauses
            .iter()
            .filter(covers_all)
            .map(|clause| clause.obstacle)
            .min();
        let telling = (self.clauses.iter())
            .filter(|clause| clause.is_telling() && !self.is_outweighed_by_cordons(clause));
        let furthest = telling.map(|clause| clause.obstacle).max();
        let first = self.clauses.first().map(|clause| clause.obstacle);
        universal.or(furthest).or(first).unwrap_or(Obstacle::Other)
    }

    /// From 1.34 the message doesn't name a taint. A few nodes with one are most often the control
    /// plane, and are the usual state of a cluster, which a cordon is not.
    fn is_outweighed_by_cordons(&self, clause: &Clause<'_>) -> bool {
        let cordoned = self.of(Obstacle::Cordon).map(|it| it.nodes.unwrap_or(1));
        clause.has_unnamed_taint()
            && (cordoned.max()).is_some_and(|cordoned| {
                clause.nodes.unwrap_or(1) <= cordoned.max(USUAL_CONTROL_PLANE_NODES)
            })
    }
}

impl<'a> Clause<'a> {
    /// `3 Insufficient cpu`, or the older `Insufficient cpu (3)`.
    fn parse(text: &'a str) -> Self {
        let text = text.trim_matches([' ', ':', '.', '\n']);
        let leading = text.split_once(' ');
        let trailing = text
            .strip_suffix(')')
            .and_then(|text| text.rsplit_once(" ("));
        let counted = [leading, trailing.map(|(text, count)| (count, text))]
            .into_iter()
            .flatten()
            .find_map(|(count, text)| Some((Some(count.parse().ok()?), text)));
        let (nodes, text) = counted.unwrap_or((None, text));
        // A taint, a resource or a claim can be called anything.
        let wording = match text.split_once("Insufficient ") {
            Some(_) => "insufficient".to_owned(),
            None if text.contains("{node.kubernetes.io/unschedulable") => {
                "were unschedulable".to_owned()
            }
            None => {
                let unquoted = text
                    .split('{')
                    .next()
                    .unwrap_or_default()
                    .split('"')
                    .step_by(2);
                unquoted.collect::<Vec<_>>().join("\"\"").to_lowercase()
            }
        };
        let known = WORDINGS
            .iter()
            .find(|(_, phrases)| has_any(&wording, phrases));
        Self {
            obstacle: known.map_or(Obstacle::Other, |(obstacle, _)| *obstacle),
            nodes,
            text,
        }
    }

    /// Whether it is about nodes that the pod may have been meant for.
    fn is_telling(&self) -> bool {
        match self.obstacle {
            Obstacle::Taint => !self.taint().is_some_and(|(key, _)| is_reserving(key)),
            // A DaemonSet's pod is tried on its own node only; the others get this remark.
            Obstacle::NodeAffinity => !self.text.contains("satisfy plugin(s)"),
            Obstacle::Other => {
                self.nodes.is_some() && !self.text.contains("filtered out by the prefilter")
            }
            _ => true,
        }
    }

    pub fn has_unnamed_taint(&self) -> bool {
        self.obstacle == Obstacle::Taint && self.taint().is_none()
    }

    /// The key and value in `had untolerated taint {key: value}`.
    pub fn taint(&self) -> Option<(&'a str, &'a str)> {
        let taint = between(self.text, "{", "}")?;
        let (key, value) = taint.split_once(':').unwrap_or((taint, ""));
        Some((key.trim(), value.trim()))
    }

    /// The resource in `Insufficient cpu`.
    pub fn resource(&self) -> Option<&'a str> {
        if has_any(self.text, &["Too many pods", "pod number exceeded"]) {
            return Some("pods");
        }
        let name = self
            .text
            .split_once("Insufficient ")?
            .1
            .split([' ', ','])
            .next()?;
        Some(name.trim_end_matches('.'))
    }
}

/// Whether the taint marks nodes that ordinary pods are never meant for.
pub fn is_reserving(taint_key: &str) -> bool {
    Taint::marks_control_plane(taint_key)
        || ["CriticalAddonsOnly", "eks.amazonaws.com/compute-type"].contains(&taint_key)
}

/// Splits at the commas between causes; there is also one within `{…}, that the pod didn't tolerate`.
fn split(list: &str) -> impl Iterator<Item = &str> {
    let commas = list.match_indices(',').map(|(at, _)| at);
    let ends = commas.filter(|at| {
        let rest = &list[at + 1..];
        rest.starts_with([' ', '\n']) && !rest.trim_start().starts_with("that ")
    });
    let mut start = 0;
    ends.chain([list.len()]).map(move |end| {
        let clause = &list[start..end];
        start = end + 1;
        clause
    })
}
