//! A run of format 1 opens with all that format 2 stores.

use std::path::Path;

use serde_json::{Value, json};
use tpbench_datasets::{Cell, Only, Results, Selection};

const TARGET: &str = r#"
name = "old"
port = "ref"
samples = 100
batch = 100
channel.l1d.baseline = "coloured"
own_channel = [{ name = "table-lookup", symbols = 2, text = { "a.c" = "" } }]
scenario = [
  { name = "raw", default = true },
  { name = "coloured", params = { colour = 1 } },
  { name = "padded", claims = ["l1d"], params = { colour = 1, pad_ns = 1000 } },
  { name = "hush", silent = true },
]
"#;

fn migrated(change: impl FnOnce(&mut Value)) -> Results {
    let mut run: Value = serde_json::from_str(include_str!("format-1/results.json")).unwrap();
    run["settings"]["target_file"] = json!(TARGET);
    change(&mut run);
    Results::from_json(run.to_string().as_bytes(), Path::new("old")).unwrap()
}

#[test]
fn the_plan_comes_from_the_target_file() {
    let run = migrated(|_| {});
    let padded = run.plan.scenario("padded").unwrap();
    assert_eq!((run.format, padded.pad_ticks), (2, 2600));
    assert!(padded.varies_pad && padded.compared && padded.claims == ["l1d"]);
    assert!(run.plan.is_silent("hush") && !run.plan.is_silent("raw"));
    let undefended = run.plan.undefended(&Cell::new("l1d", "padded"));
    assert_eq!(undefended, Some("coloured"));
    let flags = Selection {
        channels: vec!["l1d".into()],
        scenarios: vec!["raw".into()],
        only: Some(Only::Channels),
        ..Selection::default()
    };
    assert_eq!(run.settings.flags, Some(flags));

    let saved = serde_json::to_vec(&run).unwrap();
    assert_eq!(Results::from_json(&saved, Path::new("new")).unwrap(), run);
}

#[test]
fn an_own_channel_is_known_as_the_users() {
    let run = migrated(|run| {
        run["settings"]["cells"][0]["channel"] = json!("table-lookup");
        run["channels"][0]["channel"] = json!("table-lookup");
    });
    assert!(run.channels[0].own);
    assert_eq!(run.labelled().channels[0].channel, "table-lookup (own)");
}

#[test]
fn why_a_job_stopped_comes_from_its_warning() {
    let run = migrated(|run| {
        let stalled =
            "the job did not finish: it died. See console.log; on a busy host, run it again";
        let lost = "the planted control did not run to its end: no memory";
        run["channels"][0]["estimate"]["warnings"] = json!([
            { "code": "stalled", "message": stalled },
            { "code": "lost-control", "message": lost },
        ]);
    });
    let result = &run.channels[0];
    assert_eq!(result.stopped.as_deref(), Some("it died"));
    assert_eq!(result.controls[0].stopped.as_deref(), Some("no memory"));
}

#[test]
fn only_a_release_without_views_stopped_by_the_plain_one() {
    assert!(migrated(|_| {}).channels[0].stopped_by_plain_view);
    let later = migrated(|run| run["tool_version"] = json!("0.3.0"));
    assert!(!later.channels[0].stopped_by_plain_view);
}

#[test]
fn no_file_can_claim_to_be_of_such_a_release() {
    let claimed = migrated(|run| {
        run["format"] = json!(2);
        run["tool_version"] = json!("0.4.0");
        run["channels"][0]["stopped_by_plain_view"] = json!(true);
    });
    assert!(!claimed.channels[0].stopped_by_plain_view);
}
