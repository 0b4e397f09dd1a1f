//! What to do about an OOM kill. A figure is given only where the spec supports it.

use jiff::SignedDuration;

use crate::{
    diagnose::pending::words::age,
    model::{HeapSetting, Termination, amount},
};

const AT_START: SignedDuration = SignedDuration::from_mins(1);
const AFTER_HOURS: SignedDuration = SignedDuration::from_hours(1);
/// With less than a tenth of the limit for stacks, code and buffers, a full heap is fatal.
const MOST_FOR_THE_HEAP: f64 = 0.9;

/// Empty where there is nothing to add to the usual advice.
pub fn sentences(termination: &Termination<'_>, limit: &str) -> Vec<String> {
    let found = [
        heap(termination, limit),
        volume(termination),
        lifetime(termination),
    ];
    found.into_iter().flatten().collect()
}

fn heap(termination: &Termination<'_>, limit: &str) -> Option<String> {
    let bytes = amount("memory", limit).filter(|it| *it > 0)?;
    // The last one wins, and a size beats a percentage.
    let settings = termination.container.heap_settings();
    let setting = settings.iter().max_by_key(|it| !it.is_percentage())?;
    let (HeapSetting { name, value }, share) = (setting, setting.bytes(bytes)? / bytes as f64);
    let verdict = match share {
        _ if share > 1.0 => "is above",
        _ if share > MOST_FOR_THE_HEAP => "leaves no room within",
        _ => return None,
    };
    Some(format!(
        "{name}{value} {verdict} the limit of {limit}: set {}, or raise the limit.",
        setting.lowered(bytes)
    ))
}

fn volume(termination: &Termination<'_>) -> Option<String> {
    let mounts = &termination.container.volume_mounts;
    let mut volumes = termination.pod.spec.volumes.iter();
    let volume =
        volumes.find(|it| it.is_in_memory() && mounts.iter().any(|m| m.name == it.name))?;
    Some(format!(
        "Files in the emptyDir {} count against the limit, and outlast a restart.",
        volume.name
    ))
}

fn lifetime(termination: &Termination<'_>) -> Option<String> {
    match termination.lifetime()? {
        short if short < AT_START => {
            Some("It dies at start, so the limit is below what it needs to run at all.".to_owned())
        }
        long if long >= AFTER_HOURS => Some(format!(
            "It ran for {} first: if its use only ever grows, a higher limit just puts the kill off.",
            age(long)
        )),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::model::testing::{ago, pod};

    fn advice(mut container: Value, lived: i64) -> String {
        container["name"] = "app".into();
        let ended = json!({"exitCode": 137, "startedAt": ago(lived), "finishedAt": ago(0)});
        let pod = pod(json!({
            "spec": {"containers": [container], "volumes": [
                {"name": "shm", "emptyDir": {"medium": "Memory"}}, {"name": "tmp", "emptyDir": {}},
            ]},
            "status": {"containerStatuses": [{"name": "app", "state": {"terminated": ended}}]},
        }));
        sentences(&pod.terminations().next().unwrap(), "512Mi").join(" ")
    }

    fn with_variable(name: &str, value: &str) -> String {
        advice(json!({"env": [{"name": name, "value": value}]}), 600)
    }

    #[test]
    fn a_heap_that_does_not_fit_gets_a_figure_in_its_runtimes_words() {
        for (name, value, expected) in [
            (
                "JAVA_OPTS",
                "-Xms1g -Xmx2G",
                "-Xmx2G is above the limit of 512Mi: set -Xmx384m,",
            ),
            ("A", "-Xmx512m", "-Xmx512m leaves no room within the limit"),
            (
                "A",
                "-XX:MaxRAMPercentage=100.0",
                "set -XX:MaxRAMPercentage=75,",
            ),
            (
                "NODE_OPTIONS",
                "--max-old-space-size=4096",
                "set --max-old-space-size=384,",
            ),
            ("GOMEMLIMIT", "1GiB", "set GOMEMLIMIT=384MiB,"),
        ] {
            let advice = with_variable(name, value);
            assert!(advice.contains(expected), "{advice}");
        }
        let script = json!({"command": ["sh", "-c", "exec java '-Xmx1g' -jar app.jar"]});
        assert!(advice(script, 600).starts_with("-Xmx1g is above"));
    }

    #[test]
    fn no_figure_is_made_up() {
        for value in [
            "-Xmx256m",
            "-Xmx2g -Xmx256m",
            "-Xmx256m -XX:MaxRAMPercentage=100",
            "-XX:MaxRAMPercentage=75",
            "-Xmx$(HEAP)",
            "-Xmx9hunter",
        ] {
            assert_eq!(with_variable("JAVA_OPTS", value), "", "{value}");
        }
    }

    #[test]
    fn a_volume_counts_only_in_memory_and_where_it_is_mounted() {
        let mounting = |name| advice(json!({"volumeMounts": [{"name": name}]}), 600);
        assert!(mounting("shm").contains("emptyDir shm"));
        assert_eq!(mounting("tmp"), "");
    }

    #[test]
    fn a_death_at_start_is_told_from_one_after_hours() {
        assert!(advice(json!({}), 4).starts_with("It dies at start"));
        assert!(advice(json!({}), 5 * 3600).starts_with("It ran for 5h"));
    }
}
