//! Resource quantities in the scheduler's units: millicores for CPU, whole units for the rest.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use serde::{Deserialize, Serialize, Serializer};

/// The resource of which each pod takes one.
pub const PODS: &str = "pods";

const BINARY_SUFFIXES: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];

/// So much of each resource. A sorted list, as a map's first node alone is 400 bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Amounts(Vec<(Box<str>, i64)>);

impl Amounts {
    pub fn get(&self, resource: &str) -> i64 {
        let found = self.iter().find(|(name, _)| *name == resource);
        found.map_or(0, |(_, amount)| amount)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, i64)> {
        self.0.iter().map(|(name, amount)| (&**name, *amount))
    }

    pub fn set(&mut self, resource: &str, amount: i64) {
        match self.0.binary_search_by(|(name, _)| (**name).cmp(resource)) {
            Ok(at) => self.0[at].1 = amount,
            Err(at) => {
                self.0.reserve_exact(1);
                self.0.insert(at, (resource.into(), amount));
            }
        }
    }

    /// Replaces each amount that `other` has too with `combine` of the two.
    pub fn merge(&mut self, other: &Self, combine: fn(i64, i64) -> i64) {
        for (resource, amount) in other.iter() {
            self.set(resource, combine(self.get(resource), amount));
        }
    }
}

/// Quantities as the pod's author wrote them, in a list for the same reason.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "BTreeMap<String, Quantity>")]
pub struct Quantities(Vec<(String, Quantity)>);

impl Quantities {
    pub fn get(&self, resource: &str) -> Option<&Quantity> {
        let found = self.0.iter().find(|(name, _)| name == resource);
        found.map(|(_, quantity)| quantity)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0
            .iter()
            .map(|(name, quantity)| (&**name, &*quantity.0))
    }
}

impl Serialize for Quantities {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl From<BTreeMap<String, Quantity>> for Quantities {
    fn from(quantities: BTreeMap<String, Quantity>) -> Self {
        Self(quantities.into_iter().collect())
    }
}

impl From<&Quantities> for Amounts {
    fn from(quantities: &Quantities) -> Self {
        let parsed = quantities.0.iter().filter_map(|(resource, quantity)| {
            Some((resource.as_str().into(), amount(resource, &quantity.0)?))
        });
        Self(parsed.collect())
    }
}

/// A quantity such as `250m`, `1.5Gi` or `1e3`, rounded up as the scheduler does.
pub fn amount(resource: &str, quantity: &str) -> Option<i64> {
    let quantity = quantity.trim().trim_start_matches('+');
    let end = quantity.find(|c: char| !c.is_ascii_digit() && c != '.');
    let (number, suffix) = quantity.split_at(end.unwrap_or(quantity.len()));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let mut value: u128 = format!("{whole}{fraction}").parse().ok()?;

    let rank = |suffixes: &[&str]| {
        (0..)
            .zip(suffixes)
            .find(|(_, s)| **s == suffix)
            .map(|(n, _)| n)
    };
    let mut exponent: i32 = if let Some(rank) = rank(&BINARY_SUFFIXES) {
        value = value.saturating_mul(1 << (10 * (rank + 1)));
        0
    } else if let Some(rank) = rank(&DECIMAL_SUFFIXES) {
        3 * rank - 9
    } else {
        suffix.strip_prefix(['e', 'E'])?.parse::<i16>().ok()?.into()
    };
    exponent -= i32::from(u8::try_from(fraction.len()).ok()?);
    if resource == "cpu" {
        exponent += 3;
    }
    let scale = 10_u128.saturating_pow(exponent.unsigned_abs());
    let value = if exponent < 0 {
        value.div_ceil(scale)
    } else {
        value.saturating_mul(scale)
    };
    Some(i64::try_from(value).unwrap_or(i64::MAX))
}

/// An amount as people write it: `4.2`, `250m`, `1.5Gi`.
pub fn show_amount(resource: &str, amount: i64) -> String {
    let in_units = |unit: i64, decimals: usize| {
        let text = format!("{:.decimals$}", amount as f64 / unit as f64);
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    };
    let is_bytes = ["memory", "storage", "ephemeral-storage"].contains(&resource)
        || resource.starts_with("hugepages-");
    let units = (1..).map(|rank| 1_i64 << (10 * rank));
    let unit = BINARY_SUFFIXES
        .iter()
        .zip(units)
        .filter(|(_, unit)| *unit <= amount)
        .last();
    match (resource, unit) {
        ("cpu", _) if (1..1000).contains(&amount) => format!("{amount}m"),
        ("cpu", _) => in_units(1000, 3),
        (_, Some((suffix, unit))) if is_bytes => format!("{}{suffix}", in_units(unit, 2)),
        _ => amount.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_are_read_as_the_scheduler_reads_them() {
        for (resource, quantity, expected) in [
            ("cpu", "250m", Some(250)),
            ("cpu", "1.5", Some(1500)),
            ("cpu", ".1", Some(100)),
            ("cpu", "100u", Some(1)),
            ("cpu", "1k", Some(1_000_000)),
            ("memory", "1.5Gi", Some(3 << 29)),
            ("memory", "129e6", Some(129_000_000)),
            ("memory", "1E", Some(1_000_000_000_000_000_000)),
            ("memory", "1500m", Some(2)),
            ("memory", "99Ei", Some(i64::MAX)),
            ("memory", "1e9999", Some(i64::MAX)),
            ("memory", "1e-9999", Some(1)),
            ("memory", "", None),
            ("memory", "-1", None),
            ("memory", "1GB", None),
            ("memory", "1.2.3", None),
        ] {
            assert_eq!(amount(resource, quantity), expected, "{quantity}");
        }
    }

    #[test]
    fn amounts_are_shown_as_people_write_them() {
        for (resource, amount, expected) in [
            ("cpu", 0, "0"),
            ("cpu", 250, "250m"),
            ("cpu", 4200, "4.2"),
            ("cpu", 100_000, "100"),
            ("memory", 3 << 29, "1.5Gi"),
            ("memory", 100 << 20, "100Mi"),
            ("memory", i64::MAX, "8Ei"),
            ("nvidia.com/gpu", 2048, "2048"),
        ] {
            assert_eq!(show_amount(resource, amount), expected);
        }
    }
}
