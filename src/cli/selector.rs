//! Label selectors as `kubectl get -l` takes them.

use crate::api::{Operator, Requirement, Selector};

pub fn parse(text: &str) -> Result<Selector, String> {
    let mut depth = 0_usize;
    let terms = text.split(|c| {
        depth = match c {
            '(' => depth + 1,
            ')' => depth.saturating_sub(1),
            _ => depth,
        };
        c == ',' && depth == 0
    });
    let terms = terms.filter(|_| !text.trim().is_empty()).map(|term| {
        requirement(term.trim()).ok_or_else(|| {
            format!(
                "'{term}' is not key=value, key!=value, key, !key, key in (a,b) or key notin (a,b)"
            )
        })
    });
    Ok(Selector {
        match_expressions: terms.collect::<Result<_, _>>()?,
        ..Selector::default()
    })
}

fn requirement(term: &str) -> Option<Requirement> {
    let (key, operator, values) = if let Some((head, values)) = term.split_once('(') {
        let values = values.strip_suffix(')')?.split(',').collect();
        match head.trim_end().rsplit_once(' ')? {
            (key, "in") => (key, Operator::In, values),
            (key, "notin") => (key, Operator::NotIn, values),
            _ => return None,
        }
    } else if let Some((key, value)) = term.split_once("!=") {
        (key, Operator::NotIn, vec![value])
    } else if let Some((key, value)) = term.split_once("==").or_else(|| term.split_once('=')) {
        (key, Operator::In, vec![value])
    } else if let Some(key) = term.strip_prefix('!') {
        (key, Operator::DoesNotExist, Vec::new())
    } else {
        (term, Operator::Exists, Vec::new())
    };
    let key = key.trim().to_owned();
    let values: Vec<_> = values
        .into_iter()
        .map(|value| value.trim().to_owned())
        .collect();
    let is_plain = |text: &String| {
        text.chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c))
    };
    let is_valid = !key.is_empty() && is_plain(&key) && values.iter().all(is_plain);
    is_valid.then_some(Requirement {
        key,
        operator,
        values,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::Labels;

    #[test]
    fn selectors_are_read_as_kubectl_reads_them() {
        let labels = Labels("app=api,tier=".into());
        for (text, expected) in [
            ("", Some(true)),
            ("app=api", Some(true)),
            ("app == api, tier=", Some(true)),
            ("app!=api", Some(false)),
            ("app in (web, api),!canary", Some(true)),
            ("tier,app notin (api)", Some(false)),
            ("app in (web", None),
            ("app: api", None),
            ("app=api,", None),
            ("=api", None),
        ] {
            assert_eq!(
                parse(text).ok().map(|found| found.matches(&labels)),
                expected,
                "{text}"
            );
        }
    }
}
