//! One fault has one fingerprint, and another has another.

use super::*;

#[track_caller]
fn assert_tells_apart(one: &str, same: &str, other: &str) {
    let [one, same, other] = [one, same, other].map(finding);
    assert_eq!(one.fingerprint, same.fingerprint, "{one:?}\n{same:?}");
    assert_ne!(one.fingerprint, other.fingerprint, "{one:?}\n{other:?}");
}

#[test]
fn a_bug_is_its_error_and_function_in_any_build() {
    let panic = |index, function: &str, file: &str| {
        format!(
            "panic: runtime error: index out of range [{index}]\ngoroutine {index} [running]:\n{function}(0xc{index})\n\t{file} +0x{index}"
        )
    };
    assert_tells_apart(
        &panic(
            3,
            "example.com/cart.Total.func1",
            "/go/pkg/mod/cart@v1.0.0/cart.go:12",
        ),
        &panic(
            9,
            "shop/vendor/example.com/cart.Total.func2",
            "/ci/vendor/cart/cart.go:40",
        ),
        &panic(
            3,
            "example.com/cart.Empty.func1",
            "/go/pkg/mod/cart@v1.0.0/cart.go:12",
        ),
    );
}

#[test]
fn a_recursion_is_the_same_wherever_it_overflows() {
    let overflow = |functions: [&str; 5]| {
        let frames = functions.map(|name| format!("\tat shop.Cart.{name}(Cart.java:1)\n"));
        format!("java.lang.StackOverflowError\n{}", frames.concat())
    };
    assert_tells_apart(
        &overflow(["ping", "pong", "ping", "pong", "ping"]),
        &overflow(["hash", "pong", "ping", "pong", "ping"]),
        &overflow(["walk"; 5]),
    );
}

#[test]
fn a_dependency_is_its_name_and_port() {
    let refused = |address| format!("dial tcp {address}: connect: connection refused");
    assert_tells_apart(
        &refused("10.0.0.7:5432"),
        &refused("10.9.1.22:5432"),
        &refused("10.0.0.7:6379"),
    );
    let lookup = |host, server| format!("lookup {host} on {server}:53: no such host");
    assert_tells_apart(
        &lookup("db-0.db", "10.0.0.1"),
        &lookup("db-1.db", "10.0.0.2"),
        &lookup("cache", "10.0.0.1"),
    );
}

#[test]
fn a_setting_is_its_name() {
    assert_tells_apart(
        "07:00:00 FATAL unknown flag: --listen",
        "09:30:12 FATAL unknown flag: --listen",
        "07:00:00 FATAL unknown flag: --workers",
    );
}

#[test]
fn denied_informers_may_fail_in_any_order() {
    let denied = |namespace, resources: [&str; 2]| {
        let line = |it| {
            format!(
                "ERROR {it} is forbidden: User \"system:serviceaccount:{namespace}:a\" cannot list resource \"{it}\"\n"
            )
        };
        resources.map(line).concat()
    };
    assert_tells_apart(
        &denied("test", ["pods", "nodes"]),
        &denied("live", ["nodes", "pods"]),
        &denied("test", ["pods", "secrets"]),
    );
}

#[test]
fn an_unknown_without_an_error_is_its_exit_code() {
    let of = |log, exit_code| classification(log, Some(exit_code)).finding.fingerprint;
    assert_eq!(of("hello", 1), of("goodbye", 1));
    assert_ne!(of("hello", 1), of("hello", 2));
}

#[test]
fn an_unknown_is_its_last_error_without_the_values() {
    for (one, same) in [
        ("after 12ms at 07:00:00", "after 3.5s at 19:30:12"),
        ("on Mon Mar 30", "on Wed Apr 1"),
        ("on agent-xkqzp", "on agent-b2m4n"),
        ("for 'Ann Lee' in [main]", "for 'Bo' in [pool-a b]"),
        ("user=ann peer=10.0.0.7", "user=bo peer=fd00::a"),
        ("in deadbeef", "in 9f2c41d0"),
        ("in aQzXbLmPoRtY", "in k3JdP0aa91Zx"),
    ] {
        let log = |what, values| format!("07:00:00 ERROR the {what} sulked {values}");
        assert_eq!(finding(log("widget", one)).reason, Reason::Unknown);
        assert_tells_apart(
            &log("widget", one),
            &log("widget", same),
            &log("gadget", one),
        );
    }
    let json = |what, id| format!(r#"{{"level":"error","msg":"the {what} sulked","by":"{id}"}}"#);
    assert_tells_apart(
        &json("widget", "ann"),
        &json("widget", "bo"),
        &json("gadget", "ann"),
    );
}

#[test]
fn an_unknown_is_not_told_by_the_noise_around_its_error() {
    let noise = "07:00:00 ERROR upload 7 failed\n";
    let work = "07:00:00 INFO handled an order\n";
    let earlier = [noise, &work.repeat(10)].concat();
    for level in ["ERROR", "FATAL"] {
        let error = |what| format!("07:00:01 {level} the {what} sulked\n");
        for noisy in [[noise, &error("widget")], [&error("widget"), noise]] {
            let noisy = earlier.clone() + &noisy.concat();
            assert_tells_apart(&error("widget"), &noisy, &error("gadget"));
        }
    }
    assert_tells_apart(work, &[&earlier, noise, work].concat(), noise);
}
