//! Which of several errors is blamed.

use super::{super::Confidence::*, Reason::*, *};

#[test]
fn a_databases_answer_to_a_client_is_not_its_own_failure() {
    let error = "ERROR:  relation \"carts\" does not exist\n";
    assert_eq!(blamed(&["07:00:00 UTC [31] ", error]), Unknown);
    assert_eq!(blamed(&["psql:init.sql:3: ", error]), BadState);
}

#[test]
fn a_demand_is_about_settings_where_main_panics_with_it() {
    let panic = "panic: the shard count must divide 64";
    assert_eq!(blamed(&[panic, GO_STACK]), InvalidConfig);
    let deeper = GO_STACK.replace("main.main", "main.split");
    assert_eq!(blamed(&[panic, &deeper]), UnhandledError);
}

#[test]
fn a_harmless_error_does_not_explain_an_unrelated_crash() {
    assert_eq!(
        blamed(&[REFUSED, "panic: totals differ", GO_STACK]),
        UnhandledError
    );
    assert_eq!(
        blamed(&[REFUSED, &python("KeyError: 'sku'")]),
        UnhandledError
    );
    assert_eq!(
        blamed(&[&REFUSED.repeat(300), &python("MemoryError")]),
        OutOfMemory
    );
}

#[test]
fn a_death_that_names_no_cause_is_explained_by_the_error_before_it() {
    for death in [
        &format!("panic: could not start{GO_STACK}"),
        "Aborted (core dumped)\n",
        "BOOT FAILED\n",
        "07:00:01 FATAL exiting\n",
        "npm ERR! code ELIFECYCLE\nnpm ERR! errno 1\n",
        &python("gunicorn.errors.HaltServer: <HaltServer 'Worker failed to boot.' 3>"),
        "Usage:\n  shop [flags]\n  --tls  fails with x509: unknown authority if unset\n",
    ] {
        assert_eq!(blamed(&[REFUSED, death]), ConnectionFailed, "{death}");
    }
}

#[test]
fn a_fatal_error_outranks_the_errors_that_it_sets_off() {
    assert_eq!(
        blamed(&[
            "07:00:00 FATAL write /data/a: no space left on device\n",
            REFUSED
        ]),
        DiskFull
    );
    assert_eq!(
        blamed(&[REFUSED, "07:00:01 ERROR leader election lost\n", REFUSED]),
        LeaderElectionLost
    );
}

#[test]
fn confidence_says_how_surely_the_error_was_the_end() {
    let confidence = |log: &str, exit_code| classification(log, exit_code).finding.confidence;
    assert_eq!(confidence(REFUSED, Some(1)), High);
    assert_eq!(confidence(REFUSED, None), Medium);
    assert_eq!(confidence(&REFUSED.replace("ERROR", "WARN"), Some(1)), Low);
    assert_eq!(confidence("FATAL shards must divide 64", Some(1)), Low);
}

#[test]
fn an_unknown_quotes_the_last_error_and_then_the_last_lines() {
    let finding = finding("INFO up\nERROR the worker stalled\n-----\nINFO bye\n");
    assert_eq!(finding.summary, "Last error: the worker stalled");
    assert_eq!(
        finding.evidence,
        ["ERROR the worker stalled", "INFO bye", "INFO up"]
    );
    assert_eq!(
        finding.without_log().summary,
        "The log doesn't show the cause"
    );
}

#[test]
fn a_warning_explains_a_death_that_speaks_of_the_same_thing() {
    let warning = "07:00:00 WARN cannot read the signing key: permission denied\n";
    let death = |what| format!("07:00:00 FATAL gave up on the {what}\n");
    assert_eq!(blamed(&[warning, &death("signing key")]), PermissionDenied);
    assert_eq!(blamed(&[warning, &death("widget")]), Unknown);
}

#[test]
fn pythons_source_line_shows_that_a_value_came_from_the_environment() {
    let lookup = python("KeyError: 'region'");
    assert_eq!(blamed(&[&lookup]), UnhandledError);
    let from_environment = finding(lookup.replace("go()", "os.environ['region']"));
    assert_eq!(from_environment.reason, InvalidConfig);
    assert!(from_environment.summary.ends_with(": region"));
}

#[test]
fn a_file_that_could_not_be_made_explains_its_absence() {
    let missing = "FATAL open /run/shop/state: no such file or directory\n";
    let unmade = "mkdir: can't create '/run/shop': Read-only file system\n";
    assert_eq!(blamed(&[unmade, missing]), PermissionDenied);
    let unrelated = "chown: /data: Operation not permitted\n";
    assert_eq!(blamed(&[unrelated, missing]), FileNotFound);
}

#[test]
fn a_trace_is_as_fatal_as_the_record_that_introduces_it() {
    let trace = "java.io.IOException: disk full\n\tat shop.Main.main(Main.java:9)\n";
    let chatter = "07:00:01 INFO flushed a queue\n".repeat(8);
    let blamed_under = |record| blamed(&[record, trace, &chatter]);
    assert_eq!(
        blamed_under("07:00:00 ERROR fatal error in boot\n"),
        DiskFull
    );
    assert_eq!(blamed_under("07:00:00 ERROR an order failed\n"), Unknown);
}

#[test]
fn a_stop_clears_an_error_unless_the_program_had_died_of_it() {
    let died = "07:00:00 INFO exited: shop (exit status 1; not expected)\n";
    for stop in ["07:00:01 WARN received SIGTERM\n", "Killed\n"] {
        assert_eq!(blamed(&[REFUSED, stop]), Unknown);
        assert_eq!(blamed(&[REFUSED, died, stop]), ConnectionFailed);
    }
}

#[test]
fn a_warning_that_calls_its_exception_uncaught_is_believed() {
    let trace = "shop.BootException: totals differ\n\tat shop.Main.main(Main.java:9)\n";
    assert_eq!(blamed(&["07:00:00 WARN a slow order\n", trace]), Unknown);
    let uncaught = finding(format!("07:00:00 WARN uncaught exception\n{trace}"));
    assert_eq!(uncaught.evidence[0], "shop.BootException: totals differ");
}

#[test]
fn a_line_that_overtook_the_last_words_is_no_sign_of_life() {
    let log = "tee: write error: No space left on device\nstarting\n";
    assert_eq!(classification(log, Some(1)).finding.reason, DiskFull);
    let dated = "cat: write error: No space left on device\nFri 07:00:00 UTC\nstarting\n";
    assert_eq!(classification(dated, Some(1)).finding.reason, DiskFull);
    let went_on = format!("{log}07:00:00 INFO reading the queue\n07:00:01 INFO 12 jobs done\n");
    assert_eq!(classification(went_on, Some(1)).finding.reason, Unknown);
}

#[test]
fn settings_that_fail_their_check_are_invalid() {
    assert_eq!(
        blamed(&["No usable configuration was found\n"]),
        InvalidConfig
    );
    assert_eq!(
        blamed(&["shop: configuration check failed\n"]),
        InvalidConfig
    );
}

#[test]
fn an_error_that_was_left_behind_does_not_explain_another_step() {
    let onwards = "07:00:00 INFO loading the carts\n";
    let demand = "07:00:01 FATAL a region must be set\n";
    assert_eq!(blamed(&[REFUSED, onwards, demand]), InvalidConfig);
    let related = "07:00:01 FATAL failed to load the telemetry config\n";
    assert_eq!(blamed(&[REFUSED, onwards, related]), ConnectionFailed);
    let bad_value = python("ValueError: could not convert 'x'");
    assert_eq!(blamed(&[REFUSED, &bad_value]), UnhandledError);
}

#[test]
fn a_client_that_gives_up_is_explained_by_its_attempts() {
    let attempt = "07:00:00 WARN ledger: lookup ledger: no such host\n";
    let end = |how| format!("07:00:09 FATAL ledger: {how}\n");
    assert_eq!(blamed(&[attempt, &end("connection timed out")]), DnsFailure);
    assert_eq!(
        blamed(&[attempt, &end("connection refused")]),
        ConnectionFailed
    );
}

#[test]
fn a_full_disk_explains_a_broken_store() {
    let full = "07:00:00 ERROR grow carts.db: no space left on device\n";
    assert_eq!(
        blamed(&[full, "07:00:00 FATAL no such table: carts\n"]),
        DiskFull
    );
}

#[test]
fn caches_that_never_filled_are_explained_by_a_much_earlier_denial() {
    let denied = "07:00:00 ERROR pods is forbidden: User \"shop\" cannot list pods\n";
    let chatter = "07:01:30 INFO starting workers\n".repeat(8);
    let end = |why| format!("07:02:00 FATAL {why}\n");
    let starved = end("gave up waiting for caches to sync");
    assert_eq!(blamed(&[denied, &chatter, &starved]), RbacDenied);
    assert_eq!(blamed(&[denied, &chatter, &end("sulking")]), Unknown);
}

#[test]
fn a_handled_key_error_is_what_its_handler_says() {
    let link = "During handling of the above exception, another exception occurred:\n";
    let (lookup, demand) = (
        python("KeyError: 'a'"),
        python("ShopError: a region is required"),
    );
    assert_eq!(blamed(&[&lookup, link, &demand]), InvalidConfig);
}

#[test]
fn a_request_that_raised_did_not_end_the_server() {
    let request = "ERROR:    Exception in ASGI application\n";
    assert_eq!(blamed(&[request, &python("KeyError: 'a'")]), Unknown);
}

#[test]
fn a_summary_names_a_host_that_has_no_port() {
    let log = "wget: can't connect to remote host (10.0.0.7): Connection refused";
    assert_eq!(finding(log).summary, "Connection refused: 10.0.0.7");
}

#[test]
fn a_failure_to_tidy_up_yields_to_the_error_before_it() {
    let unwritten = "cannot write /dev/termination-log: permission denied\n";
    for cleanup in [
        unwritten,
        "tail: cannot open 'shop.log': No such file or directory\n",
        &python("RuntimeError: Event loop is closed"),
        "java.lang.NullPointerException\n\tat shop.ShutdownHook.run(Main.java:9)\n",
    ] {
        assert_eq!(blamed(&[REFUSED, cleanup]), ConnectionFailed, "{cleanup}");
    }
    assert_eq!(blamed(&[unwritten]), PermissionDenied);
}

#[test]
fn what_was_fatal_to_a_tool_need_not_be_to_its_script() {
    let tool = "modprobe: FATAL: Module tun not found in directory /lib/modules\n";
    assert_eq!(blamed(&[tool]), MissingLibrary);
    assert_eq!(blamed(&[tool, REFUSED]), ConnectionFailed);
}

#[test]
fn an_abort_is_explained_even_by_a_vague_complaint() {
    let abort = "Aborted (core dumped)\n";
    assert_eq!(blamed(&[abort]), NativeCrash);
    assert_eq!(blamed(&["a region must be set\n", abort]), InvalidConfig);
}

#[test]
fn a_lack_of_memory_explains_the_crash_that_follows() {
    let segfault = "Segmentation fault (core dumped)\n";
    assert_eq!(
        blamed(&["load: failed to allocate memory\n", segfault]),
        OutOfMemory
    );
    assert_eq!(blamed(&[REFUSED, segfault]), NativeCrash);
}

#[test]
fn a_crash_handlers_guesses_are_not_the_cause() {
    let report = "07:00:00 [ERROR] mysqld got signal 11 ;\nPerhaps a library is corrupt.\n";
    assert_eq!(blamed(&[report]), NativeCrash);
}

#[test]
fn the_file_that_pythons_subprocess_misses_is_a_command() {
    let missing = "FileNotFoundError: [Errno 2] No such file or directory: 'zip'";
    assert_eq!(blamed(&[&python(missing)]), FileNotFound);
    let launcher =
        "  File \"/usr/lib/python3/subprocess.py\", line 9, in _execute_child\n    raise it";
    let finding = finding(python(&format!("{launcher}\n{missing}")));
    assert_eq!(finding.summary, "Command not found: zip");
    assert_eq!(finding.frame.unwrap().function, "run");
}

#[test]
fn a_panic_inside_bolt_is_a_damaged_file() {
    let stack = GO_STACK.replace("main.main", "go.etcd.io/bbolt.(*Cursor).search");
    assert_eq!(blamed(&["panic: index out of range [9]", &stack]), BadState);
}

#[test]
fn a_lost_lease_is_named_by_the_failure_to_renew_it() {
    let log = "07:00:00 INFO failed to renew lease shop/lock: timed out\n07:00:00 FATAL lost lease";
    assert_eq!(finding(log).summary, "The leader lease was lost: shop/lock");
    assert_eq!(
        finding("FATAL lost lease").summary,
        "The leader lease was lost"
    );
}

#[test]
fn a_list_of_possible_causes_names_none() {
    let list = "Common causes:\n  1. SHOP_URL is not set\n";
    assert_eq!(blamed(&[REFUSED, list]), ConnectionFailed);
}

#[test]
fn a_lua_traceback_belongs_to_the_message_above_it() {
    let log = "lua: cart.lua:4: totals differ\nstack traceback:\n\t[C]: in function 'error'\n\tcart.lua:4: in function 'add'\n";
    assert_eq!(finding(log).reason, UnhandledError);
    assert_eq!(finding(log).frame.unwrap().function, "add");
}

#[test]
fn gits_advice_about_access_rights_is_not_the_cause() {
    let trailer = "fatal: Could not read from remote repository.\nPlease make sure you have the correct access rights\n";
    assert_eq!(
        blamed(&["git@shop: Permission denied (publickey).\n", trailer]),
        AuthFailed
    );
}

#[test]
fn a_folders_name_is_not_a_complaint_about_settings() {
    assert_eq!(
        blamed(&["cannot remove /shop/config/old: not empty\n"]),
        Unknown
    );
}

#[test]
fn a_vague_warning_explains_only_a_death_that_follows_it() {
    let warning = "07:00:00 WARN could not autodetect an address\n";
    assert_eq!(blamed(&[warning, "shop failed to start\n"]), InvalidConfig);
    assert_eq!(blamed(&[warning]), Unknown);
}

#[test]
fn a_missing_library_explains_the_claim_that_the_program_is_corrupt() {
    let missing = "libcart.so: cannot open shared object file\n";
    assert_eq!(
        blamed(&[missing, "The engine is corrupt\n"]),
        MissingLibrary
    );
}

#[test]
fn the_record_above_a_logged_exception_explains_it() {
    let log = "07:00:00 ERROR disk error in /data\nshop.OddException: odd\n\tat shop.Cart.add(Cart.java:4)\n";
    assert_eq!(blamed(&[log]), StorageIoError);
}

#[test]
fn running_out_of_memory_explains_an_exception_that_names_no_cause() {
    let thrown = "shop.OddException: odd\n\tat shop.Cart.add(Cart.java:4)\n";
    assert_eq!(
        blamed(&["07:00:00 ERROR out of memory\n07:00:00 INFO a\n", thrown]),
        OutOfMemory
    );
}

#[test]
fn the_reason_for_a_fatal_banner_is_below_it() {
    let below = "*** FATAL ERROR ***\nhost not found: db\n";
    assert_eq!(blamed(&[REFUSED, below]), DnsFailure);
}

#[test]
fn a_go_signal_line_is_a_nil_dereference_unless_the_runtime_faulted() {
    let signal = "[signal SIGSEGV: segmentation violation code=0x1 addr=0x8 pc=0x4a]";
    assert_eq!(blamed(&[signal, GO_STACK]), NullDereference);
    let fault = "fatal error: unexpected signal during runtime execution\n";
    assert_eq!(blamed(&[fault, signal, GO_STACK]), NativeCrash);
}

#[test]
fn an_unknown_quotes_the_error_rather_than_the_farewell() {
    let summary = finding("07:00:00 F the worker failed\n07:00:00 F Bye\n").summary;
    assert!(summary.ends_with("the worker failed"), "{summary}");
}

#[test]
fn an_exception_called_unrecoverable_needs_no_trace() {
    let died = "07:00:00 CRITICAL Unrecoverable error: CartError('no total')\n";
    assert_eq!(blamed(&[died]), UnhandledError);
}
