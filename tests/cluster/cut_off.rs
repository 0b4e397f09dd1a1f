//! A leader that loses the API server, and with it the Lease, and then leads again.

use serde_json::json;

use crate::harness::*;

#[test]
#[ignore = "needs a cluster"]
fn a_crash_that_it_could_not_write_is_reported_though_the_pod_is_gone() {
    let ns = Namespace::for_own_operator();
    let operator = Operator::start(&ns, &["--leader-elect"]);
    operator.wait_for_log("synced and leading");
    operator.proxy.set(|request| {
        let is_a_report = request.contains("/crashreports") && !request.starts_with("GET");
        is_a_report.then_some(Fault::Status(503))
    });
    ns.apply(&[once("api", FILLS_THE_DISK)]);
    operator.wait_for_crashes(&[("workload", "api")], 1.0);
    ns.kubectl(&["delete", "pod", "api"]);
    until("the pod's finding to go", || {
        ns.get("crashpolicies/default")["status"]["matchedPods"] == json!(0)
    });

    operator.proxy.set(|_| Some(Fault::Status(503)));
    operator.wait_for_log("lost the lease");
    assert!(ns.reports("api").is_empty());
    operator.proxy.heal();
    ns.report("api", "DiskFull", 1);
}
