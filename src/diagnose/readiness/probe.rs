//! What a probe's failure, the container's spec and its log say about the probe.

use k8s_openapi::{
    api::core::v1::{ExecAction, HTTPGetAction, Probe},
    apimachinery::pkg::util::intstr::IntOrString,
};

use crate::{
    diagnose::pending::words::list,
    logs::{self, Listener},
    model::{Container, Pod, ProbeSettings},
};

/// How far a fault shows that the probe is wrong, and not the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Blame {
    None,
    /// Unless the log has a better cause: a program opens its ports one after another.
    Likely,
    Certain,
}

#[derive(Debug)]
pub struct ProbeFault {
    /// Tells faults apart in a fingerprint.
    pub kind: &'static str,
    pub blame: Blame,
    /// Our own words, and numbers.
    pub says: String,
    pub advice: &'static str,
}

pub struct Probed<'a> {
    pub pod: &'a Pod,
    pub container: &'a Container,
    pub probe: &'a Probe,
    /// The message of the kubelet's Event, or nothing.
    pub failure: &'a str,
    pub listeners: &'a [Listener],
}

fn fault(kind: &'static str, blame: Blame, says: String, advice: &'static str) -> ProbeFault {
    ProbeFault {
        kind,
        blame,
        says,
        advice,
    }
}

impl Probed<'_> {
    pub fn fault(&self) -> Option<ProbeFault> {
        let lower = self.failure.to_ascii_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|it| lower.contains(it));
        if let Some(IntOrString::String(name)) = self.given_port()
            && self.port().is_none()
            // A dump may have been trimmed of the ports.
            && (says(&["strconv.atoi", "not found"]) || lower.is_empty() && !self.container.ports.is_empty())
        {
            let name = logs::allowed(&format!("port {name}"), &[]);
            return Some(fault(
                "port name",
                Blame::Certain,
                format!("the container declares no {name}"),
                "Give one of the container's ports that name, or the probe a number.",
            ));
        }
        let is_timeout = says(&["timeout", "timed out", "deadline exceeded"]);
        if let Some(exec) = &self.probe.exec {
            return match lacks_command(exec, &lower) {
                true => Some(fault(
                    "command",
                    Blame::Certain,
                    "its command is not in the image".to_owned(),
                    "Use a command that the image has, or an httpGet, tcpSocket or grpc probe.",
                )),
                false => says(&["command timed out", "deadline exceeded"]).then(|| self.timeout()),
            };
        }
        let get = self.probe.http_get.as_ref();
        let is_https = get.is_some_and(|it| it.scheme.as_deref() == Some("HTTPS"));
        let status = lower.split_once("statuscode: ").map(|it| it.1);
        let scheme = |says: &str| {
            let advice = "Set the probe's scheme to what the port serves.";
            Some(fault("scheme", Blame::Certain, says.to_owned(), advice))
        };
        match status.and_then(|it| it.get(..3)) {
            Some("404") => Some(fault(
                "path",
                Blame::Certain,
                "the server has no such path (status 404)".to_owned(),
                "Set the probe's path to the program's health endpoint.",
            )),
            Some(status @ ("401" | "403")) => Some(fault(
                "login",
                Blame::Certain,
                format!("the path requires authentication (status {status})"),
                "Let the health endpoint answer without a login, or probe one that does.",
            )),
            // What Go's and nginx's TLS servers answer to plain HTTP.
            Some("400") if !is_https && self.is_tls_port() => {
                scheme("it sends HTTP to an HTTPS port")
            }
            Some(_) => None,
            None if says(&[
                "http response to https client",
                "does not look like a tls handshake",
            ]) =>
            {
                scheme("it sends HTTPS to a port that serves HTTP")
            }
            // A TLS alert record.
            None if says(&[r#"malformed http response "\x15\x03"#]) => {
                scheme("it sends HTTP to an HTTPS port")
            }
            None if says(&["connection refused", "actively refused"]) => self.refusal(),
            None if is_timeout && says(&["failed to connect service"]) => self.refusal(),
            None => is_timeout.then(|| self.timeout()),
        }
    }

    fn given_port(&self) -> Option<IntOrString> {
        let probe = self.probe;
        (probe.http_get.as_ref().map(|it| it.port.clone()))
            .or(probe.tcp_socket.as_ref().map(|it| it.port.clone()))
            .or(probe.grpc.as_ref().map(|it| IntOrString::Int(it.port)))
    }

    fn port(&self) -> Option<i32> {
        match self.given_port()? {
            IntOrString::Int(number) => Some(number),
            IntOrString::String(name) => {
                let mut ports = self.container.ports.iter();
                let named = ports.find(|it| it.name.as_ref() == Some(&name));
                named.map(|it| it.container_port).or(name.parse().ok())
            }
        }
    }

    fn is_tls_port(&self) -> bool {
        let port = self.port().unwrap_or_default();
        let declared = self
            .container
            .ports
            .iter()
            .filter(|it| it.container_port == port);
        let mut names = declared.filter_map(|it| it.name.as_deref());
        port % 1000 == 443 || names.any(|it| it.contains("https") || it.contains("tls"))
    }

    fn refusal(&self) -> Option<ProbeFault> {
        const ADVICE: &str = "Make the probe ask the port that the program listens on.";
        let port = self.port()?;
        let announced = self.listeners.iter().find(|it| i32::from(it.port) == port);
        let hosts = (self.probe.http_get.iter().map(|it| &it.host))
            .chain(self.probe.tcp_socket.iter().map(|it| &it.host));
        if hosts.flatten().any(|host| !host.is_empty()) {
            return None;
        }
        if let Some(listener) = announced {
            return listener.is_loopback.then(|| fault(
                "loopback",
                Blame::Certain,
                format!("the server listens on port {port} of localhost only"),
                "Make the program listen on 0.0.0.0: the kubelet and Services use the pod's address.",
            ));
        }
        // Containers share the pod's ports, and a mesh sends probes to its proxy.
        let mut all_ports = self.pod.containers().flat_map(|(_, it, _)| &it.ports);
        let is_declared = all_ports.any(|it| it.container_port == port);
        let own = self.container.ports.iter();
        let own = own.filter(|it| it.protocol.as_deref().is_none_or(|it| it == "TCP"));
        let own = Vec::from_iter(own.map(|it| it.container_port));
        let heard = Vec::from_iter(self.listeners.iter().map(|it| i32::from(it.port)));
        let ports = |numbers: &[i32]| list(numbers.iter().take(3).map(|it| format!("port {it}")));
        let closed = format!("nothing listens on port {port}");
        // One that it declares too may just be the first to open, such as that for metrics.
        let is_surprise = heard.iter().any(|it| !own.contains(it));
        Some(if !heard.is_empty() && (!is_declared || is_surprise) {
            let says = format!(
                "{closed}; its log says that it listens on {}",
                ports(&heard)
            );
            let is_agreed = !is_declared && heard.iter().any(|it| own.contains(it));
            let blame = if is_agreed {
                Blame::Certain
            } else {
                Blame::Likely
            };
            fault("port", blame, says, ADVICE)
        } else if !is_declared && !own.is_empty() {
            let says = format!("{closed}; the container declares {}", ports(&own));
            fault("port", Blame::Likely, says, ADVICE)
        } else {
            let advice = "Read the container's log for why the server has not started, and check that it listens on this port of 0.0.0.0.";
            fault("closed", Blame::None, closed, advice)
        })
    }

    fn timeout(&self) -> ProbeFault {
        let seconds = ProbeSettings::of(self.probe).timeout;
        let limit = self.container.resources.limits.get("cpu");
        let limit = limit.and_then(|it| crate::model::amount("cpu", &it.0));
        // With less than a core, the kernel pauses the container for a part of every period.
        let limit = limit.filter(|millicores| *millicores < 1000);
        let limit = limit.map(|it| format!(", with a CPU limit of {it}m"));
        fault(
            "timeout",
            Blame::None,
            format!(
                "no answer within timeoutSeconds {seconds}{}",
                limit.unwrap_or_default()
            ),
            "Raise timeoutSeconds or the CPU limit, or make the health check cheaper. A program that hangs looks the same.",
        )
    }
}

/// The runtime's words for a program that it can't start, or a shell's for one in the script.
fn lacks_command(exec: &ExecAction, lower: &str) -> bool {
    let is_runtimes = ["exec failed", "exec: \"", "exec /"]
        .iter()
        .any(|it| lower.contains(it));
    let script = exec
        .command
        .as_deref()
        .unwrap_or_default()
        .join(" ")
        .to_ascii_lowercase();
    let is_shells = |line: &str| {
        let rest = line
            .strip_suffix(": command not found")
            .or(line.strip_suffix(": not found"));
        let parts = rest.and_then(|it| it.rsplit_once(": "));
        parts.is_some_and(|(shell, name)| shell.contains("sh") && script.contains(name))
    };
    lower.contains("executable file") && lower.contains("not found")
        || is_runtimes && lower.contains("no such file or directory")
        || lower.lines().any(is_shells)
}

/// `GET :8080/healthz`, with only what the allow-list passes.
pub fn action(probe: &Probe) -> Option<String> {
    (hook_action(probe.http_get.as_ref(), probe.exec.as_ref()))
        .or((probe.tcp_socket.as_ref()).map(|tcp| format!("TCP :{}", spelled(&tcp.port))))
        .or((probe.grpc.as_ref()).map(|grpc| format!("gRPC :{}", grpc.port)))
}

pub fn hook_action(get: Option<&HTTPGetAction>, exec: Option<&ExecAction>) -> Option<String> {
    let get = get.map(|get| {
        let path = logs::allowed_url_path(get.path.as_deref().unwrap_or("/"));
        format!("GET :{}{path}", spelled(&get.port))
    });
    get.or(exec.map(|exec| {
        let line = exec.command.as_deref().unwrap_or(&[]).join(" ");
        format!("exec {}", logs::allowed_command(&line))
    }))
}

fn spelled(port: &IntOrString) -> String {
    match port {
        IntOrString::Int(number) => number.to_string(),
        IntOrString::String(name) => name.clone(),
    }
}
