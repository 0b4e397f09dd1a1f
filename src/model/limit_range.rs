//! A LimitRange, as far as it takes to name the one that refused a pod.

use k8s_openapi::{api::core::v1 as core, apimachinery::pkg::apis::meta::v1::ObjectMeta};
use serde::Deserialize;

use super::{Quantities, slim_meta};

#[derive(Clone, Debug, Default, Deserialize, kube::Resource)]
#[resource(inherit = core::LimitRange)]
#[serde(default)]
pub struct LimitRange {
    #[serde(deserialize_with = "slim_meta")]
    metadata: ObjectMeta,
    spec: Spec,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Spec {
    limits: Vec<Limit>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Limit {
    #[serde(rename = "type")]
    per: String,
    min: Quantities,
    max: Quantities,
    max_limit_request_ratio: Quantities,
}

impl LimitRange {
    /// Whether a refusal quotes one of its bounds. The API server doesn't say whose they are.
    pub fn is_quoted_in(&self, refusal: &str) -> bool {
        self.spec.limits.iter().any(|limit| {
            let bounds = [
                ("minimum ", " usage", &limit.min),
                ("maximum ", " usage", &limit.max),
                (
                    "",
                    " max limit to request ratio",
                    &limit.max_limit_request_ratio,
                ),
            ];
            bounds.iter().any(|(before, after, quantities)| {
                quantities.iter().any(|(resource, bound)| {
                    let quote = format!("{before}{resource}{after} per {} is {bound}", limit.per);
                    [",", ". "]
                        .iter()
                        .any(|end| refusal.contains(&format!("{quote}{end}")))
                })
            })
        })
    }
}
