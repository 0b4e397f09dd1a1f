//! Sets aside the errors that the program got past.

use crate::{
    api::{Frame, Reason},
    logs::{
        Context,
        cues::Cue,
        entry::Entry,
        event::{Event, Severity},
        signatures::Rank,
    },
};

// Ordinary output after an error shows that the program carried on. A line that no logger wrote
// weighs less, as it may be more of the error's own text.
pub const RECORD_WEIGHT: u32 = 3;
const BARE_WEIGHT: u32 = 1;
/// An error followed by more than this was survived.
pub const ERROR_REACH: u32 = 6 * RECORD_WEIGHT;
/// A fatal error is given longer: other threads log while the process closes down.
const FATAL_REACH: u32 = 30 * RECORD_WEIGHT;
/// An error this near to a death that names no cause explains it.
pub const EXPLAINING_REACH: u32 = 3 * RECORD_WEIGHT;
/// An error was survived if the program still logged ordinary records this many seconds later.
pub const SURVIVAL_SECONDS: u32 = 60;
/// A signal that the program outlived by this long was a child's: no grace period is so long.
const LONGEST_GRACE_SECONDS: u32 = 3600;
/// Behind this many errors that name a cause, only a crash is worth reading.
const MAX_NAMED: usize = 40;

/// An error that the log doesn't show the program getting past.
#[derive(Debug)]
pub struct Suspect<'a> {
    pub event: Event<'a>,
    /// Where it starts in the log.
    pub line: usize,
    /// The weight of the ordinary output after it.
    pub sequel: u32,
    /// Whether the program was told to stop afterwards, while it was still alive.
    pub precedes_stop: bool,
    /// Whether a death is reported afterwards.
    pub precedes_death: bool,
}

/// What is known of the log after the event in hand.
#[derive(Default)]
struct Sequel {
    weight: u32,
    last_routine_clock: Option<u32>,
    /// The time of the last record that reports no error, even one about closing down.
    last_calm_clock: Option<u32>,
    has_recovered: bool,
    has_restarted: bool,
    has_stop: bool,
    stop_clock: Option<u32>,
    has_death: bool,
    exited_with_error: bool,
    has_error: bool,
    /// How many entries speak of closing down, and whether the very next one does.
    closings: u32,
    is_closing: bool,
    /// The weight after a report that the informers' caches never filled.
    starved_at: Option<u32>,
}

impl Sequel {
    fn outlives(&self, event: &Event) -> bool {
        match event.severity {
            Severity::Routine => true,
            Severity::Crash => false,
            Severity::Fatal => {
                self.weight > FATAL_REACH
                    || (self.has_recovered && !self.has_restarted && self.weight > EXPLAINING_REACH)
            }
            _ => {
                self.weight > ERROR_REACH
                    || self.has_recovered
                    || self.seconds_since(event) > Some(SURVIVAL_SECONDS)
                    || self.outlasts_the_warning(event)
                    || self.starts_without(event)
                    || self.shows_a_start_despite(event)
            }
        }
    }

    fn seconds_since(&self, event: &Event) -> Option<u32> {
        Some(self.last_routine_clock?.saturating_sub(event.clock?))
    }

    /// Closing down may take minutes after an error, but a warning that old didn't set it off.
    fn outlasts_the_warning(&self, event: &Event) -> bool {
        let clocks = event.clock.zip(self.last_calm_clock);
        event.severity == Severity::Warning
            && !self.has_error
            && clocks.is_some_and(|(then, last)| last > then + SURVIVAL_SECONDS)
    }

    /// Some programs stop after an exception by sending themselves a signal.
    fn signals_itself_after(&self, event: &Event) -> bool {
        !event.frames.is_empty()
            && self.weight == 0
            && event.clock.is_some()
            && event.clock == self.stop_clock
    }

    /// The program went on, with no more errors, though it lacked something.
    fn starts_without(&self, event: &Event) -> bool {
        use Reason::*;
        let records = if self.has_restarted { 2 } else { 3 };
        matches!(
            event.reason(),
            Some(
                FileNotFound | PermissionDenied | InvalidConfig | MissingLibrary | CommandNotFound
            )
        ) && event.exception.is_none()
            && self.weight >= records * RECORD_WEIGHT
            && self.closings == 0
            && !(self.has_error || self.has_death)
    }

    /// A large program has much to say as it closes down, and not all of it sounds like closing.
    fn closes_down_after(&self, event: &Event) -> bool {
        const FEWEST_CLOSINGS: u32 = 2;
        const CLOSING_SECONDS: u32 = 2;
        event.severity >= Severity::Error
            && self.is_closing
            && self.closings >= FEWEST_CLOSINGS
            && self
                .seconds_since(event)
                .is_none_or(|it| it <= CLOSING_SECONDS)
            && !(self.has_recovered || self.has_restarted)
    }

    /// The commands of an entrypoint script complain, and it starts the program all the same.
    fn shows_a_start_despite(&self, event: &Event) -> bool {
        let is_bare_complaint =
            (!event.is_record || event.is_a_tools()) && event.exception.is_none();
        let has_gone_on =
            self.last_routine_clock.is_some() || (self.weight >= RECORD_WEIGHT && !self.has_error);
        let has_logged = has_gone_on && event.is_a_tools();
        // Standard output and standard error reach the log by two pipes, so a few lines that were
        // printed before the last words can land after them.
        let may_be_reordered = self.exited_with_error && self.weight < 2 * RECORD_WEIGHT;
        is_bare_complaint
            && (self.has_restarted || has_logged)
            && !self.has_death
            && !may_be_reordered
    }

    /// `None` if the program got past `event`.
    fn weight_after(&self, event: &Event) -> Option<u32> {
        if self.closes_down_after(event) {
            return Some(self.weight.min(EXPLAINING_REACH));
        }
        // A controller waits minutes for its caches, so what kept them empty counts as just before.
        let starves = matches!(
            event.reason(),
            Some(Reason::RbacDenied | Reason::ApiNotServed)
        );
        let starved_at = self
            .starved_at
            .filter(|_| starves && event.severity > Severity::Routine);
        starved_at.or_else(|| (!self.outlives(event)).then_some(self.weight))
    }

    fn add(&mut self, event: &Event) {
        let has = |cue| event.cues.has(cue);
        self.has_death |= event.severity >= Severity::Uncaught || has(Cue::Aftermath);
        if has(Cue::Starved) && event.severity >= Severity::Error && !self.outlives(event) {
            self.starved_at.get_or_insert(self.weight);
        }
        self.has_error |= event.severity >= Severity::Error;
        if event.severity == Severity::Routine {
            self.last_calm_clock = self.last_calm_clock.or(event.clock);
        }
        self.is_closing = has(Cue::WindingDown);
        self.closings += u32::from(self.is_closing);
        let is_advice = has(Cue::Advice) && !event.is_record;
        if has(Cue::WindingDown) || has(Cue::Aftermath) || is_advice || event.messages.is_empty() {
            return;
        }
        if event.severity == Severity::Routine && !has(Cue::Retrying) && !has(Cue::Frame) {
            self.weight += if event.is_record {
                RECORD_WEIGHT
            } else {
                BARE_WEIGHT
            };
            self.last_routine_clock = self.last_routine_clock.or(event.clock);
            self.has_recovered |= has(Cue::Recovered) && !has(Cue::Failure);
            self.has_restarted |= has(Cue::Starting);
        }
    }
}

/// The errors that may have ended the process, newest first.
pub fn suspects<'a>(lines: &[&'a str], entries: &[Entry], context: &Context) -> Vec<Suspect<'a>> {
    let mut suspects = Vec::new();
    let mut sequel = Sequel {
        exited_with_error: context
            .exit_code
            .is_some_and(|code| (1..128).contains(&code)),
        ..Sequel::default()
    };
    let mut named = 0;
    for entry in entries.iter().rev() {
        if (sequel.weight > FATAL_REACH || named >= MAX_NAMED) && !entry.is_crash() {
            continue;
        }
        let event = Event::read_with(context.rules, lines, entry);
        let is_signalled = event.cues.has(Cue::Signalled) && !event.cues.has(Cue::FalseSignal);
        let is_outlived =
            sequel.has_restarted || sequel.seconds_since(&event) > Some(LONGEST_GRACE_SECONDS);
        if is_signalled && !is_outlived && event.rank().is_none() && event.rule.is_none() {
            // Whatever broke while the program was closing down didn't make it close down.
            suspects.clear();
            named = 0;
            (sequel.has_stop, sequel.has_death, sequel.starved_at) = (true, false, None);
            sequel.stop_clock = event.clock;
            continue;
        }
        let (weight, precedes_stop, precedes_death) = (
            sequel.weight_after(&event),
            sequel.has_stop && !sequel.has_death && !sequel.signals_itself_after(&event),
            sequel.has_death,
        );
        sequel.add(&event);
        let is_echo = event.cues.has(Cue::Aftermath)
            && event.rank() <= Some(Rank::Guess)
            && event.rule.is_none()
            && event.severity < Severity::Crash;
        if let Some(weight) = weight.filter(|_| !is_echo) {
            named +=
                usize::from(event.severity >= Severity::Error && event.rank() > Some(Rank::Vague));
            suspects.push(Suspect {
                event,
                line: entry.lines.start,
                sequel: weight,
                precedes_stop,
                precedes_death,
            });
        }
    }
    without_cleanup(suspects)
}

/// A failure to tidy up counts only where nothing before it names a cause.
fn without_cleanup(mut suspects: Vec<Suspect<'_>>) -> Vec<Suspect<'_>> {
    let is_cause = |it: &&Suspect| {
        let is_named = it.event.rank() >= Some(Rank::Vague) || it.event.exception.is_some();
        it.is(Severity::Error) && is_named && !it.is_cleanup()
    };
    if let Some((line, sequel)) = suspects
        .iter()
        .find(is_cause)
        .map(|it| (it.line, it.sequel))
    {
        suspects.retain(|it| {
            it.line <= line || sequel > it.sequel + EXPLAINING_REACH || !it.is_cleanup()
        });
    }
    suspects
}

impl Suspect<'_> {
    pub fn is(&self, at_least: Severity) -> bool {
        self.event.severity >= at_least
    }

    pub fn is_firm(&self) -> bool {
        self.event.rank() > Some(Rank::Vague)
    }

    fn is_cleanup(&self) -> bool {
        let is_hook = |frame: &Frame| frame.function.to_ascii_lowercase().contains("shutdownhook");
        self.event.severity < Severity::Crash
            && self.event.rule.is_none()
            && (self.event.cues.has(Cue::Cleanup) || self.event.frames.iter().any(is_hook))
    }

    /// Whether this is a warning of something that programs don't get by without. They warn of
    /// missing files, settings and rights all the time, and carry on.
    pub fn is_ominous(&self) -> bool {
        use Reason::*;
        let id = self.event.signature_id();
        let is_vital = matches!(id, Some("membership" | "data-version" | "threads"))
            || matches!(
                self.event.reason(),
                Some(
                    ConnectionFailed
                        | DnsFailure
                        | TlsFailure
                        | AuthFailed
                        | RbacDenied
                        | ApiNotServed
                        | DiskFull
                        | OutOfMemory
                        | PortInUse
                        | StorageIoError
                        | NativeCrash
                        | WrongArchitecture
                )
            );
        self.event.severity == Severity::Warning && self.is_firm() && is_vital
    }
}
