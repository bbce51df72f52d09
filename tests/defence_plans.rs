//! What enters a plan: optional channels, claims, optional benchmark entries and `--defences`.

mod common;

use common::list;
use tpbench_datasets::{Choices, Only, Plan, Scope, TargetFile};

const FILE: &str = r#"
name = "made"
port = "ref"
samples = 1000
batch = 100
slice_us = 1000

[[scenario]]
name = "raw"
default = true

[[scenario]]
name = "coloured"

[[scenario]]
name = "guard"
claims = ["page-fault", "l1d"]

[[scenario]]
name = "rival"
compared = true

[[scenario]]
name = "bystander"
benchmarks_only = true
compared = true

[channel.kernel]
baseline = "coloured"

[[benchmark]]
name = "syscall"
variants = ["read"]
scenarios = ["raw", "guard"]
against_scenario = "raw"
default = false

[[benchmark]]
name = "syscall"
variants = ["null"]
against_scenario = "raw"

[[benchmark]]
name = "clone"
variants = ["clone"]
scenarios = ["raw"]
default = false
"#;

fn choose(channels: &str, scenarios: &str, benchmarks: &str) -> Choices {
    Choices {
        channels: list(channels),
        scenarios: list(scenarios),
        benchmarks: list(benchmarks),
        ..Choices::default()
    }
}

fn plan(text: &str, choices: &Choices, scope: Scope) -> Plan {
    Plan::new(
        TargetFile::parse("made", text).unwrap(),
        &Choices {
            scope,
            ..choices.clone()
        },
    )
    .unwrap()
}

fn scenarios(plan: &Plan, channel: &str) -> String {
    let cells = plan.settings.cells.iter();
    let own = cells.filter(|cell| cell.channel == channel);
    own.map(|cell| &*cell.scenario)
        .collect::<Vec<_>>()
        .join(",")
}

fn rows(choices: &Choices, scope: Scope) -> String {
    let rows = plan(FILE, choices, scope).settings.overheads.rows;
    let name = |row: &tpbench_datasets::Row| format!("{}/{}", row.variant, row.scenario);
    rows.iter().map(name).collect::<Vec<_>>().join(" ")
}

#[test]
fn an_optional_channel_runs_only_when_something_asks_for_it() {
    let usual = |text: &str, choices| plan(text, &choices, Scope::Usual);
    assert_eq!(usual(FILE, choose("", "", "")).settings.cells.len(), 14);
    assert_eq!(
        usual(FILE, choose("", "rival", "")).settings.cells.len(),
        14
    );
    let named = usual(FILE, choose("page-bits", "", ""));
    assert_eq!(scenarios(&named, "page-bits"), "raw");

    let opted = format!("{FILE}[channel.page-bits]\ndefault = true\n[channel.l2]\ndefault = false");
    let opted = usual(&opted, choose("", "", ""));
    assert_eq!(scenarios(&opted, "page-bits"), "raw");
    assert_eq!(scenarios(&opted, "l2"), "");

    let claimed = usual(FILE, choose("", "raw,guard,bystander", ""));
    assert_eq!(scenarios(&claimed, "page-fault"), "raw,guard");
    assert_eq!(scenarios(&claimed, "page-bits"), "");
    let of_policy = plan(FILE, &choose("", "guard", ""), Scope::Defaults);
    assert_eq!(of_policy.settings.cells.len(), 14);
}

#[test]
fn an_optional_entry_runs_only_when_something_asks_for_it() {
    for (scenarios, benchmarks, expected) in [
        ("", "", "null/raw"),
        ("raw", "", "null/raw"),
        ("", "syscall", "null/raw"),
        ("", "clone", "clone/raw"),
        ("guard", "", "read/raw read/guard null/raw null/guard"),
        ("bystander", "", "null/raw null/bystander"),
    ] {
        let choices = choose("", scenarios, benchmarks);
        assert_eq!(rows(&choices, Scope::Usual), expected, "{choices:?}");
    }
    assert_eq!(
        rows(&choose("", "guard", ""), Scope::Defaults),
        "null/raw null/guard"
    );
}

#[test]
fn defences_are_set_against_every_channel_and_entry() {
    let whole = plan(FILE, &choose("", "", ""), Scope::Defences);
    assert_eq!(
        whole.settings.cells.len(),
        3 * whole.file.all_channels.len() + 1
    );
    assert_eq!(scenarios(&whole, "page-alloc"), "raw,guard,rival");
    assert_eq!(scenarios(&whole, "kernel"), "raw,coloured,guard,rival");
    assert_eq!(
        rows(&choose("", "", ""), Scope::Defences),
        "clone/raw read/raw read/guard null/raw null/guard null/rival null/bystander"
    );
    let narrow = plan(FILE, &choose("kernel", "rival", ""), Scope::Defences);
    assert_eq!(scenarios(&narrow, "kernel"), "raw,coloured,rival");
    let only = Some(Only::Channels);
    assert_eq!(
        rows(
            &Choices {
                only,
                ..choose("", "", "")
            },
            Scope::Defences
        ),
        ""
    );

    let none = FILE
        .replace("compared = true", "")
        .replace("claims", "removes");
    let file = TargetFile::parse("made", &none).unwrap();
    let error = Plan::new(
        file,
        &Choices {
            scope: Scope::Defences,
            ..Choices::default()
        },
    )
    .unwrap_err();
    assert!(error.to_string().contains("no scenario for --defences"));
}

#[test]
fn a_claim_that_no_run_could_test_is_refused() {
    for (scenario, fault) in [
        ("claims = [\"l9\"]", "l9"),
        ("claims = [\"l2\", \"l2\"]", "twice"),
        (
            "claims = [\"l2\"]\nbenchmarks_only = true",
            "no channel runs",
        ),
        ("claims = [\"l2\"]\nalone = true", "no channel runs"),
        ("compared = true\nsilent = true", "no defence"),
        ("claim = []", "unknown field"),
        ("claims = ['L2']\nremains.l2 = 'why'", "no channel `L2`"),
        (
            "least_slice_us = 0",
            "in the scenario `bad`, `least_slice_us",
        ),
        ("[channel.l2]\nmost_slice_us = 0", "in [channel.l2], `most_"),
    ] {
        let text = format!("{FILE}[[scenario]]\nname = \"bad\"\n{scenario}");
        let error = TargetFile::parse("made", &text).unwrap_err().to_string();
        assert!(error.contains(fault), "{error}");
    }
}

#[test]
fn a_files_own_channel_keeps_a_name_that_an_optional_one_has() {
    let own = "[[own_channel]]\nname = \"page-bits\"\nsymbols = 3\ntext = { \"a.c\" = \"\" }";
    let plan = plan(&format!("{FILE}{own}"), &Choices::default(), Scope::Usual);
    assert_eq!(scenarios(&plan, "page-bits"), "raw");
    assert_eq!(plan.file.channel("page-bits").unwrap().symbols, 3);
}

#[test]
fn an_own_channel_inherits_no_settings_of_the_one_whose_name_it_has() {
    let file = tempfile::Builder::new().suffix(".toml").tempfile().unwrap();
    let own = "extends = 'ref-sabre'\n[[own_channel]]\nname = 'page-bits'\nsymbols = 3\ntext = { 'a.c' = '' }";
    std::fs::write(&file, own).unwrap();
    let target = TargetFile::find(file.path().to_str().unwrap(), &common::sources()).unwrap();
    let plan = Plan::new(target, &choose("page-bits,page-fault", "raw", "")).unwrap();
    let pagers: Vec<_> = (plan.settings.cells.iter())
        .map(|cell| plan.job(cell, tpbench_datasets::Role::Measurement).unwrap())
        .map(|job| job.params.contains_key("pager"))
        .collect();
    assert_eq!(pagers, [false, true]);
}
