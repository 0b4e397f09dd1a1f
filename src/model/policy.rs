//! A CrashPolicy as it is read: one without a spec is one with the defaults.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Deserialize;

use super::slim_meta;
use crate::api::{CrashPolicy, CrashPolicySpec, CrashPolicyStatus};

#[derive(Clone, Debug, Default, Deserialize, kube::Resource)]
#[resource(inherit = CrashPolicy)]
#[serde(default)]
pub struct PolicyObject {
    #[serde(deserialize_with = "slim_meta")]
    pub metadata: ObjectMeta,
    pub spec: CrashPolicySpec,
    pub status: Option<CrashPolicyStatus>,
}
