//! Writing over a site, which may hold the only copy of a run.

use crate::common::host::BINARY;
use crate::desk::Desk;

const FIRST: &str = "site/runs/1-linux";
const SECOND: &str = "site/runs/2-linux";

/// With a site of `runs/own` and of a run that is nowhere else.
fn with_site() -> Desk {
    let desk = Desk::new();
    let other = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/gate/release-0.1.1");
    desk.shell(&format!("cp -r '{other}' other"));
    desk.ends(0, "report runs/own other --out site");
    desk.shell("rm -r other");
    desk
}

#[test]
fn no_carried_run_is_dropped() {
    let desk = with_site();
    desk.shell("cp -r site kept");
    let without = "report runs/own --out site";
    desk.refuses(without, &format!("{SECOND}, which may be its only copy"));
    // Its samples are worth keeping even where its results are damaged.
    desk.shell(&format!("echo damaged >> {SECOND}/results.json"));
    desk.refuses(without, "only copy");
    desk.shell("cp -r kept/runs site; diff -r kept site");

    desk.ends(0, &format!("report {SECOND} runs/own --out site"));
    desk.shell(&format!(
        "diff -r kept/runs/2-linux/samples {FIRST}/samples"
    ));
    desk.shell(&format!("mv {FIRST} dropped"));
    desk.ends(0, without);
    desk.ends(0, "verify site");
}

#[test]
fn a_full_disk_or_a_kill_leaves_the_site_as_it_was_and_a_retry_works() {
    // A limit on a file's size stands in for the disk. Unless it is ignored, its signal kills.
    for signal in ["trap '' XFSZ", ":"] {
        let desk = with_site();
        let rewrite = format!("report {SECOND} {FIRST} --out");
        desk.ends(0, &format!("{rewrite} expected"));
        desk.shell(&format!(
            "if ({signal}; ulimit -c 0; ulimit -f 8; exec '{BINARY}' {rewrite} site 2> said); then exit 1; fi
             cd site; sha256sum --quiet -c SHA256SUMS"
        ));
        desk.ends(0, &format!("{rewrite} site"));
        desk.shell("diff -r expected site");
    }
}
