//! The names that the cluster's DNS gives to Services and their pods.

use crate::cache::Cache;

/// What a name would be looked up as. The Service may not exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DnsName<'a> {
    pub namespace: &'a str,
    pub service: &'a str,
    /// One pod of a headless Service.
    pub pod: Option<&'a str>,
    /// Whether it can be nothing else, as `example.com` can.
    pub is_certain: bool,
}

/// As seen from a pod in `namespace`, whose search list is `NAMESPACE.svc.cluster.local`,
/// `svc.cluster.local` and `cluster.local`. Another domain may be another cluster's.
pub fn look_up<'a>(cache: &Cache, namespace: &'a str, host: &'a str) -> Option<DnsName<'a>> {
    let inner = [".svc", ".svc.cluster.local", ".svc.cluster.local."];
    let inner = inner.into_iter().find_map(|it| host.strip_suffix(it));
    let is_local = |service| cache.services.records.get(namespace, service).is_some();
    let parts = Vec::from_iter(inner.unwrap_or(host).split('.'));
    let (pod, service, namespace, is_short) = match parts[..] {
        [service] if inner.is_none() && service != "localhost" => (None, service, namespace, true),
        [pod, service] if inner.is_none() && is_local(service) => {
            (Some(pod), service, namespace, true)
        }
        [service, namespace] => (None, service, namespace, false),
        [pod, service, namespace] => (Some(pod), service, namespace, false),
        _ => return None,
    };
    let is_label = |part: &&str| {
        !part.is_empty()
            && (part.bytes()).all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it))
    };
    parts.iter().all(is_label).then_some(DnsName {
        namespace,
        service,
        pod,
        is_certain: is_short || inner.is_some(),
    })
}
