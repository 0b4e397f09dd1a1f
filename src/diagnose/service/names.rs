//! Whether two names were meant to be one.

/// What is added to a name to tell a Service from its workload, or from another of its Services.
const DECORATIONS: &[&str] = &[
    "svc",
    "service",
    "headless",
    "hl",
    "external",
    "internal",
    "public",
    "lb",
    "nodeport",
    "clusterip",
    "deploy",
    "deployment",
    "app",
];

pub fn words(name: &str) -> Vec<String> {
    let words = name.split(['-', '_', '.', '/']);
    words.map(str::to_ascii_lowercase).collect()
}

pub fn has_word(name: &str, wanted: &[&str]) -> bool {
    words(name).iter().any(|word| wanted.contains(&&**word))
}

/// As `cart-svc` and `cart-deployment` are.
pub fn are_namesakes(one: &str, other: &str) -> bool {
    let stem = |name| {
        let mut words = words(name);
        while words.len() > 1 && words.last().is_some_and(|it| DECORATIONS.contains(&&**it)) {
            words.pop();
        }
        words.concat()
    };
    stem(one) == stem(other)
}

/// Whether they differ by a slip of the hand. Only the words that differ are measured, so that a
/// long common part doesn't make `shop-eu-west` a typo of `shop-eu-east`.
pub fn is_typo(one: &str, other: &str) -> bool {
    let (mut one, mut other) = (words(one), words(other));
    if one.concat() == other.concat() {
        return true;
    }
    for _ in ["from the end", "from the start"] {
        while !one.is_empty() && one.last() == other.last() {
            one.pop();
            other.pop();
        }
        one.reverse();
        other.reverse();
    }
    let (one, other) = (one.concat(), other.concat());
    let (one, other) = (one
        .strip_suffix("service")
        .zip(other.strip_suffix("service")))
    .unwrap_or((&one, &other));
    let digits = |name: &str| name.replace(|c: char| !c.is_ascii_digit(), "");
    let letters = |name: &str| {
        let mut letters = name.as_bytes().to_vec();
        letters.sort_unstable();
        letters
    };
    let slips = match one.len().max(other.len()) {
        8.. => 2,
        4.. => 1,
        3 => usize::from(letters(one) == letters(other)),
        _ => 0,
    };
    // Numbers tell shards and versions apart.
    digits(one) == digits(other) && strsim::damerau_levenshtein(one, other) <= slips
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typo_is_a_slip_and_not_another_name() {
        for (one, other, expected) in [
            ("chekout", "checkout", true),
            ("wbe", "web", true),
            ("Cart_Service", "cartservice", true),
            ("adservce", "adservice", true),
            ("shop-postgress-rw", "shop-postgres-rw", true),
            ("api", "app", false),
            ("shard-1", "shard-2", false),
            ("redis", "redis2", false),
            ("worker-a", "worker-b", false),
            ("shop-eu-west", "shop-eu-east", false),
            ("ts-order-service", "ts-other-service", false),
            ("adservice", "idservice", false),
            ("api", "api-canary", false),
            ("", "a", false),
        ] {
            assert_eq!(is_typo(one, other), expected, "{one} {other}");
            assert_eq!(is_typo(other, one), expected, "{other} {one}");
        }
    }
}
