//! The rollout that brought a fault.

use std::fmt;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Stands for a value that may be a secret.
pub const WITHHELD: &str = "…";

/// What changed between the last revision that worked and the one that fails.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct RolloutChange {
    /// As `kubectl rollout history` numbers it, or a Job's name. Absent where only a tag moved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<String>,
    /// The last one that worked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous_revision: Option<String>,
    /// When it was rolled out.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Time>")]
    pub at: Option<Timestamp>,
    /// Up to five, the likeliest cause first.
    pub fields: Vec<FieldChange>,
    /// What the fields alone don't tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The tool that would put a `kubectl rollout undo` back: Helm, Argo CD, Flux or an owner.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub managed_by: Option<String>,
    /// Shell lines that take it back. A step that is no command is a comment.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub undo: Vec<String>,
    /// Whether the first field bears on this very cause, as a memory limit does on an OOM kill.
    #[serde(skip)]
    pub is_specific: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FieldChange {
    /// Within the pod's spec or metadata. List items go by their names.
    pub path: String,
    /// Absent where the field was added. An ellipsis stands for a value that may be a secret.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// Absent where the field was removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
}

impl FieldChange {
    /// Whether it is a variable's value or an argument.
    pub fn is_program_input(&self) -> bool {
        let mut parts = [".env[", ".args", ".command"].into_iter();
        parts.any(|part| self.path.contains(part)) && !self.path.contains(".valueFrom")
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.from.iter_mut().chain(&mut self.to)
    }
}

impl RolloutChange {
    /// `limits.memory 512Mi -> 64Mi, image api:1 -> api:2`, as seen from one container.
    pub fn describe_fields(&self, container: Option<&str>) -> String {
        let own = container.map(|name| format!("ontainers[{name}]."));
        let describe = |field: &FieldChange| {
            let within = own.as_ref().and_then(|own| field.path.split_once(own));
            let path = within.map_or(&*field.path, |(_, rest)| {
                rest.trim_start_matches("resources.")
            });
            let path = path.to_owned();
            FieldChange {
                path,
                ..field.clone()
            }
            .to_string()
        };
        Vec::from_iter(self.fields.iter().map(describe)).join(", ")
    }
}

impl fmt::Display for FieldChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = &self.path;
        match (self.from.as_deref(), self.to.as_deref()) {
            (_, None) => write!(f, "{path} removed"),
            (None, Some(WITHHELD)) => write!(f, "{path} added"),
            (Some(_), Some(WITHHELD)) => write!(f, "{path} changed"),
            (None | Some(WITHHELD), Some(to)) => write!(f, "{path} set to {to}"),
            (Some(from), Some(to)) => write!(f, "{path} {from} -> {to}"),
        }
    }
}
