//! What the templates must say for their services, beyond what a schema checks.

const LAVA_JOB: &str = include_str!("../ci/templates/lava/job.yaml");

/// The lines under a top-level key, without comments.
fn block(key: &str) -> Vec<&'static str> {
    let lines = LAVA_JOB.lines();
    let lines = lines.filter(|line| !line.is_empty() && !line.trim_start().starts_with('#'));
    let after = lines.skip_while(|line| *line != key).skip(1);
    after.take_while(|line| line.starts_with(' ')).collect()
}

/// LAVA accepts a connection's timeout inside an action, and ignores it.
#[test]
fn lavas_monitor_waits_as_long_as_the_test() {
    let wanted = "  connections:\n    lava-test-monitor:\n      minutes: @TEST_MINUTES@";
    assert!(block("timeouts:").join("\n").contains(wanted));
    assert!(!block("actions:").join("\n").contains("connection"));
}

#[test]
fn lava_stops_usb_between_loading_and_starting() {
    let actions = block("actions:");
    let at = |command| actions.iter().position(|line| line.contains(command));
    let order = ["- tftp ", "- usb stop f", "bootelf"].map(at);
    assert!(order[0].is_some() && order.is_sorted(), "{order:?}");
}
