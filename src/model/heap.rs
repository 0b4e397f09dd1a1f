//! The settings that tell a runtime how much memory it may take.

use serde::{Deserialize, Deserializer};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HeapSetting {
    /// As it is written, up to its value.
    pub name: &'static str,
    /// Digits and a unit.
    pub value: Box<str>,
}

const PERCENTAGE: &str = "-XX:MaxRAMPercentage=";
const OLD_SPACE: [&str; 2] = ["--max-old-space-size=", "--max_old_space_size="];
const JVM_SIZES: [&str; 2] = ["-Xmx", "-XX:MaxHeapSize="];
const GO_LIMIT: &str = "GOMEMLIMIT=";

impl HeapSetting {
    /// Those in a variable's value, an argument or a script.
    pub fn all_in(text: &str) -> impl Iterator<Item = Self> {
        let words = text.split(|c: char| c.is_whitespace() || "\"';".contains(c));
        words.filter_map(|word| {
            let mut names = (JVM_SIZES.into_iter().chain(OLD_SPACE)).chain([PERCENTAGE, GO_LIMIT]);
            names.find_map(|name| Self::new(name, word.strip_prefix(name)?))
        })
    }

    pub fn of_variable(name: &str, value: &str) -> Option<Self> {
        (GO_LIMIT.strip_suffix('=') == Some(name)).then(|| Self::new(GO_LIMIT, value))?
    }

    fn new(name: &'static str, value: &str) -> Option<Self> {
        let value = value.into();
        Some(Self { name, value }).filter(|it| it.bytes(1).is_some())
    }

    /// How much it allows in a container with this limit.
    pub fn bytes(&self, limit: i64) -> Option<f64> {
        let unit = (self.value).trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let number: f64 = self.value.strip_suffix(unit)?.parse().ok()?;
        // All three runtimes count in powers of 1024.
        let power = match (self.name, &*unit.to_ascii_lowercase()) {
            (PERCENTAGE, "") => return Some(limit as f64 * number / 100.0),
            (name, "") if OLD_SPACE.contains(&name) => 2,
            (_, "" | "b") => 0,
            (_, "k" | "kib") => 1,
            (_, "m" | "mib") => 2,
            (_, "g" | "gib") => 3,
            (_, "t" | "tib") => 4,
            _ => return None,
        };
        Some(number * 1024_f64.powi(power))
    }

    /// The same setting, at three quarters of the limit.
    pub fn lowered(&self, limit: i64) -> String {
        let (name, mebibytes) = (self.name, (limit / 4 * 3) >> 20);
        match name {
            PERCENTAGE => format!("{name}75"),
            GO_LIMIT => format!("{name}{mebibytes}MiB"),
            _ if OLD_SPACE.contains(&name) => format!("{name}{mebibytes}"),
            _ => format!("{name}{mebibytes}m"),
        }
    }

    /// The JVM ignores it once a size is given.
    pub fn is_percentage(&self) -> bool {
        self.name == PERCENTAGE
    }
}

/// Reads a command or its arguments, and keeps nothing else of them.
pub fn heap_settings<'de, D: Deserializer<'de>>(it: D) -> Result<Box<[HeapSetting]>, D::Error> {
    // A hand-written dump can have a number among them.
    let words = serde_json::Value::deserialize(it)?;
    let words = words.as_array().into_iter().flatten();
    let words = words.filter_map(serde_json::Value::as_str);
    Ok(words.flat_map(HeapSetting::all_in).collect())
}
