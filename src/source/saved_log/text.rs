//! Records as lines of text, each after a prefix with its time or its source.

use std::borrow::Cow;

use jiff::Timestamp;

use super::{
    asides, fields,
    input::{Input, MAX_RECORD_BYTES},
    records::{Order, Record, Records, Stop},
    time,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// `MILLISECONDS⇥TIME⇥TEXT` (Grafana, public/app/features/inspector/utils/download.ts).
    Grafana,
    /// `TIME⇥TEXT`, which the same file had earlier. Loggers write that too, but not its header.
    OlderGrafana,
    /// `TIME {LABELS} TEXT`, with the labels padded to one width (Loki, pkg/logcli/output/default.go).
    Logcli { width: usize },
    /// `[pod/POD/CONTAINER] TEXT`
    Kubectl,
    /// `SERVICE-1  | TEXT`
    Compose,
    /// `[NAMESPACE] POD CONTAINER TEXT` (stern, cmd/cmd.go). It announces each on standard error.
    Stern { names: usize, is_announced: bool },
    /// Any lines that all start with a time, and run backwards.
    Reversed,
}

impl Layout {
    /// Those that a file which starts so may have, the surest first.
    pub fn candidates(head: &[u8]) -> impl Iterator<Item = Self> {
        const SAMPLE_LINES: usize = 200;
        let lines = head.split(|&byte| byte == b'\n').take(SAMPLE_LINES);
        let lines = Vec::from_iter(lines.map(|it| plain(String::from_utf8_lossy(it))));
        let first_row = lines.iter().position(|it| time::leading(it).is_some());
        let has_header = first_row
            .is_some_and(|at| at >= 2 && lines[at - 2..at].iter().all(|it| it.trim().is_empty()));
        let labels = lines
            .iter()
            .filter_map(|it| split_labels(it.split_once(' ')?.1));
        let width = labels.map(|(labels, _)| labels.len()).max();
        let announcement = lines
            .iter()
            .find(|it| it.contains(" › ") && asides::is_aside(it.as_bytes()));
        let announced = announcement.map(|it| it.matches(' ').count() - 1);
        let stern = |names| {
            let is_announced = announced.is_some();
            (announced.unwrap_or(names) == names).then_some(Self::Stern {
                names,
                is_announced,
            })
        };
        [
            Some(Self::Grafana),
            has_header.then_some(Self::OlderGrafana),
            width.map(|width| Self::Logcli { width }),
            Some(Self::Kubectl),
            Some(Self::Compose),
            stern(3),
            stern(2),
            Some(Self::Reversed),
        ]
        .into_iter()
        .flatten()
    }

    pub fn read(self, input: Input, records: &mut Records) -> Result<(), Stop> {
        let outcome = self.read_lines(input, records);
        // Hundreds of `job-17 started` are no pods, and no reason to refuse a log.
        let is_doubtful = !self.is_unmistakable() && records.has_too_many_sources();
        if is_doubtful && !self.is_needed(records) {
            Err(Stop::NoExport)
        } else {
            outcome
        }
    }

    fn read_lines(self, mut input: Input, records: &mut Records) -> Result<(), Stop> {
        let mut last: Option<Record> = None;
        while let Some(line) = input.line()? {
            let line = plain(line);
            if let Some(record) = self.record(&line) {
                last.replace(record).map_or(Ok(()), |it| records.add(it))?;
            } else if let Some(last) = last.as_mut().filter(|_| self.is_continued_by(&line)) {
                last.text.extend(["\n", &line]);
                if last.text.len() > MAX_RECORD_BYTES {
                    return Err(Stop::NoExport);
                }
            } else {
                records.add_stray(&line)?;
                if !self.is_unmistakable() && records.has_strays() {
                    return Err(Stop::NoExport);
                }
            }
            if self == Self::Reversed && records.steps.0 > 0 {
                return Err(Stop::NoExport);
            }
        }
        last.map_or(Ok(()), |it| records.add(it))
    }

    /// Whether the file is better read so than as a plain log, whose prefixes the log engine removes.
    pub fn is_needed(self, records: &Records) -> bool {
        // One step back can be two streams that raced.
        const FEWEST_STEPS: usize = 2;
        let repeats = |(name, count): (&str, usize)| count > 1 || name.split('/').any(has_hashes);
        match self {
            Self::Kubectl | Self::Compose => records.counts().count() > 1 || records.is_filtered(),
            Self::Stern { is_announced, .. } => is_announced || records.counts().all(repeats),
            Self::Reversed => records.steps.0 == 0 && records.steps.1 >= FEWEST_STEPS,
            Self::Grafana | Self::OlderGrafana | Self::Logcli { .. } => true,
        }
    }

    /// A program could start its lines as the others do, so every line must fit those.
    fn is_unmistakable(self) -> bool {
        match self {
            Self::Grafana | Self::OlderGrafana | Self::Logcli { .. } | Self::Kubectl => true,
            Self::Stern { is_announced, .. } => is_announced,
            Self::Compose | Self::Reversed => false,
        }
    }

    /// Loki can hold a whole trace as one record, of which only the first line gets a prefix.
    fn is_continued_by(self, line: &str) -> bool {
        matches!(
            self,
            Self::Grafana | Self::OlderGrafana | Self::Logcli { .. }
        ) && time::leading(line).is_none()
            && !asides::is_aside(line.as_bytes())
    }

    fn record(self, line: &str) -> Option<Record> {
        let from_loki = |time: Timestamp, source, text: &str| {
            fields::unwrapped(Record {
                text: text.to_owned(),
                time: Some(time),
                source,
                is_partial: false,
                usual_order: Order::NewestFirst,
            })
        };
        let from = |source: &str, text: &str| Record {
            text: text.to_owned(),
            source: source.replace(' ', "/"),
            ..Record::default()
        };
        Some(match self {
            Self::Grafana => {
                let (milliseconds, rest) = line.split_once('\t')?;
                let (date, text) = rest.split_once('\t').unwrap_or((rest, ""));
                time::parse(milliseconds).filter(|_| milliseconds.len() == 13)?;
                from_loki(time::parse(date)?, String::new(), text)
            }
            Self::OlderGrafana => {
                let (date, text) = line.split_once('\t')?;
                let time = time::parse(date).filter(|_| date.contains(' '))?;
                from_loki(time, String::new(), text)
            }
            Self::Logcli { width } => {
                let (date, rest) = line.split_once(' ')?;
                let (labels, rest) = split_labels(rest)?;
                let spaces = rest.bytes().take_while(|&byte| byte == b' ').count();
                let padding = spaces.min(width.saturating_sub(labels.len()) + 1);
                from_loki(time::parse(date)?, source_in(labels), &rest[padding..])
            }
            Self::Kubectl => {
                let (source, text) = line.strip_prefix("[pod/")?.split_once(']')?;
                from(source, text.strip_prefix(' ').unwrap_or(text))
            }
            Self::Compose => {
                let (name, text) = line.split_once("  |")?;
                let (service, replica) = name.trim_end().rsplit_once(['-', '_'])?;
                (is_name(&service.replace('_', "-")) && is_number(replica)).then_some(())?;
                from(name.trim_end(), text.strip_prefix(' ').unwrap_or(text))
            }
            Self::Stern {
                names,
                is_announced,
            } => {
                let end = line.match_indices(' ').nth(names - 1);
                let (source, text) =
                    end.map_or((line, ""), |(at, _)| (&line[..at], &line[at + 1..]));
                let words = Vec::from_iter(source.split(' '));
                let [.., pod, container] = words[..] else {
                    return None;
                };
                let is_level =
                    ["debug", "info", "warn", "warning", "error", "fatal"].contains(&container);
                let are_names = words.len() == names && words.iter().all(|it| is_name(it));
                (are_names && (is_announced || (is_generated(pod) && !is_level))).then_some(())?;
                from(source, text)
            }
            Self::Reversed => Record {
                time: Some(time::leading(line)?),
                ..from("", line)
            },
        })
    }
}

fn plain(line: Cow<'_, str>) -> Cow<'_, str> {
    match line.contains('\u{1b}') {
        true => anstream::adapter::strip_str(&line).to_string().into(),
        false => line,
    }
}

/// Splits after `{app="web", pod="web-0"}`.
fn split_labels(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_prefix('{')?;
    if inner.starts_with('}') {
        return text.split_at_checked(2);
    }
    let (name, _) = inner.split_once("=\"")?;
    let is_label = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let ends = text.match_indices("\"}").map(|(at, end)| at + end.len());
    let mut ends = ends.filter(|&end| is_label && !text[..end].ends_with("\\\"}"));
    text.split_at_checked(ends.next()?)
}

fn source_in(labels: &str) -> String {
    let pairs = labels
        .trim_matches(['{', '}'])
        .split(',')
        .filter_map(|pair| {
            let (name, value) = pair.split_once('=')?;
            Some((fields::column(name)?.to_owned(), value.into()))
        });
    fields::source(&pairs.collect())
}

fn is_name(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-.".contains(c);
    text.starts_with(|c: char| c.is_ascii_lowercase()) && text.chars().all(is_allowed)
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether a controller could have given a pod this name. Its suffixes have no vowels.
fn is_generated(pod: &str) -> bool {
    pod.rsplit_once('-').is_some_and(|(_, suffix)| {
        is_number(suffix)
            || has_hashes(pod)
            || (suffix.len() == 5 && !suffix.contains(['a', 'e', 'i', 'o', 'u']))
    })
}

/// As the name of a Deployment's pod has, and no word that a program starts a line with.
fn has_hashes(pod: &str) -> bool {
    matches!(pod.rsplitn(3, '-').collect::<Vec<_>>()[..], [suffix, template, _]
        if suffix.len() == 5 && template.len() >= 5 && template.contains(|c: char| c.is_ascii_digit()))
}
