//! The ports that a pod declares and probes, which replicas share.

use k8s_openapi::{api::core::v1::Probe, apimachinery::pkg::util::intstr::IntOrString};

use super::{Container, Pod, Role};

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct PodPorts {
    /// Those that keep running: sidecars too, but no other init containers.
    pub containers: Box<[ContainerPorts]>,
    /// Whether its probes pass.
    pub is_ready: bool,
    pub is_on_host_network: bool,
    /// Whether it has the API server's defaults. A pod that was trimmed may have lost its ports.
    pub is_whole: bool,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct ContainerPorts {
    pub declared: Box<[DeclaredPort]>,
    /// Always TCP.
    pub probed: Box<[i32]>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct DeclaredPort {
    /// Empty where it has none.
    pub name: Box<str>,
    pub number: i32,
    pub protocol: Box<str>,
}

impl PodPorts {
    pub fn of(pod: &Pod) -> Self {
        let running = pod.containers().filter(|(role, ..)| *role != Role::Init);
        let ready = pod.status.condition("Ready");
        Self {
            containers: running.map(|it| ContainerPorts::of(it.1)).collect(),
            is_ready: ready.map_or(pod.status.phase == "Running", |it| it.status == "True"),
            is_on_host_network: pod.spec.host_network,
            is_whole: pod.spec.scheduler_name.is_some(),
        }
    }

    pub fn declared(&self) -> impl Iterator<Item = &DeclaredPort> {
        self.containers.iter().flat_map(|it| &it.declared)
    }

    pub fn probes(&self, number: i32) -> bool {
        self.containers.iter().any(|it| it.probed.contains(&number))
    }
}

impl ContainerPorts {
    fn of(container: &Container) -> Self {
        let declared = container.ports.iter().map(|port| DeclaredPort {
            name: port.name.as_deref().unwrap_or_default().into(),
            number: port.container_port,
            protocol: port.protocol.as_deref().unwrap_or("TCP").into(),
        });
        let declared: Box<[_]> = declared.collect();
        let number = |probe: &Probe| {
            let http = probe.http_get.as_ref().map(|it| &it.port);
            match http.or(probe.tcp_socket.as_ref().map(|it| &it.port)) {
                Some(IntOrString::Int(number)) => Some(*number),
                Some(IntOrString::String(name)) => {
                    let named = declared.iter().find(|it| *it.name == **name);
                    named.map(|it| it.number).or(name.parse().ok())
                }
                None => probe.grpc.as_ref().map(|it| it.port),
            }
        };
        let probes = [
            &container.readiness_probe,
            &container.liveness_probe,
            &container.startup_probe,
        ];
        let probes = probes.into_iter().flatten();
        let probed = probes.filter_map(|probe| number(probe)).collect();
        Self { declared, probed }
    }
}
