//! How many messages a receiver gets at most.

use jiff::{SignedDuration, Timestamp};

use crate::{
    api::{ObjectRef, notification::RecentMessage},
    model::after,
};

pub const STORM_MESSAGES: usize = 15;
pub const STORM_WINDOW: SignedDuration = SignedDuration::from_mins(10);
pub const FLAPPING_MESSAGES: usize = 3;
pub const FLAPPING_WINDOW: SignedDuration = SignedDuration::from_hours(1);

#[derive(Clone, Copy)]
pub enum Cap<'a> {
    /// All messages but ends and the storm's notice.
    News,
    StormNotice,
    /// Of incidents that were only listed. Any other's end is always sent.
    Ends,
    Root(&'a ObjectRef),
    FlappingNotice(&'a ObjectRef),
}

impl Cap<'_> {
    fn name(self) -> String {
        match self {
            Self::News => "news".to_owned(),
            Self::StormNotice => "storm".to_owned(),
            Self::Ends => "ends".to_owned(),
            Self::Root(root) => format!("root {}/{root}", root.namespace),
            Self::FlappingNotice(root) => format!("flapping {}/{root}", root.namespace),
        }
    }

    pub fn has_room(self, recent: &[RecentMessage], now: Timestamp) -> bool {
        let (most, window) = match self {
            Self::News | Self::Ends => (STORM_MESSAGES, STORM_WINDOW),
            Self::StormNotice => (1, STORM_WINDOW),
            Self::Root(_) => (FLAPPING_MESSAGES, FLAPPING_WINDOW),
            Self::FlappingNotice(_) => (1, FLAPPING_WINDOW),
        };
        let name = self.name();
        let counted = recent
            .iter()
            .filter(|it| it.cap == name && now < after(it.at, window));
        counted.count() < most
    }

    pub fn count(self, recent: &mut Vec<RecentMessage>, now: Timestamp) {
        recent.retain(|it| now < after(it.at, FLAPPING_WINDOW));
        recent.push(RecentMessage {
            cap: self.name(),
            at: now,
        });
    }
}
