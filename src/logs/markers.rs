//! Words that tell how the program was faring, whatever the cause.

use std::{ops::Range, sync::LazyLock};

use super::{
    phrases::PhraseSet,
    rules::{MARKERS, MarkerRow, Scope},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    /// Something went wrong.
    Failure,
    /// The program can't go on.
    Fatal,
    /// Something went wrong, and the program says that it carries on.
    Tolerated,
    /// However grave it sounds, it concerns one client or nothing at all.
    Harmless,
    /// It will try again.
    Retrying,
    /// It tells the reader what to do, in words that may sound like progress.
    Advice,
    /// It is up, so earlier errors didn't stop it.
    Recovered,
    /// A run begins.
    Starting,
    /// It was told to stop.
    Signalled,
    /// It says that it was told to stop, but says so whenever it stops.
    FalseSignal,
    /// It is closing down, for whatever reason.
    WindingDown,
    /// A launcher or supervisor reports a death without knowing why.
    Aftermath,
    /// It sums up the errors before it, which say more.
    Summary,
    /// It looks like a bug, but is how the language fails on an error that it was handed.
    Rethrown,
    /// A controller's caches never filled.
    Starved,
    /// What failed was the tidying up after something else.
    Cleanup,
    /// What follows is a list of everything that might be wrong.
    Guesses,
    /// A frame of a backtrace that no parser knows.
    Frame,
}

static PHRASES: LazyLock<PhraseSet<&MarkerRow>> = LazyLock::new(|| {
    let phrases = |row: &'static MarkerRow| row.phrases.iter().map(move |&phrase| (phrase, row));
    PhraseSet::new(MARKERS.iter().flat_map(phrases))
});

#[derive(Clone, Copy, Debug, Default)]
pub struct Markers(u32);

impl Markers {
    /// The markers in `lower`, which must be lower case, that count in any log.
    pub fn of(lower: &str) -> Self {
        Self::default().with(lower, &Scope::default())
    }

    /// Adds the markers in `lower`, which must be lower case.
    pub fn with(self, lower: &str, scope: &Scope) -> Self {
        let meant = PHRASES.find(lower).filter(|(row, span)| {
            scope.covers(row.product)
                && !is_denied(row.marker, &lower[..span.start])
                && !is_in_a_name(row.marker, lower, span)
        });
        Self(meant.fold(self.0, |set, (row, _)| set | 1 << row.marker as u32))
    }

    pub fn has(self, marker: Marker) -> bool {
        self.0 & 1 << marker as u32 != 0
    }
}

/// `--ignored-paths` and `/data/skipped/` say nothing of how the program fares.
fn is_in_a_name(marker: Marker, lower: &str, span: &Range<usize>) -> bool {
    let (words, after) = (&lower[span.clone()], &lower[span.end..]);
    let is_joined =
        |joints: &[char]| lower[..span.start].ends_with(joints) || after.starts_with(joints);
    matches!(
        marker,
        Marker::Tolerated | Marker::Retrying | Marker::Starting
    ) && !words.contains(' ')
        && is_joined(&['-', '_', '/'])
}

/// "Timed out waiting for" is the end of the waiting, and "not connected to" is no recovery.
fn is_denied(marker: Marker, before: &str) -> bool {
    let denials: &[&str] = match marker {
        Marker::Retrying => &[
            "not ", "out ", "gave up ", "failed ", "error ", "while ", "after ",
        ],
        Marker::Recovered => &["not ", "no longer ", "never ", "stopped ", "nothing "],
        _ => &[],
    };
    let is_awaited = marker == Marker::Recovered
        && ["waiting until ", "wait until "]
            .iter()
            .any(|words| before.contains(words));
    is_awaited || denials.iter().any(|denial| before.ends_with(denial))
}
