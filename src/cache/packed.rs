//! A pod, kept as its difference from another replica.
//!
//! Parsed, a crashing pod's status and annotations are some 6 KB of small allocations. Compressed
//! against a sibling's they are a few hundred bytes.

use std::sync::Arc;

use lz4_flex::block as lz4;

use super::Latest;
use crate::{
    api::annotations::REASON,
    model::{Container, Pod, PodSpec},
};

#[derive(Debug)]
pub struct PackedPod {
    template: Arc<Template>,
    /// What isn't in the template's spec, as compressed JSON.
    own: Box<[u8]>,
}

/// What replicas in one kind of trouble have in common.
#[derive(Debug)]
struct Template {
    spec: PodSpec,
    /// The JSON of the first of them, compressed.
    first: Box<[u8]>,
}

impl Template {
    fn dictionary(&self) -> Vec<u8> {
        lz4::decompress_size_prepended(&self.first).unwrap_or_default()
    }
}

#[derive(Debug, Default)]
pub struct Packer(Latest<Template>);

impl Packer {
    pub fn pack(&mut self, pod: &Pod) -> PackedPod {
        let Pod {
            metadata,
            spec,
            status,
        } = pod;
        // A StatefulSet's pods differ in their volumes, and a DaemonSet's in their affinity.
        let own = (
            metadata,
            status,
            &spec.node_name,
            &spec.volumes,
            &spec.affinity,
        );
        let json = serde_json::to_vec(&own).unwrap_or_default();
        let spec = PodSpec {
            containers: spec.containers.iter().map(Container::digested).collect(),
            init_containers: (spec.init_containers.iter().map(Container::digested)).collect(),
            node_name: None,
            volumes: Vec::new(),
            affinity: None,
            ..spec.clone()
        };
        let owner = metadata.owner_references.iter().flatten().next();
        let key = (
            pod.namespace(),
            owner.map(|it| &it.name),
            metadata.annotations.as_ref().and_then(|it| it.get(REASON)),
            Vec::from_iter(spec.containers.iter().map(|it| &it.image)),
        );
        let new = || Template {
            spec: spec.clone(),
            first: lz4::compress_prepend_size(&json).as_slice().into(),
        };
        let template = self.0.share(key, |it| it.spec == spec, || new().into());
        let own = lz4::compress_prepend_size_with_dict(&json, &template.dictionary());
        PackedPod {
            own: own.as_slice().into(),
            template,
        }
    }
}

impl PackedPod {
    pub fn unpack(&self) -> Pod {
        let (spec, dictionary) = (&self.template.spec, self.template.dictionary());
        let json =
            lz4::decompress_size_prepended_with_dict(&self.own, &dictionary).unwrap_or_default();
        let (metadata, status, node_name, volumes, affinity) =
            serde_json::from_slice(&json).unwrap_or_default();
        let spec = PodSpec {
            node_name,
            volumes,
            affinity,
            ..spec.clone()
        };
        Pod {
            metadata,
            spec,
            status,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::testing::{ago, pod};

    fn replica(number: i64, memory: &str) -> Pod {
        let resources = json!({"requests": {"cpu": 1}, "limits": {"memory": memory}});
        let token = format!("kube-api-access-{number}");
        let ended = json!({
            "containerID": format!("containerd://{number:064}"), "exitCode": 2, "message": "\"é\u{0}\n",
            "startedAt": "0001-01-01T00:00:00Z", "finishedAt": "9999-01-01T00:00:00.5Z",
        });
        let term =
            json!({"matchFields": [{"key": "metadata.name", "operator": "In", "values": [token]}]});
        let mut pod = pod(json!({
            "metadata": {
                "name": format!("db-{number}"), "creationTimestamp": ago(number), "deletionTimestamp": ago(1),
                "finalizers": ["a/b"], "labels": {"app": "db"}, "annotations": {REASON: "DiskFull"},
                "ownerReferences": [{"kind": "StatefulSet", "name": "db", "controller": true}],
            },
            "spec": {
                "nodeName": format!("node-{number}"),
                "containers": [{"name": "db", "resources": resources, "volumeMounts": [{"name": token}]}],
                "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}},
                "volumes": [
                    {"name": token},
                    {"name": "data", "persistentVolumeClaim": {"claimName": format!("data-{number}")}},
                    {"name": "scratch", "ephemeral": {"volumeClaimTemplate": {"spec": {}}}},
                    {"name": "shm", "emptyDir": {"medium": "Memory", "sizeLimit": "1Gi"}},
                ],
            },
            "status": {
                "phase": "Running", "podIP": "10.0.0.1", "resize": "Infeasible",
                "conditions": [{"type": "Ready", "status": "False", "lastTransitionTime": ago(number)}],
                "containerStatuses": [{
                    "name": "db", "imageID": "db@sha256:1", "restartCount": number, "resources": resources,
                    "state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": {"terminated": ended},
                }],
            },
        }));
        pod.status.container_statuses[0].is_restart_counted = true;
        pod
    }

    #[test]
    fn a_pod_comes_back_whole_and_replicas_keep_only_their_differences() {
        let mut packer = Packer::default();
        let pods = [
            replica(1, "1Gi"),
            replica(2, "1Gi"),
            replica(3, "2Gi"),
            Pod::default(),
        ];
        let packed = pods.each_ref().map(|it| packer.pack(it));
        assert_eq!(packed.each_ref().map(PackedPod::unpack), pods);
        let [first, second, resized, _] = packed;
        assert!(Arc::ptr_eq(&first.template, &second.template));
        assert!(!Arc::ptr_eq(&first.template, &resized.template));
        assert!(second.own.len() * 8 < second.template.dictionary().len());
    }

    #[test]
    fn of_its_variables_only_the_addresses_are_kept() {
        let container =
            json!([{"env": [{"name": "DB", "value": "postgres://shop:tulip@db:5432"}]}]);
        let pod = pod(json!({"spec": {"initContainers": container, "containers": container}}));
        let kept = Packer::default().pack(&pod).unpack();
        assert!(kept.addresses().eq(pod.addresses()) && kept.addresses().count() == 2);
        assert_eq!(format!("{:?}", kept.spec).matches("Digested").count(), 2);
    }
}
