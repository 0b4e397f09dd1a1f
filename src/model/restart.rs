//! Whether the kubelet starts a container again after an exit (KEP-5307, KEP-5532).

use serde::Deserialize;

use super::{Container, Pod};

const RESTART_ALL: &str = "RestartAllContainers";

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RestartRule {
    action: String,
    exit_codes: ExitCodes,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct ExitCodes {
    operator: String,
    values: Vec<i32>,
}

impl Container {
    fn restart_rule(&self, exit_code: i32) -> Option<&RestartRule> {
        self.restart_policy_rules.iter().find(|rule| {
            let codes = &rule.exit_codes;
            codes.values.contains(&exit_code) == (codes.operator == "In")
        })
    }

    pub fn restarts_all_on(&self, exit_code: i32) -> bool {
        self.restart_rule(exit_code)
            .is_some_and(|rule| rule.action == RESTART_ALL)
    }

    pub fn can_restart_all(&self) -> bool {
        let mut rules = self.restart_policy_rules.iter();
        rules.any(|rule| rule.action == RESTART_ALL)
    }
}

impl Pod {
    pub fn restart_policy_of<'a>(&'a self, container: &'a Container) -> &'a str {
        let own = container.restart_policy.as_deref();
        own.or(self.spec.restart_policy.as_deref())
            .unwrap_or("Always")
    }

    /// Follows `ContainerShouldRestart` in pkg/api/v1/pod.
    pub fn restarts(&self, container: &Container, exit_code: i32) -> bool {
        container.restart_rule(exit_code).is_some()
            || match self.restart_policy_of(container) {
                "Never" => false,
                "OnFailure" => exit_code != 0,
                _ => true,
            }
    }
}
